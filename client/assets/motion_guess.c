#include "motion_guess.h"

#include "base/json_build.h"
#include "import.h"
#include "motion_name.h"
#include "support/text.h"

#include <sinew/math.h>

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SLOWEST_GAIT 0.15f /* m/s. Two clips whose velocities are nearer are one gait. */

enum { MOST_CHOICES = 96, MOST_BLENDED = 32, SAMPLES = 120, MOST_FOLDER_FILES = 4096 };

typedef struct choice {
    const char *name;
    sinew_bake_source source;
    sinew_motion_hint hint;
    sinew_vec3 velocity;
    bool is_used;
} choice;

typedef struct guesser {
    sinew_reader *reader;
    const sinew_bake_target *target;
    const sinew_rig *rig;
    choice choices[MOST_CHOICES];
    size_t count;
} guesser;

/* ---- Choosing by name ---- */

static bool mean_the_same(const sinew_motion_hint *a, const sinew_motion_hint *b)
{
    if (strcmp(a->motion, b->motion) != 0 || !a->gait) {
        return strcmp(a->motion, b->motion) == 0;
    }
    return strcmp(a->gait, b->gait) == 0 &&
           (strcmp(a->gait, "idle") == 0 || (a->ahead == b->ahead && a->left == b->left));
}

/* Of equally plain names, the last in the alphabet has the suffix "RM" or "Start", if any has. */
static void offer(guesser *g, const char *name, const char *path, const char *animation)
{
    choice offered = {name, {path, animation, .root_motion = true}, sinew_motion_from_name(name)};
    size_t i = 0;
    while (offered.hint.motion && i < g->count &&
           !mean_the_same(&g->choices[i].hint, &offered.hint)) {
        i++;
    }
    if (!offered.hint.motion || i == MOST_CHOICES) {
        return;
    }
    int plainer = i < g->count ? g->choices[i].hint.other_words - offered.hint.other_words : 1;
    if (plainer > 0 || (plainer == 0 && strcmp(name, g->choices[i].name) > 0)) {
        g->choices[i] = offered;
        g->count += i == g->count;
    }
}

/* A file of one animation goes by its own name, since exporters call that "Take 001" and such. */
static void offer_file(guesser *g, const char *path)
{
    sinew_arena arena = {0};
    sinew_reader inner = {path, 0, &arena};
    sinew_model model = {0};
    sinew_import(&inner, &model);
    const char *slash = strrchr(path, '/');
    char *stem = sinew_reader_copy(g->reader, slash ? slash + 1 : path);
    if (!sinew_reader_ok(&inner)) {
        g->reader->error = inner.error;
    } else if (stem && strrchr(stem, '.')) {
        *strrchr(stem, '.') = '\0';
    }
    for (size_t i = 0; sinew_reader_ok(g->reader) && i < model.animation_count; i++) {
        const char *name = sinew_reader_copy(g->reader, model.animations[i].name);
        if (name) {
            bool by_file = model.animation_count == 1 && sinew_motion_from_name(stem).motion;
            offer(g, by_file ? stem : name, path, name);
        }
    }
    sinew_model_free(&model);
    sinew_arena_free(&arena);
}

static bool may_hold_animations(const char *name)
{
    const char *dot = strrchr(name, '.');
    char extension[8] = "";
    for (size_t i = 0; dot && dot[i] && i + 1 < sizeof extension; i++) {
        extension[i] = sinew_lower(dot[i]);
    }
    return name[0] != '.' && sinew_words_find(".gltf .glb .vrma .bvh .fbx", extension) >= 0;
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* In the order of their names, so that every machine chooses alike. */
static void offer_folder(guesser *g, const char *path, DIR *folder)
{
    char **paths = sinew_reader_allocate(g->reader, MOST_FOLDER_FILES, sizeof *paths);
    size_t count = 0;
    for (const struct dirent *entry; sinew_reader_ok(g->reader) && (entry = readdir(folder));) {
        if (!may_hold_animations(entry->d_name)) {
            continue;
        }
        size_t size = strlen(path) + strlen(entry->d_name) + sizeof "/";
        if (count == MOST_FOLDER_FILES) {
            sinew_fail(&g->reader->error, SINEW_LIMIT, path, "holds over %d files of animations",
                       MOST_FOLDER_FILES);
        } else if ((paths[count] = sinew_reader_allocate(g->reader, size, 1))) {
            snprintf(paths[count++], size, "%s/%s", path, entry->d_name);
        }
    }
    if (count > 0) {
        qsort(paths, count, sizeof *paths, compare_texts);
    }
    for (size_t i = 0; sinew_reader_ok(g->reader) && i < count; i++) {
        offer_file(g, paths[i]);
    }
}

/* ---- Measuring ---- */

static int compare_speeds(const void *a, const void *b)
{
    float first = sinew_vec3_length(*(const sinew_vec3 *)a);
    float second = sinew_vec3_length(*(const sinew_vec3 *)b);
    return (first > second) - (first < second);
}

static sinew_bone find_either(const sinew_rig *rig, const char *role, const char *otherwise)
{
    sinew_bone bone = sinew_rig_find(rig, role);
    return bone != SINEW_NO_BONE ? bone : sinew_rig_find(rig, otherwise);
}

/* For a clip that runs on the spot, the ground goes by as fast as a foot that is on it. */
static sinew_vec3 velocity_from_feet(const guesser *g, sinew_clip_reader *clip,
                                     sinew_transform *locals, sinew_affine *skeleton)
{
    enum { FEET = 2 };
    const float on_ground = 0.03f;
    const sinew_bone feet[FEET] = {find_either(g->rig, "LeftToes", "LeftFoot"),
                                   find_either(g->rig, "RightToes", "RightFoot")};
    double interval = sinew_clip_reader_duration(clip) / SAMPLES;
    sinew_vec3 places[SAMPLES + 1][FEET], velocities[SAMPLES * FEET];
    float lowest[FEET] = {HUGE_VALF, HUGE_VALF};
    for (int i = 0; i <= SAMPLES; i++) {
        sinew_clip_reader_sample(clip, i * interval, locals, NULL);
        sinew_rig_to_skeleton(g->rig, locals, skeleton);
        for (int foot = 0; foot < FEET; foot++) {
            places[i][foot] = skeleton[feet[foot]].origin;
            lowest[foot] = sinew_min(lowest[foot], places[i][foot].y);
        }
    }
    size_t count = 0;
    for (int i = 0; interval > 0 && i < SAMPLES; i++) {
        for (int foot = 0; foot < FEET; foot++) {
            sinew_vec3 way = sinew_vec3_sub(places[i][foot], places[i + 1][foot]);
            if (places[i][foot].y < lowest[foot] + on_ground) {
                velocities[count++] =
                    sinew_vec3_scale((sinew_vec3){way.x, 0, way.z}, (float)(1 / interval));
            }
        }
    }
    qsort(velocities, count, sizeof *velocities, compare_speeds);
    return count > 0 ? velocities[count / 2] : (sinew_vec3){0, 0, 0};
}

/* Feet also sway, so a heading that is near one of eight is taken as that. */
static sinew_vec3 tidy(sinew_vec3 velocity)
{
    float speed = sinew_vec3_length(velocity), eighth = SINEW_PI / 4;
    float heading = eighth * roundf(sinew_atan2(velocity.x, velocity.z) / eighth);
    return (sinew_vec3){roundf(100 * speed * sinew_sin(heading)) / 100 + 0.0f, 0,
                        roundf(100 * speed * sinew_cos(heading)) / 100 + 0.0f};
}

/* Notes a gait's velocity, and returns whether the clip itself travels. */
static bool measure(const guesser *g, choice *chosen, const sinew_clip_data *data)
{
    size_t bones = sinew_rig_bone_count(g->rig);
    sinew_transform *locals = sinew_reader_allocate(g->reader, bones, sizeof *locals), root;
    sinew_affine *skeleton = sinew_reader_allocate(g->reader, bones, sizeof *skeleton);
    sinew_clip_def def = {sizeof def, NULL, data->bytes, data->size};
    sinew_clip_reader *clip;
    if (!locals || !skeleton ||
        sinew_clip_reader_create(&def, g->rig, &clip, &g->reader->error) != SINEW_OK) {
        return false;
    }
    double duration = sinew_clip_reader_duration(clip);
    sinew_clip_reader_sample(clip, duration, locals, &root);
    bool travels = sinew_vec3_length(root.translation) > SLOWEST_GAIT * (float)duration;
    if (chosen->hint.gait && strcmp(chosen->hint.gait, "idle") != 0) {
        chosen->velocity = tidy(travels ? sinew_vec3_scale(root.translation, (float)(1 / duration))
                                        : velocity_from_feet(g, clip, locals, skeleton));
    }
    sinew_clip_reader_destroy(clip);
    return travels;
}

/* ---- Writing ---- */

static bool has_room_for(const guesser *g, const choice *chosen)
{
    size_t blended = 0;
    for (const choice *other = g->choices; other < g->choices + g->count; other++) {
        bool is_beside = other->is_used && strcmp(other->hint.motion, chosen->hint.motion) == 0;
        blended += is_beside;
        if (is_beside &&
            sinew_vec3_length(sinew_vec3_sub(other->velocity, chosen->velocity)) < SLOWEST_GAIT) {
            sinew_reader_warn(g->reader, "\"%s\" is left out, as it moves just as \"%s\" does",
                              chosen->name, other->name);
            return false;
        }
    }
    return blended < MOST_BLENDED;
}

/* A clip that goes nowhere keeps its sway, and a death its fall. */
static void add_clip(guesser *g, choice *chosen, json_t *clips, json_t *placed)
{
    sinew_clip_data *data = sinew_clip_bake(g->reader, g->target, &chosen->source);
    if (data && (!measure(g, chosen, data) || chosen->hint.holds_end)) {
        sinew_clip_data_destroy(data);
        chosen->source.root_motion = false;
        data = sinew_clip_bake(g->reader, g->target, &chosen->source);
        if (data) {
            measure(g, chosen, data);
        }
    }
    chosen->is_used = data && has_room_for(g, chosen);
    if (chosen->is_used) {
        if (!json_object_get(clips, chosen->name)) {
            sinew_put_clip_data(g->reader, sinew_put(g->reader, clips, chosen->name, json_object()),
                                data);
        }
        json_t *item = sinew_append(g->reader, placed, json_object());
        sinew_put_text(g->reader, item, "clip", chosen->name);
        sinew_put_vector(g->reader, item, "at", chosen->velocity, (sinew_vec3){0, 0, 0});
    }
    sinew_clip_data_destroy(data);
}

static void add_motion(guesser *g, const char *name, json_t *clips, json_t *motions)
{
    json_t *motion = NULL, *placed = NULL;
    for (choice *each = g->choices; each < g->choices + g->count; each++) {
        if (strcmp(each->hint.motion, name) != 0) {
            continue;
        }
        if (!motion) {
            motion = sinew_append(g->reader, motions, json_pack("{ss}", "name", name));
            placed = sinew_put(g->reader, motion, "clips", json_array());
        }
        if (each->hint.holds_end) {
            sinew_put(g->reader, motion, "loop", json_false());
        } else if (!each->hint.gait) {
            sinew_put_text(g->reader, motion, "next", "move");
        }
        add_clip(g, each, clips, placed);
    }
}

static json_t *require_member(sinew_reader *reader, json_t *document, const char *key,
                              json_t *(*make)(void))
{
    json_t *member = json_object_get(document, key);
    return member && !json_is_null(member) ? member : sinew_put(reader, document, key, make());
}

static void add_layer(guesser *g, const char *path)
{
    static const char *const names[] = {"move", "crouch", "jump", "roll", "reload", "death"};
    json_t *clips = require_member(g->reader, g->target->document, "clips", json_object);
    json_t *stack = require_member(g->reader, g->target->document, "stack", json_array);
    json_t *entry = json_pack("{ss s{s[]}}", "name", "body", "animate", "motions");
    json_t *motions = json_object_get(json_object_get(entry, "animate"), "motions");
    size_t place = json_object_get(json_array_get(stack, 0), "retarget") != NULL;
    sinew_reader_check_allocation(g->reader,
                                  json_array_insert_new(stack, place, entry) == 0 ? entry : NULL);
    for (size_t i = 0; sinew_reader_ok(g->reader) && i < SINEW_COUNT(names); i++) {
        add_motion(g, names[i], clips, motions);
        if (json_array_size(motions) == 0 && sinew_reader_ok(g->reader)) {
            sinew_fail(&g->reader->error, SINEW_NOT_FOUND, path,
                       "has no animation that is named like an idle, a walk or a run");
        }
    }
}

void sinew_guess_motions(sinew_reader *reader, const sinew_bake_target *target,
                         const sinew_rig *rig, const char *path)
{
    if (sinew_rig_find(rig, "LeftFoot") == SINEW_NO_BONE ||
        sinew_rig_find(rig, "RightFoot") == SINEW_NO_BONE) {
        sinew_reader_fail(reader, SINEW_INVALID, NULL,
                          "motions can be guessed only for a humanoid with two feet");
    }
    guesser *g = sinew_reader_allocate(reader, 1, sizeof *g);
    if (!g) {
        return;
    }
    g->reader = reader;
    g->target = target;
    g->rig = rig;
    DIR *folder = opendir(path);
    if (folder) {
        offer_folder(g, path, folder);
        closedir(folder);
    } else {
        offer_file(g, path);
    }
    if (sinew_reader_ok(reader)) {
        add_layer(g, path);
    }
}
