/* Finds a small clip that keeps every joint within a tolerance. Each track gets the narrowest keys
 * that its leverage allows. Then ever closer keys are tried, until the real sampler passes. */

#include "base/check.h"
#include "clip/clip.h"
#include "clip/root_motion.h"
#include "math/float_mode.h"
#include "rig/rig.h"
#include "support/crc32.h"
#include "support/sized.h"

#include <string.h>

#define USUAL_TOLERANCE 0.0015f
#define FLESH 0.1f /* Metres round each joint that are held to the tolerance too. */

enum { WIDEST_STRIDE = 24, REFINEMENTS = 4 };

typedef struct track {
    bool is_stored; /* If not, it stays at rest. */
    sinew_key_type type;
    float center[4], step;
    float spread[4]; /* Half the range of each component. */
    float lever;     /* The metres that a joint moves for each unit of error. */
} track;

typedef struct encoder {
    sinew_clip_source source;
    sinew_arena arena;
    sinew_error *error;
    sinew_transform *poses; /* Without root motion, and with rotations that never change sign. */
    sinew_root_key *roots;  /* NULL without root motion. */
    track (*tracks)[SINEW_TRACK_PARTS];
    sinew_transform *sampled;
    sinew_affine *wanted, *got;

    uint8_t *bytes; /* It only counts while this is NULL. */
    size_t size;
} encoder;

static const float *value_at(const encoder *e, size_t pose, sinew_bone bone, sinew_track_part part)
{
    return (const float *)&e->poses[pose * e->source.rig->count] + sinew_part_offset(bone, part);
}

/* ---- Taking the poses in ---- */

static sinew_status check_source(sinew_clip_source *source, sinew_error *error)
{
    if (!source->rig || !source->poses || source->pose_count == 0) {
        return sinew_fail(error, SINEW_INVALID, source->rig ? "poses" : "rig", "is required");
    }
    sinew_status status = sinew_check_range(source->rate, 1e-3, 1e4, "rate", error);
    if (status != SINEW_OK) {
        return status;
    }
    double whole = (double)(source->pose_count - 1) / source->rate;
    source->duration = source->duration == 0 ? whole : source->duration;
    source->tolerance = source->tolerance == 0 ? USUAL_TOLERANCE : source->tolerance;
    if (whole > SINEW_MAX_CLIP_SECONDS) {
        return sinew_fail(error, SINEW_LIMIT, "poses", "last %g s, over the limit of %d", whole,
                          SINEW_MAX_CLIP_SECONDS);
    }
    double earliest = whole > 0 ? whole - 1 / source->rate : 0;
    status = sinew_check_range(source->duration, earliest, whole + 1e-4, "duration", error);
    return status == SINEW_OK
               ? sinew_check_range((double)source->tolerance, 1e-5, 1, "tolerance", error)
               : status;
}

static sinew_status copy_poses(encoder *e)
{
    const sinew_clip_source *source = &e->source;
    size_t bones = source->rig->count;
    for (size_t i = 0; i < source->pose_count * bones; i++) {
        sinew_status status = sinew_check_transform(&source->poses[i], e->error);
        if (status != SINEW_OK) {
            return sinew_fail_within(e->error, status, "poses.%zu.%s", i / bones,
                                     sinew_rig_bone_name(source->rig, (sinew_bone)(i % bones)));
        }
        e->poses[i] = source->poses[i];
        e->poses[i].rotation = sinew_normalised(e->poses[i].rotation);
    }
    if (e->roots) {
        sinew_root_motion_extract(source->rig, e->poses, source->pose_count, e->got, e->roots);
    }
    for (size_t i = 0; i < source->pose_count * bones; i++) {
        sinew_quat *q = &e->poses[i].rotation;
        if (sinew_quat_dot(*q, (i < bones ? source->rig->rest[i] : e->poses[i - bones]).rotation) <
            0) {
            *q = (sinew_quat){-q->x, -q->y, -q->z, -q->w};
        }
    }
    return SINEW_OK;
}

/* ---- Choosing each track's keys ---- */

static void measure_range(const encoder *e, sinew_bone bone, sinew_track_part part)
{
    track *t = &e->tracks[bone][part];
    for (size_t c = 0; c < sinew_part_components(part); c++) {
        float low = value_at(e, 0, bone, part)[c], high = low;
        for (size_t i = 1; i < e->source.pose_count; i++) {
            low = sinew_min(low, value_at(e, i, bone, part)[c]);
            high = sinew_max(high, value_at(e, i, bone, part)[c]);
        }
        t->spread[c] = (high - low) / 2;
        t->center[c] = low + t->spread[c];
    }
}

/* Children come first, and hand their reach up the chain. */
static void measure_tracks(const encoder *e)
{
    const sinew_rig *rig = e->source.rig;
    for (size_t rank = rig->count; rank-- > 0;) {
        sinew_bone bone = rig->order[rank], parent = rig->links[bone].parent;
        track *tracks = e->tracks[bone];
        float reach = sinew_max(tracks[SINEW_TRACK_SCALE].lever, FLESH);
        tracks[SINEW_TRACK_SCALE].lever = reach;
        tracks[SINEW_TRACK_ROTATION].lever = 2 * reach;
        tracks[SINEW_TRACK_TRANSLATION].lever = 1;
        if (parent != SINEW_NO_BONE) {
            const sinew_affine *above = &rig->rest_in_skeleton[parent];
            float *farthest = &e->tracks[parent][SINEW_TRACK_SCALE].lever;
            sinew_vec3 way = sinew_vec3_sub(rig->rest_in_skeleton[bone].origin, above->origin);
            *farthest = sinew_max(*farthest, reach + sinew_vec3_length(way));
            tracks[SINEW_TRACK_TRANSLATION].lever = sinew_vec3_length(above->x);
        }
        for (sinew_track_part part = 0; part < SINEW_TRACK_PARTS; part++) {
            measure_range(e, bone, part);
        }
    }
}

/* allowed is the metres that this one track may move a joint by. */
static void choose_keys(track *t, const float *rest, size_t components, float allowed)
{
    float widest = 0, from_rest = 0;
    for (size_t c = 0; c < components; c++) {
        widest = sinew_max(widest, t->spread[c]);
        from_rest = sinew_max(from_rest, fabsf(t->center[c] - rest[c]));
    }
    float swing = widest * t->lever;
    t->type = swing <= allowed / 2           ? SINEW_KEYS_NONE
              : swing <= allowed * INT8_MAX  ? SINEW_KEYS_INT8
              : swing <= allowed * INT16_MAX ? SINEW_KEYS_INT16
                                             : SINEW_KEYS_FLOAT;
    t->step = t->type == SINEW_KEYS_INT8    ? widest / INT8_MAX
              : t->type == SINEW_KEYS_INT16 ? widest / INT16_MAX
                                            : 1;
    t->is_stored = t->type != SINEW_KEYS_NONE || from_rest * t->lever > allowed / 8;
}

static void choose_all_keys(const encoder *e, float allowed)
{
    const sinew_rig *rig = e->source.rig;
    for (sinew_bone bone = 0; (size_t)bone < rig->count; bone++) {
        for (sinew_track_part part = 0; part < SINEW_TRACK_PARTS; part++) {
            choose_keys(&e->tracks[bone][part],
                        (const float *)rig->rest + sinew_part_offset(bone, part),
                        sinew_part_components(part), allowed);
        }
    }
}

/* ---- Writing ---- */

static void put(encoder *e, const void *bytes, size_t size)
{
    if (e->bytes) {
        memcpy(e->bytes + e->size, bytes, size);
    }
    e->size += size;
}

static bool is_named(const encoder *e, sinew_bone bone)
{
    const track *tracks = e->tracks[bone];
    return tracks[0].is_stored || tracks[1].is_stored || tracks[2].is_stored;
}

static size_t pose_of_key(const encoder *e, size_t key, size_t stride)
{
    return key * stride < e->source.pose_count ? key * stride : e->source.pose_count - 1;
}

static void put_key(encoder *e, const track *t, float value, size_t component)
{
    float steps = (value - t->center[component]) / t->step;
    if (t->type == SINEW_KEYS_FLOAT) {
        put(e, &steps, sizeof steps);
        return;
    }
    float most = t->type == SINEW_KEYS_INT8 ? INT8_MAX : INT16_MAX;
    int16_t whole = (int16_t)sinew_clamp(steps + (steps < 0 ? -0.5f : 0.5f), -most, most);
    put(e, &whole, sinew_key_size(t->type));
}

/* Returns how many tracks it has. */
static uint16_t put_set(encoder *e, sinew_track_part part, sinew_key_type type, size_t key_count,
                        size_t stride)
{
    int16_t bones[SINEW_MAX_BONES];
    uint16_t count = 0, name = 0;
    for (sinew_bone bone = 0; (size_t)bone < e->source.rig->count; bone++) {
        if (e->tracks[bone][part].is_stored && e->tracks[bone][part].type == type) {
            bones[count++] = (int16_t)bone;
            put(e, &name, sizeof name);
        }
        name += is_named(e, bone);
    }
    size_t components = sinew_part_components(part);
    for (size_t c = 0; c < components; c++) {
        for (size_t i = 0; i < count; i++) {
            put(e, &e->tracks[bones[i]][part].center[c], sizeof(float));
        }
    }
    for (size_t i = 0; type != SINEW_KEYS_NONE && i < count; i++) {
        put(e, &e->tracks[bones[i]][part].step, sizeof(float));
    }
    for (size_t row = 0; type != SINEW_KEYS_NONE && row < key_count * components; row++) {
        size_t pose = pose_of_key(e, row / components, stride), c = row % components;
        for (size_t i = 0; i < count; i++) {
            put_key(e, &e->tracks[bones[i]][part], value_at(e, pose, bones[i], part)[c], c);
        }
    }
    return count;
}

static void put_clip(encoder *e, size_t stride)
{
    const sinew_clip_source *source = &e->source;
    size_t spans = (source->pose_count + stride - 2) / stride;
    sinew_clip_header header = {SINEW_CLIP_MAGIC,
                                SINEW_CLIP_VERSION,
                                source->duration,
                                source->rate / (double)stride,
                                (uint32_t)(spans > 0 ? spans : 1) + 1,
                                .has_root_motion = e->roots != NULL};
    e->size = sizeof header;
    for (sinew_bone bone = 0; (size_t)bone < source->rig->count; bone++) {
        if (is_named(e, bone)) {
            const char *name = sinew_rig_bone_name(source->rig, bone);
            put(e, name, strlen(name) + 1);
            header.bone_count++;
        }
    }
    for (size_t key = 0; e->roots && key < header.key_count; key++) {
        put(e, &e->roots[pose_of_key(e, key, stride)], sizeof *e->roots);
    }
    for (sinew_track_part part = 0; part < SINEW_TRACK_PARTS; part++) {
        for (sinew_key_type type = 0; type < SINEW_KEY_TYPES; type++) {
            header.track_counts[part][type] = put_set(e, part, type, header.key_count, stride);
        }
    }
    uint32_t checksum = 0;
    if (e->bytes) {
        memcpy(e->bytes, &header, sizeof header);
        checksum = sinew_crc32(0, e->bytes, e->size);
    }
    put(e, &checksum, sizeof checksum);
}

static sinew_status write_clip(encoder *e, size_t stride, sinew_clip_data **data)
{
    e->bytes = NULL;
    put_clip(e, stride);
    if (e->size > SINEW_MAX_CLIP_BYTES) {
        return sinew_fail(e->error, SINEW_LIMIT, NULL,
                          "the clip would take %zu bytes or more, over the limit of %d", e->size,
                          SINEW_MAX_CLIP_BYTES);
    }
    *data = sinew_allocate(NULL, 1, sizeof **data + e->size);
    if (!*data) {
        return sinew_out_of_memory(e->error);
    }
    e->bytes = (uint8_t *)(*data + 1);
    put_clip(e, stride);
    **data = (sinew_clip_data){e->bytes, e->size};
    return SINEW_OK;
}

/* ---- Checking ---- */

static bool is_near(sinew_vec3 a, sinew_vec3 b, float distance)
{
    sinew_vec3 way = sinew_vec3_sub(a, b);
    return sinew_vec3_dot(way, way) <= distance * distance;
}

static bool frames_agree(const sinew_affine *a, const sinew_affine *b, float tolerance)
{
    float slant = tolerance / FLESH * sinew_vec3_length(a->x);
    return is_near(a->origin, b->origin, tolerance) && is_near(a->x, b->x, slant) &&
           is_near(a->y, b->y, slant);
}

static bool pose_agrees(const encoder *e, sinew_clip_reader *reader, size_t pose)
{
    const sinew_clip_source *source = &e->source;
    sinew_transform root;
    sinew_clip_reader_sample(reader, (double)pose / source->rate, e->sampled, &root);
    sinew_rig_to_skeleton(source->rig, e->sampled, e->got);
    sinew_rig_to_skeleton(source->rig, &e->poses[pose * source->rig->count], e->wanted);
    bool agrees = true;
    if (e->roots) {
        sinew_root_key key = e->roots[pose];
        sinew_affine got = sinew_affine_from(&root);
        sinew_affine wanted = sinew_affine_from(&(sinew_transform){
            {key.x, 0, key.z}, sinew_quat_about(sinew_axis(1), key.turn), {1, 1, 1}});
        agrees = frames_agree(&wanted, &got, source->tolerance);
    }
    for (size_t bone = 0; agrees && bone < source->rig->count; bone++) {
        agrees = frames_agree(&e->wanted[bone], &e->got[bone], source->tolerance);
    }
    return agrees;
}

/* Leaves *data NULL if it strays too far. */
static sinew_status try_stride(encoder *e, size_t stride, bool is_last_try, sinew_clip_data **data)
{
    sinew_clip_reader *reader = NULL;
    sinew_status status = write_clip(e, stride, data);
    if (status == SINEW_OK) {
        sinew_clip_def def = {sizeof def, NULL, e->bytes, e->size};
        status = sinew_clip_reader_create(&def, e->source.rig, &reader, e->error);
    }
    bool agrees = status == SINEW_OK;
    for (size_t pose = 0; agrees && !is_last_try && pose < e->source.pose_count; pose++) {
        agrees = pose_agrees(e, reader, pose);
    }
    sinew_clip_reader_destroy(reader);
    if (!agrees) {
        sinew_clip_data_destroy(*data);
        *data = NULL;
    }
    return status;
}

static sinew_status search(encoder *e, sinew_clip_data **data)
{
    sinew_status status = SINEW_OK;
    float allowed = e->source.tolerance / 3;
    for (int round = 0; status == SINEW_OK && !*data && round < REFINEMENTS; round++) {
        /* Wider keys cost less than closer ones, but only the first two rounds are worth both. */
        choose_all_keys(e, allowed);
        size_t narrowest = round == 0 ? 2 : 1;
        for (size_t stride = round < 2 ? WIDEST_STRIDE : 1;
             status == SINEW_OK && !*data && stride >= narrowest; stride--) {
            status = try_stride(e, stride, false, data);
        }
        allowed /= 4;
    }
    if (status == SINEW_OK && !*data) {
        choose_all_keys(e, 0); /* Floats at every pose, which nothing can better. */
        status = try_stride(e, 1, true, data);
    }
    return status;
}

static sinew_status encode(encoder *e, sinew_clip_data **data)
{
    size_t bones = e->source.rig->count, count = e->source.pose_count;
    e->poses = sinew_arena_allocate(&e->arena, count, bones * sizeof *e->poses);
    e->tracks = sinew_arena_allocate(&e->arena, bones, sizeof *e->tracks);
    e->sampled = sinew_arena_allocate(&e->arena, bones, sizeof *e->sampled);
    e->wanted = sinew_arena_allocate(&e->arena, bones, sizeof *e->wanted);
    e->got = sinew_arena_allocate(&e->arena, bones, sizeof *e->got);
    if (e->source.root_motion) {
        e->roots = sinew_arena_allocate(&e->arena, count, sizeof *e->roots);
    }
    if (!e->poses || !e->tracks || !e->sampled || !e->wanted || !e->got ||
        (e->source.root_motion && !e->roots)) {
        return sinew_out_of_memory(e->error);
    }
    sinew_status status = copy_poses(e);
    if (status != SINEW_OK) {
        return status;
    }
    measure_tracks(e);
    return search(e, data);
}

sinew_status sinew_clip_encode(const sinew_clip_source *source, sinew_clip_data **data,
                               sinew_error *error)
{
    *data = NULL;
    encoder e = {.error = error};
    sinew_float_mode host_mode = sinew_float_mode_enter();
    sinew_status status = SINEW_READ_SIZED(&e.source, source, 0, error);
    status = status == SINEW_OK ? check_source(&e.source, error) : status;
    status = status == SINEW_OK ? encode(&e, data) : status;
    sinew_float_mode_leave(host_mode);
    sinew_arena_free(&e.arena);
    return status;
}

void sinew_clip_data_destroy(sinew_clip_data *data)
{
    if (data) {
        sinew_release(NULL, data, 1, sizeof *data + data->size);
    }
}
