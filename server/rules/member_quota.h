/* How much one member may use of what all share. Every failure here is SINEW_LIMIT. */
#ifndef SINEW_SERVER_MEMBER_QUOTA_H
#define SINEW_SERVER_MEMBER_QUOTA_H

#include "room/room.h"

/* Checks that it may make one more character for that owner, and counts the attempt. */
sinew_status sinew_quota_check_spawn(sinew_member *member, const sinew_member *owner,
                                     sinew_error *error);

/* Likewise. */
sinew_status sinew_quota_check_queries(sinew_member *member, size_t count, sinew_error *error);

/* The most bytes in one of its steps, or in one reply; and the refusal for more. */
size_t sinew_quota_batch_bytes(const sinew_member *member);
sinew_status sinew_fail_batch(const sinew_member *member, const char *what, sinew_error *error);

/* For what the room will have to send in one piece, since whoever cannot be sent it is lost. */
sinew_status sinew_quota_check_message(const sinew_room *room, size_t size, const char *what,
                                       sinew_error *error);

/* Refuses a player's variables and events if, with the changes that are waiting, they could leave
 * no room in its character's queue for a hit. */
sinew_status sinew_quota_check_changes(size_t waiting, size_t variable_count, size_t event_count,
                                       sinew_error *error);

/* The memory that its next definition or character may take. */
size_t sinew_quota_bytes_left(const sinew_member *member);

/* These two go round a command. The first holds it to so many bytes, and to the cost that the
 * member has left; member is NULL for the room itself. The second returns the command's status, and
 * says which of the server's limits it was that refused it. */
void sinew_quota_begin(sinew_room *room, const sinew_member *member, size_t bytes);
sinew_status sinew_quota_end(sinew_room *room, sinew_status status, sinew_error *error);

/* Counts seconds of its thread's time against it. */
void sinew_quota_charge_time(sinew_member *member, double seconds, double now);

/* Seconds until it is within its share of that again; 0 if it is. */
double sinew_time_over_quota(sinew_member *member, double now);

#endif
