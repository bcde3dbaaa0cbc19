/* Follows a server's streams of compact poses, and gives callers plain ones. */
#ifndef SINEW_CLIENT_POSE_STREAMS_H
#define SINEW_CLIENT_POSE_STREAMS_H

#include "protocol/news.h"
#include "protocol/requests.h"
#include "support/id_map.h"

typedef struct sinew_pose_streams {
    sinew_id_map replies, watched; /* Each character's stream of either kind. */
    bool is_lost;                  /* A pose has been refused. */
} sinew_pose_streams;

sinew_pose_streams sinew_pose_streams_make(sinew_allocator allocator);
void sinew_pose_streams_free(sinew_pose_streams *self);

/* Fills in those of a decoded reply's outputs that came compact. newest is the sequence of the
 * newest request. */
void sinew_pose_streams_read(sinew_pose_streams *self, sinew_definitions *definitions,
                             uint64_t newest, const Sinew__V1__Results *message, sinew_codec *codec,
                             sinew_reply *reply);

/* Drops the streams that a reply or some news has ended. */
void sinew_pose_streams_drop_ended(sinew_pose_streams *self, const sinew_reply *reply,
                                   const sinew_expectation *expected);

#endif
