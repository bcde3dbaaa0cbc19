/* Driven and live rooms, on a clock that the tests move. Ticks are sixtieths of a second. */
#include "fixtures/room_fixture.h"

#include <math.h>

enum { OWN = SINEW_FIRST_PLAYER_ID };

static double room_time(memory_client *who)
{
    return granted(memory_client_call(who, (sinew_request){SINEW_REQUEST(PING)}))->room_time;
}

static int64_t tick_of(room_fixture *p, sinew_character_id id)
{
    return granted(read_pose(&p->authority, id))->outputs[0]->tick;
}

static void a_player_cannot_pass_the_authoritys_time(void **state)
{
    room_fixture *p = *state;
    granted(memory_client_spawn(&p->authority, 0));
    granted(memory_client_spawn(&p->player, 0));
    granted(send_frame(&p->player, frame_at(OWN, 0)));
    expect_refusal(send_frame(&p->player, frame_at(OWN, 1)), SINEW_DENIED, "frames.0.tick",
                   "past the authority's time, 0 s");
    granted(send_frame(&p->authority, frame_at(1, 30)));
    granted(send_frame(&p->player, frame_at(OWN, 30)));

    granted(memory_client_call(&p->authority, (sinew_request){SINEW_REQUEST(ADVANCE), .time = 2}));
    granted(memory_client_call(&p->authority, (sinew_request){SINEW_REQUEST(ADVANCE), .time = 1}));
    rooms_wait(&p->rooms, 5);
    assert_true(room_time(&p->player) == 2);
    assert_int_equal(tick_of(p, OWN), 30);
    granted(send_frame(&p->player, frame_at(OWN, 120)));
    expect_refusal(send_frame(&p->player, frame_at(OWN, 120)), SINEW_INVALID, "frames.0.tick",
                   "must increase");
    expect_refusal(
        memory_client_call(&p->authority, (sinew_request){SINEW_REQUEST(ADVANCE), .time = 1e300}),
        SINEW_INVALID, "time", "finite");
}

static void the_first_hello_sets_the_clock(void **state)
{
    room_fixture *p = *state;
    assert_int_equal(p->player.protocol.welcome.clock, SINEW_CLOCK_LIVE);
    memory_client_enter(&p->other, &p->rooms,
                        (sinew_client_def){.room = "arena", .clock = SINEW_CLOCK_DRIVEN});
    expect_error(&p->other.end, SINEW_INVALID, "clock", "is live, not driven");
    rooms_wait(&p->rooms, 2.5);
    assert_true(room_time(&p->player) == 2.5);
    expect_refusal(
        memory_client_call(&p->authority, (sinew_request){SINEW_REQUEST(ADVANCE), .time = 9}),
        SINEW_INVALID, "time", "by itself");
}

static void a_frame_may_be_100_ms_ahead_and_no_more(void **state)
{
    room_fixture *p = *state;
    granted(memory_client_spawn(&p->authority, 0));
    rooms_wait(&p->rooms, 1);
    sinew_frame frame = {sizeof frame, 1, .time = 1.101};
    expect_refusal(send_frame(&p->authority, frame), SINEW_DENIED, "frames.0.time", "100 ms ahead");
    frame.time = 1.099;
    assert_int_equal(granted(send_frame(&p->authority, frame))->outputs[0]->tick, 65);
}

/* The player's character has had its frame for tick 60, three ticks late. */
static void stream_then_stall(room_fixture *p)
{
    granted(memory_client_spawn(&p->player, 0));
    rooms_wait(&p->rooms, 1.045);
    granted(send_frame(&p->player, frame_to(OWN, 60, 7)));
}

static void stand_ins_begin_after_250_ms_and_never_drift(void **state)
{
    room_fixture *p = *state;
    stream_then_stall(p);
    rooms_wait(&p->rooms, 0.245);
    assert_int_equal(tick_of(p, OWN), 60);
    rooms_wait(&p->rooms, 0.015);
    assert_int_equal(tick_of(p, OWN), 78 - 3);

    rooms_wait(&p->rooms, 60);
    for (int64_t tick = 75; tick <= 3675; tick++) {
        const sinew_reply *report = expect_news(&p->player, SINEW_NEWS_COMMAND);
        assert_int_equal(report->command->step->frames->tick, tick);
        assert_int_equal(report->tick, tick == 75 ? 61 : tick);
    }
    assert_null(memory_client_hear(&p->player));
    assert_true(granted(read_pose(&p->authority, OWN))->outputs[0]->root.translation.x == 7);
}

static void an_overtaken_frame_still_updates_the_input_and_runs_its_events_next(void **state)
{
    room_fixture *p = *state;
    stream_then_stall(p);
    rooms_wait(&p->rooms, 0.46);
    sinew_frame late = frame_to(OWN, 80, 9);
    late.variables = &(sinew_assignment){"mood", SINEW_NUMBER(5)};
    late.variable_count = 1;
    const sinew_reply *reply = granted(send_frame(&p->player, late));
    expect_error(present(reply->details[0]->correction), SINEW_EXPIRED, "tick", "already at 1.45");
    assert_int_equal(reply->outputs[0]->tick, 87);
    expect_refusal(send_frame(&p->player, late), SINEW_INVALID, "frames.0.tick", "must increase");
    sinew_request mood = {SINEW_REQUEST(GET), .character = OWN, .path = "mood"};
    assert_true(granted(memory_client_call(&p->player, mood))->value.number == 0.1);

    reply = granted(send_frame(&p->player, frame_at(OWN, 88)));
    assert_null(reply->details[0]->correction);
    assert_true(reply->outputs[0]->root.translation.x == 9);
    assert_int_equal(reply->outputs[0]->jump_tick, 88);
    assert_true(granted(memory_client_call(&p->player, mood))->value.number == 5);
}

static void the_end_of_a_stall_is_a_teleport(void **state)
{
    room_fixture *p = *state;
    stream_then_stall(p);
    rooms_wait(&p->rooms, 0.46);
    const sinew_reply *reply = granted(send_frame(&p->player, frame_to(OWN, 90, 9)));
    expect_error(present(reply->details[0]->correction), SINEW_TIMEOUT, "tick", "teleport");
    assert_int_equal(reply->outputs[0]->jump_tick, 90);
    reply = granted(send_frame(&p->player, frame_to(OWN, 91, 9.1)));
    assert_null(reply->details[0]->correction);
    assert_int_equal(reply->outputs[0]->jump_tick, 90);
}

static void frames_from_long_ago_do_not_hold_a_character_still(void **state)
{
    room_fixture *p = *state;
    stream_then_stall(p);
    for (int i = 1; i <= 30; i++) {
        rooms_wait(&p->rooms, 0.1);
        granted(
            send_frame(&p->player, (sinew_frame){sizeof(sinew_frame), OWN, .time = 1 + i * 1e-4}));
    }
    assert_in_range(tick_of(p, OWN), 180, 243);
}

static void an_authority_can_place_a_player_that_runs_ahead(void **state)
{
    room_fixture *p = *state;
    granted(memory_client_spawn(&p->player, 0));
    granted(send_frame(&p->player, frame_at(OWN, 5)));
    assert_non_null(
        granted(send_frame(&p->authority, frame_to(OWN, 0, 3)))->details[0]->correction);
    assert_true(granted(send_frame(&p->player, frame_at(OWN, 6)))->outputs[0]->root.translation.x ==
                3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ROOM_TEST(a_player_cannot_pass_the_authoritys_time),
        LIVE_ROOM_TEST(the_first_hello_sets_the_clock),
        LIVE_ROOM_TEST(a_frame_may_be_100_ms_ahead_and_no_more),
        LIVE_ROOM_TEST(stand_ins_begin_after_250_ms_and_never_drift),
        LIVE_ROOM_TEST(an_overtaken_frame_still_updates_the_input_and_runs_its_events_next),
        LIVE_ROOM_TEST(the_end_of_a_stall_is_a_teleport),
        LIVE_ROOM_TEST(frames_from_long_ago_do_not_hold_a_character_still),
        LIVE_ROOM_TEST(an_authority_can_place_a_player_that_runs_ahead),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
