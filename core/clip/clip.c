#include "clip/clip.h"

#include "base/check.h"
#include "base/hash.h"
#include "support/crc32.h"
#include "support/sized.h"
#include "support/text.h"

#include <string.h>

/* The bytes that are yet to be read. After a fault there are none. */
typedef struct cursor {
    const uint8_t *at;
    size_t left;
    bool is_sound;
} cursor;

static const uint8_t *take(cursor *c, uint64_t size)
{
    const uint8_t *start = c->at;
    c->is_sound = c->is_sound && size <= c->left;
    c->at += c->is_sound ? size : 0;
    c->left = c->is_sound ? c->left - (size_t)size : 0;
    return start;
}

static const uint8_t *take_floats(cursor *c, uint64_t count)
{
    const uint8_t *start = take(c, count * sizeof(float));
    for (size_t i = 0; c->is_sound && i < count; i++) {
        float number;
        memcpy(&number, start + i * sizeof number, sizeof number);
        c->is_sound = fabsf(number) <= SINEW_MAX_LENGTH;
    }
    return start;
}

static const char *take_name(cursor *c)
{
    const uint8_t *end = memchr(c->at, 0, c->left);
    const char *name = (const char *)take(c, end ? (size_t)(end - c->at) + 1 : UINT64_MAX);
    c->is_sound = c->is_sound && sinew_check_name(name, SINEW_MAX_NAME, NULL, NULL) == SINEW_OK;
    return name;
}

static void take_key_poses(cursor *c, int32_t *poses, size_t count)
{
    const uint8_t *start = take(c, count ? count * sizeof *poses : UINT64_MAX);
    for (size_t i = 0; c->is_sound && i < count; i++) {
        memcpy(&poses[i], start + i * sizeof *poses, sizeof *poses);
        c->is_sound = i > 0 ? poses[i] > poses[i - 1] : poses[i] == 0;
    }
}

static void take_set(cursor *c, const sinew_compiled_clip *clip, sinew_track_set *set)
{
    set->bones = take(c, set->count * sizeof(uint16_t));
    for (size_t i = 0; c->is_sound && i < set->count; i++) {
        c->is_sound = sinew_track_bone(set, i) < clip->bone_count;
    }
    uint64_t numbers = set->count * sinew_part_components(set->part);
    set->centers = take_floats(c, numbers);
    set->steps = take_floats(c, set->type == SINEW_KEYS_NONE ? 0 : set->count);
    numbers *= clip->key_count;
    set->keys = set->type == SINEW_KEYS_FLOAT ? take_floats(c, numbers)
                                              : take(c, numbers * sinew_key_size(set->type));
}

static sinew_status read_header(const sinew_clip_def *def, sinew_clip_header *header,
                                sinew_error *error)
{
    uint32_t checksum = 0;
    *header = (sinew_clip_header){0};
    if (def->data_size >= sizeof *header + sizeof checksum) {
        memcpy(header, def->data, sizeof *header);
        memcpy(&checksum, (const char *)def->data + def->data_size - sizeof checksum,
               sizeof checksum);
    }
    if (header->magic != SINEW_CLIP_MAGIC) {
        return sinew_fail(error, SINEW_INVALID, "data", "is not a Sinew clip");
    }
    if (checksum != sinew_crc32(0, def->data, def->data_size - sizeof checksum)) {
        return sinew_fail(error, SINEW_INVALID, "data",
                          "is damaged or cut short: its checksum is wrong");
    }
    if (header->version != SINEW_CLIP_VERSION) {
        return sinew_fail(error, SINEW_UNSUPPORTED, "data",
                          "is of version %lu; this release reads version %d",
                          (unsigned long)header->version, SINEW_CLIP_VERSION);
    }
    return SINEW_OK;
}

static bool is_sound(const sinew_clip_header *header)
{
    return header->duration >= 0 && header->duration <= SINEW_MAX_CLIP_SECONDS &&
           header->rate > 0 && header->rate <= SINEW_MAX_POSE_RATE && header->key_count >= 2 &&
           header->bone_count <= SINEW_MAX_BONES && header->has_root_motion <= 1;
}

static sinew_status read_data(sinew_compiled_clip *clip, const sinew_clip_header *header,
                              sinew_error *error)
{
    sinew_arena *arena = &clip->header.arena;
    size_t size = clip->def.data_size;
    cursor c = {clip->def.data, size - sizeof(uint32_t), is_sound(header)};
    take(&c, sizeof *header);
    clip->duration = header->duration;
    clip->rate = header->rate;
    clip->key_count =
        c.is_sound && header->key_count <= size / sizeof(int32_t) ? header->key_count : 0;
    int32_t *key_poses = sinew_arena_allocate(arena, clip->key_count, sizeof *key_poses);
    clip->bone_count = c.is_sound ? header->bone_count : 0;
    clip->bone_names = sinew_arena_allocate(arena, clip->bone_count, sizeof *clip->bone_names);
    clip->sets = sinew_arena_allocate(arena, (size_t)SINEW_TRACK_PARTS * SINEW_KEY_TYPES,
                                      sizeof *clip->sets);
    if (!key_poses || !clip->bone_names || !clip->sets) {
        return sinew_out_of_memory(error);
    }
    take_key_poses(&c, key_poses, clip->key_count);
    clip->key_poses = key_poses;
    for (size_t i = 0; i < clip->bone_count; i++) {
        clip->bone_names[i] = take_name(&c);
    }
    clip->root_keys =
        header->has_root_motion ? take_floats(&c, 3 * (uint64_t)clip->key_count) : NULL;
    for (sinew_track_part part = 0; part < SINEW_TRACK_PARTS; part++) {
        for (sinew_key_type type = 0; type < SINEW_KEY_TYPES; type++) {
            sinew_track_set set = {part, type, header->track_counts[part][type]};
            if (set.count > 0) {
                c.is_sound = c.is_sound && set.count <= clip->bone_count;
                take_set(&c, clip, &set);
                clip->sets[clip->set_count++] = set;
            }
        }
    }
    return c.is_sound && c.left == 0
               ? SINEW_OK
               : sinew_fail(error, SINEW_INVALID, "data", "is damaged near byte %zu",
                            (size_t)(c.at - (const uint8_t *)clip->def.data));
}

static sinew_status copy_data(sinew_compiled_clip *clip, sinew_error *error)
{
    size_t size = clip->def.data_size;
    uint8_t *copy = sinew_arena_allocate(&clip->header.arena, size + SINEW_ROW_SLACK, 1);
    if (!copy) {
        return sinew_out_of_memory(error);
    }
    clip->def.data = memcpy(copy, clip->def.data, size);
    clip->header.hash = SINEW_HASH_START;
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, copy + at, sizeof word);
        sinew_hash_integer(&clip->header.hash, word);
    }
    return SINEW_OK;
}

static sinew_status copy_marker(sinew_compiled_clip *clip, sinew_marker_def *marker,
                                sinew_error *error)
{
    /* A duration that was written with few digits may be a little short of what the user knows. */
    const double slack = 1e-3;
    sinew_status status = sinew_check_name(marker->name, SINEW_MAX_NAME, "name", error);
    if (status == SINEW_OK && !(marker->time >= 0 && marker->time <= clip->duration + slack)) {
        status = sinew_check_range(marker->time, 0, clip->duration, "time", error);
    }
    if (status != SINEW_OK) {
        return status;
    }
    sinew_hash_text(&clip->header.hash, marker->name);
    sinew_hash_double(&clip->header.hash, marker->time);
    marker->size = sizeof *marker;
    marker->name = sinew_arena_text(&clip->header.arena, marker->name);
    return marker->name ? SINEW_OK : sinew_out_of_memory(error);
}

static sinew_status copy_markers(sinew_compiled_clip *clip, sinew_error *error)
{
    const sinew_marker_def *given = clip->def.markers;
    size_t count = clip->def.marker_count;
    sinew_status status = sinew_check_count(count, given, SINEW_MAX_MARKERS, "markers", error);
    if (status != SINEW_OK) {
        return status;
    }
    sinew_marker_def *markers = sinew_arena_allocate(&clip->header.arena, count, sizeof *markers);
    if (!markers) {
        return sinew_out_of_memory(error);
    }
    clip->def.markers = markers;
    for (size_t i = 0; status == SINEW_OK && i < count; i++) {
        status = SINEW_READ_SIZED(&markers[i], given, i, error);
        status = status == SINEW_OK ? copy_marker(clip, &markers[i], error) : status;
        sinew_fail_within(error, status, "markers.%zu", i);
    }
    return status;
}

static sinew_status fill(sinew_compiled_clip *clip, sinew_error *error)
{
    sinew_clip_header header;
    sinew_status status =
        sinew_check_count(clip->def.data_size, clip->def.data, SINEW_MAX_CLIP_BYTES, "data", error);
    status = status == SINEW_OK ? read_header(&clip->def, &header, error) : status;
    status = status == SINEW_OK ? copy_data(clip, error) : status;
    status = status == SINEW_OK ? read_data(clip, &header, error) : status;
    return status == SINEW_OK ? copy_markers(clip, error) : status;
}

sinew_status sinew_clip_compile(const sinew_allocator *allocator, const sinew_clip_def *given,
                                const sinew_compiled_clip **clip, sinew_error *error)
{
    sinew_clip_def def;
    sinew_status status = SINEW_READ_SIZED(&def, given, 0, error);
    if (status != SINEW_OK) {
        return status;
    }
    sinew_compiled_clip *built =
        sinew_refcounted_create(allocator, sizeof *built, def.name ? def.name : "");
    if (!built) {
        return sinew_out_of_memory(error);
    }
    built->def = def;
    built->def.size = sizeof def;
    built->def.name = built->header.name;
    status = fill(built, error);
    if (status != SINEW_OK) {
        sinew_drop(built);
        return def.name ? sinew_fail_within(error, status, "clips.%s", def.name) : status;
    }
    *clip = built;
    return SINEW_OK;
}

sinew_root_key sinew_clip_root(const sinew_compiled_clip *clip, double phase)
{
    sinew_root_key keys[2] = {{0}};
    sinew_key_span span = sinew_clip_span(clip, phase);
    if (clip->root_keys) {
        memcpy(keys, clip->root_keys + span.key * sizeof *keys, sizeof keys);
    }
    return (sinew_root_key){sinew_lerp(keys[0].x, keys[1].x, span.share),
                            sinew_lerp(keys[0].z, keys[1].z, span.share),
                            sinew_lerp(keys[0].turn, keys[1].turn, span.share)};
}
