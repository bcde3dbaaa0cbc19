#include "playback/buffer.h"

#include "playback/arrivals.h"
#include "playback/cursor.h"
#include "playback/playhead.h"
#include "support/memory.h"
#include "support/sized.h"

#include <sinew/math.h>

#include <math.h>
#include <string.h>

enum { LEAST_CAPACITY = 4, DEFAULT_CAPACITY = 32, MOST_CAPACITY = 4096 };
#define DEFAULT_MAX_HOLD 1.0

typedef struct slot {
    sinew_output pose;
    sinew_transform *bones; /* pose.bones. They stay where they are when slots move. */
} slot;

/* One block: this, the slots, and then the bones of each slot and of the sample. */
struct sinew_buffer {
    sinew_buffer_def def;
    sinew_arrivals arrivals;
    sinew_cursor cursor; /* Once it has been drawn at a time of its own. */
    slot sample;
    size_t count;
    slot slots[]; /* By rising time. One more than the capacity, to take a pose before one goes. */
};

static size_t block_size(const sinew_buffer_def *def)
{
    return sizeof(sinew_buffer) + (def->capacity + 1) * sizeof(slot) +
           (def->capacity + 2) * def->bone_count * sizeof(sinew_transform);
}

static sinew_status check_def(const sinew_buffer_def *def, sinew_error *error)
{
    if (def->bone_count > SINEW_MAX_BONES) {
        return sinew_fail(error, SINEW_INVALID, "bone_count", "must be from 0 to %d, not %zu",
                          SINEW_MAX_BONES, def->bone_count);
    }
    if (def->capacity < LEAST_CAPACITY || def->capacity > MOST_CAPACITY) {
        return sinew_fail(error, SINEW_INVALID, "capacity", "must be from %d to %d, not %zu",
                          LEAST_CAPACITY, MOST_CAPACITY, def->capacity);
    }
    if (!(def->max_hold > 0)) {
        return sinew_fail(error, SINEW_INVALID, "max_hold", "must be 0 or more, not %g",
                          def->max_hold);
    }
    return SINEW_OK;
}

sinew_status sinew_buffer_create(const sinew_buffer_def *def, sinew_buffer **buffer,
                                 sinew_error *error)
{
    *buffer = NULL;
    sinew_buffer_def own;
    sinew_status status = SINEW_READ_SIZED(&own, def, 0, error);
    status = status == SINEW_OK ? sinew_check_allocator(own.allocator, error) : status;
    own.capacity = own.capacity == 0 ? DEFAULT_CAPACITY : own.capacity;
    own.max_hold = own.max_hold == 0 ? DEFAULT_MAX_HOLD : own.max_hold;
    if (status == SINEW_OK) {
        status = check_def(&own, error);
    }
    if (status != SINEW_OK) {
        return status;
    }
    sinew_buffer *made = sinew_allocate(&own.allocator, block_size(&own), 1);
    if (!made) {
        return sinew_out_of_memory(error);
    }
    made->def = own;
    /* Quicker than a playhead, since it has each lost pose to make up for. */
    made->cursor = (sinew_cursor){.max_slew = 0.2, .steer_seconds = 0.25};
    made->sample.bones = (sinew_transform *)&made->slots[own.capacity + 1];
    for (size_t i = 0; i <= own.capacity; i++) {
        made->slots[i].bones = made->sample.bones + (i + 1) * own.bone_count;
    }
    *buffer = made;
    return SINEW_OK;
}

void sinew_buffer_destroy(sinew_buffer *buffer)
{
    if (buffer) {
        sinew_buffer_def def = buffer->def;
        sinew_release(&def.allocator, buffer, block_size(&def), 1);
    }
}

/* ---- Pushing ---- */

static bool is_finite_vector(sinew_vec3 v)
{
    return isfinite(v.x) && isfinite(v.y) && isfinite(v.z);
}

static bool is_finite_rotation(sinew_quat q)
{
    return isfinite(q.x) && isfinite(q.y) && isfinite(q.z) && isfinite(q.w);
}

static sinew_status fail_time(const char *field, double time, sinew_error *error)
{
    return sinew_fail(error, SINEW_INVALID, field, "must be within %g seconds of 0, not %g",
                      SINEW_LARGEST, time);
}

static sinew_status check_pose(const sinew_output *pose, size_t bone_count, sinew_error *error)
{
    if (pose->bone_count != bone_count || (bone_count > 0 && !pose->bones)) {
        return sinew_fail(error, SINEW_INVALID, "bones", "must be the buffer's %zu, not %zu",
                          bone_count, pose->bones ? pose->bone_count : 0);
    }
    if (!sinew_is_bounded(pose->time)) {
        return fail_time("time", pose->time, error);
    }
    const sinew_placement *root = &pose->root;
    if (!sinew_is_bounded(root->translation.x) || !sinew_is_bounded(root->translation.y) ||
        !sinew_is_bounded(root->translation.z) || !is_finite_rotation(root->rotation) ||
        !is_finite_vector(root->scale)) {
        return sinew_fail(error, SINEW_INVALID, "root", "must be finite, and within %g m",
                          SINEW_LARGEST);
    }
    for (size_t i = 0; i < bone_count; i++) {
        const sinew_transform *bone = &pose->bones[i];
        if (!is_finite_vector(bone->translation) || !is_finite_rotation(bone->rotation) ||
            !is_finite_vector(bone->scale)) {
            sinew_fail(error, SINEW_INVALID, NULL, "must be finite");
            return sinew_fail_within(error, SINEW_INVALID, "bones.%zu", i);
        }
    }
    return SINEW_OK;
}

static void fill(slot *into, const sinew_output *pose)
{
    into->pose = (sinew_output){
        .character = pose->character,
        .tick = pose->tick,
        .time = pose->time,
        .root = pose->root,
        .bones = into->bones,
        .bone_count = pose->bone_count,
        .jump_tick = pose->jump_tick,
    };
    if (pose->bone_count > 0) {
        memcpy(into->bones, pose->bones, pose->bone_count * sizeof *into->bones);
    }
}

/* How many poses are at or before a time. */
static size_t count_until(const sinew_buffer *buffer, double time)
{
    size_t count = buffer->count;
    while (count > 0 && !(buffer->slots[count - 1].pose.time <= time)) {
        count--;
    }
    return count;
}

static void move_slot(slot *slots, size_t from, size_t to)
{
    slot moved = slots[from];
    if (from < to) {
        memmove(&slots[from], &slots[from + 1], (to - from) * sizeof *slots);
    } else {
        memmove(&slots[to + 1], &slots[to], (from - to) * sizeof *slots);
    }
    slots[to] = moved;
}

/* The earliest time that it may yet be drawn at. */
static double earliest(const sinew_buffer *buffer)
{
    const sinew_playhead *playhead = buffer->def.playhead;
    if (buffer->cursor.started) {
        return sinew_cursor_earliest(&buffer->cursor, buffer->slots[buffer->count - 1].pose.time,
                                     sinew_playhead_def_of(playhead)->max_delay);
    }
    return playhead ? sinew_playhead_earliest(playhead) : HUGE_VAL;
}

/* While the first two are being drawn, the one whose going leaves the shortest gap. */
static size_t least_missed(const sinew_buffer *buffer)
{
    const slot *slots = buffer->slots;
    if (slots[1].pose.time <= earliest(buffer)) {
        return 0;
    }
    size_t best = 2;
    for (size_t i = best + 1; i + 1 < buffer->count; i++) {
        if (slots[i + 1].pose.time - slots[i - 1].pose.time <
            slots[best + 1].pose.time - slots[best - 1].pose.time) {
            best = i;
        }
    }
    return best;
}

sinew_status sinew_buffer_push(sinew_buffer *buffer, const sinew_output *pose, double arrival,
                               sinew_error *error)
{
    sinew_status status = sinew_is_bounded(arrival)
                              ? check_pose(pose, buffer->def.bone_count, error)
                              : fail_time("arrival", arrival, error);
    if (status != SINEW_OK) {
        return status;
    }
    size_t place = count_until(buffer, pose->time);
    double previous = place > 0 ? buffer->slots[place - 1].pose.time : -HUGE_VAL;
    if (previous == pose->time) {
        return SINEW_OK;
    }
    if (place == buffer->count) {
        sinew_arrivals_note(&buffer->arrivals, previous, pose->time, arrival);
    }
    if (buffer->def.playhead && place == buffer->count) {
        sinew_playhead_observe(buffer->def.playhead, previous, pose->time, arrival);
    }
    fill(&buffer->slots[buffer->count], pose);
    move_slot(buffer->slots, buffer->count++, place);
    if (buffer->count > buffer->def.capacity) {
        move_slot(buffer->slots, least_missed(buffer), buffer->def.capacity);
        buffer->count--;
    }
    return SINEW_OK;
}

double sinew_buffer_dropped_time(const sinew_buffer *buffer)
{
    return buffer->slots[buffer->def.capacity].pose.time;
}

/* ---- Sampling ---- */

double sinew_buffer_time_near(const sinew_buffer *buffer, double time, bool is_after)
{
    return buffer->slots[count_until(buffer, time) - !is_after].pose.time;
}

static void move_toward(slot *sample, const sinew_output *next, double time)
{
    double share = (time - sample->pose.time) / (next->time - sample->pose.time);
    sample->pose.time = time;
    sample->pose.root = sinew_placement_between(&sample->pose.root, &next->root, share);
    for (size_t i = 0; i < next->bone_count; i++) {
        if (memcmp(&sample->bones[i], &next->bones[i], sizeof *next->bones) != 0) {
            sample->bones[i] =
                sinew_transform_mix(&sample->bones[i], &next->bones[i], (float)share);
        }
    }
}

static const sinew_output *sample_at(sinew_buffer *buffer, double time, double waited)
{
    size_t place = count_until(buffer, time);
    if (place == 0) {
        return NULL;
    }
    const sinew_output *before = &buffer->slots[place - 1].pose;
    const sinew_output *after = place < buffer->count ? &buffer->slots[place].pose : NULL;
    bool has_path = after && after->jump_tick == before->jump_tick &&
                    after->time - before->time <= buffer->def.max_hold;
    if (!has_path && time - before->time + waited > buffer->def.max_hold) {
        return NULL;
    }
    fill(&buffer->sample, before);
    if (has_path && time > before->time) {
        move_toward(&buffer->sample, after, time);
    }
    return &buffer->sample.pose;
}

const sinew_output *sinew_buffer_sample(sinew_buffer *buffer, double time)
{
    const sinew_playhead *playhead = buffer->def.playhead;
    return sample_at(buffer, time, playhead ? sinew_playhead_waited(playhead) : 0);
}

const sinew_output *sinew_buffer_draw(sinew_buffer *buffer, double now)
{
    if (buffer->count == 0 || !sinew_is_bounded(now)) {
        return NULL;
    }
    const sinew_playhead_def *def = sinew_playhead_def_of(buffer->def.playhead);
    double delay = sinew_clamp_time(buffer->arrivals.delay, def->min_delay, def->max_delay);
    double goal = fmax(now - buffer->arrivals.quickest - delay, buffer->slots[0].pose.time);
    sinew_cursor *cursor = &buffer->cursor;
    sinew_cursor_advance(cursor, now, goal, buffer->slots[buffer->count - 1].pose.time,
                         def->max_delay);
    return sample_at(buffer, fmax(cursor->time, buffer->slots[0].pose.time), cursor->waited);
}

double sinew_buffer_delay(const sinew_buffer *buffer)
{
    const sinew_cursor *cursor = &buffer->cursor;
    return cursor->started ? cursor->now - cursor->time - buffer->arrivals.quickest : 0;
}
