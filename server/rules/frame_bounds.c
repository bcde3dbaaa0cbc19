#include "rules/frame_bounds.h"

#include "rules/frame_timing.h"

#include <sinew/math.h>

#include <math.h>

/* A frame that is exactly on a bound is not to be corrected for its rounding. */
static const float SLACK = 1e-5f;

typedef struct corrector {
    const sinew_bounds_def *bounds;
    const sinew_rig *rig;
    sinew_frame held; /* The character's input so far. */
    bool has_input;
    sinew_error *correction; /* Gets the first reason. */
    size_t changes;
} corrector;

bool sinew_has_teleport(const sinew_event *events, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (events[i].kind == SINEW_EVENT_TELEPORT) {
            return true;
        }
    }
    return false;
}

/* Where to put the reason for one more change. */
static sinew_error *next_reason(corrector *h)
{
    return h->changes++ == 0 ? h->correction : NULL;
}

/* Factors on a usual scale: least is at most 1, and most at least 1. */
typedef struct scale_range {
    float least, most;
} scale_range;

static scale_range full_range(const corrector *h)
{
    return (scale_range){1 / h->bounds->max_scale, h->bounds->max_scale};
}

/* Scales multiply down a chain, so a bone's children have only what it leaves of its range. */
static scale_range range_left(scale_range range, sinew_vec3 scale, sinew_vec3 usual)
{
    const float factors[] = {scale.x / usual.x, scale.y / usual.y, scale.z / usual.z};
    float least = 1, most = 1;
    for (size_t i = 0; i < SINEW_COUNT(factors); i++) {
        least = fminf(least, fabsf(factors[i]));
        most = fmaxf(most, fabsf(factors[i]));
    }
    return (scale_range){fminf(range.least / least, 1), fmaxf(range.most / most, 1)};
}

static bool clamp_factor(float *scale, float usual, scale_range range)
{
    float a = usual * range.least, b = usual * range.most;
    float held = sinew_clamp(*scale, sinew_min(a, b), sinew_max(a, b));
    bool changed = fabsf(*scale - held) > SLACK * fabsf(usual);
    *scale = changed ? held : *scale;
    return changed;
}

/* The reason's field is left for the caller to begin. */
static sinew_error *clamp_scale(corrector *h, sinew_vec3 *scale, sinew_vec3 usual,
                                scale_range range)
{
    bool x = clamp_factor(&scale->x, usual.x, range);
    bool y = clamp_factor(&scale->y, usual.y, range);
    bool z = clamp_factor(&scale->z, usual.z, range);
    sinew_error *reason = x || y || z ? next_reason(h) : NULL;
    if (reason) {
        sinew_fail(reason, SINEW_LIMIT, "scale", "was held to the profile's max_scale, %g",
                   (double)h->bounds->max_scale);
    }
    return reason;
}

/* ---- Bones ---- */

static bool is_hips(const sinew_rig *rig, sinew_bone bone)
{
    sinew_bone hips = sinew_rig_role_bone(rig, sinew_humanoid_find("Hips"));
    return hips == SINEW_NO_BONE ? sinew_rig_parent(rig, bone) == SINEW_NO_BONE : bone == hips;
}

/* Likewise. */
static sinew_error *clamp_offset(corrector *h, sinew_bone bone, sinew_vec3 *translation)
{
    sinew_vec3 rest = sinew_rig_rest(h->rig)[bone].translation;
    sinew_vec3 offset = sinew_vec3_sub(*translation, rest);
    /* Many rigs are in centimetres below a bone that scales them to metres. */
    sinew_bone parent = sinew_rig_parent(h->rig, bone);
    float metres = sinew_vec3_length(
        parent == SINEW_NO_BONE
            ? offset
            : sinew_affine_vector(&sinew_rig_rest_in_skeleton(h->rig)[parent], offset));
    bool hips = is_hips(h->rig, bone);
    float most = hips ? h->bounds->max_hips_offset : h->bounds->max_bone_offset;
    if (metres <= most + SLACK) {
        return NULL;
    }
    *translation = sinew_vec3_add_scaled(rest, offset, most / metres);
    sinew_error *reason = next_reason(h);
    sinew_fail(reason, SINEW_LIMIT, "translation",
               "%.3g m from its rest was held to the profile's %s, %g m", (double)metres,
               hips ? "max_hips_offset" : "max_bone_offset", (double)most);
    return reason;
}

static bool differs(sinew_vec3 a, sinew_vec3 b)
{
    return a.x != b.x || a.y != b.y || a.z != b.z;
}

/* What a bone hands down to its children. */
typedef struct inherited_scale {
    scale_range range;
    bool is_rescaled; /* By this frame, here or above. */
} inherited_scale;

/* What the frame leaves as it was stays so, even if an authority put it out of bounds. */
static void clamp_bones(corrector *h, sinew_transform *locals, inherited_scale *inherited)
{
    const sinew_transform *rest = sinew_rig_rest(h->rig);
    const sinew_transform *before = h->has_input ? h->held.transforms.values : rest;
    for (size_t i = 0; i < sinew_rig_bone_count(h->rig); i++) {
        sinew_bone bone = sinew_rig_order(h->rig)[i], parent = sinew_rig_parent(h->rig, bone);
        sinew_transform *local = &locals[bone];
        sinew_error *moved = differs(local->translation, before[bone].translation)
                                 ? clamp_offset(h, bone, &local->translation)
                                 : NULL;
        inherited_scale got =
            parent == SINEW_NO_BONE ? (inherited_scale){full_range(h)} : inherited[parent];
        bool is_rescaled = got.is_rescaled || differs(local->scale, before[bone].scale);
        sinew_error *scaled =
            is_rescaled ? clamp_scale(h, &local->scale, rest[bone].scale, got.range) : NULL;
        inherited[bone] =
            (inherited_scale){range_left(got.range, local->scale, rest[bone].scale), is_rescaled};
        if (moved || scaled) {
            sinew_fail_within(h->correction, SINEW_LIMIT, "bones.%s",
                              sinew_rig_bone_name(h->rig, bone));
        }
    }
}

/* ---- The root ---- */

/* Neither a long silence nor a clock that is set far back may save up for a leap. */
static double seconds_to_travel(const sinew_room *room, const sinew_room_character *character,
                                const sinew_frame *frame)
{
    const double most = 1;
    double since = fmax(character->timing.real_time, room->is_live ? room->time - most : -HUGE_VAL);
    return fmin(fmax(sinew_frame_time(room, frame) - since, 0), most);
}

static void clamp_speed(corrector *h, sinew_point *to, double seconds)
{
    sinew_point from = h->held.root.translation;
    sinew_point way = {to->x - from.x, to->y - from.y, to->z - from.z};
    double metres = sqrt(way.x * way.x + way.y * way.y + way.z * way.z);
    double most = (double)h->bounds->max_root_speed * seconds;
    if (metres > most * (1 + (double)SLACK)) {
        double share = most / metres;
        *to = (sinew_point){from.x + share * way.x, from.y + share * way.y, from.z + share * way.z};
        sinew_fail(next_reason(h), SINEW_LIMIT, "root.translation",
                   "%.3g m in %.3g s was held to the profile's max_root_speed, %g m/s", metres,
                   seconds, (double)h->bounds->max_root_speed);
    }
}

bool sinew_bounds_correct(sinew_room *room, const sinew_room_character *character,
                          sinew_frame *frame, sinew_codec *codec, sinew_error *correction)
{
    corrector h = {sinew_character_bounds(room->world, character->id),
                   sinew_character_input_rig(room->world, character->id),
                   {sizeof h.held},
                   .correction = correction};
    h.has_input = sinew_character_input(room->world, character->id, &h.held);
    size_t count = sinew_rig_bone_count(h.rig);
    sinew_transform *locals = sinew_codec_allocate(codec, count, sizeof *locals);
    inherited_scale *inherited = sinew_codec_allocate(codec, count, sizeof *inherited);
    if (!locals || !inherited ||
        sinew_character_preview(room->world, frame, locals, NULL) != SINEW_OK) {
        return false;
    }
    clamp_bones(&h, locals, inherited);
    if (h.changes > 0) {
        frame->space = SINEW_SPACE_LOCAL;
        frame->transforms = (sinew_channel){locals, count};
        frame->translations = frame->rotations = frame->scales = (sinew_channel){0};
    }
    if (frame->root_parts & SINEW_PART_SCALE &&
        clamp_scale(&h, &frame->root.scale, character->root_scale, full_range(&h))) {
        sinew_fail_within(correction, SINEW_LIMIT, "root");
    }
    bool jumps = character->may_jump || sinew_has_teleport(frame->events, frame->event_count);
    if (frame->root_parts & SINEW_PART_TRANSLATION && h.has_input && !jumps) {
        clamp_speed(&h, &frame->root.translation, seconds_to_travel(room, character, frame));
    }
    return h.changes > 0;
}
