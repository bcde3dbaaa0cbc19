/* Commands that a new world at 60 ticks a second accepts, to make seeds from. */
#ifndef SINEW_TESTS_FUZZ_SCRIPTS_H
#define SINEW_TESTS_FUZZ_SCRIPTS_H

#include "world.h"

/* It leaves FUZZ_CHARACTER in the world. */
typedef struct fuzz_script {
    const char *name;
    fuzz_use use;
    sinew_command commands[32];
    size_t count;
} fuzz_script;

/* First a small one with most kinds of command and event; then one for each type of modifier, with
 * settings drawn from its table. Each is good only during its visit. */
void fuzz_visit_scripts(void (*visit)(const fuzz_script *script));

#endif
