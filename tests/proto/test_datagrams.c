/* The two ends of a link, joined by simulated paths. */
#include "check.h"
#include "link/link.h"
#include "simulated_path.h"

#include <math.h>

enum { MOST_MESSAGES = 20000, UNTOLD = 0, ARRIVED, LOST };

static const double STEP = 0.001;

typedef struct end {
    struct pair *pair;
    sinew_datagrams *link;
    simulated_path out;
    size_t size, each_tick; /* What it sends while it may. */
    uint32_t sent, newest_taken, newest_told;
    size_t taken_count, taken_bytes, fallbacks;
    bool was_usable;
    double worst_delay;
    double sent_at[MOST_MESSAGES];
    uint8_t was_taken[MOST_MESSAGES], fates[MOST_MESSAGES];
} end;

typedef struct pair {
    allocation_count allocations;
    sinew_tls_context *context;
    double now;
    unsigned steps;
    sinew_route address; /* The client's. */
    size_t bytes_astray; /* That the server has sent to any other. */
    end client, server;
} pair;

static const sinew_datagram_keys keys = {{1, 2, 3, 4, 5, 6, 7, 8}, {9, 8, 7}};

static void transmit(void *context, const sinew_route *to, const uint8_t *data, size_t size)
{
    end *self = context;
    pair *p = self->pair;
    if (self == &p->server && memcmp(to, &p->address, sizeof *to) != 0) {
        p->bytes_astray += size;
    } else {
        path_send(&self->out, &p->address, data, size, p->now);
    }
}

static void settle(void *context, uint64_t tag, bool has_arrived)
{
    end *self = context;
    assert_int_equal(tag, ++self->newest_told);
    assert_true(!has_arrived || self->was_taken[tag]);
    self->fates[tag] = has_arrived ? ARRIVED : LOST;
}

static void open_end(pair *p, end *self, const sinew_datagram_keys *own)
{
    self->pair = p;
    self->out.seed = self == &p->client ? 1 : 2;
    self->out.delay = 0.025;
    self->link = present(sinew_datagrams_create(counting_allocator(&p->allocations), p->context,
                                                own, self == &p->client,
                                                (sinew_datagram_calls){transmit, settle, self}));
}

static bool shake_hands(pair *p)
{
    sinew_bytes flights[2] = {0};
    bool is_well = true;
    for (int i = 0; i < 5 && is_well; i++) {
        sinew_bytes *in = &flights[i % 2];
        is_well = sinew_datagrams_shake((i % 2 ? &p->server : &p->client)->link, in->data, in->end,
                                        &flights[1 - i % 2], p->now);
        sinew_bytes_free(in);
    }
    sinew_bytes_free(&flights[0]);
    sinew_bytes_free(&flights[1]);
    return is_well;
}

/* Each byte follows from the message's number. */
static void fill(uint8_t *message, size_t size, uint32_t number)
{
    for (size_t i = 0; i < size; i++) {
        message[i] = (uint8_t)(i * 7 + number);
    }
    memcpy(message, &number, sizeof number);
}

static void send_one(end *self, size_t size)
{
    uint8_t message[SINEW_LARGEST_DATAGRAM_MESSAGE];
    assert_true(++self->sent < MOST_MESSAGES);
    fill(message, size, self->sent);
    self->sent_at[self->sent] = self->pair->now;
    sinew_datagrams_send(self->link, message, size, self->sent, self->pair->now);
}

static bool deliver(end *from, end *to, const simulated_datagram *datagram)
{
    sinew_datagram_message message;
    bool is_taken = sinew_datagrams_receive(to->link, datagram->data, datagram->size,
                                            &datagram->route, to->pair->now, &message);
    if (message.data) {
        uint32_t number;
        uint8_t wanted[SINEW_LARGEST_DATAGRAM_MESSAGE];
        memcpy(&number, message.data, sizeof number);
        assert_true(number > from->newest_taken && number <= from->sent);
        assert_int_equal(message.size, from->size);
        fill(wanted, message.size, number);
        assert_true(memcmp(message.data, wanted, message.size) == 0);
        from->newest_taken = number;
        from->was_taken[number] = true;
        from->taken_count++;
        from->taken_bytes += message.size;
        from->worst_delay = fmax(from->worst_delay, to->pair->now - from->sent_at[number]);
    }
    return is_taken;
}

static void step_end(end *self, end *peer)
{
    pair *p = self->pair;
    for (simulated_datagram datagram; path_receive(&peer->out, p->now, &datagram);) {
        deliver(peer, self, &datagram);
    }
    for (size_t i = 0; p->steps % 16 == 0 && i < self->each_tick; i++) {
        if (sinew_datagrams_are_usable(self->link) &&
            sinew_congestion_has_credit(sinew_datagrams_congestion(self->link), p->now)) {
            send_one(self, self->size);
        }
    }
    if (p->now >= sinew_datagrams_due(self->link)) {
        sinew_datagrams_run_timers(self->link, p->now);
        assert_true(sinew_datagrams_due(self->link) > p->now);
    }
    self->fallbacks += self->was_usable && !sinew_datagrams_are_usable(self->link);
    self->was_usable = sinew_datagrams_are_usable(self->link);
}

static void run(pair *p, double seconds)
{
    for (long left = lround(seconds / STEP); left > 0; left--) {
        p->now += STEP;
        p->steps++;
        step_end(&p->client, &p->server);
        step_end(&p->server, &p->client);
    }
}

/* The seconds until both ends are so. */
static double time_until(pair *p, bool is_usable)
{
    double began = p->now;
    while ((p->client.was_usable != is_usable || p->server.was_usable != is_usable) &&
           p->now < began + 20) {
        run(p, STEP);
    }
    return p->now - began;
}

static void stream(end *self, size_t each_tick, size_t size)
{
    self->each_tick = each_tick;
    self->size = size;
}

/* Bytes a second that arrive. */
static double measure(end *self, double seconds)
{
    self->taken_bytes = self->out.bytes = 0;
    self->worst_delay = 0;
    run(self->pair, seconds);
    return (double)self->taken_bytes / seconds;
}

static int set_up_apart(void **state)
{
    pair *p = *state = present(calloc(1, sizeof *p));
    p->context = present(sinew_datagrams_prepare());
    p->now = 100;
    p->address.bytes[0] = 1;
    open_end(p, &p->client, &keys);
    return 0;
}

static int set_up(void **state)
{
    set_up_apart(state);
    pair *p = *state;
    open_end(p, &p->server, &keys);
    assert_true(shake_hands(p));
    assert_true(time_until(p, true) < 0.15);
    run(p, 0.2);
    return 0;
}

static int tear_down(void **state)
{
    pair *p = *state;
    sinew_datagrams_destroy(p->client.link);
    sinew_datagrams_destroy(p->server.link);
    path_free(&p->client.out);
    path_free(&p->server.out);
    sinew_link_forget(p->context);
    assert_int_equal(p->allocations.held, 0);
    free(p);
    return 0;
}

/* ---- Messages ---- */

static void another_key_fails_the_handshake(void **state)
{
    pair *p = *state;
    sinew_datagram_keys other = keys;
    other.key[31] ^= 1;
    open_end(p, &p->server, &other);
    shake_hands(p);
    run(p, 1);
    assert_false(p->client.was_usable || p->server.was_usable);
    assert_int_equal(p->client.out.datagrams + p->server.out.datagrams, 0);
}

static void a_message_of_any_size_arrives_whole(void **state)
{
    pair *p = *state;
    size_t room = sinew_datagrams_room(p->server.link);
    assert_int_equal(room, 1140);
    const size_t sizes[] = {4, room - 1, room, room + 1, 2 * room, SINEW_LARGEST_DATAGRAM_MESSAGE};
    for (size_t i = 0; i < SINEW_COUNT(sizes); i++) {
        size_t before = p->server.out.bytes;
        send_one(&p->server, p->server.size = sizes[i]);
        assert_int_equal(p->server.out.bytes - before,
                         sizes[i] + (sizes[i] + room - 1) / room * 60);
        run(p, 0.1);
        assert_int_equal(p->server.fates[i + 1], ARRIVED);
    }
}

/* deliver() and settle() check that none is changed, doubled, late or wrongly said to have come. */
static void each_fate_is_told_over_a_bad_path(void **state)
{
    pair *p = *state;
    end *ends[] = {&p->client, &p->server};
    for (size_t i = 0; i < 2; i++) {
        ends[i]->out.loss = 0.1;
        ends[i]->out.doubling = 0.2;
        stream(ends[i], 1, i ? 1500 : 100);
    }
    p->client.out.jitter = 0.025;
    run(p, 10);
    p->client.each_tick = p->server.each_tick = 0;
    run(p, 1);
    for (size_t i = 0; i < 2; i++) {
        size_t arrived = 0;
        for (size_t tag = 1; tag <= ends[i]->sent; tag++) {
            arrived += ends[i]->fates[tag] == ARRIVED;
        }
        assert_int_equal(ends[i]->newest_told, ends[i]->sent);
        assert_in_range(ends[i]->taken_count, 450, 600);
        assert_in_range(arrived, ends[i]->taken_count - 10, ends[i]->taken_count);
    }
}

static void jitter_among_its_pieces_loses_no_message(void **state)
{
    pair *p = *state;
    p->server.out.jitter = 0.005;
    p->server.out.doubling = 0.2;
    stream(&p->server, 1, 5000);
    run(p, 3);
    assert_true(measure(&p->server, 3) > 0.98 * 5000 / 0.016);
}

/* A server, and a bare DTLS end through which a test numbers pieces as it likes. */
static sinew_tls *face_a_false_client(pair *p)
{
    open_end(p, &p->server, &keys);
    sinew_tls *client = present(sinew_dtls_create(p->context, true, keys.key));
    sinew_bytes up = {0}, down = {0};
    for (bool is_done = false; !is_done;) {
        up.end = 0;
        assert_true(sinew_dtls_shake(client, down.data, down.end, &up, &is_done));
        down.end = 0;
        assert_true(is_done || sinew_datagrams_shake(p->server.link, up.data, up.end, &down, 0));
    }
    sinew_bytes_free(&up);
    sinew_bytes_free(&down);
    return client;
}

static void pieces_make_a_message_only_without_a_gap(void **state)
{
    enum { PIECES = 5, PIECE = 2, NUMBERING_AT = 14 };
    static const struct {
        uint8_t numberings[PIECES];
        const char *arrivals, *message; /* Each piece holds the digit of its place. */
    } cases[] = {
        {{1, 3, 5, 7, 8}, "4130132", "01234"}, /* Out of order, and two of them twice. */
        {{1, 3, 4, 7, 9}, "042", ""},          /* One lies beyond the last. */
        {{1, 3, 4, 7, 8}, "402", ""},          /* Two are the last. */
        {{1, 2, 1, 2, 0}, "02134", "234"},     /* A later message has begun. */
        {{255, 254, 0}, "0122", "2"},          /* They begin before the last message's end. */
    };
    pair *p = *state;
    sinew_tls *client = face_a_false_client(p);
    for (size_t i = 0; i < SINEW_COUNT(cases); i++) {
        uint8_t sealed[PIECES][SINEW_DATAGRAM_OVERHEAD + 1];
        for (size_t k = 0; k < PIECES; k++) {
            uint8_t plain[] = {PIECE, [NUMBERING_AT] = cases[i].numberings[k], (uint8_t)('0' + k)};
            memcpy(sealed[k], keys.id, sizeof keys.id);
            assert_true(sinew_dtls_seal(client, plain, sizeof plain, sealed[k] + sizeof keys.id));
        }
        char taken[4 * PIECES] = "";
        for (const char *at = cases[i].arrivals; *at; at++) {
            sinew_datagram_message message;
            sinew_datagrams_receive(p->server.link, sealed[*at - '0'], sizeof *sealed, &p->address,
                                    p->now, &message);
            strncat(taken, message.data ? (const char *)message.data : "", message.size);
        }
        assert_string_equal(taken, cases[i].message);
    }
    sinew_tls_destroy(client);
}

static void spoiled_datagrams_change_nothing(void **state)
{
    pair *p = *state;
    end *client = &p->client;
    simulated_datagram older, good, bad;
    send_one(client, client->size = 40);
    send_one(client, 40);
    assert_true(path_receive(&client->out, HUGE_VAL, &older));
    assert_true(path_receive(&client->out, HUGE_VAL, &good));
    good.route.bytes[0] = 2; /* So that one that passed would be answered at once. */
    double due = sinew_datagrams_due(p->server.link);
    for (size_t bit = 0; bit < 8 * good.size; bit++) {
        bad = good;
        bad.data[bit / 8] ^= (uint8_t)(1 << bit % 8);
        assert_false(deliver(client, &p->server, &bad));
    }
    /* Cut or padded, with the record's length as it was and made to match. */
    uint8_t long_one[2 * SINEW_LARGEST_DATAGRAM] = {0};
    for (size_t i = 0; i < 2 * sizeof long_one; i++) {
        size_t size = i / 2;
        memcpy(long_one, good.data, good.size);
        if (i % 2) {
            long_one[19] = (uint8_t)((size - 21) >> 8);
            long_one[20] = (uint8_t)(size - 21);
        }
        sinew_datagram_message message;
        assert_true(size == good.size || !sinew_datagrams_receive(p->server.link, long_one, size,
                                                                  &good.route, p->now, &message));
    }
    assert_false(deliver(client, client, &good)); /* Sent back to its sender. */
    assert_int_equal(p->bytes_astray, 0);
    assert_true(sinew_datagrams_due(p->server.link) == due);

    good.route = p->address;
    assert_true(deliver(client, &p->server, &good));
    assert_false(deliver(client, &p->server, &good));
    assert_false(deliver(client, &p->server, &older));
    assert_int_equal(client->taken_count, 1);
}

/* ---- Falling back ---- */

static void either_direction_blocked_is_noticed_soon_and_so_is_its_return(void **state)
{
    pair *p = *state;
    stream(&p->client, 1, 100);
    stream(&p->server, 1, 500);
    simulated_path *paths[] = {&p->client.out, &p->server.out};
    for (size_t i = 0; i < 2; i++) {
        run(p, 1);
        paths[i]->loss = 1;
        assert_true(time_until(p, false) < 0.2); /* The round trip is 0.05. */
        assert_int_equal(p->server.newest_told, p->server.sent);
        run(p, 5);
        size_t before = paths[i]->datagrams;
        run(p, 10);
        assert_in_range(paths[i]->datagrams - before, 19, 42); /* Probes, and their answers. */
        paths[i]->loss = 0;
        assert_true(time_until(p, true) < 1.2);
    }
}

static void a_fifth_lost_neither_stops_nor_slows_them(void **state)
{
    pair *p = *state;
    p->client.out.loss = p->server.out.loss = 0.2;
    stream(&p->server, 1, 500);
    assert_true(measure(&p->server, 30) > 0.77 * 500 / 0.016);
}

static void a_path_that_loses_most_is_left_to_the_stream(void **state)
{
    pair *p = *state;
    p->server.out.loss = 0.85;
    stream(&p->server, 4, 500);
    run(p, 2);
    uint32_t before = p->server.sent;
    run(p, 10);
    assert_int_equal(p->server.sent, before);
}

static void they_shrink_to_fit_a_narrow_path_and_grow_again(void **state)
{
    pair *p = *state;
    stream(&p->server, 1, 1000);
    p->server.out.largest = 900;
    run(p, 0.6);
    assert_int_equal(sinew_datagrams_room(p->server.link), 488);
    assert_int_equal(sinew_datagrams_room(p->client.link), 1140);
    assert_true(measure(&p->server, 2) > 0.95 * 1000 / 0.016);
    p->server.out.largest = 0;
    run(p, 5);
    assert_int_equal(sinew_datagrams_room(p->server.link), 1140);
}

/* ---- Rate ---- */

static void they_slow_down_to_a_full_link_and_keep_its_queue_short(void **state)
{
    pair *p = *state;
    p->server.out.rate = 50e3;
    p->server.out.queue = 2;
    stream(&p->server, 5, 1000);
    run(p, 4);
    assert_true(measure(&p->server, 10) > 38e3);
    assert_true(p->server.worst_delay < 0.2);
    p->server.out.rate = 0;
    run(p, 2);
    assert_true(measure(&p->server, 1) > 300e3);
}

static void they_slow_down_to_a_link_that_has_no_queue(void **state)
{
    pair *p = *state;
    p->server.out.rate = 50e3;
    p->server.out.queue = 0.01;
    stream(&p->server, 10, 400);
    run(p, 3);
    assert_true(measure(&p->server, 10) > 25e3);
    assert_true((double)p->server.out.bytes < 10 * 1.5 * 50e3);
}

static void a_longer_route_is_not_taken_for_a_full_link(void **state)
{
    pair *p = *state;
    stream(&p->server, 1, 1000);
    run(p, 1);
    p->server.out.delay += 0.06;
    run(p, 3);
    assert_true(measure(&p->server, 2) > 0.95 * 1000 / 0.016);
}

/* ---- Addresses ---- */

static void they_follow_a_client_to_a_new_address(void **state)
{
    pair *p = *state;
    stream(&p->server, 1, 500);
    run(p, 1);
    assert_true(sinew_datagrams_moved_at(p->client.link) == 0);
    p->address.bytes[0] = 2;
    run(p, 0.5);
    p->bytes_astray = 0;
    assert_true(measure(&p->server, 1) > 0.95 * 500 / 0.016);
    assert_int_equal(p->bytes_astray, 0);
    assert_true(sinew_datagrams_moved_at(p->client.link) > 0);
}

static void an_address_that_does_not_answer_gets_no_more_than_it_sent(void **state)
{
    pair *p = *state;
    stream(&p->server, 1, 1000);
    stream(&p->client, 1, 4);
    for (size_t size = 4; size < 40; size++) {
        run(p, 0.1);
        /* The client holds the key, and writes another's address on some of its datagrams. */
        send_one(&p->client, p->client.size);
        simulated_datagram spoofed;
        p->bytes_astray = 0;
        size_t sent = 0;
        while (path_receive(&p->client.out, HUGE_VAL, &spoofed)) {
            spoofed.route.bytes[0] = 9;
            sent += deliver(&p->client, &p->server, &spoofed) ? spoofed.size : 0;
            assert_true(p->bytes_astray <= sent);
        }
        p->client.size = size;
    }
    p->bytes_astray = 0;
    assert_true(measure(&p->server, 1) > 0.95 * 1000 / 0.016);
    assert_int_equal(p->bytes_astray, 0);
}

#define PAIR_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(another_key_fails_the_handshake, set_up_apart, tear_down),
        PAIR_TEST(a_message_of_any_size_arrives_whole),
        PAIR_TEST(each_fate_is_told_over_a_bad_path),
        PAIR_TEST(jitter_among_its_pieces_loses_no_message),
        cmocka_unit_test_setup_teardown(pieces_make_a_message_only_without_a_gap, set_up_apart,
                                        tear_down),
        PAIR_TEST(spoiled_datagrams_change_nothing),
        PAIR_TEST(either_direction_blocked_is_noticed_soon_and_so_is_its_return),
        PAIR_TEST(a_fifth_lost_neither_stops_nor_slows_them),
        PAIR_TEST(a_path_that_loses_most_is_left_to_the_stream),
        PAIR_TEST(they_shrink_to_fit_a_narrow_path_and_grow_again),
        PAIR_TEST(they_slow_down_to_a_full_link_and_keep_its_queue_short),
        PAIR_TEST(they_slow_down_to_a_link_that_has_no_queue),
        PAIR_TEST(a_longer_route_is_not_taken_for_a_full_link),
        PAIR_TEST(they_follow_a_client_to_a_new_address),
        PAIR_TEST(an_address_that_does_not_answer_gets_no_more_than_it_sent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
