/* Animation pointers, meshopt, and extensions that are required but not read. */

#include "scratch.h"

#ifdef SINEW_HAS_MESHOPT
#include <meshoptimizer.h>
#endif

#define POINTER(to)                                                                                \
    "'path': 'pointer', 'extensions': {'KHR_animation_pointer': {'pointer': '" to "'}}"
#define UNKNOWN ", 'extensions': {'EXT_unknown': {}}"

/* One channel of two keys, at 0 and 1 s. The nodes are "a", which is a joint, and "b". */
typedef struct animated {
    const char *required, *target, *values, *view, *sampler;
    const unsigned char *packed; /* Goes after the plain keys, at byte 32. */
    size_t packed_size;
} animated;

static const char *either(const char *given, const char *usual)
{
    return given ? given : usual;
}

static sinew_status try_playing(scratch *s, animated file)
{
    static const float keys[] = {0, 1, 0, 0, 0, 2, 4, 6};
    unsigned char binary[512];
    memcpy(binary, keys, sizeof keys);
    if (file.packed) {
        memcpy(binary + sizeof keys, file.packed, file.packed_size);
    }
    char json[2048] = "";
    append(json, sizeof json,
           "{'asset': {'version': '2.0'}, 'extensionsRequired': ['%s'], 'buffers': [{}, {}],"
           " 'nodes': [{'name': 'a'}, {'name': 'b'}], 'skins': [{'joints': [0]}],"
           " 'bufferViews': [{'buffer': 0, 'byteLength': 8},"
           "                 {'buffer': 0, 'byteOffset': 8, 'byteLength': 24 %s}],"
           " 'accessors': [{'bufferView': 0, 'componentType': 5126, 'count': 2, 'type': 'SCALAR'},"
           "               {'bufferView': 1, 'count': 2, %s}],"
           " 'animations': [{'samplers': [{'input': 0, 'output': 1 %s}],"
           "                 'channels': [{'sampler': 0, 'target': {%s}}]}]}",
           either(file.required, "KHR_animation_pointer"), either(file.view, ""),
           either(file.values, "'componentType': 5126, 'type': 'VEC3'"), either(file.sampler, ""),
           either(file.target, "'node': 0, 'path': 'translation'"));
    write_glb("file", json, binary, sizeof keys + file.packed_size);
    sinew_status status = try_load(s, "file");
    return status == SINEW_OK ? try_clip(s, "file", NULL) : status;
}

static void a_pointer_moves_a_node_or_says_that_it_does_not(void **state)
{
    scratch *s = *state;
    assert_int_equal(try_playing(s, (animated){.target = POINTER("/nodes/1/scale")}), SINEW_OK);
    assert_vector(sampled(s, 30, "b").scale, 1, 2, 3);
    assert_string_equal(s->warnings, "");

    assert_int_equal(try_playing(s, (animated){.target = POINTER("/nodes/1/matrix")}), SINEW_OK);
    assert_holds(s->warnings, "pointer: is no node");
    assert_int_equal(try_playing(s, (animated){.target = POINTER("/materials/0/x")}), SINEW_OK);
    assert_string_equal(s->warnings, "file: animations.0: moves no bone\n");
    assert_int_equal(try_playing(s, (animated){.target = POINTER("/nodes/2/scale")}),
                     SINEW_NOT_FOUND);
    assert_error(&s->error, "the file has 2 nodes");
}

static void an_unknown_extension_stops_the_animation_that_requires_it(void **state)
{
    scratch *s = *state;
    const animated files[] = {
        {"EXT_unknown", .view = UNKNOWN},
        {"EXT_unknown", .sampler = UNKNOWN},
        {"EXT_unknown", .target = "'path': 'other'" UNKNOWN},
        {"EXT_unknown", .values = "'componentType': 5126, 'type': 'VEC3'" UNKNOWN},
    };
    for (size_t i = 0; i < COUNT(files); i++) {
        assert_int_equal(try_playing(s, files[i]), SINEW_UNSUPPORTED);
        assert_error(&s->error, "EXT_unknown: the file requires this extension");
    }
    assert_int_equal(try_playing(s, (animated){"KHR_texture_basisu", .view = UNKNOWN}), SINEW_OK);
    assert_int_equal(try_playing(s, (animated){"EXT_unknown"}), SINEW_OK);
    load(s, "file");
    assert_holds(s->warnings, "extensionsRequired.0: EXT_unknown is not read");
}

/* The view's plain copy is in buffer 0, and there is none in buffer 1. */
static sinew_status try_packed(scratch *s, animated file, int plain_buffer, int stride,
                               const char *filter)
{
    char view[256] = "";
    append(
        view, sizeof view,
        ", 'buffer': %d, 'extensions': {'EXT_meshopt_compression': {'buffer': 0, 'byteOffset': 32,"
        " 'byteLength': %zu, 'byteStride': %d, 'count': 2, 'mode': 'ATTRIBUTES', 'filter': '%s'}}",
        plain_buffer, file.packed_size, stride, filter);
    file.view = view;
    return try_playing(s, file);
}

#if !defined(SINEW_HAS_MESHOPT) || MESHOPTIMIZER_VERSION < 230
static void keys_that_this_build_cannot_decode_need_a_plain_copy(void **state)
{
    scratch *s = *state;
    animated file = {.packed = (const unsigned char[64]){0xa1}, .packed_size = 64};
    assert_int_equal(try_packed(s, file, 0, 12, "NONE"), SINEW_OK);
    assert_vector(sampled(s, 60, "a").translation, 2, 4, 6);
    assert_int_equal(try_packed(s, file, 1, 12, "NONE"), SINEW_UNSUPPORTED);
    assert_error(&s->error, "meshoptimizer");
}
#endif

#ifdef SINEW_HAS_MESHOPT
static void decodes_meshopt_with_its_filters(void **state)
{
    scratch *s = *state;
    static const float places[] = {0, 0, 0, 1.5f, -3, 8}, turns[] = {0, 0, 0, 1, 0, 1, 0, 0};
    unsigned char packed[256];
    animated file = {.packed = packed};
    file.packed_size = meshopt_encodeVertexBuffer(packed, sizeof packed, places, 2, 12);
    assert_int_equal(try_packed(s, file, 1, 12, "NONE"), SINEW_OK);
    assert_vector(sampled(s, 60, "a").translation, 1.5, -3, 8);
    assert_int_equal(try_packed(s, file, 1, 12, "QUATERNION"), SINEW_INVALID);
    assert_error(&s->error, "a byteStride of 12 does not suit");
    file.packed_size--;
    assert_int_equal(try_packed(s, file, 1, 12, "NONE"), SINEW_INVALID);
    assert_error(&s->error, "the compressed data is damaged");

    /* An exponent of 8 bits, above a mantissa of 24. */
    uint32_t filtered[] = {0, 0, 0, 0xff000003, 0x00fffffd, 0x03000001};
    file.packed_size = meshopt_encodeVertexBuffer(packed, sizeof packed, filtered, 2, 12);
    assert_int_equal(try_packed(s, file, 1, 12, "EXPONENTIAL"), SINEW_OK);
    assert_vector(sampled(s, 60, "a").translation, 1.5, -3, 8);

    meshopt_encodeFilterQuat(filtered, 2, 8, 16, turns);
    file.packed_size = meshopt_encodeVertexBuffer(packed, sizeof packed, filtered, 2, 8);
    file.target = "'node': 0, 'path': 'rotation'";
    file.values = "'componentType': 5122, 'normalized': true, 'type': 'VEC4'";
    assert_int_equal(try_packed(s, file, 1, 8, "QUATERNION"), SINEW_OK);
    assert_turn(sampled(s, 20, "a").rotation, 'y', 60);
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_pointer_moves_a_node_or_says_that_it_does_not),
        SCRATCH_TEST(an_unknown_extension_stops_the_animation_that_requires_it),
#if !defined(SINEW_HAS_MESHOPT) || MESHOPTIMIZER_VERSION < 230
        SCRATCH_TEST(keys_that_this_build_cannot_decode_need_a_plain_copy),
#endif
#ifdef SINEW_HAS_MESHOPT
        SCRATCH_TEST(decodes_meshopt_with_its_filters),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
