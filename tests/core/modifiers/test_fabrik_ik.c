#include "ik_checks.h"

/* Backward, the elbow comes to 0.25 m from the target on the line between them. Forward, the upper
 * arm points at that. */
static void one_iteration_is_a_pass_each_way(void **state)
{
    scene *s = *state;
    scene_add(s, "fabrik_ik", TEXT("root_bone", "LeftUpperArm"), TEXT("end_bone", "LeftHand"),
              VECTOR("target", 0.5, 1.45, 0.65), NUMBER("max_iterations", 1),
              NUMBER("angular_delta_limit", 180));
    scene_step(s, 1);
    assert_vector(scene_origin(s, "LeftLowerArm"), 0.2 + 0.18, 1.45, 0.24, 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(one_iteration_is_a_pass_each_way),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) + run_ik_checks("fabrik_ik");
}
