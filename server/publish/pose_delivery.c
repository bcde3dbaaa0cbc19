#include "publish/pose_delivery.h"

#include "publish/results.h"
#include "rules/member_rates.h"

/* Poses go in runs, and watchers are looked at again after each. The cost is in microseconds. */
enum { RUN_POSES = 256, RUN_BYTES = 240 << 10, RUN_COST = 2000 };

/* Poses on their way to a group's watchers, or to one of them. */
typedef struct delivery {
    sinew_room *room;
    sinew_watch_group *group;
    sinew_member *only;
    double clock; /* The thread's, when its time was last charged. */
    sinew_results results;
    const sinew_room_character *run[RUN_POSES];
} delivery;

/* ---- Who gets them ---- */

static size_t unsent_poses(const sinew_member *member)
{
    return member->outbox->unsent.costs[SINEW_PACKET_POSES];
}

static bool is_keeping_up(const sinew_member *member)
{
    return member->outbox && !member->watcher.paused && !member->watcher.behind;
}

static bool is_receiver(const delivery *d, const sinew_member *member)
{
    return d->only ? member == d->only : is_keeping_up(member);
}

/* Whether it has to stop even within one step's poses, or one pass of catching up. */
static bool is_over_share(sinew_member *member)
{
    const sinew_room *room = member->room;
    return !sinew_is_authority(member) &&
           (unsent_poses(member) > room->context->limits.player_batch_bytes ||
            sinew_rate_view_debt(member, room->now) > 0);
}

/* Drops those that cannot take more, and returns whether any is left. */
static bool keep_those_with_room(sinew_room *room, const sinew_watch_group *group, bool is_new_step)
{
    bool is_wanted = false;
    for (sinew_member *at = group->watchers; at; at = at->watcher.next) {
        if (is_keeping_up(at) &&
            ((is_new_step && unsent_poses(at) > at->watcher.backlog) || is_over_share(at))) {
            at->watcher.behind = true;
            at->watcher.missed_from = room->steps;
            at->outbox->waker.wake(at->outbox->waker.context);
        }
        is_wanted = is_wanted || is_keeping_up(at);
    }
    return is_wanted;
}

/* The watcher with the most to spare, so that none can spoil a stream that others share. */
static sinew_account *payer_for(const sinew_watch_group *group)
{
    sinew_account *payer = NULL;
    for (const sinew_member *at = group->watchers; at; at = at->watcher.next) {
        if (sinew_is_authority(at)) {
            return NULL;
        }
        payer = !payer || at->account->stream_bytes < payer->stream_bytes ? at->account : payer;
    }
    return payer;
}

/* ---- Runs ---- */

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

static sinew_packet *encode_run(delivery *d, sinew_verdict_list verdicts)
{
    sinew_packet_pool *packets = &d->room->context->packets;
    sinew_codec codec = {&packets->draft};
    Sinew__V1__ServerMessage message = SINEW__V1__SERVER_MESSAGE__INIT;
    SINEW_PUT(&message, fleeting, true);
    sinew_results_reply(&d->results, verdicts.items, verdicts.count, &codec, &message);
    for (size_t i = 0; verdicts.asker && i < verdicts.count && codec.status == SINEW_OK; i++) {
        Sinew__V1__Verdict *verdict = message.results->verdicts[i];
        SINEW_PUT(verdict, member, verdicts.asker->id);
        SINEW_PUT_NONZERO(verdict, by_player, !sinew_is_authority(verdicts.asker));
        SINEW_PUT_NONZERO(verdict, is_query, verdicts.is_query);
    }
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

static void begin_run(delivery *d)
{
    sinew_watch_group *group = d->group;
    bool is_alone = d->only && group->watchers == d->only && !d->only->watcher.next;
    const Sinew__V1__View *view = group->terms->view;
    d->results = sinew_results_for_watchers(d->room, view, &group->streams,
                                            !d->only   ? SINEW_STREAM_DELTA
                                            : is_alone ? SINEW_STREAM_RESTART
                                                       : SINEW_STREAM_CATCH_UP,
                                            view && view->precision > 0 ? payer_for(group) : NULL);
}

static void begin(delivery *d, sinew_room *room, sinew_watch_group *group, sinew_member *only)
{
    d->room = room;
    d->group = group;
    d->only = only;
    d->clock = sinew_room_work_clock(room);
    begin_run(d);
}

/* A run that there is no memory for is lost, as it would be to a slow watcher. */
static void send_run(delivery *d, sinew_verdict_list verdicts)
{
    if (d->results.pose_count == 0 && verdicts.count == 0) {
        return;
    }
    sinew_packet *packet = encode_run(d, verdicts);
    double receivers = 0;
    for (sinew_member *at = d->group->watchers; at; at = at->watcher.next) {
        receivers += is_receiver(d, at);
    }
    double began = d->clock;
    d->clock = sinew_room_work_clock(d->room);
    for (sinew_member *at = d->group->watchers; at; at = at->watcher.next) {
        if (is_receiver(d, at)) {
            sinew_rate_charge_view(at, (d->clock - began) / receivers, d->room->now);
            if (packet) {
                sinew_outbox_put(at->outbox, packet);
            }
        }
    }
    if (!packet) {
        sinew_id_map_free(&d->group->streams);
    }
    sinew_packet_release(packet);
    begin_run(d);
}

/* True if that has filled a run, which has then been sent. */
static bool add(delivery *d, const sinew_room_character *character)
{
    d->run[d->results.pose_count] = character;
    sinew_results_count_pose(&d->results, character->id);
    bool is_full = d->results.pose_count == RUN_POSES || d->results.bytes > RUN_BYTES ||
                   d->results.cost > RUN_COST;
    if (is_full) {
        send_run(d, (sinew_verdict_list){0});
    }
    return is_full;
}

/* ---- Steps ---- */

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
    uint32_t rate = group->terms->rate, most = sinew_rate_of_poses(character);
    rate = rate == 0 || (most != 0 && most < rate) ? most : rate;
    rate = rate < tick_rate ? rate : tick_rate;
    return rate == 0 || character->is_first_step ||
           period_of(character->tick, rate, tick_rate) >
               period_of(character->tick_before, rate, tick_rate);
}

static void deliver_to_group(sinew_room *room, sinew_watch_group *group, const sinew_batch *batch,
                             sinew_verdict_list verdicts)
{
    bool is_wanted = keep_those_with_room(room, group, true);
    delivery d;
    if (is_wanted) {
        begin(&d, room, group, NULL);
    }
    for (size_t i = 0; i < batch->frame_count && is_wanted; i++) {
        const sinew_room_character *character =
            sinew_room_find_character(room, batch->frames[i].character);
        if (character->step == room->steps && sinew_watch_group_covers(group, character->id) &&
            is_due(room, group, character) && add(&d, character)) {
            is_wanted = keep_those_with_room(room, group, false);
        }
    }
    if (is_wanted) {
        send_run(&d, verdicts);
    }
    for (const sinew_member *at = group->watchers; at; at = at->watcher.next) {
        if (at->outbox && at->watcher.behind && !at->watcher.paused) {
            sinew_counter_add(&room->context->counters.dropped_poses, batch->frame_count);
        }
    }
}

void sinew_deliver_step(sinew_room *room, const sinew_batch *batch, sinew_verdict_list verdicts)
{
    bool by_player = verdicts.asker && !sinew_is_authority(verdicts.asker);
    for (sinew_watch_group *group = room->groups; group; group = group->next) {
        bool is_heard = by_player ? group->terms->player_verdicts : group->terms->verdicts;
        if (batch->frame_count > 0 || is_heard) {
            deliver_to_group(room, group, batch, is_heard ? verdicts : (sinew_verdict_list){0});
        }
    }
}

/* ---- Watchers that have missed some ---- */

static bool has_missed(const sinew_watcher *watcher, const sinew_room_character *character)
{
    return watcher->behind && character->step > 0 && character->step >= watcher->missed_from;
}

void sinew_watcher_catch_up(sinew_member *member)
{
    sinew_room *room = member->room;
    sinew_watcher *watcher = &member->watcher;
    if (!watcher->behind || watcher->paused || room->step_job || unsent_poses(member) > 0 ||
        is_over_share(member)) {
        return;
    }
    watcher->pass_began = watcher->catch_up_from == 0 ? room->steps : watcher->pass_began;
    delivery d;
    begin(&d, room, watcher->group, member);
    for (size_t i = 0; i < room->characters.count; i++) {
        const sinew_room_character *character = sinew_room_character_at(room, i);
        if (character->id >= watcher->catch_up_from && has_missed(watcher, character) &&
            sinew_watch_group_covers(watcher->group, character->id) && add(&d, character) &&
            is_over_share(member) && i + 1 < room->characters.count) {
            watcher->catch_up_from = character->id + 1;
            return;
        }
    }
    /* Those that it got early in a pass of several pieces may have moved since. */
    watcher->behind = room->steps > watcher->pass_began;
    watcher->missed_from = watcher->pass_began + 1;
    watcher->catch_up_from = 0;
    send_run(&d, (sinew_verdict_list){0});
}

void sinew_deliver_last_pose(sinew_room *room, const sinew_room_character *character)
{
    for (sinew_member *at = room->members; at && character->step > 0; at = at->next) {
        sinew_watch_group *group = at->watcher.group;
        if (sinew_watch_group_covers(group, character->id) && at->outbox && !at->watcher.paused &&
            unsent_poses(at) <= at->watcher.backlog + room->context->limits.queued_bytes &&
            (has_missed(&at->watcher, character) || !is_due(room, group, character)) &&
            !is_over_share(at)) {
            delivery d;
            begin(&d, room, group, at);
            add(&d, character);
            send_run(&d, (sinew_verdict_list){0});
        }
    }
}
