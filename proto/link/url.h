/* The addresses that servers listen on and clients connect to. */
#ifndef SINEW_LINK_URL_H
#define SINEW_LINK_URL_H

#include <sinew/base.h>

enum {
    SINEW_MAX_HOST = 255,
    SINEW_MAX_URL_PATH = 255,
    SINEW_MAX_SOCKET_PATH = 103, /* What sockaddr_un holds on every system. */
    SINEW_URL_SIZE = SINEW_MAX_HOST + SINEW_MAX_URL_PATH + 32,
};

/* As in a browser, http is another name for ws, and https for wss. */
typedef enum sinew_scheme {
    SINEW_SCHEME_TCP,
    SINEW_SCHEME_UNIX,
    SINEW_SCHEME_TLS,
    SINEW_SCHEME_UDP, /* Only ever beside one of the others. */
    SINEW_SCHEME_WS,
    SINEW_SCHEME_WSS,
    SINEW_SCHEME_HTTP,
    SINEW_SCHEME_HTTPS,
} sinew_scheme;

typedef struct sinew_url {
    sinew_scheme scheme;
    char host[SINEW_MAX_HOST + 1]; /* An IPv6 address has no brackets here. */
    uint16_t port;
    char path[SINEW_MAX_URL_PATH + 1]; /* A Unix socket's; or a web address's, for proxies. */
} sinew_url;

static inline bool sinew_scheme_is_web(sinew_scheme scheme)
{
    return scheme >= SINEW_SCHEME_WS;
}

static inline bool sinew_scheme_is_secure(sinew_scheme scheme)
{
    return scheme == SINEW_SCHEME_TLS || scheme == SINEW_SCHEME_WSS || scheme == SINEW_SCHEME_HTTPS;
}

/* Takes "SCHEME://HOST:PORT", "SCHEME://[IPV6]:PORT" and "unix://PATH". A web address may leave out
 * its port, and may have a path. Paths are as they stand: there are no escapes. */
sinew_status sinew_url_parse(const char *text, sinew_url *url, sinew_error *error);

void sinew_url_format(const sinew_url *url, char text[SINEW_URL_SIZE]);

/* "HOST:PORT" alone. */
void sinew_url_format_host(const sinew_url *url, char text[SINEW_URL_SIZE]);

#endif
