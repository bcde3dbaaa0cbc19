#include "character/timeline.h"

#include "base/check.h"
#include "character/waiting_hits.h"
#include "math/elementary.h"
#include "math/placement.h"
#include "rig/frame_input.h"

#include <string.h>

enum { FILLED_SAMPLE_COST = 30, SKELETON_BONE_COST = 120 };

static double time_of(const sinew_frame *frame, uint32_t tick_rate)
{
    return frame->by_tick ? (double)frame->tick / tick_rate : frame->time;
}

double sinew_timeline_position(const sinew_tick_context *context, const sinew_frame *frame)
{
    return frame->by_tick ? (double)frame->tick
                          : sinew_tick_position(frame->time, context->tick_rate);
}

bool sinew_timeline_ticks(const sinew_tick_context *context, const sinew_character *character,
                          const sinew_frame *frame)
{
    return !character->started ||
           sinew_timeline_position(context, frame) >= (double)character->output.tick + 1;
}

sinew_status sinew_timeline_check(const sinew_tick_context *context,
                                  const sinew_character *character, const sinew_frame *frame,
                                  sinew_error *error)
{
    double time = time_of(frame, context->tick_rate);
    const char *field = frame->by_tick ? "tick" : "time";
    double most = frame->by_tick ? SINEW_MAX_TIME * context->tick_rate : SINEW_MAX_TIME;
    sinew_status status =
        sinew_check_range(frame->by_tick ? (double)frame->tick : time, -most, most, field, error);
    if (status == SINEW_OK && character->started && time <= character->timeline.time) {
        return sinew_fail(error, SINEW_INVALID, field,
                          "the time must increase, but %.15g follows %.15g", time,
                          character->timeline.time);
    }
    return status;
}

static void jump_to(sinew_timeline *timeline, const sinew_placement *root)
{
    timeline->before_jump = sinew_timeline_carry(timeline, &timeline->root);
    timeline->carry_origin = *root;
    timeline->jumped = true;
}

/* Takes the teleports in the queue that were still waiting for their frame. */
static void take_jumps(sinew_change_queue *queue, sinew_frame_span *s)
{
    for (size_t i = 0; i < queue->count; i++) {
        sinew_change *change = &queue->changes[i];
        if (change->kind == SINEW_CHANGE_JUMP && !change->number) {
            change->number = true;
            s->jumps = true;
            /* One sent ahead of this frame has its reset run before the jump, so that is repeated.
             */
            s->restarts |=
                i + 1 < queue->due && change[1].kind == SINEW_CHANGE_RESET && change[1].index < 0;
        }
    }
}

static void restart(const void *context, sinew_instance *instance)
{
    (void)context;
    instance->running = false;
}

/* Nothing is interpolated across a jump: until then, the earlier frame holds. */
static double share_at(const sinew_frame_span *s, int64_t tick)
{
    return s->jumps ? 0 : ((double)tick - s->from) / (s->to - s->from);
}

static void skip(sinew_character *character, const sinew_frame_span *s, int64_t ticks)
{
    sinew_timeline *timeline = &character->timeline;
    character->output.skipped_ticks = ticks;
    character->output.tick += ticks;
    timeline->carry_origin =
        sinew_placement_between(&timeline->root, &s->root, share_at(s, character->output.tick));
    timeline->before_jump = sinew_affine_identity();
    timeline->jumped = true;
    sinew_tick_skip(character, ticks);
}

sinew_frame_span sinew_timeline_begin(sinew_tick_context *context, sinew_workspace *workspace,
                                      sinew_character *character, const sinew_frame *frame)
{
    sinew_timeline *timeline = &character->timeline;
    sinew_frame_span s = {
        .character = character,
        .workspace = workspace,
        .time = time_of(frame, context->tick_rate),
        .from = timeline->position,
        .to = sinew_timeline_position(context, frame),
        .root = sinew_frame_input_root(&timeline->root, frame),
    };
    take_jumps(&character->queue, &s);
    s.last = (int64_t)sinew_floor(s.to);
    s.last_between = s.last - ((double)s.last == s.to || !character->started);
    character->output.skipped_ticks = 0;
    sinew_character_clear_notices(character);

    if (!character->started) {
        character->output.tick = s.last - 1;
        timeline->root = timeline->carry_origin = s.root;
    } else if (s.last - character->output.tick > context->frame_ticks) {
        skip(character, &s, s.last - character->output.tick - context->frame_ticks);
    }
    sinew_transform *bones = character->input;
    if (character->output.tick < s.last_between) {
        bones = workspace->next_input;
        memcpy(bones, character->input, character->input_rig->count * sizeof *bones);
    }
    s.has_ticks = sinew_timeline_has_tick(&s);
    sinew_frame_scratch scratch = sinew_workspace_frame_scratch(workspace);
    sinew_frame_input_bones(workspace->kernels, &scratch, character->input_rig, frame, bones);

    int64_t skipped = character->output.skipped_ticks;
    size_t filled = skipped < context->histories.ticks ? (size_t)skipped : context->histories.ticks;
    s.cost =
        character->costs.backlog + filled * (FILLED_SAMPLE_COST + character->costs.hitboxes) +
        (frame->space == SINEW_SPACE_SKELETON ? character->input_rig->count * SKELETON_BONE_COST
                                              : 0);
    return s;
}

/* A tick that falls before the frame. With the last, the frame's bones become the input. */
static sinew_tick tick_between(const sinew_frame_span *s)
{
    sinew_character *character = s->character;
    const sinew_transform *next = s->workspace->next_input;
    size_t count = character->input_rig->count;
    int64_t tick = character->output.tick + 1;
    double share = share_at(s, tick);
    sinew_placement root =
        s->jumps ? character->timeline.root
                 : sinew_placement_between(&character->timeline.root, &s->root, share);
    sinew_waiting_hits_advance(character, &s->workspace->pose, &root);
    s->workspace->kernels->interpolate(sinew_tick_input(s->workspace, character), character->input,
                                       next, count, (float)share);
    if (tick == s->last_between) {
        memcpy(character->input, next, count * sizeof *next);
    }
    return (sinew_tick){character, s->workspace, tick, root};
}

static void arrive(const sinew_frame_span *s)
{
    sinew_timeline *timeline = &s->character->timeline;
    if (s->jumps) {
        jump_to(timeline, &s->root);
    }
    if (s->restarts) {
        sinew_character_visit(s->character, restart, NULL);
    }
    timeline->time = s->time;
    timeline->position = s->to;
    timeline->root = s->root;
}

sinew_tick sinew_timeline_next_tick(sinew_frame_span *span)
{
    sinew_character *character = span->character;
    if (character->output.tick < span->last_between) {
        return tick_between(span);
    }
    arrive(span);
    span->has_arrived = true;
    sinew_waiting_hits_advance(character, &span->workspace->pose, &span->root);
    sinew_character_commit(character);
    memcpy(sinew_tick_input(span->workspace, character), character->input,
           character->input_rig->count * sizeof *character->input);
    return (sinew_tick){character, span->workspace, span->last, span->root};
}

void sinew_timeline_end(sinew_tick_context *context, const sinew_frame_span *span)
{
    sinew_character *character = span->character;
    if (span->has_ticks && !character->untrusted) {
        sinew_histories_note_tick(&context->histories, character->output.tick);
    }
    if (!span->has_arrived) {
        arrive(span);
        sinew_waiting_hits_add(character, &span->root);
        sinew_character_commit(character);
        sinew_character_publish_labels(context, character);
    }
}
