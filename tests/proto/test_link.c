#include "check.h"
#include "link/framing.h"
#include "link/url.h"

static void prefixes_are_protobuf_varints(void **state)
{
    (void)state;
    static const struct {
        size_t size, length;
        uint8_t prefix[3];
    } cases[] = {{0, 1, {0}},
                 {127, 1, {0x7f}},
                 {128, 2, {0x80, 0x01}},
                 {300, 2, {0xac, 0x02}},
                 {16384, 3, {0x80, 0x80, 0x01}}};
    for (size_t i = 0; i < SINEW_COUNT(cases); i++) {
        sinew_bytes stream = {0};
        assert_non_null(sinew_framing_add(&stream, cases[i].size));
        assert_int_equal(sinew_bytes_size(&stream), cases[i].length + cases[i].size);
        assert_memory_equal(stream.data, cases[i].prefix, cases[i].length);
        sinew_bytes_free(&stream);
    }
}

static const size_t sizes[] = {0, 1, 127, 128, 0, 300};

/* Message n is made of the byte n. */
static void take_messages(sinew_bytes *input, size_t *taken)
{
    sinew_framed message;
    while (sinew_framing_peek(input, 300, &message, NULL) == SINEW_OK && message.data) {
        assert_in_range(*taken, 0, SINEW_COUNT(sizes) - 1);
        assert_int_equal(message.size, sizes[*taken]);
        for (size_t i = 0; i < message.size; i++) {
            assert_int_equal(message.data[i], *taken);
        }
        sinew_bytes_consume(input, message.span);
        ++*taken;
    }
}

static void messages_survive_reads_of_every_size(void **state)
{
    (void)state;
    sinew_bytes stream = {0};
    for (size_t i = 0; i < SINEW_COUNT(sizes); i++) {
        memset(present(sinew_framing_add(&stream, sizes[i])), (int)i, sizes[i]);
    }
    for (size_t piece = 1; piece <= stream.end; piece++) {
        sinew_bytes input = {0};
        size_t taken = 0;
        for (size_t at = 0; at < stream.end; at += piece) {
            size_t size = stream.end - at < piece ? stream.end - at : piece;
            assert_true(sinew_bytes_append(&input, stream.data + at, size));
            take_messages(&input, &taken);
        }
        assert_int_equal(taken, SINEW_COUNT(sizes));
        assert_int_equal(sinew_bytes_size(&input), 0);
        sinew_bytes_free(&input);
    }
    sinew_bytes_free(&stream);
}

static sinew_error peek_at(const char *bytes, size_t limit)
{
    sinew_bytes input = {0};
    sinew_framed message;
    sinew_error error = {SINEW_OK};
    assert_true(sinew_bytes_append(&input, bytes, strlen(bytes)));
    sinew_framing_peek(&input, limit, &message, &error);
    assert_null(message.data);
    sinew_bytes_free(&input);
    return error;
}

static void a_bad_length_is_refused_before_its_message_comes(void **state)
{
    (void)state;
    assert_int_equal(peek_at("\xac\x02", 300).status, SINEW_OK);
    sinew_error error = peek_at("\xad\x02", 300);
    expect_error(&error, SINEW_LIMIT, "", "301 bytes is over the limit of 300");
    error = peek_at("\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01", 300);
    expect_error(&error, SINEW_LIMIT, "", "18446744073709551615 bytes");
    error = peek_at("\x80\x80\x80\x80\x80\x80\x80\x80\x80\x02", 300);
    expect_error(&error, SINEW_PROTOCOL, "", "varint");
    error = peek_at("\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80", 300);
    expect_error(&error, SINEW_PROTOCOL, "", "varint");
}

static void a_queue_that_never_empties_stays_small(void **state)
{
    (void)state;
    sinew_bytes queue = {0};
    for (uint32_t i = 0; i < 100000; i++) {
        assert_true(sinew_bytes_append(&queue, &i, sizeof i));
        if (i >= 10) {
            uint32_t oldest = i - 10;
            assert_memory_equal(sinew_bytes_front(&queue), &oldest, sizeof oldest);
            sinew_bytes_consume(&queue, sizeof oldest);
        }
    }
    assert_in_range(queue.capacity, 44, 256);
    sinew_bytes_free(&queue);
}

static void urls_are_taken_apart_and_put_back(void **state)
{
    (void)state;
    static const struct {
        const char *text, *host, *path;
        uint16_t port;
    } cases[] = {
        {"tcp://127.0.0.1:7400", "127.0.0.1", "", 7400},
        {"tcp://[::1]:0", "::1", "", 0},
        {"tcp://localhost:65535", "localhost", "", 65535},
        {"unix:///tmp/a b%20:1.sock", "", "/tmp/a b%20:1.sock", 0},
        {"unix://here.sock", "", "here.sock", 0},
    };
    for (size_t i = 0; i < SINEW_COUNT(cases); i++) {
        sinew_url url;
        sinew_error error;
        char text[SINEW_URL_SIZE];
        expect_ok(sinew_url_parse(cases[i].text, &url, &error), &error);
        assert_string_equal(url.host, cases[i].host);
        assert_string_equal(url.path, cases[i].path);
        assert_int_equal(url.port, cases[i].port);
        sinew_url_format(&url, text);
        assert_string_equal(text, cases[i].text);
    }
}

static void a_bad_url_is_refused_with_its_fault(void **state)
{
    (void)state;
    char long_path[SINEW_MAX_SOCKET_PATH + 9] = "unix://";
    memset(long_path + 7, 'a', SINEW_MAX_SOCKET_PATH + 1);
    const char *const cases[][2] = {
        {"", "must be tcp://"},
        {"localhost:7400", "must be tcp://"},
        {"tcp://localhost", "no port"},
        {"tcp://localhost:", "port from 0 to 65535"},
        {"tcp://localhost:65536", "port from 0 to 65535"},
        {"tcp://localhost:-1", "port from 0 to 65535"},
        {"tcp://localhost:18446744073709551617", "port from 0 to 65535"},
        {"tcp://localhost:1/room", "port from 0 to 65535"},
        {"tcp://:7400", "host"},
        {"tcp://::1:7400", "brackets"},
        {"tcp://[::1:7400", "closing bracket"},
        {"ws://[a/b]:7401", "slashes"},
        {"tcp://[[a]:7400", "inner brackets"},
        {"unix://", "no path"},
        {long_path, "too long"},
    };
    for (size_t i = 0; i < SINEW_COUNT(cases); i++) {
        sinew_url url;
        sinew_error error = {SINEW_OK};
        sinew_url_parse(cases[i][0], &url, &error);
        expect_error(&error, SINEW_INVALID, "url", cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(prefixes_are_protobuf_varints),
        cmocka_unit_test(messages_survive_reads_of_every_size),
        cmocka_unit_test(a_bad_length_is_refused_before_its_message_comes),
        cmocka_unit_test(a_queue_that_never_empties_stays_small),
        cmocka_unit_test(urls_are_taken_apart_and_put_back),
        cmocka_unit_test(a_bad_url_is_refused_with_its_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
