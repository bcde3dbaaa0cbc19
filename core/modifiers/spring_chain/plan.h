/* How spring_chain lays its joints out for a kernel.
 *
 * A chain is sequential, so each lane takes a whole chain. Chains that do not hang from one another
 * form a wave; a wave is sorted by length and cut into bundles as wide as the kernel. A tier is the
 * joints at one depth of a bundle. What is kept for a tier is rows of one float a lane.
 *
 * A plan that leaves many lanes empty also has a kernel for a crowd, which goes through the chains
 * one by one with a character in each lane. */
#ifndef SINEW_CORE_MODIFIERS_SPRING_CHAIN_PLAN_H
#define SINEW_CORE_MODIFIERS_SPRING_CHAIN_PLAN_H

#include "modifiers/shared/substeps.h"
#include "simd/simd.h"

enum { SPRING_MAX_LANES = 16 };

/* The rows of a tier. */
enum { /* In the plan. */
       SPRING_REST_ROTATION = 0,
       SPRING_REST_TAIL = 4, /* In the joint's space; for an extension, a direction. */
       SPRING_EXTENSION = 7, /* Its length. */
       SPRING_AXIS = 8,
       SPRING_PLAN_ROWS = 11,
};
enum { /* In the tuning. Forces are metres a step. */
       SPRING_KEEP = 0,
       SPRING_STIFFNESS = 1,
       SPRING_GRAVITY = 2, /* Along the world's axes. */
       SPRING_RADIUS = 5,
       SPRING_WIND = 6,
       SPRING_TUNING_ROWS = 7,
       /* These follow only in a plan with limits. */
       SPRING_LIMIT_FRAME = 7,
       SPRING_LIMIT_COSINE = 11,
       SPRING_LIMIT_SINE = 12,
       SPRING_LIMIT_SIDEWAYS = 13, /* The sine of the yaw. */
       SPRING_LIMITED_TUNING_ROWS = 14,
};
enum { /* In the state, in skeleton space. */
       SPRING_TAIL = 0,
       SPRING_TRAVEL = 3, /* The tail's velocity, in metres a tick. */
       SPRING_SWING = 6,
       SPRING_STATE_ROWS = 10,
};
enum {                         /* In the scratch, for each of a joint's two links. */
       SPRING_LINK_OFFSET = 0, /* To the neighbour's tail, as of the last step. */
       SPRING_LINK_LENGTH = 3, /* Beyond which it pulls. */
       SPRING_LINK_ROWS = 4,
};

/* Each set of lanes below has a bit for each. */
typedef struct spring_tier {
    uint32_t count;     /* Lanes with a joint, which come first. */
    uint32_t swinging;  /* Those whose joint has a length. */
    uint32_t rest_tail; /* Not the child's animated translation. */
    uint32_t own_tail;  /* Extended from_parent, by the animated translation. */
    uint32_t extended, hinged;
    uint32_t cone, spherical;
    uint32_t linked[2];
    const sinew_bone *bones, *children; /* Valid bones in every lane. */
    const float *rows;
} spring_tier;

/* One collider's turn with some of a bundle's chains. */
typedef struct spring_contact {
    uint32_t collider, lanes;
} spring_contact;

typedef struct spring_bundle {
    uint32_t wave;
    uint32_t first_tier, tier_count;
    uint32_t toward_rest, along_bones;
    const spring_contact *contacts;
    size_t contact_count;
    sinew_bone parents[SPRING_MAX_LANES];
    uint16_t centers[SPRING_MAX_LANES];
    bool parents_differ, centers_differ;
} spring_bundle;

/* A joint as the settings see it, and where it is kept. */
typedef struct spring_place {
    uint32_t chain, depth;
    uint32_t tier, lane;
    bool swinging;
    sinew_bone bone;
    sinew_vec3 rest_tail;
    float extension;
    float radius, stiffness, drag, gravity; /* The curves' factors. */
} spring_place;

typedef struct spring_link {
    uint32_t from, to; /* Places. */
    uint32_t side;     /* Which of from's two links it is. */
    uint32_t ring;
    float rest_length;
    uint32_t from_tail, to_tail, rows; /* Indices into the state, and into the scratch. */
} spring_link;

/* Centre 0 is the world. */
typedef struct spring_center {
    uint32_t chain; /* The first that has it. */
} spring_center;

/* A centre as the last step left it. */
typedef struct spring_center_state {
    sinew_point translation; /* A node's, in the world. */
    sinew_quat rotation;
    sinew_affine frame; /* A bone's, in skeleton space. */
    int32_t known;      /* 0 for nothing, 1 for a node, or 3 more than a bone. */
} spring_center_state;

typedef enum spring_shape_kind {
    SPRING_ABSENT,
    SPRING_BALL,
    SPRING_ROD,
    SPRING_PLANE
} spring_shape_kind;

/* A collider as a step left it, in that step's skeleton space. */
typedef struct spring_shape_state {
    sinew_vec3 start;
    float known; /* 0 for nothing, or 3 more than its bone. */
    sinew_vec3 span;
    float inverse_square; /* Of a rod's length; else 0. */
} spring_shape_state;

/* A collider in skeleton space. It is read and written four floats at a time. */
typedef struct spring_shape {
    sinew_vec3 centre;
    float range; /* From its centre, of all that it pushes. */
    sinew_vec3 start;
    float radius;
    sinew_vec3 span; /* A rod's, to its other end; or a plane's normal. */
    float moved;     /* The farthest that any of it went since last; negative if it is not swept. */
    sinew_vec3 measure; /* A rod's span over its squared length. */
    float unused;
} spring_shape;

enum { SPRING_BLOCK = 8 };

/* The tuning of so many colliders. One that is switched off has zeros, and no bone. */
typedef struct spring_block {
    float offset[3][SPRING_BLOCK], axis[3][SPRING_BLOCK]; /* In its bone's axes, or the world's. */
    float radius[SPRING_BLOCK], range[SPRING_BLOCK];
    float length[SPRING_BLOCK], inverse[SPRING_BLOCK]; /* Of a rod. */
    float known[SPRING_BLOCK];                         /* See spring_shape_state. */
    sinew_bone bones[SPRING_BLOCK];
    uint8_t kinds[SPRING_BLOCK];
    uint32_t rods, planes, inside, bounded, in_world; /* A bit for each. */
} spring_block;

/* Of the shapes that are swept, since the last step. */
typedef struct spring_motion {
    float most_moved;
    float least_margin; /* Of a radius over its shape's move. */
} spring_motion;

/* The start of the scratch. */
typedef struct spring_placed {
    const spring_block *blocks;
    size_t count;
    spring_motion motion;
    spring_shape shapes[]; /* Then their states from the last step, and from this. */
} spring_placed;

typedef struct spring_name_entry {
    const char *name;
    uint32_t collider;
} spring_name_entry;

/* The colliders that a chain meets, in its order. */
typedef struct spring_chain_colliders {
    uint8_t *items;
    size_t count;
} spring_chain_colliders;

/* The level, as a step sees it. */
typedef struct spring_level {
    const sinew_step *step;      /* The tick's own. */
    const sinew_placement *root; /* The step's. */
    uint32_t mask;               /* 0 if there is nothing to meet. */
    const sinew_surface *floor;  /* If given, its plane stands for the level. */
} spring_level;

/* One lane's joint, with the vector to its tail. */
typedef struct spring_bone {
    sinew_vec3 origin, bone;
    sinew_vec3 last_tail;
    float length, radius;
} spring_bone;

/* What a chain's joints hand on to the next in one step. It starts as zeros. */
typedef struct spring_clearing {
    /* A ball that is free of the level. A radius below zero says that the level is near. */
    sinew_vec3 centre;
    float radius;
    float effort; /* Microseconds that they have left unused. */
} spring_clearing;

/* Microseconds, for all of a joint's searches. A chain's joints share theirs. Chains do not, since
 * their order depends on the machine's lanes. */
enum { SPRING_JOINT_EFFORT = 3 };

/* What is straight below a point. down is the world's. */
bool sinew_spring_find_floor(const spring_level *level, sinew_vec3 point, sinew_vec3 down,
                             sinew_surface *floor);

/* Whether it has turned the bone. */
bool sinew_spring_meet_level(const spring_level *level, spring_bone *bone,
                             spring_clearing *clearing);

typedef struct spring_plan spring_plan;

/* All that a kernel needs for one step. */
typedef struct spring_job {
    const spring_plan *plan;
    const float *tuning;
    float *state;
    const float *links;
    const spring_block *blocks;
    const spring_shape *shapes;
    spring_level level;
    const sinew_affine *carries; /* By centre. */

    /* Floats alone, which read_jobs() takes in this order. */
    sinew_vec3 world_axes[3]; /* In skeleton space. */
    sinew_vec3 force, wind;   /* Metres a step, in skeleton space. */
    sinew_vec3 kick;          /* Added to each tail's travel. */
    float share;              /* See sinew_substep. */
    spring_motion motion;

    sinew_pose *pose;
    bool rehearsing; /* Moves the tails, but not the pose. */
} spring_job;

/* For a range of bundles. */
typedef void spring_kernel(const spring_job *job, size_t first, size_t end);
spring_kernel SINEW_LANE_NAMES(sinew_spring_kernel), sinew_spring_kernel_avx512;

/* Every bundle, for jobs of equal tuning that neither rehearse nor meet the level. */
typedef void spring_crowd_kernel(const spring_job *jobs, size_t count, void *scratch);
spring_crowd_kernel SINEW_LANE_NAMES(sinew_spring_crowd_kernel);

/* Places the shapes for a step, in the scratch. kept has them as the last step left them. */
typedef void spring_placer(const sinew_step *step, sinew_pose *pose, float input_share,
                           const spring_shape_state *kept);
spring_placer SINEW_LANE_NAMES(sinew_spring_place_shapes);

struct spring_plan {
    spring_kernel *kernel;
    spring_crowd_kernel *crowd_kernel;
    size_t least_crowd; /* Of characters that are quicker in it than one by one. */
    spring_placer *place_shapes;
    uint32_t width;
    uint32_t tuning_rows;
    sinew_substep_plan substeps;
    float steps_a_tick;

    spring_bundle *bundles; /* By wave. */
    spring_tier *tiers;
    spring_place *places; /* By chain, then depth. */
    spring_link *links;
    spring_center *centers;
    size_t shape_room; /* The colliders, up to a whole block. */
    size_t collider_count, bundle_count, tier_count, place_count, link_count, center_count;

    /* Which of a range of bones are joints. */
    const bool *is_joint;
    size_t first_bone, bone_range;

    const spring_name_entry *names; /* Of the colliders that have one, sorted. */
    size_t name_count;
    const spring_chain_colliders *chain_colliders; /* For each chain of the settings. */

    size_t center_state, shape_state;                  /* Offsets into the state. */
    size_t block_tuning, tuning_size;                  /* An offset into the tuning, and its end. */
    size_t link_scratch, carry_scratch, crowd_scratch; /* Offsets into the scratch, in order. */
};

sinew_status sinew_spring_build(sinew_build *build);

/* For a plan that has a crowd kernel. */
extern const sinew_type_hooks sinew_spring_crowd_hooks;

/* Which collider each chain meets when, for one bundle. chains has one for each of count lanes. */
sinew_status sinew_spring_plan_contacts(sinew_build *build, spring_bundle *bundle,
                                        const uint32_t *chains, size_t count);
/* How many contacts such a bundle would have. */
size_t sinew_spring_count_contacts(const sinew_build *build, const uint32_t *chains, size_t count);
/* Comes before either. */
sinew_status sinew_spring_plan_colliders(sinew_build *build, spring_plan *plan);
void sinew_spring_tune_colliders(const void *settings, spring_block *blocks);

/* first_places has the index of each chain's first place, and one past the last. */
sinew_status sinew_spring_plan_links(sinew_build *build, spring_plan *plan,
                                     const uint32_t *first_places);
void sinew_spring_measure_links(const sinew_step *step);

/* order has count chains, by wave and then the longest first. */
sinew_build_cost sinew_spring_cost(const sinew_build *build, const uint32_t *order, size_t count,
                                   const uint32_t *waves, const uint32_t *first_places);

/* The index of one of a joint's floats, in an array of so many rows a tier. */
static inline size_t spring_index(const spring_plan *plan, const spring_place *place, size_t rows,
                                  size_t row)
{
    return (place->tier * rows + row) * plan->width + place->lane;
}

static inline const spring_block *spring_blocks(const sinew_step *step)
{
    const spring_plan *plan = step->plan;
    return (const spring_block *)((const char *)step->tuning + plan->block_tuning);
}

static inline spring_shape_state *spring_last_shapes(const sinew_step *step)
{
    const spring_plan *plan = step->plan;
    return (spring_shape_state *)&((spring_placed *)step->scratch)->shapes[plan->shape_room];
}

static inline spring_shape_state *spring_next_shapes(const sinew_step *step)
{
    return spring_last_shapes(step) + ((const spring_plan *)step->plan)->shape_room;
}

static inline sinew_vec3 spring_read(const spring_plan *plan, const float *first)
{
    return (sinew_vec3){first[0], first[plan->width], first[(size_t)2 * plan->width]};
}

static inline void spring_write(const spring_plan *plan, float *first, sinew_vec3 v)
{
    first[0] = v.x;
    first[plan->width] = v.y;
    first[(size_t)2 * plan->width] = v.z;
}

static inline void spring_write_rotation(const spring_plan *plan, float *first, sinew_quat q)
{
    spring_write(plan, first, (sinew_vec3){q.x, q.y, q.z});
    first[(size_t)3 * plan->width] = q.w;
}

static inline sinew_vec3 spring_tail(const spring_plan *plan, const float *state,
                                     const spring_place *place)
{
    return spring_read(plan, &state[spring_index(plan, place, SPRING_STATE_ROWS, SPRING_TAIL)]);
}

#endif
