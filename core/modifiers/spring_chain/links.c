/* Links between neighbouring chains.
 *
 * A joint sees its neighbour's tail as an offset from its own, taken from the last tick. That keeps
 * lanes independent, and unlike the neighbour's old position it does not lag when both move. */

#include "math/algebra.h"
#include "modifiers/spring_chain/plan.h"
#include "modifiers/spring_chain/settings.h"

#include <string.h>

static sinew_vec3 tail_at_rest(const sinew_rig *rig, const spring_place *place)
{
    const sinew_affine *rest = &sinew_rig_rest_in_skeleton(rig)[place->bone];
    sinew_vec3 reach = sinew_affine_vector(rest, place->rest_tail);
    if (place->extension > 0) {
        reach = sinew_vec3_scale(sinew_vec3_unit(reach), place->extension);
    }
    return sinew_vec3_add(rest->origin, reach);
}

static void add_link(spring_plan *plan, spring_link link)
{
    const spring_place *from = &plan->places[link.from];
    plan->tiers[from->tier].linked[link.side] |= 1U << from->lane;
    link.from_tail = (uint32_t)spring_index(plan, from, SPRING_STATE_ROWS, SPRING_TAIL);
    link.to_tail =
        (uint32_t)spring_index(plan, &plan->places[link.to], SPRING_STATE_ROWS, SPRING_TAIL);
    link.rows = (uint32_t)spring_index(plan, from, (size_t)2 * SPRING_LINK_ROWS,
                                       (size_t)link.side * SPRING_LINK_ROWS);
    plan->links[plan->link_count++] = link;
}

/* Joints of the same depth, as far as both chains go. */
static void link_chains(const sinew_rig *rig, spring_plan *plan, const uint32_t *first_places,
                        uint32_t ring, uint32_t a, uint32_t b)
{
    for (uint32_t i = first_places[a], k = first_places[b];
         i < first_places[a + 1] && k < first_places[b + 1]; i++, k++) {
        if (plan->places[i].swinging && plan->places[k].swinging) {
            float length = sinew_vec3_length(sinew_vec3_sub(tail_at_rest(rig, &plan->places[i]),
                                                            tail_at_rest(rig, &plan->places[k])));
            add_link(plan, (spring_link){i, k, 0, ring, length});
            add_link(plan, (spring_link){k, i, 1, ring, length});
        }
    }
}

static sinew_status find_chain(const sinew_build *build, sinew_bone root, bool *taken,
                               uint32_t *chain)
{
    const spring_settings *springs = build->settings;
    const char *name = sinew_rig_bone_name(build->rig, root);
    for (*chain = 0; *chain < springs->chains.count; ++*chain) {
        if (springs->chains.items[*chain].root_bone == root) {
            bool again = taken[*chain];
            taken[*chain] = true;
            return again ? sinew_fail(build->error, SINEW_INVALID, NULL, "\"%s\" is linked twice",
                                      name)
                         : SINEW_OK;
        }
    }
    return sinew_fail(build->error, SINEW_NOT_FOUND, NULL, "no chain has the root_bone \"%s\"",
                      name);
}

sinew_status sinew_spring_plan_links(sinew_build *build, spring_plan *plan,
                                     const uint32_t *first_places)
{
    const spring_settings *springs = build->settings;
    if (springs->links.count == 0) {
        return SINEW_OK;
    }
    bool *taken = sinew_build_allocate(build, springs->chains.count, sizeof *taken);
    plan->links = sinew_build_allocate(build, 2 * plan->place_count, sizeof *plan->links);
    if (!taken || !plan->links) {
        return SINEW_NO_MEMORY;
    }
    for (uint32_t r = 0; r < springs->links.count; r++) {
        const spring_ring *ring = &springs->links.items[r];
        uint32_t first = 0, previous = 0;
        for (size_t i = 0; i < ring->chains.count; i++) {
            uint32_t chain;
            sinew_status status = find_chain(build, ring->chains.items[i], taken, &chain);
            if (status != SINEW_OK) {
                return sinew_fail_within(build->error, status, "links.%lu.chains.%zu",
                                         (unsigned long)r, i);
            }
            if (i > 0) {
                link_chains(build->rig, plan, first_places, r, previous, chain);
            }
            first = i == 0 ? chain : first;
            previous = chain;
        }
        if (ring->closed && ring->chains.count > 2) {
            link_chains(build->rig, plan, first_places, r, previous, first);
        }
    }
    return SINEW_OK;
}

void sinew_spring_measure_links(const sinew_step *step)
{
    const spring_settings *springs = step->settings;
    const spring_plan *plan = step->plan;
    if (plan->link_count == 0) {
        return;
    }
    const float *state = step->state;
    float *links = (float *)((char *)step->scratch + plan->link_scratch);
    memset(links, 0, plan->carry_scratch - plan->link_scratch);
    for (const spring_link *link = plan->links; link < plan->links + plan->link_count; link++) {
        float *rows = &links[link->rows];
        spring_write(plan, &rows[(size_t)SPRING_LINK_OFFSET * plan->width],
                     sinew_vec3_sub(spring_read(plan, &state[link->to_tail]),
                                    spring_read(plan, &state[link->from_tail])));
        rows[(size_t)SPRING_LINK_LENGTH * plan->width] =
            link->rest_length * (1 + springs->links.items[link->ring].stretch);
    }
}
