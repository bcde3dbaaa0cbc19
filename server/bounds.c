#include "bounds.h"

#include "pace.h"

#include <sinew/math.h>

#include <math.h>

/* A frame that is exactly on a bound is not to be corrected for its rounding. */
static const float SLACK = 1e-5f;

typedef struct holder {
    const sinew_bounds_def *bounds;
    const sinew_rig *rig;
    sinew_frame held; /* The character's input so far. */
    bool has_input;
    sinew_error *correction; /* Gets the first reason. */
    size_t changes;
} holder;

bool sinew_has_teleport(const sinew_event *events, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (events[i].kind == SINEW_EVENT_TELEPORT) {
            return true;
        }
    }
    return false;
}

size_t sinew_changes_in(size_t variable_count, size_t event_count)
{
    /* Entering a state is several. */
    enum { CHANGES_IN_AN_EVENT = 8 };
    return variable_count + CHANGES_IN_AN_EVENT * event_count;
}

sinew_status sinew_bounds_check_queue(const sinew_actor *actor, size_t changes, bool runs_tick,
                                      sinew_error *error)
{
    enum { PLAYERS_SHARE = SINEW_MAX_PENDING / 4 * 3 };
    return (runs_tick ? 0 : actor->pending) + changes > PLAYERS_SHARE
               ? sinew_fail(
                     error, SINEW_LIMIT, "events",
                     "too many events and variables would wait for the character's next tick")
               : SINEW_OK;
}

/* Where to put the reason for one more change. */
static sinew_error *next_reason(holder *h)
{
    return h->changes++ == 0 ? h->correction : NULL;
}

static bool hold_factor(float *scale, float usual, float most)
{
    float low = sinew_min(usual / most, usual * most), high = sinew_max(usual / most, usual * most);
    float held = sinew_clamp(*scale, low, high);
    bool changed = fabsf(*scale - held) > SLACK * fabsf(usual);
    *scale = changed ? held : *scale;
    return changed;
}

/* The reason's field is left for the caller to begin. */
static sinew_error *hold_scale(holder *h, sinew_vec3 *scale, sinew_vec3 usual)
{
    float most = h->bounds->max_scale;
    bool x = hold_factor(&scale->x, usual.x, most);
    bool y = hold_factor(&scale->y, usual.y, most);
    bool z = hold_factor(&scale->z, usual.z, most);
    sinew_error *reason = x || y || z ? next_reason(h) : NULL;
    if (reason) {
        sinew_fail(reason, SINEW_LIMIT, "scale", "was held to the profile's max_scale, %g",
                   (double)most);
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
static sinew_error *hold_offset(holder *h, sinew_bone bone, sinew_vec3 *translation)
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

/* What the frame leaves as it was stays so, even if an authority put it out of bounds. */
static void hold_bones(holder *h, sinew_transform *locals)
{
    const sinew_transform *rest = sinew_rig_rest(h->rig);
    const sinew_transform *before = h->has_input ? h->held.transforms.values : rest;
    for (sinew_bone bone = 0; (size_t)bone < sinew_rig_bone_count(h->rig); bone++) {
        sinew_transform *local = &locals[bone];
        sinew_error *moved = differs(local->translation, before[bone].translation)
                                 ? hold_offset(h, bone, &local->translation)
                                 : NULL;
        sinew_error *scaled = differs(local->scale, before[bone].scale)
                                  ? hold_scale(h, &local->scale, rest[bone].scale)
                                  : NULL;
        if (moved || scaled) {
            sinew_fail_within(h->correction, SINEW_LIMIT, "bones.%s",
                              sinew_rig_bone_name(h->rig, bone));
        }
    }
}

/* ---- The root ---- */

static void hold_speed(holder *h, sinew_point *to, double seconds)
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

bool sinew_bounds_hold(sinew_room *room, const sinew_actor *actor, sinew_frame *frame,
                       sinew_codec *codec, sinew_error *correction)
{
    holder h = {sinew_character_bounds(room->world, actor->id),
                sinew_character_input_rig(room->world, actor->id),
                {sizeof h.held},
                .correction = correction};
    h.has_input = sinew_character_input(room->world, actor->id, &h.held);
    size_t count = sinew_rig_bone_count(h.rig);
    sinew_transform *locals = sinew_codec_allocate(codec, count, sizeof *locals);
    if (!locals || sinew_character_preview(room->world, frame, locals, NULL) != SINEW_OK) {
        return false;
    }
    hold_bones(&h, locals);
    if (h.changes > 0) {
        frame->space = SINEW_SPACE_LOCAL;
        frame->transforms = (sinew_channel){locals, count};
        frame->translations = frame->rotations = frame->scales = (sinew_channel){0};
    }
    if (frame->root_parts & SINEW_PART_SCALE &&
        hold_scale(&h, &frame->root.scale, actor->root_scale)) {
        sinew_fail_within(correction, SINEW_LIMIT, "root");
    }
    bool jumps = actor->may_jump || sinew_has_teleport(frame->events, frame->event_count);
    if (frame->root_parts & SINEW_PART_TRANSLATION && h.has_input && !jumps) {
        hold_speed(&h, &frame->root.translation,
                   fmax(sinew_frame_time(room, frame) - actor->pace.real_time, 0));
    }
    return h.changes > 0;
}
