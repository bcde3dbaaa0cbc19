#include "publish/watch_group.h"

#include "publish/results.h"

#include <stdlib.h>
#include <string.h>

/* ---- Finding ---- */

static int compare_ids(const void *a, const void *b)
{
    sinew_character_id x = *(const sinew_character_id *)a, y = *(const sinew_character_id *)b;
    return (x > y) - (x < y);
}

bool sinew_watch_group_covers(const sinew_watch_group *group, sinew_character_id id)
{
    return group && (group->terms->n_characters == 0 ||
                     bsearch(&id, group->terms->characters, group->terms->n_characters, sizeof id,
                             compare_ids));
}

/* Leaves out what each watcher has to itself. */
static sinew_watch_group *make_group(const Sinew__V1__Subscription *subscription,
                                     sinew_allocator allocator)
{
    Sinew__V1__Subscription terms = *subscription;
    terms.has_paused = terms.has_backlog = false;
    size_t size = protobuf_c_message_get_packed_size(&terms.base);
    sinew_arena arena = {allocator};
    sinew_watch_group *group = sinew_arena_allocate(&arena, 1, sizeof *group + size);
    ProtobufCMessage *copy = NULL;
    if (group) {
        group->key = (ProtobufCBinaryData){size, (uint8_t *)(group + 1)};
        sinew_envelope_pack(&terms.base, group->key.data);
        sinew_envelope_unpack(terms.base.descriptor, group->key.data, size, &arena, &copy, NULL);
    }
    if (!copy) {
        sinew_arena_free(&arena);
        return NULL;
    }
    group->terms = (const Sinew__V1__Subscription *)copy;
    group->arena = arena;
    return group;
}

sinew_status sinew_watch_group_find(sinew_room *room, Sinew__V1__Subscription *subscription,
                                    sinew_watch_group **group, sinew_error *error)
{
    size_t count = subscription->n_characters, most = room->context->limits.room_characters;
    if (count > most) {
        return sinew_fail(error, SINEW_LIMIT, "characters",
                          "%zu is over the limit of %zu (room_characters)", count, most);
    }
    sinew_status status = sinew_view_check(subscription->view, error);
    if (status != SINEW_OK) {
        return status;
    }
    if (subscription->view && subscription->view->changed_only) {
        return sinew_fail(error, SINEW_INVALID, "view.changed_only",
                          "is for replies: a watcher has no frames to take the other bones from");
    }
    if (count > 0) {
        qsort(subscription->characters, count, sizeof *subscription->characters, compare_ids);
    }
    sinew_watch_group *made = make_group(subscription, room->context->world.allocator);
    if (!made) {
        return sinew_fail(error, SINEW_NO_MEMORY, NULL, "out of memory for a subscription");
    }
    for (*group = room->groups; *group; *group = (*group)->next) {
        if ((*group)->key.len == made->key.len &&
            memcmp((*group)->key.data, made->key.data, made->key.len) == 0) {
            sinew_arena_free(&made->arena);
            return SINEW_OK;
        }
    }
    made->streams = sinew_pose_streams_open(room);
    made->next = room->groups;
    *group = room->groups = made;
    return SINEW_OK;
}

void sinew_watch_group_move(sinew_member *member, sinew_watch_group *group)
{
    sinew_watch_group *old = member->watcher.group;
    sinew_member_note_change(member);
    if (old) {
        sinew_member **link = &old->watchers;
        while (*link != member) {
            link = &(*link)->watcher.next;
        }
        *link = member->watcher.next;
    }
    member->watcher = (sinew_watcher){group, group ? group->watchers : NULL};
    if (group) {
        group->watchers = member;
    }
    if (old && !old->watchers) {
        sinew_watch_group **link = &member->room->groups;
        while (*link != old) {
            link = &(*link)->next;
        }
        *link = old->next;
        sinew_id_map_free(&old->streams);
        sinew_arena_free(&old->arena);
    }
}

void sinew_watcher_configure(sinew_member *member, const Sinew__V1__Subscription *subscription)
{
    enum { USUAL_BACKLOG = 1 << 20 };
    uint64_t backlog = subscription->backlog ? subscription->backlog : USUAL_BACKLOG;
    size_t most = member->room->context->limits.queued_bytes;
    member->watcher.backlog = backlog < most ? (size_t)backlog : most;
    member->watcher.paused = subscription->paused;
}

/* ---- Sending poses ---- */

/* Poses on their way to a watch group's watchers, or to one of them. They go in runs, since a view
 * of a whole room can be larger than any client would take at once. */
typedef struct delivery {
    sinew_room *room;
    sinew_watch_group *group;
    sinew_member *only;
    sinew_results results;
    const sinew_room_character *run[256];
} delivery;

static bool is_keeping_up(const sinew_member *member)
{
    return member->outbox && !member->watcher.paused && !member->watcher.behind;
}

static void fall_behind(sinew_member *member, uint64_t from)
{
    member->watcher.behind = true;
    member->watcher.missed_from = from;
}

static void add_shared(const sinew_world *world, const sinew_room_character *character,
                       Sinew__V1__Pose *pose, sinew_codec *codec)
{
    sinew_assignment *shared = sinew_codec_allocate(codec, character->shared_count, sizeof *shared);
    size_t count = 0;
    for (size_t i = 0; shared && i < character->shared_count; i++) {
        shared[count].variable = character->shared[i];
        count += sinew_character_get(world, character->id, NULL, character->shared[i],
                                     &shared[count].value, NULL) == SINEW_OK;
    }
    SINEW_PUT_LIST(codec, pose, variables, &sinew_wire_assignment, shared, count);
}

static sinew_packet *encode_run(delivery *d, const sinew_verdict *verdicts, size_t verdict_count)
{
    sinew_packet_pool *packets = &d->room->context->packets;
    sinew_codec codec = {&packets->draft};
    Sinew__V1__ServerMessage message = SINEW__V1__SERVER_MESSAGE__INIT;
    SINEW_PUT(&message, fleeting, true);
    sinew_results_reply(&d->results, verdicts, verdict_count, &codec, &message);
    for (size_t i = 0; i < d->results.pose_count; i++) {
        Sinew__V1__Pose *pose = sinew_results_add_pose(&d->results, d->run[i]->id, &codec);
        if (pose && d->run[i]->shared_count > 0) {
            add_shared(d->room->world, d->run[i], pose, &codec);
        }
    }
    sinew_packet *packet =
        codec.status == SINEW_OK ? sinew_packet_encode(packets, &message, NULL) : NULL;
    sinew_arena_clear(&packets->draft);
    return packet;
}

static void begin(delivery *d, sinew_room *room, sinew_watch_group *group, sinew_member *only)
{
    bool is_alone = only && group->watchers == only && !only->watcher.next;
    d->room = room;
    d->group = group;
    d->only = only;
    d->results = sinew_results_for_watchers(room, group->terms->view, &group->streams,
                                            !only      ? SINEW_STREAM_DELTA
                                            : is_alone ? SINEW_STREAM_RESTART
                                                       : SINEW_STREAM_CATCH_UP);
}

/* A run that there is no memory for is lost, as it would be to a slow watcher. */
static void send_run(delivery *d, const sinew_verdict *verdicts, size_t verdict_count)
{
    if (d->results.pose_count == 0 && verdict_count == 0) {
        return;
    }
    sinew_packet *packet = encode_run(d, verdicts, verdict_count);
    for (sinew_member *at = d->group->watchers; packet && at; at = at->watcher.next) {
        if (d->only ? at == d->only : is_keeping_up(at)) {
            sinew_outbox_put(at->outbox, packet);
        }
    }
    if (!packet) {
        sinew_id_map_free(&d->group->streams);
    }
    sinew_packet_release(packet);
    begin(d, d->room, d->group, d->only);
}

static void add(delivery *d, const sinew_room_character *character)
{
    if (d->results.pose_count == SINEW_COUNT(d->run) ||
        d->results.bytes > d->room->context->limits.message_bytes) {
        send_run(d, NULL, 0);
    }
    d->run[d->results.pose_count] = character;
    sinew_results_count_pose(&d->results, character->id);
}

static int64_t period_of(int64_t tick, uint32_t rate, uint32_t tick_rate)
{
    int64_t scaled = tick * rate;
    return scaled / tick_rate - (scaled % tick_rate < 0);
}

/* It goes by the character's ticks alone, so that all who watch at one rate can share its poses. */
static bool is_due(const sinew_room *room, const sinew_watch_group *group,
                   const sinew_room_character *character)
{
    uint32_t tick_rate = sinew_world_tick_rate(room->world);
    uint32_t rate = group->terms->rate < tick_rate ? group->terms->rate : tick_rate;
    return rate == 0 || character->is_first_step ||
           period_of(character->tick, rate, tick_rate) >
               period_of(character->tick_before, rate, tick_rate);
}

void sinew_watch_group_step(sinew_room *room, sinew_watch_group *group, const sinew_batch *batch,
                            const sinew_verdict *verdicts, size_t verdict_count)
{
    bool is_wanted = false;
    for (sinew_member *at = group->watchers; at; at = at->watcher.next) {
        if (is_keeping_up(at) &&
            at->outbox->unsent.costs[SINEW_PACKET_POSES] > at->watcher.backlog) {
            fall_behind(at, room->steps);
        }
        is_wanted = is_wanted || is_keeping_up(at);
        if (at->outbox && at->watcher.behind && !at->watcher.paused) {
            sinew_counter_add(&room->context->counters.dropped_poses, batch->frame_count);
        }
    }
    if (!is_wanted) {
        return;
    }
    delivery d;
    begin(&d, room, group, NULL);
    for (size_t i = 0; i < batch->frame_count; i++) {
        const sinew_room_character *character =
            sinew_room_find_character(room, batch->frames[i].character);
        if (sinew_watch_group_covers(group, character->id) && is_due(room, group, character)) {
            add(&d, character);
        }
    }
    send_run(&d, verdicts, group->terms->verdicts ? verdict_count : 0);
}

static bool has_missed(const sinew_watcher *watcher, const sinew_room_character *character)
{
    return watcher->behind && character->step > 0 && character->step >= watcher->missed_from;
}

void sinew_watcher_catch_up(sinew_member *member)
{
    sinew_watcher *watcher = &member->watcher;
    if (!watcher->behind || watcher->paused || member->room->step_job ||
        member->outbox->unsent.costs[SINEW_PACKET_POSES] > 0) {
        return;
    }
    delivery d;
    begin(&d, member->room, watcher->group, member);
    for (size_t i = 0; i < member->room->characters.count; i++) {
        const sinew_room_character *character = sinew_room_character_at(member->room, i);
        if (has_missed(watcher, character) &&
            sinew_watch_group_covers(watcher->group, character->id)) {
            add(&d, character);
        }
    }
    watcher->behind = false;
    send_run(&d, NULL, 0);
}

void sinew_watch_group_last_pose(sinew_room *room, sinew_watch_group *group,
                                 const sinew_room_character *character)
{
    if (character->step == 0 || !sinew_watch_group_covers(group, character->id)) {
        return;
    }
    for (sinew_member *at = group->watchers; at; at = at->watcher.next) {
        bool has_room = at->outbox && at->outbox->unsent.costs[SINEW_PACKET_POSES] <=
                                          at->watcher.backlog + room->context->limits.queued_bytes;
        if (has_room && !at->watcher.paused &&
            (has_missed(&at->watcher, character) || !is_due(room, group, character))) {
            delivery d;
            begin(&d, room, group, at);
            add(&d, character);
            send_run(&d, NULL, 0);
        }
    }
}
