#include "simulated_path.h"

#include "check.h"

void path_free(simulated_path *self)
{
    sinew_release(NULL, self->in_flight, self->capacity, sizeof *self->in_flight);
}

double path_chance(simulated_path *self)
{
    self->seed = self->seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (double)(self->seed >> 32) / 4294967296.0;
}

void path_send(simulated_path *self, const sinew_route *route, const uint8_t *data, size_t size,
               double now)
{
    assert_true(size <= SINEW_LARGEST_DATAGRAM);
    self->datagrams++;
    self->bytes += size;
    double begins = self->busy_until > now ? self->busy_until : now;
    if (path_chance(self) < self->loss || (self->largest > 0 && size > self->largest) ||
        (self->rate > 0 && begins - now > self->queue)) {
        return;
    }
    self->busy_until = begins + (self->rate > 0 ? (double)size / self->rate : 0);
    for (int copies = 1 + (path_chance(self) < self->doubling); copies > 0; copies--) {
        assert_true(sinew_reserve(NULL, &self->in_flight, &self->capacity, self->count + 1,
                                  sizeof *self->in_flight));
        simulated_datagram *added = &self->in_flight[self->count++];
        added->arrives_at = self->busy_until + self->delay + self->jitter * path_chance(self);
        added->route = *route;
        added->size = size;
        memcpy(added->data, data, size);
    }
}

bool path_receive(simulated_path *self, double now, simulated_datagram *datagram)
{
    size_t first = 0;
    for (size_t i = 1; i < self->count; i++) {
        first = self->in_flight[i].arrives_at < self->in_flight[first].arrives_at ? i : first;
    }
    if (self->count == 0 || self->in_flight[first].arrives_at > now) {
        return false;
    }
    *datagram = self->in_flight[first];
    memmove(&self->in_flight[first], &self->in_flight[first + 1],
            (--self->count - first) * sizeof *datagram);
    return true;
}
