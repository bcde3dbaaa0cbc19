#include "publish/broadcast.h"

#include "publish/watch_group.h"

enum { ANY_CHARACTER = 0 };

static sinew_codec draft_in(const sinew_room *room)
{
    return (sinew_codec){&room->house->press.draft};
}

static bool is_watched(const sinew_room *room, sinew_character_id character)
{
    const sinew_feed *feed = room->feeds;
    while (feed && !sinew_feed_covers(feed, character)) {
        feed = feed->next;
    }
    return feed != NULL;
}

static void post_to_watchers(const sinew_room *room, sinew_character_id character,
                             sinew_packet *packet)
{
    for (const sinew_feed *feed = room->feeds; feed; feed = feed->next) {
        if (character == ANY_CHARACTER || sinew_feed_covers(feed, character)) {
            for (sinew_member *at = feed->watchers; at; at = at->seat.next) {
                sinew_member_post(at, packet);
            }
        }
    }
}

static void broadcast(const sinew_room *room, const sinew_codec *codec, Sinew__V1__News *news)
{
    sinew_packet *packet = sinew_press_news(&room->house->press, codec, news);
    post_to_watchers(room, news->character, packet);
    sinew_packet_drop(packet);
}

static Sinew__V1__News news_of(Sinew__V1__News__KindCase kind, sinew_character_id character)
{
    Sinew__V1__News news = SINEW__V1__NEWS__INIT;
    news.kind_case = kind;
    SINEW_PUT_NONZERO(&news, character, character);
    return news;
}

/* ---- Definitions and newcomers ---- */

/* Every watcher has every definition that any of them has needed, so none keeps a list. */
void sinew_audience_announce(const sinew_room *room, sinew_definition *definition)
{
    if (definition->news) {
        return;
    }
    sinew_codec codec = draft_in(room);
    const Sinew__V1__Command *put = sinew_definition_put(definition, &codec);
    Sinew__V1__Definition message = SINEW__V1__DEFINITION__INIT;
    SINEW_PUT(&message, id, definition->id);
    if (put && definition->kind == SINEW_COMMAND_PUT_RIG) {
        message.kind_case = SINEW__V1__DEFINITION__KIND_RIG;
        message.rig = put->put_rig;
    } else if (put) {
        message.kind_case = SINEW__V1__DEFINITION__KIND_PROFILE;
        message.profile = put->put_profile;
    }
    Sinew__V1__News news = news_of(SINEW__V1__NEWS__KIND_DEFINITION, ANY_CHARACTER);
    news.definition = &message;
    definition->news = sinew_press_news(&room->house->press, &codec, &news);
    post_to_watchers(room, ANY_CHARACTER, definition->news);
}

static sinew_packet *introduce(const sinew_room *room, const sinew_actor *actor)
{
    sinew_audience_announce(room, actor->profile->rig);
    sinew_audience_announce(room, actor->profile);
    Sinew__V1__Newcomer newcomer = SINEW__V1__NEWCOMER__INIT;
    SINEW_PUT(&newcomer, rig, actor->profile->rig->id);
    SINEW_PUT(&newcomer, profile, actor->profile->id);
    SINEW_PUT(&newcomer, owner, actor->owner->id);
    newcomer.metadata = actor->metadata;
    newcomer.has_metadata = actor->metadata.len > 0;
    Sinew__V1__News news = news_of(SINEW__V1__NEWS__KIND_NEWCOMER, actor->id);
    news.newcomer = &newcomer;
    sinew_codec codec = draft_in(room);
    return sinew_press_news(&room->house->press, &codec, &news);
}

void sinew_audience_spawn(sinew_room *room, const sinew_actor *actor)
{
    if (is_watched(room, actor->id)) {
        sinew_packet *packet = introduce(room, actor);
        post_to_watchers(room, actor->id, packet);
        sinew_packet_drop(packet);
    }
}

void sinew_audience_farewell(sinew_room *room, const sinew_actor *actor)
{
    for (sinew_feed *feed = room->feeds; feed; feed = feed->next) {
        sinew_feed_farewell(room, feed, actor);
    }
}

static sinew_packet *print_despawn(const sinew_room *room, const sinew_actor *actor)
{
    sinew_codec codec = draft_in(room);
    Sinew__V1__News news = news_of(SINEW__V1__NEWS__KIND_DESPAWNED, actor->id);
    news.despawned = true;
    return sinew_press_news(&room->house->press, &codec, &news);
}

void sinew_audience_despawn(const sinew_member *author, const sinew_actor *actor)
{
    const sinew_room *room = author->room;
    for (sinew_feed *feed = room->feeds; feed; feed = feed->next) {
        sinew_id_map_remove(&feed->tracks, actor->id);
    }
    sinew_packet *packet = NULL;
    for (sinew_member *at = room->members; at; at = at->next) {
        sinew_id_map_remove(&at->frame_tracks, actor->id);
        /* One has a decoder to free. The other may still be sending it frames, and one that fails
         * takes its batch with it. */
        bool follows = sinew_id_map_remove(&at->reply_tracks, actor->id);
        bool made = actor->is_bound && at->id == actor->maker;
        if (sinew_feed_covers(at->seat.feed, actor->id) || (at != author && (follows || made))) {
            packet = packet ? packet : print_despawn(room, actor);
            sinew_member_post(at, packet);
        }
    }
    sinew_packet_drop(packet);
}

void sinew_audience_tell_rig(sinew_member *member, sinew_definition *rig)
{
    if (!sinew_id_map_get(&member->rigs_told, rig->id)) {
        sinew_audience_announce(member->room, rig);
        bool is_noted = sinew_id_map_put(&member->rigs_told, rig->id, rig, NULL) == SINEW_OK;
        if (!member->seat.feed || !is_noted) {
            sinew_member_post(member, is_noted ? rig->news : NULL);
        }
    }
}

void sinew_audience_forget(sinew_room *room, uint32_t definition)
{
    sinew_codec codec = draft_in(room);
    Sinew__V1__News news = news_of(SINEW__V1__NEWS__KIND_FORGET, ANY_CHARACTER);
    news.forget = definition;
    sinew_packet *packet = sinew_press_news(&room->house->press, &codec, &news);
    for (sinew_member *at = room->members; at; at = at->next) {
        if (sinew_id_map_remove(&at->rigs_told, definition) || at->seat.feed) {
            sinew_member_post(at, packet);
        }
    }
    sinew_packet_drop(packet);
}

/* ---- Coming and going ---- */

static void send_definitions(sinew_member *member)
{
    for (const sinew_definition *at = member->room->library.first; at; at = at->next) {
        if (at->news) {
            sinew_member_post(member, at->news);
        }
    }
}

static void send_newcomers(sinew_member *member, const sinew_feed *old, const sinew_feed *feed)
{
    const sinew_cast *cast = &member->room->cast;
    for (size_t i = 0; i < cast->count; i++) {
        sinew_character_id id = cast->actors[i]->id;
        if (sinew_feed_covers(feed, id) && !sinew_feed_covers(old, id)) {
            sinew_packet *packet = introduce(member->room, cast->actors[i]);
            sinew_member_post(member, packet);
            sinew_packet_drop(packet);
        }
    }
}

sinew_status sinew_audience_join(sinew_member *member, Sinew__V1__Subscription *subscription,
                                 sinew_error *error)
{
    sinew_room *room = member->room;
    sinew_feed *feed;
    sinew_status status = sinew_feed_find(room, subscription, &feed, error);
    if (status != SINEW_OK) {
        return status;
    }
    const sinew_feed *old = member->seat.feed;
    if (!old) {
        send_definitions(member);
        /* It must be seated to hear of the definitions that it is the first to need. */
        sinew_feed_seat(member, feed);
    }
    send_newcomers(member, old, feed);
    sinew_feed_seat(member, feed);

    sinew_feed_set_pace(member, subscription);
    sinew_audience_refresh(member);
    return SINEW_OK;
}

void sinew_audience_leave(sinew_member *member)
{
    sinew_feed_seat(member, NULL);
}

void sinew_audience_retell(sinew_member *member)
{
    if (member->seat.feed) {
        send_definitions(member);
        send_newcomers(member, NULL, member->seat.feed);
    }
}

void sinew_audience_refresh(sinew_member *member)
{
    member->seat.behind = member->seat.feed != NULL;
    member->seat.missed_from = 0;
    sinew_feed_catch_up(member);
}

/* ---- What characters do ---- */

static bool is_public(const sinew_event *event)
{
    switch (event->kind) {
    case SINEW_EVENT_HIT:
    case SINEW_EVENT_TELEPORT:
    case SINEW_EVENT_ENTER:
    case SINEW_EVENT_LEAVE:
    case SINEW_EVENT_SET:
    case SINEW_EVENT_BIND:
    case SINEW_EVENT_INSERT:
    case SINEW_EVENT_REMOVE:
    case SINEW_EVENT_MOVE:
    case SINEW_EVENT_SWAP:
        return true;
    case SINEW_EVENT_TWEEN:
        return !event->tween.variable;
    default:
        return false;
    }
}

void sinew_audience_event(sinew_room *room, sinew_character_id character, const sinew_event *event,
                          int64_t tick)
{
    if (is_public(event) && is_watched(room, character)) {
        sinew_codec codec = draft_in(room);
        Sinew__V1__News news = news_of(SINEW__V1__NEWS__KIND_EVENT, character);
        SINEW_PUT(&news, tick, tick);
        news.event = sinew_encode(&codec, &sinew_wire_event, NULL, event);
        broadcast(room, &codec, &news);
    }
}

void sinew_audience_notice(sinew_room *room, sinew_character_id character,
                           const sinew_notice *notice)
{
    if (is_watched(room, character)) {
        sinew_codec codec = draft_in(room);
        Sinew__V1__News news = news_of(SINEW__V1__NEWS__KIND_NOTICE, character);
        news.notice = sinew_encode(&codec, &sinew_wire_notice, NULL, notice);
        broadcast(room, &codec, &news);
    }
}

void sinew_audience_step(sinew_room *room, const sinew_batch *batch, const sinew_verdict *verdicts,
                         size_t verdict_count)
{
    for (sinew_feed *feed = room->feeds; feed; feed = feed->next) {
        sinew_feed_step(room, feed, batch, verdicts, verdict_count);
    }
}
