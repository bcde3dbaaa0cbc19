/* No player comes between an authority and its verdicts, and the authority has the last word. */
#include "fixtures/room_fixture.h"

#include <math.h>

static const sinew_query shot_down_z = {sizeof shot_down_z, .origin = {0, 0.1, 5},
                                        .direction = {0, 0, -1}};

static sinew_member_id id_of(const memory_client *client)
{
    return client->protocol.welcome.member;
}

static const sinew_reply *step(memory_client *client, const sinew_frame *frames, size_t frame_count,
                               const sinew_query *shots, size_t shot_count)
{
    sinew_batch batch = {sizeof batch, frames, frame_count, shots, shot_count};
    return memory_client_apply(client, (sinew_command){SINEW_COMMAND_STEP, .step = &batch});
}

/* The character that a shot meets first, or 0. */
static sinew_character_id shoot(memory_client *client, sinew_query shot)
{
    const sinew_verdict *verdict = granted(step(client, NULL, 0, &shot, 1))->verdicts;
    return verdict->contact_count > 0 ? verdict->contacts->character : 0;
}

static sinew_character_id spawn_for_player(room_fixture *p)
{
    return granted(spawn_with(&p->authority, "walker",
                              (sinew_spawn_options){.owner = id_of(&p->player)}))
        ->character;
}

static const sinew_reply *assign(memory_client *client, sinew_character_id id,
                                 sinew_member_id owner)
{
    return memory_client_call(client, (sinew_request){SINEW_REQUEST(ASSIGN), id, .member = owner});
}

/* ---- Verdicts ---- */

static void a_players_own_avatar_meets_only_a_shot_that_asks_for_it(void **state)
{
    room_fixture *p = *state;
    sinew_character_id target = granted(memory_client_spawn(&p->authority, 0))->character;
    sinew_character_id wall = granted(memory_client_spawn(&p->player, 0))->character;
    granted(send_frame(&p->authority, frame_at(target, 0)));
    sinew_frame in_front = frame_to(wall, 0, 0);
    in_front.root.translation.z = 2;
    granted(send_frame(&p->player, in_front));

    sinew_query shot = shot_down_z;
    assert_int_equal(shoot(&p->authority, shot), target);
    assert_int_equal(shoot(&p->player, shot), wall);
    shot.meets_untrusted = true;
    assert_int_equal(shoot(&p->authority, shot), wall);
}

static void watchers_can_tell_whose_verdict_they_hear(void **state)
{
    room_fixture *p = *state;
    sinew_request query = {SINEW_REQUEST(QUERY), .query = &shot_down_z};
    room_fixture_invite(p, SINEW_ROLE_VIEWER,
                        &(sinew_subscription){sizeof(sinew_subscription), .verdicts = true});
    granted(memory_client_call(&p->player, query));
    shoot(&p->player, shot_down_z);
    assert_null(memory_client_hear(&p->other));

    shoot(&p->authority, shot_down_z);
    const sinew_reply *news = expect_news(&p->other, SINEW_NEWS_POSES);
    assert_true(news->member == id_of(&p->authority) && !news->by_player && !news->is_query);
    granted(memory_client_call(&p->authority, query));
    assert_true(expect_news(&p->other, SINEW_NEWS_POSES)->is_query);

    room_fixture_invite(p, SINEW_ROLE_VIEWER,
                        &(sinew_subscription){sizeof(sinew_subscription), .player_verdicts = true});
    shoot(&p->player, shot_down_z);
    news = expect_news(&p->other, SINEW_NEWS_POSES);
    assert_true(news->member == id_of(&p->player) && news->by_player);
}

static void a_players_spawn_takes_no_id_that_the_game_would_use(void **state)
{
    room_fixture *p = *state;
    sinew_grant grant = sinew_grant_of_everything();
    grant.given[grant.given_count++] = SINEW_FIRST_PLAYER_ID;
    memory_client_enter_with(&p->other, &p->rooms,
                             (sinew_client_def){.room = "arena", .role = SINEW_ROLE_PLAYER},
                             &grant);
    assert_int_equal(granted(memory_client_spawn(&p->player, 0))->character,
                     SINEW_FIRST_PLAYER_ID + 1);
    assert_int_equal(granted(memory_client_spawn(&p->authority, 0))->character, 1);
}

/* ---- Late frames ---- */

static double room_time(room_fixture *p)
{
    return granted(memory_client_call(&p->authority, (sinew_request){SINEW_REQUEST(PING)}))
        ->room_time;
}

/* How far the character trails the room at worst, while its player sends a frame every so often. */
static double worst_lag(room_fixture *p, sinew_character_id id, double late, int every,
                        size_t *corrections)
{
    double worst = 0;
    for (int i = 0; i < 180; i++) {
        double now = room_time(p);
        if (i % every == 0) {
            sinew_frame frame = {sizeof frame, id, .time = now - late};
            *corrections += granted(send_frame(&p->player, frame))->details[0]->correction != NULL;
        }
        worst = fmax(worst, now - granted(read_pose(&p->authority, id))->outputs[0]->time);
        rooms_wait(&p->rooms, 1.0 / 60);
    }
    return worst;
}

static void late_stamps_hold_no_character_in_the_past(void **state)
{
    room_fixture *p = *state;
    rooms_wait(&p->rooms, 5);
    for (int every = 1; every < 20; every += 6) {
        size_t corrections = 0;
        assert_true(worst_lag(p, spawn_for_player(p), 0.9, every, &corrections) < 0.37);
        assert_true(corrections > 0);
        sinew_character_id own = granted(memory_client_spawn(&p->player, 0))->character;
        assert_true(worst_lag(p, own, 0.9, every, &corrections) < 0.37);
    }
}

static void nor_do_they_in_a_driven_room(void **state)
{
    room_fixture *p = *state;
    sinew_character_id late = spawn_for_player(p);
    sinew_character_id other = granted(memory_client_spawn(&p->authority, 0))->character;
    granted(memory_client_call(&p->authority, (sinew_request){SINEW_REQUEST(ADVANCE), .time = 9}));
    assert_null(granted(send_frame(&p->player, frame_to(late, 0, 0)))->details[0]->correction);

    granted(send_frame(&p->authority, frame_at(other, 540)));
    const sinew_reply *reply = granted(send_frame(&p->player, frame_to(late, 60, 19)));
    assert_non_null(reply->details[0]->correction);
    assert_float_equal(reply->outputs[0]->time, 8.75, 1e-6);
    assert_true(reply->outputs[0]->root.translation.x < 1); /* That second is long gone. */
}

static void early_stamps_delay_no_other_characters_layers(void **state)
{
    room_fixture *p = *state;
    sinew_character_id early = spawn_for_player(p);
    sinew_character_id victim = granted(memory_client_spawn(&p->authority, 0))->character;
    rooms_wait(&p->rooms, 5);
    double now = room_time(p);
    granted(
        send_frame(&p->authority, (sinew_frame){sizeof(sinew_frame), victim, .time = now - 0.1}));
    granted(send_frame(&p->player, (sinew_frame){sizeof(sinew_frame), early, .time = now + 0.095}));
    granted(send_event(&p->authority, victim, (sinew_event){SINEW_EVENT(LAYERS), .layers = 2}));

    sinew_query shot = shot_down_z;
    shot.mask = 1;
    shot.ignore = &early;
    shot.ignore_count = 1;
    shot.has_time = true;
    shot.time = now - 0.02;
    assert_int_equal(shoot(&p->authority, shot), victim);
    shot.time = now + 0.02;
    assert_int_equal(shoot(&p->authority, shot), 0);
}

static void a_slow_link_within_the_bound_is_not_corrected(void **state)
{
    room_fixture *p = *state;
    rooms_wait(&p->rooms, 5);
    size_t corrections = 0;
    assert_true(worst_lag(p, spawn_for_player(p), 0.2, 3, &corrections) > 0.2);
    assert_int_equal(corrections, 0);
}

/* ---- The room's clock ---- */

static void expect_room_to_begin_anew(room_fixture *p, sinew_client_def authority, uint32_t rate,
                                      sinew_clock clock)
{
    memory_client_leave(&p->authority);
    authority.room = "arena";
    memory_client_enter(&p->authority, &p->rooms, authority);
    expect_ok(p->authority.end.status, &p->authority.end);
    assert_int_equal(p->authority.protocol.welcome.tick_rate, rate);
    assert_int_equal(p->authority.protocol.welcome.clock, clock);
    skip_news(&p->player);
    expect_error(&p->player.end, SINEW_CLOSED, "room", "begun it anew");
}

static void let_the_player_come_first(room_fixture *p, uint32_t tick_rate)
{
    memory_client_leave(&p->authority);
    memory_client_leave(&p->player);
    memory_client_enter(&p->player, &p->rooms,
                        (sinew_client_def){.room = "arena",
                                           .role = SINEW_ROLE_PLAYER,
                                           .tick_rate = tick_rate,
                                           .clock = SINEW_CLOCK_LIVE});
}

static void a_player_that_comes_first_does_not_set_the_clock_or_the_rate(void **state)
{
    room_fixture *p = *state;
    let_the_player_come_first(p, 1);
    expect_room_to_begin_anew(p, (sinew_client_def){.tick_rate = 30, .clock = SINEW_CLOCK_LIVE}, 30,
                              SINEW_CLOCK_LIVE);
    let_the_player_come_first(p, 1);
    expect_room_to_begin_anew(p, (sinew_client_def){0}, 60, SINEW_CLOCK_DRIVEN);

    let_the_player_come_first(p, 30);
    memory_client_enter(
        &p->authority, &p->rooms,
        (sinew_client_def){.room = "arena", .tick_rate = 30, .clock = SINEW_CLOCK_LIVE});
    granted(memory_client_call(&p->player, (sinew_request){SINEW_REQUEST(PING)}));
}

static void nor_does_one_that_stays_on_from_the_last_match(void **state)
{
    room_fixture *p = *state;
    memory_client_leave(&p->authority);
    memory_client_enter(&p->authority, &p->rooms, (sinew_client_def){.room = "arena"});
    assert_int_equal(p->authority.protocol.welcome.clock, SINEW_CLOCK_LIVE);
    expect_room_to_begin_anew(p, (sinew_client_def){.tick_rate = 120}, 120, SINEW_CLOCK_DRIVEN);
}

/* ---- The last word ---- */

static void an_authority_takes_a_character_over_and_gives_it_back(void **state)
{
    room_fixture *p = *state;
    sinew_character_id id = spawn_for_player(p);
    granted(send_frame(&p->authority, frame_at(id, 0)));
    room_fixture_invite(p, SINEW_ROLE_VIEWER,
                        &(sinew_subscription){sizeof(sinew_subscription), .paused = true});
    skip_news(&p->player);
    skip_news(&p->other);
    expect_refusal(assign(&p->player, id, 0), SINEW_DENIED, "", "another owner");
    expect_refusal(assign(&p->authority, id, id_of(&p->other)), SINEW_INVALID, "owner", "viewer");

    granted(assign(&p->authority, id, 0));
    assert_int_equal(expect_news(&p->player, SINEW_NEWS_OWNER)->member, id_of(&p->authority));
    assert_int_equal(expect_news(&p->other, SINEW_NEWS_OWNER)->character, id);
    granted(send_frame(&p->authority, frame_to(id, 1, 50)));
    expect_refusal(send_frame(&p->player, frame_to(id, 1, 0)), SINEW_DENIED, "frames.0.character",
                   "another member's");

    granted(assign(&p->authority, id, id_of(&p->player)));
    granted(memory_client_call(&p->authority, (sinew_request){SINEW_REQUEST(ADVANCE), .time = 1}));
    const sinew_reply *reply = granted(send_frame(&p->player, frame_to(id, 2, 0)));
    assert_true(reply->details[0]->correction && reply->outputs[0]->root.translation.x > 49);
}

static void a_token_does_not_claim_a_character_that_has_been_taken_over(void **state)
{
    room_fixture *p = *state;
    sinew_character_id id = granted(memory_client_spawn(&p->authority, 0))->character;
    granted(assign(&p->authority, id, 0));
    sinew_grant grant = sinew_grant_of_everything();
    grant.given[grant.given_count++] = id;
    memory_client_enter_with(&p->other, &p->rooms,
                             (sinew_client_def){.room = "arena", .role = SINEW_ROLE_PLAYER},
                             &grant);
    expect_refusal(send_frame(&p->other, frame_at(id, 0)), SINEW_DENIED, "frames.0.character", "");
}

static void an_authority_closes_the_room_to_players_own_characters(void **state)
{
    room_fixture *p = *state;
    sinew_request allow = {SINEW_REQUEST(ALLOW_SPAWNS)};
    expect_refusal(memory_client_call(&p->player, allow), SINEW_DENIED, "", "only an authority");
    granted(memory_client_call(&p->authority, allow));
    expect_refusal(memory_client_spawn(&p->player, 0), SINEW_DENIED, "", "closed the room");
    expect_refusal(memory_client_apply(&p->player, p->people->definitions[0]), SINEW_DENIED, "",
                   "closed the room");
    granted(send_frame(&p->player, frame_at(spawn_for_player(p), 0)));
    allow.allow = true;
    granted(memory_client_call(&p->authority, allow));
    granted(memory_client_spawn(&p->player, 0));
}

static size_t member_count(room_fixture *p)
{
    return granted(memory_client_call(&p->authority, (sinew_request){SINEW_REQUEST(MEMBERS)}))
        ->member_count;
}

static void a_member_that_is_removed_stays_out(void **state)
{
    room_fixture *p = *state;
    sinew_grant grant = sinew_grant_of_everything();
    grant.token.id = 7;
    sinew_client_def def = {.room = "arena", .role = SINEW_ROLE_PLAYER};
    memory_client_enter_with(&p->other, &p->rooms, def, &grant);
    granted(memory_client_spawn(&p->other, 0));
    sinew_request remove = {SINEW_REQUEST(REMOVE), .member = id_of(&p->other)};
    expect_refusal(memory_client_call(&p->player, remove), SINEW_DENIED, "", "remove a member");
    assert_int_equal(member_count(p), 3);

    granted(memory_client_call(&p->authority, remove));
    skip_news(&p->other);
    expect_error(&p->other.end, SINEW_DENIED, "member", "removed");
    assert_int_equal(member_count(p), 2);
    assert_int_equal(p->rooms.first->characters.count, 0);
    memory_client_leave(&p->other);
    memory_client_enter_with(&p->other, &p->rooms, def, &grant);
    expect_error(&p->other.end, SINEW_DENIED, "token", "removed");

    remove.member = id_of(&p->player);
    memory_client_drop(&p->player);
    granted(memory_client_call(&p->authority, remove));
    rooms_wait(&p->rooms, 0.01);
    assert_int_equal(member_count(p), 1);
}

static void removing_a_member_removes_all_that_its_tokens_let_in(void **state)
{
    room_fixture *p = *state;
    sinew_grant grant = sinew_grant_of_everything();
    grant.token.id = 7;
    sinew_client_def def = {.room = "arena", .role = SINEW_ROLE_PLAYER};
    memory_client_leave(&p->player);
    memory_client_enter_with(&p->player, &p->rooms, def, &grant);
    grant.token.renewed_id = 8;
    memory_client_enter_with(&p->other, &p->rooms, def, &grant);

    granted(memory_client_call(
        &p->authority, (sinew_request){SINEW_REQUEST(REMOVE), .member = id_of(&p->player)}));
    skip_news(&p->other);
    expect_error(&p->other.end, SINEW_DENIED, "member", "removed");
    memory_client_leave(&p->other);
    grant.token = (sinew_token_info){8};
    memory_client_enter_with(&p->other, &p->rooms, def, &grant);
    expect_error(&p->other.end, SINEW_DENIED, "token", "removed");
}

/* ---- Steps, a part at a time ---- */

static void a_bad_part_costs_a_step_only_itself(void **state)
{
    room_fixture *p = *state;
    enum { GONE = 99 };
    for (int i = 0; i < 4; i++) {
        granted(memory_client_spawn(&p->authority, 0));
    }
    sinew_event unknown = {SINEW_EVENT(RESET), .reset = {"nothing"}};
    sinew_frame frames[] = {frame_at(GONE, 1), frame_to(1, 1, NAN), frame_at(2, 1),
                            frame_to(3, 1, 9), frame_at(2, 2),      frame_to(4, 1, 7)};
    frames[3].events = &unknown;
    frames[3].event_count = 1;
    sinew_query shots[] = {shot_down_z, shot_down_z, shot_down_z};
    shots[0].direction.z = 0;
    shots[2].has_time = true;
    shots[2].time = NAN;
    const sinew_reply *reply = granted(step(&p->authority, frames, SINEW_COUNT(frames), shots, 3));

    static const sinew_status statuses[] = {SINEW_NOT_FOUND, SINEW_INVALID, SINEW_OK,
                                            SINEW_NOT_FOUND, SINEW_INVALID, SINEW_OK};
    for (size_t i = 0; i < SINEW_COUNT(frames); i++) {
        const sinew_error *refusal = reply->details[i]->refusal;
        assert_int_equal(refusal ? refusal->status : SINEW_OK, statuses[i]);
        assert_int_equal(reply->outputs[i]->character, frames[i].character);
        assert_int_equal(reply->outputs[i]->bone_count, refusal ? 0 : 5);
    }
    assert_true(reply->outputs[5]->root.translation.x == 7);
    assert_int_equal(reply->verdicts[0].status, SINEW_INVALID);
    assert_non_null(strstr(reply->verdicts[0].message, "direction"));
    assert_int_equal(reply->verdicts[1].contacts->character, 2);
    assert_int_equal(reply->verdicts[2].status, SINEW_INVALID);
    assert_false(
        sinew_character_input(p->rooms.first->world, 3, &(sinew_frame){sizeof(sinew_frame)}));

    expect_refusal(step(&p->authority, NULL, 0, shots, 1), SINEW_INVALID, "shots.0.direction", "");
}

static void a_client_that_asks_for_whole_steps_gets_them(void **state)
{
    room_fixture *p = *state;
    granted(memory_client_spawn(&p->authority, 0));
    memory_client_enter(&p->other, &p->rooms,
                        (sinew_client_def){.room = "arena", .flags = SINEW_CLIENT_WHOLE_STEPS});
    uint64_t before = sinew_world_hash(p->rooms.first->world);
    expect_refusal(step(&p->other, (sinew_frame[]){frame_at(1, 0), frame_at(2, 0)}, 2, NULL, 0),
                   SINEW_NOT_FOUND, "frames.1.character", "no character 2");
    assert_int_equal(sinew_world_hash(p->rooms.first->world), before);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ROOM_TEST(a_players_own_avatar_meets_only_a_shot_that_asks_for_it),
        ROOM_TEST(watchers_can_tell_whose_verdict_they_hear),
        ROOM_TEST(a_players_spawn_takes_no_id_that_the_game_would_use),
        LIVE_ROOM_TEST(late_stamps_hold_no_character_in_the_past),
        ROOM_TEST(nor_do_they_in_a_driven_room),
        LIVE_ROOM_TEST(early_stamps_delay_no_other_characters_layers),
        LIVE_ROOM_TEST(a_slow_link_within_the_bound_is_not_corrected),
        ROOM_TEST(a_player_that_comes_first_does_not_set_the_clock_or_the_rate),
        LIVE_ROOM_TEST(nor_does_one_that_stays_on_from_the_last_match),
        ROOM_TEST(an_authority_takes_a_character_over_and_gives_it_back),
        ROOM_TEST(a_token_does_not_claim_a_character_that_has_been_taken_over),
        ROOM_TEST(an_authority_closes_the_room_to_players_own_characters),
        ROOM_TEST(a_member_that_is_removed_stays_out),
        ROOM_TEST(removing_a_member_removes_all_that_its_tokens_let_in),
        ROOM_TEST(a_bad_part_costs_a_step_only_itself),
        ROOM_TEST(a_client_that_asks_for_whole_steps_gets_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
