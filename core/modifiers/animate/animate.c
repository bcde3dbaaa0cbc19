/* One layer of clips. This file has its tables, and decides which motions play on a tick. */

#include "modifiers/animate/animate.h"

#include "modifiers/shared/motion.h"
#include "modifiers/types.h"

#define VELOCITY_SMOOTHING 10.0f /* 1/s. */

static const sinew_row clip_rows[] = {
    {SINEW_ROW(NAME, sinew_placed_clip, clip), .required = true, .meaning = "The clip's name."},
    {SINEW_ROW(VECTOR, sinew_placed_clip, at),
     .meaning = "The position at which the pose is this clip's alone."},
    {0},
};

static const sinew_row motion_rows[] = {
    {SINEW_ROW(NAME, sinew_motion_settings, name), .required = true,
     .meaning = "For play events and next."},
    {SINEW_LIST_ROW(sinew_motion_settings, clips, clip_rows), .required = true, .min = 1,
     .max = SINEW_MAX_MOTION_CLIPS,
     .meaning = "One clip, or several that are blended by their places. They share one phase."},
    {SINEW_ROW(BOOL, sinew_motion_settings, loop), SINEW_PRESENCE(sinew_motion_settings, has_loop),
     .meaning =
         "If not given, it loops unless it has a next. One that does neither holds its end."},
    {SINEW_ROW(NAME, sinew_motion_settings, next),
     .meaning = "The motion that it fades to at its end, over 0.2 s."},
    {SINEW_ROW(BOOL, sinew_motion_settings, open),
     .meaning = "A player may play it, and end it, on a character that an authority gave it."},
    {0},
};

static const sinew_row rows[] = {
    {SINEW_LIST_ROW(sinew_animate_settings, motions, motion_rows), .required = true, .min = 1,
     .max = SINEW_MAX_MOTIONS, .meaning = "It plays one at a time, and begins with the first."},
    {SINEW_ROW(VECTOR, sinew_animate_settings, position),
     SINEW_PRESENCE(sinew_animate_settings, has_position), .live = true,
     .meaning = "The place among a motion's clips. If not given, the root's velocity along its own "
                "axes in m/s, smoothed over a tenth of a second."},
    {SINEW_ROW(NUMBER, sinew_animate_settings, rate), .initial = {1}, .max = 100, .live = true,
     .meaning = "Multiplies the speed at which motions play. Fades keep their time."},
    {SINEW_ROW(BONE, sinew_animate_settings, from_bone),
     .meaning = "It sets only this bone and those below it. If not given, all."},
    {SINEW_ROW(BOOL, sinew_animate_settings, additive),
     .meaning = "Adds each clip's difference from the first frame of its motion's first clip."},
    {0},
};

/* A still keeps the first four. */
static const sinew_state_field state_fields[] = {
    {SINEW_INTEGERS(sinew_animate_state, motion),
     .meaning = "The name of the motion that is playing or fading in."},
    {SINEW_DOUBLES(sinew_animate_state, phase), .meaning = "How far that has got, from 0 to 1."},
    {SINEW_DOUBLES(sinew_animate_state, tick)},
    {SINEW_FLOATS(sinew_animate_state, velocity)},
    {SINEW_FLOATS(sinew_animate_state, time_left),
     .meaning = "Seconds until its end or its next lap, at the present rate; at a rate of 0, as if "
                "that were 1."},
    {SINEW_DOUBLES(sinew_animate_state, travel),
     .meaning = "A vector: all the root motion since the modifier began, in the world's axes and "
                "metres. Move the root by as much as this changes."},
    {SINEW_DOUBLES(sinew_animate_state, turn),
     .meaning = "Likewise, the degrees that it has turned about the root's +Y."},
    {SINEW_INTEGERS(sinew_animate_state, previous)},
    {SINEW_DOUBLES(sinew_animate_state, previous_phase)},
    {SINEW_FLOATS(sinew_animate_state, fade)},
    {SINEW_FLOATS(sinew_animate_state, fade_left), .meaning = "Seconds until a fade is over."},
    {0},
};

/* One tick's work. */
typedef struct layer {
    const sinew_step *step;
    sinew_animate_state *state;
    sinew_vec3 position;
    sinew_playing current, previous; /* The second counts only while the state has a fade. */
    bool has_shown;                  /* The last tick had a pose to fade from. */
} layer;

static const sinew_playing *fading_out(const layer *l)
{
    return l->state->fade_left > 0 ? &l->previous : NULL;
}

/* Of the current motion. */
static float share_of(const sinew_animate_state *state)
{
    float t = state->fade_left > 0 ? sinew_clamp(1 - state->fade_left / state->fade, 0, 1) : 1;
    return t * t * (3 - 2 * t);
}

static void run_fade(layer *l, float seconds)
{
    float left = l->state->fade_left - seconds;
    l->state->fade_left = left > 1e-5f ? left : 0;
}

static sinew_vec3 find_position(const sinew_step *step, sinew_animate_state *state)
{
    const sinew_animate_settings *settings = step->settings;
    if (settings->has_position) {
        return settings->position;
    }
    if (!step->teleported) {
        float share = sinew_ease_share(VELOCITY_SMOOTHING, step->seconds);
        state->velocity = sinew_vec3_lerp(state->velocity, sinew_root_velocity(step), share);
    }
    state->velocity = sinew_vec3_sanitise(state->velocity);
    return state->velocity;
}

static void add_root_motion(const layer *l, const sinew_playing *playing, double from, float share)
{
    if (!playing->motion->has_root_motion) {
        return;
    }
    const sinew_placement *root = &l->step->root;
    sinew_root_key moved = sinew_playing_root_motion(playing, from);
    share *= l->step->weight;
    sinew_vec3 way = sinew_quat_rotate(
        root->rotation,
        sinew_vec3_mul((sinew_vec3){share * moved.x, 0, share * moved.z}, root->scale));
    sinew_point *travel = &l->state->travel;
    *travel = (sinew_point){travel->x + (double)way.x, travel->y + (double)way.y,
                            travel->z + (double)way.z};
    float mirror = root->scale.x * root->scale.z < 0 ? -1 : 1;
    l->state->turn += (double)(mirror * share * moved.turn / SINEW_RADIANS_PER_DEGREE);
}

/* Tells the game what the current motion has passed since a phase. */
static void report(const layer *l, double from)
{
    if (l->current.motion->has_markers && l->step->weight > 0) {
        sinew_playing_notify(&l->current, from, l->step);
    }
    add_root_motion(l, &l->current, from, share_of(l->state));
}

/* A loop that is still fading out goes on from where it is. Returns whether it began afresh. */
static bool change_motion(layer *l, const sinew_motion *motion, float fade)
{
    const sinew_playing *previous = fading_out(l);
    bool resumes = previous && previous->motion == motion && motion->loops;
    double phase = resumes ? previous->phase : 0;
    fade = l->has_shown ? fade : 0;
    if (fade > 0) {
        sinew_layer_begin_fade(l->step, &l->current, previous, share_of(l->state));
        l->previous = l->current;
    }
    l->state->fade = l->state->fade_left = fade;
    sinew_playing_start(&l->current, motion, phase, l->position);
    return !resumes;
}

static void advance(layer *l, double seconds)
{
    run_fade(l, l->step->seconds);
    if (fading_out(l)) {
        double from = l->previous.phase;
        sinew_playing_advance(&l->previous, seconds);
        add_root_motion(l, &l->previous, from, 1 - share_of(l->state));
    }
    double from = l->current.phase;
    sinew_playing_advance(&l->current, seconds);
    report(l, from);
}

/* After a gap or a failover, it is where it would have been, but tells nothing of the way there. A
 * ring of motions that lead to each other is followed for one round at most. */
static void catch_up(layer *l, double seconds)
{
    const sinew_animate_plan *plan = l->step->plan;
    l->state->fade_left = 0;
    l->has_shown = false;
    seconds = sinew_playing_advance(&l->current, seconds);
    for (size_t i = 0; seconds >= 0 && l->current.motion->next && i < plan->motion_count; i++) {
        change_motion(l, l->current.motion->next, 0);
        seconds = sinew_playing_advance(&l->current, seconds);
    }
}

/* An edit may have taken either motion away. Returns whether the current one has just begun. */
static bool resume(layer *l)
{
    const sinew_animate_plan *plan = l->step->plan;
    sinew_animate_state *state = l->state;
    const sinew_motion *motion = l->step->first ? NULL : sinew_motion_find(plan, state->motion);
    const sinew_motion *previous =
        motion && state->fade_left > 0 ? sinew_motion_find(plan, state->previous) : NULL;
    sinew_playing_start(&l->current, motion ? motion : plan->motions, motion ? state->phase : 0,
                        l->position);
    if (previous) {
        sinew_playing_start(&l->previous, previous, state->previous_phase, l->position);
    } else {
        state->fade_left = 0;
    }
    l->has_shown = motion != NULL;
    return !motion;
}

/* Follows a play event, or else the end of a motion. Returns whether one has begun afresh. */
static bool steer(layer *l)
{
    const sinew_play *play = sinew_step_play(l->step);
    const sinew_motion *now = l->current.motion;
    const sinew_motion *wanted = play ? sinew_motion_find(l->step->plan, play->motion) : NULL;
    if (wanted ? wanted == now && now->loops : !now->next || l->current.phase < 1) {
        return false;
    }
    bool is_fresh = wanted ? change_motion(l, wanted, play->fade)
                           : change_motion(l, now->next, SINEW_USUAL_FADE);
    run_fade(l, l->step->seconds);
    return is_fresh;
}

static void step(const sinew_step *step, sinew_pose *pose)
{
    const sinew_animate_settings *settings = step->settings;
    sinew_animate_state *state = step->state;
    layer l;
    l.step = step;
    l.state = state;
    l.position = find_position(step, state);

    bool has_begun = resume(&l);
    double ticks = (double)step->tick - state->tick;
    double seconds = (double)settings->rate * (double)step->seconds;
    if (!has_begun && ticks > 1 && ticks < 1e15) {
        catch_up(&l, ticks * seconds);
    } else if (!has_begun) {
        advance(&l, seconds);
    }
    if (steer(&l) || has_begun) {
        report(&l, -1);
    }
    sinew_layer_apply(step, &l.current, fading_out(&l), share_of(state), pose);

    state->tick = (double)step->tick;
    state->motion = l.current.motion->key;
    state->phase = l.current.phase;
    state->time_left = (float)((1 - state->phase) * l.current.duration) /
                       (settings->rate > 1e-6f ? settings->rate : 1);
    if (fading_out(&l)) {
        state->previous = l.previous.motion->key;
        state->previous_phase = l.previous.phase;
    }
}

const sinew_modifier_type sinew_animate_type = {
    .version = SINEW_MODIFIER_VERSION,
    .name = "animate",
    .meaning = "Plays clips as one layer, so that a game need send no bones. A play event with a "
               "motion fades to that motion. Each marker of the heaviest clip comes out as a "
               "notice, whose value is that clip's weight.",
    .example = "{\"motions\": [{\"name\": \"move\", \"clips\": [{\"clip\": \"idle\"}, "
               "{\"clip\": \"jog\", \"at\": [0, 0, 4]}]}]}",
    .rows = rows,
    .settings_size = sizeof(sinew_animate_settings),
    .state_fields = state_fields,
    .state_size = sizeof(sinew_animate_state),
    .build = sinew_animate_plan_build,
    .step = step,
};
