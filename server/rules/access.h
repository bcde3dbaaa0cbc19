/* What a player may do, and to which characters. The tables of requests and of commands say which
 * of these each kind must pass; an authority need pass none. A failure is SINEW_DENIED, unless
 * it is over a hidden character. */
#ifndef SINEW_SERVER_ACCESS_H
#define SINEW_SERVER_ACCESS_H

#include "room/room.h"

/* A character that does not exist passes: that is for the world to refuse. */
typedef sinew_status sinew_access_check(const sinew_member *member,
                                        const Sinew__V1__ClientMessage *request,
                                        sinew_error *error);

sinew_access_check sinew_access_events, sinew_access_put, sinew_access_spawn, sinew_access_despawn;

/* A step is checked a part at a time. An authority passes these. */
sinew_status sinew_access_frame(const sinew_member *member, const Sinew__V1__Frame *frame,
                                sinew_error *error);
sinew_status sinew_access_shot(const sinew_member *member, const Sinew__V1__Query *shot,
                               sinew_error *error);

/* These two reads would show the variables that a spawn did not share. */
sinew_access_check sinew_access_read_value, sinew_access_read_snapshot;

/* action completes "only an authority may". */
sinew_status sinew_access_deny(sinew_error *error, const char *field, const char *action);

/* These find no character that is hidden. The first is for a bone, a stack, gizmos, a blueprint and
 * the input. */
sinew_access_check sinew_access_read, sinew_access_read_poses, sinew_access_read_hitboxes;

#endif
