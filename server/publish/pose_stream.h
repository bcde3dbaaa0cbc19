/* A track is one character's stream of compact poses: to a feed, in a member's replies, or from a
 * member as frames. */
#ifndef SINEW_SERVER_POSE_STREAM_H
#define SINEW_SERVER_POSE_STREAM_H

#include "room/room.h"

/* An empty table of each kind, for a feed or a member to keep. */
sinew_id_map sinew_tracks_out(sinew_room *room);
sinew_id_map sinew_tracks_in(sinew_room *room);

typedef enum sinew_reach {
    SINEW_REACH_ALL,    /* Those who get it have had all before it. */
    SINEW_REACH_AFRESH, /* All who follow the track get it, but may have lost their place. */
    SINEW_REACH_ONE,    /* One who has lost its place gets it, and the others do not. */
} sinew_reach;

/* Gives a pose its compact form, of those bones, or with NULL of all. False if it has to stay
 * exact: memory is short, or its numbers are beyond the format. */
bool sinew_track_write(sinew_room *room, sinew_id_map *tracks, const sinew_actor *actor,
                       float precision, sinew_channel bones, sinew_reach reach, sinew_codec *codec,
                       Sinew__V1__Pose *pose);

/* Fills in each of a batch's frames that came compact. Those of a step that is then refused have
 * been read all the same. */
void sinew_tracks_read(sinew_member *member, const Sinew__V1__Step *message, sinew_frame *frames,
                       sinew_codec *codec);

/* Takes over a member's stream of frames from its last, given as a whole pose. */
sinew_status sinew_track_continue(sinew_member *member, const sinew_actor *actor,
                                  ProtobufCBinaryData last, sinew_error *error);

#endif
