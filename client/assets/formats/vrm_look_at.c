/* An avatar's look-at, as one eye_gaze modifier; and the node that holds a VRM Animation's gaze. */

#include "base/json_build.h"
#include "formats/vrm.h"

#include <sinew/math.h>

#include <string.h>

enum { MAPS = 4 };

/* The two versions differ only in their words, and in the sign of z. */
typedef struct look_at_words {
    const char *place, *type, *expressions, *offset, *input, *output, *maps[MAPS];
    float z;
} look_at_words;

static const look_at_words versions[] = {
    {"extensions.VRMC_vrm.lookAt",
     "type",
     "expression",
     "offsetFromHeadBone",
     "inputMaxValue",
     "outputScale",
     {"rangeMapHorizontalInner", "rangeMapHorizontalOuter", "rangeMapVerticalDown",
      "rangeMapVerticalUp"},
     1},
    {"extensions.VRM.firstPerson",
     "lookAtTypeName",
     "BlendShape",
     "firstPersonBoneOffset",
     "xRange",
     "yRange",
     {"lookAtHorizontalInner", "lookAtHorizontalOuter", "lookAtVerticalDown", "lookAtVerticalUp"},
     -1},
};

static bool has_role(const sinew_gltf *gltf, const char *role)
{
    return sinew_rig_role_bone(gltf->model->rig, sinew_humanoid_find(role)) != SINEW_NO_BONE;
}

static void read_look_at(const sinew_gltf *gltf, const sinew_field *look_at,
                         const look_at_words *words)
{
    static const char *const map_names[MAPS] = {"inner", "outer", "down", "up"};
    sinew_reader *reader = gltf->reader;
    const char *type = sinew_as_view(sinew_member(look_at, words->type));
    bool by_expressions = type && strcmp(type, words->expressions) == 0;
    if (!has_role(gltf, "Head") ||
        !(by_expressions || has_role(gltf, "LeftEye") || has_role(gltf, "RightEye"))) {
        return;
    }
    json_t *settings = sinew_vrm_add_modifier(gltf, "eyes", "eye_gaze");
    if (by_expressions) {
        sinew_put_text(reader, settings, "drives", "expressions");
    }
    sinew_vec3 offset =
        sinew_vrm_vector(sinew_member(look_at, words->offset), (sinew_vec3){0, 0.06f, 0});
    offset.z = offset.z * words->z + 0.0f;
    sinew_put_vector(reader, settings, "offset", sinew_vector_in_metres(offset, gltf->model->unit),
                     (sinew_vec3){0, 0, 0});
    for (size_t i = 0; i < MAPS; i++) {
        sinew_field given = sinew_member(look_at, words->maps[i]);
        float input = sinew_vrm_clamped(sinew_member(&given, words->input), 90, 0, 180);
        float output =
            sinew_vrm_clamped(sinew_member(&given, words->output), by_expressions ? 1 : 10, 0, 180);
        json_t *map = sinew_put(reader, settings, map_names[i], json_object());
        sinew_put_float(reader, map, "input", input, SINEW_NO_DEFAULT);
        sinew_put_float(reader, map, "output", output, SINEW_NO_DEFAULT);
    }
}

void sinew_vrm_include_look_at(sinew_gltf *gltf)
{
    sinew_gltf_include(gltf, sinew_member(&gltf->top, "extensions.VRMC_vrm_animation.lookAt.node"));
}

void sinew_vrm_read_look_at(const sinew_gltf *gltf)
{
    sinew_model *model = gltf->model;
    sinew_bone gaze = sinew_gltf_bone_at(
        gltf, sinew_member(&gltf->top, "extensions.VRMC_vrm_animation.lookAt.node"));
    if (!sinew_reader_ok(gltf->reader)) {
        return;
    }
    model->gaze_bone = gaze == SINEW_NO_BONE ? NULL : model->bones[gaze].name;
    for (size_t i = 0; i < SINEW_COUNT(versions) && !model->wants_animation; i++) {
        sinew_field look_at = sinew_member(&gltf->top, versions[i].place);
        if (sinew_given(look_at)) {
            read_look_at(gltf, &look_at, &versions[i]);
            return;
        }
    }
}
