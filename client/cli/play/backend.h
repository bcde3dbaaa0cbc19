/* A backend is where a command's characters play: a world in this process, or a room on a server.
 * Both take the same commands and give the same bits, so commands need not know which they have. */
#ifndef SINEW_CLI_BACKEND_H
#define SINEW_CLI_BACKEND_H

#include "arguments/subcommand.h"
#include "cmdline/plugins.h"
#include "play/compact_stream.h"
#include "play/keepalive.h"

#include <sinew/client.h>
#include <sinew/world.h>

typedef struct sinew_backend_options {
    sinew_client_def server; /* Without a URL: a local world. */
    bool live, datagrams;
    double precision; /* Of the poses that steps give. 0: exact. */
    sinew_words plugins;
} sinew_backend_options;

/* What is wrong with this mix of options, or NULL. */
const char *sinew_backend_conflict(const sinew_backend_options *options);

/* Once it is open, it has either a world or a client. All zero is a closed backend. */
typedef struct sinew_backend {
    sinew_world *world;
    uint32_t restarts; /* Those that the user has been told of. */
    sinew_client *client;
    sinew_keepalive keepalive; /* Lend it the client round anything that may block. */
    sinew_plugins plugins;
    float precision;
    sinew_compact_stream stream; /* With that, a local world's one character goes through this. */
} sinew_backend;

/* tick_rate may be 0, for any. Close the backend even if this fails. */
sinew_status sinew_backend_open(sinew_backend *backend, const sinew_backend_options *options,
                                uint32_t tick_rate, sinew_error *error);
void sinew_backend_close(sinew_backend *backend);

sinew_status sinew_backend_apply(sinew_backend *backend, const sinew_command *commands,
                                 size_t count, sinew_error *error);

sinew_status sinew_backend_spawn(sinew_backend *backend, const char *profile,
                                 sinew_character_id *character, sinew_error *error);

/* The same in a room, with what only a room knows. */
sinew_status sinew_backend_spawn_with(sinew_backend *backend, const char *profile,
                                      const sinew_spawn_options *options,
                                      sinew_character_id *character, sinew_error *error);

bool sinew_backend_is_live(const sinew_backend *backend);

/* Seconds: a live room's time, or else the wall clock's. */
double sinew_backend_time(sinew_backend *backend);

/* Waits until then, or fails after an interrupt. */
sinew_status sinew_backend_wait(sinew_backend *backend, double until, sinew_error *error);

/* Good until the backend is next used. */
typedef struct sinew_backend_result {
    const sinew_output *output;
    const sinew_verdict *verdicts;
    size_t verdict_count;
    const sinew_error *correction; /* Why a room changed the frame, or NULL. */
} sinew_backend_result;

/* Plays a batch of one frame. The answer's pose has bone_count bones, those of the rig. */
sinew_status sinew_backend_step(sinew_backend *backend, const sinew_batch *batch, size_t bone_count,
                                sinew_backend_result *answer, sinew_error *error);

/* The same in two halves, for a room. The reply goes to the keepalive's take, during a wait. */
sinew_status sinew_backend_send_step(sinew_backend *backend, const sinew_batch *batch,
                                     uint64_t *sequence, sinew_error *error);
sinew_status sinew_backend_read_step(sinew_backend *backend, const sinew_reply *reply,
                                     size_t bone_count, sinew_backend_result *answer,
                                     sinew_error *error);

/* For a client that has asked for datagrams, and has been let in. */
void sinew_warn_unless_offered_datagrams(const sinew_client *client);

#endif
