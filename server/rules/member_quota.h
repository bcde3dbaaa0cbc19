/* How large and how costly a member's requests may be, and how much memory it may hold. Every
 * failure here is SINEW_LIMIT. */
#ifndef SINEW_SERVER_MEMBER_QUOTA_H
#define SINEW_SERVER_MEMBER_QUOTA_H

#include "room/room.h"

/* The most bytes that one of its requests may unpack to. */
size_t sinew_quota_unpacked_bytes(const sinew_member *member);

/* The most bytes in one of its steps, or in one reply; that limit's name; and the refusal for more.
 */
size_t sinew_quota_batch_bytes(const sinew_member *member);
const char *sinew_quota_batch_name(const sinew_member *member);
sinew_status sinew_fail_batch(const sinew_member *member, const char *what, sinew_error *error);

/* For what the room will have to send in one piece, since whoever cannot be sent it is lost. */
sinew_status sinew_quota_check_message(const sinew_room *room, size_t size, const char *what,
                                       sinew_error *error);

/* Fails the codec if a message could not be passed on to watchers and predictors in one piece. */
void sinew_quota_check_passing_on(const sinew_room *room, const void *message, sinew_codec *codec);

/* The same for a put of that size, which can be passed on in slices. */
sinew_status sinew_quota_check_definition(const sinew_room *room, size_t size, sinew_error *error);

/* Refuses a player's variables and events if, with the changes that are waiting, they could leave
 * no room in its character's queue for a hit. */
sinew_status sinew_quota_check_changes(size_t waiting, size_t variable_count, size_t event_count,
                                       sinew_error *error);

/* The most estimated microseconds that building one reply for it may take. */
double sinew_quota_reply_cost(const sinew_member *member);

/* Refuses more shots in one step than the member may have its room wait for. */
sinew_status sinew_quota_check_shots(const sinew_member *member, size_t count, sinew_error *error);

/* These two go round a command. The first holds it to the memory and the cost that the member has
 * left; member is NULL for the room itself. The second returns the command's status, and says which
 * of the server's limits it was that refused it. */
void sinew_quota_begin(sinew_room *room, const sinew_member *member, sinew_command_kind kind);
sinew_status sinew_quota_end(sinew_room *room, sinew_status status, sinew_error *error);

#endif
