#include "party.h"

const sinew_event a_hit = {SINEW_EVENT(HIT), .hit = {{0, 0, -1}, 20}};

static int set_up(void **state, sinew_clock clock)
{
    party *self = *state = present(calloc(1, sizeof *self));
    lobby_open(&self->lobby, ledger_allocator(&self->book));
    self->people = crowd_create(5, 3);
    visitor_enter(&self->boss, &self->lobby, (sinew_client_def){.room = "arena", .clock = clock});
    for (size_t i = 0; i < CROWD_DEFINITIONS; i++) {
        granted(visitor_apply(&self->boss, self->people->definitions[i]));
    }
    visitor_enter(&self->player, &self->lobby,
                  (sinew_client_def){.room = "arena", .role = SINEW_ROLE_PLAYER, .predicts = true});
    skip_news(&self->player);
    return 0;
}

int party_set_up(void **state)
{
    return set_up(state, SINEW_CLOCK_DEFAULT);
}

int party_set_up_live(void **state)
{
    return set_up(state, SINEW_CLOCK_LIVE);
}

int party_tear_down(void **state)
{
    party *self = *state;
    visitor_leave(&self->boss);
    visitor_leave(&self->player);
    visitor_leave(&self->guest);
    lobby_wait(&self->lobby, 11);
    assert_null(self->lobby.rooms);
    sinew_lobby_close(&self->lobby);
    assert_int_equal(self->book.held, 0);
    crowd_destroy(self->people);
    free(self);
    return 0;
}

void party_invite(party *self, sinew_member_role role, const sinew_subscription *subscription)
{
    visitor_leave(&self->guest);
    visitor_enter(&self->guest, &self->lobby,
                  (sinew_client_def){.room = "arena", .role = role, .subscription = subscription});
    expect_ok(self->guest.end.status, &self->guest.end);
}

const sinew_reply *granted(const sinew_reply *reply)
{
    reply = present(reply);
    expect_ok(reply->error.status, &reply->error);
    return reply;
}

void expect_refusal(const sinew_reply *reply, sinew_status status, const char *field,
                    const char *words)
{
    reply = present(reply);
    expect_error(&reply->error, status, field, words);
}

const sinew_reply *expect_news(visitor *self, sinew_news_kind kind)
{
    const sinew_reply *news = present(visitor_hear(self));
    assert_int_equal(news->news, kind);
    return news;
}

void skip_news(visitor *self)
{
    while (visitor_hear(self)) {
    }
}

const sinew_reply *spawn_with(visitor *self, const char *profile, sinew_spawn_options options)
{
    sinew_spawn_def def = {sizeof def, .profile = profile};
    sinew_command command = {SINEW_COMMAND_SPAWN, .spawn = &def};
    options.size = sizeof options;
    return visitor_call(
        self, (sinew_request){SINEW_REQUEST(COMMAND), .command = &command, .spawn = &options});
}

const sinew_reply *send_frame(visitor *self, sinew_frame frame)
{
    sinew_batch batch = {sizeof batch, &frame, 1};
    return visitor_apply(self, (sinew_command){SINEW_COMMAND_STEP, .step = &batch});
}

const sinew_reply *send_event(visitor *self, sinew_character_id character, sinew_event event)
{
    sinew_event_list list = {sizeof list, character, &event, 1};
    return visitor_apply(self, (sinew_command){SINEW_COMMAND_EVENTS, .events = &list});
}

const sinew_reply *read_pose(visitor *self, sinew_character_id character)
{
    return visitor_call(
        self, (sinew_request){SINEW_REQUEST(POSES), .characters = &character, .character_count = 1,
                              .view = &(sinew_view){sizeof(sinew_view), .hash = true}});
}

sinew_frame frame_at(sinew_character_id character, int64_t tick)
{
    return (sinew_frame){sizeof(sinew_frame), character, .by_tick = true, .tick = tick};
}

sinew_frame frame_to(sinew_character_id character, int64_t tick, double x)
{
    sinew_frame frame = frame_at(character, tick);
    frame.root_parts = SINEW_PART_TRANSLATION;
    frame.root.translation.x = x;
    return frame;
}
