#ifndef SINEW_CORE_WORLD_H
#define SINEW_CORE_WORLD_H

#include "roster.h"
#include "workspace.h"

enum { SINEW_VERDICT_MESSAGE_SIZE = 128 };

/* What the world has handed out by pointer: the answers to the last batch's shots, and the last
 * choice that was read. */
typedef struct sinew_answers {
    sinew_verdict *verdicts;
    size_t count, verdict_capacity;
    sinew_contact *contacts;
    size_t contact_capacity;
    sinew_dealt_hit *hits;
    size_t hit_count, hit_capacity;
    char expired[SINEW_VERDICT_MESSAGE_SIZE];
    char word[64];
} sinew_answers;

struct sinew_world {
    sinew_allocator allocator;
    uint32_t tick_rate;
    sinew_simd simd;
    sinew_registry registry;

    sinew_catalog rigs, profiles, property_sets;
    sinew_roster roster;
    sinew_histories histories;
    sinew_wind wind;

    /* Nothing below affects a result. */
    sinew_pool pool;
    sinew_workspace workspace;
    sinew_answers answers;
    uint64_t batches;
    void **twins; /* For sinew_world_copy(). */
    size_t twin_capacity;
};

sinew_status sinew_world_run_batch(sinew_world *world, const sinew_batch *given,
                                   sinew_error *error);

/* Puts a copied or restored character in the place of any with its id. The roster has room. */
void sinew_world_admit(sinew_world *world, sinew_character *character);

/* The wind at a place and time, along the world's axes. */
sinew_vec3 sinew_wind_at(const sinew_wind *wind, sinew_point place, double time);
sinew_status sinew_wind_check(const sinew_wind *wind, sinew_error *error);

#endif
