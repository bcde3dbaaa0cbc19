#include "arguments/commands.h"
#include "demo/demo_files.h"
#include "demo/demo_live.h"
#include "demo/mannequin/mannequin.h"
#include "output/console.h"
#include "play/backend.h"
#include "support/memory.h"
#include "timing/stopwatch.h"

#include <sinew/math.h>

#include <stdio.h>
#include <stdlib.h>

enum { TICK_RATE = 60, FRAMES = 4 * TICK_RATE, HIT_FRAME = 2 * TICK_RATE, HIT_DEGREES = 25 };

/* What a frame points to. */
typedef struct frame_storage {
    sinew_mannequin_pose pose;
    sinew_event hit;
} frame_storage;

static sinew_frame scripted_frame(int index, frame_storage *held)
{
    sinew_frame frame = sinew_mannequin_walk((double)index / TICK_RATE, 0, &held->pose);
    if (index == HIT_FRAME) {
        sinew_vec3 backwards = sinew_quat_rotate(frame.root.rotation, (sinew_vec3){0, 0, -1});
        held->hit = (sinew_event){SINEW_EVENT(HIT), .hit = {backwards, HIT_DEGREES}};
        frame.events = &held->hit;
        frame.event_count = 1;
    }
    return frame;
}

/* For each frame: the degrees that the stack turned three bones by, and the wait for its answer. */
typedef struct trace {
    double spine[FRAMES], hair[FRAMES], tail[FRAMES];
    double microseconds[FRAMES];
} trace;

static double degrees_between(sinew_quat a, sinew_quat b)
{
    float radians = sinew_quat_angle(sinew_quat_mul(sinew_quat_inverse(a), b));
    return (double)(radians / SINEW_RADIANS_PER_DEGREE);
}

static sinew_status stream(sinew_backend *backend, trace *seen, sinew_error *error)
{
    const sinew_command definitions[] = {
        {SINEW_COMMAND_PUT_RIG, .put_rig = &sinew_mannequin_rig},
        {SINEW_COMMAND_PUT_PROFILE, .put_profile = &sinew_mannequin_profile},
    };
    sinew_character_id character = 0;
    sinew_status status =
        sinew_backend_apply(backend, definitions, SINEW_COUNT(definitions), error);
    if (status == SINEW_OK) {
        status = sinew_backend_spawn(backend, sinew_mannequin_profile.name, &character, error);
    }
    for (int i = 0; i < FRAMES && status == SINEW_OK; i++) {
        frame_storage held;
        sinew_frame frame = scripted_frame(i, &held);
        frame.character = character;
        sinew_backend_result answer;
        double sent = sinew_wall_seconds();
        status = sinew_backend_step(backend, &(sinew_batch){sizeof(sinew_batch), &frame, 1},
                                    SINEW_MANNEQUIN_BONES, &answer, error);
        seen->microseconds[i] = (sinew_wall_seconds() - sent) * 1e6;
        if (status == SINEW_OK) {
            const sinew_transform *bones = answer.output->bones;
            sinew_quat rest = sinew_quat_identity();
            seen->spine[i] = degrees_between(held.pose.bones[SINEW_MANNEQUIN_SPINE].rotation,
                                             bones[SINEW_MANNEQUIN_SPINE].rotation);
            seen->hair[i] = degrees_between(rest, bones[SINEW_MANNEQUIN_HAIR].rotation);
            seen->tail[i] = degrees_between(rest, bones[SINEW_MANNEQUIN_TAIL].rotation);
        }
    }
    return status;
}

static int compare_numbers(const void *a, const void *b)
{
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

static void sort(double *numbers)
{
    qsort(numbers, FRAMES, sizeof *numbers, compare_numbers);
}

static double seconds_since_hit(int index)
{
    return (double)(index + 1 - HIT_FRAME) / TICK_RATE;
}

static void report(const char *server, trace *seen)
{
    int peak = HIT_FRAME;
    for (int i = HIT_FRAME; i < FRAMES; i++) {
        peak = seen->spine[i] > seen->spine[peak] ? i : peak;
    }
    sort(seen->hair);
    sort(seen->tail);
    sort(seen->microseconds);

    printf("Streamed %d frames of a walk, %d bones each, through %s\n", FRAMES,
           SINEW_MANNEQUIN_BONES, server ? server : "a world in this process");
    printf("Hit         %d degrees strong, from the front, %d s in\n", HIT_DEGREES,
           HIT_FRAME / TICK_RATE);
    printf("Spine       flinched %.1f degrees in %.2f s, and was back within %.2f after %.0f s\n",
           seen->spine[peak], seconds_since_hit(peak), seen->spine[FRAMES - 1],
           seconds_since_hit(FRAMES - 1));
    printf("Hair        swung between %.1f and %.1f degrees from rest\n", seen->hair[0],
           seen->hair[FRAMES - 1]);
    printf("Tail        swung between %.1f and %.1f degrees from rest\n", seen->tail[0],
           seen->tail[FRAMES - 1]);
    printf("%-11s median %.1f us, 99th percentile %.1f us, worst %.1f us\n",
           server ? "Round trip" : "Step", seen->microseconds[FRAMES / 2],
           seen->microseconds[FRAMES * 99 / 100], seen->microseconds[FRAMES - 1]);
}

static sinew_status run_scripted(const sinew_backend_options *backend_options, sinew_error *error)
{
    sinew_backend backend;
    trace seen = {0};
    sinew_status status = sinew_backend_open(&backend, backend_options, TICK_RATE, error);
    if (status == SINEW_OK) {
        status = stream(&backend, &seen, error);
    }
    if (status == SINEW_OK) {
        report(backend_options->server.url, &seen);
    }
    sinew_backend_close(&backend);
    return status;
}

static sinew_status print_character(sinew_error *error)
{
    sinew_json_writer line = {0};
    sinew_json_mannequin(&line);
    sinew_status status = sinew_json_writer_print(&line, error);
    sinew_json_writer_free(&line);
    return status;
}

static sinew_status print_frames(sinew_error *error)
{
    sinew_json_writer line = {0};
    sinew_status status = SINEW_OK;
    for (int i = 0; i < FRAMES && status == SINEW_OK; i++) {
        frame_storage held;
        sinew_frame frame = scripted_frame(i, &held);
        sinew_json_walk_frame(&line, &frame);
        status = sinew_json_writer_print(&line, error);
    }
    sinew_json_writer_free(&line);
    return status;
}

static int demo(char *const *arguments)
{
    sinew_backend_options backend_options = {0};
    sinew_demo_user_files user_files = {0};
    bool character = false, frames = false;
    const sinew_option options[] = {
        SINEW_SERVER_OPTIONS(&backend_options.server),
        sinew_room_option(&backend_options.server.room),
        {"--live", NULL,
         "Keep a few characters moving in a live room (demo), for the\nviewer, until interrupted.",
         .flag = &backend_options.live},
        {"--avatar", "FILE", "With --live: this character file, glTF or VRM instead.",
         .text = &user_files.avatar},
        {"--clip", "FILE", "What that plays (a built-in dance).", .text = &user_files.clip},
        {"--model", "URL", "Where the viewer finds its mesh.", .text = &user_files.model},
        {"--print-character", NULL, "Only print its character file.", .flag = &character},
        {"--print-frames", NULL, "Only print the walk and the hit as a frames file.",
         .flag = &frames},
        {0},
    };
    int exit_status;
    if (!sinew_parse_options(&sinew_demo_subcommand, options, arguments, &exit_status)) {
        return exit_status;
    }
    const char *conflict = character + frames + (backend_options.server.url != NULL) > 1
                               ? "give only one of --server, --print-character and --print-frames"
                           : user_files.avatar && !backend_options.live ? "--avatar needs --live"
                           : (user_files.clip || user_files.model) && !user_files.avatar
                               ? "--clip and --model need --avatar"
                               : sinew_backend_conflict(&backend_options);
    if (conflict) {
        return sinew_usage_error(&sinew_demo_subcommand, "%s", conflict);
    }
    sinew_error error;
    if (sinew_token_file_load(&backend_options.server, &error) != SINEW_OK) {
        return sinew_console_finish(error.status, &error);
    }
    if (backend_options.live && !backend_options.server.room && !backend_options.server.token) {
        backend_options.server.room = "demo";
    }
    sinew_status status = backend_options.live
                              ? sinew_demo_live(&backend_options, &user_files, &error)
                          : character ? print_character(&error)
                          : frames    ? print_frames(&error)
                                      : run_scripted(&backend_options, &error);
    return sinew_console_finish(status, &error);
}

const sinew_subcommand sinew_demo_subcommand = {
    .name = "demo",
    .summary = "Walk the built-in character, hit it, and report what came back.",
    .usage = "[OPTIONS]",
    .example = "--server tcp://127.0.0.1:7400",
    .run = demo,
};
