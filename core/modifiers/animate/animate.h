/* What the files of the animate modifier share. */
#ifndef SINEW_CORE_MODIFIERS_ANIMATE_ANIMATE_H
#define SINEW_CORE_MODIFIERS_ANIMATE_ANIMATE_H

#include "clip/blend.h"
#include "modifiers/shared/built_in.h"

enum { SINEW_MAX_MOTIONS = 256, SINEW_MAX_MOTION_CLIPS = 32 };

typedef struct sinew_placed_clip {
    const char *clip;
    sinew_vec3 at;
} sinew_placed_clip;

typedef struct sinew_motion_settings {
    const char *name;
    SINEW_LIST_OF(sinew_placed_clip) clips;
    bool loop, has_loop;
    const char *next;
    bool open;
} sinew_motion_settings;

typedef struct sinew_animate_settings {
    SINEW_LIST_OF(sinew_motion_settings) motions;
    sinew_vec3 position;
    bool has_position;
    float rate;
    sinew_bone from_bone;
    bool additive;
} sinew_animate_settings;

typedef struct sinew_motion {
    uint32_t key; /* See sinew_play. */
    const char *name;
    bool loops, is_open, has_markers, has_root_motion;
    const struct sinew_motion *next;
    sinew_blend blend;
    sinew_vec3 *places;
    /* For each pair of clips, the way from the first's place to the second's over its square. */
    sinew_vec3 *gradients;
    sinew_transform *reference; /* In an additive layer, the pose that adds nothing. */
} sinew_motion;

typedef struct sinew_animate_plan {
    sinew_motion *motions;
    size_t motion_count;
    const sinew_bone *bones; /* Those that it sets. */
    size_t bone_count;
    size_t sum_count; /* The most that any motion's blend works in. */
} sinew_animate_plan;

/* What a fade keeps for each of the plan's bones. */
typedef struct sinew_faded_bone {
    /* From the previous motion to the pose that showed when it was left, which differ if that was
     * in the middle of another fade. */
    sinew_transform offset;
    /* From the present motion to the previous one, on the last tick. */
    sinew_quat turn;
} sinew_faded_bone;

typedef struct sinew_animate_state {
    uint32_t motion;
    double phase;
    double tick; /* The last that it ran. */
    sinew_vec3 velocity;

    float time_left;
    sinew_point travel;
    double turn;

    uint32_t previous;
    double previous_phase;
    float fade, fade_left;
    sinew_faded_bone faded[];
} sinew_animate_state;

/* A motion on this tick. */
typedef struct sinew_playing {
    const sinew_motion *motion;
    double phase;
    double duration; /* Seconds, at these weights. */
    float weights[SINEW_MAX_MOTION_CLIPS];
} sinew_playing;

/* ---- plan.c ---- */

sinew_status sinew_animate_plan_build(sinew_build *build);
uint32_t sinew_motion_key(const char *name);
/* NULL if it has none of that key. */
const sinew_motion *sinew_motion_find(const sinew_animate_plan *plan, uint32_t key);

/* ---- playback.c: time and weights ---- */

void sinew_playing_start(sinew_playing *playing, const sinew_motion *motion, double phase,
                         sinew_vec3 position);

/* Returns the seconds that are left over if it has come to its end, and else a negative number. */
double sinew_playing_advance(sinew_playing *playing, double seconds);

/* These two are for the way from an earlier phase, less than a lap ago. A negative phase stands for
 * a motion that has just begun. */
void sinew_playing_notify(const sinew_playing *playing, double from, const sinew_step *step);
/* In the root's axes at that phase. */
sinew_root_key sinew_playing_root_motion(const sinew_playing *playing, double from);

/* ---- layer.c: poses ---- */

size_t sinew_layer_scratch_size(const sinew_animate_plan *plan, const sinew_rig *rig);

/* Readies the state's faded bones for a fade out of what would show. previous is NULL unless
 * another fade is under way, which has then got as far as share. */
void sinew_layer_begin_fade(const sinew_step *step, const sinew_playing *current,
                            const sinew_playing *previous, float share);

/* Puts the layer on the pose. previous and share are as above. */
void sinew_layer_apply(const sinew_step *step, const sinew_playing *current,
                       const sinew_playing *previous, float share, sinew_pose *pose);

#endif
