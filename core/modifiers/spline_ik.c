/* Lays a chain along a curve of cubic Bezier spans, which is followed as short straight pieces. */

#include "modifiers/shared/bone_chain.h"
#include "modifiers/shared/goal.h"
#include "modifiers/types.h"

#include <stdio.h>

enum { MAX_POINTS = 64, PIECES = 16, MAX_SAMPLES = (MAX_POINTS - 1) * PIECES + 1 };

typedef struct point_settings {
    sinew_point position;
    sinew_vec3 in, out;
    bool has_position, has_in, has_out;
    float tilt;
} point_settings;

typedef struct spline_settings {
    sinew_chain_settings chain;
    SINEW_LIST_OF(point_settings) points;
    bool tilt_enabled;
    int32_t tilt_fade_in, tilt_fade_out;
} spline_settings;

/* In skeleton space and radians. */
typedef struct sample {
    sinew_vec3 place;
    float tilt;
} sample;

/* The scratch memory. */
typedef struct layout {
    sample samples[MAX_SAMPLES];
    size_t sample_count;
    sinew_joint joints[SINEW_MAX_JOINTS];
    float tilts[SINEW_MAX_JOINTS];
    size_t joint_count;
    size_t first_on, first_past; /* The joints between have their tails on the curve. */
} layout;

static const sinew_row point_rows[] = {
    {SINEW_ROW(POINT, point_settings, position), SINEW_PRESENCE(point_settings, has_position),
     .unit = "m", .live = true,
     .meaning = "A world point on the curve. Without one, this entry is passed over."},
    {SINEW_ROW(VECTOR, point_settings, in), SINEW_PRESENCE(point_settings, has_in), .unit = "m",
     .live = true,
     .meaning = "The Bezier handle before the point, as a world offset from it. Zero makes a "
                "corner. Without one, the curve passes through smoothly."},
    {SINEW_ROW(VECTOR, point_settings, out), SINEW_PRESENCE(point_settings, has_out), .unit = "m",
     .live = true, .meaning = "Likewise, the handle after it."},
    {SINEW_ROW(NUMBER, point_settings, tilt), .unit = "degrees", .min = -3600, .max = 3600,
     .live = true, .meaning = "The roll of a bone that ends here."},
    {0},
};

static const sinew_row rows[] = {
    SINEW_CHAIN_BONE_ROWS,
    SINEW_CHAIN_LENGTH_ROW,
    SINEW_CHAIN_AXIS_ROWS,
    {SINEW_LIST_ROW(spline_settings, points, point_rows), .max = MAX_POINTS,
     .meaning = "The curve. With fewer than two positions, the chain keeps its pose."},
    {SINEW_ROW(BOOL, spline_settings, tilt_enabled), .initial = {1}, .live = true,
     .meaning = "Whether the points' tilts roll the bones."},
    {SINEW_ROW(INTEGER, spline_settings, tilt_fade_in), .initial = {1}, .min = -SINEW_MAX_JOINTS,
     .max = SINEW_MAX_JOINTS, .live = true,
     .meaning = "The first tilt fades over this many bones before the curve. 0 gives it to them "
                "all, and a negative number to none."},
    {SINEW_ROW(INTEGER, spline_settings, tilt_fade_out), .initial = {1}, .min = -SINEW_MAX_JOINTS,
     .max = SINEW_MAX_JOINTS, .live = true,
     .meaning = "Likewise for the last tilt, and the bones past the end."},
    {0},
};

static sinew_status build(sinew_build *build)
{
    const spline_settings *spline = build->settings;
    sinew_chain *chain = sinew_build_allocate(build, 1, sizeof *chain);
    build->plan = chain;
    build->scratch_size = sizeof(layout);
    sinew_status status = chain
                              ? sinew_chain_build(build, &spline->chain, 1, SINEW_MAX_JOINTS, chain)
                              : SINEW_NO_MEMORY;
    if (status == SINEW_OK) {
        double joints = (double)chain->count, points = (double)spline->points.count;
        build->cost = (sinew_build_cost){.tick = 0.15 * points + joints * (0.2 + 0.001 * joints),
                                         .climbs = 1,
                                         .moves = chain->count};
    }
    return status;
}

/* ---- The curve ---- */

static sinew_vec3 handle_end(const sinew_step *step, sinew_point at, sinew_vec3 handle)
{
    return sinew_step_point(step, (sinew_point){at.x + (double)handle.x, at.y + (double)handle.y,
                                                at.z + (double)handle.z});
}

/* A handle from here toward next, parallel to the line from previous to next. It is sized by its
 * own span, so that a short span between long ones does not loop. */
static sinew_vec3 smooth_handle_end(sinew_vec3 previous, sinew_vec3 here, sinew_vec3 next)
{
    return sinew_vec3_add_scaled(here, sinew_vec3_unit(sinew_vec3_sub(next, previous)),
                                 sinew_vec3_length(sinew_vec3_sub(next, here)) / 3);
}

/* One that is too near the last to give a direction is left out. */
static void add_sample(layout *l, sinew_vec3 place, float tilt)
{
    sinew_vec3 piece = sinew_vec3_sub(place, l->samples[l->sample_count - 1].place);
    if (sinew_vec3_dot(piece, piece) > 1e-10f) {
        l->samples[l->sample_count++] = (sample){place, tilt * SINEW_RADIANS_PER_DEGREE};
    }
}

static void add_span(layout *l, const sinew_vec3 controls[4], float first_tilt, float last_tilt)
{
    for (int i = 1; i <= PIECES; i++) {
        float t = (float)i / PIECES, u = 1 - t;
        sinew_vec3 place = sinew_vec3_scale(controls[0], u * u * u);
        place = sinew_vec3_add_scaled(place, controls[1], 3 * u * u * t);
        place = sinew_vec3_add_scaled(place, controls[2], 3 * u * t * t);
        place = sinew_vec3_add_scaled(place, controls[3], t * t * t);
        add_sample(l, place, sinew_lerp(first_tilt, last_tilt, t));
    }
}

static void sample_curve(const sinew_step *step, layout *l)
{
    const spline_settings *spline = step->settings;
    const point_settings *points[MAX_POINTS];
    sinew_vec3 places[MAX_POINTS];
    size_t count = 0;
    for (size_t i = 0; i < spline->points.count; i++) {
        if (spline->points.items[i].has_position) {
            points[count] = &spline->points.items[i];
            places[count] = sinew_within_range(sinew_step_point(step, points[count]->position));
            count++;
        }
    }
    l->sample_count = 0;
    if (count > 0) {
        l->samples[l->sample_count++] =
            (sample){places[0], points[0]->tilt * SINEW_RADIANS_PER_DEGREE};
    }
    for (size_t i = 0; i + 1 < count; i++) {
        const point_settings *from = points[i], *to = points[i + 1];
        sinew_vec3 before = places[i > 0 ? i - 1 : i],
                   after = places[i + 2 < count ? i + 2 : i + 1];
        const sinew_vec3 controls[] = {
            places[i],
            from->has_out ? handle_end(step, from->position, from->out)
                          : smooth_handle_end(before, places[i], places[i + 1]),
            to->has_in ? handle_end(step, to->position, to->in)
                       : smooth_handle_end(after, places[i + 1], places[i]),
            places[i + 1],
        };
        add_span(l, controls, from->tilt, to->tilt);
    }
}

/* ---- The chain ---- */

/* How far a line from a along a unit direction goes before it leaves a sphere about the origin. */
static float exit_distance(sinew_vec3 a, sinew_vec3 direction, float square_radius)
{
    sinew_vec3 nearest = sinew_vec3_flatten(a, direction);
    return sinew_sqrt(sinew_max(square_radius - sinew_vec3_dot(nearest, nearest), 0)) -
           sinew_vec3_dot(a, direction);
}

/* The way from joint i to the next place on the curve that is its own length away. seat takes
 * skeleton space to the joint's parent's axes at the joint, where that length is the same in every
 * direction. next is the first sample that the chain has not passed. */
static sinew_vec3 find_tail(layout *l, size_t i, const sinew_affine *seat, size_t *next)
{
    float square = sinew_vec3_dot(l->joints[i].tail, l->joints[i].tail);
    sinew_vec3 to = sinew_affine_point(seat, l->samples[*next].place);
    while (sinew_vec3_dot(to, to) <= square && *next + 1 < l->sample_count) {
        to = sinew_affine_point(seat, l->samples[++*next].place);
    }
    if (*next == 0) {
        l->first_on = i + 1;
        return to;
    }
    const sample *behind = &l->samples[*next - 1], *ahead = &l->samples[*next];
    sinew_vec3 from = sinew_affine_point(seat, behind->place);
    sinew_vec3 piece = sinew_affine_vector(seat, sinew_vec3_sub(ahead->place, behind->place));
    sinew_vec3 direction = sinew_vec3_unit(piece);
    float run = exit_distance(from, direction, square);
    float share = run / sinew_vec3_dot(piece, direction);
    l->tilts[i] = sinew_lerp(behind->tilt, ahead->tilt, sinew_clamp(share, 0, 1));
    /* A chain that is as long as the curve ends on it, whatever the rounding. */
    if (share > 1.01f && i < l->first_past) {
        l->first_past = i;
    }
    return sinew_vec3_add_scaled(from, direction, run);
}

static void lay_along_curve(layout *l, sinew_affine parent)
{
    size_t next = 0;
    l->first_on = 0;
    l->first_past = l->joint_count;
    for (size_t i = 0; i < l->joint_count; i++) {
        sinew_transform *local = &l->joints[i].local;
        sinew_affine frame = parent, seat;
        frame.origin = sinew_affine_point(&parent, local->translation);
        l->tilts[i] = 0;
        if (sinew_affine_invert(&frame, &seat)) {
            sinew_vec3 now = sinew_quat_rotate(local->rotation, l->joints[i].tail);
            local->rotation = sinew_quat_mul(sinew_quick_arc(now, find_tail(l, i, &seat, &next)),
                                             local->rotation);
        }
        frame = sinew_affine_from(local);
        parent = sinew_affine_mul(&parent, &frame);
    }
}

/* The share of the end's tilt for the bone that is so many bones off the curve, from 1. */
static float faded(int32_t fade, size_t bones)
{
    if (fade <= 0) {
        return fade == 0 ? 1 : 0;
    }
    return sinew_max(0, 1 - (float)bones / (float)(fade + 1));
}

/* False if no bone has a tilt. */
static bool fade_tilts(const spline_settings *spline, layout *l)
{
    bool any = false;
    for (size_t i = 0; i < l->joint_count; i++) {
        if (i < l->first_on) {
            l->tilts[i] = l->samples[0].tilt * faded(spline->tilt_fade_in, l->first_on - i);
        } else if (i >= l->first_past) {
            l->tilts[i] *= faded(spline->tilt_fade_out, i - l->first_past + 1);
        }
        any = any || l->tilts[i] != 0;
    }
    return any;
}

static void step(const sinew_step *step, sinew_pose *pose)
{
    const spline_settings *spline = step->settings;
    const sinew_chain *chain = step->plan;
    layout *l = step->scratch;
    sample_curve(step, l);
    if (l->sample_count < 2) {
        return;
    }
    l->joint_count = chain->count;
    sinew_chain_read(step, pose, &spline->chain, chain, l->joints);
    sinew_affine base = *sinew_pose_global(pose, sinew_rig_parent(step->rig, chain->bones[0]));
    lay_along_curve(l, base);
    if (spline->tilt_enabled && fade_tilts(spline, l)) {
        sinew_joints_roll(l->joints, l->tilts, l->joint_count);
        lay_along_curve(l, base); /* The roll of an unevenly scaled bone bends those after it. */
    }
    sinew_chain_write(pose, chain, l->joints);
}

static void draw(const sinew_step *step, sinew_pose *pose)
{
    const spline_settings *spline = step->settings;
    layout *l = step->scratch;
    sinew_chain_draw(step, pose, &spline->chain, step->plan);
    sample_curve(step, l);
    for (size_t i = 1; i < l->sample_count; i++) {
        sinew_step_draw(step, &(sinew_shape){SINEW_GIZMO_LINE, "target", NULL,
                                             l->samples[i - 1].place, l->samples[i].place});
    }
    for (size_t i = 0; i < spline->points.count; i++) {
        if (spline->points.items[i].has_position) {
            char path[SINEW_MAX_PATH + 1];
            snprintf(path, sizeof path, "points.%zu.position", i);
            sinew_vec3 place = sinew_step_point(step, spline->points.items[i].position);
            sinew_step_draw(step, &(sinew_shape){SINEW_GIZMO_POINT, "handle", path, place, place});
        }
    }
}

const sinew_modifier_type sinew_spline_ik_type = {
    .version = SINEW_MODIFIER_VERSION,
    .name = "spline_ik",
    .meaning = "Lays a chain along a curve in the world. Bones before its start aim at it, and "
               "those past its end run straight on. Godot: SplineIK3D, with its Path3D as points.",
    .example = "{\"root_bone\": \"Tail0\", \"end_bone\": \"Tail4\", \"points\": ["
               "{\"position\": [0, 1, -0.1]}, {\"position\": [0, 1.1, -0.3]}, "
               "{\"position\": [0, 1.3, -0.3], \"tilt\": 45}]}",
    .rows = rows,
    .settings_size = sizeof(spline_settings),
    .build = build,
    .step = step,
    .draw = draw,
};
