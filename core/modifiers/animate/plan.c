#include "math/algebra.h"
#include "modifiers/animate/animate.h"
#include "support/crc32.h"
#include "support/text.h"

#include <string.h>

/* Two clips that are nearer than this are at one place. */
#define LEAST_DISTANCE 1e-4f

/* Compiling binds each clip to each bone, so their product is bounded. */
enum { MOST_BOUND_BONES = 1 << 18 };

uint32_t sinew_motion_key(const char *name)
{
    return sinew_crc32(0, name, strlen(name));
}

const sinew_motion *sinew_motion_find(const sinew_animate_plan *plan, uint32_t key)
{
    for (size_t i = 0; i < plan->motion_count; i++) {
        if (plan->motions[i].key == key) {
            return &plan->motions[i];
        }
    }
    return NULL;
}

static sinew_status place_clips(sinew_build *build, sinew_motion *motion,
                                const sinew_placed_clip *clips, size_t count)
{
    sinew_arena *arena = sinew_build_arena(build);
    motion->places = sinew_arena_allocate(arena, count, sizeof *motion->places);
    motion->gradients = sinew_arena_allocate(arena, count * count, sizeof *motion->gradients);
    if (!motion->places || !motion->gradients) {
        return sinew_out_of_memory(build->error);
    }
    for (size_t i = 0; i < count; i++) {
        motion->places[i] = clips[i].at;
        for (size_t k = 0; k < i; k++) {
            sinew_vec3 way = sinew_vec3_sub(clips[k].at, clips[i].at);
            float square = sinew_vec3_dot(way, way);
            if (square < LEAST_DISTANCE * LEAST_DISTANCE) {
                sinew_fail(build->error, SINEW_INVALID, "at",
                           "\"%s\" and \"%s\" are at one place in the motion \"%s\"", clips[k].clip,
                           clips[i].clip, motion->name);
                return sinew_fail_within(build->error, SINEW_INVALID, "clips.%zu", i);
            }
            motion->gradients[i * count + k] = sinew_vec3_scale(way, 1 / square);
            motion->gradients[k * count + i] = sinew_vec3_scale(way, -1 / square);
        }
    }
    return SINEW_OK;
}

static sinew_status take_reference(sinew_build *build, sinew_motion *motion)
{
    static const float first_clip[SINEW_MAX_MOTION_CLIPS] = {1};
    sinew_arena *arena = sinew_build_arena(build);
    const sinew_blend *blend = &motion->blend;
    size_t count = sinew_blend_scratch_count(blend);
    motion->reference = sinew_arena_allocate(arena, blend->bone_count, sizeof *motion->reference);
    sinew_track_sum *scratch =
        motion->reference ? sinew_allocate(&arena->allocator, count, sizeof *scratch) : NULL;
    if (!scratch) {
        return sinew_out_of_memory(build->error);
    }
    sinew_blend_sample(blend, first_clip, 0, scratch, motion->reference);
    sinew_release(&arena->allocator, scratch, count, sizeof *scratch);
    return SINEW_OK;
}

static sinew_status bind_clips(sinew_build *build, sinew_motion *motion,
                               const sinew_motion_settings *given)
{
    const sinew_animate_settings *settings = build->settings;
    const sinew_compiled_clip *clips[SINEW_MAX_MOTION_CLIPS];
    for (size_t i = 0; i < given->clips.count; i++) {
        sinew_status status = sinew_build_clip(build, given->clips.items[i].clip, &clips[i]);
        if (status == SINEW_OK) {
            status = sinew_clip_check_rig(clips[i], build->rig, build->error);
        }
        if (status != SINEW_OK) {
            return sinew_fail_within(build->error, status, "clips.%zu.clip", i);
        }
        motion->has_markers |= clips[i]->def.marker_count > 0;
        motion->has_root_motion |= clips[i]->root_keys != NULL;
    }
    sinew_blend_def def = {build->rig, settings->from_bone, clips, given->clips.count,
                           sinew_build_simd(build)};
    if (!sinew_blend_build(&motion->blend, sinew_build_arena(build), &def)) {
        return sinew_out_of_memory(build->error);
    }
    return settings->additive ? take_reference(build, motion) : SINEW_OK;
}

static sinew_status add_motion(sinew_build *build, sinew_animate_plan *plan,
                               const sinew_motion_settings *given)
{
    uint32_t key = sinew_motion_key(given->name);
    const sinew_motion *other = sinew_motion_find(plan, key);
    if (other) {
        return sinew_fail(build->error, SINEW_EXISTS, "name",
                          "\"%s\" cannot be told from the earlier motion \"%s\"", given->name,
                          other->name);
    }
    sinew_motion *motion = &plan->motions[plan->motion_count++];
    *motion =
        (sinew_motion){key, given->name, given->has_loop ? given->loop : !given->next, given->open};
    sinew_status status = bind_clips(build, motion, given);
    return status == SINEW_OK ? place_clips(build, motion, given->clips.items, given->clips.count)
                              : status;
}

static const sinew_motion *require_motion(const sinew_animate_plan *plan, const char *name,
                                          const char *field, sinew_error *error)
{
    const sinew_motion *motion = name ? sinew_motion_find(plan, sinew_motion_key(name)) : NULL;
    if (motion && strcmp(motion->name, name) == 0) {
        return motion;
    }
    sinew_guess guess = {.wanted = name};
    for (size_t i = 0; error && i < plan->motion_count; i++) {
        sinew_guess_offer(&guess, plan->motions[i].name);
    }
    sinew_fail_unknown(error, SINEW_NOT_FOUND, field, "motion", &guess);
    return NULL;
}

static sinew_status link_next(sinew_build *build, const sinew_animate_plan *plan,
                              sinew_motion *motion, const char *next)
{
    motion->next = next ? require_motion(plan, next, "next", build->error) : NULL;
    if (next && !motion->next) {
        return SINEW_NOT_FOUND;
    }
    return next && motion->loops ? sinew_fail(build->error, SINEW_INVALID, "next",
                                              "\"%s\" loops, so it never gets there", motion->name)
                                 : SINEW_OK;
}

/* ---- Costs ---- */

static double cost_of_sampling(const sinew_motion *motion)
{
    const sinew_blend *blend = &motion->blend;
    double clips = (double)blend->clip_count, markers = 0;
    double tracks = (double)blend->sum_count + clips * (double)blend->held_count;
    for (size_t i = 0; i < blend->clip_count; i++) {
        const sinew_bound_clip *bound = &blend->clips[i];
        for (size_t k = 0; k < bound->set_count; k++) {
            tracks += (double)sinew_align(bound->sets[k].tracks.count, SINEW_MOST_TRACK_LANES);
        }
        markers += (double)bound->clip->def.marker_count;
    }
    return 0.002 * (tracks + clips * clips + markers) +
           (motion->has_root_motion ? 0.15 : 0.02) * clips;
}

/* At worst one fade cuts another short, which samples two motions and then two more. */
static void estimate_cost(sinew_build *build, const sinew_animate_plan *plan, size_t clip_count)
{
    double dearest = 0, bones = (double)sinew_rig_bone_count(build->rig), names = 0;
    for (size_t i = 0; i < plan->motion_count; i++) {
        const sinew_blend *blend = &plan->motions[i].blend;
        double cost = cost_of_sampling(&plan->motions[i]) + 0.003 * bones;
        dearest = cost > dearest ? cost : dearest;
        for (size_t k = 0; k < blend->clip_count; k++) {
            names += (double)blend->clips[k].clip->bone_count;
        }
    }
    build->cost = (sinew_build_cost){
        .tick = 0.1 + 4 * dearest + 0.03 * (double)plan->bone_count,
        .moves = plan->bone_count,
        .planning = 0.06 * bones * (double)clip_count + 0.2 * names,
    };
}

/* ---- What the library asks ---- */

static sinew_status find_motion(const void *plan, const char *name, uint32_t *key,
                                sinew_error *error)
{
    const sinew_motion *motion = require_motion(plan, name, "motion", error);
    *key = motion ? motion->key : 0;
    return motion ? SINEW_OK : SINEW_NOT_FOUND;
}

/* A motion that an authority has chosen, such as a death, is not for the player to end. */
static sinew_status check_open(const void *given, const void *running, const sinew_play *waiting,
                               uint32_t key, sinew_error *error)
{
    const sinew_animate_plan *plan = given;
    const sinew_animate_state *state = running;
    const sinew_motion *wanted = sinew_motion_find(plan, key);
    const sinew_motion *playing = waiting ? sinew_motion_find(plan, waiting->motion)
                                  : state ? sinew_motion_find(plan, state->motion)
                                          : NULL;
    if (!wanted->is_open) {
        return sinew_fail(error, SINEW_DENIED, "motion",
                          "only an authority may play \"%s\", which is not open", wanted->name);
    }
    return playing && playing != plan->motions && !playing->is_open
               ? sinew_fail(error, SINEW_DENIED, "motion",
                            "only an authority may end \"%s\", which is not open", playing->name)
               : SINEW_OK;
}

static void read_readout(const void *plan, const void *running, const char *name,
                         sinew_value *value)
{
    const sinew_animate_state *state = running;
    if (strcmp(name, "motion") == 0) {
        const sinew_motion *motion = sinew_motion_find(plan, state->motion);
        *value = motion ? (sinew_value)SINEW_TEXT(motion->name) : (sinew_value)SINEW_NONE;
    } else if (strcmp(name, "travel") == 0) {
        *value = (sinew_value)SINEW_VECTOR(state->travel.x, state->travel.y, state->travel.z);
    }
}

static const sinew_type_hooks hooks = {
    .is_guarded = true,
    .lasting_fields = 4, /* Up to the velocity. */
    .read = read_readout,
    .find_motion = find_motion,
    .check_open = check_open,
};

/* ---- The whole ---- */

static sinew_status add_motions(sinew_build *build, sinew_animate_plan *plan)
{
    const sinew_animate_settings *settings = build->settings;
    const sinew_motion_settings *given = settings->motions.items;
    sinew_status status = SINEW_OK;
    for (size_t i = 0; status == SINEW_OK && i < settings->motions.count; i++) {
        status = add_motion(build, plan, &given[i]);
        sinew_fail_within(build->error, status, "motions.%zu", i);
        size_t sums = sinew_blend_scratch_count(&plan->motions[i].blend);
        plan->sum_count = sums > plan->sum_count ? sums : plan->sum_count;
    }
    for (size_t i = 0; status == SINEW_OK && i < plan->motion_count; i++) {
        status = link_next(build, plan, &plan->motions[i], given[i].next);
        sinew_fail_within(build->error, status, "motions.%zu", i);
    }
    return status;
}

sinew_status sinew_animate_plan_build(sinew_build *build)
{
    const sinew_animate_settings *settings = build->settings;
    size_t clip_count = 0, bones = sinew_rig_bone_count(build->rig);
    for (size_t i = 0; i < settings->motions.count; i++) {
        clip_count += settings->motions.items[i].clips.count;
    }
    if (clip_count * bones > MOST_BOUND_BONES) {
        return sinew_fail(build->error, SINEW_LIMIT, "motions",
                          "%zu clips times %zu bones is over the limit of %d", clip_count, bones,
                          MOST_BOUND_BONES);
    }
    sinew_animate_plan *plan = sinew_build_allocate(build, 1, sizeof *plan);
    sinew_motion *motions = sinew_build_allocate(build, settings->motions.count, sizeof *motions);
    if (!plan || !motions) {
        return SINEW_NO_MEMORY;
    }
    *plan = (sinew_animate_plan){motions, 0, sinew_rig_order(build->rig), bones};
    if (settings->from_bone != SINEW_NO_BONE) {
        plan->bones = sinew_rig_subtree(build->rig, settings->from_bone, &plan->bone_count);
    }
    sinew_status status = add_motions(build, plan);
    if (status != SINEW_OK) {
        return status;
    }
    build->plan = plan;
    build->scratch_size = sinew_layer_scratch_size(plan, build->rig);
    estimate_cost(build, plan, clip_count);
    sinew_build_hooks(build, &hooks);
    size_t floats = plan->bone_count * (sizeof(sinew_faded_bone) / sizeof(float));
    return sinew_build_state(build,
                             &(sinew_state_field){"faded", SINEW_STATE_FLOATS,
                                                  offsetof(sinew_animate_state, faded), floats});
}
