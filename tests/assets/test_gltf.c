#include "scratch.h"

#include <sys/stat.h>
#include <unistd.h>

#define TIMES "{'bufferView': 0, 'componentType': 5126, 'count': 2, 'type': 'SCALAR', 'max': [3]}"
#define VECTORS(count)                                                                             \
    "{'bufferView': 1, 'componentType': 5126, 'type': 'VEC3', 'count': " #count "}"

/* One channel on the node "a". The buffer holds two times, and then the values. */
typedef struct animated {
    const char *path, *interpolation, *values, *view, *buffer;
} animated;

static const float straight[] = {1, 3, 0, 0, 0, 2, 4, 6};

static const char *json_of(animated file, size_t size)
{
    static char json[2048];
    snprintf(
        json, sizeof json,
        "{'asset': {'version': '2.0'}, 'nodes': [{'name': 'a'}], 'buffers': [{%s}],"
        " 'images': [{'uri': 'gone.png'}], 'extensionsRequired': ['KHR_draco_mesh_compression'],"
        " 'bufferViews': [{'buffer': 0, 'byteLength': 8},"
        "                 {'buffer': 0, 'byteOffset': 8, 'byteLength': %zu %s}],"
        " 'accessors': [" TIMES ", %s],"
        " 'animations': [{'channels': []}, {'name': 'go', 'samplers': [{'input': 0,"
        "   'output': 1, 'interpolation': '%s'}],"
        "   'channels': [{'sampler': 0, 'target': {'node': 0, 'path': '%s'}}]}]}",
        file.buffer ? file.buffer : "", size - 8, file.view ? file.view : "",
        file.values ? file.values : VECTORS(2), file.interpolation ? file.interpolation : "LINEAR",
        file.path ? file.path : "translation");
    return json;
}

static sinew_status try_glb(scratch *s, animated file, const void *data, size_t size)
{
    write_glb("file", json_of(file, size), data, size);
    load(s, "file");
    return try_clip(s, "file", "go");
}

static sinew_status try_uri(scratch *s, const char *uri)
{
    char buffer[256];
    snprintf(buffer, sizeof buffer, "'uri': '%s'", uri);
    write_text("in/a.gltf", "%s", json_of((animated){.buffer = buffer}, sizeof straight));
    load(s, "in/a.gltf");
    return try_clip(s, "in/a.gltf", "go");
}

static void the_rig_holds_joints_animated_nodes_and_their_ancestors(void **state)
{
    scratch *s = *state;
    load_text(s,
              "{'nodes': [{'name': 'x'}, {'name': 'mesh'}, {'children': [0, 1, -1]}, {'name': 'x'},"
              " {'name': 'x_5'}, {'name': 'x'}, {'name': 'face'}],"
              " 'skins': [{'joints': [0]}, {'joints': [3, 4, -1]}], 'animations': [{'channels': ["
              "  {'target': {'node': 5, 'path': 'scale'}}, {'target': {'path': 'pointer'}},"
              "  {'target': {'node': 6, 'path': 'weights'}}]}]}");
    static const char *const names[] = {"x", "node_2", "x_3", "x_5", "x_5_2"};
    assert_int_equal(sinew_rig_bone_count(s->asset->rig), COUNT(names));
    for (sinew_bone bone = 0; (size_t)bone < COUNT(names); bone++) {
        assert_string_equal(sinew_rig_bone_name(s->asset->rig, bone), names[bone]);
    }
    assert_int_equal(sinew_rig_parent(s->asset->rig, 0), 1);
}

static void an_animation_of_no_node_makes_every_node_a_bone(void **state)
{
    scratch *s = *state;
    load_text(
        s, "{'nodes': [{}, {}], 'animations': [{'channels': [{'target': {'path': 'pointer'}}]}]}");
    assert_int_equal(sinew_rig_bone_count(s->asset->rig), 2);
    assert_holds(s->warnings, "no skin and no animated node");
}

static void a_mirrored_matrix_moves_points_as_it_did(void **state)
{
    scratch *s = *state;
    s->options.unit = 0.5;
    load_text(s, "{'nodes': [{'matrix': [0, 2, 0, 0, 3, 0, 0, 0, 0, 0, 4, 0, 10, 20, 30, 1]}]}");
    const sinew_affine *rest = sinew_rig_rest_in_skeleton(s->asset->rig);
    assert_vector(sinew_affine_point(rest, (sinew_vec3){1, 10, 100}), 35, 12, 415);
}

static void interpolates_as_the_sampler_says(void **state)
{
    scratch *s = *state;
    assert_int_equal(try_glb(s, (animated){0}, straight, sizeof straight), SINEW_OK);
    assert_int_equal(sinew_clip_last_tick(s->clip), 180);
    assert_vector(sampled(s, 0, "a").translation, 0, 0, 0);
    assert_vector(sampled(s, 90, "a").translation, 0.5, 1, 1.5);
    assert_vector(sampled(s, 999, "a").translation, 2, 4, 6);

    assert_int_equal(try_glb(s, (animated){"scale", "STEP"}, straight, sizeof straight), SINEW_OK);
    assert_vector(sampled(s, 179, "a").scale, 0, 0, 0);
    assert_vector(sampled(s, 180, "a").scale, 2, 4, 6);

    /* A spline gives back any cubic: x = t^3, y = t^2, z = 1, between t = 1 and 3. */
    static const float cubic[] = {1, 3, 9, 9, 9, 1, 1, 1, 3, 2, 0, 27, 6, 0, 27, 9, 1, 9, 9, 9};
    animated spline = {.interpolation = "CUBICSPLINE", .values = VECTORS(6)};
    assert_int_equal(try_glb(s, spline, cubic, sizeof cubic), SINEW_OK);
    assert_vector(sampled(s, 90, "a").translation, 3.375, 2.25, 1);
    assert_vector(sampled(s, 200, "a").translation, 27, 9, 1);
}

static void slerps_normalised_integers_with_a_stride(void **state)
{
    scratch *s = *state;
    const struct {
        float times[2];
        int16_t keys[2][6];
    } data = {{0, 1}, {{0, 0, 0, -32768, 7, 7}, {0, 28377, 0, 16384, 7, 7}}};
    animated file = {"rotation", .view = ", 'byteStride': 12",
                     .values = "{'bufferView': 1, 'componentType': 5122, 'normalized': true,"
                               " 'count': 2, 'type': 'VEC4'}"};
    assert_int_equal(try_glb(s, file, &data, sizeof data), SINEW_OK);
    assert_turn(sampled(s, 15, "a").rotation, 'y', 30);
}

static void fills_in_a_sparse_accessor(void **state)
{
    scratch *s = *state;
    struct {
        float times[2], value[3];
        uint32_t index;
    } data = {{0, 1}, {7, 8, 9}, 1};
    animated file = {.values = "{'componentType': 5126, 'count': 2, 'type': 'VEC3', 'sparse': {"
                               " 'count': 1, 'values': {'bufferView': 1}, 'indices':"
                               " {'bufferView': 1, 'byteOffset': 12, 'componentType': 5121}}}"};
    assert_int_equal(try_glb(s, file, &data, sizeof data), SINEW_OK);
    assert_vector(sampled(s, 30, "a").translation, 3.5, 4, 4.5);

    data.index = 2;
    assert_int_equal(try_glb(s, file, &data, sizeof data), SINEW_INVALID);
    assert_error(&s->error, "accessors.1.sparse.indices: holds 2");
}

static void reads_buffers_within_its_folder_and_no_others(void **state)
{
    scratch *s = *state;
    assert_int_equal(mkdir("in", 0700) || mkdir("in/sub", 0700), 0);
    write_bytes("in/sub/a b%.bin", straight, sizeof straight);
    write_bytes("inner.bin", straight, sizeof straight);
    assert_int_equal(symlink("../inner.bin", "in/link.bin"), 0);
    static const char *const inside[] = {
        "sub/a%20b%25.bin", "./sub/../sub/a b%.bin", "sub\\\\a b%.bin",
        "data:application/octet-stream;base64,AACAPwAAQEAAAAAAAAAAAAAAAAAAAABAAACAQAAAwEA="};
    for (size_t i = 0; i < COUNT(inside); i++) {
        assert_int_equal(try_uri(s, inside[i]), SINEW_OK);
        assert_vector(sampled(s, 180, "a").translation, 2, 4, 6);
    }
    char absolute[128], url[128];
    snprintf(absolute, sizeof absolute, "%s/inner.bin", s->folder);
    snprintf(url, sizeof url, "file://%s/inner.bin", s->folder);
    const char *const outside[] = {
        "../inner.bin", "sub/%2e%2e/..%2Finner.bin", "..\\\\inner.bin", "link.bin", absolute, url};
    for (size_t i = 0; i < COUNT(outside); i++) {
        assert_int_equal(try_uri(s, outside[i]), SINEW_DENIED);
    }
    assert_int_equal(try_uri(s, "gone.bin"), SINEW_IO);
    assert_error(&s->error, "in/a.gltf: in/gone.bin: No such file");
}

static void finds_an_animation_by_name_or_place(void **state)
{
    scratch *s = *state;
    assert_int_equal(try_glb(s, (animated){0}, straight, sizeof straight), SINEW_OK);
    load_clip(s, "file", NULL);
    assert_true(sinew_clip_duration(s->clip) == 0);
    load_clip(s, "file", "animation_1");
    assert_true(sinew_clip_duration(s->clip) == 3);
    assert_int_equal(s->asset->animation_count, 2);
    assert_string_equal(s->asset->animations[0].name, "animation_0");
    assert_true(s->asset->animations[1].duration == 3);
    assert_int_equal(try_clip(s, "file", "Go"), SINEW_NOT_FOUND);
    assert_error(&s->error, "no animation 'Go'; the nearest is 'go'");
}

static void warns_of_a_channel_that_it_does_not_know(void **state)
{
    scratch *s = *state;
    assert_int_equal(try_glb(s, (animated){"Translation"}, straight, sizeof straight), SINEW_OK);
    assert_holds(s->warnings, "channels.0.target.path: is none of translation");
    assert_int_equal(try_glb(s, (animated){"weights"}, straight, sizeof straight), SINEW_OK);
    assert_string_equal(s->warnings, "file: animations.1: moves no bone\n");
}

static void refuses_keys_that_make_no_sense(void **state)
{
    static const struct {
        animated file;
        float data[8];
        const char *cause;
    } faults[] = {
        {{0}, {3, 1}, "samplers.0: its times go backwards at key 1"},
        {{0}, {0, 1, NAN}, "accessors.1: element 0 is not finite"},
        {{.values = VECTORS(1)}, {0, 1}, "has 1 values, but its 2 times need 2"},
        {{.values = VECTORS(3)}, {0, 1}, "accessors.1: runs past the end of its buffer view"},
        {{.path = "rotation"}, {0, 1}, "accessors.1.type: 'VEC3' is not one of: VEC4"},
        {{.view = ", 'byteOffset': 12"}, {0, 1}, "ends at byte 36, but its buffer has 32"},
        {{.values = "{'componentType': 5126, 'type': 'VEC3', 'count': 2e9}"},
         {0},
         "over the limit"},
        {{.values = "{'componentType': 5126, 'type': 'VEC3', 'count': 1e6}"},
         {0},
         "accessors.1: the keys are over the limit of 1 GiB, or 4 MiB and 64 times"},
    };
    scratch *s = *state;
    for (size_t i = 0; i < COUNT(faults); i++) {
        assert_int_not_equal(try_glb(s, faults[i].file, faults[i].data, 32), SINEW_OK);
        assert_error(&s->error, faults[i].cause);
    }
}

static void refuses_nodes_that_make_no_tree(void **state)
{
    scratch *s = *state;
    assert_refused(s, "{'nodes': [{'children': [1]}, {'children': [0]}]}", "is its own ancestor");
    assert_refused(s, "{'nodes': [{'children': [2]}, {'children': [2]}, {}]}",
                   "nodes.1.children.0: node 2 is already a child of node 0");
    assert_refused(s, "{'nodes': [{'children': [1]}]}", "is 1, but the file has 1 nodes");
    assert_refused(s, "{'asset': {'version': '1.0'}, 'nodes': {}}", "only glTF 2 is read");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(the_rig_holds_joints_animated_nodes_and_their_ancestors),
        SCRATCH_TEST(an_animation_of_no_node_makes_every_node_a_bone),
        SCRATCH_TEST(a_mirrored_matrix_moves_points_as_it_did),
        SCRATCH_TEST(interpolates_as_the_sampler_says),
        SCRATCH_TEST(slerps_normalised_integers_with_a_stride),
        SCRATCH_TEST(fills_in_a_sparse_accessor),
        SCRATCH_TEST(reads_buffers_within_its_folder_and_no_others),
        SCRATCH_TEST(finds_an_animation_by_name_or_place),
        SCRATCH_TEST(warns_of_a_channel_that_it_does_not_know),
        SCRATCH_TEST(refuses_keys_that_make_no_sense),
        SCRATCH_TEST(refuses_nodes_that_make_no_tree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
