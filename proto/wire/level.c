#include "wire/mappings.h"

static void encode_mesh(sinew_codec *codec, const void *source, void *target)
{
    const sinew_mesh_def *def = source;
    Sinew__V1__Mesh *message = target;
    SINEW_PUT_ARRAY(codec, message, vertices, def->vertices, def->vertex_count);
    SINEW_PUT_ARRAY(codec, message, triangles, def->triangles, def->triangle_count);
    message->n_vertices *= 3;
    message->n_triangles *= 3;
}

static size_t count_triples(sinew_codec *codec, const char *field, size_t count)
{
    if (count % 3 != 0) {
        sinew_codec_fail(codec, SINEW_INVALID, field, "must hold three numbers for each");
    }
    return count / 3;
}

static void decode_mesh(sinew_codec *codec, const void *source, void *target)
{
    const Sinew__V1__Mesh *message = source;
    sinew_mesh_def *def = target;
    def->vertices = (const sinew_vec3 *)message->vertices;
    def->vertex_count = count_triples(codec, "vertices", message->n_vertices);
    def->triangles = message->triangles;
    def->triangle_count = count_triples(codec, "triangles", message->n_triangles);
}

const sinew_mapping sinew_wire_mesh = {&sinew__v1__mesh__descriptor, sizeof(sinew_mesh_def), true,
                                       encode_mesh, decode_mesh};

static void encode_piece(sinew_codec *codec, const void *source, void *target)
{
    const sinew_piece_def *def = source;
    Sinew__V1__Piece *message = target;
    message->name = (char *)def->name;
    SINEW_PUT_NUMBERS(message, translation, &def->translation);
    sinew_quat turn = def->rotation;
    if (turn.x != 0 || turn.y != 0 || turn.z != 0 || turn.w != 0) {
        SINEW_PUT_NUMBERS(message, rotation, &def->rotation);
    }
    SINEW_PUT_NONZERO(message, layers, def->layers);
    if (def->box.x != 0 || def->box.y != 0 || def->box.z != 0) {
        SINEW_PUT_NUMBERS(message, box, &def->box);
    }
    const sinew_mesh_def *mesh = def->built_mesh ? sinew_mesh_content(def->built_mesh) : def->mesh;
    message->mesh = mesh ? sinew_encode(codec, &sinew_wire_mesh, "mesh", mesh) : NULL;
}

static void decode_piece(sinew_codec *codec, const void *source, void *target)
{
    const Sinew__V1__Piece *message = source;
    sinew_piece_def *def = target;
    def->name = message->name;
    SINEW_TAKE_NUMBERS(codec, message, translation, &def->translation);
    SINEW_TAKE_NUMBERS(codec, message, rotation, &def->rotation);
    def->layers = message->layers;
    SINEW_TAKE_NUMBERS(codec, message, box, &def->box);
    def->mesh = message->mesh ? sinew_decode(codec, &sinew_wire_mesh, "mesh", message->mesh) : NULL;
}

const sinew_mapping sinew_wire_piece = {&sinew__v1__piece__descriptor, sizeof(sinew_piece_def),
                                        true, encode_piece, decode_piece};

void sinew_encode_place(sinew_codec *codec, const void *source, void *target)
{
    (void)codec;
    const sinew_place_event *place = source;
    Sinew__V1__PlaceEvent *message = target;
    message->piece = (char *)place->piece;
    if (place->has_translation) {
        SINEW_PUT_NUMBERS(message, translation, &place->translation);
    }
    if (place->has_rotation) {
        SINEW_PUT_NUMBERS(message, rotation, &place->rotation);
    }
    SINEW_PUT_NONZERO(message, teleport, place->teleport);
}

void sinew_decode_place(sinew_codec *codec, const void *source, void *target)
{
    const Sinew__V1__PlaceEvent *message = source;
    sinew_place_event *place = target;
    place->piece = message->piece;
    place->has_translation = SINEW_TAKE_NUMBERS(codec, message, translation, &place->translation);
    place->has_rotation = SINEW_TAKE_NUMBERS(codec, message, rotation, &place->rotation);
    place->teleport = message->teleport;
}

static const sinew_mapping wire_place = {&sinew__v1__place_event__descriptor,
                                         sizeof(sinew_place_event), false, sinew_encode_place,
                                         sinew_decode_place};

static void encode_places(sinew_codec *codec, const void *source, void *target)
{
    const sinew_place_list *list = source;
    Sinew__V1__PlaceList *message = target;
    SINEW_PUT_LIST(codec, message, places, &wire_place, list->places, list->place_count);
    message->has_time = list->has_time;
    message->time = list->time;
}

static void decode_places(sinew_codec *codec, const void *source, void *target)
{
    const Sinew__V1__PlaceList *message = source;
    sinew_place_list *list = target;
    list->places = SINEW_TAKE_LIST(codec, message, places, &wire_place, &list->place_count);
    list->has_time = message->has_time;
    list->time = message->time;
}

const sinew_mapping sinew_wire_places = {&sinew__v1__place_list__descriptor,
                                         sizeof(sinew_place_list), true, encode_places,
                                         decode_places};
