#include "rules/failover_bounds.h"

#include "rules/frame_bounds.h"
#include "rules/frame_timing.h"

/* A failover lets a player leap as far as it could have run in this time and the pause. */
static const double OLDEST_MARK_SECONDS = 4;

sinew_root_mark sinew_root_mark_of(const sinew_room *room, const sinew_room_character *character)
{
    sinew_frame input = {sizeof input};
    if (!character->is_bound || character->may_jump) {
        return (sinew_root_mark){0};
    }
    return sinew_character_input(room->world, character->id, &input)
               ? (sinew_root_mark){true, input.root.translation, character->timing.real_time}
               : character->saved_root;
}

/* The part of the way from the mark to a point that the character could have come by that time. */
static double reachable_share(const sinew_room *room, const sinew_room_character *character,
                              sinew_point to, double time)
{
    const sinew_root_mark *mark = &character->saved_root;
    sinew_point from = mark->translation;
    double metres = hypot(hypot(to.x - from.x, to.y - from.y), to.z - from.z);
    double most = (double)sinew_character_bounds(room->world, character->id)->max_root_speed *
                  fmax(time - mark->time, 0);
    return metres > most * 1.001 ? most / metres : 1;
}

void sinew_root_mark_update(const sinew_room *room, sinew_room_character *character)
{
    if (!room->lease || !character->is_bound) {
        return;
    }
    sinew_root_mark now = sinew_root_mark_of(room, character);
    if (!character->saved_root.is_known ||
        now.time - character->saved_root.time > OLDEST_MARK_SECONDS ||
        reachable_share(room, character, now.translation, now.time) < 1) {
        character->saved_root = now;
        sinew_room_ask_for_save(room);
    }
}

bool sinew_root_mark_correct(const sinew_room *room, const sinew_room_character *character,
                             sinew_frame *frame, sinew_error *correction)
{
    const sinew_root_mark *mark = &character->saved_root;
    if (character->step > 0 || !mark->is_known || character->may_jump ||
        sinew_has_teleport(frame->events, frame->event_count)) {
        return false;
    }
    sinew_point from = mark->translation, *to = &frame->root.translation;
    if (!(frame->root_parts & SINEW_PART_TRANSLATION)) {
        frame->root_parts |= SINEW_PART_TRANSLATION;
        *to = from;
        sinew_fail(correction, SINEW_LIMIT, "root.translation",
                   "was left out after a restart, so it is where the room last saved it");
        return true;
    }
    double share = reachable_share(room, character, *to, sinew_frame_time(room, frame));
    if (share < 1) {
        *to = (sinew_point){from.x + share * (to->x - from.x), from.y + share * (to->y - from.y),
                            from.z + share * (to->z - from.z)};
        sinew_fail(correction, SINEW_LIMIT, "root.translation",
                   "was held to the profile's max_root_speed, from where the room last saved it");
    }
    return share < 1;
}
