/* Draws the bodies, their joints' limits and their contacts with the level, on the output pose. */

#include "modifiers/ragdoll/simulation.h"
#include "modifiers/ragdoll/span.h"

#define LIMIT_LENGTH 0.15f

/* Takes vectors from some axes in a bone's parent, and the solver's units, to skeleton space. */
typedef struct pen {
    sinew_affine parent;
    rotor rotation;
    sinew_vec3 origin;
    float scale;
} pen;

static sinew_vec3 at(const pen *p, vector v)
{
    sinew_vec3 turned = sinew_vec4_vector(rotate(p->rotation, v * p->scale));
    return sinew_vec3_add(p->origin, sinew_affine_vector(&p->parent, turned));
}

static pen pen_of(const sinew_step *step, sinew_pose *pose, const ragdoll_body *body)
{
    const ragdoll_plan *plan = step->plan;
    const sinew_transform *local = &sinew_pose_locals(pose)[body->bone];
    sinew_vec3 origin = sinew_pose_global(pose, body->bone)->origin;
    return (pen){*sinew_pose_global(pose, sinew_rig_parent(step->rig, body->bone)),
                 compose(rotor_of(local->rotation), body->axes), origin,
                 sinew_ragdoll_mean_scale(local->scale) / body->rest_scale * plan->size};
}

static float radius_of(const pen *p, const ragdoll_body *body)
{
    return sinew_vec3_length(sinew_vec3_sub(at(p, AXIS_X * body->radius), p->origin));
}

/* A hinge's two ends; or the rim of a cone, with a spoke to each of its four sides. */
static void draw_limit(const sinew_step *step, pen p, const ragdoll_body *body)
{
    enum { POINTS = 12 };
    const ragdoll_range *range = &body->range;
    p.rotation = body->socket;
    sinew_vec3 last = p.origin;
    for (int i = 0; i <= POINTS; i += body->is_hinge ? POINTS / 2 : 1) {
        float angle = 2 * SINEW_PI * (float)i / POINTS, y = sinew_sin(angle), z = sinew_cos(angle);
        vector bend = {0, y * (y > 0 ? range->minus_z : range->plus_z),
                       z * (z > 0 ? range->ahead : range->behind)};
        rotor swing = unit_or(bend * 2 + NO_TURN * (1 - dot(bend, bend)), NO_TURN);
        sinew_vec3 tip = at(&p, rotate(swing, AXIS_X * LIMIT_LENGTH));
        if (i < POINTS && i % 3 == 0) {
            sinew_step_draw(step, &(sinew_shape){SINEW_GIZMO_LINE, "limit", NULL, p.origin, tip});
        }
        if (i > 0 && !body->is_hinge) {
            sinew_step_draw(step, &(sinew_shape){SINEW_GIZMO_LINE, "limit", NULL, last, tip});
        }
        last = tip;
    }
}

/* A point under the capsule's end or middle, and a line along the force: half a metre for the
 * whole weight. */
static void draw_contacts(const sinew_step *step, sinew_pose *pose)
{
    static const float alongs[] = {0, 1, 0.5f};
    const ragdoll_plan *plan = step->plan;
    const int32_t *keys = sinew_ragdoll_force_keys(plan, step->state);
    const sinew_vec3 *forces = sinew_ragdoll_forces(plan, step->state);
    for (int i = 0; i < plan->force_count && keys[i] > 0; i++) {
        int index = (keys[i] - 1) / RAGDOLL_SLOTS, slot = (keys[i] - 1) % RAGDOLL_SLOTS;
        if (index >= plan->count || slot < RAGDOLL_GROUND_SLOT || slot >= RAGDOLL_TOUCH_SLOT) {
            continue;
        }
        const ragdoll_body *body = &plan->bodies[index];
        pen p = pen_of(step, pose, body);
        float along = alongs[(slot - RAGDOLL_GROUND_SLOT) / 3];
        sinew_vec3 force = sinew_step_vector(step, forces[i]);
        sinew_vec3 point =
            sinew_vec3_add_scaled(at(&p, body->from + (body->to - body->from) * along),
                                  sinew_vec3_unit(force), -radius_of(&p, body));
        sinew_vec3 tip = sinew_vec3_add_scaled(point, force, plan->size / (20 * RAGDOLL_MASS));
        sinew_step_draw(step, &(sinew_shape){SINEW_GIZMO_POINT, "contact", NULL, point, point});
        sinew_step_draw(step, &(sinew_shape){SINEW_GIZMO_LINE, "contact", NULL, point, tip});
    }
}

void sinew_ragdoll_draw(const sinew_step *step, sinew_pose *pose)
{
    const ragdoll_plan *plan = step->plan;
    for (const ragdoll_body *body = plan->bodies; body < plan->bodies + plan->count; body++) {
        pen p = pen_of(step, pose, body);
        sinew_step_draw(step, &(sinew_shape){SINEW_GIZMO_CAPSULE, "body", NULL, at(&p, body->from),
                                             at(&p, body->to), radius_of(&p, body)});
        if (body->parent >= 0) {
            draw_limit(step, p, body);
        }
    }
    draw_contacts(step, pose);
}
