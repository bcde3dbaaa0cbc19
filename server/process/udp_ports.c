#include "process/udp_ports.h"

#include <uv.h>

#include <errno.h>
#include <string.h>
#include <unistd.h>

int sinew_udp_ports_add(sinew_udp_ports *self, sinew_ip_address *address)
{
    if (self->count == SINEW_MOST_UDP_PORTS) {
        return EMFILE;
    }
    self->context = self->context ? self->context : sinew_datagrams_prepare();
    struct sinew_udp_port *port = &self->items[self->count];
    int code = self->context ? sinew_udp_bind(address, port->sockets, self->threads) : ENOMEM;
    port->address = *address;
    self->count += code == 0;
    return code;
}

void sinew_udp_ports_close(sinew_udp_ports *self)
{
    for (size_t i = 0; i < self->count; i++) {
        for (size_t thread = 0; thread < self->threads; thread++) {
            close(self->items[i].sockets[thread]);
        }
    }
    sinew_link_forget(self->context);
}

/* The host is empty for a Unix socket's. */
static sinew_url url_of(const sinew_ip_address *address)
{
    bool is_six = address->any.sa_family == AF_INET6;
    sinew_url url = {SINEW_SCHEME_UDP,
                     .port = ntohs(is_six ? address->six.sin6_port : address->four.sin_port)};
    uv_ip_name(&address->any, url.host, sizeof url.host);
    return url;
}

static bool is_loopback(const char *host)
{
    return strncmp(host, "127.", strlen("127.")) == 0 || strcmp(host, "::1") == 0;
}

/* How surely a client whose stream ends at that address can reach the port; 0 if it cannot. */
static int fitness(const sinew_ip_address *port, const sinew_ip_address *stream, sinew_url *url)
{
    *url = url_of(port);
    sinew_url own = url_of(stream);
    bool is_six = port->any.sa_family == AF_INET6, is_local = !*own.host || is_loopback(own.host);
    bool is_wildcard = strcmp(url->host, is_six ? "::" : "0.0.0.0") == 0;
    bool is_same_family = port->any.sa_family == stream->any.sa_family;
    if (is_same_family && (is_wildcard || strcmp(url->host, own.host) == 0)) {
        *url->host = '\0';
        return 3;
    }
    if (is_wildcard) {
        snprintf(url->host, sizeof url->host, "%s", is_six ? "::1" : "127.0.0.1");
    }
    return is_loopback(url->host) && !is_local ? 0 : 1 + is_same_family;
}

bool sinew_udp_ports_choose(const sinew_udp_ports *self, const sinew_config *config, int stream,
                            const char *node, sinew_url *url)
{
    if (config->advertised_udp.port != 0) {
        *url = config->advertised_udp;
        return true;
    }
    sinew_ip_address own = {0};
    getsockname(stream, &own.any, &(socklen_t){sizeof own});
    int best = 0;
    for (size_t i = 0; i < self->count; i++) {
        sinew_url candidate;
        int fit = fitness(&self->items[i].address, &own, &candidate);
        if (fit > best) {
            best = fit;
            *url = candidate;
        }
    }
    /* The client may have connected to a balancer, which knows nothing of its datagrams. */
    sinew_url advertised;
    if (best > 0 && !*url->host && *node && sinew_url_parse(node, &advertised, NULL) == SINEW_OK) {
        memcpy(url->host, advertised.host, sizeof url->host);
    }
    return best > 0;
}
