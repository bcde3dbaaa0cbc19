/* Subscriptions, news and slow watchers, without sockets. */
#include "fixtures/room_fixture.h"
#include "same.h"

static const sinew_subscription everything = {sizeof everything};

static void spawn_crowd(room_fixture *p)
{
    for (size_t i = 0; i < p->people->count; i++) {
        granted(memory_client_spawn(&p->authority, 0));
    }
}

static void move_crowd(room_fixture *p, int64_t tick)
{
    crowd_expect(p->people, memory_client_apply(&p->authority, crowd_move(p->people, tick)));
}

static void expect_present_poses(room_fixture *p, memory_client *watcher)
{
    const sinew_reply *news = expect_news(watcher, SINEW_NEWS_POSES);
    assert_int_equal(news->output_count, p->people->count);
    for (size_t i = 0; i < news->output_count; i++) {
        same_output(news->outputs[i],
                    sinew_character_output(p->people->world, (sinew_character_id)i + 1));
    }
}

static void subscribe(memory_client *watcher, sinew_subscription wanted)
{
    wanted.size = sizeof wanted;
    granted(memory_client_call(watcher,
                               (sinew_request){SINEW_REQUEST(SUBSCRIBE), .subscription = &wanted}));
}

static void a_late_joiner_gets_the_definitions_that_a_character_was_made_from(void **state)
{
    room_fixture *p = *state;
    const char *const shared[] = {"mood", "absent"};
    granted(spawn_with(&p->authority, "walker", (sinew_spawn_options){0, 0, "A\0n", 3, shared, 2}));
    granted(send_frame(&p->authority, frame_at(1, 4)));
    crowd *other = crowd_create(2, 0);
    granted(memory_client_apply(&p->authority, other->definitions[0]));
    granted(memory_client_apply(&p->authority,
                                (sinew_command){SINEW_COMMAND_DROP_PROFILE, .drop = "walker"}));
    crowd_destroy(other);

    room_fixture_invite(p, SINEW_ROLE_VIEWER, &everything);
    const sinew_newcomer *met = expect_news(&p->other, SINEW_NEWS_SPAWN)->newcomer;
    same_command(&(sinew_command){SINEW_COMMAND_PUT_RIG, .put_rig = met->rig},
                 &p->people->definitions[0]);
    same_command(&(sinew_command){SINEW_COMMAND_PUT_PROFILE, .put_profile = met->profile},
                 &p->people->definitions[1]);
    assert_int_equal(met->owner, p->authority.protocol.welcome.member);
    assert_int_equal(met->metadata_size, 3);
    assert_memory_equal(met->metadata, "A\0n", 3);
    const sinew_reply *news = expect_news(&p->other, SINEW_NEWS_POSES);
    assert_int_equal(news->outputs[0]->tick, 4);
    assert_int_equal(news->details[0]->variable_count, 1);
    assert_true(news->details[0]->variables->value.number == 0.1);

    granted(
        memory_client_apply(&p->authority, (sinew_command){SINEW_COMMAND_DESPAWN, .despawn = 1}));
    assert_int_equal(expect_news(&p->other, SINEW_NEWS_DESPAWN)->character, 1);
    assert_null(p->other.protocol.definitions.first);

    static const char too_much[SINEW_MAX_METADATA + 1];
    expect_refusal(spawn_with(&p->authority, "walker", (sinew_spawn_options){0, 0, too_much, 4097}),
                   SINEW_LIMIT, "metadata", "4096");
}

static void expect_event(memory_client *watcher, sinew_event_kind kind, int64_t tick)
{
    const sinew_reply *news = expect_news(watcher, SINEW_NEWS_EVENT);
    assert_int_equal(news->event->kind, kind);
    assert_int_equal(news->tick, tick);
}

static void events_come_with_the_tick_on_which_they_start(void **state)
{
    room_fixture *p = *state;
    sinew_subscription wanted = {sizeof wanted, .verdicts = true};
    room_fixture_invite(p, SINEW_ROLE_VIEWER, &wanted);
    granted(memory_client_spawn(&p->authority, 0));
    expect_news(&p->other, SINEW_NEWS_SPAWN);
    sinew_frame frame = {sizeof frame, 1, .time = 0.51, .events = &a_hit, .event_count = 1};
    granted(send_frame(&p->authority, frame));
    expect_event(&p->other, SINEW_EVENT_HIT, 30);
    assert_string_equal(expect_news(&p->other, SINEW_NEWS_NOTICE)->notice->name, "started");

    const struct {
        double time;
        int64_t tick;
    } frames[] = {{0.515, 31}, {0.55, 33}, {0.5500001, 34}, {0.61, 37}};
    for (size_t i = 0; i < SINEW_COUNT(frames); i++) {
        expect_news(&p->other, SINEW_NEWS_POSES);
        frame.time = frames[i].time;
        granted(send_frame(&p->authority, frame));
        expect_event(&p->other, SINEW_EVENT_HIT, frames[i].tick);
    }
    skip_news(&p->other);
    granted(send_event(&p->authority, 1, (sinew_event){SINEW_EVENT(LOD), .lod = 1}));
    granted(send_event(&p->authority, 1, (sinew_event){SINEW_EVENT(TAG), .tag = 3}));
    granted(
        send_event(&p->authority, 1, (sinew_event){SINEW_EVENT(REMOVE), .remove = {"lagging"}}));
    expect_event(&p->other, SINEW_EVENT_TAG, 37);
    expect_event(&p->other, SINEW_EVENT_REMOVE, 37);

    sinew_query shot = {sizeof shot, .origin = {0, 0.1, 5}, .direction = {0, 0, -1}, .strength = 9};
    sinew_batch batch = {sizeof batch, .shots = &shot, .shot_count = 1};
    const sinew_reply *reply = granted(
        memory_client_apply(&p->authority, (sinew_command){SINEW_COMMAND_STEP, .step = &batch}));
    same_verdict(expect_news(&p->other, SINEW_NEWS_POSES)->verdicts, reply->verdicts);
    const sinew_reply *news = expect_news(&p->other, SINEW_NEWS_EVENT);
    assert_true(news->tick == 37 && news->event->hit.strength == 9);
    assert_string_equal(news->event->hit.bone, "b0");
}

static void a_subscription_picks_characters_bones_and_a_rate(void **state)
{
    room_fixture *p = *state;
    spawn_crowd(p);
    room_fixture_invite(p, SINEW_ROLE_VIEWER, NULL);
    const sinew_view view = {sizeof view, SINEW_SPACE_LOCAL, (const char *[]){"Tail", "Head"}, 2};
    subscribe(&p->other, (sinew_subscription){0, (sinew_character_id[]){9, 2}, 2, &view, 20});
    assert_int_equal(expect_news(&p->other, SINEW_NEWS_SPAWN)->character, 2);
    move_crowd(p, -7);
    skip_news(&p->other);
    for (int64_t tick = -6; tick < 20; tick++) {
        move_crowd(p, tick);
        if (tick % 3 == 0) {
            const sinew_reply *news = expect_news(&p->other, SINEW_NEWS_POSES);
            assert_true(news->output_count == 1 && news->outputs[0]->bone_count == 1);
            assert_int_equal(news->details[0]->bones[0], 1);
            assert_memory_equal(news->outputs[0]->bones,
                                &sinew_character_output(p->people->world, 2)->bones[1],
                                sizeof(sinew_transform));
        }
        granted(
            send_event(&p->authority, 1, (sinew_event){SINEW_EVENT(MOVE), .move = {"lagging"}}));
        assert_int_equal(sinew_world_send_events(
                             p->people->world, 1,
                             &(sinew_event){SINEW_EVENT(MOVE), .move = {"lagging"}}, 1, NULL),
                         SINEW_OK);
        assert_null(memory_client_hear(&p->other));
    }

    subscribe(&p->other, everything);
    assert_int_equal(expect_news(&p->other, SINEW_NEWS_SPAWN)->character, 1);
    assert_int_equal(expect_news(&p->other, SINEW_NEWS_SPAWN)->character, 3);
    expect_present_poses(p, &p->other);
}

static void a_pause_stops_poses_but_not_events(void **state)
{
    room_fixture *p = *state;
    spawn_crowd(p);
    move_crowd(p, 0);
    room_fixture_invite(p, SINEW_ROLE_VIEWER,
                        &(sinew_subscription){sizeof everything, .paused = true});
    skip_news(&p->other);
    move_crowd(p, 1);
    granted(send_event(&p->authority, 2, a_hit));
    expect_event(&p->other, SINEW_EVENT_HIT, 2);
    assert_null(memory_client_hear(&p->other));
    subscribe(&p->other, everything);
    expect_present_poses(p, &p->other);

    granted(memory_client_call(&p->other, (sinew_request){SINEW_REQUEST(UNSUBSCRIBE)}));
    granted(send_event(&p->authority, 2, a_hit));
    assert_null(memory_client_hear(&p->other));
    assert_null(p->rooms.first->groups);
}

static void watchers_of_one_subscription_share_its_bytes(void **state)
{
    room_fixture *p = *state;
    spawn_crowd(p);
    move_crowd(p, 0);
    room_fixture_invite(p, SINEW_ROLE_VIEWER, NULL);
    subscribe(&p->other, (sinew_subscription){0, (sinew_character_id[]){1, 3}, 2, .backlog = 999});
    subscribe(&p->player, (sinew_subscription){0, (sinew_character_id[]){3, 1}, 2});
    move_crowd(p, 1);
    assert_ptr_equal(sinew_packets_at(&p->other.session.outbox.unsent, 0),
                     sinew_packets_at(&p->player.session.outbox.unsent, 0));
}

static void a_slow_watcher_loses_poses_but_no_event_and_ends_on_the_present(void **state)
{
    room_fixture *p = *state;
    spawn_crowd(p);
    move_crowd(p, 0);
    room_fixture_invite(p, SINEW_ROLE_VIEWER,
                        &(sinew_subscription){sizeof everything, .backlog = 5000});
    skip_news(&p->other);
    for (int64_t tick = 1; tick <= 500; tick++) {
        sinew_command step = crowd_move(p->people, tick);
        p->people->frames[0].events = &a_hit;
        p->people->frames[0].event_count = 1;
        /* The third stops while the watcher is not looking. */
        p->people->batch.frame_count = tick < 300 ? 3 : 2;
        granted(memory_client_apply(&p->authority, step));
        assert_int_equal(sinew_world_apply(p->people->world, &step, NULL), SINEW_OK);
    }
    size_t poses = 0;
    for (int64_t tick = 1; tick <= 500;) {
        const sinew_reply *news = present(memory_client_hear(&p->other));
        poses += news->news == SINEW_NEWS_POSES;
        if (news->news != SINEW_NEWS_POSES) {
            assert_int_equal(news->tick, tick++);
        }
    }
    assert_in_range(poses, 1, 10);
    expect_present_poses(p, &p->other);
    move_crowd(p, 501);
    expect_present_poses(p, &p->other);
}

static void expect_last_pose_before_despawn(room_fixture *p, sinew_subscription wanted)
{
    spawn_crowd(p);
    wanted.size = sizeof wanted;
    room_fixture_invite(p, SINEW_ROLE_VIEWER, &wanted);
    for (int64_t tick = 0; tick < 200; tick++) {
        move_crowd(p, tick);
    }
    granted(
        memory_client_apply(&p->authority, (sinew_command){SINEW_COMMAND_DESPAWN, .despawn = 1}));
    int64_t last = 0;
    for (const sinew_reply *news = present(memory_client_hear(&p->other));
         news->news != SINEW_NEWS_DESPAWN; news = present(memory_client_hear(&p->other))) {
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
    room_fixture *p = *state;
    p->rooms.context.limits.news_bytes = 10000;
    spawn_crowd(p);
    room_fixture_invite(p, SINEW_ROLE_VIEWER, &everything);
    for (int i = 0; i < 100; i++) {
        granted(send_event(&p->authority, 1, a_hit));
    }
    skip_news(&p->other);
    expect_error(&p->other.end, SINEW_LIMIT, "news_bytes", "reads too slowly");
    assert_null(p->rooms.first->groups);
}

static void a_viewer_waits_for_its_room_and_hears_of_its_end(void **state)
{
    room_fixture *p = *state;
    memory_client_leave(&p->authority);
    memory_client_leave(&p->player);
    sinew_client_def def = {
        .room = "arena", .role = SINEW_ROLE_VIEWER, .subscription = &everything};
    memory_client_enter(&p->other, &p->rooms, def);
    expect_error(&p->other.end, SINEW_NOT_FOUND, "room", "cannot make one");
    memory_client_leave(&p->other);

    def.waits = true;
    memory_client_enter(&p->player, &p->rooms, def);
    memory_client_enter(&p->other, &p->rooms, def);
    memory_client_leave(&p->player);
    rooms_wait(&p->rooms, 1000);
    assert_null(memory_client_hear(&p->other));
    assert_false(p->other.closed || p->other.protocol.welcomed);

    memory_client_join(&p->authority, &p->rooms, "arena", 0);
    memory_client_bring(&p->authority, p->people);
    move_crowd(p, 0);
    memory_client_leave(&p->authority);
    assert_null(p->rooms.first);
    for (size_t i = 0; i < 6; i++) {
        expect_news(&p->other, i < 3 ? SINEW_NEWS_SPAWN : SINEW_NEWS_NOTICE);
    }
    expect_present_poses(p, &p->other);
    expect_error(&p->other.end, SINEW_CLOSED, "room", "has ended");
}

static void poses_of_a_large_room_come_in_runs_and_parts(void **state)
{
    room_fixture *p = *state;
    p->rooms.context.limits.message_bytes = 2000;
    crowd_destroy(p->people);
    p->people = crowd_create(5, 600);
    p->authority.protocol.welcome.max_message_bytes = 2000;
    spawn_crowd(p);
    move_crowd(p, 0);
    room_fixture_invite(p, SINEW_ROLE_VIEWER, &everything);
    sinew_character_id next = 1;
    for (const sinew_reply *news = memory_client_hear(&p->other); news;
         news = memory_client_hear(&p->other)) {
        for (size_t i = 0; i < news->output_count; i++) {
            same_output(news->outputs[i], sinew_character_output(p->people->world, next++));
        }
    }
    assert_int_equal(next, 601);
}

/* Whoever is still there at the end has been told of each spawn that the room has. */
static void no_failed_allocation_leaves_a_watcher_wrong(void **state)
{
    room_fixture *p = *state;
    sinew_room_table *rooms = &p->rooms;
    memory_client_leave(&p->authority);
    memory_client_leave(&p->player);
    for (p->allocations.fail_at = 1; p->allocations.fail_at <= p->allocations.calls + 1;
         p->allocations.fail_at++) {
        sinew_room_table_close(rooms);
        assert_int_equal(p->allocations.held, 0);
        rooms_open(rooms, counting_allocator(&p->allocations));
        p->allocations.calls = 0;
        memory_client_enter(&p->authority, rooms,
                            (sinew_client_def){.room = "a", .role = SINEW_ROLE_PLAYER});
        memory_client_enter(
            &p->other, rooms,
            (sinew_client_def){.room = "a", .subscription = &everything, .predicts = true});
        for (size_t i = 0; i < CROWD_DEFINITIONS; i++) {
            memory_client_apply(&p->authority, p->people->definitions[i]);
        }
        memory_client_spawn(&p->authority, 0);
        send_frame(&p->authority, frame_at(1, 0));
        size_t known = 0;
        for (const sinew_reply *n = memory_client_hear(&p->other); n;
             n = memory_client_hear(&p->other)) {
            known = known + (n->news == SINEW_NEWS_SPAWN) - (n->news == SINEW_NEWS_DESPAWN);
        }
        assert_true(p->other.closed || known == rooms->first->characters.count);
        memory_client_leave(&p->authority);
        memory_client_leave(&p->other);
    }
    p->allocations.fail_at = 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ROOM_TEST(a_late_joiner_gets_the_definitions_that_a_character_was_made_from),
        ROOM_TEST(events_come_with_the_tick_on_which_they_start),
        ROOM_TEST(a_subscription_picks_characters_bones_and_a_rate),
        ROOM_TEST(a_pause_stops_poses_but_not_events),
        ROOM_TEST(watchers_of_one_subscription_share_its_bytes),
        ROOM_TEST(a_slow_watcher_loses_poses_but_no_event_and_ends_on_the_present),
        ROOM_TEST(a_slow_watcher_gets_a_characters_last_pose),
        ROOM_TEST(a_watcher_with_a_rate_gets_a_characters_last_pose),
        ROOM_TEST(a_watcher_whose_events_overflow_is_told_why),
        ROOM_TEST(a_viewer_waits_for_its_room_and_hears_of_its_end),
        ROOM_TEST(poses_of_a_large_room_come_in_runs_and_parts),
        ROOM_TEST(no_failed_allocation_leaves_a_watcher_wrong),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
