#include "requests/moderation.h"

#include "requests/hiding.h"

#include <inttypes.h>

sinew_status sinew_assign_character(const sinew_request_call *call)
{
    sinew_room *room = call->member->room;
    const Sinew__V1__Assign *assign = call->request->assign;
    sinew_room_character *character = sinew_room_find_character(room, assign->character);
    if (!character) {
        return sinew_fail(call->error, SINEW_NOT_FOUND, "character", "no character %" PRIu32,
                          assign->character);
    }
    sinew_member *owner = call->member;
    if (assign->owner != 0 && !(owner = sinew_room_find_owner(room, assign->owner, call->error))) {
        return call->error->status;
    }
    character->is_assigned = true;
    sinew_room_note_change(room);
    if (owner != character->owner) {
        sinew_change_owner(call->member, character, owner);
    }
    return SINEW_OK;
}

static bool has_token(const sinew_member *member, uint64_t id)
{
    return id != 0 && member->grant.token.id == id;
}

/* Space has been reserved. */
static void bar_token(sinew_room *room, uint64_t id)
{
    if (id != 0 && !sinew_room_has_removed(room, id)) {
        sinew_bytes_append(&room->removed_tokens, &id, sizeof id);
    }
}

sinew_status sinew_remove_member(const sinew_request_call *call)
{
    sinew_room *room = call->member->room;
    uint32_t id = call->request->remove_member;
    sinew_member *member = sinew_room_member(room, id);
    if (!member) {
        return sinew_fail(call->error, SINEW_NOT_FOUND, "member", "no member %" PRIu32, id);
    }
    if (member == call->member) {
        return sinew_fail(call->error, SINEW_INVALID, "member",
                          "is the sender; say goodbye instead");
    }
    /* Authorities often share a token, and the one that is left must be able to come back. */
    uint64_t token = member->grant.token.id;
    token = token == call->member->grant.token.id ? 0 : token;
    size_t count = 0;
    for (const sinew_member *at = room->members; at; at = at->next) {
        count += has_token(at, token);
    }
    if (count > 0 && !sinew_bytes_reserve(&room->removed_tokens, 2 * count * sizeof token)) {
        return sinew_out_of_memory(call->error);
    }
    sinew_error reason;
    sinew_fail(&reason, SINEW_DENIED, "member",
               "an authority has removed this client from the room");
    for (sinew_member *at = room->members; at; at = at->next) {
        if (has_token(at, token)) {
            bar_token(room, at->grant.token.id);
            bar_token(room, at->grant.token.renewed_id);
        }
        if (at == member || has_token(at, token)) {
            sinew_member_end(at, &reason);
        }
    }
    sinew_room_note_change(room);
    return SINEW_OK;
}

sinew_status sinew_allow_spawns(const sinew_request_call *call)
{
    call->member->room->denies_spawns = !call->request->allow_spawns;
    sinew_room_note_change(call->member->room);
    return SINEW_OK;
}

sinew_status sinew_read_members(const sinew_request_call *call)
{
    const sinew_room *room = call->member->room;
    size_t count = 0;
    for (const sinew_member *at = room->members; at; at = at->next) {
        count++;
    }
    Sinew__V1__Members *list = sinew_codec_message(call->codec, &sinew__v1__members__descriptor);
    Sinew__V1__Member **items = sinew_codec_allocate(call->codec, count, sizeof *items);
    for (const sinew_member *at = room->members; at; at = at->next) {
        Sinew__V1__Member *item = sinew_codec_message(call->codec, &sinew__v1__member__descriptor);
        if (!list || !items || !item) {
            break;
        }
        SINEW_PUT(item, member, at->id);
        SINEW_PUT(item, role, at->role);
        SINEW_PUT_NONZERO(item, is_away, !at->outbox);
        SINEW_PUT_NONZERO(item, bytes, at->account->bytes + at->account->stream_bytes);
        list->members = items;
        items[list->n_members++] = item;
    }
    call->reply->body_case = SINEW__V1__SERVER_MESSAGE__BODY_MEMBERS;
    call->reply->members = list;
    return SINEW_OK;
}
