#include "modifiers/shared/substeps.h"

#include "math/placement.h"
#include "rig/pose.h"
#include "settings/modifier_state.h"
#include "support/memory.h"

#include <string.h>

enum { STEP_RATE = 60 };

/* What has gone by since the last step. All zeros mean nothing. */
typedef struct substep_state {
    int32_t waited; /* A tick adds STEP_RATE, and a step takes off the tick rate. */
    int32_t teleported;
    sinew_affine carry;
    sinew_vec3 impulses[2];   /* Force and torque. */
    sinew_transform inputs[]; /* Of the plan's bones, as the last step had them. */
} substep_state;

size_t sinew_mark_ancestry(const sinew_rig *rig, sinew_bone bone, bool *marked)
{
    size_t count = 0;
    for (; bone != SINEW_NO_BONE && !marked[bone]; bone = sinew_rig_parent(rig, bone), count++) {
        marked[bone] = true;
    }
    return count;
}

static void multiply_cost(sinew_build_cost *cost, const sinew_substep_plan *plan)
{
    uint32_t rate = plan->tick_rate;
    bool in_step = rate % STEP_RATE == 0 || STEP_RATE % rate == 0;
    size_t steps = (STEP_RATE + rate - 1) / rate + !in_step;
    cost->tick = (double)steps * (cost->tick + 0.15 + 0.05 * (double)plan->bone_count) +
                 0.0001 * (double)plan->state;
    cost->climbs *= steps;
    cost->moves *= steps;
}

sinew_status sinew_substeps_plan(sinew_build *build, const bool *marked, sinew_substep_plan *plan)
{
    plan->tick_rate = (uint32_t)(1 / build->seconds + 0.5f);
    if (plan->tick_rate == STEP_RATE) {
        return SINEW_OK;
    }
    size_t count = 0, all = sinew_rig_bone_count(build->rig);
    for (size_t i = 0; i < all; i++) {
        count += marked[i];
    }
    sinew_bone *bones = sinew_build_allocate(build, count, sizeof *bones);
    if (!bones) {
        return SINEW_NO_MEMORY;
    }
    for (size_t i = 0; i < all; i++) {
        if (marked[i]) {
            bones[plan->bone_count++] = (sinew_bone)i;
        }
    }
    plan->bones = bones;
    plan->state = sinew_align(build->state_size, sizeof(double));
    plan->scratch = sinew_align(build->scratch_size, SINEW_ALIGNMENT);
    build->scratch_size = plan->scratch + plan->state + count * sizeof(sinew_transform);
    multiply_cost(&build->cost, plan);

    sinew_state_field fields[] = {
        {SINEW_INTEGERS(substep_state, waited)},
        {SINEW_INTEGERS(substep_state, teleported)},
        {SINEW_FLOATS(substep_state, carry)},
        {SINEW_FLOATS(substep_state, impulses)},
        {"inputs", SINEW_STATE_FLOATS, offsetof(substep_state, inputs), 10 * count},
    };
    sinew_status status = SINEW_OK;
    for (size_t i = 0; status == SINEW_OK && i < SINEW_COUNT(fields); i++) {
        fields[i].offset += plan->state;
        status = sinew_build_optional_state(build, &fields[i]);
    }
    return status;
}

/* ---- Stepping ---- */

static void put_inputs(const sinew_substep_plan *plan, const sinew_transform *inputs,
                       sinew_pose *pose)
{
    for (size_t i = 0; i < plan->bone_count; i++) {
        pose->locals[plan->bones[i]] = inputs[i];
    }
    sinew_pose_forget_all(pose);
}

static void approach_inputs(const sinew_substep_plan *plan, const sinew_transform *incoming,
                            float share, sinew_transform *inputs)
{
    for (size_t i = 0; i < plan->bone_count; i++) {
        bool known = sinew_quat_dot(inputs[i].rotation, inputs[i].rotation) > 0;
        /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): a bone at rest keeps its bits. */
        bool moved = memcmp(&inputs[i], &incoming[i], sizeof *inputs) != 0;
        inputs[i] =
            known && moved ? sinew_transform_mix(&inputs[i], &incoming[i], share) : incoming[i];
    }
}

/* Puts the root of a step a share of the way along a carry, and leaves the rest in that. */
static void approach_root(sinew_step *moment, float share, sinew_affine *carry)
{
    sinew_quat turn = sinew_quat_slerp(sinew_affine_rotation(carry), sinew_quat_identity(), share);
    sinew_affine rest = sinew_affine_from(
        &(sinew_transform){sinew_vec3_scale(carry->origin, 1 - share), turn, {1, 1, 1}});
    moment->carry = (sinew_affine){
        sinew_affine_unrotate(&rest, carry->x),
        sinew_affine_unrotate(&rest, carry->y),
        sinew_affine_unrotate(&rest, carry->z),
        sinew_affine_unrotate(&rest, sinew_vec3_sub(carry->origin, rest.origin)),
    };
    *carry = rest;

    sinew_placement *root = &moment->root;
    sinew_affine axes = sinew_placement_axes(root);
    sinew_vec3 behind = sinew_vec3_scale(rest.origin, sinew_placement_size(root));
    root->translation = sinew_point_add(root->translation, sinew_affine_vector(&axes, behind));
    root->rotation =
        sinew_quat_mul(root->rotation, sinew_quat_flipped(turn, sinew_vec3_signs(root->scale)));
}

/* One character's way through a tick at another rate. */
typedef struct schedule {
    sinew_substep substep; /* The tick's own. */
    sinew_step moment, early;
    substep_state *state;
    sinew_transform *incoming;
    uint32_t waited;
    bool logging, *written;
} schedule;

static void begin_schedule(schedule *s, sinew_substep substep, const sinew_substep_plan *plan,
                           const sinew_pose *pose)
{
    s->substep = substep;
    s->moment = *substep.step;
    sinew_step *moment = &s->moment;
    substep_state *state = s->state = (substep_state *)((char *)moment->state + plan->state);
    s->incoming = (sinew_transform *)((char *)moment->scratch + plan->scratch + plan->state);
    for (size_t i = 0; i < plan->bone_count; i++) {
        s->incoming[i] = pose->locals[plan->bones[i]];
    }
    uint32_t rate = plan->tick_rate, waited = (uint32_t)state->waited % rate;
    state->carry = waited ? sinew_affine_mul(&moment->carry, &state->carry) : moment->carry;
    for (size_t i = 0; i < SINEW_COUNT(state->impulses); i++) {
        state->impulses[i] = sinew_affine_vector(&moment->carry, state->impulses[i]);
    }
    s->waited = moment->first ? rate : waited + STEP_RATE;
    moment->teleported |= state->teleported != 0;
    state->teleported = moment->teleported && s->waited < rate;
    moment->seconds = SINEW_REFERENCE_TICK;
}

/* A step whose moment lies before the tick. Nothing that it writes stays in the pose. */
static sinew_substep begin_early(schedule *s, const sinew_substep_plan *plan, sinew_pose *pose)
{
    substep_state *state = s->state;
    float share = (float)plan->tick_rate / (float)s->waited;
    s->waited -= plan->tick_rate;
    s->early = s->moment;
    approach_root(&s->early, share, &state->carry);
    approach_inputs(plan, s->incoming, share, state->inputs);
    sinew_substep substep = {&s->early,          s->substep.context,   state->impulses[0],
                             state->impulses[1], .input_share = share, .share = 1};
    memset(state->impulses, 0, sizeof state->impulses);

    s->logging = pose->logging;
    s->written = pose->written;
    pose->logging = false;
    pose->written = NULL;
    put_inputs(plan, state->inputs, pose);
    return substep;
}

static void end_early(const schedule *s, const sinew_substep_plan *plan, sinew_pose *pose)
{
    put_inputs(plan, s->incoming, pose);
    pose->logging = s->logging;
    pose->written = s->written;
}

static sinew_substep begin_last(schedule *s, const sinew_substep_plan *plan)
{
    substep_state *state = s->state;
    sinew_step *moment = &s->moment;
    sinew_substep substep = s->substep;
    substep.step = moment;
    substep.force = state->impulses[0] = sinew_vec3_add(state->impulses[0], substep.force);
    substep.torque = state->impulses[1] = sinew_vec3_add(state->impulses[1], substep.torque);
    substep.share = (float)s->waited / (float)plan->tick_rate;
    moment->seconds *= substep.share;
    moment->carry = state->carry;
    state->waited = (int32_t)s->waited;
    if (s->waited == plan->tick_rate) {
        *state = (substep_state){0};
        memcpy(state->inputs, s->incoming, plan->bone_count * sizeof *s->incoming);
    } else {
        moment->state = memcpy((char *)moment->scratch + plan->scratch, moment->state, plan->state);
    }
    return substep;
}

static __attribute__((noinline)) void run_at_another_rate(sinew_substep *substeps,
                                                          sinew_pose *const *poses, size_t count,
                                                          const sinew_substep_plan *plan,
                                                          sinew_substeps_function *advance)
{
    schedule schedules[SINEW_MAX_TOGETHER];
    for (size_t i = 0; i < count; i++) {
        begin_schedule(&schedules[i], substeps[i], plan, poses[i]);
    }
    for (size_t due = 1; due > 0;) {
        const schedule *early[SINEW_MAX_TOGETHER];
        sinew_pose *early_poses[SINEW_MAX_TOGETHER];
        due = 0;
        for (size_t i = 0; i < count; i++) {
            if (schedules[i].waited > plan->tick_rate) {
                substeps[due] = begin_early(&schedules[i], plan, poses[i]);
                early[due] = &schedules[i];
                early_poses[due++] = poses[i];
            }
        }
        if (due > 0) {
            advance(substeps, early_poses, due);
        }
        for (size_t i = 0; i < due; i++) {
            end_early(early[i], plan, early_poses[i]);
        }
    }
    for (size_t i = 0; i < count; i++) {
        substeps[i] = begin_last(&schedules[i], plan);
    }
    advance(substeps, poses, count);
}

void sinew_substeps_run_together(const sinew_step *const *steps, sinew_pose *const *poses,
                                 size_t count, const sinew_substep_plan *plan,
                                 sinew_substeps_function *advance, const void *const *contexts)
{
    sinew_substep substeps[SINEW_MAX_TOGETHER];
    size_t i = 0;
    do {
        sinew_substep *substep = &substeps[i];
        *substep =
            (sinew_substep){steps[i], contexts ? contexts[i] : NULL, .input_share = 1, .share = 1};
        sinew_cue cue;
        for (size_t cursor = 0; sinew_step_next_cue(steps[i], &cursor, &cue);) {
            substep->force = sinew_vec3_add(substep->force, cue.force);
            substep->torque = sinew_vec3_add(substep->torque, cue.torque);
        }
    } while (++i < count);
    if (plan->tick_rate == STEP_RATE) {
        advance(substeps, poses, count);
    } else {
        run_at_another_rate(substeps, poses, count, plan, advance);
    }
}
