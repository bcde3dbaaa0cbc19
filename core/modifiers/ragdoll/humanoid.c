/* Fits up to 17 bodies to a humanoid. Lengths here are those of a person of RAGDOLL_HEIGHT, masses
 * are kilograms of RAGDOLL_MASS, and the joints' ranges are the rig's. */

#include "modifiers/ragdoll/plan.h"
#include "modifiers/ragdoll/segments.h"
#include "rig/body.h"
#include "rig/rig.h"
#include "support/memory.h"

#include <stdio.h>
#include <string.h>

typedef struct fitter {
    const sinew_rig *rig;
    ragdoll_parts *parts;
    float size; /* Against that person. */
    vector front, left;
} fitter;

static bool has(const fitter *f, int role)
{
    return f->rig->role_bones[role] != SINEW_NO_BONE;
}

static vector place_of(const fitter *f, int role)
{
    return sinew_vec4_of(f->rig->rest_in_skeleton[f->rig->role_bones[role]].origin);
}

static float distance(const fitter *f, int from, int to)
{
    return length_of(place_of(f, to) - place_of(f, from));
}

/* ---- What it needs ---- */

static const int limbs[] = {ROLE_LEFT_ARM + ARM_UPPER, ROLE_RIGHT_ARM + ARM_UPPER, ROLE_LEFT_LEG,
                            ROLE_RIGHT_LEG};

static void note_if_missing(const fitter *f, int role, char *list, size_t room)
{
    size_t used = strlen(list);
    if (!has(f, role)) {
        snprintf(list + used, room - used, "%s%s", used ? ", " : "",
                 sinew_humanoid_roles()[role].name);
    }
}

static sinew_status check_roles(const fitter *f, sinew_error *error)
{
    char missing[200] = "";
    note_if_missing(f, ROLE_HIPS, missing, sizeof missing);
    note_if_missing(f, ROLE_HEAD, missing, sizeof missing);
    for (int i = 0; i < 3 * (int)SINEW_COUNT(limbs); i++) {
        note_if_missing(f, limbs[i / 3] + i % 3, missing, sizeof missing);
    }
    if (missing[0]) {
        return sinew_fail(error, SINEW_NOT_FOUND, "bodies", "is required, as the rig lacks %s",
                          missing);
    }
    for (int i = 0; i < 2 * (int)SINEW_COUNT(limbs); i++) {
        int role = limbs[i / 2] + i % 2;
        if (!sinew_rig_descends(f->rig, f->rig->role_bones[role + 1], f->rig->role_bones[role])) {
            return sinew_fail(error, SINEW_INVALID, "bodies",
                              "is required, as the rig's %s does not hang below its %s",
                              sinew_humanoid_roles()[role + 1].name,
                              sinew_humanoid_roles()[role].name);
        }
    }
    return SINEW_OK;
}

/* ---- Joints ---- */

static void take_joint(const fitter *f, const sinew_joint *joint, ragdoll_part *part)
{
    sinew_affine base = sinew_affine_rigid(&f->rig->rest_in_skeleton[joint->base]);
    part->line = sinew_vec4_of(sinew_affine_vector(&base, joint->line));
    part->ahead = sinew_vec4_of(sinew_affine_vector(&base, joint->forward));
    vector out = sinew_vec4_of(sinew_affine_vector(&base, joint->out));
    const sinew_joint_range *r = &joint->body;
    bool out_is_z = dot(cross(part->line, part->ahead), out) > 0;
    part->range = (ragdoll_range){r->forward, r->back, out_is_z ? r->out : r->in,
                                  out_is_z ? r->in : r->out, r->twist};
    part->relaxed[1] *= out_is_z ? -1 : 1;
}

/* When limp, it tends to swing by those degrees forward and outward. */
static ragdoll_part *add(const fitter *f, int role, vector from, vector to, float radius,
                         float mass, float forward, float out)
{
    ragdoll_part *part = &f->parts->items[f->parts->count++];
    *part = (ragdoll_part){f->rig->role_bones[role],
                           from,
                           to,
                           radius * f->size,
                           mass,
                           AXIS_Y,
                           f->front,
                           NO_TURN,
                           .relaxed = (vector){0, out, forward} * SINEW_RADIANS_PER_DEGREE,
                           .tension = 1};
    for (size_t i = 0; i < f->rig->joint_count; i++) {
        if (f->rig->joints[i].bone == part->bone && !f->rig->joints[i].is_total) {
            take_joint(f, &f->rig->joints[i], part);
        }
    }
    return part;
}

/* A limb's bone may rest at any angle to its neutral line. */
static ragdoll_part *add_long_bone(const fitter *f, int role, float radius, float mass,
                                   float forward, float out)
{
    vector from = place_of(f, role), to = place_of(f, role + 1);
    ragdoll_part *part = add(f, role, from, to, radius, mass, forward, out);
    part->to_neutral =
        rotor_of(sinew_quat_arc(sinew_vec4_vector(to - from), sinew_vec4_vector(part->line)));
    return part;
}

/* It stops at straight, so that a limp leg does not lock and stand. */
static void make_hinge(ragdoll_part *part)
{
    if (part->range.behind > part->range.ahead) {
        part->ahead = -part->ahead;
        part->range.ahead = part->range.behind;
        part->relaxed = -part->relaxed;
    }
    part->range.behind = 0;
    part->is_hinge = true;
}

/* ---- Bodies ---- */

/* It lies across the trunk, which then rests flat and does not roll like a log. */
static void add_slice(const fitter *f, int role, vector middle, float width, float radius,
                      float mass)
{
    vector half = f->left * (width * f->size / 2);
    add(f, role, middle - half, middle + half, radius, mass, 5, 0)->is_trunk = true;
}

static void add_trunk(const fitter *f)
{
    vector low = (place_of(f, ROLE_LEFT_LEG) + place_of(f, ROLE_RIGHT_LEG)) / 2;
    vector high = (place_of(f, limbs[0]) + place_of(f, limbs[1])) / 2;
    int chest = has(f, ROLE_CHEST) ? ROLE_CHEST : ROLE_UPPER_CHEST;
    float shoulders = sinew_clamp(distance(f, limbs[0], limbs[1]) / f->size, 0.24f, 0.6f);
    float girth = sinew_clamp(0.3f * shoulders, 0.09f, 0.15f);
    vector pelvis = low + (high - low) * 0.08f, belly = low + (high - low) * 0.45f;
    vector ribs = low + (high - low) * 0.82f + f->front * (0.02f * f->size);
    if (has(f, ROLE_SPINE) && has(f, chest)) {
        add_slice(f, ROLE_HIPS, pelvis, 0.3f * shoulders, girth, 11);
        add_slice(f, ROLE_SPINE, belly, 0.2f * shoulders, girth, 9);
        add_slice(f, chest, ribs, 0.3f * shoulders, girth, 14);
        return;
    }
    /* With fewer bones, the highest holds the rest of the trunk lengthwise. */
    int top = has(f, chest) ? chest : has(f, ROLE_SPINE) ? ROLE_SPINE : ROLE_HIPS;
    if (top != ROLE_HIPS) {
        add_slice(f, ROLE_HIPS, pelvis, 0.3f * shoulders, girth, 11);
    }
    add(f, top, top == ROLE_HIPS ? pelvis : belly, ribs, 1.15f * girth, 23, 5, 0)->is_trunk = true;
}

/* A cartoon's head is far larger than a person's, which shows in how high its bones reach. */
static void add_head(const fitter *f)
{
    vector head = place_of(f, ROLE_HEAD);
    size_t count;
    const sinew_bone *bones = sinew_rig_subtree(f->rig, f->rig->role_bones[ROLE_HEAD], &count);
    float tall = 0.22f;
    for (size_t i = 0; i < count; i++) {
        float above = (f->rig->rest_in_skeleton[bones[i]].origin.y - head[1]) / f->size;
        tall = sinew_clamp(above, tall, 0.6f);
    }
    if (has(f, ROLE_NECK)) {
        add(f, ROLE_NECK, place_of(f, ROLE_NECK), head, 0.05f, 1.5f, 0, 0);
    }
    vector middle = head + (AXIS_Y * 0.42f + f->front * 0.05f) * (tall * f->size);
    add(f, ROLE_HEAD, middle, middle, 0.48f * tall, 4.5f, 0, 0);
}

static void add_arm(const fitter *f, int arm)
{
    ragdoll_part *upper = add_long_bone(f, arm + ARM_UPPER, 0.05f, 2, 15, -45);
    ragdoll_part *lower = add_long_bone(f, arm + ARM_LOWER, 0.042f, 1.3f, 35, 0);
    make_hinge(lower);
    /* The shoulder cannot give way as a real one does, so a corpse would rest on its elbow. */
    upper->is_slippery = lower->is_slippery = true;
    vector wrist = place_of(f, arm + ARM_HAND);
    vector tip = wrist + unit_or(wrist - place_of(f, arm + ARM_LOWER), AXIS_X) * (0.14f * f->size);
    for (int joint = ARM_MIDDLE + 1; joint <= ARM_MIDDLE + 2; joint++) {
        tip = has(f, arm + joint) ? place_of(f, arm + joint) : tip;
    }
    add(f, arm + ARM_HAND, wrist + (tip - wrist) * 0.4f, tip, 0.042f, 0.6f, 0, 0)->is_slippery =
        true;
}

static void add_leg(const fitter *f, int leg)
{
    const float radius = 0.04f;
    add_long_bone(f, leg + LEG_UPPER, 0.07f, 7, 20, 8);
    ragdoll_part *shin = add_long_bone(f, leg + LEG_LOWER, 0.052f, 3.2f, -30, 0);
    make_hinge(shin);
    shin->tension = 3; /* Or a body that drops lies on its folded legs. */
    vector ankle = place_of(f, leg + LEG_FOOT);
    vector toes =
        has(f, leg + LEG_TOES) ? place_of(f, leg + LEG_TOES) : ankle + f->front * (0.13f * f->size);
    vector along = unit_or((toes - ankle) * (vector){1, 0, 1}, f->front) * f->size;
    vector heel = ankle - along * 0.02f, tip = toes + along * 0.03f;
    float sole = sinew_clamp(0, ankle[1] - 0.16f * f->size, ankle[1] - 0.05f * f->size);
    heel[1] = tip[1] = sole + radius * f->size;
    add(f, leg + LEG_FOOT, heel, tip, radius, 1.1f, -15, 0)->is_foot = true;
}

/* Widens the hands, the feet and the head towards their thumbs, toes and eyes. */
static void cover_joints(const fitter *f)
{
    const float slack = 0.015f * f->size;
    for (ragdoll_part *part = f->parts->items; part < f->parts->items + f->parts->count; part++) {
        int own = sinew_rig_bone_role(f->rig, part->bone);
        bool is_end = own == ROLE_HEAD || part->is_foot || own == ROLE_LEFT_ARM + ARM_HAND ||
                      own == ROLE_RIGHT_ARM + ARM_HAND;
        float most = 2.5f * part->radius;
        for (int role = 0; is_end && role < SINEW_HUMANOID_ROLES; role++) {
            if (has(f, role) && role != own &&
                sinew_rig_descends(f->rig, f->rig->role_bones[role], part->bone)) {
                ragdoll_nearest nearest = sinew_ragdoll_nearest(place_of(f, role), NO_VECTOR,
                                                                part->from, part->to - part->from);
                part->radius = sinew_clamp(length_of(nearest.between) - slack, part->radius, most);
            }
        }
    }
}

/* Some rigs hang the spine or the legs beside the hips. The bone above them all is then the first
 * body's. */
static sinew_status join(const fitter *f, sinew_error *error)
{
    ragdoll_part *parts = f->parts->items;
    for (size_t i = 1; i < f->parts->count; i++) {
        while (parts->bone != SINEW_NO_BONE &&
               (parts->bone == parts[i].bone ||
                !sinew_rig_descends(f->rig, parts[i].bone, parts->bone))) {
            parts->bone = sinew_rig_parent(f->rig, parts->bone);
        }
        if (parts->bone == SINEW_NO_BONE) {
            return sinew_fail(error, SINEW_INVALID, "bodies",
                              "is required, as no bone is above both the rig's hips and \"%s\"",
                              sinew_rig_bone_name(f->rig, parts[i].bone));
        }
    }
    return SINEW_OK;
}

sinew_status sinew_ragdoll_fit_humanoid(const sinew_rig *rig, ragdoll_parts *parts,
                                        sinew_error *error)
{
    /* A leg from hip to ankle, and the trunk from hips to head, make this much of a person. */
    const float measured_share = 0.83f;
    rotor facing = rotor_of(rig->facing);
    fitter f = {rig, parts, 1, rotate(facing, AXIS_Z), rotate(facing, AXIS_X)};
    sinew_status status = check_roles(&f, error);
    if (status != SINEW_OK) {
        return status;
    }
    float leg = sinew_body_leg_length((sinew_body){rig, rig->rest_in_skeleton});
    parts->height = sinew_max((leg + distance(&f, ROLE_HIPS, ROLE_HEAD)) / measured_share, 1e-4f);
    f.size = parts->height / RAGDOLL_HEIGHT;
    add_trunk(&f);
    add_head(&f);
    add_arm(&f, ROLE_LEFT_ARM);
    add_arm(&f, ROLE_RIGHT_ARM);
    add_leg(&f, ROLE_LEFT_LEG);
    add_leg(&f, ROLE_RIGHT_LEG);
    cover_joints(&f);
    return join(&f, error);
}
