#include "publish/broadcast.h"

#include "publish/definition_news.h"
#include "publish/pose_delivery.h"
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

static void post_to_watchers(const sinew_room *room, sinew_character_id id, sinew_packet *packet)
{
    for (const sinew_watch_group *group = room->groups; group; group = group->next) {
        if (sinew_watch_group_covers(group, id)) {
            for (sinew_member *at = group->watchers; at; at = at->watcher.next) {
                sinew_member_post(at, packet);
            }
        }
    }
}

static size_t broadcast(const sinew_room *room, const sinew_codec *codec, Sinew__V1__News *news)
{
    sinew_packet *packet = sinew_packet_encode_news(&room->context->packets, codec, news);
    post_to_watchers(room, news->character, packet);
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

/* The character keeps it, so that subscribing again and again takes no memory. */
static sinew_packet *newcomer_of(const sinew_room *room, sinew_room_character *character)
{
    if (character->newcomer) {
        return character->newcomer;
    }
    sinew_definition_announce(room, character->profile->rig);
    sinew_definition_announce(room, character->profile);
    Sinew__V1__Newcomer newcomer = SINEW__V1__NEWCOMER__INIT;
    SINEW_PUT(&newcomer, rig, character->profile->rig->id);
    SINEW_PUT(&newcomer, profile, character->profile->id);
    SINEW_PUT(&newcomer, owner, character->owner->id);
    newcomer.metadata = character->metadata;
    newcomer.has_metadata = character->metadata.len > 0;
    Sinew__V1__News news = news_of(SINEW__V1__NEWS__KIND_NEWCOMER, character->id);
    news.newcomer = &newcomer;
    sinew_codec codec = draft_in(room);
    character->newcomer = sinew_packet_encode_news(&room->context->packets, &codec, &news);
    return character->newcomer;
}

void sinew_broadcast_spawn(sinew_room *room, sinew_room_character *character)
{
    if (is_watched(room, character->id)) {
        post_to_watchers(room, character->id, newcomer_of(room, character));
    }
}

static sinew_packet *encode_despawn(const sinew_room *room, const sinew_room_character *character)
{
    sinew_codec codec = draft_in(room);
    Sinew__V1__News news = news_of(SINEW__V1__NEWS__KIND_DESPAWNED, character->id);
    news.despawned = true;
    return sinew_packet_encode_news(&room->context->packets, &codec, &news);
}

void sinew_broadcast_despawn(const sinew_member *author, const sinew_room_character *character)
{
    const sinew_room *room = author->room;
    for (sinew_watch_group *group = room->groups; group; group = group->next) {
        sinew_id_map_remove(&group->streams, character->id);
    }
    sinew_packet *packet = NULL;
    for (sinew_member *at = room->members; at; at = at->next) {
        sinew_id_map_remove(&at->frame_streams, character->id);
        /* One has a decoder to free. The other may still be sending it frames, and one that fails
         * takes its batch with it. */
        bool follows = sinew_id_map_remove(&at->reply_streams, character->id);
        bool made = character->is_bound && at->id == character->maker;
        if (sinew_watch_group_covers(at->watcher.group, character->id) ||
            (at != author && (follows || made))) {
            packet = packet ? packet : encode_despawn(room, character);
            sinew_member_post(at, packet);
        }
    }
    sinew_packet_release(packet);
}

void sinew_broadcast_owner(const sinew_room_character *character, const sinew_member *former)
{
    const sinew_room *room = former->room;
    sinew_codec codec = draft_in(room);
    Sinew__V1__News news = news_of(SINEW__V1__NEWS__KIND_OWNER, character->id);
    news.owner = character->owner->id;
    sinew_packet *packet = sinew_packet_encode_news(&room->context->packets, &codec, &news);
    for (sinew_member *at = room->members; at; at = at->next) {
        if (at == former || at == character->owner ||
            sinew_watch_group_covers(at->watcher.group, character->id)) {
            sinew_member_post(at, packet);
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
    for (size_t i = 0; i < member->room->characters.count; i++) {
        sinew_character_id id = sinew_room_character_at(member->room, i)->id;
        if (sinew_watch_group_covers(group, id) && !sinew_watch_group_covers(old, id)) {
            sinew_member_post(member,
                              newcomer_of(member->room, sinew_room_character_at(member->room, i)));
        }
    }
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
    const sinew_watch_group *old = member->watcher.group;
    size_t unsent = begin_greeting(member);
    if (!old) {
        sinew_definitions_send_announced(member);
        /* It must be in the group to hear of the definitions that it is the first to need. */
        sinew_watch_group_move(member, group);
    }
    send_newcomers(member, old, group);
    end_greeting(member, unsent);
    sinew_watch_group_move(member, group);

    sinew_watcher_configure(member, subscription);
    sinew_subscription_resend_poses(member);
    return SINEW_OK;
}

void sinew_unsubscribe(sinew_member *member)
{
    sinew_watch_group_move(member, NULL);
}

void sinew_subscription_restart(sinew_member *member)
{
    if (member->watcher.group) {
        size_t unsent = begin_greeting(member);
        sinew_definitions_send_announced(member);
        send_newcomers(member, NULL, member->watcher.group);
        end_greeting(member, unsent);
    }
}

void sinew_subscription_resend_poses(sinew_member *member)
{
    member->watcher.behind = member->watcher.group != NULL;
    member->watcher.missed_from = member->watcher.catch_up_from = 0;
    sinew_watcher_catch_up(member);
}

/* ---- What characters do ---- */

size_t sinew_broadcast_event(sinew_room *room, sinew_character_id id, const sinew_event *event,
                             int64_t tick)
{
    if (!sinew_event_rule_for(event)->is_public || !is_watched(room, id)) {
        return 0;
    }
    sinew_codec codec = draft_in(room);
    Sinew__V1__News news = news_of(SINEW__V1__NEWS__KIND_EVENT, id);
    SINEW_PUT(&news, tick, tick);
    news.event = sinew_encode(&codec, &sinew_wire_event, NULL, event);
    return broadcast(room, &codec, &news);
}

size_t sinew_broadcast_notice(sinew_room *room, sinew_character_id id, const sinew_notice *notice)
{
    if (!is_watched(room, id)) {
        return 0;
    }
    sinew_codec codec = draft_in(room);
    Sinew__V1__News news = news_of(SINEW__V1__NEWS__KIND_NOTICE, id);
    news.notice = sinew_encode(&codec, &sinew_wire_notice, NULL, notice);
    return broadcast(room, &codec, &news);
}
