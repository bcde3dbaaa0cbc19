/* A long step holds its own room, and no other. */
#include "fixtures/room_fixture.h"

enum { BONES = 200, COUNT = 100 };

/* Leaves the boss with a second of ticks for a large crowd under way. */
static crowd *begin_stride(party *p)
{
    crowd *people = crowd_create(BONES, COUNT);
    visitor_bring(&p->boss, people);
    crowd_expect(people, visitor_apply(&p->boss, crowd_move(people, 0)));
    skip_news(&p->player);
    sinew_command step = crowd_move(people, 60);
    p->boss.leaves_strides = true;
    visitor_send(&p->boss, (sinew_request){SINEW_REQUEST(COMMAND), .command = &step});
    assert_non_null(p->lobby.house.strides);
    return people;
}

static void other_rooms_are_served_between_its_slices_and_the_bits_are_the_same(void **state)
{
    party *p = *state;
    visitor_join(&p->guest, &p->lobby, "other", 0);
    visitor_bring(&p->guest, p->people);
    p->guest.leaves_strides = true;
    crowd *people = begin_stride(p);
    int64_t slices = 0;
    do {
        assert_true(sinew_session_is_held(&p->boss.session));
        assert_true(sinew_session_is_held(&p->player.session));
        assert_false(sinew_session_is_held(&p->guest.session));
        assert_null(visitor_hear(&p->boss));
        crowd_expect(p->people, visitor_apply(&p->guest, crowd_move(p->people, slices++)));
    } while (sinew_sessions_go_on(&p->lobby, 100));
    assert_true(slices > 2);
    assert_false(sinew_session_is_held(&p->player.session));
    crowd_expect(people, visitor_hear(&p->boss));
    crowd_destroy(people);
}

static void a_newcomer_is_welcomed_when_it_has_ended(void **state)
{
    party *p = *state;
    crowd *people = begin_stride(p);
    p->guest = (visitor){.leaves_strides = true};
    sinew_client_def def = {.room = "arena"};
    expect_ok(sinew_protocol_open(&p->guest.protocol, &def, &p->guest.end), &p->guest.end);
    visitor_connect(&p->guest, &p->lobby);
    assert_true(sinew_session_is_held(&p->guest.session) && !p->guest.protocol.welcomed);
    lobby_finish_strides(&p->lobby);
    visitor_hear(&p->guest);
    assert_int_equal(granted(read_pose(&p->guest, COUNT))->outputs[0]->tick, 60);
    crowd_destroy(people);
}

static void an_author_that_is_cut_off_gets_its_reply_on_resuming(void **state)
{
    party *p = *state;
    crowd *people = begin_stride(p);
    visitor_drop(&p->boss);
    visitor_resume(&p->boss);
    lobby_finish_strides(&p->lobby);
    crowd_expect(people, visitor_hear(&p->boss));
    crowd_destroy(people);
}

static void members_that_are_sent_away_go_when_it_has_ended(void **state)
{
    party *p = *state;
    crowd_destroy(begin_stride(p));
    const sinew_error reason = {SINEW_LIMIT};
    sinew_session_close(&p->boss.session, &reason, 100);
    sinew_session_close(&p->player.session, &reason, 100);
    p->boss.closed = p->player.closed = true;
    assert_int_equal(sinew_meter_read(&p->lobby.house.meters.characters), COUNT);
    lobby_finish_strides(&p->lobby);
    assert_null(p->lobby.rooms);
    assert_int_equal(sinew_meter_read(&p->lobby.house.meters.characters), 0);
}

static void one_that_waits_is_let_into_the_room_that_a_held_newcomer_makes_afresh(void **state)
{
    party *p = *state;
    crowd_destroy(begin_stride(p));
    visitor later[2] = {{.leaves_strides = true}, {.leaves_strides = true}};
    for (size_t i = 0; i < SINEW_COUNT(later); i++) {
        sinew_client_def def = {.room = "arena", .waits = i == 1};
        expect_ok(sinew_protocol_open(&later[i].protocol, &def, &later[i].end), &later[i].end);
        visitor_connect(&later[i], &p->lobby);
    }
    const sinew_error reason = {SINEW_LIMIT};
    sinew_session_close(&p->boss.session, &reason, 100);
    sinew_session_close(&p->player.session, &reason, 100);
    p->boss.closed = p->player.closed = true;
    lobby_finish_strides(&p->lobby);
    for (size_t i = 0; i < SINEW_COUNT(later); i++) {
        visitor_hear(&later[i]);
        assert_true(later[i].protocol.welcomed);
        visitor_leave(&later[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PARTY_TEST(other_rooms_are_served_between_its_slices_and_the_bits_are_the_same),
        PARTY_TEST(a_newcomer_is_welcomed_when_it_has_ended),
        PARTY_TEST(an_author_that_is_cut_off_gets_its_reply_on_resuming),
        PARTY_TEST(members_that_are_sent_away_go_when_it_has_ended),
        PARTY_TEST(one_that_waits_is_let_into_the_room_that_a_held_newcomer_makes_afresh),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
