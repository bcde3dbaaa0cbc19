/* An FBX curve: one number over time. */
#ifndef SINEW_ASSETS_FBX_CURVE_H
#define SINEW_ASSETS_FBX_CURVE_H

#include <sinew/base.h>

/* A key's flags, as FBX 7 has them. A key that is neither constant nor cubic is linear, and a cubic
 * one with neither TCB nor given slopes has automatic ones. */
enum {
    SINEW_FBX_CONSTANT = 0x2,
    SINEW_FBX_CUBIC = 0x8,
    SINEW_FBX_TAKES_NEXT = 0x100, /* Of a constant key. */
    SINEW_FBX_TCB = 0x200,
    SINEW_FBX_GIVEN_SLOPES = 0x400,
    SINEW_FBX_FLAT_BESIDE_EQUAL = 0x1000,
    SINEW_FBX_TIME_INDEPENDENT = 0x2000,
    SINEW_FBX_NO_OVERSHOOT = 0x4000,
    SINEW_FBX_WEIGHTED_OUT = 0x1000000,
    SINEW_FBX_WEIGHTED_NEXT_IN = 0x2000000,
};

/* How the file says that a curve goes on from a key. */
typedef struct sinew_fbx_key_style {
    uint32_t flags;
    /* Given slopes: out of this key, and into the next. Automatic: a bias for each of those, in
     * percent. TCB: tension, continuity and bias. */
    float numbers[3];
    float weight_out, next_weight_in; /* If the flags say so. */
} sinew_fbx_key_style;

typedef struct sinew_fbx_key {
    double time; /* In the file's units, which are whole for all usual frame rates. */
    float value;
    uint32_t flags;
    float slope_in, slope_out;   /* A second. */
    float weight_in, weight_out; /* How far each handle reaches, as a share of its span. */
} sinew_fbx_key;

/* What a curve does beyond one of its ends. */
typedef struct sinew_fbx_extension {
    char mode; /* 'K' keeps the slope; 'R' repeats; 'M' mirrors; 'A' repeats from where it is. */
    double repeats; /* Negative: for ever. */
} sinew_fbx_extension;

typedef struct sinew_fbx_curve {
    sinew_fbx_key *keys; /* Their times never fall. */
    size_t key_count;
    double second;
    sinew_fbx_extension before, after;
} sinew_fbx_curve;

/* Works out a key's tangents. Call it for each key in turn, once the next has its time and value.
 */
void sinew_fbx_shape_key(sinew_fbx_curve *curve, size_t index, const sinew_fbx_key_style *style);

/* The curve must have a key. */
float sinew_fbx_curve_at(const sinew_fbx_curve *curve, double time);

#endif
