#include "cluster/cluster.h"

#include "io/clock.h"
#include "cluster/room_lease.h"

#include <search.h>

enum { TICK_MILLISECONDS = 100 };

/* Each room runs until its turn, and pauses for less when it has the network to itself. */
enum { MOST_DEPARTURES = 2 };

static sinew_tenancy *tenancy_at(sinew_ring *place)
{
    return SINEW_OWNER(place, sinew_tenancy, in_cluster);
}

/* ---- This node among the others ---- */

sinew_will sinew_cluster_will(const sinew_cluster *self)
{
    const sinew_commons *commons = self->commons;
    bool is_full = self->places >= commons->settings->limits.server_rooms ||
                   !sinew_budget_has_room(&commons->budget, 0) ||
                   sinew_directory_is_full(&self->commons->directory);
    return is_full || self->phase >= SINEW_CLUSTER_LEAVING ? SINEW_NEVER
           : self->phase == SINEW_CLUSTER_DRAINING         ? SINEW_UNWILLINGLY
                                                           : SINEW_GLADLY;
}

static uint64_t load_of(const sinew_commons *commons)
{
    uint64_t load = 0;
    for (size_t i = 0; i < commons->settings->threads; i++) {
        const sinew_meters *meters = commons->directory.meters[i];
        load += sinew_meter_read(&meters->characters) + sinew_meter_read(&meters->connections);
    }
    return load;
}

static void announce(sinew_cluster *self)
{
    if (sinew_redis_is_ready(&self->ledger.redis) && !self->announcement.is_out) {
        sinew_ledger_announce(&self->announcement, sinew_cluster_will(self) == SINEW_GLADLY,
                              load_of(self->commons));
    }
}

static void on_announced(sinew_entry *entry, const sinew_ruling *ruling)
{
    sinew_cluster *self = SINEW_OWNER(entry, sinew_cluster, announcement);
    if (self->phase == SINEW_CLUSTER_JOINING && ruling->kind == SINEW_RULING_DONE) {
        self->phase = SINEW_CLUSTER_SERVING;
        sinew_log(SINEW_LOG_INFO, "taking rooms, as %s",
                  self->commons->settings->cluster.addresses);
    }
}

/* ---- Petitions ---- */

void sinew_cluster_file(sinew_cluster *self, sinew_petition *petition)
{
    char id[SINEW_ROOM_ID_SIZE];
    sinew_tenancy_id(petition, id);
    sinew_tenancy *const *found = tfind(id, &self->by_id, sinew_tenancy_compare);
    sinew_tenancy *tenancy = found ? *found : sinew_tenancy_create(self, petition);
    if (tenancy) {
        sinew_ring_append(&tenancy->petitions, &petition->in_queue);
        sinew_tenancy_advance(tenancy);
    } else {
        sinew_error reason;
        sinew_fail(&reason, SINEW_NO_MEMORY, NULL, "out of memory for a room");
        petition->on_direction(petition, &(sinew_direction){NULL, &reason, "", petition->resumes});
    }
}

/* ---- Time ---- */

static void advance_all(void *context)
{
    sinew_cluster *self = context;
    for (sinew_ring *at = self->current.next, *next; at != &self->current; at = next) {
        next = at->next;
        sinew_tenancy_advance(tenancy_at(at));
    }
    sinew_cluster_go_on_leaving(self);
}

static void on_connection_change(void *context)
{
    announce(context);
    advance_all(context);
}

static void on_tick(uv_timer_t *timer)
{
    sinew_cluster *self = timer->data;
    double now = sinew_now();
    if (self->phase == SINEW_CLUSTER_LEAVING && now >= self->overdue_at && self->on_left) {
        self->phase = SINEW_CLUSTER_OVERDUE;
        sinew_log(SINEW_LOG_ERROR, "%zu rooms were not handed over in time (--stop-seconds)",
                  self->places);
        sinew_redis_drop(&self->ledger.redis, "the time to stop is up");
    }
    if (self->phase != SINEW_CLUSTER_OVERDUE) {
        sinew_redis_attend(&self->ledger.redis, now);
    }
    if (self->phase == SINEW_CLUSTER_JOINING ||
        now - self->announcement.sent_at > self->commons->settings->cluster.lease_seconds / 4) {
        announce(self);
    }
    advance_all(self);
    for (sinew_ring *at = self->past.next, *next; at != &self->past; at = next) {
        next = at->next;
        if (sinew_tenancy_is_spent(tenancy_at(at))) {
            sinew_tenancy_destroy(tenancy_at(at));
        }
    }
}

size_t sinew_cluster_paused(const sinew_cluster *self)
{
    size_t count = 0;
    for (sinew_ring *at = self->current.next; at != &self->current; at = at->next) {
        count += tenancy_at(at)->is_paused;
    }
    return count;
}

/* ---- Life ---- */

sinew_status sinew_cluster_open(sinew_cluster *self, sinew_commons *commons, sinew_inbox *inbox,
                                sinew_error *error)
{
    *self = (sinew_cluster){commons, inbox, .announcement = {&self->ledger, on_announced}};
    sinew_ring_init(&self->current);
    sinew_ring_init(&self->past);
    uv_timer_init(inbox->signal.loop, &self->timer);
    self->timer.data = self;
    sinew_status status = sinew_ledger_open(&self->ledger, commons->settings, inbox->signal.loop,
                                            on_connection_change, self, error);
    if (status == SINEW_OK) {
        uv_timer_start(&self->timer, on_tick, 0, TICK_MILLISECONDS);
    }
    return status;
}

void sinew_cluster_drain(sinew_cluster *self)
{
    self->phase = SINEW_CLUSTER_DRAINING;
    announce(self);
}

void sinew_cluster_go_on_leaving(sinew_cluster *self)
{
    if (!self->on_left) {
        return;
    }
    for (sinew_ring *at = self->current.next;
         at != &self->current && self->departures < MOST_DEPARTURES; at = at->next) {
        sinew_tenancy_depart(tenancy_at(at));
    }
    if (sinew_ring_is_alone(&self->current)) {
        void (*on_left)(void *owner) = self->on_left;
        self->on_left = NULL;
        on_left(self->inbox->signal.data);
    }
}

void sinew_cluster_leave(sinew_cluster *self, double deadline, void (*on_left)(void *owner))
{
    self->phase = SINEW_CLUSTER_LEAVING;
    self->overdue_at = deadline;
    self->on_left = on_left;
    announce(self);
    advance_all(self);
}

void sinew_cluster_close(sinew_cluster *self)
{
    uv_timer_stop(&self->timer);
    sinew_redis_close(&self->ledger.redis);
    while (!sinew_ring_is_alone(&self->past)) {
        sinew_tenancy_destroy(tenancy_at(self->past.next));
    }
}
