/* The trunk's bones all flinch much alike, and so do the neck and the head. Each of those groups is
 * therefore one part here, as is each main bone of a limb. */

#include "modifiers/hit_reaction/spread.h"

#include "modifiers/shared/blow.h"
#include "rig/body.h"
#include "rig/rig.h"

enum { TRUNK, PARTS = SINEW_MOST_SPREAD };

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

/* The bone of the trunk that a hit to another part reaches. */
static sinew_bone trunk_beside(const sinew_rig *rig, int part)
{
    return parts[part].role >= ROLE_LEFT_LEG ? either(rig, ROLE_SPINE, ROLE_HIPS)
                                             : either(rig, ROLE_CHEST, ROLE_SPINE);
}

size_t sinew_spread_hit(const sinew_rig *rig, sinew_pose *pose, sinew_bone bone,
                        const sinew_cue *hit, sinew_struck_bone struck[SINEW_MOST_SPREAD])
{
    struck[0] = (sinew_struck_bone){bone, 1};
    float leg = sinew_body_leg_length((sinew_body){rig, rig->rest_in_skeleton});
    if (!hit->has_point || !(leg > 0)) {
        return 1;
    }
    int own = -1;
    float nearness[PARTS] = {0}, shares[PARTS] = {0};
    for (int part = 0; part < PARTS; part++) {
        sinew_bone first = first_bone(rig, part);
        if (first != SINEW_NO_BONE) {
            sinew_vec3 offset = sinew_vec3_sub(hit->point, sinew_pose_global(pose, first)->origin);
            nearness[part] = sinew_blow_nearness(sinew_vec3_scale(offset, 1 / leg), hit->force,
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
    size_t count = 1;
    for (int part = 0; part < PARTS; part++) {
        shares[part] =
            sinew_max(shares[part], sinew_min(shares[parts[part].parent], nearness[part]));
        sinew_bone reached = part == TRUNK ? trunk_beside(rig, own) : first_bone(rig, part);
        if (part != own && shares[part] > 0 && reached != SINEW_NO_BONE) {
            struck[count++] = (sinew_struck_bone){reached, shares[part]};
        }
    }
    return count;
}
