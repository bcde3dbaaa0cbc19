/* What the server does about each kind of event: one row for each. */
#ifndef SINEW_SERVER_EVENT_RULES_H
#define SINEW_SERVER_EVENT_RULES_H

#include <sinew/event.h>

/* On which of its characters a player may send it. An authority may on any. */
typedef enum sinew_player_access {
    SINEW_PLAYER_NEVER,
    SINEW_PLAYER_IF_MAKER,        /* Those that it made itself. */
    SINEW_PLAYER_IF_MAY_TELEPORT, /* Those too whose bounds let it teleport. */
    SINEW_PLAYER_IF_OWNER,        /* All, also those that an authority gave it. */
} sinew_player_access;

/* All zero is the safe rule: only an authority sends it, no watcher hears, and it is saved. */
typedef struct sinew_event_rule {
    sinew_player_access access;
    const char *action;  /* Completes "only an authority may". NULL for a kind without a row. */
    bool is_public;      /* Watchers are told of it. */
    bool is_edit;        /* It lasts, so those who come later are told of it too. */
    bool is_only_motion; /* It changes nothing in a room's lasting part. */
} sinew_event_rule;

/* Never NULL. A tween of a variable has a rule apart from that of a setting. */
const sinew_event_rule *sinew_event_rule_of(sinew_event_kind kind, bool tweens_variable);

static inline const sinew_event_rule *sinew_event_rule_for(const sinew_event *event)
{
    return sinew_event_rule_of(event->kind,
                               event->kind == SINEW_EVENT_TWEEN && event->tween.variable);
}

#endif
