/* Lost connections and grace times, without sockets. */
#include "fixtures/room_fixture.h"

static const sinew_spawn_def walker = {sizeof walker, .profile = "walker"};
static const sinew_command spawn = {SINEW_COMMAND_SPAWN, .spawn = &walker};
static const sinew_request spawn_request = {SINEW_REQUEST(COMMAND), .command = &spawn};

static size_t cast_size(const party *p)
{
    return p->lobby.rooms->cast.count;
}

static void requests_apply_once_whether_they_or_their_replies_were_lost(void **state)
{
    party *p = *state;
    granted(visitor_call(&p->player, spawn_request));
    visitor_send(&p->player, spawn_request);
    visitor_send(&p->player, spawn_request);
    visitor_drop(&p->player);
    visitor_send(&p->player, spawn_request);
    lobby_wait(&p->lobby, 9.9);
    assert_int_equal(cast_size(p), 3);

    visitor_resume(&p->player);
    for (sinew_character_id id = 2; id <= 4; id++) {
        assert_int_equal(granted(visitor_hear(&p->player))->character, id);
    }
    assert_null(visitor_hear(&p->player));
    lobby_wait(&p->lobby, 100);
    assert_int_equal(cast_size(p), 4);
    granted(send_frame(&p->player, frame_at(1, 0)));
}

static void a_shot_that_is_sent_again_gets_its_first_verdict_and_hits_once(void **state)
{
    party *p = *state;
    granted(visitor_spawn(&p->player, 0));
    granted(send_frame(&p->player, frame_at(1, 0)));
    sinew_query shot = {sizeof shot, .origin = {0, 0.1, 5}, .direction = {0, 0, -1}, .strength = 9};
    sinew_batch batch = {sizeof batch, .shots = &shot, .shot_count = 1};
    sinew_command step = {SINEW_COMMAND_STEP, .step = &batch};
    /* As a client does that counts nothing, and just sends again what has had no reply. */
    p->boss.protocol.may_resume = false;
    granted(visitor_apply(&p->boss, step));
    expect_news(&p->player, SINEW_NEWS_COMMAND);
    granted(visitor_apply(&p->player, (sinew_command){SINEW_COMMAND_DESPAWN, .despawn = 1}));

    p->boss.protocol.sequence--;
    assert_int_equal(granted(visitor_apply(&p->boss, step))->verdicts->contacts->character, 1);
    assert_null(visitor_hear(&p->player));
}

static void a_watcher_hears_what_happened_while_it_was_away(void **state)
{
    party *p = *state;
    party_invite(p, SINEW_ROLE_VIEWER, &(sinew_subscription){sizeof(sinew_subscription)});
    granted(visitor_spawn(&p->boss, 0));
    granted(send_frame(&p->boss, frame_at(1, 0)));
    skip_news(&p->guest);
    for (int64_t tick = 1; tick <= 6; tick++) {
        granted(send_event(&p->boss, 1, a_hit));
        granted(send_frame(&p->boss, frame_at(1, tick)));
        if (tick == 3) {
            visitor_drop(&p->guest);
        }
    }
    visitor_resume(&p->guest);
    for (int64_t tick = 1; tick <= 6; tick++) {
        assert_int_equal(expect_news(&p->guest, SINEW_NEWS_EVENT)->tick, tick);
    }
    assert_int_equal(expect_news(&p->guest, SINEW_NEWS_POSES)->outputs[0]->tick, 6);
    assert_null(visitor_hear(&p->guest));
}

static void characters_go_after_the_grace_time_and_then_the_room(void **state)
{
    party *p = *state;
    granted(visitor_spawn(&p->player, 0));
    visitor_drop(&p->player);
    lobby_wait(&p->lobby, 5);
    visitor_drop(&p->boss);
    lobby_wait(&p->lobby, 5.01);
    assert_int_equal(cast_size(p), 0);
    visitor_resume(&p->player);
    expect_error(&p->player.end, SINEW_NOT_FOUND, "resume_key", "grace time has passed");
    lobby_wait(&p->lobby, 5);
    assert_null(p->lobby.rooms);
}

static void a_goodbye_needs_no_grace_time(void **state)
{
    party *p = *state;
    granted(visitor_spawn(&p->player, 0));
    visitor_leave(&p->player);
    assert_int_equal(cast_size(p), 0);
    visitor_leave(&p->boss);
    assert_null(p->lobby.rooms);
}

static void only_the_key_takes_a_members_place_even_from_a_live_connection(void **state)
{
    party *p = *state;
    granted(visitor_spawn(&p->player, 0));
    for (size_t wrong = 2; wrong-- > 0;) {
        party_invite(p, SINEW_ROLE_VIEWER, NULL);
        memcpy(p->guest.protocol.key, p->player.protocol.key, SINEW_RESUME_KEY_BYTES);
        p->guest.protocol.key[SINEW_RESUME_KEY_BYTES - 1] ^= (uint8_t)wrong;
        p->guest.protocol.heard = p->player.protocol.heard;
        visitor_drop(&p->guest);
        visitor_resume(&p->guest);
        assert_int_equal(p->guest.end.status, wrong ? SINEW_NOT_FOUND : SINEW_OK);
    }
    assert_int_equal(p->guest.protocol.welcome.role, SINEW_ROLE_PLAYER);
    assert_null(visitor_hear(&p->player));
    expect_error(&p->player.end, SINEW_CLOSED, "resume_key", "another connection");
    assert_int_equal(cast_size(p), 1);
}

static void one_that_has_missed_more_than_is_kept_cannot_resume(void **state)
{
    party *p = *state;
    p->lobby.house.limits.resend_bytes = 2000;
    granted(visitor_spawn(&p->player, 0));
    visitor_drop(&p->player);
    for (int i = 0; i < 50; i++) {
        granted(send_event(&p->boss, 1, a_hit));
    }
    visitor_resume(&p->player);
    expect_error(&p->player.end, SINEW_EXPIRED, "heard", "not kept");
}

static void what_a_client_has_heard_is_not_kept(void **state)
{
    party *p = *state;
    for (int i = 0; i < 50; i++) {
        granted(visitor_call(&p->boss, spawn_request));
    }
    assert_in_range(sinew_packets_count(&p->boss.session.mailbox.member->kept), 1, 17);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PARTY_TEST(requests_apply_once_whether_they_or_their_replies_were_lost),
        PARTY_TEST(a_shot_that_is_sent_again_gets_its_first_verdict_and_hits_once),
        PARTY_TEST(a_watcher_hears_what_happened_while_it_was_away),
        PARTY_TEST(characters_go_after_the_grace_time_and_then_the_room),
        PARTY_TEST(a_goodbye_needs_no_grace_time),
        PARTY_TEST(only_the_key_takes_a_members_place_even_from_a_live_connection),
        PARTY_TEST(one_that_has_missed_more_than_is_kept_cannot_resume),
        PARTY_TEST(what_a_client_has_heard_is_not_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
