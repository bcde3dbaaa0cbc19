/* The limb is solved in the space of its root's parent. There the upper bone keeps its length as it
 * turns, whatever scale, shear or mirror lies above it, and the plane of the bend is still the one
 * through the root, the target and the pole. */

#include "modifiers/shared/limb.h"

#include "math/elementary.h"
#include "modifiers/shared/goal.h"

enum { MAX_TRIES = 24 };

#define LEAST_BEND 0.02f /* Radians: a limb that is any straighter shows no way of bending. */
#define CLEAR_BEND 0.25f /* Likewise: from here on, the bend alone shows the hinge. */

/* Lengths are in the units of that space, and points are measured from the root. */
typedef struct problem {
    sinew_quat root, middle; /* The incoming local rotations. */
    sinew_vec3 upper, lower; /* Each bone, as it is before its own rotation. */
    float upper_length;
    sinew_affine elbow;    /* Middle's parent's axes, before the root's rotation. */
    float distance;        /* To the target. */
    sinew_vec3 along, out; /* Unit: to the target, and across that to the pole. */
    sinew_vec3 facing;     /* The goal's pole_direction, before middle's rotation. */
    sinew_vec3 side;       /* The goal's, before the root's rotation. */
} problem;

typedef struct solution {
    sinew_quat root, middle;
    sinew_vec3 lower; /* Before the root's rotation. */
} solution;

sinew_limb sinew_limb_make(const sinew_rig *rig, sinew_bone root, sinew_bone middle, sinew_bone end)
{
    sinew_limb limb = {root, middle, end};
    if (root == SINEW_NO_BONE || middle == SINEW_NO_BONE) {
        return limb;
    }
    bool knee = middle == sinew_rig_find(rig, "LeftLowerLeg") ||
                middle == sinew_rig_find(rig, "RightLowerLeg");
    bool elbow = middle == sinew_rig_find(rig, "LeftLowerArm") ||
                 middle == sinew_rig_find(rig, "RightLowerArm");
    if (knee || elbow) {
        sinew_affine rest = sinew_affine_rigid(&sinew_rig_rest_in_skeleton(rig)[root]);
        sinew_vec3 way = {0, 0, knee ? 1.0f : -1.0f};
        limb.fold = sinew_affine_unrotate(&rest, sinew_quat_rotate(sinew_rig_facing(rig), way));
    }
    return limb;
}

sinew_status sinew_limb_of_tip(const sinew_build *build, sinew_bone tip, const char *field,
                               sinew_limb *limb)
{
    sinew_bone middle = sinew_rig_parent(build->rig, tip);
    sinew_bone root = middle == SINEW_NO_BONE ? middle : sinew_rig_parent(build->rig, middle);
    if (root == SINEW_NO_BONE) {
        return sinew_fail(build->error, SINEW_INVALID, field, "\"%s\" needs two bones above it",
                          sinew_rig_bone_name(build->rig, tip));
    }
    *limb = sinew_limb_make(build->rig, root, middle, tip);
    return SINEW_OK;
}

/* ---- The goal ---- */

static bool find_target(const sinew_step *step, sinew_pose *pose,
                        const sinew_limb_settings *settings, sinew_limb_goal *goal)
{
    const sinew_anchor *anchor = &settings->target_transform;
    if (settings->has_target) {
        goal->target = sinew_step_point(step, settings->target);
    } else if (settings->use_world_target && anchor->has_translation) {
        goal->target = sinew_step_point(step, anchor->translation);
        goal->rotation = sinew_step_rotation(step, anchor->rotation);
        goal->has_rotation = anchor->has_rotation;
    } else if (!settings->use_world_target && settings->target_bone != SINEW_NO_BONE) {
        goal->target = sinew_pose_global(pose, settings->target_bone)->origin;
        goal->rotation = sinew_pose_global_rotation(pose, settings->target_bone);
        goal->has_rotation = true;
    } else {
        return false;
    }
    return true;
}

/* In the end bone's space. */
static sinew_vec3 tip_of(const sinew_step *step, sinew_pose *pose, const sinew_limb *limb,
                         const sinew_chain_settings *chain)
{
    return chain->extend_end_bone || limb->end == limb->middle
               ? sinew_chain_extension(step, pose, chain, limb->end)
               : (sinew_vec3){0, 0, 0};
}

/* The sine of the root's angle when the tip is at a distance. */
static float rise_at(float upper, float lower, float distance)
{
    float cosine = (upper * upper + distance * distance - lower * lower) / (2 * upper * distance);
    return fabsf(cosine) < 1 ? sinew_sqrt(1 - cosine * cosine) : 0;
}

/* Where the joint would be if the animated limb were swung, as it is, toward the target. Its
 * animated place alone would not do: the knee would flip as the line to the target passed it.
 * Fills in the goal's side too. led is the weight of a pole that the settings give. */
static sinew_vec3 own_pole(const sinew_step *step, sinew_pose *pose, const sinew_limb *limb,
                           const sinew_chain_settings *chain, float led, sinew_limb_goal *goal)
{
    const sinew_affine *root = sinew_pose_global(pose, limb->root);
    sinew_vec3 tip = tip_of(step, pose, limb, chain);
    tip = sinew_affine_point(sinew_pose_global(pose, limb->end), tip);
    sinew_vec3 line = sinew_vec3_sub(tip, root->origin),
               way = sinew_vec3_sub(goal->target, root->origin);
    sinew_vec3 upper = sinew_vec3_sub(sinew_pose_global(pose, limb->middle)->origin, root->origin);
    sinew_vec3 side = sinew_vec3_flatten(upper, sinew_vec3_unit(line));
    float length = sinew_vec3_length(upper), rise = sinew_vec3_length(side);
    float lack = LEAST_BEND * length - rise;
    if (limb->hinged && rise < CLEAR_BEND * length) {
        /* A slight bend may be a knock knee, so what is added to it follows the fold. */
        float lower = sinew_vec3_length(sinew_vec3_sub(line, upper));
        float added = sinew_max(length * rise_at(length, lower, sinew_vec3_length(way)) - rise, 0);
        lack = sinew_max(lack, sinew_lerp(added, length, led) * (1 - rise / (CLEAR_BEND * length)));
    }
    if (lack > 0) {
        sinew_vec3 fold = sinew_vec3_unit(sinew_affine_vector(root, limb->fold));
        upper = sinew_vec3_add_scaled(upper, fold, lack);
        side = sinew_vec3_add_scaled(side, fold, lack);
    }
    goal->side = limb->hinged ? side : (sinew_vec3){0, 0, 0};
    return sinew_vec3_add(root->origin, sinew_quat_rotate(sinew_quick_arc(line, way), upper));
}

/* For settings that have a pole or a pole_target. */
static sinew_vec3 find_hint(const sinew_step *step, sinew_pose *pose,
                            const sinew_limb_settings *settings)
{
    if (settings->has_pole) {
        return sinew_vec3_add(sinew_step_point(step, settings->pole), settings->hint_offset);
    }
    sinew_affine frame = sinew_affine_rigid(sinew_pose_global(pose, settings->pole_target));
    return sinew_affine_point(&frame, settings->hint_offset);
}

bool sinew_limb_find_goal(const sinew_step *step, sinew_pose *pose, const sinew_limb *limb,
                          const sinew_chain_settings *chain, const sinew_limb_settings *settings,
                          sinew_limb_goal *goal)
{
    *goal = (sinew_limb_goal){.reach = sinew_min(settings->max_limb_length_scale, 1),
                              .softness = settings->softness};
    if (!find_target(step, pose, settings, goal)) {
        return false;
    }
    bool hinted = settings->has_pole || settings->pole_target != SINEW_NO_BONE;
    if (hinted && settings->hint_weight == 1 && !limb->hinged) {
        goal->pole = find_hint(step, pose, settings);
        return true;
    }
    bool led = hinted || !sinew_vec3_is_zero(settings->hint_offset);
    sinew_vec3 own = own_pole(step, pose, limb, chain, led ? settings->hint_weight : 0, goal);
    sinew_vec3 hint =
        hinted ? find_hint(step, pose, settings) : sinew_vec3_add(own, settings->hint_offset);
    goal->pole = sinew_vec3_lerp(own, hint, settings->hint_weight);
    return true;
}

/* ---- Measuring ---- */

/* Takes a point in bone's space up to just below the rotation of top. Like Godot, it passes
 * through the rest rotations of the bones on the way. */
static sinew_vec3 lift(const sinew_step *step, const sinew_pose *pose,
                       const sinew_chain_settings *chain, sinew_bone top, sinew_bone bone,
                       sinew_vec3 point)
{
    const sinew_transform *locals = sinew_pose_locals(pose), *rest = sinew_rig_rest(step->rig);
    for (; bone != top; bone = sinew_rig_parent(step->rig, bone)) {
        if (!sinew_vec3_is_zero(point)) {
            point =
                sinew_quat_rotate(rest[bone].rotation, sinew_vec3_mul(point, locals[bone].scale));
        }
        point = sinew_vec3_add(point, sinew_chain_translation(step, pose, chain, bone));
    }
    return sinew_vec3_mul(point, locals[top].scale);
}

static sinew_affine elbow_axes(const sinew_rig *rig, const sinew_transform *locals,
                               const sinew_limb *limb)
{
    sinew_affine axes = sinew_affine_identity();
    for (sinew_bone bone = sinew_rig_parent(rig, limb->middle); bone != limb->root;
         bone = sinew_rig_parent(rig, bone)) {
        sinew_affine local = sinew_affine_from(&locals[bone]);
        axes = sinew_affine_mul(&local, &axes);
    }
    sinew_vec3 scale = locals[limb->root].scale;
    return (sinew_affine){sinew_vec3_mul(axes.x, scale), sinew_vec3_mul(axes.y, scale),
                          sinew_vec3_mul(axes.z, scale)};
}

/* The direction across a unit axis toward v; zero if v lies on the axis but for rounding. */
static sinew_vec3 across(sinew_vec3 axis, sinew_vec3 v)
{
    sinew_vec3 normal = sinew_vec3_cross(axis, v);
    return sinew_vec3_dot(normal, normal) > 1e-10f * sinew_vec3_dot(v, v)
               ? sinew_vec3_unit(sinew_vec3_cross(normal, axis))
               : (sinew_vec3){0, 0, 0};
}

/* False if a bone has no length, or the target no direction. */
static bool pose_problem(const sinew_step *step, sinew_pose *pose, const sinew_limb *limb,
                         const sinew_chain_settings *chain, const sinew_limb_goal *goal,
                         const sinew_affine *parent, problem *p)
{
    const sinew_transform *locals = sinew_pose_locals(pose);
    sinew_affine to_parent;
    p->elbow = elbow_axes(step->rig, locals, limb);
    if (!sinew_affine_invert(parent, &to_parent) || sinew_affine_determinant(&p->elbow) == 0) {
        return false;
    }
    p->root = locals[limb->root].rotation;
    p->middle = locals[limb->middle].rotation;
    p->upper = lift(step, pose, chain, limb->root, limb->middle, (sinew_vec3){0, 0, 0});
    p->lower = lift(step, pose, chain, limb->middle, limb->end, tip_of(step, pose, limb, chain));
    p->upper_length = sinew_vec3_length(p->upper);
    p->facing = sinew_vec3_mul(goal->pole_direction, locals[limb->middle].scale);
    p->side = sinew_quat_unrotate(p->root, sinew_affine_vector(&to_parent, goal->side));

    sinew_vec3 origin = sinew_affine_point(parent, locals[limb->root].translation);
    sinew_vec3 target = sinew_affine_vector(&to_parent, sinew_vec3_sub(goal->target, origin));
    p->along = sinew_vec3_unit(target);
    p->distance = sinew_vec3_dot(target, p->along);
    p->out = across(p->along, sinew_affine_vector(&to_parent, sinew_vec3_sub(goal->pole, origin)));
    if (sinew_vec3_is_zero(p->out)) {
        p->out = across(p->along, sinew_quat_rotate(p->root, p->upper));
    }
    if (sinew_vec3_is_zero(p->out)) {
        p->out = sinew_vec3_perpendicular(p->along);
    }
    return p->upper_length > 0 && !sinew_vec3_is_zero(p->lower) &&
           p->distance > 1e-6f * p->upper_length;
}

/* ---- Solving ---- */

/* Within the soft zone the distance closes on full reach exponentially, starting at full speed. */
static float eased_distance(float distance, float reach, float softness)
{
    float zone = reach * softness, past = distance - (reach - zone);
    return zone > 0 && past > 0 ? reach - zone * sinew_exp(-past / zone)
                                : sinew_min(distance, reach);
}

static void swing_middle(const problem *p, sinew_vec3 lower, solution *s)
{
    sinew_vec3 wanted = sinew_direction_within(&p->elbow, sinew_quat_unrotate(s->root, lower));
    s->middle =
        sinew_quat_mul(sinew_quick_arc(sinew_quat_rotate(s->middle, p->lower), wanted), s->middle);
}

static sinew_quat quat_of(sinew_vec3 axis, float sine, float cosine)
{
    return (sinew_quat){axis.x * sine, axis.y * sine, axis.z * sine, cosine};
}

/* Rolls both bones about their lengths by the angle that turns the middle bone to the pole. */
static void face_pole(const problem *p, sinew_vec3 upper, sinew_vec3 lower, solution *s)
{
    sinew_vec3 facing = sinew_vec3_unit(sinew_quat_rotate(
        s->root, sinew_affine_vector(&p->elbow, sinew_quat_rotate(s->middle, p->facing))));
    sinew_vec3 normal = sinew_vec3_unit(sinew_vec3_cross(p->out, upper));
    if (!(fabsf(sinew_vec3_dot(normal, facing)) >= 1e-5f)) {
        return;
    }
    sinew_vec3 axis = sinew_vec3_unit(lower);
    sinew_sine_pair half = sinew_sin_and_cos(sinew_vec3_angle_about(facing, p->out, axis) / 2);
    float sine = half.sine, cosine = half.cosine;
    sinew_quat root_roll = quat_of(p->upper, sine / p->upper_length, cosine);

    /* The root's roll must not carry the middle bone, so that one first rolls back. */
    sinew_quat turn = sinew_quat_mul(sinew_quat_inverse(root_roll),
                                     quat_of(sinew_quat_unrotate(s->root, axis), sine, cosine));
    sinew_vec3 about = {turn.x, turn.y, turn.z};
    float size = sinew_vec3_length(about);
    s->root = sinew_quat_mul(s->root, root_roll);
    s->middle =
        sinew_quat_mul(quat_of(sinew_vec3_unit(sinew_direction_within(&p->elbow, about)),
                               sinew_affine_determinant(&p->elbow) < 0 ? -size : size, turn.w),
                       s->middle);
    swing_middle(p, lower, s); /* An uneven scale distorts that turn. */
}

/* Rolls the root about upper, until its side faces out. A limb that shows no side is left. */
static sinew_quat roll_to_hinge(const problem *p, sinew_quat root, sinew_vec3 upper, sinew_vec3 out)
{
    sinew_vec3 axis = sinew_vec3_unit(upper);
    float trust = sinew_min(2 * sinew_vec3_length(p->side) / (LEAST_BEND * p->upper_length), 1);
    float angle = sinew_vec3_angle_about(sinew_quat_rotate(root, p->side), out, axis);
    return sinew_quat_mul(sinew_quat_about(axis, trust * angle), root);
}

static sinew_vec3 lower_bone(const problem *p, sinew_quat middle)
{
    return sinew_affine_vector(&p->elbow, sinew_quat_rotate(middle, p->lower));
}

static solution bend(const problem *p, const sinew_limb_goal *goal, float lower_length)
{
    float a = p->upper_length, b = lower_length;
    float span = eased_distance(p->distance, goal->reach * (a + b), goal->softness);
    span = sinew_max(span, fabsf(a - b));
    float run = span < a + b ? (span + (a - b) * (a + b) / span) / 2 : a;
    float rise = sinew_sqrt(sinew_max(0, (a - run) * (a + run)));
    sinew_vec3 upper = sinew_vec3_add_scaled(sinew_vec3_scale(p->along, run), p->out, rise);
    sinew_vec3 lower = sinew_vec3_sub(sinew_vec3_scale(p->along, span), upper);

    sinew_quat swing = sinew_quick_arc(sinew_quat_rotate(p->root, p->upper), upper);
    solution s = {sinew_quat_mul(swing, p->root), p->middle};
    if (!sinew_vec3_is_zero(p->side)) {
        sinew_vec3 out = sinew_vec3_add_scaled(sinew_vec3_scale(p->out, run), p->along, -rise);
        s.root = roll_to_hinge(p, s.root, upper, out);
    }
    swing_middle(p, lower, &s);
    if (!sinew_vec3_is_zero(p->facing)) {
        face_pole(p, upper, lower, &s);
    }
    s.lower = lower_bone(p, s.middle);
    return s;
}

/* An uneven scale on the root makes the lower bone's length depend on the bend. This looks for
 * the length that comes out as it went in, by secants within a bracket. Otherwise the first does.
 */
static solution solve(const problem *p, const sinew_limb_goal *goal)
{
    float length = sinew_vec3_length(lower_bone(p, p->middle));
    float low = 0, high = INFINITY, last_length = 0, last_error = 0;
    for (int tries = 1;; tries++) {
        solution s = bend(p, goal, length);
        float error = sinew_vec3_length(s.lower) - length;
        if (!(fabsf(error) > 1e-5f * length) || tries == MAX_TRIES) {
            return s;
        }
        *(error > 0 ? &low : &high) = length;
        float next = tries > 1 && error != last_error
                         ? length - error * (length - last_length) / (error - last_error)
                         : length + error;
        if (!(next > low && next < high)) {
            next = isfinite(high) ? (low + high) / 2 : length + error;
        }
        last_length = length;
        last_error = error;
        length = next;
    }
}

float sinew_limb_solve(const sinew_step *step, sinew_pose *pose, const sinew_limb *limb,
                       const sinew_chain_settings *chain, const sinew_limb_goal *goal)
{
    sinew_affine parent = *sinew_pose_global(pose, sinew_rig_parent(step->rig, limb->root));
    problem p;
    sinew_vec3 tip;
    if (pose_problem(step, pose, limb, chain, goal, &parent, &p)) {
        solution s = solve(&p, goal);
        sinew_pose_set_rotation(pose, limb->root, sinew_quat_unit(s.root));
        sinew_pose_set_rotation(pose, limb->middle, sinew_quat_unit(s.middle));
        if (goal->has_rotation && limb->end != limb->middle) {
            sinew_pose_set_global_rotation(pose, limb->end, goal->rotation);
        }
        tip = sinew_quat_rotate(s.root, sinew_vec3_add(p.upper, s.lower));
        tip = sinew_vec3_add(tip, sinew_pose_locals(pose)[limb->root].translation);
        tip = sinew_affine_point(&parent, tip);
    } else {
        tip = tip_of(step, pose, limb, chain);
        tip = sinew_affine_point(sinew_pose_global(pose, limb->end), tip);
    }
    return sinew_vec3_length(sinew_within_range(sinew_vec3_sub(goal->target, tip)));
}

void sinew_limb_draw(const sinew_step *step, sinew_pose *pose, const sinew_limb *limb,
                     const sinew_chain_settings *chain, const sinew_limb_settings *settings,
                     const sinew_limb_paths *paths)
{
    sinew_vec3 root = sinew_pose_global(pose, limb->root)->origin;
    sinew_vec3 middle = sinew_pose_global(pose, limb->middle)->origin;
    sinew_vec3 tip = tip_of(step, pose, limb, chain);
    tip = sinew_affine_point(sinew_pose_global(pose, limb->end), tip);
    sinew_step_draw(step, &(sinew_shape){SINEW_GIZMO_LINE, "chain", NULL, root, middle});
    sinew_step_draw(step, &(sinew_shape){SINEW_GIZMO_LINE, "chain", NULL, middle, tip});

    sinew_limb_goal goal;
    if (find_target(step, pose, settings, &goal)) {
        const char *path = settings->use_world_target ? paths->target_transform : NULL;
        sinew_draw_goal(step, "target", settings->has_target ? paths->target : path, tip,
                        goal.target);
    }
    if (settings->has_pole) {
        sinew_draw_goal(step, "pole", paths->pole, middle, sinew_step_point(step, settings->pole));
    } else if (settings->pole_target != SINEW_NO_BONE) {
        sinew_draw_goal(step, "pole", NULL, middle, find_hint(step, pose, settings));
    }
}
