#include "formats/vrm.h"

#include "base/json_build.h"

#include <sinew/math.h>

json_t *sinew_vrm_add_modifier(const sinew_gltf *gltf, const char *name, const char *type)
{
    sinew_model *model = gltf->model;
    model->stack = model->stack ? model->stack : json_array();
    json_t *entry = sinew_append(gltf->reader, model->stack, json_object());
    sinew_put_text(gltf->reader, entry, "name", name);
    return sinew_put(gltf->reader, entry, type, json_object());
}

float sinew_vrm_clamped(sinew_field field, float fallback, float min, float max)
{
    float given = sinew_as_float(field, fallback);
    float held = sinew_clamp(given, min, max);
    if (held != given) {
        sinew_field_warn(field, "%g is out of range, so it becomes %g", (double)given,
                         (double)held);
    }
    return held;
}

sinew_vec3 sinew_vrm_vector(sinew_field field, sinew_vec3 fallback)
{
    if (!json_is_object(field.json)) {
        return sinew_as_vector(field, fallback);
    }
    sinew_vec3 vector;
    vector.x = sinew_as_float(sinew_member(&field, "x"), 0);
    vector.y = sinew_as_float(sinew_member(&field, "y"), 0);
    vector.z = sinew_as_float(sinew_member(&field, "z"), 0);
    return vector;
}
