#include "formats/fbx/fbx_scene.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_OBJECTS = 1 << 21 };

/* FBX 7 refers to an object by a number, and FBX 6 by its class and name. */
typedef struct sinew_fbx_id {
    uint64_t number;
    const char *text;
    uint32_t text_size;
    sinew_fbx_index object;
} id;

/* ---- Lists ---- */

static bool make_room(sinew_fbx_scene *scene, void *items, size_t *capacity, size_t count,
                      size_t size)
{
    sinew_reader *reader = scene->file.reader;
    if (count >= MOST_OBJECTS) {
        sinew_reader_fail(reader, SINEW_LIMIT, NULL,
                          "the file is over the limit of %d nodes, curves and channels",
                          MOST_OBJECTS);
    } else if (!sinew_reserve(NULL, items, capacity, count + 1, size)) {
        sinew_reader_check_allocation(reader, NULL);
    }
    return sinew_reader_ok(reader);
}

/* 0 on failure. */
static sinew_fbx_index add_object(sinew_fbx_scene *scene, const char *start, sinew_fbx_kind kind)
{
    if (!make_room(scene, &scene->objects, &scene->object_capacity, scene->object_count,
                   sizeof *scene->objects)) {
        return 0;
    }
    scene->objects[scene->object_count].start = start;
    scene->objects[scene->object_count].kind = kind;
    return (sinew_fbx_index)scene->object_count++;
}

static id id_from(sinew_fbx_value value, sinew_fbx_index object)
{
    return (id){value.bits, value.text.at, (uint32_t)sinew_fbx_size(value.text), object};
}

static void add_id(sinew_fbx_scene *scene, sinew_fbx_value value, sinew_fbx_index object)
{
    if (make_room(scene, &scene->ids, &scene->id_capacity, scene->id_count, sizeof *scene->ids)) {
        scene->ids[scene->id_count++] = id_from(value, object);
    }
}

/* Does nothing for a property that is no part of a transform. */
static void add_link(sinew_fbx_scene *scene, sinew_fbx_index curve_node, sinew_fbx_index node,
                     sinew_fbx_vector vector)
{
    if (vector < SINEW_FBX_VECTORS && make_room(scene, &scene->links, &scene->link_capacity,
                                                scene->link_count, sizeof *scene->links)) {
        scene->links[scene->link_count++] = (sinew_fbx_link){curve_node, node, vector};
    }
}

static int compare_values(const id *a, const id *b)
{
    if (a->number != b->number || a->text_size != b->text_size) {
        return (a->number != b->number ? a->number < b->number : a->text_size < b->text_size) ? -1
                                                                                              : 1;
    }
    return a->text_size ? memcmp(a->text, b->text, a->text_size) : 0;
}

static int compare_ids(const void *first, const void *second)
{
    const id *a = first, *b = second;
    int order = compare_values(a, b);
    return order ? order : (a->object > b->object) - (a->object < b->object);
}

/* The first object with that id, or NULL. */
static sinew_fbx_object *find(const sinew_fbx_scene *scene, sinew_fbx_value value)
{
    id wanted = id_from(value, 0);
    size_t low = 0;
    for (size_t high = scene->id_count; low < high;) {
        size_t middle = (low + high) / 2;
        if (compare_values(&scene->ids[middle], &wanted) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return value.kind && low < scene->id_count && compare_values(&scene->ids[low], &wanted) == 0
               ? &scene->objects[scene->ids[low].object]
               : NULL;
}

static sinew_fbx_index index_of(const sinew_fbx_scene *scene, const sinew_fbx_object *object)
{
    return (sinew_fbx_index)(object - scene->objects);
}

/* ---- Objects ---- */

static bool is_visual(const sinew_fbx_record *record, sinew_fbx_span type)
{
    if (sinew_fbx_is(type, "Mesh") && record->file->version >= 7000) {
        sinew_fbx_record faces = sinew_fbx_child(record, "PolygonVertexIndex");
        return sinew_fbx_values_of(&faces).array_length > 0;
    }
    return sinew_fbx_is(type, "Mesh") || sinew_fbx_is(type, "Line") ||
           sinew_fbx_is(type, "Camera") || sinew_fbx_is(type, "Light");
}

/* Its values are its id (from FBX 7 on), its name and its type. */
static void read_object(sinew_fbx_scene *scene, const sinew_fbx_record *record, sinew_fbx_kind kind)
{
    sinew_fbx_values values = sinew_fbx_values_of(record);
    sinew_fbx_value own_id = sinew_fbx_take(&values);
    if (own_id.kind == SINEW_FBX_NUMBER) {
        sinew_fbx_take(&values);
    }
    sinew_fbx_span type = sinew_fbx_take(&values).text;
    if (kind == SINEW_FBX_VISUAL && !is_visual(record, type)) {
        return;
    }
    sinew_fbx_index object = add_object(scene, record->start, kind);
    if (object) {
        /* In FBX 6 a node is its own mesh, camera or light. */
        scene->objects[object].is_visual = own_id.kind == SINEW_FBX_TEXT && is_visual(record, type);
        scene->objects[object].is_effector =
            sinew_fbx_is(type, "IKEffector") || sinew_fbx_is(type, "FKEffector");
        add_id(scene, own_id, object);
    }
}

static void read_objects(sinew_fbx_scene *scene, const sinew_fbx_record *list)
{
    static const struct {
        const char *name;
        sinew_fbx_kind kind;
    } kinds[] = {
        {"AnimationCurve", SINEW_FBX_CURVE}, {"AnimationCurveNode", SINEW_FBX_CURVE_NODE},
        {"AnimationLayer", SINEW_FBX_LAYER}, {"AnimationStack", SINEW_FBX_TAKE},
        {"Geometry", SINEW_FBX_VISUAL},      {"Model", SINEW_FBX_NODE},
        {"NodeAttribute", SINEW_FBX_VISUAL},
    };
    for (sinew_fbx_record r = sinew_fbx_first(list); r.start; r = sinew_fbx_next(&r)) {
        for (size_t i = 0; i < SINEW_COUNT(kinds); i++) {
            if (sinew_fbx_is(r.name, kinds[i].name)) {
                read_object(scene, &r, kinds[i].kind);
            }
        }
        if (!scene->settings.start && sinew_fbx_is(r.name, "GlobalSettings")) {
            scene->settings = r; /* Where FBX 6 has them. */
        }
    }
}

static void add_root(sinew_fbx_scene *scene, const sinew_fbx_record *documents)
{
    static const char in_text[] = "Model::Scene", in_binary[] = "Scene\0\1Model";
    const char *name = scene->file.is_text ? in_text : in_binary;
    sinew_fbx_record document = sinew_fbx_child(documents, "Document");
    sinew_fbx_record root = sinew_fbx_child(&document, "RootNode");
    add_object(scene, NULL, SINEW_FBX_NODE);
    add_id(scene, sinew_fbx_first_value(&root), 0);
    add_id(scene, (sinew_fbx_value){.text = {name, name + strlen(in_text)}}, 0);
}

static void read_templates(sinew_fbx_scene *scene, const sinew_fbx_record *definitions)
{
    scene->node_template = scene->take_template = scene->layer_template =
        (sinew_fbx_record){&scene->file};
    for (sinew_fbx_record r = sinew_fbx_first(definitions); r.start; r = sinew_fbx_next(&r)) {
        sinew_fbx_span type = sinew_fbx_first_value(&r).text;
        sinew_fbx_record *kept = sinew_fbx_is(type, "Model")            ? &scene->node_template
                                 : sinew_fbx_is(type, "AnimationStack") ? &scene->take_template
                                 : sinew_fbx_is(type, "AnimationLayer") ? &scene->layer_template
                                                                        : NULL;
        if (kept) {
            *kept = sinew_fbx_child(&r, "PropertyTemplate");
        }
    }
}

/* ---- Connections ---- */

static sinew_fbx_vector vector_named(sinew_fbx_span name)
{
    sinew_fbx_vector vector = 0;
    while (vector < SINEW_FBX_VECTORS && !sinew_fbx_is(name, sinew_fbx_vector_name(vector))) {
        vector++;
    }
    return vector;
}

/* A curve for a property of one number has that property's name, and counts as its x. */
static size_t axis_named(sinew_fbx_span name)
{
    return sinew_fbx_is(name, "d|Y") || sinew_fbx_is(name, "Y")   ? 1
           : sinew_fbx_is(name, "d|Z") || sinew_fbx_is(name, "Z") ? 2
                                                                  : 0;
}

void sinew_fbx_attach(sinew_fbx_scene *scene, sinew_fbx_index child, sinew_fbx_index parent)
{
    sinew_fbx_object *above = &scene->objects[parent];
    if (above->node.last_child) {
        scene->objects[above->node.last_child].node.next_sibling = child;
    } else {
        above->node.first_child = child;
    }
    above->node.last_child = child;
}

static void connect_objects(sinew_fbx_scene *scene, sinew_fbx_object *from, sinew_fbx_object *to,
                            uint32_t rank)
{
    bool are_nodes = from->kind == SINEW_FBX_NODE && to->kind == SINEW_FBX_NODE && from->start;
    bool is_part = (from->kind == SINEW_FBX_LAYER && to->kind == SINEW_FBX_TAKE) ||
                   (from->kind == SINEW_FBX_CURVE_NODE && to->kind == SINEW_FBX_LAYER);
    if (from->kind == SINEW_FBX_VISUAL) {
        to->is_visual = true;
    } else if ((are_nodes || is_part) && from->rank == 0) {
        from->parent = index_of(scene, to);
        from->rank = rank;
        if (are_nodes) {
            sinew_fbx_attach(scene, index_of(scene, from), from->parent);
        }
    }
}

/* to is NULL for an object of a kind that is not kept. */
static void connect_to_property(sinew_fbx_scene *scene, sinew_fbx_object *from,
                                sinew_fbx_object *to, sinew_fbx_span property)
{
    bool is_curve_node = from->kind == SINEW_FBX_CURVE_NODE;
    if (!to || !to->start) {
        if (is_curve_node && sinew_fbx_is(property, "DeformPercent")) {
            from->curve_node.morphs = true;
        }
    } else if (from->kind == SINEW_FBX_CURVE && to->kind == SINEW_FBX_CURVE_NODE) {
        to->curve_node.curves[axis_named(property)] = index_of(scene, from);
    } else if (is_curve_node && to->kind == SINEW_FBX_NODE) {
        add_link(scene, index_of(scene, from), index_of(scene, to), vector_named(property));
    } else if (is_curve_node && to->kind == SINEW_FBX_LAYER && sinew_fbx_is(property, "Weight")) {
        to->weight = index_of(scene, from);
    }
}

static void read_connections(sinew_fbx_scene *scene, const sinew_fbx_record *list)
{
    uint32_t rank = 0;
    for (sinew_fbx_record r = sinew_fbx_first(list); r.start; r = sinew_fbx_next(&r)) {
        sinew_fbx_values values = sinew_fbx_values_of(&r);
        sinew_fbx_span type = sinew_fbx_take(&values).text;
        sinew_fbx_object *from = find(scene, sinew_fbx_take(&values));
        sinew_fbx_object *to = find(scene, sinew_fbx_take(&values));
        if (from && to && sinew_fbx_is(type, "OO")) {
            connect_objects(scene, from, to, ++rank);
        } else if (from && sinew_fbx_is(type, "OP")) {
            connect_to_property(scene, from, to, sinew_fbx_take(&values).text);
        }
    }
}

/* ---- The takes of FBX 6, which hold their curves in a tree of channels ---- */

static sinew_fbx_span channel_name(const sinew_fbx_record *record)
{
    return sinew_fbx_is(record->name, "Channel") ? sinew_fbx_first_value(record).text
                                                 : (sinew_fbx_span){0};
}

static void read_channel(sinew_fbx_scene *scene, const sinew_fbx_record *channel,
                         sinew_fbx_index take, sinew_fbx_index node, sinew_fbx_vector vector)
{
    sinew_fbx_index curve_node =
        vector < SINEW_FBX_VECTORS ? add_object(scene, channel->start, SINEW_FBX_CURVE_NODE) : 0;
    if (!curve_node) {
        return;
    }
    scene->objects[curve_node].parent = take;
    add_link(scene, curve_node, node, vector);
    for (sinew_fbx_record r = sinew_fbx_first(channel); r.start; r = sinew_fbx_next(&r)) {
        if (sinew_fbx_child(&r, "Key").start) {
            sinew_fbx_index curve = add_object(scene, r.start, SINEW_FBX_CURVE);
            scene->objects[curve_node].curve_node.curves[axis_named(channel_name(&r))] = curve;
        }
    }
}

static void read_channels(sinew_fbx_scene *scene, const sinew_fbx_record *model,
                          sinew_fbx_index take, sinew_fbx_index node)
{
    for (sinew_fbx_record r = sinew_fbx_first(model); r.start; r = sinew_fbx_next(&r)) {
        if (!sinew_fbx_is(channel_name(&r), "Transform")) {
            read_channel(scene, &r, take, node, vector_named(channel_name(&r)));
            continue;
        }
        for (sinew_fbx_record part = sinew_fbx_first(&r); part.start;
             part = sinew_fbx_next(&part)) {
            sinew_fbx_span name = channel_name(&part);
            read_channel(scene, &part, take, node,
                         sinew_fbx_is(name, "T")   ? SINEW_FBX_TRANSLATION
                         : sinew_fbx_is(name, "R") ? SINEW_FBX_ROTATION
                         : sinew_fbx_is(name, "S") ? SINEW_FBX_SCALING
                                                   : SINEW_FBX_VECTORS);
        }
    }
}

static void read_old_take(sinew_fbx_scene *scene, const sinew_fbx_record *record)
{
    sinew_fbx_index take = add_object(scene, record->start, SINEW_FBX_TAKE);
    for (sinew_fbx_record r = sinew_fbx_first(record); r.start; r = sinew_fbx_next(&r)) {
        const sinew_fbx_object *node =
            sinew_fbx_is(r.name, "Model") ? find(scene, sinew_fbx_first_value(&r)) : NULL;
        if (node && node->start && node->kind == SINEW_FBX_NODE) {
            read_channels(scene, &r, take, index_of(scene, node));
        }
    }
}

/* ---- The whole ---- */

sinew_fbx_index sinew_fbx_take_of(const sinew_fbx_scene *scene, sinew_fbx_index curve_node)
{
    sinew_fbx_index layer = scene->objects[curve_node].parent;
    return scene->objects[layer].kind == SINEW_FBX_LAYER ? scene->objects[layer].parent : layer;
}

static bool plays(const sinew_fbx_scene *scene, sinew_fbx_index curve_node)
{
    const sinew_fbx_index *curves = scene->objects[curve_node].curve_node.curves;
    return (curves[0] || curves[1] || curves[2]) && sinew_fbx_take_of(scene, curve_node);
}

static void mark_animated(sinew_fbx_scene *scene)
{
    for (size_t i = 0; i < scene->link_count; i++) {
        const sinew_fbx_link *link = &scene->links[i];
        if (plays(scene, link->curve_node)) {
            scene->objects[link->node].is_animated = true;
            scene->objects[sinew_fbx_take_of(scene, link->curve_node)].is_animated = true;
        }
    }
    for (sinew_fbx_index i = 0; i < scene->object_count; i++) {
        const sinew_fbx_object *object = &scene->objects[i];
        if (object->kind == SINEW_FBX_CURVE_NODE && object->curve_node.morphs && plays(scene, i)) {
            scene->objects[sinew_fbx_take_of(scene, i)].is_animated = true;
        }
    }
}

static void check_version(sinew_fbx_file *file)
{
    if (file->version < 6000) {
        sinew_reader_fail(file->reader, SINEW_UNSUPPORTED, NULL,
                          "FBX version %u is too old; export it as FBX 6 (2006) or later",
                          (unsigned)file->version);
    }
}

static void read_header(sinew_fbx_scene *scene, const sinew_fbx_record *header)
{
    enum { OLD_TIME_CODE = 127 };
    sinew_fbx_file *file = &scene->file;
    if (file->is_text) {
        double version = sinew_fbx_child_number(header, "FBXVersion", 7400);
        file->version = version >= 0 && version < 1e6 ? (uint32_t)version : 0;
        check_version(file);
    }
    /* FBX 2019.5 brought a second unit of time, which is the default from version 8000 on. */
    bool has_old_time = file->version < 8000;
    if (sinew_fbx_child_number(header, "FBXHeaderVersion", 0) >= 1004) {
        sinew_fbx_record flags = sinew_fbx_child(header, "OtherFlags");
        has_old_time = OLD_TIME_CODE == sinew_fbx_child_number(&flags, "TCDefinition",
                                                               has_old_time ? OLD_TIME_CODE : 0);
    }
    scene->second = has_old_time ? 46186158000.0 : 141120000.0;
}

void sinew_fbx_scene_read(sinew_fbx_scene *scene)
{
    enum { HEADER, SETTINGS, DOCUMENTS, DEFINITIONS, OBJECTS, CONNECTIONS, TAKES, SECTIONS };
    static const char *const names[SECTIONS] = {
        "FBXHeaderExtension", "GlobalSettings", "Documents", "Definitions", "Objects",
        "Connections",        "Takes"};
    sinew_fbx_record top = sinew_fbx_top(&scene->file), sections[SECTIONS];
    if (!scene->file.is_text) {
        check_version(&scene->file);
    }
    sinew_fbx_children(&top, names, SECTIONS, sections);
    read_header(scene, &sections[HEADER]);
    for (size_t i = OBJECTS; i <= CONNECTIONS; i++) {
        if (!sections[i].start) {
            sinew_reader_fail(scene->file.reader, SINEW_INVALID, NULL,
                              "the file has no %s; it may be cut short", names[i]);
        }
    }
    scene->settings = sections[SETTINGS];
    read_templates(scene, &sections[DEFINITIONS]);
    add_root(scene, &sections[DOCUMENTS]);
    read_objects(scene, &sections[OBJECTS]);

    const sinew_fbx_record *takes = &sections[TAKES];
    bool is_old = scene->file.version < 7000;
    for (sinew_fbx_record r = sinew_fbx_first(takes); r.start && !is_old; r = sinew_fbx_next(&r)) {
        if (sinew_fbx_is(r.name, "Take")) {
            read_object(scene, &r, SINEW_FBX_TAKE_TIMES);
        }
    }
    if (!sinew_reader_ok(scene->file.reader)) {
        return;
    }
    qsort(scene->ids, scene->id_count, sizeof *scene->ids, compare_ids);
    read_connections(scene, &sections[CONNECTIONS]);
    for (sinew_fbx_record r = sinew_fbx_first(takes); r.start && is_old; r = sinew_fbx_next(&r)) {
        if (sinew_fbx_is(r.name, "Take")) {
            read_old_take(scene, &r);
        }
    }
    mark_animated(scene);
}

void sinew_fbx_scene_free(sinew_fbx_scene *scene)
{
    sinew_release(NULL, scene->objects, scene->object_capacity, sizeof *scene->objects);
    sinew_release(NULL, scene->links, scene->link_capacity, sizeof *scene->links);
    sinew_release(NULL, scene->ids, scene->id_capacity, sizeof *scene->ids);
    sinew_arena_free(&scene->file.inflated);
}

/* ---- What an object's record holds ---- */

sinew_fbx_record sinew_fbx_record_of(sinew_fbx_scene *scene, sinew_fbx_index object)
{
    return sinew_fbx_record_at(&scene->file, scene->objects[object].start);
}

/* Text has "Class::name", and binary "name\0\1Class". A take of FBX 6 has no class. */
static sinew_fbx_span bare_name(const sinew_fbx_record *record)
{
    sinew_fbx_values values = sinew_fbx_values_of(record);
    sinew_fbx_value first = sinew_fbx_take(&values);
    sinew_fbx_span name = first.kind == SINEW_FBX_TEXT ? first.text : sinew_fbx_take(&values).text;
    bool is_text = record->file->is_text;
    for (size_t i = 0; i + 1 < sinew_fbx_size(name) && !sinew_fbx_is(record->name, "Take"); i++) {
        if (memcmp(name.at + i, is_text ? "::" : "\0\1", 2) == 0) {
            return is_text ? (sinew_fbx_span){name.at + i + 2, name.end}
                           : (sinew_fbx_span){name.at, name.at + i};
        }
    }
    return name;
}

const char *sinew_fbx_name_of(sinew_fbx_scene *scene, sinew_fbx_index object)
{
    static const char quote[] = "&quot;";
    sinew_fbx_record record = sinew_fbx_record_of(scene, object);
    sinew_fbx_span name = bare_name(&record);
    char *copy = sinew_reader_allocate(scene->file.reader, sinew_fbx_size(name) + 1, 1);
    for (char *out = copy; out && sinew_fbx_size(name) > 0; out++) {
        bool is_quote = scene->file.is_text && strncmp(name.at, quote, strlen(quote)) == 0;
        *out = (char)(is_quote ? '"' : *name.at);
        name.at += is_quote ? strlen(quote) : 1;
    }
    return copy ? copy : "";
}

sinew_fbx_record sinew_fbx_times_of(sinew_fbx_scene *scene, sinew_fbx_index take)
{
    sinew_fbx_record record = sinew_fbx_record_of(scene, take);
    if (sinew_fbx_is(record.name, "Take")) {
        return record;
    }
    sinew_fbx_object *times =
        find(scene, (sinew_fbx_value){SINEW_FBX_TEXT, .text = bare_name(&record)});
    if (!times || times->kind != SINEW_FBX_TAKE_TIMES || times->parent) {
        return (sinew_fbx_record){&scene->file};
    }
    times->parent = take; /* So that many takes of one name do not all read it. */
    return sinew_fbx_record_at(&scene->file, times->start);
}
