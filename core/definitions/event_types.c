#include "definitions/event_types.h"

#include "support/memory.h"

#define MEMBER(kind, member) SINEW_MEMBER_##kind, offsetof(sinew_event, member)

static const sinew_event_member set_members[] = {
    {MEMBER(TEXT, set.modifier)},
    {MEMBER(SETTINGS, set.settings)},
};

static const sinew_event_member bind_members[] = {
    {MEMBER(TEXT, bind.modifier)},
    {MEMBER(TEXT, bind.path)},
    {MEMBER(TEXT, bind.variable)},
};

static const sinew_event_member tween_members[] = {
    {MEMBER(TEXT, tween.modifier)},
    {MEMBER(TEXT, tween.path)},
    {MEMBER(TEXT, tween.variable)},
    {MEMBER(DOUBLE, tween.to)},
    {MEMBER(DOUBLE, tween.duration)},
    {MEMBER(CHOICE, tween.transition), SINEW_TRANSITION_SPRING},
    {MEMBER(CHOICE, tween.ease), SINEW_EASE_OUT_IN},
    {MEMBER(BOOL, tween.then_deactivate)},
};

static const sinew_event_member modifier_members[] = {{MEMBER(TEXT, reset.modifier)}};

static const sinew_event_member play_members[] = {
    {MEMBER(TEXT, play_motion.modifier)},
    {MEMBER(TEXT, play_motion.motion)},
    {MEMBER(BOOL, play_motion.has_fade)},
    {MEMBER(DOUBLE, play_motion.fade)},
};

static const sinew_event_type types[] = {
    [SINEW_EVENT_SET] = {"set", set_members, SINEW_COUNT(set_members)},
    [SINEW_EVENT_BIND] = {"bind", bind_members, SINEW_COUNT(bind_members)},
    [SINEW_EVENT_TWEEN] = {"tween", tween_members, SINEW_COUNT(tween_members)},
    [SINEW_EVENT_RESET] = {"reset", modifier_members, SINEW_COUNT(modifier_members)},
    [SINEW_EVENT_TELEPORT] = {"teleport"},
    [SINEW_EVENT_HIT] = {"hit"},
    [SINEW_EVENT_IMPULSE] = {"impulse"},
    [SINEW_EVENT_PLAY] = {"play", modifier_members, SINEW_COUNT(modifier_members)},
    [SINEW_EVENT_INSERT] = {"insert"},
    [SINEW_EVENT_REMOVE] = {"remove"},
    [SINEW_EVENT_MOVE] = {"move"},
    [SINEW_EVENT_SWAP] = {"swap"},
    [SINEW_EVENT_ENTER] = {"enter"},
    [SINEW_EVENT_LEAVE] = {"leave"},
    [SINEW_EVENT_TRACK] = {"track"},
    [SINEW_EVENT_LOD] = {"lod"},
    [SINEW_EVENT_LAYERS] = {"layers"},
    [SINEW_EVENT_TAG] = {"tag"},
    [SINEW_EVENT_PLAY_MOTION] = {"play", play_members, SINEW_COUNT(play_members)},
    [SINEW_EVENT_PLACE] = {"place"},
};

const sinew_event_type *sinew_event_type_of(sinew_event_kind kind)
{
    return &types[(size_t)kind < SINEW_COUNT(types) ? kind : 0];
}
