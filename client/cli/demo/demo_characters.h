/* The characters of the live demo: the mannequin's body, in three costumes. */
#ifndef SINEW_CLI_DEMO_CAST_H
#define SINEW_CLI_DEMO_CAST_H

#include "mannequin.h"
#include "support/memory.h"

enum { SINEW_DEMO_PLAYERS = 3 };

typedef struct sinew_demo_player {
    const char *metadata;
    sinew_rig_def rig;
    sinew_profile_def profile;
    /* The frame is good as long as the pose; set its character. */
    sinew_frame (*move)(double time, sinew_mannequin_pose *pose);
} sinew_demo_player;

/* They point into the arena. False if that ran out. */
bool sinew_demo_cast(sinew_arena *arena, sinew_demo_player players[SINEW_DEMO_PLAYERS]);

#endif
