/* An integer below 2^53 and a power of ten up to 10^22 are both exact as doubles, so their quotient
 * is the very double that a reader makes of that decimal (Clinger's fast path). That lets us try
 * each number of places in turn without parsing. What lies beyond that range goes to printf. */

#include "output/decimal.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { MOST_PLACES = 22 };

static size_t write_fixed(char *text, bool negative, uint64_t digits, size_t places)
{
    char reversed[SINEW_DECIMAL_SIZE];
    size_t count = 0;
    do {
        reversed[count++] = (char)('0' + digits % 10);
        digits /= 10;
    } while (digits > 0 || count <= places);

    size_t length = 0;
    if (negative) {
        text[length++] = '-';
    }
    while (count > 0) {
        if (count == places) {
            text[length++] = '.';
        }
        text[length++] = reversed[--count];
    }
    return length;
}

/* Writes number with the fewest places that keep its magnitude strictly between low and high. */
static size_t write_between(char *text, double number, double low, double high, int enough_digits)
{
    double scale = 1;
    for (size_t places = 0; places <= MOST_PLACES && fabs(number) * scale < 0x1p52; places++) {
        int64_t digits = llrint(fabs(number) * scale);
        double read = (double)digits / scale;
        if (low < read && read < high) {
            return write_fixed(text, signbit(number), (uint64_t)digits, places);
        }
        scale *= 10;
    }
    return (size_t)snprintf(text, SINEW_DECIMAL_SIZE, "%.*g", enough_digits, number);
}

size_t sinew_decimal_float(char text[SINEW_DECIMAL_SIZE], float number)
{
    /* Staying off the midpoints to its neighbours suits readers of floats and of doubles alike. */
    float size = fabsf(number);
    double low = ((double)size + (double)nextafterf(size, -INFINITY)) / 2;
    double high = ((double)size + (double)nextafterf(size, INFINITY)) / 2;
    return write_between(text, (double)number, low, high, 9);
}

size_t sinew_decimal_double(char text[SINEW_DECIMAL_SIZE], double number)
{
    double size = fabs(number);
    return write_between(text, number, nextafter(size, -HUGE_VAL), nextafter(size, HUGE_VAL), 17);
}
