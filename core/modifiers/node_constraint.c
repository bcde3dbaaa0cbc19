/* The rotation, roll and aim constraints of VRMC_node_constraint 1.0. */

#include "modifiers/shared/constraint.h"
#include "modifiers/shared/goal.h"
#include "modifiers/types.h"

enum { ROTATION, ROLL, AIM };
enum { MAX_ENTRIES = 1024 };

typedef struct node_entry {
    sinew_bone bone, source;
    int32_t kind, roll_axis, aim_axis;
    float weight;
} node_entry;

typedef struct node_settings {
    SINEW_LIST_OF(node_entry) constraints;
} node_settings;

/* An entry while the order is worked out. */
typedef struct waiter {
    size_t sources, carriers; /* How many entries of each kind it still waits for. */
    bool placed;
} waiter;

static const sinew_row entry_rows[] = {
    {SINEW_ROW(BONE, node_entry, bone), .required = true,
     .meaning = "The bone that is driven, from its rest rotation. Its animation is lost."},
    {SINEW_ROW(BONE, node_entry, source), .required = true, .meaning = "The bone that is read."},
    {SINEW_ROW(CHOICE, node_entry, kind), .choices = "rotation roll aim",
     .meaning = "rotation copies the source's turn from its rest, roll only its twist about one "
                "axis, and aim points the bone at it."},
    {SINEW_ROW(CHOICE, node_entry, roll_axis), .choices = SINEW_AXIS_NAMES,
     .meaning = "For roll: the driven bone's axis."},
    {SINEW_ROW(CHOICE, node_entry, aim_axis), .choices = SINEW_DIRECTION_NAMES,
     .meaning = "For aim: the driven bone's direction that comes to point at the source."},
    {SINEW_ROW(NUMBER, node_entry, weight), .initial = {1}, .max = 1, .live = true,
     .meaning = "Blends from the rest rotation, at 0."},
    {0},
};

static const sinew_row rows[] = {
    {SINEW_LIST_ROW(node_settings, constraints, entry_rows), .required = true, .max = MAX_ENTRIES,
     .meaning = "One for each driven bone, in any order: sources are solved first."},
    {0},
};

/* ---- Ordering ---- */

/* Whether other turns a bone that carries either end of entry's line of sight. */
static bool is_carried_by(const sinew_rig *rig, const node_entry *entry, const node_entry *other)
{
    return entry->kind == AIM && other != entry &&
           (sinew_rig_descends(rig, entry->bone, other->bone) ||
            sinew_rig_descends(rig, entry->source, other->bone));
}

/* The first entry that waits for nothing. Carriers may wait for each other in a valid file, so
 * failing that, the first that waits for no source. Failing that, count. */
static size_t next_to_place(const waiter *waiters, size_t count)
{
    size_t fallback = count;
    for (size_t i = 0; i < count; i++) {
        if (waiters[i].placed || waiters[i].sources > 0) {
            continue;
        }
        if (waiters[i].carriers == 0) {
            return i;
        }
        fallback = fallback == count ? i : fallback;
    }
    return fallback;
}

static size_t driver_of(const node_settings *nodes, sinew_bone bone)
{
    size_t i = 0;
    while (i < nodes->constraints.count && nodes->constraints.items[i].bone != bone) {
        i++;
    }
    return i;
}

/* Every entry that is left has a driven source, so following them ends up within a cycle. */
static sinew_status refuse_cycle(const sinew_build *build, const waiter *waiters)
{
    const node_settings *nodes = build->settings;
    size_t at = 0;
    while (waiters[at].placed) {
        at++;
    }
    for (size_t i = 0; i < nodes->constraints.count; i++) {
        at = driver_of(nodes, nodes->constraints.items[at].source);
    }
    const node_entry *entry = &nodes->constraints.items[at];
    const char *bone = sinew_rig_bone_name(build->rig, entry->bone);
    sinew_fail(build->error, SINEW_INVALID, "source",
               "makes a cycle: \"%s\" follows \"%s\", which leads back to \"%s\"", bone,
               sinew_rig_bone_name(build->rig, entry->source), bone);
    return sinew_fail_within(build->error, SINEW_INVALID, "constraints.%zu", at);
}

static sinew_status put_in_order(const sinew_build *build, waiter *waiters, size_t *order)
{
    const node_settings *nodes = build->settings;
    const node_entry *entries = nodes->constraints.items;
    size_t count = nodes->constraints.count;
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < count; k++) {
            waiters[i].sources += entries[i].source == entries[k].bone;
            waiters[i].carriers += is_carried_by(build->rig, &entries[i], &entries[k]);
        }
    }
    for (size_t placed = 0; placed < count; placed++) {
        size_t next = order[placed] = next_to_place(waiters, count);
        if (next == count) {
            return refuse_cycle(build, waiters);
        }
        waiters[next].placed = true;
        for (size_t i = 0; i < count; i++) {
            waiters[i].sources -= entries[i].source == entries[next].bone;
            waiters[i].carriers -= is_carried_by(build->rig, &entries[i], &entries[next]);
        }
    }
    return SINEW_OK;
}

static sinew_status build(sinew_build *build)
{
    const node_settings *nodes = build->settings;
    size_t count = nodes->constraints.count;
    for (size_t i = 0; i < count; i++) {
        sinew_bone bone = nodes->constraints.items[i].bone;
        if (driver_of(nodes, bone) != i) {
            sinew_fail(build->error, SINEW_INVALID, "bone", "\"%s\" already has a constraint",
                       sinew_rig_bone_name(build->rig, bone));
            return sinew_fail_within(build->error, SINEW_INVALID, "constraints.%zu", i);
        }
    }
    build->cost = (sinew_build_cost){
        .tick = 0.13 * (double)count, .moves = count, .planning = 0.012 * (double)(count * count)};
    for (size_t i = 0; i < count; i++) {
        build->cost.climbs += nodes->constraints.items[i].kind == AIM ? 2 : 0;
    }
    size_t *order = sinew_build_allocate(build, count, sizeof *order);
    waiter *waiters = sinew_build_allocate(build, count, sizeof *waiters);
    build->plan = order;
    return order && waiters ? put_in_order(build, waiters, order) : SINEW_NO_MEMORY;
}

/* ---- Stepping ---- */

/* The turn that follows the driven bone's rest rotation, in that bone's own space. */
static sinew_quat turn_of(const sinew_step *step, sinew_pose *pose, const node_entry *entry)
{
    const sinew_transform *rests = sinew_rig_rest(step->rig);
    sinew_quat rest = rests[entry->bone].rotation;
    if (entry->kind == AIM) {
        sinew_vec3 point = sinew_pose_global(pose, entry->source)->origin;
        sinew_vec3 sight = sinew_sight_in_parent(step, pose, entry->bone, point);
        return sinew_quat_arc(sinew_mirrored_direction(pose, entry->bone, entry->aim_axis),
                              sinew_quat_unrotate(rest, sight));
    }
    sinew_quat source = sinew_pose_locals(pose)[entry->source].rotation;
    sinew_quat from_rest = sinew_quat_inverse(rests[entry->source].rotation);
    if (entry->kind == ROTATION) {
        return sinew_quat_mul(from_rest, source);
    }
    sinew_vec3 axis = sinew_axis(entry->roll_axis);
    return sinew_quat_about(
        axis, sinew_quat_twist(sinew_quat_mul(source, from_rest), sinew_quat_rotate(rest, axis)));
}

static void step(const sinew_step *step, sinew_pose *pose)
{
    const node_settings *nodes = step->settings;
    const size_t *order = step->plan;
    for (size_t i = 0; i < nodes->constraints.count; i++) {
        const node_entry *entry = &nodes->constraints.items[order[i]];
        sinew_quat rest = sinew_rig_rest(step->rig)[entry->bone].rotation;
        sinew_quat goal = sinew_quat_unit(sinew_quat_mul(rest, turn_of(step, pose, entry)));
        sinew_pose_set_rotation(pose, entry->bone, sinew_quat_slerp(rest, goal, entry->weight));
    }
}

static void draw(const sinew_step *step, sinew_pose *pose)
{
    const node_settings *nodes = step->settings;
    for (size_t i = 0; i < nodes->constraints.count; i++) {
        const node_entry *entry = &nodes->constraints.items[i];
        sinew_vec3 from = sinew_pose_global(pose, entry->bone)->origin;
        sinew_draw_goal(step, "target", NULL, from, sinew_pose_global(pose, entry->source)->origin);
    }
}

const sinew_modifier_type sinew_node_constraint_type = {
    .version = SINEW_MODIFIER_VERSION,
    .name = "node_constraint",
    .meaning = "Drives helper bones, such as twist bones and sleeves, from other bones. Importing "
               "a VRM file makes one. VRM: VRMC_node_constraint 1.0.",
    .example = "{\"constraints\": [{\"bone\": \"LeftLowerArm\", \"source\": \"LeftHand\", "
               "\"kind\": \"roll\", \"roll_axis\": \"x\", \"weight\": 0.5}, {\"bone\": \"Prop\", "
               "\"source\": \"Head\", \"kind\": \"aim\", \"aim_axis\": \"+y\"}]}",
    .rows = rows,
    .settings_size = sizeof(node_settings),
    .build = build,
    .step = step,
    .draw = draw,
};
