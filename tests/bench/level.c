/* Times building a level, searching it and copying it: level [NANOSECONDS_OF_A_TICK]
 *
 * The meshes are rolling ground with a wall on every 50th square, in squares of 0.5 m unless they
 * are called fine. Every search starts at another random place, so the tree is mostly out of the
 * nearest caches. Given the time of a character tick in the springs scene, it prints times in those
 * too. */

#include "bench.h"

#include <math.h>
#include <string.h>
#include <sys/mman.h>

enum { SEARCHES = 20000, ROUNDS = 9, BOXES = 10000 };

static double tick_time;
static size_t most_bytes;
static uint64_t seed;

static double random_share(void)
{
    seed = seed * UINT64_C(6364136223846793005) + 1;
    return (double)(seed >> 11) * 0x1p-53;
}

static void report(const char *what, double time)
{
    printf("%-52s%12.3f us", what, time);
    printf(tick_time > 0 ? "%12.3f ticks\n" : "\n", time / tick_time);
}

static double height_at(double x, double z)
{
    return 2 * sin(0.13 * x) * cos(0.11 * z) + 0.15 * sin(1.7 * x + 0.9 * z);
}

typedef struct ground {
    sinew_mesh_def def;
    double width;
} ground;

static ground make_ground(size_t triangle_count, double square)
{
    uint32_t squares = (uint32_t)ceil(sqrt((double)triangle_count / 2.04)), side = squares + 1;
    sinew_vec3 *vertices = calloc((size_t)2 * side * side, sizeof *vertices);
    uint32_t *triangles = malloc(12 * sizeof *triangles * side * side), count = side * side;
    size_t filled = 0;
    for (uint32_t i = 0; i < side * side; i++) {
        uint32_t row = i / side;
        double x = row * square, z = i % side * square;
        vertices[i] = (sinew_vec3){(float)x, (float)height_at(x, z), (float)z};
    }
    for (uint32_t i = 0; i < side * squares; i++) {
        const uint32_t corners[] = {i, i + 1, i + side, i + 1, i + side + 1, i + side,
                                    i, i + 1, count,    i + 1, count + 1,    count};
        bool has_wall = square > 0.1 && random_share() < 0.02;
        if (i % side < squares) {
            memcpy(&triangles[3 * filled], corners, sizeof corners);
            filled += has_wall ? 4 : 2;
            for (uint32_t k = 0; has_wall && k < 2; k++) {
                vertices[count++] = sinew_vec3_add(vertices[i + k], (sinew_vec3){0, 2, 0});
            }
        }
    }
    filled = filled < triangle_count ? filled : triangle_count;
    return (ground){{sizeof(sinew_mesh_def), vertices, count, triangles, filled},
                    (squares - 2) * square};
}

/* ---- Building ---- */

/* The heap would hand small builds pages that it had already touched, and large ones new pages. */
static void *allocate_pages(void *context, size_t size)
{
    (void)context;
    bytes_in_use += size;
    most_bytes = bytes_in_use > most_bytes ? bytes_in_use : most_bytes;
    void *block = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return block == MAP_FAILED ? NULL : block;
}

static void release_pages(void *context, void *block, size_t size)
{
    (void)context;
    bytes_in_use -= size;
    munmap(block, size);
}

static double time_build(const ground *g, const sinew_mesh **mesh)
{
    sinew_mesh_release(*mesh);
    double start = microseconds();
    check(sinew_mesh_create(&g->def, &(sinew_allocator){allocate_pages, release_pages}, mesh,
                            &error));
    return microseconds() - start;
}

/* ---- Searching ---- */

static sinew_point spots[SEARCHES];

static void choose_spots(double width, bool is_flat)
{
    for (size_t i = 0; i < SEARCHES; i++) {
        double x = random_share() * width, z = random_share() * width;
        spots[i] = (sinew_point){x, is_flat ? 0 : height_at(x, z), z};
    }
}

/* From a height above each spot, in a random direction that falls so steeply. */
static void time_queries(const char *what, const sinew_world *world, sinew_query like,
                         double height, float fall)
{
    static sinew_query queries[SEARCHES];
    for (size_t i = 0; i < SEARCHES; i++) {
        float angle = (float)random_share() * 2 * SINEW_PI;
        queries[i] = like;
        queries[i].size = sizeof like;
        queries[i].origin = (sinew_point){spots[i].x, spots[i].y + height, spots[i].z};
        queries[i].direction = (sinew_vec3){cosf(angle), -fall, sinf(angle)};
    }
    double best = HUGE_VAL;
    for (int round = 0; round < ROUNDS; round++) {
        double start = microseconds();
        for (size_t i = 0, count; i < SEARCHES; i++) {
            sinew_contact contact;
            check(sinew_world_query(world, &queries[i], &contact, &count, &error));
        }
        best = fmin(best, microseconds() - start);
    }
    report(what, best / SEARCHES);
}

static void probe_every_spot(const sinew_step *step, sinew_pose *pose)
{
    (void)pose;
    for (size_t i = 0; i < SEARCHES; i++) {
        sinew_vec3 at = sinew_step_point(step, spots[i]);
        sinew_probe limb = {
            {at.x, at.y + 0.1f, at.z}, {at.x + 0.3f, at.y + 0.25f, at.z + 0.1f}, 0.07f, 0.1f, 1};
        sinew_surface surfaces[SINEW_MAX_SURFACES];
        sinew_step_touch(step, &limb, surfaces);
    }
}

static sinew_world *make_world(void)
{
    static const sinew_modifier_type prober = {SINEW_MODIFIER_VERSION, "prober",
                                               .step = probe_every_spot};
    static const sinew_modifier_type *const types[] = {&prober};
    const sinew_rig_def rig = {sizeof rig, "rig", &(sinew_bone_def){"a", -1, SINEW_IDENTITY}, 1};
    const sinew_modifier_def modifier = {sizeof modifier, .name = "prober", .type = "prober"};
    const sinew_profile_def profile = {sizeof profile, .name = "it", .rig = "rig",
                                       .stack = &modifier, .modifier_count = 1};
    sinew_world *world;
    sinew_character_id id;
    check(sinew_world_create(
        &(sinew_world_def){sizeof(sinew_world_def), .types = types, .type_count = 1}, &world,
        &error));
    check(sinew_world_put_rig(world, &rig, &error));
    check(sinew_world_put_profile(world, &profile, &error));
    check(sinew_world_spawn(world, "it", &id, &error));
    return world;
}

static void put(sinew_world *world, sinew_piece_def piece)
{
    piece.size = sizeof piece;
    check(sinew_world_apply(world, &(sinew_command){SINEW_COMMAND_PUT_PIECE, .put_piece = &piece},
                            &error));
}

static void time_searches(const char *title, sinew_world *world)
{
    puts(title);
    time_queries("  a ray of 2 m, down", world, (sinew_query){.max_distance = 2}, 1, 4);
    time_queries("  a sphere of 0.1 m radius, likewise", world,
                 (sinew_query){.kind = SINEW_QUERY_SWEEP, .radius = 0.1f, .max_distance = 2}, 1, 4);
    time_queries("  a sphere of 0.3 m radius, likewise", world,
                 (sinew_query){.kind = SINEW_QUERY_SWEEP, .radius = 0.3f, .max_distance = 2}, 1, 4);
    time_queries("  a ray without end, nearly level", world, (sinew_query){0}, 1.6, 0.02f);
    double best = HUGE_VAL;
    for (int round = 0; round < ROUNDS; round++) {
        double start = microseconds();
        check(sinew_world_step(world, &(sinew_frame){sizeof(sinew_frame), 1, true, .tick = round},
                               1, &error));
        best = fmin(best, microseconds() - start);
    }
    report("  a modifier's probe of a limb", best / SEARCHES);
}

static void time_mesh(const char *title, const ground *g, const sinew_mesh *mesh)
{
    sinew_world *world = make_world();
    put(world, (sinew_piece_def){.name = "ground", .built_mesh = mesh});
    choose_spots(g->width, false);
    time_searches(title, world);
    choose_spots(g->width / 10, false);
    time_queries("  the short ray, within a hundredth of the map", world,
                 (sinew_query){.max_distance = 2}, 1, 4);
    sinew_world_destroy(world);
    sinew_mesh_release(mesh);
    free((void *)g->def.vertices);
    free((void *)g->def.triangles);
}

/* Slivers that all have the same box, so that no tree can tell them apart. */
static void time_refusals(void)
{
    enum { SLIVERS = 200000 };
    static uint32_t indices[3 * SLIVERS];
    for (uint32_t i = 0; i < 3 * SLIVERS; i++) {
        indices[i] = i % 3;
    }
    const sinew_vec3 vertices[] = {{0, 0, 0}, {10, 10, 10}, {10, 10, 9.99f}};
    const sinew_mesh_def mesh = {sizeof mesh, vertices, 3, indices, SLIVERS};
    sinew_world *world = make_world();
    put(world, (sinew_piece_def){.name = "slivers", .mesh = &mesh});
    puts("a mesh that defeats the tree, against an estimate of 2,000 us");
    for (int kind = SINEW_QUERY_RAY; kind <= SINEW_QUERY_OVERLAP; kind++) {
        sinew_query query = {
            sizeof query, (sinew_query_kind)kind, {9, 1, 1}, {0, 0, 1}, (float)kind};
        double best = HUGE_VAL;
        for (int round = 0; round < ROUNDS; round++) {
            sinew_contact contact;
            size_t count;
            double start = microseconds();
            sinew_status status = sinew_world_query(world, &query, &contact, &count, NULL);
            best = fmin(best, microseconds() - start);
            check(status == SINEW_LIMIT
                      ? SINEW_OK
                      : sinew_fail(&error, SINEW_INVALID, "slivers", "were judged"));
        }
        report((const char *[]){"  refusing a ray", "  refusing a sweep",
                                "  refusing an overlap"}[kind],
               best);
    }
    sinew_world_destroy(world);
}

/* ---- Many pieces ---- */

static void time_changes(sinew_world *world)
{
    enum { MOVES = 100 };
    sinew_world *saved = make_world();
    double placing = HUGE_VAL, rollback = HUGE_VAL, putting = HUGE_VAL;
    sinew_query ray = {sizeof ray, .direction = {0, -1, 0}};
    sinew_contact contact;
    size_t count;
    for (int round = 0; round < ROUNDS; round++) {
        double start = microseconds();
        put(world, (sinew_piece_def){.name = "new", .box = {1, 1, 1}});
        check(sinew_world_query(world, &ray, &contact, &count, &error));
        putting = fmin(putting, microseconds() - start);

        check(sinew_world_copy(saved, world, &error));
        start = microseconds();
        for (int i = 0; i < MOVES; i++) {
            sinew_place_event place = {"new", {0, 0.01 * i, 0}, .has_translation = true};
            sinew_place_list list = {sizeof list, &place, 1, true, i / 60.0};
            check(sinew_world_apply(world, &(sinew_command){SINEW_COMMAND_PLACE, .place = &list},
                                    &error));
        }
        placing = fmin(placing, microseconds() - start);

        start = microseconds();
        check(sinew_world_copy(world, saved, &error));
        check(sinew_world_query(world, &ray, &contact, &count, &error));
        rollback = fmin(rollback, microseconds() - start);
    }
    report("  a place", placing / MOVES);
    report("  a rollback, and the next ray", rollback);
    report("  a put, and the next ray", putting);
    sinew_world_destroy(saved);
}

static void time_boxes(const char *title, int count)
{
    sinew_world *world = make_world();
    put(world,
        (sinew_piece_def){.name = "floor", .translation = {100, -0.5, 100}, .box = {200, 1, 200}});
    for (int i = 1; i < count; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d", i);
        double x = 200 * random_share(), z = 200 * random_share();
        put(world, (sinew_piece_def){0,
                                     name,
                                     {x, 0.4, z},
                                     sinew_quat_about(sinew_axis(1), (float)i),
                                     .box = {1, 0.8f + (float)(i % 3), 0.6f}});
    }
    choose_spots(200, true);
    time_searches(title, world);
    if (count > 1) {
        time_changes(world);
    }
    sinew_world_destroy(world);
}

int main(int argc, char **argv)
{
    tick_time = argc > 1 ? strtod(argv[1], NULL) / 1000 : 0;
    const ground small = make_ground(100000, 0.5), large = make_ground(1000000, 0.5);
    const sinew_mesh *small_mesh = NULL, *large_mesh = NULL, *fine_mesh = NULL;
    double small_time = time_build(&small, &small_mesh), large_time = HUGE_VAL;
    printf("100,000 triangles take %.2f MB, and %.2f MB while they are built.\n",
           (double)sinew_mesh_bytes(small_mesh) / 1e6, (double)most_bytes / 1e6);
    for (int round = 0; round < ROUNDS; round++) {
        small_time = fmin(small_time, time_build(&small, &small_mesh));
        large_time = fmin(large_time, time_build(&large, &large_mesh));
    }
    report("building 100,000 triangles", small_time);
    report("building 1,000,000 triangles", large_time);
    printf("Ten times the triangles take %.1f times as long.\n", large_time / small_time);

    time_mesh("100,000 triangles", &small, small_mesh);
    time_mesh("1,000,000 triangles", &large, large_mesh);
    const ground fine = make_ground(1000000, 0.03);
    time_build(&fine, &fine_mesh);
    time_mesh("1,000,000 fine triangles, of 3 cm", &fine, fine_mesh);
    time_refusals();
    time_boxes("one box", 1);
    time_boxes("10,000 boxes", BOXES);
    return 0;
}
