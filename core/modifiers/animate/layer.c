/* From motions to the pose: sampling, fading, and replacing or adding.
 *
 * A fade runs between two motions that both play on. One that cuts another short leaves the older
 * motion behind as a fixed offset, so any number of them cost the same and none jumps. */

#include "math/algebra.h"
#include "modifiers/animate/animate.h"
#include "rig/pose.h"
#include "simd/vec4.h"

typedef struct workspace {
    sinew_track_sum *sums;
    sinew_transform *current, *previous; /* Of the whole rig. */
} workspace;

size_t sinew_layer_scratch_size(const sinew_animate_plan *plan, const sinew_rig *rig)
{
    return plan->sum_count * sizeof(sinew_track_sum) + 2 * rig->count * sizeof(sinew_transform);
}

static workspace workspace_of(const sinew_step *step)
{
    const sinew_animate_plan *plan = step->plan;
    sinew_track_sum *sums = step->scratch;
    sinew_transform *poses = (sinew_transform *)(sums + plan->sum_count);
    return (workspace){sums, poses, poses + step->rig->count};
}

/* The rotation goes last, over the others' ends. */
static void put(sinew_transform *out, sinew_vec4 translation, sinew_vec4 rotation, sinew_vec4 last)
{
    sinew_vec4_store(out, QUAD_TRANSLATION, translation);
    sinew_vec4_store(out, QUAD_LAST, last);
    sinew_vec4_store(out, QUAD_ROTATION, rotation);
}

/* What add() must add to b to make it a. The turn is about the bone's own axes. */
static void subtract(sinew_transform *out, const sinew_transform *a, const sinew_transform *b)
{
    sinew_vec4 inverse = sinew_vec4_load(b, QUAD_ROTATION) * (sinew_vec4){-1, -1, -1, 1};
    put(out, sinew_vec4_load(a, QUAD_TRANSLATION) - sinew_vec4_load(b, QUAD_TRANSLATION),
        sinew_vec4_quat_mul(inverse, sinew_vec4_load(a, QUAD_ROTATION)),
        sinew_vec4_load(a, QUAD_LAST) - sinew_vec4_load(b, QUAD_LAST));
}

static void add(sinew_transform *out, const sinew_transform *base,
                const sinew_transform *difference)
{
    put(out,
        sinew_vec4_load(base, QUAD_TRANSLATION) + sinew_vec4_load(difference, QUAD_TRANSLATION),
        sinew_vec4_quat_mul(sinew_vec4_load(base, QUAD_ROTATION),
                            sinew_vec4_load(difference, QUAD_ROTATION)),
        sinew_vec4_load(base, QUAD_LAST) + sinew_vec4_load(difference, QUAD_LAST));
}

/* For an additive layer, it gives differences. */
static void sample(const sinew_step *step, const sinew_playing *playing, sinew_transform *pose)
{
    const sinew_animate_plan *plan = step->plan;
    const sinew_motion *motion = playing->motion;
    sinew_blend_sample(&motion->blend, playing->weights, playing->phase, workspace_of(step).sums,
                       pose);
    for (size_t i = 0; motion->reference && i < plan->bone_count; i++) {
        sinew_bone bone = plan->bones[i];
        subtract(&pose[bone], &pose[bone], &motion->reference[bone]);
    }
}

/* The turn keeps going the way round that it began. The shorter way would flip, and the bone jump,
 * whenever the two motions pass half a turn apart, as in a roll. */
static sinew_transform fade_bone(sinew_faded_bone *faded, const sinew_transform *previous,
                                 const sinew_transform *current, float share)
{
    sinew_transform way;
    add(&way, previous, &faded->offset);
    subtract(&way, &way, current);
    sinew_quat q = way.rotation;
    float left = 1 - share;
    if (sinew_quat_dot(q, faded->turn) < 0) {
        q = (sinew_quat){-q.x, -q.y, -q.z, -q.w};
    }
    faded->turn = q;
    way = (sinew_transform){
        sinew_vec3_scale(way.translation, left),
        sinew_quat_unit((sinew_quat){q.x * left, q.y * left, q.z * left, q.w * left + share}),
        sinew_vec3_scale(way.scale, left)};
    add(&way, current, &way);
    return way;
}

void sinew_layer_begin_fade(const sinew_step *step, const sinew_playing *current,
                            const sinew_playing *previous, float share)
{
    const sinew_animate_plan *plan = step->plan;
    sinew_faded_bone *faded = ((sinew_animate_state *)step->state)->faded;
    workspace w = workspace_of(step);
    if (previous) {
        sample(step, current, w.current);
        sample(step, previous, w.previous);
    }
    for (size_t i = 0; i < plan->bone_count; i++) {
        sinew_bone bone = plan->bones[i];
        sinew_transform offset = {.rotation = {0, 0, 0, 1}};
        if (previous) {
            sinew_transform shown =
                fade_bone(&faded[i], &w.previous[bone], &w.current[bone], share);
            subtract(&offset, &shown, &w.current[bone]);
        }
        faded[i] = (sinew_faded_bone){offset, {0, 0, 0, 1}};
    }
}

void sinew_layer_apply(const sinew_step *step, const sinew_playing *current,
                       const sinew_playing *previous, float share, sinew_pose *pose)
{
    const sinew_animate_plan *plan = step->plan;
    bool is_additive = current->motion->reference != NULL;
    if (!previous && !is_additive && plan->bone_count == step->rig->count) {
        sample(step, current, sinew_pose_rewrite(pose, plan->bones, plan->bone_count));
        return;
    }
    sinew_faded_bone *faded = ((sinew_animate_state *)step->state)->faded;
    workspace w = workspace_of(step);
    sample(step, current, w.current);
    if (previous) {
        sample(step, previous, w.previous);
    }
    for (size_t i = 0; (previous || is_additive) && i < plan->bone_count; i++) {
        sinew_bone bone = plan->bones[i];
        sinew_transform *local = &w.current[bone];
        if (previous) {
            *local = fade_bone(&faded[i], &w.previous[bone], local, share);
        }
        if (is_additive) {
            add(local, &pose->locals[bone], local);
        }
    }
    if (!pose->kernels->floats_fit((const float *)w.current, 10 * step->rig->count, 1e18f)) {
        pose->faulted = true;
        return;
    }
    sinew_transform *locals = sinew_pose_rewrite(pose, plan->bones, plan->bone_count);
    for (size_t i = 0; i < plan->bone_count; i++) {
        locals[plan->bones[i]] = w.current[plan->bones[i]];
    }
}
