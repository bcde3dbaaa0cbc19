/* Reads the head of an HTTP/1 request or response as it comes. Bodies are never wanted. */
#ifndef SINEW_LINK_HTTP_H
#define SINEW_LINK_HTTP_H

#include "link/bytes.h"

/* The only ones that are kept. */
typedef enum sinew_http_field {
    SINEW_HTTP_HOST,
    SINEW_HTTP_ORIGIN,
    SINEW_HTTP_IF_NONE_MATCH,
    SINEW_HTTP_CONNECTION,
    SINEW_HTTP_UPGRADE,
    SINEW_HTTP_WEBSOCKET_KEY,
    SINEW_HTTP_WEBSOCKET_VERSION,
    SINEW_HTTP_WEBSOCKET_ACCEPT,
    SINEW_HTTP_FIELDS,
} sinew_http_field;

enum { SINEW_HTTP_TARGET_SIZE = 4096, SINEW_HTTP_VALUE_SIZE = 320 };

typedef struct sinew_http_head {
    const char *method; /* A request's. */
    char target[SINEW_HTTP_TARGET_SIZE];
    unsigned status; /* A response's; or after a failure, the one that a request has earned. */
    bool is_1_1;
    /* Empty if absent. One that came twice has its values joined by a comma. */
    char fields[SINEW_HTTP_FIELDS][SINEW_HTTP_VALUE_SIZE];
} sinew_http_head;

typedef struct sinew_http sinew_http;

/* NULL if out of memory. */
sinew_http *sinew_http_create(sinew_allocator allocator, bool reads_response);
void sinew_http_destroy(sinew_http *self);

/* Takes from the input as far as the head goes, which may be at most limit bytes in all. */
sinew_status sinew_http_read(sinew_http *self, sinew_bytes *input, size_t limit, bool *is_whole,
                             sinew_error *error);

const sinew_http_head *sinew_http_head_of(const sinew_http *self);

/* Whether a list, such as "keep-alive, Upgrade", has a word, in either case. */
bool sinew_http_list_has(const char *list, const char *word);

#endif
