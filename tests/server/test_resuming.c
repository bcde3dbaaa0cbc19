/* Lost connections and grace times, without sockets. */
#include "fixtures/room_fixture.h"

enum { OWN = SINEW_FIRST_PLAYER_ID };

static const sinew_spawn_def walker = {sizeof walker, .profile = "walker"};
static const sinew_command spawn = {SINEW_COMMAND_SPAWN, .spawn = &walker};
static const sinew_request spawn_request = {SINEW_REQUEST(COMMAND), .command = &spawn};

static size_t characters_size(const room_fixture *p)
{
    return p->rooms.first->characters.count;
}

static void requests_apply_once_whether_they_or_their_replies_were_lost(void **state)
{
    room_fixture *p = *state;
    granted(memory_client_call(&p->player, spawn_request));
    memory_client_send(&p->player, spawn_request);
    memory_client_send(&p->player, spawn_request);
    memory_client_drop(&p->player);
    memory_client_send(&p->player, spawn_request);
    rooms_wait(&p->rooms, 9.9);
    assert_int_equal(characters_size(p), 3);

    memory_client_resume(&p->player);
    for (sinew_character_id id = OWN + 1; id <= OWN + 3; id++) {
        assert_int_equal(granted(memory_client_hear(&p->player))->character, id);
    }
    assert_null(memory_client_hear(&p->player));
    rooms_wait(&p->rooms, 100);
    assert_int_equal(characters_size(p), 4);
    granted(send_frame(&p->player, frame_at(OWN, 0)));
}

static void a_shot_that_is_sent_again_gets_its_first_verdict_and_hits_once(void **state)
{
    room_fixture *p = *state;
    granted(memory_client_spawn(&p->player, 0));
    granted(send_frame(&p->player, frame_at(OWN, 0)));
    sinew_query shot = {sizeof shot, .origin = {0, 0.1, 5}, .direction = {0, 0, -1}, .strength = 9,
                        .meets_untrusted = true};
    sinew_batch batch = {sizeof batch, .shots = &shot, .shot_count = 1};
    sinew_command step = {SINEW_COMMAND_STEP, .step = &batch};
    /* As a client does that counts nothing, and just sends again what has had no reply. */
    p->authority.protocol.may_resume = false;
    granted(memory_client_apply(&p->authority, step));
    expect_news(&p->player, SINEW_NEWS_COMMAND);
    granted(
        memory_client_apply(&p->player, (sinew_command){SINEW_COMMAND_DESPAWN, .despawn = OWN}));

    p->authority.protocol.sequence--;
    assert_int_equal(
        granted(memory_client_apply(&p->authority, step))->verdicts->contacts->character, OWN);
    assert_null(memory_client_hear(&p->player));
}

static void a_watcher_hears_what_happened_while_it_was_away(void **state)
{
    room_fixture *p = *state;
    room_fixture_invite(p, SINEW_ROLE_VIEWER, &(sinew_subscription){sizeof(sinew_subscription)});
    granted(memory_client_spawn(&p->authority, 0));
    granted(send_frame(&p->authority, frame_at(1, 0)));
    skip_news(&p->other);
    for (int64_t tick = 1; tick <= 6; tick++) {
        granted(send_event(&p->authority, 1, a_hit));
        granted(send_frame(&p->authority, frame_at(1, tick)));
        if (tick == 3) {
            memory_client_drop(&p->other);
        }
    }
    memory_client_resume(&p->other);
    for (int64_t tick = 1; tick <= 6; tick++) {
        assert_int_equal(expect_news(&p->other, SINEW_NEWS_EVENT)->tick, tick);
    }
    assert_int_equal(expect_news(&p->other, SINEW_NEWS_POSES)->outputs[0]->tick, 6);
    assert_null(memory_client_hear(&p->other));
}

static void characters_go_after_the_grace_time_and_then_the_room(void **state)
{
    room_fixture *p = *state;
    granted(memory_client_spawn(&p->player, 0));
    memory_client_drop(&p->player);
    rooms_wait(&p->rooms, 5);
    memory_client_drop(&p->authority);
    rooms_wait(&p->rooms, 5.01);
    assert_int_equal(characters_size(p), 0);
    memory_client_resume(&p->player);
    expect_error(&p->player.end, SINEW_NOT_FOUND, "resume_key", "grace time has passed");
    rooms_wait(&p->rooms, 5);
    assert_null(p->rooms.first);
}

static void a_goodbye_needs_no_grace_time(void **state)
{
    room_fixture *p = *state;
    granted(memory_client_spawn(&p->player, 0));
    memory_client_leave(&p->player);
    assert_int_equal(characters_size(p), 0);
    memory_client_leave(&p->authority);
    assert_null(p->rooms.first);
}

static void only_the_key_takes_a_members_place_even_from_a_live_connection(void **state)
{
    room_fixture *p = *state;
    granted(memory_client_spawn(&p->player, 0));
    for (size_t wrong = 2; wrong-- > 0;) {
        room_fixture_invite(p, SINEW_ROLE_VIEWER, NULL);
        memcpy(p->other.protocol.key, p->player.protocol.key, SINEW_RESUME_KEY_BYTES);
        p->other.protocol.key[SINEW_RESUME_KEY_BYTES - 1] ^= (uint8_t)wrong;
        p->other.protocol.heard = p->player.protocol.heard;
        memory_client_drop(&p->other);
        memory_client_resume(&p->other);
        assert_int_equal(p->other.end.status, wrong ? SINEW_NOT_FOUND : SINEW_OK);
    }
    assert_int_equal(p->other.protocol.welcome.role, SINEW_ROLE_PLAYER);
    assert_null(memory_client_hear(&p->player));
    expect_error(&p->player.end, SINEW_CLOSED, "resume_key", "another connection");
    assert_int_equal(characters_size(p), 1);
}

static void one_that_has_missed_more_than_is_kept_cannot_resume(void **state)
{
    room_fixture *p = *state;
    p->rooms.context.limits.resend_bytes = 2000;
    granted(memory_client_spawn(&p->player, 0));
    memory_client_drop(&p->player);
    for (int i = 0; i < 50; i++) {
        granted(send_event(&p->authority, OWN, a_hit));
    }
    memory_client_resume(&p->player);
    expect_error(&p->player.end, SINEW_EXPIRED, "heard", "not kept");
}

static void what_a_client_has_heard_is_not_kept(void **state)
{
    room_fixture *p = *state;
    for (int i = 0; i < 50; i++) {
        granted(memory_client_call(&p->authority, spawn_request));
    }
    assert_in_range(sinew_packets_count(&p->authority.session.outbox.member->kept), 1, 17);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ROOM_TEST(requests_apply_once_whether_they_or_their_replies_were_lost),
        ROOM_TEST(a_shot_that_is_sent_again_gets_its_first_verdict_and_hits_once),
        ROOM_TEST(a_watcher_hears_what_happened_while_it_was_away),
        ROOM_TEST(characters_go_after_the_grace_time_and_then_the_room),
        ROOM_TEST(a_goodbye_needs_no_grace_time),
        ROOM_TEST(only_the_key_takes_a_members_place_even_from_a_live_connection),
        ROOM_TEST(one_that_has_missed_more_than_is_kept_cannot_resume),
        ROOM_TEST(what_a_client_has_heard_is_not_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
