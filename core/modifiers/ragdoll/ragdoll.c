/* A body that takes blows, falls and gets up. This file decides when it is simulated, and tells the
 * game how it lies. */

#include "math/placement.h"
#include "modifiers/ragdoll/simulation.h"
#include "modifiers/shared/built_in.h"
#include "modifiers/types.h"
#include "rig/rig.h"
#include "support/memory.h"

#include <string.h>

#define RISING_RATE 2.5f /* Of tone, 1/s. */

/* Nearer to its input than this, in radians and the solver's metres, it is its input again. */
#define REJOINED 0.002f

/* At a person's pace, it sleeps once no end of a body has been faster than a speed for a while. It
 * also does if it has stayed in one place for longer, as a body that is wedged may tremble. */
#define CALM_SPEED 0.06f
#define CALM_SECONDS 0.3f
#define STAY_DISTANCE 0.04f
#define STAY_SECONDS 2.0f

/* A teleport that leaves the input farther from a body that is getting up is a new life. */
#define FARTHEST_RETURN (2 * RAGDOLL_HEIGHT)

static const char *const phase_names[] = {"animated", "driven", "falling", "resting", "lost"};

/* A still keeps these, and the postures, which come next. */
static const sinew_state_field lasting_fields[] = {
    {SINEW_INTEGERS(ragdoll_state, phase),
     .meaning = "\"animated\" while it is its input, \"driven\" while muscles move it, and when "
                "limp \"falling\", \"resting\" or \"lost\"."},
    {SINEW_DOUBLES(ragdoll_state, position),
     .meaning = "A vector: where its hips, or its first body, are in the world."},
    {SINEW_DOUBLES(ragdoll_state, ground),
     .meaning =
         "A vector: while it is limp, the level below that, which is where to put the root."},
    {SINEW_FLOATS(ragdoll_state, heading),
     .meaning = "While it is limp, the degrees about +Y of a root that faces the way in which it "
                "would get up: towards its head from its front, and its feet from its back."},
    {SINEW_FLOATS(ragdoll_state, face_up),
     .meaning = "While it is limp, from 1 flat on its back to -1 flat on its front."},
    {SINEW_DOUBLES(ragdoll_state, stood)},
    {0},
};

static const sinew_state_field passing_fields[] = {
    {SINEW_DOUBLES(ragdoll_state, input_position)},
    {SINEW_FLOATS(ragdoll_state, input_velocity)},
    {SINEW_INTEGERS(ragdoll_state, has_input)},
    {SINEW_INTEGERS(ragdoll_state, is_asleep)},
    {SINEW_FLOATS(ragdoll_state, drift)},
    {SINEW_FLOATS(ragdoll_state, calm)},
    {SINEW_FLOATS(ragdoll_state, stay)},
    {SINEW_INTEGERS(ragdoll_state, surroundings)},
};

static void read_readout(const void *plan, const void *running, const char *name,
                         sinew_value *value)
{
    const ragdoll_state *state = running;
    (void)plan;
    if (strcmp(name, "phase") == 0) {
        uint32_t phase = (uint32_t)state->phase;
        *value = (sinew_value)SINEW_TEXT(phase_names[phase < SINEW_COUNT(phase_names) ? phase : 0]);
    } else if (strcmp(name, "position") == 0 || strcmp(name, "ground") == 0) {
        const sinew_point *point = name[0] == 'p' ? &state->position : &state->ground;
        *value = (sinew_value)SINEW_VECTOR(point->x, point->y, point->z);
    }
}

static const sinew_type_hooks hooks = {
    .is_guarded = true,
    .lasting_fields = SINEW_COUNT(lasting_fields),
    .read = read_readout,
};

/* ---- Building ---- */

#define FORCES_FOR(bodies) (2 * (bodies) + 3)

_Static_assert(sizeof(ragdoll_state) + 17 * (sizeof(ragdoll_posture) + sizeof(ragdoll_motion)) +
                       FORCES_FOR(17) * (sizeof(int32_t) + sizeof(sinew_vec3)) <=
                   2048,
               "a humanoid's state must fit in 2 KB");

static sinew_status declare_state(sinew_build *build, ragdoll_plan *plan)
{
    size_t count = (size_t)plan->count, forces = FORCES_FOR(count);
    plan->force_count = (int)forces;
    plan->motions_at = offsetof(ragdoll_state, postures) + count * sizeof(ragdoll_posture);
    plan->force_keys_at = plan->motions_at + count * sizeof(ragdoll_motion);
    plan->forces_at = plan->force_keys_at + forces * sizeof(int32_t);
    const sinew_state_field sized[] = {
        {"postures", SINEW_STATE_FLOATS, offsetof(ragdoll_state, postures),
         count * sizeof(ragdoll_posture) / sizeof(float)},
        {"motions", SINEW_STATE_FLOATS, plan->motions_at,
         count * sizeof(ragdoll_motion) / sizeof(float)},
        {"force_keys", SINEW_STATE_INTEGERS, plan->force_keys_at, forces},
        {"forces", SINEW_STATE_FLOATS, plan->forces_at, 3 * forces},
    };
    sinew_status status = SINEW_OK;
    for (size_t i = 0; status == SINEW_OK && i < SINEW_COUNT(sized); i++) {
        status = sinew_build_state(build, &sized[i]);
    }
    for (size_t i = 0; status == SINEW_OK && i < SINEW_COUNT(passing_fields); i++) {
        status = sinew_build_state(build, &passing_fields[i]);
    }
    return status;
}

/* At worst every step is of the shortest kind, and each but the last of a stride is taken twice. */
static sinew_build_cost cost_of(const sinew_rig *rig, const ragdoll_plan *plan)
{
    double bodies = plan->count, terms = bodies * (plan->depth + 1);
    double step = 0.1 * bodies + 0.025 * terms + 0.01 * plan->pair_count;
    double stride = bodies * (double)RAGDOLL_PROBE_EFFORT +
                    RAGDOLL_MOST_CASTS * (double)RAGDOLL_CAST_EFFORT +
                    0.002 * RAGDOLL_RELAXATIONS_A_BODY * terms;
    return (sinew_build_cost){
        .tick = 0.02 * (double)rig->count + plan->strides * stride +
                (2 * plan->quanta - plan->strides) * step,
        .climbs = 1,
        .moves = rig->count,
        .cue = 0.1 + 0.01 * bodies + 0.01 * (double)rig->count,
        .planning = 10 + 0.05 * bodies * (double)rig->count,
    };
}

static sinew_status build(sinew_build *build)
{
    ragdoll_plan *plan = sinew_build_allocate(build, 1, sizeof *plan);
    sinew_status status = plan ? sinew_ragdoll_plan(build, plan) : SINEW_NO_MEMORY;
    if (status != SINEW_OK) {
        return status;
    }
    plan->quanta = (int)(build->seconds * RAGDOLL_QUANTUM_RATE + 0.9f);
    plan->strides = (plan->quanta + RAGDOLL_LONGEST_STRIDE - 1) / RAGDOLL_LONGEST_STRIDE;
    build->plan = plan;
    build->scratch_size = sinew_ragdoll_scratch_size(plan);
    build->cost = cost_of(build->rig, plan);
    /* A fall outlives an edit that leaves the same bones with bodies. */
    build->state_key = 1;
    for (int i = 0; i < plan->count; i++) {
        build->state_key = build->state_key * 1000003 + (uint64_t)plan->bodies[i].bone;
    }
    sinew_build_hooks(build, &hooks);
    return declare_state(build, plan);
}

/* ---- Waking ---- */

static bool is_hit(const sinew_step *step)
{
    sinew_cue cue;
    for (size_t cursor = 0; sinew_step_next_cue(step, &cursor, &cue);) {
        if (cue.strength > 0) {
            return true;
        }
    }
    return false;
}

static bool is_at_full_strength(const ragdoll_settings *settings)
{
    bool is_full = settings->strength >= 1;
    for (size_t i = 0; i < settings->limbs.count; i++) {
        is_full = is_full && settings->limbs.items[i].strength >= 1;
    }
    return is_full;
}

static float strength_of(const ragdoll_settings *settings, const ragdoll_body *body)
{
    float strength = settings->strength;
    for (uint32_t bits = body->limbs; bits != 0; bits &= bits - 1) {
        strength *= settings->limbs.items[__builtin_ctz(bits)].strength;
    }
    return strength;
}

static uint32_t surroundings_of(const sinew_step *step, const ragdoll_anchor *anchor)
{
    const ragdoll_settings *settings = step->settings;
    const ragdoll_state *state = step->state;
    uint32_t mask = (uint32_t)settings->level_mask, words[4];
    memcpy(words, &settings->gravity, sizeof settings->gravity);
    memcpy(&words[3], &settings->friction, sizeof settings->friction);
    uint32_t hash =
        sinew_step_level_stamp(step, state->position, RAGDOLL_HEIGHT * anchor->unit, mask);
    for (size_t i = 0; i < SINEW_COUNT(words); i++) {
        hash = hash * 1000003 + words[i];
    }
    return hash;
}

static bool sleeps_on(const sinew_step *step, const ragdoll_anchor *anchor)
{
    const ragdoll_state *state = step->state;
    const ragdoll_plan *plan = step->plan;
    if (strength_of(step->settings, plan->bodies) > 0) {
        return false;
    }
    return state->phase == RAGDOLL_LOST || (state->is_asleep && !is_hit(step) &&
                                            state->surroundings == surroundings_of(step, anchor));
}

/* It begins as the last tick showed it, or if that is not known as this one's input. */
static void leave_animation(const sinew_step *step, sinew_pose *pose, const ragdoll_anchor *anchor)
{
    const ragdoll_plan *plan = step->plan;
    ragdoll_state *state = step->state;
    const ragdoll_motion *motions = sinew_ragdoll_motions(plan, state);
    if (!state->has_input || step->teleported) {
        sinew_ragdoll_note_input(step, pose, anchor);
        state->stood = step->root.translation;
    }
    state->position = state->input_position;
    for (int i = 0; i < plan->count; i++) {
        state->postures[i] = (ragdoll_posture){motions[i].input, 1, 0};
    }
}

/* Keeps only what it knows of its input's travel. */
static void rejoin_animation(const sinew_step *step, sinew_pose *pose, const ragdoll_anchor *anchor)
{
    const ragdoll_plan *plan = step->plan;
    ragdoll_state *state = step->state;
    sinew_vec3 velocity = state->input_velocity;
    memset(state, 0, plan->forces_at + (size_t)plan->force_count * sizeof(sinew_vec3));
    sinew_ragdoll_note_input(step, pose, anchor);
    state->input_velocity =
        isfinite(velocity.x + velocity.y + velocity.z) ? velocity : (sinew_vec3){0};
    state->position = anchor->position;
    state->stood = step->root.translation;
}

static bool is_reborn(const sinew_step *step, const ragdoll_anchor *anchor)
{
    const ragdoll_state *state = step->state;
    const ragdoll_plan *plan = step->plan;
    return step->teleported && state->phase != RAGDOLL_ANIMATED && state->postures->tone < 1 &&
           strength_of(step->settings, plan->bodies) > 0 &&
           sinew_vec3_length(sinew_point_sub(anchor->position, state->position)) >
               FARTHEST_RETURN * anchor->unit;
}

static void find_tones(const sinew_step *step, float *tones)
{
    const ragdoll_plan *plan = step->plan;
    ragdoll_state *state = step->state;
    for (int i = 0; i < plan->count; i++) {
        ragdoll_posture *posture = &state->postures[i];
        float most = sinew_clamp(posture->tone, 0, 1) + RISING_RATE * step->seconds;
        tones[i] = sinew_min(strength_of(step->settings, &plan->bodies[i]), most);
        tones[i] = i > 0 ? sinew_min(tones[i], tones[plan->bodies[i].parent]) : tones[i];
    }
}

/* ---- Coming to rest ---- */

static bool has_rejoined(const ragdoll_simulation *s)
{
    vector apart = s->links->at.origin - s->links->wanted.origin;
    float most = dot(apart, apart), lead = 1 / sinew_ragdoll_frequency(s->settings);
    for (const ragdoll_link *link = s->links; link < s->links + s->plan->count; link++) {
        vector turn = turn_of(compose(link->joint, inverse(link->input)));
        float speed = dot(link->spin, link->spin) + dot(link->velocity, link->velocity);
        most = link->tone < 1 ? 1 : sinew_max(most, dot(turn, turn) + speed * lead * lead);
    }
    return most < REJOINED * REJOINED;
}

static void describe_lie(const ragdoll_simulation *s)
{
    const ragdoll_link *first = s->links;
    float sign = first->scale < 0 ? -1 : 1;
    vector front = rotate(first->joint, s->plan->front) * sign;
    vector up = rotate(first->joint, s->plan->up) * sign;
    s->state->face_up = sinew_clamp(dot(front, s->up), -1, 1);
    vector way = unrotate(rotor_of(s->step->rig->facing), front - up * s->state->face_up);
    way *= s->step->root.scale.z < 0 ? -1.0f : 1.0f;
    s->state->heading = sinew_atan2(way[0], way[2]) / SINEW_RADIANS_PER_DEGREE;
    s->state->ground = sinew_ragdoll_find_ground(s);
}

static float fastest(const ragdoll_simulation *s)
{
    float most = 0;
    for (const ragdoll_link *link = s->links; link < s->links + s->plan->count; link++) {
        float reach = dot(link->at.span, link->at.span) / 4 + link->radius * link->radius;
        most = sinew_max(most,
                         dot(link->velocity, link->velocity) + dot(link->spin, link->spin) * reach);
    }
    return sinew_sqrt(most);
}

static void fall_asleep(const sinew_step *step, const ragdoll_anchor *anchor, ragdoll_phase phase)
{
    const ragdoll_plan *plan = step->plan;
    ragdoll_state *state = step->state;
    if (state->phase != (int32_t)phase) {
        sinew_step_notify(step, phase_names[phase], (double)state->face_up);
    }
    state->phase = (int32_t)phase;
    state->is_asleep = true;
    state->has_input = false;
    state->calm = state->stay = 0;
    state->input_velocity = state->drift = (sinew_vec3){0, 0, 0};
    state->surroundings = surroundings_of(step, anchor);
    memset(sinew_ragdoll_motions(plan, state), 0, (size_t)plan->count * sizeof(ragdoll_motion));
}

/* A body that something nearby has woken is resting still, until it does move. */
static void watch_fall(const ragdoll_simulation *s, const ragdoll_anchor *anchor, bool was_hit)
{
    ragdoll_state *state = s->state;
    float seconds = s->step->seconds * sinew_min(s->pace, 1);
    vector drift = sinew_vec4_of(state->drift) + s->links->at.origin;
    bool is_stirred = was_hit || s->is_carried || state->postures->slack < 1;
    bool is_calm = !is_stirred && fastest(s) < CALM_SPEED * s->pace;
    bool stays = !is_stirred && length_of(drift) < STAY_DISTANCE;
    state->calm = is_calm ? state->calm + seconds : 0;
    state->stay = stays ? state->stay + seconds : 0;
    state->drift = sinew_vec4_vector(stays ? drift : NO_VECTOR);
    state->phase = stays && state->phase == RAGDOLL_RESTING ? RAGDOLL_RESTING : RAGDOLL_FALLING;
    describe_lie(s);
    if (dot(s->floor - s->links->at.origin, s->up) * s->unit > s->settings->max_fall) {
        fall_asleep(s->step, anchor, RAGDOLL_LOST);
    } else if (state->calm >= CALM_SECONDS || state->stay >= STAY_SECONDS) {
        fall_asleep(s->step, anchor, RAGDOLL_RESTING);
    }
}

/* ---- Stepping ---- */

/* Returns whether the pose is to show the bodies. */
static bool simulate(const sinew_step *step, sinew_pose *pose, const ragdoll_anchor *anchor)
{
    ragdoll_state *state = step->state;
    ragdoll_simulation *s = sinew_ragdoll_open(step);
    s->is_waking = state->phase == RAGDOLL_ANIMATED;
    if (s->is_waking) {
        leave_animation(step, pose, anchor);
    }
    float tones[RAGDOLL_MAX_BODIES] = {0};
    find_tones(step, tones);
    if (tones[0] > 0) {
        state->stood = step->root.translation;
    }
    state->is_asleep = false;
    if (sinew_ragdoll_slacken(step, pose, tones)) {
        sinew_ragdoll_relax(step, pose);
    }
    sinew_ragdoll_load(s, pose, anchor, tones);
    bool was_hit = is_hit(step);
    if (was_hit) {
        /* A hit's point is on the body as it shows. */
        sinew_ragdoll_store(s);
        sinew_ragdoll_show(step, pose, anchor);
        sinew_ragdoll_take_blows(s, pose);
    }
    sinew_ragdoll_simulate(s);
    bool is_sound = sinew_ragdoll_store(s);
    if (!is_sound || (s->has_tone && !was_hit && has_rejoined(s))) {
        if (is_sound) {
            sinew_step_notify(step, phase_names[RAGDOLL_ANIMATED], 0);
        }
        rejoin_animation(step, pose, anchor);
        return false;
    }
    if (s->has_tone) {
        state->phase = RAGDOLL_DRIVEN;
        state->calm = state->stay = 0;
    } else {
        watch_fall(s, anchor, was_hit);
    }
    return true;
}

static void step(const sinew_step *step, sinew_pose *pose)
{
    ragdoll_state *state = step->state;
    ragdoll_anchor anchor = sinew_ragdoll_anchor(step, pose);
    if (is_reborn(step, &anchor)) {
        rejoin_animation(step, pose, &anchor);
        sinew_step_notify(step, phase_names[RAGDOLL_ANIMATED], 0);
    }
    if (state->phase == RAGDOLL_ANIMATED && is_at_full_strength(step->settings) && !is_hit(step)) {
        sinew_ragdoll_note_input(step, pose, &anchor);
        state->position = anchor.position;
        state->stood = step->root.translation;
    } else if (sleeps_on(step, &anchor) || simulate(step, pose, &anchor)) {
        sinew_ragdoll_show(step, pose, &anchor);
    }
}

const sinew_modifier_type sinew_ragdoll_type = {
    .version = SINEW_MODIFIER_VERSION,
    .name = "ragdoll",
    .meaning = "A physical body, which fits itself to a humanoid. It takes hits and blasts with "
               "its whole frame, and at a strength of 0 falls on the level. It gives the notices "
               "\"resting\" and \"lost\", whose value is face_up, and \"animated\".",
    .example = "{\"limbs\": [{\"bone\": \"RightUpperArm\", \"strength\": 0}]}",
    .rows = sinew_ragdoll_rows,
    .settings_size = sizeof(ragdoll_settings),
    .state_fields = lasting_fields,
    .state_size = sizeof(ragdoll_state),
    .cues = SINEW_CUE_HIT,
    .build = build,
    .step = step,
    .draw = sinew_ragdoll_draw,
};
