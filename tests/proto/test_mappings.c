#include "check.h"
#include "same.h"
#include "samples.h"
#include "support/text.h"
#include "wire/envelope.h"
#include "wire/mappings.h"

#include <ctype.h>

static sinew_arena arena;

static int empty_arena(void **state)
{
    (void)state;
    sinew_arena_free(&arena);
    return 0;
}

static const void *through_bytes(const sinew_mapping *mapping, const void *value)
{
    sinew_error error;
    sinew_codec codec = {&arena, &error};
    ProtobufCMessage *message = sinew_encode(&codec, mapping, NULL, value);
    expect_ok(codec.status, &error);
    uint8_t *bytes = sinew_codec_allocate(&codec, protobuf_c_message_get_packed_size(message), 1);
    size_t size = protobuf_c_message_pack(message, bytes);
    expect_ok(sinew_envelope_unpack(mapping->descriptor, bytes, size, &arena, &message, &error),
              &error);
    const void *copy = sinew_decode(&codec, mapping, NULL, message);
    expect_ok(codec.status, &error);
    return copy;
}

static void every_command_and_event_keeps_its_bits(void **state)
{
    (void)state;
    assert_int_equal(sinew__v1__command__descriptor.n_fields, sample_command_count);
    for (size_t i = 0; i < sample_command_count; i++) {
        assert_int_equal(sample_commands[i].kind, i + 1);
        same_command(&sample_commands[i], through_bytes(&sinew_wire_command, &sample_commands[i]));
    }
    const ProtobufCFieldDescriptor *fields = sinew__v1__event__descriptor.fields;
    for (size_t i = 0; fields[i].flags & PROTOBUF_C_FIELD_FLAG_ONEOF; i++) {
        assert_int_equal(sample_events[i].kind, i + 1);
    }
}

static void every_answer_keeps_its_bits(void **state)
{
    (void)state;
    sinew_transform bones[] = {{{0.1f, -0.0f, 3}, {4, 5, 6, 7}, {8, 9, 10}}, SINEW_IDENTITY};
    sinew_notice notices[] = {{"look", "turn_left", -5, 0.1}};
    sinew_output output = {7,     -3, -0.05,   90, {{1e9, 0.1, 3}, {4, 5, 6, 7}, {8, 9, 10}},
                           bones, 2,  notices, 1,  -5};
    same_output(&output, through_bytes(&sinew_wire_pose, &output));

    sinew_contact contacts[] = {{7, 3, UINT64_MAX, "head", "Head", {0.1, 2, 3}, {4, 5, 6}, 0.7},
                                {0, 9, 0, "wall", "", {1, 2, 3}, {0, 1, 0}, 8}};
    sinew_verdict verdicts[] = {{SINEW_OK, NULL, contacts, 2}, {SINEW_EXPIRED, "too old"}, {0}};
    for (size_t i = 0; i < SINEW_COUNT(verdicts); i++) {
        same_verdict(&verdicts[i], through_bytes(&sinew_wire_verdict, &verdicts[i]));
    }

    sinew_gizmo gizmo = {SINEW_GIZMO_CONE, "limit", "angle", {0.1, 2, 3}, {4, 5, 6}, 7, 8};
    same_gizmo(&gizmo, through_bytes(&sinew_wire_gizmo, &gizmo));

    const char *const choices[] = {"x", "y"};
    sinew_row_info rows[] = {
        {"axis", SINEW_ROW_CHOICE, "", "Which.", SINEW_TEXT("y"), false, 0, 0, true, false, choices,
         2},
        {"lag", SINEW_ROW_NUMBER, "s", "How far.", SINEW_NUMBER(0.1), true, -1, 10, false, true},
    };
    for (size_t i = 0; i < SINEW_COUNT(rows); i++) {
        same_row(&rows[i], through_bytes(&sinew_wire_row, &rows[i]));
    }

    sinew_error error = {SINEW_EXISTS, "bones.1", "100% taken"};
    expect_error(through_bytes(&sinew_wire_failure, &error), SINEW_EXISTS, "bones.1", "100% taken");
}

/* The mappings cast between the two, so a round trip would not notice a difference. */
static void same_name(const char *wire, const char *prefix, const char *name)
{
    wire += strlen(prefix);
    assert_int_equal(strlen(wire), strlen(name));
    for (size_t i = 0; name[i]; i++) {
        assert_int_equal(tolower(wire[i]), name[i]);
    }
}

static void the_schema_numbers_things_as_the_core_does(void **state)
{
    (void)state;
    char word[32];
    const ProtobufCEnumValue *values = sinew__v1__status__descriptor.values;
    for (unsigned i = 0; i < sinew__v1__status__descriptor.n_values; i++) {
        same_name(values[i].name, "STATUS_", sinew_status_name((sinew_status)values[i].value));
    }
    values = sinew__v1__transition__descriptor.values;
    for (int i = 0; sinew_words_get(SINEW_TRANSITION_NAMES, i, word, sizeof word); i++) {
        same_name(values[i].name, "TRANSITION_", word);
    }
    values = sinew__v1__ease__descriptor.values;
    for (int i = 0; sinew_words_get(SINEW_EASE_NAMES, i, word, sizeof word); i++) {
        same_name(values[i].name, "EASE_", word);
    }
    values = sinew__v1__row_kind__descriptor.values;
    for (int i = SINEW_ROW_BOOL; i <= SINEW_ROW_LIST; i++) {
        same_name(values[i].name, "ROW_KIND_", sinew_row_kind_name((sinew_row_kind)i));
    }
}

static void a_frame_packs_to_the_bytes_that_the_encoding_rules_give(void **state)
{
    (void)state;
    sinew_quat rotation = {0, 0, 0, 1};
    sinew_bone bone = 2;
    sinew_frame frame = {sizeof frame, .character = 1, .by_tick = true, .tick = 3,
                         .rotations = {&rotation, 1, &bone}};
    sinew_batch batch = {sizeof batch, &frame, 1};
    sinew_bytes bytes = pack_command(&(sinew_command){SINEW_COMMAND_STEP, .step = &batch}, 5);
    static const char expected[] = "\x08\x05"                                     /* sequence */
                                   "\x22\x1f\x4a\x1d\x0a\x1b"                     /* a frame */
                                   "\x08\x01\x18\x06\x42\x15"                     /* id, tick */
                                   "\x0a\x10\0\0\0\0\0\0\0\0\0\0\0\0\0\0\x80\x3f" /* values */
                                   "\x12\x01\x02";                                /* bones */
    assert_int_equal(bytes.end, sizeof expected - 1);
    assert_memory_equal(bytes.data, expected, bytes.end);
    sinew_bytes_free(&bytes);
}

static sinew_error decode_frame(const Sinew__V1__Frame *message, sinew_frame *frame)
{
    sinew_error error = {SINEW_OK};
    sinew_codec codec = {&arena, &error};
    *frame = (sinew_frame){0};
    sinew_decode_into(&codec, &sinew_wire_frame, "frame", message, frame);
    return error;
}

static void a_list_of_the_wrong_length_is_refused_by_name(void **state)
{
    (void)state;
    float numbers[8] = {0};
    int32_t bones[3] = {0};
    sinew_frame frame;
    Sinew__V1__Channel channel = {PROTOBUF_C_MESSAGE_INIT(&sinew__v1__channel__descriptor), 7,
                                  numbers};
    Sinew__V1__Frame message = SINEW__V1__FRAME__INIT;
    message.rotations = &channel;
    sinew_error error = decode_frame(&message, &frame);
    expect_error(&error, SINEW_INVALID, "frame.rotations", "4 values for each bone, not 7 for 2");

    channel = (Sinew__V1__Channel){channel.base, 8, numbers, 3, bones};
    error = decode_frame(&message, &frame);
    expect_error(&error, SINEW_INVALID, "frame.rotations", "not 8 for 3");

    Sinew__V1__HitEvent hit = SINEW__V1__HIT_EVENT__INIT;
    hit.direction = numbers;
    hit.n_direction = 2;
    Sinew__V1__Event event = SINEW__V1__EVENT__INIT;
    event.kind_case = SINEW__V1__EVENT__KIND_HIT;
    event.hit = &hit;
    message.rotations = NULL;
    message.events = (Sinew__V1__Event *[]){&event};
    message.n_events = 1;
    error = decode_frame(&message, &frame);
    expect_error(&error, SINEW_INVALID, "frame.events.0.hit.direction", "3 numbers, not 2");

    hit.n_direction = 3;
    assert_int_equal(decode_frame(&message, &frame).status, SINEW_OK);
    assert_true(frame.events[0].hit.strength == SINEW_DEFAULT_HIT_STRENGTH);
}

static sinew_error encode_step(const void *frames, size_t count)
{
    sinew_error error = {SINEW_OK};
    sinew_codec codec = {&arena, &error};
    sinew_batch batch = {sizeof batch, frames, count};
    sinew_encode(&codec, &sinew_wire_command, NULL,
                 &(sinew_command){SINEW_COMMAND_STEP, .step = &batch});
    return error;
}

static void a_struct_that_cannot_travel_is_refused_by_name(void **state)
{
    (void)state;
    sinew_error error = encode_step(NULL, 1);
    expect_error(&error, SINEW_INVALID, "frames", "NULL");
    error = encode_step(&(sinew_frame){0}, 1);
    expect_error(&error, SINEW_INVALID, "frames.0.size", "sizeof");
    error = encode_step(&(sinew_frame){sizeof(sinew_frame), .scales = {NULL, 1}}, 1);
    expect_error(&error, SINEW_INVALID, "frames.0.scales", "NULL");
    sinew_event event = {sizeof event, .kind = 99};
    error = encode_step(&(sinew_frame){sizeof(sinew_frame), .events = &event, .event_count = 1}, 1);
    expect_error(&error, SINEW_INVALID, "frames.0.events.0.kind", "no kind");
}

static void structs_of_a_later_release_are_read_by_their_own_size(void **state)
{
    (void)state;
    struct {
        sinew_frame frame;
        uint64_t novelty;
    } later[2] = {{{sizeof later[0], .character = 1}}, {{sizeof later[0], .character = 2}}};
    sinew_batch batch = {sizeof batch, &later[0].frame, 2};
    const sinew_command *copy =
        through_bytes(&sinew_wire_command, &(sinew_command){SINEW_COMMAND_STEP, .step = &batch});
    assert_int_equal(copy->step->frames[1].character, 2);

    later[1].novelty = 1;
    sinew_error error = encode_step(later, 2);
    expect_error(&error, SINEW_UNSUPPORTED, "frames.1.size", "newer");
}

static void running_out_of_memory_anywhere_is_reported(void **state)
{
    (void)state;
    for (size_t i = 0; i < sample_command_count; i++) {
        sinew_status status = SINEW_NO_MEMORY;
        for (size_t limit = 1; status != SINEW_OK; limit += 16) {
            assert_int_equal(status, SINEW_NO_MEMORY);
            sinew_arena small = {.limit = limit};
            sinew_codec codec = {&small};
            void *message = sinew_encode(&codec, &sinew_wire_command, NULL, &sample_commands[i]);
            const sinew_command *copy = sinew_decode(&codec, &sinew_wire_command, NULL, message);
            status = codec.status;
            if (status == SINEW_OK) {
                same_command(&sample_commands[i], copy);
            }
            sinew_arena_free(&small);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_command_and_event_keeps_its_bits),
        cmocka_unit_test(every_answer_keeps_its_bits),
        cmocka_unit_test(the_schema_numbers_things_as_the_core_does),
        cmocka_unit_test(a_frame_packs_to_the_bytes_that_the_encoding_rules_give),
        cmocka_unit_test(a_list_of_the_wrong_length_is_refused_by_name),
        cmocka_unit_test(a_struct_that_cannot_travel_is_refused_by_name),
        cmocka_unit_test(structs_of_a_later_release_are_read_by_their_own_size),
        cmocka_unit_test(running_out_of_memory_anywhere_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, empty_arena);
}
