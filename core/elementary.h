/* Double-precision functions that only the core needs. */
#ifndef SINEW_CORE_ELEMENTARY_H
#define SINEW_CORE_ELEMENTARY_H

/* For a positive, normal x. */
double sinew_cube_root(double x);

/* The greatest whole number not above x, for |x| below 2^62. */
static inline double sinew_floor(double x)
{
    double whole = (double)(long long)x;
    return whole > x ? whole - 1 : whole;
}

#endif
