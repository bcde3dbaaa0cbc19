#include "clip/blend.h"

#include "base/check.h"
#include "rig/rig.h"

#include <string.h>

/* A channel is one part of one bone of the rig. */
typedef struct channel {
    bool varies;   /* Over time, or from clip to clip. */
    bool moves;    /* Over time. */
    bool is_held;  /* A rotation that only differs between clips. It no longer counts as varying. */
    bool is_keyed; /* By the clip that was last read. */
    uint16_t sum;
} channel;

typedef struct binder {
    const sinew_blend_def *def;
    sinew_blend *blend;
    sinew_arena *arena;
    channel (*channels)[SINEW_TRACK_PARTS];

    /* Of the clip that was last read. */
    sinew_bone *bones;
    sinew_transform *constants;
} binder;

static const sinew_sampler *sampler_for(sinew_simd simd)
{
    return SINEW_LANE_CHOICE(sinew_sampler, simd);
}

sinew_status sinew_clip_check_rig(const sinew_compiled_clip *clip, const sinew_rig *rig,
                                  sinew_error *error)
{
    for (size_t i = 0; i < clip->bone_count; i++) {
        if (sinew_rig_find(rig, clip->bone_names[i]) != SINEW_NO_BONE) {
            return SINEW_OK;
        }
    }
    return clip->bone_count == 0
               ? SINEW_OK
               : sinew_fail(error, SINEW_INVALID, NULL,
                            "the clip \"%s\" matches no bone of the rig; it moves \"%s\"",
                            clip->header.name, clip->bone_names[0]);
}

static void read_constant(const sinew_track_set *set, size_t track, sinew_transform *pose,
                          sinew_bone bone)
{
    float *value = (float *)pose + sinew_part_offset(bone, set->part);
    for (size_t c = 0; c < sinew_part_components(set->part); c++) {
        memcpy(&value[c], set->centers + (c * set->count + track) * sizeof(float), sizeof(float));
    }
    pose[bone].rotation = sinew_normalised(pose[bone].rotation);
}

/* Finds a clip's bones and its constants, and notes the channels that it keys. */
static void read_clip(binder *b, const sinew_compiled_clip *clip)
{
    const sinew_rig *rig = b->def->rig;
    sinew_bone top = b->def->top;
    for (size_t i = 0; i < clip->bone_count; i++) {
        sinew_bone bone = sinew_rig_find(rig, clip->bone_names[i]);
        bool is_masked =
            bone != SINEW_NO_BONE && top != SINEW_NO_BONE && !sinew_rig_descends(rig, bone, top);
        b->bones[i] = is_masked ? SINEW_NO_BONE : bone;
    }
    memcpy(b->constants, rig->rest, rig->count * sizeof *b->constants);
    for (const sinew_track_set *set = clip->sets; set < clip->sets + clip->set_count; set++) {
        for (size_t i = 0; i < set->count; i++) {
            sinew_bone bone = b->bones[sinew_track_bone(set, i)];
            if (bone != SINEW_NO_BONE && set->type == SINEW_KEYS_NONE) {
                read_constant(set, i, b->constants, bone);
            } else if (bone != SINEW_NO_BONE) {
                b->channels[bone][set->part].varies = b->channels[bone][set->part].moves = true;
            }
        }
    }
}

static void find_varying_channels(binder *b)
{
    sinew_blend *blend = b->blend;
    for (size_t i = 0; i < blend->clip_count; i++) {
        read_clip(b, b->def->clips[i]);
        if (i == 0) {
            memcpy(blend->constants, b->constants, blend->bone_count * sizeof *b->constants);
        }
        for (sinew_bone bone = 0; (size_t)bone < blend->bone_count; bone++) {
            for (sinew_track_part part = 0; part < SINEW_TRACK_PARTS; part++) {
                size_t offset = sinew_part_offset(bone, part);
                b->channels[bone][part].varies |=
                    memcmp((char *)b->constants + offset * sizeof(float),
                           (char *)blend->constants + offset * sizeof(float),
                           sinew_part_components(part) * sizeof(float)) != 0;
            }
        }
    }
}

static bool set_aside_held_rotations(binder *b)
{
    sinew_blend *blend = b->blend;
    for (size_t bone = 0; bone < blend->bone_count; bone++) {
        channel *rotation = &b->channels[bone][SINEW_TRACK_ROTATION];
        rotation->is_held = rotation->varies && !rotation->moves;
        rotation->varies = rotation->moves;
        blend->held_count += rotation->is_held;
    }
    size_t floats = 4 * blend->held_count * blend->clip_count + SINEW_MOST_TRACK_LANES;
    blend->held_rows = sinew_arena_allocate(b->arena, floats, sizeof *blend->held_rows);
    blend->held_offsets =
        sinew_arena_allocate(b->arena, blend->held_count, sizeof *blend->held_offsets);
    return blend->held_rows && blend->held_offsets;
}

static void fill_held_rows(const binder *b, size_t clip)
{
    const sinew_blend *blend = b->blend;
    float *rows = blend->held_rows + 4 * blend->held_count * clip;
    size_t track = 0;
    for (sinew_bone bone = 0; (size_t)bone < blend->bone_count; bone++) {
        if (b->channels[bone][SINEW_TRACK_ROTATION].is_held) {
            size_t offset = sinew_part_offset(bone, SINEW_TRACK_ROTATION);
            for (size_t c = 0; c < 4; c++) {
                rows[c * blend->held_count + track] = ((const float *)b->constants)[offset + c];
            }
            blend->held_offsets[track++] = (uint32_t)offset;
        }
    }
}

static bool number_sums(binder *b)
{
    sinew_blend *blend = b->blend;
    size_t count = 0;
    for (size_t bone = 0; bone < blend->bone_count; bone++) {
        for (sinew_track_part part = 0; part < SINEW_TRACK_PARTS; part++) {
            count += b->channels[bone][part].varies;
        }
        blend->rotation_count += b->channels[bone][SINEW_TRACK_ROTATION].varies;
    }
    blend->offsets = sinew_arena_allocate(b->arena, count, sizeof *blend->offsets);
    for (sinew_track_part part = 0; blend->offsets && part < SINEW_TRACK_PARTS; part++) {
        for (sinew_bone bone = 0; (size_t)bone < blend->bone_count; bone++) {
            if (b->channels[bone][part].varies) {
                b->channels[bone][part].sum = (uint16_t)blend->sum_count;
                blend->offsets[blend->sum_count++] = (uint32_t)sinew_part_offset(bone, part);
            }
        }
    }
    return blend->offsets != NULL;
}

/* Adds a set whose tracks all go to the spare sum, for the caller to point elsewhere. */
static uint16_t *add_set(binder *b, sinew_bound_clip *bound, sinew_track_set set)
{
    size_t padded = sinew_align(set.count, SINEW_MOST_TRACK_LANES);
    uint16_t *sums = sinew_arena_allocate(b->arena, padded, sizeof *sums);
    for (size_t i = 0; sums && i < padded; i++) {
        sums[i] = (uint16_t)b->blend->sum_count;
    }
    bound->sets[bound->set_count++] = (sinew_bound_tracks){set, sums};
    return sums;
}

/* Only the first track of a channel counts, since two lanes must never share a sum. */
static bool bind_keyed(binder *b, sinew_bound_clip *bound, const sinew_track_set *set)
{
    /* A copy with zeros after it, since keys that are read as floats may be slow denormals. */
    size_t centers = sinew_part_components(set->part) * set->count * sizeof(float);
    size_t size = centers + set->count * sizeof(float);
    uint8_t *copy = sinew_arena_allocate(b->arena, size + SINEW_ROW_SLACK, 1);
    if (!copy) {
        return false;
    }
    sinew_track_set padded = *set;
    padded.centers = memcpy(copy, set->centers, size);
    padded.steps = copy + centers;
    uint16_t *sums = add_set(b, bound, padded);
    bool is_used = false;
    for (size_t i = 0; sums && i < set->count; i++) {
        sinew_bone bone = b->bones[sinew_track_bone(set, i)];
        if (bone != SINEW_NO_BONE && !b->channels[bone][set->part].is_keyed) {
            b->channels[bone][set->part].is_keyed = true;
            sums[i] = b->channels[bone][set->part].sum;
            is_used = true;
        }
    }
    bound->set_count -= !is_used;
    return sums != NULL;
}

static bool bind_constants(binder *b, sinew_bound_clip *bound, sinew_track_part part)
{
    sinew_track_set set = {part, SINEW_KEYS_NONE};
    for (size_t bone = 0; bone < b->blend->bone_count; bone++) {
        set.count += b->channels[bone][part].varies && !b->channels[bone][part].is_keyed;
    }
    size_t components = sinew_part_components(part), track = 0;
    float *centers = NULL;
    uint16_t *sums = NULL;
    if (set.count > 0) {
        centers = sinew_arena_allocate(b->arena, components * set.count + SINEW_MOST_TRACK_LANES,
                                       sizeof *centers);
        set.centers = (const uint8_t *)centers;
        sums = centers ? add_set(b, bound, set) : NULL;
    }
    for (sinew_bone bone = 0; (size_t)bone < b->blend->bone_count; bone++) {
        channel *each = &b->channels[bone][part];
        if (sums && each->varies && !each->is_keyed) {
            const float *value = (float *)b->constants + sinew_part_offset(bone, part);
            for (size_t c = 0; c < components; c++) {
                centers[c * set.count + track] = value[c];
            }
            sums[track++] = each->sum;
        }
        each->is_keyed = false;
    }
    return track == set.count;
}

static bool bind_clip(binder *b, sinew_bound_clip *bound, const sinew_compiled_clip *clip)
{
    read_clip(b, clip);
    bound->clip = clip;
    bound->sets =
        sinew_arena_allocate(b->arena, clip->set_count + SINEW_TRACK_PARTS, sizeof *bound->sets);
    bool is_bound = bound->sets != NULL;
    for (size_t i = 0; is_bound && i < clip->set_count; i++) {
        is_bound = clip->sets[i].type == SINEW_KEYS_NONE || bind_keyed(b, bound, &clip->sets[i]);
    }
    for (sinew_track_part part = 0; is_bound && part < SINEW_TRACK_PARTS; part++) {
        is_bound = bind_constants(b, bound, part);
    }
    return is_bound;
}

bool sinew_blend_build(sinew_blend *blend, sinew_arena *arena, const sinew_blend_def *def)
{
    size_t bones = def->rig->count, most_names = 0;
    for (size_t i = 0; i < def->clip_count; i++) {
        most_names =
            def->clips[i]->bone_count > most_names ? def->clips[i]->bone_count : most_names;
    }
    *blend = (sinew_blend){
        .sampler = sampler_for(def->simd),
        .clips = sinew_arena_allocate(arena, def->clip_count, sizeof *blend->clips),
        .clip_count = def->clip_count,
        .constants = sinew_arena_allocate(arena, bones, sizeof *blend->constants),
        .bone_count = bones,
    };
    sinew_arena scratch = {.allocator = arena->allocator};
    binder b = {def, blend, arena};
    b.channels = sinew_arena_allocate(&scratch, bones, sizeof *b.channels);
    b.bones = sinew_arena_allocate(&scratch, most_names, sizeof *b.bones);
    b.constants = sinew_arena_allocate(&scratch, bones, sizeof *b.constants);
    bool is_built = blend->clips && blend->constants && b.channels && b.bones && b.constants;
    if (is_built) {
        find_varying_channels(&b);
        is_built = set_aside_held_rotations(&b) && number_sums(&b);
    }
    for (size_t i = 0; is_built && i < def->clip_count; i++) {
        is_built = bind_clip(&b, &blend->clips[i], def->clips[i]);
        fill_held_rows(&b, i);
    }
    sinew_arena_free(&scratch);
    return is_built;
}

void sinew_blend_sample(const sinew_blend *blend, const float *weights, double phase,
                        sinew_track_sum *scratch, sinew_transform *pose)
{
    memset(scratch, 0, sinew_blend_scratch_count(blend) * sizeof *scratch);
    memcpy(pose, blend->constants, blend->bone_count * sizeof *pose);
    for (size_t i = 0; i < blend->clip_count; i++) {
        const sinew_bound_clip *bound = &blend->clips[i];
        if (weights[i] > 0) {
            sinew_key_span span = sinew_clip_span(bound->clip, phase);
            blend->sampler->add(bound->sets, bound->set_count, span.key, span.share, weights[i],
                                scratch);
        }
    }
    blend->sampler->write_rotations(scratch, blend->offsets, blend->rotation_count, (float *)pose);
    blend->sampler->write_held_rotations(blend->held_rows, weights, blend->clip_count,
                                         blend->held_offsets, blend->held_count, (float *)pose);
    for (size_t i = blend->rotation_count; i < blend->sum_count; i++) {
        memcpy((float *)pose + blend->offsets[i], &scratch[i], sizeof(sinew_vec3));
    }
}
