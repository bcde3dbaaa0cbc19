/* What a spring_chain costs. Its chains are bundled here as for eight lanes, whichever kernel runs
 * them, so that every machine agrees. */

#include "modifiers/spring_chain/plan.h"
#include "modifiers/spring_chain/settings.h"

enum { LANES = 8 };

typedef struct bundle {
    size_t tiers, contacts;
    size_t parents;
    bool limited, along_bones;
} bundle;

static bundle describe(const sinew_build *build, const uint32_t *chains, size_t count,
                       const uint32_t *first_places)
{
    const spring_settings *springs = build->settings;
    bundle b = {.tiers = first_places[chains[0] + 1] - first_places[chains[0]],
                .contacts = sinew_spring_count_contacts(build, chains, count)};
    sinew_bone last_parent = SINEW_NO_BONE;
    for (size_t lane = 0; lane < count; lane++) {
        uint32_t index = chains[lane];
        const spring_chain *chain = &springs->chains.items[index];
        sinew_bone parent = sinew_rig_parent(build->rig, chain->root_bone);
        b.parents += parent != last_parent;
        last_parent = parent;
        b.along_bones |= chain->collide_along_bones;
        for (size_t depth = 0; depth < first_places[index + 1] - first_places[index]; depth++) {
            b.limited |= spring_joint_of(chain, depth)->limit.shape != SPRING_NO_LIMIT;
        }
    }
    return b;
}

/* Every collider may touch, and each touch holds the tail to its limit again. Before that, each
 * may also have to be swept, against the bone and its links. */
static double cost_of_kernel(const bundle *b, bool linked)
{
    double touches = (double)b->contacts * (1 + b->along_bones + 2 * linked);
    double sweeps = (double)b->contacts * (1 + 2 * linked);
    double holding = b->limited ? 0.045 : 0;
    return 0.03 + (double)b->tiers * (0.08 + 2 * holding + touches * (0.024 + holding) +
                                      sweeps * (0.02 + holding));
}

/* The bones that carry a collider or a centre. No write comes between them, so each is worked out
 * once at most. */
static size_t count_carriers(const sinew_build *build)
{
    const spring_settings *springs = build->settings;
    bool marked[SINEW_MAX_BONES] = {0};
    size_t count = 0;
    for (size_t i = 0; i < springs->colliders.count; i++) {
        count += sinew_mark_ancestry(build->rig, springs->colliders.items[i].bone, marked);
    }
    for (size_t i = 0; i < springs->chains.count; i++) {
        count += sinew_mark_ancestry(build->rig, springs->chains.items[i].center_bone, marked);
    }
    return count;
}

static size_t count_names(const spring_settings *springs)
{
    size_t names = 0;
    for (size_t i = 0; i < springs->chains.count; i++) {
        const spring_chain *chain = &springs->chains.items[i];
        names += chain->colliders.count + chain->exclude_colliders.count;
    }
    return names;
}

sinew_build_cost sinew_spring_cost(const sinew_build *build, const uint32_t *order, size_t count,
                                   const uint32_t *waves, const uint32_t *first_places)
{
    const spring_settings *springs = build->settings;
    const spring_plan *plan = build->plan;
    double kernels = 0, wave_count = 0, limited_joints = 0;
    size_t climbs = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && end - first < LANES && waves[order[end]] == waves[order[first]]) {
            end++;
        }
        bundle b = describe(build, &order[first], end - first, first_places);
        kernels += cost_of_kernel(&b, plan->link_count > 0);
        limited_joints += b.limited ? (double)(b.tiers * (end - first)) : 0;
        climbs += b.parents;
        wave_count += first == 0 || waves[order[first - 1]] != waves[order[first]];
    }
    double joints = (double)plan->place_count, chains = (double)springs->chains.count;
    double colliders = (double)springs->colliders.count;
    /* A start measures every link, and looks over every joint, for each wave. */
    double run = kernels + wave_count * 0.006 * (double)plan->link_count;
    /* Warming up searches only once, for a floor, and then meets its plane. */
    double searches = springs->level_mask ? (joints + 1) * SPRING_JOINT_EFFORT : 0;
    run += springs->level_mask ? 0.03 * joints : 0;
    double settling = joints * (0.007 + 0.0005 * wave_count);
    return (sinew_build_cost){
        .tick = 0.1 + run + searches + settling + 0.05 * limited_joints + 0.025 * colliders +
                0.01 * (double)count_carriers(build) + 0.05 * (double)plan->center_count,
        .climbs = climbs,
        .moves = plan->place_count / 2,
        .effort = "warm_up",
        .per_effort = run / (double)SINEW_REFERENCE_TICK,
        .planning = 0.3 * joints + 0.008 * chains * chains +
                    0.01 * (chains + colliders) * colliders + 0.25 * (double)count_names(springs),
        .colliders = springs->colliders.count,
    };
}
