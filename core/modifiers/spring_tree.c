/* Makes every bone under a root lag behind its rotation, each on a spring of its own.
 *
 * A bone's goal is its animated rotation under its parent's sprung one. The rotation vector from
 * the goal to the bone is a damped oscillator, which is solved exactly over each step. */

#include "modifiers/shared/substeps.h"
#include "modifiers/types.h"

#define MOST_INERTIA (SINEW_PI / 3)
#define SHORTEST_SPAN 0.1f /* Metres. */

enum { TOWARD_CHILD, NONE = -1 };

/* A setting that may vary from the root to the deepest bone. */
typedef struct graded {
    float value, min, max;
    bool has_min, has_max;
    sinew_curve curve;
} graded;

typedef struct attachment {
    sinew_bone bone;
    sinew_vec3 point;
    bool has_point;
} attachment;

typedef struct tree_settings {
    sinew_bone root;
    SINEW_LIST_OF(sinew_bone) excluded_bones;
    int32_t bone_orientation;
    graded force, drag, motion_inertia;
    bool motion_inertia_enabled;
    SINEW_LIST_OF(attachment) attachable_bones;
} tree_settings;

typedef struct joint {
    sinew_bone bone;
    int32_t parent; /* A joint, or NONE. */
    int32_t depth;
    int32_t attachment; /* Or NONE. */
    sinew_vec3 along;   /* In the bone's own axes. */
    float distance;     /* From the root, by way of the bones at rest. */
} joint;

typedef struct tree_plan {
    sinew_substep_plan substeps;
    size_t count;
    int32_t deepest;
    float span;     /* The greatest distance. */
    joint joints[]; /* Depth first. */
} tree_plan;

/* The tuning has one for each depth. */
typedef struct level {
    sinew_oscillator spring;
    float inertia; /* Radians for each metre a second. */
} level;

/* The state has one for each joint. In skeleton space. */
typedef struct spring {
    sinew_quat rotation;
    sinew_vec3 spin;
    sinew_vec3 origin;
} spring;

/* A bone's axes in skeleton space: flipped by the signs of the scales so far, then rotated. It
 * costs far less than taking each bone's matrix apart. The scratch has one for each joint. */
typedef struct axes {
    sinew_quat rotation;
    sinew_vec3 signs;
} axes;

/* clang-format off */
#define PLACE_OF(name, part) (offsetof(tree_settings, name) + offsetof(graded, part))
#define GRADED_ROWS(name, in_unit, usual, least, most, what)                                       \
    {#name, SINEW_ROW_NUMBER, PLACE_OF(name, value), .unit = (in_unit), .initial = {usual},        \
     .min = (least), .max = (most), .live = true, .meaning = (what)},                              \
    {"min_" #name, SINEW_ROW_NUMBER, PLACE_OF(name, min), .presence = PLACE_OF(name, has_min) + 1, \
     .unit = (in_unit), .max = (most), .live = true,                                               \
     .meaning = "The value where " #name "_curve is 0. If not given, " #name "; or 0, if the "     \
                "curve is given."},                                                                \
    {"max_" #name, SINEW_ROW_NUMBER, PLACE_OF(name, max), .presence = PLACE_OF(name, has_max) + 1, \
     .unit = (in_unit), .max = (most), .live = true,                                               \
     .meaning = "The value where " #name "_curve is 1. If not given, " #name "."},                 \
    {#name "_curve", SINEW_ROW_CURVE, PLACE_OF(name, curve), .max = 1,                             \
     .meaning = "Over depth, from the root to the deepest bone. If not given, it rises evenly."}
/* clang-format on */

static const sinew_row excluded_rows[] = {
    {SINEW_ITEM_ROW(BONE), .required = true, .meaning = "A bone below the root."},
    {0},
};

static const sinew_row attachment_rows[] = {
    {SINEW_ROW(BONE, attachment, bone), .required = true, .meaning = "A bone of the tree."},
    {SINEW_ROW(VECTOR, attachment, point), SINEW_PRESENCE(attachment, has_point), .unit = "m",
     .live = true,
     .meaning = "Where it is pinned, along its parent's axes. Its place at rest, if not given."},
    {0},
};

static const sinew_row rows[] = {
    {SINEW_ROW(BONE, tree_settings, root), .required = true,
     .meaning = "This bone and every branch below it get a spring."},
    {SINEW_LIST_ROW(tree_settings, excluded_bones, excluded_rows),
     .meaning = "Bones that get none, nor does what hangs below them."},
    {SINEW_ROW(CHOICE, tree_settings, bone_orientation),
     .choices = "toward_child " SINEW_DIRECTION_NAMES,
     .meaning = "The way that each bone points, in its own axes. With toward_child, a fork points "
                "between its children, and a tip goes on from its parent."},
    GRADED_ROWS(force, "1/s^2", 150, 0.001, 1e5, "How hard each bone is pulled to its pose."),
    GRADED_ROWS(
        drag, "1/s", 12, 0, 1000,
        "How fast a swing dies away. Below the square root of twice the force, each bone swings "
        "wider than its parent, and a long chain whips: give twenty bones about 30."),
    {SINEW_ROW(BOOL, tree_settings, motion_inertia_enabled), .initial = {1}, .live = true,
     .meaning = "Whether travel turns the bones, so that hair trails on a straight run."},
    GRADED_ROWS(motion_inertia, "degrees/(m/s)", 5.73, 0, 3600,
                "How far travel turns each bone, up to 60 degrees."),
    {SINEW_LIST_ROW(tree_settings, attachable_bones, attachment_rows), .max = 256,
     .meaning = "Bones that hang from a point on their parent, wherever the animation puts them."},
    {0},
};

/* ---- Building ---- */

static sinew_vec3 reach_at_rest(const sinew_rig *rig, sinew_bone from, sinew_bone to)
{
    const sinew_affine *rests = sinew_rig_rest_in_skeleton(rig);
    return from == SINEW_NO_BONE ? rests[to].origin
                                 : sinew_vec3_sub(rests[to].origin, rests[from].origin);
}

static sinew_vec3 toward_child(const sinew_rig *rig, sinew_bone bone)
{
    sinew_vec3 sum = {0, 0, 0};
    size_t count, below;
    const sinew_bone *subtree = sinew_rig_subtree(rig, bone, &count);
    for (size_t i = 1; i < count; i += below) {
        sinew_rig_subtree(rig, subtree[i], &below);
        sum = sinew_vec3_add(sum, reach_at_rest(rig, bone, subtree[i]));
    }
    if (!(sinew_vec3_length(sum) > 1e-5f)) {
        sum = reach_at_rest(rig, sinew_rig_parent(rig, bone), bone);
    }
    sinew_affine rest = sinew_affine_rigid(&sinew_rig_rest_in_skeleton(rig)[bone]);
    return sinew_vec3_unit(sinew_affine_unrotate(&rest, sum));
}

static void add_joint(const sinew_build *build, tree_plan *plan, sinew_bone bone)
{
    const tree_settings *tree = build->settings;
    joint added = {bone, (int32_t)plan->count - 1, .attachment = NONE};
    sinew_bone parent = sinew_rig_parent(build->rig, bone);
    while (added.parent != NONE && plan->joints[added.parent].bone != parent) {
        added.parent = plan->joints[added.parent].parent;
    }
    if (added.parent != NONE) {
        added.depth = plan->joints[added.parent].depth + 1;
        added.distance = plan->joints[added.parent].distance +
                         sinew_vec3_length(reach_at_rest(build->rig, parent, bone));
    }
    added.along = tree->bone_orientation == TOWARD_CHILD
                      ? toward_child(build->rig, bone)
                      : sinew_direction(tree->bone_orientation - 1);
    plan->deepest = added.depth > plan->deepest ? added.depth : plan->deepest;
    plan->span = sinew_max(added.distance, plan->span);
    plan->joints[plan->count++] = added;
}

static bool is_excluded(const tree_settings *tree, sinew_bone bone)
{
    for (size_t i = 0; i < tree->excluded_bones.count; i++) {
        if (tree->excluded_bones.items[i] == bone) {
            return true;
        }
    }
    return false;
}

static sinew_status check_exclusions(const sinew_build *build)
{
    const tree_settings *tree = build->settings;
    for (size_t i = 0; i < tree->excluded_bones.count; i++) {
        sinew_bone bone = tree->excluded_bones.items[i];
        if (bone == tree->root || !sinew_rig_descends(build->rig, bone, tree->root)) {
            sinew_fail(build->error, SINEW_INVALID, NULL, "must hang below \"%s\"",
                       sinew_rig_bone_name(build->rig, tree->root));
            return sinew_fail_within(build->error, SINEW_INVALID, "excluded_bones.%zu", i);
        }
    }
    return SINEW_OK;
}

static sinew_status attach(const sinew_build *build, tree_plan *plan)
{
    const tree_settings *tree = build->settings;
    for (size_t i = 0; i < tree->attachable_bones.count; i++) {
        size_t k = 0;
        while (k < plan->count && plan->joints[k].bone != tree->attachable_bones.items[i].bone) {
            k++;
        }
        if (k == plan->count || plan->joints[k].attachment != NONE) {
            sinew_fail(build->error, SINEW_INVALID, "bone", "%s",
                       k == plan->count ? "must be a bone of the tree" : "is attached twice");
            return sinew_fail_within(build->error, SINEW_INVALID, "attachable_bones.%zu", i);
        }
        plan->joints[k].attachment = (int32_t)i;
    }
    return SINEW_OK;
}

static sinew_build_cost cost_of(const tree_settings *tree, const tree_plan *plan, size_t subtree)
{
    size_t points =
        tree->force.curve.count + tree->drag.curve.count + tree->motion_inertia.curve.count;
    size_t listed = tree->excluded_bones.count + tree->attachable_bones.count;
    return (sinew_build_cost){
        .tick = 0.1 + 0.1 * (double)plan->count +
                (plan->deepest + 1) * (0.05 + 0.0004 * (double)points),
        .climbs = 1,
        .moves = plan->count,
        .planning = 0.0005 * (double)(listed * subtree),
    };
}

static sinew_status build(sinew_build *build)
{
    const tree_settings *tree = build->settings;
    sinew_status status = check_exclusions(build);
    if (status != SINEW_OK) {
        return status;
    }
    size_t count, stride;
    const sinew_bone *subtree = sinew_rig_subtree(build->rig, tree->root, &count);
    tree_plan *plan = sinew_build_allocate(build, 1, sizeof *plan + count * sizeof *plan->joints);
    if (!plan) {
        return SINEW_NO_MEMORY;
    }
    plan->span = SHORTEST_SPAN;
    for (size_t i = 0; i < count; i += stride) {
        stride = 1;
        if (is_excluded(tree, subtree[i])) {
            sinew_rig_subtree(build->rig, subtree[i], &stride);
        } else {
            add_joint(build, plan, subtree[i]);
        }
    }
    status = attach(build, plan);
    if (status != SINEW_OK) {
        return status;
    }
    build->plan = plan;
    build->cost = cost_of(tree, plan, count);
    build->tuning_size = ((size_t)plan->deepest + 1) * sizeof(level);
    build->scratch_size = plan->count * sizeof(axes);
    size_t floats = plan->count * (sizeof(spring) / sizeof(float));
    status =
        sinew_build_state(build, &(sinew_state_field){"springs", SINEW_STATE_FLOATS, 0, floats});
    bool marked[SINEW_MAX_BONES] = {0};
    for (size_t i = 0; i < plan->count; i++) {
        sinew_mark_ancestry(build->rig, plan->joints[i].bone, marked);
    }
    return status == SINEW_OK ? sinew_substeps_plan(build, marked, &plan->substeps) : status;
}

static float graded_at(const graded *setting, float position)
{
    bool curved = setting->curve.count > 0;
    float min = setting->has_min ? setting->min : curved ? 0 : setting->value;
    return sinew_lerp(min, setting->has_max ? setting->max : setting->value,
                      curved ? sinew_curve_at(setting->curve, position) : position);
}

static void tune(const void *settings, const void *plan, float seconds, void *tuning)
{
    (void)seconds;
    const tree_settings *tree = settings;
    int32_t deepest = ((const tree_plan *)plan)->deepest;
    level *levels = tuning;
    for (int32_t depth = 0; depth <= deepest; depth++) {
        float position = depth > 0 ? (float)depth / (float)deepest : 0;
        float inertia =
            tree->motion_inertia_enabled ? graded_at(&tree->motion_inertia, position) : 0;
        levels[depth] =
            (level){sinew_oscillator_make(graded_at(&tree->force, position),
                                          graded_at(&tree->drag, position), SINEW_REFERENCE_TICK),
                    inertia * SINEW_RADIANS_PER_DEGREE};
    }
}

/* ---- Stepping ---- */

/* This step's impulses, and its carry as a rotation. */
typedef struct stir {
    sinew_quat carry;
    sinew_vec3 torque;
    sinew_vec3 force; /* Over the tree's span, so that its far end gets that speed. */
    float share;
} stir;

static axes axes_of(const sinew_affine *global)
{
    sinew_affine rigid = sinew_affine_rigid(global);
    return (axes){sinew_affine_rotation(&rigid),
                  {sinew_affine_determinant(&rigid) < 0 ? -1.0f : 1.0f, 1, 1}};
}

static sinew_vec3 along_axes(axes frame, sinew_vec3 local)
{
    return sinew_quat_rotate(frame.rotation, sinew_vec3_mul(local, frame.signs));
}

static axes axes_below(axes above, const sinew_transform *local)
{
    return (axes){sinew_quat_mul(above.rotation, sinew_quat_flipped(local->rotation, above.signs)),
                  sinew_vec3_mul(above.signs, sinew_vec3_signs(local->scale))};
}

static void start(const sinew_step *step, const sinew_transform *locals, axes base)
{
    const tree_plan *plan = step->plan;
    spring *springs = step->state;
    axes *incoming = step->scratch;
    for (size_t i = 0; i < plan->count; i++) {
        const joint *j = &plan->joints[i];
        incoming[i] = axes_below(j->parent == NONE ? base : incoming[j->parent], &locals[j->bone]);
        springs[i].rotation = incoming[i].rotation;
    }
}

/* sinew_quat_from_vector(). Each bone waits on two of these from its parent, and up to 60 degrees
 * a short series is as exact and far quicker. */
static inline sinew_quat turn_by(sinew_vec3 v)
{
    float t = sinew_vec3_dot(v, v) / 4; /* The half angle, squared. */
    if (t > 0.28f) {
        return sinew_quat_from_vector(v);
    }
    float sine = 0.5f + t * (-1.0f / 12 + t * (1.0f / 240 + t * (-1.0f / 10080)));
    float cosine = 1 + t * (-0.5f + t * (1.0f / 24 + t * (-1.0f / 720 + t * (1.0f / 40320))));
    return (sinew_quat){v.x * sine, v.y * sine, v.z * sine, cosine};
}

/* Returns the bone's new rotation. animated has its axes before it lags. */
static sinew_quat swing(const sinew_step *step, const stir *stirred, size_t index, axes animated,
                        sinew_vec3 origin)
{
    const joint *j = &((const tree_plan *)step->plan)->joints[index];
    const level *tuned = &((const level *)step->tuning)[j->depth];
    spring *state = &((spring *)step->state)[index];
    sinew_vec3 along = along_axes(animated, j->along);
    sinew_vec3 trail = sinew_vec3_scale(
        sinew_vec3_cross(sinew_velocity(step, state->origin, origin), along), tuned->inertia);
    trail = sinew_vec3_limit(sinew_vec3_sanitise(trail), MOST_INERTIA);
    sinew_quat goal = sinew_quat_mul(turn_by(trail), animated.rotation);

    sinew_quat was = sinew_quat_mul(stirred->carry, state->rotation);
    sinew_vec3 lag = sinew_quat_to_vector(sinew_quat_mul(was, sinew_quat_inverse(goal)));
    sinew_vec3 kick = sinew_vec3_add(stirred->torque, sinew_vec3_cross(along, stirred->force));
    sinew_vec3 spin = sinew_vec3_add(sinew_affine_vector(&step->carry, state->spin), kick);
    sinew_vec3 before = lag;
    sinew_oscillate(&tuned->spring, &lag, &spin);
    lag = stirred->share < 1 ? sinew_vec3_lerp(before, lag, stirred->share) : lag;

    *state = (spring){sinew_quat_mul(turn_by(sinew_vec3_sanitise(lag)), goal),
                      sinew_vec3_sanitise(spin), sinew_vec3_sanitise(origin)};
    return state->rotation;
}

static void advance(const sinew_substep *substep, sinew_pose *pose)
{
    const sinew_step *step = substep->step;
    const tree_settings *tree = step->settings;
    const tree_plan *plan = step->plan;
    const sinew_transform *locals = sinew_pose_locals(pose);
    const stir stirred = {step->first ? sinew_quat_identity() : sinew_affine_rotation(&step->carry),
                          substep->torque, sinew_vec3_scale(substep->force, 1 / plan->span),
                          substep->share};
    sinew_bone base = sinew_rig_parent(step->rig, tree->root);
    const axes base_axes = axes_of(sinew_pose_global(pose, base));
    axes *solved = step->scratch;
    if (step->first) {
        start(step, locals, base_axes);
    }
    for (size_t i = 0; i < plan->count; i++) {
        const joint *j = &plan->joints[i];
        const sinew_transform *local = &locals[j->bone];
        axes above = j->parent == NONE ? base_axes : solved[j->parent];
        const sinew_affine *parent =
            sinew_pose_global(pose, j->parent == NONE ? base : plan->joints[j->parent].bone);
        sinew_vec3 origin = sinew_affine_point(parent, local->translation);
        if (j->attachment != NONE) {
            const attachment *pin = &tree->attachable_bones.items[j->attachment];
            origin =
                pin->has_point
                    ? sinew_vec3_add(parent->origin, along_axes(above, pin->point))
                    : sinew_affine_point(parent, sinew_rig_rest(step->rig)[j->bone].translation);
            sinew_pose_set_global_origin(pose, j->bone, origin);
        }
        axes own = axes_below(above, local);
        own.rotation = swing(step, &stirred, i, own, origin);
        solved[i] = own;
        sinew_quat turned = sinew_quat_mul(sinew_quat_inverse(above.rotation), own.rotation);
        sinew_pose_set_rotation(pose, j->bone,
                                sinew_quat_flipped(sinew_quat_unit(turned), above.signs));
    }
}

static void step(const sinew_step *step, sinew_pose *pose)
{
    sinew_substeps_run(step, pose, &((const tree_plan *)step->plan)->substeps, advance, NULL);
}

static void draw(const sinew_step *step, sinew_pose *pose)
{
    const tree_plan *plan = step->plan;
    for (size_t i = 0; i < plan->count; i++) {
        const joint *j = &plan->joints[i];
        sinew_vec3 at = sinew_pose_global(pose, j->bone)->origin;
        if (j->parent != NONE) {
            sinew_vec3 from = sinew_pose_global(pose, plan->joints[j->parent].bone)->origin;
            sinew_step_draw(step, &(sinew_shape){SINEW_GIZMO_LINE, "chain", NULL, from, at});
        }
        if (j->parent == NONE || j->attachment != NONE) {
            sinew_step_draw(step, &(sinew_shape){SINEW_GIZMO_POINT, "handle", NULL, at, at});
        }
    }
}

const sinew_modifier_type sinew_spring_tree_type = {
    .version = SINEW_MODIFIER_VERSION,
    .name = "spring_tree",
    .meaning = "Makes every bone under a root lag on a rotation spring of its own, branches "
               "included. A torque impulse spins every bone, and a force impulse gives the far end "
               "about that speed.  All In 1 Springs: spring bones.",
    .example = "{\"root\": \"Tail0\", \"min_force\": 300, \"max_force\": 100}",
    .rows = rows,
    .settings_size = sizeof(tree_settings),
    .cues = SINEW_CUE_IMPULSE,
    .build = build,
    .tune = tune,
    .step = step,
    .draw = draw,
};
