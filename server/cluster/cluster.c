#include "cluster/cluster.h"

#include "cluster/room_lease.h"
#include "io/clock.h"

#include <search.h>

enum { TICK_MILLISECONDS = 100 };

/* Each room runs until its turn, and pauses for less when it has the network to itself. */
enum { MOST_HAND_OVERS = 2 };

static sinew_room_lease *lease_at(sinew_linked_list *place)
{
    return SINEW_CONTAINER_OF(place, sinew_room_lease, in_cluster);
}

/* ---- This node among the others ---- */

sinew_capacity sinew_cluster_capacity(const sinew_cluster *self)
{
    const sinew_server_context *server = self->server;
    bool is_full = self->hosted_count >= server->config->limits.server_rooms ||
                   !sinew_memory_budget_has_room(&server->memory, 0) ||
                   sinew_directory_is_full(&self->server->directory);
    return is_full || self->phase >= SINEW_CLUSTER_LEAVING ? SINEW_CAPACITY_NONE
           : self->phase == SINEW_CLUSTER_DRAINING         ? SINEW_CAPACITY_LAST_RESORT
                                                           : SINEW_CAPACITY_FREE;
}

static uint64_t load_of(const sinew_server_context *server)
{
    uint64_t load = 0;
    for (size_t i = 0; i < server->config->threads; i++) {
        const sinew_counters *counters = server->directory.counters[i];
        load +=
            sinew_counter_read(&counters->characters) + sinew_counter_read(&counters->connections);
    }
    return load;
}

static void announce(sinew_cluster *self)
{
    if (sinew_redis_is_ready(&self->store.redis) && !self->announcement.is_pending) {
        sinew_lease_store_announce(&self->announcement,
                                   sinew_cluster_capacity(self) == SINEW_CAPACITY_FREE,
                                   load_of(self->server));
    }
}

static void on_announced(sinew_lease_call *call, const sinew_lease_reply *result)
{
    sinew_cluster *self = SINEW_CONTAINER_OF(call, sinew_cluster, announcement);
    if (self->phase == SINEW_CLUSTER_JOINING && result->kind == SINEW_LEASE_REPLY_DONE) {
        self->phase = SINEW_CLUSTER_SERVING;
        sinew_log(SINEW_LOG_INFO, "taking rooms, as %s", self->server->config->cluster.addresses);
    }
}

/* ---- Lookups ---- */

void sinew_cluster_find_room(sinew_cluster *self, sinew_room_lookup *lookup)
{
    char id[SINEW_ROOM_ID_SIZE];
    sinew_room_lease_id(lookup, id);
    sinew_room_lease *const *found = tfind(id, &self->by_id, sinew_room_lease_compare);
    sinew_room_lease *lease = found ? *found : sinew_room_lease_create(self, lookup);
    if (lease) {
        sinew_list_append(&lease->lookups, &lookup->in_queue);
        sinew_room_lease_advance(lease);
    } else {
        sinew_error reason;
        sinew_fail(&reason, SINEW_NO_MEMORY, NULL, "out of memory for a room");
        lookup->on_result(lookup, &(sinew_lookup_result){NULL, &reason, "", lookup->resumes});
    }
}

/* ---- Time ---- */

static void advance_all(void *context)
{
    sinew_cluster *self = context;
    for (sinew_linked_list *at = self->current.next, *next; at != &self->current; at = next) {
        next = at->next;
        sinew_room_lease_advance(lease_at(at));
    }
    sinew_cluster_continue_leaving(self);
}

static void on_connection_change(void *context)
{
    sinew_cluster *self = context;
    if (self->phase == SINEW_CLUSTER_JOINING && self->store.redis.is_unsuitable) {
        self->failure = self->store.redis.fault;
        self->on_failure(self->tasks->signal.data);
    }
    announce(self);
    advance_all(self);
}

static void on_tick(uv_timer_t *timer)
{
    sinew_cluster *self = timer->data;
    double now = sinew_now();
    if (self->phase == SINEW_CLUSTER_LEAVING && now >= self->overdue_at && self->on_left) {
        self->phase = SINEW_CLUSTER_OVERDUE;
        sinew_log(SINEW_LOG_ERROR, "%zu rooms were not handed over in time (--stop-seconds)",
                  self->hosted_count);
        sinew_redis_drop(&self->store.redis, "the time to stop is up");
    }
    if (self->phase != SINEW_CLUSTER_OVERDUE) {
        sinew_redis_run_timers(&self->store.redis, now);
    }
    if (self->phase == SINEW_CLUSTER_JOINING ||
        now - self->announcement.sent_at > self->server->config->cluster.lease_seconds / 4) {
        announce(self);
    }
    advance_all(self);
    for (sinew_linked_list *at = self->ended.next, *next; at != &self->ended; at = next) {
        next = at->next;
        if (sinew_room_lease_is_unused(lease_at(at))) {
            sinew_room_lease_destroy(lease_at(at));
        }
    }
}

size_t sinew_cluster_paused(const sinew_cluster *self)
{
    size_t count = 0;
    for (sinew_linked_list *at = self->current.next; at != &self->current; at = at->next) {
        count += lease_at(at)->is_paused || sinew_lease_awaits_save(&lease_at(at)->hosted.lease);
    }
    return count;
}

/* ---- Life ---- */

sinew_status sinew_cluster_open(sinew_cluster *self, sinew_server_context *server,
                                sinew_task_queue *tasks, void (*on_failure)(void *owner),
                                sinew_error *error)
{
    *self = (sinew_cluster){server, tasks, .announcement = {&self->store, on_announced},
                            .on_failure = on_failure};
    sinew_list_init(&self->current);
    sinew_list_init(&self->ended);
    uv_timer_init(tasks->signal.loop, &self->timer);
    self->timer.data = self;
    sinew_status status = sinew_lease_store_open(&self->store, server->config, tasks->signal.loop,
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

void sinew_cluster_continue_leaving(sinew_cluster *self)
{
    if (!self->on_left) {
        return;
    }
    for (sinew_linked_list *at = self->current.next;
         at != &self->current && self->hand_overs < MOST_HAND_OVERS; at = at->next) {
        sinew_room_lease_hand_over(lease_at(at));
    }
    if (sinew_list_is_empty(&self->current)) {
        void (*on_left)(void *owner) = self->on_left;
        self->on_left = NULL;
        on_left(self->tasks->signal.data);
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
    sinew_redis_close(&self->store.redis);
    while (!sinew_list_is_empty(&self->ended)) {
        sinew_room_lease_destroy(lease_at(self->ended.next));
    }
}
