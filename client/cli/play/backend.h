/* A stage is where a command's characters play: a world in this process, or a room on a server.
 * Both take the same commands and give the same bits, so commands need not know which they have. */
#ifndef SINEW_CLI_STAGE_H
#define SINEW_CLI_STAGE_H

#include "cmdline/plugins.h"
#include "minder.h"
#include "packer.h"
#include "subcommand.h"

#include <sinew/client.h>
#include <sinew/world.h>

typedef struct sinew_stage_options {
    sinew_client_def server; /* Without a URL: a local world. */
    bool live;
    double precision; /* Of the poses that steps give. 0: exact. */
    sinew_words plugins;
} sinew_stage_options;

/* What is wrong with this mix of options, or NULL. */
const char *sinew_stage_conflict(const sinew_stage_options *options);

/* Once it is open, it has either a world or a client. All zero is a closed stage. */
typedef struct sinew_stage {
    sinew_world *world;
    uint32_t restarts; /* Those that the user has been told of. */
    sinew_client *client;
    sinew_minder minder; /* Lend it the client round anything that may block. */
    sinew_plugins plugins;
    float precision;
    sinew_packer packer; /* With that, a local world's one character goes through this. */
} sinew_stage;

/* tick_rate may be 0, for any. Close the stage even if this fails. */
sinew_status sinew_stage_open(sinew_stage *stage, const sinew_stage_options *options,
                              uint32_t tick_rate, sinew_error *error);
void sinew_stage_close(sinew_stage *stage);

sinew_status sinew_stage_apply(sinew_stage *stage, const sinew_command *commands, size_t count,
                               sinew_error *error);

sinew_status sinew_stage_spawn(sinew_stage *stage, const char *profile,
                               sinew_character_id *character, sinew_error *error);

/* The same in a room, with what only a room knows. */
sinew_status sinew_stage_spawn_with(sinew_stage *stage, const char *profile,
                                    const sinew_spawn_options *options,
                                    sinew_character_id *character, sinew_error *error);

bool sinew_stage_is_live(const sinew_stage *stage);

/* Seconds: a live room's time, or else the wall clock's. */
double sinew_stage_time(sinew_stage *stage);

/* Waits until then, or fails after an interrupt. */
sinew_status sinew_stage_wait(sinew_stage *stage, double until, sinew_error *error);

/* Good until the stage is next used. */
typedef struct sinew_stage_answer {
    const sinew_output *output;
    const sinew_verdict *verdicts;
    size_t verdict_count;
    const sinew_error *correction; /* Why a room changed the frame, or NULL. */
} sinew_stage_answer;

/* Plays a batch of one frame. The answer's pose has bone_count bones, those of the rig. */
sinew_status sinew_stage_step(sinew_stage *stage, const sinew_batch *batch, size_t bone_count,
                              sinew_stage_answer *answer, sinew_error *error);

#endif
