#include "model/animation.h"

#include <sinew/math.h>

/* A time among the keys: share of the way from key to the next, which is seconds later. */
typedef struct span {
    size_t key;
    double share, seconds;
} span;

void *sinew_animation_allocate(sinew_reader *reader, sinew_animation *animation, size_t count,
                               size_t size)
{
    return sinew_reader_ok(reader)
               ? sinew_reader_check_allocation(reader,
                                               sinew_arena_allocate(&animation->arena, count, size))
               : NULL;
}

float sinew_length_in_metres(float length, double unit)
{
    return (float)((double)length * unit);
}

sinew_vec3 sinew_vector_in_metres(sinew_vec3 vector, double unit)
{
    return (sinew_vec3){sinew_length_in_metres(vector.x, unit),
                        sinew_length_in_metres(vector.y, unit),
                        sinew_length_in_metres(vector.z, unit)};
}

static span span_among_rows(size_t count, double interval, double time)
{
    if (time <= 0 || count == 1) {
        return (span){0};
    }
    double row = time / interval;
    if (row >= (double)(count - 1)) {
        return (span){count - 1};
    }
    return (span){(size_t)row, row - (double)(size_t)row, interval};
}

static span span_among_times(size_t count, const float *times, double time)
{
    /* Compared as floats, so that a key that was meant to be on a tick is on it. */
    size_t key = 0;
    for (size_t beyond = count; beyond - key > 1;) {
        size_t middle = (key + beyond) / 2;
        if (times[middle] <= (float)time) {
            key = middle;
        } else {
            beyond = middle;
        }
    }
    if (key + 1 == count || (float)time <= times[key]) {
        return (span){key};
    }
    double seconds = (double)times[key + 1] - (double)times[key];
    return (span){key, (time - (double)times[key]) / seconds, seconds};
}

/* The cubic Hermite spline of the glTF specification's appendix C. */
static float spline(const float *key, size_t width, span at)
{
    if (at.share == 0) {
        return key[width];
    }
    double t = at.share, u = 1 - t;
    double from = (double)key[width], leaving = (double)key[2 * width] * at.seconds;
    double arriving = (double)key[3 * width] * at.seconds, to = (double)key[4 * width];
    return (float)(u * u * ((1 + 2 * t) * from + t * leaving) +
                   t * t * ((1 + 2 * u) * to - u * arriving));
}

static sinew_vec3 vector_at(const float *parts)
{
    return (sinew_vec3){parts[0], parts[1], parts[2]};
}

static sinew_quat rotation_at(const float *parts)
{
    return sinew_quat_unit((sinew_quat){parts[0], parts[1], parts[2], parts[3]});
}

static void sample_track(const sinew_animation_track *track, span at, double unit,
                         sinew_transform *bone)
{
    size_t width = track->part == SINEW_PART_ROTATION ? 4 : 3;
    const float *from = track->values + at.key * width;
    float on_spline[4] = {0};
    if (track->interpolation == SINEW_INTERPOLATION_CUBIC) {
        for (size_t i = 0; i < width; i++) {
            on_spline[i] = spline(track->values + 3 * at.key * width + i, width, at);
        }
        from = on_spline;
    }
    float share = track->interpolation == SINEW_INTERPOLATION_LINEAR ? (float)at.share : 0;
    const float *to = share > 0 ? from + width : from;

    if (track->part == SINEW_PART_ROTATION) {
        bone->rotation = sinew_quat_slerp(rotation_at(from), rotation_at(to), share);
        return;
    }
    sinew_vec3 vector = sinew_vec3_lerp(vector_at(from), vector_at(to), share);
    if (track->part == SINEW_PART_SCALE) {
        bone->scale = vector;
    } else {
        bone->translation = sinew_vector_in_metres(vector, unit);
    }
}

void sinew_animation_sample(const sinew_animation *animation, double time, double unit,
                            sinew_transform *pose)
{
    if (animation->evaluate) {
        animation->evaluate(animation->curves, time, unit, pose);
    }
    for (size_t i = 0; i < animation->track_count; i++) {
        const sinew_animation_track *track = &animation->tracks[i];
        span at = track->times ? span_among_times(track->key_count, track->times, time)
                               : span_among_rows(track->key_count, animation->interval, time);
        sample_track(track, at, unit, &pose[track->bone]);
    }
}
