/* What could not be sent in one message is refused, and no one is sent away for it. */
#include "fixtures/room_fixture.h"

enum { LIMIT = 1024 };

static void lower_limit(room_fixture *p)
{
    p->rooms.context.limits.message_bytes = LIMIT;
}

static void expect_all_to_be_in(room_fixture *p)
{
    granted(memory_client_call(&p->authority, (sinew_request){SINEW_REQUEST(PING)}));
    granted(memory_client_call(&p->player, (sinew_request){SINEW_REQUEST(PING)}));
}

/* Of a modifier with a long curve and a name of that length; in a frame, if a tick is given. */
static const sinew_reply *insert(memory_client *sender, size_t length, int64_t tick)
{
    sinew_curve_point points[85];
    for (size_t i = 0; i < SINEW_COUNT(points); i++) {
        points[i] = (sinew_curve_point){(float)i / 100, 1};
    }
    char name[SINEW_MAX_NAME + 1] = {0};
    memset(name, 'a', length);
    sinew_setting settings[] = {
        {"chains.0.root_bone", SINEW_TEXT("b0")},
        {"chains.0.end_bone", SINEW_TEXT("b1")},
        {"chains.0.drag_curve", {SINEW_VALUE_CURVE, .curve = {points, SINEW_COUNT(points)}}}};
    sinew_modifier_def def = {sizeof def, name, "spring_chain", settings, SINEW_COUNT(settings)};
    sinew_frame frame = frame_at(SINEW_FIRST_PLAYER_ID, tick);
    frame.events = &(sinew_event){SINEW_EVENT(INSERT), .insert = {&def, -1}};
    frame.event_count = 1;
    return present(tick ? send_frame(sender, frame)
                        : send_event(sender, frame.character, *frame.events));
}

/* At a late tick, news of an event is longer than the request that brought it. */
static void no_event_of_a_players_puts_a_watcher_out(void **state)
{
    const int64_t late = INT64_C(1) << 44;
    room_fixture *p = *state;
    lower_limit(p);
    p->rooms.context.limits.player_cost = 1e9;
    p->player.protocol.may_resume = false; /* Or else its requests would carry a count. */
    granted(memory_client_call(&p->authority, (sinew_request){SINEW_REQUEST(SUBSCRIBE)}));
    granted(memory_client_spawn(&p->player, 0));
    granted(send_frame(&p->authority, frame_at(SINEW_FIRST_PLAYER_ID, late)));
    size_t length = 100;
    const sinew_reply *reply;
    while ((reply = insert(&p->player, length++, 0))->error.status == SINEW_OK) {
        expect_all_to_be_in(p);
    }
    assert_true(length > 101);
    expect_refusal(reply, SINEW_LIMIT, "", "passing it on");
    expect_refusal(insert(&p->authority, length, late + 1), SINEW_LIMIT, "frames.0",
                   "passing it on");
    expect_all_to_be_in(p);
}

static void metadata_that_fits_only_its_request_is_refused(void **state)
{
    room_fixture *p = *state;
    lower_limit(p);
    static const char metadata[LIMIT - 24];
    sinew_spawn_options options = {.metadata = metadata, .metadata_size = sizeof metadata};
    expect_refusal(spawn_with(&p->player, "walker", options), SINEW_LIMIT, "", "passing it on");
}

static void a_reply_with_an_item_that_is_too_long_is_refused(void **state)
{
    room_fixture *p = *state;
    crowd *tall = crowd_create(30, 1);
    memory_client_bring(&p->authority, tall);
    crowd_destroy(tall);
    lower_limit(p);
    sinew_query ray = {sizeof ray, .direction = {0, 0, 1}, .max_contacts = 100};
    const char *words = "(message_bytes)";
    expect_refusal(send_frame(&p->authority, frame_at(1, 0)), SINEW_LIMIT, "", words);
    expect_refusal(read_pose(&p->authority, 1), SINEW_LIMIT, "", words);
    expect_refusal(
        memory_client_call(&p->authority, (sinew_request){SINEW_REQUEST(QUERY), .query = &ray}),
        SINEW_LIMIT, "", words);
    expect_refusal(memory_client_call(&p->authority, (sinew_request){SINEW_REQUEST(DESCRIBE)}),
                   SINEW_LIMIT, "", words);
    expect_all_to_be_in(p);
}

static void the_least_batch_leaves_room_for_a_description(void **state)
{
    (void)state;
    sinew_room_table rooms;
    sinew_limits limits = sinew_default_limits();
    limits.batch_bytes = LIMIT;
    sinew_world_def def = crowd_world_def();
    sinew_room_table_open(&rooms, &limits, &def, plain_callbacks());
    memory_client asker;
    memory_client_join(&asker, &rooms, NULL, 0);
    assert_true(
        granted(memory_client_call(&asker, (sinew_request){SINEW_REQUEST(DESCRIBE)}))->types);
    memory_client_leave(&asker);
    sinew_room_table_close(&rooms);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ROOM_TEST(no_event_of_a_players_puts_a_watcher_out),
        ROOM_TEST(metadata_that_fits_only_its_request_is_refused),
        ROOM_TEST(a_reply_with_an_item_that_is_too_long_is_refused),
        cmocka_unit_test(the_least_batch_leaves_room_for_a_description),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
