/* Puts, places, queries and steps, in two worlds. One has a mesh whole, and the other has each of
 * its triangles as a piece, so that their trees differ and their answers must not. */
#include "fixtures/world_checks.h"
#include "literals.h"
#include "mannequin.h"

#include <math.h>

enum { MOST_TRIANGLES = 80, MOST_MOVES = 64 };
enum { PUT_BOX, PUT_MESH, PLACE, DROP, QUERY, STEP, MOVES };

typedef struct script {
    const uint8_t *data;
    size_t size;
    sinew_world *worlds[2];
    bool has_mesh;
    int64_t tick;
} script;

static uint8_t next_byte(script *s)
{
    if (s->size == 0) {
        return 0;
    }
    s->size--;
    return *s->data++;
}

/* Mostly on a coarse grid, where things coincide. */
static float next_number(script *s)
{
    static const float rare[] = {1e-40f, 1e-20f, 1e-6f, 0.3f,     1e4f,
                                 -9e5f,  1e6f,   2e6f,  INFINITY, NAN};
    uint8_t byte = next_byte(s);
    return byte >= 246 ? rare[byte - 246] : (float)((byte + 32) % 64 - 32) / 8;
}

static sinew_vec3 next_vector(script *s)
{
    float x = next_number(s), y = next_number(s);
    return (sinew_vec3){x, y, next_number(s)};
}

static sinew_point next_point(script *s)
{
    sinew_vec3 v = next_vector(s);
    return (sinew_point){(double)v.x, (double)v.y, (double)v.z};
}

static sinew_quat next_rotation(script *s)
{
    sinew_vec3 v = next_vector(s);
    return (sinew_quat){v.x, v.y, v.z, 1};
}

static const char *next_name(script *s)
{
    static const char *const names[] = {"a", "b", "c", "d", "e", "f"};
    return names[next_byte(s) % COUNT(names)];
}

static void apply_to_both(script *s, sinew_command command)
{
    bool applied = fuzz_world_apply(s->worlds[0], &command);
    fuzz_require(fuzz_world_apply(s->worlds[1], &command) == applied || fuzz_run.starved);
}

static void put_box(script *s)
{
    sinew_piece_def def = {sizeof def, next_name(s)};
    def.translation = next_point(s);
    def.rotation = next_rotation(s);
    def.box = next_vector(s);
    apply_to_both(s, (sinew_command){SINEW_COMMAND_PUT_PIECE, .put_piece = &def});
}

static void put_mesh(script *s)
{
    sinew_vec3 vertices[MOST_TRIANGLES];
    uint32_t triangles[3 * MOST_TRIANGLES];
    sinew_mesh_def mesh = {sizeof mesh, vertices, next_byte(s) % MOST_TRIANGLES, triangles};
    mesh.triangle_count = next_byte(s) % MOST_TRIANGLES;
    for (size_t i = 0; i < mesh.vertex_count; i++) {
        vertices[i] = next_vector(s);
    }
    for (size_t i = 0; i < 3 * mesh.triangle_count; i++) {
        uint8_t byte = next_byte(s);
        triangles[i] =
            byte == UINT8_MAX || !mesh.vertex_count ? byte : byte % (uint32_t)mesh.vertex_count;
    }
    sinew_piece_def def = {sizeof def, "mesh", next_point(s), .mesh = &mesh};
    def.rotation = next_rotation(s);
    const sinew_command put = {SINEW_COMMAND_PUT_PIECE, .put_piece = &def};
    s->has_mesh = fuzz_world_apply(s->worlds[0], &put);
    size_t count = s->has_mesh ? mesh.triangle_count : 0;
    for (size_t i = 0; i < count; i++) {
        const char name[] = {'t', (char)('!' + i), 0};
        def.name = name;
        mesh.triangles = &triangles[3 * i];
        mesh.triangle_count = 1;
        fuzz_require(fuzz_world_apply(s->worlds[1], &put) || fuzz_run.starved);
    }
}

static void place(script *s)
{
    uint8_t flags = next_byte(s);
    sinew_place_event event = {next_name(s), .has_translation = flags & 1, flags & 2, flags & 4};
    event.translation = next_point(s);
    event.rotation = next_rotation(s);
    sinew_place_list list = {sizeof list, &event, 1, flags & 8, (double)next_number(s) / 4};
    apply_to_both(s, (sinew_command){SINEW_COMMAND_PLACE, .place = &list});
}

static void query(script *s)
{
    uint8_t flags = next_byte(s);
    sinew_query query = {sizeof query, (sinew_query_kind)(flags % 3), .has_time = flags & 4};
    query.origin = next_point(s);
    query.direction = next_vector(s);
    query.radius = query.kind == SINEW_QUERY_RAY ? 0 : next_number(s);
    query.time = (double)next_number(s) / 4;
    sinew_contact found[2];
    size_t counts[2];
    for (size_t i = 0; i < 2; i++) {
        sinew_error error;
        fuzz_accepted(sinew_world_query(s->worlds[i], &query, &found[i], &counts[i], &error),
                      &error);
        if (counts[i] > 0) {
            fuzz_require(isfinite(found[i].point.x + found[i].point.y + found[i].point.z));
            fuzz_require(found[i].distance >= 0 &&
                         fabsf(sinew_vec3_length(found[i].normal) - 1) < 1e-3f);
        }
    }
    fuzz_require(fuzz_run.starved ||
                 (counts[0] == counts[1] &&
                  (!counts[0] || fabs(found[0].distance - found[1].distance) < 1e-6)));
}

static void step(script *s)
{
    s->tick += 1 + next_byte(s) % 20;
    sinew_frame frame = {sizeof frame, FUZZ_CHARACTER, true, .tick = s->tick, SINEW_PART_ALL};
    frame.root.translation = next_point(s);
    frame.root.rotation = next_rotation(s);
    frame.root.scale = sinew_vec3_add(next_vector(s), (sinew_vec3){1, 1, 1});
    sinew_batch batch = {sizeof batch, &frame, 1};
    apply_to_both(s, (sinew_command){SINEW_COMMAND_STEP, .step = &batch});
}

static void play(script *s)
{
    const sinew_modifier_def tail = {
        sizeof tail, .name = "tail", .type = "spring_chain",
        SETTINGS(TEXT("chains.0.root_bone", "Tail0"), TEXT("chains.0.end_bone", "Tail4"),
                 NUMBER("chains.0.gravity", 2), NUMBER("level_mask", 1))};
    const sinew_profile_def profile = {sizeof profile, .name = "it", .rig = mannequin.name,
                                       .stack = &tail, .modifier_count = 1};
    const sinew_spawn_def spawn = {sizeof spawn, FUZZ_CHARACTER, "it"};
    apply_to_both(s, (sinew_command){SINEW_COMMAND_PUT_RIG, .put_rig = &mannequin});
    apply_to_both(s, (sinew_command){SINEW_COMMAND_PUT_PROFILE, .put_profile = &profile});
    apply_to_both(s, (sinew_command){SINEW_COMMAND_SPAWN, .spawn = &spawn});
    for (int i = 0; i < MOST_MOVES && s->size > 0; i++) {
        int move = next_byte(s) % MOVES;
        if (move == PUT_BOX) {
            put_box(s);
        } else if (move == PUT_MESH && !s->has_mesh) {
            put_mesh(s);
        } else if (move == PLACE) {
            place(s);
        } else if (move == DROP) {
            apply_to_both(s, (sinew_command){SINEW_COMMAND_DROP_PIECE, .drop = next_name(s)});
        } else if (move == QUERY) {
            query(s);
        } else if (move == STEP) {
            step(s);
        }
    }
    fuzz_world_exercise(s->worlds[0]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    script s = {data, size, {fuzz_world_create(60), fuzz_world_create(60)}};
    if (s.worlds[0] && s.worlds[1]) {
        play(&s);
    }
    sinew_world_destroy(s.worlds[0]);
    sinew_world_destroy(s.worlds[1]);
    return 0;
}

void fuzz_make_seeds(void)
{
    /* clang-format off */
    static const uint8_t seed[] = {
        PUT_BOX, 0, 0, 3, 0, 0, 0, 0, 16, 8, 16,
        PUT_MESH, 4, 5, 0, 0, 0, 8, 0, 0, 0, 9, 0, 0, 4, 56,
            0, 1, 2, 0, 1, 3, 0, 2, 3, 1, 2, 3, 3, 2, 1, 0, 2, 0, 0, 1, 0,
        STEP, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0,
        PLACE, 3, 0, 0, 4, 0, 0, 1, 0, 0,
        QUERY, 4, 1, 24, 63, 0, 56, 0, 2, 0,
        STEP, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0,
    };
    /* clang-format on */
    fuzz_seed("lift", FUZZ_SWEPT, seed, sizeof seed);
}
