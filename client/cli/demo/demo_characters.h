/* The characters of the live demo: the mannequin's body, each with its own springs. */
#ifndef SINEW_CLI_DEMO_CHARACTERS_H
#define SINEW_CLI_DEMO_CHARACTERS_H

#include "demo/mannequin/mannequin.h"
#include "support/memory.h"

enum { SINEW_DEMO_CHARACTERS = 4, SINEW_DEMO_GUARD = 3 };

typedef struct sinew_demo_character {
    const char *metadata;
    sinew_rig_def rig;
    sinew_profile_def profile;
    /* The frame is good as long as the pose; set its character. The guard has none. */
    sinew_frame (*move)(double time, sinew_mannequin_pose *pose);
} sinew_demo_character;

/* They point into the arena. False if that ran out. */
bool sinew_demo_make_characters(sinew_arena *arena,
                                sinew_demo_character characters[SINEW_DEMO_CHARACTERS]);

#endif
