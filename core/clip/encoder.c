/* Finds a small clip that keeps every joint within a tolerance. Each track gets the narrowest keys
 * that its leverage allows, and only those poses become keys that interpolation could not stand in
 * for. The real sampler then checks the result, and if that fails both are done more finely. */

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

enum { LONGEST_SPAN = 24 /* Poses from key to key. */, REFINEMENTS = 4 };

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
    int32_t *key_poses;
    size_t key_count;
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
    sinew_status status = sinew_check_range(source->rate, 1e-3, SINEW_MAX_POSE_RATE, "rate", error);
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
    if (e->roots && !sinew_root_motion_extract(source, &e->arena, e->poses, e->roots)) {
        return sinew_out_of_memory(e->error);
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

/* A clip of one pose has that twice. */
static size_t pose_of_key(const encoder *e, size_t key)
{
    return e->source.pose_count > 1 ? (size_t)e->key_poses[key] : 0;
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
static uint16_t put_set(encoder *e, sinew_track_part part, sinew_key_type type)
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
    for (size_t row = 0; type != SINEW_KEYS_NONE && row < e->key_count * components; row++) {
        size_t pose = pose_of_key(e, row / components), c = row % components;
        for (size_t i = 0; i < count; i++) {
            put_key(e, &e->tracks[bones[i]][part], value_at(e, pose, bones[i], part)[c], c);
        }
    }
    return count;
}

static void put_clip(encoder *e)
{
    const sinew_clip_source *source = &e->source;

    sinew_clip_header header = {SINEW_CLIP_MAGIC,       SINEW_CLIP_VERSION,
                                source->duration,       source->rate,
                                (uint32_t)e->key_count, .has_root_motion = e->roots != NULL};
    e->size = sizeof header;
    put(e, e->key_poses, e->key_count * sizeof *e->key_poses);
    for (sinew_bone bone = 0; (size_t)bone < source->rig->count; bone++) {
        if (is_named(e, bone)) {
            const char *name = sinew_rig_bone_name(source->rig, bone);
            put(e, name, strlen(name) + 1);
            header.bone_count++;
        }
    }
    for (size_t key = 0; e->roots && key < header.key_count; key++) {
        put(e, &e->roots[pose_of_key(e, key)], sizeof *e->roots);
    }
    for (sinew_track_part part = 0; part < SINEW_TRACK_PARTS; part++) {
        for (sinew_key_type type = 0; type < SINEW_KEY_TYPES; type++) {
            header.track_counts[part][type] = put_set(e, part, type);
        }
    }
    uint32_t checksum = 0;
    if (e->bytes) {
        memcpy(e->bytes, &header, sizeof header);
        checksum = sinew_crc32(0, e->bytes, e->size);
    }
    put(e, &checksum, sizeof checksum);
}

static sinew_status write_clip(encoder *e, sinew_clip_data **data)
{
    e->bytes = NULL;
    put_clip(e);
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
    put_clip(e);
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

static sinew_transform root_from(sinew_root_key key)
{
    return (sinew_transform){
        {key.x, 0, key.z}, sinew_quat_about(sinew_axis(1), key.turn), {1, 1, 1}};
}

/* Whether e->sampled, and that root, will do for a pose. */
static bool pose_agrees(const encoder *e, size_t pose, sinew_transform root, float tolerance)
{
    const sinew_rig *rig = e->source.rig;
    sinew_rig_to_skeleton(rig, e->sampled, e->got);
    sinew_rig_to_skeleton(rig, &e->poses[pose * rig->count], e->wanted);
    bool agrees = true;
    if (e->roots) {
        sinew_transform true_root = root_from(e->roots[pose]);
        sinew_affine got = sinew_affine_from(&root), wanted = sinew_affine_from(&true_root);
        agrees = frames_agree(&wanted, &got, tolerance);
    }
    for (size_t bone = 0; agrees && bone < rig->count; bone++) {
        agrees = frames_agree(&e->wanted[bone], &e->got[bone], tolerance);
    }
    return agrees;
}

/* ---- Picking the poses that become keys ---- */

static bool can_span(const encoder *e, size_t from, size_t to, float tolerance)
{
    const sinew_clip_source *source = &e->source;
    size_t bones = source->rig->count;
    double end = to + 1 == source->pose_count ? source->duration * source->rate : (double)to;
    sinew_transform root = SINEW_IDENTITY;
    bool agrees = true;
    for (size_t pose = to - 1; agrees && pose > from; pose--) {
        float share = (float)((double)(pose - from) / (end - (double)from));
        for (size_t bone = 0; agrees && bone < bones; bone++) {
            const sinew_transform *a = &e->poses[from * bones + bone],
                                  *b = &e->poses[to * bones + bone];
            /* The sampler follows an arc closely for a quarter turn. */
            agrees = sinew_quat_dot(a->rotation, b->rotation) > 0.7f;
            e->sampled[bone] = sinew_transform_mix(a, b, share);
        }
        if (e->roots) {
            sinew_transform a = root_from(e->roots[from]), b = root_from(e->roots[to]);
            root = sinew_transform_mix(&a, &b, share);
        }
        agrees = agrees && pose_agrees(e, pose, root, tolerance);
    }
    return agrees;
}

static void pick_keys(encoder *e, float tolerance)
{
    e->key_count = 1;
    size_t key = 0;
    do {
        size_t next = key + 1;
        while (tolerance > 0 && next + 1 < e->source.pose_count && next - key < LONGEST_SPAN &&
               can_span(e, key, next + 1, tolerance)) {
            next++;
        }
        e->key_poses[e->key_count++] = (int32_t)next;
        key = next;
    } while (key + 1 < e->source.pose_count);
}

/* ---- The whole ---- */

/* Takes the clip back if it strays too far. */
static sinew_status check_clip(const encoder *e, sinew_clip_data **data)
{
    const sinew_clip_source *source = &e->source;
    sinew_clip_def def = {sizeof def, NULL, e->bytes, e->size};
    sinew_clip_reader *reader;
    sinew_status status = sinew_clip_reader_create(&def, source->rig, &reader, e->error);
    bool agrees = status == SINEW_OK;
    for (size_t pose = 0; agrees && pose < source->pose_count; pose++) {
        sinew_transform root;
        sinew_clip_reader_sample(reader, (double)pose / source->rate, e->sampled, &root);
        agrees = pose_agrees(e, pose, root, source->tolerance);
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
    float for_rounding = e->source.tolerance / 3, for_spans = 0.85f * e->source.tolerance;
    for (int round = 0; status == SINEW_OK && !*data && round <= REFINEMENTS; round++) {
        /* The last has floats at every pose, which nothing can better. */
        bool is_last = round == REFINEMENTS;
        choose_all_keys(e, is_last ? 0 : for_rounding);
        pick_keys(e, is_last ? 0 : for_spans);
        status = write_clip(e, data);
        status = status == SINEW_OK && !is_last ? check_clip(e, data) : status;
        for_rounding /= 3;
        for_spans *= 0.85f;
    }
    return status;
}

static sinew_status encode(encoder *e, sinew_clip_data **data)
{
    size_t bones = e->source.rig->count, count = e->source.pose_count;
    e->poses = sinew_arena_allocate(&e->arena, count, bones * sizeof *e->poses);
    e->key_poses = sinew_arena_allocate(&e->arena, count + 1, sizeof *e->key_poses);
    e->tracks = sinew_arena_allocate(&e->arena, bones, sizeof *e->tracks);
    e->sampled = sinew_arena_allocate(&e->arena, bones, sizeof *e->sampled);
    e->wanted = sinew_arena_allocate(&e->arena, bones, sizeof *e->wanted);
    e->got = sinew_arena_allocate(&e->arena, bones, sizeof *e->got);
    if (e->source.root_motion) {
        e->roots = sinew_arena_allocate(&e->arena, count, sizeof *e->roots);
    }
    if (!e->poses || !e->key_poses || !e->tracks || !e->sampled || !e->wanted || !e->got ||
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
