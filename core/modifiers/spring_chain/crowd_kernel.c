/* One step of every chain, a character in each lane. Lanes past the last character repeat it, so
 * they write what it writes. */

#define SPRING_CROWD
#include "modifiers/spring_chain/lane_step.h"

/* None or at least four floats of each lane's, as a row each. */
static void to_rows(const void *const *records, size_t count, float *rows)
{
    for (size_t at = 0; at < count; at += 4) {
        int first = (int)(at + 4 <= count ? at : count - 4);
        lane4_store(rows, first, lane_gather(records, first));
    }
}

static void from_rows(void *const *records, size_t count, const float *rows)
{
    for (size_t at = 0; at < count; at += 4) {
        int first = (int)(at + 4 <= count ? at : count - 4);
        lane_scatter_to(records, first, lane4_load(rows, first));
    }
}

static void step_bundle(lane_chains *chains, const spring_bundle *bundle)
{
    const spring_tier *tiers = &chains->plan->tiers[bundle->first_tier];
    size_t length = bundle->tier_count;
    for (chains->chain = 0; chains->chain < tiers->count; chains->chain++) {
        while (tiers[length - 1].count <= chains->chain) {
            length--;
        }
        step_chains(chains, bundle, length);
    }
}

void LANE_NAME(sinew_spring_crowd_kernel)(const spring_job *jobs, size_t count, void *scratch)
{
    const spring_plan *plan = jobs->plan;
    size_t state_floats = plan->center_state / sizeof(float);
    size_t link_floats = (plan->carry_scratch - plan->link_scratch) / sizeof(float);
    float *state = scratch, *links = state + state_floats * LANES,
          *balls = links + link_floats * LANES;
    for (size_t first = 0; first < count; first += LANES) {
        lane_chains chains;
        void *states[LANES];
        const void *own_links[LANES];
        for (size_t i = 0; i < LANES; i++) {
            const spring_job *job = chains.jobs[i] =
                &jobs[first + i < count ? first + i : count - 1];
            states[i] = job->state;
            own_links[i] = job->links;
        }
        read_jobs(&chains);
        to_rows((const void *const *)states, state_floats, state);
        to_rows(own_links, link_floats, links);
        for (uint32_t i = 0; i < plan->collider_count; i++) {
            lane4_store(balls, 4 * (int)i, load_shape(&chains, i, 0));
        }
        chains.state = state;
        chains.links = links;
        chains.balls = balls;
        for (size_t i = 0; i < plan->bundle_count; i++) {
            step_bundle(&chains, &plan->bundles[i]);
        }
        from_rows(states, state_floats, state);
    }
}
