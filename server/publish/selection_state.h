/* What pose_selection.c and selection_send.c share. */
#ifndef SINEW_SERVER_SELECTION_STATE_H
#define SINEW_SERVER_SELECTION_STATE_H

#include "publish/pose_priority.h"
#include "publish/pose_selection.h"
#include "publish/shared_stream.h"

/* A pose that a watcher has. */
typedef struct sinew_sent_pose {
    uint64_t number; /* In its shared stream. 0: none. */
    uint32_t sent;   /* How many of the character's had then been sent. */
} sinew_sent_pose;

/* A character that the watcher has been told of. */
typedef struct sinew_selected {
    sinew_pose_priority priority;
    uint64_t sent_step; /* The character's. 0 if that pose was lost. */
    int64_t sent_tick;
    double sent_at;

    sinew_shared_stream *stream;
    float precision;
    uint32_t sent;
    sinew_sent_pose base, older;

    uint64_t introduced; /* The count of messages that the watcher must hear to know of it. */
    bool is_in_datagrams;
    unsigned losses;     /* Of its poses, in a row. */
    double stream_until; /* Its poses are too large for datagrams until then. */
    uint64_t first_tag;  /* Earlier datagrams hold poses that are of no use as bases. */
    uint64_t open_tag;   /* That of its newest pose, until its fate is known. */
} sinew_selected;

/* A pose in a datagram whose fate is not known yet. */
typedef struct sinew_pose_in_flight {
    uint64_t tag;
    sinew_character_id character;
    sinew_sent_pose pose;
} sinew_pose_in_flight;

typedef struct sinew_selection {
    sinew_selected *entries; /* By rising id. */
    size_t count, capacity;
    sinew_bytes flights;
    double credit, credited_at; /* Bytes that it may be sent now. */
    double planned_at;
} sinew_selection;

/* NULL if there is none. self may be NULL. */
sinew_selected *sinew_selection_find(const sinew_selection *self, sinew_character_id id);

void sinew_selected_note_arrival(sinew_selected *e, sinew_sent_pose pose);

/* Its next pose is then whole. */
void sinew_selected_forget_bases(sinew_selected *e);

#endif
