#include "cluster/lease_store.h"

#include "cluster/lease_store_script.h"
#include "io/clock.h"
#include "support/text.h"

#include <inttypes.h>
#include <stdlib.h>

enum { NUMBER_SIZE = 24, KEY_SIZE = SINEW_ROOM_ID_SIZE + 16 };

sinew_status sinew_lease_store_open(sinew_lease_store *self, const sinew_config *config,
                                    uv_loop_t *loop, void (*on_change)(void *context),
                                    void *context, sinew_error *error)
{
    const sinew_cluster_config *cluster = &config->cluster;
    *self = (sinew_lease_store){config};
    sinew_redis_def def = {loop,
                           &cluster->redis,
                           cluster->password_file,
                           cluster->authority_file,
                           cluster->certificate_file,
                           cluster->certificate_key_file,
                           SINEW_LEASE_STORE_SCRIPT,
                           cluster->lease_seconds / 2,
                           on_change,
                           context};
    sinew_status status = sinew_redis_open(&self->redis, &def, error);
    uint64_t random_bits[2] = {0};
    if (status == SINEW_OK &&
        uv_random(NULL, NULL, random_bits, sizeof random_bits, 0, NULL) != 0) {
        return sinew_fail(error, SINEW_IO, NULL, "cannot start: the system gives no random bytes");
    }
    snprintf(self->node, sizeof self->node, "%016" PRIx64 "%016" PRIx64, random_bits[0],
             random_bits[1]);
    return status;
}

/* ---- Answers ---- */

/* Whatever was refused is tried again within this time. */
bool sinew_lease_store_is_refusing(const sinew_lease_store *self)
{
    return self->refused_at > 0 &&
           sinew_now() - self->refused_at < 1 + self->config->cluster.lease_seconds / 4;
}

static void note_error(sinew_lease_store *self, const redisReply *reply)
{
    if (strncmp(reply->str, "NOSCRIPT", strlen("NOSCRIPT")) == 0) {
        sinew_redis_drop(&self->redis, "it has forgotten our script");
    } else if (strncmp(reply->str, "READONLY", strlen("READONLY")) == 0) {
        sinew_redis_drop(&self->redis, "it is a replica");
    } else {
        if (!sinew_lease_store_is_refusing(self)) {
            sinew_log(SINEW_LOG_ERROR, "Redis has refused a command: %s", reply->str);
        }
        self->refused_at = sinew_now();
    }
}

static sinew_lease_reply failure_of(sinew_lease_store *self, const redisReply *reply)
{
    bool is_error = reply && reply->type == REDIS_REPLY_ERROR;
    if (is_error) {
        note_error(self, reply);
    }
    return (sinew_lease_reply){SINEW_LEASE_REPLY_FAILED, .addresses = "",
                               .cause = is_error ? "Redis has refused a command"
                                                 : "Redis cannot be reached"};
}

static const redisReply *part_of(const redisReply *reply, size_t index, int type)
{
    bool has_it = reply && reply->type == REDIS_REPLY_ARRAY && index < reply->elements &&
                  reply->element[index]->type == type;
    return has_it ? reply->element[index] : NULL;
}

static void finish(sinew_lease_call *call, const sinew_lease_reply *result)
{
    sinew_lease_store *self = call->store;
    self->highest_fence = result->fence > self->highest_fence ? result->fence : self->highest_fence;
    call->is_pending = false;
    sinew_bulk_calls_free(&call->bulk_calls);
    call->on_reply(call, result);
}

static void save_with_bulks(sinew_lease_call *call, const char *lacking);

static void on_script_reply(sinew_redis_call *command, redisReply *reply)
{
    sinew_lease_call *call = SINEW_CONTAINER_OF(command, sinew_lease_call, command);
    const redisReply *word = part_of(reply, 0, REDIS_REPLY_STRING);
    const redisReply *fence = part_of(reply, 1, REDIS_REPLY_INTEGER);
    const redisReply *addresses = part_of(reply, 2, REDIS_REPLY_STRING);
    const redisReply *room_time = part_of(reply, 3, REDIS_REPLY_STRING);
    if (word && addresses && strcmp(word->str, "lacks") == 0 && !call->bulk_calls.items) {
        save_with_bulks(call, addresses->str);
        freeReplyObject(reply);
        return;
    }
    int kind =
        word ? sinew_words_find("done inherited wait elsewhere absent full lost", word->str) : -1;
    sinew_lease_reply result =
        kind < 0 ? failure_of(call->store, reply)
                 : (sinew_lease_reply){(sinew_lease_reply_kind)kind,
                                       fence ? (uint64_t)fence->integer : 0,
                                       addresses ? addresses->str : "",
                                       .room_time = room_time ? strtod(room_time->str, NULL) : 0};
    finish(call, &result);
    freeReplyObject(reply);
}

static void on_fetched(sinew_redis_call *command, redisReply *reply)
{
    sinew_lease_call *call = SINEW_CONTAINER_OF(command, sinew_lease_call, command);
    if (reply && reply->type == REDIS_REPLY_STRING) {
        finish(call, &(sinew_lease_reply){SINEW_LEASE_REPLY_DONE, .addresses = "", .saved = reply});
        return;
    }
    sinew_lease_reply result = reply && reply->type == REDIS_REPLY_NIL
                                   ? (sinew_lease_reply){SINEW_LEASE_REPLY_ABSENT, .addresses = ""}
                                   : failure_of(call->store, reply);
    freeReplyObject(reply);
    finish(call, &result);
}

/* If this has failed, so will the script that follows it. */
static void on_drafted(sinew_redis_call *call, redisReply *reply)
{
    if (reply && reply->type == REDIS_REPLY_ERROR) {
        note_error(SINEW_CONTAINER_OF(call, sinew_lease_call, draft)->store, reply);
    }
    freeReplyObject(reply);
}

/* ---- Calls ---- */

static struct iovec number_word(char text[NUMBER_SIZE], uint64_t number)
{
    snprintf(text, NUMBER_SIZE, "%" PRIu64, number);
    return sinew_redis_word(text);
}

static uint64_t milliseconds(double seconds)
{
    return (uint64_t)(seconds * 1000) + 1;
}

/* One for each connection, since the commands of one that was given up may still be running. */
static struct iovec draft_word(const sinew_lease_store *self, char key[KEY_SIZE])
{
    snprintf(key, KEY_SIZE, "sinew:draft:%s:%" PRIu64, self->node, self->redis.connections);
    return sinew_redis_word(key);
}

static void ask(sinew_lease_call *call, const struct iovec *words, size_t count,
                void (*on_reply)(sinew_redis_call *call, redisReply *reply))
{
    call->is_pending = true;
    call->sent_at = sinew_now();
    call->command.on_reply = on_reply;
    sinew_redis_send(&call->store->redis, &call->command, words, count);
}

static void run_with_bulks(sinew_lease_call *call, const char *verb, const sinew_lease_key *key,
                           const char *manner, uint64_t load, struct iovec bulks)
{
    const sinew_lease_store *self = call->store;
    const sinew_cluster_config *config = &self->config->cluster;
    char numbers[4][NUMBER_SIZE], draft[KEY_SIZE], room_time[32];
    snprintf(room_time, sizeof room_time, "%.17g", key->room_time);
    const struct iovec words[] = {
        sinew_redis_word("EVALSHA"),
        sinew_redis_word(self->redis.script_id),
        sinew_redis_word("0"),
        sinew_redis_word(verb),
        sinew_redis_word(self->node),
        sinew_redis_word(config->addresses),
        sinew_redis_word(self->redis.run_id),
        sinew_redis_word(key->id),
        sinew_redis_word(manner),
        number_word(numbers[0], milliseconds(config->lease_seconds)),
        number_word(numbers[1], milliseconds(config->lease_seconds + config->keep_seconds)),
        number_word(numbers[2], key->fence ? key->fence : self->highest_fence),
        number_word(numbers[3], load),
        draft_word(self, draft),
        sinew_redis_word(room_time),
        bulks,
    };
    ask(call, words, SINEW_COUNT(words), on_script_reply);
}

static void run(sinew_lease_call *call, const char *verb, const sinew_lease_key *key,
                const char *manner, uint64_t load)
{
    run_with_bulks(call, verb, key, manner, load, sinew_redis_word(""));
}

void sinew_lease_store_announce(sinew_lease_call *call, bool takes_rooms, uint64_t load)
{
    run(call, "announce", &(sinew_lease_key){""}, takes_rooms ? "open" : "closed", load);
}

void sinew_lease_store_claim(sinew_lease_call *call, const sinew_lease_key *key, bool may_make,
                             sinew_capacity capacity)
{
    static const char *const words[] = {"gladly", "unwillingly", "never"};
    char manner[32];
    snprintf(manner, sizeof manner, "%s %s", may_make ? "make" : "find", words[capacity]);
    run(call, "claim", key, manner, 1);
}

void sinew_lease_store_renew(sinew_lease_call *call, const sinew_lease_key *key,
                             bool is_surely_held)
{
    run(call, "renew", key, is_surely_held ? "sure" : "unsure", 0);
}

void sinew_lease_store_fetch(sinew_lease_call *call, const sinew_lease_key *key)
{
    char name[KEY_SIZE];
    snprintf(name, sizeof name, "sinew:saved:%s", key->id);
    ask(call, (struct iovec[]){sinew_redis_word("GET"), sinew_redis_word(name)}, 2, on_fetched);
}

static void draft(sinew_lease_call *call, const sinew_bytes *saved)
{
    sinew_lease_store *self = call->store;
    char key[KEY_SIZE], life[NUMBER_SIZE];
    const struct iovec words[] = {
        sinew_redis_word("SET"),
        draft_word(self, key),
        {sinew_bytes_front(saved), sinew_bytes_size(saved)},
        sinew_redis_word("PX"),
        number_word(life, milliseconds(self->config->cluster.lease_seconds)),
    };
    call->draft.on_reply = on_drafted;
    sinew_redis_send(&self->redis, &call->draft, words, SINEW_COUNT(words));
}

void sinew_lease_store_save(sinew_lease_call *call, sinew_lease_save save)
{
    sinew_bytes list = {0};
    call->save = save;
    bool is_listed = sinew_bulk_list_print(save.bulks, &list);
    if (is_listed) {
        draft(call, save.saved);
    }
    /* Without a draft it fails, as it must. */
    run_with_bulks(call, "save", save.key, save.leaves ? "leave" : "keep", save.load,
                   list.data ? (struct iovec){list.data, list.end} : sinew_redis_word(""));
    sinew_bytes_free(&list);
}

static void save_with_bulks(sinew_lease_call *call, const char *lacking)
{
    const double sending_seconds = 60;
    sinew_bulks_send(&call->store->redis, &call->bulk_calls, call->save.bulks, lacking,
                     milliseconds(sending_seconds));
    sinew_lease_store_save(call, call->save);
}

void sinew_lease_store_delete(sinew_lease_call *call, const sinew_lease_key *key,
                              sinew_deletion what)
{
    static const char *const manners[] = {"saved", "lease", "both"};
    run(call, "delete", key, manners[what], 0);
}
