/* Turns the parts of a humanoid, or those that the settings list, into a tree of bodies. */

#include "modifiers/ragdoll/plan.h"

#include "modifiers/ragdoll/segments.h"
#include "modifiers/ragdoll/span.h"

#define DENSITY 1000.0f /* kg/m^3. */
#define LEG_HEFT 6.0f

static vector rest_of(const sinew_rig *rig, sinew_bone bone)
{
    return sinew_vec4_of(rig->rest_in_skeleton[bone].origin);
}

/* ---- Listed bodies ---- */

static bool is_listed(const ragdoll_settings *settings, sinew_bone bone)
{
    for (size_t i = 0; i < settings->bodies.count; i++) {
        if (settings->bodies.items[i].bone == bone) {
            return true;
        }
    }
    return false;
}

/* The farthest of the bones that a body moves, the next bodies' joints among them. */
static vector farthest_end(const sinew_build *build, sinew_bone bone)
{
    const sinew_rig *rig = build->rig;
    size_t count;
    const sinew_bone *below = sinew_rig_subtree(rig, bone, &count);
    vector start = rest_of(rig, bone), reach = NO_VECTOR;
    for (size_t i = 1; i < count;
         i += is_listed(build->settings, below[i]) ? rig->links[below[i]].subtree : 1) {
        vector way = rest_of(rig, below[i]) - start;
        reach = dot(way, way) > dot(reach, reach) ? way : reach;
    }
    return start + reach;
}

static vector across(vector v)
{
    return sinew_vec4_of(sinew_vec3_perpendicular(sinew_vec4_vector(v)));
}

static ragdoll_part listed_part(const sinew_build *build, const ragdoll_body_settings *given)
{
    const float radians = SINEW_RADIANS_PER_DEGREE;
    sinew_affine frame = sinew_affine_rigid(&build->rig->rest_in_skeleton[given->bone]);
    ragdoll_part part = {given->bone, .to_neutral = NO_TURN, .tension = 1,
                         .is_hinge = given->has_hinge, .is_foot = given->foot};
    vector joint = rest_of(build->rig, given->bone);
    part.from = sinew_vec4_of(sinew_affine_point(&frame, given->from));
    part.to = given->has_to ? sinew_vec4_of(sinew_affine_point(&frame, given->to))
                            : farthest_end(build, given->bone);
    float length = length_of(part.to - part.from), swing = given->swing * radians;
    part.radius = given->has_radius ? given->radius : length / 5;
    part.mass = given->has_mass ? given->mass : 0;
    part.line = unit_or(part.from + part.to - joint * 2, sinew_vec4_of(frame.y));
    part.ahead = across(part.line);
    part.range = (ragdoll_range){swing, swing, swing, swing, given->twist * radians};
    if (given->has_hinge) {
        vector axis = sinew_vec4_of(sinew_affine_vector(&frame, given->hinge)) *
                      (sinew_affine_determinant(&frame) < 0 ? -1.0f : 1.0f);
        vector ahead = cross(axis, part.line);
        part.ahead = dot(ahead, ahead) > 1e-6f ? unit_or(ahead, AXIS_Y) : across(axis);
        part.line = cross(part.ahead, axis);
        part.range.ahead = given->max_angle * radians;
        part.range.behind = -given->min_angle * radians;
        part.relaxed = AXIS_Z * ((part.range.ahead - part.range.behind) / 5);
    }
    return part;
}

static void list_parts(const sinew_build *build, ragdoll_parts *parts)
{
    const ragdoll_settings *settings = build->settings;
    parts->count = settings->bodies.count;
    parts->height = 1e-4f;
    for (size_t i = 0; i < parts->count; i++) {
        const ragdoll_part *part = &parts->items[i];
        parts->items[i] = listed_part(build, &settings->bodies.items[i]);
        for (const ragdoll_part *other = parts->items; other <= part; other++) {
            const vector ends[] = {other->from, other->to, rest_of(build->rig, other->bone)};
            for (size_t k = 0; k < 6; k++) {
                float apart = length_of((k < 3 ? part->from : part->to) - ends[k % 3]);
                parts->height = sinew_max(parts->height, apart + part->radius + other->radius);
            }
        }
    }
    for (ragdoll_part *part = parts->items; part < parts->items + parts->count; part++) {
        /* A thinner one could slip through a triangle between two steps. */
        part->radius = sinew_max(part->radius, parts->height / 90);
        float volume = SINEW_PI * part->radius * part->radius *
                       (length_of(part->to - part->from) + part->radius * 4 / 3);
        part->mass = part->mass > 0 ? part->mass : DENSITY * volume;
    }
}

static sinew_status check_list(const sinew_build *build)
{
    const ragdoll_settings *settings = build->settings;
    const ragdoll_body_settings *bodies = settings->bodies.items;
    const sinew_rig *rig = build->rig;
    sinew_bone top = bodies[0].bone;
    for (size_t i = 1; i < settings->bodies.count; i++) {
        top = rig->links[bodies[i].bone].rank < rig->links[top].rank ? bodies[i].bone : top;
    }
    for (size_t i = 0; i < settings->bodies.count; i++) {
        const char *name = sinew_rig_bone_name(rig, bodies[i].bone);
        sinew_status status = SINEW_OK;
        if (!sinew_rig_descends(rig, bodies[i].bone, top)) {
            status = sinew_fail(build->error, SINEW_INVALID, "bone",
                                "no body is above both \"%s\" and \"%s\"", name,
                                sinew_rig_bone_name(rig, top));
        }
        for (size_t k = 0; k < i; k++) {
            if (bodies[k].bone == bodies[i].bone) {
                status = sinew_fail(build->error, SINEW_INVALID, "bone",
                                    "\"%s\" has a body already", name);
            }
        }
        if (status != SINEW_OK) {
            return sinew_fail_within(build->error, status, "bodies.%zu", i);
        }
    }
    return SINEW_OK;
}

/* ---- The tree ---- */

/* Parents then come first, and a body's descendants right after it. */
static void sort_by_rank(const sinew_rig *rig, ragdoll_parts *parts)
{
    ragdoll_part *items = parts->items;
    for (size_t i = 1; i < parts->count; i++) {
        for (size_t k = i;
             k > 0 && rig->links[items[k].bone].rank < rig->links[items[k - 1].bone].rank; k--) {
            ragdoll_part moved = items[k];
            items[k] = items[k - 1];
            items[k - 1] = moved;
        }
    }
}

static float quarter_tangent(float angle)
{
    return sinew_sin(angle / 4) / sinew_cos(angle / 4);
}

static ragdoll_range range_of(const ragdoll_part *part)
{
    /* A swing is measured against an ellipse, which must have some width. */
    const float least = part->is_hinge ? 0 : SINEW_RADIANS_PER_DEGREE;
    const ragdoll_range *r = &part->range;
    return (ragdoll_range){
        quarter_tangent(sinew_max(r->ahead, least)), quarter_tangent(sinew_max(r->behind, least)),
        quarter_tangent(sinew_max(r->plus_z, least)), quarter_tangent(sinew_max(r->minus_z, least)),
        quarter_tangent(sinew_max(r->twist, least))};
}

static void shape_body(const sinew_rig *rig, const ragdoll_part *part, int index,
                       ragdoll_plan *plan)
{
    sinew_affine axes = {sinew_vec4_vector(part->line), sinew_vec4_vector(part->ahead),
                         sinew_vec4_vector(cross(part->line, part->ahead))};
    rotor joint = rotor_of(sinew_affine_rotation(&axes));
    rotor at_rest = compose(inverse(part->to_neutral), joint);
    ragdoll_span span = sinew_ragdoll_span(rig, rig->rest, SINEW_NO_BONE, part->bone);
    rotor above = unit_or(span.rotation, NO_TURN);
    rotor bone = compose(above, rotor_of(rig->rest[part->bone].rotation));
    float scale = span.scale * sinew_ragdoll_mean_scale(rig->rest[part->bone].scale);
    vector origin = rest_of(rig, part->bone);
    plan->bodies[index] = (ragdoll_body){
        .socket = index == 0 ? NO_TURN : compose(inverse(above), joint),
        .axes = compose(inverse(bone), at_rest),
        .relaxed = rotor_of(sinew_quat_from_vector(sinew_vec4_vector(part->relaxed))),
        .from = unrotate(at_rest, part->from - origin) / plan->size,
        .to = unrotate(at_rest, part->to - origin) / plan->size,
        .radius = part->radius / plan->size,
        .rest_scale = fabsf(scale) > 1e-12f ? scale : 1,
        .rest_height = origin[1],
        .range = range_of(part),
        .bone = part->bone,
        .parent = -1,
        .is_hinge = part->is_hinge && index > 0,
        .is_foot = part->is_foot && index > 0,
        .is_slippery = part->is_slippery,
        .is_trunk = part->is_trunk,
        .tension = part->tension,
    };
    if (index == 0) {
        plan->front = unrotate(at_rest, rotate(rotor_of(rig->facing), AXIS_Z));
        plan->up = unrotate(at_rest, AXIS_Y);
    }
}

/* Says which body moves each bone, and so which is each body's parent. */
static void share_bones(const sinew_rig *rig, ragdoll_plan *plan, sinew_bone *riders)
{
    size_t count;
    for (int i = 0; i < plan->count; i++) {
        ragdoll_body *body = &plan->bodies[i];
        body->parent = i == 0 ? -1 : plan->body_of[body->bone];
        const sinew_bone *below = sinew_rig_subtree(rig, body->bone, &count);
        for (size_t k = 0; k < count; k++) {
            plan->body_of[below[k]] = (int8_t)i;
        }
    }
    for (int i = 0; i < plan->count; i++) {
        ragdoll_body *body = &plan->bodies[i];
        const sinew_bone *below = sinew_rig_subtree(rig, body->bone, &count);
        body->riders = riders;
        for (size_t k = 1; k < count; k++) {
            if (plan->body_of[below[k]] == i) {
                riders[body->rider_count++] = below[k];
            }
        }
        riders += body->rider_count;
        plan->rider_count += body->rider_count;
        int depth = 0;
        for (int k = i; k >= 0; k = plan->bodies[k].parent) {
            depth++;
        }
        plan->depth = depth > plan->depth ? depth : plan->depth;
    }
}

static void weigh(const sinew_rig *rig, const ragdoll_parts *parts, ragdoll_plan *plan)
{
    float total = 0;
    for (int i = 0; i < plan->count; i++) {
        total += parts->items[i].mass;
    }
    for (int i = 0; i < plan->count; i++) {
        const ragdoll_part *part = &parts->items[i];
        ragdoll_body *body = &plan->bodies[i];
        vector span = body->to - body->from;
        body->mass = RAGDOLL_MASS * sinew_max(part->mass / total, 1e-3f);
        body->inertia = body->mass * (dot(span, span) / 12 + body->radius * body->radius / 2);
        for (int k = i; k >= 0; k = plan->bodies[k].parent) {
            vector arm = ((part->from + part->to) / 2 - rest_of(rig, plan->bodies[k].bone));
            arm /= plan->size;
            plan->bodies[k].load += body->inertia + body->mass * dot(arm, arm);
        }
    }
    for (int i = 0; i < plan->count; i++) {
        ragdoll_body *body = &plan->bodies[i];
        body->heft =
            body->load / sinew_max(length_of(body->from + body->to) / 2, 1.6f * body->radius);
    }
    /* A leg also has the weight that stands on it. */
    for (int i = 1; i < plan->count; i++) {
        for (int k = plan->bodies[i].parent; plan->bodies[i].is_foot && k > 0;
             k = plan->bodies[k].parent) {
            plan->bodies[k].heft = sinew_max(plan->bodies[k].heft, LEG_HEFT);
        }
    }
}

static void pair_up(const ragdoll_parts *parts, ragdoll_plan *plan)
{
    for (int k = 1; k < plan->count; k++) {
        for (int i = 0; i < k; i++) {
            const ragdoll_part *a = &parts->items[i], *b = &parts->items[k];
            if (plan->bodies[k].parent == i || (a->is_trunk && b->is_trunk)) {
                continue;
            }
            vector between =
                sinew_ragdoll_nearest(a->from, a->to - a->from, b->from, b->to - b->from).between;
            float gap = (length_of(between) - a->radius - b->radius) / plan->size;
            plan->pairs[plan->pair_count++] =
                (ragdoll_pair){(uint8_t)i, (uint8_t)k, sinew_max(-gap, 0)};
        }
    }
}

static sinew_status find_limbs(const sinew_build *build, ragdoll_plan *plan)
{
    const ragdoll_settings *settings = build->settings;
    for (size_t i = 0; i < settings->limbs.count; i++) {
        sinew_bone bone = settings->limbs.items[i].bone;
        bool has_body = false;
        for (ragdoll_body *body = plan->bodies; body < plan->bodies + plan->count; body++) {
            if (sinew_rig_descends(build->rig, body->bone, bone)) {
                body->limbs |= 1U << i;
                has_body = true;
            }
        }
        if (!has_body) {
            sinew_fail(build->error, SINEW_INVALID, "bone", "no body is at or below \"%s\"",
                       sinew_rig_bone_name(build->rig, bone));
            return sinew_fail_within(build->error, SINEW_INVALID, "limbs.%zu", i);
        }
    }
    return SINEW_OK;
}

sinew_status sinew_ragdoll_plan(sinew_build *build, ragdoll_plan *plan)
{
    const ragdoll_settings *settings = build->settings;
    const sinew_rig *rig = build->rig;
    ragdoll_parts parts = {.count = 0};
    sinew_status status = settings->bodies.count > 0
                              ? check_list(build)
                              : sinew_ragdoll_fit_humanoid(rig, &parts, build->error);
    if (status != SINEW_OK) {
        return status;
    }
    if (settings->bodies.count > 0) {
        list_parts(build, &parts);
    }
    sort_by_rank(rig, &parts);
    plan->count = (int)parts.count;
    plan->size = parts.height / RAGDOLL_HEIGHT;
    plan->bodies = sinew_build_allocate(build, parts.count, sizeof *plan->bodies);
    plan->pairs = sinew_build_allocate(build, parts.count * parts.count, sizeof *plan->pairs / 2);
    plan->body_of = sinew_build_allocate(build, rig->count, sizeof *plan->body_of);
    sinew_bone *riders = sinew_build_allocate(build, rig->count, sizeof *riders);
    if (!plan->bodies || !plan->pairs || !plan->body_of || !riders) {
        return SINEW_NO_MEMORY;
    }
    for (int i = 0; i < plan->count; i++) {
        shape_body(rig, &parts.items[i], i, plan);
    }
    share_bones(rig, plan, riders);
    sinew_bone spine = rig->role_bones[sinew_humanoid_find("Spine")];
    plan->usual_body = spine != SINEW_NO_BONE ? plan->body_of[spine] : 0;
    weigh(rig, &parts, plan);
    pair_up(&parts, plan);
    return find_limbs(build, plan);
}
