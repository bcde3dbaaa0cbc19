#include "formats/fbx_animation.h"

#include <sinew/math.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PARTS = 3 };

static const sinew_part parts[PARTS] = {SINEW_PART_TRANSLATION, SINEW_PART_ROTATION,
                                        SINEW_PART_SCALE};
static const size_t widths[PARTS] = {3, 4, 3};

typedef struct take {
    const sinew_fbx *file;
    sinew_reader *reader;
    const struct aiAnimation *source;
    sinew_animation *animation;
    bool *is_moved; /* For each bone. */
} take;

static double seconds(const struct aiAnimation *source, double ticks)
{
    return source->mTicksPerSecond > 0 ? ticks / source->mTicksPerSecond : ticks;
}

void sinew_fbx_list_animations(const sinew_fbx *file)
{
    sinew_model_expect_animations(file->reader, file->model, file->scene->mNumAnimations);
    for (unsigned i = 0; i < file->scene->mNumAnimations; i++) {
        const struct aiAnimation *source = file->scene->mAnimations[i];
        sinew_model_list_animation(file->reader, file->model, source->mName.data,
                                   fmax(seconds(source, source->mDuration), 0));
    }
}

/* ---- A channel's keys ---- */

static size_t key_count(const struct aiNodeAnim *channel, sinew_part part)
{
    return part == SINEW_PART_TRANSLATION ? channel->mNumPositionKeys
           : part == SINEW_PART_ROTATION  ? channel->mNumRotationKeys
                                          : channel->mNumScalingKeys;
}

/* Returns its time, in ticks. */
static double read_key(const struct aiNodeAnim *channel, const sinew_fbx_steps *steps,
                       sinew_part part, size_t key, float *value)
{
    if (part == SINEW_PART_ROTATION) {
        struct aiQuaternion q = channel->mRotationKeys[key].mValue;
        sinew_quat turn = sinew_fbx_correct_rotation(steps, (sinew_quat){q.x, q.y, q.z, q.w});
        memcpy(value, &turn, sizeof turn);
        return channel->mRotationKeys[key].mTime;
    }
    const struct aiVectorKey *at =
        &(part == SINEW_PART_SCALE ? channel->mScalingKeys : channel->mPositionKeys)[key];
    memcpy(value, &(sinew_vec3){at->mValue.x, at->mValue.y, at->mValue.z}, sizeof(sinew_vec3));
    return at->mTime;
}

static void check_keys(sinew_reader *reader, const char *name, const sinew_animation_track *track,
                       size_t width)
{
    for (size_t i = 0; i < track->key_count * width && sinew_reader_ok(reader); i++) {
        size_t key = i / width;
        if (!isfinite(track->values[i]) || !isfinite(track->times[key])) {
            sinew_reader_fail(reader, SINEW_INVALID, name, "key %zu is not finite", key);
        } else if (key > 0 && track->times[key] < track->times[key - 1]) {
            sinew_reader_fail(reader, SINEW_INVALID, name, "its time falls at key %zu", key);
        }
    }
}

/* steps are those that the channel has multiplied together. to has room for the tracks. */
static void add_channel(const take *t, const struct aiNodeAnim *channel,
                        const sinew_fbx_steps *steps, sinew_bone bone, sinew_animation *to)
{
    for (size_t part = 0; part < PARTS; part++) {
        size_t count = key_count(channel, parts[part]), width = widths[part];
        float *times = sinew_animation_allocate(t->reader, to, count, sizeof *times);
        float *values = sinew_animation_allocate(t->reader, to, count, width * sizeof *values);
        if (!times || !values || count == 0) {
            continue;
        }
        for (size_t key = 0; key < count; key++) {
            double ticks = read_key(channel, steps, parts[part], key, values + key * width);
            times[key] = (float)seconds(t->source, ticks);
        }
        sinew_animation_track track = {bone,  parts[part], SINEW_INTERPOLATION_LINEAR,
                                       count, times,       values};
        check_keys(t->reader, channel->mNodeName.data, &track, width);
        to->tracks[to->track_count++] = track;
    }
}

/* ---- A channel for each step ---- */

static int compare_times(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* The times of all their keys. A turn about a pivot moves the bone on an arc, so long gaps get more
 * keys. */
static float *times_of(const take *t, const sinew_animation *animation, size_t *count)
{
    enum { KEYS_A_SECOND = 60, MOST_PIECES = 32 };
    size_t given_count = 0;
    for (size_t i = 0; i < animation->track_count; i++) {
        given_count += animation->tracks[i].key_count;
    }
    float *given = sinew_reader_allocate(t->reader, given_count, sizeof *given), *times = NULL;
    if (!given) {
        return NULL;
    }
    for (size_t i = 0, at = 0; i < animation->track_count; at += animation->tracks[i++].key_count) {
        memcpy(given + at, animation->tracks[i].times,
               animation->tracks[i].key_count * sizeof *given);
    }
    qsort(given, given_count, sizeof *given, compare_times);

    /* Once to count them, and once to write them. */
    for (int pass = 0; pass < 2; pass++) {
        *count = 0;
        for (size_t i = 0; i < given_count; i++) {
            float gap = i + 1 < given_count ? given[i + 1] - given[i] : 0;
            int pieces = (int)sinew_clamp(gap * KEYS_A_SECOND, 1, MOST_PIECES);
            for (int k = 0; k < pieces && (gap > 0 || i + 1 == given_count); k++, ++*count) {
                if (times) {
                    times[*count] = given[i] + gap * (float)k / (float)pieces;
                }
            }
        }
        times = times ? times
                      : sinew_animation_allocate(t->reader, t->animation, *count, sizeof *times);
    }
    return times;
}

/* motion moves the steps as if they were bones. */
static void multiply_out(const take *t, sinew_fbx_steps steps, const sinew_animation *motion,
                         sinew_bone bone)
{
    size_t count = 0;
    const float *times = times_of(t, motion, &count);
    sinew_vec3 *places = sinew_animation_allocate(t->reader, t->animation, count, sizeof *places);
    sinew_quat *turns = sinew_animation_allocate(t->reader, t->animation, count, sizeof *turns);
    sinew_vec3 *scales = sinew_animation_allocate(t->reader, t->animation, count, sizeof *scales);
    if (!times || !places || !turns || !scales) {
        return;
    }
    for (size_t key = 0; key < count; key++) {
        sinew_animation_sample(motion, (double)times[key], 1, steps.pose);
        sinew_transform whole = sinew_fbx_steps_product(&steps);
        places[key] = whole.translation;
        turns[key] = whole.rotation;
        scales[key] = whole.scale;
    }
    const void *values[PARTS] = {places, turns, scales};
    for (size_t part = 0; part < PARTS; part++) {
        t->animation->tracks[t->animation->track_count++] = (sinew_animation_track){
            bone, parts[part], SINEW_INTERPOLATION_LINEAR, count, times, values[part]};
    }
    t->is_moved[bone] = true;
}

static void read_steps(const take *t, const json_t *channels, sinew_bone bone)
{
    const sinew_fbx_steps *steps = &t->file->steps[bone];
    sinew_animation_track tracks[PARTS * SINEW_FBX_MOST_STEPS];
    sinew_animation motion = {tracks};
    for (size_t i = 1; i < steps->count; i++) {
        int64_t channel = sinew_fbx_index_find(channels, steps->names[i]);
        if (channel >= 0) {
            add_channel(t, t->source->mChannels[channel], &(sinew_fbx_steps){0}, (sinew_bone)i,
                        &motion);
        }
    }
    if (motion.track_count > 0) {
        multiply_out(t, *steps, &motion, bone);
    }
    sinew_arena_free(&motion.arena);
}

/* ---- An animation ---- */

static void warn_of_unused_channels(const take *t)
{
    enum { MOST_NAMED = 5 };
    size_t count = 0;
    for (unsigned i = 0; i < t->source->mNumChannels; i++) {
        const char *name = t->source->mChannels[i]->mNodeName.data;
        int64_t bone = sinew_fbx_index_find_owner(t->file->bones_by_name, name);
        if ((bone < 0 || !t->is_moved[bone]) && count++ < MOST_NAMED) {
            sinew_reader_warn(t->reader, "the channel \"%.128s\" matches no bone, and is left out",
                              name);
        }
    }
    if (count > MOST_NAMED) {
        sinew_reader_warn(t->reader, "nor do %zu more channels", count - MOST_NAMED);
    }
}

void sinew_fbx_read_animation(const sinew_fbx *file)
{
    sinew_reader *reader = file->reader;
    sinew_model *model = file->model;
    size_t chosen = sinew_model_choose_animation(reader, model);
    sinew_animation *animation = &model->animation;
    animation->tracks = sinew_animation_allocate(reader, animation, PARTS * model->bone_count,
                                                 sizeof *animation->tracks);
    bool *is_moved = sinew_reader_allocate(reader, model->bone_count, sizeof *is_moved);
    if (!animation->tracks || !is_moved) {
        return;
    }
    take t = {file, reader, file->scene->mAnimations[chosen], animation, is_moved};
    animation->duration = model->animations[chosen].duration;
    json_t *channels = json_object();
    for (unsigned i = 0; i < t.source->mNumChannels; i++) {
        const struct aiNodeAnim *channel = t.source->mChannels[i];
        int64_t bone = sinew_fbx_index_find(file->bones_by_name, channel->mNodeName.data);
        if (bone >= 0 && !is_moved[bone]) {
            add_channel(&t, channel, &file->steps[bone], (sinew_bone)bone, animation);
            is_moved[bone] = true;
        }
        sinew_fbx_index_add(reader, channels, channel->mNodeName.data, i);
    }
    for (sinew_bone bone = 0; (size_t)bone < model->bone_count; bone++) {
        if (!is_moved[bone]) {
            read_steps(&t, channels, bone);
        }
    }
    json_decref(channels);
    warn_of_unused_channels(&t);
}
