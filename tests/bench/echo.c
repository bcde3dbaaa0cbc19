/* The floor under a server: echo CONNECTIONS REQUEST_BYTES REPLY_BYTES SECONDS
 *
 * One process reads each request and writes a reply, and does nothing else. Another sends at 60 Hz
 * on each connection, in turns, as `sinew load` does. It prints the first's processor time for a
 * message, and the round trips. */
#define _GNU_SOURCE

#include "timing/latencies.h"
#include "timing/stopwatch.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { RATE = 60, MOST_CONNECTIONS = 900, MOST_BYTES = 16 << 20 };

typedef struct end {
    int socket;
    size_t taken, owed; /* Bytes: read in all, and yet to be written. */
    bool is_blocked;
} end;

static end ends[MOST_CONNECTIONS];
static char incoming[MOST_BYTES], outgoing[MOST_BYTES];
static int epoll;

static void require(bool holds)
{
    if (!holds) {
        perror("echo");
        exit(1);
    }
}

static void watch(end *self, int operation)
{
    struct epoll_event event = {EPOLLIN | (self->is_blocked ? EPOLLOUT : 0), {self}};
    require(epoll_ctl(epoll, operation, self->socket, &event) == 0);
}

static void adopt(end *self, int socket)
{
    *self = (end){socket};
    require(setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) == 0);
    watch(self, EPOLL_CTL_ADD);
}

static void pay(end *self, size_t more)
{
    self->owed += more;
    size_t size = self->owed < MOST_BYTES ? self->owed : MOST_BYTES;
    ssize_t moved = size > 0 ? send(self->socket, outgoing, size, MSG_DONTWAIT) : 0;
    self->owed -= moved > 0 ? (size_t)moved : 0;
    if (self->is_blocked != (self->owed > 0)) {
        self->is_blocked = self->owed > 0;
        watch(self, EPOLL_CTL_MOD);
    }
}

/* How many messages of that size a read has completed. The other process's end is this one's. */
static size_t take(end *self, size_t size)
{
    ssize_t moved = recv(self->socket, incoming, size, MSG_DONTWAIT);
    if (moved == 0) {
        exit(0);
    }
    size_t before = self->taken / size;
    self->taken += moved > 0 ? (size_t)moved : 0;
    return self->taken / size - before;
}

static void serve(int listener, size_t count, size_t request, size_t reply)
{
    epoll = epoll_create1(0);
    for (size_t i = 0; i < count; i++) {
        adopt(&ends[i], accept(listener, NULL, NULL));
    }
    for (struct epoll_event events[MOST_CONNECTIONS];;) {
        for (int i = epoll_wait(epoll, events, MOST_CONNECTIONS, -1); i-- > 0;) {
            end *self = events[i].data.ptr;
            pay(self, events[i].events & EPOLLIN ? take(self, request) * reply : 0);
        }
    }
}

static double due_at(double start, size_t round, size_t index, size_t count)
{
    return start + ((double)round + (double)index / (double)count) / RATE;
}

static void hear(double start, double until, size_t count, size_t reply, sinew_latencies *latencies)
{
    struct epoll_event events[MOST_CONNECTIONS];
    double wait = fmin(fmax(until - sinew_wall_seconds(), 0), 0.1);
    ppoll(&(struct pollfd){epoll, POLLIN}, 1, &(struct timespec){0, (long)(wait * 1e9)}, NULL);
    for (int i = epoll_wait(epoll, events, MOST_CONNECTIONS, 0); i-- > 0;) {
        end *self = events[i].data.ptr;
        if (events[i].events & EPOLLIN && take(self, reply) > 0) {
            double due = due_at(start, self->taken / reply - 1, (size_t)(self - ends), count);
            sinew_latencies_add(latencies, sinew_wall_seconds() - due);
        }
        pay(self, 0);
    }
}

int main(int argc, char **argv)
{
    size_t given[4] = {0};
    for (int i = 1; i < argc && i <= 4; i++) {
        given[i - 1] = strtoul(argv[i], NULL, 10);
    }
    size_t count = given[0], request = given[1], reply = given[2], rounds = RATE * given[3];
    if (count - 1 >= MOST_CONNECTIONS || request - 1 >= MOST_BYTES || reply - 1 >= MOST_BYTES ||
        rounds == 0) {
        fputs("usage: echo CONNECTIONS REQUEST_BYTES REPLY_BYTES SECONDS\n", stderr);
        return 2;
    }
    struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    struct sockaddr *place = (struct sockaddr *)&address;
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    require(listener >= 0 && bind(listener, place, size) == 0 && listen(listener, SOMAXCONN) == 0 &&
            getsockname(listener, place, &size) == 0);
    /* Untouched, every page of it would be the one page of zeros, and always in the cache. */
    for (size_t i = 0; i < MOST_BYTES; i++) {
        outgoing[i] = (char)i;
    }
    pid_t server = fork();
    if (server == 0) {
        serve(listener, count, request, reply);
    }
    epoll = epoll_create1(0);
    for (size_t i = 0; i < count; i++) {
        int handle = socket(AF_INET, SOCK_STREAM, 0);
        require(handle >= 0 && connect(handle, place, size) == 0);
        adopt(&ends[i], handle);
    }
    prctl(PR_SET_TIMERSLACK, 1);
    sleep(1);

    static sinew_latencies latencies;
    clockid_t servers_clock;
    require(clock_getcpuclockid(server, &servers_clock) == 0);
    double start = sinew_wall_seconds(), before = sinew_read_clock(servers_clock);
    for (size_t sent = 0; sent < rounds * count; sent++) {
        double due = due_at(start, sent / count, sent % count, count);
        do {
            hear(start, due, count, reply, &latencies);
        } while (sinew_wall_seconds() < due);
        pay(&ends[sent % count], request);
    }
    while (latencies.count < rounds * count) {
        hear(start, HUGE_VAL, count, reply, &latencies);
    }
    printf("{\"cpu_us\":%.2f,\"p50_us\":%.1f,\"p99_us\":%.1f}\n",
           (sinew_read_clock(servers_clock) - before) * 1e6 / (double)latencies.count,
           sinew_latencies_at(&latencies, 0.5), sinew_latencies_at(&latencies, 0.99));
    shutdown(ends[0].socket, SHUT_WR);
    wait(NULL);
}
