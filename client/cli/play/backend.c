#include "play/backend.h"

#include "arguments/token_file.h"
#include "output/console.h"
#include "timing/stopwatch.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *sinew_backend_conflict(const sinew_backend_options *options)
{
    if (options->server.room && !options->server.url) {
        return "--room needs --server";
    }
    if (options->live && !options->server.url) {
        return "--live needs --server";
    }
    if (options->datagrams && !options->server.url) {
        return "--datagrams needs --server";
    }
    if (options->server.url && options->plugins.count > 0) {
        return "--plugin cannot reach a server; give it to sinewd";
    }
    return NULL;
}

static sinew_status open_world(sinew_backend *backend, const sinew_words *plugins,
                               uint32_t tick_rate, sinew_error *error)
{
    for (size_t i = 0; i < plugins->count; i++) {
        sinew_status status = sinew_plugins_load(&backend->plugins, plugins->items[i], error);
        if (status != SINEW_OK) {
            return status;
        }
    }
    sinew_world_def def = {.size = sizeof def,
                           .tick_rate = tick_rate,
                           .simd = getenv("SINEW_SIMD"),
                           .types = backend->plugins.types,
                           .type_count = backend->plugins.type_count};
    sinew_status status = sinew_world_create(&def, &backend->world, error);
    if (status != SINEW_OK && strcmp(error->field, "simd") == 0) {
        return sinew_fail(error, status, "SINEW_SIMD", "%s", error->message);
    }
    return status;
}

void sinew_warn_unless_offered_datagrams(const sinew_client *client)
{
    if (sinew_client_datagram_socket(client) == -1) {
        sinew_console_warn(NULL, "the stream carries everything, since the server has no "
                                 "--listen udp://HOST:PORT that this client can reach");
    }
}

sinew_status sinew_backend_open(sinew_backend *backend, const sinew_backend_options *options,
                                uint32_t tick_rate, sinew_error *error)
{
    *backend = (sinew_backend){.precision = (float)options->precision};
    if (!options->server.url) {
        return open_world(backend, &options->plugins, tick_rate, error);
    }
    sinew_client_def def = options->server;
    def.flags |= SINEW_CLIENT_WHOLE_STEPS; /* A bad line fails as it does in a local world. */
    def.flags |= options->datagrams ? SINEW_CLIENT_DATAGRAMS : 0;
    def.size = sizeof def;
    def.tick_rate = tick_rate;
    def.clock = options->live ? SINEW_CLOCK_LIVE : SINEW_CLOCK_DEFAULT;
    sinew_status status = sinew_token_file_load(&def, error);
    status = status == SINEW_OK ? sinew_client_connect(&def, &backend->client, error) : status;
    if (status == SINEW_OK && options->datagrams) {
        sinew_warn_unless_offered_datagrams(backend->client);
    }
    sinew_keepalive_start(&backend->keepalive, backend->client);
    return status;
}

void sinew_backend_close(sinew_backend *backend)
{
    sinew_keepalive_stop(&backend->keepalive);
    sinew_client_close(backend->client);
    sinew_compact_stream_close(&backend->stream);
    sinew_world_destroy(backend->world);
    *backend = (sinew_backend){0};
}

sinew_status sinew_backend_apply(sinew_backend *backend, const sinew_command *commands,
                                 size_t count, sinew_error *error)
{
    sinew_status status = SINEW_OK;
    for (size_t i = 0; i < count && status == SINEW_OK; i++) {
        status = backend->world ? sinew_world_apply(backend->world, &commands[i], error)
                                : sinew_client_apply(backend->client, &commands[i], NULL, error);
    }
    return status;
}

sinew_status sinew_backend_spawn(sinew_backend *backend, const char *profile,
                                 sinew_character_id *character, sinew_error *error)
{
    return backend->world ? sinew_world_spawn(backend->world, profile, character, error)
                          : sinew_client_spawn(backend->client, profile, character, error);
}

sinew_status sinew_backend_spawn_with(sinew_backend *backend, const char *profile,
                                      const sinew_spawn_options *options,
                                      sinew_character_id *character, sinew_error *error)
{
    sinew_spawn_def def = {sizeof def, .profile = profile};
    sinew_command command = {SINEW_COMMAND_SPAWN, .spawn = &def};
    sinew_request request = {SINEW_REQUEST(COMMAND), .command = &command, .spawn = options};
    const sinew_reply *reply;
    sinew_status status = sinew_client_call(backend->client, &request, &reply, error);
    *character = status == SINEW_OK ? reply->character : 0;
    return status;
}

bool sinew_backend_is_live(const sinew_backend *backend)
{
    return backend->client && sinew_client_welcome(backend->client)->clock == SINEW_CLOCK_LIVE;
}

double sinew_backend_time(sinew_backend *backend)
{
    return sinew_backend_is_live(backend) ? sinew_client_room_time(backend->client)
                                          : sinew_wall_seconds();
}

sinew_status sinew_backend_wait(sinew_backend *backend, double until, sinew_error *error)
{
    const double longest_nap = 0.1;
    for (;;) {
        double nap = fmin(until - sinew_backend_time(backend), longest_nap);
        sinew_status status = sinew_console_check_interrupt(error);
        if (status != SINEW_OK || nap <= 0) {
            return status;
        }
        /* A client pings while it receives. */
        const sinew_reply *reply;
        if (backend->client) {
            sinew_token_file_follow(backend->client);
            status = sinew_client_receive(backend->client, nap, &reply, error);
            sinew_keepalive_pass_on(&backend->keepalive, reply);
        } else {
            nanosleep(&(struct timespec){.tv_nsec = (long)(nap * 1e9)}, NULL);
        }
        if (status != SINEW_OK && status != SINEW_TIMEOUT) {
            return status;
        }
    }
}

static sinew_status round_off(sinew_backend *backend, const sinew_output **output,
                              sinew_error *error)
{
    sinew_status status =
        backend->stream.encoder
            ? SINEW_OK
            : sinew_compact_stream_open(
                  &backend->stream, sinew_character_rig(backend->world, (*output)->character),
                  backend->precision, sinew_world_tick_rate(backend->world), error);
    return status == SINEW_OK ? sinew_compact_stream_round_off(&backend->stream, output, error)
                              : status;
}

static sinew_status step_world(sinew_backend *backend, const sinew_command *step,
                               sinew_backend_result *answer, sinew_error *error)
{
    sinew_status status = sinew_world_apply(backend->world, step, error);
    if (status != SINEW_OK) {
        return status;
    }
    answer->correction = NULL;
    answer->output = sinew_character_output(backend->world, step->step->frames[0].character);
    answer->verdicts = sinew_world_verdicts(backend->world, &answer->verdict_count);
    return backend->precision > 0 ? round_off(backend, &answer->output, error) : SINEW_OK;
}

/* With a sequence it only sends, and with a reply it waits for that. */
static sinew_status ask_for_step(sinew_backend *backend, const sinew_batch *batch,
                                 uint64_t *sequence, const sinew_reply **reply, sinew_error *error)
{
    sinew_command step = {SINEW_COMMAND_STEP, .step = batch};
    sinew_view view = {sizeof view, .precision = backend->precision};
    sinew_request request = {SINEW_REQUEST(COMMAND), .command = &step,
                             .view = backend->precision > 0 ? &view : NULL};
    sinew_token_file_follow(backend->client);
    return reply ? sinew_client_call(backend->client, &request, reply, error)
                 : sinew_client_send(backend->client, &request, sequence, error);
}

sinew_status sinew_backend_send_step(sinew_backend *backend, const sinew_batch *batch,
                                     uint64_t *sequence, sinew_error *error)
{
    return ask_for_step(backend, batch, sequence, NULL, error);
}

sinew_status sinew_backend_read_step(sinew_backend *backend, const sinew_reply *reply,
                                     size_t bone_count, sinew_backend_result *answer,
                                     sinew_error *error)
{
    if (reply->error.status != SINEW_OK) {
        *error = reply->error;
        return error->status;
    }
    if (backend->restarts != sinew_client_welcome(backend->client)->restarts) {
        backend->restarts = sinew_client_welcome(backend->client)->restarts;
        fputs("sinew: the room's server was lost; motion and hit history restart here\n", stderr);
    }
    if (reply->output_count != 1 || reply->outputs[0]->bone_count != bone_count) {
        return sinew_fail(error, SINEW_PROTOCOL, NULL, "the server's pose does not fit the rig");
    }
    *answer = (sinew_backend_result){reply->outputs[0], reply->verdicts, reply->verdict_count,
                                     reply->details[0]->correction};
    return SINEW_OK;
}

sinew_status sinew_backend_step(sinew_backend *backend, const sinew_batch *batch, size_t bone_count,
                                sinew_backend_result *answer, sinew_error *error)
{
    if (backend->world) {
        return step_world(backend, &(sinew_command){SINEW_COMMAND_STEP, .step = batch}, answer,
                          error);
    }
    const sinew_reply *reply;
    sinew_status status = ask_for_step(backend, batch, NULL, &reply, error);
    return status == SINEW_OK ? sinew_backend_read_step(backend, reply, bone_count, answer, error)
                              : status;
}
