/* A member's requests are served as they come, for one turn at a stretch; what is left then waits
 * in the queue, behind everyone's sockets. Once it is over its share of the thread, an authority's
 * requests all go that way, and anyone else's rest until it is within that again. */
#include "worker/connection.h"

#include "rules/member_quota.h"
#include "session/session.h"

#include <math.h>

static const double TURN_SECONDS = 0.00025, DISMISSAL_SECONDS = 1, STRANGER_SECONDS = 0.1;

/* One write takes packets up to this. The rest wait where the room can count them. */
enum { WRITE_BYTES = 256 << 10 };

typedef struct connection {
    sinew_stream stream;
    sinew_session session;
    sinew_worker *worker;
    sinew_ticket ticket;
    sinew_lodging *lodging;
    sinew_errand arrival;
    sinew_ring in_all, in_rung, in_queue, in_resting, in_lodging;

    bool is_stalled; /* It may have a whole message, but that has to wait. */
    bool is_barred;  /* Its room's lease has lapsed since the last sweep, or had then. */
    bool was_member;
    double heard_at, pinged_at;

    sinew_error end; /* Why the session has been closed, if it has. */
    double ended_at;
} connection;

static const sinew_limits *limits_of(const connection *self)
{
    return &self->worker->lobby.house.limits;
}

static bool has_ended(const connection *self)
{
    return self->end.status != SINEW_OK;
}

/* It reads the clock afresh, since the whole process may have stood still. */
static bool find_barred(connection *self)
{
    const sinew_tenure *tenure = self->session.tenure;
    bool is_barred = tenure && sinew_tenure_has_lapsed(tenure, sinew_now());
    self->is_barred |= is_barred;
    return is_barred;
}

/* ---- Ending ---- */

static void log_end(const connection *self)
{
    const sinew_member *member = self->session.mailbox.member;
    const char *room = member && member->room->name[0] ? member->room->name : NULL;
    sinew_log_topic topic = {self->stream.cord.peer, room, &self->end};
    /* A goodbye, or the end of its room, is no one's fault. */
    bool is_fault = self->end.status != SINEW_CLOSED;
    sinew_log_about(is_fault ? SINEW_LOG_WARNING : SINEW_LOG_DEBUG, topic, "%s %s%s%s%s",
                    is_fault ? "dropped" : "parted with", topic.peer, room ? " from room \"" : "",
                    room ? room : "", room ? "\"" : "");
}

/* A client that has hung up is told nothing, and may resume. */
static void end_session(connection *self, const sinew_error *reason, bool has_hung_up)
{
    if (!has_ended(self)) {
        self->was_member |= self->session.mailbox.member != NULL;
        self->end = *reason;
        self->ended_at = sinew_now();
        log_end(self);
        sinew_session_close(&self->session, has_hung_up ? NULL : reason, self->ended_at);
    }
}

static void on_closed(sinew_stream *stream)
{
    connection *self = SINEW_OWNER(stream, connection, stream);
    sinew_commons *commons = self->worker->commons;
    sinew_ring_remove(&self->in_all);
    sinew_ring_remove(&self->in_rung);
    sinew_ring_remove(&self->in_queue);
    sinew_ring_remove(&self->in_resting);
    sinew_meter_take(&self->worker->lobby.house.meters.connections, 1);
    sinew_session_free(&self->session);
    sinew_directory_return(&commons->directory, self->ticket);
    if (self->lodging) {
        sinew_ring_remove(&self->in_lodging);
        self->lodging->holders--;
    }
    sinew_release(&commons->world.allocator, self, 1, sizeof *self);
}

/* ---- Writing ---- */

static bool is_backed_up(const connection *self)
{
    return self->session.mailbox.unsent.costs[SINEW_PACKET_REPLY] +
               sinew_stream_backlog(&self->stream) >=
           limits_of(self)->queued_bytes;
}

/* True if nothing is left to write. */
static bool write_packets(connection *self)
{
    while (sinew_stream_flush(&self->stream) && !find_barred(self)) {
        sinew_packet *packets[SINEW_MOST_PIECES];
        struct iovec pieces[SINEW_MOST_PIECES];
        size_t count = 0;
        for (size_t bytes = 0; count < SINEW_MOST_PIECES && bytes < WRITE_BYTES &&
                               (packets[count] = sinew_session_take(&self->session));
             bytes += pieces[count++].iov_len) {
            const sinew_bytes *held = &packets[count]->bytes;
            pieces[count] = (struct iovec){sinew_bytes_front(held), sinew_bytes_size(held)};
        }
        if (count == 0) {
            return true;
        }
        sinew_stream_send(&self->stream, pieces, count);
        while (count > 0) {
            sinew_packet_drop(packets[--count]);
        }
    }
    return false;
}

/* ---- Reading ---- */

/* The seconds until it is within its share. */
static double overdraft(const connection *self, double now)
{
    sinew_member *member = self->session.mailbox.member;
    return member ? sinew_allowance_overdraft(member, now) : 0;
}

/* Whether its next message may be served now. If not, it rests or is queued. */
static bool may_go(connection *self, bool has_turn, double spent, double now)
{
    sinew_worker *worker = self->worker;
    double owed = overdraft(self, now);
    if (owed > 0 && !sinew_is_authority(self->session.mailbox.member)) {
        /* No longer than it must, or it would save its share up and spend it all in one burst. */
        worker->rest_due = fmin(worker->rest_due, now + owed);
        sinew_ring_append(&worker->resting, &self->in_resting);
        return false;
    }
    bool may = spent < TURN_SECONDS && (has_turn || owed == 0);
    if (!may) {
        sinew_ring_append(&worker->queue, &self->in_queue);
    }
    return may;
}

/* Takes the next message, or whatever else has come before it. False if there was none. */
static bool serve_message(connection *self, double now)
{
    sinew_link *link = &self->stream.cord.link;
    sinew_error error;
    sinew_framed message;
    sinew_status status =
        sinew_link_peek(link, sinew_session_message_limit(&self->session), &message, &error);
    bool has_hung_up = status == SINEW_CLOSED;
    if (status == SINEW_LIMIT) {
        sinew_fail(&error, status, NULL, "%s (message_bytes)", error.message);
    }
    if (message.data) {
        status = sinew_session_receive(&self->session, message.data, message.size, now, &error);
        sinew_link_consume(link, message);
    }
    if (message.data || (link->websocket && sinew_websocket_take_pulse(link->websocket))) {
        self->heard_at = now;
    }
    if (status != SINEW_OK) {
        end_session(self, &error, has_hung_up);
    }
    return message.data != NULL;
}

static void serve_input(connection *self, bool has_turn)
{
    sinew_work_clock *clock = &self->worker->clock;
    self->is_stalled = sinew_link_has_input(&self->stream.cord.link);
    sinew_ring_remove(&self->in_resting);
    if (!self->is_stalled) {
        return;
    }
    double began = sinew_work_clock_read(clock), spent = 0;
    while (self->is_stalled && !has_ended(self) && !is_backed_up(self) && !find_barred(self) &&
           !sinew_session_is_held(&self->session) && sinew_ring_is_alone(&self->in_queue) &&
           may_go(self, has_turn, spent, clock->read_at)) {
        self->is_stalled =
            serve_message(self, clock->read_at) && sinew_link_has_input(&self->stream.cord.link);
        double took = sinew_work_clock_read(clock) - began - spent;
        if (self->session.mailbox.member) {
            sinew_allowance_charge(self->session.mailbox.member, took, clock->read_at);
        }
        spent += took;
    }
}

/* Does whatever can be done next. Every event ends here. */
static void advance(connection *self, bool has_turn)
{
    if (sinew_stream_is_closing(&self->stream)) {
        return;
    }
    sinew_error reason;
    serve_input(self, has_turn);
    self->was_member |= self->session.mailbox.member != NULL;
    if (sinew_session_check(&self->session, &reason) != SINEW_OK) {
        end_session(self, &reason, false);
    }
    bool was_backed_up = is_backed_up(self);
    bool is_flushed = write_packets(self);
    if (self->stream.cannot_write && self->is_stalled && overdraft(self, sinew_now()) > 0) {
        /* Or those that flood and hang up would pile up, and be served with no one to hear. */
        sinew_fail(&reason, SINEW_CLOSED, NULL, "the other end hung up");
        end_session(self, &reason, true);
    }
    sinew_ring_remove(&self->in_rung);
    if (sinew_session_check(&self->session, &reason) != SINEW_OK && !has_ended(self)) {
        sinew_ring_append(&self->worker->rung, &self->in_rung);
    }
    if (has_ended(self)) {
        self->stream.ignores_input = true;
        if (is_flushed) {
            sinew_stream_finish(&self->stream, &self->end);
        }
    } else if (self->is_stalled && was_backed_up && !is_backed_up(self)) {
        sinew_ring_append(&self->worker->queue, &self->in_queue);
    }
    sinew_stream_wait(&self->stream, !self->is_stalled);
}

static void on_event(sinew_stream *stream)
{
    advance(SINEW_OWNER(stream, connection, stream), false);
}

/* ---- Arriving ---- */

static void on_rung(void *context)
{
    connection *self = context;
    sinew_ring_append(&self->worker->rung, &self->in_rung);
}

static void arrive(sinew_errand *errand, void *owner)
{
    static const sinew_stream_calls calls = {on_event, on_closed};
    connection *self = SINEW_OWNER(errand, connection, arrival);
    sinew_worker *worker = owner;
    sinew_grant grant = self->session.grant;
    sinew_session_open(&self->session, &worker->lobby, (sinew_bell){on_rung, self});
    self->session.grant = grant;
    if (self->lodging) {
        self->session.tenure = &self->lodging->tenure;
        sinew_ring_append(&self->lodging->connections, &self->in_lodging);
    }
    self->heard_at = sinew_now();
    sinew_ring_append(&worker->connections, &self->in_all);
    sinew_meter_add(&worker->lobby.house.meters.connections, 1);
    if (sinew_stream_open(&self->stream, &worker->loop, &calls, &worker->lobby.house.meters)) {
        advance(self, false);
    } else {
        on_closed(&self->stream);
    }
}

bool sinew_connection_hand_over(sinew_commons *commons, sinew_stream *stream, sinew_ticket ticket,
                                const sinew_grant *grant, sinew_lodging *lodging)
{
    connection *self = sinew_allocate(&commons->world.allocator, 1, sizeof *self);
    if (!self) {
        return false;
    }
    self->stream.cord = sinew_stream_detach(stream);
    self->session.grant = *grant;
    self->worker = &commons->workers[ticket.worker];
    self->ticket = ticket;
    self->lodging = lodging;
    if (lodging) {
        lodging->holders++;
    }
    sinew_ring_init(&self->in_lodging);
    sinew_ring_init(&self->in_all);
    sinew_ring_init(&self->in_rung);
    sinew_ring_init(&self->in_queue);
    sinew_ring_init(&self->in_resting);
    sinew_inbox_post(&self->worker->inbox, &self->arrival, arrive);
    return true;
}

/* ---- Time ---- */

static void ping(connection *self, double now)
{
    sinew_link *link = &self->stream.cord.link;
    self->pinged_at = now;
    if (link->websocket) {
        /* A browser answers this even for a page whose timers it has stopped. */
        sinew_websocket_ping(link->websocket, sinew_link_draft(link));
    } else if (self->session.mailbox.member) {
        sinew_session_ping(&self->session);
    }
    on_rung(self);
}

static void watch_living(connection *self, double now)
{
    double idle = limits_of(self)->idle_seconds;
    if (self->is_stalled || self->is_barred || self->session.awaited) {
        self->heard_at = now;
    }
    bool is_deaf = self->stream.is_blocked && now - self->stream.blocked_at > idle;
    if (is_deaf || now - self->heard_at > idle) {
        sinew_error reason;
        sinew_fail(&reason, SINEW_TIMEOUT, "idle_seconds",
                   "the client has %s for %g seconds (idle_seconds)",
                   is_deaf ? "read nothing" : "sent no whole message", idle);
        end_session(self, &reason, false);
        on_rung(self);
    } else if (now - fmax(self->session.awaited ? 0 : self->heard_at, self->pinged_at) > idle / 3) {
        ping(self, now);
    }
}

/* One that has ended may go on reading what is left for it, but may not just sit there. */
static bool has_overstayed(const connection *self, double now)
{
    if (self->worker->is_stopping) {
        double stop_seconds = self->worker->commons->settings->stop_seconds;
        return now - self->ended_at > fmin(DISMISSAL_SECONDS, stop_seconds / 4);
    }
    /* Anyone can get this far with a made-up resume key, and must not be able to hold a place. */
    double patience = self->was_member ? limits_of(self)->idle_seconds : STRANGER_SECONDS;
    return now - fmax(self->ended_at, self->stream.blocked_at) > patience;
}

/* ---- All of them ---- */

void sinew_connections_answer_bells(sinew_worker *worker)
{
    while (!sinew_ring_is_alone(&worker->rung)) {
        connection *self = SINEW_OWNER(worker->rung.next, connection, in_rung);
        sinew_ring_remove(&self->in_rung);
        advance(self, false);
    }
}

void sinew_connections_take_turns(sinew_worker *worker)
{
    double until = sinew_ring_is_alone(&worker->queue) ? 0 : sinew_now() + TURN_SECONDS;
    while (!sinew_ring_is_alone(&worker->queue) && sinew_now() < until) {
        connection *self = SINEW_OWNER(worker->queue.next, connection, in_queue);
        sinew_ring_remove(&self->in_queue);
        advance(self, true);
    }
}

void sinew_connections_rouse(sinew_worker *worker)
{
    if (sinew_now() < worker->rest_due) {
        return;
    }
    worker->rest_due = HUGE_VAL;
    while (!sinew_ring_is_alone(&worker->resting)) {
        connection *self = SINEW_OWNER(worker->resting.next, connection, in_resting);
        sinew_ring_remove(&self->in_resting);
        on_rung(self);
    }
}

void sinew_connections_sweep(sinew_worker *worker)
{
    double now = sinew_now();
    for (sinew_ring *at = worker->connections.next; at != &worker->connections; at = at->next) {
        connection *self = SINEW_OWNER(at, connection, in_all);
        bool was_barred = self->is_barred;
        self->is_barred = sinew_tenure_has_lapsed(self->session.tenure, now);
        if (was_barred && !self->is_barred) {
            on_rung(self);
        }
        if (!has_ended(self)) {
            watch_living(self, now);
        } else if (has_overstayed(self, now)) {
            sinew_stream_close(&self->stream);
        }
    }
}

void sinew_connections_trim(sinew_worker *worker)
{
    for (sinew_ring *at = worker->connections.next; at != &worker->connections; at = at->next) {
        sinew_link_trim(&SINEW_OWNER(at, connection, in_all)->stream.cord.link);
    }
}

void sinew_connections_dismiss(sinew_worker *worker)
{
    /* All are told before any goes, or a viewer might hear instead that its room has ended. */
    for (sinew_ring *at = worker->connections.next; at != &worker->connections; at = at->next) {
        connection *self = SINEW_OWNER(at, connection, in_all);
        sinew_mailbox_end(&self->session.mailbox, SINEW_CLOSED, NULL, SINEW_STOPPING);
    }
}

static void refer(connection *self, const sinew_lodging *lodging)
{
    char url[SINEW_URL_SIZE];
    if (lodging->purpose == SINEW_TO_DISOWN) {
        sinew_packets_free(&self->session.mailbox.unsent);
    }
    self->session.tenure = NULL;
    self->session.referral = (sinew_referral){
        true, sinew_addresses_choose(lodging->successor, &self->stream.cord.link, url)};
    end_session(self, &self->session.mailbox.end, false);
    self->session.referral = (sinew_referral){0};
    on_rung(self);
}

void sinew_connections_evict(sinew_lodging *lodging)
{
    /* The room goes before its members do, or they would hear of each other's leaving. */
    sinew_ring *all = &lodging->connections;
    for (sinew_ring *at = all->next; at != all; at = at->next) {
        connection *self = SINEW_OWNER(at, connection, in_lodging);
        self->was_member |= self->session.mailbox.member != NULL;
        sinew_mailbox_end(&self->session.mailbox, SINEW_CLOSED, "room",
                          "is moving to another server");
    }
    if (lodging->room) {
        sinew_lobby_end(&lodging->worker->lobby, lodging->room);
    }
    for (sinew_ring *at = all->next; at != all; at = at->next) {
        refer(SINEW_OWNER(at, connection, in_lodging), lodging);
    }
}
