#include "formats/gltf.h"

#include "formats/gltf_animation.h"
#include "formats/gltf_extension.h"
#include "formats/vrm.h"
#include "model/unit_guess.h"

#include <sinew/math.h>

#include <stdio.h>

static int32_t as_index(sinew_field field, const char *key, size_t count, int32_t least)
{
    int64_t index = sinew_as_integer(field, least, INT32_MAX, -1);
    if (index >= (int64_t)count) {
        sinew_field_fail(field, SINEW_NOT_FOUND, "is %d, but the file has %zu %s", (int)index,
                         count, key);
        return -1;
    }
    return (int32_t)index;
}

sinew_field sinew_gltf_follow(const sinew_gltf *gltf, sinew_field index, const char *key,
                              sinew_field *list)
{
    *list = sinew_member(&gltf->top, key);
    if (!sinew_given(index)) {
        sinew_field_fail(index, SINEW_INVALID, "is required");
    }
    return sinew_item(list, (size_t)as_index(index, key, sinew_as_count(*list), 0));
}

int32_t sinew_gltf_node_at(const sinew_gltf *gltf, sinew_field index)
{
    return as_index(index, "nodes", gltf->node_count, SINEW_NO_NODE);
}

sinew_bone sinew_gltf_bone_at(const sinew_gltf *gltf, sinew_field index)
{
    int32_t node = sinew_gltf_node_at(gltf, index);
    return node == SINEW_NO_NODE ? SINEW_NO_BONE : gltf->nodes[node].bone;
}

void sinew_gltf_include(sinew_gltf *gltf, sinew_field index)
{
    int32_t node = sinew_gltf_node_at(gltf, index);
    if (node != SINEW_NO_NODE) {
        gltf->nodes[node].in_rig = true;
    }
}

static void link_children(sinew_gltf *gltf, const sinew_field *node)
{
    int32_t parent = (int32_t)node->index;
    sinew_field children = sinew_member(node, "children");
    for (sinew_field item = sinew_first_item(&children); item.json; item = sinew_next(item)) {
        int32_t child = sinew_gltf_node_at(gltf, item);
        if (child == SINEW_NO_NODE) {
            continue;
        }
        int32_t other = gltf->nodes[child].parent;
        if (other != SINEW_NO_NODE && other != parent) {
            sinew_field_fail(item, SINEW_INVALID, "node %d is already a child of node %d",
                             (int)child, (int)other);
        }
        gltf->nodes[child].parent = parent;
        if (gltf->nodes[parent].first_child == SINEW_NO_NODE) {
            gltf->nodes[parent].first_child = child;
        }
    }
}

/* Goes up from each node to one that has its place, then places those that it passed. */
static void order_nodes(sinew_gltf *gltf, const sinew_field *list)
{
    enum { UNSEEN, PASSED, PLACED };
    uint8_t *marks = sinew_reader_allocate(gltf->reader, gltf->node_count, 1);
    size_t placed = 0;
    for (int32_t start = 0; marks && (size_t)start < gltf->node_count; start++) {
        int32_t node = start;
        for (; node != SINEW_NO_NODE && marks[node] == UNSEEN; node = gltf->nodes[node].parent) {
            marks[node] = PASSED;
            placed++;
        }
        if (node != SINEW_NO_NODE && marks[node] == PASSED) {
            sinew_field_fail(sinew_item(list, (size_t)node), SINEW_INVALID, "is its own ancestor");
            return;
        }
        size_t place = placed;
        for (int32_t passed = start; passed != node; passed = gltf->nodes[passed].parent) {
            marks[passed] = PLACED;
            gltf->order[--place] = passed;
        }
    }
}

static void read_tree(sinew_gltf *gltf, const sinew_field *list)
{
    gltf->node_count = sinew_as_count(*list);
    if (gltf->node_count == 0) {
        sinew_reader_fail(gltf->reader, SINEW_INVALID, NULL, "the file has no nodes");
    }
    gltf->nodes = sinew_reader_allocate(gltf->reader, gltf->node_count, sizeof *gltf->nodes);
    gltf->order = sinew_reader_allocate(gltf->reader, gltf->node_count, sizeof *gltf->order);
    if (!gltf->nodes || !gltf->order) {
        return;
    }
    for (size_t i = 0; i < gltf->node_count; i++) {
        gltf->nodes[i] = (sinew_gltf_node){SINEW_NO_NODE, SINEW_NO_NODE, false, SINEW_NO_BONE};
    }
    for (sinew_field node = sinew_first_item(list); node.json; node = sinew_next(node)) {
        link_children(gltf, &node);
    }
    order_nodes(gltf, list);
}

static void include_skins(sinew_gltf *gltf)
{
    sinew_field skins = sinew_member(&gltf->top, "skins");
    for (sinew_field skin = sinew_first_item(&skins); skin.json; skin = sinew_next(skin)) {
        sinew_field joints = sinew_member(&skin, "joints");
        for (sinew_field joint = sinew_first_item(&joints); joint.json; joint = sinew_next(joint)) {
            sinew_gltf_include(gltf, joint);
        }
    }
}

/* Takes in the ancestors, and numbers the bones in the order of their nodes. */
static void number_bones(sinew_gltf *gltf)
{
    bool any = false;
    for (size_t rank = gltf->node_count; rank-- > 0;) {
        const sinew_gltf_node *node = &gltf->nodes[gltf->order[rank]];
        any = any || node->in_rig;
        if (node->in_rig && node->parent != SINEW_NO_NODE) {
            gltf->nodes[node->parent].in_rig = true;
        }
    }
    if (!any) {
        sinew_reader_warn(gltf->reader,
                          "it has no skin and no animated node, so every node is a bone");
    }
    sinew_bone count = 0;
    for (size_t i = 0; i < gltf->node_count; i++) {
        gltf->nodes[i].bone = gltf->nodes[i].in_rig || !any ? count++ : SINEW_NO_BONE;
    }
}

static sinew_vec3 column(const double *numbers)
{
    return (sinew_vec3){(float)numbers[0], (float)numbers[1], (float)numbers[2]};
}

bool sinew_gltf_read_matrix(const sinew_field *node, double m[16])
{
    bool has_parts = sinew_given(sinew_member(node, "translation")) ||
                     sinew_given(sinew_member(node, "rotation")) ||
                     sinew_given(sinew_member(node, "scale"));
    if (!sinew_as_numbers(sinew_member(node, "matrix"), m, 16)) {
        return false;
    }
    /* The two forms exclude each other, but some exporters add an identity matrix to the parts. */
    bool moves = false;
    for (size_t i = 0; i < 16; i++) {
        moves = moves || m[i] != (i % 5 == 0);
    }
    return moves || !has_parts;
}

static sinew_transform read_rest(const sinew_field *node)
{
    double m[16] = {0};
    if (!sinew_gltf_read_matrix(node, m)) {
        return sinew_as_transform(node);
    }
    return sinew_affine_split(
        &(sinew_affine){column(m), column(m + 4), column(m + 8), column(m + 12)});
}

static void add_bones(sinew_gltf *gltf, const sinew_field *list)
{
    for (sinew_field item = sinew_first_item(list); item.json; item = sinew_next(item)) {
        const sinew_gltf_node *node = &gltf->nodes[item.index];
        if (node->bone == SINEW_NO_BONE) {
            continue;
        }
        char numbered[32];
        snprintf(numbered, sizeof numbered, "node_%zu", item.index);
        const char *name = sinew_as_view(sinew_member(&item, "name"));
        sinew_bone parent =
            node->parent == SINEW_NO_NODE ? SINEW_NO_BONE : gltf->nodes[node->parent].bone;
        sinew_bone_def *bone = sinew_model_add_bone(
            gltf->reader, gltf->model, name && *name ? name : numbered, item.index, parent);
        if (bone) {
            bone->rest = read_rest(&item);
        }
    }
}

bool sinew_gltf_open(sinew_gltf *gltf)
{
    const char *version = json_string_value(sinew_member(&gltf->top, "asset.version").json);
    if (version && version[0] != '2') {
        sinew_reader_fail(gltf->reader, SINEW_UNSUPPORTED, NULL, "only glTF 2 is read, not %.16s",
                          version);
    }
    sinew_field nodes = sinew_member(&gltf->top, "nodes");
    read_tree(gltf, &nodes);
    if (!sinew_reader_ok(gltf->reader)) {
        return false;
    }
    sinew_gltf_find_unknown_extensions(gltf);
    return true;
}

void sinew_gltf_import(sinew_reader *reader, json_t *json, sinew_file_bytes binary,
                       sinew_model *model)
{
    sinew_gltf gltf = {reader, {reader, json}, binary, model};
    bool has_unit = model->unit != 0;
    model->unit = has_unit ? model->unit : 1;
    if (!sinew_gltf_open(&gltf)) {
        return;
    }
    sinew_field nodes = sinew_member(&gltf.top, "nodes");
    sinew_vrm_include_springs(&gltf);
    sinew_vrm_include_humanoid(&gltf);
    sinew_vrm_include_look_at(&gltf);
    sinew_vrm_include_constraints(&gltf);
    sinew_gltf_include_animated(&gltf);
    include_skins(&gltf);
    number_bones(&gltf);
    add_bones(&gltf, &nodes);

    sinew_bone roles[SINEW_HUMANOID_ROLES];
    sinew_model_make_rig(reader, model, sinew_vrm_read_humanoid(&gltf, roles) ? roles : NULL);
    sinew_vrm_read_look_at(&gltf);
    sinew_gltf_list_animations(&gltf);
    if (sinew_reader_ok(reader) && model->wants_animation) {
        sinew_gltf_read_animation(&gltf);
    } else if (sinew_reader_ok(reader)) {
        if (!has_unit) {
            sinew_warn_of_size(reader, model->rig);
        }
        sinew_vrm_read_constraints(&gltf);
        sinew_vrm_read_springs(&gltf);
    }
    json_decref(gltf.unknown_extensions);
}
