/* What to do with an HTTP request, and how to word the response. It knows no socket. */
#ifndef SINEW_SERVER_HTTP_ROUTES_H
#define SINEW_SERVER_HTTP_ROUTES_H

#include "cmdline/options.h"
#include "link/http.h"

#define SINEW_ASSETS_PATH "/assets/"

/* What one port offers. */
typedef struct sinew_site {
    bool has_rooms; /* WebSockets, at any path; and the viewer. */
    bool has_assets;
    bool has_gauges; /* /healthz, /readyz and /metrics. */
    bool is_keyless; /* It asks for no token, and so must not answer to a stranger's name. */
    const sinew_words *origins;
    bool (*is_own_name)(const void *context, const char *name, size_t length);
    const void *context;
} sinew_site;

typedef enum sinew_page {
    SINEW_PAGE_NONE,
    SINEW_PAGE_WEBSOCKET,
    SINEW_PAGE_HEALTH,
    SINEW_PAGE_READINESS,
    SINEW_PAGE_METRICS,
    SINEW_PAGE_VIEWER_SETTINGS,
    SINEW_PAGE_VIEWER, /* Perhaps: for these two it has looked for no file. */
    SINEW_PAGE_ASSET,
} sinew_page;

/* With SINEW_PAGE_NONE, status and error say why. */
sinew_page sinew_http_route(const sinew_site *site, const sinew_http_head *request,
                            unsigned *status, sinew_error *error);

bool sinew_http_allows_origin(const sinew_site *site, const sinew_http_head *request);

typedef struct sinew_response {
    unsigned status;
    const char *type; /* NULL: plain text. */
    const void *body;
    uint64_t size;
    bool is_head_only;
    const char *tag;    /* If it has an ETag, it may be kept and asked after. */
    const char *fields; /* More lines for the head, or NULL. */
} sinew_response;

/* The connection is to close after it. False if out of memory. */
bool sinew_http_respond(const sinew_response *response, sinew_bytes *output);

#endif
