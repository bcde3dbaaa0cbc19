#include "formats/fbx/fbx_animation.h"

#include "formats/fbx/fbx_keys.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* ---- When each take starts and stops ---- */

typedef struct period {
    double start, stop;
    bool is_from_keys;
} period;

enum { LOCAL_START, LOCAL_STOP, REFERENCE_START, REFERENCE_STOP, TAKE_PROPERTIES };

static period declared_period(sinew_fbx_scene *scene, sinew_fbx_index take,
                              const sinew_fbx_property *defaults)
{
    sinew_fbx_property p[TAKE_PROPERTIES];
    memcpy(p, defaults, sizeof p);
    sinew_fbx_record record = sinew_fbx_record_of(scene, take);
    sinew_fbx_read_properties(&record, p, TAKE_PROPERTIES);
    for (size_t i = LOCAL_START; i < TAKE_PROPERTIES; i += 2) {
        if (p[i].value[0] < p[i + 1].value[0]) {
            return (period){p[i].value[0], p[i + 1].value[0]};
        }
    }
    record = sinew_fbx_times_of(scene, take);
    record = sinew_fbx_child(&record, "LocalTime");
    if (record.start) {
        sinew_fbx_values values = sinew_fbx_values_of(&record);
        double start = sinew_fbx_take_number(&values), stop = sinew_fbx_take_number(&values);
        if (start < stop) {
            return (period){start, stop};
        }
    }
    return (period){HUGE_VAL, -HUGE_VAL, true};
}

static bool is_listed(const sinew_fbx_object *object)
{
    return object->kind == SINEW_FBX_TAKE && object->is_animated;
}

/* One for each object. A take that declares none lasts from its first key to its last. */
static period *read_periods(sinew_fbx_scene *scene, sinew_animation *animation)
{
    period *periods =
        sinew_reader_allocate(scene->file.reader, scene->object_count, sizeof *periods);
    sinew_fbx_property defaults[TAKE_PROPERTIES] = {
        {"LocalStart"}, {"LocalStop"}, {"ReferenceStart"}, {"ReferenceStop"}};
    sinew_fbx_read_properties(&scene->take_template, defaults, TAKE_PROPERTIES);
    for (sinew_fbx_index i = 0; periods && i < scene->object_count; i++) {
        if (is_listed(&scene->objects[i])) {
            periods[i] = declared_period(scene, i, defaults);
        }
    }
    for (size_t i = 0; periods && i < scene->link_count; i++) {
        sinew_fbx_index curve_node = scene->links[i].curve_node;
        period *p = &periods[sinew_fbx_take_of(scene, curve_node)];
        for (size_t axis = 0; axis < 3 && p->is_from_keys; axis++) {
            const sinew_fbx_curve *curve = sinew_fbx_read_curve(
                scene, scene->objects[curve_node].curve_node.curves[axis], animation);
            if (curve) {
                p->start = fmin(p->start, curve->keys[0].time);
                p->stop = fmax(p->stop, curve->keys[curve->key_count - 1].time);
            }
        }
    }
    return periods;
}

/* ---- One take's channels ---- */

enum { WEIGHT, MUTE, BLEND_MODE, ROTATION_MODE, SCALE_MODE, LAYER_PROPERTIES };

/* A layer or a curve node of the take. Many links may share one, so each is read once. */
typedef struct part {
    bool is_read, is_muted;
    sinew_fbx_channel channel; /* A layer sets only its own member. A value not given is NaN. */
} part;

typedef struct take {
    sinew_fbx_scene *scene;
    sinew_animation *animation;
    sinew_fbx_index object;
    uint32_t lowest_rank; /* Among its layers. */
    sinew_fbx_property layer_defaults[LAYER_PROPERTIES];
    part **parts; /* For each object. */
} take;

/* A link of the take, with what it is sorted by. */
typedef struct entry {
    uint32_t bone, vector, layer_rank, curve_node;
} entry;

static part *part_for(const take *t, sinew_fbx_index object)
{
    if (!t->parts[object]) {
        t->parts[object] = sinew_reader_allocate(t->scene->file.reader, 1, sizeof(part));
    }
    return t->parts[object];
}

static void read_layer(const take *t, sinew_fbx_index index, part *to)
{
    const sinew_fbx_object *objects = t->scene->objects, *object = &objects[index];
    sinew_fbx_property p[LAYER_PROPERTIES];
    memcpy(p, t->layer_defaults, sizeof p);
    sinew_fbx_record record = sinew_fbx_record_of(t->scene, index);
    sinew_fbx_read_properties(&record, p, LAYER_PROPERTIES);
    double mode = p[BLEND_MODE].value[0];
    bool is_base = object->kind != SINEW_FBX_LAYER || object->rank == t->lowest_rank;
    sinew_fbx_layer *layer = &to->channel.layer;
    *layer = (sinew_fbx_layer){
        .blend = is_base                 ? SINEW_FBX_REPLACE
                 : mode == SINEW_FBX_ADD ? SINEW_FBX_ADD
                 : mode == SINEW_FBX_MIX ? SINEW_FBX_MIX
                                         : SINEW_FBX_REPLACE,
        .composes_rotations = p[ROTATION_MODE].value[0] == 0,
        .multiplies_scales = p[SCALE_MODE].value[0] == 0,
        .percent = (float)p[WEIGHT].value[0],
    };
    if (!is_base && object->weight) {
        layer->percent_curve = sinew_fbx_read_curve(
            t->scene, objects[object->weight].curve_node.curves[0], t->animation);
    }
    to->is_muted = p[MUTE].value[0] != 0;
    to->is_read = true;
}

static void read_curve_node(const take *t, sinew_fbx_index index, part *to)
{
    const sinew_fbx_object *object = &t->scene->objects[index];
    part *layer = part_for(t, object->parent);
    if (!layer) {
        return;
    }
    if (!layer->is_read) {
        read_layer(t, object->parent, layer);
    }
    *to = *layer;

    const double none = (double)NAN;
    sinew_fbx_property p[2][3] = {{{"d|X", {none}}, {"d|Y", {none}}, {"d|Z", {none}}},
                                  {{"X", {none}}, {"Y", {none}}, {"Z", {none}}}};
    sinew_fbx_record record = sinew_fbx_record_of(t->scene, index);
    sinew_fbx_read_properties(&record, p[0], 3);
    sinew_fbx_read_properties(&record, p[1], 3);
    for (size_t axis = 0; axis < 3; axis++) {
        /* FBX 6 has a channel for each axis instead. */
        for (sinew_fbx_record r = sinew_fbx_first(&record); r.start; r = sinew_fbx_next(&r)) {
            if (sinew_fbx_is(r.name, "Channel") &&
                sinew_fbx_is(sinew_fbx_first_value(&r).text, p[1][axis].name)) {
                p[1][axis].value[0] = sinew_fbx_child_number(&r, "Default", none);
            }
        }
        to->channel.values[axis] = (float)p[isnan(p[0][axis].value[0]) ? 1 : 0][axis].value[0];
        to->channel.curves[axis] =
            sinew_fbx_read_curve(t->scene, object->curve_node.curves[axis], t->animation);
    }
}

/* An axis that has neither a curve nor a value changes nothing. */
static void fill_in_values(sinew_fbx_channel *channel, const sinew_fbx_node *node)
{
    sinew_vec3 rest = node->vectors[channel->vector];
    const float at_rest[3] = {rest.x, rest.y, rest.z};
    float nothing = channel->vector == SINEW_FBX_SCALING && channel->layer.multiplies_scales;
    for (size_t axis = 0; axis < 3; axis++) {
        if (isnan(channel->values[axis])) {
            channel->values[axis] = channel->layer.blend == SINEW_FBX_ADD ? nothing : at_rest[axis];
        }
    }
}

static int compare_entries(const void *first, const void *second)
{
    const entry *a = first, *b = second;
    const uint32_t pairs[][2] = {{a->bone, b->bone},
                                 {a->vector, b->vector},
                                 {a->layer_rank, b->layer_rank},
                                 {a->curve_node, b->curve_node}};
    for (size_t i = 0; i < SINEW_COUNT(pairs); i++) {
        if (pairs[i][0] != pairs[i][1]) {
            return pairs[i][0] < pairs[i][1] ? -1 : 1;
        }
    }
    return 0;
}

static size_t list_entries(const take *t, entry *entries)
{
    const sinew_fbx_scene *scene = t->scene;
    size_t count = 0;
    for (size_t i = 0; i < scene->link_count; i++) {
        const sinew_fbx_link *link = &scene->links[i];
        sinew_bone bone = scene->objects[link->node].node.bone;
        if (bone != SINEW_NO_BONE && sinew_fbx_take_of(scene, link->curve_node) == t->object) {
            const sinew_fbx_object *layer =
                &scene->objects[scene->objects[link->curve_node].parent];
            entries[count++] = (entry){(uint32_t)bone, link->vector, layer->rank, link->curve_node};
        }
    }
    qsort(entries, count, sizeof *entries, compare_entries);
    return count;
}

/* Returns whether any of them has a curve. */
static bool add_channels(const take *t, sinew_fbx_rig *rig, const entry *entries, size_t count)
{
    sinew_fbx_channel *channel =
        sinew_animation_allocate(t->scene->file.reader, t->animation, count, sizeof *channel);
    bool moves = false;
    for (size_t i = 0; channel && i < count; i++) {
        const entry *e = &entries[i];
        part *source = part_for(t, e->curve_node);
        if (source && !source->is_read) {
            read_curve_node(t, e->curve_node, source);
        }
        bool is_repeat = i > 0 && e->bone == e[-1].bone && e->vector == e[-1].vector &&
                         e->layer_rank == e[-1].layer_rank;
        if (!source || source->is_muted || is_repeat) {
            continue;
        }
        sinew_fbx_node *node = &rig->nodes[e->bone - rig->first_bone];
        *channel = source->channel;
        channel->vector = (sinew_fbx_vector)e->vector;
        fill_in_values(channel, node);
        moves = moves || channel->curves[0] || channel->curves[1] || channel->curves[2];
        node->channels = node->channel_count++ ? node->channels : channel;
        channel++;
    }
    return moves;
}

static void read_take(sinew_fbx_scene *scene, sinew_fbx_index object, sinew_fbx_rig *rig,
                      sinew_animation *animation)
{
    sinew_reader *reader = scene->file.reader;
    take t = {scene, animation, object, UINT32_MAX,
              .layer_defaults = {{"Weight", {100}},
                                 {"Mute"},
                                 {"BlendMode"},
                                 {"RotationAccumulationMode"},
                                 {"ScaleAccumulationMode"}}};
    sinew_fbx_read_properties(&scene->layer_template, t.layer_defaults, LAYER_PROPERTIES);
    for (size_t i = 0; i < scene->object_count; i++) {
        const sinew_fbx_object *layer = &scene->objects[i];
        if (layer->kind == SINEW_FBX_LAYER && layer->parent == object &&
            layer->rank < t.lowest_rank) {
            t.lowest_rank = layer->rank;
        }
    }
    t.parts = sinew_reader_allocate(reader, scene->object_count, sizeof(part *));
    entry *entries = sinew_reader_allocate(reader, scene->link_count, sizeof *entries);
    if (t.parts && entries && !add_channels(&t, rig, entries, list_entries(&t, entries))) {
        sinew_reader_warn(reader, "the animation moves no bone");
    }
}

void sinew_fbx_read_takes(sinew_fbx_scene *scene, sinew_fbx_rig *rig, sinew_model *model)
{
    sinew_reader *reader = scene->file.reader;
    size_t count = 0;
    for (size_t i = 0; i < scene->object_count; i++) {
        count += is_listed(&scene->objects[i]);
    }
    sinew_model_expect_animations(reader, model, count);
    sinew_fbx_index *takes = sinew_reader_allocate(reader, count, sizeof *takes);
    const period *periods = read_periods(scene, &model->animation);
    for (sinew_fbx_index i = 0; takes && periods && i < scene->object_count; i++) {
        if (is_listed(&scene->objects[i]) && sinew_reader_ok(reader)) {
            takes[model->animation_count] = i;
            sinew_model_list_animation(reader, model, sinew_fbx_name_of(scene, i),
                                       fmax(periods[i].stop - periods[i].start, 0) / scene->second);
        }
    }
    size_t chosen = model->wants_animation ? sinew_model_choose_animation(reader, model) : 0;
    if (!model->wants_animation || !takes || !periods || !sinew_reader_ok(reader)) {
        return;
    }
    const period *p = &periods[takes[chosen]];
    rig->start = p->start <= p->stop ? p->start : 0;
    rig->length = fmax(p->stop - p->start, 0);
    model->animation.duration = model->animations[chosen].duration;
    model->animation.evaluate = sinew_fbx_evaluate;
    model->animation.curves = rig;
    read_take(scene, takes[chosen], rig, &model->animation);
}
