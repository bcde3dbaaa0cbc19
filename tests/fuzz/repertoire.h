/* A request of each kind, on a small character. A new room grants an authority all of them, in this
 * order. */
#ifndef SINEW_TESTS_FUZZ_REPERTOIRE_H
#define SINEW_TESTS_FUZZ_REPERTOIRE_H

#include <sinew/client.h>

typedef enum fuzz_request_name {
    FUZZ_PUT_RIG,
    FUZZ_PUT_SET,
    FUZZ_PUT_PROFILE,
    FUZZ_SUBSCRIBE,
    FUZZ_SPAWN, /* The room picks the id. Those below are for character 1. */
    FUZZ_FIRST_STEP,
    FUZZ_CONTROLS, /* Events that a player may send to a character that it was given. */
    FUZZ_EDITS,    /* Those that it may send only to one of its own making. */
    FUZZ_HITS,     /* Those that it may not send. */
    FUZZ_SHOOTING_STEP,
    FUZZ_POSES,
    FUZZ_QUERY,
    FUZZ_BONE,
    FUZZ_GET,
    FUZZ_STACK,
    FUZZ_GIZMOS,
    FUZZ_PING,
    FUZZ_SNAPSHOT,
    FUZZ_ADVANCE, /* To one second, in a driven room. */
    FUZZ_SUBSCRIBE_COMPACTLY,
    FUZZ_POSES_COMPACTLY,
    FUZZ_STEP_COMPACTLY, /* Its poses are deltas from those of the last two. */
    FUZZ_WIND,
    FUZZ_DESPAWN,
    FUZZ_DROP_PROFILE,
    FUZZ_UNSUBSCRIBE,
    FUZZ_DESCRIBE,
    FUZZ_REQUESTS,
} fuzz_request_name;

extern const sinew_request fuzz_requests[FUZZ_REQUESTS];

#endif
