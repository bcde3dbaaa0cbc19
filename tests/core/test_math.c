#include "scene.h"

static double units_in_last_place(float got, double wanted)
{
    float rounded = fabsf((float)wanted);
    return fabs((double)got - wanted) / (double)(nextafterf(rounded, INFINITY) - rounded);
}

static void elementary_functions_are_within_one_place_of_libm(void **state)
{
    (void)state;
    for (int i = -20000; i <= 20000; i++) {
        float x = (float)i * 0.00437f, unit = (float)i / 20000;
        double wide = (double)x, narrow = (double)unit;
        assert_near(units_in_last_place(sinew_sin(x), sin(wide)), 0, 1);
        assert_near(units_in_last_place(sinew_cos(x), cos(wide)), 0, 1);
        assert_near(units_in_last_place(sinew_exp(x), exp(wide)), 0, 1);
        assert_near(units_in_last_place(sinew_asin(unit), asin(narrow)), 0, 1);
        assert_near(units_in_last_place(sinew_acos(unit), acos(narrow)), 0, 1);
        assert_near(units_in_last_place(sinew_atan2(x, 3), atan2(wide, 3)), 0, 1);
        assert_near(units_in_last_place(sinew_atan2(0.5f, x), atan2(0.5, wide)), 0, 1);
        assert_near(units_in_last_place(sinew_pow(fabsf(x), 2.25f), pow(fabs(wide), 2.25)), 0, 1);
    }
}

static void the_shortest_arc_holds_from_tiny_turns_to_opposites(void **state)
{
    (void)state;
    const double turns[] = {0, 0.001, 0.1, 90, 179, 179.99, 180};
    sinew_vec3 from = {0.6f, 0, 0.8f};
    for (size_t i = 0; i < COUNT(turns); i++) {
        sinew_vec3 to = sinew_quat_rotate(turn_about(0.8, 1, -0.6, turns[i]), from);
        sinew_quat arc = sinew_quat_arc(sinew_vec3_scale(from, 7), to);
        assert_near(degrees_between(arc, sinew_quat_identity()), turns[i], 1e-4);
        assert_near(distance_between(sinew_quat_rotate(arc, from), to), 0, 1e-6);
    }
}

static void slerp_takes_the_short_way_at_an_even_pace(void **state)
{
    (void)state;
    sinew_quat a = turn_about(1, 2, 3, 10), negated = {-a.x, -a.y, -a.z, -a.w};
    assert_near(degrees_between(sinew_quat_slerp(a, turn_about(1, 2, 3, 270), 0.25f),
                                turn_about(1, 2, 3, -15)),
                0, 1e-4);
    assert_near(degrees_between(sinew_quat_slerp(a, negated, 0.5f), a), 0, 1e-4);
}

static void splitting_a_matrix_gives_its_parts_back(void **state)
{
    (void)state;
    for (int degrees = 0; degrees < 360; degrees += 20) {
        sinew_transform whole = {
            {1, 2, 3}, turn_about(degrees % 7, degrees % 3 - 1, 2, degrees), {-2, 0.5f, 3}};
        sinew_affine matrix = sinew_affine_from(&whole);
        sinew_transform parts = sinew_affine_split(&matrix);
        assert_near(degrees_between(parts.rotation, whole.rotation), 0, 1e-4);
        assert_vector(parts.scale, -2, 0.5, 3, 1e-5);
    }
}

static void a_flattened_axis_is_rebuilt_from_the_others(void **state)
{
    (void)state;
    const sinew_vec3 scales[] = {{0, 1, 1}, {1, 0, 1}, {1, 1, 0}};
    for (size_t i = 0; i < COUNT(scales); i++) {
        sinew_transform flat = {.rotation = turn_about(1, 2, 3, 50), .scale = scales[i]};
        sinew_affine matrix = sinew_affine_from(&flat), inverse;
        assert_near(degrees_between(sinew_affine_rotation(&matrix), flat.rotation), 0, 1e-4);
        assert_false(sinew_affine_invert(&matrix, &inverse));
    }
}

static void easings_match_their_formulas(void **state)
{
    (void)state;
    const double pi = RADIANS(180), t = 0.25;
    const struct {
        sinew_transition transition;
        sinew_ease ease;
        double at_a_quarter;
    } table[] = {
        {SINEW_TRANSITION_LINEAR, SINEW_EASE_OUT_IN, t},
        {SINEW_TRANSITION_SINE, SINEW_EASE_OUT, sin(pi * t / 2)},
        {SINEW_TRANSITION_QUAD, SINEW_EASE_IN_OUT, 0.125},
        {SINEW_TRANSITION_CUBIC, SINEW_EASE_OUT_IN, 0.4375},
        {SINEW_TRANSITION_QUART, SINEW_EASE_IN, pow(t, 4)},
        {SINEW_TRANSITION_QUINT, SINEW_EASE_OUT, 1 - pow(1 - t, 5)},
        {SINEW_TRANSITION_EXPO, SINEW_EASE_IN, exp2(-7.5) - 0.001},
        {SINEW_TRANSITION_EXPO, SINEW_EASE_OUT, 1.001 * (1 - exp2(-2.5))},
        {SINEW_TRANSITION_CIRC, SINEW_EASE_IN, 1 - sqrt(1 - t * t)},
        {SINEW_TRANSITION_BACK, SINEW_EASE_IN, t * t * (2.70158 * t - 1.70158)},
        {SINEW_TRANSITION_BACK, SINEW_EASE_IN_OUT, 0.125 * (3.5949095 * 0.5 - 2.5949095)},
        {SINEW_TRANSITION_ELASTIC, SINEW_EASE_IN_OUT, exp2(-5) * cos(2 * pi * 0.5 / 0.45) / 2},
        {SINEW_TRANSITION_BOUNCE, SINEW_EASE_OUT, pow(2.75 * t, 2)},
        {SINEW_TRANSITION_SPRING, SINEW_EASE_OUT,
         (t + pow(1 - t, 2.2) * sin(pi * t * (0.2 + 2.5 * t * t * t))) * (2.2 - 1.2 * t)},
    };
    for (size_t i = 0; i < COUNT(table); i++) {
        assert_near(sinew_easing(table[i].transition, table[i].ease, 0.25f), table[i].at_a_quarter,
                    1e-6);
        assert_true(sinew_easing(table[i].transition, table[i].ease, 0) == 0);
        assert_true(sinew_easing(table[i].transition, table[i].ease, 1) == 1);
    }
    assert_near(sinew_easing(SINEW_TRANSITION_EXPO, SINEW_EASE_IN_OUT, 0.75f),
                0.50025 * (2 - exp2(-5)), 1e-6);
}

static void a_curve_is_straight_between_points_and_level_beyond(void **state)
{
    (void)state;
    const sinew_curve_point points[] = {{0.2f, 4}, {0.6f, 2}, {0.6f, 9}};
    sinew_curve curve = {points, COUNT(points)};
    assert_near(sinew_curve_at(curve, 0), 4, 0);
    assert_near(sinew_curve_at(curve, 0.5f), 2.5, 1e-6);
    assert_near(sinew_curve_at(curve, 0.8f), 9, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(elementary_functions_are_within_one_place_of_libm),
        cmocka_unit_test(the_shortest_arc_holds_from_tiny_turns_to_opposites),
        cmocka_unit_test(slerp_takes_the_short_way_at_an_even_pace),
        cmocka_unit_test(splitting_a_matrix_gives_its_parts_back),
        cmocka_unit_test(a_flattened_axis_is_rebuilt_from_the_others),
        cmocka_unit_test(easings_match_their_formulas),
        cmocka_unit_test(a_curve_is_straight_between_points_and_level_beyond),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
