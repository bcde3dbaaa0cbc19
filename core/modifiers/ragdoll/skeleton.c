/* Takes the bodies from the state and the input, and puts them back into the state and the pose.
 *
 * A body with tone takes over its input's motion as it is, and only what differs from that is
 * simulated. At full strength it therefore has no lag, however fast the animation. */

#include "math/placement.h"
#include "modifiers/ragdoll/simulation.h"
#include "modifiers/ragdoll/span.h"
#include "rig/pose.h"

#include <string.h>

/* An input that does more has jumped, and the jump is no speed to fall with. */
#define MOST_ACCELERATION 300.0f
#define MOST_INPUT_SPIN 15.0f

#define SPENT_ON_MUSCLES 0.55f
#define SLACK_RATE 3.0f /* 1/s. */

/* A scale that is this share off its rest is no breath or squash, but hides or resizes a part. */
#define RESIZED 0.25f

/* ---- The input ---- */

ragdoll_anchor sinew_ragdoll_anchor(const sinew_step *step, sinew_pose *pose)
{
    const ragdoll_plan *plan = step->plan;
    sinew_bone bone = plan->bodies->bone;
    ragdoll_span span = sinew_ragdoll_scaled(
        sinew_ragdoll_span(step->rig, pose->locals, SINEW_NO_BONE, bone), step->root.scale);
    rotor root = rotor_of(step->root.rotation);
    float scale = span.scale * sinew_ragdoll_mean_scale(pose->locals[bone].scale);
    return (ragdoll_anchor){
        compose(root, span.rotation),
        sinew_point_add(step->root.translation, sinew_vec4_vector(rotate(root, span.offset))),
        pose->locals[bone].translation,
        span.scale,
        sinew_clamp(fabsf(scale / plan->bodies->rest_scale) * plan->size, 1e-9f, 1e9f),
        span.is_uneven || !(fabsf(span.scale) > 1e-9f)};
}

static void note_travel(const sinew_step *step, const ragdoll_anchor *anchor)
{
    ragdoll_state *state = step->state;
    if (state->has_input && !step->teleported) {
        vector known = sinew_vec4_of(state->input_velocity);
        vector now = sinew_vec4_of(sinew_point_sub(anchor->position, state->input_position)) *
                     (1 / step->seconds);
        float most = MOST_ACCELERATION * anchor->unit * step->seconds;
        state->input_velocity = sinew_vec4_vector(
            limited(known + limited(now - known, most), RAGDOLL_MAX_SPEED * anchor->unit));
    }
    state->input_position = anchor->position;
    state->has_input = true;
}

static rotor input_of(const ragdoll_plan *plan, const sinew_transform *locals,
                      const ragdoll_anchor *anchor, int index)
{
    rotor local = rotor_of(locals[plan->bodies[index].bone].rotation);
    return index == 0 ? compose(anchor->above, local) : local;
}

void sinew_ragdoll_note_input(const sinew_step *step, sinew_pose *pose,
                              const ragdoll_anchor *anchor)
{
    const ragdoll_plan *plan = step->plan;
    ragdoll_state *state = step->state;
    ragdoll_motion *motions = sinew_ragdoll_motions(plan, state);
    for (int i = 0; i < plan->count; i++) {
        motions[i].input = quat_of(input_of(plan, pose->locals, anchor, i));
    }
    note_travel(step, anchor);
}

/* ---- Riders ---- */

static sinew_transform *rewrite(const sinew_step *step, sinew_pose *pose)
{
    sinew_bone_link first = step->rig->links[((const ragdoll_plan *)step->plan)->bodies->bone];
    return sinew_pose_rewrite(pose, &step->rig->order[first.rank], first.subtree);
}

static float eased(float slack)
{
    return slack * slack * (3 - 2 * slack);
}

static rotor relaxed(const sinew_pose *pose, sinew_bone bone, float slack)
{
    return mix(rotor_of(pose->locals[bone].rotation), rotor_of(pose->rig->rest[bone].rotation),
               eased(slack));
}

static sinew_vec3 towards(sinew_vec3 from, sinew_vec3 to, float slack)
{
    return slack < 1 ? sinew_vec3_lerp(from, to, eased(slack)) : to;
}

/* Or a clip that slides or swells a bone would go on stirring the corpse. */
VECTOR_INLINE void relax_shape(sinew_transform *local, const sinew_transform *rest, float slack)
{
    local->translation = towards(local->translation, rest->translation, slack);
    if (__builtin_expect(memcmp(&local->scale, &rest->scale, sizeof rest->scale) != 0, 0)) {
        vector usual = sinew_vec4_of(rest->scale), off = sinew_vec4_of(local->scale) - usual;
        if (dot(off, off) < RESIZED * RESIZED * dot(usual, usual)) {
            local->scale = towards(local->scale, rest->scale, slack);
        }
    }
}

/* Of the riders between a body and its parent. */
static rotor turn_between(const ragdoll_plan *plan, const sinew_pose *pose,
                          const ragdoll_body *body, float slack)
{
    rotor turn = NO_TURN;
    for (sinew_bone bone = pose->rig->links[body->bone].parent;
         bone != plan->bodies[body->parent].bone; bone = pose->rig->links[bone].parent) {
        turn = compose(relaxed(pose, bone, slack), turn);
    }
    return turn;
}

bool sinew_ragdoll_slacken(const sinew_step *step, sinew_pose *pose, const float *tones)
{
    const ragdoll_plan *plan = step->plan;
    ragdoll_posture *postures = ((ragdoll_state *)step->state)->postures;
    float was[RAGDOLL_MAX_BODIES];
    bool is_slack = false;
    for (int i = 0; i < plan->count; i++) {
        const ragdoll_body *body = &plan->bodies[i];
        was[i] = postures[i].slack;
        postures[i].slack = sinew_min(was[i] + SLACK_RATE * step->seconds, 1 - tones[i]);
        /* A collarbone that sinks to its rest must not sweep the arm through the level. */
        if (i > 0 && postures[body->parent].slack > was[body->parent]) {
            rotor moved =
                compose(inverse(turn_between(plan, pose, body, postures[body->parent].slack)),
                        turn_between(plan, pose, body, was[body->parent]));
            postures[i].rotation = quat_of(compose(moved, rotor_of(postures[i].rotation)));
        }
        is_slack |= postures[i].slack > 0;
    }
    return is_slack;
}

void sinew_ragdoll_relax(const sinew_step *step, sinew_pose *pose)
{
    const ragdoll_plan *plan = step->plan;
    const ragdoll_state *state = step->state;
    const sinew_transform *rest = step->rig->rest;
    sinew_transform *locals = rewrite(step, pose);
    for (int i = 0; i < plan->count; i++) {
        const ragdoll_body *body = &plan->bodies[i];
        float slack = state->postures[i].slack;
        const sinew_bone *bone = body->riders, *end = bone + body->rider_count;
        for (; slack >= 1 && bone < end; bone++) {
            locals[*bone].rotation = rest[*bone].rotation;
            relax_shape(&locals[*bone], &rest[*bone], 1);
        }
        for (; slack > 0 && bone < end; bone++) {
            locals[*bone].rotation = quat_of(relaxed(pose, *bone, slack));
            relax_shape(&locals[*bone], &rest[*bone], slack);
        }
        if (slack > 0 && i > 0) {
            relax_shape(&locals[body->bone], &rest[body->bone], slack);
        }
    }
}

/* ---- Loading ---- */

static float follow_of(float tone)
{
    return tone * tone;
}

static rotor joint_of(const ragdoll_body *body, rotor local)
{
    return compose(inverse(body->socket), compose(local, body->axes));
}

/* outer_scales gets each bone's parent's, in the solver's units. */
static void mount(ragdoll_simulation *s, const sinew_transform *locals, int index,
                  float *outer_scales)
{
    const ragdoll_body *body = &s->plan->bodies[index];
    ragdoll_link *link = &s->links[index];
    if (index > 0) {
        const ragdoll_body *parent = &s->plan->bodies[body->parent];
        ragdoll_span span =
            sinew_ragdoll_scaled(sinew_ragdoll_span(s->step->rig, locals, parent->bone, body->bone),
                                 locals[parent->bone].scale);
        float outer = outer_scales[body->parent];
        link->mount = compose(inverse(parent->axes), compose(span.rotation, body->socket));
        link->offset = limited(unrotate(parent->axes, span.offset * outer), 5 * RAGDOLL_HEIGHT);
        outer_scales[index] = outer * span.scale;
    }
    float scale = outer_scales[index] * sinew_ragdoll_mean_scale(locals[body->bone].scale);
    link->scale = sinew_clamp(scale / body->rest_scale * s->plan->size, -5, 5);
    link->radius = body->radius * sinew_max(fabsf(link->scale), 0.5f);
}

VECTOR_INLINE void place(const ragdoll_body *body, const ragdoll_link *link, rotor joint,
                         const ragdoll_place *parent, ragdoll_place *at)
{
    if (parent) {
        at->socket = compose(parent->rotation, link->mount);
        at->origin = parent->origin + rotate(parent->rotation, link->offset);
    }
    at->rotation = compose(at->socket, joint);
    at->from = at->origin + rotate(at->rotation, body->from) * link->scale;
    at->span = rotate(at->rotation, body->to - body->from) * link->scale;
}

void sinew_ragdoll_place(ragdoll_simulation *s)
{
    for (int i = 0; i < s->plan->count; i++) {
        const ragdoll_body *body = &s->plan->bodies[i];
        ragdoll_link *link = &s->links[i];
        place(body, link, link->joint, i > 0 ? &s->links[body->parent].at : NULL, &link->at);
    }
}

static void place_input(ragdoll_simulation *s, const ragdoll_anchor *anchor)
{
    s->links->wanted.socket = NO_TURN;
    s->links->wanted.origin =
        sinew_vec4_of(sinew_point_sub(anchor->position, s->state->position)) / s->unit;
    for (int i = 0; i < s->plan->count; i++) {
        const ragdoll_body *body = &s->plan->bodies[i];
        ragdoll_link *link = &s->links[i];
        place(body, link, link->input, i > 0 ? &s->links[body->parent].wanted : NULL,
              &link->wanted);
        if (body->is_foot) {
            float height = s->in_skeleton[1] + apply(s->to_skeleton, link->wanted.origin)[1];
            float lift = (height - body->rest_height) / s->plan->size;
            /* One that is far from its place is still on its way there. */
            float away = length_of(link->wanted.origin - link->at.origin);
            link->planted = sinew_clamp(2 - lift / 0.15f, 0, 1) *
                            sinew_clamp(1.5f - away / 0.1f, 0, 1) *
                            sinew_max(4 * link->tone - 3, 0);
        }
    }
}

/* Returns how much less spin the joint takes over than it did, in its own axes. */
static vector follow_joint(ragdoll_simulation *s, int index, rotor input, float tone)
{
    const ragdoll_body *body = &s->plan->bodies[index];
    ragdoll_posture *posture = &s->state->postures[index];
    ragdoll_motion *motion = &sinew_ragdoll_motions(s->plan, s->state)[index];
    ragdoll_link *link = &s->links[index];
    link->tone = tone;
    link->follow = follow_of(tone);
    link->planted = 0;
    link->spin = sinew_vec4_of(motion->spin);
    link->velocity = sinew_vec4_of(motion->velocity);
    if (!s->heeds_input) {
        link->lag = NO_VECTOR;
        link->input = link->joint = joint_of(body, rotor_of(posture->rotation));
        return NO_VECTOR;
    }
    rotor moved = s->state->has_input ? compose(input, inverse(rotor_of(motion->input))) : NO_TURN;
    vector spin =
        limited(unrotate(body->socket, turn_of(moved)) * (1 / s->step->seconds), MOST_INPUT_SPIN);
    vector was = sinew_vec4_of(motion->input_spin);
    spin = index == 0 && s->step->teleported ? was : spin;
    was = s->is_waking || !s->state->has_input ? spin : was;

    link->input = joint_of(body, input);
    link->lag = spin * (1 - link->follow);
    link->joint = joint_of(body, tone < 1 ? rotor_of(posture->rotation)
                                          : compose(moved, rotor_of(posture->rotation)));
    if (tone < 1) {
        link->joint = advanced(link->joint, spin * (link->follow * s->step->seconds));
    }

    /* A blow at strength is as hard as it must be to beat the muscles. Should those give out just
     * after, it would hurl the body. */
    float held = follow_of(posture->tone);
    float kept = 1 - SPENT_ON_MUSCLES * held * sinew_max(held - link->follow, 0);
    link->spin *= kept;
    link->velocity *= kept;

    vector lost = was * held - spin * link->follow;
    motion->input = quat_of(input);
    motion->input_spin = sinew_vec4_vector(spin);
    posture->tone = tone;
    return lost;
}

/* Likewise for the first body's velocity. */
static vector follow_travel(ragdoll_simulation *s, const ragdoll_anchor *anchor, float tone)
{
    ragdoll_state *state = s->state;
    vector was = sinew_vec4_of(state->input_velocity) * follow_of(state->postures->tone);
    sinew_vec3 apart = sinew_point_sub(state->position, state->input_position);
    bool had_input = state->has_input;
    note_travel(s->step, anchor);
    vector velocity = sinew_vec4_of(state->input_velocity), taken = velocity * follow_of(tone);
    state->position =
        tone >= 1 && had_input
            ? sinew_point_add(anchor->position, apart)
            : sinew_point_add(state->position, sinew_vec4_vector(taken * s->step->seconds));
    state->has_input = had_input;
    s->input_lag = (velocity - taken) / s->unit;
    return (was - taken) / s->unit;
}

/* A body goes on with the motion that it no longer takes over, as far as it lacks the tone to be
 * carried along. That is the speed with which it falls, and what makes a limp arm swing. */
static void keep_momentum(ragdoll_simulation *s, vector velocity, const vector *spins)
{
    for (int i = 0; i < s->plan->count; i++) {
        ragdoll_link *link = &s->links[i];
        ragdoll_twist twist = {NO_VECTOR, velocity};
        if (i > 0) {
            const ragdoll_link *parent = &s->links[s->plan->bodies[i].parent];
            twist = parent->next;
            twist.velocity += cross(twist.spin, link->at.origin - parent->at.origin);
        }
        twist.spin += rotate(link->at.socket, spins[i]);
        link->next = twist;
        vector arm = sinew_ragdoll_centre(&link->at) - link->at.origin;
        link->spin += twist.spin * (1 - link->tone);
        link->velocity += (twist.velocity + cross(twist.spin, arm)) * (1 - link->tone);
    }
}

static void find_spaces(ragdoll_simulation *s)
{
    const sinew_placement *root = &s->step->root;
    sinew_affine axes =
        sinew_affine_from(&(sinew_transform){.rotation = root->rotation, .scale = {1, 1, 1}});
    matrix turn = {sinew_vec4_of(axes.x), sinew_vec4_of(axes.y), sinew_vec4_of(axes.z)};
    vector scale = sinew_vec4_of(root->scale) / s->unit;
    s->from_skeleton = (matrix){turn.x * scale[0], turn.y * scale[1], turn.z * scale[2]};
    s->to_skeleton = transposed((matrix){turn.x / scale[0], turn.y / scale[1], turn.z / scale[2]});
    s->in_skeleton = sinew_vec4_of(sinew_to_skeleton(root, s->state->position));
    s->floor = sinew_vec4_of(sinew_point_sub(s->state->stood, s->state->position)) / s->unit;
    s->has_level = sinew_step_has_level(s->step, (uint32_t)s->settings->level_mask);
}

void sinew_ragdoll_load(ragdoll_simulation *s, sinew_pose *pose, const ragdoll_anchor *anchor,
                        const float *tones)
{
    const ragdoll_plan *plan = s->plan;
    vector gravity = sinew_vec4_of(s->settings->gravity);
    s->unit = anchor->unit;
    s->up = -unit_or(gravity, -AXIS_Y);
    s->gravity = limited(gravity / s->unit, RAGDOLL_MAX_GRAVITY);
    s->pace = sinew_max(sinew_sqrt(length_of(s->gravity) / 9.81f), 0.02f);
    s->has_tone = tones[0] > 0;
    s->heeds_input = s->has_tone || s->state->postures->tone > 0;
    s->state->input_velocity = s->heeds_input ? s->state->input_velocity : (sinew_vec3){0, 0, 0};

    vector velocity = follow_travel(s, anchor, tones[0]), spins[RAGDOLL_MAX_BODIES];
    float outer_scales[RAGDOLL_MAX_BODIES];
    outer_scales[0] = anchor->outer_scale / s->unit;
    bool is_weak = false;
    for (int i = 0; i < plan->count; i++) {
        mount(s, pose->locals, i, outer_scales);
        spins[i] = follow_joint(s, i, input_of(plan, pose->locals, anchor, i), tones[i]);
        is_weak |= tones[i] < 1;
    }
    s->state->has_input = s->has_tone;
    find_spaces(s);
    s->links->at.socket = NO_TURN;
    s->links->at.origin = NO_VECTOR;
    sinew_ragdoll_place(s);
    if (s->has_tone) {
        place_input(s, anchor);
    }
    if (is_weak && s->heeds_input) {
        keep_momentum(s, velocity, spins);
    }
}

/* ---- Storing and showing ---- */

bool sinew_ragdoll_store(const ragdoll_simulation *s)
{
    const ragdoll_plan *plan = s->plan;
    ragdoll_motion *motions = sinew_ragdoll_motions(plan, s->state);
    vector all = s->links->at.origin + s->in_skeleton;
    for (int i = 0; i < plan->count; i++) {
        const ragdoll_body *body = &plan->bodies[i];
        const ragdoll_link *link = &s->links[i];
        rotor local = compose(body->socket, compose(link->joint, inverse(body->axes)));
        s->state->postures[i].rotation = quat_of(unit_or(local, NO_TURN));
        motions[i].spin = sinew_vec4_vector(link->spin);
        motions[i].velocity = sinew_vec4_vector(link->velocity);
        all += local + link->spin + link->velocity;
    }
    s->state->position =
        sinew_point_add(s->state->position, sinew_vec4_vector(s->links->at.origin * s->unit));
    return isfinite(dot(all, all));
}

/* Only a forged snapshot has any other. */
static sinew_quat if_unit(rotor rotation)
{
    return quat_of(fabsf(dot(rotation, rotation) - 1) < 1e-5f ? rotation : NO_TURN);
}

static void put_origin(const sinew_step *step, sinew_pose *pose, const ragdoll_anchor *anchor)
{
    sinew_bone first = ((const ragdoll_plan *)step->plan)->bodies->bone;
    sinew_point position = ((const ragdoll_state *)step->state)->position;
    if (anchor->is_uneven) {
        sinew_pose_set_global_origin(pose, first, sinew_to_skeleton(&step->root, position));
        return;
    }
    vector way =
        unrotate(anchor->above, sinew_vec4_of(sinew_point_sub(position, anchor->position)));
    sinew_pose_set_translation(
        pose, first,
        sinew_vec4_vector(sinew_vec4_of(anchor->translation) + way / anchor->outer_scale));
}

void sinew_ragdoll_show(const sinew_step *step, sinew_pose *pose, const ragdoll_anchor *anchor)
{
    const ragdoll_plan *plan = step->plan;
    const ragdoll_state *state = step->state;
    sinew_bone first = plan->bodies->bone;
    bool is_slack = state->is_asleep || state->phase == RAGDOLL_LOST;
    put_origin(step, pose, anchor);
    sinew_transform *locals = rewrite(step, pose);
    const sinew_transform *rest = step->rig->rest;
    const sinew_bone *riders = plan->bodies->riders;
    for (size_t i = 0, count = is_slack ? plan->rider_count : 0; i < count; i++) {
        sinew_bone bone = riders[i];
        locals[bone].rotation = rest[bone].rotation;
        relax_shape(&locals[bone], &rest[bone], 1);
    }
    rotor rotation = compose(inverse(anchor->above), rotor_of(state->postures->rotation));
    locals[first].rotation = quat_of(unit_or(rotation, NO_TURN));
    for (int i = 1; i < plan->count; i++) {
        sinew_bone bone = plan->bodies[i].bone;
        locals[bone].rotation = if_unit(rotor_of(state->postures[i].rotation));
        if (is_slack) {
            relax_shape(&locals[bone], &rest[bone], 1);
        }
    }
}
