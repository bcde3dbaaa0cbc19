/* What a member's token decides after the hello: whether the member may stay, whether it may
 * resume, and how many others may use the same token. */
#ifndef SINEW_SERVER_MEMBER_TOKEN_H
#define SINEW_SERVER_MEMBER_TOKEN_H

#include "room/room.h"

/* room is empty for a private one. */
bool sinew_grant_covers(const sinew_grant *grant, const char *room);

/* Adds -1, 0 or 1 to the token's members or connections, and returns how many there are. */
size_t sinew_token_count(const sinew_room_context *context, sinew_count_kind kind, uint64_t id,
                         int change);

/* Fails if the key that signed the token has been removed. */
sinew_status sinew_token_check_key(const sinew_room_context *context, const sinew_grant *grant,
                                   sinew_error *error);

/* Whether the token may bring in one more member, or have one more client wait for a room. */
sinew_status sinew_token_check_join(const sinew_room_context *context, const sinew_grant *grant,
                                    sinew_error *error);
sinew_status sinew_token_check_wait(const sinew_room_context *context, const sinew_grant *grant,
                                    sinew_error *error);

/* token is the hello's, and may be NULL. If it is good, it renews the member's. */
sinew_status sinew_token_check_resume(sinew_member *member, const char *token, double now,
                                      sinew_error *error);

/* The member takes on the token's expiry and key, and may do just what it could before. */
sinew_status sinew_token_renew(sinew_member *member, const char *token, sinew_error *error);

#endif
