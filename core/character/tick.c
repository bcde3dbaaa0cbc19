#include "character/tick.h"

#include "math/placement.h"

#include <string.h>

sinew_affine sinew_timeline_carry(const sinew_timeline *timeline, const sinew_placement *root)
{
    sinew_affine carry = sinew_placement_carry(&timeline->felt_root, root);
    return timeline->jumped ? sinew_affine_mul(&carry, &timeline->before_jump) : carry;
}

sinew_turn sinew_turn_begin(sinew_world *world, sinew_character *character)
{
    return (sinew_turn){
        .step =
            {
                .scratch = world->workspace.scratch,
                .rig = character->rig,
                .source_rig = character->profile->target.source_rig,
                .tick = character->output.tick,
                .seconds = sinew_tick_seconds(world->tick_rate),
                .weight = 1,
                .root = character->output.root,
                .carry = sinew_affine_identity(),
            },
        .world = world,
        .character = character,
    };
}

void sinew_turn_pass(sinew_turn *turn, sinew_instance *instance)
{
    turn->instance = instance;
    turn->step.settings = instance->settings + SINEW_TYPE_SETTINGS;
    turn->step.plan = instance->modifier->plan;
    turn->step.tuning = instance->tuning;
    turn->step.state = instance->state;
    turn->step.first = !instance->running;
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

static uint32_t lod_fade_ticks(const sinew_world *world)
{
    return world->tick_rate / 4 + 1;
}

static float weight_of(const sinew_turn *turn, const sinew_instance *instance)
{
    const sinew_common *common = sinew_instance_common(instance);
    float weight = common->influence;
    for (size_t i = 0; i < common->weight_overrides.count; i++) {
        const sinew_variable *variable =
            &turn->character->variables.items[instance->override_variables[i]];
        weight *= override_factor(&common->weight_overrides.items[i], &variable->value);
    }
    if (instance->fading > 0) {
        float t = 1 - (float)instance->fading / (float)lod_fade_ticks(turn->world);
        weight *= t * t * (3 - 2 * t);
    }
    return weight;
}

/* Whether the modifier runs on this tick. */
static bool get_ready(sinew_turn *turn, sinew_instance *instance)
{
    sinew_instance_advance(instance, 1);
    if (turn->character->lod > sinew_instance_common(instance)->max_lod) {
        instance->fading = lod_fade_ticks(turn->world);
        return false;
    }
    instance->fading -= instance->fading > 0;
    sinew_instance_read_bindings(instance, &turn->character->variables);
    return sinew_instance_common(instance)->active;
}

static void run_modifier(sinew_turn *turn, sinew_instance *instance, sinew_pose *pose)
{
    const sinew_modifier_type *type = instance->modifier->type;
    sinew_turn_pass(turn, instance);
    if (turn->step.first) {
        memset(instance->state, 0, instance->modifier->state.size);
    }
    turn->step.weight = weight_of(turn, instance);
    pose->logging = turn->step.weight < 1 && !type->blends_itself;
    pose->faulted = false;
    type->step(&turn->step, pose);
    if (pose->logging) {
        sinew_pose_blend(pose, turn->step.weight);
    }
    instance->running = !pose->faulted;
}

static void run_stack(sinew_turn *turn, const sinew_stack *stack, sinew_pose *pose,
                      sinew_transform *locals)
{
    sinew_pose_open(pose, turn->step.rig, locals);
    pose->written = turn->character->changed;
    for (size_t i = 0; i < stack->count; i++) {
        sinew_instance *instance = stack->items[i];
        if (get_ready(turn, instance)) {
            run_modifier(turn, instance, pose);
        } else {
            instance->running = false;
        }
        instance->deaf_until = 0;
        for (size_t k = 0; k < instance->control_count; k++) {
            instance->controls[k].rebound = false;
        }
    }
}

static void run_both_stacks(sinew_turn *turn, sinew_workspace *workspace, float share)
{
    sinew_character *character = turn->character;
    sinew_transform *old = workspace->other_locals, *new = character->pose;
    memcpy(old, new, character->rig->count * sizeof *old);
    turn->muted = true;
    run_stack(turn, &character->outgoing, &workspace->pose, old);
    turn->muted = false;
    run_stack(turn, &character->stack, &workspace->pose, new);
    sinew_pose_fade(&workspace->pose, old, share);
}

void sinew_tick_record(sinew_world *world, sinew_character *character)
{
    const sinew_output *output = &character->output;
    sinew_histories_reach(&world->histories, output->tick);
    if (character->history) {
        sinew_moment moment = {character->profile, .tag = character->tag,
                               .layers = character->layers,
                               .jumped = output->jump_tick == output->tick};
        sinew_history_record(&world->histories, character->history, output->tick, moment,
                             &output->root, &world->workspace.pose);
    }
}

void sinew_tick_run(sinew_world *world, sinew_character *character, int64_t tick,
                    const sinew_placement *root)
{
    sinew_workspace *workspace = &world->workspace;
    sinew_timeline *timeline = &character->timeline;
    sinew_changes_apply(character, &world->pool);
    sinew_variables_advance(&character->variables, 1);
    character->output.tick = tick;
    character->output.time = (double)tick / world->tick_rate;
    character->output.root = *root;
    if (timeline->jumped || !character->started) {
        character->output.jump_tick = tick;
    }

    sinew_turn turn = sinew_turn_begin(world, character);
    turn.step.carry = sinew_timeline_carry(timeline, root);
    turn.step.teleported = timeline->jumped;
    if (turn.step.source_rig) {
        turn.step.source = &workspace->source;
        sinew_pose_open(&workspace->source, character->input_rig, workspace->source_locals);
        memcpy(character->pose, character->rig->rest,
               character->rig->count * sizeof *character->pose);
    }

    float share =
        character->cross_fade.running ? (float)sinew_tween_advance(&character->cross_fade, 1) : 1;
    if (character->cross_fade.running) {
        run_both_stacks(&turn, workspace, share);
    } else {
        sinew_stack_clear(&character->outgoing, &world->pool);
        run_stack(&turn, &character->stack, &workspace->pose, character->pose);
    }

    sinew_tick_record(world, character);
    sinew_queue_discard_due(&character->queue);
    timeline->felt_root = *root;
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
