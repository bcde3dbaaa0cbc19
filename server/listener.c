#include "listener.h"

#include "log.h"
#include "stream.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

typedef struct sinew_listener {
    sinew_stream socket;
    sinew_listeners *listeners;
    struct sinew_listener *next;
    bool has_waiting_client;
} listener;

static void accept_client(listener *self)
{
    self->has_waiting_client =
        !sinew_connections_accept(self->listeners->connections, &self->socket.stream);
}

static void on_client(uv_stream_t *stream, int result)
{
    if (result < 0) {
        sinew_log("cannot accept a client: %s", uv_strerror(result));
    } else {
        accept_client(stream->data);
    }
}

static void on_closed(uv_handle_t *handle)
{
    free(handle->data);
}

static listener *create(sinew_listeners *listeners, uv_handle_type type)
{
    listener *self = calloc(1, sizeof *self);
    if (self) {
        self->listeners = listeners;
        sinew_stream_init(&self->socket, listeners->loop, type, self);
    }
    return self;
}

/* Keeps a listener if binding it gave 0 and it can listen, and else closes it. */
static int start(listener *self, int result)
{
    if (result == 0) {
        result = uv_listen(&self->socket.stream, SOMAXCONN, on_client);
    }
    if (result == 0) {
        self->next = self->listeners->first;
        self->listeners->first = self;
    } else {
        uv_close(&self->socket.handle, on_closed);
    }
    return result;
}

/* ---- TCP ---- */

static int listen_on_address(sinew_listeners *listeners, struct sockaddr *address, uint16_t *port)
{
    listener *self = create(listeners, UV_TCP);
    if (!self) {
        return UV_ENOMEM;
    }
    /* An address stands for itself alone, so that 0.0.0.0 and :: can both be given. */
    unsigned flags = 0;
    if (address->sa_family == AF_INET6) {
        ((struct sockaddr_in6 *)address)->sin6_port = htons(*port);
        flags = UV_TCP_IPV6ONLY;
    } else {
        ((struct sockaddr_in *)address)->sin_port = htons(*port);
    }
    struct sockaddr_storage bound = {0};
    int size = sizeof bound;
    int result = uv_tcp_bind(&self->socket.tcp, address, flags);
    if (result == 0) {
        result = uv_tcp_getsockname(&self->socket.tcp, (struct sockaddr *)&bound, &size);
    }
    if (result == 0) {
        *port = sinew_port_of((struct sockaddr *)&bound);
    }
    return start(self, result);
}

static bool is_repeat(const struct addrinfo *first, const struct addrinfo *entry)
{
    for (; first != entry; first = first->ai_next) {
        if (first->ai_addrlen == entry->ai_addrlen &&
            memcmp(first->ai_addr, entry->ai_addr, entry->ai_addrlen) == 0) {
            return true;
        }
    }
    return false;
}

static int listen_on_host(sinew_listeners *listeners, sinew_url *url)
{
    uv_getaddrinfo_t lookup;
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM};
    int result = uv_getaddrinfo(listeners->loop, &lookup, NULL, url->host, NULL, &hints);
    if (result < 0) {
        return result;
    }
    bool listening = false;
    for (struct addrinfo *entry = lookup.addrinfo; entry; entry = entry->ai_next) {
        /* On a copy, which leaves the list comparable. */
        struct sockaddr_storage address;
        memcpy(&address, entry->ai_addr, entry->ai_addrlen);
        if (is_repeat(lookup.addrinfo, entry)) {
            continue;
        }
        result = listen_on_address(listeners, (struct sockaddr *)&address, &url->port);
        /* A name may have an address that this machine lacks, as ::1 where IPv6 is off. */
        if (result < 0 && result != UV_EADDRNOTAVAIL && result != UV_EAFNOSUPPORT) {
            listening = false;
            break;
        }
        listening |= result == 0;
    }
    uv_freeaddrinfo(lookup.addrinfo);
    return listening ? 0 : result;
}

/* ---- Unix sockets ---- */

/* Whether the file is a socket that a dead server left behind. */
static bool is_stale(const char *path)
{
    struct stat file;
    if (lstat(path, &file) != 0 || !S_ISSOCK(file.st_mode)) {
        return false;
    }
    int probe = socket(AF_UNIX, SOCK_STREAM, 0);
    if (probe < 0) {
        return false;
    }
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    bool refused = fcntl(probe, F_SETFL, O_NONBLOCK) == 0 &&
                   connect(probe, (struct sockaddr *)&address, sizeof address) != 0 &&
                   errno == ECONNREFUSED;
    close(probe);
    return refused;
}

/* libuv reports a missing folder as a denied one, and any file as a socket in use. */
static int true_cause(sinew_url url, int result)
{
    struct stat file;
    if (result == UV_EADDRINUSE && lstat(url.path, &file) == 0 && !S_ISSOCK(file.st_mode)) {
        return UV_EEXIST;
    }
    if (result == UV_EACCES && stat(dirname(url.path), &file) != 0 && errno == ENOENT) {
        return UV_ENOENT;
    }
    return result;
}

static int listen_on_path(sinew_listeners *listeners, const sinew_url *url)
{
    listener *self = create(listeners, UV_NAMED_PIPE);
    if (!self) {
        return UV_ENOMEM;
    }
    if (is_stale(url->path)) {
        unlink(url->path);
    }
    return true_cause(*url, start(self, uv_pipe_bind(&self->socket.pipe, url->path)));
}

/* ---- All of them ---- */

sinew_status sinew_listeners_add(sinew_listeners *listeners, sinew_url *url, sinew_error *error)
{
    char name[SINEW_URL_SIZE];
    sinew_url_format(url, name);
    int result = url->scheme == SINEW_SCHEME_UNIX ? listen_on_path(listeners, url)
                                                  : listen_on_host(listeners, url);
    return result == 0 ? SINEW_OK
                       : sinew_fail(error, SINEW_IO, NULL, "cannot listen on %s: %s", name,
                                    uv_strerror(result));
}

void sinew_listeners_retry(sinew_listeners *listeners)
{
    for (listener *self = listeners->first; self; self = self->next) {
        if (self->has_waiting_client) {
            accept_client(self);
        }
    }
}

void sinew_listeners_close(sinew_listeners *listeners)
{
    for (listener *self = listeners->first; self; self = self->next) {
        uv_close(&self->socket.handle, on_closed);
    }
    listeners->first = NULL;
}
