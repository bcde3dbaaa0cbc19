/* What compact poses promise, over random rigs and motion. */
#include "compact_fixture.h"

#include <sinew/math.h>
#include <sinew/world.h>

#include <fenv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MILLIMETRE 0.001

/* A moving rig on a reliable transport. */
typedef struct show {
    compact_fixture *d;
    sinew_compact_encoder *encoder;
    sinew_compact_decoder *decoder;
} show;

static show open_show(uint64_t seed, rig_style kind, size_t count, sinew_compact_encoder_def def)
{
    compact_fixture *d = compact_fixture_create(seed, kind, count);
    return (show){d, compact_fixture_encoder(d, def), compact_fixture_decoder(d, def.history)};
}

static show plain_show(size_t count)
{
    return open_show(1, RIG_STYLE_PLAIN, count, (sinew_compact_encoder_def){0});
}

static void close_show(show s)
{
    compact_fixture_destroy(s.d);
    sinew_compact_encoder_destroy(s.encoder);
    sinew_compact_decoder_destroy(s.decoder);
}

static size_t send_pose(show s)
{
    return compact_fixture_send(s.d, s.encoder, s.decoder);
}

static size_t play(show s, int64_t from, int64_t to)
{
    size_t bytes = 0;
    for (int64_t tick = from; tick < to; tick++) {
        compact_fixture_move(s.d, tick);
        bytes += send_pose(s);
    }
    return bytes;
}

/* ---- Precision ---- */

static void no_joint_is_further_off_than_the_precision(void **state)
{
    (void)state;
    static const float precisions[] = {1e-6f, 1e-4f, 1e-3f, 1e-3f, 1e-2f, 0.3f, 1};
    static const sinew_vec3 scales[] = {{1, 1, 1}, {-1, 1, 1}, {0.01f, 0.01f, 0.01f}, {40, 3, -9}};
    double closest = 0;
    for (uint64_t seed = 0; seed < 280; seed++) {
        float precision = precisions[seed % 7];
        show s = open_show(seed, (rig_style)(seed % RIG_STYLES), 1 + seed * 37 % 90,
                           (sinew_compact_encoder_def){.precision = precision});
        s.d->pose.root.scale = scales[seed % 4];
        for (int64_t tick = 0; tick < 40; tick++) {
            compact_fixture_move(s.d, tick * tick);
            s.d->pose.root.translation.x += seed % 3 ? 0 : -1e4 * (double)(1 + seed * seed);
            send_pose(s);
            double share = compact_fixture_error(s.d) / (double)precision;
            if (share > 1) {
                fail_msg("seed %d, tick %d: %g times the precision", (int)seed, (int)tick, share);
            }
            closest = fmax(closest, share);
        }
        close_show(s);
    }
    assert_true(closest > 0.9); /* Or bits are being wasted. */
}

static void the_largest_rigs_keep_their_precision(void **state)
{
    (void)state;
    for (rig_style kind = RIG_STYLE_PLAIN; kind <= RIG_STYLE_ROPE; kind += RIG_STYLE_ROPE) {
        show s = open_show(2, kind, SINEW_MAX_BONES, (sinew_compact_encoder_def){0});
        play(s, 0, 3);
        assert_true(compact_fixture_error(s.d) <= MILLIMETRE);
        close_show(s);
    }
}

static void a_pose_too_large_for_any_grid_comes_back_exactly(void **state)
{
    (void)state;
    show s = open_show(3, RIG_STYLE_ROPE, 80, (sinew_compact_encoder_def){0});
    for (int64_t tick = 0; tick < 12; tick++) {
        compact_fixture_move(s.d, tick);
        bool huge = tick % 6 >= 2;
        for (size_t i = 0; huge && i < s.d->count; i++) {
            *(tick < 6 ? &s.d->bones[i].scale.x : &s.d->bones[i].translation.x) = 1e6f;
        }
        s.d->pose.root.translation.z = huge ? -1e12 : 0;
        send_pose(s);
        if (huge) {
            assert_memory_equal(s.d->decoded_bones, s.d->bones, 80 * sizeof(sinew_transform));
            assert_memory_equal(&s.d->decoded.root.translation, &s.d->pose.root.translation,
                                sizeof(sinew_point));
        } else {
            assert_true(compact_fixture_error(s.d) <= MILLIMETRE);
        }
    }
    close_show(s);
}

static void a_turn_that_moves_no_joint_still_looks_right(void **state)
{
    (void)state;
    show s = open_show(4, RIG_STYLE_KNOTTED, 40, (sinew_compact_encoder_def){.precision = 1});
    for (int64_t tick = 0; tick < 100; tick++) {
        play(s, tick, tick + 1);
        for (size_t i = 0; i < s.d->count; i++) {
            sinew_quat decoded = s.d->decoded_bones[i].rotation;
            sinew_quat off = sinew_quat_mul(sinew_quat_inverse(decoded), s.d->bones[i].rotation);
            assert_true(sinew_quat_angle(off) < 3.11f * SINEW_RADIANS_PER_DEGREE);
            assert_float_equal(sinew_quat_dot(decoded, decoded), 1, 1e-6f);
        }
    }
    close_show(s);
}

static void rest_comes_back_bit_for_bit_and_so_does_a_scale_of_zero(void **state)
{
    (void)state;
    for (rig_style kind = 0; kind < RIG_STYLES; kind++) {
        show s = open_show(5, kind, 30, (sinew_compact_encoder_def){0});
        const sinew_transform *rest = sinew_rig_rest(s.d->rig);
        play(s, 0, 20);
        assert_memory_equal(&s.d->decoded_bones[7], &rest[7], sizeof *rest);
        memcpy(s.d->bones, rest, 30 * sizeof *rest);
        sinew_quat q = rest[2].rotation;
        s.d->bones[2].rotation = (sinew_quat){-2 * q.x, -2 * q.y, -2 * q.z, -2 * q.w};
        send_pose(s);
        assert_memory_equal(s.d->decoded_bones, rest, 30 * sizeof *rest);
        s.d->bones[9].scale = (sinew_vec3){0, 0, 0};
        send_pose(s);
        assert_true(kind == RIG_STYLE_ELASTIC || sinew_vec3_is_zero(s.d->decoded_bones[9].scale));
        close_show(s);
    }
}

static void error_never_builds_up_even_as_frame_numbers_wrap(void **state)
{
    (void)state;
    show old = plain_show(5), fresh = plain_show(5);
    play(old, 0, 66000);
    play(fresh, 65999, 66000);
    assert_int_equal(compact_fixture_hash(old.d), compact_fixture_hash(fresh.d));
    close_show(old);
    close_show(fresh);
}

static void ticks_and_jumps_are_exact(void **state)
{
    (void)state;
    static const int64_t ticks[] = {0, 1, 2, -7, INT32_MAX, 1LL << 31, 1LL << 32, -999999999999999};
    show s = open_show(6, RIG_STYLE_PLAIN, 3, (sinew_compact_encoder_def){.tick_rate = 50});
    for (size_t i = 0; i < 8; i++) {
        s.d->pose.tick = ticks[i];
        s.d->pose.jump_tick = ticks[i / 3 * 3];
        send_pose(s);
        assert_int_equal(s.d->decoded.tick, ticks[i]);
        assert_int_equal(s.d->decoded.jump_tick, ticks[i / 3 * 3]);
        assert_true(s.d->decoded.time == (double)ticks[i] / 50);
    }
    close_show(s);
}

static void the_hosts_rounding_mode_changes_nothing(void **state)
{
    (void)state;
    show usual = plain_show(20), odd = plain_show(20);
    for (int64_t tick = 0; tick < 5; tick++) {
        play(usual, tick, tick + 1);
        compact_fixture_move(odd.d, tick);
        fesetround(FE_UPWARD);
        send_pose(odd);
        fesetround(FE_TONEAREST);
        assert_int_equal(compact_fixture_hash(odd.d), compact_fixture_hash(usual.d));
    }
    close_show(usual);
    close_show(odd);
}

/* ---- Size ---- */

static void what_is_still_costs_nothing(void **state)
{
    (void)state;
    show s = open_show(7, RIG_STYLE_ELASTIC, 300, (sinew_compact_encoder_def){0});
    play(s, 0, 5);
    for (int i = 0; i < 5; i++) {
        s.d->pose.tick++;
        size_t size = send_pose(s);
        assert_true(i == 0 ? size > 300 : size <= 12);
    }
    close_show(s);
}

static void bytes_follow_the_precision_in_the_world(void **state)
{
    (void)state;
    show fine = plain_show(40), small = plain_show(40);
    show coarse =
        open_show(1, RIG_STYLE_PLAIN, 40, (sinew_compact_encoder_def){.precision = 0.016f});
    show scaled = open_show(1, RIG_STYLE_CENTIMETRES, 40, (sinew_compact_encoder_def){0});
    small.d->pose.root.scale = (sinew_vec3){0.0625f, 0.0625f, 0.0625f};
    size_t bytes = play(fine, 0, 100);
    assert_in_range(bytes, 1, 100 * 3 * 40);
    assert_in_range(play(coarse, 0, 100), 1, bytes * 3 / 4);
    assert_in_range(play(small, 0, 100), 1, bytes * 3 / 4);
    assert_in_range(play(scaled, 0, 100), bytes * 9 / 10, bytes * 11 / 10);
    close_show(fine);
    close_show(small);
    close_show(coarse);
    close_show(scaled);
}

/* ---- Some of the bones ---- */

static void a_decoder_learns_the_bones_and_leaves_the_others_alone(void **state)
{
    (void)state;
    static const sinew_bone some[] = {17, 2, 9, 2, 28};
    for (size_t count = 0; count <= 5; count += 5) {
        show s = open_show(
            8, RIG_STYLE_ELASTIC, 30,
            (sinew_compact_encoder_def){.precision = 0.002f, .bones = some, .bone_count = count});
        for (int64_t tick = 0; tick < 20; tick++) {
            compact_fixture_move(s.d, tick);
            memcpy(s.d->decoded_bones, s.d->bones, 30 * sizeof(sinew_transform));
            for (size_t i = 0; i < count; i++) {
                s.d->decoded_bones[some[i]].translation.x = 99;
            }
            assert_true(send_pose(s) < 140);
            assert_true(compact_fixture_error(s.d) <= 0.002);
            assert_memory_equal(&s.d->decoded_bones[10], &s.d->bones[10],
                                7 * sizeof(sinew_transform));
        }
        size_t learnt;
        const sinew_bone *bones = sinew_compact_decoder_bones(s.decoder, &learnt);
        assert_int_equal(learnt, count ? 4 : 0);
        assert_true(!count || bones[0] + bones[1] + bones[2] + bones[3] == 17 + 2 + 9 + 28);
        assert_true(sinew_compact_decoder_precision(s.decoder) == 0.002f);
        close_show(s);
    }
}

/* ---- Frames ---- */

static sinew_world *world_of(const compact_fixture *d)
{
    sinew_world *world;
    sinew_character_id id;
    sinew_profile_def profile = {sizeof profile, .name = "plain", .rig = "random"};
    assert_int_equal(sinew_world_create(NULL, &world, NULL), SINEW_OK);
    assert_int_equal(sinew_world_put_rig(world, sinew_rig_definition(d->rig), NULL), SINEW_OK);
    assert_int_equal(sinew_world_put_profile(world, &profile, NULL), SINEW_OK);
    assert_int_equal(sinew_world_spawn(world, "plain", &id, NULL), SINEW_OK);
    return world;
}

static void take_input(sinew_world *world, const sinew_frame *frame, sinew_output *pose)
{
    sinew_frame input = {sizeof input};
    assert_int_equal(sinew_world_step(world, frame, 1, NULL), SINEW_OK);
    assert_true(sinew_character_input(world, 1, &input));
    pose->root = input.root;
    pose->bones = input.transforms.values;
}

static void partial_frames_reach_a_world_as_they_would_have_done(void **state)
{
    (void)state;
    static const sinew_bone some[] = {5, 0, 12, 6};
    for (size_t count = 0; count <= 4; count += 4) {
        show s =
            open_show(9, RIG_STYLE_PLAIN, 20,
                      (sinew_compact_encoder_def){
                          .bones = count ? some : NULL, .bone_count = count, .takes_frames = true});
        sinew_world *near = world_of(s.d), *far = world_of(s.d);
        for (int64_t tick = 0; tick < 30; tick++) {
            compact_fixture_move(s.d, tick);
            sinew_frame given = {sizeof given,
                                 1,
                                 .by_tick = tick >= 20,
                                 .tick = tick,
                                 .time = ((double)tick + compact_fixture_random(s.d)) / 61,
                                 .root_parts = tick % 2 ? SINEW_PART_TRANSLATION : SINEW_PART_ALL,
                                 .root = s.d->pose.root,
                                 .rotations = {&s.d->bones[1].rotation, 1, &some[tick % 4]}};
            assert_int_equal(sinew_compact_encoder_push_frame(s.encoder, &given, NULL), SINEW_OK);
            message m = message_from(s.encoder, SINEW_COMPACT_IN_STEP);
            assert_int_equal(sinew_compact_decoder_read(s.decoder, m.bytes, m.size, NULL), 0);
            free(m.bytes);

            sinew_frame got = {sizeof got, 1};
            assert_true(sinew_compact_decoder_frame(s.decoder, s.d->decoded_bones, &got));
            assert_int_equal(got.by_tick, given.by_tick);
            assert_true(got.by_tick ? got.tick == given.tick : got.time == given.time);
            assert_int_equal(got.transforms.count, count ? count : 20);
            take_input(near, &given, &s.d->pose);
            take_input(far, &got, &s.d->decoded);
            assert_true(compact_fixture_error(s.d) <= MILLIMETRE);
        }
        sinew_world_destroy(near);
        sinew_world_destroy(far);
        close_show(s);
    }
}

/* ---- Many receivers ---- */

static void a_late_joiner_follows_the_same_bytes_as_the_others(void **state)
{
    (void)state;
    show s = open_show(10, RIG_STYLE_ELASTIC, 25, (sinew_compact_encoder_def){0});
    sinew_compact_decoder *late = compact_fixture_decoder(s.d, 0);
    bool in_step = false;
    for (int64_t tick = 0; tick < 300; tick++) {
        play(s, 3 * tick, 3 * tick + 1);
        uint64_t expected = compact_fixture_hash(s.d);
        if (compact_fixture_random(s.d) < 0.3) {
            in_step = false;
            continue;
        }
        message m = message_from(s.encoder, in_step ? SINEW_COMPACT_IN_STEP : SINEW_COMPACT_WHOLE);
        compact_fixture_receive(s.d, late, m);
        assert_int_equal(compact_fixture_hash(s.d), expected);
        assert_int_equal(sinew_compact_decoder_receipt(late),
                         sinew_compact_decoder_receipt(s.decoder));
        free(m.bytes);
        in_step = true;
    }
    sinew_compact_decoder_destroy(late);
    close_show(s);
}

enum { TICKS = 600, MOST_DELAY = 8 };

typedef struct weather {
    double loss, repeats;
    uint32_t history; /* The receiver's. */
    int least_read, most_whole;
} weather;

typedef struct flight {
    message sent;
    uint64_t expected;
    sinew_compact_receipt answer;
    int arrives[2], answer_arrives; /* Ticks; 0 for never. */
} flight;

static int arrival(compact_fixture *d, int tick, double loss)
{
    return compact_fixture_random(d) < loss
               ? 0
               : tick + 1 + (int)(compact_fixture_random(d) * MOST_DELAY);
}

/* Returns whether it was accepted. */
static bool land(compact_fixture *d, sinew_compact_decoder *decoder, const flight *f)
{
    sinew_status status = sinew_compact_decoder_read(decoder, f->sent.bytes, f->sent.size, NULL);
    if (status != SINEW_OK) {
        assert_int_equal(status, SINEW_NOT_FOUND);
        return false;
    }
    sinew_compact_decoder_pose(decoder, d->decoded_bones, &d->decoded);
    assert_int_equal(compact_fixture_hash(d), f->expected);
    return true;
}

static void fly_through(weather w, uint64_t seed)
{
    static flight flights[TICKS];
    show s = open_show(seed, (rig_style)(seed % RIG_STYLES), 20,
                       (sinew_compact_encoder_def){.history = 32});
    sinew_compact_decoder *far = compact_fixture_decoder(s.d, w.history);
    sinew_compact_receipt heard = SINEW_COMPACT_WHOLE;
    int read = 0, whole = 0;
    for (int tick = 0; tick < TICKS; tick++) {
        play(s, tick, tick + 1);
        flight *f = &flights[tick];
        *f = (flight){message_from(s.encoder, heard), compact_fixture_hash(s.d),
                      sinew_compact_decoder_receipt(far)};
        f->arrives[0] = arrival(s.d, tick, w.loss);
        f->arrives[1] = arrival(s.d, tick, 1 - w.repeats);
        f->answer_arrives = arrival(s.d, tick, w.loss);
        whole += f->sent.bytes[0] == 0;
        for (const flight *old = flights; old < f; old++) {
            read += old->arrives[0] == tick && land(s.d, far, old);
            if (old->arrives[1] == tick) {
                land(s.d, far, old);
            }
            heard = old->answer_arrives == tick ? old->answer : heard;
        }
    }
    assert_in_range(read, w.least_read, TICKS);
    assert_in_range(whole, 1, w.most_whole);
    for (int tick = 0; tick < TICKS; tick++) {
        free(flights[tick].sent.bytes);
    }
    sinew_compact_decoder_destroy(far);
    close_show(s);
}

static void loss_repeats_and_reordering_change_no_value(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < RIG_STYLES; seed++) {
        fly_through((weather){0, 0, 32, TICKS - MOST_DELAY, 2 * MOST_DELAY}, seed);
        fly_through((weather){0.2, 0.2, 32, TICKS * 7 / 10, TICKS / 15}, seed);
        fly_through((weather){0.8, 0.1, 32, TICKS / 7, TICKS}, seed);
        fly_through((weather){0.1, 0.3, 2, TICKS / 20, TICKS}, seed);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_joint_is_further_off_than_the_precision),
        cmocka_unit_test(the_largest_rigs_keep_their_precision),
        cmocka_unit_test(a_pose_too_large_for_any_grid_comes_back_exactly),
        cmocka_unit_test(a_turn_that_moves_no_joint_still_looks_right),
        cmocka_unit_test(rest_comes_back_bit_for_bit_and_so_does_a_scale_of_zero),
        cmocka_unit_test(error_never_builds_up_even_as_frame_numbers_wrap),
        cmocka_unit_test(ticks_and_jumps_are_exact),
        cmocka_unit_test(the_hosts_rounding_mode_changes_nothing),
        cmocka_unit_test(what_is_still_costs_nothing),
        cmocka_unit_test(bytes_follow_the_precision_in_the_world),
        cmocka_unit_test(a_decoder_learns_the_bones_and_leaves_the_others_alone),
        cmocka_unit_test(partial_frames_reach_a_world_as_they_would_have_done),
        cmocka_unit_test(a_late_joiner_follows_the_same_bytes_as_the_others),
        cmocka_unit_test(loss_repeats_and_reordering_change_no_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
