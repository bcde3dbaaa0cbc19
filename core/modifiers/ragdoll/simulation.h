/* One tick of a ragdoll that is awake.
 *
 * Its coordinates are the joints' rotations, so no bone can stretch. Each step finds the joint
 * velocities that are nearest to what the bodies had, with muscles and damping as implicit springs
 * (dynamics.c), and then the impulses that limits and contacts need (solver.c).
 *
 * Vectors are in the world's axes and the solver's units, and places are measured from where the
 * first body was when the tick began. */
#ifndef SINEW_CORE_MODIFIERS_RAGDOLL_SIMULATION_H
#define SINEW_CORE_MODIFIERS_RAGDOLL_SIMULATION_H

#include "modifiers/ragdoll/plan.h"

#define RAGDOLL_MAX_SPEED 55.0f /* A skydiver's. */
#define RAGDOLL_MAX_SPIN 60.0f
#define RAGDOLL_MAX_GRAVITY 100.0f

/* Metres that a contact is looked for beyond what the bodies' speeds call for. */
#define RAGDOLL_MARGIN 0.03f

/* Microseconds. */
#define RAGDOLL_PROBE_EFFORT 4.0f
#define RAGDOLL_CAST_EFFORT 1.5f

/* A tick is one stride or more. A stride searches the level once, and is one step unless bodies
 * spin fast. Its work is bounded, so that its estimated cost can be low. */
enum {
    RAGDOLL_QUANTUM_RATE = 240, /* The shortest step is at most one over this, */
    RAGDOLL_LONGEST_STRIDE = 4, /* and a stride at most so many of those. */
    RAGDOLL_MOST_CASTS = 12,
    RAGDOLL_PLANES_A_BODY = 9,                        /* Its slots. */
    RAGDOLL_STOPS_A_BODY = RAGDOLL_PLANES_A_BODY + 4, /* With two limits. The rest are shared. */
    RAGDOLL_RELAXATIONS_A_BODY = 100,
};

/* Where a body is, and its capsule. */
typedef struct ragdoll_place {
    rotor socket, rotation;
    vector origin, from, span;
} ragdoll_place;

/* A body's spin, and the velocity of its origin. */
typedef struct ragdoll_twist {
    vector spin, velocity;
} ragdoll_twist;

/* A joint's spring over one step gives the impulse (pull - resistance * the joint's spin). */
typedef struct ragdoll_spring {
    matrix resistance;
    vector pull;
} ragdoll_spring;

typedef struct ragdoll_link {
    /* For the whole tick. */
    rotor mount;          /* Its joint's axes, in its parent's. */
    vector offset;        /* Its origin, likewise. */
    rotor input;          /* Its joint's rotation in the input. */
    vector lag;           /* The part of the input's spin that it does not take over. */
    vector hinge;         /* In its joint's axes. */
    ragdoll_place wanted; /* Where the input has it. Only if the ragdoll has any tone. */
    float scale, radius;
    float tone;
    float follow;  /* The share of the input's motion that it takes over. */
    float planted; /* From 0 to 1. */

    /* What the steps advance. */
    rotor joint;
    ragdoll_place at;
    vector spin, velocity; /* Of its centre. */

    /* For one step. */
    vector lever; /* From its parent's origin to its own. */
    ragdoll_spring spring;
    matrix yield;       /* The spin that a torque gives it, while its parent is held. */
    matrix coupling;    /* Its angular momentum for its origin's velocity, */
    matrix coupling_t;  /* and the transpose. */
    vector momentum;    /* Angular, of all that it carries, with the spring's pull. */
    ragdoll_twist free; /* If nothing stopped it. */
    ragdoll_twist next;
} ragdoll_link;

/* What a point of a body's axis must stay above. */
typedef struct ragdoll_plane {
    vector normal, velocity;
    float height, along;
    int body, slot;
} ragdoll_plane;

typedef enum ragdoll_stop_kind { RAGDOLL_LIMIT, RAGDOLL_TOUCH, RAGDOLL_GROUND } ragdoll_stop_kind;

/* One joint's part in a row of a stop: the impulse that reaches it, and the spin that this adds. */
typedef struct ragdoll_term {
    vector impulse, response;
} ragdoll_term;

/* Something that may stop a body: its joint's limit, another body, or the level. */
typedef struct ragdoll_stop {
    vector normal;  /* The way that it pushes, or for a limit turns, the body. */
    vector point;   /* Where, but for a limit. */
    vector surface; /* The level's velocity. */
    float gap, friction;
    float least; /* The velocity along the normal that the step must have. */
    ragdoll_stop_kind kind;
    int body, other;
    int slot; /* Tells it from the body's other stops, from step to step. */

    /* Once it is active. Only the level's has more than one row. */
    bool is_active;
    int length; /* Of the path of joints that it moves. */
    uint8_t *path;
    ragdoll_term *terms;
    matrix directions;
    vector excess;  /* Its rows' velocities without any impulse, beyond the least allowed. */
    vector reply;   /* Their change for an impulse along the normal. */
    vector impulse; /* So far. */
    float mass, sliding_mass;
} ragdoll_stop;

enum {
    RAGDOLL_SWING_SLOT,
    RAGDOLL_TWIST_SLOT,
    RAGDOLL_GROUND_SLOT, /* Three for each end, and three for the shaft. */
    RAGDOLL_TOUCH_SLOT = RAGDOLL_GROUND_SLOT + 9,
    RAGDOLL_SLOTS = RAGDOLL_TOUCH_SLOT + RAGDOLL_MAX_BODIES,
};

typedef struct ragdoll_simulation {
    const sinew_step *step;
    const ragdoll_settings *settings;
    const ragdoll_plan *plan;
    ragdoll_state *state;

    float unit; /* The world's metres in one of the solver's. */
    float pace; /* How much faster than a person it falls. */
    vector gravity, up;
    matrix to_skeleton, from_skeleton;
    vector in_skeleton; /* The point that places are measured from. */
    vector input_lag;   /* The part of the input's velocity that it does not take over. */
    vector floor;       /* A point of the floor that stands in for a level. */
    bool has_level, has_tone;
    bool heeds_input; /* It has tone, or had on the last tick. */
    bool is_waking;   /* It was its input until this tick. */
    bool is_carried;  /* It touches a piece that moves. */

    matrix mobility; /* The first body's velocity for an impulse on the whole. */
    vector drift;    /* That velocity, if nothing stopped it. */
    /* What the stops have added to each joint's spin, and last to that velocity. */
    vector changes[RAGDOLL_MAX_BODIES + 1];

    ragdoll_link *links;
    ragdoll_stop *stops;
    ragdoll_plane *planes;
    int stop_count, plane_count;
    int relaxations; /* Those that the stride has left. */
    ragdoll_term *terms;
    uint8_t *paths;
} ragdoll_simulation;

static inline vector sinew_ragdoll_point_at(const ragdoll_place *place, float along)
{
    return place->from + place->span * along;
}

static inline vector sinew_ragdoll_centre(const ragdoll_place *place)
{
    return sinew_ragdoll_point_at(place, 0.5f);
}

static inline vector sinew_ragdoll_velocity_at(const ragdoll_link *link, const ragdoll_twist *twist,
                                               vector point)
{
    return twist->velocity + cross(twist->spin, point - link->at.origin);
}

/* ---- skeleton.c: between the pose and the bodies ---- */

/* The first body's bone in the pose, as the world has it. */
typedef struct ragdoll_anchor {
    rotor above; /* The rotation of its parent. */
    sinew_point position;
    sinew_vec3 translation; /* Its local one. */
    float outer_scale;      /* Its parent's. */
    float unit;             /* The world's metres in one of the solver's. */
    bool is_uneven;         /* Its parent is not only turned and scaled by those. */
} ragdoll_anchor;

ragdoll_anchor sinew_ragdoll_anchor(const sinew_step *step, sinew_pose *pose);

/* Notes the input of a ragdoll that only follows it. */
void sinew_ragdoll_note_input(const sinew_step *step, sinew_pose *pose,
                              const ragdoll_anchor *anchor);

/* Moves each body's slack on towards what its new tone leaves. Returns whether any has some. */
bool sinew_ragdoll_slacken(const sinew_step *step, sinew_pose *pose, const float *tones);

/* Moves all that is not simulated towards its rest, by each body's slack. */
void sinew_ragdoll_relax(const sinew_step *step, sinew_pose *pose);

/* Sets the simulation up from the state and the input, at these new tones. */
void sinew_ragdoll_load(ragdoll_simulation *s, sinew_pose *pose, const ragdoll_anchor *anchor,
                        const float *tones);

/* Works out where the bodies are from their joints, and the first one's origin. */
void sinew_ragdoll_place(ragdoll_simulation *s);

/* Writes the bodies back to the state. False if they are not finite. */
bool sinew_ragdoll_store(const ragdoll_simulation *s);

/* Puts the state's bodies into the pose, and if they sleep all else at its rest. */
void sinew_ragdoll_show(const sinew_step *step, sinew_pose *pose, const ragdoll_anchor *anchor);

/* ---- blows.c ---- */

void sinew_ragdoll_take_blows(ragdoll_simulation *s, sinew_pose *pose);

/* ---- joints.c ---- */

/* Sets each link's spring for a step of so many seconds. */
void sinew_ragdoll_tense(ragdoll_simulation *s, float seconds);

/* The frequency of the muscles at full strength, 1/s. */
float sinew_ragdoll_frequency(const ragdoll_settings *settings);

void sinew_ragdoll_add_limits(ragdoll_simulation *s);

/* ---- planes.c and contacts.c. travel is the farthest that any point is about to go. ---- */

void sinew_ragdoll_find_planes(ragdoll_simulation *s, float travel);

/* The level below the first body, in the world; that body's own place if there is none. */
sinew_point sinew_ragdoll_find_ground(const ragdoll_simulation *s);

void sinew_ragdoll_add_contacts(ragdoll_simulation *s, float travel, float seconds_left);

/* ---- dynamics.c ---- */

/* Advances the bodies by the tick. */
void sinew_ragdoll_simulate(ragdoll_simulation *s);

/* Works out each link's next twist from the changes. */
void sinew_ragdoll_propagate(ragdoll_simulation *s);

/* ---- solver.c ---- */

/* NULL if there is no room. */
static inline ragdoll_stop *sinew_ragdoll_add_stop(ragdoll_simulation *s, ragdoll_stop_kind kind,
                                                   int body, int slot)
{
    if (s->stop_count == RAGDOLL_STOPS_A_BODY * s->plan->count) {
        return NULL;
    }
    ragdoll_stop *stop = &s->stops[s->stop_count++];
    stop->kind = kind;
    stop->body = body;
    stop->slot = slot;
    return stop;
}

/* Finds the impulses of the stops, and leaves the result in each link's next twist. */
void sinew_ragdoll_solve(ragdoll_simulation *s, float seconds);

/* Keeps the forces of the active stops, for the next step to start from. */
void sinew_ragdoll_keep_forces(ragdoll_simulation *s, float seconds);

/* A simulation in the step's scratch, which must have this size. */
size_t sinew_ragdoll_scratch_size(const ragdoll_plan *plan);
ragdoll_simulation *sinew_ragdoll_open(const sinew_step *step);

/* ---- draw.c ---- */

void sinew_ragdoll_draw(const sinew_step *step, sinew_pose *pose);

#endif
