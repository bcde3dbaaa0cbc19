/* Compiled once for each instruction set. Lanes past the end of a set read whatever follows it, and
 * add that to a sum that nothing uses. */

#include "clip/sampler.h"

#include "simd/lane_algebra.h"

_Static_assert(LANES <= SINEW_MOST_TRACK_LANES, "rows are padded for fewer lanes");

LANE_INLINE lane load_numbers(const uint8_t *row, size_t first, sinew_key_type type)
{
    const uint8_t *at = row + first * sinew_key_size(type);
    if (type == SINEW_KEYS_FLOAT) {
        lane floats;
        memcpy(&floats, at, sizeof floats);
        return floats;
    }
    return type == SINEW_KEYS_INT16 ? lane_load_int16(at) : lane_load_int8(at);
}

/* From rows of count numbers. A vector's w is zero. */
LANE_INLINE lane4 load_rows(const uint8_t *rows, size_t first, size_t count, sinew_key_type type,
                            bool is_rotation)
{
    return (lane4){load_numbers(rows, first, type), load_numbers(rows, first + count, type),
                   load_numbers(rows, first + 2 * count, type),
                   is_rotation ? load_numbers(rows, first + 3 * count, type) : lane_all(0)};
}

LANE_INLINE lane4 add_scaled(lane4 a, lane4 b, lane s)
{
    return (lane4){a.x + b.x * s, a.y + b.y * s, a.z + b.z * s, a.w + b.w * s};
}

LANE_INLINE lane dot(lane4 a, lane4 b)
{
    return (a.x * b.x + a.y * b.y) + (a.z * b.z + a.w * b.w);
}

LANE_INLINE lane4 add_rotation(lane4 sum, lane4 q, float weight)
{
    lane_mask is_opposed = lane_less(dot(sum, q), lane_all(0));
    return add_scaled(sum, q, lane_select(is_opposed, lane_all(-weight), lane_all(weight)));
}

/* To keep to an arc's even pace, a point on its chord must be at tan(s a / 2) / tan(a / 2), where s
 * runs from -1 to 1. That is close to s + s (s^2 - 1) a^2 / 12, and a to the chord's length. This
 * is what to add to share for each unit of that length's square. */
LANE_INLINE float arc_correction(float share)
{
    float s = 2 * share - 1;
    return s * (s * s - 1) * (1.0f / 24);
}

LANE_INLINE void add_set(const sinew_bound_tracks *bound, size_t key, float share, float weight,
                         sinew_track_sum *sums, sinew_key_type type, bool is_rotation)
{
    const sinew_track_set set = bound->tracks;
    const uint16_t *indices = bound->sums;
    size_t key_bytes = set.count * (is_rotation ? 4 : 3) * sinew_key_size(type);
    for (size_t first = 0; first < set.count; first += LANES) {
        lane4 value = load_rows(set.centers, first, set.count, SINEW_KEYS_FLOAT, is_rotation);
        if (type != SINEW_KEYS_NONE) {
            const uint8_t *keys = set.keys + key * key_bytes;
            lane4 a = load_rows(keys, first, set.count, type, is_rotation);
            lane4 b = load_rows(keys + key_bytes, first, set.count, type, is_rotation);
            lane4 chord = {b.x - a.x, b.y - a.y, b.z - a.z, b.w - a.w};
            lane step = load_numbers(set.steps, first, SINEW_KEYS_FLOAT), along = lane_all(share);
            if (is_rotation) {
                along += dot(chord, chord) * (step * step * arc_correction(share));
            }
            value = add_scaled(value, add_scaled(a, chord, along), step);
        }
        void *records[LANES];
        for (size_t i = 0; i < LANES; i++) {
            records[i] = &sums[indices[first + i]];
        }
        lane4 sum = lane_gather((const void *const *)records, 0);
        lane_scatter_to(records, 0,
                        is_rotation ? add_rotation(sum, value, weight)
                                    : add_scaled(sum, value, lane_all(weight)));
    }
}

LANE_INLINE void add_set_of_part(const sinew_bound_tracks *set, size_t key, float share,
                                 float weight, sinew_track_sum *sums, bool is_rotation)
{
    switch (set->tracks.type) {
    case SINEW_KEYS_INT8:
        add_set(set, key, share, weight, sums, SINEW_KEYS_INT8, is_rotation);
        break;
    case SINEW_KEYS_INT16:
        add_set(set, key, share, weight, sums, SINEW_KEYS_INT16, is_rotation);
        break;
    case SINEW_KEYS_FLOAT:
        add_set(set, key, share, weight, sums, SINEW_KEYS_FLOAT, is_rotation);
        break;
    default:
        add_set(set, key, share, weight, sums, SINEW_KEYS_NONE, is_rotation);
    }
}

static void add(const sinew_bound_tracks *sets, size_t set_count, size_t key, float share,
                float weight, sinew_track_sum *sums)
{
    for (const sinew_bound_tracks *set = sets; set < sets + set_count; set++) {
        if (set->tracks.part == SINEW_TRACK_ROTATION) {
            add_set_of_part(set, key, share, weight, sums, true);
        } else {
            add_set_of_part(set, key, share, weight, sums, false);
        }
    }
}

/* left is how many there are from the first lane on. */
LANE_INLINE void write_unit(lane4 q, const uint32_t *offsets, size_t left, float *pose)
{
    lane square = dot(q, q), zero = lane_all(0), scale = 1 / lane_sqrt(square);
    q = lane4_select(lane_is_usable(square),
                     (lane4){q.x * scale, q.y * scale, q.z * scale, q.w * scale},
                     (lane4){zero, zero, zero, lane_all(1)});
    sinew_quat unused;
    void *to[LANES];
    if (left >= LANES) {
        for (size_t i = 0; i < LANES; i++) {
            to[i] = &pose[offsets[i]];
        }
    } else {
        for (size_t i = 0; i < LANES; i++) {
            to[i] = i < left ? (void *)&pose[offsets[i]] : &unused;
        }
    }
    lane_scatter_to(to, 0, q);
}

static void write_rotations(const sinew_track_sum *sums, const uint32_t *offsets, size_t count,
                            float *pose)
{
    for (size_t first = 0; first < count; first += LANES) {
        const void *from[LANES];
        for (size_t i = 0; i < LANES; i++) {
            from[i] = &sums[first + i];
        }
        write_unit(lane_gather(from, 0), offsets + first, count - first, pose);
    }
}

static void write_held_rotations(const float *rows, const float *weights, size_t clip_count,
                                 const uint32_t *offsets, size_t count, float *pose)
{
    for (size_t first = 0; first < count; first += LANES) {
        lane zero = lane_all(0);
        lane4 sum = {zero, zero, zero, zero};
        for (size_t i = 0; i < clip_count; i++) {
            if (weights[i] > 0) {
                const uint8_t *own = (const uint8_t *)(rows + 4 * count * i);
                sum = add_rotation(sum, load_rows(own, first, count, SINEW_KEYS_FLOAT, true),
                                   weights[i]);
            }
        }
        write_unit(sum, offsets + first, count - first, pose);
    }
}

const sinew_sampler LANE_NAME(sinew_sampler) = {add, write_rotations, write_held_rotations};
