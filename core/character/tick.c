#include "character/tick.h"

#include "character/step_context.h"
#include "math/placement.h"

#include <string.h>

sinew_affine sinew_timeline_carry(const sinew_timeline *timeline, const sinew_placement *root)
{
    sinew_affine carry = sinew_placement_carry(&timeline->carry_origin, root);
    return timeline->jumped ? sinew_affine_mul(&carry, &timeline->before_jump) : carry;
}

static float override_factor(const sinew_override *override, const sinew_value *value)
{
    if (value->kind == SINEW_VALUE_NONE) {
        return 1;
    }
    float number = value->kind == SINEW_VALUE_BOOL ? (float)value->boolean : (float)value->number;
    float x =
        sinew_clamp((number - override->in_min) / (override->in_max - override->in_min), 0, 1);
    return override->is_mask ? 1 - x : x;
}

static uint32_t lod_fade_ticks(const sinew_tick_context *context)
{
    return context->tick_rate / 4 + 1;
}

static float weight_of(const sinew_step_context *step_context, const sinew_instance *instance)
{
    const sinew_common_settings *common = sinew_instance_common(instance);
    float weight = common->influence;
    for (size_t i = 0; i < common->weight_overrides.count; i++) {
        const sinew_variable *variable =
            &step_context->character->variables.items[instance->override_variables[i]];
        weight *= override_factor(&common->weight_overrides.items[i], &variable->value);
    }
    if (instance->fading > 0) {
        float t = 1 - (float)instance->fading / (float)lod_fade_ticks(step_context->tick_context);
        weight *= t * t * (3 - 2 * t);
    }
    return weight;
}

/* Whether the modifier runs on this tick. */
static bool get_ready(sinew_step_context *step_context, sinew_instance *instance)
{
    if (instance->stale || instance->control_count > 0) {
        sinew_instance_advance(instance, 1);
    }
    if (step_context->character->lod > sinew_instance_common(instance)->max_lod) {
        instance->fading = lod_fade_ticks(step_context->tick_context);
        return false;
    }
    instance->fading -= instance->fading > 0;
    if (instance->needs_tuning || instance->control_count > 0) {
        sinew_instance_read_bindings(instance, &step_context->character->variables);
    }
    return sinew_instance_common(instance)->active;
}

static void begin_modifier(sinew_step_context *step_context, sinew_instance *instance,
                           sinew_pose *pose)
{
    const sinew_instance *last = step_context->instance;
    pose->is_in_scratch &= last && last->modifier->type == instance->modifier->type;
    sinew_step_context_select(step_context, instance);
    if (step_context->step.first) {
        memset(instance->state, 0, instance->modifier->state.size);
    }
    step_context->step.weight = weight_of(step_context, instance);
    pose->logging = step_context->step.weight < 1 && !instance->modifier->type->blends_itself;
    pose->faulted = false;
}

static void pass_modifier(sinew_instance *instance, bool running)
{
    instance->running = running;
    instance->first_cue = 0;
    for (size_t k = 0; k < instance->control_count; k++) {
        instance->controls[k].rebound = false;
    }
}

static void end_modifier(const sinew_step_context *step_context, sinew_pose *pose)
{
    if (pose->logging) {
        sinew_pose_blend(pose, step_context->step.weight);
    }
    pass_modifier(step_context->instance, !pose->faulted);
}

/* Runs a stack from an index on. With waits, it stops at a modifier that may step together with
 * others', which it leaves begun. Returns where it has got to. */
static size_t run_stack(sinew_step_context *step_context, const sinew_stack *stack, size_t index,
                        sinew_pose *pose, bool waits)
{
    for (; index < stack->count; index++) {
        sinew_instance *instance = stack->items[index];
        if (!get_ready(step_context, instance)) {
            pass_modifier(instance, false);
            continue;
        }
        begin_modifier(step_context, instance, pose);
        /* A rig counts as equal by its hash, so a stranger's must not share lanes. */
        if (waits && instance->modifier->hooks->step_together &&
            !step_context->character->untrusted) {
            break;
        }
        instance->modifier->type->step(&step_context->step, pose);
        end_modifier(step_context, pose);
    }
    return index;
}

static void open_pose(const sinew_step_context *step_context, sinew_pose *pose,
                      sinew_transform *locals)
{
    sinew_pose_open(pose, step_context->step.rig, locals);
    pose->written = step_context->character->changed;
}

static void run_both_stacks(sinew_step_context *step_context, sinew_workspace *workspace,
                            float share)
{
    sinew_character *character = step_context->character;
    sinew_transform *old = workspace->other_locals, *new = character->pose;
    memcpy(old, new, character->rig->count * sizeof *old);
    step_context->muted = true;
    open_pose(step_context, &workspace->pose, old);
    run_stack(step_context, &character->outgoing, 0, &workspace->pose, false);
    step_context->muted = false;
    open_pose(step_context, &workspace->pose, new);
    run_stack(step_context, &character->stack, 0, &workspace->pose, false);
    sinew_pose_fade(&workspace->pose, old, share);
}

static void record(sinew_tick_context *context, sinew_character *character, sinew_pose *pose)
{
    const sinew_output *output = &character->output;
    if (character->history) {
        character->history->untrusted = character->untrusted;
        sinew_history_sample sample = {character->profile, .tag = character->tag,
                                       .layers = character->layers,
                                       .jumped = output->jump_tick == output->tick};
        sinew_history_record(&context->histories, character->history, output->tick, sample,
                             &output->root, pose);
    }
}

void sinew_tick_record(sinew_tick_context *context, sinew_character *character)
{
    if (!character->untrusted) {
        sinew_histories_note_tick(&context->histories, character->output.tick);
    }
    record(context, character, &context->workspace.pose);
}

/* A character part of the way through its stack. */
typedef struct runner {
    sinew_step_context step_context;
    sinew_pose *pose;
    size_t index;
} runner;

static void begin_tick(sinew_tick_context *context, const sinew_tick *tick, runner *r)
{
    sinew_character *character = tick->character;
    sinew_workspace *workspace = tick->workspace;
    const sinew_timeline *timeline = &character->timeline;
    sinew_changes_apply(character, &context->pool);
    sinew_variables_advance(&character->variables, 1);
    character->output.tick = tick->number;
    character->output.time = (double)tick->number / context->tick_rate;
    character->output.root = tick->root;
    if (timeline->jumped || !character->started) {
        character->output.jump_tick = tick->number;
    }

    r->step_context = sinew_step_context_begin(context, character);
    r->pose = &workspace->pose;
    sinew_step *step = &r->step_context.step;
    for (size_t i = 0; i < character->queue.due; i++) {
        if (character->queue.changes[i].kind == SINEW_CHANGE_CUE) {
            r->step_context.cue_end = i + 1;
        }
    }
    step->scratch = workspace->scratch;
    step->carry = sinew_timeline_carry(timeline, &tick->root);
    step->teleported = timeline->jumped;
    if (step->source_rig) {
        step->source = &workspace->source;
        sinew_pose_open(&workspace->source, character->input_rig, workspace->source_locals);
        memcpy(character->pose, character->rig->rest,
               character->rig->count * sizeof *character->pose);
    }

    float share =
        character->cross_fade.running ? (float)sinew_tween_advance(&character->cross_fade, 1) : 1;
    if (character->cross_fade.running) {
        run_both_stacks(&r->step_context, workspace, share);
        r->index = character->stack.count;
    } else {
        sinew_stack_clear(&character->outgoing, &context->pool);
        open_pose(&r->step_context, r->pose, character->pose);
        r->index = 0;
    }
}

static void end_tick(sinew_tick_context *context, sinew_character *character, sinew_pose *pose)
{
    record(context, character, pose);
    sinew_change_queue_discard_due(&character->queue);
    character->timeline.carry_origin = character->output.root;
    character->timeline.jumped = false;
    character->started = true;
}

/* True if it waits at a modifier, and false once its tick is over. */
static bool go_on(sinew_tick_context *context, runner *r, bool waits)
{
    sinew_character *character = r->step_context.character;
    r->index = run_stack(&r->step_context, &character->stack, r->index, r->pose, waits);
    if (r->index < character->stack.count) {
        return true;
    }
    end_tick(context, character, r->pose);
    return false;
}

/* Steps the modifier that is least far down its stack, so that whoever lags catches up, for all who
 * wait at it. Returns how many wait then. */
static size_t step_waiting(sinew_tick_context *context, runner **waiting, size_t count)
{
    const runner *last = waiting[0];
    for (size_t i = 1; i < count; i++) {
        last = waiting[i]->index < last->index ? waiting[i] : last;
    }
    const sinew_modifier *modifier = last->step_context.instance->modifier->header.original;
    runner *chosen[SINEW_MAX_TOGETHER];
    const sinew_step *steps[SINEW_MAX_TOGETHER];
    sinew_pose *poses[SINEW_MAX_TOGETHER];
    size_t together = 0, others = 0;
    for (size_t i = 0; i < count; i++) {
        runner *r = waiting[i];
        if (together < SINEW_MAX_TOGETHER &&
            r->step_context.instance->modifier->header.original == modifier) {
            steps[together] = &r->step_context.step;
            poses[together] = r->pose;
            chosen[together++] = r;
        } else {
            waiting[others++] = r;
        }
    }
    if (together == 1) {
        modifier->type->step(steps[0], poses[0]);
    } else {
        modifier->hooks->step_together(steps, poses, together);
    }
    for (size_t i = 0; i < together; i++) {
        end_modifier(&chosen[i]->step_context, poses[i]);
        chosen[i]->index++;
        if (go_on(context, chosen[i], true)) {
            waiting[others++] = chosen[i];
        }
    }
    return others;
}

void sinew_ticks_run(sinew_tick_context *context, const sinew_tick *ticks, size_t count)
{
    runner runners[SINEW_MAX_GROUP], *waiting[SINEW_MAX_GROUP];
    size_t waiting_count = 0;
    for (size_t i = 0; i < count; i++) {
        begin_tick(context, &ticks[i], &runners[i]);
        if (go_on(context, &runners[i], count > 1)) {
            waiting[waiting_count++] = &runners[i];
        }
    }
    while (waiting_count > 0) {
        waiting_count = step_waiting(context, waiting, waiting_count);
    }
}

static void skip_tweens(const sinew_stack *stack, double ticks)
{
    for (size_t i = 0; i < stack->count; i++) {
        sinew_instance_advance(stack->items[i], ticks);
    }
}

void sinew_tick_skip(sinew_character *character, int64_t ticks)
{
    sinew_variables_advance(&character->variables, (double)ticks);
    skip_tweens(&character->stack, (double)ticks);
    skip_tweens(&character->outgoing, (double)ticks);
    character->cross_fade.elapsed += (double)ticks;
}
