/* A clip's bytes, which are sampled as they are stored. docs/animation.md specifies them. */
#ifndef SINEW_CORE_CLIP_FORMAT_H
#define SINEW_CORE_CLIP_FORMAT_H

#include <sinew/base.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "clips are read in place");

enum { SINEW_CLIP_MAGIC = 'S' | 'N' << 8 | 'W' << 16 | 'C' << 24, SINEW_CLIP_VERSION = 1 };

enum { SINEW_MAX_POSE_RATE = 10000 };

/* A track is one part of one bone, and its values are center + step * key. */
typedef enum sinew_track_part {
    SINEW_TRACK_ROTATION,
    SINEW_TRACK_TRANSLATION,
    SINEW_TRACK_SCALE,
    SINEW_TRACK_PARTS,
} sinew_track_part;

typedef enum sinew_key_type {
    SINEW_KEYS_NONE, /* The track is constant. */
    SINEW_KEYS_INT8,
    SINEW_KEYS_INT16,
    SINEW_KEYS_FLOAT,
    SINEW_KEY_TYPES,
} sinew_key_type;

typedef struct sinew_clip_header {
    uint32_t magic, version;
    double duration;
    double rate; /* Of the poses that keys were picked from. The last key is at the duration. */
    uint32_t key_count;
    uint16_t bone_count;
    uint16_t has_root_motion;
    uint16_t track_counts[SINEW_TRACK_PARTS][SINEW_KEY_TYPES];
} sinew_clip_header;

_Static_assert(sizeof(sinew_clip_header) == 56, "the header is stored as it is");

/* Where the root has got to at a key, from where it began. */
typedef struct sinew_root_key {
    float x, z;
    float turn; /* Radians about +Y, and not wrapped. */
} sinew_root_key;

/* Tracks of one part and type of key. Each row has a number for each track, so that lanes load it.
 * Nothing is aligned or padded. */
typedef struct sinew_track_set {
    sinew_track_part part;
    sinew_key_type type;
    size_t count;
    const uint8_t *bones;   /* A row of uint16_t: indices of the clip's names. */
    const uint8_t *centers; /* A row of floats for each component. */
    const uint8_t *steps;   /* A row of floats, if it has keys. */
    const uint8_t *keys;    /* For each key, a row for each component. */
} sinew_track_set;

/* Lanes may read this far past a row. */
enum { SINEW_MOST_TRACK_LANES = 8, SINEW_ROW_SLACK = SINEW_MOST_TRACK_LANES * sizeof(float) };

static inline size_t sinew_part_components(sinew_track_part part)
{
    return part == SINEW_TRACK_ROTATION ? 4 : 3;
}

/* In floats, from the start of a pose. */
static inline size_t sinew_part_offset(sinew_bone bone, sinew_track_part part)
{
    return 10 * (size_t)bone + (part == SINEW_TRACK_ROTATION ? 3
                                : part == SINEW_TRACK_SCALE  ? 7
                                                             : 0);
}

static inline size_t sinew_track_bone(const sinew_track_set *set, size_t track)
{
    return (size_t)(set->bones[2 * track] | set->bones[2 * track + 1] << 8);
}

static inline size_t sinew_key_size(sinew_key_type type)
{
    return (size_t)1 << type >> 1;
}

#endif
