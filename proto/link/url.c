#include "link/url.h"

#include "support/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const prefixes[] = {
    [SINEW_SCHEME_TCP] = "tcp://",     [SINEW_SCHEME_UNIX] = "unix://",
    [SINEW_SCHEME_TLS] = "tls://",     [SINEW_SCHEME_WS] = "ws://",
    [SINEW_SCHEME_WSS] = "wss://",     [SINEW_SCHEME_HTTP] = "http://",
    [SINEW_SCHEME_HTTPS] = "https://", [SINEW_SCHEME_UDP] = "udp://",
};

/* Such text cannot break out of a line of HTTP. */
static bool is_printable(const char *text)
{
    while (*text > ' ' && *text < 0x7f) {
        text++;
    }
    return *text == '\0';
}

/* Each parser returns what is wrong, or NULL. */

static const char *parse_socket_path(const char *path, sinew_url *url)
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

static const char *parse_web_path(const char *path, sinew_url *url)
{
    size_t length = strlen(path);
    if (length > SINEW_MAX_URL_PATH || !is_printable(path)) {
        return "must have a path of at most 255 bytes of ASCII, without spaces";
    }
    memcpy(url->path, path, length > 1 ? length : 0);
    return NULL;
}

static const char *parse_port(const char *digits, sinew_url *url)
{
    size_t length = strspn(digits, "0123456789");
    const char *rest = digits + length;
    unsigned long port = strtoul(digits, NULL, 10);
    bool has_path = *rest == '/' && sinew_scheme_is_web(url->scheme);
    if (length == 0 || port > UINT16_MAX || (*rest && !has_path && strcmp(rest, "/") != 0)) {
        return "must end in a port from 0 to 65535";
    }
    url->port = (uint16_t)port;
    return parse_web_path(rest, url);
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
    bool has_usual_port = sinew_scheme_is_web(url->scheme) && (*rest == '/' || !*rest);
    if (*rest != ':' && !has_usual_port) {
        return "has no port";
    }
    if (!bracketed && *rest == ':' && rest[1 + strcspn(rest + 1, ":/")] == ':') {
        return "must have brackets round an IPv6 address, as in tcp://[::1]:7400";
    }
    if (length == 0 || length > SINEW_MAX_HOST) {
        return "must have a host of 1 to 255 bytes";
    }
    memcpy(url->host, host, length);
    if (!is_printable(url->host) || strpbrk(url->host, "/[]")) {
        return "must have a host of ASCII, without spaces, slashes or inner brackets";
    }
    url->port = sinew_scheme_is_secure(url->scheme) ? 443 : 80;
    return has_usual_port ? parse_web_path(rest, url) : parse_port(rest + 1, url);
}

sinew_status sinew_url_parse(const char *text, sinew_url *url, sinew_error *error)
{
    const char *fault = "must be tcp://HOST:PORT, the same with tls, ws or wss, or unix://PATH";
    *url = (sinew_url){0};
    for (size_t i = 0; i < SINEW_COUNT(prefixes); i++) {
        size_t length = strlen(prefixes[i]);
        if (strncmp(text, prefixes[i], length) == 0) {
            url->scheme = (sinew_scheme)i;
            fault = i == SINEW_SCHEME_UNIX ? parse_socket_path(text + length, url)
                                           : parse_host_and_port(text + length, url);
        }
    }
    return fault ? sinew_fail(error, SINEW_INVALID, "url", "\"%.300s\" %s", text, fault) : SINEW_OK;
}

static void format(const sinew_url *url, const char *prefix, const char *path, char *text)
{
    bool bracketed = strchr(url->host, ':');
    snprintf(text, SINEW_URL_SIZE, "%s%s%s%s:%u%s", prefix, bracketed ? "[" : "", url->host,
             bracketed ? "]" : "", url->port, path);
}

void sinew_url_format(const sinew_url *url, char text[SINEW_URL_SIZE])
{
    if (url->scheme == SINEW_SCHEME_UNIX) {
        snprintf(text, SINEW_URL_SIZE, "unix://%s", url->path);
    } else {
        format(url, prefixes[url->scheme], url->path, text);
    }
}

void sinew_url_format_host(const sinew_url *url, char text[SINEW_URL_SIZE])
{
    format(url, "", "", text);
}
