/* A body that moves is on average near its neutral pose, the more so in the frames where it stands.
 * So the reference is the mean of those frames, stood up straight. Straightening cannot tell when a
 * head or a sole is level, so the head's is its mean in the world, and a foot's its mean when
 * planted. */

#include "model/reference_pose.h"

#include <sinew/math.h>
#include <sinew/stance.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SAMPLES = 200 };

typedef struct leg {
    sinew_bone thigh, shin, foot, toes;
} leg;

/* One moment of the clip. */
typedef struct sample {
    sinew_vec3 trunk; /* Its direction. */
    sinew_vec3 hips, ankles[2];
    float lowest;   /* The height of the feet's lowest joint. */
    float standing; /* 1 if upright on a straight leg, and soon near 0 otherwise. */
} sample;

typedef struct motion {
    sinew_reader *reader;
    sinew_model *model;
    const sinew_transform *start;
    sinew_stance now;
    sinew_bone hips, head;
    leg legs[2];
    float leg_length;
    sample samples[SAMPLES];
} motion;

/* ---- Sampling ---- */

static sinew_bone role_bone(const sinew_rig *rig, const char *role)
{
    return sinew_rig_role_bone(rig, sinew_humanoid_find(role));
}

static bool find_bones(motion *m, const sinew_rig *rig)
{
    m->hips = role_bone(rig, "Hips");
    m->head = role_bone(rig, "Head");
    bool whole = m->hips != SINEW_NO_BONE && m->head != SINEW_NO_BONE;
    for (int side = 0; side < 2; side++) {
        int first = sinew_humanoid_find(side == 0 ? "LeftUpperLeg" : "RightUpperLeg");
        leg l = {sinew_rig_role_bone(rig, first), sinew_rig_role_bone(rig, first + 1),
                 sinew_rig_role_bone(rig, first + 2), sinew_rig_role_bone(rig, first + 3)};
        whole =
            whole && l.thigh != SINEW_NO_BONE && l.shin != SINEW_NO_BONE && l.foot != SINEW_NO_BONE;
        m->legs[side] = l;
    }
    return whole;
}

static sinew_vec3 span(const sinew_affine *skeleton, sinew_bone from, sinew_bone to)
{
    return sinew_vec3_sub(skeleton[to].origin, skeleton[from].origin);
}

static sinew_vec3 trunk_of(const motion *m, const sinew_affine *skeleton)
{
    return sinew_vec3_unit(sinew_vec3_add(span(skeleton, m->legs[0].thigh, m->head),
                                          span(skeleton, m->legs[1].thigh, m->head)));
}

static void refresh(const sinew_stance *stance)
{
    sinew_rig_to_skeleton(stance->rig, stance->locals, stance->skeleton);
}

static void go_to(motion *m, size_t index)
{
    const sinew_model *model = m->model;
    m->now.rig = model->rig;
    memcpy(m->now.locals, m->start, model->bone_count * sizeof *m->start);
    double time = model->animation.duration * (double)index / (SAMPLES - 1);
    sinew_animation_sample(&model->animation, time, model->unit, m->now.locals);
    refresh(&m->now);
}

static float lowest_of_feet(const motion *m, const sinew_affine *skeleton)
{
    float lowest = INFINITY;
    for (int side = 0; side < 2; side++) {
        size_t count;
        const sinew_bone *below = sinew_rig_subtree(m->model->rig, m->legs[side].foot, &count);
        for (size_t i = 0; i < count; i++) {
            lowest = sinew_min(lowest, skeleton[below[i]].origin.y);
        }
    }
    return lowest;
}

static void survey(motion *m)
{
    const sinew_affine *skeleton = m->now.skeleton;
    for (size_t i = 0; i < SAMPLES; i++) {
        go_to(m, i);
        sample *s = &m->samples[i];
        *s = (sample){trunk_of(m, skeleton), skeleton[m->hips].origin,
                      .lowest = lowest_of_feet(m, skeleton)};
        float drop = 0;
        for (int side = 0; side < 2; side++) {
            leg l = m->legs[side];
            m->leg_length = sinew_vec3_length(span(skeleton, l.thigh, l.shin)) +
                            sinew_vec3_length(span(skeleton, l.shin, l.foot));
            drop = sinew_max(drop, span(skeleton, l.foot, l.thigh).y);
            s->ankles[side] = skeleton[l.foot].origin;
        }
        s->standing = drop > 0 ? sinew_pow(s->trunk.y * drop / m->leg_length, 8) : 0;
    }
}

static int compare_floats(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* The height that a fifth of them are below. It sorts them. */
static float low_end(float *heights, size_t count)
{
    qsort(heights, count, sizeof *heights, compare_floats);
    return heights[count / 5];
}

/* ---- The floor ---- */

/* What the motion says for an axis as its up. Each is a share of the samples. */
typedef struct footing {
    float planted; /* On its feet, which are on that axis's floor. */
    float sunk;    /* With a foot well below that floor. */
} footing;

static const float hardly_ever = 0.03f, often = 0.15f;

static footing footing_along(const motion *m, sinew_vec3 up)
{
    footing shares = {0};
    for (const sample *s = m->samples; s < m->samples + SAMPLES; s++) {
        float ankle = sinew_min(sinew_vec3_dot(s->ankles[0], up), sinew_vec3_dot(s->ankles[1], up));
        float height = ankle / m->leg_length;
        bool is_upright = sinew_vec3_dot(s->trunk, up) > 0.5f &&
                          sinew_vec3_dot(s->hips, up) - ankle > 0.35f * m->leg_length;
        if (height < -0.15f) {
            shares.sunk += 1.0f / SAMPLES;
        } else if (is_upright && height < 0.4f) {
            shares.planted += 1.0f / SAMPLES;
        }
    }
    return shares;
}

static sinew_vec3 mean_trunk(const motion *m)
{
    sinew_vec3 mean = {0, 0, 0};
    for (size_t i = 0; i < SAMPLES; i++) {
        mean = sinew_vec3_add_scaled(mean, m->samples[i].trunk, 1.0f / SAMPLES);
    }
    return mean;
}

/* A figure that lies along an axis looks like one that stands on it. So an up gives way only to
 * one on whose floor the figure stands, while it hardly stands on the first's. */
static sinew_vec3 choose_up(const motion *m, sinew_vec3 likely, sinew_vec3 other, bool *is_sure)
{
    footing first = footing_along(m, likely), second = footing_along(m, other);
    if (second.planted > often && second.sunk < often && first.planted < second.planted / 10) {
        return other;
    }
    *is_sure = first.planted > hardly_ever ? second.planted < often
                                           : sinew_vec3_dot(mean_trunk(m), likely) > 0.5f;
    return likely;
}

/* Upright along Y, at whatever height, where the rest's up would have it climb or fall far. */
static bool walks_along(const motion *m, sinew_vec3 axis)
{
    sinew_vec3 travel = sinew_vec3_sub(m->samples[SAMPLES - 1].hips, m->samples[0].hips);
    return mean_trunk(m).y > 0.8f &&
           fabsf(sinew_vec3_dot(travel, axis)) > sinew_max(m->leg_length, fabsf(travel.y));
}

/* A rest that stands along an axis speaks for it. One that is no pose says nothing. */
static sinew_vec3 find_up(const motion *m, unsigned faults, bool *is_sure)
{
    const sinew_vec3 y = sinew_axis(1), mean = mean_trunk(m);
    sinew_vec3 resting = trunk_of(m, sinew_rig_rest_in_skeleton(m->model->rig));
    *is_sure = true;
    for (int32_t choice = 0; (faults & SINEW_REST_LIES) && choice < 6; choice++) {
        sinew_vec3 axis = sinew_direction(choice);
        if (sinew_vec3_dot(resting, axis) > 0.9f) {
            return sinew_vec3_dot(mean, axis) > 0.5f ? axis
                   : walks_along(m, axis)            ? y
                                                     : choose_up(m, axis, y, is_sure);
        }
    }
    return faults & SINEW_REST_POSED ? choose_up(m, y, sinew_axis(2), is_sure) : y;
}

/* How high the lowest joint of a planted foot should be. */
static float find_sole(const motion *m, float planted)
{
    const sinew_affine *rest = sinew_rig_rest_in_skeleton(m->model->rig);
    float resting = lowest_of_feet(m, rest);
    if (sinew_rest_faults(m->model->rig) &
        (SINEW_REST_POSED | SINEW_REST_STOOPS | SINEW_REST_LIES)) {
        bool has_floor = rest[m->legs[0].thigh].origin.y > 0.5f * m->leg_length;
        return has_floor ? sinew_clamp(planted, 0, 0.04f * m->leg_length) : 0;
    }
    return resting > 0 && resting < 0.2f * m->leg_length ? resting : 0;
}

/* A clip may be recorded about its hips, or a hand's breadth off. Any other height is meant. */
static float find_lift(const motion *m)
{
    float heights[SAMPLES];
    for (size_t i = 0; i < SAMPLES; i++) {
        heights[i] = m->samples[i].lowest;
    }
    float planted = low_end(heights, SAMPLES), lift = find_sole(m, planted) - planted;
    float sunk = -0.15f * m->leg_length, share = fabsf(lift) / m->leg_length;
    bool is_sunk = m->samples[0].lowest < sunk && heights[SAMPLES / 2] < sunk;
    return is_sunk || (m->model->is_captured && share > 0.02f && share < 0.2f) ? lift : 0;
}

static bool add_top_bone(motion *m, sinew_quat turn, sinew_transform *pose)
{
    sinew_model *model = m->model;
    sinew_bone top = (sinew_bone)model->bone_count;
    sinew_bone_def *bone =
        sinew_model_add_bone(m->reader, model, "Floor", model->bone_count, SINEW_NO_BONE);
    if (!bone) {
        return false;
    }
    bone->rest.rotation = turn;
    pose[top] = bone->rest;
    for (sinew_bone below = 0; below < top; below++) {
        sinew_bone *parent = &model->bones[below].parent;
        *parent = *parent == SINEW_NO_BONE ? top : *parent;
    }
    sinew_model_remake_rig(m->reader, model, model->rig);
    return sinew_reader_ok(m->reader);
}

static void put_on_floor(motion *m, unsigned faults, sinew_transform *pose)
{
    size_t top = m->model->bone_count;
    bool is_sure;
    sinew_vec3 up = find_up(m, faults, &is_sure);
    /* Only a capture's format fails to say that +Y is up. */
    if (!is_sure && (up.y < 1 || m->model->is_captured)) {
        sinew_reader_warn(m->reader,
                          "the motion leaves its up in doubt, so %s is taken; if it plays on its "
                          "side, export it with +Y up and a standing rest",
                          up.y < 1 ? "the rest's" : "+Y");
    }
    if (up.y < 1 && add_top_bone(m, sinew_quat_arc(up, sinew_axis(1)), pose)) {
        sinew_reader_warn(m->reader, "the motion's up is not +Y, so it is turned upright");
        survey(m);
    }
    float lift = sinew_reader_ok(m->reader) ? find_lift(m) : 0;
    if (lift == 0 ||
        (m->model->bone_count == top && !add_top_bone(m, sinew_quat_identity(), pose))) {
        return;
    }
    if (lift > 0.15f * m->leg_length) {
        sinew_reader_warn(m->reader, "the feet are %.2f m below the floor, so the clip is lifted",
                          (double)lift);
    }
    pose[top].translation.y = lift;
    survey(m);
}

/* ---- The reference ---- */

/* The unit of such a sum is the mean of rotations that are near each other. */
static void add_rotation(sinew_quat *sum, sinew_quat q, float weight)
{
    weight = sinew_quat_dot(*sum, q) < 0 ? -weight : weight;
    *sum = (sinew_quat){sum->x + weight * q.x, sum->y + weight * q.y, sum->z + weight * q.z,
                        sum->w + weight * q.w};
}

static void take_mean(motion *m, const sinew_stance *reference, bool only_collars)
{
    const sinew_rig *rig = reference->rig;
    size_t count = 1;
    sinew_bone collars[] = {role_bone(rig, "LeftShoulder"), role_bone(rig, "RightShoulder")};
    const sinew_bone *bones = sinew_rig_subtree(rig, m->hips, &count);
    sinew_transform *sums = sinew_reader_allocate(m->reader, count, sizeof *sums);
    float total = 0;
    for (size_t i = 0; sums && i < SAMPLES; i++) {
        go_to(m, i);
        float weight = m->samples[i].standing + 1e-3f;
        for (size_t k = 1; k < count; k++) {
            const sinew_transform *local = &m->now.locals[bones[k]];
            add_rotation(&sums[k].rotation, local->rotation, weight);
            sums[k].translation =
                sinew_vec3_add_scaled(sums[k].translation, local->translation, weight);
        }
        total += weight;
    }
    for (size_t k = 1; sums && k < count; k++) {
        if (!only_collars || bones[k] == collars[0] || bones[k] == collars[1]) {
            reference->locals[bones[k]].rotation = sinew_quat_unit(sums[k].rotation);
            reference->locals[bones[k]].translation =
                sinew_vec3_scale(sums[k].translation, 1 / total);
        }
    }
    refresh(reference);
}

/* Gives a bone its mean rotation, whichever way the hips face, in the samples that are chosen. */
static void level(motion *m, const sinew_stance *reference, sinew_bone bone, const bool *chosen)
{
    sinew_quat sum = {0};
    for (size_t i = 0; i < SAMPLES; i++) {
        if (chosen[i]) {
            go_to(m, i);
            sinew_vec3 left = span(m->now.skeleton, m->legs[1].thigh, m->legs[0].thigh);
            sinew_quat ahead = sinew_quat_about(sinew_axis(1), sinew_atan2(left.z, left.x));
            add_rotation(&sum, sinew_quat_mul(ahead, sinew_affine_rotation(&m->now.skeleton[bone])),
                         m->samples[i].standing);
        }
    }
    sinew_quat from = sinew_affine_rotation(&reference->skeleton[bone]);
    sinew_stance_turn(reference, bone,
                      sinew_quat_mul(sinew_quat_unit(sum), sinew_quat_inverse(from)));
}

/* A foot is flat when its ankle is lowest. Returns that height. */
static float level_foot(motion *m, const sinew_stance *reference, int side, const bool *stands)
{
    float heights[SAMPLES];
    size_t count = 0;
    for (size_t i = 0; i < SAMPLES; i++) {
        heights[count] = m->samples[i].ankles[side].y;
        count += stands[i];
    }
    float ankle = low_end(heights, count);
    bool planted[SAMPLES];
    for (size_t i = 0; i < SAMPLES; i++) {
        planted[i] = stands[i] && m->samples[i].ankles[side].y <= ankle + 0.01f * m->leg_length;
    }
    leg l = m->legs[side];
    level(m, reference, l.foot, planted);
    if (l.toes != SINEW_NO_BONE) {
        level(m, reference, l.toes, planted);
        sinew_vec3 way = span(reference->skeleton, l.foot, l.toes);
        if (way.z > 0.3f * fabsf(way.y)) {
            sinew_stance_turn(reference, l.foot,
                              sinew_quat_about(sinew_axis(1), -sinew_atan2(way.x, way.z)));
        }
    }
    return ankle;
}

/* False if the figure never stands. */
static bool level_head_and_feet(motion *m, const sinew_stance *reference)
{
    bool stands[SAMPLES], ever = false;
    for (size_t i = 0; i < SAMPLES; i++) {
        stands[i] = m->samples[i].standing > 0.1f;
        ever = ever || stands[i];
    }
    if (!ever) {
        return false;
    }
    level(m, reference, m->head, stands);
    float ankle = level_foot(m, reference, 0, stands);
    ankle = sinew_min(ankle, level_foot(m, reference, 1, stands));

    /* A rest about the origin stays there, and is measured by its legs as a standing one is. */
    float resting = sinew_rig_rest_in_skeleton(reference->rig)[m->legs[0].thigh].origin.y;
    float lift = ankle - reference->skeleton[m->legs[0].foot].origin.y;
    if (resting < 0.5f * m->leg_length || ankle < 0 || ankle > 0.4f * m->leg_length) {
        lift = -reference->skeleton[m->hips].origin.y;
    }
    for (sinew_bone bone = 0; (size_t)bone < m->model->bone_count; bone++) {
        if (sinew_rig_parent(reference->rig, bone) == SINEW_NO_BONE) {
            reference->locals[bone].translation.y += lift;
        }
    }
    return true;
}

/* Returns how it was found, to end a sentence. */
static const char *work_out(motion *m, const sinew_stance *reference, unsigned faults,
                            const sinew_rig *onto)
{
    if (!sinew_rest_faults(onto) && sinew_stance_borrow(reference, onto)) {
        return "the character's is used, as it has the same skeleton";
    }
    bool rebuilds = faults & (SINEW_REST_POSED | SINEW_REST_STOOPS);
    if (rebuilds || (faults & SINEW_REST_SHRUGS)) {
        take_mean(m, reference, !rebuilds);
    }
    if (!sinew_stance_stand_up(reference, faults, sinew_quat_identity())) {
        return NULL;
    }
    if (faults == SINEW_REST_ASKEW) {
        return "it is turned to face +Z";
    }
    return !rebuilds || level_head_and_feet(m, reference)
               ? "one is worked out from the skeleton and its motion"
               : "one is worked out; but the figure never stands, so its head and feet may be "
                 "tilted";
}

static sinew_stance allocate_stance(sinew_reader *reader, size_t count)
{
    return (sinew_stance){NULL, sinew_reader_allocate(reader, count, sizeof(sinew_transform)),
                          sinew_reader_allocate(reader, count, sizeof(sinew_affine))};
}

static void warn_of_failure(const sinew_reader *reader)
{
    sinew_reader_warn(reader,
                      "the rest is no standing pose, and none can be worked out without a "
                      "head and two legs that are apart; it will play wrongly on another rig");
}

static void replace_rest(motion *m, const sinew_rig *onto, unsigned faults)
{
    sinew_model *model = m->model;
    sinew_stance reference = allocate_stance(m->reader, model->bone_count);
    if (!sinew_reader_ok(m->reader)) {
        return;
    }
    reference.rig = model->rig;
    memcpy(reference.locals, sinew_rig_rest(model->rig),
           model->bone_count * sizeof *reference.locals);
    refresh(&reference);
    const char *how = work_out(m, &reference, faults, onto);
    if (!how) {
        warn_of_failure(m->reader);
        return;
    }
    sinew_reader_warn(m->reader, "the rest is no plain standing pose, so %s", how);
    for (size_t i = 0; i < model->bone_count; i++) {
        model->bones[i].rest = reference.locals[i];
    }
    model->declares_t_pose = false;
    sinew_model_remake_rig(m->reader, model, model->rig);
}

static unsigned faults_of(const sinew_model *model)
{
    unsigned trusted =
        model->declares_t_pose ? SINEW_REST_STOOPS | SINEW_REST_SHRUGS | SINEW_REST_ASKEW : 0U;
    return sinew_rest_faults(model->rig) & ~trusted;
}

void sinew_find_reference_pose(sinew_reader *reader, sinew_model *model, const sinew_rig *onto,
                               sinew_transform *pose)
{
    motion m = {reader, model, pose, allocate_stance(reader, model->bone_count + 1)};
    unsigned faults = faults_of(model);
    if (!find_bones(&m, model->rig) || !sinew_reader_ok(reader)) {
        if (faults) {
            warn_of_failure(reader);
        }
        return;
    }
    /* A rest that stands on the floor vouches for it, even if the clip swims below or hovers. */
    const sinew_affine *rest = sinew_rig_rest_in_skeleton(model->rig);
    if (!faults && !model->is_captured && rest[m.legs[0].shin].origin.y > 0) {
        return;
    }
    survey(&m);
    put_on_floor(&m, faults, pose);
    if (sinew_reader_ok(reader) && faults_of(model)) {
        replace_rest(&m, onto, faults_of(model));
    }
}
