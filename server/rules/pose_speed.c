/* The bounds on how fast one pose may follow another.
 *
 * Speeds are measured where the bones end up, so that it does not matter which joint, or how many,
 * did the moving. A body can be far quicker for a moment than it can keep up, so each speed is a
 * leaky bucket: it keeps the time by which the motion so far will have been paid for. */

#include "rules/pose_bounds.h"

#include <sinew/math.h>

#include <math.h>
#include <string.h>

/* A humanoid's trunk is its hips and head; any other rig's is its root bones. */
enum { TRUNK_PEAK, TRUNK, LIMBS, IN_WORLD, TURN, SPEEDS };
_Static_assert(SPEEDS == SINEW_COUNT(((sinew_motion_spent *)0)->paid_at), "one time for each");

/* A bone also counts as moving by this many metres for each radian that it turns. */
static const float LEVER = 0.15f;
static const double SLACK = 1e-5;

typedef struct speed {
    const char *bound;
    float given;
    double rate;  /* Metres or radians a second. */
    double burst; /* Seconds of that which can be saved up. */
} speed;

static void fill_speeds(const sinew_bounds_def *b, speed speeds[SPEEDS])
{
    double hips = (double)b->max_hips_speed, root = (double)b->max_root_speed;
    speeds[TRUNK_PEAK] = (speed){"max_hips_speed", b->max_hips_speed, hips, 0.008};
    speeds[TRUNK] = (speed){"max_hips_speed", b->max_hips_speed, hips / 4, 0.5};
    speeds[LIMBS] = (speed){"max_limb_speed", b->max_limb_speed, (double)b->max_limb_speed, 0.5};
    speeds[IN_WORLD] = (speed){"max_hips_speed", b->max_hips_speed, hypot(hips, root), 0};
    speeds[TURN] = (speed){"max_turn_speed", b->max_turn_speed,
                           (double)b->max_turn_speed * (double)SINEW_RADIANS_PER_DEGREE, 0.5};
}

/* ---- Measuring ---- */

typedef struct motion {
    double amounts[SPEEDS];
    sinew_bone bones[SPEEDS]; /* The fastest. */
} motion;

static void note(motion *m, size_t kind, sinew_bone bone, float amount)
{
    if ((double)amount > m->amounts[kind]) {
        m->amounts[kind] = (double)amount;
        m->bones[kind] = bone;
    }
}

static float distance_between(sinew_vec3 a, sinew_vec3 b)
{
    float x = a.x - b.x, y = a.y - b.y, z = a.z - b.z;
    return sqrtf(x * x + y * y + z * z);
}

/* The most that a unit vector along one of a bone's axes has moved. */
static float turn_between(const sinew_affine *a, const sinew_affine *b)
{
    const sinew_vec3 zero = {0, 0, 0};
    return fmaxf(distance_between(a->x, b->x) / distance_between(a->x, zero),
                 fmaxf(distance_between(a->y, b->y) / distance_between(a->y, zero),
                       distance_between(a->z, b->z) / distance_between(a->z, zero)));
}

static sinew_vec3 from_root(const sinew_placement *root, sinew_vec3 point)
{
    return sinew_quat_rotate(root->rotation, sinew_vec3_mul(root->scale, point));
}

/* The root's turn counts for the hips alone, so that a crouching player can whip round. */
static float travel_in_world(const sinew_corrector *c, sinew_bone bone)
{
    const sinew_placement *from = &c->before.root, *to = &c->pose.root;
    sinew_vec3 travel = {(float)(to->translation.x - from->translation.x),
                         (float)(to->translation.y - from->translation.y),
                         (float)(to->translation.z - from->translation.z)};
    return distance_between(from_root(bone == c->head ? to : from, c->before.skeleton[bone].origin),
                            sinew_vec3_add(travel, from_root(to, c->pose.skeleton[bone].origin)));
}

static void measure_bone(const sinew_corrector *c, const sinew_affine leans[2], sinew_bone bone,
                         bool is_trunk, motion *m)
{
    const sinew_affine *from = &c->before.skeleton[bone], *to = &c->pose.skeleton[bone];
    float travel = distance_between(sinew_affine_vector(&leans[0], from->origin),
                                    sinew_affine_vector(&leans[1], to->origin));
    float turn = LEVER * turn_between(from, to);
    note(m, LIMBS, bone, travel + turn);
    if (is_trunk) {
        note(m, TRUNK_PEAK, bone, travel);
        note(m, TRUNK, bone, fmaxf(travel, turn));
        note(m, IN_WORLD, bone, travel_in_world(c, bone));
    }
}

/* Of a humanoid, only the bones that carry a body count, and not hair or props. */
static motion measure(const sinew_corrector *c)
{
    const sinew_affine leans[] = {sinew_corrector_lean(c, &c->before.root),
                                  sinew_corrector_lean(c, &c->pose.root)};
    motion m = {0};
    m.amounts[TURN] = (double)sinew_quat_angle(
        sinew_quat_mul(c->pose.root.rotation, sinew_quat_inverse(c->before.root.rotation)));
    if (c->hips == SINEW_NO_BONE || c->head == SINEW_NO_BONE) {
        for (sinew_bone bone = 0; (size_t)bone < sinew_rig_bone_count(c->rig); bone++) {
            measure_bone(c, leans, bone,
                         bone == c->hips || sinew_rig_parent(c->rig, bone) == SINEW_NO_BONE, &m);
        }
        return m;
    }
    const sinew_humanoid_role *roles = sinew_humanoid_roles();
    for (int role = 0; role < SINEW_HUMANOID_ROLES; role++) {
        sinew_bone bone = roles[role].required ? sinew_rig_role_bone(c->rig, role) : SINEW_NO_BONE;
        if (bone != SINEW_NO_BONE) {
            measure_bone(c, leans, bone, bone == c->hips || bone == c->head, &m);
        }
    }
    return m;
}

/* ---- Holding ---- */

static void clamp_root_speed(sinew_corrector *c, double seconds)
{
    sinew_point from = c->before.root.translation, *to = &c->pose.root.translation;
    sinew_point way = {to->x - from.x, to->y - from.y, to->z - from.z};
    double metres = sqrt(way.x * way.x + way.y * way.y + way.z * way.z);
    double most = (double)c->bounds->max_root_speed * seconds;
    if (metres > most * (1 + SLACK)) {
        double share = most / metres;
        *to = (sinew_point){from.x + share * way.x, from.y + share * way.y, from.z + share * way.z};
        sinew_fail(sinew_corrector_change(c, SINEW_PART_TRANSLATION), SINEW_LIMIT,
                   "root.translation",
                   "%.3g m in %.3g s was held to the profile's max_root_speed, %g m/s", metres,
                   seconds, (double)c->bounds->max_root_speed);
    }
}

/* The share of the motion that fits, and the kind of speed that decides it. */
static double share_allowed(const motion *m, const double allowed[SPEEDS], size_t *kind)
{
    double share = 1;
    for (size_t i = 0; i < SPEEDS; i++) {
        if (m->amounts[i] > allowed[i] + SLACK && allowed[i] / m->amounts[i] < share) {
            share = allowed[i] / m->amounts[i];
            *kind = i;
        }
    }
    return share;
}

static void explain(sinew_corrector *c, const motion *m, size_t kind, const speed *bound)
{
    sinew_error *reason = sinew_corrector_change(c, SINEW_PART_ROTATION | SINEW_PART_SCALE);
    c->has_changed_bones = true;
    sinew_fail(reason, SINEW_LIMIT, kind == TURN ? "root.rotation" : NULL,
               "moved too fast, and was held to the profile's %s, %g", bound->bound,
               (double)bound->given);
    if (kind != TURN) {
        sinew_fail_within(reason, SINEW_LIMIT, "bones.%s",
                          sinew_rig_bone_name(c->rig, m->bones[kind]));
    }
}

/* Makes the pose that share of the way to the wanted one. The root's place is already decided. */
static void blend(sinew_corrector *c, const sinew_placement *wanted_root, float share)
{
    for (size_t i = 0, count = sinew_rig_bone_count(c->rig); i < count; i++) {
        const sinew_transform *from = &c->before.locals[i], *to = &c->wanted[i];
        /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): it is the bits that must stay. */
        bool stays = share == 0 || memcmp(from, to, sizeof *to) == 0;
        c->pose.locals[i] = stays ? *from : sinew_transform_mix(from, to, share);
    }
    const sinew_placement *from = &c->before.root;
    c->pose.root.rotation = sinew_quat_slerp(from->rotation, wanted_root->rotation, share);
    c->pose.root.scale = sinew_vec3_lerp(from->scale, wanted_root->scale, share);
    /* The way between two poses that are within bounds need not be. */
    sinew_bounds_hold_shape(c);
}

void sinew_bounds_hold_speed(sinew_corrector *c, sinew_motion_spent *spent, double time,
                             double seconds)
{
    enum { MOST_TRIES = 4 };
    clamp_root_speed(c, seconds);
    speed speeds[SPEEDS];
    double allowed[SPEEDS];
    fill_speeds(c->bounds, speeds);
    for (size_t i = 0; i < SPEEDS; i++) {
        double owed = fmin(fmax(spent->paid_at[i] - (time - seconds), 0), speeds[i].burst);
        spent->paid_at[i] = time - seconds + owed;
        allowed[i] = speeds[i].rate * (seconds + speeds[i].burst - owed);
    }
    motion m = measure(c);
    size_t kind = 0;
    double fits = share_allowed(&m, allowed, &kind);
    if (fits < 1) {
        explain(c, &m, kind, &speeds[kind]);
        memcpy(c->wanted, c->pose.locals, sinew_rig_bone_count(c->rig) * sizeof *c->wanted);
    }
    /* Bones move along arcs, so a share of the turns is not that share of the way. */
    const sinew_placement wanted_root = c->pose.root;
    double share = 1;
    for (int tries = 0; fits < 1 && tries <= MOST_TRIES; tries++) {
        share = tries < MOST_TRIES ? share * fits * (tries == 0 ? 1 : 0.8) : 0;
        blend(c, &wanted_root, (float)share);
        m = measure(c);
        fits = share_allowed(&m, allowed, &kind);
    }
    for (size_t i = 0; i < SPEEDS; i++) {
        spent->paid_at[i] += m.amounts[i] / speeds[i].rate;
    }
}
