#include "model/anatomy.h"

#include <sinew/math.h>

/* Rigify splits each limb bone in two, and gives both halves its name. */
static bool is_second_half(const sinew_anatomy *body, sinew_bone bone)
{
    sinew_bone parent = sinew_rig_parent(body->rig, bone);
    sinew_body_part part = body->joints[bone].hint.part;
    return part >= SINEW_BODY_UPPER_ARM && part <= SINEW_BODY_LOWER_LEG &&
           parent != SINEW_NO_BONE && body->joints[parent].hint.part == part &&
           !body->joints[parent].hint.is_helper;
}

static void update_parent(const sinew_anatomy *body, sinew_bone bone, sinew_bone parent)
{
    sinew_anatomy_bone *joint = &body->joints[bone], *above = &body->joints[parent];
    joint->next_sibling = above->first_child;
    above->first_child = bone;
    float reach = joint->reach + sinew_distance_between(body, parent, bone);
    bool counts = joint->depth > 0 || (joint->hint.is_tip && !above->hint.is_helper);
    if (counts && reach >= above->reach) {
        above->main_child = bone;
        above->tip = joint->tip;
        above->reach = reach;
        above->depth = joint->depth + above->usable;
    }
}

sinew_anatomy sinew_anatomy_of(sinew_reader *reader, const sinew_rig *rig)
{
    size_t count = sinew_rig_bone_count(rig);
    sinew_anatomy body = {rig, sinew_reader_allocate(reader, count, sizeof *body.joints)};
    for (size_t rank = 0; body.joints && rank < count; rank++) {
        sinew_bone bone = sinew_rig_order(rig)[rank];
        sinew_anatomy_bone *joint = &body.joints[bone];
        joint->hint = sinew_hint_from_name(sinew_rig_bone_name(rig, bone));
        joint->usable =
            !joint->hint.is_helper && !joint->hint.is_tip && !is_second_half(&body, bone);
        joint->place = sinew_rig_rest_in_skeleton(rig)[bone].origin;
        joint->first_child = joint->next_sibling = joint->main_child = SINEW_NO_BONE;
        joint->tip = bone;
        joint->depth = joint->usable;
    }
    for (size_t rank = count; body.joints && rank-- > 0;) {
        sinew_bone bone = sinew_rig_order(rig)[rank], parent = sinew_rig_parent(rig, bone);
        if (parent != SINEW_NO_BONE) {
            update_parent(&body, bone, parent);
        }
    }
    return body;
}

sinew_bone sinew_usable_parent(const sinew_anatomy *body, sinew_bone bone)
{
    while (bone != SINEW_NO_BONE) {
        bone = sinew_rig_parent(body->rig, bone);
        if (bone != SINEW_NO_BONE && body->joints[bone].usable) {
            break;
        }
    }
    return bone;
}

sinew_bone sinew_usable_main_child(const sinew_anatomy *body, sinew_bone bone)
{
    while (bone != SINEW_NO_BONE) {
        bone = body->joints[bone].main_child;
        if (bone != SINEW_NO_BONE && body->joints[bone].usable) {
            break;
        }
    }
    return bone;
}

sinew_bone sinew_common_ancestor(const sinew_anatomy *body, sinew_bone a, sinew_bone b)
{
    while (a != SINEW_NO_BONE && !sinew_rig_descends(body->rig, b, a)) {
        a = sinew_rig_parent(body->rig, a);
    }
    return a;
}

sinew_bone sinew_find_hinted(const sinew_anatomy *body, sinew_bone top, sinew_body_part part,
                             sinew_side side)
{
    size_t count = sinew_rig_bone_count(body->rig);
    const sinew_bone *bones = top == SINEW_NO_BONE ? sinew_rig_order(body->rig)
                                                   : sinew_rig_subtree(body->rig, top, &count);
    for (size_t i = 0; i < count; i++) {
        const sinew_anatomy_bone *joint = &body->joints[bones[i]];
        if (joint->usable && joint->hint.part == part && joint->hint.side == side) {
            return bones[i];
        }
    }
    return SINEW_NO_BONE;
}

sinew_vec3 sinew_offset_between(const sinew_anatomy *body, sinew_bone from, sinew_bone to)
{
    return sinew_vec3_sub(body->joints[to].place, body->joints[from].place);
}

float sinew_distance_between(const sinew_anatomy *body, sinew_bone from, sinew_bone to)
{
    return sinew_vec3_length(sinew_offset_between(body, from, to));
}
