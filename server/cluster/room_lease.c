#include "cluster/room_lease.h"

#include "worker/worker.h"

#include <math.h>
#include <search.h>

/* The part of a lease that is relied on. The rest allows for clocks that differ in rate. */
static const double SURE_SHARE = 0.9;

static const double RETRY_SECONDS = 0.05;

/* Redis hangs up on a room that is too large for it, so one is not sent without end. */
enum { MOST_HAND_OVER_TRIES = 2 };

/* A large room is saved less often, but still within a second of a change. */
static const double SAVED_BYTES_PER_SECOND = 100e3, LONGEST_SAVE_GAP = 0.5;

/* However long the lease is, a driven room's time goes to Redis within a second too. */
static const double LONGEST_TIME_GAP = 0.75;

static const sinew_config *config_of(const sinew_room_lease *self)
{
    return self->cluster->server->config;
}

static bool can_ask(const sinew_room_lease *self)
{
    return sinew_redis_is_ready(&self->cluster->store.redis);
}

static bool is_busy(const sinew_room_lease *self)
{
    return self->is_on_worker || self->call.is_pending;
}

static bool is_surely_held(const sinew_room_lease *self)
{
    return sinew_now() < self->hosted.lease.held_until;
}

static void log_room(const sinew_room_lease *self, sinew_log_level level, const sinew_error *error,
                     const char *what)
{
    const char *name = self->hosted.name;
    sinew_log_about(level, (sinew_log_topic){.room = *name ? name : NULL, .error = error},
                    "%s%s%s %s", *name ? "room \"" : "room ", *name ? name : self->key.id,
                    *name ? "\"" : "", what);
}

static void count_as_hosted(sinew_room_lease *self, bool is_hosted)
{
    self->cluster->hosted_count += (size_t)is_hosted - (size_t)self->is_hosted;
    self->is_hosted = is_hosted;
}

static void free_saved(sinew_room_lease *self)
{
    sinew_bytes_free(&self->hosted.saved);
    sinew_bulk_list_free(&self->hosted.bulks);
}

static void send_saved(sinew_room_lease *self, bool leaves)
{
    const sinew_hosted_room *hosted = &self->hosted;
    sinew_lease_store_save(&self->call, (sinew_lease_save){&self->key, &hosted->saved,
                                                           &hosted->bulks, leaves, hosted->load});
}

/* ---- Hellos that wait ---- */

static void refuse_for_now(sinew_room_lease *self, const char *cause)
{
    sinew_error reason;
    sinew_fail(&reason, SINEW_IO, "room", "%s for now: %s",
               self->state == SINEW_LEASE_HELD ? "is paused" : "cannot be opened", cause);
    /* Another node may be able to reach Redis. */
    sinew_room_lookups_answer(&self->lookups, (sinew_lookup_result){NULL, &reason, "", true});
}

static void redirect_all(sinew_room_lease *self, const char *addresses)
{
    sinew_error reason;
    sinew_fail(&reason, SINEW_CLOSED, "room", "is for another server: %s", addresses);
    self->cluster->counts.redirects += sinew_room_lookups_answer(
        &self->lookups, (sinew_lookup_result){NULL, &reason, addresses, true});
}

/* ---- Ending ---- */

/* Whoever still waits starts afresh. */
static void end_lease(sinew_room_lease *self)
{
    sinew_cluster *cluster = self->cluster;
    self->state = SINEW_LEASE_ENDED;
    count_as_hosted(self, false);
    cluster->hand_overs -= self->is_handing_over;
    tdelete(self, &cluster->by_id, sinew_room_lease_compare);
    sinew_list_remove(&self->in_cluster);
    sinew_list_append(&cluster->ended, &self->in_cluster);
    for (sinew_room_lookup *lookup; (lookup = sinew_room_lookups_take(&self->lookups));) {
        sinew_cluster_find_room(cluster, lookup);
    }
}

/* Every callback ends here. */
static void continue_work(sinew_room_lease *self)
{
    sinew_room_lease_advance(self);
    sinew_cluster_continue_leaving(self->cluster);
}

static sinew_room_lease *back_from_worker(sinew_task *task)
{
    sinew_room_lease *self = SINEW_CONTAINER_OF(task, sinew_room_lease, hosted.task);
    self->is_on_worker = false;
    return self;
}

static void post_to_worker(sinew_room_lease *self, sinew_room_operation operation,
                           void (*on_return)(sinew_task *task, void *owner))
{
    self->is_on_worker = true;
    sinew_hosted_room_post(&self->hosted, operation, self->cluster->tasks, on_return);
}

static void on_evicted(sinew_task *task, void *owner)
{
    (void)owner;
    sinew_room_lease *self = back_from_worker(task);
    if (self->hosted.had_unsaved_edits && self->cluster->phase >= SINEW_CLUSTER_LEAVING) {
        log_room(self, SINEW_LOG_ERROR, NULL, "has edits that may not have reached Redis");
        sinew_fail(&self->cluster->failure, SINEW_IO, NULL,
                   "stopped with edits that may not have reached Redis");
    }
    end_lease(self);
    continue_work(self);
}

static void name_successor(sinew_room_lease *self, const sinew_lease_reply *result)
{
    snprintf(self->hosted.successor, sizeof self->hosted.successor, "%s", result->addresses);
}

static void evict(sinew_room_lease *self)
{
    self->state = SINEW_LEASE_EVICTING;
    /* A reply that is held back may be to an edit that only a hand-over has kept. */
    post_to_worker(self, self->is_handed_over ? SINEW_ROOM_REDIRECT : SINEW_ROOM_ABANDON,
                   on_evicted);
}

static void on_deleted(sinew_lease_call *call, const sinew_lease_reply *result)
{
    (void)call;
    (void)result;
}

/* Any later claim comes after this on the same connection. */
static void give_up(sinew_room_lease *self, sinew_deletion what)
{
    if (can_ask(self)) {
        self->call.on_reply = on_deleted;
        sinew_lease_store_delete(&self->call, &self->key, what);
    }
    end_lease(self);
}

/* ---- Handing over ---- */

static void on_left(sinew_lease_call *call, const sinew_lease_reply *result)
{
    sinew_room_lease *self = SINEW_CONTAINER_OF(call, sinew_room_lease, call);
    if (result->kind == SINEW_LEASE_REPLY_FAILED && self->hand_over_tries < MOST_HAND_OVER_TRIES) {
        return;
    }
    free_saved(self);
    name_successor(self, result);
    if (self->hosted.load > 0 && result->kind == SINEW_LEASE_REPLY_DONE) {
        self->cluster->counts.handed_over++;
        self->is_handed_over = true;
        self->hosted.lease.saved_at = self->hosted.lease.copied_at;
        log_room(self, SINEW_LOG_INFO, NULL, "has been handed over");
    } else if (self->hosted.load > 0) {
        log_room(self, SINEW_LOG_ERROR, NULL,
                 "may not have been handed over; if not, it will go on from its last save");
    }
    evict(self);
}

/* The room stays paused, so it does no harm if Redis gets it twice. */
static void leave(sinew_room_lease *self)
{
    sinew_hosted_room *hosted = &self->hosted;
    self->call.on_reply = on_left;
    if (hosted->error.status != SINEW_OK || self->cluster->phase == SINEW_CLUSTER_OVERDUE) {
        self->hand_over_tries = MOST_HAND_OVER_TRIES;
        on_left(&self->call, &(sinew_lease_reply){SINEW_LEASE_REPLY_FAILED, .addresses = ""});
    } else if (can_ask(self)) {
        self->hand_over_tries++;
        if (hosted->load == 0) {
            sinew_lease_store_delete(&self->call, &self->key, SINEW_DELETE_BOTH);
        } else {
            send_saved(self, true);
        }
    }
}

static void on_saved_whole(sinew_task *task, void *owner)
{
    (void)owner;
    leave(back_from_worker(task));
}

void sinew_room_lease_hand_over(sinew_room_lease *self)
{
    if (self->state == SINEW_LEASE_HELD && !is_busy(self) && can_ask(self) &&
        is_surely_held(self)) {
        self->state = SINEW_LEASE_HANDING_OVER;
        self->is_handing_over = true;
        self->cluster->hand_overs++;
        post_to_worker(self, SINEW_ROOM_SAVE_WHOLE, on_saved_whole);
    }
}

/* ---- Saving ---- */

static void on_saved(sinew_lease_call *call, const sinew_lease_reply *result)
{
    sinew_room_lease *self = SINEW_CONTAINER_OF(call, sinew_room_lease, call);
    free_saved(self);
    if (result->kind == SINEW_LEASE_REPLY_DONE) {
        self->cluster->counts.saves++;
        self->hosted.lease.saved_at = self->hosted.lease.copied_at;
        self->state = SINEW_LEASE_HELD;
    } else {
        self->cluster->counts.failed_saves++;
        self->hosted.lease.has_changed = true;
        self->next_at = sinew_now() + LONGEST_SAVE_GAP;
    }
    continue_work(self);
}

static void save(sinew_room_lease *self)
{
    sinew_hosted_room *hosted = &self->hosted;
    double size = (double)sinew_bytes_size(&hosted->saved);
    self->next_at = sinew_now() + fmin(size / SAVED_BYTES_PER_SECOND, LONGEST_SAVE_GAP);
    self->cluster->counts.saving_seconds += hosted->seconds;
    self->call.on_reply = on_saved;
    self->key.room_time = hosted->driven_time;
    if (hosted->error.status != SINEW_OK) {
        log_room(self, SINEW_LOG_ERROR, &hosted->error, "could not be saved");
    }
    bool may_send = hosted->error.status == SINEW_OK && can_ask(self) && is_surely_held(self);
    if (may_send && hosted->load == 0) {
        sinew_lease_store_delete(&self->call, &self->key, SINEW_DELETE_SAVED);
    } else if (may_send) {
        send_saved(self, false);
    } else {
        on_saved(&self->call, &(sinew_lease_reply){SINEW_LEASE_REPLY_FAILED});
    }
}

static void on_written(sinew_task *task, void *owner)
{
    (void)owner;
    save(back_from_worker(task));
}

/* ---- Keeping the lease ---- */

static void hold_from(sinew_room_lease *self, double asked_at)
{
    self->renewed_at = asked_at;
    self->hosted.lease.held_until = asked_at + SURE_SHARE * config_of(self)->cluster.lease_seconds;
}

static void on_renewed(sinew_lease_call *call, const sinew_lease_reply *result)
{
    sinew_room_lease *self = SINEW_CONTAINER_OF(call, sinew_room_lease, renewal);
    bool is_granted = result->kind == SINEW_LEASE_REPLY_DONE;
    if (is_granted && (result->fence != self->key.fence || self->is_paused)) {
        self->key.fence = result->fence;
        self->hosted.lease.has_changed = true;
    }
    if (self->state >= SINEW_LEASE_HANDING_OVER) {
        return;
    }
    if (is_granted) {
        hold_from(self, call->sent_at);
    } else if (result->kind == SINEW_LEASE_REPLY_LOST) {
        self->is_lost = true;
        name_successor(self, result);
        self->hosted.lease.held_until = 0;
        self->cluster->counts.lost++;
        log_room(self, SINEW_LOG_WARNING, NULL,
                 "has passed to another server, since its lease ran out");
    }
    continue_work(self);
}

static void keep_lease(sinew_room_lease *self, double now)
{
    bool is_sure = is_surely_held(self);
    if (self->is_paused == is_sure) {
        self->is_paused = !is_sure;
        log_room(self, is_sure ? SINEW_LOG_INFO : SINEW_LOG_WARNING, NULL,
                 is_sure ? "goes on" : "is paused, since its lease could not be renewed");
    }
    double room_time = self->hosted.driven_time;
    double gap = fmin(config_of(self)->cluster.lease_seconds / 4,
                      room_time != self->key.room_time ? LONGEST_TIME_GAP : HUGE_VAL);
    bool is_due = now - self->renewed_at > gap && now - self->renewal.sent_at > RETRY_SECONDS;
    if (is_due && can_ask(self) && !self->renewal.is_pending) {
        self->key.room_time = room_time;
        sinew_lease_store_renew(&self->renewal, &self->key, is_sure);
    }
}

/* ---- Taking over ---- */

static void free_fetched(sinew_room_lease *self)
{
    freeReplyObject(self->fetched);
    sinew_bulk_list_free(&self->bulk_fetch.bulks);
}

static void fail_to_restore(sinew_room_lease *self, const sinew_error *error)
{
    self->cluster->counts.unrestorable++;
    log_room(self, SINEW_LOG_ERROR, error, "cannot be restored, and is left as it is in Redis");
    sinew_error reason;
    sinew_fail(&reason, error->status, "room", "what was saved of it cannot be restored: %s%s%s",
               error->field, *error->field ? ": " : "", error->message);
    if (reason.status == SINEW_LIMIT || reason.status == SINEW_NO_MEMORY) {
        sinew_room_lookups_refuse_for_now(&self->lookups, &reason);
    } else {
        sinew_room_lookups_answer(&self->lookups, (sinew_lookup_result){NULL, &reason, ""});
    }
    give_up(self, SINEW_DELETE_LEASE);
}

static void on_restored(sinew_task *task, void *owner)
{
    (void)owner;
    sinew_room_lease *self = back_from_worker(task);
    sinew_cluster_counts *counts = &self->cluster->counts;
    const sinew_hosted_room *hosted = &self->hosted;
    free_fetched(self);
    if (hosted->load > 0) {
        ++*(hosted->was_whole ? &counts->taken_whole : &counts->restarted);
        log_room(self, SINEW_LOG_INFO, NULL,
                 hosted->was_whole ? "has been taken over whole" : "goes on from its last save");
        self->state = SINEW_LEASE_FIRST_SAVE;
        save(self);
        return;
    }
    fail_to_restore(self, &hosted->error);
    continue_work(self);
}

static void on_bulks_fetched(sinew_bulk_fetch *fetch)
{
    sinew_room_lease *self = SINEW_CONTAINER_OF(fetch, sinew_room_lease, bulk_fetch);
    if (fetch->error.status == SINEW_OK) {
        post_to_worker(self, SINEW_ROOM_RESTORE, on_restored);
        return;
    }
    free_fetched(self);
    if (fetch->error.status == SINEW_IO) {
        refuse_for_now(self, fetch->error.message);
        give_up(self, SINEW_DELETE_LEASE);
    } else {
        fail_to_restore(self, &fetch->error);
    }
    continue_work(self);
}

static void on_fetched(sinew_lease_call *call, const sinew_lease_reply *result)
{
    sinew_room_lease *self = SINEW_CONTAINER_OF(call, sinew_room_lease, call);
    if (result->kind == SINEW_LEASE_REPLY_DONE) {
        self->fetched = result->saved;
        self->hosted.given =
            (ProtobufCBinaryData){(size_t)result->saved->len, (uint8_t *)result->saved->str};
        self->bulk_fetch = (sinew_bulk_fetch){&self->cluster->store.redis,
                                              &self->cluster->server->bulks, on_bulks_fetched};
        sinew_bulk_fetch_start(&self->bulk_fetch, self->key.id);
    } else if (result->kind == SINEW_LEASE_REPLY_ABSENT) {
        self->state = SINEW_LEASE_HELD;
    } else {
        refuse_for_now(self, result->cause);
        give_up(self, SINEW_DELETE_LEASE);
    }
    continue_work(self);
}

static void take_lease(sinew_room_lease *self, const sinew_lease_reply *result)
{
    sinew_server_context *server = self->cluster->server;
    self->key.fence = result->fence;
    self->hosted.driven_time = result->room_time;
    hold_from(self, self->call.sent_at);
    self->hosted.worker = &server->workers[sinew_directory_idlest(&server->directory)];
    self->state = result->kind == SINEW_LEASE_REPLY_DONE ? SINEW_LEASE_HELD : SINEW_LEASE_FETCHING;
    if (self->state == SINEW_LEASE_FETCHING) {
        self->call.on_reply = on_fetched;
        sinew_lease_store_fetch(&self->call, &self->key);
    }
}

static void on_claimed(sinew_lease_call *call, const sinew_lease_reply *result)
{
    sinew_room_lease *self = SINEW_CONTAINER_OF(call, sinew_room_lease, call);
    count_as_hosted(self, result->kind <= SINEW_LEASE_REPLY_INHERITED);
    /* The lease of an earlier process at our own address has to run out. */
    bool is_own = strcmp(result->addresses, config_of(self)->cluster.addresses) == 0;
    sinew_error reason;
    if (self->is_hosted) {
        take_lease(self, result);
    } else if (result->kind == SINEW_LEASE_REPLY_WAIT || is_own) {
        self->next_at = sinew_now() + RETRY_SECONDS;
    } else if (result->kind == SINEW_LEASE_REPLY_ELSEWHERE) {
        redirect_all(self, result->addresses);
    } else if (result->kind == SINEW_LEASE_REPLY_ABSENT) {
        sinew_room_lookups_not_found(&self->lookups);
    } else if (result->kind == SINEW_LEASE_REPLY_FULL) {
        sinew_fail(
            &reason, SINEW_LIMIT, "room",
            "no server has space for another (server_rooms, server_connections or server_bytes)");
        sinew_room_lookups_refuse_for_now(&self->lookups, &reason);
    } else {
        refuse_for_now(self, result->cause);
    }
    continue_work(self);
}

static void claim(sinew_room_lease *self)
{
    sinew_capacity capacity = sinew_cluster_capacity(self->cluster);
    count_as_hosted(self, capacity != SINEW_CAPACITY_NONE);
    self->call.on_reply = on_claimed;
    sinew_lease_store_claim(&self->call, &self->key, sinew_room_lookups_may_make(&self->lookups),
                            capacity);
}

/* ---- What to do next ---- */

static void advance_held(sinew_room_lease *self, double now)
{
    if (self->is_lost || self->cluster->phase == SINEW_CLUSTER_OVERDUE) {
        evict(self);
    } else if (!can_ask(self) || !is_surely_held(self)) {
        return;
    } else if (self->hosted.holders == 0 && sinew_list_is_empty(&self->lookups)) {
        give_up(self, SINEW_DELETE_BOTH);
    } else if (self->hosted.lease.has_changed && now >= self->next_at) {
        post_to_worker(self, SINEW_ROOM_SAVE, on_written);
    }
}

void sinew_room_lease_advance(sinew_room_lease *self)
{
    double now = sinew_now();
    bool has_lease = self->state > SINEW_LEASE_CLAIMING && self->state < SINEW_LEASE_HANDING_OVER &&
                     !self->is_lost;
    if (has_lease) {
        keep_lease(self, now);
    }
    if (self->state == SINEW_LEASE_HELD && is_surely_held(self) &&
        !sinew_lease_awaits_save(&self->hosted.lease)) {
        sinew_room_lookups_answer(&self->lookups, (sinew_lookup_result){&self->hosted});
    } else if (self->cluster->store.redis.fault.status != SINEW_OK) {
        refuse_for_now(self, "Redis cannot be reached");
    } else if (self->state > SINEW_LEASE_CLAIMING &&
               sinew_lease_store_is_refusing(&self->cluster->store)) {
        refuse_for_now(self, "Redis refuses to save");
    }
    if (is_busy(self)) {
        return;
    }
    if (self->state == SINEW_LEASE_FIRST_SAVE || self->state == SINEW_LEASE_HELD) {
        advance_held(self, now);
    } else if (self->state == SINEW_LEASE_HANDING_OVER) {
        leave(self);
    } else if (self->state == SINEW_LEASE_CLAIMING && sinew_list_is_empty(&self->lookups)) {
        end_lease(self);
    } else if (self->state == SINEW_LEASE_CLAIMING && can_ask(self) && now >= self->next_at) {
        claim(self);
    }
}

/* ---- Life ---- */

void sinew_room_lease_id(const sinew_room_lookup *lookup, char id[SINEW_ROOM_ID_SIZE])
{
    int size =
        snprintf(id, SINEW_ROOM_ID_SIZE, *lookup->name ? "named:%s" : "private:%s", lookup->name);
    for (size_t i = 0; !*lookup->name && i < sizeof lookup->home; i++) {
        size += snprintf(id + size, 3, "%02x", lookup->home[i]);
    }
}

int sinew_room_lease_compare(const void *a, const void *b)
{
    return strcmp(a, b);
}

sinew_room_lease *sinew_room_lease_create(sinew_cluster *cluster, const sinew_room_lookup *lookup)
{
    sinew_room_lease *self = sinew_allocate(NULL, 1, sizeof *self);
    if (!self) {
        return NULL;
    }
    sinew_room_lease_id(lookup, self->key.id);
    if (!tsearch(self, &cluster->by_id, sinew_room_lease_compare)) {
        sinew_release(NULL, self, 1, sizeof *self);
        return NULL;
    }
    self->cluster = cluster;
    self->call = (sinew_lease_call){&cluster->store};
    self->renewal = (sinew_lease_call){&cluster->store, on_renewed};
    sinew_hosted_room_open(&self->hosted, lookup->name, lookup->home);
    sinew_list_init(&self->lookups);
    sinew_list_init(&self->in_cluster);
    sinew_list_append(&cluster->current, &self->in_cluster);
    return self;
}

bool sinew_room_lease_is_unused(const sinew_room_lease *self)
{
    return !is_busy(self) && !self->renewal.is_pending && self->hosted.holders == 0;
}

void sinew_room_lease_destroy(sinew_room_lease *self)
{
    sinew_list_remove(&self->in_cluster);
    sinew_release(NULL, self, 1, sizeof *self);
}
