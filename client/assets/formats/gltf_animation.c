#include "formats/gltf_animation.h"

#include "formats/gltf_accessor.h"
#include "formats/gltf_extension.h"
#include "support/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* What a channel animates. */
typedef struct target {
    int32_t node;
    sinew_part part;     /* 0 for anything but a node's transform, such as morph weights. */
    bool is_about_looks; /* So that nobody expects it to move a bone. */
} target;

static sinew_part part_named(const char *name)
{
    int index = sinew_words_find("translation rotation scale", name);
    return (sinew_part)(index < 0 ? 0 : 1 << index);
}

/* KHR_animation_pointer names its target by a JSON pointer, such as "/nodes/3/rotation". */
static target pointed_at(const sinew_gltf *gltf, sinew_field field)
{
    static const char nodes[] = "/nodes/";
    const char *pointer = sinew_as_view(field);
    if (!pointer || strncmp(pointer, nodes, strlen(nodes)) != 0) {
        return (target){SINEW_NO_NODE, .is_about_looks = pointer != NULL};
    }
    const char *digits = pointer + strlen(nodes), *end = digits + strspn(digits, "0123456789");
    if (end == digits || *end != '/') {
        return (target){SINEW_NO_NODE};
    }
    sinew_part part = part_named(end + 1);
    unsigned long node = strtoul(digits, NULL, 10);
    if (part && node >= gltf->node_count) {
        sinew_field_fail(field, SINEW_NOT_FOUND, "is \"%.64s\", but the file has %zu nodes",
                         pointer, gltf->node_count);
        return (target){SINEW_NO_NODE};
    }
    return (target){part ? (int32_t)node : SINEW_NO_NODE, part,
                    strstr(end, "/weights") == end || strstr(end, "/extensions/") == end};
}

static sinew_field pointer_of(const sinew_field *channel)
{
    return sinew_member(channel, "target.extensions.KHR_animation_pointer.pointer");
}

static target target_of(const sinew_gltf *gltf, const sinew_field *channel)
{
    const char *path = sinew_as_view(sinew_member(channel, "target.path"));
    if (path && strcmp(path, "pointer") == 0) {
        return pointed_at(gltf, pointer_of(channel));
    }
    sinew_part part = path ? part_named(path) : 0;
    return (target){part ? sinew_gltf_node_at(gltf, sinew_member(channel, "target.node"))
                         : SINEW_NO_NODE,
                    part, path && strcmp(path, "weights") == 0};
}

static void warn_of_unknown_target(const sinew_field *channel)
{
    sinew_field pointer = pointer_of(channel);
    if (sinew_given(pointer)) {
        sinew_field_warn(pointer, "is no node's whole translation, rotation or scale, so the "
                                  "channel is left out");
    } else {
        sinew_field_warn(sinew_member(channel, "target.path"),
                         "is none of translation, rotation, scale and weights, so the channel is "
                         "left out");
    }
}

void sinew_gltf_include_animated(sinew_gltf *gltf)
{
    sinew_field list = sinew_member(&gltf->top, "animations");
    for (sinew_field item = sinew_first_item(&list); item.json; item = sinew_next(item)) {
        sinew_field channels = sinew_member(&item, "channels");
        for (sinew_field channel = sinew_first_item(&channels); channel.json;
             channel = sinew_next(channel)) {
            int32_t node = target_of(gltf, &channel).node;
            if (node != SINEW_NO_NODE) {
                gltf->nodes[node].in_rig = true;
            }
        }
    }
}

/* An accessor of times must give its largest, so no buffer is needed. A fault here is left for
 * whoever plays the animation to hear of. */
static double declared_duration(const sinew_gltf *gltf, const json_t *animation)
{
    const json_t *accessors = json_object_get(gltf->top.json, "accessors");
    const json_t *samplers = json_object_get(animation, "samplers");
    double duration = 0;
    for (size_t i = 0; i < json_array_size(samplers); i++) {
        double input = json_number_value(json_object_get(json_array_get(samplers, i), "input"));
        if (input >= 0 && input < (double)json_array_size(accessors)) {
            const json_t *max = json_object_get(json_array_get(accessors, (size_t)input), "max");
            duration = fmax(duration, json_number_value(json_array_get(max, 0)));
        }
    }
    return duration;
}

void sinew_gltf_list_animations(const sinew_gltf *gltf)
{
    sinew_field list = sinew_member(&gltf->top, "animations");
    sinew_model_expect_animations(gltf->reader, gltf->model, sinew_as_count(list));
    for (sinew_field item = sinew_first_item(&list); item.json; item = sinew_next(item)) {
        sinew_model_list_animation(gltf->reader, gltf->model,
                                   json_string_value(json_object_get(item.json, "name")),
                                   declared_duration(gltf, item.json));
    }
}

static void read_track(sinew_gltf_store *store, const sinew_field *sampler, sinew_floats times,
                       sinew_animation_track *track)
{
    sinew_gltf_check_extensions(store->gltf, sampler);
    for (size_t i = 1; i < times.count; i++) {
        if (times.values[i] < times.values[i - 1]) {
            sinew_field_fail(*sampler, SINEW_INVALID, "its times go backwards at key %zu", i);
            return;
        }
    }
    track->interpolation = (sinew_interpolation)sinew_as_choice(
        sinew_member(sampler, "interpolation"), "LINEAR STEP CUBICSPLINE");
    sinew_floats values = sinew_gltf_read_accessor(store, sinew_member(sampler, "output"),
                                                   track->part == SINEW_PART_ROTATION ? 4 : 3);
    size_t needed = times.count * (track->interpolation == SINEW_INTERPOLATION_CUBIC ? 3 : 1);
    if (values.count != needed) {
        sinew_field_fail(*sampler, SINEW_INVALID, "has %zu values, but its %zu times need %zu",
                         values.count, times.count, needed);
    }
    track->key_count = times.count;
    track->times = times.values;
    track->values = values.values;
}

void sinew_gltf_read_animation(const sinew_gltf *gltf)
{
    sinew_field list = sinew_member(&gltf->top, "animations");
    sinew_field chosen = sinew_item(&list, sinew_model_choose_animation(gltf->reader, gltf->model));
    sinew_field channels = sinew_member(&chosen, "channels");
    sinew_field samplers = sinew_member(&chosen, "samplers");
    int64_t last_sampler = (int64_t)sinew_as_count(samplers) - 1;

    sinew_gltf_check_extensions(gltf, &chosen);

    sinew_animation *animation = &gltf->model->animation;
    sinew_gltf_store store = {gltf, &animation->arena, "keys"};
    animation->tracks = sinew_animation_allocate(gltf->reader, animation, sinew_as_count(channels),
                                                 sizeof *animation->tracks);
    uint8_t *parts_done = sinew_reader_allocate(gltf->reader, gltf->model->bone_count, 1);
    for (sinew_field item = sinew_first_item(&channels); item.json; item = sinew_next(item)) {
        int64_t index = sinew_as_integer(sinew_required(&item, "sampler"), 0, last_sampler, 0);
        sinew_field sampler = sinew_item(&samplers, (size_t)index);
        sinew_floats times = sinew_gltf_read_accessor(&store, sinew_member(&sampler, "input"), 1);
        if (times.values && (double)times.values[times.count - 1] > animation->duration) {
            animation->duration = (double)times.values[times.count - 1];
        }
        sinew_field named = sinew_member(&item, "target");
        sinew_gltf_check_extensions(gltf, &item);
        sinew_gltf_check_extensions(gltf, &named);
        target moved = target_of(gltf, &item);
        if (!moved.part && !moved.is_about_looks) {
            warn_of_unknown_target(&item);
        }
        if (!times.values || moved.node == SINEW_NO_NODE) {
            continue;
        }
        sinew_animation_track track = {gltf->nodes[moved.node].bone, moved.part};
        if (parts_done[track.bone] & track.part) {
            sinew_field_warn(item, "an earlier channel has the same target, so it is left out");
            continue;
        }
        parts_done[track.bone] |= (uint8_t)track.part;
        read_track(&store, &sampler, times, &track);
        animation->tracks[animation->track_count++] = track;
    }
    if (animation->track_count == 0) {
        sinew_field_warn(chosen, "moves no bone");
    }
}
