#include "gateway/pending_connection.h"

#include "gateway/http_request.h"
#include "io/clock.h"
#include "session/hello_check.h"
#include "worker/connection.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

/* Of one address's connections over its limit. The rest are closed without a word. */
enum { MOST_TOLD_OF_LIMIT = 8 };

static bool is_looking_up(const sinew_pending_connection *self)
{
    return !sinew_list_is_unlinked(&self->lookup.in_queue);
}

/* ---- Answers ---- */

bool sinew_pending_is_answered(const sinew_pending_connection *self)
{
    return self->stream.is_finishing || sinew_stream_is_closing(&self->stream);
}

void sinew_pending_finish(sinew_pending_connection *self, const sinew_error *reason)
{
    self->answered_at = sinew_now();
    sinew_list_remove(&self->list_request.in_queue);
    sinew_list_remove(&self->lookup.in_queue);
    sinew_stream_finish(&self->stream, reason);
    sinew_stream_wait(&self->stream, false);
}

void sinew_pending_respond(sinew_pending_connection *self, sinew_response response)
{
    const char *method = self->request ? sinew_http_head_of(self->request)->method : NULL;
    response.is_head_only = method && strcmp(method, "HEAD") == 0;
    if (sinew_http_respond(&response, sinew_link_draft(&self->stream.endpoint.link))) {
        sinew_pending_finish(self, NULL);
    } else {
        sinew_stream_close(&self->stream);
    }
}

void sinew_pending_respond_in_words(sinew_pending_connection *self, unsigned status,
                                    const sinew_error *words)
{
    char text[sizeof *words];
    int size = snprintf(text, sizeof text, "%s%s%s\n", words->field, words->field[0] ? ": " : "",
                        words->message);
    sinew_pending_respond(self, (sinew_response){status, .body = text, .size = (size_t)size});
}

static void note_refusal(sinew_pending_connection *self, const sinew_error *reason)
{
    const char *peer = self->stream.endpoint.peer;
    bool is_routine = reason->status == SINEW_CLOSED || reason->status == SINEW_NOT_FOUND;
    sinew_counter_add(&self->gateway->counters.closures[reason->status], 1);
    sinew_log_about(is_routine ? SINEW_LOG_DEBUG : SINEW_LOG_WARNING,
                    (sinew_log_topic){peer, .error = reason}, "refused %s", peer);
}

void sinew_pending_refuse_request(sinew_pending_connection *self, unsigned status,
                                  const sinew_error *reason)
{
    note_refusal(self, reason);
    sinew_pending_respond_in_words(self, status, reason);
}

void sinew_pending_send(sinew_pending_connection *self, const sinew_bytes *messages)
{
    struct iovec piece = {sinew_bytes_front(messages), sinew_bytes_size(messages)};
    sinew_stream_send(&self->stream, &piece, 1);
}

void sinew_pending_send_away(sinew_pending_connection *self, const sinew_error *reason,
                             sinew_redirect redirect)
{
    if (sinew_pending_is_answered(self)) {
        return;
    }
    if (self->request) {
        sinew_pending_refuse_request(self, reason->status == SINEW_TIMEOUT ? 408 : 503, reason);
        return;
    }
    /* On the heap, since the budget may be what has run out. */
    sinew_bytes message = {0};
    if (sinew_hello_refuse(reason, redirect, &message)) {
        sinew_pending_send(self, &message);
    }
    sinew_bytes_free(&message);
    note_refusal(self, reason);
    sinew_pending_finish(self, reason);
}

void sinew_pending_refuse(sinew_pending_connection *self, const sinew_error *reason)
{
    sinew_pending_send_away(self, reason, (sinew_redirect){0});
}

void sinew_pending_refuse_for_now(sinew_pending_connection *self, const sinew_error *reason)
{
    sinew_pending_send_away(self, reason, (sinew_redirect){self->gateway->cluster != NULL});
}

/* ---- The first message ---- */

static sinew_status check_capacity(sinew_gateway *gateway, sinew_error *error)
{
    const sinew_memory_budget *memory = &gateway->server->memory;
    if (!sinew_gateway_has_spare(gateway)) {
        return sinew_fail(error, SINEW_LIMIT, NULL, "the server is out of file descriptors");
    }
    return sinew_memory_budget_has_room(memory, 0)
               ? SINEW_OK
               : sinew_fail(error, SINEW_LIMIT, NULL,
                            "the server is near its limit of %zu bytes of memory (server_bytes)",
                            memory->limit);
}

/* room and home are as for the directory. */
static sinew_status let_in(sinew_pending_connection *self, const char *room, size_t home,
                           sinew_hosted_room *hosted, sinew_error *error)
{
    sinew_server_context *server = self->gateway->server;
    sinew_reservation reservation;
    sinew_status status = check_capacity(self->gateway, error);
    if (status == SINEW_OK) {
        status = sinew_directory_reserve(&server->directory, room, home, &reservation, error);
    }
    if (status == SINEW_OK &&
        !sinew_connection_hand_over(server, &self->stream, reservation, &self->grant, hosted)) {
        sinew_directory_release(&server->directory, reservation);
        status = sinew_fail(error, SINEW_NO_MEMORY, NULL, "out of memory for a connection");
    }
    return status;
}

static void on_result(sinew_room_lookup *lookup, const sinew_lookup_result *result)
{
    sinew_pending_connection *self = SINEW_CONTAINER_OF(lookup, sinew_pending_connection, lookup);
    sinew_hosted_room *hosted = result->hosted;
    sinew_error error;
    if (!hosted) {
        char url[SINEW_URL_SIZE];
        const char *redirect =
            sinew_addresses_choose(result->addresses, &self->stream.endpoint.link, url);
        sinew_pending_send_away(self, result->reason,
                                (sinew_redirect){result->may_return, redirect});
    } else if (!sinew_pending_is_answered(self) &&
               let_in(self, "", hosted->worker->index, hosted, &error) != SINEW_OK) {
        sinew_pending_send_away(self, &error, (sinew_redirect){lookup->resumes});
    }
}

static sinew_status admit(sinew_pending_connection *self, Sinew__V1__Hello *hello,
                          sinew_error *error)
{
    sinew_gateway *gateway = self->gateway;
    sinew_status status =
        hello->has_resume_key
            ? SINEW_OK
            : sinew_credentials_grant(&gateway->credentials, hello->token, &self->grant, error);
    status = status == SINEW_OK ? sinew_hello_check(hello, &self->grant, error) : status;
    if (status == SINEW_OK && gateway->cluster) {
        status = sinew_room_lookup_init(&self->lookup, hello, error);
        if (status == SINEW_OK) {
            sinew_cluster_find_room(gateway->cluster, &self->lookup);
        }
    } else if (status == SINEW_OK) {
        size_t home = hello->resume_key.len > 0 ? hello->resume_key.data[0] : SIZE_MAX;
        status = let_in(self, hello->room, home, NULL, error);
    }
    return status;
}

static void on_surveyed(sinew_room_list_request *list_request, const sinew_bytes *messages)
{
    sinew_pending_connection *self =
        SINEW_CONTAINER_OF(list_request, sinew_pending_connection, list_request);
    if (!messages) {
        sinew_error reason;
        sinew_fail(&reason, SINEW_NO_MEMORY, NULL, "out of memory for a survey");
        sinew_pending_refuse(self, &reason);
    } else if (!sinew_pending_is_answered(self)) {
        sinew_pending_send(self, messages);
        sinew_pending_finish(self, NULL);
    }
}

static sinew_status survey(sinew_pending_connection *self, const Sinew__V1__Survey *asked,
                           sinew_error *error)
{
    sinew_status status = sinew_credentials_grant(&self->gateway->credentials, asked->token,
                                                  &self->list_request.grant, error);
    if (status == SINEW_OK) {
        self->stream.ignores_input = true;
        sinew_room_list_ask(&self->gateway->room_list, &self->list_request);
    }
    return status;
}

/* Neither a hello nor a survey can begin so. */
static bool speaks_http(const sinew_link *link)
{
    return !link->websocket && sinew_bytes_size(&link->input) >= strlen("GET ") &&
           memcmp(sinew_bytes_front(&link->input), "GET ", strlen("GET ")) == 0;
}

static void read_first_message(sinew_pending_connection *self)
{
    sinew_link *link = &self->stream.endpoint.link;
    sinew_error error;
    if (speaks_http(link)) {
        sinew_fail(&error, SINEW_PROTOCOL, NULL,
                   "this port has no HTTP or WebSocket; those need --listen ws://HOST:PORT");
        sinew_pending_refuse_request(self, 400, &error);
        return;
    }
    sinew_framed bytes;
    Sinew__V1__ClientMessage *message = NULL;
    sinew_status status =
        sinew_link_peek(link, sinew_pending_limits(self)->hello_bytes, &bytes, &error);
    if (status == SINEW_LIMIT) {
        sinew_fail(&error, status, NULL, "%s (hello_bytes)", error.message);
    }
    if (bytes.data) {
        status =
            sinew_hello_unpack(bytes.data, bytes.size, &self->gateway->scratch, &message, &error);
    }
    if (message) {
        status = message->body_case == SINEW__V1__CLIENT_MESSAGE__BODY_HELLO
                     ? admit(self, message->hello, &error)
                     : survey(self, message->survey, &error);
    }
    sinew_arena_clear(&self->gateway->scratch);
    if (status != SINEW_OK) {
        sinew_pending_refuse(self, &error);
    }
}

/* ---- Life ---- */

static void on_event(sinew_stream *stream)
{
    sinew_pending_connection *self = SINEW_CONTAINER_OF(stream, sinew_pending_connection, stream);
    if (self->is_over_address_limit && sinew_bytes_size(&stream->endpoint.link.input) > 0) {
        sinew_error reason;
        sinew_fail(&reason, SINEW_LIMIT, NULL,
                   "this address is at its limit of %zu connections (address_connections)",
                   sinew_pending_limits(self)->address_connections);
        sinew_pending_refuse(self, &reason);
    }
    if (self->request && !stream->ignores_input) {
        sinew_pending_read_request(self);
    }
    if (!self->request && !stream->ignores_input && !sinew_pending_is_answered(self) &&
        !is_looking_up(self)) {
        read_first_message(self);
    }
    if (!sinew_stream_is_closing(stream)) {
        sinew_stream_wait(stream, sinew_stream_flush(stream) && !is_looking_up(self));
    }
}

static void on_closed(sinew_stream *stream)
{
    sinew_pending_connection *self = SINEW_CONTAINER_OF(stream, sinew_pending_connection, stream);
    sinew_gateway *gateway = self->gateway;
    sinew_list_remove(&self->in_all);
    sinew_list_remove(&self->list_request.in_queue);
    sinew_list_remove(&self->lookup.in_queue);
    sinew_http_destroy(self->request);
    sinew_release(NULL, self, 1, sizeof *self);
    gateway->pending_count--;
    sinew_gateway_resume_accepting(gateway);
}

static bool is_own_name(const void *context, const char *name, size_t length)
{
    const sinew_gateway *gateway = context;
    const sinew_tls_context *certificate = gateway->credentials.certificate;
    return sinew_config_names_host(gateway->server->config, name, length) ||
           (certificate && sinew_tls_context_is_for(certificate, name, length));
}

static sinew_site site_of(const sinew_gateway *gateway, const sinew_listener *listener)
{
    const sinew_config *config = gateway->server->config;
    return (sinew_site){
        .has_rooms = !listener->is_admin,
        .has_assets = config->assets != NULL,
        .has_gauges = listener->is_admin || config->admin.count == 0,
        .is_keyless = !sinew_config_has_keys(config),
        .origins = &config->origins,
        .is_own_name = is_own_name,
        .context = gateway,
    };
}

static void release_address(void *directory, uint64_t address)
{
    sinew_directory_count(directory, SINEW_ADDRESS_CONNECTIONS, address, -1);
}

/* By how many connections the endpoint puts its address over the limit. */
static size_t count_address(sinew_server_context *server, sinew_endpoint *endpoint)
{
    size_t most = server->config->limits.address_connections;
    if (most == 0 || endpoint->address == 0) {
        return 0;
    }
    endpoint->on_freed = release_address;
    endpoint->context = &server->directory;
    size_t count =
        sinew_directory_count(&server->directory, SINEW_ADDRESS_CONNECTIONS, endpoint->address, 1);
    return count > most ? count - most : 0;
}

void sinew_pending_open(sinew_gateway *gateway, const sinew_listener *listener,
                        sinew_endpoint endpoint)
{
    static const sinew_stream_calls calls = {on_event, on_closed};
    sinew_pending_connection *self = sinew_allocate(NULL, 1, sizeof *self);
    if (!self) {
        close(endpoint.socket);
        return;
    }
    size_t excess = listener->is_admin ? 0 : count_address(gateway->server, &endpoint);
    bool is_web = sinew_scheme_is_web(listener->url.scheme);
    bool is_secure = sinew_scheme_is_secure(listener->url.scheme);
    endpoint.link = sinew_link_begin(gateway->server->world.allocator);
    *self = (sinew_pending_connection){
        .stream = {endpoint},
        .gateway = gateway,
        .site = site_of(gateway, listener),
        .request = is_web ? sinew_http_create((sinew_allocator){0}, false) : NULL,
        .list_request = {.on_answer = on_surveyed},
        .lookup = {.on_result = on_result},
        .is_over_address_limit = excess > 0,
        .came_at = sinew_now()};
    sinew_list_init(&self->in_all);
    sinew_list_init(&self->list_request.in_queue);
    sinew_list_init(&self->lookup.in_queue);
    sinew_list_append(&gateway->pending, &self->in_all);
    gateway->pending_count++;
    if (!sinew_stream_open(&self->stream, gateway->loop, &calls, &gateway->counters)) {
        on_closed(&self->stream);
    } else if (excess > MOST_TOLD_OF_LIMIT || (is_web && !self->request) ||
               !sinew_link_accept(&self->stream.endpoint.link,
                                  is_secure ? gateway->credentials.certificate : NULL)) {
        sinew_stream_close(&self->stream);
    } else {
        sinew_stream_wait(&self->stream, true);
    }
}

void sinew_pending_evict(sinew_pending_connection *self)
{
    sinew_error reason;
    sinew_fail(&reason, SINEW_LIMIT, "hello", "did not come soon enough, and others are waiting");
    sinew_pending_refuse_for_now(self, &reason);
    sinew_stream_close(&self->stream);
}

void sinew_pending_check_time(sinew_pending_connection *self, double now)
{
    const sinew_limits *limits = sinew_pending_limits(self);
    if (sinew_pending_is_answered(self)) {
        double patience = self->stream.is_blocked ? limits->idle_seconds : SINEW_LINGER_SECONDS;
        if (now - fmax(self->answered_at, self->stream.blocked_at) > patience) {
            sinew_stream_close(&self->stream);
        }
    } else if (now - self->came_at > limits->hello_seconds && is_looking_up(self)) {
        sinew_error reason;
        sinew_fail(&reason, SINEW_TIMEOUT, "room",
                   "was not ready within %g seconds (hello_seconds)", limits->hello_seconds);
        sinew_pending_refuse_for_now(self, &reason);
    } else if (now - self->came_at > limits->hello_seconds) {
        sinew_error reason;
        sinew_fail(&reason, SINEW_TIMEOUT, self->request ? NULL : "hello",
                   "%s within %g seconds (hello_seconds)",
                   self->request                ? "the request did not come"
                   : self->stream.ignores_input ? "could not be answered"
                                                : "did not come",
                   limits->hello_seconds);
        sinew_pending_refuse(self, &reason);
    }
}
