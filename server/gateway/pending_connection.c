#include "gateway/pending_connection.h"

#include "session/hello_check.h"
#include "gateway/pending_replies.h"
#include "gateway/http_request.h"
#include "worker/connection.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

static bool is_petitioning(const sinew_guest *self)
{
    return !sinew_ring_is_alone(&self->petition.in_queue);
}

/* ---- The first message ---- */

static sinew_status check_capacity(sinew_door *door, sinew_error *error)
{
    const sinew_budget *budget = &door->commons->budget;
    if (!sinew_door_has_spare(door)) {
        return sinew_fail(error, SINEW_LIMIT, NULL, "the server is out of file descriptors");
    }
    return sinew_budget_has_room(budget, 0)
               ? SINEW_OK
               : sinew_fail(error, SINEW_LIMIT, NULL,
                            "the server is near its limit of %zu bytes of memory (server_bytes)",
                            budget->limit);
}

/* room and home are as for the directory. */
static sinew_status let_in(sinew_guest *self, const char *room, size_t home, sinew_lodging *lodging,
                           sinew_error *error)
{
    sinew_commons *commons = self->door->commons;
    sinew_ticket ticket;
    sinew_status status = check_capacity(self->door, error);
    if (status == SINEW_OK) {
        status = sinew_directory_book(&commons->directory, room, home, &ticket, error);
    }
    if (status == SINEW_OK &&
        !sinew_connection_hand_over(commons, &self->stream, ticket, &self->grant, lodging)) {
        sinew_directory_return(&commons->directory, ticket);
        status = sinew_fail(error, SINEW_NO_MEMORY, NULL, "out of memory for a connection");
    }
    return status;
}

static void on_direction(sinew_petition *petition, const sinew_direction *direction)
{
    sinew_guest *self = SINEW_OWNER(petition, sinew_guest, petition);
    sinew_lodging *lodging = direction->lodging;
    sinew_error error;
    if (!lodging) {
        char url[SINEW_URL_SIZE];
        const char *redirect =
            sinew_addresses_choose(direction->addresses, &self->stream.cord.link, url);
        sinew_guest_send_away(self, direction->reason,
                              (sinew_referral){direction->may_return, redirect});
    } else if (!sinew_guest_is_answered(self) &&
               let_in(self, "", lodging->worker->index, lodging, &error) != SINEW_OK) {
        sinew_guest_send_away(self, &error, (sinew_referral){petition->resumes});
    }
}

static sinew_status admit(sinew_guest *self, Sinew__V1__Hello *hello, sinew_error *error)
{
    sinew_door *door = self->door;
    sinew_status status = hello->has_resume_key ? SINEW_OK
                                                : sinew_keyring_grant(&door->keyring, hello->token,
                                                                      &self->grant, error);
    status = status == SINEW_OK ? sinew_admission_settle(hello, &self->grant, error) : status;
    if (status == SINEW_OK && door->cluster) {
        status = sinew_petition_write(&self->petition, hello, error);
        if (status == SINEW_OK) {
            sinew_cluster_file(door->cluster, &self->petition);
        }
    } else if (status == SINEW_OK) {
        size_t home = hello->resume_key.len > 0 ? hello->resume_key.data[0] : SIZE_MAX;
        status = let_in(self, hello->room, home, NULL, error);
    }
    return status;
}

static void on_surveyed(sinew_inquiry *inquiry, const sinew_bytes *messages)
{
    sinew_guest *self = SINEW_OWNER(inquiry, sinew_guest, inquiry);
    if (!messages) {
        sinew_error reason;
        sinew_fail(&reason, SINEW_NO_MEMORY, NULL, "out of memory for a survey");
        sinew_guest_refuse(self, &reason);
    } else if (!sinew_guest_is_answered(self)) {
        sinew_guest_send(self, messages);
        sinew_guest_finish(self, NULL);
    }
}

static sinew_status survey(sinew_guest *self, const Sinew__V1__Survey *asked, sinew_error *error)
{
    sinew_status status =
        sinew_keyring_grant(&self->door->keyring, asked->token, &self->inquiry.grant, error);
    if (status == SINEW_OK) {
        self->stream.ignores_input = true;
        sinew_census_ask(&self->door->census, &self->inquiry);
    }
    return status;
}

/* Neither a hello nor a survey can begin so. */
static bool speaks_http(const sinew_link *link)
{
    return !link->websocket && sinew_bytes_size(&link->input) >= strlen("GET ") &&
           memcmp(sinew_bytes_front(&link->input), "GET ", strlen("GET ")) == 0;
}

static void read_first_message(sinew_guest *self)
{
    sinew_link *link = &self->stream.cord.link;
    sinew_error error;
    if (speaks_http(link)) {
        sinew_fail(&error, SINEW_PROTOCOL, NULL,
                   "this port has no HTTP or WebSocket; those need --listen ws://HOST:PORT");
        sinew_guest_refuse_request(self, 400, &error);
        return;
    }
    sinew_framed bytes;
    Sinew__V1__ClientMessage *message = NULL;
    sinew_status status =
        sinew_link_peek(link, sinew_guest_limits(self)->hello_bytes, &bytes, &error);
    if (status == SINEW_LIMIT) {
        sinew_fail(&error, status, NULL, "%s (hello_bytes)", error.message);
    }
    if (bytes.data) {
        status =
            sinew_admission_unpack(bytes.data, bytes.size, &self->door->scratch, &message, &error);
    }
    if (message) {
        status = message->body_case == SINEW__V1__CLIENT_MESSAGE__BODY_HELLO
                     ? admit(self, message->hello, &error)
                     : survey(self, message->survey, &error);
    }
    sinew_arena_clear(&self->door->scratch);
    if (status != SINEW_OK) {
        sinew_guest_refuse(self, &error);
    }
}

/* ---- Life ---- */

static void on_event(sinew_stream *stream)
{
    sinew_guest *self = SINEW_OWNER(stream, sinew_guest, stream);
    if (self->request && !stream->ignores_input) {
        sinew_guest_read_request(self);
    }
    if (!self->request && !stream->ignores_input && !sinew_guest_is_answered(self) &&
        !is_petitioning(self)) {
        read_first_message(self);
    }
    if (!sinew_stream_is_closing(stream)) {
        sinew_stream_wait(stream, sinew_stream_flush(stream) && !is_petitioning(self));
    }
}

static void on_closed(sinew_stream *stream)
{
    sinew_guest *self = SINEW_OWNER(stream, sinew_guest, stream);
    sinew_door *door = self->door;
    sinew_ring_remove(&self->in_all);
    sinew_ring_remove(&self->inquiry.in_queue);
    sinew_ring_remove(&self->petition.in_queue);
    sinew_http_destroy(self->request);
    sinew_release(NULL, self, 1, sizeof *self);
    door->guest_count--;
    sinew_door_note_vacancy(door);
}

static sinew_site site_of(const sinew_settings *settings, const sinew_listener *listener)
{
    return (sinew_site){
        .has_rooms = !listener->is_admin,
        .has_assets = settings->assets != NULL,
        .has_gauges = listener->is_admin || settings->admin.count == 0,
        .is_private = listener->is_local && !sinew_settings_have_keys(settings),
        .origins = &settings->origins,
    };
}

void sinew_guest_receive(sinew_door *door, const sinew_listener *listener, sinew_cord cord)
{
    static const sinew_stream_calls calls = {on_event, on_closed};
    sinew_guest *self = sinew_allocate(NULL, 1, sizeof *self);
    if (!self) {
        close(cord.socket);
        return;
    }
    bool is_web = sinew_scheme_is_web(listener->url.scheme);
    bool is_secure = sinew_scheme_is_secure(listener->url.scheme);
    cord.link = sinew_link_begin(door->commons->world.allocator);
    *self = (sinew_guest){.stream = {cord},
                          .door = door,
                          .site = site_of(door->commons->settings, listener),
                          .request = is_web ? sinew_http_create((sinew_allocator){0}, false) : NULL,
                          .inquiry = {.on_answer = on_surveyed},
                          .petition = {.on_direction = on_direction},
                          .came_at = sinew_now()};
    sinew_ring_init(&self->in_all);
    sinew_ring_init(&self->inquiry.in_queue);
    sinew_ring_init(&self->petition.in_queue);
    sinew_ring_append(&door->guests, &self->in_all);
    door->guest_count++;
    if (!sinew_stream_open(&self->stream, door->loop, &calls, &door->meters)) {
        on_closed(&self->stream);
    } else if ((is_web && !self->request) ||
               !sinew_link_accept(&self->stream.cord.link,
                                  is_secure ? door->keyring.certificate : NULL)) {
        sinew_stream_close(&self->stream);
    } else {
        sinew_stream_wait(&self->stream, true);
    }
}

void sinew_guest_evict(sinew_guest *self)
{
    sinew_error reason;
    sinew_fail(&reason, SINEW_LIMIT, "hello", "did not come soon enough, and others are waiting");
    sinew_guest_put_off(self, &reason);
    sinew_stream_close(&self->stream);
}

void sinew_guest_check_time(sinew_guest *self, double now)
{
    const sinew_limits *limits = sinew_guest_limits(self);
    if (sinew_guest_is_answered(self)) {
        double patience = self->stream.is_blocked ? limits->idle_seconds : SINEW_LINGER_SECONDS;
        if (now - fmax(self->answered_at, self->stream.blocked_at) > patience) {
            sinew_stream_close(&self->stream);
        }
    } else if (now - self->came_at > limits->hello_seconds && is_petitioning(self)) {
        sinew_error reason;
        sinew_fail(&reason, SINEW_TIMEOUT, "room",
                   "was not ready within %g seconds (hello_seconds)", limits->hello_seconds);
        sinew_guest_put_off(self, &reason);
    } else if (now - self->came_at > limits->hello_seconds) {
        sinew_error reason;
        sinew_fail(&reason, SINEW_TIMEOUT, self->request ? NULL : "hello",
                   "%s within %g seconds (hello_seconds)",
                   self->request                ? "the request did not come"
                   : self->stream.ignores_input ? "could not be answered"
                                                : "did not come",
                   limits->hello_seconds);
        sinew_guest_refuse(self, &reason);
    }
}
