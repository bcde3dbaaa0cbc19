/* Where a kernel finds each lane's numbers. A lane is one chain of a bundle; or with SPRING_CROWD,
 * one character's copy of a single chain. The rest of the kernel is the same for both. */
#ifndef SINEW_CORE_MODIFIERS_SPRING_CHAIN_LANE_LAYOUT_H
#define SINEW_CORE_MODIFIERS_SPRING_CHAIN_LANE_LAYOUT_H

#include "modifiers/spring_chain/plan.h"
#include "rig/pose.h"
#include "simd/lane_algebra.h"

#ifdef SPRING_CROWD
#define IS_CROWD true
#define JOBS LANES
#else
#define IS_CROWD false
#define JOBS 1
#endif

typedef struct lane_chains {
    const spring_job *jobs[JOBS];
    sinew_transform *locals[JOBS];
    const spring_shape *shapes[JOBS];
    const spring_plan *plan;
    size_t width;       /* The plan's. */
    uint32_t chain;     /* In a crowd, its lane in its bundle. */
    const float *balls; /* In a crowd, four rows for each collider. */
    float *state;       /* In a crowd, these have a row for each float of a character's. */
    const float *links;
    uint32_t toward_rest, along_bones;

    lane3x3 world_axes;
    lane3 force, wind, kick;
    lane share, most_moved, least_margin;
} lane_chains;

typedef struct lane_shape {
    uint32_t collider;
    spring_shape_kind kind;
    bool inside, is_bounded;
    lane3 start, span, measure;
    lane radius, moved;
} lane_shape;

LANE_INLINE const spring_job *job_of(const lane_chains *chains, size_t lane_index)
{
    return chains->jobs[IS_CROWD ? lane_index : 0];
}

/* A set of a bundle's chains, as lanes. */
LANE_INLINE uint32_t lanes_of(const lane_chains *chains, uint32_t set)
{
    return !IS_CROWD ? set : set >> chains->chain & 1 ? ALL_LANES : 0;
}

/* The slot of a lane's chain in the plan's lists for a bundle or a tier. */
LANE_INLINE size_t slot_of(const lane_chains *chains, size_t lane_index)
{
    return IS_CROWD ? chains->chain : lane_index;
}

LANE_INLINE lane load_fixed(const lane_chains *chains, const float *rows, int row)
{
    return IS_CROWD ? lane_all(rows[(size_t)row * chains->width + chains->chain])
                    : lane_load(rows, row);
}

/* Where a row of the state or of the links begins, in floats. */
LANE_INLINE size_t own_row(const lane_chains *chains, size_t row)
{
    return (IS_CROWD ? row * chains->width + chains->chain : row) * LANES;
}

LANE_INLINE lane load_own(const lane_chains *chains, const float *rows, size_t row)
{
    return lane_load(rows + own_row(chains, row), 0);
}

LANE_INLINE lane3 load_own3(const lane_chains *chains, const float *rows, size_t row)
{
    return (lane3){load_own(chains, rows, row), load_own(chains, rows, row + 1),
                   load_own(chains, rows, row + 2)};
}

LANE_INLINE void store_own3(const lane_chains *chains, size_t row, lane3 v)
{
    lane_store(chains->state + own_row(chains, row), 0, v.x);
    lane_store(chains->state + own_row(chains, row + 1), 0, v.y);
    lane_store(chains->state + own_row(chains, row + 2), 0, v.z);
}

LANE_INLINE void point_at_bones(const lane_chains *chains, const sinew_bone *bones, void **records)
{
    for (size_t i = 0; i < LANES; i++) {
        records[i] = &chains->locals[IS_CROWD ? i : 0][bones[slot_of(chains, i)]];
    }
}

/* Four floats of a record that each job has, from a float on. */
LANE_INLINE lane4 load_for_jobs(const void *const *records, int first)
{
    if (IS_CROWD) {
        return lane_gather(records, first);
    }
    const float *own = (const float *)records[0] + first;
    return (lane4){lane_all(own[0]), lane_all(own[1]), lane_all(own[2]), lane_all(own[3])};
}

LANE_INLINE lane4 load_shape(const lane_chains *chains, uint32_t collider, int first)
{
    return load_for_jobs((const void *const *)chains->shapes,
                         (int)(collider * (sizeof(spring_shape) / sizeof(float))) + first);
}

LANE_INLINE lane4 load_last_shape(const lane_chains *chains, uint32_t collider, int first)
{
    return load_shape(chains, (uint32_t)chains->plan->shape_room,
                      (int)(collider * (sizeof(spring_shape_state) / sizeof(float))) + first);
}

LANE_INLINE lane4 load_bounding_ball(const lane_chains *chains, uint32_t collider)
{
    return IS_CROWD ? lane4_load(chains->balls, 4 * (int)collider)
                    : load_shape(chains, collider, 0);
}

/* False for a collider that is switched off. */
LANE_INLINE bool find_shape(const lane_chains *chains, uint32_t collider, lane_shape *shape)
{
    const spring_block *block = &chains->jobs[0]->blocks[collider / SPRING_BLOCK];
    uint32_t slot = collider % SPRING_BLOCK;
    lane4 start = load_shape(chains, collider, 4), span = load_shape(chains, collider, 8);
    shape->collider = collider;
    shape->kind = block->kinds[slot];
    shape->inside = block->inside >> slot & 1;
    shape->is_bounded = block->bounded >> slot & 1;
    shape->start = lane4_vector(start);
    shape->radius = start.w;
    shape->span = lane4_vector(span);
    shape->moved = span.w;
    if (shape->kind == SPRING_ROD) {
        shape->measure = lane4_vector(load_shape(chains, collider, 12));
    }
    return shape->kind != SPRING_ABSENT;
}

/* Fills in all that comes from the jobs, which the caller has put in place. */
LANE_INLINE void read_jobs(lane_chains *chains)
{
    for (size_t i = 0; i < JOBS; i++) {
        chains->locals[i] = chains->jobs[i]->pose->locals;
        chains->shapes[i] = chains->jobs[i]->shapes;
    }
    chains->plan = chains->jobs[0]->plan;
    chains->width = IS_CROWD ? chains->plan->width : LANES;
    enum { FIRST = offsetof(spring_job, world_axes) / sizeof(float) };
    const void *const *jobs = (const void *const *)chains->jobs;
    lane4 x = load_for_jobs(jobs, FIRST), y = load_for_jobs(jobs, FIRST + 4),
          z = load_for_jobs(jobs, FIRST + 8), wind = load_for_jobs(jobs, FIRST + 12),
          kick = load_for_jobs(jobs, FIRST + 15), last = load_for_jobs(jobs, FIRST + 17);
    chains->world_axes = (lane3x3){{x.x, x.y, x.z}, {x.w, y.x, y.y}, {y.z, y.w, z.x}};
    chains->force = (lane3){z.y, z.z, z.w};
    chains->wind = lane4_vector(wind);
    chains->kick = lane4_vector(kick);
    chains->share = last.y;
    chains->most_moved = last.z;
    chains->least_margin = last.w;
}

#endif
