#include "visitor.h"

#include "check.h"
#include "link/framing.h"

static bool deliver(void *context, const ProtobufCMessage *envelope, size_t size)
{
    visitor *self = context;
    self->replies_sent++;
    return sinew_envelope_write(envelope, size, &self->exchange.input);
}

static void carry(visitor *self)
{
    const sinew_bytes *output = sinew_exchange_output(&self->exchange);
    while (!self->closed && sinew_bytes_size(output) > 0) {
        sinew_error error;
        sinew_framed message;
        expect_ok(sinew_framing_peek(output, sinew_session_message_limit(&self->session), &message,
                                     &error),
                  &error);
        self->requests_sent++;
        if (sinew_session_receive(&self->session, message.data, message.size, self->now, &error) !=
            SINEW_OK) {
            sinew_session_close(&self->session, &error);
            self->closed = true;
        }
        sinew_exchange_wrote(&self->exchange, message.span);
    }
    sinew_exchange_release(&self->exchange, self->answer);
    sinew_exchange_next(&self->exchange, &self->answer, &self->end);
}

void visitor_join(visitor *self, sinew_lobby *lobby, const char *room, uint32_t tick_rate)
{
    *self = (visitor){.now = 100};
    sinew_client_def def = {sizeof def, .room = room, .tick_rate = tick_rate};
    expect_ok(sinew_exchange_open(&self->exchange, &def, &self->end), &self->end);
    sinew_session_open(&self->session, lobby, (sinew_sink){deliver, self}, self->now);
    carry(self);
}

void visitor_leave(visitor *self)
{
    if (!self->closed) {
        sinew_session_close(&self->session, NULL);
    }
    sinew_exchange_release(&self->exchange, self->answer);
    sinew_exchange_close(&self->exchange);
}

const sinew_reply *visitor_call(visitor *self, sinew_request request)
{
    sinew_error error;
    size_t size;
    if (self->closed) {
        return NULL;
    }
    expect_ok(sinew_exchange_ask(&self->exchange, &request, &size, &error), &error);
    carry(self);
    return self->answer ? &self->answer->reply : NULL;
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
