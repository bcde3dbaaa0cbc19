#include "ik_checks.h"

static void the_last_joint_goes_first_and_may_be_enough(void **state)
{
    scene *s = *state;
    scene_add(s, "ccd_ik", NUMBER("max_iterations", 1), NUMBER("angular_delta_limit", 180));
    reach_with_tail(s, 0.1, 1, -0.4);
    scene_step(s, 1);
    assert_vector(scene_origin(s, "Tail3"), 0, 1, -0.4, 1e-6);
    assert_near(scene_angle(s, "Tail3"), 90, 1e-3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(the_last_joint_goes_first_and_may_be_enough),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) + run_ik_checks("ccd_ik");
}
