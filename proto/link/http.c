#include "link/http.h"

#include "support/memory.h"
#include "support/text.h"

#include <string.h>

/* llhttp is http-parser's heir, and takes the same callbacks. Debian 12 has only the elder. */
#ifdef SINEW_WITH_LLHTTP
#include <llhttp.h>
typedef llhttp_t parser;
typedef llhttp_settings_t parser_settings;
#else
#include <http_parser.h>
typedef http_parser parser;
typedef http_parser_settings parser_settings;
#endif

enum { LONGEST_NAME = 31, STOP_AFTER_HEAD = 2 };

static const char *const names[SINEW_HTTP_FIELDS] = {
    [SINEW_HTTP_HOST] = "host",
    [SINEW_HTTP_ORIGIN] = "origin",
    [SINEW_HTTP_IF_NONE_MATCH] = "if-none-match",
    [SINEW_HTTP_CONNECTION] = "connection",
    [SINEW_HTTP_UPGRADE] = "upgrade",
    [SINEW_HTTP_WEBSOCKET_KEY] = "sec-websocket-key",
    [SINEW_HTTP_WEBSOCKET_VERSION] = "sec-websocket-version",
    [SINEW_HTTP_WEBSOCKET_ACCEPT] = "sec-websocket-accept",
};

struct sinew_http {
    sinew_allocator allocator;
    parser parser;
    size_t taken;
    bool is_whole;
    char name[LONGEST_NAME + 1]; /* As much of the present field's as fits. */
    size_t name_length;
    bool is_in_value;
    unsigned hosts;    /* How many Host fields there have been. */
    unsigned overflow; /* The status that the first line that was too long has earned. */
    char *value;       /* Where the present field's goes, or NULL. */
    sinew_http_head head;
};

static bool is_word(const char *text, size_t length, const char *word)
{
    size_t i = 0;
    while (i < length && word[i] && sinew_lower(text[i]) == sinew_lower(word[i])) {
        i++;
    }
    return i == length && !word[i];
}

bool sinew_http_list_has(const char *list, const char *word)
{
    for (size_t length = 0; *list; list += length) {
        list += strspn(list, ", \t");
        length = strcspn(list, ", \t");
        if (is_word(list, length, word)) {
            return true;
        }
    }
    return false;
}

/* ---- Callbacks, each of which may get its text in pieces ---- */

/* The parser goes on past a line that is too long, or else a later fault in that line would be seen
 * only if it came in the same piece. */
static void append(sinew_http *self, char *text, size_t size, const char *piece, size_t length,
                   unsigned status_if_full)
{
    size_t used = strlen(text);
    if (length < size - used) {
        memcpy(text + used, piece, length);
        text[used + length] = '\0';
    } else if (!self->overflow) {
        self->overflow = status_if_full;
    }
}

/* http-parser lets one through as the first byte of a value. */
static bool has_control_character(const char *piece, size_t length)
{
    size_t i = 0;
    while (i < length && (piece[i] == '\t' || ((uint8_t)piece[i] >= ' ' && piece[i] != 0x7f))) {
        i++;
    }
    return i < length;
}

static int on_target(parser *from, const char *piece, size_t length)
{
    sinew_http *self = from->data;
    append(self, self->head.target, sizeof self->head.target, piece, length, 414);
    return 0;
}

static int on_name(parser *from, const char *piece, size_t length)
{
    sinew_http *self = from->data;
    self->name_length = self->is_in_value ? 0 : self->name_length;
    self->is_in_value = false;
    for (size_t i = 0; i < length && self->name_length < LONGEST_NAME; i++) {
        self->name[self->name_length++] = piece[i];
    }
    return 0;
}

static char *place_of_value(sinew_http *self)
{
    for (size_t i = 0; i < SINEW_HTTP_FIELDS; i++) {
        if (is_word(self->name, self->name_length, names[i])) {
            return self->head.fields[i];
        }
    }
    return NULL;
}

static int on_value(parser *from, const char *piece, size_t length)
{
    sinew_http *self = from->data;
    bool is_first = !self->is_in_value;
    self->is_in_value = true;
    self->value = is_first ? place_of_value(self) : self->value;
    self->hosts += is_first && self->value == self->head.fields[SINEW_HTTP_HOST];
    if (has_control_character(piece, length)) {
        return -1;
    }
    if (self->value) {
        append(self, self->value, SINEW_HTTP_VALUE_SIZE, ",", is_first && *self->value, 431);
        append(self, self->value, SINEW_HTTP_VALUE_SIZE, piece, length, 431);
    }
    return 0;
}

/* RFC 9112, 3.2.2: the host of a target such as http://host/path stands in for the Host field. */
static void split_absolute_target(sinew_http *self)
{
    char *target = self->head.target, *host = self->head.fields[SINEW_HTTP_HOST];
    size_t scheme = strcspn(target, ":/");
    if ((!is_word(target, scheme, "http") && !is_word(target, scheme, "https")) ||
        strncmp(target + scheme, "://", strlen("://")) != 0 || (self->head.is_1_1 && !*host)) {
        return;
    }
    char *authority = target + scheme + strlen("://"), *path = authority + strcspn(authority, "/?");
    *host = '\0';
    append(self, host, SINEW_HTTP_VALUE_SIZE, authority, (size_t)(path - authority), 414);
    path += *path == '/';
    target[0] = '/';
    memmove(target + 1, path, strlen(path) + 1);
}

static int on_end_of_head(parser *from)
{
    sinew_http *self = from->data;
    self->is_whole = true;
    self->head.status = from->status_code;
    self->head.is_1_1 = from->http_major == 1 && from->http_minor >= 1;
    for (size_t i = 0; i < SINEW_HTTP_FIELDS; i++) {
        char *value = self->head.fields[i];
        for (size_t end = strlen(value); end > 0 && strchr(" \t", value[end - 1]); end--) {
            value[end - 1] = '\0';
        }
    }
    split_absolute_target(self);
    return STOP_AFTER_HEAD;
}

static const parser_settings callbacks = {
    .on_url = on_target,
    .on_header_field = on_name,
    .on_header_value = on_value,
    .on_headers_complete = on_end_of_head,
};

/* ---- Either parser. feed() cuts size to what it took, and returns what is wrong or NULL. ---- */

#ifdef SINEW_WITH_LLHTTP

static void start(sinew_http *self, bool reads_response)
{
    llhttp_init(&self->parser, reads_response ? HTTP_RESPONSE : HTTP_REQUEST, &callbacks);
}

static const char *feed(sinew_http *self, const char *data, size_t *size)
{
    llhttp_errno_t result = llhttp_execute(&self->parser, data, *size);
    self->head.method = llhttp_method_name((llhttp_method_t)self->parser.method);
    if (result == HPE_PAUSED_UPGRADE) {
        *size = (size_t)(llhttp_get_error_pos(&self->parser) - data);
    }
    return result == HPE_OK || result == HPE_PAUSED_UPGRADE
               ? NULL
               : llhttp_get_error_reason(&self->parser);
}

#else

static void start(sinew_http *self, bool reads_response)
{
    http_parser_init(&self->parser, reads_response ? HTTP_RESPONSE : HTTP_REQUEST);
}

static const char *feed(sinew_http *self, const char *data, size_t *size)
{
    *size = http_parser_execute(&self->parser, &callbacks, data, *size);
    self->head.method = http_method_str((enum http_method)self->parser.method);
    enum http_errno result = HTTP_PARSER_ERRNO(&self->parser);
    return result == HPE_OK ? NULL : http_errno_description(result);
}

#endif

/* ---- The reader ---- */

sinew_http *sinew_http_create(sinew_allocator allocator, bool reads_response)
{
    sinew_http *self = sinew_allocate(&allocator, 1, sizeof *self);
    if (self) {
        self->allocator = allocator;
        start(self, reads_response);
        self->parser.data = self;
    }
    return self;
}

void sinew_http_destroy(sinew_http *self)
{
    if (self) {
        sinew_allocator allocator = self->allocator;
        sinew_release(&allocator, self, 1, sizeof *self);
    }
}

sinew_status sinew_http_read(sinew_http *self, sinew_bytes *input, size_t limit, bool *is_whole,
                             sinew_error *error)
{
    size_t size = sinew_bytes_size(input);
    size = size < limit - self->taken ? size : limit - self->taken;
    const char *fault = NULL;
    if (size > 0 && !self->is_whole) {
        fault = feed(self, (const char *)sinew_bytes_front(input), &size);
        sinew_bytes_consume(input, size);
        self->taken += size;
    }
    if (!fault && self->is_whole && self->hosts > 1) {
        fault = "it has more than one Host";
    }
    *is_whole = self->is_whole && !fault && !self->overflow;
    if (fault) {
        self->head.status = 400;
        return sinew_fail(error, SINEW_PROTOCOL, NULL, "malformed HTTP: %s", fault);
    }
    if (self->overflow && (self->is_whole || self->taken == limit)) {
        self->head.status = self->overflow;
        return sinew_fail(error, SINEW_LIMIT, NULL, "a line of the HTTP head is too long");
    }
    if (!self->is_whole && self->taken == limit) {
        self->head.status = 431;
        return sinew_fail(error, SINEW_LIMIT, NULL, "the HTTP head is over the limit of %zu bytes",
                          limit);
    }
    return SINEW_OK;
}

const sinew_http_head *sinew_http_head_of(const sinew_http *self)
{
    return &self->head;
}
