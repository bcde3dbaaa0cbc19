/* This uses wslay's frames and not its events, which read ahead: the limit on a message is known
 * only once the one before it has been served. */
#include "link/websocket.h"

#include "support/memory.h"
#include "support/text.h"

#include <openssl/rand.h>
#include <wslay/wslay.h>

#include <string.h>

enum { LONGEST_CONTROL = 125, LONGEST_HEADER = 14, CODE_BYTES = 2 };

struct sinew_websocket {
    wslay_frame_context_ptr frames;
    bool is_client;
    sinew_bytes *input, *output; /* For wslay's callbacks, during one call. */

    uint64_t frame_left; /* Bytes of the present frame's payload that have not come. */
    sinew_bytes message;
    bool is_in_message, is_whole, is_text;
    uint8_t control[LONGEST_CONTROL];
    size_t control_size;
    bool has_pulse, is_starved, is_stopping;
    uint16_t close_code; /* 0 unless the peer's frames have settled it. */
};

/* ---- wslay's callbacks ---- */

static ssize_t put_bytes(const uint8_t *data, size_t size, int flags, void *context)
{
    (void)flags;
    sinew_websocket *self = context;
    return sinew_bytes_append(self->output, data, size) ? (ssize_t)size : -1;
}

static ssize_t get_bytes(uint8_t *data, size_t size, int flags, void *context)
{
    (void)flags;
    sinew_bytes *input = ((sinew_websocket *)context)->input;
    size = size < sinew_bytes_size(input) ? size : sinew_bytes_size(input);
    if (size > 0) {
        memcpy(data, sinew_bytes_front(input), size);
        sinew_bytes_consume(input, size);
    }
    return (ssize_t)size;
}

static int make_mask(uint8_t *mask, size_t size, void *context)
{
    (void)context;
    return RAND_bytes(mask, (int)size) == 1 ? 0 : -1;
}

/* ---- Life ---- */

sinew_websocket *sinew_websocket_create(sinew_allocator allocator, bool is_client)
{
    static const struct wslay_frame_callbacks callbacks = {put_bytes, get_bytes, make_mask};
    sinew_websocket *self = sinew_allocate(&allocator, 1, sizeof *self);
    if (!self) {
        return NULL;
    }
    *self = (sinew_websocket){.is_client = is_client, .message = {allocator}};
    if (wslay_frame_context_init(&self->frames, &callbacks, self) != 0) {
        sinew_websocket_destroy(self);
        return NULL;
    }
    return self;
}

void sinew_websocket_destroy(sinew_websocket *self)
{
    if (self) {
        sinew_allocator allocator = self->message.allocator;
        wslay_frame_context_free(self->frames);
        sinew_bytes_free(&self->message);
        sinew_release(&allocator, self, 1, sizeof *self);
    }
}

/* ---- Sending ---- */

static bool send_frame(sinew_websocket *self, uint8_t opcode, const uint8_t *data, size_t size,
                       sinew_bytes *output)
{
    struct wslay_frame_iocb frame = {.fin = 1,
                                     .opcode = opcode,
                                     .payload_length = size,
                                     .mask = self->is_client,
                                     .data = data,
                                     .data_length = size};
    self->output = output;
    /* First, so that it is never left with half a frame. */
    return sinew_bytes_reserve(output, LONGEST_HEADER + size) &&
           wslay_frame_send(self->frames, &frame) == (ssize_t)size;
}

bool sinew_websocket_send(sinew_websocket *self, const uint8_t *data, size_t size,
                          sinew_bytes *output)
{
    return send_frame(self, WSLAY_BINARY_FRAME, data, size, output);
}

bool sinew_websocket_ping(sinew_websocket *self, sinew_bytes *output)
{
    return send_frame(self, WSLAY_PING, NULL, 0, output);
}

void sinew_websocket_note_stopping(sinew_websocket *self)
{
    self->is_stopping = true;
}

static uint16_t code_for(const sinew_websocket *self, sinew_status status)
{
    switch (status) {
    case SINEW_OK:
    case SINEW_CLOSED:
        return self->is_stopping ? WSLAY_CODE_GOING_AWAY : WSLAY_CODE_NORMAL_CLOSURE;
    case SINEW_PROTOCOL:
        return WSLAY_CODE_PROTOCOL_ERROR;
    case SINEW_NO_MEMORY:
    case SINEW_IO:
        return WSLAY_CODE_INTERNAL_SERVER_ERROR;
    default:
        return WSLAY_CODE_POLICY_VIOLATION;
    }
}

bool sinew_websocket_close(sinew_websocket *self, const sinew_error *reason, sinew_bytes *output)
{
    uint16_t code =
        self->close_code ? self->close_code : code_for(self, reason ? reason->status : SINEW_OK);
    uint8_t payload[LONGEST_CONTROL + 1] = {(uint8_t)(code >> 8), (uint8_t)code};
    char *text = (char *)payload + CODE_BYTES;
    sinew_text_clean(text, sizeof payload - CODE_BYTES, reason ? reason->message : "");
    return send_frame(self, WSLAY_CONNECTION_CLOSE, payload, CODE_BYTES + strlen(text), output);
}

/* ---- Receiving ---- */

static sinew_status fail_framing(sinew_error *error, const char *fault)
{
    return sinew_fail(error, SINEW_PROTOCOL, NULL, "malformed WebSocket frame: %s", fault);
}

static sinew_status check_header(sinew_websocket *self, const struct wslay_frame_iocb *frame,
                                 size_t limit, sinew_error *error)
{
    if (frame->rsv) {
        return fail_framing(error, "a reserved bit is set");
    }
    if (frame->mask == self->is_client) {
        return fail_framing(error, "a client's must be masked, and a server's not");
    }
    if (frame->opcode >= WSLAY_CONNECTION_CLOSE && frame->opcode <= WSLAY_PONG) {
        return SINEW_OK;
    }
    if (frame->opcode > WSLAY_BINARY_FRAME) {
        return fail_framing(error, "its opcode is reserved");
    }
    if ((frame->opcode == WSLAY_CONTINUATION_FRAME) != self->is_in_message) {
        return fail_framing(error, self->is_in_message ? "it starts a message within another"
                                                       : "it continues no message");
    }
    self->is_text |= frame->opcode == WSLAY_TEXT_FRAME;
    uint64_t size = sinew_bytes_size(&self->message) + frame->payload_length;
    if (size > limit) {
        self->close_code = WSLAY_CODE_MESSAGE_TOO_BIG;
        return sinew_framing_fail_size(size, limit, error);
    }
    return SINEW_OK;
}

static bool is_utf8(const uint8_t *bytes, size_t size)
{
    size_t length = 1;
    for (size_t at = 0; at < size && length > 0; at += length) {
        char next[5] = "";
        memcpy(next, bytes + at, size - at < 4 ? size - at : 4);
        bool is_c1_control = bytes[at] == 0xc2 && ((uint8_t)next[1] & 0xe0) == 0x80;
        length = bytes[at] < 0x80 ? 1 : is_c1_control ? 2 : sinew_text_character(next);
    }
    return length > 0;
}

static sinew_status fail_utf8(sinew_websocket *self, sinew_error *error)
{
    self->close_code = WSLAY_CODE_INVALID_FRAME_PAYLOAD_DATA;
    return fail_framing(error, "its text is not UTF-8");
}

/* Text is refused either way, but RFC 6455 has a code of its own for text that is not UTF-8. */
static sinew_status refuse_text(sinew_websocket *self, sinew_error *error)
{
    if (!is_utf8(sinew_bytes_front(&self->message), sinew_bytes_size(&self->message))) {
        return fail_utf8(self, error);
    }
    self->close_code = WSLAY_CODE_UNSUPPORTED_DATA;
    return sinew_fail(error, SINEW_PROTOCOL, NULL, "messages must be binary, not text");
}

static sinew_status take_close(sinew_websocket *self, sinew_error *error)
{
    unsigned code = (unsigned)self->control[0] << 8 | self->control[1];
    bool is_known = (code >= 1000 && code <= 1003) || (code >= 1007 && code <= 1014) ||
                    (code >= 3000 && code <= 4999);
    if (self->control_size == 1 || (self->control_size > 1 && !is_known)) {
        return fail_framing(error, "its close code is not one that may be sent");
    }
    if (self->control_size > CODE_BYTES &&
        !is_utf8(self->control + CODE_BYTES, self->control_size - CODE_BYTES)) {
        return fail_utf8(self, error);
    }
    self->close_code = self->control_size > 0 ? (uint16_t)code : 0;
    return sinew_fail(error, SINEW_CLOSED, NULL, "the other end closed the WebSocket");
}

static sinew_status take_control(sinew_websocket *self, const struct wslay_frame_iocb *frame,
                                 sinew_bytes *output, sinew_error *error)
{
    self->control_size = (size_t)(frame->payload_length - self->frame_left);
    memcpy(self->control + self->control_size - frame->data_length, frame->data,
           frame->data_length);
    if (self->frame_left > 0) {
        return SINEW_OK;
    }
    if (frame->opcode == WSLAY_CONNECTION_CLOSE) {
        return take_close(self, error);
    }
    self->has_pulse = true;
    return frame->opcode == WSLAY_PONG || !output ||
                   send_frame(self, WSLAY_PONG, self->control, self->control_size, output)
               ? SINEW_OK
               : sinew_out_of_memory(error);
}

static sinew_status take_piece(sinew_websocket *self, const struct wslay_frame_iocb *frame,
                               size_t limit, sinew_bytes *output, sinew_error *error)
{
    if (self->frame_left == 0) {
        sinew_status status = check_header(self, frame, limit, error);
        if (status != SINEW_OK) {
            return status;
        }
        self->frame_left = frame->payload_length;
    }
    self->frame_left -= frame->data_length;
    if (wslay_is_ctrl_frame(frame->opcode)) {
        return take_control(self, frame, output, error);
    }
    self->is_whole = frame->fin && self->frame_left == 0;
    self->is_in_message = !self->is_whole;
    return sinew_bytes_append(&self->message, frame->data, frame->data_length)
               ? SINEW_OK
               : sinew_out_of_memory(error);
}

sinew_status sinew_websocket_peek(sinew_websocket *self, sinew_bytes *input, size_t limit,
                                  sinew_bytes *output, sinew_framed *message, sinew_error *error)
{
    *message = (sinew_framed){0};
    self->input = input;
    self->is_starved = false;
    while (!self->is_whole) {
        struct wslay_frame_iocb frame;
        ssize_t result = wslay_frame_recv(self->frames, &frame);
        if (result == WSLAY_ERR_WANT_READ) {
            self->is_starved = true;
            return SINEW_OK;
        }
        sinew_status status =
            result < 0 ? fail_framing(error, "its length is wrong, or it is a split control frame")
                       : take_piece(self, &frame, limit, output, error);
        if (status != SINEW_OK) {
            return status;
        }
    }
    if (self->is_text) {
        return refuse_text(self, error);
    }
    message->size = sinew_bytes_size(&self->message);
    message->data = message->size > 0 ? sinew_bytes_front(&self->message) : (const uint8_t *)"";
    return SINEW_OK;
}

void sinew_websocket_consume(sinew_websocket *self)
{
    self->is_whole = false;
    sinew_bytes_consume(&self->message, sinew_bytes_size(&self->message));
}

bool sinew_websocket_is_starved(const sinew_websocket *self)
{
    return self->is_starved;
}

void sinew_websocket_trim(sinew_websocket *self)
{
    sinew_bytes_trim(&self->message);
}

bool sinew_websocket_take_pulse(sinew_websocket *self)
{
    bool had = self->has_pulse;
    self->has_pulse = false;
    return had;
}
