#include "model/body_fit.h"

#include "base/json_build.h"

#include <sinew/math.h>

#include <stdio.h>

/* Sizes below are shares of the figure's height. */
typedef struct fitter {
    const sinew_rig *rig;
    sinew_body *body;
    float height;
    sinew_vec3 up;
} fitter;

static sinew_bone bone_of(const fitter *fit, const char *side, const char *name)
{
    char role[64];
    snprintf(role, sizeof role, "%s%s", side, name);
    return sinew_rig_role_bone(fit->rig, sinew_humanoid_find(role));
}

static sinew_bone either(sinew_bone first, sinew_bone second)
{
    return first != SINEW_NO_BONE ? first : second;
}

static sinew_vec3 position_of(const fitter *fit, sinew_bone bone)
{
    return sinew_rig_rest_in_skeleton(fit->rig)[bone].origin;
}

static sinew_vec3 offset_between(const fitter *fit, sinew_bone from, sinew_bone to)
{
    if (from == SINEW_NO_BONE || to == SINEW_NO_BONE) {
        return (sinew_vec3){0};
    }
    return sinew_vec3_sub(position_of(fit, to), position_of(fit, from));
}

float sinew_round_length(float length, float height)
{
    float steps = height > 0.5f ? 1e3f : 1e6f;
    return roundf(length * steps) / steps;
}

static sinew_vec3 along_bone(const fitter *fit, sinew_bone bone, sinew_vec3 offset)
{
    sinew_affine axes = sinew_affine_rigid(&sinew_rig_rest_in_skeleton(fit->rig)[bone]);
    sinew_vec3 local = sinew_affine_unrotate(&axes, offset);
    return (sinew_vec3){sinew_round_length(local.x, fit->height),
                        sinew_round_length(local.y, fit->height),
                        sinew_round_length(local.z, fit->height)};
}

/* from and to are offsets from the bone, along the skeleton's axes. */
static void add_capsule(const fitter *fit, const char *side, const char *name, sinew_bone bone,
                        sinew_vec3 from, sinew_vec3 to, float radius)
{
    if (bone == SINEW_NO_BONE) {
        return;
    }
    sinew_body_capsule *capsule = &fit->body->capsules[fit->body->count++];
    *capsule =
        (sinew_body_capsule){"", bone, along_bone(fit, bone, from), along_bone(fit, bone, to),
                             sinew_round_length(radius * fit->height, fit->height)};
    snprintf(capsule->name, sizeof capsule->name, "%s%s", side, name);
}

static sinew_vec3 along(const fitter *fit, sinew_vec3 direction, float share)
{
    return sinew_vec3_scale(sinew_vec3_unit(direction), share * fit->height);
}

/* A cartoon's head is far larger than a person's, which shows in how high its bones reach. */
static void fit_head(const fitter *fit, sinew_bone head)
{
    size_t count;
    const sinew_bone *bones = sinew_rig_subtree(fit->rig, head, &count);
    float crown = 0;
    for (size_t i = 0; i < count; i++) {
        crown = sinew_max(
            crown, sinew_vec3_dot(offset_between(fit, head, bones[i]), sinew_vec3_unit(fit->up)));
    }
    float size = sinew_clamp(crown / fit->height, 0.12f, 0.5f);
    add_capsule(fit, "", "head", head, along(fit, fit->up, 0.35f * size),
                along(fit, fit->up, 0.52f * size), 0.48f * size);
}

static void fit_trunk(const fitter *fit, sinew_bone hips, sinew_bone head)
{
    const float girth = 0.08f;

    /* The chest stops short of the neck, so that it takes no shot that was meant for the head. */
    sinew_bone belly = either(bone_of(fit, "", "Spine"), hips);
    sinew_bone chest =
        either(bone_of(fit, "", "Chest"), either(bone_of(fit, "", "UpperChest"), belly));
    sinew_vec3 torso = offset_between(fit, hips, either(bone_of(fit, "", "Neck"), head));
    torso = sinew_vec3_sub(torso, along(fit, torso, girth));
    sinew_vec3 from_chest = offset_between(fit, chest, hips),
               from_belly = offset_between(fit, belly, hips);
    add_capsule(fit, "", "chest", chest, sinew_vec3_add_scaled(from_chest, torso, 0.6f),
                sinew_vec3_add(from_chest, torso), girth);
    add_capsule(fit, "", "belly", belly, from_belly, sinew_vec3_add_scaled(from_belly, torso, 0.4f),
                0.075f);
}

static void fit_side(const fitter *fit, const char *side, const char *prefix)
{
    static const sinew_vec3 joint = {0, 0, 0};
    static const struct {
        const char *name, *role, *next;
        float radius;
    } segments[] = {
        {"upper_arm", "UpperArm", "LowerArm", 0.03f},
        {"lower_arm", "LowerArm", "Hand", 0.025f},
        {"upper_leg", "UpperLeg", "LowerLeg", 0.045f},
        {"lower_leg", "LowerLeg", "Foot", 0.033f},
    };
    for (size_t i = 0; i < SINEW_COUNT(segments); i++) {
        sinew_bone bone = bone_of(fit, side, segments[i].role);
        add_capsule(fit, prefix, segments[i].name, bone, joint,
                    offset_between(fit, bone, bone_of(fit, side, segments[i].next)),
                    segments[i].radius);
    }
    sinew_bone hand = bone_of(fit, side, "Hand"), foot = bone_of(fit, side, "Foot");
    sinew_vec3 forearm = offset_between(fit, bone_of(fit, side, "LowerArm"), hand);
    add_capsule(fit, prefix, "hand", hand, along(fit, forearm, 0.025f), along(fit, forearm, 0.07f),
                0.025f);
    sinew_bone toes = bone_of(fit, side, "Toes");
    sinew_vec3 forward = sinew_quat_rotate(sinew_rig_facing(fit->rig), (sinew_vec3){0, 0, 1});
    add_capsule(fit, prefix, "foot", foot, joint,
                toes != SINEW_NO_BONE ? offset_between(fit, foot, toes)
                                      : along(fit, forward, 0.08f),
                0.028f);
}

sinew_body sinew_fit_body(const sinew_rig *rig)
{
    /* A leg from hip to ankle, and the trunk from hips to head, make this much of a person. */
    const float measured_share = 0.83f;
    sinew_body body = {0};
    fitter fit = {rig, &body};
    sinew_bone hips = bone_of(&fit, "", "Hips"), head = bone_of(&fit, "", "Head");
    sinew_bone knee = bone_of(&fit, "Left", "LowerLeg");
    float leg = sinew_vec3_length(offset_between(&fit, bone_of(&fit, "Left", "UpperLeg"), knee)) +
                sinew_vec3_length(offset_between(&fit, knee, bone_of(&fit, "Left", "Foot")));
    fit.up = offset_between(&fit, hips, head);
    if (leg == 0 || sinew_vec3_is_zero(fit.up)) {
        return body;
    }
    body.height = fit.height = (leg + sinew_vec3_length(fit.up)) / measured_share;
    fit_head(&fit, head);
    fit_trunk(&fit, hips, head);
    fit_side(&fit, "Left", "left_");
    fit_side(&fit, "Right", "right_");
    return body;
}

/* These close the ends of the trunk. The neck reaches down into the chest, which rides on a lower
 * bone. The pelvis is inside the belly until the spine bends and swings that away. */
static void fit_neck_and_pelvis(const sinew_rig *rig, sinew_body *body)
{
    fitter fit = {rig, body, body->height};
    sinew_bone head = bone_of(&fit, "", "Head"), neck = either(bone_of(&fit, "", "Neck"), head);
    sinew_vec3 down = offset_between(&fit, neck, bone_of(&fit, "", "Hips"));
    add_capsule(&fit, "", "neck", neck, along(&fit, down, 0.025f), offset_between(&fit, neck, head),
                0.033f);
    sinew_bone hips = bone_of(&fit, "", "Hips");
    add_capsule(&fit, "", "pelvis", hips, (sinew_vec3){0, 0, 0},
                offset_between(&fit, hips, bone_of(&fit, "", "Spine")), 0.06f);
}

void sinew_fit_hitboxes(sinew_reader *reader, const sinew_rig *rig, json_t *document)
{
    sinew_body body = sinew_fit_body(rig);
    if (body.count == 0) {
        sinew_reader_fail(reader, SINEW_NOT_FOUND, "rig.humanoid",
                          "fitting hitboxes needs a humanoid's hips, head and legs. Name those "
                          "bones in the rig's humanoid map, or list the hitboxes yourself");
        return;
    }
    fit_neck_and_pelvis(rig, &body);
    json_t *list = sinew_put(reader, document, "hitboxes", json_array());
    for (const sinew_body_capsule *at = body.capsules; at < body.capsules + body.count; at++) {
        json_t *hitbox = sinew_append(reader, list, json_object());
        sinew_put_text(reader, hitbox, "name", at->name);
        sinew_put_text(reader, hitbox, "bone", sinew_rig_bone_name(rig, at->bone));
        sinew_put_vector(reader, hitbox, "from", at->from, (sinew_vec3){0});
        sinew_put_vector(reader, hitbox, "to", at->to, (sinew_vec3){0});
        sinew_put_float(reader, hitbox, "radius", at->radius, SINEW_NO_DEFAULT);
    }
}
