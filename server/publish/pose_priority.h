/* Shares a watcher's bandwidth among its characters: how often each is to come, and how finely. */
#ifndef SINEW_SERVER_POSE_PRIORITY_H
#define SINEW_SERVER_POSE_PRIORITY_H

#include "room/room.h"

/* One character, for one watcher. All zero is one that has yet to be planned for. */
typedef struct sinew_pose_priority {
    sinew_room_character *character;
    float size;         /* A moving mean of its deltas' bytes. */
    float nearness;     /* Above 0, up to 1. */
    float most_rate;    /* As often as it has a new pose that the watcher wants. */
    float rate;         /* Poses a second, while it moves. */
    uint8_t coarseness; /* 0 is the watcher's own precision. */
} sinew_pose_priority;

/* Sets each one's rate and coarseness. They lie stride bytes apart. */
void sinew_priorities_plan(const sinew_member *member, double bandwidth, sinew_pose_priority *first,
                           size_t count, size_t stride);

/* How many of its intervals have passed in so many seconds; or less, if that is under
 * one. The highest goes first. */
float sinew_priority_lateness(const sinew_pose_priority *priority, double seconds, double now);

void sinew_priority_note_delta(sinew_pose_priority *priority, size_t bytes);

/* In metres, and never finer than finest. */
float sinew_priority_precision(const sinew_pose_priority *priority, float finest);

/* Whether it is one of those that a budget uses by itself, and so many watchers share. */
bool sinew_is_standard_precision(float precision);

#endif
