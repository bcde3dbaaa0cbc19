/* The container of recordings, cut and damaged everywhere. */
#include "check.h"
#include "wire/recording.h"

enum { RECORDS = 3 };

typedef struct sample {
    sinew_bytes bytes;
    size_t ends[RECORDS];
} sample;

static sample make_sample(void)
{
    Sinew__V1__Opening opening = SINEW__V1__OPENING__INIT;
    Sinew__V1__Command command = SINEW__V1__COMMAND__INIT;
    Sinew__V1__Empty end = SINEW__V1__EMPTY__INIT;
    Sinew__V1__Record records[RECORDS] = {SINEW__V1__RECORD__INIT, SINEW__V1__RECORD__INIT,
                                          SINEW__V1__RECORD__INIT};
    opening.room = "arena";
    command.kind_case = SINEW__V1__COMMAND__KIND_DESPAWN;
    records[0].kind_case = SINEW__V1__RECORD__KIND_OPENING;
    records[0].opening = &opening;
    records[1].kind_case = SINEW__V1__RECORD__KIND_COMMAND;
    records[1].command = &command;
    records[2].kind_case = SINEW__V1__RECORD__KIND_END;
    records[2].end = &end;
    sample made = {0};
    assert_true(sinew_recording_begin(&made.bytes));
    for (size_t i = 0; i < RECORDS; i++) {
        assert_true(sinew_recording_add(&made.bytes, &records[i]));
        made.ends[i] = made.bytes.end;
    }
    return made;
}

/* Feeds the reader a byte at a time. Returns the number of records. */
static size_t read_all(const uint8_t *data, size_t size, sinew_error *error)
{
    sinew_recording_reader reader = {0};
    sinew_arena arena = {0};
    error->status = SINEW_OK;
    for (size_t i = 0; i < size && error->status == SINEW_OK; i++) {
        const Sinew__V1__Record *record;
        assert_true(sinew_bytes_append(&reader.input, data + i, 1));
        sinew_recording_next(&reader, &arena, &record, error);
    }
    sinew_arena_free(&arena);
    sinew_bytes_free(&reader.input);
    return (size_t)reader.count;
}

static size_t whole_before(const sample *made, size_t offset)
{
    size_t count = 0;
    while (count < RECORDS && made->ends[count] <= offset) {
        count++;
    }
    return count;
}

static void a_cut_gives_every_whole_record_and_no_error(void **state)
{
    (void)state;
    sample made = make_sample();
    for (size_t size = 0; size <= made.bytes.end; size++) {
        sinew_error error;
        assert_int_equal(read_all(made.bytes.data, size, &error), whole_before(&made, size));
        assert_int_equal(error.status, SINEW_OK);
    }
    sinew_bytes_free(&made.bytes);
}

static void any_changed_bit_is_found_and_never_taken_for_a_cut(void **state)
{
    (void)state;
    sample made = make_sample();
    for (size_t bit = 0; bit < 8 * made.bytes.end; bit++) {
        sinew_error error;
        made.bytes.data[bit / 8] ^= (uint8_t)(1 << bit % 8);
        assert_int_equal(read_all(made.bytes.data, made.bytes.end, &error),
                         whole_before(&made, bit / 8));
        expect_error(&error, SINEW_INVALID, "", bit < 64 ? "not a Sinew recording" : "damaged");
        made.bytes.data[bit / 8] ^= (uint8_t)(1 << bit % 8);
    }
    sinew_bytes_free(&made.bytes);
}

static void records_must_stand_between_an_opening_and_an_end(void **state)
{
    (void)state;
    enum { HEADER = 16 };
    sample made = make_sample();
    sinew_error error;
    assert_true(sinew_bytes_append(&made.bytes, "x", 1));
    read_all(made.bytes.data, made.bytes.end, &error);
    expect_error(&error, SINEW_INVALID, "", "follows the recording's end");

    memmove(made.bytes.data + HEADER, made.bytes.data + made.ends[0], made.ends[1] - made.ends[0]);
    read_all(made.bytes.data, made.bytes.end, &error);
    expect_error(&error, SINEW_INVALID, "", "record 1, at byte 16");
    sinew_bytes_free(&made.bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cut_gives_every_whole_record_and_no_error),
        cmocka_unit_test(any_changed_bit_is_found_and_never_taken_for_a_cut),
        cmocka_unit_test(records_must_stand_between_an_opening_and_an_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
