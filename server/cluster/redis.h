/* One connection to Redis, on the main thread, which is made again whenever it is lost. Commands
 * are answered in the order in which they were sent. */
#ifndef SINEW_SERVER_REDIS_H
#define SINEW_SERVER_REDIS_H

#include "io/linked_list.h"
#include "io/stream.h"
#include "process/redis_url.h"

#include <hiredis.h>

#include <string.h>

/* Part of whatever it is about. */
typedef struct sinew_redis_call {
    /* Takes the reply. NULL: the connection was lost, and the command may or may not have run. */
    void (*on_reply)(struct sinew_redis_call *call, redisReply *reply);
    sinew_linked_list in_queue;
} sinew_redis_call;

typedef struct sinew_redis_def {
    uv_loop_t *loop;
    const sinew_redis_url *url;
    const char *password_file, *authority_file, *certificate_file, *certificate_key_file;
    const char *script; /* Loaded on each connection. */
    double patience;    /* Seconds of silence after which a connection counts as lost. */
    void (*on_change)(void *context); /* It has become ready, or an attempt has failed. */
    void *context;
} sinew_redis_def;

typedef enum sinew_redis_state {
    SINEW_REDIS_WAITING,
    SINEW_REDIS_LOOKING_UP,
    SINEW_REDIS_CONNECTING,
    SINEW_REDIS_HANDSHAKE,
    SINEW_REDIS_READY,
    SINEW_REDIS_HANGING_UP,
} sinew_redis_state;

enum { SINEW_REDIS_ID_SIZE = 41 };

typedef struct sinew_redis {
    sinew_redis_def def;
    sinew_tls_context *trust;
    sinew_redis_state state;
    bool is_closed;
    bool is_unsuitable; /* The fault is in what kind of server it is. */
    sinew_error fault;  /* The last, until it is ready again. */

    uv_getaddrinfo_t lookup;
    struct addrinfo *addresses, *next_address;
    sinew_stream stream;
    sinew_counters counters;
    redisReader *reader;
    sinew_linked_list calls;
    double moved_at; /* When a byte last moved, or it last had nothing to wait for. */
    uint64_t moved;

    sinew_redis_call handshake[4];
    uint64_t connections;             /* Ever made. */
    char run_id[SINEW_REDIS_ID_SIZE]; /* Changes when Redis restarts. */
    char script_id[SINEW_REDIS_ID_SIZE];
} sinew_redis;

/* Fails only for a file that cannot be read. Close it either way. */
sinew_status sinew_redis_open(sinew_redis *self, const sinew_redis_def *def, sinew_error *error);

/* The loop must run again to free all that it had. */
void sinew_redis_close(sinew_redis *self);

/* Connects, and gives up on silence. Call it a few times a second. */
void sinew_redis_run_timers(sinew_redis *self, double now);

/* Gives this connection up, for a cause that the operator should hear. */
void sinew_redis_drop(sinew_redis *self, const char *cause);

static inline bool sinew_redis_is_ready(const sinew_redis *redis)
{
    return redis->state == SINEW_REDIS_READY;
}

static inline struct iovec sinew_redis_word(const char *text)
{
    return (struct iovec){(void *)text, strlen(text)};
}

/* It must be ready. The words are copied, and the reply never comes within this call. */
void sinew_redis_send(sinew_redis *self, sinew_redis_call *call, const struct iovec *words,
                      size_t count);

#endif
