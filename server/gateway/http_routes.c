#include "gateway/http_routes.h"

#include "link/upgrade.h"
#include "support/memory.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>
#include <time.h>

/* ---- Hosts and origins ---- */

/* A browser leaves the usual port out of both, but a proxy may put it in. */
static size_t length_without_usual_port(const char *host)
{
    const char *port = strrchr(host, ':');
    bool is_usual = port && (strcmp(port, ":80") == 0 || strcmp(port, ":443") == 0);
    return is_usual ? (size_t)(port - host) : strlen(host);
}

static bool is_same_host(const char *a, const char *b)
{
    size_t length = length_without_usual_port(a);
    return length == length_without_usual_port(b) && strncasecmp(a, b, length) == 0;
}

static bool is_name(const char *host, const char *name)
{
    size_t length = strcspn(host, ":");
    return length == strcspn(name, ":") && strncasecmp(host, name, length) == 0;
}

/* Any other name may be a stranger's, which it has pointed at this machine to get its page in. */
static bool is_own_host(const sinew_site *site, const char *host)
{
    bool is_own = !site->is_keyless || host[0] == '[' ||
                  strspn(host, "0123456789.") == strcspn(host, ":") || is_name(host, "localhost") ||
                  site->is_own_name(site->context, host, strcspn(host, ":"));
    for (size_t i = 0; i < site->origins->count; i++) {
        const char *gap = strstr(site->origins->items[i], "://");
        is_own = is_own || !gap || is_name(host, gap + strlen("://"));
    }
    return is_own;
}

/* No one on the internet can have such a name, as those of Compose's and Kubernetes's services. */
static bool is_internal_name(const char *host)
{
    static const char *const endings[] = {".local", ".internal", ".svc", ".localhost"};
    size_t length = strcspn(host, ":");
    bool is_internal = !memchr(host, '.', length);
    for (size_t i = 0; i < SINEW_COUNT(endings); i++) {
        size_t size = strlen(endings[i]);
        is_internal = is_internal || (length > size && is_name(host + length - size, endings[i]));
    }
    return is_internal;
}

static bool is_listed_origin(const sinew_site *site, const char *origin)
{
    for (size_t i = 0; i < site->origins->count; i++) {
        if (strcmp(site->origins->items[i], "*") == 0 ||
            is_same_host(site->origins->items[i], origin)) {
            return true;
        }
    }
    return false;
}

bool sinew_http_allows_origin(const sinew_site *site, const sinew_http_head *request)
{
    const char *origin = request->fields[SINEW_HTTP_ORIGIN];
    const char *host = request->fields[SINEW_HTTP_HOST], *gap = strstr(origin, "://");
    /* Only browsers send one, and only they act for a page that their user may not trust. */
    return !*origin || is_listed_origin(site, origin) ||
           (gap && is_same_host(gap + strlen("://"), host) && is_own_host(site, host));
}

/* A neighbour on the network can answer for an internal name, so that is not enough for a page that
 * opens a WebSocket, nor for assets, which a page fetches from its own host with no Origin. */
static bool allows_host(const sinew_site *site, const sinew_http_head *request, sinew_page page)
{
    const char *origin = request->fields[SINEW_HTTP_ORIGIN];
    const char *host = request->fields[SINEW_HTTP_HOST];
    return page == SINEW_PAGE_HEALTH || page == SINEW_PAGE_READINESS || is_own_host(site, host) ||
           (*origin ? is_listed_origin(site, origin)
                    : page != SINEW_PAGE_ASSET && is_internal_name(host));
}

/* ---- Routes ---- */

static unsigned check_upgrade(const sinew_http_head *request, sinew_error *error)
{
    sinew_status status = sinew_upgrade_check_request(request, error);
    if (status != SINEW_OK) {
        return status == SINEW_UNSUPPORTED ? 426 : 400;
    }
    return 101;
}

static bool has_path(const sinew_http_head *request, const char *path)
{
    size_t length = strcspn(request->target, "?");
    return length == strlen(path) && strncmp(request->target, path, length) == 0;
}

static sinew_page find_gauge(const sinew_http_head *request)
{
    return has_path(request, "/healthz")   ? SINEW_PAGE_HEALTH
           : has_path(request, "/readyz")  ? SINEW_PAGE_READINESS
           : has_path(request, "/metrics") ? SINEW_PAGE_METRICS
                                           : SINEW_PAGE_NONE;
}

static sinew_page find_file(const sinew_site *site, const sinew_http_head *request,
                            unsigned *status, sinew_error *error)
{
    *status = 200;
    if (strncmp(request->target, SINEW_ASSETS_PATH, strlen(SINEW_ASSETS_PATH)) != 0) {
        return has_path(request, "/viewer.json") ? SINEW_PAGE_VIEWER_SETTINGS : SINEW_PAGE_VIEWER;
    }
    if (!site->has_assets) {
        *status = 404;
        sinew_fail(error, SINEW_NOT_FOUND, NULL, "this server was started without --assets");
    }
    return *status == 200 ? SINEW_PAGE_ASSET : SINEW_PAGE_NONE;
}

/* No message quotes the target, since a client may have put its token there. */
static sinew_page find_page(const sinew_site *site, const sinew_http_head *request,
                            unsigned *status, sinew_error *error)
{
    if (request->is_1_1 && !request->fields[SINEW_HTTP_HOST][0]) {
        *status = 400;
        sinew_fail(error, SINEW_PROTOCOL, "Host", "is required in HTTP/1.1");
        return SINEW_PAGE_NONE;
    }
    if (strpbrk(request->fields[SINEW_HTTP_HOST], ", \t@/")) {
        *status = 400;
        sinew_fail(error, SINEW_PROTOCOL, "Host", "must be a name and a port alone");
        return SINEW_PAGE_NONE;
    }
    if (site->has_rooms && sinew_upgrade_is_asked(request)) {
        *status = check_upgrade(request, error);
        return *status == 101 ? SINEW_PAGE_WEBSOCKET : SINEW_PAGE_NONE;
    }
    if (strcmp(request->method, "GET") != 0 && strcmp(request->method, "HEAD") != 0) {
        *status = 405;
        sinew_fail(error, SINEW_UNSUPPORTED, NULL, "the method must be GET or HEAD");
        return SINEW_PAGE_NONE;
    }
    sinew_page page = site->has_gauges ? find_gauge(request) : SINEW_PAGE_NONE;
    if (page == SINEW_PAGE_NONE && site->has_rooms && request->target[0] == '/') {
        return find_file(site, request, status, error);
    }
    *status = page == SINEW_PAGE_NONE ? 404 : 200;
    if (page == SINEW_PAGE_NONE) {
        sinew_fail(error, SINEW_NOT_FOUND, NULL, "this port has no such page");
    }
    return page;
}

sinew_page sinew_http_route(const sinew_site *site, const sinew_http_head *request,
                            unsigned *status, sinew_error *error)
{
    sinew_page page = find_page(site, request, status, error);
    if (page != SINEW_PAGE_NONE && !allows_host(site, request, page)) {
        sinew_fail(error, SINEW_DENIED, "Host",
                   "a server without a key needs --allow-host to answer as \"%s\"",
                   request->fields[SINEW_HTTP_HOST]);
    } else if (page == SINEW_PAGE_WEBSOCKET && !sinew_http_allows_origin(site, request)) {
        sinew_fail(error, SINEW_DENIED, "Origin", "pages from \"%s\" need --allow-origin",
                   request->fields[SINEW_HTTP_ORIGIN]);
    } else {
        return page;
    }
    *status = 403;
    return SINEW_PAGE_NONE;
}

/* ---- Responses ---- */

typedef struct wording {
    unsigned status;
    const char *phrase, *fields;
} wording;

static wording wording_of(unsigned status)
{
    static const wording known[] = {
        {200, "OK", ""},
        {304, "Not Modified", ""},
        {400, "Bad Request", ""},
        {403, "Forbidden", ""},
        {404, "Not Found", ""},
        {405, "Method Not Allowed", "Allow: GET, HEAD\r\n"},
        {408, "Request Timeout", ""},
        {414, "URI Too Long", ""},
        {426, "Upgrade Required", "Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"},
        {431, "Request Header Fields Too Large", ""},
        {503, "Service Unavailable", ""},
    };
    const wording *last = known + sizeof known / sizeof *known - 1, *found = known;
    while (found < last && found->status != status) {
        found++;
    }
    return *found;
}

bool sinew_http_respond(const sinew_response *response, sinew_bytes *output)
{
    wording words = wording_of(response->status);
    const char *tag = response->tag;
    char date[32];
    struct tm parts = {0};
    gmtime_r(&(time_t){time(NULL)}, &parts);
    strftime(date, sizeof date, "%a, %d %b %Y %H:%M:%S GMT", &parts);
    return sinew_bytes_print(output,
                             "HTTP/1.1 %u %s\r\n"
                             "Date: %s\r\n"
                             "Content-Type: %s\r\n"
                             "Content-Length: %" PRIu64 "\r\n"
                             "Cache-Control: %s%s\r\n"
                             "X-Content-Type-Options: nosniff\r\n"
                             "Connection: close\r\n"
                             "%s%s\r\n",
                             words.status, words.phrase, date,
                             response->type ? response->type : "text/plain; charset=utf-8",
                             response->size, tag ? "no-cache\r\nETag: " : "no-store",
                             tag ? tag : "", words.fields,
                             response->fields ? response->fields : "") &&
           (response->is_head_only ||
            sinew_bytes_append(output, response->body, (size_t)response->size));
}
