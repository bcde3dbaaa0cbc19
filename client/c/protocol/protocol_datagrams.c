#include "protocol/protocol_datagrams.h"

#include "link/framing.h"
#include "support/text.h"

#include <math.h>
#include <string.h>

/* A request rides again with the next ones, where there is room, so that a loss delays no other. */
enum { USUAL_COPIES = 2, LOSSY_COPIES = 3 };
static const double LOSSY_SHARE = 0.02;

/* The stream takes over a request that has not been served within so many timeouts. */
static const double PATIENCE = 3;

/* A message's tag is its last request's sequence, and then the count of its requests. */
enum { COUNT_BITS = 8 };
_Static_assert(SINEW_DATAGRAM_WINDOW < 1 << COUNT_BITS, "a count must fit");

typedef struct pending_request {
    uint64_t sequence; /* Another's, if the request of this place is for the stream alone. */
    uint64_t offset;   /* Among all the bytes that have been queued. */
    size_t size;
    double sent_at; /* At first. */
    unsigned copies, in_flight;
    bool has_arrived;
} pending_request;

typedef struct sinew_protocol_datagrams {
    sinew_datagrams *link;
    sinew_url url;
    sinew_bytes flight; /* Of the handshake, until the stream is between two requests. */
    sinew_bytes input;  /* Messages of poses, each with its prefix. */

    uint64_t served;      /* The last request that the server is known to have served. */
    uint64_t newest_sent; /* As a datagram. */
    uint64_t first_held;  /* While the protocol holds any. */
    uint64_t queued_bytes;
    bool may_have_unsent;
    pending_request pending[SINEW_DATAGRAM_WINDOW];
} protocol_datagrams;

/* NULL unless it may go as a datagram. */
static pending_request *find(const protocol_datagrams *self, uint64_t sequence)
{
    const pending_request *found = &self->pending[sequence % SINEW_DATAGRAM_WINDOW];
    return found->sequence == sequence && sequence != 0 ? (pending_request *)found : NULL;
}

/* Likewise, and unless the server has it. */
static pending_request *find_missing(const protocol_datagrams *self, uint64_t sequence)
{
    pending_request *found = sequence > self->served ? find(self, sequence) : NULL;
    return found && !found->has_arrived ? found : NULL;
}

/* ---- Life ---- */

static void transmit(void *context, const sinew_route *to, const uint8_t *data, size_t size)
{
    (void)to;
    const sinew_protocol *protocol = context;
    protocol->transmit(protocol->transmit_context, data, size);
}

static void settle(void *context, uint64_t tag, bool has_arrived)
{
    protocol_datagrams *self = ((sinew_protocol *)context)->datagrams;
    for (uint64_t i = 0; i < tag % (1 << COUNT_BITS); i++) {
        pending_request *request = find(self, (tag >> COUNT_BITS) - i);
        if (request) {
            request->in_flight--;
            request->has_arrived |= has_arrived;
        }
    }
    self->may_have_unsent |= !has_arrived;
}

void sinew_protocol_begin_datagrams(sinew_protocol *protocol, const Sinew__V1__Welcome *welcome,
                                    double now)
{
    const Sinew__V1__DatagramOffer *offer = welcome->datagrams;
    sinew_datagram_keys keys;
    if (!offer || !protocol->datagram_context || offer->id.len != sizeof keys.id ||
        offer->key.len != sizeof keys.key || offer->port == 0 || offer->port > UINT16_MAX) {
        return;
    }
    memcpy(keys.id, offer->id.data, sizeof keys.id);
    memcpy(keys.key, offer->key.data, sizeof keys.key);
    protocol_datagrams *self = sinew_allocate(&protocol->allocator, 1, sizeof *self);
    if (!self) {
        return;
    }
    protocol->datagrams = self;
    self->url = (sinew_url){SINEW_SCHEME_UDP, .port = (uint16_t)offer->port};
    sinew_text_clean(self->url.host, sizeof self->url.host, sinew_or_empty(offer->host));
    self->flight.allocator = self->input.allocator = protocol->allocator;
    self->served = welcome->sequence;
    self->queued_bytes = sinew_bytes_size(&protocol->requests);
    self->link = sinew_datagrams_create(protocol->allocator, protocol->datagram_context, &keys,
                                        true, (sinew_datagram_calls){transmit, settle, protocol});
    if (self->link) {
        sinew_protocol_shake(protocol, (ProtobufCBinaryData){0}, now);
    } else {
        sinew_protocol_end_datagrams(protocol);
    }
}

void sinew_protocol_shake(sinew_protocol *protocol, ProtobufCBinaryData flight, double now)
{
    protocol_datagrams *self = protocol->datagrams;
    if (self) {
        sinew_datagrams_shake(self->link, flight.data, flight.len, &self->flight, now);
    }
}

void sinew_protocol_end_datagrams(sinew_protocol *protocol)
{
    protocol_datagrams *self = protocol->datagrams;
    if (self) {
        sinew_datagrams_destroy(self->link);
        sinew_bytes_free(&self->flight);
        sinew_bytes_free(&self->input);
        sinew_release(&protocol->allocator, self, 1, sizeof *self);
        protocol->datagrams = NULL;
        protocol->held = 0;
    }
}

const sinew_url *sinew_protocol_datagram_url(const sinew_protocol *protocol)
{
    return protocol->datagrams ? &protocol->datagrams->url : NULL;
}

const sinew_datagrams *sinew_protocol_datagram_link(const sinew_protocol *protocol)
{
    return protocol->datagrams ? protocol->datagrams->link : NULL;
}

/* ---- Which way a request goes ---- */

static bool is_plain_step(const Sinew__V1__ClientMessage *message)
{
    if (message->body_case != SINEW__V1__CLIENT_MESSAGE__BODY_COMMAND ||
        message->command->kind_case != SINEW__V1__COMMAND__KIND_STEP) {
        return false;
    }
    const Sinew__V1__Step *step = message->command->step;
    bool is_plain = step->n_shots == 0;
    for (size_t i = 0; i < step->n_frames; i++) {
        is_plain &= step->frames[i]->n_events == 0;
    }
    return is_plain;
}

/* Whether the server has room for the newest request, and so have we. */
static bool is_in_window(const sinew_protocol *protocol, size_t size)
{
    const protocol_datagrams *self = protocol->datagrams;
    uint64_t oldest = protocol->held > 0 && self->first_held <= self->served ? self->first_held
                                                                             : self->served + 1;
    if (protocol->sequence - oldest >= SINEW_DATAGRAM_WINDOW) {
        return false;
    }
    while (oldest < protocol->sequence && !find(self, oldest)) {
        oldest++;
    }
    const pending_request *first = find(self, oldest);
    return (first ? self->queued_bytes - first->offset : 0) + size <= SINEW_DATAGRAM_WINDOW_BYTES;
}

/* What is not plain is the stream's to bring. If it is small it goes as a datagram too, or the
 * frames behind it would have to wait for the stream. */
void sinew_protocol_route_request(sinew_protocol *protocol, const Sinew__V1__ClientMessage *message,
                                  size_t size)
{
    protocol_datagrams *self = protocol->datagrams;
    if (!self) {
        return;
    }
    bool is_plain = is_plain_step(message);
    bool may_go =
        size <= (is_plain ? SINEW_LARGEST_DATAGRAM_MESSAGE : sinew_datagrams_room(self->link)) &&
        size <= protocol->welcome.max_message_bytes && is_in_window(protocol, size);
    if (may_go) {
        self->pending[protocol->sequence % SINEW_DATAGRAM_WINDOW] =
            (pending_request){protocol->sequence, self->queued_bytes, size, HUGE_VAL};
        self->may_have_unsent = true;
    }
    self->queued_bytes += size;
    self->first_held = protocol->held > 0 ? self->first_held : protocol->sequence;
    /* The stream never skips a request that the server may lack. */
    protocol->held =
        may_go && is_plain && sinew_datagrams_are_usable(self->link) ? protocol->held + size : 0;
}

/* The stream need never write what the server has served. */
static void note_served(sinew_protocol *protocol, uint64_t sequence)
{
    protocol_datagrams *self = protocol->datagrams;
    self->served = sequence > self->served ? sequence : self->served;
    while (protocol->held > 0 && self->first_held <= self->served &&
           sinew_protocol_unwritten(protocol) == 0) {
        size_t size = find(self, self->first_held++)->size;
        protocol->held -= size;
        protocol->written += size;
    }
}

void sinew_protocol_note_reply(sinew_protocol *protocol, uint64_t sequence, size_t size)
{
    protocol_datagrams *self = protocol->datagrams;
    if (!self || (protocol->written < size && sequence > self->newest_sent)) {
        return;
    }
    note_served(protocol, sequence);
    /* The stream must finish a copy that it has begun. */
    size_t begun = protocol->written;
    if (begun < size &&
        (begun == 0 ||
         sinew_bytes_append(&protocol->control_output,
                            sinew_bytes_front(&protocol->requests) + begun, size - begun))) {
        protocol->written = size;
    }
}

/* ---- Sending ---- */

/* Sends a request with as many of its neighbours as are worth it and fit. */
static void send_request(sinew_protocol *protocol, uint64_t sequence, double now)
{
    protocol_datagrams *self = protocol->datagrams;
    size_t room = sinew_datagrams_room(self->link), size = find(self, sequence)->size;
    unsigned copies =
        sinew_datagrams_congestion(self->link)->loss > LOSSY_SHARE ? LOSSY_COPIES : USUAL_COPIES;
    uint64_t first = sequence, last = sequence;
    const pending_request *other;
    while ((other = find_missing(self, last + 1)) && other->in_flight == 0 &&
           size + other->size <= room) {
        size += other->size;
        last++;
    }
    while ((other = find_missing(self, first - 1)) && other->copies < copies &&
           size + other->size <= room) {
        size += other->size;
        first--;
    }
    for (uint64_t each = first; each <= last; each++) {
        pending_request *request = find(self, each);
        request->sent_at = fmin(request->sent_at, now);
        request->copies++;
        request->in_flight++;
    }
    self->newest_sent = last > self->newest_sent ? last : self->newest_sent;
    const sinew_bytes *queue = &protocol->requests;
    size_t from_end = (size_t)(self->queued_bytes - find(self, first)->offset);
    sinew_datagrams_send(self->link, queue->data + queue->end - from_end, size,
                         last << COUNT_BITS | (last - first + 1), now);
}

/* False if some have to wait, because datagrams do not get through or the link is full. */
static bool send_requests(sinew_protocol *protocol, double now)
{
    protocol_datagrams *self = protocol->datagrams;
    for (uint64_t sequence = self->served + 1;
         sequence <= protocol->sequence && sequence <= self->served + SINEW_DATAGRAM_WINDOW;
         sequence++) {
        const pending_request *request = find_missing(self, sequence);
        if (!request || request->in_flight > 0) {
            continue;
        }
        if (!sinew_datagrams_are_usable(self->link) ||
            !sinew_congestion_has_credit(sinew_datagrams_congestion(self->link), now)) {
            return false;
        }
        send_request(protocol, sequence, now);
    }
    return true;
}

static double release_time(const sinew_protocol *protocol)
{
    const protocol_datagrams *self = protocol->datagrams;
    uint64_t oldest = self->first_held > self->served ? self->first_held : self->served + 1;
    const pending_request *request = protocol->held > 0 ? find(self, oldest) : NULL;
    return request ? request->sent_at + PATIENCE * sinew_datagrams_timeout(self->link) : HUGE_VAL;
}

/* It cannot go in the middle of a request. */
static bool has_flight_to_queue(const sinew_protocol *protocol)
{
    return sinew_bytes_size(&protocol->datagrams->flight) > 0 &&
           (protocol->written == 0 || sinew_protocol_unwritten(protocol) == 0);
}

static void queue_flight(sinew_protocol *protocol)
{
    sinew_bytes *flight = &protocol->datagrams->flight;
    Sinew__V1__ClientMessage message = SINEW__V1__CLIENT_MESSAGE__INIT;
    message.body_case = SINEW__V1__CLIENT_MESSAGE__BODY_HANDSHAKE;
    message.handshake = (ProtobufCBinaryData){sinew_bytes_size(flight), sinew_bytes_front(flight)};
    sinew_envelope_add(&message.base, &protocol->control_output);
    sinew_bytes_free(flight);
}

void sinew_protocol_send_datagrams(sinew_protocol *protocol, double now)
{
    protocol_datagrams *self = protocol->datagrams;
    if (!self) {
        return;
    }
    if (has_flight_to_queue(protocol)) {
        queue_flight(protocol);
    }
    sinew_datagrams_set_progress(self->link, protocol->heard, now);
    bool is_behind = self->may_have_unsent && !send_requests(protocol, now);
    self->may_have_unsent = is_behind;
    sinew_datagrams_run_timers(self->link, now);
    if (is_behind || !sinew_datagrams_are_usable(self->link) || now >= release_time(protocol)) {
        protocol->held = 0;
    }
}

double sinew_protocol_datagrams_due(const sinew_protocol *protocol)
{
    const protocol_datagrams *self = protocol->datagrams;
    if (!self) {
        return HUGE_VAL;
    }
    return has_flight_to_queue(protocol)
               ? 0
               : fmin(sinew_datagrams_due(self->link), release_time(protocol));
}

/* ---- Receiving ---- */

bool sinew_protocol_receive_datagram(sinew_protocol *protocol, const uint8_t *data, size_t size,
                                     double now)
{
    protocol_datagrams *self = protocol->datagrams;
    sinew_datagram_message message;
    /* Room first, since what has been acknowledged must not be dropped. */
    if (!self || !sinew_bytes_reserve(&self->input, SINEW_LARGEST_DATAGRAM_MESSAGE) ||
        !sinew_datagrams_receive(self->link, data, size, NULL, now, &message)) {
        return false;
    }
    note_served(protocol, sinew_datagrams_peer_progress(self->link, protocol->sequence));
    sinew_bytes whole = {.data = (uint8_t *)message.data, .end = message.size};
    sinew_framed poses;
    if (sinew_framing_peek(&whole, message.size, &poses, NULL) == SINEW_OK && poses.data) {
        sinew_bytes_append(&self->input, message.data, poses.span);
    }
    return true;
}

sinew_answer *sinew_protocol_next_datagram(sinew_protocol *protocol)
{
    sinew_answer *answer = NULL;
    sinew_bytes *input = protocol->datagrams ? &protocol->datagrams->input : NULL;
    while (!answer && input && sinew_bytes_size(input) > 0) {
        sinew_framed poses;
        sinew_framing_peek(input, SIZE_MAX, &poses, NULL);
        sinew_protocol_take_poses(protocol, sinew_bytes_front(input), poses.span, &answer);
        sinew_bytes_consume(input, poses.span);
    }
    return answer;
}
