/* Compiles the inline algebra once more, as functions that plugins and clients can call. */

#define SINEW_ALGEBRA SINEW_API
#include "math/algebra.h"
