#include "check.h"
#include "link/link.h"

/* The status that a request earns when it comes in pieces of that size, or 0. */
static unsigned status_of(const sinew_bytes *request, size_t piece)
{
    sinew_http *http = present(sinew_http_create((sinew_allocator){0}, false));
    sinew_bytes input = {0};
    sinew_status status = SINEW_OK;
    for (size_t at = 0; at < request->end && status == SINEW_OK; at += piece) {
        bool is_whole;
        size_t size = request->end - at < piece ? request->end - at : piece;
        assert_true(sinew_bytes_append(&input, request->data + at, size));
        status = sinew_http_read(http, &input, 1000, &is_whole, NULL);
    }
    unsigned earned = sinew_http_head_of(http)->status;
    sinew_bytes_free(&input);
    sinew_http_destroy(http);
    return earned;
}

static void a_request_earns_the_same_however_it_is_cut(void **state)
{
    (void)state;
    static const struct {
        int length;
        char first, last;
        unsigned status;
    } origins[] = {{9, 'a', 'a', 0},     {9, '\0', 'a', 400}, {9, '\x1b', 'a', 400},
                   {400, 'a', 'a', 431}, {400, 'a', 1, 400},  {2000, 'a', 1, 431}};
    for (size_t i = 0; i < SINEW_COUNT(origins); i++) {
        sinew_bytes request = {0};
        assert_true(sinew_bytes_print(&request, "GET / HTTP/1.1\r\nOrigin: %c%0*d%c\r\n\r\n",
                                      origins[i].first, origins[i].length, 0, origins[i].last));
        assert_int_equal(status_of(&request, request.end), origins[i].status);
        assert_int_equal(status_of(&request, 1), origins[i].status);
        sinew_bytes_free(&request);
    }
}

static void a_server_that_pings_and_never_reads_cannot_fill_a_client(void **state)
{
    (void)state;
    sinew_link link = sinew_link_begin((sinew_allocator){0});
    assert_true(sinew_link_connect(&link, &(sinew_url){SINEW_SCHEME_WS, "localhost", 80}, NULL));
    assert_true(sinew_bytes_print(&link.input,
                                  "HTTP/1.1 101 OK\r\nConnection: upgrade\r\nUpgrade: websocket\r\n"
                                  "Sec-WebSocket-Accept: %s\r\n\r\n",
                                  link.proof));
    const uint8_t ping[127] = {0x89, 125};
    for (size_t sent = 0; sent < 3 << 20; sent += sizeof ping) {
        sinew_framed message;
        sinew_error error;
        assert_true(sinew_bytes_append(&link.input, ping, sizeof ping));
        expect_ok(sinew_link_peek(&link, 100, &message, &error), &error);
    }
    assert_in_range(sinew_bytes_size(&link.output), 1 << 20, (1 << 20) + 2 * sizeof ping);
    sinew_link_free(&link);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_request_earns_the_same_however_it_is_cut),
        cmocka_unit_test(a_server_that_pings_and_never_reads_cannot_fill_a_client),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
