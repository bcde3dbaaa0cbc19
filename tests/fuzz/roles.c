#include "roles.h"

#include <sinew/snapshot.h>

#include <string.h>

/* NULL unless the character is the member's. */
static const sinew_actor *own(const sinew_member *member, sinew_character_id id)
{
    const sinew_actor *actor = sinew_cast_find(&member->room->cast, id);
    return actor && actor->owner == member ? actor : NULL;
}

static bool is_of_own_making(const sinew_member *member, sinew_character_id id)
{
    const sinew_actor *actor = own(member, id);
    return actor && actor->maker == member->id;
}

static bool allows_event(const sinew_member *player, sinew_character_id id,
                         const Sinew__V1__Event *event)
{
    bool is_maker = is_of_own_making(player, id);
    switch (event->kind_case) {
    case SINEW__V1__EVENT__KIND_HIT:
    case SINEW__V1__EVENT__KIND_LAYERS:
    case SINEW__V1__EVENT__KIND_TAG:
        return false;
    case SINEW__V1__EVENT__KIND_TRACK:
    case SINEW__V1__EVENT__KIND_ENTER:
    case SINEW__V1__EVENT__KIND_LEAVE:
    case SINEW__V1__EVENT__KIND_PLAY:
        return true;
    case SINEW__V1__EVENT__KIND_TWEEN:
        return is_maker || (event->tween->variable && !event->tween->modifier);
    case SINEW__V1__EVENT__KIND_TELEPORT:
        return is_maker || (sinew_character_bounds(player->room->world, id)->may_teleport &&
                            event->teleport->mode == SINEW__V1__TELEPORT_MODE__TELEPORT_MODE_KEEP);
    default:
        return is_maker;
    }
}

static bool allows_events(const sinew_member *player, sinew_character_id id,
                          Sinew__V1__Event *const *events, size_t count)
{
    bool allows = own(player, id);
    for (size_t i = 0; allows && i < count; i++) {
        allows = allows_event(player, id, events[i]);
    }
    return allows;
}

static bool allows_step(const sinew_member *player, const Sinew__V1__Step *step)
{
    bool allows = true;
    for (size_t i = 0; allows && i < step->n_frames; i++) {
        const Sinew__V1__Frame *frame = step->frames[i];
        allows = allows_events(player, frame->character, frame->events, frame->n_events);
    }
    for (size_t i = 0; allows && i < step->n_shots; i++) {
        allows = step->shots[i]->strength == 0;
    }
    return allows;
}

static bool allows_spawn(const sinew_member *player, const Sinew__V1__Spawn *spawn)
{
    size_t made = 0;
    for (size_t i = 0; i < player->room->cast.count; i++) {
        made += is_of_own_making(player, player->room->cast.actors[i]->id);
    }
    return spawn->character == 0 && (spawn->owner == 0 || spawn->owner == player->id) &&
           made < player->room->house->limits.player_characters &&
           (!player->grant.counts_characters || made < player->grant.most_characters);
}

static bool allows_command(const sinew_member *player, const Sinew__V1__Command *command)
{
    switch (command->kind_case) {
    case SINEW__V1__COMMAND__KIND_SPAWN:
        return allows_spawn(player, command->spawn);
    case SINEW__V1__COMMAND__KIND_DESPAWN:
        return is_of_own_making(player, command->despawn);
    case SINEW__V1__COMMAND__KIND_STEP:
        return allows_step(player, command->step);
    case SINEW__V1__COMMAND__KIND_EVENTS:
        return allows_events(player, command->events->character, command->events->events,
                             command->events->n_events);
    default:
        return command->kind_case != SINEW__V1__COMMAND__KIND_WIND;
    }
}

bool fuzz_role_allows(const sinew_member *member, const Sinew__V1__ClientMessage *request)
{
    if (sinew_is_authority(member)) {
        return true;
    }
    bool is_player = member->role == SINEW__V1__ROLE__ROLE_PLAYER;
    switch (request->body_case) {
    case SINEW__V1__CLIENT_MESSAGE__BODY_COMMAND:
        return is_player && allows_command(member, request->command);
    case SINEW__V1__CLIENT_MESSAGE__BODY_QUERY:
        return is_player;
    case SINEW__V1__CLIENT_MESSAGE__BODY_READ_VALUE:
        return own(member, request->read_value->character);
    case SINEW__V1__CLIENT_MESSAGE__BODY_READ_SNAPSHOT:
        return own(member, request->read_snapshot);
    default:
        return request->body_case != SINEW__V1__CLIENT_MESSAGE__BODY_ADVANCE;
    }
}

static uint64_t mix(uint64_t hash, uint64_t more)
{
    return (hash ^ more) * UINT64_C(0x100000001b3) + 1;
}

uint64_t fuzz_hash_beyond_reach(const sinew_member *member)
{
    const sinew_room *room = member->room;
    if (sinew_is_authority(member)) {
        return 0;
    }
    uint64_t hash = 0;
    if (!room->is_live) {
        memcpy(&hash, &room->time, sizeof hash);
    }
    for (size_t i = 0; i < room->cast.count; i++) {
        const sinew_actor *actor = room->cast.actors[i];
        if (actor->owner != member) {
            hash = mix(mix(hash, actor->id), sinew_character_hash(room->world, actor->id));
        }
    }
    for (const sinew_definition *at = room->library.first; at; at = at->next) {
        hash = at->is_named && at->owner != member->id ? mix(hash, at->id) : hash;
    }
    return member->role == SINEW__V1__ROLE__ROLE_VIEWER ? mix(hash, sinew_world_hash(room->world))
                                                        : hash;
}
