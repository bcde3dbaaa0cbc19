/* Smooth poses from a network that delays, reorders, repeats and loses them.
 *
 * Each character has a buffer, which gives its pose at any time. One playhead, which all of a
 * room's buffers share, chooses a time for them all: as recent as it can be without running out of
 * poses. Where characters come at different rates, as under a budget, draw each at its own time.
 *
 *     for each pose that came:    sinew_buffer_push(its buffer, pose, now, &error);
 *     double time = sinew_playhead_advance(playhead, now);
 *     for each character:         draw(sinew_buffer_draw(its buffer, now));
 *     on the trigger:             shoot, with that time, and each drawn pose's in timed and times;
 *
 * To draw them all at the one time instead, which is that of the rarest:
 *
 *     for each character:         draw(sinew_buffer_sample(its buffer, time));
 *     on the trigger:             shoot, with has_time and that time;
 *
 * Nothing here uses a socket or reads a clock, and only the two create calls allocate. `now` and
 * `arrival` are seconds on any one steady clock of the game's; every other time is the room's. One
 * thread at a time may use a playhead and its buffers. */
#ifndef SINEW_BUFFER_H
#define SINEW_BUFFER_H

#include <sinew/client.h>

SINEW_BEGIN_DECLARATIONS

/* ---- The time to draw ---- */

typedef struct sinew_playhead sinew_playhead;

/* The delay is how long a pose that came by the quickest way waits to be drawn. The playhead makes
 * it just cover the jitter, the loss and the time between poses of the last eight seconds. */
typedef struct sinew_playhead_def {
    size_t size;
    double min_delay; /* Seconds. */
    double max_delay; /* Seconds, up to 60. 0: half a second. Keep it above the time between poses;
                       * a shot expires if this and the round trip outlast the history. */
    sinew_allocator allocator;
} sinew_playhead_def;

/* def may be NULL. A room whose time starts again needs a new playhead and new buffers. */
SINEW_CLIENT_API sinew_status sinew_playhead_create(const sinew_playhead_def *def,
                                                    sinew_playhead **playhead, sinew_error *error);
/* After its buffers. playhead may be NULL. */
SINEW_CLIENT_API void sinew_playhead_destroy(sinew_playhead *playhead);

/* Gives the time at which to sample every buffer, and to put in a shot at what they show. Call it
 * once a frame, after pushing. It gives 0 until there has been a pose.
 *
 * From then on the time never falls, and keeps within a tenth of the pace of now, with two
 * exceptions: it waits at the newest pose of any buffer, and it cuts forward if an outage has left
 * it more than max_delay behind. */
SINEW_CLIENT_API double sinew_playhead_advance(sinew_playhead *playhead, double now);

/* The delay at the last advance, in seconds. */
SINEW_CLIENT_API double sinew_playhead_delay(const sinew_playhead *playhead);

/* ---- One character's poses ---- */

typedef struct sinew_buffer sinew_buffer;

typedef struct sinew_buffer_def {
    size_t size;
    sinew_playhead *playhead; /* Hears of each arrival. NULL if the game chooses its own times. */
    size_t bone_count;        /* Of every pose: up to SINEW_MAX_BONES. */
    size_t capacity;          /* Poses kept: 4 to 4096. 0: 32. When it is full the oldest goes, or,
                               * if the playhead still needs that, the one least missed. */
    double max_hold;          /* Seconds that a pose may stand in for missing ones. 0: one. May be
                               * INFINITY. Poses further apart than this are not interpolated. */
    sinew_allocator allocator;
} sinew_buffer_def;

SINEW_CLIENT_API sinew_status sinew_buffer_create(const sinew_buffer_def *def,
                                                  sinew_buffer **buffer, sinew_error *error);
/* buffer may be NULL. */
SINEW_CLIENT_API void sinew_buffer_destroy(sinew_buffer *buffer);

/* Copies a pose's character, tick, time, root, bones and jump_tick. It reads no other member, so a
 * game may fill one in from its own packets. Poses may come in any order and at any rate; one for a
 * time that the buffer already has is ignored. One with another number of bones, a number that
 * is not finite, or a time or place beyond 1e12 is SINEW_INVALID and changes nothing. */
SINEW_CLIENT_API sinew_status sinew_buffer_push(sinew_buffer *buffer, const sinew_output *pose,
                                                double arrival, sinew_error *error);

/* The pose at a time, good until this buffer is next sampled. It has the tick of the pose before
 * that time, and no notices.
 *
 * It never guesses. Past the newest pose, and on the way to a teleport, it holds the pose before;
 * the result then has that pose's time, which is the one for a shot at this character. It is NULL
 * before the oldest pose, and once a hold has lasted max_hold, the playhead's waiting included. */
SINEW_CLIENT_API const sinew_output *sinew_buffer_sample(sinew_buffer *buffer, double time);

/* The same at a time of the buffer's own, which is as recent as this character's poses allow,
 * whatever the others' do. Call it once a frame, after pushing. The result's time is the one for a
 * shot at this character.
 *
 * That time never falls, and keeps within a fifth of the pace of now, with the playhead's two
 * exceptions. Its delay covers the character's rate and jitter, but not a rare loss. It keeps to
 * the min_delay and max_delay of the playhead, if there is one. */
SINEW_CLIENT_API const sinew_output *sinew_buffer_draw(sinew_buffer *buffer, double now);

/* The delay at the last such call, in seconds. */
SINEW_CLIENT_API double sinew_buffer_delay(const sinew_buffer *buffer);

SINEW_END_DECLARATIONS

#endif
