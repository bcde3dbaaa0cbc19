#include "publish/broadcast.h"

#include "publish/definition_news.h"
#include "publish/level_news.h"
#include "publish/newcomer.h"
#include "publish/pose_delivery.h"
#include "publish/pose_selection.h"
#include "room/event_rules.h"

static sinew_codec draft_in(const sinew_room *room)
{
    return (sinew_codec){&room->context->packets.draft};
}

static bool is_watched(const sinew_room *room, sinew_character_id id)
{
    const sinew_watch_group *group = room->groups;
    while (group && !sinew_watch_group_covers(group, id)) {
        group = group->next;
    }
    return group != NULL;
}

static size_t broadcast(const sinew_room *room, const sinew_room_character *character,
                        const sinew_codec *codec, Sinew__V1__News *news)
{
    sinew_packet *packet = sinew_packet_encode_news(&room->context->packets, codec, news);
    for (const sinew_watch_group *group = room->groups; group; group = group->next) {
        bool is_covered = sinew_watch_group_covers(group, character->id);
        for (sinew_member *at = group->watchers; is_covered && at; at = at->watcher.next) {
            if (sinew_sees(at, character)) {
                sinew_member_tell(at, packet);
            }
        }
    }
    size_t bytes = packet ? sinew_bytes_size(&packet->bytes) : 0;
    sinew_packet_release(packet);
    return bytes;
}

static Sinew__V1__News news_of(Sinew__V1__News__KindCase kind, sinew_character_id id)
{
    Sinew__V1__News news = SINEW__V1__NEWS__INIT;
    news.kind_case = kind;
    SINEW_PUT_NONZERO(&news, character, id);
    return news;
}

/* ---- Spawns and despawns ---- */

static void introduce(sinew_member *member, sinew_room_character *character)
{
    sinew_definition_send(member, character->profile->rig);
    sinew_definition_send(member, character->profile);
    sinew_member_tell(member, sinew_newcomer_packet(member->room, character));
    sinew_selection_add(member, character);
}

void sinew_broadcast_spawn(sinew_room *room, sinew_room_character *character)
{
    for (sinew_member *at = room->members; at; at = at->next) {
        if (sinew_sees(at, character)) {
            sinew_broadcast_visibility(at, character);
        }
    }
}

static sinew_packet *encode_despawn(const sinew_room *room, const sinew_room_character *character)
{
    sinew_codec codec = draft_in(room);
    Sinew__V1__News news = news_of(SINEW__V1__NEWS__KIND_DESPAWNED, character->id);
    news.despawned = true;
    return sinew_packet_encode_news(&room->context->packets, &codec, &news);
}

/* Tells a member that has seen a character that it has gone. The packet is made if need be. */
static void withdraw(sinew_member *member, const sinew_room_character *character, bool knows,
                     sinew_packet **packet)
{
    sinew_selection_remove(member, character);
    sinew_id_map_remove(&member->frame_streams, character->id);
    /* One has a decoder to free. The other may still be sending it frames, and one that fails
     * takes its batch with it. */
    bool follows = sinew_id_map_remove(&member->reply_streams, character->id);
    bool made = character->is_bound && member->id == character->maker;
    if (sinew_watch_group_covers(member->watcher.group, character->id) ||
        (!knows && (follows || made))) {
        *packet = *packet ? *packet : encode_despawn(member->room, character);
        sinew_member_tell(member, *packet);
    }
}

void sinew_broadcast_despawn(const sinew_member *author, const sinew_room_character *character)
{
    const sinew_room *room = author->room;
    for (sinew_watch_group *group = room->groups; group; group = group->next) {
        sinew_id_map_remove(&group->streams, character->id);
    }
    sinew_packet *packet = NULL;
    for (sinew_member *at = room->members; at; at = at->next) {
        if (sinew_sees(at, character)) {
            withdraw(at, character, at == author, &packet);
        }
    }
    sinew_packet_release(packet);
}

void sinew_broadcast_visibility(sinew_member *member, sinew_room_character *character)
{
    if (!sinew_sees(member, character)) {
        sinew_packet *packet = NULL;
        withdraw(member, character, false, &packet);
        sinew_packet_release(packet);
        return;
    }
    if (member->hidden) {
        sinew_visibility_note_reveal(member, character);
    }
    if (sinew_watches(member, character)) {
        introduce(member, character);
    }
}

void sinew_broadcast_owner(sinew_room_character *character, const sinew_member *former)
{
    const sinew_room *room = former->room;
    sinew_codec codec = draft_in(room);
    Sinew__V1__News news = news_of(SINEW__V1__NEWS__KIND_OWNER, character->id);
    news.owner = character->owner->id;
    sinew_packet *packet = sinew_packet_encode_news(&room->context->packets, &codec, &news);
    for (sinew_member *at = room->members; at; at = at->next) {
        bool saw = !sinew_hides(at->hidden, at->hiding_key, character->id, former);
        bool sees = sinew_sees(at, character);
        if (sees && !saw) {
            sinew_broadcast_visibility(at, character);
        }
        if (at == former || at == character->owner || sinew_watches(at, character)) {
            sinew_member_post(at, packet);
        }
        if (saw && !sees) {
            sinew_broadcast_visibility(at, character);
        }
    }
    sinew_packet_release(packet);
}

/* ---- Subscriptions ---- */

/* However much a room holds, telling a watcher of it once is no cause to send the watcher away. */
static size_t begin_greeting(const sinew_member *member)
{
    size_t unsent = member->outbox->unsent.costs[SINEW_PACKET_NEWS];
    if (unsent <= member->room->context->limits.news_bytes) {
        member->outbox->greeting_bytes = SIZE_MAX;
    }
    return unsent;
}

static void end_greeting(const sinew_member *member, size_t unsent_before)
{
    if (member->outbox->greeting_bytes == SIZE_MAX) {
        member->outbox->greeting_bytes =
            member->outbox->unsent.costs[SINEW_PACKET_NEWS] - unsent_before;
    }
}

static void send_newcomers(sinew_member *member, const sinew_watch_group *old,
                           const sinew_watch_group *group)
{
    sinew_selection_close(member);
    size_t unsent = begin_greeting(member);
    if (!old || (old->terms->no_meshes && !group->terms->no_meshes)) {
        sinew_level_send(member, !group->terms->no_meshes);
    }
    for (size_t i = 0; i < member->room->characters.count; i++) {
        sinew_room_character *character = sinew_room_character_at(member->room, i);
        if (sinew_watch_group_covers(group, character->id) &&
            !sinew_watch_group_covers(old, character->id) && sinew_sees(member, character)) {
            introduce(member, character);
        }
    }
    end_greeting(member, unsent);
}

sinew_status sinew_subscribe(sinew_member *member, Sinew__V1__Subscription *subscription,
                             sinew_error *error)
{
    sinew_room *room = member->room;
    sinew_watch_group *group;
    sinew_status status = sinew_watch_group_find(room, subscription, &group, error);
    if (status != SINEW_OK) {
        return status;
    }
    send_newcomers(member, member->watcher.group, group);
    sinew_watch_group_move(member, group);
    sinew_watcher_configure(member, subscription);
    sinew_subscription_resend_poses(member);
    return SINEW_OK;
}

sinew_status sinew_subscription_set_budget(sinew_member *member, const Sinew__V1__Budget *budget,
                                           sinew_error *error)
{
    if (!member->watcher.group) {
        return sinew_fail(error, SINEW_INVALID, "budget", "needs a subscription");
    }
    sinew_watch_budget read;
    sinew_status status =
        sinew_budget_read(budget, member->watcher.group->terms->view, &read, error);
    if (status == SINEW_OK) {
        member->watcher.budget = read;
        sinew_selection_update(member);
        sinew_room_ask_for_save(member->room);
    }
    return status;
}

void sinew_unsubscribe(sinew_member *member)
{
    sinew_watch_group_move(member, NULL);
}

void sinew_subscription_restart(sinew_member *member)
{
    if (member->watcher.group) {
        send_newcomers(member, NULL, member->watcher.group);
    }
}

void sinew_subscription_resend_poses(sinew_member *member)
{
    member->watcher.behind = member->watcher.group != NULL;
    member->watcher.missed_from = member->watcher.catch_up_from = 0;
    sinew_selection_close(member);
    sinew_selection_update(member);
    sinew_watcher_catch_up(member);
    sinew_subscription_send_due(member);
}

void sinew_subscription_send_due(sinew_member *member)
{
    if (member->watcher.selection) {
        sinew_watcher_begin_charging(member->room);
        if (sinew_selection_send(member)) {
            sinew_room_want_write(member->room);
        }
    }
}

/* ---- What characters do ---- */

size_t sinew_broadcast_event(sinew_room *room, const sinew_room_character *character,
                             const sinew_event *event, int64_t tick)
{
    if (!sinew_event_rule_for(event)->is_public || !is_watched(room, character->id)) {
        return 0;
    }
    sinew_codec codec = draft_in(room);
    Sinew__V1__News news = news_of(SINEW__V1__NEWS__KIND_EVENT, character->id);
    SINEW_PUT(&news, tick, tick);
    news.event = sinew_encode(&codec, &sinew_wire_event, NULL, event);
    return broadcast(room, character, &codec, &news);
}

size_t sinew_broadcast_notice(sinew_room *room, const sinew_room_character *character,
                              const sinew_notice *notice)
{
    if (!is_watched(room, character->id)) {
        return 0;
    }
    sinew_codec codec = draft_in(room);
    Sinew__V1__News news = news_of(SINEW__V1__NEWS__KIND_NOTICE, character->id);
    news.notice = sinew_encode(&codec, &sinew_wire_notice, NULL, notice);
    return broadcast(room, character, &codec, &news);
}
