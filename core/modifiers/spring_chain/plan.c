#include "modifiers/spring_chain/plan.h"

#include "base/hash.h"
#include "math/algebra.h"
#include "modifiers/spring_chain/settings.h"
#include "settings/modifier_state.h"
#include "simd/simd.h"
#include "support/memory.h"

#include <string.h>

enum { MAX_JOINTS = 4 * SINEW_MAX_BONES };
#define SHORTEST_BONE 1e-5f

/* What the planning keeps for each chain. */
typedef struct planner {
    sinew_build *build;
    const spring_settings *springs;
    spring_plan *plan;
    uint32_t *first_places; /* And one past the last chain's. */
    uint32_t *waves;
    uint32_t *order; /* Chains that have joints, by wave and then the longest first. */
    size_t order_count;
} planner;

static uint32_t joint_count(const planner *p, size_t chain)
{
    return p->first_places[chain + 1] - p->first_places[chain];
}

static bool is_extended(const spring_chain *chain)
{
    return chain->extend_end_bone && chain->end_bone_length > 0;
}

static uint32_t bone_count(const sinew_rig *rig, const spring_chain *chain)
{
    uint32_t count = 1;
    for (sinew_bone bone = chain->end_bone; bone != chain->root_bone;
         bone = sinew_rig_parent(rig, bone)) {
        count++;
    }
    return count;
}

static sinew_status count_joints(const sinew_build *build, const spring_chain *chain,
                                 uint32_t *joints)
{
    if (!sinew_rig_descends(build->rig, chain->end_bone, chain->root_bone)) {
        return sinew_fail(build->error, SINEW_INVALID, "end_bone",
                          "\"%s\" does not hang from \"%s\"",
                          sinew_rig_bone_name(build->rig, chain->end_bone),
                          sinew_rig_bone_name(build->rig, chain->root_bone));
    }
    uint32_t bones = bone_count(build->rig, chain);
    *joints = bones - !is_extended(chain);
    if (chain->individual_config &&
        (chain->joints.count < *joints || chain->joints.count > bones)) {
        return sinew_fail(build->error, SINEW_INVALID, "joints",
                          "holds %zu, but %lu of the chain's bones swing", chain->joints.count,
                          (unsigned long)*joints);
    }
    return SINEW_OK;
}

/* ---- Joints ---- */

static sinew_vec3 extension_direction(const sinew_rig *rig, const spring_chain *chain)
{
    const sinew_transform *rest = &sinew_rig_rest(rig)[chain->end_bone];
    switch (chain->end_bone_direction) {
    case SPRING_FROM_PARENT:
        return sinew_vec3_unit(sinew_quat_unrotate(rest->rotation, rest->translation));
    case SPRING_CUSTOM_DIRECTION:
        return chain->end_bone_vector;
    default:
        return sinew_direction(chain->end_bone_direction - 1);
    }
}

static void describe_joints(const planner *p, uint32_t index)
{
    const sinew_rig *rig = p->build->rig;
    const spring_chain *chain = &p->springs->chains.items[index];
    uint32_t bones = bone_count(rig, chain);
    sinew_bone bone = chain->end_bone, child = SINEW_NO_BONE;
    for (uint32_t depth = bones; depth-- > 0; child = bone, bone = sinew_rig_parent(rig, bone)) {
        if (depth >= joint_count(p, index)) {
            continue;
        }
        bool is_end = child == SINEW_NO_BONE;
        sinew_vec3 tail =
            is_end ? extension_direction(rig, chain) : sinew_rig_rest(rig)[child].translation;
        float length =
            sinew_vec3_length(sinew_affine_vector(&sinew_rig_rest_in_skeleton(rig)[bone], tail));
        float along = bones > 1 ? (float)depth / (float)(bones - 1) : 0;
        bool curves = !chain->individual_config;
        p->plan->places[p->first_places[index] + depth] = (spring_place){
            .chain = index,
            .depth = depth,
            .swinging = sinew_max(length, sinew_vec3_length(tail)) >= SHORTEST_BONE,
            .bone = bone,
            .rest_tail = tail,
            .extension = is_end ? chain->end_bone_length : 0,
            .radius = curves ? sinew_curve_at(chain->radius_curve, along) : 1,
            .stiffness = curves ? sinew_curve_at(chain->stiffness_curve, along) : 1,
            .drag = curves ? sinew_curve_at(chain->drag_curve, along) : 1,
            .gravity = curves ? sinew_curve_at(chain->gravity_curve, along) : 1,
        };
    }
}

static sinew_status list_joints(planner *p)
{
    size_t chains = p->springs->chains.count;
    for (size_t i = 0; i < chains; i++) {
        uint32_t joints = 0;
        sinew_status status = count_joints(p->build, &p->springs->chains.items[i], &joints);
        if (status != SINEW_OK) {
            return sinew_fail_within(p->build->error, status, "chains.%zu", i);
        }
        p->first_places[i + 1] = p->first_places[i] + joints;
        if (p->first_places[i + 1] > MAX_JOINTS) {
            return sinew_fail(p->build->error, SINEW_LIMIT, "chains", "hold over %d joints",
                              MAX_JOINTS);
        }
    }
    p->plan->place_count = p->first_places[chains];
    p->plan->places = sinew_build_allocate(p->build, p->plan->place_count, sizeof *p->plan->places);
    for (uint32_t i = 0; p->plan->places && i < chains; i++) {
        describe_joints(p, i);
    }
    return p->plan->places ? SINEW_OK : SINEW_NO_MEMORY;
}

static sinew_status mark_joints(const planner *p)
{
    spring_plan *plan = p->plan;
    size_t first = SINEW_MAX_BONES, end = 0;
    for (size_t i = 0; i < plan->place_count; i++) {
        size_t bone = (size_t)plan->places[i].bone;
        first = bone < first ? bone : first;
        end = bone >= end ? bone + 1 : end;
    }
    plan->first_bone = end > 0 ? first : 0;
    plan->bone_range = end - plan->first_bone;
    bool *is_joint = sinew_build_allocate(p->build, plan->bone_range, sizeof *is_joint);
    for (size_t i = 0; is_joint && i < plan->place_count; i++) {
        is_joint[(size_t)plan->places[i].bone - first] = true;
    }
    plan->is_joint = is_joint;
    return is_joint ? SINEW_OK : SINEW_NO_MEMORY;
}

/* ---- Waves and bundles ---- */

static bool comes_before(const planner *p, uint32_t a, uint32_t b)
{
    return p->waves[a] != p->waves[b] ? p->waves[a] < p->waves[b]
                                      : joint_count(p, a) > joint_count(p, b);
}

/* A chain waits for each earlier one that moves it or that it moves. */
static void order_chains(planner *p)
{
    const sinew_rig *rig = p->build->rig;
    const spring_chain *chains = p->springs->chains.items;
    for (uint32_t i = 0; i < p->springs->chains.count; i++) {
        if (joint_count(p, i) == 0) {
            continue;
        }
        for (size_t k = 0; k < p->order_count; k++) {
            uint32_t earlier = p->order[k];
            if (sinew_rig_descends(rig, chains[i].end_bone, chains[earlier].root_bone) ||
                sinew_rig_descends(rig, chains[earlier].end_bone, chains[i].root_bone)) {
                p->waves[i] = p->waves[earlier] + 1;
            }
        }
        size_t place = p->order_count++;
        for (; place > 0 && comes_before(p, i, p->order[place - 1]); place--) {
            p->order[place] = p->order[place - 1];
        }
        p->order[place] = i;
    }
}

/* How many chains, from this place in the order, share a wave; up to most. */
static size_t run_length(const planner *p, size_t first, size_t most)
{
    size_t count = 1;
    while (count < most && first + count < p->order_count &&
           p->waves[p->order[first + count]] == p->waves[p->order[first]]) {
        count++;
    }
    return count;
}

/* Lanes that no chain fills still cost memory, so the narrowest kernel that fits is best. */
static void choose_kernel(const planner *p)
{
    size_t widest = 0;
    for (size_t first = 0; first < p->order_count; first++) {
        size_t count = run_length(p, first, SPRING_MAX_LANES);
        widest = count > widest ? count : widest;
    }
    static const struct {
        sinew_simd simd;
        uint32_t width;
        spring_kernel *kernel;
    } kernels[] = {
#if defined(__wasm_simd128__)
        {SINEW_SIMD_SIMD128, 4, sinew_spring_kernel_simd128},
#else
        {SINEW_SIMD_SCALAR, 1, sinew_spring_kernel_scalar},
#endif
#if defined(__x86_64__)
        {SINEW_SIMD_SSE2, 4, sinew_spring_kernel_sse2},
        {SINEW_SIMD_AVX2, 8, sinew_spring_kernel_avx2},
        {SINEW_SIMD_AVX512, 16, sinew_spring_kernel_avx512},
#elif defined(__aarch64__)
        {SINEW_SIMD_NEON, 4, sinew_spring_kernel_neon},
#endif
    };
    size_t chosen = 0;
    while (kernels[chosen].simd != sinew_build_simd(p->build) && kernels[chosen].width < widest) {
        chosen++;
    }
    p->plan->kernel = kernels[chosen].kernel;
    p->plan->width = kernels[chosen].width;
    p->plan->place_shapes =
        SINEW_LANE_CHOICE(sinew_spring_place_shapes, sinew_build_simd(p->build));
}

static uint16_t center_of(const planner *p, uint32_t index)
{
    spring_plan *plan = p->plan;
    const spring_chain *chains = p->springs->chains.items;
    if (chains[index].center_from == SPRING_WORLD_ORIGIN) {
        return 0;
    }
    for (size_t i = 1; i < plan->center_count; i++) {
        const spring_chain *other = &chains[plan->centers[i].chain];
        if (other == &chains[index] || (other->center_from == SPRING_CENTER_BONE &&
                                        chains[index].center_from == SPRING_CENTER_BONE &&
                                        other->center_bone == chains[index].center_bone)) {
            return (uint16_t)i;
        }
    }
    plan->centers[plan->center_count].chain = index;
    return (uint16_t)plan->center_count++;
}

static void place_joint(const planner *p, const spring_place *place, sinew_bone *bones, float *rows)
{
    const spring_plan *plan = p->plan;
    const spring_chain *chain = &p->springs->chains.items[place->chain];
    const spring_joint *joint = spring_joint_of(chain, place->depth);
    bool extended = place->extension > 0,
         is_last = place->depth + 1 == joint_count(p, place->chain);
    bool follows_parent = extended && chain->end_bone_direction == SPRING_FROM_PARENT;
    bool animated = p->springs->mutable_bone_axes;

    spring_tier *tier = &plan->tiers[place->tier];
    uint32_t bit = 1U << place->lane;
    tier->count++;
    tier->swinging |= place->swinging ? bit : 0;
    tier->rest_tail |= extended || !animated ? bit : 0;
    tier->own_tail |= follows_parent && animated ? bit : 0;
    tier->extended |= extended ? bit : 0;
    tier->hinged |= joint->rotation_axis != SPRING_ANY_AXIS ? bit : 0;
    tier->cone |= joint->limit.shape == SPRING_CONE ? bit : 0;
    tier->spherical |= joint->limit.shape >= SPRING_HINGE ? bit : 0;

    bones += (size_t)2 * place->tier * plan->width;
    bones[place->lane] = place->bone;
    bones[plan->width + place->lane] = is_last ? chain->end_bone : place[1].bone;
    rows += spring_index(plan, place, SPRING_PLAN_ROWS, 0);
    size_t width = plan->width;
    spring_write_rotation(plan, &rows[SPRING_REST_ROTATION * width],
                          sinew_rig_rest(p->build->rig)[place->bone].rotation);
    spring_write(plan, &rows[SPRING_REST_TAIL * width], place->rest_tail);
    rows[SPRING_EXTENSION * width] = place->extension;
    spring_write(plan, &rows[SPRING_AXIS * width],
                 joint->rotation_axis == SPRING_CUSTOM_AXIS ? joint->rotation_axis_vector
                                                            : sinew_axis(joint->rotation_axis - 1));
}

static sinew_status add_bundle(planner *p, const uint32_t *chains, size_t count)
{
    spring_plan *plan = p->plan;
    spring_bundle *bundle = &plan->bundles[plan->bundle_count++];
    bundle->wave = p->waves[chains[0]];
    bundle->first_tier = (uint32_t)plan->tier_count;
    bundle->tier_count = joint_count(p, chains[0]);
    plan->tier_count += bundle->tier_count;
    for (uint32_t lane = 0; lane < plan->width; lane++) {
        uint32_t index = chains[lane < count ? lane : 0];
        const spring_chain *chain = &p->springs->chains.items[index];
        bundle->parents[lane] = sinew_rig_parent(p->build->rig, chain->root_bone);
        bundle->centers[lane] = center_of(p, index);
        bundle->parents_differ |= bundle->parents[lane] != bundle->parents[0];
        bundle->centers_differ |= bundle->centers[lane] != bundle->centers[0];
        bundle->toward_rest |= (uint32_t)(chain->stiffness_toward == SPRING_TOWARD_REST) << lane;
        bundle->along_bones |= (uint32_t)chain->collide_along_bones << lane;
        for (uint32_t depth = 0; lane < count && depth < joint_count(p, index); depth++) {
            plan->places[p->first_places[index] + depth].tier = bundle->first_tier + depth;
            plan->places[p->first_places[index] + depth].lane = lane;
        }
    }
    return sinew_spring_plan_contacts(p->build, bundle, chains, count);
}

static sinew_status lay_out(planner *p)
{
    sinew_build *build = p->build;
    spring_plan *plan = p->plan;
    size_t bundles = 0;
    for (size_t first = 0; first < p->order_count; first += run_length(p, first, plan->width)) {
        bundles++;
    }
    plan->bundles = sinew_build_allocate(build, bundles, sizeof *plan->bundles);
    plan->centers =
        sinew_build_allocate(build, p->springs->chains.count + 1, sizeof *plan->centers);
    sinew_status status = plan->bundles && plan->centers ? SINEW_OK : SINEW_NO_MEMORY;
    /* Centres are numbered in the chains' order, which no kernel changes. */
    plan->center_count = 1;
    for (uint32_t i = 0; status == SINEW_OK && i < p->springs->chains.count; i++) {
        center_of(p, i);
    }
    for (size_t first = 0; status == SINEW_OK && first < p->order_count;
         first += run_length(p, first, plan->width)) {
        status = add_bundle(p, &p->order[first], run_length(p, first, plan->width));
    }
    if (status != SINEW_OK) {
        return status;
    }

    size_t lanes = plan->tier_count * plan->width;
    plan->tiers = sinew_build_allocate(build, plan->tier_count, sizeof *plan->tiers);
    sinew_bone *bones = sinew_build_allocate(build, 2 * lanes, sizeof *bones);
    float *rows = sinew_build_allocate(build, SPRING_PLAN_ROWS * lanes, sizeof *rows);
    if (!plan->tiers || !bones || !rows) {
        return SINEW_NO_MEMORY;
    }
    for (size_t i = 0; i < plan->place_count; i++) {
        place_joint(p, &plan->places[i], bones, rows);
    }
    plan->tuning_rows = SPRING_TUNING_ROWS;
    for (size_t i = 0; i < plan->tier_count; i++) {
        spring_tier *tier = &plan->tiers[i];
        tier->bones = &bones[2 * i * plan->width];
        tier->children = tier->bones + plan->width;
        tier->rows = &rows[SPRING_PLAN_ROWS * i * plan->width];
        plan->tuning_rows =
            tier->cone | tier->spherical ? SPRING_LIMITED_TUNING_ROWS : plan->tuning_rows;
    }
    return SINEW_OK;
}

/* ---- State ---- */

static sinew_status declare_joint_state(const planner *p, const char *name, size_t row,
                                        size_t floats)
{
    const spring_plan *plan = p->plan;
    uint32_t *places = sinew_build_allocate(p->build, plan->place_count * floats, sizeof *places);
    size_t count = 0;
    for (size_t i = 0; places && i < plan->place_count; i++) {
        for (size_t k = 0; plan->places[i].swinging && k < floats; k++) {
            places[count++] =
                (uint32_t)spring_index(plan, &plan->places[i], SPRING_STATE_ROWS, row + k);
        }
    }
    return places ? sinew_build_state(
                        p->build, &(sinew_state_field){name, SINEW_STATE_FLOATS, 0, count, places})
                  : SINEW_NO_MEMORY;
}

static sinew_status declare_center_state(const planner *p, sinew_state_field field)
{
    size_t centers = p->plan->center_count - 1, parts = field.count;
    size_t stride = sizeof(spring_center_state) /
                    (field.kind == SINEW_STATE_DOUBLES ? sizeof(double) : sizeof(float));
    uint32_t *places = sinew_build_allocate(p->build, centers * parts, sizeof *places);
    for (size_t i = 0; places && i < centers * parts; i++) {
        places[i] = (uint32_t)(i / parts * stride + i % parts);
    }
    field.offset += p->plan->center_state;
    field.count = centers * parts;
    field.places = places;
    return places ? sinew_build_state(p->build, &field) : SINEW_NO_MEMORY;
}

/* Any edit keeps the swing, unless it changes which bones swing. */
static uint64_t state_key(const planner *p)
{
    uint64_t key = SINEW_HASH_START;
    for (size_t i = 0; i < p->plan->place_count; i++) {
        sinew_hash_integer(&key, (uint32_t)(p->plan->places[i].swinging ? p->plan->places[i].bone
                                                                        : SINEW_NO_BONE));
    }
    return key;
}

static sinew_status declare_state(const planner *p)
{
    static const struct {
        const char *name;
        size_t row, floats;
    } joint_fields[] = {
        {"tails", SPRING_TAIL, 3}, {"travels", SPRING_TRAVEL, 3}, {"swings", SPRING_SWING, 4}};
    static const sinew_state_field center_fields[] = {
        {SINEW_DOUBLES(spring_center_state, translation)},
        {SINEW_FLOATS(spring_center_state, rotation)},
        {SINEW_FLOATS(spring_center_state, frame)},
        {SINEW_INTEGERS(spring_center_state, known)},
    };
    spring_plan *plan = p->plan;
    plan->center_state = plan->tier_count * plan->width * SPRING_STATE_ROWS * sizeof(float);
    p->build->state_size =
        plan->center_state + (plan->center_count - 1) * sizeof(spring_center_state);
    p->build->state_key = state_key(p);
    sinew_status status = SINEW_OK;
    for (size_t i = 0; status == SINEW_OK && i < SINEW_COUNT(joint_fields); i++) {
        status = declare_joint_state(p, joint_fields[i].name, joint_fields[i].row,
                                     joint_fields[i].floats);
    }
    for (size_t i = 0; status == SINEW_OK && i < SINEW_COUNT(center_fields); i++) {
        status = declare_center_state(p, center_fields[i]);
    }
    return status;
}

/* The shapes count as the type's own state, which a partial step copies, but their field comes
 * last: only it may come and go with an edit. */
static sinew_status plan_steps(const planner *p)
{
    sinew_build *build = p->build;
    spring_plan *plan = p->plan;
    size_t colliders = p->springs->colliders.count;
    plan->shape_state = build->state_size;
    build->state_size += colliders * sizeof(spring_shape_state);
    plan->steps_a_tick = build->seconds / SINEW_REFERENCE_TICK;

    bool marked[SINEW_MAX_BONES] = {0};
    for (size_t i = 0; i < p->springs->chains.count; i++) {
        sinew_mark_ancestry(build->rig, p->springs->chains.items[i].end_bone, marked);
        sinew_mark_ancestry(build->rig, p->springs->chains.items[i].center_bone, marked);
    }
    for (size_t i = 0; i < colliders; i++) {
        sinew_mark_ancestry(build->rig, p->springs->colliders.items[i].bone, marked);
    }
    sinew_status status = sinew_substeps_plan(build, marked, &plan->substeps);
    const sinew_state_field shapes = {"colliders", SINEW_STATE_FLOATS, plan->shape_state,
                                      colliders * sizeof(spring_shape_state) / sizeof(float)};
    return status == SINEW_OK && colliders > 0 ? sinew_build_optional_state(build, &shapes)
                                               : status;
}

/* A crowd's kernel has every lane full, but must turn the characters' rows into its own. */
static void plan_crowd(const planner *p)
{
    enum { MOST_SCRATCH = 192 << 10 };
    spring_plan *plan = p->plan;
    sinew_simd simd = SINEW_CROWD_SIMD(sinew_build_simd(p->build));
    size_t scratch =
        SINEW_MAX_TOGETHER * (plan->center_state + plan->carry_scratch - plan->link_scratch +
                              plan->collider_count * 4 * sizeof(float));
    plan->least_crowd = plan->tier_count > 0 ? plan->place_count / plan->tier_count + 1 : 1;
    size_t lanes = simd == SINEW_SIMD_AVX2 || simd == SINEW_SIMD_AVX512 ? 8 : 4;
    if (simd != SINEW_SIMD_SCALAR && scratch <= MOST_SCRATCH && plan->place_count > 0 &&
        3 * plan->place_count <= 2 * lanes * plan->tier_count) {
        plan->crowd_kernel = SINEW_CROWD_CHOICE(sinew_spring_crowd_kernel, simd);
        plan->crowd_scratch = sinew_align(p->build->scratch_size, SINEW_ALIGNMENT);
        p->build->scratch_size = plan->crowd_scratch + scratch;
        sinew_build_hooks(p->build, &sinew_spring_crowd_hooks);
    }
}

sinew_status sinew_spring_build(sinew_build *build)
{
    const spring_settings *springs = build->settings;
    size_t chains = springs->chains.count;
    planner p = {
        .build = build,
        .springs = springs,
        .plan = sinew_build_allocate(build, 1, sizeof *p.plan),
        .first_places = sinew_build_allocate(build, chains + 1, sizeof *p.first_places),
        .waves = sinew_build_allocate(build, chains, sizeof *p.waves),
        .order = sinew_build_allocate(build, chains, sizeof *p.order),
    };
    if (!p.plan || !p.first_places || !p.waves || !p.order) {
        return SINEW_NO_MEMORY;
    }
    spring_plan *plan = p.plan;
    build->plan = plan;
    sinew_status status = sinew_spring_plan_colliders(build, plan);
    if (status == SINEW_OK) {
        status = list_joints(&p);
    }
    if (status == SINEW_OK) {
        status = mark_joints(&p);
    }
    if (status == SINEW_OK) {
        order_chains(&p);
        choose_kernel(&p);
        status = lay_out(&p);
    }
    if (status == SINEW_OK) {
        status = sinew_spring_plan_links(build, plan, p.first_places);
    }
    if (status == SINEW_OK) {
        build->cost = sinew_spring_cost(build, p.order, p.order_count, p.waves, p.first_places);
        status = declare_state(&p);
    }
    size_t row_size = plan->tier_count * plan->width * sizeof(float);
    plan->collider_count = springs->colliders.count;
    size_t blocks = (plan->collider_count + SPRING_BLOCK - 1) / SPRING_BLOCK;
    plan->shape_room = blocks * SPRING_BLOCK;
    plan->link_scratch =
        sinew_align(sizeof(spring_placed) +
                        plan->shape_room * (sizeof(spring_shape) + 2 * sizeof(spring_shape_state)),
                    SINEW_ALIGNMENT);
    plan->carry_scratch =
        plan->link_scratch + (plan->link_count > 0 ? row_size * 2 * SPRING_LINK_ROWS : 0);
    build->scratch_size = plan->carry_scratch + plan->center_count * sizeof(sinew_affine);
    plan->block_tuning = row_size * plan->tuning_rows;
    build->tuning_size = plan->tuning_size = plan->block_tuning + blocks * sizeof(spring_block);
    if (status != SINEW_OK) {
        return status;
    }
    plan_crowd(&p);
    return plan_steps(&p);
}
