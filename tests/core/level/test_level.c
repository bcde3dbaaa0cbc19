/* Pieces as definitions, what they do to shots, and their places. */

#include "level_fixture.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const sinew_hitbox_def hitboxes[] = {
    {sizeof *hitboxes, "head", "Head", {0, -0.05f, 0}, {0, 0.05f, 0}, 0.1f},
    {sizeof *hitboxes, "body", "Hips", {0, -0.7f, 0}, {0, 0.3f, 0}, 0.2f},
};

static const sinew_mesh_def square = {
    sizeof square, (const sinew_vec3[]){{-1, -1, 0}, {1, -1, 0}, {1, 1, 0}, {-1, 1, 0}}, 4,
    (const uint32_t[]){0, 1, 2, 0, 2, 3}, 2};

#define FROM_FRONT(x, y) .origin = {x, y, 10}, .direction = {0, 0, -1}
#define AT_TICK(tick) .has_time = true, .time = (tick) / 60.0

static scene *with_hitboxes(void **state)
{
    scene *s = *state;
    s->profile.hitboxes = hitboxes;
    s->profile.hitbox_count = COUNT(hitboxes);
    scene_add(s, "hit_reaction", TEXT("bone", "Spine"));
    scene_step(s, 1);
    return s;
}

static const char *names(size_t count)
{
    static char text[256];
    text[0] = 0;
    for (size_t i = 0, at = 0; i < count; i++) {
        at += (size_t)snprintf(text + at, sizeof text - at, i ? " %s" : "%s", contacts[i].hitbox);
    }
    return text;
}

#define assert_finds(s, wanted, ...) assert_string_equal(names(ask((s), __VA_ARGS__)), (wanted))

static void step_with(scene *s, sinew_place_event place)
{
    sinew_frame frame = scene_frame(s);
    frame.events = &(sinew_event){SINEW_EVENT(PLACE), .place = place};
    frame.event_count = 1;
    assert_ok(s, sinew_world_step(s->world, &frame, 1, &s->error));
    s->tick++;
}

/* ---- Shots ---- */

static void a_shot_ends_at_the_first_piece_in_its_mask(void **state)
{
    scene *s = with_hitboxes(state);
    put_piece(s, "wall", {0, 0.6, 3}, .box = {4, 1.2f, 0.25f});
    put_piece(s, "glass", {0, 1, 4}, .layers = 2, .mesh = &square);
    put_piece(s, "back", {0, 1, -3}, .mesh = &square);
    assert_finds(s, "glass", FROM_FRONT(0, 1), .max_contacts = 9);
    assert_finds(s, "wall", FROM_FRONT(0, 1), .mask = 1, .max_contacts = 9);
    assert_int_equal(contacts[0].character, 0);
    assert_string_equal(contacts[0].bone, "");
    assert_true(contacts[0].distance == 6.875 && contacts[0].point.z == 3.125);
    assert_vector(contacts[0].normal, 0, 0, 1, 0);
    assert_finds(s, "", FROM_FRONT(0, 1), .mask = 1, .has_range = true, .range = 6.8);

    assert_finds(s, "head", FROM_FRONT(0, 1.6), .mask = 1);
    assert_finds(s, "head back", FROM_FRONT(0, 1.6), .mask = 1, .max_contacts = 9);
    place(s, 0, PLACE_AT("wall", 0, -1, 0));
    assert_finds(s, "head body wall", .origin = {0, 5, 0}, .direction = {0, -1, 0},
                 .max_contacts = 9, .every_hitbox = true);
}

static void a_shot_from_within_a_box_stops_at_once_but_one_from_its_face_leaves(void **state)
{
    scene *s = with_hitboxes(state);
    put_piece(s, "wall", {0, 1, 3}, .box = {4, 2, 0.3f});
    assert_finds(s, "wall", .origin = {0, 1, 2.9}, .direction = {0, 0, -1});
    assert_true(contacts[0].distance == 0);
    assert_finds(s, "wall", .origin = {0, 1, 2.85}, .direction = {0, 0, 1});
    assert_finds(s, "body", .origin = {0, 1, 2.85}, .direction = {0, 0, -1});
    assert_finds(s, "wall", SINEW_QUERY_SWEEP, {0, 1, 2.8}, {0, 0, -1}, 0.1f);
    assert_vector(contacts[0].normal, 0, 0, -1, 0);
}

static void a_ricochet_or_a_bounce_leaves_the_surface_that_it_met(void **state)
{
    scene *s = *state;
    uint64_t seed = 1;
    for (int round = 0; round < 400; round++) {
        sinew_point at = {random_between(&seed, -1e4, 1e4), 3, 7};
        sinew_quat turn = turn_about(0.6, 0.8, 0, random_between(&seed, -50, 50));
        if (round & 1) {
            put_piece(s, "wall", at, turn, .mesh = &square);
        } else {
            put_piece(s, "wall", at, turn, .box = {2, 2, 0.3f});
        }
        float radius = round & 2 ? 0.1f : 0;
        sinew_query_kind kind = round & 2 ? SINEW_QUERY_SWEEP : SINEW_QUERY_RAY;
        assert_finds(s, "wall", kind, {at.x + 0.1, 3.2, 20}, {0, 0, -1}, radius);
        sinew_vec3 normal = contacts[0].normal, off = sinew_vec3_scale(normal, radius);
        sinew_point from = contacts[0].point;
        from =
            (sinew_point){from.x + (double)off.x, from.y + (double)off.y, from.z + (double)off.z};
        assert_finds(s, "", kind, from, sinew_vec3_add(normal, (sinew_vec3){0.9f, 0, 0}), radius);
        if (radius > 0) {
            assert_finds(s, "wall", kind, from, {0, 0, -1}, radius);
        }
    }
}

static void a_bullet_that_flies_in_stretches_cannot_slip_between_two(void **state)
{
    scene *s = *state;
    put_piece(s, "wall", {0, 0, 3}, .mesh = &square);
    for (int i = -30; i <= 30; i++) {
        double z = 3 + i * 1e-8;
        size_t count = ask(s, FROM_FRONT(0, 0.5), .has_range = true, .range = 10 - z);
        assert_true(count == 0 || contacts[0].distance <= 10 - z);
        assert_true(count + ask(s, .origin = {0, 0.5, z}, .direction = {0, 0, -1}) > 0);
    }
}

static void a_wall_shelters_from_a_blast_and_a_floor_does_not_use_it_up(void **state)
{
    scene *s = with_hitboxes(state);
    put_piece(s, "floor", {0, -0.5, 0}, .box = {100, 1, 100});
    assert_finds(s, "body", SINEW_QUERY_OVERLAP, {0, 0, 2}, .radius = 3);
    assert_finds(s, "floor body", SINEW_QUERY_OVERLAP, {0, 0, 2}, .radius = 3, .max_contacts = 2);

    put_piece(s, "wall", {0, 0, 1}, .mesh = &square);
    assert_finds(s, "floor wall", SINEW_QUERY_OVERLAP, {0, 0, 2}, .radius = 3, .max_contacts = 3);
    assert_finds(s, "head", SINEW_QUERY_OVERLAP, {0, 0.6, 2}, .radius = 3);

    const sinew_query blasts[] = {
        {sizeof *blasts, SINEW_QUERY_OVERLAP, {0, 0, 2}, .radius = 3, .strength = 9},
        {sizeof *blasts,
         SINEW_QUERY_OVERLAP,
         {0, 0, -2},
         .radius = 3,
         .max_contacts = 9,
         .strength = 9,
         .every_hitbox = true}};
    sinew_batch batch = {sizeof batch, .shots = blasts, .shot_count = 2};
    assert_ok(s, sinew_world_apply(s->world, &(sinew_command){SINEW_COMMAND_STEP, .step = &batch},
                                   &s->error));
    size_t count;
    assert_string_equal(sinew_world_hits(s->world, &count)->hit.bone, "Hips");
    assert_int_equal(count, 1);
    assert_int_equal(sinew_world_verdicts(s->world, &count)[1].contact_count, 4);
}

/* ---- Places ---- */

static void a_door_jumps_at_its_frame_and_is_rewound(void **state)
{
    scene *s = with_hitboxes(state);
    put_piece(s, "door", {5, 1, 3}, .box = {1, 2, 0.1f});
    scene_step(s, 19);
    step_with(s, (sinew_place_event){PLACE_AT("door", 0, 1, 3)});
    scene_step(s, 50);
    assert_finds(s, "door", FROM_FRONT(0, 1));
    assert_finds(s, "door", FROM_FRONT(0, 1), AT_TICK(20));
    assert_finds(s, "body", FROM_FRONT(0, 1), AT_TICK(19.9));
    assert_finds(s, "door", FROM_FRONT(5, 1), AT_TICK(10));
    assert_finds(s, "", FROM_FRONT(2.5, 1), AT_TICK(19.5));

    scene_send(s, PLACE,
               .place = {"door", .rotation = turn_about(0, 1, 0, 90), .has_rotation = true});
    assert_finds(s, "door", FROM_FRONT(0, 1), AT_TICK(70));
    assert_near(contacts[0].distance, 6.95, 1e-6);
    assert_finds(s, "door", FROM_FRONT(0, 1), AT_TICK(71));
    assert_near(contacts[0].distance, 6.5, 1e-6);
}

static void a_lift_is_interpolated_over_the_whole_history(void **state)
{
    scene *s = with_hitboxes(state);
    put_piece(s, "lift", {3, 0, 0}, .box = {1, 1, 1});
    /* Its places come at 20 Hz, and then faster than ticks. */
    for (int eighths = 0; eighths < 8 * 600; eighths += eighths < 8 * 300 ? 24 : 3) {
        double tick = eighths / 8.0, oldest = fmax(floor(tick) - 60, 0);
        place(s, tick, PLACE_AT("lift", 3, 0.1 * tick, 0));
        scene_step(s, (int)(tick + 1) - (int)s->tick);
        for (int i = 0; oldest + 7.3 * i <= tick; i++) {
            double then = oldest + 7.3 * i;
            assert_finds(s, "lift", .origin = {3, 99, 0}, .direction = {0, -1, 0}, AT_TICK(then));
            assert_near(contacts[0].point.y, 0.1 * then + 0.5, 1e-9);
        }
    }
    place(s, 601, PLACE_AT("lift", 3, 0, 0), .teleport = true);
    sinew_piece_def piece = {sizeof piece};
    assert_true(sinew_world_piece(s->world, 0, &(double){600.9 / 60}, &piece));
    assert_near(piece.translation.y, 60, 0.1);
    assert_false(sinew_world_piece(s->world, 1, NULL, &piece));
}

static void a_place_needs_no_character_and_a_put_forgets_it(void **state)
{
    scene *s = *state;
    put_piece(s, "door", .mesh = &square);
    put_piece(s, "z", {0, 50, 0}, .box = {1, 1, 1});
    uint64_t unmoved = sinew_world_hash(s->world);
    sinew_place_list list = {sizeof list, &(sinew_place_event){PLACE_AT("door", 9, 0, 0)}, 1};
    assert_ok(s, sinew_world_apply(s->world, &(sinew_command){SINEW_COMMAND_PLACE, .place = &list},
                                   &s->error));
    assert_int_not_equal(sinew_world_hash(s->world), unmoved);
    put_piece(s, "a", {0, 60, 0}, .box = {1, 1, 1});
    assert_finds(s, "door", FROM_FRONT(9, 0), AT_TICK(-5));
    assert_ok(s, sinew_world_apply(
                     s->world, &(sinew_command){SINEW_COMMAND_DROP_PIECE, .drop = "a"}, &s->error));
    assert_finds(s, "door", FROM_FRONT(9, 0));
    assert_finds(s, "", FROM_FRONT(0, 60));
    put_piece(s, "door", .mesh = &square);
    assert_finds(s, "door", FROM_FRONT(0, 0));
}

/* ---- Refusals ---- */

static void a_refusal_names_the_piece_and_changes_nothing(void **state)
{
    scene *s = with_hitboxes(state);
    put_piece(s, "door", .box = {1, 1, 1});
    uint64_t before = sinew_world_hash(s->world);
    assert_refused(s, try_put_piece(s, "it"), "level.it: needs a mesh");
    assert_refused(s, try_put_piece(s, "it", .box = {1, -1, 1}), "level.it.box");
    assert_refused(s, try_put_piece(s, "it", .box = {1, 1, 1}, .mesh = &square), "not both");
    assert_refused(s, try_put_piece(s, "it", {NAN}, .mesh = &square), "level.it.translation");
    assert_refused(s, try_put_piece(s, "it", .rotation = {NAN}, .mesh = &square), "it.rotation");
    sinew_mesh_def bad = square;
    bad.vertex_count = 3;
    assert_refused(s, try_put_piece(s, "it", .mesh = &bad), "it.mesh.triangles.1: names vertex 3");
    bad.vertices = (sinew_vec3[]){{0}, {0}, {0, INFINITY, 0}};
    assert_refused(s, try_put_piece(s, "it", .mesh = &bad), "it.mesh.vertices.2: must be a finite");
    bad.triangle_count = SINEW_MAX_TRIANGLES + 1;
    assert_refused(s, try_put_piece(s, "it", .mesh = &bad), "it.mesh.triangles: holds 4194305");

    assert_refused(s, try_place(s, 1, (sinew_place_event){"dor"}), "\"door\"");
    assert_refused(s, try_place(s, 1, (sinew_place_event){PLACE_AT("door", NAN, 0, 0)}),
                   "places.0.door.translation");
    const sinew_event events[] = {{SINEW_EVENT(PLACE), .place = {PLACE_AT("door", 1, 2, 3)}},
                                  {SINEW_EVENT(PLACE), .place = {"door", .has_rotation = true}}};
    sinew_frame frame = scene_frame(s);
    frame.events = events;
    frame.event_count = 2;
    assert_refused(s, sinew_world_step(s->world, &frame, 1, &s->error), "1.place.door.rotation");
    assert_int_equal(sinew_world_hash(s->world), before);
}

static void a_level_holds_only_so_many_pieces(void **state)
{
    scene *s = *state;
    char name[16];
    for (int i = 0; i < SINEW_MAX_PIECES; i++) {
        snprintf(name, sizeof name, "%05d", i);
        put_piece(s, name, {i & 255, i >> 8, 0}, .box = {0.5f, 0.5f, 0.5f});
    }
    assert_refused(s, try_put_piece(s, "more", .box = {1, 1, 1}), "level.more: a level holds");
    put_piece(s, name, {0, -9, 0}, .box = {1, 1, 1});
    assert_finds(s, "00515", FROM_FRONT(3, 2));
    assert_finds(s, name, FROM_FRONT(0, -9));
}

/* ---- Copies ---- */

static double flat(double x, double z)
{
    return 0 * x * z;
}

static void a_built_mesh_is_shared_and_free_to_put(void **state)
{
    scene *s = *state, *other = scene_create();
    sinew_mesh_def ground = make_ground(30, 1, flat);
    const sinew_mesh *mesh;
    assert_ok(s, sinew_mesh_create(&ground, NULL, &mesh, &s->error));
    assert_memory_equal(sinew_mesh_content(mesh)->triangles, ground.triangles,
                        12 * ground.triangle_count);
    sinew_world_limits limits = {sizeof limits, .command_cost = 10};
    assert_ok(s, sinew_world_set_limits(scene_world(s), &limits, &s->error));
    assert_refused(s, try_put_piece(s, "map", .mesh = &ground), "command_cost");
    put_piece(s, "map", .built_mesh = mesh);
    put_piece(other, "map", .mesh = &ground);
    assert_int_equal(sinew_world_hash(s->world), sinew_world_hash(other->world));

    size_t one, two;
    sinew_world_snapshot(s->world, NULL, 0, &one, NULL);
    put_piece(s, "twin", {0, 5, 0}, .built_mesh = mesh);
    sinew_world_snapshot(s->world, NULL, 0, &two, NULL);
    assert_in_range(two - one, 1, 100);
    sinew_mesh_release(mesh);
    free_mesh(ground);
    scene_destroy(other);
    assert_finds(s, "twin", .origin = {0, 9, 0}, .direction = {0, -1, 0});
}

/* Thirty crates wander off, by places and by puts. */
static void wander(scene *s, uint64_t *seed, int ticks)
{
    for (int i = 0; i < ticks; i++) {
        char name[] = {(char)random_between(seed, 'A', 'A' + 30), 0};
        double x = random_between(seed, -20, 20), y = random_between(seed, -2, 2);
        if (i % 23 == 22) {
            put_piece(s, name, {x, y, 3}, .mesh = &square);
        }
        step_with(s, (sinew_place_event){name, {x, y, 3}, turn_about(1, 2, 3, x), true, i % 2});
    }
}

static void assert_same_shots(scene *a, scene *b, int ticks_back)
{
    for (int i = 0; i < 400; i++) {
        sinew_query query = {sizeof query, FROM_FRONT(0.1 * i - 20, 0),
                             .time = ((double)a->tick - 1 - i * ticks_back / 400.0) / 60,
                             .has_time = ticks_back > 0};
        size_t count = ask_query(a, query);
        sinew_contact first = contacts[0];
        assert_int_equal(ask_query(b, query), count);
        assert_true(count == 0 || first.distance == contacts[0].distance);
    }
}

static void apply_to(void *scene_to, const sinew_command *command)
{
    scene *s = scene_to;
    assert_ok(s, sinew_world_apply(scene_world(s), command, &s->error));
}

static void places_survive_copies_snapshots_stills_and_blueprints(void **state)
{
    static unsigned char bytes[1 << 18];
    scene *s = *state;
    scene_step(s, 1);
    for (int i = 0; i < 30; i++) {
        put_piece(s, (char[]){(char)('A' + i), 0}, .box = {2, 2, 1});
    }
    scene *saved = scene_create(), *read = scene_create();
    uint64_t seed = 1;
    for (int round = 0; round < 12; round++) {
        size_t size;
        assert_ok(s, sinew_world_copy(scene_world(saved), s->world, &s->error));
        assert_ok(s, sinew_world_snapshot(s->world, bytes, sizeof bytes, &size, &s->error));
        assert_ok(s, sinew_world_restore(scene_world(read), bytes, size, &s->error));
        assert_same_shots(s, read, 59);

        uint64_t again = seed;
        int ticks = round % 2 ? 3 : 40;
        wander(s, &seed, ticks);
        uint64_t hash = sinew_world_hash(s->world);
        assert_same_shots(s, s, 0);
        assert_ok(s, sinew_world_copy(s->world, saved->world, &s->error));
        s->tick -= ticks;
        assert_same_shots(s, read, 59);
        assert_int_equal(sinew_world_hash(s->world), sinew_world_hash(read->world));
        wander(s, &again, ticks);
        assert_int_equal(sinew_world_hash(s->world), hash);

        assert_ok(s, sinew_world_still(s->world, bytes, sizeof bytes, &size, &s->error));
        assert_ok(s, sinew_world_restore(read->world, bytes, size, &s->error));
        assert_same_shots(s, read, 0);
    }
    scene *rebuilt = scene_create();
    assert_ok(s, sinew_character_blueprint(s->world, s->id, apply_to, rebuilt, &s->error));
    assert_same_shots(s, rebuilt, 0);
    scene_destroy(saved);
    scene_destroy(read);
    scene_destroy(rebuilt);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(a_shot_ends_at_the_first_piece_in_its_mask),
        SCENE_TEST(a_shot_from_within_a_box_stops_at_once_but_one_from_its_face_leaves),
        SCENE_TEST(a_ricochet_or_a_bounce_leaves_the_surface_that_it_met),
        SCENE_TEST(a_bullet_that_flies_in_stretches_cannot_slip_between_two),
        SCENE_TEST(a_wall_shelters_from_a_blast_and_a_floor_does_not_use_it_up),
        SCENE_TEST(a_door_jumps_at_its_frame_and_is_rewound),
        SCENE_TEST(a_lift_is_interpolated_over_the_whole_history),
        SCENE_TEST(a_place_needs_no_character_and_a_put_forgets_it),
        SCENE_TEST(a_refusal_names_the_piece_and_changes_nothing),
        SCENE_TEST(a_level_holds_only_so_many_pieces),
        SCENE_TEST(a_built_mesh_is_shared_and_free_to_put),
        SCENE_TEST(places_survive_copies_snapshots_stills_and_blueprints),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
