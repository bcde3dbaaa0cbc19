#include "gateway/listener.h"

#include "io/linked_list.h"
#include "io/log.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

typedef union address {
    struct sockaddr any;
    struct sockaddr_in four;
    struct sockaddr_in6 six;
    struct sockaddr_un local;
    sinew_ip_address ip;
} address;

static in_port_t *port_in(address *place)
{
    return place->any.sa_family == AF_INET6 ? &place->six.sin6_port : &place->four.sin_port;
}

static bool is_local(const address *place)
{
    switch (place->any.sa_family) {
    case AF_INET:
        return ntohl(place->four.sin_addr.s_addr) >> 24 == 127;
    case AF_INET6:
        return IN6_IS_ADDR_LOOPBACK(&place->six.sin6_addr);
    default:
        return true;
    }
}

static void switch_on(int socket, int level, int option)
{
    setsockopt(socket, level, option, &(int){1}, sizeof(int));
}

/* Returns libuv's code. */
static int listen_on(uv_loop_t *loop, address place, socklen_t size, sinew_url *url,
                     sinew_listener **list)
{
    sinew_listener *self = calloc(1, sizeof *self);
    if (!self) {
        return UV_ENOMEM;
    }
    self->socket = socket(place.any.sa_family, SOCK_STREAM, 0);
    switch_on(self->socket, SOL_SOCKET, SO_REUSEADDR);
    /* An address stands for itself alone, so that 0.0.0.0 and :: can both be given. */
    if (place.any.sa_family == AF_INET6) {
        switch_on(self->socket, IPPROTO_IPV6, IPV6_V6ONLY);
    }
    bool is_listening = self->socket >= 0 && bind(self->socket, &place.any, size) == 0 &&
                        listen(self->socket, SOMAXCONN) == 0 &&
                        getsockname(self->socket, &place.any, &size) == 0;
    int result = is_listening ? uv_poll_init(loop, &self->poll, self->socket)
                              : uv_translate_sys_error(errno);
    if (result < 0) {
        if (self->socket >= 0) {
            close(self->socket);
        }
        free(self);
        return result;
    }
    url->port = url->scheme == SINEW_SCHEME_UNIX ? 0 : ntohs(*port_in(&place));
    self->url = *url;
    self->next = *list;
    *list = self;
    return 0;
}

static int listen_for_datagrams(address place, sinew_url *url, sinew_udp_ports *udp)
{
    int code = sinew_udp_ports_add(udp, &place.ip);
    url->port = ntohs(*port_in(&place));
    return code == 0 ? 0 : uv_translate_sys_error(code);
}

/* ---- Hosts ---- */

static address address_of(const struct addrinfo *entry, uint16_t port)
{
    address place = {0};
    memcpy(&place, entry->ai_addr, entry->ai_addrlen);
    *port_in(&place) = htons(port);
    return place;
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

static bool are_all_local(const struct addrinfo *entry)
{
    for (; entry; entry = entry->ai_next) {
        address place = address_of(entry, 0);
        if (!is_local(&place)) {
            return false;
        }
    }
    return true;
}

static int listen_on_each(uv_loop_t *loop, const struct addrinfo *first, sinew_url *url,
                          sinew_listener **list, sinew_udp_ports *udp)
{
    bool has_one = false;
    int result = 0;
    for (const struct addrinfo *entry = first; entry; entry = entry->ai_next) {
        if (!is_repeat(first, entry)) {
            address place = address_of(entry, url->port);
            result = url->scheme == SINEW_SCHEME_UDP
                         ? listen_for_datagrams(place, url, udp)
                         : listen_on(loop, place, entry->ai_addrlen, url, list);
            has_one |= result == 0;
        }
        /* A name may have an address that this machine lacks, as ::1 where IPv6 is off. */
        if (result < 0 && result != UV_EADDRNOTAVAIL && result != UV_EAFNOSUPPORT) {
            return result;
        }
    }
    return has_one ? 0 : result;
}

/* ---- Unix sockets ---- */

/* Whether the socket is one that a dead server left behind. */
static bool is_stale(const address *place)
{
    int probe = socket(AF_UNIX, SOCK_STREAM, 0);
    if (probe < 0) {
        return false;
    }
    bool refused = fcntl(probe, F_SETFL, O_NONBLOCK) == 0 &&
                   connect(probe, &place->any, sizeof place->local) != 0 && errno == ECONNREFUSED;
    close(probe);
    return refused;
}

static int listen_on_path(uv_loop_t *loop, sinew_url *url, sinew_listener **list)
{
    address place = {.local = {.sun_family = AF_UNIX}};
    memcpy(place.local.sun_path, url->path, SINEW_MAX_SOCKET_PATH);
    struct stat file;
    if (lstat(url->path, &file) == 0 && !S_ISSOCK(file.st_mode)) {
        return UV_EEXIST;
    }
    if (is_stale(&place)) {
        unlink(url->path);
    }
    return listen_on(loop, place, sizeof place.local, url, list);
}

/* ---- Either ---- */

sinew_status sinew_listen(uv_loop_t *loop, sinew_url *url, bool is_guarded, sinew_listener **list,
                          sinew_udp_ports *udp, sinew_error *error)
{
    char name[SINEW_URL_SIZE];
    sinew_url_format(url, name);
    uv_getaddrinfo_t lookup = {0};
    int result = url->scheme == SINEW_SCHEME_UNIX
                     ? listen_on_path(loop, url, list)
                     : uv_getaddrinfo(loop, &lookup, NULL, url->host, NULL,
                                      &(struct addrinfo){.ai_socktype = SOCK_STREAM});
    bool is_exposed = is_guarded && !are_all_local(lookup.addrinfo);
    if (lookup.addrinfo && !is_exposed) {
        result = listen_on_each(loop, lookup.addrinfo, url, list, udp);
    }
    uv_freeaddrinfo(lookup.addrinfo);
    /* So that one list of addresses serves machines with and without IPv6. */
    if (result == UV_EAFNOSUPPORT && strcmp(url->host, "::") == 0 && (*list || udp->count > 0)) {
        sinew_log(SINEW_LOG_WARNING, "not listening on %s, since this machine has no IPv6", name);
        return SINEW_OK;
    }
    if (is_exposed) {
        return sinew_fail(
            error, SINEW_DENIED, NULL,
            "will not listen on %s without a key, since anyone could then do anything "
            "in any room: give --secret-file or --public-key-file, or else "
            "--allow-anonymous",
            name);
    }
    return result == 0 ? SINEW_OK
                       : sinew_fail(error, SINEW_IO, NULL, "cannot listen on %s: %s", name,
                                    uv_strerror(result));
}

/* One subscriber has a whole /64 of IPv6. No peer's begins with ff, which so marks IPv4. */
static uint64_t number_of(const address *place)
{
    if (place->any.sa_family == AF_INET) {
        return UINT64_C(0xff) << 56 | place->four.sin_addr.s_addr;
    }
    uint64_t prefix = 0;
    for (size_t i = 0; i < sizeof prefix; i++) {
        prefix = prefix << 8 | place->six.sin6_addr.s6_addr[i];
    }
    return prefix ? prefix : 1;
}

int sinew_listener_accept(const sinew_listener *self, sinew_endpoint *endpoint)
{
    address place = {0};
    socklen_t size = sizeof place;
    *endpoint = (sinew_endpoint){accept(self->socket, &place.any, &size)};
    if (endpoint->socket < 0) {
        return errno;
    }
    char name[SINEW_URL_SIZE] = "a local client";
    if (self->url.scheme != SINEW_SCHEME_UNIX) {
        sinew_url peer = {self->url.scheme, .port = ntohs(*port_in(&place))};
        uv_ip_name(&place.any, peer.host, sizeof peer.host);
        sinew_url_format(&peer, name);
        endpoint->address = number_of(&place);
        switch_on(endpoint->socket, IPPROTO_TCP, TCP_NODELAY);
        /* For a client that waits for a room, and so is not expected to say anything. */
        switch_on(endpoint->socket, SOL_SOCKET, SO_KEEPALIVE);
    }
    snprintf(endpoint->peer, sizeof endpoint->peer, "%.*s", SINEW_PEER_SIZE - 1, name);
    return 0;
}

static void on_closed(uv_handle_t *handle)
{
    free(SINEW_CONTAINER_OF(handle, sinew_listener, poll));
}

void sinew_listener_close(sinew_listener *self)
{
    if (self->url.scheme == SINEW_SCHEME_UNIX) {
        unlink(self->url.path);
    }
    uv_close((uv_handle_t *)&self->poll, on_closed);
    close(self->socket);
}
