/* Frames, ticks and batches. */

#include "scene.h"

#include <fenv.h>
#include <math.h>
#include <string.h>

static sinew_status try_at(scene *s, double time, const sinew_event *event)
{
    sinew_frame frame = scene_frame(s);
    frame.by_tick = false;
    frame.time = time;
    frame.events = event;
    frame.event_count = event != NULL;
    return sinew_world_step(s->world, &frame, 1, &s->error);
}

static void step_at(scene *s, double ticks, const sinew_event *event)
{
    assert_ok(s, try_at(s, ticks / 60, event));
    s->assignment_count = 0;
}

static void add_tail(scene *s)
{
    scene_add(s, "spring_chain", TEXT("chains.0.root_bone", "Tail0"),
              TEXT("chains.0.end_bone", "Tail4"), NUMBER("chains.0.gravity", 1));
}

static void the_first_frame_runs_the_tick_at_or_before_it(void **state)
{
    scene *s = *state;
    s->root.translation.x = 3;
    step_at(s, -10.5, NULL);
    assert_int_equal(scene_output(s)->tick, -11);
    assert_near(scene_output(s)->time, -11.0 / 60, 0);
    assert_near(scene_output(s)->root.translation.x, 3, 0);
}

static void a_time_within_a_microsecond_is_on_the_tick(void **state)
{
    scene *s = *state;
    step_at(s, 0, NULL);
    assert_ok(s, try_at(s, 1.0 / 60 - 2e-6, NULL));
    assert_int_equal(scene_output(s)->tick, 0);
    assert_ok(s, try_at(s, 1.0 / 60 - 0.9e-6, NULL));
    assert_int_equal(scene_output(s)->tick, 1);
}

static void the_world_foretells_whether_a_frame_runs_a_tick(void **state)
{
    scene *s = *state;
    assert_ok(s, scene_try_start(s));
    sinew_character_id id = scene_output(s)->character;
    assert_true(sinew_character_would_tick(s->world, id, -5));
    assert_false(sinew_character_would_tick(s->world, id + 1, 0));
    step_at(s, 0, NULL);
    const double offsets[] = {-0.01, -2e-6, -0.9e-6, 0, 0.9e-6, 2e-6};
    for (size_t i = 0; i < 2 * COUNT(offsets); i++) {
        size_t tick = 1 + i / COUNT(offsets);
        double time = (double)tick / 60 + offsets[i % COUNT(offsets)];
        int64_t before = scene_output(s)->tick;
        bool foretold = sinew_character_would_tick(s->world, id, time);
        assert_ok(s, try_at(s, time, NULL));
        assert_int_equal(foretold, scene_output(s)->tick > before);
        assert_int_equal(foretold, i % COUNT(offsets) == 2);
        assert_near(floor(sinew_world_tick_position(s->world, time)), scene_output(s)->tick, 0);
    }
    const double refused[] = {0, 1e300, HUGE_VAL, (double)NAN};
    for (size_t i = 0; i < COUNT(refused); i++) {
        assert_false(sinew_character_would_tick(s->world, id, refused[i]));
    }
    assert_near(sinew_world_tick_position(s->world, 0.125), 7.5, 0);
    assert_near(sinew_world_tick_position(s->world, 1e30), 1e30 * 60, 0);
}

static void changes_are_pending_up_to_their_limit_until_a_tick(void **state)
{
    scene *s = *state;
    const sinew_event tag = {SINEW_EVENT(TAG), .tag = 1};
    step_at(s, 0, &tag);
    sinew_character_id id = scene_output(s)->character;
    assert_int_equal(sinew_character_pending(s->world, id), 0);
    step_at(s, 0.5, &tag);
    assert_int_equal(sinew_character_pending(s->world, id), 1);
    assert_int_equal(sinew_character_pending(s->world, id + 1), 0);
    for (size_t count = 2; count <= SINEW_MAX_PENDING; count++) {
        assert_ok(s, scene_try_event(s, &tag));
        assert_int_equal(sinew_character_pending(s->world, id), count);
    }
    assert_refused(s, scene_try_event(s, &tag), "wait for the next tick");
    assert_int_equal(sinew_character_pending(s->world, id), SINEW_MAX_PENDING);
    /* This frame's own event is for the tick after the one that it runs. */
    step_at(s, 1.5, &tag);
    assert_int_equal(sinew_character_pending(s->world, id), 1);
}

static void a_tick_between_frames_gets_input_from_both(void **state)
{
    scene *s = *state;
    step_at(s, 0.5, NULL);
    s->root.translation.x = 8;
    scene_input(s, "Head")->translation.x = 4;
    scene_input(s, "Neck")->rotation = turn_about(0, 1, 0, 360 - 40);
    step_at(s, 1.5, NULL);
    assert_near(scene_output(s)->root.translation.x, 4, 1e-12);
    assert_near(scene_local(s, "Head").translation.x, 2, 1e-6);
    assert_near(degrees_between(scene_local(s, "Neck").rotation, turn_about(0, 1, 0, -20)), 0,
                1e-4);
}

static void what_a_frame_leaves_out_keeps_its_last_input(void **state)
{
    scene *s = *state;
    scene_add(s, "look_at", TEXT("bone", "Head"), VECTOR("target", 9, 1.6, 0),
              NUMBER("influence", 0.5));
    s->root.translation.x = 2;
    scene_input(s, "Ear")->scale.y = 3;
    scene_step(s, 1);
    sinew_bone ear = sinew_rig_find(sinew_character_rig(s->world, s->id), "Ear");
    sinew_frame frame = {sizeof frame, s->id, .time = 1,
                         .rotations = {&(sinew_quat){0, 0, 5, 5}, 1, &ear}};
    assert_ok(s, sinew_world_step(s->world, &frame, 1, &s->error));
    assert_near(scene_output(s)->root.translation.x, 2, 0);
    assert_near(scene_local(s, "Ear").scale.y, 3, 0);
    assert_near(scene_angle(s, "Ear"), 90, 1e-4);
    assert_near(scene_angle(s, "Head"), 45, 1e-4);
}

static void a_frame_in_skeleton_space_puts_bones_there(void **state)
{
    scene *s = *state;
    scene_input(s, "Spine")->rotation = turn_about(1, 0, 1, 50);
    scene_input(s, "Spine")->scale = (sinew_vec3){2, 2, 2};
    scene_step(s, 1);
    const sinew_transform wanted[] = {{{1, 2, 3}, turn_about(0, 1, 0, 30), {3, 3, 3}},
                                      {{0, 1, 0}, turn_about(1, 0, 0, 70), {1, 1, 1}}};
    const sinew_rig *rig = sinew_character_input_rig(s->world, s->id);
    const sinew_bone bones[] = {sinew_rig_find(rig, "Head"), sinew_rig_find(rig, "Chest")};
    sinew_frame frame = {sizeof frame, s->id, .time = 1, .space = SINEW_SPACE_SKELETON,
                         .transforms = {wanted, 2, bones}};
    assert_ok(s, sinew_world_step(s->world, &frame, 1, &s->error));
    assert_vector(scene_origin(s, "Head"), 1, 2, 3, 1e-5);
    assert_vector(scene_placement(s, "Head").scale, 3, 3, 3, 1e-5);
    assert_near(degrees_between(scene_placement(s, "Head").rotation, wanted[0].rotation), 0, 1e-3);
    assert_vector(scene_origin(s, "Chest"), 0, 1, 0, 1e-5);
}

static void an_event_waits_for_the_first_tick_at_or_after_its_frame(void **state)
{
    scene *s = *state;
    scene_add(s, "look_at", TEXT("bone", "Head"), VECTOR("target", 2, 1.6, 0));
    step_at(s, 0, NULL);
    step_at(s, 2.5, &(sinew_event){SINEW_EVENT(REMOVE), .remove = {"look_at"}});
    assert_near(scene_angle(s, "Head"), 90, 1e-3);
    assert_refused(s, scene_try_set(s, "look_at", BOOL("active", false)),
                   "no modifier \"look_at\"");
    step_at(s, 3.5, NULL);
    assert_near(scene_angle(s, "Head"), 0, 0);
}

static void variables_of_many_frames_within_a_tick_do_not_pile_up(void **state)
{
    scene *s = *state;
    scene_declare(s, (sinew_setting)NUMBER("speed", 0));
    for (int i = 0; i <= 2 * SINEW_MAX_PENDING; i++) {
        scene_assign(s, (sinew_setting)NUMBER("speed", i));
        step_at(s, i / (4.0 * SINEW_MAX_PENDING), NULL);
    }
    assert_near(scene_number(s, NULL, "speed"), 0, 0);
    step_at(s, 1, NULL);
    assert_near(scene_number(s, NULL, "speed"), 2 * SINEW_MAX_PENDING, 0);
}

static void of_a_long_gap_only_the_last_second_runs_but_tweens_feel_it_all(void **state)
{
    scene *s = *state;
    scene_declare(s, (sinew_setting)NUMBER("clock", 0));
    step_at(s, 0,
            &(sinew_event){SINEW_EVENT(TWEEN),
                           .tween = {.variable = "clock", .to = 6000, .duration = 100}});
    step_at(s, 60, NULL);
    assert_int_equal(scene_output(s)->skipped_ticks, 0);
    step_at(s, 600, NULL);
    assert_int_equal(scene_output(s)->skipped_ticks, 480);
    assert_near(scene_number(s, NULL, "clock"), 601, 1e-3);
}

static void nothing_is_interpolated_across_a_teleport(void **state)
{
    scene *s = *state, *stayer = scene_create();
    add_tail(s);
    add_tail(stayer);
    for (int i = 0; i < 12; i++) {
        s->root.translation.x = stayer->root.translation.x = 0.03 * (i < 6 ? i : i - 1);
        s->root.translation.z = i >= 6 ? 500 : 0;
        step_at(s, 1.3 * i, i == 6 ? &(sinew_event){SINEW_EVENT(TELEPORT)} : NULL);
        step_at(stayer, 1.3 * i, NULL);
        assert_near(scene_output(s)->root.translation.z, i > 6 ? 500 : 0, 0);
        assert_near(degrees_between(scene_local(s, "Tail2").rotation,
                                    scene_local(stayer, "Tail2").rotation),
                    0, 1e-3);
    }
    scene_destroy(stayer);
}

static void a_resetting_teleport_starts_the_swing_again(void **state)
{
    scene *s = *state;
    add_tail(s);
    scene_step(s, 30);
    scene_send(s, TELEPORT, .teleport = {SINEW_TELEPORT_RESET});
    s->root.translation.y = 40;
    s->tick += 10;
    scene_step(s, 1);
    assert_near(scene_angle(s, "Tail0"), 8.130, 0.001);
}

static void one_bad_frame_refuses_its_whole_batch(void **state)
{
    scene *s = *state;
    add_tail(s);
    scene_declare(s, (sinew_setting)NUMBER("speed", 0));
    scene_step(s, 2);
    sinew_frame frames[2] = {scene_frame(s), scene_frame(s)}, good;
    assert_ok(s, sinew_world_spawn(s->world, "profile", &frames[0].character, &s->error));
    frames[0].events = &(sinew_event){
        SINEW_EVENT(SET), .set = {"spring_chain", SETTINGS(TEXT("chains.0.end_bone", "Tail2"))}};
    frames[0].event_count = 1;
    uint64_t before = sinew_world_hash(s->world);
    good = frames[1];

    sinew_bone stranger = 99;
    const sinew_assignment wrong_kind = {"speed", SINEW_VECTOR(1, 2, 3)};
    const struct {
        sinew_frame frame;
        const char *refusal;
    } table[] = {
        {{.time = 1.0 / 60}, "frames.1.time: the time must increase"},
        {{.time = (double)INFINITY}, "time: must be a finite number"},
        {{.time = 1, .root_parts = SINEW_PART_SCALE},
         "root.scale: a root's scale must not be zero"},
        {{.time = 1, .root_parts = SINEW_PART_ROTATION},
         "root.rotation: a rotation must not be zero"},
        {{.time = 1, .scales = {&(sinew_vec3){1, NAN, 1}, 1}},
         "bones.Root.scale: must be a finite number"},
        {{.time = 1, .scales = {&(sinew_vec3){1, 1, 1}, 1, &stranger}}, "scales: no bone 99"},
        {{.time = 1, .variables = &wrong_kind, .variable_count = 1},
         "variables.speed: must be a number"},
        {{.time = 1, .events = &(sinew_event){SINEW_EVENT(HIT)}, .event_count = 1},
         "events.0.hit.direction"},
        {{.time = 1, .character = frames[0].character}, "has another frame in this batch"},
        {{.time = 1, .character = 77}, "no character 77"},
    };
    for (size_t i = 0; i < COUNT(table); i++) {
        frames[1] = table[i].frame;
        frames[1].size = sizeof good;
        frames[1].character = frames[1].character ? frames[1].character : s->id;
        assert_refused(s, sinew_world_step(s->world, frames, 2, &s->error), table[i].refusal);
        assert_int_equal(sinew_world_hash(s->world), before);
    }
    frames[1] = good;
    assert_ok(s, sinew_world_step(s->world, frames, 2, &s->error));
}

static void the_hosts_rounding_mode_changes_no_bit_and_is_put_back(void **state)
{
    scene *s = *state, *upward = scene_create();
    add_tail(s);
    add_tail(upward);
    scene_step(s, 20);
    fesetround(FE_UPWARD);
    scene_step(upward, 20);
    volatile float one = 1, tiny = 1e-20f;
    volatile float sum = one + tiny;
    fesetround(FE_TONEAREST);
    assert_true(sum > 1);
    assert_int_equal(sinew_world_hash(upward->world), sinew_world_hash(s->world));
    scene_destroy(upward);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(the_first_frame_runs_the_tick_at_or_before_it),
        SCENE_TEST(a_time_within_a_microsecond_is_on_the_tick),
        SCENE_TEST(the_world_foretells_whether_a_frame_runs_a_tick),
        SCENE_TEST(changes_are_pending_up_to_their_limit_until_a_tick),
        SCENE_TEST(a_tick_between_frames_gets_input_from_both),
        SCENE_TEST(what_a_frame_leaves_out_keeps_its_last_input),
        SCENE_TEST(a_frame_in_skeleton_space_puts_bones_there),
        SCENE_TEST(an_event_waits_for_the_first_tick_at_or_after_its_frame),
        SCENE_TEST(variables_of_many_frames_within_a_tick_do_not_pile_up),
        SCENE_TEST(of_a_long_gap_only_the_last_second_runs_but_tweens_feel_it_all),
        SCENE_TEST(nothing_is_interpolated_across_a_teleport),
        SCENE_TEST(a_resetting_teleport_starts_the_swing_again),
        SCENE_TEST(one_bad_frame_refuses_its_whole_batch),
        SCENE_TEST(the_hosts_rounding_mode_changes_no_bit_and_is_put_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
