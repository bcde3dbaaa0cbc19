/* What docs/rooms.md forbids, written down a second time. */
#ifndef SINEW_TESTS_FUZZ_ROLES_H
#define SINEW_TESTS_FUZZ_ROLES_H

#include "room.h"

/* Whether the room, as it stands, may grant the member that request. */
bool fuzz_role_allows(const sinew_member *member, const Sinew__V1__ClientMessage *request);

/* A hash of all in its room that no request of the member's may change. */
uint64_t fuzz_hash_beyond_reach(const sinew_member *member);

#endif
