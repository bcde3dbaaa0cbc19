#include "play/schedule.h"

#include <math.h>

/* Frames that begin this little behind a live room keep their own times, and soon catch up. So the
 * run that makes the room prints what it would have offline. */
static const double CATCH_UP_SECONDS = 0.2;

/* Beyond any time that a world takes, and within what ticks can count. */
static const double FAR_SECONDS = 1e12;

void sinew_schedule_free(sinew_schedule *schedule)
{
    sinew_arena_free(&schedule->arena);
}

static double time_of(const sinew_schedule *schedule, const sinew_frame *frame)
{
    return frame->by_tick ? (double)frame->tick / schedule->tick_rate : frame->time;
}

/* As for any time, one within a microsecond of a tick is on it. */
static int64_t tick_at(const sinew_schedule *schedule, double time)
{
    return (int64_t)floor((time + 1e-6) * schedule->tick_rate);
}

static void begin(sinew_schedule *schedule, double time)
{
    double lag = sinew_backend_time(schedule->backend) - time;
    schedule->has_begun = true;
    schedule->first_tick = tick_at(schedule, time);
    if (!sinew_backend_is_live(schedule->backend)) {
        schedule->origin = lag;
    } else if (lag < 0 || lag > CATCH_UP_SECONDS) {
        schedule->shift = tick_at(schedule, lag);
    }
}

/* False if out of memory. */
static bool move_batch(sinew_schedule *schedule, sinew_batch *batch)
{
    sinew_arena *arena = &schedule->arena;
    sinew_arena_clear(arena);
    sinew_frame *frame = sinew_arena_copy(arena, batch->frames, 1, sizeof *frame);
    sinew_query *shots = sinew_arena_copy(arena, batch->shots, batch->shot_count, sizeof *shots);
    sinew_event *events =
        sinew_arena_allocate(arena, batch->frames->event_count + 1, sizeof *events);
    if (!frame || !shots || !events) {
        return false;
    }
    double seconds = (double)schedule->shift / schedule->tick_rate;
    frame->tick += schedule->shift;
    frame->time += seconds;
    for (size_t i = 0; i < batch->shot_count; i++) {
        shots[i].time += seconds;
    }
    if (schedule->begins_lap) {
        for (size_t i = 0; i < frame->event_count; i++) {
            events[i] = frame->events[i];
        }
        events[frame->event_count++] = (sinew_event){SINEW_EVENT(TELEPORT)};
        frame->events = events;
    }
    batch->frames = frame;
    batch->shots = shots;
    return true;
}

sinew_status sinew_schedule_take(sinew_schedule *schedule, sinew_batch *batch, sinew_error *error)
{
    double time = time_of(schedule, batch->frames);
    if (!(fabs(time) < FAR_SECONDS)) {
        /* The backend refuses it in its own words. */
        return SINEW_OK;
    }
    if (!schedule->has_begun) {
        begin(schedule, time);
    }
    schedule->last_tick = tick_at(schedule, time);
    if ((schedule->shift != 0 || schedule->begins_lap) && !move_batch(schedule, batch)) {
        return sinew_out_of_memory(error);
    }
    schedule->begins_lap = false;
    return schedule->realtime || sinew_backend_is_live(schedule->backend)
               ? sinew_backend_wait(schedule->backend,
                                    schedule->origin + time_of(schedule, batch->frames), error)
               : SINEW_OK;
}

void sinew_schedule_next_lap(sinew_schedule *schedule)
{
    schedule->shift += schedule->last_tick - schedule->first_tick + 1;
    schedule->begins_lap = true;
}
