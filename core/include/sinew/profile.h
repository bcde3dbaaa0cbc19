/* A profile is the template that characters are made from. */
#ifndef SINEW_PROFILE_H
#define SINEW_PROFILE_H

#include "event.h"

SINEW_BEGIN_DECLARATIONS

/* Declares a variable. It keeps the kind of its first value: a bool, a number, a vector or a
 * rotation. One declared without a value is a vector. */
typedef struct sinew_variable_def {
    size_t size;
    const char *name;
    sinew_value value;
} sinew_variable_def;

/* What happens when the game enters and leaves a state: set, bind, tween, reset, play and
 * play_motion events. */
typedef struct sinew_state_def {
    size_t size;
    const char *name;
    const sinew_event *enter;
    size_t enter_count;
    const sinew_event *leave;
    size_t leave_count;
} sinew_state_def;

/* A capsule that rides on a bone of the output pose. */
typedef struct sinew_hitbox_def {
    size_t size;
    const char *name; /* NULL: the bone's. */
    const char *bone;
    sinew_vec3 from, to; /* Along the bone's rotated, unscaled axes, in character metres. */
    float radius;
} sinew_hitbox_def;

/* What a server lets a player stream into a character that an authority made for it, so that it
 * cannot move its hitboxes out of harm's way. A world keeps these, but does not apply them. */
typedef struct sinew_bounds_def {
    size_t size;
    float max_bone_offset; /* Metres that a bone's translation may be from its rest. */
    float max_hips_offset; /* The same for the humanoid's hips, or else for root bones. */
    float max_scale;       /* A factor of 1 or more, either way, on bones' rests and on the root. */
    float max_root_speed;  /* World metres a second. */
    bool may_teleport;

    /* From here on, 0 stands for the default. To allow none, give FLT_MIN. */
    double max_lag;       /* Seconds that its frames' times may trail a live room's. */
    float max_root_tilt;  /* Degrees between the root's up and the world's. */
    float max_turn_speed; /* Degrees a second that the root may keep turning at. */
    float max_hips_speed; /* Metres a second that the hips and the head may reach under the root. */
    float max_limb_speed; /* Metres a second that any other bone may keep up under the root. */
    float max_depth;      /* Metres that the hips or the head may sink below the root. */
    bool free_joints;     /* Lifts a humanoid's joint ranges. */
} sinew_bounds_def;

/* The bounds of a profile that gives none. */
/* clang-format off */
#define SINEW_DEFAULT_BOUNDS {sizeof(sinew_bounds_def), 0.05f, 1.5f, 1.1f, 20, false, \
                              0.25, 45, 720, 16, 15, 0.15f, false}
/* clang-format on */

typedef struct sinew_profile_def {
    size_t size;
    const char *name;
    const char *rig;        /* The rig of the output pose, as it was last put. */
    const char *source_rig; /* If given, frames pose this rig, and a retarget carries that over. */
    const sinew_variable_def *variables;
    size_t variable_count;
    const sinew_modifier_def *stack;
    size_t modifier_count;
    const sinew_state_def *states;
    size_t state_count;
    const sinew_hitbox_def *hitboxes;
    size_t hitbox_count;
    const char *const *presets; /* Ready-made parts: "head_tracking", "shared_gaze", "dialogue". */
    size_t preset_count;
    const sinew_bounds_def *bounds; /* NULL: SINEW_DEFAULT_BOUNDS. */
} sinew_profile_def;

/* Live settings that many modifiers of one type share, by naming the set in their "property_set".
 * A modifier's own settings win over it. Putting it again reaches them all on their next tick.
 * A set of either wiggle type serves both. */
typedef struct sinew_property_set_def {
    size_t size;
    const char *name;
    const char *type;
    const sinew_setting *settings;
    size_t setting_count;
} sinew_property_set_def;

SINEW_END_DECLARATIONS

#endif
