#include "motion_checks.h"

static const char *const left = "LeftFootProxy", *const right = "RightFootProxy";

static void add_step(scene *s)
{
    scene_add(s, "step", TEXT("left_foot", left), TEXT("right_foot", right));
}

static void play(scene *s)
{
    scene_send(s, PLAY, .play = {"step"});
}

/* A stance with both feet so far forward. */
static void stand_at(scene *s, float z)
{
    scene_input(s, left)->translation.z = scene_input(s, right)->translation.z = z;
}

static void entering_a_state_steps_one_foot_and_then_the_other(void **state)
{
    scene *s = *state;
    add_step(s);
    const sinew_event event = {SINEW_EVENT(PLAY), .play = {"step"}};
    const sinew_state_def crouch = {sizeof crouch, "crouch", &event, 1};
    s->profile.states = &crouch;
    s->profile.state_count = 1;
    scene_step(s, 5);
    stand_at(s, 0.2f);
    scene_send(s, ENTER, .enter = {"crouch"});
    for (int tick = 1; tick <= 35; tick++) {
        scene_step(s, 1);
        for (int side = 0; side < 2; side++) {
            double t = fmin(fmax(tick / 15.0 - side, 0), 1);
            assert_vector(scene_origin(s, side ? right : left), side ? -0.1 : 0.1,
                          0.1 + 0.05 * sin(RADIANS(180) * t), 0.2 * t * t * (3 - 2 * t), 1e-5);
        }
    }
    assert_near(scene_number(s, "step", "remaining"), 0, 0);
}

static void the_foot_on_the_side_of_a_move_or_a_turn_leads(void **state)
{
    (void)state;
    const struct {
        double slide, turn;
        bool forced, right_leads;
    } trials[] = {{0, 0, false, true},  {0.01, 0, false, false}, {-0.01, 5, false, true},
                  {0, 5, false, false}, {0, -5, false, true},    {0.01, 0, true, true}};
    for (size_t i = 0; i < COUNT(trials); i++) {
        scene *s = scene_create();
        add_step(s);
        scene_set(s, "step", TEXT("lead_foot", "right"), BOOL("force_lead_foot", trials[i].forced));
        scene_step(s, 1);
        s->root.translation.x = trials[i].slide;
        s->root.rotation = turn_about(0, 1, 0, trials[i].turn);
        play(s);
        scene_step(s, 7);
        assert_int_equal(scene_origin(s, right).y > scene_origin(s, left).y, trials[i].right_leads);
        scene_destroy(s);
    }
}

static void a_held_foot_stays_in_the_world_until_it_is_dragged(void **state)
{
    scene *s = *state;
    add_step(s);
    scene_step(s, 1);
    play(s);
    s->root = (sinew_placement){{0.1, 0, 0}, turn_about(0, 1, 0, 30), {1, 1, 1}};
    scene_step(s, 2);
    assert_vector(scene_origin(s, right), -0.1, 0.1, 0, 1e-5);
    assert_vector(scene_pointing(s, right, sinew_axis(2)), 0, 0, 1, 1e-5);

    s->root = (sinew_placement){{3, 0, 0}, turn_about(0, 1, 0, 100), {1, 1, 1}};
    scene_step(s, 1);
    assert_near(
        distance_between(scene_local(s, right).translation, scene_rest(s, right)->translation),
        0.35, 1e-5);
    assert_near(scene_angle(s, right), 45, 1e-3);
}

static void the_pelvis_dips_so_that_a_leg_keeps_its_length(void **state)
{
    scene *s = *state;
    scene_add(s, "step", TEXT("left_foot", "LeftFoot"), TEXT("right_foot", "RightFoot"));
    scene_step(s, 1);
    play(s);
    s->root.translation.z = 0.3;
    scene_step(s, 5);
    assert_vector(scene_origin(s, "RightFoot"), -0.1, 0.1, 0, 1e-5);
    assert_near(distance_between(scene_origin(s, "Hips"), scene_origin(s, "RightFoot")),
                hypot(0.1, 0.9), 1e-5);
    scene_set(s, "step", NUMBER("leg_stretch_factor", 1.2));
    scene_step(s, 1);
    assert_near(scene_origin(s, "Hips").y, 1, 1e-6);
}

static void curves_follow_the_way_that_the_rig_faces(void **state)
{
    scene *s = *state;
    const sinew_curve_point peak[] = {{0, 0}, {0.5f, 0.1f}, {1, 0}};
    s->world_def.tick_rate = 120;
    scene_rest(s, "Root")->rotation = turn_about(0, 1, 0, 180);
    scene_add(s, "step", TEXT("left_foot", left), TEXT("right_foot", right),
              NUMBER("play_rate", 0.5), CURVE("lead_foot_motion.z", peak),
              VECTOR("lead_foot_motion.scale", 1, 2, 3), CURVE("pelvis_motion.x", peak),
              NUMBER("leg_stretch_factor", 2));
    play(s);
    scene_step(s, 30);
    assert_vector(scene_origin(s, left), -0.1, 0.2, -0.3, 1e-5);
    assert_vector(scene_origin(s, "Hips"), -0.05, 1, 0, 1e-5);
}

static void a_play_is_ignored_in_the_cooldown_and_never_jolts_after_it(void **state)
{
    scene *s = *state;
    add_step(s);
    scene_step(s, 1);
    stand_at(s, 0.2f);
    play(s);
    scene_step(s, 10);
    play(s);
    scene_step(s, 14);
    assert_near(scene_number(s, "step", "remaining"), 0.2, 1e-5);

    sinew_vec3 airborne = scene_origin(s, right), planted = scene_origin(s, left);
    stand_at(s, 0);
    play(s);
    scene_step(s, 1);
    assert_near(distance_between(scene_origin(s, right), airborne), 0, 0.011);
    scene_step(s, 14);
    assert_vector(scene_origin(s, right), -0.1, 0.1, 0, 1e-5);
    assert_near(distance_between(scene_origin(s, left), planted), 0, 1e-5);
}

static void it_steps_alike_on_any_path(void **state)
{
    (void)state;
    assert_same_on_any_path(add_step, left);
    assert_same_on_any_path(add_step, right);
    assert_recovers_from_rough_motion(add_step, left);
}

static void a_curve_that_ends_in_the_air_and_a_foot_that_is_none_are_refused(void **state)
{
    scene *s = *state;
    const sinew_curve_point rise[] = {{0, 0}, {1, 0.1f}};
    add_step(s);
    assert_refused(s, scene_try_set(s, "step", CURVE("pelvis_motion.y", rise)),
                   "pelvis_motion.y: must end at 0");
    assert_refused(s, scene_try_set(s, "step", TEXT("right_foot", "Root")), "right_foot: must not");
    assert_refused(s, scene_try_set(s, "step", TEXT("right_foot", left)), "left_foot: must not");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(entering_a_state_steps_one_foot_and_then_the_other),
        cmocka_unit_test(the_foot_on_the_side_of_a_move_or_a_turn_leads),
        SCENE_TEST(a_held_foot_stays_in_the_world_until_it_is_dragged),
        SCENE_TEST(the_pelvis_dips_so_that_a_leg_keeps_its_length),
        SCENE_TEST(curves_follow_the_way_that_the_rig_faces),
        SCENE_TEST(a_play_is_ignored_in_the_cooldown_and_never_jolts_after_it),
        cmocka_unit_test(it_steps_alike_on_any_path),
        SCENE_TEST(a_curve_that_ends_in_the_air_and_a_foot_that_is_none_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
