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

bool sinew_feed_covers(const sinew_feed *feed, sinew_character_id character)
{
    return feed && (feed->terms->n_characters == 0 ||
                    bsearch(&character, feed->terms->characters, feed->terms->n_characters,
                            sizeof character, compare_ids));
}

/* Leaves out what each watcher has to itself. */
static sinew_feed *make_feed(const Sinew__V1__Subscription *subscription, sinew_allocator allocator)
{
    Sinew__V1__Subscription terms = *subscription;
    terms.has_paused = terms.has_backlog = false;
    size_t size = protobuf_c_message_get_packed_size(&terms.base);
    sinew_arena arena = {allocator};
    sinew_feed *feed = sinew_arena_allocate(&arena, 1, sizeof *feed + size);
    ProtobufCMessage *copy = NULL;
    if (feed) {
        feed->key = (ProtobufCBinaryData){size, (uint8_t *)(feed + 1)};
        sinew_envelope_pack(&terms.base, feed->key.data);
        sinew_envelope_unpack(terms.base.descriptor, feed->key.data, size, &arena, &copy, NULL);
    }
    if (!copy) {
        sinew_arena_free(&arena);
        return NULL;
    }
    feed->terms = (const Sinew__V1__Subscription *)copy;
    feed->arena = arena;
    return feed;
}

sinew_status sinew_feed_find(sinew_room *room, Sinew__V1__Subscription *subscription,
                             sinew_feed **feed, sinew_error *error)
{
    size_t count = subscription->n_characters, most = room->house->limits.room_characters;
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
    sinew_feed *made = make_feed(subscription, room->house->world.allocator);
    if (!made) {
        return sinew_fail(error, SINEW_NO_MEMORY, NULL, "out of memory for a subscription");
    }
    for (*feed = room->feeds; *feed; *feed = (*feed)->next) {
        if ((*feed)->key.len == made->key.len &&
            memcmp((*feed)->key.data, made->key.data, made->key.len) == 0) {
            sinew_arena_free(&made->arena);
            return SINEW_OK;
        }
    }
    made->tracks = sinew_tracks_out(room);
    made->next = room->feeds;
    *feed = room->feeds = made;
    return SINEW_OK;
}

void sinew_feed_seat(sinew_member *member, sinew_feed *feed)
{
    sinew_feed *old = member->seat.feed;
    sinew_room_note_change(member->room);
    if (old) {
        sinew_member **link = &old->watchers;
        while (*link != member) {
            link = &(*link)->seat.next;
        }
        *link = member->seat.next;
    }
    member->seat = (sinew_seat){feed, feed ? feed->watchers : NULL};
    if (feed) {
        feed->watchers = member;
    }
    if (old && !old->watchers) {
        sinew_feed **link = &member->room->feeds;
        while (*link != old) {
            link = &(*link)->next;
        }
        *link = old->next;
        sinew_id_map_free(&old->tracks);
        sinew_arena_free(&old->arena);
    }
}

void sinew_feed_set_pace(sinew_member *member, const Sinew__V1__Subscription *subscription)
{
    enum { USUAL_BACKLOG = 1 << 20 };
    uint64_t backlog = subscription->backlog ? subscription->backlog : USUAL_BACKLOG;
    size_t most = member->room->house->limits.queued_bytes;
    member->seat.backlog = backlog < most ? (size_t)backlog : most;
    member->seat.paused = subscription->paused;
}

/* ---- Sending poses ---- */

/* Poses on their way to a feed's watchers, or to one of them. They go in runs, since a view of a
 * whole room can be larger than any client would take at once. */
typedef struct delivery {
    sinew_room *room;
    sinew_feed *feed;
    sinew_member *only;
    sinew_results results;
    const sinew_actor *run[256];
} delivery;

static bool is_keeping_up(const sinew_member *member)
{
    return member->mailbox && !member->seat.paused && !member->seat.behind;
}

static void fall_behind(sinew_member *member, uint64_t from)
{
    member->seat.behind = true;
    member->seat.missed_from = from;
}

static void add_shared(const sinew_world *world, const sinew_actor *actor, Sinew__V1__Pose *pose,
                       sinew_codec *codec)
{
    sinew_assignment *shared = sinew_codec_allocate(codec, actor->shared_count, sizeof *shared);
    size_t count = 0;
    for (size_t i = 0; shared && i < actor->shared_count; i++) {
        shared[count].variable = actor->shared[i];
        count += sinew_character_get(world, actor->id, NULL, actor->shared[i], &shared[count].value,
                                     NULL) == SINEW_OK;
    }
    SINEW_PUT_LIST(codec, pose, variables, &sinew_wire_assignment, shared, count);
}

static sinew_packet *print_run(delivery *d, const sinew_verdict *verdicts, size_t verdict_count)
{
    sinew_press *press = &d->room->house->press;
    sinew_codec codec = {&press->draft};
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
        codec.status == SINEW_OK ? sinew_press_print(press, &message, NULL) : NULL;
    sinew_arena_clear(&press->draft);
    return packet;
}

static void begin(delivery *d, sinew_room *room, sinew_feed *feed, sinew_member *only)
{
    bool is_alone = only && feed->watchers == only && !only->seat.next;
    d->room = room;
    d->feed = feed;
    d->only = only;
    d->results = sinew_results_for_watchers(room, feed->terms->view, &feed->tracks,
                                            !only      ? SINEW_REACH_ALL
                                            : is_alone ? SINEW_REACH_AFRESH
                                                       : SINEW_REACH_ONE);
}

/* A run that there is no memory for is lost, as it would be to a slow watcher. */
static void send_run(delivery *d, const sinew_verdict *verdicts, size_t verdict_count)
{
    if (d->results.pose_count == 0 && verdict_count == 0) {
        return;
    }
    sinew_packet *packet = print_run(d, verdicts, verdict_count);
    for (sinew_member *at = d->feed->watchers; packet && at; at = at->seat.next) {
        if (d->only ? at == d->only : is_keeping_up(at)) {
            sinew_mailbox_put(at->mailbox, packet);
        }
    }
    if (!packet) {
        sinew_id_map_free(&d->feed->tracks);
    }
    sinew_packet_drop(packet);
    begin(d, d->room, d->feed, d->only);
}

static void add(delivery *d, const sinew_actor *actor)
{
    if (d->results.pose_count == SINEW_COUNT(d->run) ||
        d->results.bytes > d->room->house->limits.message_bytes) {
        send_run(d, NULL, 0);
    }
    d->run[d->results.pose_count] = actor;
    sinew_results_count_pose(&d->results, actor->id);
}

static int64_t period_of(int64_t tick, uint32_t rate, uint32_t tick_rate)
{
    int64_t scaled = tick * rate;
    return scaled / tick_rate - (scaled % tick_rate < 0);
}

/* It goes by the character's ticks alone, so that all who watch at one rate can share its poses. */
static bool is_due(const sinew_room *room, const sinew_feed *feed, const sinew_actor *actor)
{
    uint32_t tick_rate = sinew_world_tick_rate(room->world);
    uint32_t rate = feed->terms->rate < tick_rate ? feed->terms->rate : tick_rate;
    return rate == 0 || actor->is_first_step ||
           period_of(actor->tick, rate, tick_rate) > period_of(actor->tick_before, rate, tick_rate);
}

void sinew_feed_step(sinew_room *room, sinew_feed *feed, const sinew_batch *batch,
                     const sinew_verdict *verdicts, size_t verdict_count)
{
    bool is_wanted = false;
    for (sinew_member *at = feed->watchers; at; at = at->seat.next) {
        if (is_keeping_up(at) && at->mailbox->unsent.costs[SINEW_PACKET_POSES] > at->seat.backlog) {
            fall_behind(at, room->steps);
        }
        is_wanted = is_wanted || is_keeping_up(at);
        if (at->mailbox && at->seat.behind && !at->seat.paused) {
            sinew_meter_add(&room->house->meters.dropped_poses, batch->frame_count);
        }
    }
    if (!is_wanted) {
        return;
    }
    delivery d;
    begin(&d, room, feed, NULL);
    for (size_t i = 0; i < batch->frame_count; i++) {
        const sinew_actor *actor = sinew_cast_find(&room->cast, batch->frames[i].character);
        if (sinew_feed_covers(feed, actor->id) && is_due(room, feed, actor)) {
            add(&d, actor);
        }
    }
    send_run(&d, verdicts, feed->terms->verdicts ? verdict_count : 0);
}

static bool has_missed(const sinew_seat *seat, const sinew_actor *actor)
{
    return seat->behind && actor->step > 0 && actor->step >= seat->missed_from;
}

void sinew_feed_catch_up(sinew_member *member)
{
    sinew_seat *seat = &member->seat;
    if (!seat->behind || seat->paused || member->room->stride ||
        member->mailbox->unsent.costs[SINEW_PACKET_POSES] > 0) {
        return;
    }
    const sinew_cast *cast = &member->room->cast;
    delivery d;
    begin(&d, member->room, seat->feed, member);
    for (size_t i = 0; i < cast->count; i++) {
        const sinew_actor *actor = cast->actors[i];
        if (has_missed(seat, actor) && sinew_feed_covers(seat->feed, actor->id)) {
            add(&d, actor);
        }
    }
    seat->behind = false;
    send_run(&d, NULL, 0);
}

void sinew_feed_farewell(sinew_room *room, sinew_feed *feed, const sinew_actor *actor)
{
    if (actor->step == 0 || !sinew_feed_covers(feed, actor->id)) {
        return;
    }
    for (sinew_member *at = feed->watchers; at; at = at->seat.next) {
        bool has_room = at->mailbox && at->mailbox->unsent.costs[SINEW_PACKET_POSES] <=
                                           at->seat.backlog + room->house->limits.queued_bytes;
        if (has_room && !at->seat.paused &&
            (has_missed(&at->seat, actor) || !is_due(room, feed, actor))) {
            delivery d;
            begin(&d, room, feed, at);
            add(&d, actor);
            send_run(&d, NULL, 0);
        }
    }
}
