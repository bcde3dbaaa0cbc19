/* A character file's level, and the triangles of glTF files. */

#include "scratch.h"

#ifdef SINEW_HAS_MESHOPT
#include <meshoptimizer.h>
#endif

#define RIG "'rig': {'bones': [{'name': 'root'}]}"

/* The buffer: a square's corners, then six indices of each width, a sparse change, and two shifts.
 */
typedef struct buffer {
    sinew_vec3 corners[4];
    uint32_t wide[6];
    uint16_t middling[6];
    uint8_t narrow[8];
    sinew_vec3 raised, shifts[2];
    unsigned char packed[64];
} buffer;

static const buffer square = {{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1, 1, 0}},
                              {0, 1, 2, 2, 1, 3},
                              {0, 1, 2, 2, 1, 3},
                              {0, 1, 2, 2, 1, 3, 3},
                              {1, 1, 5},
                              {{10, 0, 0}, {20, 0, 0}}};

/* All may be NULL. Accessor 0 has the corners, 1 to 3 the indices, 4 the shifts and 5 the extra. */
typedef struct map {
    const char *nodes, *primitives, *extra, *top;
    const buffer *bytes;
} map;

static const char *either(const char *given, const char *usual)
{
    return given ? given : usual;
}

static void write_map(map file)
{
    static char json[1 << 16];
    *json = '\0';
    append(json, sizeof json,
           "{'asset': {'version': '2.0'}, 'buffers': [{}], 'nodes': [%s], %s"
           " 'meshes': [{'primitives': [%s]}], 'bufferViews': [{'buffer': 0, 'byteLength': 128}],"
           " 'accessors': [{'bufferView': 0, 'componentType': 5126, 'count': 4, 'type': 'VEC3'},",
           either(file.nodes, "{'mesh': 0}"), either(file.top, ""),
           either(file.primitives, "{'attributes': {'POSITION': 0}, 'indices': 1}"));
    const int forms[][2] = {{48, 5125}, {72, 5123}, {84, 5121}};
    for (size_t i = 0; i < COUNT(forms); i++) {
        append(json, sizeof json,
               "{'bufferView': 0, 'byteOffset': %d, 'componentType': %d, 'count': 6,"
               " 'type': 'SCALAR'},",
               forms[i][0], forms[i][1]);
    }
    append(json, sizeof json,
           "{'bufferView': 0, 'byteOffset': 104, 'componentType': 5126, 'count': 2,"
           " 'type': 'VEC3'}, {%s}]}",
           either(file.extra, ""));
    write_glb("map.glb", json, file.bytes ? file.bytes : &square, sizeof square);
}

static const sinew_piece_def *piece_from_end(const scratch *s, size_t back)
{
    const sinew_command *put = &s->asset->commands[s->asset->command_count - back];
    assert_int_equal(put->kind, SINEW_COMMAND_PUT_PIECE);
    return put->put_piece;
}

/* The last piece's triangles, as "x,y,z x,y,z x,y,z;" for each. */
static const char *triangles(const scratch *s)
{
    static char text[1024];
    *text = '\0';
    const sinew_mesh_def *mesh = piece_from_end(s, 1)->mesh;
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++) {
        sinew_vec3 v = mesh->vertices[mesh->triangles[i]];
        append(text, sizeof text, "%g,%g,%g%s", round((double)v.x * 1e4) / 1e4 + 0,
               round((double)v.y * 1e4) / 1e4 + 0, round((double)v.z * 1e4) / 1e4 + 0,
               i % 3 == 2 ? ";" : " ");
    }
    return text;
}

static const char *triangles_of(scratch *s, map file)
{
    write_map(file);
    load_text(s, "{" RIG ", 'level': [{'name': 'map', 'file': 'map.glb'}]}");
    return triangles(s);
}

static void assert_map_refused(scratch *s, map file, const char *part)
{
    write_map(file);
    assert_refused(s, "{" RIG ", 'level': [{'name': 'map', 'file': 'map.glb'}]}", part);
    assert_error(&s->error, "level.map");
}

#define SQUARE "0,0,0 1,0,0 0,1,0;0,1,0 1,0,0 1,1,0;"
#define CORNERS "{'attributes': {'POSITION': 0}"

static void every_form_of_primitive_gives_its_triangles(void **state)
{
    scratch *s = *state;
    const char *const cases[][2] = {
        {CORNERS ", 'indices': 1}", SQUARE},
        {CORNERS ", 'indices': 2}", SQUARE},
        {CORNERS ", 'indices': 3}", SQUARE},
        {CORNERS "}", "0,0,0 1,0,0 0,1,0;"},
        {CORNERS ", 'mode': 5}", "0,0,0 1,0,0 0,1,0;1,0,0 0,1,0 1,1,0;"},
        {CORNERS ", 'mode': 6}", "0,0,0 1,0,0 0,1,0;0,0,0 0,1,0 1,1,0;"},
        {CORNERS ", 'mode': 1}, {'attributes': {}}, " CORNERS ", 'indices': 1}", SQUARE},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_string_equal(triangles_of(s, (map){.primitives = cases[i][0]}), cases[i][1]);
    }
    map sparse = {.primitives = "{'attributes': {'POSITION': 5}, 'indices': 1}",
                  "'bufferView': 0, 'componentType': 5126, 'count': 4, 'type': 'VEC3', 'sparse': "
                  "{'count': 1, 'indices': {'bufferView': 0, 'byteOffset': 90, 'componentType': "
                  "5121}, 'values': {'bufferView': 0, 'byteOffset': 92}}"};
    assert_string_equal(triangles_of(s, sparse), "0,0,0 1,0,0 0,1,0;0,1,0 1,0,0 1,1,5;");
    map quantised = {.primitives = "{'attributes': {'POSITION': 5}}",
                     "'bufferView': 0, 'byteOffset': 72, 'componentType': 5121, 'count': 3,"
                     " 'type': 'VEC3'"};
    assert_string_equal(triangles_of(s, quantised), "0,0,1 0,2,0 2,0,1;");

    triangles_of(s, (map){.nodes = "{'mesh': 0}, {'mesh': 0, 'translation': [1, 0, 0]}"});
    assert_int_equal(piece_from_end(s, 1)->mesh->vertex_count, 6);
}

static void nodes_place_their_meshes(void **state)
{
    scratch *s = *state;
    const char *const cases[][2] = {
        /* A quarter turn under an uneven scale. */
        {"{'scale': [2, 1, 1], 'translation': [0, 0, 7], 'children': [1]},"
         " {'mesh': 0, 'rotation': [0, 0, 0.70710678, 0.70710678]}",
         "0,0,7 0,1,7 -2,0,7;"},
        {"{'mesh': 0, 'matrix': [1,0,0,0, 3,1,0,0, 0,0,1,0, 0,0,4,1]}", "0,0,4 1,0,4 3,1,4;"},
        {"{'mesh': 0, 'translation': [0, 0, 1], 'extensions': {'EXT_mesh_gpu_instancing':"
         " {'attributes': {'TRANSLATION': 4}}}}",
         "10,0,1 11,0,1 10,1,1;20,0,1 21,0,1 20,1,1;"},
        {"{'mesh': 0, 'skin': 0}, {'mesh': 0, 'scale': [-1, 1, 1]}", "0,0,0 -1,0,0 0,1,0;"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_string_equal(triangles_of(s, (map){cases[i][0], CORNERS "}"}), cases[i][1]);
    }
    assert_holds(s->warnings, "skinned meshes (1) are left out");

    map scenes = {"{'mesh': 0}, {'translation': [0, 0, 1], 'children': [2]},"
                  " {'mesh': 0, 'name': 'Door'}, {'mesh': 0}",
                  CORNERS "}", .top = "'scene': 1, 'scenes': [{'nodes': [0]}, {'nodes': [1]}],"};
    assert_string_equal(triangles_of(s, scenes), "0,0,1 1,0,1 0,1,1;");
    load_text(s, "{" RIG ", 'level': [{'name': 'a', 'file': 'map.glb'}, {'name': 'b', 'file': "
                 "'map.glb'}, {'name': 'c', 'file': 'map.glb', 'node': 'Door', 'unit': 2}]}");
    assert_ptr_equal(piece_from_end(s, 3)->mesh, piece_from_end(s, 2)->mesh);
    assert_string_equal(triangles(s), "0,0,2 2,0,2 0,2,2;");
    assert_refused(s, "{" RIG ", 'level': [{'name': 'a', 'file': 'map.glb', 'node': 'door'}]}",
                   "\"Door\"");
}

static void meshopt_triangles_are_decoded(void **state)
{
#ifdef SINEW_HAS_MESHOPT
    buffer bytes = square;
    size_t size = meshopt_encodeIndexBuffer(bytes.packed, sizeof bytes.packed, square.wide, 6);
    char json[1024] = "";
    append(json, sizeof json,
           "{'asset': {'version': '2.0'}, 'buffers': [{}, {}], 'nodes': [{'mesh': 0}],"
           " 'meshes': [{'primitives': [" CORNERS ", 'indices': 1}]}],"
           " 'bufferViews': [{'buffer': 0, 'byteLength': 48}, {'buffer': 1, 'byteLength': 12,"
           " 'extensions': {'EXT_meshopt_compression': {'buffer': 0, 'byteOffset': 128,"
           " 'byteLength': %zu, 'byteStride': 2, 'count': 6, 'mode': 'TRIANGLES'}}}],"
           " 'accessors': [{'bufferView': 0, 'componentType': 5126, 'count': 4, 'type': 'VEC3'},"
           " {'bufferView': 1, 'componentType': 5123, 'count': 6, 'type': 'SCALAR'}]}",
           size);
    write_glb("map.glb", json, &bytes, sizeof bytes);
    load_text(*state, "{" RIG ", 'level': [{'name': 'map', 'file': 'map.glb'}]}");
    assert_string_equal(triangles(*state), SQUARE);
#else
    (void)state;
    skip();
#endif
}

static void what_cannot_be_read_is_named(void **state)
{
    scratch *s = *state;
    buffer bytes = square;
    bytes.wide[4] = 4;
    assert_map_refused(s, (map){.bytes = &bytes}, "has the index 4, but only 4 vertices");
    bytes.corners[1].y = NAN;
    assert_map_refused(s, (map){.bytes = &bytes}, "element 1 is not finite");
    assert_map_refused(s, (map){"{}"}, "shows no triangles");
    assert_map_refused(s,
                       (map){"{'scale': [1e30, 1, 1], 'children': [1]},"
                             " {'mesh': 0, 'scale': [1e30, 1, 1]}"},
                       "too far");
    assert_map_refused(s,
                       (map){.primitives = "{'attributes': {'POSITION': 5}, 'extensions':"
                                           " {'KHR_draco_mesh_compression': {}}}",
                             "'componentType': 5126, 'count': 3, 'type': 'VEC3'"},
                       "Draco is not read");
    write_text("map.obj", "v 0 0 0\n");
    const char *const cases[][2] = {
        {"{'name': 'a', 'file': 'map.obj'}", "glTF and GLB only"},
        {"{'name': 'a', 'file': 'file'}", "is not glTF"},
        {"{'name': 'a'}", "level.a: needs one of"},
        {"{'box': {'size': [1, 1, 1]}}", "level.0.name: is required"},
        {"{'name': 'a', 'box': {'size': [1, 1, 1]}, 'node': 'b'}", "needs a \"file\""},
        {"{'name': 'a', 'box': {'size': [1, 1, 1]}, 'layers': 0}", "level.a.layers"},
        {"{'name': 'a', 'box': {'size': [1, 1, 1]}}, {'name': 'a', 'file': 'x'}", "earlier piece"},
        {"{'name': 'a', 'mesh': {'vertices': [], 'triangles': [[0, 1]]}}", "3 indices, not 2"},
        {"{'name': 'a', 'mesh': {'vertices': 'AAAA', 'triangles': []}}", "no multiple of 12"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        char text[512] = "";
        append(text, sizeof text, "{" RIG ", 'level': [%s]}", cases[i][0]);
        assert_refused(s, text, cases[i][1]);
    }
}

/* A hundred nodes, each with 100,000 instances that no buffer holds. */
static void instances_past_the_limit_are_refused_before_they_are_made(void **state)
{
    char nodes[1 << 14] = "{}";
    for (int i = 0; i < 100; i++) {
        append(nodes, sizeof nodes,
               ", {'mesh': 0, 'extensions': {'EXT_mesh_gpu_instancing': {'attributes':"
               " {'SCALE': 5}}}}");
    }
    assert_map_refused(*state,
                       (map){nodes, NULL, "'componentType': 5126, 'count': 100000, 'type': 'VEC3'"},
                       "show 20000000 triangles, over the limit");
}

static void a_printed_level_needs_no_file(void **state)
{
    scratch *s = *state;
    triangles_of(s, (map){0});
    const char *text = printed(s);
    write_bytes("printed.json", text, strlen(text));
    assert_int_equal(remove("map.glb"), 0);
    load(s, "printed.json");
    assert_string_equal(triangles(s), SQUARE);
}

static void a_level_loads_without_a_character(void **state)
{
    scratch *s = *state;
    write_map((map){0});
    write_text("level.json",
               "{'level': [{'name': 'floor', 'box': {'size': [9, 1, 9]}, 'layers': 3,"
               " 'translation': [1e6, 0.001, 0]}, {'name': 'map', 'file': 'map.glb'}]}");
    sinew_level_asset *level;
    assert_int_equal(sinew_level_load("level.json", NULL, &level, &s->error), SINEW_OK);
    const sinew_piece_def *floor = level->commands[0].put_piece;
    assert_true(level->command_count == 2 && floor->layers == 3 && floor->translation.y == 0.001);
    assert_vector(floor->box, 9, 1, 9);
    sinew_level_asset_destroy(level);

    assert_int_equal(sinew_level_load("map.glb", NULL, &level, &s->error), SINEW_OK);
    assert_string_equal(level->commands->put_piece->name, "level");
    assert_int_equal(level->commands->put_piece->mesh->triangle_count, 2);
    sinew_level_asset_destroy(level);

    write_text("level.json", "{" RIG "}");
    assert_int_equal(sinew_level_load("level.json", NULL, &level, &s->error), SINEW_INVALID);
    assert_error(&s->error, "level: is required");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(every_form_of_primitive_gives_its_triangles),
        SCRATCH_TEST(nodes_place_their_meshes),
        SCRATCH_TEST(meshopt_triangles_are_decoded),
        SCRATCH_TEST(what_cannot_be_read_is_named),
        SCRATCH_TEST(instances_past_the_limit_are_refused_before_they_are_made),
        SCRATCH_TEST(a_printed_level_needs_no_file),
        SCRATCH_TEST(a_level_loads_without_a_character),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
