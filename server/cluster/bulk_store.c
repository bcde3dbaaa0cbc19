#include "cluster/bulk_store.h"

#include <inttypes.h>
#include <openssl/crypto.h>

enum { DIGITS = 2 * SINEW_DIGEST_BYTES, KEY_SIZE = SINEW_MAX_NAME + 32 };

static void print_digest(const sinew_bulk *bulk, char digits[DIGITS])
{
    for (size_t i = 0; i < DIGITS; i++) {
        digits[i] = "0123456789abcdef"[bulk->digest[i / 2] >> (i % 2 ? 0 : 4) & 15];
    }
}

static struct iovec key_word(char key[KEY_SIZE], const char digits[DIGITS])
{
    snprintf(key, KEY_SIZE, "sinew:bulk:%.*s", DIGITS, digits);
    return sinew_redis_word(key);
}

bool sinew_bulk_list_print(const sinew_bulk_list *bulks, sinew_bytes *list)
{
    bool has_room = true;
    for (size_t i = 0; i < bulks->count && has_room; i++) {
        char digits[DIGITS];
        print_digest(bulks->items[i], digits);
        has_room = sinew_bytes_append(list, digits, DIGITS);
    }
    return has_room;
}

static bool reserve_calls(sinew_bulk_calls *calls, size_t list_length)
{
    return sinew_reserve(NULL, &calls->items, &calls->capacity, list_length / DIGITS,
                         sizeof *calls->items);
}

static sinew_redis_call *next_call(sinew_bulk_calls *calls,
                                   void (*on_reply)(sinew_redis_call *call, redisReply *reply))
{
    sinew_bulk_call *call = &calls->items[calls->count++];
    *call = (sinew_bulk_call){.call.on_reply = on_reply, .all = calls};
    calls->pending++;
    return &call->call;
}

void sinew_bulk_calls_free(sinew_bulk_calls *calls)
{
    for (size_t i = 0; i < calls->count; i++) {
        freeReplyObject(calls->items[i].stored);
    }
    sinew_release(NULL, calls->items, calls->capacity, sizeof *calls->items);
    *calls = (sinew_bulk_calls){0};
}

/* ---- Sending ---- */

static void on_sent(sinew_redis_call *call, redisReply *reply)
{
    (void)call;
    freeReplyObject(reply);
}

void sinew_bulks_send(sinew_redis *redis, sinew_bulk_calls *calls, const sinew_bulk_list *bulks,
                      const char *list, uint64_t milliseconds)
{
    char life[24];
    snprintf(life, sizeof life, "%" PRIu64, milliseconds);
    bool has_room = reserve_calls(calls, strlen(list));
    for (size_t i = 0; i < bulks->count && has_room; i++) {
        char digits[DIGITS], key[KEY_SIZE];
        print_digest(bulks->items[i], digits);
        sinew_bytes stored = {0};
        if (strncmp(list, digits, DIGITS) == 0 && sinew_bulk_store(bulks->items[i], &stored)) {
            const struct iovec words[] = {sinew_redis_word("SET"),
                                          key_word(key, digits),
                                          {sinew_bytes_front(&stored), sinew_bytes_size(&stored)},
                                          sinew_redis_word("NX"),
                                          sinew_redis_word("PX"),
                                          sinew_redis_word(life)};
            sinew_redis_send(redis, next_call(calls, on_sent), words, SINEW_COUNT(words));
            list += DIGITS;
        }
        sinew_bytes_free(&stored);
    }
}

/* ---- Fetching ---- */

/* Takes over the caller's hold on a bulk. */
static void keep(sinew_bulk_fetch *self, sinew_bulk *bulk)
{
    if (bulk && !sinew_bulk_list_add(&self->bulks, bulk)) {
        sinew_out_of_memory(&self->error);
    }
    sinew_bulk_release(bulk);
}

/* One that is missing, or is not what its key says, is left for the restore to miss. */
static void build(uv_work_t *work)
{
    sinew_bulk_fetch *self = SINEW_CONTAINER_OF(work, sinew_bulk_fetch, work);
    for (size_t i = 0; i < self->calls.count && self->error.status == SINEW_OK; i++) {
        const redisReply *stored = self->calls.items[i].stored;
        sinew_bulk *bulk = NULL;
        if (stored->type == REDIS_REPLY_STRING) {
            sinew_bulk_load(self->table,
                            (ProtobufCBinaryData){(size_t)stored->len, (uint8_t *)stored->str},
                            &bulk, &self->error);
        }
        keep(self, bulk);
    }
    sinew_bulk_calls_free(&self->calls);
}

static void on_built(uv_work_t *work, int result)
{
    (void)result;
    sinew_bulk_fetch *self = SINEW_CONTAINER_OF(work, sinew_bulk_fetch, work);
    self->on_done(self);
}

static bool check_reply(sinew_bulk_fetch *self, const redisReply *reply)
{
    if (!reply || (reply->type != REDIS_REPLY_STRING && reply->type != REDIS_REPLY_NIL)) {
        sinew_fail(&self->error, SINEW_IO, NULL, "%s",
                   reply ? "Redis has refused a command" : "Redis cannot be reached");
    }
    return self->error.status == SINEW_OK;
}

static void on_fetched(sinew_redis_call *command, redisReply *reply)
{
    sinew_bulk_call *call = SINEW_CONTAINER_OF(command, sinew_bulk_call, call);
    sinew_bulk_fetch *self = SINEW_CONTAINER_OF(call->all, sinew_bulk_fetch, calls);
    call->stored = reply;
    check_reply(self, reply);
    if (--self->calls.pending == 0) {
        uv_queue_work(self->redis->def.loop, &self->work, build, on_built);
    }
}

static void fetch_unless_held(sinew_bulk_fetch *self, const char *digits)
{
    uint8_t digest[SINEW_DIGEST_BYTES] = {0};
    for (size_t i = 0; i < DIGITS; i++) {
        digest[i / 2] =
            (uint8_t)(digest[i / 2] << 4 | (OPENSSL_hexchar2int((unsigned char)digits[i]) & 15));
    }
    sinew_bulk *held = sinew_bulk_find(self->table, digest);
    char key[KEY_SIZE];
    if (held) {
        keep(self, held);
    } else {
        sinew_redis_send(self->redis, next_call(&self->calls, on_fetched),
                         (struct iovec[]){sinew_redis_word("GET"), key_word(key, digits)}, 2);
    }
}

static void on_listed(sinew_redis_call *call, redisReply *reply)
{
    sinew_bulk_fetch *self = SINEW_CONTAINER_OF(call, sinew_bulk_fetch, list_call);
    size_t length = check_reply(self, reply) && reply->str ? (size_t)reply->len : 0;
    if (!reserve_calls(&self->calls, length)) {
        sinew_out_of_memory(&self->error);
    }
    for (size_t at = 0; at + DIGITS <= length && self->error.status == SINEW_OK; at += DIGITS) {
        fetch_unless_held(self, reply->str + at);
    }
    freeReplyObject(reply);
    if (self->calls.pending == 0) {
        sinew_bulk_calls_free(&self->calls);
        self->on_done(self);
    }
}

void sinew_bulk_fetch_start(sinew_bulk_fetch *self, const char *room_id)
{
    char key[KEY_SIZE];
    snprintf(key, sizeof key, "sinew:bulks:%s", room_id);
    self->list_call.on_reply = on_listed;
    sinew_redis_send(self->redis, &self->list_call,
                     (struct iovec[]){sinew_redis_word("GET"), sinew_redis_word(key)}, 2);
}
