/* frame_ticks and history_seconds. */

#include "scene.h"

#include <sinew/snapshot.h>

static void add_hitbox(scene *s)
{
    static const sinew_hitbox_def head = {sizeof head, NULL, "Head", .radius = 0.1f};
    s->profile.hitboxes = &head;
    s->profile.hitbox_count = 1;
}

/* A metre a tick. */
static void run_to(scene *s, int64_t tick)
{
    while (s->tick <= tick) {
        s->root.translation.x = (double)s->tick;
        scene_step(s, 1);
    }
}

/* How many heads were at x on that tick, or -1 if it has expired. */
static int heads_at(const sinew_world *world, int64_t tick, double x)
{
    sinew_query shot = {sizeof shot, .origin = {x, 1.6, 5}, .direction = {0, 0, -1},
                        .has_time = true, .time = (double)tick / 60};
    sinew_contact contact;
    size_t count;
    return sinew_world_query(world, &shot, &contact, &count, NULL) == SINEW_OK ? (int)count : -1;
}

static void the_rules_are_a_second_unless_given(void **state)
{
    scene *s = *state;
    s->world_def.tick_rate = 30;
    s->world_def.frame_ticks = 31;
    assert_int_equal(sinew_world_frame_ticks(scene_world(s)), 30);
    assert_true(sinew_world_history_seconds(s->world) == 1);
}

static void a_history_is_whole_ticks_and_ten_seconds_at_most(void **state)
{
    scene *s = *state;
    s->world_def.history_seconds = 10.01;
    assert_refused(s, sinew_world_create(&s->world_def, &s->world, &s->error), "history_seconds");
    s->world_def.history_seconds = 0.02;
    assert_near(sinew_world_history_seconds(scene_world(s)), 2.0 / 60, 1e-12);
}

static void a_frame_runs_no_more_than_frame_ticks(void **state)
{
    scene *s = *state;
    s->world_def.frame_ticks = 5;
    scene_step(s, 1);
    s->tick = 5;
    scene_step(s, 1);
    assert_int_equal(scene_output(s)->skipped_ticks, 0);
    s->tick = 25;
    scene_step(s, 1);
    assert_int_equal(scene_output(s)->skipped_ticks, 15);
    assert_int_equal(scene_output(s)->tick, 25);
}

static void shots_go_back_as_far_as_the_history_and_no_farther(void **state)
{
    (void)state;
    for (int ticks = 1; ticks <= 600; ticks = 3 * ticks + 3) {
        scene *s = scene_create();
        s->world_def.history_seconds = ticks / 60.0;
        add_hitbox(s);
        run_to(s, 700);
        assert_int_equal(heads_at(s->world, 700 - ticks, 700 - ticks), 1);
        assert_int_equal(heads_at(s->world, 699 - ticks, 699 - ticks), -1);
        scene_destroy(s);
    }
}

static void a_gap_does_not_shake_off_shots_into_the_past(void **state)
{
    scene *s = *state;
    s->world_def.frame_ticks = 2;
    add_hitbox(s);
    run_to(s, 10);
    s->tick = 30;
    run_to(s, 30);
    assert_int_equal(heads_at(s->world, 5, 5), 1);
    assert_int_equal(heads_at(s->world, 20, 29), 1);
    s->tick = 1000;
    run_to(s, 1000);
    assert_int_equal(heads_at(s->world, 940, 999), 1);
}

static void a_restored_world_takes_on_the_rules_of_its_snapshot(void **state)
{
    static unsigned char bytes[1 << 16];
    scene *s = *state, *other = scene_create();
    s->world_def.frame_ticks = 3;
    s->world_def.history_seconds = 2;
    add_hitbox(s);
    add_hitbox(other);
    run_to(s, 130);
    run_to(other, 5);
    size_t size;
    assert_ok(s, sinew_world_snapshot(s->world, bytes, sizeof bytes, &size, &s->error));
    assert_ok(s, sinew_world_restore(other->world, bytes, size, &s->error));
    assert_true(sinew_world_history_seconds(other->world) == 2);
    assert_int_equal(heads_at(other->world, 10, 10), 1);
    s->tick = other->tick = 140;
    run_to(s, 140);
    run_to(other, 140);
    assert_int_equal(scene_output(other)->skipped_ticks, 7);
    assert_int_equal(sinew_world_hash(other->world), sinew_world_hash(s->world));
    scene_destroy(other);
}

static void a_world_is_copied_across_histories_but_a_character_is_not(void **state)
{
    scene *s = *state, *other = scene_create();
    s->world_def.history_seconds = 2;
    add_hitbox(s);
    run_to(s, 130);
    assert_refused(s, sinew_character_copy(scene_world(other), s->world, s->id, &s->error),
                   "history_seconds");
    assert_ok(s, sinew_world_copy(other->world, s->world, &s->error));
    assert_int_equal(heads_at(other->world, 10, 10), 1);
    scene_destroy(other);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(the_rules_are_a_second_unless_given),
        SCENE_TEST(a_history_is_whole_ticks_and_ten_seconds_at_most),
        SCENE_TEST(a_frame_runs_no_more_than_frame_ticks),
        cmocka_unit_test(shots_go_back_as_far_as_the_history_and_no_farther),
        SCENE_TEST(a_gap_does_not_shake_off_shots_into_the_past),
        SCENE_TEST(a_restored_world_takes_on_the_rules_of_its_snapshot),
        SCENE_TEST(a_world_is_copied_across_histories_but_a_character_is_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
