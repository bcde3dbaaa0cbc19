/* Settings, written briefly. */
#ifndef SINEW_TESTS_LITERALS_H
#define SINEW_TESTS_LITERALS_H

#include <sinew/value.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* clang-format off */
#define BOOL(path, b) {(path), SINEW_BOOL(b)}
#define NUMBER(path, n) {(path), SINEW_NUMBER(n)}
#define VECTOR(path, x, y, z) {(path), SINEW_VECTOR(x, y, z)}
#define ROTATION(path, x, y, z, w) {(path), SINEW_ROTATION(x, y, z, w)}
#define QUAT(path, q) ROTATION((path), (double)(q).x, (double)(q).y, (double)(q).z, (double)(q).w)
#define TEXT(path, t) {(path), SINEW_TEXT(t)}
#define CURVE(path, points) {(path), SINEW_CURVE(points, COUNT(points))}
/* A pointer and a count. */
#define SETTINGS(...) (const sinew_setting[]){__VA_ARGS__}, COUNT(((sinew_setting[]){__VA_ARGS__}))
/* clang-format on */

#endif
