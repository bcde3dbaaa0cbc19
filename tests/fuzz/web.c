/* HTTP and WebSocket. The first byte picks what the rest is: all that a client sends to one kind of
 * port, all that a server sends back, or a URL. A stream is read whole and then in pieces, and must
 * give the same. */

#include "fixtures/fuzz.h"
#include "gateway/files.h"
#include "gateway/http_routes.h"
#include "link/link.h"
#include "support/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The bits of that byte. */
enum { IS_URL = 1, IS_RESPONSE = 2, IS_KEYLESS = 4, IS_ADMIN = 8, IS_STRICT = 16, PIECE_SHIFT = 5 };

enum { FINAL = 0x80, MASKED = 0x80, BINARY = 2, CLOSE = 8, PING = 9, PONG = 10 };

/* The example of RFC 6455. A client's own key is random, so its proof is replaced by this. */
#define KEY "dGhlIHNhbXBsZSBub25jZQ=="
#define PROOF "s3pPLMBiTxaQ9kYGzzhZRbK+xOo="

/* One end of a connection. */
typedef struct reader {
    unsigned mode;
    sinew_link link;
    sinew_http *request; /* Until a server has read it. */
    fuzz_bytes trace;    /* All that it made of the stream. */
    bool has_ended;
    sinew_error end;
} reader;

static size_t limit_of(unsigned mode)
{
    return mode & IS_STRICT ? 256 : 16 << 10;
}

static void note(reader *self, const void *data, size_t size)
{
    fuzz_append(&self->trace, &size, sizeof size);
    fuzz_append(&self->trace, data, size);
}

static void note_text(reader *self, const char *text)
{
    note(self, text, strlen(text));
}

static bool goes_on(reader *self, sinew_status status)
{
    self->has_ended = !fuzz_accepted(status, &self->end);
    if (self->has_ended) {
        note(self, &status, sizeof status);
    }
    return !self->has_ended;
}

static void require_memory(reader *self, bool had_enough)
{
    fuzz_require(had_enough || fuzz_run.starved);
    self->has_ended |= !had_enough;
}

/* ---- A request ---- */

static void require_one_line(const char *text)
{
    for (; *text; text++) {
        fuzz_require(*text == '\t' || ((unsigned char)*text >= ' ' && *text != 0x7f));
    }
}

static void respond(reader *self, unsigned status, const char *words)
{
    sinew_response response = {status, .body = words, .size = strlen(words)};
    sinew_bytes *output = sinew_link_draft(&self->link);
    require_memory(self, sinew_http_respond(&response, output));
    char start[32];
    snprintf(start, sizeof start, "HTTP/1.1 %u ", status);
    fuzz_require(fuzz_run.starved || memcmp(output->data, start, strlen(start)) == 0);
    note_text(self, start);
    self->has_ended = true;
}

/* A page is let in only if it is the server's own, or has been allowed. */
static void check_origin(const sinew_http_head *head, const char *allowed)
{
    const char *origin = head->fields[SINEW_HTTP_ORIGIN], *host = head->fields[SINEW_HTTP_HOST];
    const char *gap = strstr(origin, "://");
    fuzz_require(!*origin || strncasecmp(origin, allowed, strlen(allowed)) == 0 ||
                 (gap && strncasecmp(gap + strlen("://"), host, strcspn(host, ":")) == 0));
}

static void check_path(const char *target)
{
    char path[SINEW_FILE_PATH_SIZE];
    if (sinew_file_path_of(target, path)) {
        fuzz_require(*path && *path != '.' && *path != '/' && !strstr(path, "/.") &&
                     !strstr(path, "//") && !strchr(path, '\\'));
    }
}

static bool has_no_name(const void *context, const char *name, size_t length)
{
    (void)context;
    (void)name;
    (void)length;
    return false;
}

static void route(reader *self, const sinew_http_head *head)
{
    static const sinew_words origins = {{"https://game.example"}, 1};
    bool is_admin = self->mode & IS_ADMIN;
    sinew_site site = {.has_rooms = !is_admin,
                       .has_assets = !is_admin,
                       .has_gauges = is_admin,
                       .is_keyless = self->mode & IS_KEYLESS,
                       .origins = &origins,
                       .is_own_name = has_no_name};
    note_text(self, head->method);
    note_text(self, head->target);
    for (size_t i = 0; i < SINEW_HTTP_FIELDS; i++) {
        require_one_line(head->fields[i]);
        note_text(self, head->fields[i]);
    }
    unsigned status;
    sinew_page page = sinew_http_route(&site, head, &status, &self->end);
    if (page == SINEW_PAGE_NONE) {
        fuzz_require(status >= 400 && !goes_on(self, self->end.status));
        respond(self, status, self->end.message);
    } else if (page == SINEW_PAGE_WEBSOCKET) {
        fuzz_require(site.has_rooms && head->is_1_1 && strcmp(head->method, "GET") == 0);
        check_origin(head, origins.items[0]);
        require_memory(self, sinew_link_upgrade(&self->link, head));
        sinew_bytes_consume(&self->link.output, sinew_bytes_size(&self->link.output));
    } else if (page >= SINEW_PAGE_VIEWER_SETTINGS) {
        fuzz_require(site.has_rooms && status == 200);
        check_path(head->target + 1);
        respond(self, status, "a file");
    } else {
        fuzz_require(site.has_gauges && status == 200);
        respond(self, status, "ok");
    }
}

static void read_request(reader *self)
{
    const sinew_http_head *head = sinew_http_head_of(self->request);
    bool is_whole;
    if (!goes_on(self, sinew_http_read(self->request, &self->link.input, limit_of(self->mode),
                                       &is_whole, &self->end))) {
        respond(self, head->status, self->end.message);
    } else if (is_whole) {
        route(self, head);
        sinew_http_destroy(self->request);
        self->request = NULL;
    }
}

/* ---- Frames ---- */

/* Each message is sent back. */
static void read_frames(reader *self)
{
    size_t limit = limit_of(self->mode);
    sinew_framed message;
    while (!self->has_ended && sinew_link_has_input(&self->link) &&
           goes_on(self, sinew_link_peek(&self->link, limit, &message, &self->end)) &&
           message.data) {
        fuzz_require(message.size <= limit);
        note(self, message.data, message.size);
        require_memory(self, sinew_websocket_send(self->link.websocket, message.data, message.size,
                                                  &self->link.output));
        sinew_link_consume(&self->link, message);
    }
}

/* Takes apart what it wrote, by RFC 6455 alone. Masks are random, so they are taken off. */
static void note_output(reader *self)
{
    const sinew_bytes *output = &self->link.output;
    unsigned opcode = 0;
    for (size_t at = output->start, size; at < output->end; at += size) {
        uint8_t *frame = output->data + at;
        fuzz_require(opcode != CLOSE && output->end - at >= 2);
        opcode = frame[0] ^ FINAL;
        size = frame[1] & 0x7f;
        bool is_masked = frame[1] & MASKED;
        fuzz_require(is_masked == !!(self->mode & IS_RESPONSE));
        fuzz_require(opcode == BINARY ? size <= 126
                                      : (opcode == PONG || opcode == CLOSE) && size <= 125);
        at += (size == 126 ? 4U : 2U) + (is_masked ? 4U : 0U);
        size = size == 126 ? (size_t)frame[2] << 8 | frame[3] : size;
        fuzz_require(at + size <= output->end);
        uint8_t *payload = output->data + at;
        for (size_t i = 0; is_masked && i < size; i++) {
            payload[i] ^= (payload - 4)[i % 4];
        }
        note(self, &opcode, sizeof opcode);
        note(self, payload, size);
    }
    fuzz_require(opcode == CLOSE);
}

/* ---- A stream ---- */

static void begin(reader *self)
{
    if (self->mode & IS_RESPONSE) {
        sinew_url url = {SINEW_SCHEME_WS, "localhost", 7401};
        require_memory(self, sinew_link_connect(&self->link, &url, NULL));
        sinew_bytes_consume(&self->link.output, sinew_bytes_size(&self->link.output));
        memcpy(self->link.proof, PROOF, sizeof PROOF);
    } else {
        self->request = sinew_http_create((sinew_allocator){0}, false);
        require_memory(self, self->request);
    }
}

static fuzz_bytes read_stream(unsigned mode, const uint8_t *data, size_t size, size_t piece)
{
    reader self = {mode, sinew_link_begin((sinew_allocator){0})};
    begin(&self);
    for (size_t at = 0, taken = 0; at < size && !self.has_ended; at += taken) {
        uint8_t *room = sinew_link_room(&self.link, &taken);
        require_memory(&self, room);
        taken = taken < piece ? taken : piece;
        taken = taken < size - at ? taken : size - at;
        if (room) {
            memcpy(room, data + at, taken);
            sinew_link_receive(&self.link, taken);
        }
        if (self.request && !self.has_ended) {
            read_request(&self);
        }
        if (!self.request) {
            read_frames(&self);
        }
    }
    if (self.link.websocket && !self.link.response && !fuzz_run.starved) {
        require_memory(&self, sinew_link_finish(&self.link, self.has_ended ? &self.end : NULL));
        if (!fuzz_run.starved) {
            note_output(&self);
        }
    }
    note_text(&self, "the end");
    sinew_http_destroy(self.request);
    sinew_link_free(&self.link);
    return self.trace;
}

/* ---- URLs ---- */

/* What is accepted prints as a URL that means the same, and makes a request that a server takes. */
static void read_url(const char *text)
{
    sinew_url url, again;
    sinew_error error;
    if (!fuzz_accepted(sinew_url_parse(text, &url, &error), &error)) {
        return;
    }
    char printed[SINEW_URL_SIZE];
    sinew_url_format(&url, printed);
    fuzz_succeeded(sinew_url_parse(printed, &again, &error), &error);
    fuzz_require(url.scheme == again.scheme && url.port == again.port);
    fuzz_require(strcmp(url.host, again.host) == 0 && strcmp(url.path, again.path) == 0);
    if (!sinew_scheme_is_web(url.scheme)) {
        return;
    }
    char proof[SINEW_UPGRADE_PROOF_SIZE];
    sinew_bytes request = {0};
    sinew_http *http = sinew_http_create((sinew_allocator){0}, false);
    bool is_whole;
    if (http && sinew_upgrade_ask(&url, proof, &request)) {
        fuzz_succeeded(sinew_http_read(http, &request, limit_of(0), &is_whole, &error), &error);
        fuzz_require(is_whole && sinew_bytes_size(&request) == 0);
        fuzz_succeeded(sinew_upgrade_check_request(sinew_http_head_of(http), &error), &error);
    }
    sinew_http_destroy(http);
    sinew_bytes_free(&request);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const size_t pieces[] = {1, 1, 2, 3, 5, 17, 64, 1000};
    if (size == 0) {
        return 0;
    }
    if (data[0] & IS_URL) {
        fuzz_bytes text = {0};
        fuzz_append(&text, data + 1, size - 1);
        fuzz_append(&text, "", 1);
        read_url((char *)text.data);
        free(text.data);
        return 0;
    }
    fuzz_bytes whole = read_stream(data[0], data + 1, size - 1, SIZE_MAX);
    fuzz_bytes cut = read_stream(data[0], data + 1, size - 1, pieces[data[0] >> PIECE_SHIFT]);
    fuzz_require(fuzz_run.starved ||
                 (whole.size == cut.size && memcmp(whole.data, cut.data, cut.size) == 0));
    free(whole.data);
    free(cut.data);
    return 0;
}

/* ---- Seeds ---- */

static void add_frame(fuzz_bytes *stream, unsigned first, bool is_masked, size_t size)
{
    uint8_t head[] = {(uint8_t)first,
                      (uint8_t)((is_masked ? MASKED : 0) | (size < 126 ? size : 126)),
                      (uint8_t)(size >> 8), (uint8_t)size};
    fuzz_append(stream, head, size < 126 ? 2 : 4);
    fuzz_append(stream, "mask", is_masked ? 4 : 0);
    for (size_t i = 0; i < size; i++) {
        fuzz_append(stream, &(uint8_t){(uint8_t)i}, 1);
    }
}

static void add_seed(const char *name, unsigned mode, const char *text, bool has_frames)
{
    static const struct {
        unsigned first;
        size_t size;
    } frames[] = {{FINAL | BINARY, 3}, {BINARY, 2},       {FINAL | PING, 4},  {0, 0},
                  {FINAL, 130},        {FINAL | PONG, 0}, {FINAL | BINARY, 0}};
    fuzz_bytes input = {0};
    fuzz_append(&input, &(uint8_t){(uint8_t)mode}, 1);
    fuzz_append(&input, text, strlen(text));
    for (size_t i = 0; has_frames && i < SINEW_COUNT(frames); i++) {
        add_frame(&input, frames[i].first, !(mode & IS_RESPONSE), frames[i].size);
    }
    fuzz_seed(name, FUZZ_SWEPT, input.data, input.size);
    free(input.data);
}

#define UPGRADE                                                                                    \
    "Connection: keep-alive, Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"       \
    "Sec-WebSocket-Key: " KEY "\r\n\r\n"

void fuzz_make_seeds(void)
{
    add_seed("own page", IS_KEYLESS | IS_STRICT,
             "GET / HTTP/1.1\r\nHost: localhost:80\r\nOrigin: http://localhost\r\n" UPGRADE, true);
    add_seed("allowed page", 0,
             "GET /a?b HTTP/1.1\r\nHost: [::1]\r\nOrigin: https://game.example \r\nX:\r\n" UPGRADE,
             true);
    add_seed("metrics", IS_ADMIN, "GET /metrics?x HTTP/1.1\r\nHost: a\r\nAccept: b\r\n\r\n", false);
    add_seed("health", IS_ADMIN, "HEAD /healthz HTTP/1.0\r\n\r\n", false);
    add_seed("response", IS_RESPONSE,
             "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
             "Sec-WebSocket-Accept: " PROOF "\r\n\r\n",
             true);
    add_seed("tcp", IS_URL, "tcp://[::1]:7400", false);
    add_seed("unix", IS_URL, "unix:///run/sinew.sock", false);
    add_seed("wss", IS_URL, "wss://game.example/rooms?a=1", false);
}
