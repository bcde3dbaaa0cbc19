/* Elementary functions that only the core needs. */
#ifndef SINEW_CORE_MATH_ELEMENTARY_H
#define SINEW_CORE_MATH_ELEMENTARY_H

typedef struct sinew_sine_pair {
    float sine, cosine;
} sinew_sine_pair;

/* The bits of sinew_sin() and sinew_cos(), in little more than the time of one. */
sinew_sine_pair sinew_sin_and_cos(float angle);

/* For a positive, normal x. */
double sinew_cube_root(double x);

/* The greatest whole number not above x, for |x| below 2^62. */
static inline double sinew_floor(double x)
{
    double whole = (double)(long long)x;
    return whole > x ? whole - 1 : whole;
}

#endif
