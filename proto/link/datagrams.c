/* As in link.c, a call behind SINEW_WITH_TLS is not compiled into a build without OpenSSL. */
#include "link/datagrams.h"

#include "support/memory.h"

#include <math.h>
#include <string.h>

typedef enum datagram_kind { ACKNOWLEDGEMENT, PROBE, PIECE } datagram_kind;

/* Places in what is sealed. A piece has its numbering where the others have a token. */
enum { KIND_AT = 0, NEWEST_AT = 1, ARRIVALS_AT = 5, DELAY_AT = 9, PROGRESS_AT = 10, BODY_AT = 14 };

enum {
    TOKEN_BYTES = 8,
    WRAPPING = SINEW_DATAGRAM_ID_BYTES + SINEW_DTLS_OVERHEAD,
    BARE_DATAGRAM = WRAPPING + BODY_AT + TOKEN_BYTES,
    SMALL_DATAGRAM = 548,     /* What every IPv4 host takes. */
    LARGE_LOSSES = 8,         /* In a row, before they are put down to size. */
    MOST_IN_FLIGHT = 512,     /* Older ones count as lost, which bounds the rate on a long path. */
    MOST_UNACKNOWLEDGED = 16, /* Half of those that an acknowledgement covers. */
    ARRIVAL_BITS = 32,
    MOST_PIECES = 128, /* All that an index of seven bits can name. */
    FLIGHTS = 2,
    LONGEST_FLIGHT = 2048,
};

_Static_assert(SINEW_DATAGRAM_OVERHEAD == WRAPPING + BODY_AT + 1, "the header's figure");

/* An acknowledgement waits just over a tick for a message to carry it. */
static const double ACK_DELAY = 0.02, OVERDUE_SECONDS = 0.03, GIVE_UP_SECONDS = 0.085;
static const double FIRST_PROBE_PAUSE = 0.015, LAST_PROBE_PAUSE = 0.5, PROBE_BACKOFF = 1.25;
static const double FIRST_SIZE_PAUSE = 0.1, LAST_SIZE_PAUSE = 10;

/* A client's probes hold its NAT's mapping, and show the server a new address. */
static const double IDLE_SECONDS = 1, BROKEN_OFF_SECONDS = 0.15;

static const double UNUSABLE_LOSS = 0.6, USABLE_LOSS = 0.5;

typedef struct sent_datagram {
    double at;
    uint64_t tag;
    uint16_t size; /* 0 if it asks for no acknowledgement. */
    bool ends_message;
} sent_datagram;

/* The message that is coming in pieces. */
typedef struct assembly {
    uint64_t first; /* The number of its first piece. Those before it are of no more use. */
    sinew_bytes bytes;
    unsigned taken, least_count; /* The pieces that have come, and that those tell of. */
    uint16_t sizes[MOST_PIECES];
} assembly;

struct sinew_datagrams {
    sinew_allocator allocator;
    sinew_datagram_calls calls;
    sinew_datagram_keys keys;
    sinew_tls *dtls;
    unsigned flights; /* That have come. */
    bool is_client, is_keyed;

    /* The server's challenge to the candidate, which the client repeats; all zero for none. */
    uint8_t token[TOKEN_BYTES];
    bool has_route;
    sinew_route route, candidate;
    double moved_at;

    /* Out. Those after number settled are in flight. */
    uint64_t numbered, settled;
    bool is_usable, has_lost_piece;
    double elicited_at, acknowledged_at, probe_pause;
    sinew_congestion congestion;
    uint32_t progress;

    size_t largest; /* The size that is known to get through. */
    size_t large_losses, least_lost;
    double size_probe_at, size_pause;

    /* In. */
    uint64_t newest;
    uint32_t arrivals; /* Bit n is for number newest - 1 - n. */
    uint32_t peer_progress;
    double heard_at, ack_due;
    unsigned unacknowledged;
    bool had_piece; /* In the newest. */
    assembly pieces;
    uint8_t plain[SINEW_LARGEST_DATAGRAM - WRAPPING];

    sent_datagram sent[MOST_IN_FLIGHT];
};

static void put_word(uint8_t *at, uint32_t word)
{
    for (int i = 0; i < 4; i++) {
        at[i] = (uint8_t)(word >> 8 * i);
    }
}

static uint32_t get_word(const uint8_t *at)
{
    return at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

/* The greatest number up to most that has those low bits; 0 if there is none. */
static uint64_t widen(uint32_t low, uint64_t most)
{
    uint32_t behind = (uint32_t)most - low;
    return behind <= most ? most - behind : 0;
}

/* ---- Life ---- */

sinew_tls_context *sinew_datagrams_prepare(void)
{
    return SINEW_WITH_TLS ? sinew_dtls_context_create() : NULL;
}

sinew_datagrams *sinew_datagrams_create(sinew_allocator allocator, sinew_tls_context *context,
                                        const sinew_datagram_keys *keys, bool is_client,
                                        sinew_datagram_calls calls)
{
    sinew_datagrams *self = sinew_allocate(&allocator, 1, sizeof *self);
    if (!self) {
        return NULL;
    }
    self->allocator = self->pieces.bytes.allocator = allocator;
    self->calls = calls;
    self->keys = *keys;
    self->is_client = is_client;
    self->ack_due = HUGE_VAL;
    self->dtls = SINEW_WITH_TLS ? sinew_dtls_create(context, is_client, self->keys.key) : NULL;
    if (!self->dtls) {
        sinew_datagrams_destroy(self);
        return NULL;
    }
    return self;
}

void sinew_datagrams_destroy(sinew_datagrams *self)
{
    if (SINEW_WITH_TLS && self) {
        sinew_allocator allocator = self->allocator;
        sinew_tls_destroy(self->dtls);
        sinew_bytes_free(&self->pieces.bytes);
        sinew_release(&allocator, self, 1, sizeof *self);
    }
}

/* Nothing is known of a new path. */
static void begin_path(sinew_datagrams *self, double now)
{
    self->has_route = true;
    self->congestion = sinew_congestion_begin(now);
    self->largest = SMALL_DATAGRAM;
    self->probe_pause = FIRST_PROBE_PAUSE;
    self->elicited_at = now - FIRST_PROBE_PAUSE;
}

bool sinew_datagrams_shake(sinew_datagrams *self, const uint8_t *flight, size_t size,
                           sinew_bytes *output, double now)
{
    self->flights += size > 0;
    bool is_done = false;
    bool is_well = SINEW_WITH_TLS && !self->is_keyed && self->flights <= FLIGHTS &&
                   size <= LONGEST_FLIGHT &&
                   sinew_dtls_shake(self->dtls, flight, size, output, &is_done);
    if (is_well && is_done) {
        self->is_keyed = true;
        if (self->is_client) {
            begin_path(self, now);
        }
    }
    return is_well;
}

/* ---- The fates of those that were sent ---- */

static sent_datagram *sent_as(const sinew_datagrams *self, uint64_t number)
{
    return (sent_datagram *)&self->sent[number % MOST_IN_FLIGHT];
}

static void tell_fate(sinew_datagrams *self, sent_datagram *sent, bool has_arrived)
{
    uint64_t tag = sent->tag;
    sent->tag = 0;
    self->has_lost_piece |= tag != 0 && !has_arrived;
    if (tag != 0 && sent->ends_message) {
        self->calls.settle(self->calls.context, tag, !self->has_lost_piece);
        self->has_lost_piece = false;
    }
}

/* A path that is too narrow drops only the large ones, and seldom says so. */
static void note_size(sinew_datagrams *self, size_t size, bool has_arrived)
{
    if (size <= SMALL_DATAGRAM) {
        return;
    }
    if (has_arrived) {
        self->largest = size == SINEW_LARGEST_DATAGRAM ? size : self->largest;
        self->large_losses = size >= self->least_lost ? 0 : self->large_losses;
        return;
    }
    self->least_lost = self->large_losses == 0 || size < self->least_lost ? size : self->least_lost;
    if (++self->large_losses >= LARGE_LOSSES) {
        self->largest = SMALL_DATAGRAM;
    }
}

static void settle_oldest(sinew_datagrams *self, bool has_arrived)
{
    sent_datagram *sent = sent_as(self, ++self->settled);
    if (sent->size > 0) {
        sinew_congestion_note_fate(&self->congestion, sent->size, has_arrived);
        note_size(self, sent->size, has_arrived);
        tell_fate(self, sent, has_arrived);
    }
}

/* So that the oldest in flight is one that is waited for. */
static void skip_unawaited(sinew_datagrams *self)
{
    while (self->settled < self->numbered && sent_as(self, self->settled + 1)->size == 0) {
        self->settled++;
    }
}

/* They stay in flight, since a late acknowledgement still tells the round trip. */
static void fall_back(sinew_datagrams *self)
{
    self->is_usable = false;
    for (uint64_t number = self->settled + 1; number <= self->numbered; number++) {
        tell_fate(self, sent_as(self, number), false);
    }
}

/* All up to the peer's newest are settled for good, though one that is late may yet arrive. */
static void take_acknowledgement(sinew_datagrams *self, const uint8_t *plain, double now)
{
    uint64_t newest = widen(get_word(plain + NEWEST_AT), self->numbered);
    if (newest <= self->settled || !self->has_route) {
        return;
    }
    sinew_congestion *congestion = &self->congestion;
    if (plain[DELAY_AT] < UINT8_MAX) {
        double trip = now - sent_as(self, newest)->at - plain[DELAY_AT] * 1e-3;
        sinew_congestion_note_trip(congestion, fmax(trip, 0));
    }
    uint64_t arrivals = (uint64_t)get_word(plain + ARRIVALS_AT) << 1 | 1;
    while (self->settled < newest) {
        uint64_t behind = newest - self->settled - 1;
        settle_oldest(self, behind <= ARRIVAL_BITS && (arrivals >> behind & 1));
    }
    skip_unawaited(self);
    self->acknowledged_at = now;
    self->probe_pause = FIRST_PROBE_PAUSE;
    if (self->is_usable) {
        sinew_congestion_adjust(congestion, now);
        if (congestion->loss > UNUSABLE_LOSS) {
            fall_back(self);
        }
    } else if (congestion->loss < USABLE_LOSS) {
        self->is_usable = true;
        self->size_probe_at = now;
        self->size_pause = FIRST_SIZE_PAUSE;
        sinew_congestion_restart_period(congestion, now);
    }
}

/* ---- Sending ---- */

/* plain has its kind and its body. */
static void transmit(sinew_datagrams *self, uint8_t *plain, size_t size, const sinew_route *to,
                     sent_datagram note)
{
    put_word(plain + NEWEST_AT, (uint32_t)self->newest);
    put_word(plain + ARRIVALS_AT, self->arrivals);
    plain[DELAY_AT] = (uint8_t)fmin(fmax(note.at - self->heard_at, 0) * 1e3, UINT8_MAX);
    put_word(plain + PROGRESS_AT, self->progress);
    self->ack_due = HUGE_VAL;
    self->unacknowledged = 0;

    if (self->numbered - self->settled == MOST_IN_FLIGHT) {
        settle_oldest(self, false);
    }
    if (plain[KIND_AT] != ACKNOWLEDGEMENT) {
        note.size = (uint16_t)(size + WRAPPING);
        self->elicited_at = note.at;
        sinew_congestion_spend(&self->congestion, note.size, note.at);
    }
    *sent_as(self, ++self->numbered) = note;
    skip_unawaited(self);

    uint8_t datagram[SINEW_LARGEST_DATAGRAM], *record = datagram + SINEW_DATAGRAM_ID_BYTES;
    memcpy(datagram, self->keys.id, SINEW_DATAGRAM_ID_BYTES);
    if (SINEW_WITH_TLS && sinew_dtls_seal(self->dtls, plain, size, record) == self->numbered) {
        self->calls.transmit(self->calls.context, to, datagram, size + WRAPPING);
    }
}

/* One without a message, padded to size bytes in all. */
static void send_bare(sinew_datagrams *self, datagram_kind kind, size_t size, const sinew_route *to,
                      double now)
{
    uint8_t plain[SINEW_LARGEST_DATAGRAM - WRAPPING];
    memset(plain, 0, size - WRAPPING);
    plain[KIND_AT] = (uint8_t)kind;
    if (self->is_client || to == &self->candidate) {
        memcpy(plain + BODY_AT, self->token, TOKEN_BYTES);
    }
    transmit(self, plain, size - WRAPPING, to, (sent_datagram){now});
}

bool sinew_datagrams_are_usable(const sinew_datagrams *self)
{
    return self && self->is_usable;
}

size_t sinew_datagrams_room(const sinew_datagrams *self)
{
    return self->largest - SINEW_DATAGRAM_OVERHEAD;
}

const sinew_congestion *sinew_datagrams_congestion(const sinew_datagrams *self)
{
    return &self->congestion;
}

void sinew_datagrams_send(sinew_datagrams *self, const uint8_t *message, size_t size, uint64_t tag,
                          double now)
{
    size_t room = sinew_datagrams_room(self), last = size > 0 ? (size - 1) / room : 0;
    for (size_t index = 0; index <= last; index++) {
        size_t length = index < last ? room : size - last * room;
        uint8_t plain[SINEW_LARGEST_DATAGRAM - WRAPPING];
        plain[KIND_AT] = PIECE;
        plain[BODY_AT] = (uint8_t)(index << 1 | (index < last));
        memcpy(plain + BODY_AT + 1, message + index * room, length);
        transmit(self, plain, BODY_AT + 1 + length, &self->route,
                 (sent_datagram){now, tag, .ends_message = index == last});
    }
}

static double usual_wait(const sinew_datagrams *self)
{
    return self->congestion.round_trip + 4 * self->congestion.deviation;
}

double sinew_datagrams_timeout(const sinew_datagrams *self)
{
    return usual_wait(self) + OVERDUE_SECONDS;
}

/* ---- Addresses ---- */

static bool is_same_route(const sinew_route *a, const sinew_route *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

static bool is_challenge(const uint8_t *token)
{
    return token && memcmp(token, (uint8_t[TOKEN_BYTES]){0}, TOKEN_BYTES) != 0;
}

/* Anyone who holds the key can write another's address on a datagram. So a new address gets only a
 * challenge, no longer than what it sent, until that has come back from there. */
static void check_route(sinew_datagrams *self, const sinew_route *from, const uint8_t *token,
                        size_t size, double now)
{
    bool is_candidate = is_challenge(self->token) && is_same_route(from, &self->candidate);
    if (is_candidate && token && memcmp(token, self->token, TOKEN_BYTES) == 0) {
        fall_back(self);
        self->settled = self->numbered;
        self->route = *from;
        memset(self->token, 0, TOKEN_BYTES);
        begin_path(self, now);
    } else if (size >= BARE_DATAGRAM &&
               (is_candidate || (SINEW_WITH_TLS && sinew_dtls_random(self->token, TOKEN_BYTES)))) {
        self->candidate = *from;
        send_bare(self, ACKNOWLEDGEMENT, BARE_DATAGRAM, &self->candidate, now);
    }
}

static void answer_challenge(sinew_datagrams *self, const uint8_t *token, double now)
{
    bool has_moved = is_challenge(self->token) && memcmp(token, self->token, TOKEN_BYTES) != 0;
    self->moved_at = has_moved ? now : self->moved_at;
    memcpy(self->token, token, TOKEN_BYTES);
    send_bare(self, PROBE, BARE_DATAGRAM, &self->route, now);
}

/* ---- Receiving ---- */

static bool insert_piece(assembly *self, unsigned index, sinew_datagram_message piece)
{
    size_t before = 0, held = sinew_bytes_size(&self->bytes);
    if (held + piece.size > SINEW_LARGEST_DATAGRAM_MESSAGE ||
        !sinew_bytes_append(&self->bytes, piece.data, piece.size)) {
        return false;
    }
    for (unsigned i = 0; i < index; i++) {
        before += self->sizes[i];
    }
    if (before < held) {
        uint8_t *place = self->bytes.data + self->bytes.start + before;
        memmove(place + piece.size, place, held - before);
        memcpy(place, piece.data, piece.size);
    }
    self->sizes[index] = (uint16_t)piece.size;
    self->taken++;
    return true;
}

/* A message's pieces leave together, so the least jitter may reorder them. False if a newer message
 * has overtaken it or there is no room for it, so that it must not be acknowledged. */
static bool take_piece(sinew_datagrams *self, uint64_t number, size_t size,
                       sinew_datagram_message *message)
{
    assembly *pieces = &self->pieces;
    unsigned index = self->plain[BODY_AT] >> 1, has_more = self->plain[BODY_AT] & 1;
    sinew_datagram_message piece = {self->plain + BODY_AT + 1, size - SINEW_DATAGRAM_OVERHEAD};
    if (number < pieces->first + index) {
        return false;
    }
    if (number - index > pieces->first || pieces->taken == 0) {
        sinew_bytes_consume(&pieces->bytes, sinew_bytes_size(&pieces->bytes));
        *pieces = (assembly){number - index, pieces->bytes};
    }
    if (index == 0 && !has_more) {
        *message = piece;
        pieces->first++;
        pieces->taken = 0;
        return true;
    }
    if (!insert_piece(pieces, index, piece)) {
        return false;
    }
    /* DTLS lets none through twice, so the counts meet only when there is no gap. */
    unsigned implied = index + 1 + has_more;
    pieces->least_count = implied > pieces->least_count ? implied : pieces->least_count;
    if (pieces->taken == pieces->least_count && sinew_bytes_size(&pieces->bytes) > 0) {
        *message = (sinew_datagram_message){sinew_bytes_front(&pieces->bytes),
                                            sinew_bytes_size(&pieces->bytes)};
        pieces->first += pieces->taken;
        pieces->taken = 0;
    }
    return true;
}

static void note_arrival(sinew_datagrams *self, uint64_t number, datagram_kind kind, double now)
{
    uint64_t gap = number - self->newest;
    self->arrivals =
        gap <= ARRIVAL_BITS ? (uint32_t)(((uint64_t)self->arrivals << 1 | 1) << (gap - 1)) : 0;
    self->newest = number;
    self->heard_at = now;
    self->had_piece = kind == PIECE;
    self->peer_progress = get_word(self->plain + PROGRESS_AT);
    if (kind != ACKNOWLEDGEMENT) {
        self->unacknowledged++;
        self->ack_due = fmin(self->ack_due, kind == PROBE ? now : now + ACK_DELAY);
    }
}

/* Gives its number, or 0. All that is cheap to check comes before the cipher. */
static uint64_t open_datagram(sinew_datagrams *self, const uint8_t *data, size_t size)
{
    if (!SINEW_WITH_TLS || !self->is_keyed || size < SINEW_SMALLEST_DATAGRAM ||
        size > SINEW_LARGEST_DATAGRAM || memcmp(data, self->keys.id, sizeof self->keys.id) != 0) {
        return 0;
    }
    const uint8_t *record = data + SINEW_DATAGRAM_ID_BYTES;
    uint64_t number = sinew_dtls_peek(record, size - SINEW_DATAGRAM_ID_BYTES);
    if (number == 0 || number == self->newest || number < self->pieces.first ||
        number + ARRIVAL_BITS < self->newest ||
        !sinew_dtls_open(self->dtls, record, size - SINEW_DATAGRAM_ID_BYTES, self->plain)) {
        return 0;
    }
    uint8_t kind = self->plain[KIND_AT];
    bool is_bare = kind < PIECE && size >= BARE_DATAGRAM;
    return kind == PIECE || (is_bare && number > self->newest) ? number : 0;
}

bool sinew_datagrams_receive(sinew_datagrams *self, const uint8_t *data, size_t size,
                             const sinew_route *from, double now, sinew_datagram_message *message)
{
    *message = (sinew_datagram_message){0};
    uint64_t number = open_datagram(self, data, size);
    datagram_kind kind = (datagram_kind)self->plain[KIND_AT];
    if (number == 0 || (kind == PIECE && !take_piece(self, number, size, message))) {
        return false;
    }
    if (number < self->newest) {
        /* All else that it says is out of date. */
        self->arrivals |= 1U << (self->newest - 1 - number);
        return true;
    }
    note_arrival(self, number, kind, now);
    take_acknowledgement(self, self->plain, now);
    const uint8_t *token = kind == PIECE ? NULL : self->plain + BODY_AT;
    if (self->is_client && is_challenge(token)) {
        answer_challenge(self, token, now);
    } else if (!self->is_client && !(self->has_route && is_same_route(from, &self->route))) {
        check_route(self, from, token, size, now);
    }
    if (self->unacknowledged >= MOST_UNACKNOWLEDGED && self->has_route) {
        send_bare(self, ACKNOWLEDGEMENT, BARE_DATAGRAM, &self->route, now);
    }
    return true;
}

void sinew_datagrams_set_progress(sinew_datagrams *self, uint64_t count, double now)
{
    if (self->is_usable && self->progress != (uint32_t)count) {
        self->ack_due = fmin(self->ack_due, now + ACK_DELAY);
    }
    self->progress = (uint32_t)count;
}

uint64_t sinew_datagrams_peer_progress(const sinew_datagrams *self, uint64_t most)
{
    return self->newest > 0 ? widen(self->peer_progress, most) : 0;
}

double sinew_datagrams_heard_at(const sinew_datagrams *self)
{
    return self->heard_at;
}

double sinew_datagrams_moved_at(const sinew_datagrams *self)
{
    return self->moved_at;
}

/* ---- Time ---- */

/* From when an acknowledgement could have been expected. Those that do come show that the path is
 * alive, however long its queue has grown. */
static double silent_since(const sinew_datagrams *self)
{
    return self->settled == self->numbered
               ? HUGE_VAL
               : fmax(sent_as(self, self->settled + 1)->at + usual_wait(self),
                      self->acknowledged_at);
}

static double probe_due(const sinew_datagrams *self)
{
    double soonest = self->elicited_at + self->probe_pause;
    if (!self->is_usable) {
        return soonest;
    }
    double idle = self->is_client
                      ? self->heard_at + (self->had_piece ? BROKEN_OFF_SECONDS : IDLE_SECONDS)
                      : HUGE_VAL;
    return fmax(soonest,
                self->settled == self->numbered ? idle : silent_since(self) + OVERDUE_SECONDS);
}

static double give_up_due(const sinew_datagrams *self)
{
    return self->is_usable ? silent_since(self) + GIVE_UP_SECONDS : HUGE_VAL;
}

static double size_probe_due(const sinew_datagrams *self)
{
    return self->is_usable && self->largest < SINEW_LARGEST_DATAGRAM ? self->size_probe_at
                                                                     : HUGE_VAL;
}

void sinew_datagrams_run_timers(sinew_datagrams *self, double now)
{
    if (!self->has_route) {
        return;
    }
    if (now >= give_up_due(self)) {
        fall_back(self);
    }
    if (now >= size_probe_due(self)) {
        send_bare(self, PROBE, SINEW_LARGEST_DATAGRAM, &self->route, now);
        self->size_probe_at = now + self->size_pause;
        self->size_pause = fmin(2 * self->size_pause, LAST_SIZE_PAUSE);
    }
    if (now >= probe_due(self)) {
        send_bare(self, PROBE, BARE_DATAGRAM, &self->route, now);
        self->probe_pause = fmin(self->probe_pause * PROBE_BACKOFF, LAST_PROBE_PAUSE);
    }
    if (now >= self->ack_due) {
        send_bare(self, ACKNOWLEDGEMENT, BARE_DATAGRAM, &self->route, now);
    }
}

double sinew_datagrams_due(const sinew_datagrams *self)
{
    return self->has_route ? fmin(fmin(self->ack_due, probe_due(self)),
                                  fmin(give_up_due(self), size_probe_due(self)))
                           : HUGE_VAL;
}
