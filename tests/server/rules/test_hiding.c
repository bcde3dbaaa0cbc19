/* A character that is hidden from a member does not exist for it. */
#include "fixtures/room_fixture.h"
#include "link/framing.h"
#include "session/survey.h"

enum { SEEN = 1, SECRET = 2, MISSING = 3 };

static const sinew_view compact = {sizeof compact, .precision = 0.001f};
static const sinew_subscription everything = {sizeof everything, .verdicts = true,
                                              .player_verdicts = true};

/* It passes through SECRET, at x = 2, and then SEEN. */
static const sinew_query ray = {sizeof ray, .origin = {9, 0.1, 0}, .direction = {-1, 0, 0}};

static sinew_member_id id_of(const memory_client *client)
{
    return client->protocol.welcome.member;
}

static const sinew_reply *try_to_hide(memory_client *sender, sinew_hidden hidden)
{
    hidden.size = sizeof hidden;
    return memory_client_call(
        sender, (sinew_request){SINEW_REQUEST(HIDE), .hidden = &hidden, .hidden_count = 1});
}

/* An id of 0 hides none. */
static void hide(room_fixture *p, sinew_member_id member, sinew_character_id id)
{
    granted(try_to_hide(&p->authority, (sinew_hidden){0, member, &id, id != 0}));
}

static void move_both(room_fixture *p, int64_t tick)
{
    granted(send_frame(&p->authority, frame_to(SECRET, tick, 2)));
    granted(send_frame(&p->authority, frame_to(SEEN, tick, 1)));
    rooms_wait(&p->rooms, 0.05);
}

static void spawn_both(room_fixture *p)
{
    granted(memory_client_spawn(&p->authority, SEEN));
    granted(memory_client_spawn(&p->authority, SECRET));
    move_both(p, 0);
}

static void subscribe(memory_client *client, const sinew_subscription *wanted)
{
    granted(memory_client_call(client,
                               (sinew_request){SINEW_REQUEST(SUBSCRIBE), .subscription = wanted}));
}

/* Reads all its news, and returns a bit for each character that any of it names. */
static unsigned named_in_news(memory_client *client)
{
    unsigned named = 0;
    for (const sinew_reply *news; (news = memory_client_hear(client));) {
        named |= news->character ? 1U << news->character : 0;
        for (size_t i = 0; i < news->output_count; i++) {
            named |= 1U << news->outputs[i]->character;
        }
        for (size_t i = 0; i < news->verdict_count; i++) {
            for (size_t k = 0; k < news->verdicts[i].contact_count; k++) {
                named |= 1U << news->verdicts[i].contacts[k].character;
            }
        }
    }
    expect_ok(client->end.status, &client->end);
    return named;
}

static sinew_status read_status(memory_client *client, sinew_character_id id)
{
    return read_pose(client, id)->error.status;
}

static const sinew_reply *shoot(memory_client *client, sinew_query shot)
{
    sinew_batch batch = {sizeof batch, .shots = &shot, .shot_count = 1};
    return granted(
        memory_client_apply(client, (sinew_command){SINEW_COMMAND_STEP, .step = &batch}));
}

/* The same both as a query and as a shot. 0 for a miss. */
static sinew_character_id first_met(memory_client *client, sinew_query query)
{
    const sinew_verdict *verdict = shoot(client, query)->verdicts;
    sinew_character_id met = verdict->contact_count > 0 ? verdict->contacts->character : 0;
    verdict =
        granted(memory_client_call(client, (sinew_request){SINEW_REQUEST(QUERY), .query = &query}))
            ->verdicts;
    assert_int_equal(verdict->contact_count > 0 ? verdict->contacts->character : 0, met);
    return met;
}

static void a_watcher_hears_of_a_despawn_then_nothing_and_then_a_spawn(void **state)
{
    room_fixture *p = *state;
    spawn_both(p);
    room_fixture_invite(p, SINEW_ROLE_VIEWER, &everything);
    sinew_subscription wanted = everything;
    wanted.view = &compact;
    subscribe(&p->player, &wanted);
    skip_news(&p->player);
    hide(p, id_of(&p->player), SECRET);
    assert_int_equal(expect_news(&p->player, SINEW_NEWS_DESPAWN)->character, SECRET);

    granted(send_event(&p->authority, SECRET, a_hit));
    granted(send_event(&p->authority, SECRET, (sinew_event){SINEW_EVENT(TAG), .tag = 5}));
    move_both(p, 1);
    sinew_query shot = ray;
    shot.strength = 9;
    shot.max_contacts = 2;
    assert_int_equal(shoot(&p->authority, shot)->verdicts->contact_count, 2);
    granted(memory_client_call(&p->authority, (sinew_request){SINEW_REQUEST(ASSIGN), SECRET}));
    granted(memory_client_apply(&p->authority,
                                (sinew_command){SINEW_COMMAND_DESPAWN, .despawn = SECRET}));
    granted(memory_client_spawn(&p->authority, SECRET));
    granted(send_event(&p->authority, SECRET, (sinew_event){SINEW_EVENT(TAG), .tag = 6}));
    move_both(p, 2);
    subscribe(&p->player, &wanted);
    memory_client_drop(&p->player);
    memory_client_resume(&p->player);
    assert_int_equal(named_in_news(&p->player), 1 << SEEN);
    assert_int_equal(named_in_news(&p->other), 1 << SEEN | 1 << SECRET);

    hide(p, id_of(&p->player), 0);
    rooms_wait(&p->rooms, 0.05);
    assert_int_equal(expect_news(&p->player, SINEW_NEWS_SPAWN)->newcomer->tag, 6);
    const sinew_output *pose = expect_news(&p->player, SINEW_NEWS_POSES)->outputs[0];
    assert_true(pose->character == SECRET && pose->tick == 2);
}

static sinew_error refusal_of(memory_client *client, size_t kind, sinew_character_id id,
                              sinew_character_id own)
{
    sinew_frame frame = frame_at(id, 9);
    sinew_batch batch = {sizeof batch, &frame, 1};
    sinew_event lod = {SINEW_EVENT(LOD)}, track = {SINEW_EVENT(TRACK), .track = {"mood", id, "b0"}};
    sinew_event_list lists[] = {{sizeof *lists, id, &lod, 1}, {sizeof *lists, own, &track, 1}};
    const sinew_command commands[] = {{SINEW_COMMAND_STEP, .step = &batch},
                                      {SINEW_COMMAND_EVENTS, .events = &lists[0]},
                                      {SINEW_COMMAND_EVENTS, .events = &lists[1]},
                                      {SINEW_COMMAND_DESPAWN, .despawn = id}};
    static const sinew_request_kind reads[] = {
        SINEW_REQUEST_POSES, SINEW_REQUEST_BONE,     SINEW_REQUEST_GET,
        SINEW_REQUEST_STACK, SINEW_REQUEST_GIZMOS,   SINEW_REQUEST_SNAPSHOT,
        SINEW_REQUEST_INPUT, SINEW_REQUEST_HITBOXES, SINEW_REQUEST_BLUEPRINT};
    sinew_request request = {SINEW_REQUEST(COMMAND), id,           .characters = &id,
                             .character_count = 1,   .bone = "b0", .modifier = "lagging",
                             .path = "bone"};
    if (kind < SINEW_COUNT(reads)) {
        request.kind = reads[kind];
    } else {
        request.command = &commands[kind - SINEW_COUNT(reads)];
    }
    return memory_client_call(client, request)->error;
}

static void every_request_is_refused_as_if_it_were_not_there(void **state)
{
    enum { KINDS = 13 };
    room_fixture *p = *state;
    spawn_both(p);
    sinew_character_id own = granted(memory_client_spawn(&p->player, 0))->character;
    hide(p, id_of(&p->player), SECRET);
    for (size_t kind = 0; kind < KINDS; kind++) {
        sinew_error hidden = refusal_of(&p->player, kind, SECRET, own);
        sinew_error missing = refusal_of(&p->player, kind, MISSING, own);
        assert_int_equal(hidden.status, SINEW_NOT_FOUND);
        assert_int_equal(missing.status, SINEW_NOT_FOUND);
        assert_string_equal(hidden.field, missing.field);
        assert_string_equal(hidden.message, "no character 2");
        assert_string_equal(missing.message, "no character 3");
    }
    granted(read_pose(&p->player, SEEN));
}

static void queries_pass_through_it_and_through_its_past(void **state)
{
    room_fixture *p = *state;
    spawn_both(p);
    assert_int_equal(first_met(&p->player, ray), SECRET);
    hide(p, id_of(&p->player), SECRET);
    subscribe(&p->player, &everything);
    skip_news(&p->player);
    assert_int_equal(first_met(&p->player, ray), SEEN);
    assert_int_equal(expect_news(&p->player, SINEW_NEWS_POSES)->verdicts->contacts->character,
                     SEEN);

    move_both(p, 6);
    hide(p, id_of(&p->player), 0);
    sinew_query past = ray;
    past.has_time = true;
    past.time = 0.1;
    assert_int_equal(first_met(&p->player, past), SECRET);
    past.timed = (sinew_character_id[]){SECRET};
    past.times = (double[]){0.05};
    past.timed_count = 1;
    assert_int_equal(first_met(&p->player, past), SEEN);
    past.timed_count = 0;
    past.time = 0.05;
    assert_int_equal(first_met(&p->player, past), SEEN);
    assert_int_equal(first_met(&p->authority, past), SECRET);
    sinew_request boxes = {SINEW_REQUEST(HITBOXES), SECRET, .time = 0.05, .has_time = true};
    expect_refusal(memory_client_call(&p->player, boxes), SINEW_EXPIRED, "time", "came into view");

    granted(memory_client_apply(&p->authority,
                                (sinew_command){SINEW_COMMAND_DESPAWN, .despawn = SECRET}));
    assert_int_equal(first_met(&p->authority, past), SECRET);
    assert_int_equal(first_met(&p->player, past), SEEN);
}

static void a_new_life_under_its_id_does_not_show_the_old(void **state)
{
    room_fixture *p = *state;
    hide(p, 0, SECRET);
    spawn_both(p);
    move_both(p, 6);
    granted(memory_client_apply(&p->authority,
                                (sinew_command){SINEW_COMMAND_DESPAWN, .despawn = SECRET}));
    hide(p, 0, 0);
    granted(memory_client_spawn(&p->authority, SECRET));
    sinew_query past = ray;
    past.has_time = true;
    past.time = 0.05;
    assert_int_equal(first_met(&p->authority, past), SECRET);
    assert_int_equal(first_met(&p->player, past), SEEN);
}

static void more_of_them_than_a_verdict_holds_do_not_crowd_out_the_rest(void **state)
{
    room_fixture *p = *state;
    spawn_both(p);
    for (sinew_character_id id = MISSING; id < 2 * SINEW_MAX_CONTACTS; id++) {
        granted(memory_client_spawn(&p->authority, id));
        granted(send_frame(&p->authority, frame_to(id, 0, 3)));
    }
    granted(
        try_to_hide(&p->authority, (sinew_hidden){0, 0, (sinew_character_id[]){SEEN}, 1, true}));
    assert_int_equal(first_met(&p->player, ray), SEEN);
}

static sinew_character_id spawn_spy(memory_client *owner)
{
    sinew_variable_def aim = {sizeof aim, "aim", SINEW_VECTOR(0, 0, 0)};
    sinew_profile_def spy = {sizeof spy, "spy", "chain", .variables = &aim, .variable_count = 1};
    granted(memory_client_apply(owner,
                                (sinew_command){SINEW_COMMAND_PUT_PROFILE, .put_profile = &spy}));
    sinew_spawn_options options = {.shared = &aim.name, .shared_count = 1};
    return granted(spawn_with(owner, "spy", options))->character;
}

static void a_track_of_it_ends(void **state)
{
    room_fixture *p = *state;
    spawn_both(p);
    sinew_character_id own = spawn_spy(&p->player);
    sinew_event track = {SINEW_EVENT(TRACK), .track = {"aim", SECRET, "b0"}};
    sinew_request get = {SINEW_REQUEST(GET), own, .path = "aim"};
    granted(send_event(&p->player, own, track));
    granted(send_frame(&p->player, frame_at(own, 0)));
    assert_true(granted(memory_client_call(&p->player, get))->value.numbers[0] == 2);

    granted(send_event(&p->player, own, track));
    hide(p, id_of(&p->player), SECRET);
    granted(send_frame(&p->authority, frame_to(SECRET, 1, 7)));
    granted(send_frame(&p->player, frame_at(own, 1)));
    assert_true(granted(memory_client_call(&p->player, get))->value.numbers[0] == 2);

    granted(send_event(&p->authority, own, track));
    granted(send_frame(&p->authority, frame_at(own, 2)));
    assert_true(granted(memory_client_call(&p->player, get))->value.numbers[0] == 2);

    /* A full queue would leave no room for the event that ends it. */
    hide(p, id_of(&p->player), 0);
    while (send_event(&p->player, own, track)->error.status == SINEW_OK) {
    }
    hide(p, id_of(&p->player), SECRET);
    assert_int_equal(read_status(&p->authority, own), SINEW_NOT_FOUND);
}

static void a_shared_variable_that_tracks_it_is_left_out(void **state)
{
    room_fixture *p = *state;
    spawn_both(p);
    sinew_character_id guard = spawn_spy(&p->authority);
    granted(send_event(&p->authority, guard,
                       (sinew_event){SINEW_EVENT(TRACK), .track = {"aim", SECRET, "b0"}}));
    room_fixture_invite(p, SINEW_ROLE_VIEWER, &everything);
    const sinew_character_id hidden[] = {SEEN, SECRET, 0};
    for (size_t i = 0; i < SINEW_COUNT(hidden); i++) {
        hide(p, 0, hidden[i]);
        rooms_wait(&p->rooms, 0.05);
        skip_news(&p->other);
        granted(send_frame(&p->authority, frame_at(guard, (int64_t)i)));
        rooms_wait(&p->rooms, 0.05);
        const sinew_reply *news = expect_news(&p->other, SINEW_NEWS_POSES);
        assert_int_equal(news->outputs[0]->character, guard);
        assert_int_equal(news->details[0]->variable_count, hidden[i] != SECRET);
    }
}

static void a_member_sees_what_it_owns_for_as_long_as_it_does(void **state)
{
    room_fixture *p = *state;
    spawn_both(p);
    granted(try_to_hide(&p->authority, (sinew_hidden){.all_but = true}));
    subscribe(&p->player, &everything);
    assert_int_equal(named_in_news(&p->player), 0);
    assert_null(p->player.protocol.definitions.first);

    sinew_request assign = {SINEW_REQUEST(ASSIGN), SECRET, .member = id_of(&p->player)};
    granted(memory_client_call(&p->authority, assign));
    assert_int_equal(expect_news(&p->player, SINEW_NEWS_SPAWN)->character, SECRET);
    assert_int_equal(read_status(&p->player, SECRET), SINEW_OK);
    skip_news(&p->player);
    assign.member = 0;
    granted(memory_client_call(&p->authority, assign));
    expect_news(&p->player, SINEW_NEWS_OWNER);
    expect_news(&p->player, SINEW_NEWS_DESPAWN);
    move_both(p, 1);
    assert_int_equal(named_in_news(&p->player), 0);
}

static sinew_status verify(void *context, const char *token, sinew_grant *grant, sinew_error *error)
{
    (void)context, (void)error;
    *grant = (sinew_grant){SINEW__V1__ROLE__ROLE_PLAYER, "arena", .token = {(uint64_t)atoi(token)}};
    return SINEW_OK;
}

static uint32_t surveyed(room_fixture *p, const sinew_grant *grant)
{
    sinew_bytes messages = {0};
    sinew_framed first;
    assert_true(sinew_survey_add(&p->rooms, grant, rooms_now(), &messages));
    assert_int_equal(sinew_framing_peek(&messages, SIZE_MAX, &first, NULL), SINEW_OK);
    Sinew__V1__ServerMessage *message =
        sinew__v1__server_message__unpack(NULL, first.size, first.data);
    uint32_t count = message->room_summary->character_count;
    assert_int_equal(message->room_summary->n_characters, count);
    sinew__v1__server_message__free_unpacked(message, NULL);
    sinew_bytes_free(&messages);
    return count;
}

static void it_goes_by_the_token_and_its_renewals_and_outlives_the_server(void **state)
{
    room_fixture *p = *state;
    sinew_client_def def = {.room = "arena", .subscription = &everything};
    sinew_grant grants[3];
    verify(NULL, "70", &grants[0], NULL);
    verify(NULL, "71", &grants[1], NULL);
    verify(NULL, "72", &grants[2], NULL);
    memory_client_enter_with(&p->other, &p->rooms, def, &grants[0]);
    hide(p, id_of(&p->other), SECRET);
    p->rooms.context.tokens.verify = verify;
    granted(memory_client_call(&p->other, (sinew_request){SINEW_REQUEST(RENEW), .token = "71"}));
    p->rooms.context.tokens.verify = NULL;
    spawn_both(p);

    room_fixture_move(p, true);
    move_both(p, 1);
    assert_int_equal(named_in_news(&p->other), 1 << SEEN);
    room_fixture_move(p, false);
    hide(p, id_of(&p->other), SECRET);
    for (size_t i = 0; i < SINEW_COUNT(grants); i++) {
        memory_client_leave(&p->other);
        memory_client_enter_with(&p->other, &p->rooms, def, &grants[i]);
        assert_int_equal(named_in_news(&p->other), i < 2 ? 1 << SEEN : 1 << SEEN | 1 << SECRET);
        assert_int_equal(surveyed(p, &grants[i]), i < 2 ? 1 : 2);
    }
}

/* The room cannot know whether a newer list has been lost. */
static void after_a_failover_each_list_hides_all_until_it_comes_again(void **state)
{
    room_fixture *p = *state;
    spawn_both(p);
    room_fixture_invite(p, SINEW_ROLE_PLAYER, &everything);
    hide(p, 0, SECRET);
    hide(p, id_of(&p->other), 0);
    skip_news(&p->other);
    for (int64_t move = 0; move < 2; move++) {
        room_fixture_move(p, move == 1);
        move_both(p, move + 1);
        assert_int_equal(named_in_news(&p->other), 0);
        assert_int_equal(read_status(&p->player, SEEN), SINEW_NOT_FOUND);
        assert_int_equal(first_met(&p->other, ray), 0);
    }
    hide(p, id_of(&p->other), 0);
    assert_int_equal(named_in_news(&p->other), 1 << SEEN | 1 << SECRET);
    assert_int_equal(read_status(&p->player, SEEN), SINEW_NOT_FOUND);
    hide(p, 0, SECRET);
    assert_int_equal(first_met(&p->player, ray), SEEN);
}

static void a_failover_ends_no_track_of_what_was_shown(void **state)
{
    room_fixture *p = *state;
    spawn_both(p);
    sinew_character_id own = spawn_spy(&p->player);
    hide(p, id_of(&p->player), SECRET);
    granted(send_event(&p->player, own,
                       (sinew_event){SINEW_EVENT(TRACK), .track = {"aim", SEEN, "b0"}}));
    granted(send_frame(&p->player, frame_at(own, 0)));
    room_fixture_move(p, false);
    hide(p, 0, SECRET);
    hide(p, id_of(&p->player), SECRET);
    granted(send_frame(&p->authority, frame_to(SEEN, 1, 7)));
    granted(send_frame(&p->player, frame_at(own, 1)));
    sinew_request get = {SINEW_REQUEST(GET), own, .path = "aim"};
    assert_true(granted(memory_client_call(&p->player, get))->value.numbers[0] == 7);
}

static void the_list_for_all_holds_until_a_member_has_its_own(void **state)
{
    room_fixture *p = *state;
    hide(p, 0, SECRET);
    spawn_both(p);
    room_fixture_invite(p, SINEW_ROLE_VIEWER, &everything);
    assert_int_equal(named_in_news(&p->other), 1 << SEEN);
    hide(p, id_of(&p->player), SEEN);
    hide(p, 0, 0);
    assert_int_equal(named_in_news(&p->other), 1 << SECRET);
    assert_int_equal(read_status(&p->player, SEEN), SINEW_NOT_FOUND);
    assert_int_equal(read_status(&p->player, SECRET), SINEW_OK);
}

static void a_bad_request_hides_nothing(void **state)
{
    room_fixture *p = *state;
    spawn_both(p);
    expect_refusal(try_to_hide(&p->player, (sinew_hidden){0}), SINEW_DENIED, "", "hide characters");
    sinew_hidden two[] = {{sizeof *two, .all_but = true}, {sizeof *two, 99}};
    sinew_request request = {SINEW_REQUEST(HIDE), .hidden = two, .hidden_count = 2};
    expect_refusal(memory_client_call(&p->authority, request), SINEW_NOT_FOUND, "hidden.1.member",
                   "99");
    two[1].member = id_of(&p->authority);
    expect_refusal(memory_client_call(&p->authority, request), SINEW_INVALID, "hidden.1.member",
                   "authority");
    granted(read_pose(&p->player, SECRET));

    room_fixture_invite(p, SINEW_ROLE_VIEWER, NULL);
    two[1].member = id_of(&p->other);
    memory_client_leave(&p->other);
    granted(memory_client_call(&p->authority, request));
    assert_int_equal(read_status(&p->player, SECRET), SINEW_NOT_FOUND);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ROOM_TEST(a_watcher_hears_of_a_despawn_then_nothing_and_then_a_spawn),
        ROOM_TEST(every_request_is_refused_as_if_it_were_not_there),
        ROOM_TEST(queries_pass_through_it_and_through_its_past),
        ROOM_TEST(a_new_life_under_its_id_does_not_show_the_old),
        ROOM_TEST(more_of_them_than_a_verdict_holds_do_not_crowd_out_the_rest),
        ROOM_TEST(a_track_of_it_ends),
        ROOM_TEST(a_shared_variable_that_tracks_it_is_left_out),
        ROOM_TEST(a_member_sees_what_it_owns_for_as_long_as_it_does),
        ROOM_TEST(it_goes_by_the_token_and_its_renewals_and_outlives_the_server),
        ROOM_TEST(after_a_failover_each_list_hides_all_until_it_comes_again),
        ROOM_TEST(a_failover_ends_no_track_of_what_was_shown),
        ROOM_TEST(the_list_for_all_holds_until_a_member_has_its_own),
        ROOM_TEST(a_bad_request_hides_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
