#include "formats/vrm_chains.h"

#include "base/json_build.h"
#include "formats/vrm.h"

#include <sinew/math.h>

#include <string.h>

static const float leaf_length = 0.07f;

/* spring_chain's defaults for a chain, and for one joint of it. */
static const sinew_vrm_physics chain_defaults = {0.02f, 1, 0.4f, 0, {0, -1, 0}};
static const sinew_vrm_physics joint_defaults = {0.1f, 1, 0, 0, {0, -1, 0}};

typedef struct chain_writer {
    sinew_reader *reader;
    const sinew_model *model;
    const sinew_vrm_joint *joints;
    json_t *colliders;
} chain_writer;

static bool tail_is_child(const chain_writer *writer, sinew_bone bone)
{
    sinew_bone tail = writer->joints[bone].tail;
    return tail != SINEW_NO_BONE && sinew_rig_parent(writer->model->rig, tail) == bone;
}

/* The joint that follows this one in its chain, or SINEW_NO_BONE. */
static sinew_bone next_joint(const chain_writer *writer, sinew_bone bone)
{
    const sinew_vrm_joint *joint = &writer->joints[bone];
    bool goes_on = joint->spring && tail_is_child(writer, bone) &&
                   writer->joints[joint->tail].spring == joint->spring;
    return goes_on ? joint->tail : SINEW_NO_BONE;
}

static void put_bone(const chain_writer *writer, json_t *object, const char *key, sinew_bone bone)
{
    sinew_put_text(writer->reader, object, key, sinew_rig_bone_name(writer->model->rig, bone));
}

static void put_physics(sinew_reader *reader, json_t *object, const sinew_vrm_physics *physics,
                        const sinew_vrm_physics *defaults)
{
    sinew_put_float(reader, object, "radius", physics->radius, defaults->radius);
    sinew_put_float(reader, object, "stiffness", physics->stiffness, defaults->stiffness);
    sinew_put_float(reader, object, "drag", physics->drag, defaults->drag);
    sinew_put_float(reader, object, "gravity", physics->gravity, defaults->gravity);
    sinew_put_vector(reader, object, "gravity_direction", physics->gravity_direction,
                     defaults->gravity_direction);
    if (physics->limit == SINEW_LIMIT_NONE) {
        return;
    }
    json_t *limit = sinew_put(reader, object, "limit", json_object());
    sinew_put_choice(reader, limit, "shape", SINEW_LIMIT_NAMES, physics->limit);
    if (physics->limit == SINEW_LIMIT_SPHERICAL) {
        sinew_put_float(reader, limit, "pitch", physics->pitch, SINEW_NO_DEFAULT);
        sinew_put_float(reader, limit, "yaw", physics->yaw, SINEW_NO_DEFAULT);
    } else {
        sinew_put_float(reader, limit, "angle", physics->angle, SINEW_NO_DEFAULT);
    }
    sinew_put_rotation(reader, limit, "rotation", physics->limit_rotation);
}

/* A last joint whose tail is no child of it ends the chain itself, and reaches out to that tail. */
static void put_end(const chain_writer *writer, json_t *chain, sinew_bone last)
{
    sinew_bone tail = writer->joints[last].tail;
    if (tail_is_child(writer, last)) {
        put_bone(writer, chain, "end_bone", tail);
        return;
    }
    put_bone(writer, chain, "end_bone", last);
    sinew_put(writer->reader, chain, "extend_end_bone", json_true());

    const sinew_rig *rig = writer->model->rig;
    const sinew_affine *rests = sinew_rig_rest_in_skeleton(rig);
    float length;
    if (tail == SINEW_NO_BONE) {
        const sinew_transform *own = &sinew_rig_rest(rig)[last];
        sinew_vec3 main_child =
            sinew_vec3_unit(sinew_quat_unrotate(own->rotation, own->translation));
        float scale = sinew_vec3_length(sinew_affine_vector(&rests[last], main_child));
        length = sinew_length_in_metres(leaf_length, writer->model->unit) *
                 (float)sinew_round_digits((double)scale, 5);
    } else {
        sinew_affine into_bone = sinew_affine_identity();
        sinew_affine_invert(&rests[last], &into_bone);
        sinew_vec3 reach = sinew_vec3_sub(rests[tail].origin, rests[last].origin);
        sinew_vec3 direction = sinew_vec3_unit(sinew_affine_vector(&into_bone, reach));
        length = sinew_vec3_length(reach);
        if (!sinew_vec3_is_zero(direction)) {
            sinew_put_text(writer->reader, chain, "end_bone_direction", "custom");
            sinew_put_vector(writer->reader, chain, "end_bone_vector", direction, (sinew_vec3){0});
        }
    }
    sinew_put_float(writer->reader, chain, "end_bone_length", length, 0);
}

static void put_collider_names(const chain_writer *writer, json_t *chain,
                               const sinew_collider_set *set)
{
    bool all_in_order = set->count == json_array_size(writer->colliders);
    for (size_t i = 0; i < set->count; i++) {
        all_in_order = all_in_order && set->members[i] == i;
    }
    if (all_in_order) {
        return;
    }
    json_t *names = sinew_put(writer->reader, chain, "colliders", json_array());
    for (size_t i = 0; i < set->count; i++) {
        json_t *name = json_object_get(json_array_get(writer->colliders, set->members[i]), "name");
        sinew_append(writer->reader, names, json_incref(name));
    }
}

static void put_chain(const chain_writer *writer, json_t *chain, sinew_bone root)
{
    sinew_reader *reader = writer->reader;
    const sinew_vrm_joint *first = &writer->joints[root];
    sinew_bone last = root;
    bool alike = true;
    for (sinew_bone bone = root; bone != SINEW_NO_BONE; bone = next_joint(writer, bone)) {
        alike = alike &&
                memcmp(&writer->joints[bone].physics, &first->physics, sizeof first->physics) == 0;
        last = bone;
    }
    put_bone(writer, chain, "root_bone", root);
    put_end(writer, chain, last);
    if (first->spring->centre != SINEW_NO_BONE) {
        sinew_put_text(reader, chain, "center_from", "bone");
        put_bone(writer, chain, "center_bone", first->spring->centre);
    }
    sinew_put_text(reader, chain, "stiffness_toward", "rest");
    put_collider_names(writer, chain, &first->spring->colliders);
    if (alike) {
        put_physics(reader, chain, &first->physics, &chain_defaults);
        return;
    }
    sinew_put(reader, chain, "individual_config", json_true());
    json_t *list = sinew_put(reader, chain, "joints", json_array());
    for (sinew_bone bone = root; bone != SINEW_NO_BONE; bone = next_joint(writer, bone)) {
        put_physics(reader, sinew_append(reader, list, json_object()),
                    &writer->joints[bone].physics, &joint_defaults);
    }
}

void sinew_vrm_write_chains(const sinew_gltf *gltf, const sinew_vrm_joint *joints,
                            json_t *colliders)
{
    sinew_reader *reader = gltf->reader;
    const sinew_rig *rig = gltf->model->rig;
    chain_writer writer = {reader, gltf->model, joints, colliders};
    json_t *settings = NULL, *chains = NULL;
    for (size_t rank = 0; rank < sinew_rig_bone_count(rig) && sinew_reader_ok(reader); rank++) {
        sinew_bone bone = sinew_rig_order(rig)[rank], parent = sinew_rig_parent(rig, bone);
        if (!joints[bone].spring ||
            (parent != SINEW_NO_BONE && next_joint(&writer, parent) == bone)) {
            continue;
        }
        if (!settings) {
            settings = sinew_vrm_add_modifier(gltf, "springs", "spring_chain");
            chains = sinew_put(reader, settings, "chains", json_array());
        }
        put_chain(&writer, sinew_append(reader, chains, json_object()), bone);
    }
    if (settings && json_array_size(colliders) > 0) {
        sinew_put(reader, settings, "colliders", json_incref(colliders));
    }
}
