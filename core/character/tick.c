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
    sinew_instance_advance(instance, 1);
    if (step_context->character->lod > sinew_instance_common(instance)->max_lod) {
        instance->fading = lod_fade_ticks(step_context->tick_context);
        return false;
    }
    instance->fading -= instance->fading > 0;
    sinew_instance_read_bindings(instance, &step_context->character->variables);
    return sinew_instance_common(instance)->active;
}

static void run_modifier(sinew_step_context *step_context, sinew_instance *instance,
                         sinew_pose *pose)
{
    const sinew_modifier_type *type = instance->modifier->type;
    sinew_step_context_select(step_context, instance);
    if (step_context->step.first) {
        memset(instance->state, 0, instance->modifier->state.size);
    }
    step_context->step.weight = weight_of(step_context, instance);
    pose->logging = step_context->step.weight < 1 && !type->blends_itself;
    pose->faulted = false;
    type->step(&step_context->step, pose);
    if (pose->logging) {
        sinew_pose_blend(pose, step_context->step.weight);
    }
    instance->running = !pose->faulted;
}

static void run_stack(sinew_step_context *step_context, const sinew_stack *stack, sinew_pose *pose,
                      sinew_transform *locals)
{
    sinew_pose_open(pose, step_context->step.rig, locals);
    pose->written = step_context->character->changed;
    for (size_t i = 0; i < stack->count; i++) {
        sinew_instance *instance = stack->items[i];
        if (get_ready(step_context, instance)) {
            run_modifier(step_context, instance, pose);
        } else {
            instance->running = false;
        }
        instance->first_cue = 0;
        for (size_t k = 0; k < instance->control_count; k++) {
            instance->controls[k].rebound = false;
        }
    }
}

static void run_both_stacks(sinew_step_context *step_context, sinew_workspace *workspace,
                            float share)
{
    sinew_character *character = step_context->character;
    sinew_transform *old = workspace->other_locals, *new = character->pose;
    memcpy(old, new, character->rig->count * sizeof *old);
    step_context->muted = true;
    run_stack(step_context, &character->outgoing, &workspace->pose, old);
    step_context->muted = false;
    run_stack(step_context, &character->stack, &workspace->pose, new);
    sinew_pose_fade(&workspace->pose, old, share);
}

void sinew_tick_record(sinew_tick_context *context, sinew_character *character)
{
    const sinew_output *output = &character->output;
    if (!character->untrusted) {
        sinew_histories_note_tick(&context->histories, output->tick);
    }
    if (character->history) {
        character->history->untrusted = character->untrusted;
        sinew_history_sample sample = {character->profile, .tag = character->tag,
                                       .layers = character->layers,
                                       .jumped = output->jump_tick == output->tick};
        sinew_history_record(&context->histories, character->history, output->tick, sample,
                             &output->root, &context->workspace.pose);
    }
}

void sinew_tick_run(sinew_tick_context *context, sinew_character *character, int64_t tick,
                    const sinew_placement *root)
{
    sinew_workspace *workspace = &context->workspace;
    sinew_timeline *timeline = &character->timeline;
    sinew_changes_apply(character, &context->pool);
    sinew_variables_advance(&character->variables, 1);
    character->output.tick = tick;
    character->output.time = (double)tick / context->tick_rate;
    character->output.root = *root;
    if (timeline->jumped || !character->started) {
        character->output.jump_tick = tick;
    }

    sinew_step_context step_context = sinew_step_context_begin(context, character);
    step_context.step.carry = sinew_timeline_carry(timeline, root);
    step_context.step.teleported = timeline->jumped;
    if (step_context.step.source_rig) {
        step_context.step.source = &workspace->source;
        sinew_pose_open(&workspace->source, character->input_rig, workspace->source_locals);
        memcpy(character->pose, character->rig->rest,
               character->rig->count * sizeof *character->pose);
    }

    float share =
        character->cross_fade.running ? (float)sinew_tween_advance(&character->cross_fade, 1) : 1;
    if (character->cross_fade.running) {
        run_both_stacks(&step_context, workspace, share);
    } else {
        sinew_stack_clear(&character->outgoing, &context->pool);
        run_stack(&step_context, &character->stack, &workspace->pose, character->pose);
    }

    sinew_tick_record(context, character);
    sinew_change_queue_discard_due(&character->queue);
    timeline->carry_origin = *root;
    timeline->jumped = false;
    character->started = true;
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
