#include "cluster/lease_store.h"

#include "io/clock.h"
#include "cluster/lease_store_script.h"
#include "support/text.h"

#include <inttypes.h>

enum { NUMBER_SIZE = 24, KEY_SIZE = SINEW_ROOM_ID_SIZE + 16 };

sinew_status sinew_ledger_open(sinew_ledger *self, const sinew_settings *settings, uv_loop_t *loop,
                               void (*on_change)(void *context), void *context, sinew_error *error)
{
    const sinew_cluster_settings *cluster = &settings->cluster;
    *self = (sinew_ledger){settings};
    sinew_redis_def def = {loop,
                           &cluster->redis,
                           cluster->password_file,
                           cluster->authority_file,
                           SINEW_LEDGER_SCRIPT,
                           cluster->lease_seconds / 2,
                           on_change,
                           context};
    sinew_status status = sinew_redis_open(&self->redis, &def, error);
    uint64_t chance[2] = {0};
    if (status == SINEW_OK && uv_random(NULL, NULL, chance, sizeof chance, 0, NULL) != 0) {
        return sinew_fail(error, SINEW_IO, NULL, "cannot start: the system gives no random bytes");
    }
    snprintf(self->node, sizeof self->node, "%016" PRIx64 "%016" PRIx64, chance[0], chance[1]);
    return status;
}

/* ---- Answers ---- */

static void note_error(sinew_ledger *self, const redisReply *reply)
{
    if (strncmp(reply->str, "NOSCRIPT", strlen("NOSCRIPT")) == 0) {
        sinew_redis_drop(&self->redis, "it has forgotten our script");
    } else if (strncmp(reply->str, "READONLY", strlen("READONLY")) == 0) {
        sinew_redis_drop(&self->redis, "it is a replica");
    } else {
        sinew_log(SINEW_LOG_ERROR, "Redis has refused a command: %s", reply->str);
    }
}

static sinew_ruling failure_of(sinew_ledger *self, const redisReply *reply)
{
    bool is_error = reply && reply->type == REDIS_REPLY_ERROR;
    if (is_error) {
        note_error(self, reply);
    }
    return (sinew_ruling){SINEW_RULING_FAILED, .addresses = "",
                          .cause =
                              is_error ? "Redis has refused a command" : "Redis cannot be reached"};
}

static const redisReply *part_of(const redisReply *reply, size_t index, int type)
{
    bool has_it = reply && reply->type == REDIS_REPLY_ARRAY && index < reply->elements &&
                  reply->element[index]->type == type;
    return has_it ? reply->element[index] : NULL;
}

static void rule(sinew_entry *entry, const sinew_ruling *ruling)
{
    sinew_ledger *self = entry->ledger;
    self->highest_fence = ruling->fence > self->highest_fence ? ruling->fence : self->highest_fence;
    entry->is_out = false;
    entry->on_ruling(entry, ruling);
}

static void on_script_reply(sinew_redis_call *call, redisReply *reply)
{
    sinew_entry *entry = SINEW_OWNER(call, sinew_entry, call);
    const redisReply *word = part_of(reply, 0, REDIS_REPLY_STRING);
    const redisReply *fence = part_of(reply, 1, REDIS_REPLY_INTEGER);
    const redisReply *addresses = part_of(reply, 2, REDIS_REPLY_STRING);
    int kind =
        word ? sinew_words_find("done inherited wait elsewhere absent full lost", word->str) : -1;
    sinew_ruling ruling =
        kind < 0 ? failure_of(entry->ledger, reply)
                 : (sinew_ruling){(sinew_ruling_kind)kind, fence ? (uint64_t)fence->integer : 0,
                                  addresses ? addresses->str : ""};
    rule(entry, &ruling);
    freeReplyObject(reply);
}

static void on_fetched(sinew_redis_call *call, redisReply *reply)
{
    sinew_entry *entry = SINEW_OWNER(call, sinew_entry, call);
    if (reply && reply->type == REDIS_REPLY_STRING) {
        rule(entry, &(sinew_ruling){SINEW_RULING_DONE, .addresses = "", .saved = reply});
        return;
    }
    sinew_ruling ruling = reply && reply->type == REDIS_REPLY_NIL
                              ? (sinew_ruling){SINEW_RULING_ABSENT, .addresses = ""}
                              : failure_of(entry->ledger, reply);
    freeReplyObject(reply);
    rule(entry, &ruling);
}

/* If this has failed, so will the script that follows it. */
static void on_drafted(sinew_redis_call *call, redisReply *reply)
{
    if (reply && reply->type == REDIS_REPLY_ERROR) {
        note_error(SINEW_OWNER(call, sinew_entry, draft)->ledger, reply);
    }
    freeReplyObject(reply);
}

/* ---- Questions ---- */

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
static struct iovec draft_word(const sinew_ledger *self, char key[KEY_SIZE])
{
    snprintf(key, KEY_SIZE, "sinew:draft:%s:%" PRIu64, self->node, self->redis.connections);
    return sinew_redis_word(key);
}

static void ask(sinew_entry *entry, const struct iovec *words, size_t count,
                void (*on_reply)(sinew_redis_call *call, redisReply *reply))
{
    entry->is_out = true;
    entry->sent_at = sinew_now();
    entry->call.on_reply = on_reply;
    sinew_redis_send(&entry->ledger->redis, &entry->call, words, count);
}

static void run(sinew_entry *entry, const char *verb, const sinew_deed *deed, const char *manner,
                uint64_t load)
{
    const sinew_ledger *self = entry->ledger;
    const sinew_cluster_settings *settings = &self->settings->cluster;
    char numbers[4][NUMBER_SIZE], draft[KEY_SIZE];
    const struct iovec words[] = {
        sinew_redis_word("EVALSHA"),
        sinew_redis_word(self->redis.script_id),
        sinew_redis_word("0"),
        sinew_redis_word(verb),
        sinew_redis_word(self->node),
        sinew_redis_word(settings->addresses),
        sinew_redis_word(self->redis.run_id),
        sinew_redis_word(deed->id),
        sinew_redis_word(manner),
        number_word(numbers[0], milliseconds(settings->lease_seconds)),
        number_word(numbers[1], milliseconds(settings->lease_seconds + settings->keep_seconds)),
        number_word(numbers[2], deed->fence ? deed->fence : self->highest_fence),
        number_word(numbers[3], load),
        draft_word(self, draft),
    };
    ask(entry, words, SINEW_COUNT(words), on_script_reply);
}

void sinew_ledger_announce(sinew_entry *entry, bool takes_rooms, uint64_t load)
{
    run(entry, "announce", &(sinew_deed){""}, takes_rooms ? "open" : "closed", load);
}

void sinew_ledger_claim(sinew_entry *entry, const sinew_deed *deed, bool may_make, sinew_will will)
{
    static const char *const wills[] = {"gladly", "unwillingly", "never"};
    char manner[32];
    snprintf(manner, sizeof manner, "%s %s", may_make ? "make" : "find", wills[will]);
    run(entry, "claim", deed, manner, 1);
}

void sinew_ledger_renew(sinew_entry *entry, const sinew_deed *deed, bool is_surely_held)
{
    run(entry, "renew", deed, is_surely_held ? "sure" : "unsure", 0);
}

void sinew_ledger_fetch(sinew_entry *entry, const sinew_deed *deed)
{
    char key[KEY_SIZE];
    snprintf(key, sizeof key, "sinew:saved:%s", deed->id);
    ask(entry, (struct iovec[]){sinew_redis_word("GET"), sinew_redis_word(key)}, 2, on_fetched);
}

static void draft(sinew_entry *entry, const sinew_bytes *saved)
{
    sinew_ledger *self = entry->ledger;
    char key[KEY_SIZE], life[NUMBER_SIZE];
    const struct iovec words[] = {
        sinew_redis_word("SET"),
        draft_word(self, key),
        {sinew_bytes_front(saved), sinew_bytes_size(saved)},
        sinew_redis_word("PX"),
        number_word(life, milliseconds(self->settings->cluster.lease_seconds)),
    };
    entry->draft.on_reply = on_drafted;
    sinew_redis_send(&self->redis, &entry->draft, words, SINEW_COUNT(words));
}

void sinew_ledger_save(sinew_entry *entry, const sinew_deed *deed, const sinew_bytes *saved)
{
    draft(entry, saved);
    run(entry, "save", deed, "keep", 0);
}

void sinew_ledger_leave(sinew_entry *entry, const sinew_deed *deed, const sinew_bytes *saved,
                        uint64_t load)
{
    draft(entry, saved);
    run(entry, "save", deed, "leave", load);
}

void sinew_ledger_delete(sinew_entry *entry, const sinew_deed *deed, sinew_deletion what)
{
    static const char *const manners[] = {"saved", "lease", "both"};
    run(entry, "delete", deed, manners[what], 0);
}
