/* The trunk is one part here, as are the neck with the head, and each main bone of a limb. A part
 * of two bones divides its share between them by the hit's point alone, since hitboxes seldom meet
 * at the joint. */

#include "modifiers/hit_reaction/spread.h"

#include "modifiers/shared/blow.h"
#include "rig/body.h"
#include "rig/rig.h"

enum { TRUNK, NECK, PARTS = SINEW_MOST_SPREAD - 2 };

/* The role at whose joint each part begins, and the earlier part that it hangs from. */
static const struct part {
    int role, parent;
} parts[PARTS] = {
    {ROLE_HIPS, TRUNK},
    {ROLE_NECK, TRUNK},
    {ROLE_LEFT_ARM + ARM_UPPER, TRUNK},
    {ROLE_LEFT_ARM + ARM_LOWER, 2},
    {ROLE_LEFT_ARM + ARM_HAND, 3},
    {ROLE_RIGHT_ARM + ARM_UPPER, TRUNK},
    {ROLE_RIGHT_ARM + ARM_LOWER, 5},
    {ROLE_RIGHT_ARM + ARM_HAND, 6},
    {ROLE_LEFT_LEG + LEG_UPPER, TRUNK},
    {ROLE_LEFT_LEG + LEG_LOWER, 8},
    {ROLE_LEFT_LEG + LEG_FOOT, 9},
    {ROLE_RIGHT_LEG + LEG_UPPER, TRUNK},
    {ROLE_RIGHT_LEG + LEG_LOWER, 11},
    {ROLE_RIGHT_LEG + LEG_FOOT, 12},
};

static sinew_bone either(const sinew_rig *rig, int role, int other)
{
    return rig->role_bones[rig->role_bones[role] != SINEW_NO_BONE ? role : other];
}

static sinew_bone first_bone(const sinew_rig *rig, int part)
{
    int role = parts[part].role;
    return either(rig, role, role == ROLE_NECK ? ROLE_HEAD : role);
}

/* For a person, this is a leg's length. A cartoon's legs are short for its girth. */
static float size_of(const sinew_rig *rig)
{
    sinew_bone hips = rig->role_bones[ROLE_HIPS], head = rig->role_bones[ROLE_HEAD];
    const sinew_affine *rest = rig->rest_in_skeleton;
    float leg = sinew_body_leg_length((sinew_body){rig, rest});
    if (hips == SINEW_NO_BONE || head == SINEW_NO_BONE || !(leg > 0)) {
        return leg;
    }
    return 0.57f * (leg + sinew_vec3_length(sinew_vec3_sub(rest[head].origin, rest[hips].origin)));
}

/* The upper bone takes none of a hit halfway along the lower, and all from as far past the joint.
 */
static float upper_share(sinew_pose *pose, sinew_bone lower, sinew_bone upper, sinew_vec3 point)
{
    sinew_vec3 joint = sinew_pose_global(pose, upper)->origin;
    sinew_vec3 along = sinew_vec3_sub(joint, sinew_pose_global(pose, lower)->origin);
    float past = sinew_vec3_dot(sinew_vec3_sub(point, joint), along) /
                 (sinew_vec3_dot(along, along) + SINEW_TINY_SQUARE);
    float t = past > -0.5f ? sinew_min(past + 0.5f, 1) : 0;
    return t * t * (3 - 2 * t);
}

/* Lists the bones that take a part's share, and returns their number. own is the hit's bone if that
 * is in this part. */
static size_t strike_part(const sinew_rig *rig, sinew_pose *pose, int part, sinew_bone own,
                          sinew_vec3 point, float share, sinew_struck_bone *struck)
{
    sinew_bone lower = part == TRUNK ? either(rig, ROLE_SPINE, ROLE_HIPS) : first_bone(rig, part);
    sinew_bone upper = part == TRUNK  ? rig->role_bones[ROLE_CHEST]
                       : part == NECK ? rig->role_bones[ROLE_HEAD]
                                      : SINEW_NO_BONE;
    if (own != SINEW_NO_BONE && own != lower && own != upper) {
        lower = upper = own;
    }
    if (lower == SINEW_NO_BONE || upper == SINEW_NO_BONE || lower == upper) {
        *struck = (sinew_struck_bone){lower != SINEW_NO_BONE ? lower : upper, share};
        return struck->bone != SINEW_NO_BONE;
    }
    float above = upper_share(pose, lower, upper, point);
    struck[0] = (sinew_struck_bone){lower, share * (1 - above)};
    struck[1] = (sinew_struck_bone){upper, share * above};
    return 2;
}

size_t sinew_spread_hit(const sinew_rig *rig, sinew_pose *pose, sinew_bone bone,
                        const sinew_cue *hit, sinew_struck_bone struck[SINEW_MOST_SPREAD])
{
    struck[0] = (sinew_struck_bone){bone, 1};
    float size = size_of(rig);
    if (!hit->has_point || !(size > 0)) {
        return 1;
    }
    int own = -1;
    float nearness[PARTS] = {0}, shares[PARTS] = {0};
    for (int part = 0; part < PARTS; part++) {
        sinew_bone first = first_bone(rig, part);
        if (first != SINEW_NO_BONE) {
            sinew_vec3 offset = sinew_vec3_sub(hit->point, sinew_pose_global(pose, first)->origin);
            nearness[part] = sinew_blow_nearness(sinew_vec3_scale(offset, 1 / size), hit->force,
                                                 parts[part].role);
            own = sinew_rig_descends(rig, bone, first) ? part : own;
        }
    }
    /* A tail or a weapon is no part of the body that it hangs from. */
    if (own < 0 || sinew_rig_bone_role(rig, bone) < 0) {
        return 1;
    }
    shares[own] = 1;
    for (int part = own; part != TRUNK; part = parts[part].parent) {
        shares[parts[part].parent] = sinew_min(shares[part], nearness[part]);
    }
    size_t count = 0;
    for (int part = 0; part < PARTS; part++) {
        shares[part] =
            sinew_max(shares[part], sinew_min(shares[parts[part].parent], nearness[part]));
        if (shares[part] > 0) {
            count += strike_part(rig, pose, part, part == own ? bone : SINEW_NO_BONE, hit->point,
                                 shares[part], &struck[count]);
        }
    }
    return count;
}
