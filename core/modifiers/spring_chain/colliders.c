/* spring_chain's colliders: which chain meets which, and their tuning. */

#include "math/algebra.h"
#include "modifiers/spring_chain/plan.h"
#include "modifiers/spring_chain/settings.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const spring_name_entry *)a)->name, ((const spring_name_entry *)b)->name);
}

/* NULL if no collider has that name. */
static const spring_name_entry *find_name(const spring_plan *plan, const char *name)
{
    return bsearch(&(spring_name_entry){name}, plan->names, plan->name_count, sizeof *plan->names,
                   compare_names);
}

static void add_name(spring_plan *plan, spring_name_entry *names, spring_name_entry entry)
{
    size_t place = plan->name_count++;
    for (; place > 0 && compare_names(&entry, &names[place - 1]) < 0; place--) {
        names[place] = names[place - 1];
    }
    names[place] = entry;
}

static sinew_status check_collider(const sinew_build *build, size_t index)
{
    const spring_settings *springs = build->settings;
    const spring_collider *collider = &springs->colliders.items[index];
    if (collider->is_sphere + collider->is_capsule + collider->is_plane != 1) {
        return sinew_fail(build->error, SINEW_INVALID, NULL,
                          "needs exactly one of sphere, capsule and plane");
    }
    if (collider->name && find_name(build->plan, collider->name)) {
        return sinew_fail(build->error, SINEW_EXISTS, "name", "two colliders are named \"%s\"",
                          collider->name);
    }
    return SINEW_OK;
}

_Static_assert(SINEW_MAX_COLLIDERS <= 256, "a collider's index is a byte");

/* Names mostly come in the colliders' own order, so the next collider is tried first. */
static sinew_status find_colliders(const sinew_build *build, const spring_name *names, size_t count,
                                   const char *field, uint8_t *found)
{
    const spring_settings *springs = build->settings;
    for (size_t i = 0, next = 0; i < count; i++) {
        spring_name_entry likely = {
            next < springs->colliders.count ? springs->colliders.items[next].name : NULL,
            (uint32_t)next};
        const spring_name_entry *entry = likely.name && strcmp(likely.name, names[i]) == 0
                                             ? &likely
                                             : find_name(build->plan, names[i]);
        if (entry) {
            found[i] = (uint8_t)entry->collider;
            next = entry->collider + 1;
            continue;
        }
        sinew_guess guess = {.wanted = names[i]};
        for (size_t k = 0; k < springs->colliders.count; k++) {
            if (springs->colliders.items[k].name) {
                sinew_guess_offer(&guess, springs->colliders.items[k].name);
            }
        }
        return sinew_fail_unknown(build->error, SINEW_NOT_FOUND, field, "collider", &guess);
    }
    return SINEW_OK;
}

/* met has room for those that the chain names, or else for all. */
static sinew_status list_chain_colliders(const sinew_build *build, const spring_chain *chain,
                                         spring_chain_colliders *met)
{
    uint8_t named[SINEW_MAX_COLLIDERS];
    sinew_status status = find_colliders(build, chain->colliders.items, chain->colliders.count,
                                         "colliders", met->items);
    if (status == SINEW_OK) {
        status = find_colliders(build, chain->exclude_colliders.items,
                                chain->exclude_colliders.count, "exclude_colliders", named);
    }
    if (status != SINEW_OK) {
        return status;
    }
    bool excluded[SINEW_MAX_COLLIDERS] = {0};
    for (size_t i = 0; i < chain->exclude_colliders.count; i++) {
        excluded[named[i]] = true;
    }
    size_t kept = 0;
    for (size_t i = 0; i < met->count; i++) {
        uint8_t collider = chain->has_colliders ? met->items[i] : (uint8_t)i;
        met->items[kept] = collider;
        kept += !excluded[collider];
    }
    met->count = kept;
    return SINEW_OK;
}

sinew_status sinew_spring_plan_colliders(sinew_build *build, spring_plan *plan)
{
    const spring_settings *springs = build->settings;
    spring_name_entry *names = sinew_build_allocate(build, springs->colliders.count, sizeof *names);
    spring_chain_colliders *met = sinew_build_allocate(build, springs->chains.count, sizeof *met);
    if (!names || !met) {
        return SINEW_NO_MEMORY;
    }
    plan->names = names;
    plan->chain_colliders = met;
    sinew_status status = SINEW_OK;
    for (size_t i = 0; status == SINEW_OK && i < springs->colliders.count; i++) {
        status = sinew_fail_within(build->error, check_collider(build, i), "colliders.%zu", i);
        if (springs->colliders.items[i].name) {
            add_name(plan, names,
                     (spring_name_entry){springs->colliders.items[i].name, (uint32_t)i});
        }
    }
    for (size_t i = 0; status == SINEW_OK && i < springs->chains.count; i++) {
        const spring_chain *chain = &springs->chains.items[i];
        met[i].count = chain->has_colliders ? chain->colliders.count : springs->colliders.count;
        met[i].items = sinew_build_allocate(build, met[i].count, 1);
        if (!met[i].items) {
            return SINEW_NO_MEMORY;
        }
        status = list_chain_colliders(build, chain, &met[i]);
        sinew_fail_within(build->error, status, "chains.%zu", i);
    }
    return status;
}

/* Merges the chains' lists into one that keeps the order of each. */
static size_t merge(const sinew_build *build, const uint32_t *chains, size_t count,
                    spring_contact *merged)
{
    const spring_plan *plan = build->plan;
    size_t length = 0;
    for (size_t lane = 0; lane < count; lane++) {
        const uint8_t *met = plan->chain_colliders[chains[lane]].items;
        size_t met_count = plan->chain_colliders[chains[lane]].count;
        for (size_t i = 0, place = 0; i < met_count; i++, place++) {
            while (place < length && merged[place].collider != met[i]) {
                place++;
            }
            if (place == length) {
                merged[length++] = (spring_contact){met[i], 0};
            }
            merged[place].lanes |= 1U << lane;
        }
    }
    return length;
}

size_t sinew_spring_count_contacts(const sinew_build *build, const uint32_t *chains, size_t count)
{
    spring_contact merged[SPRING_MAX_LANES * SINEW_MAX_COLLIDERS];
    return merge(build, chains, count, merged);
}

sinew_status sinew_spring_plan_contacts(sinew_build *build, spring_bundle *bundle,
                                        const uint32_t *chains, size_t count)
{
    spring_contact merged[SPRING_MAX_LANES * SINEW_MAX_COLLIDERS];
    size_t length = merge(build, chains, count, merged);
    spring_contact *contacts = sinew_build_allocate(build, length, sizeof *contacts);
    if (!contacts) {
        return SINEW_NO_MEMORY;
    }
    bundle->contacts = memcpy(contacts, merged, length * sizeof *contacts);
    bundle->contact_count = length;
    return SINEW_OK;
}

/* ---- Tuning ---- */

static void tune_collider(const spring_collider *collider, spring_block *block, size_t i)
{
    const spring_solid *solid = collider->is_sphere ? &collider->sphere : &collider->capsule;
    sinew_vec3 axis = {0, 1, 0};
    if (!collider->is_sphere) {
        axis = sinew_quat_rotate(collider->rotation_offset, axis);
    }
    float length = collider->is_capsule ? solid->height - 2 * solid->radius : 0;
    bool is_rod = length >= 1e-6f;
    /* Nothing can pass through a plane, or through a shape that holds it in. */
    bool is_bounded = !collider->is_plane && !solid->inside;
    float range = is_bounded ? solid->radius : INFINITY;

    if (collider->bone != SINEW_NO_BONE) {
        block->offset[0][i] = (float)collider->position_offset.x;
        block->offset[1][i] = (float)collider->position_offset.y;
        block->offset[2][i] = (float)collider->position_offset.z;
    }
    block->axis[0][i] = axis.x;
    block->axis[1][i] = axis.y;
    block->axis[2][i] = axis.z;
    block->radius[i] = solid->radius;
    block->range[i] = is_rod ? range + length / 2 : range;
    block->length[i] = length;
    block->inverse[i] = is_rod ? 1 / length : 0;
    block->known[i] = (float)(collider->bone + 3);
    block->bones[i] = collider->bone;
    block->kinds[i] = collider->is_plane ? SPRING_PLANE : is_rod ? SPRING_ROD : SPRING_BALL;
    block->rods |= (uint32_t)is_rod << i;
    block->planes |= (uint32_t)collider->is_plane << i;
    block->inside |= (uint32_t)solid->inside << i;
    block->bounded |= (uint32_t)is_bounded << i;
    block->in_world |= (uint32_t)(collider->bone == SINEW_NO_BONE) << i;
}

void sinew_spring_tune_colliders(const void *settings, spring_block *blocks)
{
    const spring_settings *springs = settings;
    for (size_t i = 0; i < springs->colliders.count; i++) {
        spring_block *block = &blocks[i / SPRING_BLOCK];
        if (i % SPRING_BLOCK == 0) {
            memset(block, 0, sizeof *block);
            memset(block->bones, SINEW_NO_BONE, sizeof block->bones);
        }
        if (springs->colliders.items[i].enabled) {
            tune_collider(&springs->colliders.items[i], block, i % SPRING_BLOCK);
        }
    }
}
