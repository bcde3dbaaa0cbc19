/* A character's poses at one precision, for watchers that each get only some of them. A pose is
 * quantised once, when the first of them needs it, and each gets a delta from those that it has. */
#ifndef SINEW_SERVER_SHARED_STREAM_H
#define SINEW_SERVER_SHARED_STREAM_H

#include "publish/watch_group.h"

typedef struct sinew_shared_stream sinew_shared_stream;

/* Two of a stream's poses, which are numbered from 1. 0: none. */
typedef struct sinew_pose_bases {
    uint64_t base, older;
} sinew_pose_bases;

/* Finds or makes the stream of the bones that a group's view asks for. NULL if memory is short.
 * Release it before the character or the group goes. */
sinew_shared_stream *sinew_shared_stream_hold(sinew_room *room, sinew_room_character *character,
                                              const sinew_watch_group *group, float precision,
                                              sinew_account *payer, sinew_codec *codec);
/* stream may be NULL. */
void sinew_shared_stream_release(sinew_shared_stream *stream);

/* Gives a pose the character's present one in compact form, and returns its number; or 0 if it has
 * to stay exact. A whole pose tells nothing of the one before it. */
uint64_t sinew_shared_stream_write(sinew_room *room, sinew_shared_stream *stream,
                                   sinew_pose_bases bases, sinew_codec *codec,
                                   Sinew__V1__Pose *pose);

#endif
