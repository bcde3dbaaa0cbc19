#include "formats/gltf_extension.h"

#include "base/json_build.h"

#include <string.h>

static bool is_known(const char *name)
{
    /* What follows the vendor's prefix starts with one of these. */
    static const char *const stems[] = {
        /* Read. */
        "animation_pointer", "meshopt_compression", "mesh_quantization", "node_constraint",
        "springBone", "vrm", "VRM",
        /* About how things look or sound. */
        "audio", "draco_mesh", "gaussian_splatting", "lights", "lod", "materials", "mesh_",
        "node_hoverability", "node_selectability", "node_visibility", "techniques", "texture",
        "xmp"};
    const char *prefix_end = strchr(name, '_'), *rest = prefix_end ? prefix_end + 1 : name;
    for (size_t i = 0; i < SINEW_COUNT(stems); i++) {
        if (strncmp(rest, stems[i], strlen(stems[i])) == 0) {
            return true;
        }
    }
    return false;
}

void sinew_gltf_find_unknown_extensions(sinew_gltf *gltf)
{
    enum { MOST_NAMED = 5 };
    size_t named = 0;
    sinew_field list = sinew_member(&gltf->top, "extensionsRequired");
    for (sinew_field item = sinew_first_item(&list); item.json; item = sinew_next(item)) {
        const char *name = sinew_as_view(item);
        if (!name || is_known(name)) {
            continue;
        }
        if (!gltf->unknown_extensions) {
            gltf->unknown_extensions = json_object();
        }
        sinew_put(gltf->reader, gltf->unknown_extensions, name, json_true());
        if (named++ < MOST_NAMED) {
            sinew_field_warn(item, "%.64s is not read, so whatever it does to nodes is left out",
                             name);
        }
    }
}

void sinew_gltf_check_extensions(const sinew_gltf *gltf, const sinew_field *part)
{
    if (!gltf->unknown_extensions) {
        return;
    }
    sinew_field all = sinew_member(part, "extensions");
    for (sinew_field one = sinew_first_member(&all); one.json; one = sinew_next(one)) {
        if (json_object_get(gltf->unknown_extensions, one.key)) {
            sinew_field_fail(one, SINEW_UNSUPPORTED,
                             "the file requires this extension, which is not read; export it "
                             "without");
        }
    }
}
