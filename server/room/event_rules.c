#include "room/event_rules.h"

#include "support/memory.h"

static const char edit[] = "change the stack of a character that an authority made";
static const char steer[] = "steer another member's character";
static const char mark[] = "set what shots go by";

/* On a character that it was given, a player has only the controls that the authority's profile
 * offers: variables, states and cues. The rest could all stifle a flinch or move a hitbox. Even
 * those must then pass sinew_character_check_player().
 *
 * A save holds the motion that plays, which a reset, or a teleport that resets, can end. */
static const sinew_event_rule rules[] = {
    [SINEW_EVENT_SET] = {SINEW_PLAYER_IF_MAKER, edit, .is_public = true, .is_edit = true},
    [SINEW_EVENT_BIND] = {SINEW_PLAYER_IF_MAKER, edit, .is_public = true, .is_edit = true},
    [SINEW_EVENT_TWEEN] = {SINEW_PLAYER_IF_MAKER, edit, .is_public = true, .is_edit = true},
    [SINEW_EVENT_RESET] = {SINEW_PLAYER_IF_MAKER, edit},
    [SINEW_EVENT_TELEPORT] =
        {SINEW_PLAYER_IF_MAY_TELEPORT,
         "teleport this character: a player needs may_teleport, and the mode keep",
         .is_public = true},
    [SINEW_EVENT_HIT] = {SINEW_PLAYER_NEVER, "deal hits", .is_public = true,
                         .is_only_motion = true},
    [SINEW_EVENT_IMPULSE] = {SINEW_PLAYER_IF_MAKER, "push a character that an authority made",
                             .is_only_motion = true},
    [SINEW_EVENT_PLAY] = {SINEW_PLAYER_IF_OWNER, steer, .is_only_motion = true},
    [SINEW_EVENT_INSERT] = {SINEW_PLAYER_IF_MAKER, edit, .is_public = true, .is_edit = true},
    [SINEW_EVENT_REMOVE] = {SINEW_PLAYER_IF_MAKER, edit, .is_public = true, .is_edit = true},
    [SINEW_EVENT_MOVE] = {SINEW_PLAYER_IF_MAKER, edit, .is_public = true, .is_edit = true},
    [SINEW_EVENT_SWAP] = {SINEW_PLAYER_IF_MAKER, edit, .is_public = true, .is_edit = true},
    [SINEW_EVENT_ENTER] = {SINEW_PLAYER_IF_OWNER, steer, .is_public = true, .is_edit = true},
    [SINEW_EVENT_LEAVE] = {SINEW_PLAYER_IF_OWNER, steer, .is_public = true, .is_edit = true},
    [SINEW_EVENT_TRACK] = {SINEW_PLAYER_IF_OWNER, steer},
    [SINEW_EVENT_LOD] = {SINEW_PLAYER_IF_MAKER, edit},
    [SINEW_EVENT_LAYERS] = {SINEW_PLAYER_NEVER, mark, .is_public = true},
    [SINEW_EVENT_TAG] = {SINEW_PLAYER_NEVER, mark, .is_public = true},
    [SINEW_EVENT_PLACE] = {SINEW_PLAYER_NEVER, "move a piece of the level"},
    [SINEW_EVENT_PLAY_MOTION] = {SINEW_PLAYER_IF_OWNER, steer, .is_edit = true},
};

const sinew_event_rule *sinew_event_rule_of(sinew_event_kind kind, bool tweens_variable)
{
    static const sinew_event_rule variable_tween = {SINEW_PLAYER_IF_OWNER, steer};
    return tweens_variable ? &variable_tween : &rules[(size_t)kind < SINEW_COUNT(rules) ? kind : 0];
}
