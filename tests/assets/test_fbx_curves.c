/* Tangents, the ends of curves, layers and takes. */

#include "fbx_sample.h"

enum { CONSTANT = 0x2, LINEAR = 0x4, CUBIC = 0x8, NEXT = 0x100, TCB = 0x200, USER = 0x400 };
enum { BROKEN = 0x800, CLAMP = 0x1000, BY_VALUE = 0x2000, PROGRESSIVE = 0x4000 };
enum { WEIGHTED = 0x3000000 };

static int32_t bits_of(float number)
{
    int32_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

/* The arm's z in the file's unit. */
static void assert_value(scratch *s, int64_t tick, double value)
{
    assert_vector(sampled(s, tick, "rig:arm").translation, 0, 0, value / 100);
}

/* Three keys, at 0, 1 and 3 seconds, of one style. */
static void play_keys(scratch *s, const char *values, int flags, float a, float b, int32_t c)
{
    char curve[512] = "";
    append(curve, sizeof curve,
           "KeyTime: *3 { a: 0," SECOND ",138558474000 } KeyValueFloat: *3 { a: %s }\n"
           "KeyAttrFlags: *1 { a: %d } KeyAttrDataFloat: *4 { a: %d,%d,%d,0 }\n"
           "KeyAttrRefCount: *1 { a: 3 }",
           values, flags, (int)bits_of(a), (int)bits_of(b), (int)c);
    play(s, (sample){.property = "Lcl Translation", .curve = curve});
}

/* Halfway through a second, a Hermite curve is (slope out - slope in) / 8 above its chord. */
static void assert_first_span(scratch *s, double end, double slope_out, double slope_in)
{
    assert_value(s, 30, end / 2 + (slope_out - slope_in) / 8);
}

static void constant_keys_step_on_their_tick(void **state)
{
    scratch *s = *state;
    play_keys(s, "0,10,50", CONSTANT, 0, 0, 0);
    assert_value(s, 59, 0);
    assert_value(s, 60, 10);
    play_keys(s, "0,10,50", CONSTANT | NEXT, 0, 0, 0);
    assert_value(s, 0, 0);
    assert_value(s, 1, 10);
    play_keys(s, "0,10,50", LINEAR, 7, 7, 0);
    assert_value(s, 120, 30);
}

static void given_slopes_are_followed(void **state)
{
    scratch *s = *state;
    play_keys(s, "0,10,50", CUBIC | USER, 0, 0, 0);
    assert_value(s, 15, 10 * (3 / 16.0 - 2 / 64.0));
    play_keys(s, "0,10,50", CUBIC | USER | BROKEN, 40, -8, 0);
    assert_first_span(s, 10, 40, -8);
}

static void weights_bend_time(void **state)
{
    /* With handles at 0.9 and 1 - 0.1, the curve's middle comes at (0 + 2.7 + 2.7 + 1) / 8 s. */
    scratch *s = *state;
    play_keys(s, "0,10,50", CUBIC | USER | WEIGHTED, 20, 0, 9000 | 1000 << 16);
    assert_value(s, 48, (0 + 3 * 18 + 3 * 10 + 10) / 8.0);
}

static void automatic_slopes_come_from_the_neighbours(void **state)
{
    scratch *s = *state;
    play_keys(s, "0,10,50", CUBIC, 0, 0, 0);
    assert_first_span(s, 10, 10, (10 + 20) / 2.0);
    play_keys(s, "0,10,50", CUBIC, 100, -100, 0);
    assert_first_span(s, 10, 10, 20);
    play_keys(s, "0,10,50", CUBIC | BY_VALUE, 0, 0, 0);
    assert_first_span(s, 10, 10, 50 / 3.0);
    play_keys(s, "0,10,10", CUBIC | CLAMP, 0, 0, 0);
    assert_first_span(s, 10, 10, 0);
    play_keys(s, "0,10,11", CUBIC | BY_VALUE | PROGRESSIVE, 0, 0, 0);
    assert_first_span(s, 10, 0, 1.5);
}

static void tension_continuity_and_bias_shape_the_slopes(void **state)
{
    scratch *s = *state;
    play_keys(s, "0,10,50", CUBIC | TCB, 0.5f, 0, 0);
    assert_first_span(s, 10, 5, 7.5);
    play_keys(s, "0,10,50", CUBIC | TCB, 0, -1, 0);
    assert_first_span(s, 10, 20, 10);
    play_keys(s, "0,10,50", CUBIC | TCB, 0, 0, bits_of(-1));
    assert_first_span(s, 10, 20, 20);
}

static void a_curve_goes_on_beyond_its_keys_as_it_says(void **state)
{
    static const struct {
        const char *how;
        double before, after, long_after; /* At -0.25, 1.25 and 2.25 s. */
    } ends[] = {
        {"Type: C", 0, 8, 8}, {"Type: K", -2, 10, 18}, {"Type: R", 6, 2, 2},
        {"Type: M", 2, 6, 2}, {"Type: A", -2, 10, 18}, {"Type: A Repetition: 1", -2, 10, 16},
    };
    scratch *s = *state;
    for (size_t i = 0; i < COUNT(ends); i++) {
        char curve[512] = "";
        append(curve, sizeof curve,
               "KeyTime: *2 { a: 0," SECOND " } KeyValueFloat: *2 { a: 0,8 }\n"
               "Pre-Extrapolation: { %s } Post-Extrapolation: { %s }",
               ends[i].how, ends[i].how);
        play(s, (sample){.take = PROPERTY("LocalStart", "-" SECOND)
                             PROPERTY("LocalStop", "138558474000"),
                         .property = "Lcl Translation",
                         .curve = curve});
        assert_value(s, 45, ends[i].before);
        assert_value(s, 135, ends[i].after);
        assert_value(s, 195, ends[i].long_after);
    }
}

/* A second layer (8) holds the arm's vector at x, y and z. The arm turns about z first. */
static void play_layer(scratch *s, const char *vector, const char *layer, int x, int y, int z)
{
    char objects[1024] = "", connections[256] = "";
    append(objects, sizeof objects,
           "AnimationLayer: 8, 'AnimLayer::top', '' { Properties70: { %s } }\n"
           "AnimationCurveNode: 9, '', '' { Properties70: {\n"
           "P: 'd|X', '', '', '', %d P: 'd|Y', '', '', '', %d P: 'd|Z', '', '', '', %d } }\n",
           layer, x, y, z);
    append(connections, sizeof connections, "C: 'OO', 8, 4 C: 'OO', 9, 8 C: 'OP', 9, 2, '%s'",
           vector);
    play(s, (sample){.arm = PROPERTY("RotationOrder", "5"),
                     .property = vector,
                     .objects = objects,
                     .connections = connections});
}

#define HALF PROPERTY("Weight", "50")

static void layers_add_replace_or_mix(void **state)
{
    scratch *s = *state;
    play_layer(s, "Lcl Translation", HALF, 0, 0, 10);
    assert_value(s, 60, 95);
    play_layer(s, "Lcl Translation", PROPERTY("BlendMode", "1"), 0, 0, 10);
    assert_value(s, 60, 10);
    play_layer(s, "Lcl Translation", HALF PROPERTY("BlendMode", "2"), 0, 0, 10);
    assert_value(s, 60, 50);
    play_layer(s, "Lcl Translation", PROPERTY("Mute", "1"), 0, 0, 10);
    assert_value(s, 60, 90);
}

static void layers_compose_rotations_and_scales_or_add_their_numbers(void **state)
{
    scratch *s = *state;
    play_layer(s, "Lcl Rotation", HALF, 0, 0, 60);
    assert_turn(sampled(s, 60, "rig:arm").rotation, 'z', 120);
    play_layer(s, "Lcl Scaling", HALF, 4, 1, 1);
    assert_vector(sampled(s, 2, "rig:arm").scale, 2, 1, 3);
    play_layer(s, "Lcl Scaling", HALF PROPERTY("ScaleAccumulationMode", "1"), 4, 0, 0);
    assert_vector(sampled(s, 2, "rig:arm").scale, 3, 1, 3);
    play_layer(s, "Lcl Rotation", PROPERTY("RotationAccumulationMode", "1"), 90, 0, 0);
    assert_vector(posed(s, 60, "rig:arm").x, 0, 0, 1);
    play_layer(s, "Lcl Rotation", "", 90, 0, 0); /* This is in gimbal lock. */
    assert_vector(posed(s, 60, "rig:arm").x, 0, 1, 0);
    assert_vector(posed(s, 60, "rig:arm").z, 1, 0, 0);
}

static void a_curve_drives_a_layers_weight(void **state)
{
    scratch *s = *state;
    play(s, (sample){.property = "Lcl Translation",
                     .objects = "AnimationLayer: 8, '', '' { } AnimationCurveNode: 9, '', '' { }\n"
                                "AnimationCurveNode: 10, '', '' { }\n",
                     .connections = "C: 'OO', 8, 4 C: 'OO', 9, 8 C: 'OP', 9, 2, 'Lcl Translation'\n"
                                    "C: 'OP', 7, 9, 'd|Z' C: 'OO', 10, 8 C: 'OP', 10, 8, 'Weight'\n"
                                    "C: 'OP', 7, 10, 'd|Weight'\n"});
    assert_value(s, 20, 30 + 30 * 0.3);
}

static void a_clip_is_its_takes_span_of_time(void **state)
{
    scratch *s = *state;
    play(s,
         (sample){.take = PROPERTY("LocalStart", "23093079000") PROPERTY("LocalStop", TWO_SECONDS),
                  .property = "Lcl Translation"});
    assert_int_equal(sinew_clip_last_tick(s->clip), 90);
    assert_value(s, -10, 45);
    assert_value(s, 10, 60);

    play(s, (sample){.connections = "} Takes: { Take: 'wave' { LocalTime: 0," TWO_SECONDS " }"});
    assert_int_equal(sinew_clip_last_tick(s->clip), 120);

    play(s, (sample){"FBXHeaderVersion: 1004 OtherFlags: { TCDefinition: 0 }",
                     .curve = "KeyTime: *2 { a: 0,141120000 } KeyValueFloat: *2 { a: 0,90 }"});
    assert_int_equal(sinew_clip_last_tick(s->clip), 60);
}

static void takes_without_curves_are_not_listed(void **state)
{
    scratch *s = *state;
    play(s,
         (sample){.objects = "AnimationStack: 8, 'AnimStack::empty', '' { }\n"
                             "AnimationStack: 9, 'AnimStack::lift', '' { }\n"
                             "AnimationLayer: 10, '', '' { } AnimationCurveNode: 11, '', '' { }\n",
                  .connections = "C: 'OO', 10, 9 C: 'OO', 11, 10 C: 'OP', 7, 11, 'd|Z'\n"
                                 "C: 'OP', 11, 2, 'Lcl Translation'\n"});
    assert_int_equal(s->asset->animation_count, 2);
    assert_value(s, 60, 0);
    load_clip(s, "file", "lift");
    assert_value(s, 60, 90);
    assert_turn(sampled(s, 60, "rig:arm").rotation, 'z', 0);
}

static void plays_the_takes_of_fbx_6(void **state)
{
    scratch *s = *state;
    write_text(
        "file",
        "FBXHeaderExtension: { FBXVersion: 6100 }\n"
        "Objects: { Model: 'Model::rig:arm', 'Limb' { Properties60: {\n"
        "Property: 'Lcl Translation', 'Lcl Translation', 'A+', 1, 2, 3 } }\n"
        "Model: 'Model::skin', 'Mesh' { } Model: 'Model::Producer Top', 'Camera' { }\n"
        "GlobalSettings: { Properties60: { Property: 'UnitScaleFactor', 'double', '', 2 } } }\n"
        "Connections: { Connect: 'OO', 'Model::rig:arm', 'Model::Scene'\n"
        "Connect: 'OO', 'Model::skin', 'Model::Scene' }\n"
        "Takes: { Take: 'wave' { Model: 'Model::rig:arm' { Channel: 'Transform' {\n"
        "Channel: 'T' { Channel: 'X' { Default: 0 } Channel: 'Y' { Default: 0 }\n"
        "Channel: 'Z' { KeyVer: 4005 KeyCount: 4 Key: 0,0,U,s,20,-4,n," SECOND ",5,C,n\n"
        "," TWO_SECONDS ",7,L,138558474000,9,U,a,n } } } } } }\n");
    play_every_form(s, 6100);
    assert_int_equal(sinew_rig_bone_count(s->asset->rig), 1);
    assert_vector(rest_of(s, "rig:arm").translation, 0.02, 0.04, 0.06);
    assert_string_equal(s->asset->animations[0].name, "wave");
    assert_first_span(s, 10, 40, -8);
    assert_value(s, 61, 14);
    assert_value(s, 150, 16);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(constant_keys_step_on_their_tick),
        SCRATCH_TEST(given_slopes_are_followed),
        SCRATCH_TEST(weights_bend_time),
        SCRATCH_TEST(automatic_slopes_come_from_the_neighbours),
        SCRATCH_TEST(tension_continuity_and_bias_shape_the_slopes),
        SCRATCH_TEST(a_curve_goes_on_beyond_its_keys_as_it_says),
        SCRATCH_TEST(layers_add_replace_or_mix),
        SCRATCH_TEST(layers_compose_rotations_and_scales_or_add_their_numbers),
        SCRATCH_TEST(a_curve_drives_a_layers_weight),
        SCRATCH_TEST(a_clip_is_its_takes_span_of_time),
        SCRATCH_TEST(takes_without_curves_are_not_listed),
        SCRATCH_TEST(plays_the_takes_of_fbx_6),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
