/* Capsules that fit a humanoid's body, from its bones alone: for hitboxes, and for colliders. */
#ifndef SINEW_ASSETS_BODY_FIT_H
#define SINEW_ASSETS_BODY_FIT_H

#include "base/reader.h"

#include <jansson.h>

typedef struct sinew_body_capsule {
    char name[24];
    sinew_bone bone;
    sinew_vec3 from, to; /* Along the bone's rotated, unscaled axes. */
    float radius;
} sinew_body_capsule;

typedef struct sinew_body {
    float height;
    size_t count; /* 0 for a rig without a humanoid's hips, head and legs. */
    sinew_body_capsule capsules[17];
} sinew_body;

sinew_body sinew_fit_body(const sinew_rig *rig);

/* To the millimetre, or as finely in proportion for a tiny figure. */
float sinew_round_length(float length, float height);

/* Puts "hitboxes" in a character file's JSON. Fails unless the rig is a humanoid. */
void sinew_fit_hitboxes(sinew_reader *reader, const sinew_rig *rig, json_t *document);

#endif
