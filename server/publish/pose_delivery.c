#include "publish/pose_delivery.h"

#include "publish/pose_selection.h"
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

static bool shares_packets(const sinew_member *member)
{
    return !member->watcher.selection && !member->hidden;
}

static bool is_keeping_up(const sinew_member *member)
{
    return member->outbox && !member->watcher.paused && !member->watcher.behind &&
           shares_packets(member);
}

static bool is_receiver(const delivery *d, const sinew_member *member)
{
    return d->only ? member == d->only : is_keeping_up(member);
}

/* Drops those that cannot take more, and returns whether any is left. */
static bool keep_those_with_room(sinew_room *room, const sinew_watch_group *group, bool is_new_step)
{
    bool is_wanted = false;
    for (sinew_member *at = group->watchers; at; at = at->watcher.next) {
        if (is_keeping_up(at) && ((is_new_step && unsent_poses(at) > at->watcher.backlog) ||
                                  sinew_watcher_is_over_share(at))) {
            at->watcher.behind = true;
            at->watcher.missed_from = room->first_moved ? room->first_moved->step : room->steps;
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

static void name_asker(sinew_verdict_list verdicts, const Sinew__V1__ServerMessage *message,
                       const sinew_codec *codec)
{
    for (size_t i = 0; verdicts.asker && i < verdicts.count && codec->status == SINEW_OK; i++) {
        Sinew__V1__Verdict *verdict = message->results->verdicts[i];
        SINEW_PUT(verdict, member, verdicts.asker->id);
        SINEW_PUT_NONZERO(verdict, by_player, !sinew_is_authority(verdicts.asker));
        SINEW_PUT_NONZERO(verdict, is_query, verdicts.is_query);
    }
}

static sinew_packet *encode_run(delivery *d, sinew_verdict_list verdicts)
{
    sinew_packet_pool *packets = &d->room->context->packets;
    sinew_codec codec = {&packets->draft};
    Sinew__V1__ServerMessage message = SINEW__V1__SERVER_MESSAGE__INIT;
    SINEW_PUT(&message, fleeting, true);
    sinew_results_reply(&d->results, verdicts.items, verdicts.count, &codec, &message);
    name_asker(verdicts, &message, &codec);
    for (size_t i = 0; i < d->results.pose_count; i++) {
        sinew_pose_add_shared(d->room->world, d->run[i], d->only,
                              sinew_results_add_pose(&d->results, d->run[i]->id, &codec), &codec);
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
                at->watcher.news_bytes += (double)sinew_bytes_size(&packet->bytes);
                sinew_outbox_hold(at->outbox, packet);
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

static bool is_due(const sinew_room *room, const sinew_watch_group *group,
                   const sinew_room_character *character)
{
    return character->is_first_step ||
           sinew_watch_group_is_due(room, group, character, character->tick_before);
}

static void deliver_to_group(sinew_room *room, sinew_watch_group *group,
                             sinew_verdict_list verdicts)
{
    bool is_wanted = keep_those_with_room(room, group, true);
    delivery d;
    if (is_wanted) {
        begin(&d, room, group, NULL);
    }
    size_t count = 0;
    for (const sinew_room_character *at = room->first_moved; at; at = at->next_moved, count++) {
        if (is_wanted && sinew_watch_group_covers(group, at->id) && is_due(room, group, at) &&
            add(&d, at)) {
            is_wanted = keep_those_with_room(room, group, false);
        }
    }
    if (is_wanted) {
        send_run(&d, verdicts);
    }
    for (const sinew_member *at = group->watchers; at; at = at->watcher.next) {
        if (at->outbox && at->watcher.behind && !at->watcher.paused) {
            sinew_counter_add(&room->context->counters.dropped_poses, count);
        }
    }
}

/* For a watcher that does not share its group's packets. */
static void deliver_verdicts(sinew_member *member, sinew_verdict_list verdicts)
{
    if (!member->outbox || member->watcher.paused ||
        unsent_poses(member) > member->watcher.backlog || sinew_watcher_is_over_share(member)) {
        return;
    }
    delivery d;
    begin(&d, member->room, member->watcher.group, member);
    sinew_codec codec = {&member->room->context->packets.draft};
    sinew_verdict *seen = sinew_codec_allocate(&codec, verdicts.count, sizeof *seen);
    for (size_t i = 0; seen && i < verdicts.count; i++) {
        seen[i] = sinew_visibility_filter(member, &verdicts.queries[i], verdicts.items[i], &codec);
    }
    verdicts.items = seen;
    if (codec.status == SINEW_OK) {
        send_run(&d, verdicts);
    }
    sinew_arena_clear(codec.arena);
}

void sinew_note_new_pose(sinew_room *room, sinew_room_character *character)
{
    /* Less is a still character's noise. */
    const double least_move = 0.001;
    sinew_point from = character->position;
    sinew_point to = character->position = sinew_room_character_locate(room->world, character->id);
    character->stepped_at = sinew_room_budget_clock(room);
    character->pose_rate = sinew_rate_of_poses(character);
    if (fabs(to.x - from.x) + fabs(to.y - from.y) + fabs(to.z - from.z) > least_move) {
        character->moved_at = character->stepped_at;
    }
    if (room->groups && !character->has_moved) {
        character->has_moved = true;
        character->next_moved = NULL;
        *(room->first_moved ? &room->last_moved->next_moved : &room->first_moved) = character;
        room->last_moved = character;
    }
}

void sinew_deliver_moved(sinew_room *room, sinew_verdict_list verdicts)
{
    if (!room->first_moved && verdicts.count == 0) {
        return;
    }
    bool by_player = verdicts.asker && !sinew_is_authority(verdicts.asker);
    for (sinew_watch_group *group = room->groups; group; group = group->next) {
        bool is_heard = verdicts.count > 0 &&
                        (by_player ? group->terms->player_verdicts : group->terms->verdicts);
        if (room->first_moved || is_heard) {
            deliver_to_group(room, group, is_heard ? verdicts : (sinew_verdict_list){0});
        }
        for (sinew_member *at = group->watchers; is_heard && at; at = at->watcher.next) {
            if (!shares_packets(at)) {
                deliver_verdicts(at, verdicts);
            }
        }
    }
    for (; room->first_moved; room->first_moved = room->first_moved->next_moved) {
        room->first_moved->has_moved = false;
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
    if (!watcher->behind || !shares_packets(member) || watcher->paused || room->step_job ||
        unsent_poses(member) > 0 || sinew_watcher_is_over_share(member)) {
        return;
    }
    sinew_deliver_moved(room, (sinew_verdict_list){0});
    watcher->pass_began = watcher->catch_up_from == 0 ? room->steps : watcher->pass_began;
    delivery d;
    begin(&d, room, watcher->group, member);
    for (size_t i = 0; i < room->characters.count; i++) {
        const sinew_room_character *character = sinew_room_character_at(room, i);
        if (character->id >= watcher->catch_up_from && has_missed(watcher, character) &&
            sinew_watch_group_covers(watcher->group, character->id) && add(&d, character) &&
            sinew_watcher_is_over_share(member) && i + 1 < room->characters.count) {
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
    sinew_deliver_moved(room, (sinew_verdict_list){0});
    for (sinew_member *at = room->members; at && character->step > 0; at = at->next) {
        sinew_watch_group *group = at->watcher.group;
        if (!sinew_watches(at, character) || !at->outbox || at->watcher.paused ||
            unsent_poses(at) > at->watcher.backlog + room->context->limits.queued_bytes ||
            sinew_watcher_is_over_share(at)) {
            continue;
        }
        if (!shares_packets(at)) {
            sinew_selection_send_last(at, character);
        } else if (has_missed(&at->watcher, character) || !is_due(room, group, character)) {
            delivery d;
            begin(&d, room, group, at);
            add(&d, character);
            send_run(&d, (sinew_verdict_list){0});
        }
    }
}
