/* The constants of the series that both elementary.c and the kernels sum. Lowest power first. */
#ifndef SINEW_CORE_MATH_SERIES_H
#define SINEW_CORE_MATH_SERIES_H

#define SERIES_PI 3.14159265358979323846
#define SERIES_ROOT_3 1.73205080756887729353

/* pi / 2 in two parts; the first has 33 bits, so its product is exact. */
#define SERIES_QUARTER_TURN 1.57079632673412561417
#define SERIES_QUARTER_TURN_REST 6.07710050650619224932e-11

/* In the square of the argument. The odd two are then multiplied by the argument. */
static const double series_sine[] = {1,           -1.0 / 6,     1.0 / 120,
                                     -1.0 / 5040, 1.0 / 362880, -1.0 / 39916800};
static const double series_cosine[] = {1,           -1.0 / 2,       1.0 / 24,       -1.0 / 720,
                                       1.0 / 40320, -1.0 / 3628800, 1.0 / 479001600};
static const double series_arc_tangent[] = {1,       -1.0 / 3,  1.0 / 5,  -1.0 / 7,
                                            1.0 / 9, -1.0 / 11, 1.0 / 13, -1.0 / 15};

#endif
