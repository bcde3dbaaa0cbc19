/* Whatever the datagrams do, a room runs each request once and in order. So a local world that has
 * the same steps must give the same bits. */
#include "check.h"
#include "fixtures/lossy_link.h"
#include "fixtures/room_fixture.h"
#include "rules/member_rates.h"

#include <math.h>

static const double STEP = 0.002;

typedef struct scene {
    allocation_count allocations;
    sinew_room_table rooms;
    crowd *people;
    lossy_link link;
    int64_t sent, answered; /* Steps, of a tick each. */
    double sent_at[2048];
    int event_period;
    uint64_t first_sequence;
} scene;

/* Frames give now the root and now one bone, so that each builds on those before. Some have a hit,
 * and some a shot that deals one. */
static sinew_command step_at(scene *s, int64_t tick)
{
    static const sinew_bone moved[] = {1};
    static sinew_query shot;
    sinew_command step = crowd_move(s->people, tick);
    sinew_frame *frame = &s->people->frames[0];
    frame->root.translation = (sinew_point){(double)(tick % 5) / 500, 0, 0};
    frame->root_parts = tick % 3 == 0 ? SINEW_PART_TRANSLATION : 0;
    if (tick % 4 == 1) {
        frame->transforms = (sinew_channel){frame->transforms.values, 1, moved};
    }
    if (s->event_period && tick % s->event_period == 0) {
        frame->events = &a_hit;
        frame->event_count = 1;
    }
    if (s->event_period && tick % s->event_period == 2) {
        shot = (sinew_query){sizeof shot, SINEW_QUERY_RAY, .origin = {0, 0.1, 5},
                             .direction = {0, 0, -1}, .strength = 10};
        s->people->batch.shots = &shot;
        s->people->batch.shot_count = 1;
    }
    return step;
}

static void run(scene *s, double seconds)
{
    for (long left = lround(seconds / STEP); left > 0; left--) {
        rooms_wait(&s->rooms, STEP);
        lossy_link_run(&s->link);
        for (const sinew_reply *reply; (reply = lossy_link_hear(&s->link));) {
            if (s->first_sequence && reply->sequence >= s->first_sequence &&
                reply->kind == SINEW_REQUEST_COMMAND) {
                step_at(s, s->answered++);
                crowd_expect(s->people, reply);
            }
        }
    }
}

static void send_step(scene *s)
{
    s->sent_at[s->sent] = rooms_now();
    sinew_command step = step_at(s, s->sent++);
    lossy_link_send(&s->link, (sinew_request){SINEW_REQUEST(COMMAND), .command = &step});
}

static uint64_t count_of(const sinew_counter *counter)
{
    return sinew_counter_read(counter);
}

/* Gives the longest that a step took to reach the room. */
static double play(scene *s, int ticks)
{
    double longest = 0;
    for (int i = 0; i < 8 * ticks; i++) {
        if (i % 8 == 0) {
            send_step(s);
        }
        run(s, STEP);
        int64_t served = (int64_t)(count_of(&s->rooms.context.counters.frames) / s->people->count);
        longest = served < s->sent ? fmax(longest, rooms_now() - s->sent_at[served]) : longest;
    }
    return longest;
}

static void expect_all_answered(scene *s)
{
    for (int i = 0; i < 600 && s->answered < s->sent; i++) {
        run(s, 0.1);
    }
    run(s, 0.5);
    expect_ok(s->link.end.status, &s->link.end);
    assert_int_equal(s->answered, s->sent);
    assert_int_equal(count_of(&s->rooms.context.counters.frames),
                     s->sent * (int64_t)s->people->count);
    assert_int_equal(sinew_character_hash(s->rooms.first->world, 1),
                     sinew_character_hash(s->people->world, 1));
}

static bool uses_datagrams(const scene *s)
{
    return sinew_datagrams_are_usable(sinew_protocol_datagram_link(&s->link.protocol));
}

static scene *open_scene(size_t bones, uint64_t seed)
{
    scene *s = present(calloc(1, sizeof *s));
    rooms_open(&s->rooms, counting_allocator(&s->allocations));
    s->people = crowd_create(bones, 1);
    s->link.up = (simulated_path){.delay = 0.05, .seed = 2 * seed};
    s->link.down = (simulated_path){.delay = 0.05, .seed = 2 * seed + 1};
    lossy_link_open(&s->link, &s->rooms,
                    (sinew_client_def){.room = "arena",
                                       .allocator = counting_allocator(&s->allocations),
                                       .flags = SINEW_CLIENT_DATAGRAMS});
    sinew_spawn_def spawn = {sizeof spawn, 0, "walker"};
    for (size_t i = 0; i <= CROWD_DEFINITIONS; i++) {
        sinew_command command = i < CROWD_DEFINITIONS
                                    ? s->people->definitions[i]
                                    : (sinew_command){SINEW_COMMAND_SPAWN, .spawn = &spawn};
        lossy_link_send(&s->link, (sinew_request){SINEW_REQUEST(COMMAND), .command = &command});
    }
    run(s, 1);
    assert_true(uses_datagrams(s));
    s->first_sequence = s->link.protocol.sequence + 1;
    return s;
}

static void close_scene(scene *s)
{
    lossy_link_close(&s->link);
    rooms_wait(&s->rooms, 11);
    assert_int_equal(count_of(&s->rooms.context.counters.datagram_connections), 0);
    sinew_room_table_close(&s->rooms);
    assert_int_equal(s->allocations.held, 0);
    crowd_destroy(s->people);
    free(s);
}

static void plain_frames_leave_the_stream_alone(void **state)
{
    (void)state;
    const size_t bones[] = {5, 40}; /* The second's take two datagrams. */
    for (size_t i = 0; i < SINEW_COUNT(bones); i++) {
        scene *s = open_scene(bones[i], 0);
        s->link.stream_up.bytes = 0;
        assert_true(play(s, 60) < 0.055);
        expect_all_answered(s);
        assert_in_range(s->link.stream_up.bytes, 0, 40); /* Syncs. */
        assert_int_equal(count_of(&s->rooms.context.counters.datagram_requests), 60);
        close_scene(s);
    }
}

static void frames_too_large_for_datagrams_keep_their_place(void **state)
{
    (void)state;
    scene *s = open_scene(600, 0);
    play(s, 20);
    expect_all_answered(s);
    assert_true(s->link.stream_up.bytes > sizeof(sinew_transform) * 600 * 15);
    close_scene(s);
}

static void a_lost_frame_delays_no_other_by_a_round_trip(void **state)
{
    (void)state;
    scene *s = open_scene(5, 0);
    s->event_period = 10;
    s->link.stream_up.frozen_until = s->link.stream_down.frozen_until = rooms_now() + 5;
    for (int i = 0; i < 20; i++) {
        s->link.up.loss = 1;
        play(s, 1);
        s->link.up.loss = 0;
        assert_true(play(s, 10) < 0.05 + 0.02);
    }
    expect_all_answered(s);
    close_scene(s);
}

static void events_arrive_by_the_stream_when_their_datagrams_do_not(void **state)
{
    (void)state;
    scene *s = open_scene(5, 0);
    s->event_period = 10;
    play(s, 8);
    s->link.up.loss = 1;
    play(s, 3);
    run(s, 0.05);
    assert_int_equal(count_of(&s->rooms.context.counters.frames), 11);
    expect_all_answered(s);
    close_scene(s);
}

static void frames_move_to_the_stream_and_back(void **state)
{
    (void)state;
    scene *s = open_scene(5, 0);
    simulated_path *paths[] = {&s->link.up, &s->link.down};
    for (size_t i = 0; i < 2; i++) {
        play(s, 60);
        paths[i]->loss = 1;
        assert_true(play(s, 60) < 0.3);
        assert_false(uses_datagrams(s));
        assert_true(play(s, 30) < 0.055);
        paths[i]->loss = 0;
        play(s, 90);
        s->link.stream_up.bytes = 0;
        play(s, 30);
        assert_in_range(s->link.stream_up.bytes, 0, 40);
    }
    expect_all_answered(s);
    close_scene(s);
}

static void frames_wait_for_a_link_that_is_full(void **state)
{
    (void)state;
    scene *s = open_scene(100, 0);
    s->link.up.rate = 40e3;
    s->link.up.queue = 1;
    play(s, 180);
    s->link.up.bytes = 0;
    play(s, 180);
    assert_true((double)s->link.up.bytes < 3 * 1.2 * 40e3);
    expect_all_answered(s);
    close_scene(s);
}

static void nothing_is_lost_or_doubled_whatever_the_network_does(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= 24; seed++) {
        scene *s = open_scene(seed % 3 == 0 ? 40 : 5, seed);
        lossy_link *link = &s->link;
        s->event_period = 3 + (int)seed;
        for (int spell = 0; spell < 12; spell++) {
            simulated_path *paths[] = {&link->up, &link->down};
            for (size_t i = 0; i < 2; i++) {
                double chance = path_chance(paths[i]);
                paths[i]->loss = chance > 0.85 ? 1 : chance / 2;
                paths[i]->doubling = 0.1;
                paths[i]->jitter = path_chance(paths[i]) < 0.3 ? 0.05 : 0;
                paths[i]->largest = path_chance(paths[i]) < 0.2 ? 600 : 0;
            }
            link->stream_up.loss = link->stream_down.loss = path_chance(&link->up) / 20;
            /* A reply can then overtake the stream's copy of its request. */
            link->stream_up.write_bytes = path_chance(&link->up) < 0.3 ? 3 : 0;
            link->address.bytes[0] =
                path_chance(&link->up) < 0.2 ? (uint8_t)spell : link->address.bytes[0];
            if (path_chance(&link->up) < 0.1) {
                lossy_link_resume(link);
            }
            play(s, 30);
        }
        link->stream_up.write_bytes = 0;
        expect_all_answered(s);
        assert_true(count_of(&s->rooms.context.counters.datagram_requests) > 0);
        close_scene(s);
    }
}

static void datagrams_come_back_after_a_resume(void **state)
{
    (void)state;
    scene *s = open_scene(5, 0);
    play(s, 30);
    lossy_link_resume(&s->link);
    play(s, 60);
    s->link.stream_up.bytes = 0;
    play(s, 30);
    assert_in_range(s->link.stream_up.bytes, 0, 40);
    expect_all_answered(s);
    close_scene(s);
}

static const sinew_reply *wait_for_reply(room_fixture *f, lossy_link *link, double seconds)
{
    for (long left = lround(seconds / STEP); left > 0; left--) {
        rooms_wait(&f->rooms, STEP);
        lossy_link_run(link);
        for (const sinew_reply *reply; (reply = lossy_link_hear(link));) {
            if (reply->sequence != 0) {
                return reply;
            }
        }
    }
    return NULL;
}

static void send_frame_by(lossy_link *link, sinew_frame frame)
{
    sinew_batch batch = {sizeof batch, &frame, 1};
    sinew_command step = {SINEW_COMMAND_STEP, .step = &batch};
    lossy_link_send(link, (sinew_request){SINEW_REQUEST(COMMAND), .command = &step});
}

static void a_datagram_may_do_only_what_its_member_may(void **state)
{
    room_fixture *f = *state;
    granted(memory_client_spawn(&f->authority, 1));
    lossy_link link = {0};
    lossy_link_open(&link, &f->rooms,
                    (sinew_client_def){.room = "arena",
                                       .role = SINEW_ROLE_PLAYER,
                                       .flags = SINEW_CLIENT_DATAGRAMS});
    wait_for_reply(f, &link, 0.2);
    send_frame_by(&link, frame_at(1, 0));
    assert_int_equal(((const sinew_reply *)present(wait_for_reply(f, &link, 0.2)))->error.status,
                     SINEW_DENIED);
    assert_int_equal(count_of(&f->rooms.context.counters.datagram_requests), 1);

    /* Those of a member that is far over its share are dropped, and the stream takes over. */
    sinew_rate_charge_request(link.session.outbox.member, 0.2, rooms_now());
    send_frame_by(&link, frame_at(1, 0));
    assert_non_null(wait_for_reply(f, &link, 0.3));
    assert_int_equal(count_of(&f->rooms.context.counters.datagram_requests), 1);
    wait_for_reply(f, &link, 4);
    assert_true(sinew_datagrams_are_usable(sinew_protocol_datagram_link(&link.protocol)));

    /* One that is on its way when its member is removed is not even read. */
    sinew_request assign = {SINEW_REQUEST(ASSIGN), .character = 1,
                            .member = link.protocol.welcome.member};
    granted(memory_client_call(&f->authority, assign));
    send_frame_by(&link, frame_at(1, 0));
    granted(memory_client_call(&f->authority,
                               (sinew_request){SINEW_REQUEST(REMOVE), .member = assign.member}));
    assert_null(wait_for_reply(f, &link, 0.2));
    assert_int_equal(link.end.status, SINEW_DENIED);
    assert_int_equal(count_of(&f->rooms.context.counters.frames), 0);
    lossy_link_close(&link);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plain_frames_leave_the_stream_alone),
        cmocka_unit_test(frames_too_large_for_datagrams_keep_their_place),
        cmocka_unit_test(a_lost_frame_delays_no_other_by_a_round_trip),
        cmocka_unit_test(events_arrive_by_the_stream_when_their_datagrams_do_not),
        cmocka_unit_test(frames_move_to_the_stream_and_back),
        cmocka_unit_test(frames_wait_for_a_link_that_is_full),
        cmocka_unit_test(nothing_is_lost_or_doubled_whatever_the_network_does),
        cmocka_unit_test(datagrams_come_back_after_a_resume),
        ROOM_TEST(a_datagram_may_do_only_what_its_member_may),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
