/* A watcher's poses over a bad network. */
#include "check.h"
#include "fixtures/lossy_link.h"
#include "fixtures/room_fixture.h"

#include <math.h>

enum { STEPS_A_TICK = 8, MOST_CHARACTERS = 16 };

typedef struct scene {
    sinew_room_table rooms;
    crowd *people;
    memory_client authority;
    lossy_link link;
    int64_t tick, newest[MOST_CHARACTERS];
    size_t poses, hits_sent, hits_heard;
    double heard_at, longest_gap, worst_age; /* Of any pose. The age is in ticks. */
} scene;

static void take_poses(scene *s, const sinew_reply *news)
{
    for (size_t i = 0; i < news->output_count; i++) {
        const sinew_output *pose = news->outputs[i];
        assert_true(pose->tick >= s->newest[pose->character - 1]);
        assert_true(fabs(pose->root.translation.x - (pose->character - 1)) < 0.01);
        assert_int_equal(pose->bone_count, s->people->bone_count);
        s->newest[pose->character - 1] = pose->tick;
        s->worst_age = fmax(s->worst_age, (double)(s->tick - pose->tick));
        s->poses++;
        s->heard_at = rooms_now();
    }
}

static void run_tick(scene *s)
{
    for (int i = 0; i < STEPS_A_TICK; i++) {
        rooms_wait(&s->rooms, 1.0 / 60 / STEPS_A_TICK);
        lossy_link_run(&s->link);
        for (const sinew_reply *news; (news = lossy_link_hear(&s->link));) {
            s->hits_heard += news->news == SINEW_NEWS_EVENT;
            take_poses(s, news);
        }
        s->longest_gap = fmax(s->longest_gap, rooms_now() - s->heard_at);
    }
    expect_ok(s->link.end.status, &s->link.end);
}

/* The scene's figures are then of this stretch alone. */
static void play(scene *s, int ticks)
{
    s->longest_gap = s->worst_age = 0;
    s->poses = s->link.down.bytes = s->link.stream_down.bytes = 0;
    s->heard_at = rooms_now();
    for (int i = 0; i < ticks; i++) {
        sinew_command step = crowd_move(s->people, ++s->tick);
        if (s->tick % 50 == 0) {
            s->people->frames[0].events = &a_hit;
            s->people->frames[0].event_count = 1;
            s->hits_sent++;
        }
        granted(memory_client_apply(&s->authority, step));
        run_tick(s);
    }
}

static scene *open_scene(size_t bones, size_t characters, float precision)
{
    scene *s = present(calloc(1, sizeof *s));
    rooms_open(&s->rooms, (sinew_allocator){0});
    s->people = crowd_create(bones, characters);
    memory_client_join(&s->authority, &s->rooms, "arena", 60);
    memory_client_bring(&s->authority, s->people);
    s->link.up = (simulated_path){.delay = 0.025, .seed = 1};
    s->link.down = (simulated_path){.delay = 0.025, .seed = 2};
    sinew_view view = {sizeof view, .precision = precision};
    sinew_subscription all = {sizeof all, .view = &view};
    lossy_link_open(&s->link, &s->rooms,
                    (sinew_client_def){.room = "arena",
                                       .role = SINEW_ROLE_VIEWER,
                                       .subscription = &all,
                                       .flags = SINEW_CLIENT_DATAGRAMS});
    play(s, 40);
    return s;
}

/* However the network has been, the watcher ends with every hit and each last pose. */
static void close_scene(scene *s)
{
    for (int i = 0; i < 600; i++) {
        run_tick(s);
    }
    assert_int_equal(s->hits_heard, s->hits_sent);
    for (size_t i = 0; i < s->people->count; i++) {
        assert_int_equal(s->newest[i], s->tick);
    }
    lossy_link_close(&s->link);
    memory_client_leave(&s->authority);
    sinew_room_table_close(&s->rooms);
    crowd_destroy(s->people);
    free(s);
}

static void they_ride_out_loss_while_the_stream_stands_still(void **state)
{
    (void)state;
    scene *s = open_scene(5, 3, 0.001f);
    s->link.up.loss = s->link.down.loss = 0.2;
    s->link.up.doubling = s->link.down.doubling = 0.1;
    s->link.stream_up.frozen_until = s->link.stream_down.frozen_until = rooms_now() + 15;
    play(s, 600);
    assert_true(s->longest_gap < 0.15);
    assert_true((double)s->poses > 0.75 * 3 * 600);
    close_scene(s);
}

static void they_move_to_the_stream_and_back(void **state)
{
    (void)state;
    scene *s = open_scene(5, 3, 0.001f);
    simulated_path *paths[] = {&s->link.up, &s->link.down};
    for (size_t i = 0; i < 2; i++) {
        paths[i]->loss = 1;
        play(s, 120);
        assert_true(s->longest_gap < 0.2);
        assert_in_range(s->poses, 3 * 108, 3 * 120);
        paths[i]->loss = 0;
        play(s, 90);
        assert_true(s->longest_gap < 0.04);
        play(s, 60);
        assert_int_equal(s->poses, 3 * 60);
        assert_in_range(s->link.stream_down.bytes, 0, 200); /* A hit or two, and pongs. */
    }
    close_scene(s);
}

static void they_survive_a_new_address_and_a_resume(void **state)
{
    (void)state;
    scene *s = open_scene(5, 3, 0.001f);
    for (int i = 0; i < 2; i++) {
        s->link.address.bytes[0]++;
        if (i == 1) {
            lossy_link_resume(&s->link);
        }
        play(s, 60);
        assert_true(s->longest_gap < 0.2);
        play(s, 60);
        assert_int_equal(s->poses, 3 * 60);
        assert_in_range(s->link.stream_down.bytes, 0, 200);
    }
    close_scene(s);
}

static void one_of_any_size_arrives_over_a_narrow_path(void **state)
{
    (void)state;
    const size_t bones[] = {30, 300, 600}; /* In a few datagrams, in many, and in none. */
    for (size_t i = 0; i < SINEW_COUNT(bones); i++) {
        scene *s = open_scene(bones[i], 1, 0);
        s->link.down.largest = 600;
        play(s, 120);
        play(s, 60);
        assert_in_range(s->poses, 55, 65);
        assert_int_equal(s->link.stream_down.bytes > 1000, i == 2);
        close_scene(s);
    }
}

static void one_that_overflows_a_short_queue_takes_the_stream_for_a_while(void **state)
{
    (void)state;
    scene *s = open_scene(300, 1, 0);
    s->link.down.rate = 2e6;
    s->link.down.queue = 0.005; /* It holds nine of a pose's eleven datagrams. */
    play(s, 120);
    play(s, 60);
    assert_int_equal(s->poses, 60);
    s->link.down.rate = 0;
    play(s, 35 * 60);
    play(s, 60);
    assert_int_equal(s->poses, 60);
    assert_in_range(s->link.stream_down.bytes, 0, 200);
    close_scene(s);
}

static void they_come_less_often_but_fresh_over_a_full_link(void **state)
{
    (void)state;
    scene *s = open_scene(20, 16, 0);
    s->link.down.rate = 60e3;
    s->link.down.queue = 2;
    play(s, 360);
    play(s, 300);
    assert_in_range(s->link.down.bytes, 5 * 45000, 5 * 63000);
    assert_true(s->worst_age < 0.25 * 60);
    assert_in_range(s->link.stream_down.bytes, 0, 1000);
    close_scene(s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(they_ride_out_loss_while_the_stream_stands_still),
        cmocka_unit_test(they_move_to_the_stream_and_back),
        cmocka_unit_test(they_survive_a_new_address_and_a_resume),
        cmocka_unit_test(one_of_any_size_arrives_over_a_narrow_path),
        cmocka_unit_test(one_that_overflows_a_short_queue_takes_the_stream_for_a_while),
        cmocka_unit_test(they_come_less_often_but_fresh_over_a_full_link),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
