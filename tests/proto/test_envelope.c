#include "check.h"
#include "link/framing.h"
#include "same.h"
#include "samples.h"
#include "wire/envelope.h"
#include "wire/mappings.h"
#include "wire/parts.h"

static const ProtobufCMessageDescriptor *const request = &sinew__v1__client_message__descriptor;
static const ProtobufCMessageDescriptor *const reply = &sinew__v1__server_message__descriptor;

#define CHECK(type, literal) check(type, literal, sizeof(literal) - 1)

static sinew_error check(const ProtobufCMessageDescriptor *type, const char *bytes, size_t size)
{
    sinew_error error = {SINEW_OK};
    sinew_heading heading;
    if (sinew_envelope_check(type, (const uint8_t *)bytes, size, &heading, &error) !=
        SINEW_PROTOCOL) {
        assert_int_equal(heading.sequence, 9);
    }
    return error;
}

static void text_must_be_utf8_without_nul(void **state)
{
    (void)state;
    /* Each is the three bytes of a view's second bone. The sequence comes last. */
    static const char bad[][4] = {"a\0b",         "ab\xff", "ab\xc3",   "\xc0\xafx",
                                  "\xed\xa0\x80", "\xc2xy", "x\xe2\x82"};
    static const char good[][4] = {"abc", "\xe2\x82\xac", "a\nb", "\xc2\x85x"};
    char bytes[] = "\x1a\x08\x12\x01x\x12\x03...\x08\x09";
    for (size_t i = 0; i < SINEW_COUNT(bad); i++) {
        memcpy(bytes + 7, bad[i], 3);
        sinew_error error = CHECK(request, bytes);
        expect_error(&error, SINEW_INVALID, "view.bones.1", "UTF-8");
    }
    for (size_t i = 0; i < SINEW_COUNT(good); i++) {
        memcpy(bytes + 7, good[i], 3);
        assert_int_equal(CHECK(request, bytes).status, SINEW_OK);
    }
}

static void unknown_fields_are_refused_in_requests_but_not_in_hellos_or_replies(void **state)
{
    (void)state;
    sinew_error error = CHECK(request, "\x08\x09\x1a\x02\x78\x01");
    expect_error(&error, SINEW_UNSUPPORTED, "view", "sinew.v1.View has no field number 15");
    assert_int_equal(CHECK(request, "\x08\x09\x82\x01\x02\x78\x01").status, SINEW_OK);
    assert_int_equal(CHECK(reply, "\x08\x09\x1a\x02\x78\x01\x78\x01").status, SINEW_OK);
}

static void a_field_may_come_only_once(void **state)
{
    (void)state;
    sinew_error error = CHECK(request, "\x08\x09\x1a\x00\x1a\x00");
    expect_error(&error, SINEW_INVALID, "view", "twice");
    error = CHECK(request, "\x08\x09\x22\x00\x2a\x00");
    expect_error(&error, SINEW_INVALID, "query", "oneof");
}

static void bytes_that_are_no_message_break_the_protocol(void **state)
{
    (void)state;
    sinew_error error = CHECK(request, "\x0a\x00");
    expect_error(&error, SINEW_PROTOCOL, "sequence", "wire type");
    error = CHECK(request, "\x22\x02\x4a\x01");
    expect_error(&error, SINEW_PROTOCOL, "command", "not a sinew.v1.Command");
    assert_int_equal(CHECK(request, "\x00\x00").status, SINEW_PROTOCOL);
    assert_int_equal(CHECK(request, "\x0b\x0c").status, SINEW_PROTOCOL);
}

/* The checker recurses, and keeps one bit a field and one for a oneof. */
static void expect_checkable(const ProtobufCMessageDescriptor *type, int depth)
{
    assert_in_range(depth, 0, 12);
    assert_in_range(type->n_fields, 0, 63);
    unsigned oneof = 0;
    for (unsigned i = 0; i < type->n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &type->fields[i];
        if (field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF) {
            oneof = oneof ? oneof : field->quantifier_offset;
            assert_int_equal(field->quantifier_offset, oneof);
        }
        if (field->type == PROTOBUF_C_TYPE_MESSAGE) {
            expect_checkable(field->descriptor, depth + 1);
        }
    }
}

static void the_schema_has_no_cycle_and_fits_the_checker(void **state)
{
    (void)state;
    expect_checkable(request, 0);
    expect_checkable(reply, 0);
}

/* Through a block of exactly that size, so that a sanitizer sees any read past it. */
static sinew_status decode_command(const uint8_t *bytes, size_t size)
{
    uint8_t *copy = memcpy(present(calloc(size ? size : 1, 1)), bytes, size);
    sinew_arena arena = {.limit = 1 << 20};
    sinew_error error;
    sinew_heading heading;
    ProtobufCMessage *envelope = NULL;
    sinew_codec codec = {&arena, &error};
    codec.status = sinew_envelope_check(request, copy, size, &heading, &error);
    if (codec.status == SINEW_OK) {
        codec.status = sinew_envelope_unpack(request, copy, size, &arena, &envelope, &error);
    }
    const Sinew__V1__ClientMessage *message = (const Sinew__V1__ClientMessage *)envelope;
    if (message && message->body_case == SINEW__V1__CLIENT_MESSAGE__BODY_COMMAND) {
        const sinew_command *command =
            sinew_decode(&codec, &sinew_wire_command, NULL, message->command);
        if (codec.status == SINEW_OK) {
            same_command(command, command); /* Follows every pointer. */
        }
    }
    assert_true(codec.status == SINEW_OK || error.message[0]);
    sinew_arena_free(&arena);
    free(copy);
    return codec.status;
}

static void a_cut_or_damaged_message_is_refused_or_safe_to_read(void **state)
{
    (void)state;
    enum { HEADING_BYTES = 2 };
    for (size_t i = 0; i < sample_command_count; i++) {
        sinew_bytes bytes = pack_command(&sample_commands[i], 9);
        assert_int_equal(decode_command(bytes.data, bytes.end), SINEW_OK);
        for (size_t size = HEADING_BYTES + 1; size < bytes.end; size++) {
            assert_int_equal(decode_command(bytes.data, size), SINEW_PROTOCOL);
        }
        for (size_t bit = 0; bit < 8 * bytes.end; bit++) {
            bytes.data[bit / 8] ^= (uint8_t)(1 << bit % 8);
            decode_command(bytes.data, bytes.end);
            bytes.data[bit / 8] ^= (uint8_t)(1 << bit % 8);
        }
        sinew_bytes_free(&bytes);
    }
}

static void a_message_that_swells_meets_the_arena_limit(void **state)
{
    (void)state;
    static sinew_frame frames[2000];
    frames[0].size = sizeof *frames;
    sinew_batch batch = {sizeof batch, frames, SINEW_COUNT(frames)};
    sinew_bytes bytes = pack_command(&(sinew_command){SINEW_COMMAND_STEP, .step = &batch}, 1);
    sinew_arena arena = {.limit = 2 * bytes.end};
    ProtobufCMessage *envelope;
    sinew_error error = {SINEW_OK};
    sinew_envelope_unpack(request, bytes.data, bytes.end, &arena, &envelope, &error);
    expect_error(&error, SINEW_LIMIT, "", "unpacks to more than");
    sinew_arena_free(&arena);
    sinew_bytes_free(&bytes);
}

static void a_recycled_arena_stops_allocating(void **state)
{
    (void)state;
    allocation_count allocations = {0};
    sinew_arena arena = {counting_allocator(&allocations)};
    size_t calls = 0;
    for (int round = 0; round < 3; round++) {
        calls = allocations.calls;
        for (int i = 0; i < 1000; i++) {
            assert_non_null(sinew_arena_allocate(&arena, 1, 4000));
        }
        sinew_arena_clear(&arena);
    }
    assert_int_equal(allocations.calls, calls);
    sinew_arena_free(&arena);
    assert_int_equal(allocations.held, 0);
}

static bool write_to_stream(void *stream, const ProtobufCMessage *envelope, size_t size)
{
    return sinew_envelope_write(envelope, size, stream);
}

static sinew_error send_in_parts(const sinew_command *command, size_t limit, sinew_bytes *stream)
{
    sinew_arena arena = {0};
    sinew_error error = {SINEW_OK};
    sinew_codec codec = {&arena, &error};
    Sinew__V1__ClientMessage message = SINEW__V1__CLIENT_MESSAGE__INIT;
    SINEW_PUT(&message, sequence, UINT64_MAX);
    message.body_case = SINEW__V1__CLIENT_MESSAGE__BODY_COMMAND;
    message.command = sinew_encode(&codec, &sinew_wire_command, NULL, command);
    sinew_parts_send(&message.base, protobuf_c_message_get_packed_size(&message.base), limit,
                     (sinew_sink){write_to_stream, stream}, &error);
    sinew_arena_free(&arena);
    return error;
}

static void expect_joined(sinew_bytes *stream, size_t limit, const sinew_command *command)
{
    sinew_arena arena = {0};
    sinew_error error;
    sinew_codec codec = {&arena, &error};
    sinew_parts parts = {0};
    ProtobufCMessage *envelope = NULL;
    while (!envelope) {
        sinew_framed part;
        sinew_heading heading;
        expect_ok(sinew_framing_peek(stream, limit, &part, &error), &error);
        expect_ok(sinew_envelope_check(request, present(part.data), part.size, &heading, &error),
                  &error);
        assert_int_equal(heading.sequence, UINT64_MAX);
        expect_ok(sinew_envelope_unpack(request, part.data, part.size, &arena, &envelope, &error),
                  &error);
        envelope = sinew_parts_add(&codec, &parts, envelope, heading.more);
        sinew_bytes_consume(stream, part.span);
    }
    assert_int_equal(sinew_bytes_size(stream), 0);
    same_command(command, sinew_decode(&codec, &sinew_wire_command, NULL,
                                       ((Sinew__V1__ClientMessage *)envelope)->command));
    sinew_arena_free(&arena);
}

static void a_long_step_is_split_under_any_limit_and_joined_again(void **state)
{
    (void)state;
    static const sinew_quat rotations[8];
    sinew_frame frames[40];
    sinew_query shots[20];
    for (uint32_t i = 0; i < SINEW_COUNT(frames); i++) {
        frames[i] = (sinew_frame){sizeof *frames, .character = i, .rotations = {rotations, i % 8}};
        shots[i / 2] = (sinew_query){sizeof *shots, .mask = i};
    }
    sinew_batch batch = {sizeof batch, frames, SINEW_COUNT(frames), shots, SINEW_COUNT(shots)};
    sinew_command command = {SINEW_COMMAND_STEP, .step = &batch};
    sinew_bytes stream = {0};
    for (size_t limit = 200; limit < 5000; limit += 3) {
        assert_int_equal(send_in_parts(&command, limit, &stream).status, SINEW_OK);
        expect_joined(&stream, limit, &command);
    }

    sinew_error error = send_in_parts(&command, 170, &stream);
    expect_error(&error, SINEW_LIMIT, "frames.7", "over the limit of 170");
    error = send_in_parts(&sample_commands[0], 100, &stream);
    expect_error(&error, SINEW_LIMIT, "", "over the limit of 100");
    assert_int_equal(sinew_bytes_size(&stream), 0);
    sinew_bytes_free(&stream);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_must_be_utf8_without_nul),
        cmocka_unit_test(unknown_fields_are_refused_in_requests_but_not_in_hellos_or_replies),
        cmocka_unit_test(a_field_may_come_only_once),
        cmocka_unit_test(bytes_that_are_no_message_break_the_protocol),
        cmocka_unit_test(the_schema_has_no_cycle_and_fits_the_checker),
        cmocka_unit_test(a_cut_or_damaged_message_is_refused_or_safe_to_read),
        cmocka_unit_test(a_message_that_swells_meets_the_arena_limit),
        cmocka_unit_test(a_recycled_arena_stops_allocating),
        cmocka_unit_test(a_long_step_is_split_under_any_limit_and_joined_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
