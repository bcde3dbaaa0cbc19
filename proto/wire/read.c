#include "wire/mappings.h"

static void encode_gizmo(sinew_codec *codec, const void *source, void *target)
{
    const sinew_gizmo *gizmo = sinew_codec_copy(codec, source, 1, sizeof *gizmo);
    Sinew__V1__Gizmo *message = target;
    if (!gizmo) {
        return;
    }
    SINEW_PUT_NONZERO(message, shape, (Sinew__V1__GizmoShape)gizmo->shape);
    message->role = sinew_codec_text(codec, gizmo->role);
    message->path = sinew_codec_text(codec, gizmo->path);
    SINEW_PUT_NUMBERS(message, start, &gizmo->from);
    SINEW_PUT_NUMBERS(message, end, &gizmo->to);
    SINEW_PUT(message, radius, gizmo->radius);
    SINEW_PUT(message, angle, gizmo->angle);
}

static void decode_gizmo(sinew_codec *codec, const void *source, void *target)
{
    const Sinew__V1__Gizmo *message = source;
    sinew_gizmo *gizmo = target;
    gizmo->shape = (sinew_gizmo_shape)message->shape;
    gizmo->role = sinew_or_empty(message->role);
    gizmo->path = sinew_or_empty(message->path);
    SINEW_TAKE_NUMBERS(codec, message, start, &gizmo->from);
    SINEW_TAKE_NUMBERS(codec, message, end, &gizmo->to);
    gizmo->radius = message->radius;
    gizmo->angle = message->angle;
}

const sinew_mapping sinew_wire_gizmo = {&sinew__v1__gizmo__descriptor, sizeof(sinew_gizmo), false,
                                        encode_gizmo, decode_gizmo};

static sinew_value *copy_value(sinew_codec *codec, const sinew_value *value)
{
    sinew_value *copy = sinew_codec_copy(codec, value, 1, sizeof *copy);
    if (copy && value->kind == SINEW_VALUE_TEXT) {
        copy->text = sinew_codec_text(codec, value->text);
    } else if (copy && value->kind == SINEW_VALUE_CURVE) {
        copy->curve.points = sinew_codec_copy(codec, value->curve.points, value->curve.count,
                                              sizeof *value->curve.points);
    }
    return copy;
}

static void encode_row(sinew_codec *codec, const void *source, void *target)
{
    const sinew_row_info *row = source;
    Sinew__V1__Row *message = target;
    message->path = sinew_codec_text(codec, row->path);
    SINEW_PUT(message, kind, (Sinew__V1__RowKind)row->kind);
    message->unit = sinew_codec_text(codec, row->unit);
    message->meaning = sinew_codec_text(codec, row->meaning);
    message->initial =
        sinew_encode(codec, &sinew_wire_value, "initial", copy_value(codec, &row->initial));
    if (row->has_range) {
        const double range[] = {row->min, row->max};
        message->n_range = SINEW_COUNT(range);
        message->range = sinew_codec_copy(codec, range, 1, sizeof range);
    }
    SINEW_PUT_NONZERO(message, is_required, row->required);
    SINEW_PUT_NONZERO(message, is_live, row->live);
    message->n_choices = row->choice_count;
    message->choices = sinew_codec_allocate(codec, row->choice_count, sizeof *message->choices);
    for (size_t i = 0; message->choices && i < row->choice_count; i++) {
        message->choices[i] = sinew_codec_text(codec, row->choices[i]);
    }
}

static void decode_row(sinew_codec *codec, const void *source, void *target)
{
    const Sinew__V1__Row *message = source;
    sinew_row_info *row = target;
    row->path = sinew_or_empty(message->path);
    row->kind = (sinew_row_kind)message->kind;
    row->unit = sinew_or_empty(message->unit);
    row->meaning = sinew_or_empty(message->meaning);
    sinew_decode_into(codec, &sinew_wire_value, "initial", message->initial, &row->initial);
    double range[2] = {0};
    row->has_range = SINEW_TAKE_NUMBERS(codec, message, range, &range);
    row->min = range[0];
    row->max = range[1];
    row->required = message->is_required;
    row->live = message->is_live;
    row->choices = (const char *const *)message->choices;
    row->choice_count = message->n_choices;
}

const sinew_mapping sinew_wire_row = {&sinew__v1__row__descriptor, sizeof(sinew_row_info), false,
                                      encode_row, decode_row};
