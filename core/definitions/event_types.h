/* One table of the kinds of event: their names, and the members of those that a state may list.
 * Copying, hashing and storing a profile's states all work from it. */
#ifndef SINEW_CORE_DEFINITIONS_EVENT_TYPES_H
#define SINEW_CORE_DEFINITIONS_EVENT_TYPES_H

#include <sinew/event.h>

typedef enum sinew_event_member_kind {
    SINEW_MEMBER_TEXT,
    SINEW_MEMBER_SETTINGS, /* Those of a sinew_set_event. */
    SINEW_MEMBER_DOUBLE,
    SINEW_MEMBER_CHOICE, /* An enum. */
    SINEW_MEMBER_BOOL,
} sinew_event_member_kind;

typedef struct sinew_event_member {
    sinew_event_member_kind kind;
    size_t offset;       /* In sinew_event. */
    int32_t last_choice; /* For an enum. */
} sinew_event_member;

typedef struct sinew_event_type {
    const char *name; /* For the field of an error. */
    /* In the order in which snapshots store them. The first is always the modifier's name. None if
     * a state may not list this kind. */
    const sinew_event_member *members;
    size_t member_count;
} sinew_event_type;

/* For an unknown kind, a type with neither name nor members. */
const sinew_event_type *sinew_event_type_of(sinew_event_kind kind);

#endif
