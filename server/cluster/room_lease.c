#include "cluster/room_lease.h"

#include "worker/worker.h"

#include <math.h>
#include <search.h>

/* The part of a lease that is relied on. The rest allows for clocks that differ in rate. */
static const double SURE_SHARE = 0.9;

static const double RETRY_SECONDS = 0.05;

/* Redis hangs up on a room that is too large for it, so one is not sent without end. */
enum { MOST_LEAVINGS = 2 };

/* A large room is saved less often, but still within a second of a change. */
static const double SAVED_BYTES_PER_SECOND = 100e3, LONGEST_SAVE_GAP = 0.7;

static const sinew_settings *settings_of(const sinew_tenancy *self)
{
    return self->cluster->commons->settings;
}

static bool can_ask(const sinew_tenancy *self)
{
    return sinew_redis_is_ready(&self->cluster->ledger.redis);
}

static bool is_busy(const sinew_tenancy *self)
{
    return self->is_visiting || self->business.is_out;
}

static bool is_surely_held(const sinew_tenancy *self)
{
    return !sinew_tenure_has_lapsed(&self->lodging.tenure, sinew_now());
}

static void tell(const sinew_tenancy *self, sinew_log_level level, const sinew_error *error,
                 const char *what)
{
    const char *name = self->lodging.name;
    sinew_log_about(level, (sinew_log_topic){.room = *name ? name : NULL, .error = error},
                    "%s%s%s %s", *name ? "room \"" : "room ", *name ? name : self->deed.id,
                    *name ? "\"" : "", what);
}

static void take_place(sinew_tenancy *self, bool has_place)
{
    self->cluster->places += (size_t)has_place - (size_t)self->has_place;
    self->has_place = has_place;
}

/* ---- Those who wait ---- */

static void put_off_for(sinew_tenancy *self, const char *cause)
{
    sinew_error reason;
    sinew_fail(&reason, SINEW_IO, "room", "%s for now: %s",
               self->state == SINEW_TENANCY_HELD ? "is paused" : "cannot be opened", cause);
    /* Another node may be able to reach Redis. */
    sinew_petitions_direct(&self->petitions, (sinew_direction){NULL, &reason, "", true});
}

static void redirect_all(sinew_tenancy *self, const char *addresses)
{
    sinew_error reason;
    sinew_fail(&reason, SINEW_CLOSED, "room", "is for another server: %s", addresses);
    self->cluster->counts.redirects +=
        sinew_petitions_direct(&self->petitions, (sinew_direction){NULL, &reason, addresses, true});
}

/* ---- Ending ---- */

/* Whoever still waits starts afresh. */
static void retire(sinew_tenancy *self)
{
    sinew_cluster *cluster = self->cluster;
    self->state = SINEW_TENANCY_PAST;
    take_place(self, false);
    cluster->departures -= self->is_departing;
    tdelete(self, &cluster->by_id, sinew_tenancy_compare);
    sinew_ring_remove(&self->in_cluster);
    sinew_ring_append(&cluster->past, &self->in_cluster);
    for (sinew_petition *petition; (petition = sinew_petitions_take(&self->petitions));) {
        sinew_cluster_file(cluster, petition);
    }
}

/* Every callback ends here. */
static void go_on(sinew_tenancy *self)
{
    sinew_tenancy_advance(self);
    sinew_cluster_go_on_leaving(self->cluster);
}

static sinew_tenancy *back_from_visit(sinew_errand *errand)
{
    sinew_tenancy *self = SINEW_OWNER(errand, sinew_tenancy, lodging.errand);
    self->is_visiting = false;
    return self;
}

static void visit(sinew_tenancy *self, sinew_purpose purpose,
                  void (*on_return)(sinew_errand *errand, void *owner))
{
    self->is_visiting = true;
    sinew_lodging_visit(&self->lodging, purpose, self->cluster->inbox, on_return);
}

static void on_evicted(sinew_errand *errand, void *owner)
{
    (void)owner;
    sinew_tenancy *self = back_from_visit(errand);
    retire(self);
    go_on(self);
}

static void name_successor(sinew_tenancy *self, const sinew_ruling *ruling)
{
    snprintf(self->lodging.successor, sizeof self->lodging.successor, "%s", ruling->addresses);
}

static void evict(sinew_tenancy *self)
{
    self->state = SINEW_TENANCY_EVICTING;
    visit(self, self->is_lost ? SINEW_TO_DISOWN : SINEW_TO_SEE_OFF, on_evicted);
}

static void on_deleted(sinew_entry *entry, const sinew_ruling *ruling)
{
    (void)entry;
    (void)ruling;
}

/* Any later claim comes after this on the same connection. */
static void give_up(sinew_tenancy *self, sinew_deletion what)
{
    if (can_ask(self)) {
        self->business.on_ruling = on_deleted;
        sinew_ledger_delete(&self->business, &self->deed, what);
    }
    retire(self);
}

/* ---- Handing over ---- */

static void on_left(sinew_entry *entry, const sinew_ruling *ruling)
{
    sinew_tenancy *self = SINEW_OWNER(entry, sinew_tenancy, business);
    if (ruling->kind == SINEW_RULING_FAILED && self->leavings < MOST_LEAVINGS) {
        return;
    }
    sinew_bytes_free(&self->lodging.saved);
    name_successor(self, ruling);
    if (self->lodging.load > 0 && ruling->kind == SINEW_RULING_DONE) {
        self->cluster->counts.handed_over++;
        tell(self, SINEW_LOG_INFO, NULL, "has been handed over");
    } else if (self->lodging.load > 0) {
        tell(self, SINEW_LOG_ERROR, NULL,
             "may not have been handed over; if not, it will go on from its last save");
    }
    evict(self);
}

/* The room stays paused, so it does no harm if Redis gets it twice. */
static void leave(sinew_tenancy *self)
{
    sinew_lodging *lodging = &self->lodging;
    self->business.on_ruling = on_left;
    if (lodging->error.status != SINEW_OK || self->cluster->phase == SINEW_CLUSTER_OVERDUE) {
        self->leavings = MOST_LEAVINGS;
        on_left(&self->business, &(sinew_ruling){SINEW_RULING_FAILED, .addresses = ""});
    } else if (can_ask(self)) {
        self->leavings++;
        if (lodging->load == 0) {
            sinew_ledger_delete(&self->business, &self->deed, SINEW_DELETE_BOTH);
        } else {
            sinew_ledger_leave(&self->business, &self->deed, &lodging->saved, lodging->load);
        }
    }
}

static void on_packed(sinew_errand *errand, void *owner)
{
    (void)owner;
    leave(back_from_visit(errand));
}

void sinew_tenancy_depart(sinew_tenancy *self)
{
    if (self->state == SINEW_TENANCY_HELD && !is_busy(self) && can_ask(self) &&
        is_surely_held(self)) {
        self->state = SINEW_TENANCY_LEAVING;
        self->is_departing = true;
        self->cluster->departures++;
        visit(self, SINEW_TO_PACK, on_packed);
    }
}

/* ---- Saving ---- */

static void on_saved(sinew_entry *entry, const sinew_ruling *ruling)
{
    sinew_tenancy *self = SINEW_OWNER(entry, sinew_tenancy, business);
    if (ruling->kind == SINEW_RULING_DONE) {
        self->cluster->counts.saves++;
        self->state = SINEW_TENANCY_HELD;
    } else {
        self->lodging.tenure.has_changed = true;
        self->next_at = sinew_now() + LONGEST_SAVE_GAP;
    }
    go_on(self);
}

static void save(sinew_tenancy *self)
{
    sinew_lodging *lodging = &self->lodging;
    double size = (double)sinew_bytes_size(&lodging->saved);
    self->next_at = sinew_now() + fmin(size / SAVED_BYTES_PER_SECOND, LONGEST_SAVE_GAP);
    self->cluster->counts.saving_seconds += lodging->seconds;
    self->business.on_ruling = on_saved;
    if (lodging->error.status != SINEW_OK) {
        tell(self, SINEW_LOG_ERROR, &lodging->error, "could not be saved");
    }
    bool may_send = lodging->error.status == SINEW_OK && can_ask(self) && is_surely_held(self);
    if (may_send && lodging->load == 0) {
        sinew_ledger_delete(&self->business, &self->deed, SINEW_DELETE_SAVED);
    } else if (may_send) {
        sinew_ledger_save(&self->business, &self->deed, &lodging->saved);
    }
    sinew_bytes_free(&lodging->saved);
    if (!may_send) {
        on_saved(&self->business, &(sinew_ruling){SINEW_RULING_FAILED});
    }
}

static void on_written(sinew_errand *errand, void *owner)
{
    (void)owner;
    save(back_from_visit(errand));
}

/* ---- Keeping the lease ---- */

static void hold_from(sinew_tenancy *self, double asked_at)
{
    self->renewed_at = asked_at;
    self->lodging.tenure.held_until =
        asked_at + SURE_SHARE * settings_of(self)->cluster.lease_seconds;
}

static void on_renewed(sinew_entry *entry, const sinew_ruling *ruling)
{
    sinew_tenancy *self = SINEW_OWNER(entry, sinew_tenancy, renewal);
    bool is_granted = ruling->kind == SINEW_RULING_DONE;
    if (is_granted && (ruling->fence != self->deed.fence || self->is_paused)) {
        self->deed.fence = ruling->fence;
        self->lodging.tenure.has_changed = true;
    }
    if (self->state >= SINEW_TENANCY_LEAVING) {
        return;
    }
    if (is_granted) {
        hold_from(self, entry->sent_at);
    } else if (ruling->kind == SINEW_RULING_LOST) {
        self->is_lost = true;
        name_successor(self, ruling);
        self->lodging.tenure.held_until = 0;
        self->cluster->counts.lost++;
        tell(self, SINEW_LOG_WARNING, NULL,
             "has passed to another server, since its lease ran out");
    }
    go_on(self);
}

static void keep_lease(sinew_tenancy *self, double now)
{
    bool is_sure = is_surely_held(self);
    if (self->is_paused == is_sure) {
        self->is_paused = !is_sure;
        tell(self, is_sure ? SINEW_LOG_INFO : SINEW_LOG_WARNING, NULL,
             is_sure ? "goes on" : "is paused, since its lease could not be renewed");
    }
    bool is_due = now - self->renewed_at > settings_of(self)->cluster.lease_seconds / 4 &&
                  now - self->renewal.sent_at > RETRY_SECONDS;
    if (is_due && can_ask(self) && !self->renewal.is_out) {
        sinew_ledger_renew(&self->renewal, &self->deed, is_sure);
    }
}

/* ---- Taking over ---- */

static void on_restored(sinew_errand *errand, void *owner)
{
    (void)owner;
    sinew_tenancy *self = back_from_visit(errand);
    sinew_cluster_counts *counts = &self->cluster->counts;
    const sinew_lodging *lodging = &self->lodging;
    freeReplyObject(self->fetched);
    if (lodging->load > 0) {
        ++*(lodging->was_whole ? &counts->taken_whole : &counts->restarted);
        tell(self, SINEW_LOG_INFO, NULL,
             lodging->was_whole ? "has been taken over whole" : "goes on from its last save");
        self->state = SINEW_TENANCY_SETTLING;
        save(self);
        return;
    }
    counts->unrestorable++;
    tell(self, SINEW_LOG_ERROR, &lodging->error,
         "cannot be restored, and is left as it is in Redis");
    sinew_error reason;
    sinew_fail(&reason, lodging->error.status, "room",
               "what was saved of it cannot be restored: %s%s%s", lodging->error.field,
               *lodging->error.field ? ": " : "", lodging->error.message);
    if (reason.status == SINEW_LIMIT || reason.status == SINEW_NO_MEMORY) {
        sinew_petitions_put_off(&self->petitions, &reason);
    } else {
        sinew_petitions_direct(&self->petitions, (sinew_direction){NULL, &reason, ""});
    }
    give_up(self, SINEW_DELETE_LEASE);
    go_on(self);
}

static void on_fetched(sinew_entry *entry, const sinew_ruling *ruling)
{
    sinew_tenancy *self = SINEW_OWNER(entry, sinew_tenancy, business);
    if (ruling->kind == SINEW_RULING_DONE) {
        self->fetched = ruling->saved;
        self->lodging.given =
            (ProtobufCBinaryData){(size_t)ruling->saved->len, (uint8_t *)ruling->saved->str};
        visit(self, SINEW_TO_RESTORE, on_restored);
    } else if (ruling->kind == SINEW_RULING_ABSENT) {
        self->state = SINEW_TENANCY_HELD;
    } else {
        put_off_for(self, ruling->cause);
        give_up(self, SINEW_DELETE_LEASE);
    }
    go_on(self);
}

static void take_lease(sinew_tenancy *self, const sinew_ruling *ruling)
{
    sinew_commons *commons = self->cluster->commons;
    self->deed.fence = ruling->fence;
    hold_from(self, self->business.sent_at);
    self->lodging.worker = &commons->workers[sinew_directory_idlest(&commons->directory)];
    self->state = ruling->kind == SINEW_RULING_DONE ? SINEW_TENANCY_HELD : SINEW_TENANCY_FETCHING;
    if (self->state == SINEW_TENANCY_FETCHING) {
        self->business.on_ruling = on_fetched;
        sinew_ledger_fetch(&self->business, &self->deed);
    }
}

static void on_claimed(sinew_entry *entry, const sinew_ruling *ruling)
{
    sinew_tenancy *self = SINEW_OWNER(entry, sinew_tenancy, business);
    take_place(self, ruling->kind <= SINEW_RULING_INHERITED);
    /* The lease of an earlier process at our own address has to run out. */
    bool is_own = strcmp(ruling->addresses, settings_of(self)->cluster.addresses) == 0;
    sinew_error reason;
    if (self->has_place) {
        take_lease(self, ruling);
    } else if (ruling->kind == SINEW_RULING_WAIT || is_own) {
        self->next_at = sinew_now() + RETRY_SECONDS;
    } else if (ruling->kind == SINEW_RULING_ELSEWHERE) {
        redirect_all(self, ruling->addresses);
    } else if (ruling->kind == SINEW_RULING_ABSENT) {
        sinew_petitions_refuse_finders(&self->petitions);
    } else if (ruling->kind == SINEW_RULING_FULL) {
        sinew_fail(
            &reason, SINEW_LIMIT, "room",
            "no server has space for another (server_rooms, server_connections or server_bytes)");
        sinew_petitions_put_off(&self->petitions, &reason);
    } else {
        put_off_for(self, ruling->cause);
    }
    go_on(self);
}

static void claim(sinew_tenancy *self)
{
    sinew_will will = sinew_cluster_will(self->cluster);
    take_place(self, will != SINEW_NEVER);
    self->business.on_ruling = on_claimed;
    sinew_ledger_claim(&self->business, &self->deed, sinew_petitions_may_make(&self->petitions),
                       will);
}

/* ---- What to do next ---- */

static void advance_held(sinew_tenancy *self, double now)
{
    if (self->is_lost || self->cluster->phase == SINEW_CLUSTER_OVERDUE) {
        evict(self);
    } else if (!can_ask(self) || !is_surely_held(self)) {
        return;
    } else if (self->lodging.holders == 0 && sinew_ring_is_alone(&self->petitions)) {
        give_up(self, SINEW_DELETE_BOTH);
    } else if (self->lodging.tenure.has_changed && now >= self->next_at) {
        visit(self, SINEW_TO_SAVE, on_written);
    }
}

void sinew_tenancy_advance(sinew_tenancy *self)
{
    double now = sinew_now();
    bool has_lease = self->state > SINEW_TENANCY_CLAIMING && self->state < SINEW_TENANCY_LEAVING &&
                     !self->is_lost;
    if (has_lease) {
        keep_lease(self, now);
    }
    if (self->state == SINEW_TENANCY_HELD && is_surely_held(self)) {
        sinew_petitions_direct(&self->petitions, (sinew_direction){&self->lodging});
    } else if (self->cluster->ledger.redis.fault.status != SINEW_OK) {
        put_off_for(self, "Redis cannot be reached");
    }
    if (is_busy(self)) {
        return;
    }
    if (self->state == SINEW_TENANCY_SETTLING || self->state == SINEW_TENANCY_HELD) {
        advance_held(self, now);
    } else if (self->state == SINEW_TENANCY_LEAVING) {
        leave(self);
    } else if (self->state == SINEW_TENANCY_CLAIMING && sinew_ring_is_alone(&self->petitions)) {
        retire(self);
    } else if (self->state == SINEW_TENANCY_CLAIMING && can_ask(self) && now >= self->next_at) {
        claim(self);
    }
}

/* ---- Life ---- */

void sinew_tenancy_id(const sinew_petition *petition, char id[SINEW_ROOM_ID_SIZE])
{
    int size = snprintf(id, SINEW_ROOM_ID_SIZE, *petition->name ? "named:%s" : "private:%s",
                        petition->name);
    for (size_t i = 0; !*petition->name && i < sizeof petition->home; i++) {
        size += snprintf(id + size, 3, "%02x", petition->home[i]);
    }
}

int sinew_tenancy_compare(const void *a, const void *b)
{
    return strcmp(a, b);
}

sinew_tenancy *sinew_tenancy_create(sinew_cluster *cluster, const sinew_petition *petition)
{
    sinew_tenancy *self = sinew_allocate(NULL, 1, sizeof *self);
    if (!self) {
        return NULL;
    }
    sinew_tenancy_id(petition, self->deed.id);
    if (!tsearch(self, &cluster->by_id, sinew_tenancy_compare)) {
        sinew_release(NULL, self, 1, sizeof *self);
        return NULL;
    }
    self->cluster = cluster;
    self->business = (sinew_entry){&cluster->ledger};
    self->renewal = (sinew_entry){&cluster->ledger, on_renewed};
    sinew_lodging_open(&self->lodging, petition->name, petition->home);
    sinew_ring_init(&self->petitions);
    sinew_ring_init(&self->in_cluster);
    sinew_ring_append(&cluster->current, &self->in_cluster);
    return self;
}

bool sinew_tenancy_is_spent(const sinew_tenancy *self)
{
    return !is_busy(self) && !self->renewal.is_out && self->lodging.holders == 0;
}

void sinew_tenancy_destroy(sinew_tenancy *self)
{
    sinew_ring_remove(&self->in_cluster);
    sinew_release(NULL, self, 1, sizeof *self);
}
