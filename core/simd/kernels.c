/* Compiled once for each instruction set. Lanes past the end of a list repeat its last item. */

#include "simd/kernels.h"

#include <sinew/math.h>

#include "simd/lane_geometry.h"
#include "simd/vec4.h"

LANE_INLINE size_t lanes_in(size_t first, size_t count)
{
    return count - first < LANES ? count - first : LANES;
}

LANE_INLINE void point_at(const void **records, const void *items, size_t stride, size_t first,
                          size_t count)
{
    const char *item = (const char *)items + first * stride;
    if (count - first >= LANES) {
        for (size_t i = 0; i < LANES; i++) {
            records[i] = item + i * stride;
        }
        return;
    }
    for (size_t i = 0; i < LANES; i++) {
        records[i] = item;
        item += first + i + 1 < count ? stride : 0;
    }
}

LANE_INLINE lane4 gather_rotations(sinew_rotations rotations, size_t first)
{
    const void *records[LANES];
    point_at(records, rotations.first, rotations.stride, first, rotations.count);
    return lane_gather(records, 0);
}

LANE_INLINE lane4 scale4(lane4 q, lane s)
{
    return (lane4){q.x * s, q.y * s, q.z * s, q.w * s};
}

LANE_INLINE lane dot4(lane4 a, lane4 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

/* ---- Taking a frame in ---- */

static bool floats_fit(const float *floats, size_t count, float most)
{
    lane_mask fits = lane_mask_of(ALL_LANES);
    size_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        fits &= lane_at_most(lane_abs(lane_load(floats + i, 0)), lane_all(most));
    }
    for (; i < count; i++) {
        fits &= lane_at_most(lane_abs(lane_all(floats[i])), lane_all(most));
    }
    return lane_bits(fits) == ALL_LANES;
}

static bool rotations_fit(sinew_rotations rotations)
{
    lane_mask fits = lane_mask_of(ALL_LANES);
    for (size_t first = 0; first < rotations.count; first += LANES) {
        lane4 q = gather_rotations(rotations, first);
        fits &= lane_is_usable(dot4(q, q));
    }
    return lane_bits(fits) == ALL_LANES;
}

static void take_rotations(sinew_rotations rotations, const sinew_bone *bones,
                           sinew_transform *locals)
{
    for (size_t first = 0; first < rotations.count; first += LANES) {
        lane4 q = gather_rotations(rotations, first);
        lane square = dot4(q, q);
        lane_mask unit = lane_at_most(lane_abs(square - 1), lane_all(5e-7f));
        sinew_quat taken[LANES];
        lane_scatter((float *)taken,
                     scale4(q, lane_select(unit, lane_all(1), 1 / lane_sqrt(square))));
        for (size_t i = 0; i < lanes_in(first, rotations.count); i++) {
            locals[bones ? (size_t)bones[first + i] : first + i].rotation = taken[i];
        }
    }
}

/* ---- Between two poses ---- */

typedef enum route { CHORD, ARC } route;

/* nlerp along the chord, or slerp along the arc, for t between 0 and 1. */
LANE_INLINE lane4 turn_toward(lane4 a, lane4 b, float t, route way)
{
    lane dot = dot4(a, b), zero = lane_all(0), stay = lane_all(1 - t), go = lane_all(t);
    lane_mask far = lane_at_most(lane_abs(dot), lane_all(0.9999f));
    if (way == ARC && lane_bits(far)) {
        lane angle = lane_acute_acos(lane_select(far, lane_abs(dot), zero));
        stay = lane_select(far, lane_acute_sin(stay * angle), stay);
        go = lane_select(far, lane_acute_sin(go * angle), go);
    }
    a = scale4(a, stay);
    b = scale4(b, lane_select(lane_less(dot, zero), -go, go));
    lane4 sum = {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w};
    lane square = dot4(sum, sum);
    return lane4_select(lane_is_usable(square), scale4(sum, 1 / lane_sqrt(square)),
                        (lane4){zero, zero, zero, lane_all(1)});
}

/* The rotation's floats are lerped too, which is quicker than passing over them. */
LANE_INLINE void lerp_floats(sinew_transform *between, const sinew_transform *a,
                             const sinew_transform *b, float t)
{
    sinew_vec4 from = sinew_vec4_load(a, QUAD_TRANSLATION);
    sinew_vec4_store(between, QUAD_TRANSLATION,
                     from + t * (sinew_vec4_load(b, QUAD_TRANSLATION) - from));
    from = sinew_vec4_load(a, QUAD_LAST);
    sinew_vec4_store(between, QUAD_LAST, from + t * (sinew_vec4_load(b, QUAD_LAST) - from));
}

/* For one bone in each lane at most. between may be b. */
LANE_INLINE void move_bones(sinew_transform *between, const sinew_transform *a,
                            const sinew_transform *b, const sinew_bone *bones, size_t count,
                            float share, route way)
{
    const void *from[LANES], *to[LANES];
    for (size_t i = 0; i < LANES; i++) {
        sinew_bone bone = bones[i < count ? i : count - 1];
        from[i] = &a[bone];
        to[i] = &b[bone];
    }
    sinew_quat rotations[LANES];
    lane_scatter((float *)rotations, turn_toward(lane_gather(from, QUAD_ROTATION),
                                                 lane_gather(to, QUAD_ROTATION), share, way));
    for (size_t i = 0; i < count; i++) {
        lerp_floats(&between[bones[i]], from[i], to[i], share);
        between[bones[i]].rotation = rotations[i];
    }
}

LANE_INLINE bool differ(const sinew_transform *a, const sinew_transform *b)
{
    uint64_t difference = 0;
    for (size_t at = 0; at < sizeof *a; at += sizeof difference) {
        uint64_t ours, theirs;
        memcpy(&ours, (const char *)a + at, sizeof ours);
        memcpy(&theirs, (const char *)b + at, sizeof theirs);
        difference |= ours ^ theirs;
    }
    return difference != 0;
}

/* Only the bones that move take a lane. */
static void interpolate(sinew_transform *between, const sinew_transform *a,
                        const sinew_transform *b, size_t count, float share)
{
    memcpy(between, a, count * sizeof *a);
    for (size_t bone = 0; share > 0 && bone < count;) {
        sinew_bone moving[LANES];
        size_t found = 0;
        for (; bone < count && found < LANES; bone++) {
            moving[found] = (sinew_bone)bone;
            found += differ(&a[bone], &b[bone]);
        }
        if (found > 0) {
            move_bones(between, a, b, moving, found, share, CHORD);
        }
    }
}

static void mix(const sinew_transform *a, sinew_transform *b, const sinew_bone *bones, size_t count,
                float share)
{
    size_t first = 0;
    for (; share > 0 && share < 1 && first + 1 < count; first += LANES) {
        move_bones(b, a, b, &bones[first], lanes_in(first, count), share, ARC);
    }
    /* One bone is quicker alone, and the ends of the way are cases of their own. */
    for (; first < count; first++) {
        b[bones[first]] = sinew_transform_mix(&a[bones[first]], &b[bones[first]], share);
    }
}

/* ---- Skeleton space ---- */

/* A chain has no use for lanes. It is here for AVX's shorter code. */
static void descend(sinew_affine *globals, const sinew_transform *locals, const sinew_bone *path,
                    size_t count)
{
    sinew_vec4_affine global = sinew_vec4_affine_load(&globals[path[--count]]);
    while (count > 0) {
        sinew_bone bone = path[--count];
        global = sinew_vec4_affine_append(&global, &locals[bone]);
        sinew_vec4_affine_store(&globals[bone], &global);
    }
}

const sinew_kernels LANE_NAME(sinew_kernels) = {
    LANE_SIMD, floats_fit, rotations_fit, take_rotations, interpolate, mix, descend};
