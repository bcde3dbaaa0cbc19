#include "process/room_directory.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef struct sinew_listing {
    char name[SINEW_MAX_NAME + 1]; /* First, so that a bare name can be looked up. */
    size_t worker, holders;
} listing;

bool sinew_directory_open(sinew_directory *self, const sinew_config *config)
{
    *self = (sinew_directory){config};
    return uv_mutex_init(&self->lock) == 0;
}

void sinew_directory_close(sinew_directory *self)
{
    uv_mutex_destroy(&self->lock);
}

/* ---- With the lock held ---- */

static int compare(const void *a, const void *b)
{
    return strcmp(a, b);
}

static listing *find(const sinew_directory *self, const char *room)
{
    listing *const *node = tfind(room, &self->listings, compare);
    return node ? *node : NULL;
}

static listing *add(sinew_directory *self, const char *room, size_t worker)
{
    listing *added = calloc(1, sizeof *added);
    if (!added) {
        return NULL;
    }
    snprintf(added->name, sizeof added->name, "%s", room);
    added->worker = worker;
    if (!tsearch(added, &self->listings, compare)) {
        free(added);
        return NULL;
    }
    return added;
}

static void release_listing(sinew_directory *self, listing *held)
{
    if (held && --held->holders == 0) {
        tdelete(held, &self->listings, compare);
        free(held);
    }
}

/* A connection costs about as much as a character does. */
static size_t idlest_worker(const sinew_directory *self)
{
    size_t best = 0;
    uint64_t least = UINT64_MAX;
    for (size_t i = 0; i < self->config->threads; i++) {
        uint64_t load = self->loads[i] + sinew_counter_read(&self->counters[i]->characters);
        best = load < least ? i : best;
        least = load < least ? load : least;
    }
    return best;
}

static sinew_status reserve(sinew_directory *self, const char *room, size_t home,
                            sinew_reservation *reservation, sinew_error *error)
{
    size_t most = self->config->limits.server_connections;
    if (self->connections >= most) {
        return sinew_fail(error, SINEW_LIMIT, NULL,
                          "the server is at its limit of %zu clients (server_connections)", most);
    }
    listing *found = find(self, room);
    size_t worker = found                                    ? found->worker
                    : !*room && home < self->config->threads ? home
                                                             : idlest_worker(self);
    *reservation = (sinew_reservation){worker, found || !*room ? found : add(self, room, worker)};
    if (reservation->listing) {
        reservation->listing->holders++;
    } else if (*room) {
        return sinew_fail(error, SINEW_NO_MEMORY, NULL, "out of memory for a room");
    }
    self->connections++;
    self->loads[worker]++;
    return SINEW_OK;
}

/* ---- Connections and rooms ---- */

sinew_status sinew_directory_reserve(sinew_directory *self, const char *room, size_t home,
                                     sinew_reservation *reservation, sinew_error *error)
{
    uv_mutex_lock(&self->lock);
    sinew_status status = reserve(self, room, home, reservation, error);
    uv_mutex_unlock(&self->lock);
    return status;
}

void sinew_directory_release(sinew_directory *self, sinew_reservation reservation)
{
    uv_mutex_lock(&self->lock);
    self->connections--;
    self->loads[reservation.worker]--;
    release_listing(self, reservation.listing);
    uv_mutex_unlock(&self->lock);
}

size_t sinew_directory_idlest(sinew_directory *self)
{
    uv_mutex_lock(&self->lock);
    size_t worker = idlest_worker(self);
    uv_mutex_unlock(&self->lock);
    return worker;
}

bool sinew_directory_is_full(sinew_directory *self)
{
    uv_mutex_lock(&self->lock);
    bool is_full = self->connections >= self->config->limits.server_connections;
    uv_mutex_unlock(&self->lock);
    return is_full;
}

sinew_status sinew_directory_add_room(sinew_directory *self, const char *room, sinew_error *error)
{
    size_t most = self->config->limits.server_rooms;
    uv_mutex_lock(&self->lock);
    bool fits = self->rooms < most;
    listing *found = find(self, room);
    self->rooms += fits;
    if (found) {
        found->holders += fits;
    }
    uv_mutex_unlock(&self->lock);
    return fits ? SINEW_OK
                : sinew_fail(error, SINEW_LIMIT, "room",
                             "the server is at its limit of %zu rooms (server_rooms)", most);
}

void sinew_directory_remove_room(sinew_directory *self, const char *room)
{
    uv_mutex_lock(&self->lock);
    self->rooms--;
    release_listing(self, find(self, room));
    uv_mutex_unlock(&self->lock);
}

/* ---- Tokens and addresses ---- */

typedef struct tally {
    uint64_t key[2];
    size_t count;
} tally;

static int compare_tallies(const void *a, const void *b)
{
    return memcmp(a, b, sizeof((tally *)NULL)->key);
}

/* NULL if out of memory. What it was for then goes uncounted. */
static tally *add_tally(sinew_directory *self, const tally *wanted)
{
    tally *added = malloc(sizeof *added);
    if (added) {
        *added = *wanted;
    }
    if (added && !tsearch(added, &self->counts, compare_tallies)) {
        free(added);
        return NULL;
    }
    return added;
}

size_t sinew_directory_count(sinew_directory *self, sinew_count_kind kind, uint64_t id, int change)
{
    const tally wanted = {{id, kind}};
    uv_mutex_lock(&self->lock);
    tally *const *node = tfind(&wanted, &self->counts, compare_tallies);
    tally *found = node ? *node : change > 0 ? add_tally(self, &wanted) : NULL;
    size_t count = found ? found->count += (size_t)change : 0;
    if (found && count == 0) {
        tdelete(found, &self->counts, compare_tallies);
        free(found);
    }
    uv_mutex_unlock(&self->lock);
    return count;
}
