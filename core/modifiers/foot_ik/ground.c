/* Finds the ground under a foot. */

#include "modifiers/foot_ik/foot_ik.h"

#include "math/algebra.h"

/* Shares of a leg's length. */
#define LEAST_STEP 0.04f  /* A smaller difference in height is a bump. */
#define LEAST_AHEAD 0.03f /* A foot that is about to move less is standing. */

/* A sine. No slide would take a foot off an edge that runs so nearly along it. */
#define EDGE_ALONG_SOLE 0.3f

foot_ground sinew_given_ground(const sinew_step *step, size_t foot)
{
    const foot_ik_settings *ik = step->settings;
    if (foot >= ik->feet.count || !ik->feet.items[foot].has_point) {
        return (foot_ground){.normal = UP};
    }
    /* A normal goes into skeleton space by the transpose, so it is multiplied by the root's scale.
     */
    const foot_settings *given = &ik->feet.items[foot];
    sinew_vec3 scale = step->root.scale;
    sinew_vec3 size = {fabsf(scale.x), fabsf(scale.y), fabsf(scale.z)};
    sinew_vec3 normal =
        sinew_vec3_unit(sinew_vec3_mul(sinew_step_vector(step, given->ground_normal), size));
    return (foot_ground){true, sinew_step_point(step, given->ground_point),
                         sinew_vec3_is_zero(normal) ? UP : normal};
}

static bool cast(const sinew_step *step, sinew_vec3 from, sinew_vec3 to, float radius,
                 sinew_surface *surface)
{
    const foot_ik_settings *ik = step->settings;
    /* A cast that starts in a wall passes through it, to the floor beneath. */
    return sinew_step_cast(step,
                           &(sinew_cast){from, to, radius, (uint32_t)ik->layer_mask,
                                         radius > 0 ? SINEW_USUAL_EFFORT : RAY_EFFORT,
                                         .ignores_start = true},
                           surface);
}

static sinew_vec3 at_height(sinew_vec3 point, float height)
{
    return (sinew_vec3){point.x, height, point.z};
}

/* Of a plane, above or below a point. */
static float height_at(sinew_vec3 on_plane, sinew_vec3 normal, sinew_vec3 point)
{
    return on_plane.y -
           (normal.x * (point.x - on_plane.x) + normal.z * (point.z - on_plane.z)) / normal.y;
}

static sinew_vec3 tread_normal(const sinew_surface *surface)
{
    return surface->face_normal.y > STEEPEST_GROUND ? surface->face_normal : UP;
}

foot_ground sinew_proxy_ground(const sinew_step *step, size_t foot, sinew_vec3 proxy)
{
    const foot_ik_settings *ik = step->settings;
    foot_ground ground = sinew_given_ground(step, foot);
    sinew_surface surface;
    if (ground.is_found ||
        !cast(step, at_height(proxy, ik->foot_radius + ik->ray_offset),
              at_height(proxy, ik->foot_radius - ik->ray_offset), ik->foot_radius, &surface)) {
        return ground;
    }
    sinew_vec3 normal = tread_normal(&surface);
    return (foot_ground){true, at_height(proxy, height_at(surface.point, normal, proxy)), normal};
}

/* The setting is for a person. It grows with a giant's leg, and is held to a small one's. */
float sinew_leg_range(const foot_ik_settings *ik, const sinew_posed_leg *leg)
{
    return sinew_min(ik->ray_offset * sinew_max(leg->length, 1), 0.7f * leg->length);
}

/* A unit normal, held within max_tilt of up. */
static sinew_vec3 held_normal(const foot_ik_tuning *tuning, sinew_vec3 normal)
{
    float least = tuning->least_upward;
    if (normal.y >= least) {
        return normal;
    }
    sinew_vec3 downhill = sinew_vec3_unit(at_height(normal, 0));
    return sinew_vec3_is_zero(downhill)
               ? UP
               : at_height(sinew_vec3_scale(downhill, sinew_sqrt(1 - least * least)), least);
}

/* ---- Under a sole ---- */

/* The game may have cast from the toe, or ahead of it, where a slope has another height. Its plane
 * holds for a leg's length. */
foot_ground sinew_given_sole_ground(const sinew_step *step, size_t foot, const sinew_posed_leg *leg)
{
    foot_ground ground = sinew_given_ground(step, foot);
    if (ground.is_found) {
        sinew_vec3 to_ankle =
            sinew_vec3_limit(at_height(sinew_vec3_sub(leg->ankle, ground.point), 0), leg->length);
        ground.normal = held_normal(step->tuning, ground.normal);
        ground.point.y =
            height_at(ground.point, ground.normal, sinew_vec3_add(ground.point, to_ankle));
    }
    return ground;
}

enum { HEEL, TOE };

typedef struct sole {
    sinew_vec3 forward, ends[2];
    float margin;     /* Beyond the ankle at the back, and the ball at the front. */
    float heights[2]; /* At the ankle, of the ground under each; -INFINITY for none. */
} sole;

/* A sole is as long as a tread, so it mostly spans two. It stays on the higher one if that can bear
 * it: under the ball, or under the back half. Otherwise it slides to where one can. */
static void choose_tread(const sinew_step *step, const sinew_posed_leg *leg, const sole *s,
                         float lift, foot_ground *ground)
{
    int high = s->heights[TOE] > s->heights[HEEL] ? TOE : HEEL, low = high == TOE ? HEEL : TOE;
    float under_top = s->heights[high] - 0.5f * LEAST_STEP * leg->length;
    sinew_surface riser;
    if (!cast(step, at_height(s->ends[low], under_top), at_height(s->ends[high], under_top), 0,
              &riser) ||
        riser.face_normal.y > STEEPEST_GROUND ||
        fabsf(sinew_vec3_dot(riser.face_normal, s->forward)) < EDGE_ALONG_SOLE) {
        return;
    }
    float length = sinew_vec3_length(at_height(sinew_vec3_sub(s->ends[TOE], s->ends[HEEL]), 0));
    float overlap = length - riser.distance, slide = 0;
    bool is_up = lift > (s->heights[high] + s->heights[low]) / 2;
    bool steps_down =
        high == HEEL ? overlap < (is_up ? 0.45f : 0.55f) * length : overlap < s->margin && !is_up;
    if (steps_down) {
        /* A long sole may span a tread between the two. */
        sinew_vec3 beside =
            sinew_vec3_add_scaled(riser.point, riser.face_normal, LEAST_STEP * leg->length);
        sinew_surface tread;
        bool is_between = cast(
            step, beside, at_height(beside, s->heights[low] + LEAST_STEP * leg->length), 0, &tread);
        ground->point.y = is_between ? tread.point.y : s->heights[low];
        slide = high == HEEL ? overlap : -overlap;
    } else if (high == TOE) {
        slide = sinew_max(1.5f * s->margin - overlap, 0);
    }
    ground->slide = sinew_vec3_scale(s->forward, slide);
}

static bool cast_down(const sinew_step *step, const sinew_posed_leg *leg, sinew_vec3 place,
                      float lift, sinew_surface *surface)
{
    float range = sinew_leg_range(step->settings, leg);
    return cast(step, at_height(place, sinew_clamp(lift, 0, range) + range),
                at_height(place, sinew_clamp(lift, -range, 0) - range), 0, surface);
}

bool sinew_is_level_ahead(const sinew_step *step, const sinew_posed_leg *leg, float height)
{
    sinew_vec3 back = sinew_vec3_unit(at_height(step->carry.origin, 0));
    sinew_surface surface;
    return cast_down(step, leg, sinew_vec3_scale(back, -0.5f * leg->length), 0, &surface) &&
           surface.point.y < height + LEAST_STEP * leg->length;
}

/* Returns the surface's height at the ankle, and makes it the ground's if it is the highest. */
static float offer(foot_ground *ground, const sinew_surface *surface)
{
    float height = height_at(surface->point, ground->normal, ground->point);
    if (height > ground->point.y) {
        ground->is_found = true;
        ground->point.y = height;
        ground->climb = surface->velocity.y;
    }
    return height;
}

/* Both rays may have gone down the gaps between planks, whichever way those run. This one is off
 * their line, and not midway, where an even spacing would put a third gap. */
static void bridge_gap(const sinew_step *step, const sinew_posed_leg *leg, const sole *s,
                       float lift, foot_ground *ground)
{
    sinew_vec3 place = sinew_vec3_add_scaled(sinew_vec3_lerp(s->ends[HEEL], s->ends[TOE], 0.38f),
                                             sinew_vec3_cross(UP, s->forward), 0.8f * s->margin);
    sinew_surface plank;
    if (cast_down(step, leg, place, lift, &plank) &&
        height_at(plank.point, ground->normal, ground->point) >
            ground->point.y + LEAST_STEP * leg->length) {
        offer(ground, &plank);
    }
}

foot_ground sinew_sole_ground(const sinew_step *step, const sinew_posed_leg *leg, sinew_vec3 ahead,
                              float lift, bool was_on_edge)
{
    const foot_ik_settings *ik = step->settings;
    sole s = {sinew_vec3_unit(at_height(sinew_vec3_sub(leg->ball, leg->heel), 0))};
    /* It holds on to an edge, or a foot that trembles there would hop up and down. */
    s.margin = ik->foot_radius * leg->length * (was_on_edge ? 1.2f : 1);
    s.ends[HEEL] = sinew_vec3_add_scaled(leg->heel, s.forward, -s.margin);
    s.ends[TOE] = sinew_vec3_add_scaled(leg->ball, s.forward, s.margin);

    /* A swinging foot's leading end looks at where it is bound. */
    bool stands = sinew_vec3_length(ahead) < LEAST_AHEAD * leg->length;
    int leading = sinew_vec3_dot(ahead, s.forward) < 0 ? HEEL : TOE;
    sinew_surface surfaces[2];
    bool found[2];
    sinew_vec3 normals = {0, 0, 0};
    for (int i = HEEL; i <= TOE; i++) {
        sinew_vec3 place = i == leading && !stands ? sinew_vec3_add(s.ends[i], ahead) : s.ends[i];
        found[i] = cast_down(step, leg, place, lift, &surfaces[i]);
        normals = found[i] ? sinew_vec3_add(normals, tread_normal(&surfaces[i])) : normals;
    }
    foot_ground ground = {.point = at_height(leg->ankle, -INFINITY),
                          .normal = held_normal(step->tuning, sinew_vec3_unit(normals))};
    for (int i = HEEL; i <= TOE; i++) {
        s.heights[i] = found[i] ? offer(&ground, &surfaces[i]) : -INFINITY;
    }
    float least_step = LEAST_STEP * leg->length;
    ground.is_uneven = fabsf(s.heights[HEEL] - s.heights[TOE]) > least_step;
    ground.is_on_edge = ground.is_uneven && stands;
    if (ground.is_on_edge && found[HEEL] && found[TOE]) {
        choose_tread(step, leg, &s, lift, &ground);
    }
    if (!ground.is_uneven && lift > ground.point.y + least_step) {
        bridge_gap(step, leg, &s, lift, &ground);
    }
    /* If something has lifted it, that may now be under the leading end itself. */
    if (!stands && lift > ground.point.y + least_step &&
        cast_down(step, leg, s.ends[leading], lift, &surfaces[leading])) {
        offer(&ground, &surfaces[leading]);
    }
    return ground;
}
