/* The addresses that servers listen on and clients connect to. */
#ifndef SINEW_LINK_URL_H
#define SINEW_LINK_URL_H

#include <sinew/base.h>

enum {
    SINEW_MAX_HOST = 255,
    SINEW_MAX_SOCKET_PATH = 103, /* What sockaddr_un holds on every system. */
    SINEW_URL_SIZE = SINEW_MAX_HOST + 32,
};

typedef enum sinew_scheme { SINEW_SCHEME_TCP, SINEW_SCHEME_UNIX } sinew_scheme;

typedef struct sinew_url {
    sinew_scheme scheme;
    char host[SINEW_MAX_HOST + 1]; /* An IPv6 address has no brackets here. */
    uint16_t port;
    char path[SINEW_MAX_SOCKET_PATH + 1];
} sinew_url;

/* Takes "tcp://HOST:PORT", "tcp://[IPV6]:PORT" and "unix://PATH". The path is as it stands: there
 * are no escapes. */
sinew_status sinew_url_parse(const char *text, sinew_url *url, sinew_error *error);

void sinew_url_format(const sinew_url *url, char text[SINEW_URL_SIZE]);

#endif
