/* Weighs compact poses, and times them against a step: compact SCENE_FOLDER [CLIP...]
 *
 * Each clip plays at 60 Hz and 1 mm, once over a reliable transport and once over one that loses a
 * tenth of its packets each way and takes 100 ms for a round trip. Whole poses are counted. */

#include "bench.h"

#include <sinew/assets.h>

#include <math.h>
#include <string.h>

enum { CROWD = 100, MOST_FRAMES = 1000, ROUNDS = 15, TICKS_A_ROUND = 20, ROOM = 16384 };
enum { ROUND_TRIP = 6, LOSSY_HISTORY = 32, STILL_FRAMES = 600 };

typedef struct stream {
    sinew_compact_encoder *encoder;
    sinew_compact_decoder *decoder;
    uint8_t bytes[ROOM];
    size_t size;
} stream;

static void open_stream(stream *s, const sinew_compact_table *table, uint32_t history)
{
    sinew_compact_encoder_def sender = {sizeof sender, table, .history = history,
                                        .allocator = {allocate, release}};
    sinew_compact_decoder_def receiver = {sizeof receiver, table, history};
    check(sinew_compact_encoder_create(&sender, &s->encoder, &error));
    check(sinew_compact_decoder_create(&receiver, &s->decoder, &error));
}

static void close_stream(const stream *s)
{
    sinew_compact_encoder_destroy(s->encoder);
    sinew_compact_decoder_destroy(s->decoder);
}

static void write_for(stream *s, sinew_compact_receipt receipt)
{
    check(sinew_compact_encoder_write(s->encoder, receipt, s->bytes, ROOM, &s->size, &error));
}

static const sinew_output *decode(const stream *s)
{
    static sinew_transform bones[SINEW_MAX_BONES];
    static sinew_output pose;
    check(sinew_compact_decoder_read(s->decoder, s->bytes, s->size, &error));
    sinew_compact_decoder_pose(s->decoder, bones, &pose);
    return &pose;
}

static sinew_world *world_of(const sinew_asset *asset, size_t characters)
{
    sinew_world *world;
    check(sinew_world_create(&(sinew_world_def){sizeof(sinew_world_def), asset->tick_rate}, &world,
                             &error));
    for (size_t i = 0; i < asset->command_count; i++) {
        check(sinew_world_apply(world, &asset->commands[i], &error));
    }
    for (size_t i = 0; i < characters; i++) {
        sinew_character_id id;
        check(sinew_world_spawn(world, asset->name, &id, &error));
    }
    return world;
}

/* ---- Bytes ---- */

static double worst_joint(const sinew_rig *rig, const sinew_output *a, const sinew_output *b)
{
    static sinew_affine first[SINEW_MAX_BONES], second[SINEW_MAX_BONES];
    sinew_rig_to_skeleton(rig, a->bones, first);
    sinew_rig_to_skeleton(rig, b->bones, second);
    double worst = 0;
    for (size_t i = 0; i < a->bone_count; i++) {
        sinew_point p = sinew_place(&a->root, &first[i]).translation;
        sinew_point q = sinew_place(&b->root, &second[i]).translation;
        worst = fmax(worst, hypot(hypot(p.x - q.x, p.y - q.y), p.z - q.z));
    }
    return worst;
}

static bool is_lost(uint32_t *random)
{
    *random = *random * 1664525 + 1013904223;
    return (*random >> 16) % 10 == 0;
}

/* The pose's tick must count from 0. */
static size_t send_lossily(stream *s, const sinew_output *pose,
                           sinew_compact_receipt heard[ROUND_TRIP], uint32_t *random)
{
    sinew_compact_receipt *now = &heard[pose->tick % ROUND_TRIP];
    check(sinew_compact_encoder_push_pose(s->encoder, pose, &error));
    write_for(s, *now);
    if (!is_lost(random)) {
        decode(s);
    }
    *now = is_lost(random) ? heard[(pose->tick + ROUND_TRIP - 1) % ROUND_TRIP]
                           : sinew_compact_decoder_receipt(s->decoder);
    return s->size;
}

static size_t send_reliably(stream *s, const sinew_output *pose)
{
    check(sinew_compact_encoder_push_pose(s->encoder, pose, &error));
    write_for(s, SINEW_COMPACT_IN_STEP);
    return s->size;
}

static void weigh_clip(const char *path)
{
    sinew_asset *asset;
    sinew_clip *clip;
    sinew_compact_table *table;
    check(sinew_asset_load(path, NULL, &asset, &error));
    check(sinew_clip_load(path, asset, NULL, &clip, &error));
    check(sinew_compact_table_create(&(sinew_compact_table_def){sizeof(sinew_compact_table_def),
                                                                asset->rig, getenv("SINEW_SIMD")},
                                     &table, &error));
    sinew_world *world = world_of(asset, 1);
    static stream reliable, lossy;
    open_stream(&reliable, table, 0);
    open_stream(&lossy, table, LOSSY_HISTORY);

    sinew_compact_receipt heard[ROUND_TRIP] = {0};
    uint32_t random = 1;
    size_t bytes = 0, lossy_bytes = 0, still_bytes = 0;
    double worst = 0;
    int64_t frames = sinew_clip_last_tick(clip) + 1;
    for (int64_t tick = 0; tick < frames; tick++) {
        sinew_frame frame = *sinew_clip_frame(clip, tick);
        frame.character = 1;
        check(sinew_world_step(world, &frame, 1, &error));
        const sinew_output *pose = sinew_character_output(world, 1);
        bytes += send_reliably(&reliable, pose);
        worst = fmax(worst, worst_joint(asset->rig, pose, decode(&reliable)));
        lossy_bytes += send_lossily(&lossy, pose, heard, &random);
    }
    write_for(&reliable, SINEW_COMPACT_WHOLE);
    size_t whole = reliable.size;
    sinew_output still = *sinew_character_output(world, 1);
    for (int i = 0; i < STILL_FRAMES; i++) {
        still.tick++;
        still_bytes += send_reliably(&reliable, &still);
    }
    printf("%-30s%6zu%8.1f%10.3f%8.1f%7zu%7.1f\n",
           strrchr(path, '/') ? strrchr(path, '/') + 1 : path, still.bone_count,
           (double)bytes / (double)frames, 1000 * worst, (double)lossy_bytes / (double)frames,
           whole, (double)still_bytes / STILL_FRAMES);

    close_stream(&reliable);
    close_stream(&lossy);
    sinew_world_destroy(world);
    sinew_compact_table_destroy(table);
    sinew_clip_destroy(clip);
    sinew_asset_destroy(asset);
}

/* ---- Time ---- */

enum { STEP, PUSH, WRITE, DECODE, STAGES };

/* Adds the microseconds since the last lap to a total. */
static void lap(double *total)
{
    static double last;
    double now = microseconds();
    *total += now - last;
    last = now;
}

/* Returns the bytes written. */
static size_t run_tick(sinew_world *world, const sinew_frame *frames, stream *streams,
                       double spent[STAGES])
{
    size_t bytes = 0;
    lap(&(double){0});
    check(sinew_world_step(world, frames, CROWD, &error));
    lap(&spent[STEP]);
    for (sinew_character_id i = 0; i < CROWD; i++) {
        check(sinew_compact_encoder_push_pose(streams[i].encoder,
                                              sinew_character_output(world, i + 1), &error));
    }
    lap(&spent[PUSH]);
    for (size_t i = 0; i < CROWD; i++) {
        write_for(&streams[i], SINEW_COMPACT_IN_STEP);
        bytes += streams[i].size;
    }
    lap(&spent[WRITE]);
    for (size_t i = 0; i < CROWD; i++) {
        decode(&streams[i]);
    }
    lap(&spent[DECODE]);
    return bytes;
}

static void time_crowd(const sinew_asset *asset, const sinew_frame *clip, size_t length)
{
    static stream streams[CROWD];
    static sinew_frame frames[CROWD];
    sinew_compact_table *table;
    check(sinew_compact_table_create(&(sinew_compact_table_def){sizeof(sinew_compact_table_def),
                                                                asset->rig, getenv("SINEW_SIMD")},
                                     &table, &error));
    sinew_world *world = world_of(asset, CROWD);
    for (size_t i = 0; i < CROWD; i++) {
        open_stream(&streams[i], table, 0);
    }
    double best[STAGES] = {HUGE_VAL, HUGE_VAL, HUGE_VAL, HUGE_VAL};
    size_t bytes = 0, tick = 0;
    for (int round = 0; round < ROUNDS; round++) {
        double spent[STAGES] = {0};
        for (int n = 0; n < TICKS_A_ROUND; n++, tick++) {
            for (size_t i = 0; i < CROWD; i++) {
                frames[i] = clip[(i * 37 + tick) % length];
                frames[i].character = (sinew_character_id)i + 1;
                frames[i].by_tick = true;
                frames[i].tick = (int64_t)tick;
            }
            bytes += run_tick(world, frames, streams, spent);
        }
        for (int stage = 0; stage < STAGES; stage++) {
            best[stage] = fmin(best[stage], spent[stage] / (CROWD * TICKS_A_ROUND));
        }
    }
    puts("bones   bytes  step us  push us  write us  steps  decode us  steps  encoder KiB");
    printf("%5zu%8.1f%9.2f%9.2f%10.2f%7.2f%11.2f%7.2f%13.1f\n", sinew_rig_bone_count(asset->rig),
           (double)bytes / (double)(tick * CROWD), best[STEP], best[PUSH], best[WRITE],
           (best[PUSH] + best[WRITE]) / best[STEP], best[DECODE], best[DECODE] / best[STEP],
           (double)bytes_in_use / CROWD / 1024);
    for (size_t i = 0; i < CROWD; i++) {
        close_stream(&streams[i]);
    }
    sinew_world_destroy(world);
    sinew_compact_table_destroy(table);
}

static void time_scene(const char *folder)
{
    char path[4096];
    sinew_asset *asset;
    snprintf(path, sizeof path, "%s/character.json", folder);
    check(sinew_asset_load(path, NULL, &asset, &error));

    sinew_frames *file;
    snprintf(path, sizeof path, "%s/frames.jsonl", folder);
    check(sinew_frames_open(path, asset->input_rig,
                            &(sinew_frames_options){sizeof(sinew_frames_options), true}, &file,
                            &error));
    static sinew_frame clip[MOST_FRAMES];
    size_t length = 0;
    const sinew_frames_line *line;
    for (check(sinew_frames_read(file, &line, &error)); line && length < MOST_FRAMES;
         check(sinew_frames_read(file, &line, &error))) {
        clip[length++] = *line->frame;
    }
    check(length ? SINEW_OK : sinew_fail(&error, SINEW_INVALID, path, "holds no frames"));
    time_crowd(asset, clip, length);
    sinew_frames_close(file);
    sinew_asset_destroy(asset);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs("usage: compact SCENE_FOLDER [CLIP...]\n", stderr);
        return 2;
    }
    time_scene(argv[1]);
    if (argc > 2) {
        puts("\nclip                           bones   bytes  worst mm   lossy  whole  still");
    }
    for (int i = 2; i < argc; i++) {
        weigh_clip(argv[i]);
    }
    return 0;
}
