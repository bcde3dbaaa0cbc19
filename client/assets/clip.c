/* Clips: an imported animation, sampled as frames for one asset. */

#include "clip.h"
#include "base/json_build.h"

#include "asset.h"
#include "import.h"
#include "model/reference_pose.h"
#include "model/unit_guess.h"
#include "source_stack.h"
#include "stored_clip.h"
#include "support/sized.h"

#include <sinew/math.h>
#include <sinew/stance.h>

#include <math.h>
#include <string.h>

static const double longest_duration = 1e9;

struct sinew_clip {
    sinew_animation animation; /* Its arena also holds the arrays below. */
    sinew_clip_reader *stored; /* What the animation samples, if it is from a character file. */
    double unit;
    uint32_t tick_rate;
    size_t bone_count;
    sinew_transform *pose; /* Parts that no track moves stay at rest. */
    sinew_bone *bones;     /* What each of the clip's bones is in the asset's input rig. */
    sinew_frame frame;
};

static bool same_vector(sinew_vec3 a, sinew_vec3 b)
{
    return sinew_vec3_length(sinew_vec3_sub(a, b)) <= 1e-5f * (1 + sinew_vec3_length(a));
}

/* To within what exporting the same skeleton twice can change. */
static bool same_rest(const sinew_transform *a, const sinew_transform *b)
{
    sinew_quat between = sinew_quat_mul(sinew_quat_inverse(a->rotation), b->rotation);
    return same_vector(a->translation, b->translation) && same_vector(a->scale, b->scale) &&
           sinew_quat_angle(between) <= 1e-4f;
}

/* Whether rig holds every bone of own, by the same name, under the same parent and at the same
 * rest. If so, bones says where. */
static bool find_skeleton(const sinew_rig *own, const sinew_rig *rig, sinew_bone *bones)
{
    for (size_t rank = 0; rank < sinew_rig_bone_count(own); rank++) {
        sinew_bone bone = sinew_rig_order(own)[rank], parent = sinew_rig_parent(own, bone);
        const char *name = sinew_rig_bone_name(own, bone);
        sinew_bone found = bones[bone] = sinew_rig_find(rig, name);
        if (found == SINEW_NO_BONE || strcmp(sinew_rig_bone_name(rig, found), name) != 0 ||
            sinew_rig_parent(rig, found) != (parent == SINEW_NO_BONE ? parent : bones[parent]) ||
            !same_rest(&sinew_rig_rest(own)[bone], &sinew_rig_rest(rig)[found])) {
            return false;
        }
    }
    return true;
}

static bool is_humanoid(const sinew_rig *rig)
{
    return sinew_rig_definition(rig)->humanoid_count > 0;
}

static bool takes_gaze(const sinew_asset *asset)
{
    for (size_t i = 0; i < asset->profile->modifier_count; i++) {
        if (strcmp(asset->profile->stack[i].type, "eye_gaze") == 0) {
            return true;
        }
    }
    return sinew_rig_find(asset->rig, "LeftEye") != SINEW_NO_BONE;
}

/* Even on its own skeleton, a clip may bring what the stack has yet to be told. */
static bool tells_more(const sinew_model *model, const sinew_asset *asset)
{
    return (model->gaze_bone && takes_gaze(asset)) ||
           (asset->input_rig != asset->rig && sinew_rest_faults(asset->input_rig) &&
            sinew_rig_bone_count(asset->input_rig) == model->bone_count);
}

static void become_source(sinew_reader *reader, sinew_clip *clip, sinew_model *model,
                          sinew_asset *asset)
{
    const char *clip_path = reader->path;
    bool aligns =
        is_humanoid(model->rig) && is_humanoid(asset->rig) && sinew_asset_aligns_rests(asset);
    if (aligns) {
        sinew_find_reference_pose(reader, model, asset->rig, clip->pose);
    } else if (!is_humanoid(model->rig)) {
        sinew_reader_warn(reader,
                          "the clip has no humanoid map, so bones are matched by name alone");
    }
    reader->path = sinew_asset_path(asset);
    if (aligns && sinew_reader_ok(reader)) {
        sinew_warn_of_rest(reader, asset->rig, model->rig, "character");
    } else if (is_humanoid(model->rig) && !is_humanoid(asset->rig)) {
        sinew_reader_warn(reader,
                          "the character has no humanoid map, so bones are matched by name alone");
    }
    reader->path = clip_path;
    clip->bones = NULL;
    if (sinew_reader_ok(reader)) {
        sinew_asset_set_source(reader, asset, model);
    }
}

static void fit(sinew_reader *reader, sinew_clip *clip, sinew_model *model, sinew_asset *asset)
{
    if (model->animation.duration > longest_duration) {
        sinew_reader_fail(reader, SINEW_LIMIT, NULL, "the clip lasts %g s, over the limit of %g",
                          model->animation.duration, longest_duration);
    }
    size_t count = model->bone_count;
    clip->pose = sinew_animation_allocate(reader, &model->animation, count + 1, sizeof *clip->pose);
    clip->bones = sinew_animation_allocate(reader, &model->animation, count, sizeof *clip->bones);
    if (!clip->pose || !clip->bones) {
        return;
    }
    memcpy(clip->pose, sinew_rig_rest(model->rig), count * sizeof *clip->pose);
    if (!find_skeleton(model->rig, asset->input_rig, clip->bones)) {
        become_source(reader, clip, model, asset);
    } else if (tells_more(model, asset)) {
        /* The asset's map may have been corrected by hand. */
        sinew_model_remake_rig(reader, model, asset->input_rig);
        if (sinew_reader_ok(reader)) {
            become_source(reader, clip, model, asset);
        }
    }
    clip->animation = model->animation;
    model->animation = (sinew_animation){0};
    clip->unit = model->unit;
    clip->tick_rate = asset->tick_rate;
    clip->bone_count = model->bone_count;
}

static void read_file(sinew_reader *reader, sinew_clip *clip, sinew_model *model, bool takes_stored)
{
    if (!takes_stored) {
        sinew_import(reader, model);
        return;
    }
    json_t *character = sinew_import_or_parse(reader, model);
    clip->stored = character ? sinew_import_stored_clip(reader, model) : NULL;
    json_decref(character);
}

/* A character file is in metres, whatever unit the model that it was made from has. */
static void read_in_unit_of(sinew_reader *reader, sinew_model *model, const sinew_rig *rig)
{
    double factor = sinew_unit_factor(model->rig, rig);
    if (factor == 1) {
        return;
    }
    sinew_model again = {sinew_round_digits(model->unit * factor, 5), true, model->animation_name};
    sinew_reader_warn(reader, "has the character's skeleton in a unit of %g m, and is read in that",
                      again.unit);
    sinew_warning_handler *warn = reader->warn;
    sinew_model_free(model);
    *model = again;
    reader->warn = NULL;
    sinew_import(reader, model);
    reader->warn = warn;
}

sinew_status sinew_clip_open(const char *path, sinew_asset *asset,
                             const sinew_clip_options *options, const sinew_file_source *outer,
                             sinew_clip **clip, sinew_error *error)
{
    *clip = NULL;
    sinew_clip_options chosen = {0};
    sinew_status status = options ? SINEW_READ_SIZED(&chosen, options, 0, error) : SINEW_OK;
    if (status != SINEW_OK) {
        return status;
    }
    bool takes_stored = !outer;
    sinew_arena scratch = {0};
    sinew_reader reader = {
        path, 0, &scratch, NULL, chosen.context, outer ? *outer : SINEW_FILE_SOURCE(path, chosen)};
    /* The asset's own file has given its warnings already, but for those about an animation. */
    double known_unit = sinew_asset_unit_of(&reader, asset);
    reader.warn = known_unit != 0 ? NULL : chosen.warn;
    sinew_model model = {chosen.unit != 0 ? chosen.unit : known_unit, true, chosen.animation,
                         chosen.warn};
    sinew_clip *loaded =
        sinew_reader_check_allocation(&reader, sinew_allocate(NULL, 1, sizeof *loaded));
    if (loaded) {
        read_file(&reader, loaded, &model, takes_stored);
    }
    if (loaded && sinew_reader_ok(&reader) && !loaded->stored && chosen.unit == 0 &&
        known_unit == 0) {
        read_in_unit_of(&reader, &model, asset->input_rig);
    }
    if (loaded && sinew_reader_ok(&reader)) {
        if (!takes_stored && !chosen.animation && model.animation_count > 1) {
            sinew_reader_warn(&reader,
                              "has %zu animations, and the first, \"%s\", is taken; "
                              "give the clip an \"animation\" to choose",
                              model.animation_count, model.animations[0].name);
        }
        fit(&reader, loaded, &model, asset);
    }
    sinew_model_free(&model);
    sinew_arena_free(&scratch);
    if (sinew_reader_ok(&reader)) {
        *clip = loaded;
    } else {
        sinew_clip_destroy(loaded);
    }
    return sinew_reader_finish(&reader, error);
}

sinew_status sinew_clip_load(const char *path, sinew_asset *asset,
                             const sinew_clip_options *options, sinew_clip **clip,
                             sinew_error *error)
{
    return sinew_clip_open(path, asset, options, NULL, clip, error);
}

void sinew_clip_destroy(sinew_clip *clip)
{
    if (clip) {
        sinew_clip_reader_destroy(clip->stored);
        sinew_arena_free(&clip->animation.arena);
        sinew_release(NULL, clip, 1, sizeof *clip);
    }
}

double sinew_clip_duration(const sinew_clip *clip)
{
    return clip->animation.duration;
}

int64_t sinew_clip_last_tick(const sinew_clip *clip)
{
    /* A microsecond, as for any frame, and what a glTF time loses by being a float. */
    double duration = clip->animation.duration;
    return (int64_t)((duration + 1e-6 + duration * 0x1p-24) * clip->tick_rate);
}

sinew_frame *sinew_clip_frame_at(sinew_clip *clip, double time)
{
    sinew_animation_sample(&clip->animation, time, clip->unit, clip->pose);
    clip->frame = (sinew_frame){.size = sizeof(sinew_frame),
                                .by_tick = true,
                                .time = time,
                                .transforms = {clip->pose, clip->bone_count, clip->bones}};
    return &clip->frame;
}

const sinew_frame *sinew_clip_frame(sinew_clip *clip, int64_t tick)
{
    sinew_frame *frame = sinew_clip_frame_at(clip, (double)tick / clip->tick_rate);
    frame->tick = tick;
    return frame;
}

void sinew_clip_mark_moved(sinew_clip *clip, double time, const sinew_rig *input_rig, bool *moved)
{
    sinew_clip_frame_at(clip, time);
    for (size_t i = 0; i < clip->bone_count; i++) {
        sinew_bone bone = clip->bones ? clip->bones[i] : (sinew_bone)i;
        moved[bone] |= !same_rest(&clip->pose[i], &sinew_rig_rest(input_rig)[bone]);
    }
}

static bool falls_on_keys(const sinew_animation *animation, double rate)
{
    for (size_t i = 0; i < animation->track_count; i++) {
        const sinew_animation_track *track = &animation->tracks[i];
        for (size_t key = 0; track->times && key < track->key_count; key++) {
            double place = (double)track->times[key] * rate;
            if (fabs(place - round(place)) > 0.02) {
                return false;
            }
        }
    }
    return true;
}

double sinew_clip_sample_rate(const sinew_clip *clip)
{
    static const double usual_rates[] = {120, 100, 144, 180};
    const double most = 240, interval = clip->animation.interval;
    if (interval >= 1 / most - 1e-5) {
        return ceil(interval * 100) / interval;
    }
    for (size_t i = 0; interval == 0 && i < SINEW_COUNT(usual_rates); i++) {
        if (falls_on_keys(&clip->animation, usual_rates[i])) {
            return usual_rates[i];
        }
    }
    return most;
}
