#include "formats/vrm_colliders.h"

#include "base/json_build.h"
#include "formats/vrm.h"

#include <sinew/math.h>

#include <stdio.h>
#include <string.h>

enum { LEFT_OUT = -1 };

static const sinew_vec3 zero = {0, 0, 0}, up = {0, 1, 0};
static const float largest_radius = 1e4f; /* That spring_chain takes. */

/* A collider in the making. */
typedef struct collider {
    sinew_reader *reader;
    json_t *json;
    const sinew_affine *bone; /* Its rest, in skeleton space. */
    double unit;
} collider;

void sinew_vrm_include_colliders(sinew_gltf *gltf, const sinew_field *extension, bool old)
{
    sinew_field list = sinew_member(extension, old ? "colliderGroups" : "colliders");
    for (sinew_field item = sinew_first_item(&list); item.json; item = sinew_next(item)) {
        sinew_gltf_include(gltf, sinew_member(&item, "node"));
    }
}

/* VRM's offsets scale with their node, and ours do not. An unscaled node's keep their digits. */
static sinew_vec3 without_scale(const collider *made, sinew_vec3 local)
{
    sinew_vec3 offset = sinew_vector_in_metres(local, made->unit);
    sinew_affine axes = sinew_affine_rigid(made->bone);
    sinew_vec3 scaled = sinew_affine_unrotate(&axes, sinew_affine_vector(made->bone, offset));
    float change = sinew_vec3_length(sinew_vec3_sub(scaled, offset));
    return change <= 1e-5f * sinew_vec3_length(offset) ? offset : scaled;
}

/* A normal stays at right angles to its plane, which an uneven scale tilts the other way. */
static sinew_vec3 normal_without_scale(const collider *made, sinew_vec3 normal)
{
    sinew_vec3 across = sinew_vec3_perpendicular(normal);
    sinew_vec3 along = sinew_vec3_cross(normal, across);
    return sinew_vec3_cross(sinew_vec3_unit(without_scale(made, across)),
                            sinew_vec3_unit(without_scale(made, along)));
}

static void place(const collider *made, sinew_vec3 centre, sinew_vec3 axis)
{
    sinew_put_vector(made->reader, made->json, "position_offset", centre, zero);
    sinew_put_rotation(made->reader, made->json, "rotation_offset", sinew_quat_arc(up, axis));
}

/* length is that between a capsule's centres, or 0 for a sphere. */
static void put_round_shape(const collider *made, const sinew_field *given, float length)
{
    float radius = sinew_length_in_metres(
        sinew_vrm_clamped(sinew_member(given, "radius"), 0, 0, largest_radius), made->unit);
    json_t *shape =
        sinew_put(made->reader, made->json, length > 0 ? "capsule" : "sphere", json_object());
    sinew_put_float(made->reader, shape, "radius", radius, SINEW_NO_DEFAULT);
    if (length > 0) {
        sinew_put_float(made->reader, shape, "height", length + 2 * radius, SINEW_NO_DEFAULT);
    }
    if (sinew_as_bool(sinew_member(given, "inside"), false)) {
        sinew_put(made->reader, shape, "inside", json_true());
    }
}

static sinew_vec3 read_offset(const collider *made, const sinew_field *given, const char *key)
{
    return without_scale(made, sinew_vrm_vector(sinew_member(given, key), zero));
}

/* given is a member of a shape object: a sphere, a capsule or a plane. */
static void put_shape(const collider *made, const sinew_field *given)
{
    sinew_vec3 offset = read_offset(made, given, "offset");
    if (strcmp(given->key, "plane") == 0) {
        sinew_vec3 normal = sinew_vrm_vector(sinew_member(given, "normal"), (sinew_vec3){0, 0, 1});
        place(made, offset, normal_without_scale(made, normal));
        sinew_put(made->reader, made->json, "plane", json_object());
        return;
    }
    sinew_vec3 tail =
        strcmp(given->key, "capsule") == 0 ? read_offset(made, given, "tail") : offset;
    sinew_vec3 axis = sinew_vec3_sub(tail, offset);
    place(made, sinew_vec3_add_scaled(offset, axis, 0.5f), axis);
    put_round_shape(made, given, sinew_vec3_length(axis));
}

/* Adds one that has no shape yet, named after its bone and its place in the list. */
static collider add_collider(const sinew_gltf *gltf, json_t *list, sinew_bone bone)
{
    sinew_reader *reader = gltf->reader;
    const sinew_rig *rig = gltf->model->rig;
    if (json_array_size(list) == SINEW_MAX_COLLIDERS) {
        sinew_reader_fail(reader, SINEW_LIMIT, NULL,
                          "the springs are over the limit of %d colliders", SINEW_MAX_COLLIDERS);
    }
    const char *bone_name = sinew_rig_bone_name(rig, bone);
    char name[SINEW_MAX_NAME + 1];
    snprintf(name, sizeof name, "%s_%zu", strlen(bone_name) < 200 ? bone_name : "collider",
             json_array_size(list));
    json_t *json = sinew_append(reader, list, json_object());
    sinew_put_text(reader, json, "name", name);
    sinew_put_text(reader, json, "bone", bone_name);
    return (collider){reader, json, &sinew_rig_rest_in_skeleton(rig)[bone], gltf->model->unit};
}

/* A repeat is taken only while it leaves room for every collider of the list. */
static void add_member(sinew_collider_set *set, const json_t *list, size_t member)
{
    bool has_room = set->count + json_array_size(list) < SINEW_MAX_COLLIDERS;
    if (member < SINEW_MAX_COLLIDERS &&
        (has_room || !memchr(set->members, (int)member, set->count))) {
        set->members[set->count++] = (uint8_t)member;
    }
}

/* An index into a list of count things, or LEFT_OUT. */
static int64_t as_reference(sinew_field field, size_t count)
{
    int64_t index = sinew_as_integer(field, LEFT_OUT, INT32_MAX, LEFT_OUT);
    if (index >= (int64_t)count) {
        sinew_field_warn(field, "is %d, but there are only %zu, so it is left out", (int)index,
                         count);
        return LEFT_OUT;
    }
    return index;
}

/* VRM 0.x has spheres alone, listed in their groups, with z as Unity has it. */
static void read_old_groups(const sinew_gltf *gltf, const sinew_field *groups,
                            sinew_vrm_colliders *colliders)
{
    for (sinew_field group = sinew_first_item(groups); group.json; group = sinew_next(group)) {
        sinew_bone bone = sinew_gltf_bone_at(gltf, sinew_member(&group, "node"));
        sinew_field spheres = sinew_member(&group, "colliders");
        for (sinew_field sphere = sinew_first_item(&spheres); sphere.json && bone != SINEW_NO_BONE;
             sphere = sinew_next(sphere)) {
            add_member(&colliders->groups[group.index], colliders->list,
                       json_array_size(colliders->list));
            collider made = add_collider(gltf, colliders->list, bone);
            sinew_vec3 offset = sinew_vrm_vector(sinew_member(&sphere, "offset"), zero);
            offset.z = -offset.z;
            place(&made, without_scale(&made, offset), up);
            put_round_shape(&made, &sphere, 0);
        }
    }
}

/* Returns its place in the list, or LEFT_OUT. */
static int64_t read_collider(const sinew_gltf *gltf, const sinew_field *given, json_t *list)
{
    static const char *const places[] = {"extensions.VRMC_springBone_extended_collider.shape",
                                         "shape"};
    static const char *const kinds[] = {"sphere", "capsule", "plane"};
    sinew_bone bone = sinew_gltf_bone_at(gltf, sinew_member(given, "node"));
    for (size_t i = 0; i < SINEW_COUNT(places) && bone != SINEW_NO_BONE; i++) {
        sinew_field shapes = sinew_member(given, places[i]);
        for (size_t kind = 0; kind < SINEW_COUNT(kinds); kind++) {
            sinew_field shape = sinew_member(&shapes, kinds[kind]);
            if (sinew_given(shape)) {
                collider made = add_collider(gltf, list, bone);
                put_shape(&made, &shape);
                return (int64_t)json_array_size(list) - 1;
            }
        }
    }
    sinew_field_warn(*given, "it has no node or no shape, so it is left out");
    return LEFT_OUT;
}

static void read_groups(const sinew_gltf *gltf, sinew_field list, const sinew_field *groups,
                        sinew_vrm_colliders *colliders)
{
    size_t count = sinew_as_count(list);
    int64_t *places = sinew_reader_allocate(gltf->reader, count, sizeof *places);
    for (sinew_field item = sinew_first_item(&list); item.json; item = sinew_next(item)) {
        places[item.index] = read_collider(gltf, &item, colliders->list);
    }
    for (sinew_field group = sinew_first_item(groups); group.json; group = sinew_next(group)) {
        sinew_field members = sinew_member(&group, "colliders");
        for (sinew_field item = sinew_first_item(&members); item.json; item = sinew_next(item)) {
            int64_t index = as_reference(item, count);
            if (index != LEFT_OUT && places[index] != LEFT_OUT) {
                add_member(&colliders->groups[group.index], colliders->list, (size_t)places[index]);
            }
        }
    }
}

sinew_vrm_colliders sinew_vrm_read_colliders(const sinew_gltf *gltf, const sinew_field *extension,
                                             bool old)
{
    sinew_field groups = sinew_member(extension, "colliderGroups");
    sinew_vrm_colliders colliders = {.list =
                                         sinew_reader_check_allocation(gltf->reader, json_array()),
                                     .group_count = sinew_as_count(groups)};
    colliders.groups =
        sinew_reader_allocate(gltf->reader, colliders.group_count, sizeof *colliders.groups);
    if (old) {
        read_old_groups(gltf, &groups, &colliders);
    } else {
        read_groups(gltf, sinew_member(extension, "colliders"), &groups, &colliders);
    }
    return colliders;
}

sinew_collider_set sinew_vrm_colliders_of(const sinew_vrm_colliders *colliders, sinew_field groups)
{
    sinew_collider_set set = {0};
    for (sinew_field item = sinew_first_item(&groups); item.json; item = sinew_next(item)) {
        int64_t index = as_reference(item, colliders->group_count);
        for (size_t i = 0; index != LEFT_OUT && i < colliders->groups[index].count; i++) {
            add_member(&set, colliders->list, colliders->groups[index].members[i]);
        }
    }
    return set;
}
