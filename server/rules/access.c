#include "rules/access.h"

#include <inttypes.h>

static sinew_status deny(sinew_error *error, const char *field, const char *key)
{
    return sinew_fail(error, SINEW_DENIED, field, "only an authority may %s", key);
}

/* character gets NULL if there is no such character. */
static sinew_status check_owner(const sinew_member *member, sinew_character_id id,
                                const sinew_room_character **character, sinew_error *error)
{
    *character = sinew_room_characters_find(&member->room->characters, id);
    return *character && (*character)->owner != member
               ? sinew_fail(error, SINEW_DENIED, "character", "%" PRIu32 " is another member's", id)
               : SINEW_OK;
}

/* ---- A player's events ---- */

static bool may_teleport(const sinew_room *room, const sinew_room_character *character,
                         const Sinew__V1__TeleportEvent *teleport)
{
    return sinew_character_bounds(room->world, character->id)->may_teleport &&
           teleport->mode == SINEW__V1__TELEPORT_MODE__TELEPORT_MODE_KEEP;
}

/* What keeps a player from an event, or NULL. On a character that it was given, it has only the
 * controls that the authority's profile offers: variables, states and cues. The rest could all
 * stifle a flinch or move a hitbox. */
static const char *obstacle_to(const sinew_room *room, const sinew_room_character *character,
                               const Sinew__V1__Event *event)
{
    static const char stack[] = "change the stack of a character that an authority made";
    switch (event->kind_case) {
    case SINEW__V1__EVENT__KIND_HIT:
        return "deal hits";
    case SINEW__V1__EVENT__KIND_LAYERS:
    case SINEW__V1__EVENT__KIND_TAG:
        return "set what shots go by";
    case SINEW__V1__EVENT__KIND_TELEPORT:
        return character->is_bound && !may_teleport(room, character, event->teleport)
                   ? "teleport this character: a player needs may_teleport, and the mode keep"
                   : NULL;
    case SINEW__V1__EVENT__KIND_TWEEN:
        return character->is_bound && !event->tween->variable ? stack : NULL;
    case SINEW__V1__EVENT__KIND_IMPULSE:
        return character->is_bound ? "push a character that an authority made" : NULL;
    case SINEW__V1__EVENT__KIND__NOT_SET:
    case SINEW__V1__EVENT__KIND_PLAY:
    case SINEW__V1__EVENT__KIND_ENTER:
    case SINEW__V1__EVENT__KIND_LEAVE:
    case SINEW__V1__EVENT__KIND_TRACK:
        return NULL;
    default:
        return character->is_bound ? stack : NULL;
    }
}

static sinew_status check_events(const sinew_member *player, sinew_character_id id,
                                 Sinew__V1__Event *const *events, size_t count, sinew_error *error)
{
    const sinew_room_character *character;
    sinew_status status = check_owner(player, id, &character, error);
    for (size_t i = 0; status == SINEW_OK && character && i < count; i++) {
        const char *obstacle = obstacle_to(player->room, character, events[i]);
        if (obstacle) {
            const ProtobufCFieldDescriptor *kind = protobuf_c_message_descriptor_get_field(
                &sinew__v1__event__descriptor, events[i]->kind_case);
            status = sinew_fail_within(error, deny(error, kind->name, obstacle), "events.%zu", i);
        }
    }
    return status;
}

/* ---- A player's commands ---- */

static sinew_status check_step(const sinew_member *player, const Sinew__V1__Step *step,
                               sinew_error *error)
{
    for (size_t i = 0; i < step->n_frames; i++) {
        const Sinew__V1__Frame *frame = step->frames[i];
        if (check_events(player, frame->character, frame->events, frame->n_events, error) !=
            SINEW_OK) {
            return sinew_fail_within(error, SINEW_DENIED, "frames.%zu", i);
        }
    }
    for (size_t i = 0; i < step->n_shots; i++) {
        if (step->shots[i]->strength != 0) {
            return sinew_fail_within(error, deny(error, "strength", "deal hits"), "shots.%zu", i);
        }
    }
    return SINEW_OK;
}

static sinew_status check_spawn(const sinew_member *player, const Sinew__V1__Spawn *spawn,
                                sinew_error *error)
{
    if (spawn->character != 0) {
        return deny(error, "character", "choose a character's id");
    }
    return spawn->owner != 0 && spawn->owner != player->id
               ? deny(error, "owner", "make a character for another member")
               : SINEW_OK;
}

static sinew_status check_despawn(const sinew_member *player, sinew_character_id id,
                                  sinew_error *error)
{
    const sinew_room_character *character;
    sinew_status status = check_owner(player, id, &character, error);
    return status == SINEW_OK && character && character->is_bound
               ? deny(error, "character", "despawn a character that an authority made")
               : status;
}

static sinew_status check_command(const sinew_member *player, const Sinew__V1__Command *command,
                                  sinew_error *error)
{
    switch (command->kind_case) {
    case SINEW__V1__COMMAND__KIND_STEP:
        return check_step(player, command->step, error);
    case SINEW__V1__COMMAND__KIND_EVENTS:
        return check_events(player, command->events->character, command->events->events,
                            command->events->n_events, error);
    case SINEW__V1__COMMAND__KIND_SPAWN:
        return check_spawn(player, command->spawn, error);
    case SINEW__V1__COMMAND__KIND_DESPAWN:
        return check_despawn(player, command->despawn, error);
    case SINEW__V1__COMMAND__KIND_WIND:
        return deny(error, "wind", "change what the whole room feels");
    default:
        /* Its puts and drops reach only its own names. */
        return SINEW_OK;
    }
}

/* ---- Any request ---- */

sinew_status sinew_access_check(const sinew_member *member, const Sinew__V1__ClientMessage *request,
                                sinew_error *error)
{
    if (sinew_is_authority(member)) {
        return SINEW_OK;
    }
    const sinew_room_character *character;
    bool is_command = request->body_case == SINEW__V1__CLIENT_MESSAGE__BODY_COMMAND;
    if (member->role == SINEW__V1__ROLE__ROLE_VIEWER &&
        (is_command || request->body_case == SINEW__V1__CLIENT_MESSAGE__BODY_QUERY)) {
        return sinew_fail(error, SINEW_DENIED, NULL, "a viewer may only watch");
    }
    switch (request->body_case) {
    case SINEW__V1__CLIENT_MESSAGE__BODY_ADVANCE:
        return deny(error, "time", "move the room's time");
    /* These two would show the variables that a spawn did not share. */
    case SINEW__V1__CLIENT_MESSAGE__BODY_READ_VALUE:
        return check_owner(member, request->read_value->character, &character, error);
    case SINEW__V1__CLIENT_MESSAGE__BODY_READ_SNAPSHOT:
        return check_owner(member, request->read_snapshot, &character, error);
    default:
        return is_command ? check_command(member, request->command, error) : SINEW_OK;
    }
}
