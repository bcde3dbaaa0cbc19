#include "wire/mappings.h"

#include <string.h>

static void encode_spawn(sinew_codec *codec, const void *source, void *target)
{
    (void)codec;
    const sinew_spawn_def *def = source;
    Sinew__V1__Spawn *message = target;
    SINEW_PUT_NONZERO(message, character, def->character);
    message->profile = (char *)def->profile;
    SINEW_PUT_NONZERO(message, untrusted, def->untrusted);
}

static void decode_spawn(sinew_codec *codec, const void *source, void *target)
{
    (void)codec;
    const Sinew__V1__Spawn *message = source;
    sinew_spawn_def *def = target;
    def->character = message->character;
    def->profile = message->profile;
    def->untrusted = message->untrusted;
}

static const sinew_mapping wire_spawn = {&sinew__v1__spawn__descriptor, sizeof(sinew_spawn_def),
                                         true, encode_spawn, decode_spawn};

static void encode_step(sinew_codec *codec, const void *source, void *target)
{
    const sinew_batch *batch = source;
    Sinew__V1__Step *message = target;
    SINEW_PUT_LIST(codec, message, frames, &sinew_wire_frame, batch->frames, batch->frame_count);
    SINEW_PUT_LIST(codec, message, shots, &sinew_wire_query, batch->shots, batch->shot_count);
}

static void decode_step(sinew_codec *codec, const void *source, void *target)
{
    const Sinew__V1__Step *message = source;
    sinew_batch *batch = target;
    batch->frames = SINEW_TAKE_LIST(codec, message, frames, &sinew_wire_frame, &batch->frame_count);
    batch->shots = SINEW_TAKE_LIST(codec, message, shots, &sinew_wire_query, &batch->shot_count);
}

static const sinew_mapping wire_step = {&sinew__v1__step__descriptor, sizeof(sinew_batch), true,
                                        encode_step, decode_step};

static void encode_events(sinew_codec *codec, const void *source, void *target)
{
    const sinew_event_list *list = source;
    Sinew__V1__EventList *message = target;
    SINEW_PUT_NONZERO(message, character, list->character);
    SINEW_PUT_LIST(codec, message, events, &sinew_wire_event, list->events, list->event_count);
}

static void decode_events(sinew_codec *codec, const void *source, void *target)
{
    const Sinew__V1__EventList *message = source;
    sinew_event_list *list = target;
    list->character = message->character;
    list->events = SINEW_TAKE_LIST(codec, message, events, &sinew_wire_event, &list->event_count);
}

static const sinew_mapping wire_events = {&sinew__v1__event_list__descriptor,
                                          sizeof(sinew_event_list), true, encode_events,
                                          decode_events};

static void encode_wind(sinew_codec *codec, const void *source, void *target)
{
    (void)codec;
    const sinew_wind *wind = source;
    Sinew__V1__Wind *message = target;
    SINEW_PUT_NUMBERS(message, velocity, &wind->velocity);
    SINEW_PUT(message, gust, wind->gust);
    SINEW_PUT(message, gust_period, wind->gust_period);
    SINEW_PUT_NONZERO(message, seed, wind->seed);
}

static void decode_wind(sinew_codec *codec, const void *source, void *target)
{
    const Sinew__V1__Wind *message = source;
    sinew_wind *wind = target;
    SINEW_TAKE_NUMBERS(codec, message, velocity, &wind->velocity);
    wind->gust = message->gust;
    wind->gust_period = message->gust_period;
    wind->seed = message->seed;
}

const sinew_mapping sinew_wire_wind = {&sinew__v1__wind__descriptor, sizeof(sinew_wind), true,
                                       encode_wind, decode_wind};

static void encode_marker(sinew_codec *codec, const void *source, void *target)
{
    (void)codec;
    const sinew_marker_def *def = source;
    Sinew__V1__Marker *message = target;
    message->name = (char *)def->name;
    SINEW_PUT(message, time, def->time);
}

static void decode_marker(sinew_codec *codec, const void *source, void *target)
{
    (void)codec;
    const Sinew__V1__Marker *message = source;
    sinew_marker_def *def = target;
    def->name = message->name;
    def->time = message->time;
}

static const sinew_mapping wire_marker = {&sinew__v1__marker__descriptor, sizeof(sinew_marker_def),
                                          true, encode_marker, decode_marker};

static void encode_clip(sinew_codec *codec, const void *source, void *target)
{
    const sinew_clip_def *def = source;
    Sinew__V1__Clip *message = target;
    message->name = (char *)def->name;
    if (sinew_codec_check_list(codec, "data", def->data, def->data_size)) {
        SINEW_PUT(message, data, ((ProtobufCBinaryData){def->data_size, (uint8_t *)def->data}));
    }
    SINEW_PUT_LIST(codec, message, markers, &wire_marker, def->markers, def->marker_count);
}

static void decode_clip(sinew_codec *codec, const void *source, void *target)
{
    const Sinew__V1__Clip *message = source;
    sinew_clip_def *def = target;
    def->name = message->name;
    def->data = message->data.data;
    def->data_size = message->data.len;
    def->markers = SINEW_TAKE_LIST(codec, message, markers, &wire_marker, &def->marker_count);
}

static const sinew_mapping wire_clip = {&sinew__v1__clip__descriptor, sizeof(sinew_clip_def), true,
                                        encode_clip, decode_clip};

/* The members of Command are numbered as sinew_command_kind is. These are the ones that are
 * messages. Both sides keep them in a union, so "step" below stands for whichever it is, and
 * "drop_rig" for any drop. As in the world's refusals, a field does not name its command. */
static const sinew_mapping *const bodies[] = {
    [SINEW_COMMAND_PUT_RIG] = &sinew_wire_rig,
    [SINEW_COMMAND_PUT_PROFILE] = &sinew_wire_profile,
    [SINEW_COMMAND_PUT_PROPERTY_SET] = &sinew_wire_property_set,
    [SINEW_COMMAND_SPAWN] = &wire_spawn,
    [SINEW_COMMAND_STEP] = &wire_step,
    [SINEW_COMMAND_EVENTS] = &wire_events,
    [SINEW_COMMAND_WIND] = &sinew_wire_wind,
    [SINEW_COMMAND_PUT_CLIP] = &wire_clip,
    [SINEW_COMMAND_PUT_PIECE] = &sinew_wire_piece,
    [SINEW_COMMAND_PLACE] = &sinew_wire_places,
};

static bool has_body(sinew_command_kind kind)
{
    return (size_t)kind < SINEW_COUNT(bodies) && bodies[kind];
}

/* The drops are the members that are a name. */
static bool is_drop(sinew_command_kind kind)
{
    const ProtobufCFieldDescriptor *field =
        protobuf_c_message_descriptor_get_field(&sinew__v1__command__descriptor, kind);
    return field && field->type == PROTOBUF_C_TYPE_STRING;
}

static void encode_command(sinew_codec *codec, const void *source, void *target)
{
    const sinew_command *command = source;
    Sinew__V1__Command *message = target;
    message->kind_case = (Sinew__V1__Command__KindCase)command->kind;
    if (has_body(command->kind)) {
        message->step = sinew_encode(codec, bodies[command->kind], NULL, command->step);
    } else if (is_drop(command->kind)) {
        message->drop_rig = (char *)sinew_or_empty(command->drop);
    } else if (command->kind == SINEW_COMMAND_DESPAWN) {
        message->despawn = command->despawn;
    } else {
        sinew_codec_fail(codec, SINEW_INVALID, "kind", "is no kind of command");
    }
}

static void decode_command(sinew_codec *codec, const void *source, void *target)
{
    const Sinew__V1__Command *message = source;
    sinew_command *command = target;
    command->kind = (sinew_command_kind)message->kind_case;
    if (has_body(command->kind)) {
        command->step = sinew_decode(codec, bodies[command->kind], NULL, message->step);
    } else if (is_drop(command->kind)) {
        command->drop = message->drop_rig;
    } else if (command->kind == SINEW_COMMAND_DESPAWN) {
        command->despawn = message->despawn;
    } else {
        sinew_codec_fail(codec, SINEW_INVALID, "kind", "is required");
    }
}

const sinew_mapping sinew_wire_command = {&sinew__v1__command__descriptor, sizeof(sinew_command),
                                          false, encode_command, decode_command};

char **sinew_name_in_put(const Sinew__V1__Command *command)
{
    const ProtobufCFieldDescriptor *kind = protobuf_c_message_descriptor_get_field(
        &sinew__v1__command__descriptor, command->kind_case);
    if (!kind || strncmp(kind->name, "put_", strlen("put_")) != 0) {
        return NULL;
    }
    /* All puts share their place in the union. */
    ProtobufCMessage *put = (ProtobufCMessage *)command->put_rig;
    unsigned offset =
        protobuf_c_message_descriptor_get_field_by_name(put->descriptor, "name")->offset;
    return (char **)(void *)((char *)put + offset);
}
