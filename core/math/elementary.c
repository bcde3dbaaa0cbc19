/* Elementary functions from + - * / alone, since libm's differ between platforms.
 *
 * Each reduces its argument to a short interval, and sums a Taylor series there in doubles. The
 * sum is good to about 1e-11, so the one rounding to float decides the result. */

#include "math/elementary.h"

#include "math/algebra.h"
#include "math/series.h"
#include "support/memory.h"

#include <string.h>

#define PI SERIES_PI
#define LN2 0.69314718055994530942

static double horner(double x, const double *terms, size_t count)
{
    double sum = terms[count - 1];
    for (size_t i = count - 1; i-- > 0;) {
        sum = sum * x + terms[i];
    }
    return sum;
}

static double nearest_whole(double x)
{
    return sinew_floor(x + 0.5);
}

/* A float beyond 1e9 has no meaningful phase. */
static inline double reduce(float angle, unsigned *quadrant)
{
    double x = fabsf(angle) < 1e9f ? (double)angle : 0;
    /* Most angles are small, and need not wait for the reduction to leave them as they are. */
    if (fabs(x) < 0.78) {
        *quadrant = 0;
        return x;
    }
    double turns = nearest_whole(x * (2 / PI));
    *quadrant = (unsigned)(long long)turns;
    return (x - turns * SERIES_QUARTER_TURN) - turns * SERIES_QUARTER_TURN_REST;
}

/* sin(r + quadrant * pi / 2), for r within an eighth of a turn. */
static inline float sine_in(unsigned quadrant, double r)
{
    double value = quadrant & 1 ? horner(r * r, series_cosine, SINEW_COUNT(series_cosine))
                                : r * horner(r * r, series_sine, SINEW_COUNT(series_sine));
    return (float)(quadrant & 2 ? -value : value);
}

float sinew_sin(float angle)
{
    unsigned quadrant;
    double r = reduce(angle, &quadrant);
    return sine_in(quadrant, r);
}

float sinew_cos(float angle)
{
    unsigned quadrant;
    double r = reduce(angle, &quadrant);
    return sine_in(quadrant + 1, r);
}

sinew_sine_pair sinew_sin_and_cos(float angle)
{
    unsigned quadrant;
    double r = reduce(angle, &quadrant);
    return (sinew_sine_pair){sine_in(quadrant, r), sine_in(quadrant + 1, r)};
}

/* The angle of (x, y) for 0 <= y <= x. Beyond 15 degrees it is measured from 30. */
static double first_octant(double y, double x)
{
    const double root3 = SERIES_ROOT_3;
    bool steep = y > x * (2 - root3);
    double t = steep ? (y * root3 - x) / (x * root3 + y) : y / x;
    return (steep ? PI / 6 : 0) +
           t * horner(t * t, series_arc_tangent, SINEW_COUNT(series_arc_tangent));
}

static float angle_of(double y, double x)
{
    double across = fabs(y), along = fabs(x);
    if (across == 0 && along == 0) {
        return 0;
    }
    double angle =
        across <= along ? first_octant(across, along) : PI / 2 - first_octant(along, across);
    angle = x < 0 ? PI - angle : angle;
    return (float)(y < 0 ? -angle : angle);
}

float sinew_atan2(float y, float x)
{
    return angle_of((double)y, (double)x);
}

float sinew_asin(float x)
{
    double sine = (double)sinew_clamp(x, -1, 1);
    return angle_of(sine, __builtin_sqrt(1 - sine * sine));
}

float sinew_acos(float x)
{
    double cosine = (double)sinew_clamp(x, -1, 1);
    return angle_of(__builtin_sqrt(1 - cosine * cosine), cosine);
}

static double power_of_two(int exponent)
{
    uint64_t bits = (uint64_t)(1023 + exponent) << 52;
    double power;
    memcpy(&power, &bits, sizeof power);
    return power;
}

/* Held to 2^-1010 .. 2^1010, far beyond a float either way. */
static double exponential(double x)
{
    static const double terms[] = {1,         1,         1.0 / 2,    1.0 / 6,     1.0 / 24,
                                   1.0 / 120, 1.0 / 720, 1.0 / 5040, 1.0 / 40320, 1.0 / 362880};
    x = x > -700 ? (x < 700 ? x : 700) : -700;
    double twos = nearest_whole(x * (1 / LN2));
    return horner(x - twos * LN2, terms, SINEW_COUNT(terms)) * power_of_two((int)twos);
}

/* With x = m * 2^e and m near 1: ln m = 2 artanh((m - 1) / (m + 1)). */
static double logarithm(double x)
{
    static const double terms[] = {1,       1.0 / 3,  1.0 / 5,  1.0 / 7,
                                   1.0 / 9, 1.0 / 11, 1.0 / 13, 1.0 / 15};
    double centred = x * 1.41421356237309504880;
    uint64_t bits;
    memcpy(&bits, &centred, sizeof bits);
    int exponent = (int)(bits >> 52) - 1023;
    double m = x * power_of_two(-exponent);
    double t = (m - 1) / (m + 1);
    return exponent * LN2 + 2 * t * horner(t * t, terms, SINEW_COUNT(terms));
}

float sinew_exp(float x)
{
    return (float)exponential((double)x);
}

float sinew_pow(float base, float exponent)
{
    return base > 0 ? (float)exponential((double)exponent * logarithm((double)base)) : 0;
}

double sinew_cube_root(double x)
{
    double guess = exponential(logarithm(x) / 3);
    return guess - (guess - x / (guess * guess)) / 3; /* One step of Newton's method. */
}

float sinew_wrap_angle(float angle)
{
    double x = fabsf(angle) < 1e9f ? (double)angle : 0;
    return (float)(x - 2 * PI * nearest_whole(x / (2 * PI)));
}

float sinew_ease_share(float rate, float seconds)
{
    return rate > 0 ? (float)(1 - exponential(-(double)rate * (double)seconds)) : 1;
}
