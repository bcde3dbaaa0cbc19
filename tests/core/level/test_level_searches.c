/* The trees' answers are those of trying every triangle. Here boxes become triangles too, all is
 * done in the world's space, and a sweep advances by the distance to the nearest. */

#include "level_fixture.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef sinew_point point;
enum { MOST_TRIANGLES = 2000, MOST_PIECES = 100 };

typedef struct plain_level {
    uint64_t seed;
    point centre;
    struct {
        point a, b, c;
        int piece;
    } triangles[MOST_TRIANGLES];
    size_t count;
    sinew_piece_def pieces[MOST_PIECES];
    int piece_count;
} plain_level;

static point along(point a, point b, double t)
{
    return (point){a.x + b.x * t, a.y + b.y * t, a.z + b.z * t};
}

static point minus(point a, point b)
{
    return along(a, b, -1);
}

static double dot(point a, point b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static point cross(point a, point b)
{
    return (point){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static point widen(sinew_vec3 v)
{
    return (point){(double)v.x, (double)v.y, (double)v.z};
}

/* GCC 12's vectoriser drops the rounding of a pair that is widened again at once. */
static sinew_vec3 narrow(point p)
{
    volatile float x = (float)p.x, y = (float)p.y, z = (float)p.z;
    return (sinew_vec3){x, y, z};
}

static point turn(sinew_quat q, point p, double sign)
{
    point axis = along((point){0}, widen((sinew_vec3){q.x, q.y, q.z}), sign), once = cross(axis, p);
    double w = (double)q.w, twice = 2 / (dot(axis, axis) + w * w);
    return along(along(p, once, twice * w), cross(axis, once), twice);
}

static point random_near(plain_level *l, point centre, double reach)
{
    centre.x += random_between(&l->seed, -reach, reach);
    centre.y += random_between(&l->seed, -reach, reach);
    centre.z += random_between(&l->seed, -reach, reach);
    return centre;
}

/* ---- Trying every triangle ---- */

static double segment_distance(point a, point b, point p)
{
    point span = minus(b, a);
    double t = fmax(0, fmin(1, dot(minus(p, a), span) / dot(span, span)));
    point away = minus(p, along(a, span, t));
    return sqrt(dot(away, away));
}

/* Where a line meets a triangle, in lengths of way and of either sign; infinity if nowhere. */
static double pierce(const plain_level *l, size_t i, point origin, point way)
{
    point ab = minus(l->triangles[i].b, l->triangles[i].a);
    point ac = minus(l->triangles[i].c, l->triangles[i].a), from = minus(origin, l->triangles[i].a);
    double volume = dot(ab, cross(way, ac));
    double u = dot(from, cross(way, ac)) / volume, v = dot(way, cross(from, ab)) / volume;
    return u >= 0 && v >= 0 && u + v <= 1 ? dot(ac, cross(from, ab)) / volume : HUGE_VAL;
}

static bool is_in_box(const sinew_piece_def *piece, point p)
{
    p = turn(piece->rotation, minus(p, piece->translation), -1);
    point size = widen(piece->box);
    return 2 * fabs(p.x) < size.x && 2 * fabs(p.y) < size.y && 2 * fabs(p.z) < size.z;
}

static double triangle_distance(const plain_level *l, size_t i, point p)
{
    point a = l->triangles[i].a, b = l->triangles[i].b, c = l->triangles[i].c;
    point normal = cross(minus(b, a), minus(c, a));
    return fmin(
        fmin(fabs(pierce(l, i, p, normal)) * sqrt(dot(normal, normal)), segment_distance(a, b, p)),
        fmin(segment_distance(b, c, p), segment_distance(c, a, p)));
}

static double distance_to(const plain_level *l, int piece, point p)
{
    double least = is_in_box(&l->pieces[piece], p) ? 0 : HUGE_VAL;
    for (size_t i = 0; i < l->count; i++) {
        least = l->triangles[i].piece == piece ? fmin(least, triangle_distance(l, i, p)) : least;
    }
    return least;
}

static double sweep_triangle(const plain_level *l, size_t i, point origin, point way, double radius,
                             double most)
{
    /* The distance is convex along the way, so a secant never steps past the touch. */
    double last = 0, last_gap = triangle_distance(l, i, origin) - radius;
    for (double t = fmax(last_gap, 0); t <= most;) {
        double gap = triangle_distance(l, i, along(origin, way, t)) - radius;
        if (gap < 1e-9) {
            return t;
        }
        if (gap >= last_gap) {
            break;
        }
        double step = gap * (t - last) / (last_gap - gap);
        last = t;
        last_gap = gap;
        t += step;
    }
    return HUGE_VAL;
}

static double cast_plainly(const plain_level *l, const sinew_query *query)
{
    point way = widen(query->direction);
    way = along((point){0}, way, 1 / sqrt(dot(way, way)));
    double first = HUGE_VAL;
    for (size_t i = 0; i < l->count; i++) {
        const sinew_piece_def *piece = &l->pieces[l->triangles[i].piece];
        double t = is_in_box(piece, query->origin) ? 0
                   : query->radius > 0             ? sweep_triangle(l, i, query->origin, way,
                                                                    (double)query->radius, query->max_distance)
                                                   : pierce(l, i, query->origin, way);
        if (piece->layers & query->mask && t >= 0 && t <= query->max_distance) {
            first = fmin(first, t);
        }
    }
    return first;
}

/* ---- Random levels ---- */

static void add_triangle(plain_level *l, const sinew_piece_def *piece, const sinew_vec3 *corners)
{
    point placed[3];
    for (int k = 0; k < 3; k++) {
        placed[k] = along(piece->translation, turn(piece->rotation, widen(corners[k]), 1), 1);
    }
    l->triangles[l->count].a = placed[0];
    l->triangles[l->count].b = placed[1];
    l->triangles[l->count].c = placed[2];
    l->triangles[l->count++].piece = l->piece_count;
}

static void add_faces(plain_level *l, const sinew_piece_def *piece)
{
    static const char faces[] = "013032457476015054237276026064137175";
    for (size_t first = 0; faces[first]; first += 3) {
        sinew_vec3 corners[3];
        for (size_t k = 0; k < 3; k++) {
            int bits = faces[first + k] - '0';
            corners[k] = sinew_vec3_mul(piece->box, (sinew_vec3){bits & 1 ? 0.5f : -0.5f,
                                                                 bits & 2 ? 0.5f : -0.5f,
                                                                 bits & 4 ? 0.5f : -0.5f});
        }
        add_triangle(l, piece, corners);
    }
}

/* A box, or so many triangles of very different sizes. Half of the pieces get there by a place. */
static void add_piece(scene *s, plain_level *l, size_t triangle_count)
{
    static sinew_vec3 vertices[3 * MOST_TRIANGLES];
    static uint32_t indices[3 * MOST_TRIANGLES];
    char name[16];
    snprintf(name, sizeof name, "%d", l->piece_count);
    point axis = random_near(l, (point){0}, 1);
    sinew_piece_def *piece = &l->pieces[l->piece_count];
    *piece = (sinew_piece_def){.translation = random_near(l, l->centre, 8)};
    piece->rotation = turn_about(axis.x, axis.y, axis.z, l->piece_count % 3 * 77);
    piece->layers = 1U << l->piece_count % 2;
    if (triangle_count == 0) {
        piece->box = narrow(random_near(l, (point){1.01, 1.01, 1.01}, 1));
        add_faces(l, piece);
    }
    for (uint32_t i = 0; i < 3 * triangle_count; i += 3) {
        point middle = random_near(l, (point){0}, 5);
        for (uint32_t k = i; k < i + 3; k++) {
            vertices[k] = narrow(random_near(l, middle, i % 97 == 0 ? 5 : i % 2 ? 0.8 : 0.05));
            indices[k] = k;
        }
        add_triangle(l, piece, &vertices[i]);
    }
    sinew_mesh_def mesh = {sizeof mesh, vertices, 3 * triangle_count, indices, triangle_count};
    bool moves = l->piece_count++ % 4 >= 2;
    put_piece(s, name, moves ? l->centre : piece->translation,
              moves ? sinew_quat_identity() : piece->rotation, piece->layers, piece->box,
              triangle_count ? &mesh : NULL);
    if (moves) {
        ask(s, SINEW_QUERY_OVERLAP);
        place(s, 1, name, piece->translation, piece->rotation, true, true);
    }
}

static void check_contact(const plain_level *l, const sinew_query *query, point centre)
{
    int piece = (int)strtol(contacts[0].hitbox, NULL, 10);
    assert_true(l->pieces[piece].layers & query->mask);
    assert_near(distance_to(l, piece, contacts[0].point), 0, 1e-6);
    if (contacts[0].distance > 0) {
        point miss = minus(
            along(contacts[0].point, widen(contacts[0].normal), (double)query->radius), centre);
        assert_near(sqrt(dot(miss, miss)), 0, 1e-6);
        assert_true(sinew_vec3_dot(contacts[0].normal, query->direction) <= 1e-6f);
    }
}

static size_t check_cast(scene *s, plain_level *l, int number)
{
    sinew_query query = {sizeof query, SINEW_QUERY_SWEEP, random_near(l, l->centre, 10)};
    query.direction = narrow(minus(random_near(l, l->centre, 5), query.origin));
    if (number % 5 == 0) {
        query.direction = sinew_direction(number % 6);
    }
    query.radius = number % 4 ? 0 : (float)random_between(&l->seed, 0.001, 0.7);
    query.max_distance = random_between(&l->seed, 1, 30);
    query.mask = 1 + (uint32_t)number % 3;
    double wanted = cast_plainly(l, &query);
    assert_int_equal(ask_query(s, query), wanted < HUGE_VAL);
    if (wanted < HUGE_VAL) {
        point way = widen(query.direction);
        assert_near(contacts[0].distance, wanted, 1e-6);
        check_contact(l, &query,
                      along(query.origin, way, contacts[0].distance / sqrt(dot(way, way))));
    }
    return wanted < HUGE_VAL;
}

static size_t check_overlap(scene *s, plain_level *l)
{
    point centre = random_near(l, l->centre, 8);
    size_t count = ask(s, SINEW_QUERY_OVERLAP, centre, .radius = 2.5f, .max_contacts = MOST_PIECES);
    size_t wanted = 0;
    for (int piece = 0; piece < l->piece_count; piece++) {
        wanted += distance_to(l, piece, centre) <= 2.5;
    }
    assert_int_equal(count, wanted);
    for (size_t i = 0; i < count; i++) {
        int piece = (int)strtol(contacts[i].hitbox, NULL, 10);
        assert_near(contacts[i].distance, distance_to(l, piece, centre), 1e-9);
        assert_true(i == 0 || contacts[i].distance >= contacts[i - 1].distance);
    }
    return count;
}

static void trees_agree_with_trying_every_triangle(void **state)
{
    (void)state;
    static plain_level l;
    static const struct {
        size_t meshes, triangles, boxes;
    } kinds[] = {{1, 1, 1}, {1, 1200, 0}, {3, 17, 3}, {0, 0, 90}, {4, 70, 20}, {12, 5, 60}};
    size_t hits = 0, overlaps = 0;
    for (size_t round = 0; round < 2 * COUNT(kinds); round++) {
        scene *s = scene_create();
        l = (plain_level){round, .centre = {round % 2 ? 1e4 : 0, 0, round % 2 ? -1e4 : 0}};
        for (size_t i = 0; i < kinds[round / 2].meshes + kinds[round / 2].boxes; i++) {
            add_piece(s, &l, i < kinds[round / 2].meshes ? kinds[round / 2].triangles : 0);
        }
        for (int number = 0; number < 300; number++) {
            hits += check_cast(s, &l, number);
            overlaps += number % 6 ? 0 : check_overlap(s, &l);
        }
        scene_destroy(s);
    }
    assert_in_range(hits, 400, 3000);
    assert_in_range(overlaps, 400, 30000);
}

/* ---- Edges ---- */

static double bumps(double x, double z)
{
    return 0.02 * sin(7 * x) * cos(5 * z);
}

static void no_ray_slips_through_an_edge_or_a_vertex(void **state)
{
    scene *s = *state;
    static plain_level l;
    sinew_mesh_def ground = make_ground(16, 0.37, bumps);
    sinew_vec3 *vertices = (sinew_vec3 *)ground.vertices;
    for (int far = 0; far < 2; far++) {
        put_piece(s, "ground", .mesh = &ground);
        for (int i = 0; i < 20000; i++) {
            size_t corner = (size_t)(2 + i % 13) * 17 + 2 + (size_t)i / 13 % 13;
            point a = widen(vertices[corner]),
                  b = widen(vertices[corner + (size_t)(i % 3 ? 15 + i % 3 : 1)]);
            point target = along(a, minus(b, a), i % 2 ? random_between(&l.seed, 0, 1) : 0);
            sinew_vec3 way =
                narrow(random_near(&l, (point){0, i % 4 < 2 ? 1 : -1, 0}, i % 5 * 0.1));
            point origin = along(target, widen(way), -random_between(&l.seed, 0.01, 300));
            assert_int_equal(ask(s, .origin = origin, .direction = way), 1);
            point miss = minus(contacts[0].point, target);
            assert_near(sqrt(dot(miss, miss)), 0, 1e-8);
        }
        for (size_t i = 0; i < ground.vertex_count; i++) {
            vertices[i].x += 1e4f;
        }
    }
    free_mesh(ground);
}

static void no_ray_slips_between_boxes_that_adjoin(void **state)
{
    scene *s = *state;
    for (int i = 0; i < 20; i++) {
        put_piece(s, (char[]){(char)('a' + i), 0}, {0.7 * (i + 0.5), 0, 0}, .box = {0.7f, 1, 1});
    }
    for (int i = 0; i <= 20; i++) {
        assert_int_equal(ask(s, .origin = {0.7 * i, 2, 0}, .direction = {0, -1, 0}), 1);
        assert_true(contacts[0].distance == 1.5);
    }
}

static void triangles_without_area_or_seen_edge_on_stop_nothing(void **state)
{
    scene *s = *state;
    const sinew_vec3 vertices[] = {{0, 0, 0}, {1, 1, 1}, {2, 2, 2}, {3, 0, 1}, {3, 3, 1}};
    sinew_mesh_def mesh = {sizeof mesh, vertices, 5, (uint32_t[]){0, 1, 2, 1, 1, 1, 0, 3, 4}, 2};
    put_piece(s, "flat", .mesh = &mesh);
    assert_int_equal(ask(s, SINEW_QUERY_SWEEP, {1, 1, 5}, {0, 0, -1}, 1), 0);
    assert_int_equal(ask(s, SINEW_QUERY_OVERLAP, {1, 1, 1}, .radius = 1), 0);

    mesh.triangle_count = 3;
    put_piece(s, "flat", .mesh = &mesh);
    assert_int_equal(ask(s, .origin = {-3, 2, -1}, .direction = {3, 0.1f, 1}, .max_distance = 4.5),
                     0);
    assert_int_equal(ask(s, .origin = {2, 1, 5}, .direction = {0, 0, -1}), 1);
    assert_int_equal(contacts[0].hitbox_index, 2);
}

/* ---- Meshes that defeat the tree ---- */

static void a_query_that_would_take_too_long_is_refused_not_guessed(void **state)
{
    scene *s = *state;
    enum { SLIVERS = 150000 };
    const sinew_vec3 vertices[] = {{0, 0, 0}, {10, 10, 10}, {10, 10, 9.99f}};
    uint32_t *indices = calloc((size_t)3 * SLIVERS, sizeof *indices);
    for (uint32_t i = 0; i < 3 * SLIVERS; i++) {
        indices[i] = i % 3;
    }
    put_piece(s, "slivers",
              .mesh = &(sinew_mesh_def){sizeof(sinew_mesh_def), vertices, 3, indices, SLIVERS});
    free(indices);
    sinew_query shots[] = {{sizeof *shots, .origin = {9, 1, -1}, .direction = {0, 0, 1}},
                           {sizeof *shots, .origin = {9, 11, -1}, .direction = {0, 0, 1}}};
    size_t count;
    assert_refused(s, sinew_world_query(s->world, shots, contacts, &count, &s->error), "too many");

    sinew_batch batch = {sizeof batch, .shots = shots, .shot_count = 2};
    assert_ok(s, sinew_world_begin_step(s->world, &batch, &s->error));
    assert_false(sinew_world_continue_step(s->world, 1000));
    assert_true(sinew_world_continue_step(s->world, 1000));
    const sinew_verdict *verdicts = sinew_world_verdicts(s->world, &count);
    assert_int_equal(verdicts[0].status, SINEW_LIMIT);
    assert_int_equal(verdicts[0].contact_count, 0);
    assert_int_equal(verdicts[1].status, SINEW_OK);
}

static void triangles_at_every_scale_are_all_found(void **state)
{
    scene *s = *state;
    enum { COUNT = 3000 };
    static sinew_vec3 vertices[3 * COUNT];
    static uint32_t indices[3 * COUNT];
    for (uint32_t i = 0; i < 3 * COUNT; i++) {
        uint32_t triangle = i / 3;
        float size = (float)(9e5 * pow(0.98, triangle));
        vertices[i] = (sinew_vec3){size, i % 3 == 1 ? size : 0, i % 3 == 2 ? size : 0};
        indices[i] = i;
    }
    put_piece(s, "funnel",
              .mesh = &(sinew_mesh_def){sizeof(sinew_mesh_def), vertices, (size_t)3 * COUNT,
                                        indices, COUNT});
    for (size_t i = 0; i < COUNT; i += 7) {
        double size = (double)vertices[3 * i].x;
        bool is_tiny = size < 1e-4; /* A ray would start on it. */
        assert_int_equal(ask(s, is_tiny ? SINEW_QUERY_SWEEP : SINEW_QUERY_RAY,
                             {0.99 * size, size / 3, size / 3}, {1},
                             is_tiny ? (float)size / 1000 : 0),
                         1);
        assert_int_equal(contacts[0].hitbox_index, i);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(trees_agree_with_trying_every_triangle),
        SCENE_TEST(no_ray_slips_through_an_edge_or_a_vertex),
        SCENE_TEST(no_ray_slips_between_boxes_that_adjoin),
        SCENE_TEST(triangles_without_area_or_seen_edge_on_stop_nothing),
        SCENE_TEST(a_query_that_would_take_too_long_is_refused_not_guessed),
        SCENE_TEST(triangles_at_every_scale_are_all_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
