/* The limbs are found first. The hips and the chest are where they meet, and the spine is what
 * lies between; so the names that differ most between schemes are never needed. */

#include "model/humanoid_guess.h"

#include "model/limb_guess.h"

#include <sinew/math.h>

#include <stdio.h>
#include <string.h>

static const char *const side_names[] = {"Left", "Right", ""};

typedef struct figure {
    sinew_anatomy body;
    sinew_guessed_limb_pair legs, arms;
    sinew_bone hips, head;
    sinew_bone *roles;
} figure;

static int find_role(sinew_side side, const char *name)
{
    char role[64];
    snprintf(role, sizeof role, "%s%s", side_names[side], name);
    return sinew_humanoid_find(role);
}

/* A bone keeps the first role that it is given. */
static void assign_role(figure *f, int role, sinew_bone bone)
{
    for (int other = 0; other < SINEW_HUMANOID_ROLES; other++) {
        if (f->roles[other] == bone) {
            return;
        }
    }
    f->roles[role] = bone;
}

static void assign(figure *f, sinew_side side, const char *name, sinew_bone bone)
{
    assign_role(f, find_role(side, name), bone);
}

static bool is_below(const figure *f, sinew_bone bone, sinew_bone ancestor)
{
    return bone != SINEW_NO_BONE && ancestor != SINEW_NO_BONE && bone != ancestor &&
           sinew_rig_descends(f->body.rig, bone, ancestor);
}

/* A bone that sits on its parent only repeats that joint, as CMU's LowerBack and Neck do. */
static bool has_own_place(const figure *f, sinew_bone bone)
{
    sinew_bone parent = sinew_rig_parent(f->body.rig, bone);
    return parent == SINEW_NO_BONE ||
           sinew_distance_between(&f->body, parent, bone) > 1e-3f * f->body.joints[bone].reach;
}

/* ---- The trunk ---- */

static sinew_bone find_hips(const figure *f)
{
    if (!f->legs.found) {
        return sinew_find_hinted(&f->body, SINEW_NO_BONE, SINEW_BODY_HIPS, SINEW_NO_SIDE);
    }
    sinew_bone hips =
        f->arms.found ? sinew_common_ancestor(&f->body, f->legs.fork, f->arms.fork) : SINEW_NO_BONE;
    hips = hips == SINEW_NO_BONE ? f->legs.fork : hips;

    /* 3ds Max hangs the thighs from the first bone of the spine. */
    sinew_bone parent = sinew_rig_parent(f->body.rig, hips);
    bool parent_is_named = parent != SINEW_NO_BONE &&
                           f->body.joints[parent].hint.part == SINEW_BODY_HIPS &&
                           f->body.joints[hips].hint.part != SINEW_BODY_HIPS;
    return parent_is_named ? parent : hips;
}

static bool leads_to_an_arm(const figure *f, sinew_bone bone)
{
    return sinew_rig_descends(f->body.rig, f->arms.sides[SINEW_LEFT].upper, bone) ||
           sinew_rig_descends(f->body.rig, f->arms.sides[SINEW_RIGHT].upper, bone);
}

/* The branch from between the arms that starts to climb highest. */
static sinew_bone find_neck_by_shape(const figure *f)
{
    const sinew_anatomy_bone *joints = f->body.joints;
    sinew_bone best = SINEW_NO_BONE;
    float highest = joints[f->arms.fork].place.y;
    for (sinew_bone child = joints[f->arms.fork].first_child; child != SINEW_NO_BONE;
         child = joints[child].next_sibling) {
        sinew_bone next = sinew_usable_main_child(&f->body, child);
        float height =
            sinew_max(joints[child].place.y, joints[next == SINEW_NO_BONE ? child : next].place.y);
        if (joints[child].usable && !leads_to_an_arm(f, child) && height > highest) {
            best = child;
            highest = height;
        }
    }
    return best;
}

/* The head is where the neck forks or ends, unless that end is only the crown. */
static sinew_bone find_head_by_shape(const figure *f)
{
    enum { LONGEST_NECK = 3 };
    const sinew_anatomy *body = &f->body;
    sinew_bone head = find_neck_by_shape(f);
    for (int neck = 0; head != SINEW_NO_BONE && neck < LONGEST_NECK; neck++) {
        sinew_bone next = sinew_usable_main_child(body, head);
        if (next == SINEW_NO_BONE ||
            body->joints[body->joints[head].first_child].next_sibling != SINEW_NO_BONE) {
            break;
        }
        float last_step = sinew_distance_between(body, sinew_rig_parent(body->rig, head), head);
        if (neck > 0 && body->joints[next].first_child == SINEW_NO_BONE &&
            sinew_distance_between(body, head, next) > 1.3f * last_step) {
            break;
        }
        head = next;
    }
    return head;
}

static sinew_bone find_head(const figure *f)
{
    sinew_bone head = sinew_find_hinted(&f->body, f->hips, SINEW_BODY_HEAD, SINEW_NO_SIDE);
    return head == SINEW_NO_BONE && f->arms.found ? find_head_by_shape(f) : head;
}

static float cosine_between(const figure *f, sinew_bone from_a, sinew_bone to_a, sinew_bone from_b,
                            sinew_bone to_b)
{
    return sinew_vec3_dot(sinew_vec3_unit(sinew_offset_between(&f->body, from_a, to_a)),
                          sinew_vec3_unit(sinew_offset_between(&f->body, from_b, to_b)));
}

/* Named limbs are believed unless it stands on all fours. Unnamed ones must make a whole, upright
 * figure. */
static bool is_humanoid(const figure *f)
{
    const sinew_guessed_limb *leg = f->legs.sides, *arm = f->arms.sides;
    if (!f->legs.found) {
        return f->arms.found ||
               (is_below(f, f->head, f->hips) &&
                sinew_vec3_unit(sinew_offset_between(&f->body, f->hips, f->head)).y > 0.7f);
    }
    sinew_bone top = f->arms.found ? f->arms.fork : f->head;
    if (top == SINEW_NO_BONE) {
        return f->legs.by_name;
    }
    float bend = cosine_between(f, f->hips, top, leg->upper, leg->end);
    bool upright = bend < -0.7f;
    if (!f->arms.found) {
        return upright && f->legs.by_name;
    }
    if (!f->legs.by_name || !f->arms.by_name) {
        return upright && f->head != SINEW_NO_BONE;
    }
    return upright || bend > 0.7f ||
           sinew_vec3_unit(sinew_offset_between(&f->body, f->hips, top)).y > 0.7f ||
           cosine_between(f, arm->upper, arm->end, leg->upper, leg->end) < 0.7f;
}

static bool is_neck(const figure *f, sinew_bone bone)
{
    return f->body.joints[bone].hint.part == SINEW_BODY_NECK ||
           (f->arms.found && is_below(f, bone, f->arms.fork));
}

/* Lists the bones of the neck or of the torso from the top down, and returns their number. Those
 * that repeat a joint count only if there would be too few for a neck, or a spine and a chest. */
static size_t list_spine(const figure *f, bool neck, bool with_repeats, sinew_bone *bones)
{
    size_t count = 0;
    sinew_bone top =
        f->head != SINEW_NO_BONE ? sinew_usable_parent(&f->body, f->head) : f->arms.fork;
    for (sinew_bone bone = top; is_below(f, bone, f->hips);
         bone = sinew_usable_parent(&f->body, bone)) {
        if (is_neck(f, bone) == neck && (with_repeats || has_own_place(f, bone))) {
            bones[count++] = bone;
        }
    }
    return count >= (neck ? 1U : 2U) || with_repeats ? count : list_spine(f, neck, true, bones);
}

/* bones has room for the whole rig. */
static void assign_trunk(figure *f, sinew_bone *bones)
{
    assign(f, SINEW_NO_SIDE, "Hips", f->hips);
    assign(f, SINEW_NO_SIDE, "Head", f->head);
    size_t count = list_spine(f, true, false, bones);
    if (count > 0) {
        assign(f, SINEW_NO_SIDE, "Neck", bones[count - 1]);
    }
    count = list_spine(f, false, false, bones);
    if (count > 0) {
        assign(f, SINEW_NO_SIDE, "Spine", bones[count - 1]);
        assign(f, SINEW_NO_SIDE, "Chest", bones[(count - 1) / 2]);
        assign(f, SINEW_NO_SIDE, "UpperChest", bones[0]);
    }
    if (f->head != SINEW_NO_BONE) {
        const sinew_anatomy *body = &f->body;
        assign(f, SINEW_NO_SIDE, "Jaw",
               sinew_find_hinted(body, f->head, SINEW_BODY_JAW, SINEW_NO_SIDE));
        assign(f, SINEW_LEFT, "Eye", sinew_find_hinted(body, f->head, SINEW_BODY_EYE, SINEW_LEFT));
        assign(f, SINEW_RIGHT, "Eye",
               sinew_find_hinted(body, f->head, SINEW_BODY_EYE, SINEW_RIGHT));
    }
}

/* ---- The limbs ---- */

/* A finger of one bone is a stand-in for them all, and is left alone. */
static void assign_finger(figure *f, sinew_side side, sinew_body_part part, const char *first_role)
{
    const sinew_anatomy *body = &f->body;
    sinew_bone bone = sinew_find_hinted(body, f->arms.sides[side].end, part, side);
    if (sinew_usable_main_child(body, bone) == SINEW_NO_BONE) {
        return;
    }
    for (int role = find_role(side, first_role); role >= 0 && bone != SINEW_NO_BONE;
         role = sinew_humanoid_roles()[role].next) {
        assign_role(f, role, bone);
        bone = sinew_usable_main_child(body, bone);
    }
}

static void assign_arm(figure *f, sinew_side side)
{
    const sinew_guessed_limb *arm = &f->arms.sides[side];
    sinew_bone shoulder = sinew_usable_parent(&f->body, arm->upper);
    if (is_below(f, shoulder, f->arms.fork) ||
        (shoulder != SINEW_NO_BONE && f->body.joints[shoulder].hint.side == side)) {
        assign(f, side, "Shoulder", shoulder);
    }
    assign(f, side, "UpperArm", arm->upper);
    assign(f, side, "LowerArm", arm->lower);
    assign(f, side, "Hand", arm->end);
    assign_finger(f, side, SINEW_BODY_THUMB, "ThumbMetacarpal");
    assign_finger(f, side, SINEW_BODY_INDEX, "IndexProximal");
    assign_finger(f, side, SINEW_BODY_MIDDLE, "MiddleProximal");
    assign_finger(f, side, SINEW_BODY_RING, "RingProximal");
    assign_finger(f, side, SINEW_BODY_LITTLE, "LittleProximal");
}

static void assign_leg(figure *f, sinew_side side)
{
    const sinew_guessed_limb *leg = &f->legs.sides[side];
    sinew_bone toes = sinew_find_hinted(&f->body, leg->end, SINEW_BODY_TOES, side);
    assign(f, side, "UpperLeg", leg->upper);
    assign(f, side, "LowerLeg", leg->lower);
    assign(f, side, "Foot", leg->end);
    assign(f, side, "Toes",
           toes != SINEW_NO_BONE ? toes : sinew_usable_main_child(&f->body, leg->end));
}

bool sinew_guess_humanoid(sinew_reader *reader, const sinew_rig *rig, sinew_bone *roles)
{
    memset(roles, SINEW_NO_BONE, SINEW_HUMANOID_ROLES * sizeof *roles);
    figure f = {.body = sinew_anatomy_of(reader, rig), .roles = roles};
    sinew_bone *spine = sinew_reader_allocate(reader, sinew_rig_bone_count(rig), sizeof *spine);
    if (!f.body.joints || !spine) {
        return false;
    }
    f.legs = sinew_guess_legs(&f.body);
    f.arms = sinew_guess_arms(&f.body, &f.legs);
    f.hips = find_hips(&f);
    f.head = find_head(&f);
    if (!is_humanoid(&f)) {
        return false;
    }
    for (sinew_side side = SINEW_LEFT; side <= SINEW_RIGHT; side++) {
        if (f.legs.sides[side].end != SINEW_NO_BONE) {
            assign_leg(&f, side);
        }
        if (f.arms.sides[side].end != SINEW_NO_BONE) {
            assign_arm(&f, side);
        }
    }
    assign_trunk(&f, spine);
    return true;
}
