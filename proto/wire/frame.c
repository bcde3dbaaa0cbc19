#include "wire/mappings.h"

static void put_parts(Sinew__V1__Placement *message, const sinew_placement *placement,
                      unsigned parts)
{
    if (parts & SINEW_PART_TRANSLATION) {
        SINEW_PUT_NUMBERS(message, translation, &placement->translation);
    }
    if (parts & SINEW_PART_ROTATION) {
        SINEW_PUT_NUMBERS(message, rotation, &placement->rotation);
    }
    if (parts & SINEW_PART_SCALE) {
        SINEW_PUT_NUMBERS(message, scale, &placement->scale);
    }
}

static void encode_placement(sinew_codec *codec, const void *source, void *target)
{
    (void)codec;
    put_parts(target, source, SINEW_PART_ALL);
}

static void decode_placement(sinew_codec *codec, const void *source, void *target)
{
    const Sinew__V1__Placement *message = source;
    sinew_placement *placement = target;
    *placement = (sinew_placement)SINEW_IDENTITY;
    SINEW_TAKE_NUMBERS(codec, message, translation, &placement->translation);
    SINEW_TAKE_NUMBERS(codec, message, rotation, &placement->rotation);
    SINEW_TAKE_NUMBERS(codec, message, scale, &placement->scale);
}

const sinew_mapping sinew_wire_placement = {&sinew__v1__placement__descriptor,
                                            sizeof(sinew_placement), false, encode_placement,
                                            decode_placement};

static Sinew__V1__Placement *encode_root(sinew_codec *codec, const sinew_frame *frame)
{
    if (frame->root_parts > SINEW_PART_ALL) {
        sinew_codec_fail(codec, SINEW_INVALID, "root_parts", "must be made of sinew_part bits");
    }
    Sinew__V1__Placement *message =
        frame->root_parts ? sinew_codec_message(codec, &sinew__v1__placement__descriptor) : NULL;
    if (message) {
        put_parts(message, &frame->root, frame->root_parts);
    }
    return message;
}

static unsigned parts_of(const Sinew__V1__Placement *message)
{
    return (message->n_translation ? SINEW_PART_TRANSLATION : 0U) |
           (message->n_rotation ? SINEW_PART_ROTATION : 0U) |
           (message->n_scale ? SINEW_PART_SCALE : 0U);
}

enum { TRANSFORM_FLOATS = 10, VECTOR_FLOATS = 3, ROTATION_FLOATS = 4 };

static Sinew__V1__Channel *encode_channel(sinew_codec *codec, const char *field,
                                          sinew_channel channel, size_t floats)
{
    sinew_codec_check_list(codec, field, channel.values, channel.count);
    Sinew__V1__Channel *message =
        channel.count ? sinew_codec_message(codec, &sinew__v1__channel__descriptor) : NULL;
    if (message) {
        message->values = (float *)channel.values;
        message->n_values = channel.count * floats;
        message->bones = (int32_t *)channel.bones;
        message->n_bones = channel.bones ? channel.count : 0;
    }
    return message;
}

static sinew_channel decode_channel(sinew_codec *codec, const char *field,
                                    const Sinew__V1__Channel *message, size_t floats)
{
    if (!message || codec->status != SINEW_OK) {
        return (sinew_channel){0};
    }
    size_t count = message->n_bones ? message->n_bones : message->n_values / floats;
    if (message->n_values != count * floats) {
        codec->status = sinew_fail(codec->error, SINEW_INVALID, field,
                                   "must have %zu values for each bone, not %zu for %zu", floats,
                                   message->n_values, message->n_bones ? count : count + 1);
    }
    return (sinew_channel){message->values, count, message->bones};
}

static void encode_assignment(sinew_codec *codec, const void *source, void *target)
{
    const sinew_assignment *assignment = source;
    Sinew__V1__Assignment *message = target;
    message->variable = (char *)assignment->variable;
    message->value = sinew_encode(codec, &sinew_wire_value, "value", &assignment->value);
}

static void decode_assignment(sinew_codec *codec, const void *source, void *target)
{
    const Sinew__V1__Assignment *message = source;
    sinew_assignment *assignment = target;
    assignment->variable = message->variable;
    sinew_decode_into(codec, &sinew_wire_value, "value", message->value, &assignment->value);
}

const sinew_mapping sinew_wire_assignment = {&sinew__v1__assignment__descriptor,
                                             sizeof(sinew_assignment), false, encode_assignment,
                                             decode_assignment};

static void encode_frame(sinew_codec *codec, const void *source, void *target)
{
    const sinew_frame *frame = source;
    Sinew__V1__Frame *message = target;
    SINEW_PUT_NONZERO(message, character, frame->character);
    if (frame->by_tick) {
        message->when_case = SINEW__V1__FRAME__WHEN_TICK;
        message->tick = frame->tick;
    } else {
        message->when_case = SINEW__V1__FRAME__WHEN_TIME;
        message->time = frame->time;
    }
    message->root = encode_root(codec, frame);
    SINEW_PUT_NONZERO(message, space, (Sinew__V1__Space)frame->space);
    message->transforms = encode_channel(codec, "transforms", frame->transforms, TRANSFORM_FLOATS);
    message->translations =
        encode_channel(codec, "translations", frame->translations, VECTOR_FLOATS);
    message->rotations = encode_channel(codec, "rotations", frame->rotations, ROTATION_FLOATS);
    message->scales = encode_channel(codec, "scales", frame->scales, VECTOR_FLOATS);
    SINEW_PUT_LIST(codec, message, variables, &sinew_wire_assignment, frame->variables,
                   frame->variable_count);
    SINEW_PUT_LIST(codec, message, events, &sinew_wire_event, frame->events, frame->event_count);
}

static void decode_frame(sinew_codec *codec, const void *source, void *target)
{
    const Sinew__V1__Frame *message = source;
    sinew_frame *frame = target;
    frame->character = message->character;
    frame->by_tick = message->when_case == SINEW__V1__FRAME__WHEN_TICK;
    frame->tick = frame->by_tick ? message->tick : 0;
    frame->time = message->when_case == SINEW__V1__FRAME__WHEN_TIME ? message->time : 0;
    frame->root_parts = message->root ? parts_of(message->root) : 0;
    sinew_decode_into(codec, &sinew_wire_placement, "root", message->root, &frame->root);
    frame->space = (sinew_space)message->space;
    frame->transforms = decode_channel(codec, "transforms", message->transforms, TRANSFORM_FLOATS);
    frame->translations =
        decode_channel(codec, "translations", message->translations, VECTOR_FLOATS);
    frame->rotations = decode_channel(codec, "rotations", message->rotations, ROTATION_FLOATS);
    frame->scales = decode_channel(codec, "scales", message->scales, VECTOR_FLOATS);
    frame->variables =
        SINEW_TAKE_LIST(codec, message, variables, &sinew_wire_assignment, &frame->variable_count);
    frame->events = SINEW_TAKE_LIST(codec, message, events, &sinew_wire_event, &frame->event_count);
}

const sinew_mapping sinew_wire_frame = {&sinew__v1__frame__descriptor, sizeof(sinew_frame), true,
                                        encode_frame, decode_frame};

static void encode_notice(sinew_codec *codec, const void *source, void *target)
{
    (void)codec;
    const sinew_notice *notice = source;
    Sinew__V1__Notice *message = target;
    message->modifier = (char *)notice->modifier;
    message->name = (char *)notice->name;
    SINEW_PUT(message, tick, notice->tick);
    SINEW_PUT(message, value, notice->value);
}

static void decode_notice(sinew_codec *codec, const void *source, void *target)
{
    (void)codec;
    const Sinew__V1__Notice *message = source;
    *(sinew_notice *)target =
        (sinew_notice){sinew_or_empty(message->modifier), sinew_or_empty(message->name),
                       message->tick, message->value};
}

const sinew_mapping sinew_wire_notice = {&sinew__v1__notice__descriptor, sizeof(sinew_notice),
                                         false, encode_notice, decode_notice};

static void encode_pose(sinew_codec *codec, const void *source, void *target)
{
    const sinew_output *output = source;
    Sinew__V1__Pose *message = target;
    SINEW_PUT(message, character, output->character);
    SINEW_PUT(message, tick, output->tick);
    SINEW_PUT(message, time, output->time);
    SINEW_PUT_NONZERO(message, skipped_ticks, output->skipped_ticks);
    SINEW_PUT_NONZERO(message, jump_tick, output->jump_tick);
    message->root = sinew_encode(codec, &sinew_wire_placement, "root", &output->root);
    sinew_channel bones = {output->bones, output->bone_count, NULL};
    message->transforms = encode_channel(codec, "transforms", bones, TRANSFORM_FLOATS);
    SINEW_PUT_LIST(codec, message, notices, &sinew_wire_notice, output->notices,
                   output->notice_count);
}

static void decode_pose(sinew_codec *codec, const void *source, void *target)
{
    const Sinew__V1__Pose *message = source;
    sinew_output *output = target;
    output->character = message->character;
    output->tick = message->tick;
    output->time = message->time;
    output->skipped_ticks = message->skipped_ticks;
    output->jump_tick = message->jump_tick;
    sinew_decode_into(codec, &sinew_wire_placement, "root", message->root, &output->root);
    sinew_channel bones =
        decode_channel(codec, "transforms", message->transforms, TRANSFORM_FLOATS);
    output->bones = bones.values;
    output->bone_count = bones.count;
    output->notices =
        SINEW_TAKE_LIST(codec, message, notices, &sinew_wire_notice, &output->notice_count);
}

const sinew_mapping sinew_wire_pose = {&sinew__v1__pose__descriptor, sizeof(sinew_output), false,
                                       encode_pose, decode_pose};
