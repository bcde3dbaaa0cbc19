#include "arguments/commands.h"
#include "output/console.h"
#include "output/json_writer.h"
#include "output/progress.h"
#include "play/backend.h"
#include "play/frame_loop.h"
#include "support/memory.h"
#include "timing/stopwatch.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* Which modifiers a trial leaves active, if not the one at an index. */
enum { AS_WRITTEN = -2, NONE_ACTIVE = -1 };

typedef struct bench_options {
    sinew_frame_loop frame_loop;
    int64_t characters, ticks, rounds;
    bool each;
    sinew_backend_options backend;
} bench_options;

typedef struct bench {
    const bench_options *options;
    sinew_frame_loop *frame_loop;
    sinew_frame *batch; /* One frame for each character. */
    size_t character_count;
    sinew_backend backend; /* As the last trial left it. */
    sinew_json_writer report;
} bench;

static sinew_status isolate(sinew_world *world, sinew_character_id character, int active,
                            sinew_error *error)
{
    sinew_status status = SINEW_OK;
    const char *name, *type;
    for (int i = 0;
         status == SINEW_OK && sinew_character_modifier(world, character, (size_t)i, &name, &type);
         i++) {
        sinew_setting setting = {"active", SINEW_BOOL(i == active)};
        sinew_event set = {SINEW_EVENT(SET), .set = {name, &setting, 1}};
        status = sinew_world_send_events(world, character, &set, 1, error);
    }
    return status;
}

static sinew_status populate(bench *b, int active, sinew_error *error)
{
    sinew_backend_close(&b->backend);
    sinew_status status = sinew_backend_open(&b->backend, &b->options->backend,
                                             b->frame_loop->asset->tick_rate, error);
    if (status != SINEW_OK) {
        return status;
    }
    status = sinew_backend_apply(&b->backend, b->frame_loop->asset->commands,
                                 b->frame_loop->asset->command_count, error);
    for (size_t i = 0; i < b->character_count && status == SINEW_OK; i++) {
        status = sinew_backend_spawn(&b->backend, b->frame_loop->asset->name,
                                     &b->batch[i].character, error);
        if (status == SINEW_OK && active != AS_WRITTEN) {
            status = isolate(b->backend.world, b->batch[i].character, active, error);
        }
    }
    return sinew_fail_at(error, status, "%s", b->frame_loop->character_file);
}

/* The refused batch changed nothing, so its frames can be tried singly to find the line. */
static sinew_status fail_at_line(bench *b, int64_t tick, sinew_status refusal, sinew_error *error)
{
    for (size_t i = 0; i < b->character_count; i++) {
        sinew_status status = sinew_world_step(b->backend.world, &b->batch[i], 1, error);
        if (status != SINEW_OK) {
            return sinew_fail_in_frames(
                error, status, b->frame_loop->frames_file,
                sinew_frame_loop_line(b->frame_loop, i, b->character_count, tick)->number);
        }
    }
    return refusal;
}

static sinew_status step_crowd(bench *b, int64_t round, sinew_error *error)
{
    for (int64_t tick = 0; tick < b->options->ticks; tick++) {
        sinew_progress_reach((double)round * (double)b->options->ticks + (double)tick);
        for (size_t i = 0; i < b->character_count; i++) {
            sinew_frame_loop_pose(b->frame_loop, i, b->character_count, tick, &b->batch[i]);
        }
        sinew_status status =
            sinew_world_step(b->backend.world, b->batch, b->character_count, error);
        if (status != SINEW_OK) {
            return fail_at_line(b, tick, status, error);
        }
    }
    return SINEW_OK;
}

/* Nanoseconds for each character and tick in the best round. Every round starts afresh. */
static sinew_status time_trial(bench *b, int active, const char *subject, double *cost,
                               sinew_error *error)
{
    sinew_progress_begin("timing", subject, (double)b->options->rounds * (double)b->options->ticks);
    double best = HUGE_VAL;
    sinew_status status = SINEW_OK;
    for (int64_t round = 0; round < b->options->rounds && status == SINEW_OK; round++) {
        status = populate(b, active, error);
        if (status == SINEW_OK) {
            double start = sinew_processor_seconds();
            status = step_crowd(b, round, error);
            best = fmin(best, sinew_processor_seconds() - start);
        }
    }
    *cost = best * 1e9 / ((double)b->character_count * (double)b->options->ticks);
    return status;
}

static void put_cost(bench *b, const char *key, double nanoseconds)
{
    sinew_json_double(&b->report, key, round(nanoseconds * 10) / 10);
}

/* FNV-1a over the bits of every character's pose. */
static void put_checksum(bench *b)
{
    uint64_t sum = 0xcbf29ce484222325;
    for (size_t i = 0; i < b->character_count; i++) {
        const sinew_output *output =
            sinew_character_output(b->backend.world, b->batch[i].character);
        const unsigned char *bytes = (const unsigned char *)output->bones;
        for (size_t at = 0; at < output->bone_count * sizeof(sinew_transform); at++) {
            sum = (sum ^ bytes[at]) * 0x100000001b3;
        }
    }
    char text[17];
    snprintf(text, sizeof text, "%016" PRIx64, sum);
    sinew_json_text(&b->report, "checksum", text);
}

static sinew_status put_each_cost(bench *b, sinew_error *error)
{
    double bare;
    sinew_status status = time_trial(b, NONE_ACTIVE, "no modifier", &bare, error);
    put_cost(b, "ns_with_none_active", bare);
    sinew_json_open(&b->report, "modifiers", '[');
    for (int i = 0; status == SINEW_OK; i++) {
        /* The names come from a fresh stack, since frames may edit it. */
        const char *name, *type;
        status = populate(b, AS_WRITTEN, error);
        if (status != SINEW_OK || !sinew_character_modifier(b->backend.world, b->batch[0].character,
                                                            (size_t)i, &name, &type)) {
            break;
        }
        sinew_json_open(&b->report, NULL, '{');
        sinew_json_text(&b->report, "name", name);
        sinew_json_text(&b->report, "type", type);
        double alone;
        status = time_trial(b, i, name, &alone, error);
        put_cost(b, "ns_per_character_tick", alone - bare);
        sinew_json_close(&b->report, '}');
    }
    sinew_json_close(&b->report, ']');
    return status;
}

static sinew_status measure(bench *b, sinew_error *error)
{
    double cost;
    sinew_status status = time_trial(b, AS_WRITTEN, b->frame_loop->character_file, &cost, error);
    if (status != SINEW_OK) {
        return status;
    }
    sinew_json_open(&b->report, NULL, '{');
    sinew_json_integer(&b->report, "characters", b->options->characters);
    sinew_json_integer(&b->report, "ticks", b->options->ticks);
    sinew_json_integer(&b->report, "rounds", b->options->rounds);
    sinew_json_text(&b->report, "simd", sinew_world_simd(b->backend.world));
    put_cost(b, "ns_per_character_tick", cost);
    put_checksum(b);
    if (b->options->each) {
        status = put_each_cost(b, error);
    }
    sinew_json_close(&b->report, '}');
    return status == SINEW_OK ? sinew_json_writer_print(&b->report, error) : status;
}

static sinew_status run_bench(bench_options *options, sinew_error *error)
{
    bench b = {options, &options->frame_loop, .character_count = (size_t)options->characters};
    b.batch = sinew_allocate(NULL, b.character_count, sizeof *b.batch);
    sinew_status status =
        b.batch ? sinew_frame_loop_load(b.frame_loop, error) : sinew_out_of_memory(error);
    if (status == SINEW_OK) {
        status = measure(&b, error);
    }
    sinew_json_writer_free(&b.report);
    sinew_backend_close(&b.backend);
    sinew_release(NULL, b.batch, b.character_count, sizeof *b.batch);
    sinew_frame_loop_free(b.frame_loop);
    return status;
}

static int run(char *const *arguments)
{
    bench_options given = {.characters = 100, .ticks = 1000, .rounds = 1};
    const sinew_option options[] = {
        sinew_character_operand(&given.frame_loop.character_file),
        sinew_frame_loop_option(&given.frame_loop),
        {"--characters", "N", "How many characters (100).", .integer = &given.characters, .min = 1,
         .max = 100000},
        {"--ticks", "N", "How many ticks (1000).", .integer = &given.ticks, .min = 1, .max = 1e9},
        {"--rounds", "N", "Report the best of this many runs (1).", .integer = &given.rounds,
         .min = 1, .max = 1000},
        {"--each", NULL, "Add each modifier's cost: it alone active, less none active.",
         .flag = &given.each},
        sinew_unit_option("--unit", &given.frame_loop.unit, SINEW_UNIT_MEANING),
        sinew_plugin_option(&given.backend.plugins),
        {0},
    };
    int exit_status;
    if (!sinew_parse_options(&sinew_bench_subcommand, options, arguments, &exit_status)) {
        return exit_status;
    }
    sinew_error error;
    return sinew_console_finish(run_bench(&given, &error), &error);
}

const sinew_subcommand sinew_bench_subcommand = {
    .name = "bench",
    .summary = "Time a crowd of one character on one thread.",
    .usage = "CHARACTER --frames FILE [OPTIONS]",
    .example = "hero.json --frames walk.jsonl --characters 100 --ticks 2000 --each",
    .run = run,
};
