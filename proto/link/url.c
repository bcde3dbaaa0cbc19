#include "link/url.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each parser returns what is wrong, or NULL. */

static const char *parse_path(const char *path, sinew_url *url)
{
    size_t length = strlen(path);
    if (length == 0) {
        return "has no path";
    }
    if (length > SINEW_MAX_SOCKET_PATH) {
        return "has a path of over 103 bytes, which is too long for a socket";
    }
    memcpy(url->path, path, length);
    return NULL;
}

static const char *parse_port(const char *digits, sinew_url *url)
{
    size_t length = strspn(digits, "0123456789");
    const char *rest = digits + length;
    unsigned long port = strtoul(digits, NULL, 10);
    if (length == 0 || port > UINT16_MAX || (*rest && strcmp(rest, "/") != 0)) {
        return "must end in a port from 0 to 65535";
    }
    url->port = (uint16_t)port;
    return NULL;
}

static const char *parse_host_and_port(const char *text, sinew_url *url)
{
    bool bracketed = *text == '[';
    const char *host = text + bracketed;
    size_t length = strcspn(host, bracketed ? "]" : ":/");
    const char *rest = host + length;
    if (bracketed && *rest++ != ']') {
        return "lacks a closing bracket";
    }
    if (*rest != ':') {
        return "has no port";
    }
    if (!bracketed && strchr(rest + 1, ':')) {
        return "must have brackets round an IPv6 address, as in tcp://[::1]:7400";
    }
    if (length == 0 || length > SINEW_MAX_HOST) {
        return "must have a host of 1 to 255 bytes";
    }
    memcpy(url->host, host, length);
    return parse_port(rest + 1, url);
}

static const char *after(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

sinew_status sinew_url_parse(const char *text, sinew_url *url, sinew_error *error)
{
    const char *path = after(text, "unix://");
    const char *address = after(text, "tcp://");
    *url = (sinew_url){.scheme = path ? SINEW_SCHEME_UNIX : SINEW_SCHEME_TCP};
    const char *fault = path      ? parse_path(path, url)
                        : address ? parse_host_and_port(address, url)
                                  : "must be tcp://HOST:PORT or unix://PATH";
    return fault ? sinew_fail(error, SINEW_INVALID, "url", "\"%.300s\" %s", text, fault) : SINEW_OK;
}

void sinew_url_format(const sinew_url *url, char text[SINEW_URL_SIZE])
{
    if (url->scheme == SINEW_SCHEME_UNIX) {
        snprintf(text, SINEW_URL_SIZE, "unix://%s", url->path);
    } else if (strchr(url->host, ':')) {
        snprintf(text, SINEW_URL_SIZE, "tcp://[%s]:%u", url->host, url->port);
    } else {
        snprintf(text, SINEW_URL_SIZE, "tcp://%s:%u", url->host, url->port);
    }
}
