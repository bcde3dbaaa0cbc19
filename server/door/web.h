/* What to do with an HTTP request, and how to word the response. It knows no socket. */
#ifndef SINEW_SERVER_WEB_H
#define SINEW_SERVER_WEB_H

#include "link/http.h"
#include "support/options.h"

/* What one port offers. */
typedef struct sinew_site {
    bool has_rooms;  /* WebSockets, at any path. */
    bool has_gauges; /* /healthz, /readyz and /metrics. */
    bool is_private; /* It asks for no token because only this machine can reach it. */
    const sinew_words *origins;
} sinew_site;

typedef enum sinew_page {
    SINEW_PAGE_NONE,
    SINEW_PAGE_WEBSOCKET,
    SINEW_PAGE_HEALTH,
    SINEW_PAGE_READINESS,
    SINEW_PAGE_METRICS,
} sinew_page;

/* With SINEW_PAGE_NONE, status and error say why. */
sinew_page sinew_web_route(const sinew_site *site, const sinew_http_head *request, unsigned *status,
                           sinew_error *error);

typedef struct sinew_response {
    unsigned status;
    const char *type; /* NULL: plain text. */
    const void *body;
    size_t size;
    bool is_head_only;
} sinew_response;

/* The connection is to close after it. False if out of memory. */
bool sinew_web_respond(const sinew_response *response, sinew_bytes *output);

#endif
