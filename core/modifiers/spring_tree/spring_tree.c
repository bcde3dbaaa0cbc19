/* Makes every bone under a root lag behind its rotation, each on a spring of its own.
 *
 * A bone's goal is its animated rotation under its parent's sprung one. The rotation vector from
 * the goal to the bone is a damped oscillator, which is solved exactly over each step. */

#include "modifiers/spring_tree/plan.h"
#include "modifiers/types.h"

#define SHORTEST_SPAN 0.1f /* Metres. */

enum { TOWARD_CHILD };

/* clang-format off */
#define PLACE_OF(name, part) (offsetof(tree_settings, name) + offsetof(tree_graded, part))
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
    {SINEW_ROW(BONE, tree_attachment, bone), .required = true, .meaning = "A bone of the tree."},
    {SINEW_ROW(VECTOR, tree_attachment, point), SINEW_PRESENCE(tree_attachment, has_point),
     .unit = "m", .live = true,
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
    tree_joint added = {bone, (int32_t)plan->count - 1, .last_child = TREE_NONE,
                        .attachment = TREE_NONE};
    sinew_bone parent = sinew_rig_parent(build->rig, bone);
    while (added.parent != TREE_NONE && plan->joints[added.parent].bone != parent) {
        added.parent = plan->joints[added.parent].parent;
    }
    if (added.parent != TREE_NONE) {
        plan->joints[added.parent].last_child = (int32_t)plan->count;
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
        if (k == plan->count || plan->joints[k].attachment != TREE_NONE) {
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

/* Returns how many the joints need. */
static size_t assign_slots(tree_plan *plan)
{
    int32_t highest = 0;
    for (size_t i = 1; i < plan->count; i++) {
        tree_joint *j = &plan->joints[i];
        const tree_joint *parent = &plan->joints[j->parent];
        j->parent_slot = parent->slot;
        j->slot = parent->slot + ((size_t)parent->last_child != i);
        highest = j->slot > highest ? j->slot : highest;
    }
    return (size_t)highest + 1;
}

static void step_together(const sinew_step *const *steps, sinew_pose *const *poses, size_t count)
{
    const tree_plan *plan = steps[0]->plan;
    sinew_substeps_run_together(steps, poses, count, &plan->substeps, plan->advance, NULL);
}

static sinew_status build(sinew_build *build)
{
    static const sinew_type_hooks hooks = {.step_together = step_together};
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
    plan->base = sinew_rig_parent(build->rig, tree->root);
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
    sinew_simd simd = SINEW_CROWD_SIMD(sinew_build_simd(build));
    plan->advance = SINEW_CROWD_CHOICE(sinew_spring_tree_advance, simd);
    if (simd != SINEW_SIMD_SCALAR) {
        sinew_build_hooks(build, &hooks);
    }
    build->plan = plan;
    build->cost = cost_of(tree, plan, count);
    build->tuning_size = ((size_t)plan->deepest + 1) * sizeof(tree_level);
    build->scratch_size = assign_slots(plan) * TREE_SLOT_SIZE;
    size_t floats = plan->count * (sizeof(tree_spring) / sizeof(float));
    status =
        sinew_build_state(build, &(sinew_state_field){"springs", SINEW_STATE_FLOATS, 0, floats});
    bool marked[SINEW_MAX_BONES] = {0};
    for (size_t i = 0; i < plan->count; i++) {
        sinew_mark_ancestry(build->rig, plan->joints[i].bone, marked);
    }
    return status == SINEW_OK ? sinew_substeps_plan(build, marked, &plan->substeps) : status;
}

static float graded_at(const tree_graded *setting, float position)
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
    tree_level *levels = tuning;
    for (int32_t depth = 0; depth <= deepest; depth++) {
        float position = depth > 0 ? (float)depth / (float)deepest : 0;
        float inertia =
            tree->motion_inertia_enabled ? graded_at(&tree->motion_inertia, position) : 0;
        levels[depth] = (tree_level){sinew_oscillator_make(graded_at(&tree->force, position),
                                                           graded_at(&tree->drag, position),
                                                           SINEW_REFERENCE_TICK),
                                     inertia * SINEW_RADIANS_PER_DEGREE};
    }
}

/* ---- Stepping ---- */

static void step(const sinew_step *step, sinew_pose *pose)
{
    const tree_plan *plan = step->plan;
    sinew_substeps_run_together(&step, &pose, 1, &plan->substeps, sinew_spring_tree_advance_scalar,
                                NULL);
}

static void draw(const sinew_step *step, sinew_pose *pose)
{
    const tree_plan *plan = step->plan;
    for (size_t i = 0; i < plan->count; i++) {
        const tree_joint *j = &plan->joints[i];
        sinew_vec3 at = sinew_pose_global(pose, j->bone)->origin;
        if (j->parent != TREE_NONE) {
            sinew_vec3 from = sinew_pose_global(pose, plan->joints[j->parent].bone)->origin;
            sinew_step_draw(step, &(sinew_shape){SINEW_GIZMO_LINE, "chain", NULL, from, at});
        }
        if (j->parent == TREE_NONE || j->attachment != TREE_NONE) {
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
