/* How a modifier type is written. The built-in types use this interface too.
 *
 * A modifier works in skeleton space, in the character's own metres. To stay the same to the bit
 * everywhere it uses sinew/math.h and never libm, and is compiled with -ffp-contract=off. */
#ifndef SINEW_MODIFIER_H
#define SINEW_MODIFIER_H

#include "gizmo.h"
#include "rig.h"
#include "settings.h"

SINEW_BEGIN_DECLARATIONS

/* The version of this interface. A later one may add members to a type, a state field, a cue and a
 * shape; the library touches only those that a type's own version had. */
#define SINEW_MODIFIER_VERSION 1

/* ---- The pose ---- */

/* The pose passing through the stack. It tracks what a modifier changes, so that the stack can
 * apply influence, and works out skeleton-space transforms only when they are asked for. */
typedef struct sinew_pose sinew_pose;

/* Every bone's local transform. Writes through the calls below show in it at once. */
SINEW_API const sinew_transform *sinew_pose_locals(const sinew_pose *pose);

/* A bone's skeleton-space transform; the identity for SINEW_NO_BONE. Good until the next write. */
SINEW_API const sinew_affine *sinew_pose_global(sinew_pose *pose, sinew_bone bone);

/* Its rotation part. */
SINEW_API sinew_quat sinew_pose_global_rotation(sinew_pose *pose, sinew_bone bone);

/* Rotations must be of unit length. A value that is not finite is dropped, and the modifier
 * restarts on its next tick. */
SINEW_API void sinew_pose_set(sinew_pose *pose, sinew_bone bone, sinew_transform local);
SINEW_API void sinew_pose_set_translation(sinew_pose *pose, sinew_bone bone, sinew_vec3 local);
SINEW_API void sinew_pose_set_rotation(sinew_pose *pose, sinew_bone bone, sinew_quat local);
SINEW_API void sinew_pose_set_scale(sinew_pose *pose, sinew_bone bone, sinew_vec3 local);
SINEW_API void sinew_pose_set_rotations(sinew_pose *pose, const sinew_bone *bones,
                                        const sinew_quat *locals, size_t count);

/* The same, given in skeleton space. Children are carried along. */
SINEW_API void sinew_pose_set_global_origin(sinew_pose *pose, sinew_bone bone, sinew_vec3 origin);
SINEW_API void sinew_pose_set_global_rotation(sinew_pose *pose, sinew_bone bone,
                                              sinew_quat rotation);

/* Turns a bone about its origin by a skeleton-space rotation. */
SINEW_API void sinew_pose_turn(sinew_pose *pose, sinew_bone bone, sinew_quat turn);

/* Turns a bone by the shortest arc that takes the skeleton-space direction from, riding on it, to
 * to. Exact under uneven and mirrored scale too. */
SINEW_API void sinew_pose_swing(sinew_pose *pose, sinew_bone bone, sinew_vec3 from, sinew_vec3 to);

/* ---- State ---- */

typedef enum sinew_state_kind {
    SINEW_STATE_FLOATS = 1,
    SINEW_STATE_INTEGERS = 2, /* int32_t */
    SINEW_STATE_DOUBLES = 3,
} sinew_state_kind;

/* A named array within a modifier's state. Hashes and snapshots see nothing else, so whatever a
 * step keeps for the next must be in one. A table is ended by a field of zeros. */
typedef struct sinew_state_field {
    const char *name;
    sinew_state_kind kind;
    size_t offset;          /* Bytes into the state. */
    size_t count;           /* Values. */
    const uint32_t *places; /* If given, value i is the places[i]-th after offset. */
    const char *meaning;    /* If given, users can read the first value by the field's name. */
} sinew_state_field;

#define SINEW_STATE(state_kind, unit, type, member)                                                \
    .name = #member, .kind = SINEW_STATE_##state_kind, .offset = offsetof(type, member),           \
    .count = sizeof(((type *)0)->member) / (sizeof(unit))
#define SINEW_FLOATS(type, member) SINEW_STATE(FLOATS, float, type, member)
#define SINEW_INTEGERS(type, member) SINEW_STATE(INTEGERS, int32_t, type, member)
#define SINEW_DOUBLES(type, member) SINEW_STATE(DOUBLES, double, type, member)

/* ---- Building ---- */

/* What a modifier costs, so that a world can hold it to its limits. Times are microseconds on a
 * current server core, at the worst that live settings and input can make them. Work them out from
 * the settings and the rig alone, so that every machine agrees. */
typedef struct sinew_build_cost {
    double tick;   /* Of one tune() and one step(), even a first one. */
    size_t climbs; /* How often a step asks for a skeleton-space transform that may be stale. */
    size_t moves;  /* The bones that it writes. The stack adds what these two cost on this rig. */
    double cue;    /* Of taking one cue. */

    /* A live number that multiplies the work, such as a count of iterations, and what each unit of
     * it adds to tick. The stack follows its value, and takes its maximum while it is bound or
     * tweened. */
    const char *effort;
    double per_effort;

    double planning;  /* Of this build(), if it takes much longer than a few ticks. */
    size_t colliders; /* Those that count against stack_colliders. */
} sinew_build_cost;

/* What a type gets when its settings have passed their table. The result is shared by every
 * character that has the modifier, so it must not depend on a live setting. The library may add
 * members at the end. */
typedef struct sinew_build {
    const void *settings; /* Good during the call only. */
    const sinew_rig *rig;
    const sinew_rig *source_rig; /* NULL if the profile has none. */
    float seconds;               /* Of one tick. */
    sinew_error *error;          /* For sinew_fail(), with the setting's path as the field. */

    /* The type may set these. */
    const void *plan;    /* Whatever it worked out, in memory from sinew_build_allocate(). */
    size_t state_size;   /* Starts as the type's own. */
    size_t tuning_size;  /* Bytes for tune() to fill. */
    size_t scratch_size; /* Bytes that a step may use as it likes. */
    uint64_t state_key;  /* State outlives an edit or a swap only if this stays the same. It starts
                          * as a hash of the bones that the settings name. Under a key of the
                          * type's own, a field that changes its length is zeroed. */
    sinew_build_cost cost; /* Starts as a guess from the number of settings. */
} sinew_build;

/* Zeroed memory, aligned to 64 bytes, that lasts as long as the plan. On NULL, return
 * SINEW_NO_MEMORY. */
SINEW_API void *sinew_build_allocate(sinew_build *build, size_t count, size_t size);

/* Declares a field whose length depends on the settings, and grows state_size to hold it. Its
 * name and places must last as long as the plan. */
SINEW_API sinew_status sinew_build_state(sinew_build *build, const sinew_state_field *field);

/* ---- Stepping ---- */

/* What a type gets for one tick. The library may add members at the end. */
typedef struct sinew_step {
    const void *settings;
    const void *plan;
    const void *tuning;
    void *state;   /* All zero when first is set. */
    void *scratch; /* Like tuning and state, aligned to 64 bytes. */

    const sinew_rig *rig;
    const sinew_rig *source_rig;
    sinew_pose *source; /* The input, if the profile has a source rig. */

    int64_t tick;
    float seconds;
    float weight;    /* The stack applies it, unless the type blends by itself. */
    bool first;      /* The modifier starts, or starts again: take state from the incoming pose. */
    bool teleported; /* The root has jumped since the last tick. */

    sinew_placement root;
    /* Takes a point that stood still in the world from the last tick's skeleton space to this
     * one's. State that is carried along so needs no world coordinates, and survives teleports. */
    sinew_affine carry;
} sinew_step;

/* A world point in skeleton space. */
SINEW_API sinew_vec3 sinew_step_point(const sinew_step *step, sinew_point world);

/* A vector along world axes, along the skeleton's. Its length stays. */
SINEW_API sinew_vec3 sinew_step_vector(const sinew_step *step, sinew_vec3 world);

/* A world rotation in skeleton space. */
SINEW_API sinew_quat sinew_step_rotation(const sinew_step *step, sinew_quat world);

/* The world's wind at this character and tick, along the skeleton's axes. */
SINEW_API sinew_vec3 sinew_step_wind(const sinew_step *step);

/* Whether a setting, given by its address in step->settings, has just got another variable. */
SINEW_API bool sinew_step_rebound(const sinew_step *step, const void *setting);

typedef enum sinew_cue_kind {
    SINEW_CUE_HIT = 1,
    SINEW_CUE_IMPULSE = 2,
    SINEW_CUE_PLAY = 4,
} sinew_cue_kind;

/* An event that reaches a modifier on this tick, in skeleton space. */
typedef struct sinew_cue {
    sinew_cue_kind kind;
    sinew_vec3 force;  /* An impulse's, m/s; or a hit's unit direction. */
    sinew_vec3 torque; /* An impulse's, radians/s. */
    float strength;    /* A hit's, radians. */
    sinew_bone bone;   /* A hit's, or SINEW_NO_BONE. */
    bool has_point;
    sinew_vec3 point;
} sinew_cue;

/* Gives this tick's cues of the kinds that the type takes, in order. Start cursor at zero. */
SINEW_API bool sinew_step_next_cue(const sinew_step *step, size_t *cursor, sinew_cue *cue);

/* Tells the game something, with the output. name must be a constant. A character keeps the first
 * SINEW_MAX_NOTICES of each frame. */
SINEW_API void sinew_step_notify(const sinew_step *step, const char *name, double value);
enum { SINEW_MAX_NOTICES = 16 };

/* ---- The level ---- */

/* A step meets the level as it stood at its tick, in skeleton space and the character's metres.
 * Under a root of uneven scale, points and normals are exact and a radius takes the mean scale.
 *
 * A search has an effort: the most microseconds that it may cost, which the type adds to its
 * cost.tick. A search that has spent its effort gives the nearest that it has found by then, which
 * is the same on every machine. An effort of 0 stands for this one, which is enough for a foot or a
 * limb among triangles of a few centimetres. */
#define SINEW_USUAL_EFFORT 8.0f

/* Whether any piece is on one of these layers. */
SINEW_API bool sinew_step_has_level(const sinew_step *step, uint32_t mask);

/* A point of the level. */
typedef struct sinew_surface {
    sinew_vec3 point;
    sinew_vec3 normal;      /* Of unit length, toward the shape that met it. */
    sinew_vec3 face_normal; /* Of the face there, on that side. It differs at an edge. */
    sinew_vec3 velocity;    /* Of that point through the world, m/s. Zero unless the piece moves. */
    float distance;         /* How far a cast went; or a probe's gap, below zero by its depth. */
    float along;            /* Where a probe is nearest: 0 at from, 1 at to. */
} sinew_surface;

/* A sphere that moves along a line, or with no radius a ray. */
typedef struct sinew_cast {
    sinew_vec3 from, to;
    float radius;
    uint32_t mask; /* Layers to meet. 0 meets none. */
    float effort;
    /* It passes each box and triangle that it touches at from. Otherwise those stop it at once. */
    bool ignores_start;
} sinew_cast;

/* Whether it meets the level, and where first. */
SINEW_API bool sinew_step_cast(const sinew_step *step, const sinew_cast *cast,
                               sinew_surface *surface);

/* A capsule that stands still, or with both ends alike a sphere. */
typedef struct sinew_probe {
    sinew_vec3 from, to;
    float radius;
    float margin;  /* The widest gap to report. */
    uint32_t mask; /* Layers to meet. 0 meets none. */
    float effort;
} sinew_probe;

enum { SINEW_MAX_SURFACES = 8 };

/* Finds the surfaces that hem a probe in, nearest first, and returns how many. Each stands for a
 * plane, and what lies behind a nearer one is left out: a flat floor gives one for each end however
 * many triangles it has, a corner up to three, and an edge across the shaft one more. A triangle
 * pushes toward the side that the probe's axis is on, so look ahead with a margin. */
SINEW_API size_t sinew_step_touch(const sinew_step *step, const sinew_probe *probe,
                                  sinew_surface surfaces[SINEW_MAX_SURFACES]);

/* ---- Drawing ---- */

/* A sinew_gizmo in skeleton space. */
typedef struct sinew_shape {
    sinew_gizmo_shape shape;
    const char *role;
    const char *path; /* May be NULL. */
    sinew_vec3 from, to;
    float radius;
    float angle; /* Degrees. */
} sinew_shape;

/* For use in a type's draw(). */
SINEW_API void sinew_step_draw(const sinew_step *step, const sinew_shape *shape);

/* ---- The type ---- */

typedef struct sinew_modifier_type {
    uint32_t version; /* SINEW_MODIFIER_VERSION. */
    const char *name;
    const char *meaning;
    const char *example; /* Settings for a humanoid, as a JSON object, for the documentation. */

    const sinew_row *rows;
    size_t settings_size;
    const sinew_state_field *state_fields; /* NULL for none. */
    size_t state_size;

    unsigned cues;      /* The sinew_cue_kind bits that it takes. */
    bool blends_itself; /* It applies step->weight in its own way. */

    /* Checks what the table cannot, and plans. Optional. */
    sinew_status (*build)(sinew_build *build);
    /* Derives tuning from the live settings, at first and whenever one changes. It must write no
     * pointer. Optional. */
    void (*tune)(const void *settings, const void *plan, float seconds, void *tuning);
    /* One tick. It must not allocate. */
    void (*step)(const sinew_step *step, sinew_pose *pose);
    /* Shows the modifier on the output pose, changing neither that nor the state. Optional. */
    void (*draw)(const sinew_step *step, sinew_pose *pose);
} sinew_modifier_type;

/* A plugin is a shared library that defines this function. It returns the plugin's types, ended by
 * NULL. */
SINEW_EXPORT const sinew_modifier_type *const *sinew_plugin_types(void);

SINEW_END_DECLARATIONS

#endif
