#include "stage.h"

#include "console.h"
#include "stopwatch.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *sinew_stage_conflict(const sinew_stage_options *options)
{
    if (options->server.room && !options->server.url) {
        return "--room needs --server";
    }
    if (options->live && !options->server.url) {
        return "--live needs --server";
    }
    if (options->server.url && options->plugins.count > 0) {
        return "--plugin cannot reach a server; give it to sinewd";
    }
    return NULL;
}

static sinew_status open_world(sinew_stage *stage, const sinew_words *plugins, uint32_t tick_rate,
                               sinew_error *error)
{
    for (size_t i = 0; i < plugins->count; i++) {
        sinew_status status = sinew_plugins_load(&stage->plugins, plugins->items[i], error);
        if (status != SINEW_OK) {
            return status;
        }
    }
    sinew_world_def def = {.size = sizeof def,
                           .tick_rate = tick_rate,
                           .simd = getenv("SINEW_SIMD"),
                           .types = stage->plugins.types,
                           .type_count = stage->plugins.type_count};
    sinew_status status = sinew_world_create(&def, &stage->world, error);
    if (status != SINEW_OK && strcmp(error->field, "simd") == 0) {
        return sinew_fail(error, status, "SINEW_SIMD", "%s", error->message);
    }
    return status;
}

sinew_status sinew_stage_open(sinew_stage *stage, const sinew_stage_options *options,
                              uint32_t tick_rate, sinew_error *error)
{
    *stage = (sinew_stage){.precision = (float)options->precision};
    if (!options->server.url) {
        return open_world(stage, &options->plugins, tick_rate, error);
    }
    sinew_client_def def = options->server;
    def.size = sizeof def;
    def.tick_rate = tick_rate;
    def.clock = options->live ? SINEW_CLOCK_LIVE : SINEW_CLOCK_DEFAULT;
    sinew_status status = sinew_client_connect(&def, &stage->client, error);
    sinew_minder_start(&stage->minder, stage->client);
    return status;
}

void sinew_stage_close(sinew_stage *stage)
{
    sinew_minder_stop(&stage->minder);
    sinew_client_close(stage->client);
    sinew_packer_close(&stage->packer);
    sinew_world_destroy(stage->world);
    *stage = (sinew_stage){0};
}

sinew_status sinew_stage_apply(sinew_stage *stage, const sinew_command *commands, size_t count,
                               sinew_error *error)
{
    sinew_status status = SINEW_OK;
    for (size_t i = 0; i < count && status == SINEW_OK; i++) {
        status = stage->world ? sinew_world_apply(stage->world, &commands[i], error)
                              : sinew_client_apply(stage->client, &commands[i], NULL, error);
    }
    return status;
}

sinew_status sinew_stage_spawn(sinew_stage *stage, const char *profile,
                               sinew_character_id *character, sinew_error *error)
{
    return stage->world ? sinew_world_spawn(stage->world, profile, character, error)
                        : sinew_client_spawn(stage->client, profile, character, error);
}

sinew_status sinew_stage_spawn_with(sinew_stage *stage, const char *profile,
                                    const sinew_spawn_options *options,
                                    sinew_character_id *character, sinew_error *error)
{
    sinew_spawn_def def = {sizeof def, .profile = profile};
    sinew_command command = {SINEW_COMMAND_SPAWN, .spawn = &def};
    sinew_request request = {SINEW_REQUEST(COMMAND), .command = &command, .spawn = options};
    const sinew_reply *reply;
    sinew_status status = sinew_client_call(stage->client, &request, &reply, error);
    *character = status == SINEW_OK ? reply->character : 0;
    return status;
}

bool sinew_stage_is_live(const sinew_stage *stage)
{
    return stage->client && sinew_client_welcome(stage->client)->clock == SINEW_CLOCK_LIVE;
}

double sinew_stage_time(sinew_stage *stage)
{
    return sinew_stage_is_live(stage) ? sinew_client_room_time(stage->client)
                                      : sinew_wall_seconds();
}

sinew_status sinew_stage_wait(sinew_stage *stage, double until, sinew_error *error)
{
    const double longest_nap = 0.1;
    for (;;) {
        double nap = fmin(until - sinew_stage_time(stage), longest_nap);
        sinew_status status = sinew_console_check_interrupt(error);
        if (status != SINEW_OK || nap <= 0) {
            return status;
        }
        /* A client pings while it receives. */
        const sinew_reply *reply;
        if (stage->client) {
            status = sinew_client_receive(stage->client, nap, &reply, error);
        } else {
            nanosleep(&(struct timespec){.tv_nsec = (long)(nap * 1e9)}, NULL);
        }
        if (status != SINEW_OK && status != SINEW_TIMEOUT) {
            return status;
        }
    }
}

static sinew_status round_off(sinew_stage *stage, const sinew_output **output, sinew_error *error)
{
    sinew_status status =
        stage->packer.encoder
            ? SINEW_OK
            : sinew_packer_open(&stage->packer,
                                sinew_character_rig(stage->world, (*output)->character),
                                stage->precision, sinew_world_tick_rate(stage->world), error);
    return status == SINEW_OK ? sinew_packer_round_off(&stage->packer, output, error) : status;
}

static sinew_status step_world(sinew_stage *stage, const sinew_command *step,
                               sinew_stage_answer *answer, sinew_error *error)
{
    sinew_status status = sinew_world_apply(stage->world, step, error);
    if (status != SINEW_OK) {
        return status;
    }
    answer->correction = NULL;
    answer->output = sinew_character_output(stage->world, step->step->frames[0].character);
    answer->verdicts = sinew_world_verdicts(stage->world, &answer->verdict_count);
    return stage->precision > 0 ? round_off(stage, &answer->output, error) : SINEW_OK;
}

static sinew_status step_room(sinew_stage *stage, const sinew_command *step, size_t bone_count,
                              sinew_stage_answer *answer, sinew_error *error)
{
    const sinew_reply *reply;
    sinew_view view = {sizeof view, .precision = stage->precision};
    sinew_request request = {SINEW_REQUEST(COMMAND), .command = step,
                             .view = stage->precision > 0 ? &view : NULL};
    sinew_status status = sinew_client_call(stage->client, &request, &reply, error);
    if (status != SINEW_OK) {
        return status;
    }
    if (stage->restarts != sinew_client_welcome(stage->client)->restarts) {
        stage->restarts = sinew_client_welcome(stage->client)->restarts;
        fputs("sinew: the room's server was lost; motion and hit history restart here\n", stderr);
    }
    if (reply->output_count != 1 || reply->outputs[0]->bone_count != bone_count) {
        return sinew_fail(error, SINEW_PROTOCOL, NULL, "the server's pose does not fit the rig");
    }
    *answer = (sinew_stage_answer){reply->outputs[0], reply->verdicts, reply->verdict_count,
                                   reply->details[0]->correction};
    return SINEW_OK;
}

sinew_status sinew_stage_step(sinew_stage *stage, const sinew_batch *batch, size_t bone_count,
                              sinew_stage_answer *answer, sinew_error *error)
{
    sinew_command step = {SINEW_COMMAND_STEP, .step = batch};
    return stage->world ? step_world(stage, &step, answer, error)
                        : step_room(stage, &step, bone_count, answer, error);
}
