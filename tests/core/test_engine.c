#include "scene.h"

#include <sinew/engine.h>

static const sinew_conversion pairs[][2] = {{SINEW_TO_GODOT, SINEW_FROM_GODOT},
                                            {SINEW_TO_UNITY, SINEW_FROM_UNITY},
                                            {SINEW_TO_UNREAL, SINEW_FROM_UNREAL}};

static void assert_same(sinew_vec3 a, sinew_vec3 b, double tolerance)
{
    assert_vector(a, (double)b.x, (double)b.y, (double)b.z, tolerance);
}

static void a_place_to_the_left_above_and_ahead_is_so_in_each_engine(void **state)
{
    (void)state;
    const sinew_vec3 place = {1, 2, 3};
    assert_vector(sinew_convert_vector(SINEW_TO_GODOT, place), 1, 2, 3, 0);
    assert_vector(sinew_convert_vector(SINEW_TO_UNITY, place), -1, 2, 3, 0);
    assert_vector(sinew_convert_vector(SINEW_TO_UNREAL, place), 100, 300, 200, 0);
    assert_vector(sinew_convert_direction(SINEW_TO_UNREAL, place), 1, 3, 2, 0);
    assert_vector(sinew_convert_vector((sinew_conversion)0, place), 1, 2, 3, 0);

    sinew_point far = sinew_convert_point(SINEW_FROM_UNREAL, (sinew_point){1e9 + 0.01, 5, 7});
    assert_near(far.x, 1e7 + 1e-4, 1e-8);
    assert_near(far.y, 0.07, 1e-15);
}

/* In both engines, a positive yaw turns to the right. In ours it turns to the left. */
static void their_yaw_is_a_turn_to_the_right(void **state)
{
    (void)state;
    const float half = sqrtf(0.5f);
    const sinew_vec3 ahead = {0, 0, 1};
    sinew_quat unity = sinew_convert_rotation(SINEW_FROM_UNITY, (sinew_quat){0, half, 0, half});
    sinew_quat unreal = sinew_convert_rotation(SINEW_FROM_UNREAL, (sinew_quat){0, 0, half, half});
    assert_vector(sinew_quat_rotate(unity, ahead), -1, 0, 0, 1e-6);
    assert_vector(sinew_quat_rotate(unreal, ahead), -1, 0, 0, 1e-6);
}

static sinew_vec3 carry(const sinew_transform *chain, size_t count, sinew_vec3 point)
{
    while (count-- > 0) {
        sinew_affine matrix = sinew_affine_from(&chain[count]);
        point = sinew_affine_point(&matrix, point);
    }
    return point;
}

static void a_converted_pose_carries_a_converted_point_to_the_converted_place(void **state)
{
    (void)state;
    const sinew_transform pose[] = {
        {{1, 2, 3}, sinew_quat_unit((sinew_quat){1, 2, 3, 4}), {1, 2, 0.5f}},
        {{-0.5f, 0.25f, 2}, sinew_quat_unit((sinew_quat){-3, 1, 2, 1}), {-1, 3, 1.5f}},
    };
    const sinew_vec3 point = {0.3f, -0.7f, 1.1f}, spin = {0.2f, 0.5f, -0.9f};
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
        sinew_conversion to = pairs[i][0], from = pairs[i][1];
        sinew_transform theirs[2];
        sinew_convert_transforms(to, pose, theirs, 2);
        sinew_vec3 place = carry(theirs, 2, sinew_convert_vector(to, point));
        assert_same(sinew_convert_vector(from, place), carry(pose, 2, point), 1e-5);

        sinew_vec3 speed =
            sinew_vec3_cross(sinew_convert_axis(to, spin), sinew_convert_vector(to, point));
        assert_same(sinew_convert_vector(from, speed), sinew_vec3_cross(spin, point), 1e-6);

        sinew_placement root = {{1, 2, 3}, pose[0].rotation, pose[0].scale};
        root = sinew_convert_placement(to, &root);
        assert_same(theirs[0].translation,
                    (sinew_vec3){(float)root.translation.x, (float)root.translation.y,
                                 (float)root.translation.z},
                    0);
        assert_memory_equal(&root.rotation, &theirs[0].rotation, sizeof root.rotation);
        assert_same(root.scale, theirs[0].scale, 0);

        sinew_convert_transforms(from, theirs, theirs, 2);
        assert_memory_equal(theirs, pose, sizeof pose);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_place_to_the_left_above_and_ahead_is_so_in_each_engine),
        cmocka_unit_test(their_yaw_is_a_turn_to_the_right),
        cmocka_unit_test(a_converted_pose_carries_a_converted_point_to_the_converted_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
