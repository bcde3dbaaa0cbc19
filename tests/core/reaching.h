/* What every iterative IK type must do. Each test takes a scene whose stack is one such modifier,
 * with no settings yet. */
#ifndef SINEW_TESTS_REACHING_H
#define SINEW_TESTS_REACHING_H

#include "scene.h"

/* Gives the modifier the mannequin's tail, which is four bones of 0.1 m, and a target. */
void reach_with_tail(scene *s, double x, double y, double z);

/* Runs them all on a type, and returns the number that failed. */
int run_reaching_tests(const char *type);

#endif
