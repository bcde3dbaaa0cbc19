/* Verlet chains for hair, tails and skirts: Godot's SpringBoneSimulator3D and VRM's spring bones.
 * This file does what is not the kernel's: tuning, centres, starting, and drawing. */

#include "math/placement.h"
#include "modifiers/spring_chain/plan.h"
#include "modifiers/spring_chain/settings.h"
#include "modifiers/types.h"
#include "rig/pose.h"

#include <stdio.h>
#include <string.h>

/* ---- Tuning ---- */

/* The limit's +y is the way to the tail. VRM fixes the half turn that takes +y to -y. */
static sinew_quat limit_frame(const spring_place *place, const spring_limit *limit)
{
    sinew_vec3 way = sinew_vec3_unit(place->rest_tail);
    sinew_quat frame =
        way.y < -0.9999999f ? (sinew_quat){1, 0, 0, 0} : sinew_quat_arc(sinew_axis(1), way);
    return sinew_quat_mul(frame, limit->rotation);
}

static void tune_limit(const spring_plan *plan, const spring_place *place,
                       const spring_limit *limit, float *rows)
{
    size_t width = plan->width;
    bool spherical = limit->shape == SPRING_SPHERICAL;
    float angle = (spherical ? limit->pitch : limit->angle) * SINEW_RADIANS_PER_DEGREE;
    spring_write_rotation(plan, &rows[SPRING_LIMIT_FRAME * width], limit_frame(place, limit));
    rows[SPRING_LIMIT_COSINE * width] = sinew_cos(angle);
    rows[SPRING_LIMIT_SINE * width] = sinew_sin(angle);
    rows[SPRING_LIMIT_SIDEWAYS * width] =
        spherical ? sinew_sin(limit->yaw * SINEW_RADIANS_PER_DEGREE) : 0;
}

static void tune(const void *settings, const void *planned, float seconds, void *tuning)
{
    const spring_settings *springs = settings;
    const spring_plan *plan = planned;
    size_t width = plan->width;
    (void)seconds;
    for (const spring_place *place = plan->places; place < plan->places + plan->place_count;
         place++) {
        const spring_chain *chain = &springs->chains.items[place->chain];
        const spring_joint *joint = spring_joint_of(chain, place->depth);
        float *rows = (float *)tuning + spring_index(plan, place, plan->tuning_rows, 0);

        /* A curve can lift drag above 1, which in Godot throws the tail back. */
        rows[SPRING_KEEP * width] =
            sinew_clamp(1 - joint->drag * place->drag, -1, 1) / plan->steps_a_tick;
        rows[SPRING_STIFFNESS * width] = joint->stiffness * place->stiffness * SINEW_REFERENCE_TICK;
        spring_write(plan, &rows[SPRING_GRAVITY * width],
                     sinew_vec3_scale(joint->gravity_direction,
                                      joint->gravity * place->gravity * SINEW_REFERENCE_TICK));
        rows[SPRING_RADIUS * width] = sinew_max(joint->radius * place->radius, 0);
        rows[SPRING_WIND * width] = chain->wind;
        if (joint->limit.shape != SPRING_NO_LIMIT) {
            tune_limit(plan, place, &joint->limit, rows);
        }
    }
    sinew_spring_tune_colliders(settings, (spring_block *)((char *)tuning + plan->block_tuning));
}

/* ---- Centres. Each gives a carry: where a point that rode on it has gone since the last step.
 * ---- */

/* The linear part of now then^-1, for rigid frames. */
static sinew_affine turn_between(const sinew_affine *then, const sinew_affine *now)
{
    sinew_affine turn = {0};
    turn.x = sinew_affine_vector(now, sinew_affine_unrotate(then, sinew_axis(0)));
    turn.y = sinew_affine_vector(now, sinew_affine_unrotate(then, sinew_axis(1)));
    turn.z = sinew_affine_vector(now, sinew_affine_unrotate(then, sinew_axis(2)));
    return turn;
}

static sinew_affine ride_bone(sinew_pose *pose, sinew_bone bone, spring_center_state *center)
{
    sinew_affine frame = sinew_affine_rigid(sinew_pose_global(pose, bone));
    sinew_affine carry = sinew_affine_identity();
    if (center->known == bone + 3 && memcmp(&frame, &center->frame, sizeof frame) != 0) {
        carry = turn_between(&center->frame, &frame);
        carry.origin =
            sinew_vec3_sub(frame.origin, sinew_affine_vector(&carry, center->frame.origin));
    }
    center->frame = frame;
    center->known = bone + 3;
    return carry;
}

static sinew_affine capped(const sinew_step *step, sinew_affine carry)
{
    const spring_settings *springs = step->settings;
    if (springs->has_max_root_speed) {
        carry.origin = sinew_vec3_limit(carry.origin, springs->max_root_speed * step->seconds);
    }
    return carry;
}

/* The node's motion is measured at the root, so that its own origin may be far away. */
static sinew_affine ride_node(const sinew_substep *substep, sinew_anchor node,
                              spring_center_state *center)
{
    const sinew_step *step = substep->step;
    sinew_affine carry = sinew_affine_identity();
    if (center->known == 1 && sinew_anchor_is_given(&node) && !step->teleported) {
        if (substep->input_share < 1) {
            node.translation = sinew_point_lerp(center->translation, node.translation,
                                                (double)substep->input_share);
            node.rotation = sinew_quat_slerp(center->rotation, node.rotation, substep->input_share);
        }
        sinew_affine motion = sinew_affine_identity();
        sinew_vec3 moved = sinew_point_sub(node.translation, center->translation);
        if (memcmp(&node.rotation, &center->rotation, sizeof node.rotation) != 0) {
            sinew_affine then =
                sinew_anchor_frame(step, &(sinew_anchor){.rotation = center->rotation});
            sinew_affine now = sinew_anchor_frame(step, &node);
            motion = turn_between(&then, &now);
            sinew_vec3 lever = sinew_point_sub(step->root.translation, center->translation);
            sinew_vec3 turned =
                sinew_quat_rotate(node.rotation, sinew_quat_unrotate(center->rotation, lever));
            moved = sinew_vec3_add(moved, sinew_vec3_sub(turned, lever));
        }
        motion.origin =
            sinew_vec3_scale(sinew_step_vector(step, moved), 1 / sinew_placement_size(&step->root));
        carry = capped(step, sinew_affine_mul(&motion, &step->carry));
    }
    center->translation = node.translation;
    center->rotation = node.rotation;
    center->known = sinew_anchor_is_given(&node);
    return carry;
}

static void find_carries(const sinew_substep *substep, sinew_pose *pose, sinew_affine *carries)
{
    const sinew_step *step = substep->step;
    const spring_settings *springs = step->settings;
    const spring_plan *plan = step->plan;
    spring_center_state *centers =
        (spring_center_state *)((char *)step->state + plan->center_state);
    carries[0] = step->first ? sinew_affine_identity() : capped(step, step->carry);
    for (size_t i = 1; i < plan->center_count; i++) {
        const spring_chain *chain = &springs->chains.items[plan->centers[i].chain];
        carries[i] = chain->center_from == SPRING_CENTER_BONE
                         ? ride_bone(pose, chain->center_bone, &centers[i - 1])
                         : ride_node(substep, chain->center_node, &centers[i - 1]);
    }
}

/* ---- Stepping ---- */

static sinew_vec3 posed_tail(sinew_pose *pose, const spring_place *place)
{
    const sinew_affine *global = sinew_pose_global(pose, place->bone);
    sinew_vec3 reach = sinew_affine_vector(global, place->rest_tail);
    return sinew_vec3_add(
        global->origin,
        place->extension > 0 ? sinew_vec3_scale(sinew_vec3_unit(reach), place->extension) : reach);
}

/* Puts a tail where the pose has it, at rest. */
static void settle(const spring_job *job, const spring_place *place)
{
    const spring_plan *plan = job->plan;
    float *rows = &job->state[spring_index(plan, place, SPRING_STATE_ROWS, 0)];
    spring_write(plan, &rows[(size_t)SPRING_TAIL * plan->width], posed_tail(job->pose, place));
    spring_write_rotation(plan, &rows[(size_t)SPRING_SWING * plan->width], sinew_quat_identity());
}

/* Settles those joints of some tiers that are pulled toward the pose. */
static void settle_again(const spring_settings *springs, const spring_job *job, size_t first,
                         size_t end)
{
    const spring_plan *plan = job->plan;
    for (const spring_place *place = plan->places; place < plan->places + plan->place_count;
         place++) {
        if (place->tier >= first && place->tier < end &&
            springs->chains.items[place->chain].stiffness_toward != SPRING_TOWARD_REST) {
            settle(job, place);
        }
    }
}

/* Under the lowest chain. Warming up on the level itself would search it for each joint hundreds of
 * times in one tick. */
static bool find_floor(const spring_job *job, sinew_surface *floor)
{
    const spring_plan *plan = job->plan;
    sinew_vec3 down = sinew_vec3_scale(job->world_axes[1], -1), lowest = {0, 0, 0};
    float depth = -INFINITY;
    for (const spring_place *place = plan->places; place < plan->places + plan->place_count;
         place++) {
        sinew_vec3 origin = sinew_pose_global(job->pose, place->bone)->origin;
        if (place->depth == 0 && sinew_vec3_dot(origin, down) > depth) {
            depth = sinew_vec3_dot(origin, down);
            lowest = origin;
        }
    }
    return sinew_spring_find_floor(&job->level, lowest, down, floor);
}

/* Godot starts a chain from the pose that those before it leave; VRM starts all at once. */
static void start(const sinew_step *step, const spring_job *job)
{
    const spring_settings *springs = step->settings;
    const spring_plan *plan = job->plan;
    spring_job rehearsal = *job;
    rehearsal.rehearsing = true;
    rehearsal.kick = (sinew_vec3){0, 0, 0};
    sinew_surface floor;
    rehearsal.level = job->level.mask && springs->warm_up > 0 && find_floor(job, &floor)
                          ? (spring_level){.mask = job->level.mask, .floor = &floor}
                          : (spring_level){0};
    for (size_t i = 0; i < plan->place_count; i++) {
        settle(job, &plan->places[i]);
    }
    for (size_t first = 0, end = 0; first < plan->bundle_count; first = end) {
        while (end < plan->bundle_count && plan->bundles[end].wave == plan->bundles[first].wave) {
            end++;
        }
        settle_again(springs, job, plan->bundles[first].first_tier,
                     end < plan->bundle_count ? plan->bundles[end].first_tier : plan->tier_count);
        for (int ticks = (int)(springs->warm_up / step->seconds + 0.5f); ticks >= 0; ticks--) {
            sinew_spring_measure_links(step);
            plan->kernel(ticks > 0 ? &rehearsal : job, first, end);
        }
    }
}

typedef struct surroundings {
    sinew_vec3 wind;
    const sinew_step *tick;
    uint32_t level_mask;
} surroundings;

/* Neighbours in a stack often have the same colliders, and then the first places them for all. */
static bool are_placed(const sinew_step *step, const sinew_pose *pose,
                       const spring_shape_state *kept)
{
    const spring_plan *plan = step->plan;
    const spring_placed *placed = step->scratch;
    return pose->is_in_scratch && placed->count == plan->collider_count &&
           memcmp((const char *)placed->blocks, spring_blocks(step),
                  plan->tuning_size - plan->block_tuning) == 0 &&
           memcmp((const char *)spring_last_shapes(step), kept, placed->count * sizeof *kept) == 0;
}

static void make_job(const sinew_substep *substep, sinew_pose *pose, spring_job *job)
{
    const sinew_step *step = substep->step;
    const surroundings *around = substep->context;
    const spring_settings *springs = step->settings;
    const spring_plan *plan = step->plan;
    const spring_placed *placed = step->scratch;
    spring_shape_state *kept = (spring_shape_state *)((char *)step->state + plan->shape_state);
    sinew_affine *carries = (sinew_affine *)((char *)step->scratch + plan->carry_scratch);
    if (!are_placed(step, pose, kept)) {
        plan->place_shapes(step, pose, substep->input_share, kept);
    }
    memcpy(kept, spring_next_shapes(step), plan->collider_count * sizeof *kept);
    find_carries(substep, pose, carries);

    sinew_affine root = sinew_placement_axes(&step->root);
    *job = (spring_job){
        .plan = plan,
        .tuning = step->tuning,
        .state = step->state,
        .links = (const float *)((char *)step->scratch + plan->link_scratch),
        .blocks = spring_blocks(step),
        .shapes = placed->shapes,
        .motion = placed->motion,
        .level = {around->tick, &step->root, around->level_mask},
        .carries = carries,
        .world_axes = {{root.x.x, root.y.x, root.z.x},
                       {root.x.y, root.y.y, root.z.y},
                       {root.x.z, root.y.z, root.z.z}},
        .force = sinew_vec3_scale(sinew_affine_unrotate(&root, springs->external_force),
                                  SINEW_REFERENCE_TICK),
        .wind = sinew_vec3_scale(around->wind, SINEW_REFERENCE_TICK),
        .kick = sinew_vec3_scale(substep->force, SINEW_REFERENCE_TICK * plan->steps_a_tick),
        .share = substep->share,
        .pose = pose,
    };
}

/* Those that start, search the level or are tuned unlike the others step alone. */
static void advance(const sinew_substep *substeps, sinew_pose *const *poses, size_t count)
{
    const spring_plan *plan = substeps->step->plan;
    spring_job jobs[SINEW_MAX_TOGETHER];
    size_t crowd = 0;
    for (size_t i = 0; i < count; i++) {
        const sinew_step *step = substeps[i].step;
        spring_job *job = &jobs[crowd];
        make_job(&substeps[i], poses[i], job);
        if (step->first) {
            start(step, job);
            continue;
        }
        sinew_spring_measure_links(step);
        if (count == 1 || job->level.mask ||
            (job->tuning != jobs->tuning &&
             memcmp((const char *)job->tuning, jobs->tuning, plan->tuning_size) != 0)) {
            plan->kernel(job, 0, plan->bundle_count);
        } else {
            crowd++;
        }
    }
    if (crowd >= plan->least_crowd) {
        plan->crowd_kernel(jobs, crowd, (char *)substeps->step->scratch + plan->crowd_scratch);
        return;
    }
    for (size_t i = 0; i < crowd; i++) {
        plan->kernel(&jobs[i], 0, plan->bundle_count);
    }
}

static void step_together(const sinew_step *const *steps, sinew_pose *const *poses, size_t count)
{
    const spring_plan *plan = steps[0]->plan;
    surroundings arounds[SINEW_MAX_TOGETHER];
    const void *contexts[SINEW_MAX_TOGETHER];
    for (size_t i = 0; i < count; i++) {
        const sinew_step *step = steps[i];
        uint32_t mask = (uint32_t)((const spring_settings *)step->settings)->level_mask;
        arounds[i] = (surroundings){sinew_step_wind(step), step,
                                    mask && sinew_step_has_level(step, mask) ? mask : 0};
        contexts[i] = &arounds[i];
        sinew_pose_mark_written(poses[i], plan->is_joint, plan->first_bone, plan->bone_range);
    }
    sinew_substeps_run_together(steps, poses, count, &plan->substeps, advance, contexts);
}

static void step(const sinew_step *step, sinew_pose *pose)
{
    step_together(&step, &pose, 1);
}

const sinew_type_hooks sinew_spring_crowd_hooks = {.step_together = step_together};

/* ---- Drawing ---- */

static void draw_limit(const sinew_step *step, sinew_pose *pose, const spring_place *place,
                       float length)
{
    const spring_chain *chain =
        &((const spring_settings *)step->settings)->chains.items[place->chain];
    const spring_limit *limit = &spring_joint_of(chain, place->depth)->limit;
    if (limit->shape == SPRING_NO_LIMIT) {
        return;
    }
    /* Undoing the swing leaves the rotation that the limit is centred on. */
    const spring_plan *plan = step->plan;
    const float *swing =
        (const float *)step->state + spring_index(plan, place, SPRING_STATE_ROWS, SPRING_SWING);
    sinew_vec3 axis = spring_read(plan, swing);
    sinew_quat unswing = {-axis.x, -axis.y, -axis.z, swing[(size_t)3 * plan->width]};
    sinew_quat frame =
        sinew_quat_mul(sinew_quat_mul(unswing, sinew_pose_locals(pose)[place->bone].rotation),
                       limit_frame(place, limit));
    sinew_vec3 origin = sinew_pose_global(pose, place->bone)->origin;
    sinew_affine parent =
        sinew_affine_rigid(sinew_pose_global(pose, sinew_rig_parent(step->rig, place->bone)));

    bool cone = limit->shape == SPRING_CONE, spherical = limit->shape == SPRING_SPHERICAL;
    for (int edge = 0; edge < (cone ? 1 : spherical ? 4 : 2); edge++) {
        float degrees = cone ? 0 : edge >= 2 ? limit->yaw : spherical ? limit->pitch : limit->angle;
        sinew_quat turn = sinew_quat_about(sinew_direction(edge < 2 ? edge : edge + 2),
                                           degrees * SINEW_RADIANS_PER_DEGREE);
        sinew_vec3 way = sinew_affine_vector(
            &parent, sinew_quat_rotate(sinew_quat_mul(frame, turn), sinew_axis(1)));
        sinew_step_draw(step,
                        &(sinew_shape){cone ? SINEW_GIZMO_CONE : SINEW_GIZMO_LINE, "limit", NULL,
                                       origin, sinew_vec3_add_scaled(origin, way, length),
                                       .angle = cone ? limit->angle : 0});
    }
}

static void draw_colliders(const sinew_step *step, sinew_pose *pose)
{
    static const sinew_gizmo_shape gizmos[] = {[SPRING_BALL] = SINEW_GIZMO_SPHERE,
                                               [SPRING_ROD] = SINEW_GIZMO_CAPSULE,
                                               [SPRING_PLANE] = SINEW_GIZMO_PLANE};
    const spring_settings *springs = step->settings;
    const spring_plan *plan = step->plan;
    const spring_shape *shapes = ((const spring_placed *)step->scratch)->shapes;
    spring_shape_state none[SINEW_MAX_COLLIDERS] = {0};
    plan->place_shapes(step, pose, 1, none);
    for (size_t i = 0; i < springs->colliders.count; i++) {
        char path[SINEW_MAX_PATH + 1];
        snprintf(path, sizeof path, "colliders.%zu.position_offset", i);
        uint8_t kind = spring_blocks(step)[i / SPRING_BLOCK].kinds[i % SPRING_BLOCK];
        if (kind != SPRING_ABSENT) {
            sinew_step_draw(step, &(sinew_shape){gizmos[kind], "collider", path, shapes[i].start,
                                                 sinew_vec3_add(shapes[i].start, shapes[i].span),
                                                 shapes[i].radius});
        }
    }
}

static void draw(const sinew_step *step, sinew_pose *pose)
{
    const spring_plan *plan = step->plan;
    const float *tuning = step->tuning;
    for (const spring_place *place = plan->places; place < plan->places + plan->place_count;
         place++) {
        if (place->swinging) {
            sinew_vec3 origin = sinew_pose_global(pose, place->bone)->origin,
                       tail = spring_tail(plan, step->state, place);
            float radius = tuning[spring_index(plan, place, plan->tuning_rows, SPRING_RADIUS)];
            sinew_step_draw(step, &(sinew_shape){SINEW_GIZMO_LINE, "chain", NULL, origin, tail});
            sinew_step_draw(step,
                            &(sinew_shape){SINEW_GIZMO_SPHERE, "chain", NULL, tail, tail, radius});
            draw_limit(step, pose, place, sinew_vec3_length(sinew_vec3_sub(tail, origin)));
        }
    }
    for (const spring_link *link = plan->links; link && link < plan->links + plan->link_count;
         link += 2) {
        sinew_step_draw(step,
                        &(sinew_shape){SINEW_GIZMO_LINE, "link", NULL,
                                       spring_tail(plan, step->state, &plan->places[link->from]),
                                       spring_tail(plan, step->state, &plan->places[link->to])});
    }
    draw_colliders(step, pose);
}

const sinew_modifier_type sinew_spring_chain_type = {
    .version = SINEW_MODIFIER_VERSION,
    .name = "spring_chain",
    .meaning = "Swings chains of bones against colliders, for hair, tails and skirts. An impulse's "
               "force adds to every tail's speed. Godot: SpringBoneSimulator3D; VRM: spring bones.",
    .example =
        "{\"chains\": [{\"root_bone\": \"Tail0\", \"end_bone\": \"Tail4\", \"preset\": \"tail\"}], "
        "\"colliders\": [{\"bone\": \"Hips\", \"sphere\": {\"radius\": 0.12}}]}",
    .rows = sinew_spring_rows,
    .settings_size = sizeof(spring_settings),
    .cues = SINEW_CUE_IMPULSE,
    .build = sinew_spring_build,
    .tune = tune,
    .step = step,
    .draw = draw,
};
