/* What the compact codec refuses. Malformed messages with good checksums are among the vectors. */
#include "compact_fixture.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BONES = 12 };

typedef struct fixture {
    compact_fixture *d;
    sinew_compact_encoder *encoder;
    sinew_compact_decoder *decoder;
} fixture;

static sinew_error error;

/* Five frames have been sent. */
static int set_up(void **state)
{
    fixture *f = *state = malloc(sizeof *f);
    f->d = compact_fixture_create(1, RIG_STYLE_ELASTIC, BONES);
    f->encoder = compact_fixture_encoder(f->d, (sinew_compact_encoder_def){.takes_frames = true});
    f->decoder = compact_fixture_decoder(f->d, 0);
    for (int64_t tick = 0; tick < 5; tick++) {
        compact_fixture_move(f->d, tick);
        compact_fixture_send(f->d, f->encoder, f->decoder);
    }
    return 0;
}

static int tear_down(void **state)
{
    fixture *f = *state;
    sinew_compact_encoder_destroy(f->encoder);
    sinew_compact_decoder_destroy(f->decoder);
    compact_fixture_destroy(f->d);
    free(f);
    return 0;
}

static void assert_refusal(sinew_status status, sinew_status expected, const char *field,
                           const char *words)
{
    assert_int_equal(status, expected);
    assert_int_equal(error.status, expected);
    assert_string_equal(error.field, field);
    if (!strstr(error.message, words)) {
        fail_msg("\"%s\" lacks \"%s\"", error.message, words);
    }
}

static void assert_unread(fixture *f, message m, sinew_status expected, const char *words)
{
    sinew_compact_receipt receipt = sinew_compact_decoder_receipt(f->decoder);
    uint64_t hash = compact_fixture_hash(f->d);
    assert_refusal(sinew_compact_decoder_read(f->decoder, m.bytes, m.size, &error), expected, "",
                   words);
    assert_int_equal(sinew_compact_decoder_receipt(f->decoder), receipt);
    sinew_compact_decoder_pose(f->decoder, f->d->decoded_bones, &f->d->decoded);
    assert_int_equal(compact_fixture_hash(f->d), hash);
}

static message next_message(compact_fixture *d, sinew_compact_encoder *encoder,
                            sinew_compact_receipt receipt)
{
    compact_fixture_move(d, d->pose.tick + 1);
    assert_int_equal(sinew_compact_encoder_push_pose(encoder, &d->pose, NULL), SINEW_OK);
    return message_from(encoder, receipt);
}

static void assert_arrives(fixture *f, message m)
{
    compact_fixture_receive(f->d, f->decoder, m);
    assert_true(compact_fixture_error(f->d) <= 0.001);
    free(m.bytes);
}

/* ---- Reading ---- */

static void every_flipped_bit_and_every_cut_is_damage(void **state)
{
    fixture *f = *state;
    for (sinew_compact_receipt receipt = 0; receipt <= SINEW_COMPACT_IN_STEP; receipt++) {
        message m = next_message(f->d, f->encoder, receipt);
        for (size_t bit = 0; bit < 8 * m.size; bit++) {
            m.bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
            assert_unread(f, m, SINEW_INVALID, "checksum");
            m.bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
            assert_unread(f, (message){m.bytes, bit / 8}, SINEW_INVALID, "damaged");
        }
        assert_arrives(f, m);
    }
    assert_unread(f, (message){NULL, 0}, SINEW_INVALID, "cut short");
}

static void a_delta_from_a_lost_frame_is_refused_until_a_whole_pose(void **state)
{
    fixture *f = *state;
    free(next_message(f->d, f->encoder, SINEW_COMPACT_IN_STEP).bytes);
    message m = next_message(f->d, f->encoder, SINEW_COMPACT_IN_STEP);
    assert_unread(f, m, SINEW_NOT_FOUND, "frame 5, which the receiver lacks");
    free(m.bytes);
    assert_arrives(f, message_from(f->encoder, SINEW_COMPACT_WHOLE));
    assert_arrives(f, next_message(f->d, f->encoder, SINEW_COMPACT_IN_STEP));
}

static void another_streams_frames_are_not_taken_for_its_own(void **state)
{
    fixture *f = *state;
    sinew_compact_encoder *restarted =
        compact_fixture_encoder(f->d, (sinew_compact_encoder_def){0});
    for (int i = 0; i < 5; i++) {
        free(next_message(f->d, restarted, SINEW_COMPACT_WHOLE).bytes);
    }
    message m = next_message(f->d, restarted, SINEW_COMPACT_IN_STEP);
    assert_unread(f, m, SINEW_NOT_FOUND, "frame 4 of another stream");
    free(m.bytes);
    assert_arrives(f, message_from(restarted, sinew_compact_decoder_receipt(f->decoder)));
    assert_arrives(f, next_message(f->d, restarted, SINEW_COMPACT_IN_STEP));
    sinew_compact_encoder_destroy(restarted);
}

static void a_whole_pose_may_change_the_settings(void **state)
{
    fixture *f = *state;
    sinew_compact_encoder *finer =
        compact_fixture_encoder(f->d, (sinew_compact_encoder_def){.precision = 1e-4f});
    for (int i = 0; i < 4; i++) {
        assert_arrives(f, next_message(f->d, finer, SINEW_COMPACT_IN_STEP));
        assert_true(compact_fixture_error(f->d) <= 1e-4);
    }
    message stale = next_message(f->d, f->encoder, SINEW_COMPACT_IN_STEP);
    assert_unread(f, stale, SINEW_NOT_FOUND, "lacks");
    free(stale.bytes);
    sinew_compact_encoder_destroy(finer);
}

static void a_pose_of_another_rig_is_refused(void **state)
{
    fixture *f = *state;
    compact_fixture *other = compact_fixture_create(2, RIG_STYLE_ELASTIC, BONES);
    sinew_compact_encoder *encoder = compact_fixture_encoder(other, (sinew_compact_encoder_def){0});
    message m = next_message(other, encoder, SINEW_COMPACT_WHOLE);
    assert_unread(f, m, SINEW_PROTOCOL, "a rig with other bones");
    free(m.bytes);
    sinew_compact_encoder_destroy(encoder);
    compact_fixture_destroy(other);
}

static void a_made_up_receipt_gets_a_whole_pose(void **state)
{
    fixture *f = *state;
    message whole = message_from(f->encoder, SINEW_COMPACT_WHOLE);
    const sinew_compact_receipt receipts[] = {2, 3 | 1 << 16, UINT32_MAX, 0x80000005,
                                              sinew_compact_decoder_receipt(f->decoder)};
    for (size_t i = 0; i < 5; i++) {
        message m = message_from(f->encoder, receipts[i]);
        assert_int_equal(m.size, whole.size);
        assert_memory_equal(m.bytes, whole.bytes, m.size);
        free(m.bytes);
    }
    free(whole.bytes);
}

/* ---- Pushing and writing ---- */

static void assert_unpushed(fixture *f, const char *field, const char *words)
{
    assert_refusal(sinew_compact_encoder_push_pose(f->encoder, &f->d->pose, &error), SINEW_INVALID,
                   field, words);
    f->d->pose = (sinew_output){.root = SINEW_IDENTITY, .bones = f->d->bones, .bone_count = BONES};
    assert_arrives(f, next_message(f->d, f->encoder, SINEW_COMPACT_IN_STEP));
}

static void a_bad_pose_is_refused_and_the_stream_goes_on(void **state)
{
    fixture *f = *state;
    f->d->bones[4].translation.y = NAN;
    assert_unpushed(f, "bones.b4.translation", "finite");
    f->d->bones[11].scale.z = 2e6f;
    assert_unpushed(f, "bones.b11.scale", "must be from");
    f->d->bones[0].rotation = (sinew_quat){0, 0, 0, 0};
    assert_unpushed(f, "bones.b0.rotation", "zero");
    f->d->pose.root.translation.x = HUGE_VAL;
    assert_unpushed(f, "root.translation", "finite");
    f->d->pose.tick = INT64_MAX;
    assert_unpushed(f, "tick", "must be from");
    f->d->pose.jump_tick = INT64_MIN;
    assert_unpushed(f, "jump_tick", "must be from");
    f->d->pose.bone_count--;
    assert_unpushed(f, "bones", "holds 11, but the rig has 12");
    f->d->pose.bones = NULL;
    assert_unpushed(f, "bones", "NULL");
}

static void a_bad_frame_is_refused(void **state)
{
    fixture *f = *state;
    const sinew_bone stray = BONES;
    sinew_frame frame = {sizeof frame, .time = (double)NAN};
    assert_refusal(sinew_compact_encoder_push_frame(f->encoder, &frame, &error), SINEW_INVALID,
                   "time", "finite");
    frame = (sinew_frame){sizeof frame, .space = SINEW_SPACE_SKELETON};
    assert_refusal(sinew_compact_encoder_push_frame(f->encoder, &frame, &error), SINEW_UNSUPPORTED,
                   "space", "local");
    frame = (sinew_frame){sizeof frame, .transforms = {f->d->bones, 1, &stray}};
    assert_refusal(sinew_compact_encoder_push_frame(f->encoder, &frame, &error), SINEW_NOT_FOUND,
                   "transforms", "no bone 12");
    assert_arrives(f, next_message(f->d, f->encoder, SINEW_COMPACT_IN_STEP));

    sinew_compact_encoder *for_poses =
        compact_fixture_encoder(f->d, (sinew_compact_encoder_def){0});
    assert_refusal(sinew_compact_encoder_push_frame(for_poses, &frame, &error), SINEW_INVALID,
                   "takes_frames", "must be set");
    sinew_compact_encoder_destroy(for_poses);
}

static void writing_keeps_within_its_room(void **state)
{
    fixture *f = *state;
    message m = message_from(f->encoder, SINEW_COMPACT_WHOLE);
    for (size_t room = 0, size; room < m.size; room++) {
        memset(m.bytes, 0x5a, m.size);
        assert_refusal(sinew_compact_encoder_write(f->encoder, 0, m.bytes, room, &size, &error),
                       SINEW_LIMIT, "capacity", "there is room for");
        assert_int_equal(size, m.size);
        for (size_t i = room; i < m.size; i++) {
            assert_int_equal(m.bytes[i], 0x5a);
        }
    }
    free(m.bytes);
}

static void a_new_stream_has_nothing_to_give(void **state)
{
    fixture *f = *state;
    sinew_compact_encoder *encoder = compact_fixture_encoder(f->d, (sinew_compact_encoder_def){0});
    sinew_compact_decoder *decoder = compact_fixture_decoder(f->d, 0);
    size_t size;
    assert_refusal(sinew_compact_encoder_write(encoder, 0, NULL, 0, &size, &error), SINEW_NOT_FOUND,
                   "", "nothing has been pushed");
    assert_int_equal(sinew_compact_decoder_receipt(decoder), SINEW_COMPACT_WHOLE);
    assert_false(sinew_compact_decoder_pose(decoder, f->d->decoded_bones, &f->d->decoded));
    assert_false(sinew_compact_decoder_frame(decoder, f->d->decoded_bones, &(sinew_frame){0}));
    sinew_compact_encoder_destroy(encoder);
    sinew_compact_decoder_destroy(decoder);
}

/* ---- Creating ---- */

static void bad_definitions_are_refused(void **state)
{
    const sinew_compact_table *table = ((fixture *)*state)->d->table;
    const size_t size = sizeof(sinew_compact_encoder_def);
    const sinew_bone stray = -1;
    const struct {
        sinew_compact_encoder_def def;
        sinew_status status;
        const char *field, *words;
    } cases[] = {
        {{0, table}, SINEW_INVALID, "size", "sizeof"},
        {{size}, SINEW_INVALID, "table", "NULL"},
        {{size, table, .precision = 1e-7f}, SINEW_INVALID, "precision", "from 1e-06 to 1"},
        {{size, table, .precision = NAN}, SINEW_INVALID, "precision", "finite"},
        {{size, table, .tick_rate = 241}, SINEW_INVALID, "tick_rate", "from 1 to 240"},
        {{size, table, .history = 1}, SINEW_INVALID, "history", "from 2 to 255"},
        {{size, table, .bone_count = 1}, SINEW_INVALID, "bones", "NULL"},
        {{size, table, .bones = &stray, 1}, SINEW_NOT_FOUND, "bones", "no bone -1"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        sinew_compact_encoder *encoder;
        assert_refusal(sinew_compact_encoder_create(&cases[i].def, &encoder, &error),
                       cases[i].status, cases[i].field, cases[i].words);
        assert_null(encoder);
    }
    sinew_compact_decoder *decoder;
    sinew_compact_decoder_def too_long = {sizeof too_long, table, 256};
    assert_refusal(sinew_compact_decoder_create(&too_long, &decoder, &error), SINEW_INVALID,
                   "history", "from 2 to 255");
    sinew_compact_table *none;
    sinew_compact_table_def no_rig = {sizeof no_rig};
    assert_refusal(sinew_compact_table_create(&no_rig, &none, &error), SINEW_INVALID, "rig",
                   "NULL");
}

typedef struct purse {
    int allowed;
    size_t in_use;
} purse;

static void *allocate(void *context, size_t size)
{
    purse *p = context;
    if (p->allowed-- <= 0) {
        return NULL;
    }
    p->in_use += size;
    return aligned_alloc(64, size);
}

static void release(void *context, void *block, size_t size)
{
    ((purse *)context)->in_use -= size;
    free(block);
}

static void only_creating_allocates_and_any_allocation_may_fail(void **state)
{
    compact_fixture *d = ((fixture *)*state)->d;
    sinew_status status = SINEW_NO_MEMORY;
    for (int allowed = 0; status != SINEW_OK; allowed++) {
        purse p = {allowed};
        sinew_allocator allocator = {allocate, release, &p};
        sinew_compact_table *table;
        sinew_compact_encoder *encoder = NULL;
        sinew_compact_decoder *decoder = NULL;
        sinew_compact_table_def def = {sizeof def, d->rig, .allocator = allocator};
        status = sinew_compact_table_create(&def, &table, NULL);
        sinew_compact_encoder_def sender = {sizeof sender, table, .allocator = allocator};
        sinew_compact_decoder_def receiver = {sizeof receiver, table, .allocator = allocator};
        status = status ? status : sinew_compact_encoder_create(&sender, &encoder, NULL);
        status = status ? status : sinew_compact_decoder_create(&receiver, &decoder, NULL);
        sinew_compact_table_destroy(table);
        if (status == SINEW_OK) {
            compact_fixture_send(d, encoder, decoder);
            assert_int_equal(p.allowed, 0);
        } else {
            assert_int_equal(status, SINEW_NO_MEMORY);
        }
        sinew_compact_encoder_destroy(encoder);
        sinew_compact_decoder_destroy(decoder);
        assert_int_equal(p.in_use, 0);
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(every_flipped_bit_and_every_cut_is_damage),
        TEST(a_delta_from_a_lost_frame_is_refused_until_a_whole_pose),
        TEST(another_streams_frames_are_not_taken_for_its_own),
        TEST(a_whole_pose_may_change_the_settings),
        TEST(a_pose_of_another_rig_is_refused),
        TEST(a_made_up_receipt_gets_a_whole_pose),
        TEST(a_bad_pose_is_refused_and_the_stream_goes_on),
        TEST(a_bad_frame_is_refused),
        TEST(writing_keeps_within_its_room),
        TEST(a_new_stream_has_nothing_to_give),
        TEST(bad_definitions_are_refused),
        TEST(only_creating_allocates_and_any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
