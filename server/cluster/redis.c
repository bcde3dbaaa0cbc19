/* hiredis only reads the replies. Debian's has no TLS, and our own streams do. */
#include "cluster/redis.h"

#include "io/clock.h"
#include "io/log.h"
#include "link/tls.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <unistd.h>

enum { SIGNING_IN, SELECTING, IDENTIFYING, LOADING, MOST_WORDS = 16 };

/* ---- Losing it ---- */

static void note_fault(sinew_redis *self, const char *cause)
{
    char name[SINEW_URL_SIZE];
    sinew_url_format_host(&self->def.url->address, name);
    sinew_error fault;
    sinew_fail(&fault, SINEW_IO, NULL, "cannot use Redis at %s: %s", name, cause);
    bool is_news =
        self->fault.status == SINEW_OK || strcmp(fault.message, self->fault.message) != 0;
    self->fault = fault;
    if (is_news && !self->is_closed) {
        sinew_log(SINEW_LOG_WARNING, "%s", fault.message);
    }
}

static void forget_addresses(sinew_redis *self)
{
    uv_freeaddrinfo(self->addresses);
    self->addresses = self->next_address = NULL;
}

void sinew_redis_drop(sinew_redis *self, const char *cause)
{
    if (self->state < SINEW_REDIS_CONNECTING || self->state == SINEW_REDIS_HANGING_UP) {
        return;
    }
    if (self->state != SINEW_REDIS_CONNECTING || !self->next_address) {
        forget_addresses(self);
        note_fault(self, cause);
    }
    self->state = SINEW_REDIS_HANGING_UP;
    sinew_stream_close(&self->stream);
}

static void connect_to_next(sinew_redis *self);

static void wait_to_retry(sinew_redis *self)
{
    self->state = SINEW_REDIS_WAITING;
    if (self->next_address && !self->is_closed) {
        connect_to_next(self);
    } else if (!self->is_closed) {
        self->def.on_change(self->def.context);
    }
}

/* NULL if none waits. */
static sinew_redis_call *take_call(sinew_redis *self)
{
    if (sinew_list_is_empty(&self->calls)) {
        return NULL;
    }
    sinew_redis_call *call = SINEW_CONTAINER_OF(self->calls.next, sinew_redis_call, in_queue);
    sinew_list_remove(&call->in_queue);
    return call;
}

static void on_closed(sinew_stream *stream)
{
    sinew_redis *self = SINEW_CONTAINER_OF(stream, sinew_redis, stream);
    redisReaderFree(self->reader);
    self->reader = NULL;
    for (sinew_redis_call *call; !self->is_closed && (call = take_call(self));) {
        call->on_reply(call, NULL);
    }
    wait_to_retry(self);
}

/* ---- Commands and replies ---- */

void sinew_redis_send(sinew_redis *self, sinew_redis_call *call, const struct iovec *words,
                      size_t count)
{
    char heads[MOST_WORDS + 1][32];
    struct iovec pieces[2 * MOST_WORDS + 2];
    snprintf(heads[count], sizeof *heads, "*%zu", count);
    pieces[0] = sinew_redis_word(heads[count]);
    for (size_t i = 0; i < count; i++) {
        snprintf(heads[i], sizeof *heads, "\r\n$%zu\r\n", words[i].iov_len);
        pieces[2 * i + 1] = sinew_redis_word(heads[i]);
        pieces[2 * i + 2] = words[i];
    }
    pieces[2 * count + 1] = sinew_redis_word("\r\n");
    if (sinew_list_is_empty(&self->calls)) {
        self->moved_at = sinew_now();
    }
    sinew_list_init(&call->in_queue);
    sinew_list_append(&self->calls, &call->in_queue);
    sinew_stream_send(&self->stream, pieces, 2 * count + 2);
    sinew_stream_flush(&self->stream);
    sinew_stream_wait(&self->stream, true);
}

static void read_replies(sinew_redis *self)
{
    sinew_bytes *input = &self->stream.endpoint.link.input;
    size_t size = sinew_bytes_size(input);
    bool is_sound =
        size == 0 ||
        redisReaderFeed(self->reader, (const char *)sinew_bytes_front(input), size) == REDIS_OK;
    sinew_bytes_consume(input, size);
    while (is_sound && self->state != SINEW_REDIS_HANGING_UP) {
        void *reply = NULL;
        is_sound = redisReaderGetReply(self->reader, &reply) == REDIS_OK;
        if (!reply) {
            break;
        }
        sinew_redis_call *call = take_call(self);
        if (call) {
            call->on_reply(call, reply);
        } else {
            freeReplyObject(reply);
            sinew_redis_drop(self, "it has answered what was not asked");
        }
    }
    if (!is_sound) {
        sinew_redis_drop(self, self->reader->errstr);
    }
}

/* ---- Greeting ---- */

/* False, with the connection dropped, unless it is a text. */
static bool check_handshake(sinew_redis *self, const redisReply *reply)
{
    bool is_text =
        reply && (reply->type == REDIS_REPLY_STATUS || reply->type == REDIS_REPLY_STRING);
    if (reply && !is_text) {
        sinew_redis_drop(self, reply->type == REDIS_REPLY_ERROR
                                   ? reply->str
                                   : "it does not answer as Redis does");
    }
    return is_text;
}

static void on_signed_in(sinew_redis_call *call, redisReply *reply)
{
    sinew_redis *self = SINEW_CONTAINER_OF(call, sinew_redis, handshake[SIGNING_IN]);
    if (reply && reply->type == REDIS_REPLY_ERROR) {
        /* Its own words might repeat the password. */
        sinew_redis_drop(self, "it does not take the password");
    }
    freeReplyObject(reply);
}

static void on_selected(sinew_redis_call *call, redisReply *reply)
{
    check_handshake(SINEW_CONTAINER_OF(call, sinew_redis, handshake[SELECTING]), reply);
    freeReplyObject(reply);
}

/* Empty if INFO has no such line. name begins with a newline, and ends with a colon. */
static const char *info_value(const char *info, const char *name, char value[SINEW_REDIS_ID_SIZE])
{
    const char *line = strstr(info, name);
    if (!line || sscanf(line + strlen(name), "%40[0-9a-z-]", value) != 1) {
        *value = '\0';
    }
    return value;
}

static void check_info(sinew_redis *self, const char *info)
{
    char value[SINEW_REDIS_ID_SIZE];
    self->is_unsuitable = strcmp(info_value(info, "\ncluster_enabled:", value), "1") == 0 ||
                          strstr(info, "_mode:sentinel");
    if (self->is_unsuitable) {
        sinew_redis_drop(self, "it is part of a Redis Cluster or is a Sentinel, and rooms can be "
                               "saved only in a plain Redis");
    } else if (!*info_value(info, "\nrun_id:", self->run_id)) {
        sinew_redis_drop(self, "its INFO has no run_id, so a restart could not be told");
    } else if (*info_value(info, "\nmaxmemory_policy:", value) &&
               strcmp(value, "noeviction") != 0) {
        sinew_log(
            SINEW_LOG_WARNING,
            "Redis has maxmemory-policy %s, and so may evict leases and saved rooms; set it to "
            "noeviction",
            value);
    }
}

static void on_identified(sinew_redis_call *call, redisReply *reply)
{
    sinew_redis *self = SINEW_CONTAINER_OF(call, sinew_redis, handshake[IDENTIFYING]);
    if (check_handshake(self, reply)) {
        check_info(self, reply->str);
    }
    freeReplyObject(reply);
}

static void on_loaded(sinew_redis_call *call, redisReply *reply)
{
    sinew_redis *self = SINEW_CONTAINER_OF(call, sinew_redis, handshake[LOADING]);
    if (check_handshake(self, reply)) {
        char name[SINEW_URL_SIZE];
        sinew_url_format_host(&self->def.url->address, name);
        sinew_log(SINEW_LOG_INFO, "connected to Redis at %s", name);
        snprintf(self->script_id, sizeof self->script_id, "%s", reply->str);
        self->state = SINEW_REDIS_READY;
        self->fault.status = SINEW_OK;
        self->def.on_change(self->def.context);
    }
    freeReplyObject(reply);
}

static void say(sinew_redis *self, int step, const char *first, const char *second,
                const char *third)
{
    static void (*const handlers[])(sinew_redis_call *, redisReply *) = {on_signed_in, on_selected,
                                                                         on_identified, on_loaded};
    struct iovec words[] = {sinew_redis_word(first), sinew_redis_word(second),
                            sinew_redis_word(third ? third : "")};
    self->handshake[step].on_reply = handlers[step];
    sinew_redis_send(self, &self->handshake[step], words, third ? 3 : 2);
}

/* The file is read for each connection, so that a password can be changed without a restart. */
static sinew_status find_password(const sinew_redis *self, char password[SINEW_REDIS_SECRET_SIZE],
                                  sinew_error *error)
{
    const char *path = self->def.password_file;
    memcpy(password, self->def.url->password, SINEW_REDIS_SECRET_SIZE);
    if (!path) {
        return SINEW_OK;
    }
    FILE *file = fopen(path, "rb");
    if (!file) {
        return sinew_fail(error, SINEW_IO, "--redis-password-file", "cannot read %s: %s", path,
                          uv_strerror(-errno));
    }
    size_t size = fread(password, 1, SINEW_REDIS_SECRET_SIZE, file);
    fclose(file);
    bool fits = size < SINEW_REDIS_SECRET_SIZE;
    password[fits ? size : 0] = '\0';
    password[strcspn(password, "\r\n")] = '\0';
    return *password ? SINEW_OK
                     : sinew_fail(error, SINEW_INVALID, "--redis-password-file",
                                  "%s must hold a line of 1 to %d bytes", path,
                                  SINEW_REDIS_SECRET_SIZE - 2);
}

static void begin_handshake(sinew_redis *self)
{
    const sinew_redis_url *url = self->def.url;
    char password[SINEW_REDIS_SECRET_SIZE];
    sinew_error error;
    self->state = SINEW_REDIS_HANDSHAKE;
    self->connections++;
    forget_addresses(self);
    if (find_password(self, password, &error) != SINEW_OK) {
        sinew_redis_drop(self, error.message);
        return;
    }
    if (*password) {
        say(self, SIGNING_IN, "AUTH", *url->user ? url->user : password,
            *url->user ? password : NULL);
    }
    /* First, since a Redis Cluster would refuse the database without saying what else is wrong. */
    say(self, IDENTIFYING, "INFO", "default", NULL);
    if (*url->database) {
        say(self, SELECTING, "SELECT", url->database, NULL);
    }
    say(self, LOADING, "SCRIPT", "LOAD", self->def.script);
}

/* ---- Connecting ---- */

static void on_event(sinew_stream *stream)
{
    sinew_redis *self = SINEW_CONTAINER_OF(stream, sinew_redis, stream);
    if (self->state == SINEW_REDIS_CONNECTING) {
        int code = 0;
        getsockopt(stream->endpoint.socket, SOL_SOCKET, SO_ERROR, &code, &(socklen_t){sizeof code});
        if (code == 0) {
            begin_handshake(self);
        } else {
            sinew_redis_drop(self, uv_strerror(-code));
        }
        return;
    }
    read_replies(self);
    if (stream->endpoint.link.end.status != SINEW_OK) {
        sinew_redis_drop(self, stream->endpoint.link.end.message);
    }
    if (!sinew_stream_is_closing(stream)) {
        sinew_stream_flush(stream);
        sinew_stream_wait(stream, true);
    }
}

/* Keeps the old context if the files do not load. */
static sinew_status load_tls_files(sinew_redis *self, sinew_error *error)
{
    const sinew_redis_def *def = &self->def;
    sinew_tls_context *trust;
    if (sinew_link_prepare(&def->url->address, def->authority_file, &trust, error) != SINEW_OK) {
        return sinew_fail(error, error->status, "--redis-ca-file", "%s", error->message);
    }
    if (def->certificate_file &&
        sinew_tls_context_identify(def->certificate_file, def->certificate_key_file, &trust,
                                   error) != SINEW_OK) {
        return sinew_fail(error, error->status, "--redis-cert-file", "%s", error->message);
    }
    sinew_link_forget(self->trust);
    self->trust = trust;
    return SINEW_OK;
}

static void connect_to_next(sinew_redis *self)
{
    static const sinew_stream_calls calls = {on_event, on_closed};
    const struct addrinfo *address = self->next_address;
    self->next_address = address->ai_next;
    int handle = socket(address->ai_family, SOCK_STREAM, 0), code = errno;
    /* On the heap: a server that is out of memory for rooms must still be able to pass them on. */
    self->stream =
        (sinew_stream){{handle, sinew_link_begin((sinew_allocator){0})}, .is_blocked = true};
    if (handle < 0 || !sinew_stream_open(&self->stream, self->def.loop, &calls, &self->counters)) {
        note_fault(self, uv_strerror(handle < 0 ? -code : UV_ENOMEM));
        self->state = SINEW_REDIS_WAITING;
        return;
    }
    self->state = SINEW_REDIS_CONNECTING;
    self->moved_at = sinew_now();
    self->reader = redisReaderCreate();
    setsockopt(handle, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    if (!self->reader ||
        !sinew_link_connect(&self->stream.endpoint.link, &self->def.url->address, self->trust)) {
        sinew_redis_drop(self, "out of memory");
    } else if (connect(handle, address->ai_addr, address->ai_addrlen) != 0 &&
               errno != EINPROGRESS) {
        sinew_redis_drop(self, uv_strerror(-errno));
    } else {
        sinew_stream_wait(&self->stream, false);
    }
}

static void on_looked_up(uv_getaddrinfo_t *lookup, int result, struct addrinfo *addresses)
{
    sinew_redis *self = SINEW_CONTAINER_OF(lookup, sinew_redis, lookup);
    self->addresses = self->next_address = addresses;
    if (result < 0) {
        note_fault(self, uv_strerror(result));
    }
    if (self->is_closed) {
        forget_addresses(self);
    }
    wait_to_retry(self);
}

static void look_up(sinew_redis *self)
{
    const sinew_url *url = &self->def.url->address;
    char port[8];
    snprintf(port, sizeof port, "%u", url->port);
    struct addrinfo hints = {.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    sinew_error error;
    /* A client's certificate is often short-lived, and renewed in its file. */
    if (self->def.certificate_file && load_tls_files(self, &error) != SINEW_OK) {
        sinew_log(SINEW_LOG_WARNING, "kept the old certificate for Redis: %s", error.message);
    }
    self->state = SINEW_REDIS_LOOKING_UP;
    int result =
        uv_getaddrinfo(self->def.loop, &self->lookup, on_looked_up, url->host, port, &hints);
    if (result < 0) {
        on_looked_up(&self->lookup, result, NULL);
    }
}

/* ---- Life ---- */

void sinew_redis_run_timers(sinew_redis *self, double now)
{
    uint64_t moved =
        self->counters.received_bytes + (self->stream.is_blocked ? self->counters.sent_bytes : 0);
    self->moved_at = moved != self->moved ? now : self->moved_at;
    self->moved = moved;
    bool is_waiting = self->state == SINEW_REDIS_CONNECTING || !sinew_list_is_empty(&self->calls);
    if (self->state == SINEW_REDIS_WAITING && !self->is_closed) {
        if (self->next_address) {
            connect_to_next(self);
        } else {
            forget_addresses(self);
            look_up(self);
        }
    } else if (is_waiting && now - self->moved_at > self->def.patience) {
        sinew_redis_drop(self, "it does not answer");
    }
}

sinew_status sinew_redis_open(sinew_redis *self, const sinew_redis_def *def, sinew_error *error)
{
    *self = (sinew_redis){*def};
    sinew_list_init(&self->calls);
    char password[SINEW_REDIS_SECRET_SIZE];
    sinew_status status = find_password(self, password, error);
    return status == SINEW_OK ? load_tls_files(self, error) : status;
}

void sinew_redis_close(sinew_redis *self)
{
    self->is_closed = true;
    if (self->state == SINEW_REDIS_LOOKING_UP) {
        uv_cancel((uv_req_t *)&self->lookup);
    }
    sinew_redis_drop(self, "closed");
    forget_addresses(self);
    sinew_link_forget(self->trust);
}
