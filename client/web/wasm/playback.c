/* Playheads, buffers and the room's clock. A buffer here holds times alone: the SDK keeps the
 * poses, so that one is copied in only to be blended. */
#include "exchange.h"
#include "playback/buffer.h"
#include "playback/playhead.h"
#include "protocol/clock_sync.h"

#include <sinew/math.h>

/* ---- Playheads ---- */

EXPORT(sinew_playhead *, playheadCreate, double min_delay, double max_delay)
{
    sinew_playhead_def def = {sizeof def, min_delay, max_delay};
    sinew_playhead *playhead;
    sinew_playhead_create(&def, &playhead, &web_error);
    return playhead;
}

EXPORT(void, playheadDestroy, sinew_playhead *playhead)
{
    sinew_playhead_destroy(playhead);
}

EXPORT(void, playheadObserve, sinew_playhead *playhead, double previous, double time,
       double arrival)
{
    sinew_playhead_observe(playhead, previous, time, arrival);
}

EXPORT(double, playheadAdvance, sinew_playhead *playhead, double now)
{
    return sinew_playhead_advance(playhead, now);
}

EXPORT(double, playheadDelay, const sinew_playhead *playhead)
{
    return sinew_playhead_delay(playhead);
}

EXPORT(double, playheadWaited, const sinew_playhead *playhead)
{
    return sinew_playhead_waited(playhead);
}

EXPORT(double, playheadEarliest, const sinew_playhead *playhead)
{
    return sinew_playhead_earliest(playhead);
}

/* ---- Buffers ---- */

EXPORT(sinew_buffer *, bufferCreate, sinew_playhead *playhead, size_t capacity, double max_hold)
{
    sinew_buffer_def def = {sizeof def, playhead, 0, capacity, max_hold};
    sinew_buffer *buffer;
    sinew_buffer_create(&def, &buffer, &web_error);
    return buffer;
}

EXPORT(void, bufferDestroy, sinew_buffer *buffer)
{
    sinew_buffer_destroy(buffer);
}

/* Returns the time of the pose that went, if this one overfilled it. */
EXPORT(double, bufferPush, sinew_buffer *buffer, double time, double jump_tick, double arrival)
{
    sinew_output pose = {.time = time, .jump_tick = (int64_t)jump_tick, .root.rotation.w = 1};
    sinew_buffer_push(buffer, &pose, arrival, &web_error);
    return sinew_buffer_dropped_time(buffer);
}

/* These two return the time of the pose to show, or NaN for none. */
EXPORT(double, bufferSample, sinew_buffer *buffer, double time)
{
    const sinew_output *pose = sinew_buffer_sample(buffer, time);
    return pose ? pose->time : (double)NAN;
}

EXPORT(double, bufferDraw, sinew_buffer *buffer, double now)
{
    const sinew_output *pose = sinew_buffer_draw(buffer, now);
    return pose ? pose->time : (double)NAN;
}

EXPORT(double, bufferTimeNear, const sinew_buffer *buffer, double time, bool is_after)
{
    return sinew_buffer_time_near(buffer, time, is_after);
}

EXPORT(double, bufferDelay, const sinew_buffer *buffer)
{
    return sinew_buffer_delay(buffer);
}

/* Moves the first pose's root and bones a share of the way to the second's. */
EXPORT(void, mix, size_t bone_count, double share)
{
    sinew_output from = web_pose_read(&web_poses[0], 0), to = web_pose_read(&web_poses[1], 0);
    from.root = sinew_placement_between(&from.root, &to.root, share);
    web_pose_write(web_poses, &from);
    for (size_t i = 0; i < bone_count; i++) {
        if (!sinew_same_bits(&from.bones[i], &to.bones[i], sizeof *to.bones)) {
            web_poses->bones[i] = sinew_transform_mix(&from.bones[i], &to.bones[i], (float)share);
        }
    }
}

/* ---- The room's clock ---- */

EXPORT(sinew_clock_sync *, clockCreate, bool is_live, double room_time, double now)
{
    sinew_clock_sync *clock = sinew_allocate(NULL, 1, sizeof *clock);
    if (clock) {
        sinew_clock_sync_start(clock, is_live, room_time, now);
    } else {
        sinew_out_of_memory(&web_error);
    }
    return clock;
}

EXPORT(void, clockDestroy, sinew_clock_sync *clock)
{
    sinew_release(NULL, clock, 1, sizeof *clock);
}

/* Returns the seconds to leave before the next ping. */
EXPORT(double, clockHear, sinew_clock_sync *clock, double room_time, double asked_at, double now)
{
    sinew_clock_sync_ping_sent(clock, asked_at);
    sinew_clock_sync_pong_received(clock, room_time, now);
    return clock->next_at - now;
}

EXPORT(double, clockRead, sinew_clock_sync *clock, double now)
{
    return sinew_clock_sync_room_time(clock, now);
}

EXPORT(double, clockRoundTrip, const sinew_clock_sync *clock)
{
    return sinew_clock_sync_round_trip(clock);
}
