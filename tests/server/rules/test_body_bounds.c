/* A player cannot make a humanoid harder to hit than a body can be. */
#include "../../core/fixtures/mannequin.h"
#include "fixtures/room_fixture.h"

#include <sinew/math.h>

#include <math.h>
#include <string.h>

enum { GIVEN = 1 };
static const sinew_vec3 X = {1, 0, 0}, Y = {0, 1, 0};

static const sinew_rig *rig;
static sinew_transform input[MANNEQUIN_BONES];
static sinew_placement root;
static sinew_vec3 places[MANNEQUIN_BONES]; /* In the world, as of the last answer. */
static double now;

static void give(room_fixture *p, const sinew_bounds_def *bounds)
{
    sinew_profile_def bare = {sizeof bare, "bare", "mannequin", .bounds = bounds};
    granted(memory_client_apply(&p->authority,
                                (sinew_command){SINEW_COMMAND_PUT_RIG, .put_rig = &mannequin}));
    granted(memory_client_apply(&p->authority,
                                (sinew_command){SINEW_COMMAND_PUT_PROFILE, .put_profile = &bare}));
    granted(spawn_with(&p->authority, "bare",
                       (sinew_spawn_options){.owner = p->player.protocol.welcome.member}));
    granted(send_frame(&p->authority, frame_at(GIVEN, 0)));
    granted(memory_client_call(&p->authority, (sinew_request){SINEW_REQUEST(ADVANCE), .time = 99}));
    memcpy(input, sinew_rig_rest(rig), sizeof input);
    root = (sinew_placement)SINEW_IDENTITY;
    now = 0;
}

static sinew_transform *bone(const char *name)
{
    return &input[sinew_rig_find(rig, name)];
}

static sinew_vec3 place_of(const char *name)
{
    return places[sinew_rig_find(rig, name)];
}

static sinew_quat turn(sinew_vec3 axis, float degrees)
{
    return sinew_quat_about(axis, degrees * SINEW_RADIANS_PER_DEGREE);
}

/* Sends the input so many ticks after the last, and returns the correction's words, or "". */
static const char *send_after(room_fixture *p, double ticks)
{
    now += ticks;
    sinew_frame frame = {sizeof frame,     GIVEN,
                         .time = now / 60, .root_parts = SINEW_PART_ALL,
                         .root = root,     .transforms = {input, MANNEQUIN_BONES}};
    skip_news(&p->player);
    const sinew_reply *reply = granted(send_frame(&p->player, frame));
    sinew_affine skeleton[MANNEQUIN_BONES];
    sinew_rig_to_skeleton(rig, reply->outputs[0]->bones, skeleton);
    for (size_t i = 0; i < MANNEQUIN_BONES; i++) {
        sinew_point at = sinew_place(&reply->outputs[0]->root, &skeleton[i]).translation;
        places[i] = (sinew_vec3){(float)at.x, (float)at.y, (float)at.z};
    }
    return reply->details[0]->correction ? reply->details[0]->correction->message : "";
}

static void expect_held(room_fixture *p, const char *bound)
{
    assert_non_null(strstr(send_after(p, 60), bound));
}

static void the_root_stays_upright(void **state)
{
    give(*state, NULL);
    root.rotation = turn(X, 170);
    expect_held(*state, "max_root_tilt");
    assert_float_equal(place_of("Head").y, 1.6f * sqrtf(0.5f), 1e-3f);
}

static void a_profile_can_free_the_root_and_the_joints(void **state)
{
    sinew_bounds_def bounds = SINEW_DEFAULT_BOUNDS;
    bounds.max_root_tilt = 180;
    bounds.free_joints = true;
    give(*state, &bounds);
    root.rotation = turn(X, 170);
    bone("Neck")->rotation = turn(X, 180);
    assert_string_equal(send_after(*state, 60), "");
}

static void bounds_of_the_first_release_get_the_defaults(void **state)
{
    sinew_bounds_def bounds = {offsetof(sinew_bounds_def, max_lag), 1, 2, 2, 50};
    bounds.free_joints = true; /* Past its size. */
    give(*state, &bounds);
    bone("Neck")->rotation = turn(X, 180);
    expect_held(*state, "joint");
    assert_true(place_of("Head").y > 1.5f);
}

static void the_joints_of_a_spine_share_one_range(void **state)
{
    give(*state, NULL);
    bone("Spine")->rotation = bone("Chest")->rotation = turn(X, -60);
    expect_held(*state, "joint");
    sinew_vec3 chest = sinew_vec3_sub(place_of("Neck"), place_of("Chest"));
    assert_float_equal(sinew_vec3_angle(chest, Y) / SINEW_RADIANS_PER_DEGREE, 80, 0.1f);
}

static void the_offsets_of_a_spine_share_one_bound(void **state)
{
    give(*state, NULL);
    for (const char *const *name = (const char *[]){"Spine", "Chest", "Neck", "Head", NULL}; *name;
         name++) {
        bone(*name)->translation.y -= 0.045f;
    }
    expect_held(*state, "max_bone_offset");
    assert_float_equal(place_of("Head").y, 1.5f, 1e-4f);
}

static void the_body_stays_above_the_ground_whichever_bone_sinks_it(void **state)
{
    give(*state, NULL);
    bone("Hips")->translation.y = -0.4f;
    expect_held(*state, "max_depth");
    assert_float_equal(place_of("Hips").y, -0.15f, 1e-4f);
    bone("Hips")->translation.y = 0.1f;
    bone("Hips")->rotation = turn(X, 180);
    expect_held(*state, "max_depth");
    assert_float_equal(place_of("Head").y, -0.15f, 1e-4f);
    *bone("Hips") = sinew_rig_rest(rig)[sinew_rig_find(rig, "Hips")];
    bone("Root")->rotation = turn(X, 180);
    expect_held(*state, "max_hips_offset");
    assert_true(place_of("Head").y > -0.151f);
}

typedef void flicker(float side);

static void throw_hips(float side)
{
    bone("Hips")->translation.x = 1.4f * side;
}

static void bend_spine(float side)
{
    bone("Spine")->rotation = turn(X, 50 * side);
}

static void rock_root(float side)
{
    root.rotation = turn(X, 40 * side);
}

static void rock_above_hips(float side)
{
    bone("Root")->rotation = turn(X, 40 * side);
}

static void no_flicker_keeps_the_head_moving_fast(void **state)
{
    flicker *const flickers[] = {throw_hips, bend_spine, rock_root, rock_above_hips};
    give(*state, NULL);
    for (size_t i = 0; i < SINEW_COUNT(flickers); i++) {
        flickers[i](0);
        assert_string_equal(send_after(*state, 60), "");
        float path = 0;
        for (int tick = 0; tick < 120; tick++) {
            sinew_vec3 before = place_of("Head");
            flickers[i](tick % 2 ? -1 : 1);
            for (int part = 0; part < 4; part++) {
                send_after(*state, 0.25);
            }
            float metres = sinew_vec3_length(sinew_vec3_sub(place_of("Head"), before));
            assert_true(metres < 0.41f);
            path += metres;
        }
        assert_true(path > 2 && path < 4 * 2.5f + 0.1f);
        flickers[i](0);
        send_after(*state, 60);
    }
}

static void the_speeds_of_the_root_and_the_hips_do_not_add_up(void **state)
{
    give(*state, NULL);
    assert_string_equal(send_after(*state, 1), "");
    root.translation.x = 19.9 / 60;
    bone("Hips")->translation.x = 15.9f / 60;
    assert_non_null(strstr(send_after(*state, 1), "max_hips_speed"));
    assert_true(place_of("Hips").x < 26.0f / 60);
}

static void a_root_may_whip_round_but_not_spin(void **state)
{
    give(*state, NULL);
    root.rotation = turn(Y, 179);
    assert_string_equal(send_after(*state, 1), "");
    float degrees = 0;
    for (int tick = 0; tick < 120; tick++) {
        sinew_vec3 before = sinew_vec3_flatten(place_of("LeftHand"), Y);
        root.rotation = turn(Y, 100 * (float)tick);
        send_after(*state, 1);
        degrees += sinew_vec3_angle(before, sinew_vec3_flatten(place_of("LeftHand"), Y)) /
                   SINEW_RADIANS_PER_DEGREE;
    }
    assert_true(degrees > 720 && degrees < 720 * 2.5f);
}

static void a_limb_may_snap_but_not_flicker(void **state)
{
    give(*state, NULL);
    size_t first_held = 0;
    for (size_t tick = 1; tick < 60 && first_held == 0; tick++) {
        bone("LeftUpperLeg")->rotation = turn(X, tick % 2 ? -80 : 0);
        first_held = strstr(send_after(*state, 1), "max_limb_speed") ? tick : 0;
    }
    assert_in_range(first_held, 3, 12);
}

int main(void)
{
    sinew_rig *made;
    sinew_rig_create(&mannequin, &made, NULL);
    rig = made;
    const struct CMUnitTest tests[] = {
        ROOM_TEST(the_root_stays_upright),
        ROOM_TEST(a_profile_can_free_the_root_and_the_joints),
        ROOM_TEST(bounds_of_the_first_release_get_the_defaults),
        ROOM_TEST(the_joints_of_a_spine_share_one_range),
        ROOM_TEST(the_offsets_of_a_spine_share_one_bound),
        ROOM_TEST(the_body_stays_above_the_ground_whichever_bone_sinks_it),
        ROOM_TEST(no_flicker_keeps_the_head_moving_fast),
        ROOM_TEST(the_speeds_of_the_root_and_the_hips_do_not_add_up),
        ROOM_TEST(a_root_may_whip_round_but_not_spin),
        ROOM_TEST(a_limb_may_snap_but_not_flicker),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    sinew_rig_destroy(made);
    return failures;
}
