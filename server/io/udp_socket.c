#define _GNU_SOURCE /* For recvmmsg(), sendmmsg() and the packet information. */

#include "io/udp_socket.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#ifdef __linux__

#include <linux/filter.h>

/* The system holds it to net.core.rmem_max and wmem_max. */
enum { BUFFER_BYTES = 4 << 20 };

/* An answer must leave from the address that the client wrote to, or its NAT would drop it. On a
 * wildcard socket the system would choose another, if the machine has several. */
typedef struct route {
    int socket;
    sinew_ip_address peer;
    union {
        struct in_addr four;
        struct in6_addr six;
    } local;
} route;

_Static_assert(sizeof(route) <= sizeof(sinew_route), "a route must fit");

/* What a system call needs beside a batch. */
typedef struct headers {
    struct mmsghdr messages[SINEW_UDP_BATCH];
    struct iovec pieces[SINEW_UDP_BATCH];
    route routes[SINEW_UDP_BATCH];
    _Alignas(struct cmsghdr) char controls[SINEW_UDP_BATCH][CMSG_SPACE(sizeof(struct in6_pktinfo))];
} headers;

static socklen_t size_of(const sinew_ip_address *address)
{
    return address->any.sa_family == AF_INET6 ? sizeof address->six : sizeof address->four;
}

/* ---- Opening ---- */

static bool set_option(int socket, int level, int option, int value)
{
    return setsockopt(socket, level, option, &value, sizeof value) == 0;
}

/* A datagram is never fragmented: one that is too large for the path is lost, and the link learns
 * from that. */
static bool configure(int socket, int family)
{
    bool is_set = family == AF_INET6
                      ? set_option(socket, IPPROTO_IPV6, IPV6_V6ONLY, 1) &&
                            set_option(socket, IPPROTO_IPV6, IPV6_RECVPKTINFO, 1) &&
                            set_option(socket, IPPROTO_IPV6, IPV6_MTU_DISCOVER, IPV6_PMTUDISC_PROBE)
                      : set_option(socket, IPPROTO_IP, IP_PKTINFO, 1) &&
                            set_option(socket, IPPROTO_IP, IP_MTU_DISCOVER, IP_PMTUDISC_PROBE);
    return is_set && set_option(socket, SOL_SOCKET, SO_RCVBUF, BUFFER_BYTES) &&
           set_option(socket, SOL_SOCKET, SO_SNDBUF, BUFFER_BYTES);
}

static bool open_socket(sinew_ip_address *address, bool is_shared, int *opened)
{
    socklen_t size = size_of(address);
    *opened = socket(address->any.sa_family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    return *opened >= 0 && configure(*opened, address->any.sa_family) &&
           set_option(*opened, SOL_SOCKET, SO_REUSEPORT, is_shared) &&
           bind(*opened, &address->any, size) == 0 &&
           getsockname(*opened, &address->any, &size) == 0;
}

/* The sockets of a port are numbered in the order of their binding. */
static bool steer_by_first_byte(int socket)
{
    struct sock_filter code[] = {BPF_STMT(BPF_LD | BPF_B | BPF_ABS, 0),
                                 BPF_STMT(BPF_RET | BPF_A, 0)};
    struct sock_fprog program = {sizeof code / sizeof *code, code};
    return setsockopt(socket, SOL_SOCKET, SO_ATTACH_REUSEPORT_CBPF, &program, sizeof program) == 0;
}

int sinew_udp_bind(sinew_ip_address *address, int *sockets, size_t count)
{
    /* Unshared at first, or we might join another server's sockets and take its datagrams. */
    bool is_open = open_socket(address, false, &sockets[0]);
    size_t opened = 1;
    if (is_open && count > 1) {
        close(sockets[0]);
        for (opened = 0; is_open && opened < count; opened++) {
            is_open = open_socket(address, true, &sockets[opened]);
        }
        is_open = is_open && steer_by_first_byte(sockets[0]);
    }
    int code = is_open ? 0 : errno;
    for (size_t i = 0; !is_open && i < opened && sockets[i] >= 0; i++) {
        close(sockets[i]);
    }
    return code;
}

/* ---- Moving datagrams ---- */

static struct msghdr *prepare(headers *all, size_t index, void *data, size_t size)
{
    all->pieces[index] = (struct iovec){data, size};
    struct msghdr *header = &all->messages[index].msg_hdr;
    *header = (struct msghdr){.msg_name = &all->routes[index].peer,
                              .msg_namelen = sizeof(sinew_ip_address),
                              .msg_iov = &all->pieces[index],
                              .msg_iovlen = 1,
                              .msg_control = all->controls[index],
                              .msg_controllen = sizeof all->controls[index]};
    return header;
}

/* Routes are compared as bytes, so all that does not belong to one is zero. */
static sinew_route route_of(int socket, const struct msghdr *header)
{
    route found;
    memset(&found, 0, sizeof found);
    found.socket = socket;
    memcpy(&found.peer, header->msg_name, size_of(header->msg_name));
    const struct cmsghdr *control = CMSG_FIRSTHDR(header);
    if (control && found.peer.any.sa_family == AF_INET6) {
        found.peer.six.sin6_flowinfo = 0;
        memcpy(&found.local.six, CMSG_DATA(control) + offsetof(struct in6_pktinfo, ipi6_addr),
               sizeof found.local.six);
    } else if (control) {
        memcpy(&found.local.four, CMSG_DATA(control) + offsetof(struct in_pktinfo, ipi_spec_dst),
               sizeof found.local.four);
    }
    sinew_route bytes = {0};
    memcpy(&bytes, &found, sizeof found);
    return bytes;
}

void sinew_udp_receive(int socket, sinew_udp_batch *batch, sinew_counters *counters)
{
    headers all;
    for (size_t i = 0; i < SINEW_UDP_BATCH; i++) {
        prepare(&all, i, batch->items[i].data, sizeof batch->items[i].data);
    }
    int count = recvmmsg(socket, all.messages, SINEW_UDP_BATCH, 0, NULL);
    batch->count = count > 0 ? (size_t)count : 0;
    for (size_t i = 0; i < batch->count; i++) {
        batch->items[i].route = route_of(socket, &all.messages[i].msg_hdr);
        batch->items[i].size = all.messages[i].msg_len;
        sinew_counter_add(&counters->received_bytes, batch->items[i].size);
    }
    sinew_counter_add(&counters->received_datagrams, batch->count);
}

static void put_control(struct msghdr *header, int level, int type, const void *data, size_t size)
{
    struct cmsghdr *control = header->msg_control;
    memset(control, 0, CMSG_SPACE(size));
    *control = (struct cmsghdr){.cmsg_len = CMSG_LEN(size), .cmsg_level = level, .cmsg_type = type};
    memcpy(CMSG_DATA(control), data, size);
    header->msg_controllen = CMSG_SPACE(size);
}

static void address_to(struct msghdr *header, const route *to)
{
    header->msg_namelen = size_of(&to->peer);
    if (to->peer.any.sa_family == AF_INET6) {
        struct in6_pktinfo source = {.ipi6_addr = to->local.six};
        put_control(header, IPPROTO_IPV6, IPV6_PKTINFO, &source, sizeof source);
    } else {
        struct in_pktinfo source = {.ipi_spec_dst = to->local.four};
        put_control(header, IPPROTO_IP, IP_PKTINFO, &source, sizeof source);
    }
}

void sinew_udp_send(sinew_udp_batch *batch, sinew_counters *counters)
{
    headers all;
    for (size_t i = 0; i < batch->count; i++) {
        memcpy(&all.routes[i], &batch->items[i].route, sizeof all.routes[i]);
        address_to(prepare(&all, i, batch->items[i].data, batch->items[i].size), &all.routes[i]);
    }
    for (size_t first = 0; first < batch->count;) {
        size_t end = first + 1;
        while (end < batch->count && all.routes[end].socket == all.routes[first].socket) {
            end++;
        }
        int sent =
            sendmmsg(all.routes[first].socket, all.messages + first, (unsigned)(end - first), 0);
        for (int i = 0; i < sent; i++) {
            sinew_counter_add(&counters->sent_bytes, batch->items[first++].size);
            sinew_counter_add(&counters->sent_datagrams, 1);
        }
        /* One client's failure, such as a route that has gone, must not cost the others theirs. */
        first += sent <= 0;
    }
    batch->count = 0;
}

#else

int sinew_udp_bind(sinew_ip_address *address, int *sockets, size_t count)
{
    (void)address, (void)sockets, (void)count;
    return EPROTONOSUPPORT;
}

void sinew_udp_receive(int socket, sinew_udp_batch *batch, sinew_counters *counters)
{
    (void)socket, (void)counters;
    batch->count = 0;
}

void sinew_udp_send(sinew_udp_batch *batch, sinew_counters *counters)
{
    (void)counters;
    batch->count = 0;
}

#endif
