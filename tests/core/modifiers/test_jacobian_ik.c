#include "ik_checks.h"

static void a_joint_turns_by_the_pull_over_its_lever(void **state)
{
    scene *s = *state;
    scene_add(s, "jacobian_ik", NUMBER("max_iterations", 1), NUMBER("angular_delta_limit", 180));
    reach_with_tail(s, 0.04, 1, -0.3);
    scene_step(s, 1);
    assert_near(scene_angle(s, "Tail0"), DEGREES(0.04 / 0.4), 1e-3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(a_joint_turns_by_the_pull_over_its_lever),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) + run_ik_checks("jacobian_ik");
}
