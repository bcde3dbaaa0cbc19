#include "rules/access.h"

#include "room/event_rules.h"
#include "rules/visibility.h"

#include <inttypes.h>

sinew_status sinew_access_deny(sinew_error *error, const char *field, const char *action)
{
    return sinew_fail(error, SINEW_DENIED, field, "only an authority may %s",
                      action ? action : "send this");
}

static sinew_status check_owner(const sinew_member *member, sinew_character_id id,
                                sinew_error *error)
{
    sinew_status status = sinew_visibility_check(member, id, "character", error);
    const sinew_room_character *character = sinew_room_find_character(member->room, id);
    return status == SINEW_OK && character && character->owner != member
               ? sinew_fail(error, SINEW_DENIED, "character",
                            "%" PRIu32 " is another member's: it belongs to member %" PRIu32, id,
                            character->owner->id)
               : status;
}

/* ---- Events ---- */

static bool owner_may_send(const sinew_room_character *character, const Sinew__V1__Event *event,
                           sinew_player_access access)
{
    switch (access) {
    case SINEW_PLAYER_NEVER:
        break;
    case SINEW_PLAYER_IF_MAKER:
        return !character->is_bound;
    case SINEW_PLAYER_IF_MAY_TELEPORT:
        return !character->is_bound ||
               (sinew_character_bounds(character->owner->room->world, character->id)
                    ->may_teleport &&
                event->teleport->mode == SINEW__V1__TELEPORT_MODE__TELEPORT_MODE_KEEP);
    case SINEW_PLAYER_IF_OWNER:
        return true;
    }
    return false;
}

static sinew_status check_event(const sinew_room_character *character,
                                const Sinew__V1__Event *event, sinew_error *error)
{
    const ProtobufCFieldDescriptor *kind =
        protobuf_c_message_descriptor_get_field(event->base.descriptor, event->kind_case);
    const sinew_event_rule *rule = sinew_event_rule_of(
        (sinew_event_kind)event->kind_case,
        event->kind_case == SINEW__V1__EVENT__KIND_TWEEN && event->tween->variable);
    if (event->kind_case == SINEW__V1__EVENT__KIND_TRACK && event->track->character != 0) {
        return sinew_visibility_check(character->owner, event->track->character, "character",
                                      error);
    }
    /* An event without a kind is for its decoder to refuse. */
    return !kind || owner_may_send(character, event, rule->access)
               ? SINEW_OK
               : sinew_access_deny(error, kind->name, rule->action);
}

static sinew_status check_events(const sinew_member *player, sinew_character_id id,
                                 Sinew__V1__Event *const *events, size_t count, sinew_error *error)
{
    sinew_status status = check_owner(player, id, error);
    const sinew_room_character *character =
        count > 0 ? sinew_room_find_character(player->room, id) : NULL;
    for (size_t i = 0; status == SINEW_OK && character && i < count; i++) {
        status =
            sinew_fail_within(error, check_event(character, events[i], error), "events.%zu", i);
    }
    return status;
}

/* ---- Commands ---- */

sinew_status sinew_access_events(const sinew_member *member,
                                 const Sinew__V1__ClientMessage *request, sinew_error *error)
{
    const Sinew__V1__EventList *list = request->command->events;
    return check_events(member, list->character, list->events, list->n_events, error);
}

sinew_status sinew_access_frame(const sinew_member *member, const Sinew__V1__Frame *frame,
                                sinew_error *error)
{
    return sinew_is_authority(member)
               ? SINEW_OK
               : check_events(member, frame->character, frame->events, frame->n_events, error);
}

sinew_status sinew_access_shot(const sinew_member *member, const Sinew__V1__Query *shot,
                               sinew_error *error)
{
    return sinew_is_authority(member) || shot->strength == 0
               ? SINEW_OK
               : sinew_access_deny(error, "strength", "deal hits");
}

sinew_status sinew_access_put(const sinew_member *member, const Sinew__V1__ClientMessage *request,
                              sinew_error *error)
{
    (void)request;
    return member->room->denies_spawns
               ? sinew_fail(error, SINEW_DENIED, NULL,
                            "an authority has closed the room to players' own characters")
               : SINEW_OK;
}

sinew_status sinew_access_spawn(const sinew_member *member, const Sinew__V1__ClientMessage *request,
                                sinew_error *error)
{
    const Sinew__V1__Spawn *spawn = request->command->spawn;
    if (spawn->character != 0) {
        return sinew_access_deny(error, "character", "choose a character's id");
    }
    return spawn->owner != 0 && spawn->owner != member->id
               ? sinew_access_deny(error, "owner", "make a character for another member")
               : sinew_access_put(member, request, error);
}

sinew_status sinew_access_despawn(const sinew_member *member,
                                  const Sinew__V1__ClientMessage *request, sinew_error *error)
{
    sinew_character_id id = request->command->despawn;
    const sinew_room_character *character = sinew_room_find_character(member->room, id);
    sinew_status status = check_owner(member, id, error);
    return status == SINEW_OK && character && character->is_bound
               ? sinew_access_deny(error, "character", "despawn a character that an authority made")
               : status;
}

/* ---- Reads ---- */

sinew_status sinew_access_read(const sinew_member *member, const Sinew__V1__ClientMessage *request,
                               sinew_error *error)
{
    sinew_character_id id;
    switch (request->body_case) {
    case SINEW__V1__CLIENT_MESSAGE__BODY_READ_BONE:
        id = request->read_bone->character;
        break;
    case SINEW__V1__CLIENT_MESSAGE__BODY_READ_STACK:
        id = request->read_stack->character;
        break;
    case SINEW__V1__CLIENT_MESSAGE__BODY_READ_GIZMOS:
        id = request->read_gizmos->character;
        break;
    case SINEW__V1__CLIENT_MESSAGE__BODY_READ_BLUEPRINT:
        id = request->read_blueprint;
        break;
    default:
        id = request->read_input;
        break;
    }
    return sinew_visibility_check(member, id, "character", error);
}

sinew_status sinew_access_read_poses(const sinew_member *member,
                                     const Sinew__V1__ClientMessage *request, sinew_error *error)
{
    const Sinew__V1__ReadPoses *read = request->read_poses;
    sinew_status status = SINEW_OK;
    for (size_t i = 0; i < read->n_characters && status == SINEW_OK; i++) {
        status = sinew_fail_within(error,
                                   sinew_visibility_check(member, read->characters[i], NULL, error),
                                   "characters.%zu", i);
    }
    return status;
}

sinew_status sinew_access_read_hitboxes(const sinew_member *member,
                                        const Sinew__V1__ClientMessage *request, sinew_error *error)
{
    const Sinew__V1__ReadHitboxes *read = request->read_hitboxes;
    sinew_status status = sinew_visibility_check(member, read->character, "character", error);
    return status == SINEW_OK && read->has_time && !sinew_saw(member, read->character, &read->time)
               ? sinew_fail(error, SINEW_EXPIRED, "time", "is before the character came into view")
               : status;
}

sinew_status sinew_access_read_value(const sinew_member *member,
                                     const Sinew__V1__ClientMessage *request, sinew_error *error)
{
    return check_owner(member, request->read_value->character, error);
}

sinew_status sinew_access_read_snapshot(const sinew_member *member,
                                        const Sinew__V1__ClientMessage *request, sinew_error *error)
{
    return check_owner(member, request->read_snapshot, error);
}
