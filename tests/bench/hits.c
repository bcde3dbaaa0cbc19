/* Times rewound rays and copies against a step, and weighs the hit history: hits SCENE_FOLDER
 *
 * The crowd stands on a grid, 4 m apart. Each ray goes from one member's place to another's chest,
 * at a time within the last second. A copy goes over one that is five ticks old, as in rollback. */

#include "bench.h"

#include <sinew/assets.h>

#include <math.h>

enum { MOST_CHARACTERS = 1000, MOST_FRAMES = 1000, RAYS = 2000, ROUNDS = 15 };

static sinew_frame clip[MOST_FRAMES];
static size_t clip_length;

typedef struct crowd {
    sinew_world *world, *saved;
    size_t count, bytes_each;
    int64_t tick;
} crowd;

static sinew_point place_of(const crowd *c, size_t member)
{
    size_t side = (size_t)ceil(sqrt((double)c->count)), row = member / side;
    return (sinew_point){4.0 * (double)(member % side), 0, 4.0 * (double)row};
}

/* Returns the microseconds for each character. */
static double step(crowd *c, int ticks)
{
    static sinew_frame frames[MOST_CHARACTERS];
    double start = microseconds();
    for (int n = 0; n < ticks; n++, c->tick++) {
        for (size_t i = 0; i < c->count; i++) {
            frames[i] = clip[(i * 37 + (size_t)c->tick) % clip_length];
            frames[i].character = (sinew_character_id)i + 1;
            frames[i].by_tick = true;
            frames[i].tick = c->tick;
            frames[i].root.translation.x += place_of(c, i).x;
            frames[i].root.translation.z += place_of(c, i).z;
        }
        check(sinew_world_step(c->world, frames, c->count, &error));
    }
    return (microseconds() - start) / ticks / (double)c->count;
}

static crowd gather(const sinew_asset *asset, size_t count, bool with_hitboxes)
{
    crowd c = {.count = count};
    sinew_world_def def = {sizeof def, asset->tick_rate, .allocator = {allocate, release}};
    check(sinew_world_create(&def, &c.world, &error));
    check(sinew_world_create(&def, &c.saved, &error));
    for (size_t i = 0; i < asset->command_count; i++) {
        check(sinew_world_apply(c.world, &asset->commands[i], &error));
    }
    sinew_profile_def profile = *asset->profile;
    profile.hitbox_count = with_hitboxes ? profile.hitbox_count : 0;
    check(sinew_world_put_profile(c.world, &profile, &error));

    size_t before = bytes_in_use;
    for (size_t i = 0; i < count; i++) {
        sinew_character_id id;
        check(sinew_world_spawn(c.world, asset->name, &id, &error));
    }
    step(&c, 2 * (int)asset->tick_rate);
    c.bytes_each = (bytes_in_use - before) / count;
    return c;
}

static void disperse(const crowd *c)
{
    sinew_world_destroy(c->world);
    sinew_world_destroy(c->saved);
}

static double cast_rays(const crowd *c, size_t *hits)
{
    static sinew_query rays[RAYS];
    static sinew_character_id shooters[RAYS];
    double now = sinew_character_output(c->world, 1)->time;
    for (size_t i = 0; i < RAYS; i++) {
        size_t shooter = i * 7 % c->count,
               target = (shooter + 1 + i * 131 % (c->count - 1)) % c->count;
        sinew_point from = place_of(c, shooter),
                    to = sinew_character_output(c->world, (sinew_character_id)target + 1)
                             ->root.translation;
        shooters[i] = (sinew_character_id)shooter + 1;
        rays[i] =
            (sinew_query){sizeof *rays,
                          .origin = {from.x, 1.5, from.z},
                          .direction = {(float)(to.x - from.x), -0.3f, (float)(to.z - from.z)},
                          .has_time = true,
                          .time = now - (double)(i % 97) / 100,
                          .ignore = &shooters[i],
                          .ignore_count = 1};
    }
    *hits = 0;
    double start = microseconds();
    for (size_t i = 0; i < RAYS; i++) {
        sinew_contact contact;
        size_t count;
        check(sinew_world_query(c->world, &rays[i], &contact, &count, &error));
        *hits += count;
    }
    return (microseconds() - start) / RAYS;
}

static double copy_all(const crowd *c)
{
    double start = microseconds();
    check(sinew_world_copy(c->saved, c->world, &error));
    return (microseconds() - start) / (double)c->count;
}

/* Returns the bytes of each character. */
static size_t measure(const sinew_asset *asset, size_t count)
{
    crowd c = gather(asset, count, true), bare = gather(asset, count, false);
    double stepping = HUGE_VAL, ray = HUGE_VAL, copy = HUGE_VAL;
    size_t hits = 0;
    for (int round = 0; round < ROUNDS; round++) {
        stepping = fmin(stepping, step(&c, 5));
        ray = fmin(ray, cast_rays(&c, &hits));
        copy = fmin(copy, copy_all(&c));
    }
    printf("%10zu%10.2f%11.2f%10.2f%7.2f%7zu%%%10.2f%7.2f%13.1f%11.1f\n", count, stepping,
           sinew_character_cost(c.world, 1), ray, ray / stepping, 100 * hits / RAYS, copy,
           copy / stepping, (double)(c.bytes_each - bare.bytes_each) / 1024,
           (double)c.bytes_each / 1024);
    disperse(&c);
    disperse(&bare);
    return c.bytes_each;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: hits SCENE_FOLDER\n", stderr);
        return 2;
    }
    char path[4096];
    sinew_asset *asset;
    snprintf(path, sizeof path, "%s/character.json", argv[1]);
    check(sinew_asset_load(path, NULL, &asset, &error));

    sinew_frames *file;
    snprintf(path, sizeof path, "%s/frames.jsonl", argv[1]);
    check(sinew_frames_open(path, asset->input_rig,
                            &(sinew_frames_options){sizeof(sinew_frames_options), true}, &file,
                            &error));
    const sinew_frames_line *line;
    for (check(sinew_frames_read(file, &line, &error)); line && clip_length < MOST_FRAMES;
         check(sinew_frames_read(file, &line, &error))) {
        clip[clip_length++] = *line->frame;
    }
    check(clip_length ? SINEW_OK : sinew_fail(&error, SINEW_INVALID, path, "holds no frames"));

    puts("characters   step us  estimated    ray us  steps  hitting   copy us  steps  history KiB  "
         "whole KiB");
    measure(asset, 100);
    size_t bytes = measure(asset, MOST_CHARACTERS);
    printf("A character takes %.1f KiB, with its hit history.\n", (double)bytes / 1024);
    sinew_frames_close(file);
    sinew_asset_destroy(asset);
    return 0;
}
