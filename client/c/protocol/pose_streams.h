/* Follows a server's streams of compact poses, and gives callers plain ones. */
#ifndef SINEW_CLIENT_POSE_STREAMS_H
#define SINEW_CLIENT_POSE_STREAMS_H

#include "protocol/news.h"
#include "protocol/requests.h"
#include "support/id_map.h"

typedef struct sinew_pose_streams {
    sinew_id_map replies, watched; /* Each character's stream of either kind. */
    sinew_id_map arrivals;         /* What has come of each watched character. */
    bool is_lost;                  /* A pose has been refused. */
} sinew_pose_streams;

sinew_pose_streams sinew_pose_streams_make(sinew_allocator allocator);
void sinew_pose_streams_free(sinew_pose_streams *self);

/* Takes out of a watcher's poses those that other messages have overtaken. */
void sinew_pose_streams_drop_late(sinew_pose_streams *self,
                                  const Sinew__V1__ServerMessage *message);

/* Fills in those of a decoded reply's outputs that came compact. newest is the sequence of the
 * newest request. */
void sinew_pose_streams_read(sinew_pose_streams *self, sinew_definitions *definitions,
                             uint64_t newest, const Sinew__V1__ServerMessage *message,
                             sinew_codec *codec, sinew_reply *reply);

/* A character's spawn is the counted message of that number. */
void sinew_pose_streams_note_spawn(sinew_pose_streams *self, sinew_character_id character,
                                   uint64_t number, sinew_codec *codec);

/* A new connection numbers its poses from the start. */
void sinew_pose_streams_reset_order(sinew_pose_streams *self);

/* Drops the streams that a reply or some news has ended. */
void sinew_pose_streams_drop_ended(sinew_pose_streams *self, const sinew_reply *reply,
                                   const sinew_expectation *expected);

#endif
