/* Subscriptions, news and slow watchers, without sockets. */
#include "fixtures/room_fixture.h"
#include "same.h"

static const sinew_subscription everything = {sizeof everything};

static void spawn_crowd(party *p)
{
    for (size_t i = 0; i < p->people->count; i++) {
        granted(visitor_spawn(&p->boss, 0));
    }
}

static void move_crowd(party *p, int64_t tick)
{
    crowd_expect(p->people, visitor_apply(&p->boss, crowd_move(p->people, tick)));
}

static void expect_present_poses(party *p, visitor *watcher)
{
    const sinew_reply *news = expect_news(watcher, SINEW_NEWS_POSES);
    assert_int_equal(news->output_count, p->people->count);
    for (size_t i = 0; i < news->output_count; i++) {
        same_output(news->outputs[i],
                    sinew_character_output(p->people->world, (sinew_character_id)i + 1));
    }
}

static void subscribe(visitor *watcher, sinew_subscription wanted)
{
    wanted.size = sizeof wanted;
    granted(
        visitor_call(watcher, (sinew_request){SINEW_REQUEST(SUBSCRIBE), .subscription = &wanted}));
}

static void a_late_joiner_gets_the_definitions_that_a_character_was_made_from(void **state)
{
    party *p = *state;
    const char *const shared[] = {"mood", "absent"};
    granted(spawn_with(&p->boss, "walker", (sinew_spawn_options){0, 0, "A\0n", 3, shared, 2}));
    granted(send_frame(&p->boss, frame_at(1, 4)));
    crowd *other = crowd_create(2, 0);
    granted(visitor_apply(&p->boss, other->definitions[0]));
    granted(visitor_apply(&p->boss, (sinew_command){SINEW_COMMAND_DROP_PROFILE, .drop = "walker"}));
    crowd_destroy(other);

    party_invite(p, SINEW_ROLE_VIEWER, &everything);
    const sinew_newcomer *met = expect_news(&p->guest, SINEW_NEWS_SPAWN)->newcomer;
    same_command(&(sinew_command){SINEW_COMMAND_PUT_RIG, .put_rig = met->rig},
                 &p->people->definitions[0]);
    same_command(&(sinew_command){SINEW_COMMAND_PUT_PROFILE, .put_profile = met->profile},
                 &p->people->definitions[1]);
    assert_int_equal(met->owner, p->boss.protocol.welcome.member);
    assert_int_equal(met->metadata_size, 3);
    assert_memory_equal(met->metadata, "A\0n", 3);
    const sinew_reply *news = expect_news(&p->guest, SINEW_NEWS_POSES);
    assert_int_equal(news->outputs[0]->tick, 4);
    assert_int_equal(news->details[0]->variable_count, 1);
    assert_true(news->details[0]->variables->value.number == 0.1);

    granted(visitor_apply(&p->boss, (sinew_command){SINEW_COMMAND_DESPAWN, .despawn = 1}));
    assert_int_equal(expect_news(&p->guest, SINEW_NEWS_DESPAWN)->character, 1);
    assert_null(p->guest.protocol.definitions.first);

    static const char too_much[SINEW_MAX_METADATA + 1];
    expect_refusal(spawn_with(&p->boss, "walker", (sinew_spawn_options){0, 0, too_much, 4097}),
                   SINEW_LIMIT, "metadata", "4096");
}

static void expect_event(visitor *watcher, sinew_event_kind kind, int64_t tick)
{
    const sinew_reply *news = expect_news(watcher, SINEW_NEWS_EVENT);
    assert_int_equal(news->event->kind, kind);
    assert_int_equal(news->tick, tick);
}

static void events_come_with_the_tick_on_which_they_start(void **state)
{
    party *p = *state;
    sinew_subscription wanted = {sizeof wanted, .verdicts = true};
    party_invite(p, SINEW_ROLE_VIEWER, &wanted);
    granted(visitor_spawn(&p->boss, 0));
    expect_news(&p->guest, SINEW_NEWS_SPAWN);
    sinew_frame frame = {sizeof frame, 1, .time = 0.51, .events = &a_hit, .event_count = 1};
    granted(send_frame(&p->boss, frame));
    expect_event(&p->guest, SINEW_EVENT_HIT, 30);
    assert_string_equal(expect_news(&p->guest, SINEW_NEWS_NOTICE)->notice->name, "started");

    const struct {
        double time;
        int64_t tick;
    } frames[] = {{0.515, 31}, {0.55, 33}, {0.5500001, 34}, {0.61, 37}};
    for (size_t i = 0; i < SINEW_COUNT(frames); i++) {
        expect_news(&p->guest, SINEW_NEWS_POSES);
        frame.time = frames[i].time;
        granted(send_frame(&p->boss, frame));
        expect_event(&p->guest, SINEW_EVENT_HIT, frames[i].tick);
    }
    skip_news(&p->guest);
    granted(send_event(&p->boss, 1, (sinew_event){SINEW_EVENT(TAG), .tag = 3}));
    granted(send_event(&p->boss, 1, (sinew_event){SINEW_EVENT(REMOVE), .remove = {"lagging"}}));
    expect_event(&p->guest, SINEW_EVENT_REMOVE, 37);

    sinew_query shot = {sizeof shot, .origin = {0, 0.1, 5}, .direction = {0, 0, -1}, .strength = 9};
    sinew_batch batch = {sizeof batch, .shots = &shot, .shot_count = 1};
    const sinew_reply *reply =
        granted(visitor_apply(&p->boss, (sinew_command){SINEW_COMMAND_STEP, .step = &batch}));
    same_verdict(expect_news(&p->guest, SINEW_NEWS_POSES)->verdicts, reply->verdicts);
    const sinew_reply *news = expect_news(&p->guest, SINEW_NEWS_EVENT);
    assert_true(news->tick == 37 && news->event->hit.strength == 9);
    assert_string_equal(news->event->hit.bone, "b0");
}

static void a_subscription_picks_characters_bones_and_a_rate(void **state)
{
    party *p = *state;
    spawn_crowd(p);
    party_invite(p, SINEW_ROLE_VIEWER, NULL);
    const sinew_view view = {sizeof view, SINEW_SPACE_LOCAL, (const char *[]){"Tail", "Head"}, 2};
    subscribe(&p->guest, (sinew_subscription){0, (sinew_character_id[]){9, 2}, 2, &view, 20});
    assert_int_equal(expect_news(&p->guest, SINEW_NEWS_SPAWN)->character, 2);
    move_crowd(p, -7);
    skip_news(&p->guest);
    for (int64_t tick = -6; tick < 20; tick++) {
        move_crowd(p, tick);
        if (tick % 3 == 0) {
            const sinew_reply *news = expect_news(&p->guest, SINEW_NEWS_POSES);
            assert_true(news->output_count == 1 && news->outputs[0]->bone_count == 1);
            assert_int_equal(news->details[0]->bones[0], 1);
            assert_memory_equal(news->outputs[0]->bones,
                                &sinew_character_output(p->people->world, 2)->bones[1],
                                sizeof(sinew_transform));
        }
        granted(send_event(&p->boss, 1, (sinew_event){SINEW_EVENT(MOVE), .move = {"lagging"}}));
        assert_int_equal(sinew_world_send_events(
                             p->people->world, 1,
                             &(sinew_event){SINEW_EVENT(MOVE), .move = {"lagging"}}, 1, NULL),
                         SINEW_OK);
        assert_null(visitor_hear(&p->guest));
    }

    subscribe(&p->guest, everything);
    assert_int_equal(expect_news(&p->guest, SINEW_NEWS_SPAWN)->character, 1);
    assert_int_equal(expect_news(&p->guest, SINEW_NEWS_SPAWN)->character, 3);
    expect_present_poses(p, &p->guest);
}

static void a_pause_stops_poses_but_not_events(void **state)
{
    party *p = *state;
    spawn_crowd(p);
    move_crowd(p, 0);
    party_invite(p, SINEW_ROLE_VIEWER, &(sinew_subscription){sizeof everything, .paused = true});
    skip_news(&p->guest);
    move_crowd(p, 1);
    granted(send_event(&p->boss, 2, a_hit));
    expect_event(&p->guest, SINEW_EVENT_HIT, 2);
    assert_null(visitor_hear(&p->guest));
    subscribe(&p->guest, everything);
    expect_present_poses(p, &p->guest);

    granted(visitor_call(&p->guest, (sinew_request){SINEW_REQUEST(UNSUBSCRIBE)}));
    granted(send_event(&p->boss, 2, a_hit));
    assert_null(visitor_hear(&p->guest));
    assert_null(p->lobby.rooms->feeds);
}

static void watchers_of_one_subscription_share_its_bytes(void **state)
{
    party *p = *state;
    spawn_crowd(p);
    move_crowd(p, 0);
    party_invite(p, SINEW_ROLE_VIEWER, NULL);
    subscribe(&p->guest, (sinew_subscription){0, (sinew_character_id[]){1, 3}, 2, .backlog = 999});
    subscribe(&p->player, (sinew_subscription){0, (sinew_character_id[]){3, 1}, 2});
    move_crowd(p, 1);
    assert_ptr_equal(sinew_packets_at(&p->guest.session.mailbox.unsent, 0),
                     sinew_packets_at(&p->player.session.mailbox.unsent, 0));
}

static void a_slow_watcher_loses_poses_but_no_event_and_ends_on_the_present(void **state)
{
    party *p = *state;
    spawn_crowd(p);
    move_crowd(p, 0);
    party_invite(p, SINEW_ROLE_VIEWER, &(sinew_subscription){sizeof everything, .backlog = 5000});
    skip_news(&p->guest);
    for (int64_t tick = 1; tick <= 500; tick++) {
        sinew_command step = crowd_move(p->people, tick);
        p->people->frames[0].events = &a_hit;
        p->people->frames[0].event_count = 1;
        /* The third stops while the watcher is not looking. */
        p->people->batch.frame_count = tick < 300 ? 3 : 2;
        granted(visitor_apply(&p->boss, step));
        assert_int_equal(sinew_world_apply(p->people->world, &step, NULL), SINEW_OK);
    }
    size_t poses = 0;
    for (int64_t tick = 1; tick <= 500;) {
        const sinew_reply *news = present(visitor_hear(&p->guest));
        poses += news->news == SINEW_NEWS_POSES;
        if (news->news != SINEW_NEWS_POSES) {
            assert_int_equal(news->tick, tick++);
        }
    }
    assert_in_range(poses, 1, 10);
    expect_present_poses(p, &p->guest);
    move_crowd(p, 501);
    expect_present_poses(p, &p->guest);
}

static void expect_last_pose_before_despawn(party *p, sinew_subscription wanted)
{
    spawn_crowd(p);
    wanted.size = sizeof wanted;
    party_invite(p, SINEW_ROLE_VIEWER, &wanted);
    for (int64_t tick = 0; tick < 200; tick++) {
        move_crowd(p, tick);
    }
    granted(visitor_apply(&p->boss, (sinew_command){SINEW_COMMAND_DESPAWN, .despawn = 1}));
    int64_t last = 0;
    for (const sinew_reply *news = present(visitor_hear(&p->guest));
         news->news != SINEW_NEWS_DESPAWN; news = present(visitor_hear(&p->guest))) {
        last = news->output_count > 0 ? news->outputs[0]->tick : last;
    }
    assert_int_equal(last, 199);
}

static void a_slow_watcher_gets_a_characters_last_pose(void **state)
{
    expect_last_pose_before_despawn(*state, (sinew_subscription){.backlog = 5000});
}

static void a_watcher_with_a_rate_gets_a_characters_last_pose(void **state)
{
    expect_last_pose_before_despawn(*state, (sinew_subscription){.rate = 2});
}

static void a_watcher_whose_events_overflow_is_told_why(void **state)
{
    party *p = *state;
    p->lobby.house.limits.news_bytes = 10000;
    spawn_crowd(p);
    party_invite(p, SINEW_ROLE_VIEWER, &everything);
    for (int i = 0; i < 100; i++) {
        granted(send_event(&p->boss, 1, a_hit));
    }
    skip_news(&p->guest);
    expect_error(&p->guest.end, SINEW_LIMIT, "news_bytes", "reads too slowly");
    assert_null(p->lobby.rooms->feeds);
}

static void a_viewer_waits_for_its_room_and_hears_of_its_end(void **state)
{
    party *p = *state;
    visitor_leave(&p->boss);
    visitor_leave(&p->player);
    sinew_client_def def = {
        .room = "arena", .role = SINEW_ROLE_VIEWER, .subscription = &everything};
    visitor_enter(&p->guest, &p->lobby, def);
    expect_error(&p->guest.end, SINEW_NOT_FOUND, "room", "cannot make one");
    visitor_leave(&p->guest);

    def.waits = true;
    visitor_enter(&p->player, &p->lobby, def);
    visitor_enter(&p->guest, &p->lobby, def);
    visitor_leave(&p->player);
    lobby_wait(&p->lobby, 1000);
    assert_null(visitor_hear(&p->guest));
    assert_false(p->guest.closed || p->guest.protocol.welcomed);

    visitor_join(&p->boss, &p->lobby, "arena", 0);
    visitor_bring(&p->boss, p->people);
    move_crowd(p, 0);
    visitor_leave(&p->boss);
    assert_null(p->lobby.rooms);
    for (size_t i = 0; i < 6; i++) {
        expect_news(&p->guest, i < 3 ? SINEW_NEWS_SPAWN : SINEW_NEWS_NOTICE);
    }
    expect_present_poses(p, &p->guest);
    expect_error(&p->guest.end, SINEW_CLOSED, "room", "has ended");
}

static void poses_of_a_large_room_come_in_runs_and_parts(void **state)
{
    party *p = *state;
    p->lobby.house.limits.message_bytes = 2000;
    crowd_destroy(p->people);
    p->people = crowd_create(5, 600);
    p->boss.protocol.welcome.max_message_bytes = 2000;
    spawn_crowd(p);
    move_crowd(p, 0);
    party_invite(p, SINEW_ROLE_VIEWER, &everything);
    sinew_character_id next = 1;
    for (const sinew_reply *news = visitor_hear(&p->guest); news; news = visitor_hear(&p->guest)) {
        for (size_t i = 0; i < news->output_count; i++) {
            same_output(news->outputs[i], sinew_character_output(p->people->world, next++));
        }
    }
    assert_int_equal(next, 601);
}

/* Whoever is still there at the end has been told of each spawn that the room has. */
static void no_failed_allocation_leaves_a_watcher_wrong(void **state)
{
    party *p = *state;
    sinew_lobby *lobby = &p->lobby;
    visitor_leave(&p->boss);
    visitor_leave(&p->player);
    for (p->book.fail_at = 1; p->book.fail_at <= p->book.calls + 1; p->book.fail_at++) {
        sinew_lobby_close(lobby);
        assert_int_equal(p->book.held, 0);
        lobby_open(lobby, ledger_allocator(&p->book));
        p->book.calls = 0;
        visitor_enter(&p->boss, lobby, (sinew_client_def){.room = "a", .role = SINEW_ROLE_PLAYER});
        visitor_enter(
            &p->guest, lobby,
            (sinew_client_def){.room = "a", .subscription = &everything, .predicts = true});
        for (size_t i = 0; i < CROWD_DEFINITIONS; i++) {
            visitor_apply(&p->boss, p->people->definitions[i]);
        }
        visitor_spawn(&p->boss, 0);
        send_frame(&p->boss, frame_at(1, 0));
        size_t known = 0;
        for (const sinew_reply *n = visitor_hear(&p->guest); n; n = visitor_hear(&p->guest)) {
            known = known + (n->news == SINEW_NEWS_SPAWN) - (n->news == SINEW_NEWS_DESPAWN);
        }
        assert_true(p->guest.closed || known == lobby->rooms->cast.count);
        visitor_leave(&p->boss);
        visitor_leave(&p->guest);
    }
    p->book.fail_at = 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PARTY_TEST(a_late_joiner_gets_the_definitions_that_a_character_was_made_from),
        PARTY_TEST(events_come_with_the_tick_on_which_they_start),
        PARTY_TEST(a_subscription_picks_characters_bones_and_a_rate),
        PARTY_TEST(a_pause_stops_poses_but_not_events),
        PARTY_TEST(watchers_of_one_subscription_share_its_bytes),
        PARTY_TEST(a_slow_watcher_loses_poses_but_no_event_and_ends_on_the_present),
        PARTY_TEST(a_slow_watcher_gets_a_characters_last_pose),
        PARTY_TEST(a_watcher_with_a_rate_gets_a_characters_last_pose),
        PARTY_TEST(a_watcher_whose_events_overflow_is_told_why),
        PARTY_TEST(a_viewer_waits_for_its_room_and_hears_of_its_end),
        PARTY_TEST(poses_of_a_large_room_come_in_runs_and_parts),
        PARTY_TEST(no_failed_allocation_leaves_a_watcher_wrong),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
