#include "wire/mappings.h"

static Sinew__V1__Numbers *encode_numbers(sinew_codec *codec, const double *parts, size_t count)
{
    Sinew__V1__Numbers *message = sinew_codec_message(codec, &sinew__v1__numbers__descriptor);
    if (message) {
        message->parts = (double *)parts;
        message->n_parts = count;
    }
    return message;
}

static void decode_numbers(sinew_codec *codec, const char *field, const Sinew__V1__Numbers *message,
                           double *parts, size_t count)
{
    if (!sinew_decode_numbers(codec, field, message->parts, message->n_parts, sizeof *parts, parts,
                              count)) {
        sinew_codec_fail(codec, SINEW_INVALID, field, "has no numbers");
    }
}

static Sinew__V1__Curve *encode_curve(sinew_codec *codec, sinew_curve curve)
{
    sinew_codec_check_list(codec, "curve", curve.points, curve.count);
    Sinew__V1__Curve *message = sinew_codec_message(codec, &sinew__v1__curve__descriptor);
    if (message) {
        message->points = (float *)curve.points;
        message->n_points = 2 * curve.count;
    }
    return message;
}

static sinew_curve decode_curve(sinew_codec *codec, const Sinew__V1__Curve *message)
{
    if (message->n_points % 2 != 0) {
        sinew_codec_fail(codec, SINEW_INVALID, "curve", "must have two numbers for each point");
    }
    return (sinew_curve){(const sinew_curve_point *)message->points, message->n_points / 2};
}

/* The members of Value are numbered as sinew_value_kind is. */
static void encode_value(sinew_codec *codec, const void *source, void *target)
{
    const sinew_value *value = source;
    Sinew__V1__Value *message = target;
    message->kind_case = (Sinew__V1__Value__KindCase)value->kind;
    switch (value->kind) {
    case SINEW_VALUE_NONE:
        break;
    case SINEW_VALUE_BOOL:
        message->boolean = value->boolean;
        break;
    case SINEW_VALUE_NUMBER:
        message->number = value->number;
        break;
    case SINEW_VALUE_VECTOR:
        message->vector = encode_numbers(codec, value->numbers, 3);
        break;
    case SINEW_VALUE_ROTATION:
        message->rotation = encode_numbers(codec, value->numbers, 4);
        break;
    case SINEW_VALUE_TEXT:
        message->text = (char *)sinew_or_empty(value->text);
        break;
    case SINEW_VALUE_CURVE:
        message->curve = encode_curve(codec, value->curve);
        break;
    case SINEW_VALUE_LIST:
        message->list = sinew_codec_message(codec, &sinew__v1__empty__descriptor);
        break;
    case SINEW_VALUE_GROUP:
        message->group = sinew_codec_message(codec, &sinew__v1__empty__descriptor);
        break;
    default:
        sinew_codec_fail(codec, SINEW_INVALID, "kind", "is no kind of value");
    }
}

static void decode_value(sinew_codec *codec, const void *source, void *target)
{
    const Sinew__V1__Value *message = source;
    sinew_value *value = target;
    value->kind = (sinew_value_kind)message->kind_case;
    switch (value->kind) {
    case SINEW_VALUE_BOOL:
        value->boolean = message->boolean;
        break;
    case SINEW_VALUE_NUMBER:
        value->number = message->number;
        break;
    case SINEW_VALUE_VECTOR:
        decode_numbers(codec, "vector", message->vector, value->numbers, 3);
        break;
    case SINEW_VALUE_ROTATION:
        decode_numbers(codec, "rotation", message->rotation, value->numbers, 4);
        break;
    case SINEW_VALUE_TEXT:
        value->text = message->text;
        break;
    case SINEW_VALUE_CURVE:
        value->curve = decode_curve(codec, message->curve);
        break;
    default:
        break;
    }
}

const sinew_mapping sinew_wire_value = {&sinew__v1__value__descriptor, sizeof(sinew_value), false,
                                        encode_value, decode_value};

static void encode_setting(sinew_codec *codec, const void *source, void *target)
{
    const sinew_setting *setting = source;
    Sinew__V1__Setting *message = target;
    message->path = (char *)setting->path;
    message->value = sinew_encode(codec, &sinew_wire_value, "value", &setting->value);
}

static void decode_setting(sinew_codec *codec, const void *source, void *target)
{
    const Sinew__V1__Setting *message = source;
    sinew_setting *setting = target;
    setting->path = message->path;
    sinew_decode_into(codec, &sinew_wire_value, "value", message->value, &setting->value);
}

const sinew_mapping sinew_wire_setting = {&sinew__v1__setting__descriptor, sizeof(sinew_setting),
                                          false, encode_setting, decode_setting};

static void encode_binding(sinew_codec *codec, const void *source, void *target)
{
    (void)codec;
    const sinew_binding *binding = source;
    Sinew__V1__Binding *message = target;
    message->path = (char *)binding->path;
    message->variable = (char *)binding->variable;
}

static void decode_binding(sinew_codec *codec, const void *source, void *target)
{
    (void)codec;
    const Sinew__V1__Binding *message = source;
    *(sinew_binding *)target = (sinew_binding){message->path, message->variable};
}

static const sinew_mapping wire_binding = {&sinew__v1__binding__descriptor, sizeof(sinew_binding),
                                           false, encode_binding, decode_binding};

static void encode_modifier(sinew_codec *codec, const void *source, void *target)
{
    const sinew_modifier_def *def = source;
    Sinew__V1__Modifier *message = target;
    message->name = (char *)def->name;
    message->type = (char *)def->type;
    SINEW_PUT_LIST(codec, message, settings, &sinew_wire_setting, def->settings,
                   def->setting_count);
    SINEW_PUT_LIST(codec, message, bindings, &wire_binding, def->bindings, def->binding_count);
}

static void decode_modifier(sinew_codec *codec, const void *source, void *target)
{
    const Sinew__V1__Modifier *message = source;
    sinew_modifier_def *def = target;
    def->name = message->name;
    def->type = message->type;
    def->settings =
        SINEW_TAKE_LIST(codec, message, settings, &sinew_wire_setting, &def->setting_count);
    def->bindings = SINEW_TAKE_LIST(codec, message, bindings, &wire_binding, &def->binding_count);
}

const sinew_mapping sinew_wire_modifier = {&sinew__v1__modifier__descriptor,
                                           sizeof(sinew_modifier_def), true, encode_modifier,
                                           decode_modifier};

static void encode_failure(sinew_codec *codec, const void *source, void *target)
{
    (void)codec;
    const sinew_error *error = source;
    Sinew__V1__Failure *message = target;
    SINEW_PUT(message, status, (Sinew__V1__Status)error->status);
    message->field = (char *)error->field;
    message->message = (char *)error->message;
}

static void decode_failure(sinew_codec *codec, const void *source, void *target)
{
    const Sinew__V1__Failure *message = source;
    if (message->status == SINEW__V1__STATUS__STATUS_OK) {
        sinew_codec_fail(codec, SINEW_INVALID, "status", "is required");
    }
    sinew_fail(target, (sinew_status)message->status, message->field, "%s",
               sinew_or_empty(message->message));
}

const sinew_mapping sinew_wire_failure = {&sinew__v1__failure__descriptor, sizeof(sinew_error),
                                          false, encode_failure, decode_failure};
