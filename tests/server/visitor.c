#include "visitor.h"

#include "check.h"
#include "link/framing.h"

static double now;

static bool count_keys(void *context, const sinew_room *room, uint8_t key[SINEW_RESUME_KEY_BYTES])
{
    (void)context, (void)room;
    static uint32_t made;
    made++;
    memcpy(key, &made, sizeof made);
    return true;
}

static sinew_status allow_room(void *context, sinew_room *room, sinew_error *error)
{
    (void)context, (void)room, (void)error;
    return SINEW_OK;
}

static void forget_room(void *context, const sinew_room *room)
{
    (void)context, (void)room;
}

static bool has_memory(void *context, size_t size)
{
    (void)context, (void)size;
    return true;
}

static double stopped_clock(void *context)
{
    (void)context;
    return 0;
}

sinew_host plain_host(void)
{
    return (sinew_host){count_keys, allow_room, forget_room, has_memory, stopped_clock};
}

void lobby_open(sinew_lobby *lobby, sinew_allocator allocator)
{
    sinew_world_def def = crowd_world_def();
    def.allocator = allocator;
    sinew_limits limits = sinew_default_limits();
    sinew_lobby_open(lobby, &limits, &def, plain_host());
    now = 100;
}

double lobby_now(void)
{
    return now;
}

void lobby_finish_strides(sinew_lobby *lobby)
{
    while (sinew_sessions_go_on(lobby, now)) {
    }
}

void lobby_wait(sinew_lobby *lobby, double seconds)
{
    /* As with a real timer, each wake is a little late. */
    double until = now + seconds;
    while (lobby->due + 1e-4 <= until) {
        now = lobby->due + 1e-4;
        sinew_lobby_attend(lobby, now);
        lobby_finish_strides(lobby);
    }
    now = until;
}

static void ignore(void *context)
{
    (void)context;
}

sinew_bell silent_bell(void)
{
    return (sinew_bell){ignore};
}

static void close_session(visitor *self, const sinew_error *reason)
{
    if (!self->closed) {
        self->closed = true;
        sinew_session_close(&self->session, reason, now);
    }
}

static sinew_bytes bytes_of(sinew_byte_span span)
{
    return (sinew_bytes){.data = (uint8_t *)span.data, .end = span.size};
}

static void write_all(visitor *self)
{
    while (!self->closed && sinew_protocol_output(&self->protocol).size > 0) {
        sinew_bytes output = bytes_of(sinew_protocol_output(&self->protocol));
        sinew_error error;
        sinew_framed message;
        expect_ok(sinew_framing_peek(&output, sinew_session_message_limit(&self->session), &message,
                                     &error),
                  &error);
        self->requests_sent++;
        if (sinew_session_receive(&self->session, message.data, message.size, now, &error) !=
            SINEW_OK) {
            close_session(self, &error);
        }
        sinew_protocol_wrote(&self->protocol, message.span);
        if (!self->leaves_strides) {
            lobby_finish_strides(self->session.lobby);
        }
    }
}

static void take_packet(visitor *self, sinew_packet *packet)
{
    sinew_bytes rest = packet->bytes;
    assert_true(sinew_bytes_append(&self->protocol.input, rest.data, rest.end));
    for (sinew_framed part; rest.start < rest.end; rest.start += part.span) {
        assert_int_equal(sinew_framing_peek(&rest, SIZE_MAX, &part, NULL), SINEW_OK);
        self->replies_sent++;
    }
    sinew_packet_drop(packet);
}

static void read_all(visitor *self)
{
    sinew_error reason;
    if (sinew_session_check(&self->session, &reason) != SINEW_OK) {
        close_session(self, &reason);
    }
    for (sinew_packet *packet = sinew_session_take(&self->session); packet;
         packet = sinew_session_take(&self->session)) {
        take_packet(self, packet);
    }
    sinew_protocol_release(&self->protocol, self->answer);
    self->answer = NULL;
    sinew_answer **link = &self->unread;
    while (*link) {
        link = &(*link)->next;
    }
    while (self->end.status == SINEW_OK &&
           sinew_protocol_next(&self->protocol, now, link, &self->end) == SINEW_OK && *link) {
        link = &(*link)->next;
        *link = NULL;
    }
}

static const sinew_reply *lend(visitor *self, sinew_answer **link)
{
    self->answer = *link;
    *link = *link ? (*link)->next : NULL;
    return self->answer ? &self->answer->reply : NULL;
}

void visitor_connect(visitor *self, sinew_lobby *lobby)
{
    self->closed = false;
    sinew_session_open(&self->session, lobby, silent_bell());
    self->session.grant = self->grant ? *self->grant : self->session.grant;
    write_all(self);
    read_all(self);
    write_all(self);
}

void visitor_enter(visitor *self, sinew_lobby *lobby, sinew_client_def def)
{
    visitor_enter_with(self, lobby, def, NULL);
}

void visitor_enter_with(visitor *self, sinew_lobby *lobby, sinew_client_def def,
                        const sinew_grant *grant)
{
    *self = (visitor){.grant = grant};
    expect_ok(sinew_protocol_open(&self->protocol, &def, &self->end), &self->end);
    visitor_connect(self, lobby);
}

void visitor_join(visitor *self, sinew_lobby *lobby, const char *room, uint32_t tick_rate)
{
    visitor_enter(self, lobby,
                  (sinew_client_def){.room = room, .tick_rate = tick_rate, .no_resume = true});
}

void visitor_leave(visitor *self)
{
    if (!self->session.lobby) {
        return;
    }
    sinew_protocol_say_goodbye(&self->protocol);
    write_all(self);
    close_session(self, NULL);
    sinew_session_free(&self->session);
    do {
        sinew_protocol_release(&self->protocol, self->answer);
    } while (lend(self, &self->unread));
    sinew_protocol_close(&self->protocol);
    *self = (visitor){0};
}

void visitor_drop(visitor *self)
{
    close_session(self, NULL);
    sinew_packets_free(&self->session.mailbox.unsent);
    assert_true(sinew_protocol_resume(&self->protocol));
}

void visitor_resume(visitor *self)
{
    sinew_session_free(&self->session);
    visitor_connect(self, self->session.lobby);
}

void visitor_send(visitor *self, sinew_request request)
{
    sinew_error error;
    size_t size;
    expect_ok(sinew_protocol_queue_request(&self->protocol, &request, &size, &error), &error);
    write_all(self);
}

const sinew_reply *visitor_hear(visitor *self)
{
    read_all(self);
    return lend(self, &self->unread);
}

const sinew_reply *visitor_call(visitor *self, sinew_request request)
{
    if (self->closed) {
        return NULL;
    }
    visitor_send(self, request);
    read_all(self);
    sinew_answer **link = &self->unread;
    while (*link && (*link)->reply.sequence != self->protocol.sequence) {
        link = &(*link)->next;
    }
    return lend(self, link);
}

const sinew_reply *visitor_apply(visitor *self, sinew_command command)
{
    return visitor_call(self, (sinew_request){SINEW_REQUEST(COMMAND), .command = &command});
}

const sinew_reply *visitor_spawn(visitor *self, sinew_character_id id)
{
    sinew_spawn_def def = {sizeof def, id, "walker"};
    return visitor_apply(self, (sinew_command){SINEW_COMMAND_SPAWN, .spawn = &def});
}

void visitor_bring(visitor *self, const crowd *people)
{
    for (size_t i = 0; i < CROWD_DEFINITIONS + people->count; i++) {
        const sinew_reply *reply =
            present(i < CROWD_DEFINITIONS ? visitor_apply(self, people->definitions[i])
                                          : visitor_spawn(self, 0));
        expect_ok(reply->error.status, &reply->error);
    }
}
