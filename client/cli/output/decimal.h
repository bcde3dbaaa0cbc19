/* Finite numbers as decimal text that reads back to the same bits, much faster than printf. */
#ifndef SINEW_CLI_DECIMAL_H
#define SINEW_CLI_DECIMAL_H

#include <stddef.h>

enum { SINEW_DECIMAL_SIZE = 32 };

/* Both return the length of the text, which they do not terminate. */
size_t sinew_decimal_float(char text[SINEW_DECIMAL_SIZE], float number);
size_t sinew_decimal_double(char text[SINEW_DECIMAL_SIZE], double number);

#endif
