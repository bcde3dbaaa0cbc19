#include "gait_velocity.h"

#include <sinew/math.h>

#include <math.h>
#include <stdlib.h>

enum { SAMPLES = 120 };

static int compare_floats(const void *a, const void *b)
{
    float first = *(const float *)a, second = *(const float *)b;
    return (first > second) - (first < second);
}

static float median(float *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_floats);
    return count > 0 ? values[count / 2] : 0;
}

static sinew_bone find_either(const sinew_rig *rig, const char *role, const char *otherwise)
{
    sinew_bone bone = sinew_rig_find(rig, role);
    return bone != SINEW_NO_BONE ? bone : sinew_rig_find(rig, otherwise);
}

/* For a clip that runs on the spot, the ground goes by as fast as a foot that is on it. */
sinew_vec3 sinew_velocity_from_feet(const sinew_rig *rig, sinew_clip_reader *clip,
                                    sinew_transform *locals, sinew_affine *skeleton)
{
    enum { FEET = 2 };
    const float on_ground = 0.03f;
    const sinew_bone feet[FEET] = {find_either(rig, "LeftToes", "LeftFoot"),
                                   find_either(rig, "RightToes", "RightFoot")};
    double interval = sinew_clip_reader_duration(clip) / SAMPLES;
    sinew_vec3 places[SAMPLES + 1][FEET];
    float across[SAMPLES * FEET], along[SAMPLES * FEET];
    float lowest[FEET] = {HUGE_VALF, HUGE_VALF};
    for (int i = 0; i <= SAMPLES; i++) {
        sinew_clip_reader_sample(clip, i * interval, locals, NULL);
        sinew_rig_to_skeleton(rig, locals, skeleton);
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
                across[count] = way.x / (float)interval;
                along[count++] = way.z / (float)interval;
            }
        }
    }
    return (sinew_vec3){median(across, count), 0, median(along, count)};
}

/* Feet also sway, so a heading that is within 5 degrees of one of eight is taken as that. */
sinew_vec3 sinew_tidy_velocity(sinew_vec3 velocity)
{
    float speed = sinew_vec3_length(velocity), eighth = SINEW_PI / 4;
    float measured = sinew_atan2(velocity.x, velocity.z);
    float nearest = eighth * roundf(measured / eighth);
    float heading = fabsf(measured - nearest) < eighth / 9 ? nearest : measured;
    return (sinew_vec3){roundf(100 * speed * sinew_sin(heading)) / 100 + 0.0f, 0,
                        roundf(100 * speed * sinew_cos(heading)) / 100 + 0.0f};
}
