#include "requests/hiding.h"

#include "publish/broadcast.h"
#include "publish/pose_selection.h"
#include "requests/apply.h"
#include "rules/visibility.h"

#include <inttypes.h>

/* Only the maker can have filled a character's queue. If that keeps a track from ending, the
 * character goes. */
static void end_tracks(sinew_member *author, const sinew_room_character *character)
{
    const sinew_member *owner = character->owner;
    sinew_event events[SINEW_MAX_VARIABLES];
    sinew_event_list list = {sizeof list, character->id, events};
    const char *variable;
    sinew_character_id tracked;
    for (size_t i = 0; owner->hidden && sinew_character_track(owner->room->world, character->id, i,
                                                              &variable, &tracked);
         i++) {
        if (!sinew_may_track(owner, tracked)) {
            events[list.event_count++] = (sinew_event){SINEW_EVENT(TRACK), .track = {variable}};
        }
    }
    sinew_error error;
    if (list.event_count > 0 && sinew_apply_events(author, &list, &error) != SINEW_OK &&
        sinew_is_players_own(character)) {
        sinew_apply_despawn(author, character->id, &error);
    }
}

void sinew_end_hidden_tracks(sinew_member *author)
{
    const sinew_room *room = author->room;
    for (size_t i = room->characters.count; room->hidden.first && i > 0; i--) {
        end_tracks(author, sinew_room_character_at(room, i - 1));
    }
}

void sinew_change_owner(sinew_member *author, sinew_room_character *character, sinew_member *owner)
{
    sinew_member *former = character->owner;
    sinew_room_character_give(character, owner);
    sinew_broadcast_owner(character, former);
    sinew_end_hidden_tracks(author);
}

/* ---- Putting a set in force ---- */

static void change_set(sinew_member *member, const sinew_hidden_set *set)
{
    sinew_room *room = member->room;
    const sinew_hidden_set *old = member->hidden;
    member->hidden = set;
    for (size_t i = 0; i < room->characters.count; i++) {
        sinew_room_character *character = sinew_room_character_at(room, i);
        if (sinew_sees(member, character) ==
            sinew_hides(old, member->hiding_key, character->id, character->owner)) {
            sinew_broadcast_visibility(member, character);
        }
    }
    sinew_selection_update(member);
}

static void put_in_force(sinew_room *room, sinew_hidden_set *set)
{
    sinew_hidden_set *old = sinew_hidden_sets_remove(&room->hidden, set->key);
    if (old && sinew_hidden_sets_are_alike(old, set)) {
        sinew_hidden_sets_add(&room->hidden, old);
        sinew_hidden_set_destroy(&room->hidden, set);
        return;
    }
    sinew_hidden_sets_add(&room->hidden, set);
    for (sinew_member *at = room->members; at; at = at->next) {
        if (!sinew_is_authority(at) &&
            (set->key == 0 ? at->hidden == old : at->hiding_key == set->key)) {
            change_set(at, set);
        }
    }
    sinew_hidden_set_destroy(&room->hidden, old);
    sinew_room_note_change(room);
}

/* ---- The request ---- */

/* Leaves the set NULL for a member that has left, which the authority may not know yet. */
static sinew_status make_set(sinew_room *room, const Sinew__V1__Hidden *hidden,
                             sinew_hidden_set **set, sinew_error *error)
{
    const sinew_member *member = sinew_room_member(room, hidden->member);
    size_t most = room->context->limits.room_characters;
    if (hidden->member > room->last_member) {
        return sinew_fail(error, SINEW_NOT_FOUND, "member", "no member %" PRIu32, hidden->member);
    }
    if (member && sinew_is_authority(member)) {
        return sinew_fail(error, SINEW_INVALID, "member",
                          "%" PRIu32 " is an authority, from which nothing is hidden", member->id);
    }
    if (hidden->n_characters > most) {
        return sinew_fail(error, SINEW_LIMIT, "characters",
                          "%zu is over the limit of %zu (room_characters)", hidden->n_characters,
                          most);
    }
    if (!member && hidden->member != 0) {
        return SINEW_OK;
    }
    *set =
        sinew_hidden_set_create(&room->hidden, member ? member->hiding_key : 0, hidden, room->time);
    return *set ? SINEW_OK : sinew_out_of_memory(error);
}

sinew_status sinew_hide_characters(const sinew_request_call *call)
{
    sinew_room *room = call->member->room;
    const Sinew__V1__Hide *hide = call->request->hide;
    size_t most = room->context->limits.server_connections + 1;
    if (hide->n_hidden > most) {
        return sinew_fail(call->error, SINEW_LIMIT, "hidden",
                          "%zu is over the limit of %zu (server_connections)", hide->n_hidden,
                          most);
    }
    sinew_codec codec = {call->codec->arena, call->error};
    sinew_hidden_set **sets = sinew_codec_allocate(&codec, hide->n_hidden, sizeof *sets);
    sinew_status status = codec.status;
    for (size_t i = 0; i < hide->n_hidden && status == SINEW_OK; i++) {
        status = sinew_fail_within(
            call->error, make_set(room, hide->hidden[i], &sets[i], call->error), "hidden.%zu", i);
    }
    for (size_t i = 0; sets && i < hide->n_hidden; i++) {
        if (sets[i] && status == SINEW_OK) {
            put_in_force(room, sets[i]);
        } else {
            sinew_hidden_set_destroy(&room->hidden, sets[i]);
        }
    }
    sinew_end_hidden_tracks(call->member);
    return status;
}
