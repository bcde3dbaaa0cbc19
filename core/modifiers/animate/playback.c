/* A motion's weights, its phase, and what it passes on the way. */

#include "math/algebra.h"
#include "math/elementary.h"
#include "modifiers/animate/animate.h"

/* A clip that is shorter is one pose, and has no say in its motion's duration. */
#define SHORTEST_CLIP 1e-4

/* What sums of ticks lose to rounding must not put an end or a marker off by a tick. */
#define PHASE_SLACK 1e-6

/* Gradient bands (Johansen, "Automated Semi-Procedural Animation for Character Locomotion", 2009):
 * a clip's weight falls from 1 to 0 on the way to each other clip, and the least of those counts.
 */
static void weigh(const sinew_motion *motion, sinew_vec3 position, float *weights)
{
    size_t count = motion->blend.clip_count;
    float sum = 0;
    for (size_t i = 0; i < count; i++) {
        sinew_vec3 way = sinew_vec3_sub(position, motion->places[i]);
        float farthest = 0;
        for (size_t k = 0; k < count; k++) {
            farthest = sinew_max(farthest, sinew_vec3_dot(way, motion->gradients[i * count + k]));
        }
        weights[i] = sinew_max(1 - farthest, 0);
        sum += weights[i];
    }
    /* The nearest clip has at least a half, unless the position is too far off for a float. */
    for (size_t i = 0; i < count; i++) {
        weights[i] = sum > 0 ? weights[i] / sum : (float)(i == 0);
    }
}

void sinew_playing_start(sinew_playing *playing, const sinew_motion *motion, double phase,
                         sinew_vec3 position)
{
    playing->motion = motion;
    playing->phase = phase >= 0 && phase <= 1 ? phase : 0;
    weigh(motion, position, playing->weights);
    double seconds = 0, weight = 0;
    for (size_t i = 0; i < motion->blend.clip_count; i++) {
        double duration = motion->blend.clips[i].clip->duration;
        if (duration >= SHORTEST_CLIP) {
            seconds += (double)playing->weights[i] * duration;
            weight += (double)playing->weights[i];
        }
    }
    playing->duration = weight > 0 ? seconds / weight : 0;
}

double sinew_playing_advance(sinew_playing *playing, double seconds)
{
    bool loops = playing->motion->loops;
    if (playing->duration == 0) {
        playing->phase = loops ? playing->phase : 1;
        return loops ? -1 : seconds;
    }
    double phase = playing->phase + seconds / playing->duration;
    if (phase < 1 - PHASE_SLACK) {
        playing->phase = phase;
        return -1;
    }
    double past = phase - (loops ? sinew_floor(phase + PHASE_SLACK) : 1);
    past = past > 0 ? past : 0;
    playing->phase = loops ? past : 1;
    return loops ? -1 : past * playing->duration;
}

/* Only the heaviest clip speaks, so that a blend of two gaits gives each footstep once. */
void sinew_playing_notify(const sinew_playing *playing, double from, const sinew_step *step)
{
    const sinew_blend *blend = &playing->motion->blend;
    size_t heaviest = 0;
    for (size_t i = 1; i < blend->clip_count; i++) {
        heaviest = playing->weights[i] > playing->weights[heaviest] ? i : heaviest;
    }
    const sinew_compiled_clip *clip = blend->clips[heaviest].clip;
    for (size_t i = 0; i < clip->def.marker_count; i++) {
        const sinew_marker_def *marker = &clip->def.markers[i];
        double at =
            (marker->time < clip->duration ? marker->time / clip->duration : 1) - PHASE_SLACK;
        bool is_ahead = at > from, is_reached = at <= playing->phase;
        if (playing->phase < from ? is_ahead || is_reached : is_ahead && is_reached) {
            sinew_step_notify(step, marker->name, (double)playing->weights[heaviest]);
        }
    }
}

/* Adds the way between two phases to what has been travelled so far. */
static void travel(sinew_root_key *sum, const sinew_compiled_clip *clip, double from, double to)
{
    sinew_root_key a = sinew_clip_root(clip, from), b = sinew_clip_root(clip, to);
    sinew_vec3 way = sinew_quat_rotate(sinew_quat_about(sinew_axis(1), sum->turn - a.turn),
                                       (sinew_vec3){b.x - a.x, 0, b.z - a.z});
    *sum = (sinew_root_key){sum->x + way.x, sum->z + way.z, sum->turn + (b.turn - a.turn)};
}

sinew_root_key sinew_playing_root_motion(const sinew_playing *playing, double from)
{
    const sinew_blend *blend = &playing->motion->blend;
    bool wraps = playing->phase < from;
    sinew_root_key all = {0};
    for (size_t i = 0; i < blend->clip_count; i++) {
        const sinew_compiled_clip *clip = blend->clips[i].clip;
        float weight = playing->weights[i];
        if (!clip->root_keys || !(weight > 0)) {
            continue;
        }
        sinew_root_key own = {0};
        if (wraps) {
            travel(&own, clip, from, 1);
        }
        travel(&own, clip, wraps || from < 0 ? 0 : from, playing->phase);
        all = (sinew_root_key){all.x + weight * own.x, all.z + weight * own.z,
                               all.turn + weight * own.turn};
    }
    return all;
}
