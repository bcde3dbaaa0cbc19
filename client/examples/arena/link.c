/* Two UDP sockets on loopback. Loopback is too good to learn from, so the sender drops some packets
 * and marks the rest with a time, until which the receiver holds them back. */
#include "arena.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MOST_HELD = 64 };

typedef struct datagram {
    double due;
    uint8_t packet[LINK_MAX_PACKET];
} datagram;

struct link_end {
    int socket;
    struct sockaddr_in address;
    uint64_t random;
    datagram held[MOST_HELD];
    size_t sizes[MOST_HELD];
    size_t held_count;
};

static void check_socket(bool failed)
{
    if (failed) {
        check(sinew_fail(&failure, SINEW_IO, "UDP", "%s", strerror(errno)));
    }
}

static link_end *open_end(uint64_t seed)
{
    link_end *end = allocate(sizeof *end);
    end->random = seed;
    end->address.sin_family = AF_INET;
    end->address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    end->socket = socket(AF_INET, SOCK_DGRAM, 0);
    socklen_t size = sizeof end->address;
    check_socket(end->socket < 0 || fcntl(end->socket, F_SETFL, O_NONBLOCK) != 0 ||
                 bind(end->socket, (struct sockaddr *)&end->address, size) != 0 ||
                 getsockname(end->socket, (struct sockaddr *)&end->address, &size) != 0);
    return end;
}

static void connect_to(const link_end *end, const link_end *peer)
{
    const struct sockaddr *address = (const struct sockaddr *)&peer->address;
    check_socket(connect(end->socket, address, sizeof peer->address) != 0);
}

void link_open(link_end **one, link_end **other, uint64_t seed)
{
    *one = open_end(seed);
    *other = open_end(~seed);
    connect_to(*one, *other);
    connect_to(*other, *one);
}

void link_close(link_end *end)
{
    close(end->socket);
    free(end);
}

void link_send(link_end *end, const void *packet, size_t size, double now)
{
    if (50 * (random_spread(&end->random) + 1) < LINK_LOSS_PERCENT) {
        return;
    }
    datagram sent = {now + (LINK_LATENCY_MS + LINK_JITTER_MS * random_spread(&end->random)) / 1000};
    memcpy(sent.packet, packet, size);
    /* A send that fails is one more loss. */
    send(end->socket, &sent, offsetof(datagram, packet) + size, 0);
}

size_t link_receive(link_end *end, uint8_t packet[LINK_MAX_PACKET], double now)
{
    while (end->held_count < MOST_HELD) {
        ssize_t size = recv(end->socket, &end->held[end->held_count], sizeof(datagram), 0);
        if (size <= (ssize_t)offsetof(datagram, packet)) {
            break;
        }
        end->sizes[end->held_count++] = (size_t)size - offsetof(datagram, packet);
    }
    for (size_t i = 0; i < end->held_count; i++) {
        if (end->held[i].due <= now) {
            size_t size = end->sizes[i];
            memcpy(packet, end->held[i].packet, size);
            end->held_count--;
            end->held[i] = end->held[end->held_count];
            end->sizes[i] = end->sizes[end->held_count];
            return size;
        }
    }
    return 0;
}
