/* Which bones swing, and how: VRM 0.x's secondaryAnimation, and VRMC_springBone with its limits. */

#include "base/json_build.h"
#include "formats/vrm.h"
#include "formats/vrm_chains.h"

#include <sinew/math.h>

static const sinew_vec3 down = {0, -1, 0};

/* The most that spring_chain takes, in metres and m/s. */
static const float largest_radius = 1e3f, largest_pull = 1e4f;

/* The file's spring extension. One of VRM 1.0 wins over one of VRM 0.x. */
static sinew_field find_extension(const sinew_gltf *gltf, bool *old)
{
    sinew_field extension = sinew_member(&gltf->top, "extensions.VRMC_springBone");
    *old = !sinew_given(extension);
    return *old ? sinew_member(&gltf->top, "extensions.VRM.secondaryAnimation") : extension;
}

static sinew_field springs_of(const sinew_field *extension, bool old)
{
    return sinew_member(extension, old ? "boneGroups" : "springs");
}

void sinew_vrm_include_springs(sinew_gltf *gltf)
{
    bool old;
    sinew_field extension = find_extension(gltf, &old);
    sinew_field list = springs_of(&extension, old);
    for (sinew_field spring = sinew_first_item(&list); spring.json; spring = sinew_next(spring)) {
        sinew_field joints = sinew_member(&spring, old ? "bones" : "joints");
        for (sinew_field joint = sinew_first_item(&joints); joint.json; joint = sinew_next(joint)) {
            sinew_gltf_include(gltf, old ? joint : sinew_member(&joint, "node"));
        }
    }
    for (size_t rank = 0; old && rank < gltf->node_count; rank++) {
        sinew_gltf_node *node = &gltf->nodes[gltf->order[rank]];
        if (node->parent != SINEW_NO_NODE && gltf->nodes[node->parent].in_rig) {
            node->in_rig = true;
        }
    }
    for (sinew_field spring = sinew_first_item(&list); spring.json; spring = sinew_next(spring)) {
        sinew_gltf_include(gltf, sinew_member(&spring, "center"));
    }
    sinew_vrm_include_colliders(gltf, &extension, old);
}

/* The specification has larger angles mean the largest, so they get no warning. */
static float as_degrees(sinew_field radians, float largest)
{
    double angle = (double)sinew_vrm_clamped(radians, 0, 0, INFINITY);
    return sinew_min((float)sinew_round_digits(angle / (double)SINEW_RADIANS_PER_DEGREE, 6),
                     largest);
}

/* Early drafts call pitch and yaw theta and phi. */
static sinew_field renamed(const sinew_field *object, const char *key, const char *draft_key)
{
    sinew_field draft = sinew_member(object, draft_key);
    return sinew_given(draft) ? draft : sinew_required(object, key);
}

static void read_limit(sinew_field limits, sinew_vrm_physics *physics)
{
    static const char *const shapes[] = {[SINEW_LIMIT_CONE] = "cone",
                                         [SINEW_LIMIT_HINGE] = "hinge",
                                         [SINEW_LIMIT_SPHERICAL] = "spherical"};
    for (int32_t shape = SINEW_LIMIT_CONE; shape <= SINEW_LIMIT_SPHERICAL; shape++) {
        sinew_field limit = sinew_member(&limits, shapes[shape]);
        if (!sinew_given(limit)) {
            continue;
        }
        physics->limit = shape;
        physics->limit_rotation = sinew_as_rotation(sinew_member(&limit, "rotation"));
        if (shape == SINEW_LIMIT_SPHERICAL) {
            physics->pitch = as_degrees(renamed(&limit, "pitch", "theta"), 180);
            physics->yaw = as_degrees(renamed(&limit, "yaw", "phi"), 90);
        } else {
            physics->angle = as_degrees(sinew_required(&limit, "angle"), 180);
        }
        return;
    }
}

/* VRM multiplies its power by a vector of any length, where we take a direction. */
static void read_gravity(const sinew_field *joint, double unit, sinew_vrm_physics *physics)
{
    sinew_field given = sinew_member(joint, "gravityDir");
    sinew_vec3 direction = sinew_vrm_vector(given, down);
    float power =
        sinew_vrm_clamped(sinew_member(joint, "gravityPower"), 0, -largest_pull, largest_pull);
    float length = sinew_vec3_length(direction);
    if (sinew_vec3_is_zero(sinew_vec3_unit(direction))) {
        if (power != 0) {
            sinew_field_warn(given, "it is zero, so there is no gravity");
        }
        power = 0;
    } else if (fabsf(length - 1) > 1e-4f) {
        power *= length;
        direction = sinew_vec3_unit(direction);
    }
    physics->gravity = sinew_length_in_metres(power, unit);
    physics->gravity_direction = power == 0 ? down : direction;
}

static sinew_vrm_physics read_physics(const sinew_field *joint, double unit, bool old)
{
    sinew_field misspelt = sinew_member(joint, "stiffiness"); /* As VRM 0.x specifies it. */
    sinew_field stiffness = sinew_given(misspelt) ? misspelt : sinew_member(joint, "stiffness");
    sinew_vrm_physics physics = {0};
    physics.radius = sinew_length_in_metres(
        sinew_vrm_clamped(sinew_member(joint, "hitRadius"), 0, 0, largest_radius), unit);
    physics.stiffness =
        sinew_length_in_metres(sinew_vrm_clamped(stiffness, 1, 0, largest_pull), unit);
    physics.drag = sinew_vrm_clamped(sinew_member(joint, "dragForce"), old ? 0.4f : 0.5f, 0, 1);
    read_gravity(joint, unit, &physics);
    read_limit(sinew_member(joint, "extensions.VRMC_springBone_limit.limit"), &physics);
    return physics;
}

static void claim(sinew_vrm_joint *joint, sinew_field given, sinew_vrm_joint wanted)
{
    if (joint->spring) {
        sinew_field_warn(given, "its node is already in a spring, so it is left out of this one");
    } else {
        *joint = wanted;
    }
}

static void read_old_roots(const sinew_gltf *gltf, const sinew_field *group,
                           const sinew_vrm_spring *spring, sinew_vrm_joint *joints)
{
    sinew_vrm_joint joint = {spring, SINEW_NO_BONE, read_physics(group, gltf->model->unit, true)};
    sinew_field roots = sinew_member(group, "bones");
    for (sinew_field root = sinew_first_item(&roots); root.json; root = sinew_next(root)) {
        sinew_bone bone = sinew_gltf_bone_at(gltf, root);
        if (bone != SINEW_NO_BONE) {
            claim(&joints[bone], root, joint);
        }
    }
}

/* In VRM 0.x all that hangs below a root swings, each node toward its first child. */
static void spread_from_roots(const sinew_gltf *gltf, sinew_vrm_joint *joints)
{
    for (size_t rank = 0; rank < gltf->node_count; rank++) {
        const sinew_gltf_node *node = &gltf->nodes[gltf->order[rank]];
        if (node->bone == SINEW_NO_BONE) {
            continue;
        }
        sinew_vrm_joint *joint = &joints[node->bone];
        if (!joint->spring && node->parent != SINEW_NO_NODE) {
            *joint = joints[gltf->nodes[node->parent].bone];
        }
        joint->tail = node->first_child == SINEW_NO_NODE ? SINEW_NO_BONE
                                                         : gltf->nodes[node->first_child].bone;
    }
}

/* In VRM 1.0 each listed node swings toward the next, so the last is only a tail. */
static void read_joints(const sinew_gltf *gltf, const sinew_field *given,
                        const sinew_vrm_spring *spring, sinew_vrm_joint *joints)
{
    sinew_field list = sinew_member(given, "joints"), head = {0};
    sinew_bone bone = SINEW_NO_BONE;
    for (sinew_field item = sinew_first_item(&list); item.json; item = sinew_next(item)) {
        sinew_bone tail = sinew_gltf_bone_at(gltf, sinew_member(&item, "node"));
        if (tail == SINEW_NO_BONE) {
            continue;
        }
        if (head.json && tail != bone && sinew_rig_descends(gltf->model->rig, tail, bone)) {
            sinew_vrm_physics physics = read_physics(&head, gltf->model->unit, false);
            claim(&joints[bone], head, (sinew_vrm_joint){spring, tail, physics});
        } else if (head.json) {
            sinew_field_warn(head, "the next joint does not hang below it, so it is left out");
        }
        head = item;
        bone = tail;
    }
}

void sinew_vrm_read_springs(const sinew_gltf *gltf)
{
    bool old;
    sinew_field extension = find_extension(gltf, &old);
    sinew_field list = springs_of(&extension, old);
    sinew_vrm_colliders colliders = sinew_vrm_read_colliders(gltf, &extension, old);
    sinew_vrm_spring *springs =
        sinew_reader_allocate(gltf->reader, sinew_as_count(list), sizeof *springs);
    sinew_vrm_joint *joints =
        sinew_reader_allocate(gltf->reader, gltf->model->bone_count, sizeof *joints);
    for (sinew_field item = sinew_first_item(&list); item.json; item = sinew_next(item)) {
        sinew_vrm_spring *spring = &springs[item.index];
        spring->centre = sinew_gltf_bone_at(gltf, sinew_member(&item, "center"));
        spring->colliders =
            sinew_vrm_colliders_of(&colliders, sinew_member(&item, "colliderGroups"));
        if (old) {
            read_old_roots(gltf, &item, spring, joints);
        } else {
            read_joints(gltf, &item, spring, joints);
        }
    }
    if (joints && old) {
        spread_from_roots(gltf, joints);
    }
    if (joints) {
        sinew_vrm_write_chains(gltf, joints, colliders.list);
    }
    json_decref(colliders.list);
}
