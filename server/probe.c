#include "probe.h"

#include <errno.h>
#include <netdb.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/un.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 3 };

static const sinew_url *find_health_port(const sinew_config *config)
{
    const sinew_addresses *ports = config->admin.count > 0 ? &config->admin : &config->public;
    for (const sinew_url *url = ports->items; url < ports->items + ports->count; url++) {
        if (sinew_scheme_is_web(url->scheme) && !sinew_scheme_is_secure(url->scheme)) {
            return url;
        }
    }
    return NULL;
}

/* Returns what is wrong, or NULL. */
static const char *exchange_request(int handle, bool asks)
{
    static const char request[] = "GET /healthz HTTP/1.0\r\n\r\n", good[] = "HTTP/1.1 200";
    char response[sizeof good - 1];
    if (!asks) {
        return NULL;
    }
    if (send(handle, request, strlen(request), 0) < 0 ||
        recv(handle, response, sizeof response, MSG_WAITALL) != sizeof response) {
        return "it does not answer";
    }
    return memcmp(response, good, sizeof response) == 0 ? NULL
                                                        : "/healthz says that it is not well";
}

static const char *try_address(const struct sockaddr *address, socklen_t size, bool asks)
{
    int handle = socket(address->sa_family, SOCK_STREAM, 0);
    if (handle < 0) {
        return strerror(errno);
    }
    struct timeval patience = {PATIENCE_SECONDS};
    setsockopt(handle, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    setsockopt(handle, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    const char *fault =
        connect(handle, address, size) == 0 ? exchange_request(handle, asks) : strerror(errno);
    close(handle);
    return fault;
}

static const char *try_host(const sinew_url *url, bool asks)
{
    char port[8];
    snprintf(port, sizeof port, "%u", url->port);
    const char *host = strcmp(url->host, "0.0.0.0") == 0 ? "127.0.0.1"
                       : strcmp(url->host, "::") == 0    ? "::1"
                                                         : url->host;
    struct addrinfo *found;
    int code = getaddrinfo(host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (code != 0) {
        return gai_strerror(code);
    }
    const char *fault = "it has no address";
    for (const struct addrinfo *entry = found; entry && fault; entry = entry->ai_next) {
        fault = try_address(entry->ai_addr, entry->ai_addrlen, asks);
    }
    freeaddrinfo(found);
    return fault;
}

sinew_status sinew_probe(const sinew_config *config, sinew_error *error)
{
    const sinew_url *health = find_health_port(config);
    const sinew_url *url = health ? health : &config->public.items[0];
    struct sockaddr_un local = {.sun_family = AF_UNIX};
    memcpy(local.sun_path, url->path, SINEW_MAX_SOCKET_PATH);
    const char *fault = url->scheme == SINEW_SCHEME_UNIX
                            ? try_address((struct sockaddr *)&local, sizeof local, false)
                            : try_host(url, health != NULL);
    char name[SINEW_URL_SIZE];
    sinew_url_format(url, name);
    return fault ? sinew_fail(error, SINEW_IO, NULL, "%s is not healthy: %s", name, fault)
                 : SINEW_OK;
}
