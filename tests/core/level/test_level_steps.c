/* What a modifier finds when it casts at the level and probes it. */

#include "level_fixture.h"

static sinew_cast cast;
static sinew_probe probe;
static bool has_level, has_hit;
static sinew_surface hit, surfaces[SINEW_MAX_SURFACES];
static size_t surface_count;

static void step(const sinew_step *step, sinew_pose *pose)
{
    (void)pose;
    has_level = sinew_step_has_level(step, cast.mask);
    has_hit = sinew_step_cast(step, &cast, &hit);
    surface_count = sinew_step_touch(step, &probe, surfaces);
}

static const sinew_modifier_type asker = {SINEW_MODIFIER_VERSION, "asker", .step = step};

static scene *with_asker(void **state)
{
    static const sinew_modifier_type *const types[] = {&asker};
    scene *s = *state;
    s->world_def.types = types;
    s->world_def.type_count = 1;
    scene_add(s, "asker", NUMBER("influence", 1));
    cast = (sinew_cast){{0, 2, 0}, {0, -2, 0}, .mask = 1};
    probe = (sinew_probe){0};
    return s;
}

static size_t touch(scene *s, sinew_vec3 from, sinew_vec3 to, float radius, float margin)
{
    probe = (sinew_probe){from, to, radius, margin, 1};
    scene_step(s, 1);
    return surface_count;
}

static void answers_are_in_skeleton_space_under_any_root(void **state)
{
    scene *s = with_asker(state);
    scene_step(s, 1);
    assert_false(has_level || has_hit);

    /* The plane y = x + 1, as seen from the root. Its skeleton has it as 2 y = -2 x + 1. */
    s->root = (sinew_placement){{1e4, 5, -1e4}, turn_about(0, 1, 0, 90), {-2, 2, 2}};
    const sinew_vec3 vertices[] = {{-9, -8, -9}, {9, 10, -9}, {0, 1, 9}};
    put_piece(s, "slope", s->root.translation, s->root.rotation,
              .mesh =
                  &(sinew_mesh_def){sizeof(sinew_mesh_def), vertices, 3, (uint32_t[]){0, 1, 2}, 1});
    cast.radius = 0.25f;
    assert_int_equal(touch(s, (sinew_vec3){0, 1, 0}, (sinew_vec3){0, 1, 0}, 0.4f, 0), 1);
    assert_true(has_level && has_hit);
    assert_near(hit.distance, 1.5 - 0.25 * sqrt(2), 1e-5);
    assert_vector(hit.normal, sqrt(0.5), sqrt(0.5), 0, 1e-5);
    assert_near(surfaces[0].distance, sqrt(0.125) - 0.4, 1e-5);
    assert_vector(surfaces[0].point, -0.25, 0.75, 0, 1e-5);

    s->root.scale = (sinew_vec3){3, 4, 1};
    cast.radius = 0;
    scene_step(s, 1);
    assert_near(hit.distance, 1.75, 1e-5);
    assert_vector(hit.point, 0, 0.25, 0, 1e-5);
    assert_vector(hit.normal, -0.6, 0.8, 0, 1e-5);

    cast.mask = 2;
    probe.from.x = NAN;
    scene_step(s, 1);
    assert_false(has_level || has_hit || surface_count);
}

static void a_cast_may_ignore_what_it_starts_in(void **state)
{
    scene *s = with_asker(state);
    put_piece(s, "beam", {0, 2, 0}, .box = {1, 1, 1});
    put_piece(s, "floor", {0, -0.5, 0}, .box = {9, 1, 9});
    for (int sphere = 0; sphere < 2; sphere++) {
        cast.radius = 0.1f * (float)sphere;
        cast.ignores_start = false;
        scene_step(s, 1);
        assert_true(has_hit && hit.distance == 0);
        cast.ignores_start = true;
        scene_step(s, 1);
        assert_near(hit.distance, 2 - cast.radius, 1e-6);
    }
}

static void a_step_sees_a_lift_at_its_own_tick_with_its_velocity(void **state)
{
    scene *s = with_asker(state);
    put_piece(s, "lift", .box = {9, 1, 9});
    for (int tick = 0; tick <= 6; tick += 3) {
        place(s, tick, "lift", {-1, 0.02 * tick, 0}, turn_about(0, 1, 0, tick), true, true);
    }
    scene_step(s, 5);
    assert_vector(hit.point, 0, 0.58, 0, 1e-6);
    assert_vector(hit.velocity, 0, 1.2, -RADIANS(60), 1e-4);
    scene_step(s, 3);
    assert_vector(hit.point, 0, 0.62, 0, 1e-6);
    assert_vector(hit.velocity, 0, 0, 0, 0);
}

static double slope(double x, double z)
{
    return 0.5 * x + 0.25 * z;
}

static double valley(double x, double z)
{
    return fabs(x) + 0 * z;
}

static double ridge(double x, double z)
{
    return -valley(x, z);
}

static void put_ground(scene *s, size_t squares, double (*height)(double x, double z))
{
    sinew_mesh_def ground = make_ground(squares, 2.0 / (double)squares, height);
    put_piece(s, "ground", .mesh = &ground);
    free_mesh(ground);
}

static void a_probe_finds_the_same_planes_however_fine_the_triangles(void **state)
{
    scene *s = with_asker(state);
    double size = sqrt(1.3125);
    for (size_t squares = 2; squares <= 50; squares *= 5) {
        put_ground(s, squares, slope);
        assert_int_equal(
            touch(s, (sinew_vec3){0, 0.1f, 0}, (sinew_vec3){0.3f, 0.3f, 0}, 0.1f, 0.1f), 2);
        for (size_t end = 0; end < 2; end++) {
            assert_near(surfaces[end].along, end, 0);
            assert_near(surfaces[end].distance, (end ? 0.15 : 0.1) / size - 0.1, 1e-5);
            assert_vector(surfaces[end].normal, -0.5 / size, 1 / size, -0.25 / size, 1e-4);
        }

        put_ground(s, squares, valley);
        sinew_vec3 centre = {0.02f, 0.15f, 0.01f};
        assert_int_equal(touch(s, centre, centre, 0.1f, 0.2f), 2);
        assert_vector(surfaces[0].normal, -sqrt(0.5), sqrt(0.5), 0, 1e-4);
        assert_vector(surfaces[1].normal, sqrt(0.5), sqrt(0.5), 0, 1e-4);

        put_ground(s, squares, ridge);
        assert_int_equal(
            touch(s, (sinew_vec3){-0.1f, 0.08f, 0}, (sinew_vec3){0.3f, 0.08f, 0}, 0.1f, 0), 1);
        assert_near(surfaces[0].along, 0.25, 1e-5);
        assert_near(surfaces[0].distance, -0.02, 1e-5);
        assert_vector(surfaces[0].normal, 0, 1, 0, 1e-5);
    }
}

static void a_probe_finds_a_corner_and_an_edge_of_boxes_but_no_seam(void **state)
{
    scene *s = with_asker(state);
    put_piece(s, "left", {-1, -0.5, 0}, .box = {2, 1, 9});
    put_piece(s, "right", {1, -0.5, 0}, .box = {2, 1, 9});
    assert_int_equal(
        touch(s, (sinew_vec3){-0.1f, 0.1f, 0}, (sinew_vec3){0.1f, 0.12f, 0}, 0.1f, 0.2f), 2);
    assert_vector(surfaces[0].normal, 0, 1, 0, 0);
    assert_vector(surfaces[1].normal, 0, 1, 0, 0);

    put_piece(s, "step", {1.5, 0.5, 0}, .box = {1, 1, 9});
    assert_int_equal(touch(s, (sinew_vec3){0.8f, 0.1f, 0}, (sinew_vec3){0.8f, 0.1f, 0}, 0.1f, 0.2f),
                     2);
    assert_vector(surfaces[1].normal, -1, 0, 0, 0);

    /* A shaft at 45 degrees comes down over the step's edge, until its axis is inside. */
    for (int i = 0; i < 3; i++) {
        float height = 0.1f - 0.06f * (float)i;
        touch(s, (sinew_vec3){0.6f, 0.6f + height, 0}, (sinew_vec3){1.4f, 1.4f + height, 0}, 0.1f,
              0);
        assert_int_equal(surface_count, 1);
        assert_vector(surfaces[0].normal, -sqrt(0.5), sqrt(0.5), 0, 1e-4);
        assert_near(surfaces[0].distance, (double)height * sqrt(0.5) - 0.1, 0.005);
    }
}

static sinew_vec3 random_place(uint64_t *seed)
{
    double x = random_between(seed, -1, 1), y = random_between(seed, -1, 1);
    return (sinew_vec3){(float)x, (float)y, (float)random_between(seed, -1, 1)};
}

static double beyond(float from, float to, double along, double half)
{
    return fmax(fabs((double)from + along * (double)(to - from)) - half, 0);
}

static void a_probe_is_as_near_to_a_box_as_the_nearest_point_of_its_axis(void **state)
{
    scene *s = with_asker(state);
    put_piece(s, "crate", .box = {0.4f, 0.8f, 1.2f});
    uint64_t seed = 1;
    for (int i = 0; i < 500; i++) {
        sinew_vec3 from = random_place(&seed), to = random_place(&seed);
        to.y = i % 4 == 0 ? from.y : to.y;
        double least = HUGE_VAL;
        for (int n = 0; n <= 4000; n++) {
            double x = beyond(from.x, to.x, n / 4000.0, 0.2);
            double y = beyond(from.y, to.y, n / 4000.0, 0.4);
            double z = beyond(from.z, to.z, n / 4000.0, 0.6);
            least = fmin(least, sqrt(x * x + y * y + z * z));
        }
        assert_true(touch(s, from, to, 0, 2) > 0);
        assert_near(fmax((double)surfaces[0].distance, 0), least, 5e-4);
    }
}

static void a_search_without_enough_effort_still_finds_the_ground(void **state)
{
    scene *s = with_asker(state);
    put_ground(s, 300, slope);
    cast.radius = 0.3f;
    assert_true(touch(s, (sinew_vec3){0, 0.3f, 0}, (sinew_vec3){0, 0.3f, 0}, 0.3f, 0.3f) > 0);
    assert_near(surfaces[0].distance, 0.3 / sqrt(1.3125) - 0.3, 0.005);
    assert_vector(surfaces[0].face_normal, -0.436, 0.873, -0.218, 0.01);
    assert_near(hit.distance, 2 - 0.3 * sqrt(1.3125), 0.005);

    put_piece(s, "wall", {0, 0, 0.9}, .box = {9, 9, 1});
    probe = (sinew_probe){{0, 0.1f, 0}, {0.4f, 0.4f, 0.25f}, 0.1f, 0.2f, 1, 3};
    scene_step(s, 1);
    size_t found[3] = {0};
    for (size_t i = 0; i < surface_count; i++) {
        found[surfaces[i].normal.z == -1 ? 2 : surfaces[i].along == 1]++;
    }
    assert_true(found[0] && found[1] && found[2]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(answers_are_in_skeleton_space_under_any_root),
        SCENE_TEST(a_cast_may_ignore_what_it_starts_in),
        SCENE_TEST(a_step_sees_a_lift_at_its_own_tick_with_its_velocity),
        SCENE_TEST(a_probe_finds_the_same_planes_however_fine_the_triangles),
        SCENE_TEST(a_probe_finds_a_corner_and_an_edge_of_boxes_but_no_seam),
        SCENE_TEST(a_probe_is_as_near_to_a_box_as_the_nearest_point_of_its_axis),
        SCENE_TEST(a_search_without_enough_effort_still_finds_the_ground),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
