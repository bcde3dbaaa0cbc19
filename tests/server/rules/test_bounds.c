/* What a player may stream into a character that it was given. */
#include "fixtures/room_fixture.h"
#include "same.h"

#include <math.h>

enum { GIVEN = 1 };

/* Without modifiers, so that a pose is its input. The authority places it, and moves time on. */
static void give(room_fixture *p, const sinew_bounds_def *bounds)
{
    sinew_profile_def bare = {sizeof bare, "bare", "chain", .bounds = bounds};
    sinew_spawn_options options = {.owner = p->player.protocol.welcome.member};
    granted(memory_client_apply(&p->authority,
                                (sinew_command){SINEW_COMMAND_PUT_PROFILE, .put_profile = &bare}));
    granted(spawn_with(&p->authority, "bare", options));
    granted(send_frame(&p->authority, frame_at(GIVEN, 0)));
    granted(
        memory_client_call(&p->authority, (sinew_request){SINEW_REQUEST(ADVANCE), .time = 100}));
    skip_news(&p->player);
}

static const sinew_output *held(const sinew_reply *reply, const char *field, const char *words)
{
    expect_error(present(granted(reply)->details[0]->correction), SINEW_LIMIT, field, words);
    return reply->outputs[0];
}

static const sinew_output *untouched(const sinew_reply *reply)
{
    assert_null(granted(reply)->details[0]->correction);
    return reply->outputs[0];
}

static void expect_near(sinew_vec3 got, double x, double y, double z)
{
    assert_true(fabs((double)got.x - x) + fabs((double)got.y - y) + fabs((double)got.z - z) < 1e-5);
}

static sinew_frame moving(int64_t tick, const sinew_bone *bone, const sinew_vec3 *translation)
{
    sinew_frame frame = frame_at(GIVEN, tick);
    frame.translations = (sinew_channel){translation, 1, bone};
    return frame;
}

static void a_bone_stays_near_its_rest_and_a_root_bone_has_more_room(void **state)
{
    room_fixture *p = *state;
    give(p, NULL);
    const sinew_bone root = 0, third = 2;
    const sinew_vec3 on_bound = {0.05f, 0.1f, 0}, far = {3, 4.1f, 0};
    expect_near(
        untouched(send_frame(&p->player, moving(1, &third, &on_bound)))->bones[2].translation, 0.05,
        0.1, 0);
    assert_null(memory_client_hear(&p->player));

    const sinew_output *pose = held(send_frame(&p->player, moving(2, &third, &far)),
                                    "bones.b2.translation", "5 m from its rest");
    expect_near(pose->bones[2].translation, 0.03, 0.14, 0);
    pose = held(send_frame(&p->player, moving(60, &root, &far)), "bones.b0.translation",
                "max_hips_offset, 1.5 m");
    expect_near(pose->bones[0].translation, 0.9, 1.3, 0);
}

static void a_bone_cannot_be_stretched_in_skeleton_space_either(void **state)
{
    room_fixture *p = *state;
    give(p, NULL);
    /* b0 turns a quarter about Z, so b1's rest falls at (-0.1, 0.1, 0). */
    const sinew_quat quarter = {0, 0, 1, 1};
    const sinew_bone second = 1;
    sinew_frame frame = moving(1, &second, &(sinew_vec3){-0.1f, 0.1f, 0});
    frame.space = SINEW_SPACE_SKELETON;
    frame.rotations = (sinew_channel){&quarter, 1};
    expect_near(untouched(send_frame(&p->player, frame))->bones[1].translation, 0, 0.1, 0);

    /* The same numbers as its local rest, but 0.14 m from it. */
    frame.tick = 2;
    frame.translations.values = &(sinew_vec3){0, 0.1f, 0};
    expect_near(held(send_frame(&p->player, frame), "bones.b1.translation", "max_bone_offset")
                    ->bones[1]
                    .translation,
                0, 0.05, 0);
}

static void offsets_are_metres_in_a_rig_of_centimetres(void **state)
{
    room_fixture *p = *state;
    const sinew_bone_def bones[] = {{"Armature", -1, {{0, 0, 0}, {0, 0, 0, 1}, {.01f, .01f, .01f}}},
                                    {"Pelvis", 0, {{0, 100, 0}, {0, 0, 0, 1}, {1, 1, 1}}}};
    sinew_rig_def rig = {sizeof rig, "chain", bones, 2, &(sinew_humanoid_bone){"Hips", "Pelvis"},
                         1};
    granted(memory_client_apply(&p->authority,
                                (sinew_command){SINEW_COMMAND_PUT_RIG, .put_rig = &rig}));
    give(p, NULL);
    const sinew_bone armature = 0, pelvis = 1;
    untouched(send_frame(&p->player, moving(60, &pelvis, &(sinew_vec3){0, 20, 0})));
    held(send_frame(&p->player, moving(120, &pelvis, &(sinew_vec3){0, 300, 0})),
         "bones.Pelvis.translation", "2 m from");
    held(send_frame(&p->player, moving(180, &armature, &(sinew_vec3){1, 0, 0})),
         "bones.Armature.translation", "max_bone_offset");
}

static void scales_stay_near_the_rest_and_near_the_authoritys_root(void **state)
{
    room_fixture *p = *state;
    give(p, &(sinew_bounds_def){sizeof(sinew_bounds_def), .max_scale = 2});
    sinew_frame frame = frame_at(GIVEN, 60);
    frame.scales = (sinew_channel){&(sinew_vec3){0, -1, 9}, 1};
    expect_near(held(send_frame(&p->player, frame), "bones.b0.scale", "max_scale, 2")->bones->scale,
                0.5, 0.5, 2);

    frame = frame_at(GIVEN, 61);
    frame.root_parts = SINEW_PART_SCALE;
    frame.root.scale = (sinew_vec3){8, 8, 8};
    untouched(send_frame(&p->authority, frame));
    frame.tick = 120;
    frame.root.scale = (sinew_vec3){1, 8, 16};
    expect_near(held(send_frame(&p->player, frame), "root.scale", "max_scale")->root.scale, 4, 8,
                16);
}

static void scales_do_not_multiply_past_the_bound_down_a_chain(void **state)
{
    room_fixture *p = *state;
    give(p, &(sinew_bounds_def){sizeof(sinew_bounds_def), .max_scale = 2});
    const sinew_bone third = 2;
    sinew_frame frame = frame_at(GIVEN, 1);
    frame.scales = (sinew_channel){&(sinew_vec3){0.5f, 1, 2}, 1, &third};
    untouched(send_frame(&p->player, frame));

    /* The child is held, though this frame names only the bones above it. */
    frame.tick = 2;
    frame.scales = (sinew_channel){(sinew_vec3[]){{0.8f, 1, 1}, {1, 1.25f, 1}}, 2};
    const sinew_output *pose = held(send_frame(&p->player, frame), "bones.b2.scale", "max_scale");
    expect_near(pose->bones[0].scale, 0.8, 1, 1);
    expect_near(pose->bones[2].scale, 0.625, 1, 1.6);
}

static void a_silence_saves_up_one_second_of_travel_at_most(void **state)
{
    room_fixture *p = *state;
    give(p, NULL);
    const sinew_output *pose =
        held(send_frame(&p->player, frame_to(GIVEN, 600, 150)), "root.translation", "in 1 s");
    assert_true(fabs(pose->root.translation.x - 20) < 1e-9);
}

static void frames_from_long_ago_travel_nowhere_in_a_live_room(void **state)
{
    room_fixture *p = *state;
    granted(spawn_with(&p->authority, "walker",
                       (sinew_spawn_options){.owner = p->player.protocol.welcome.member}));
    granted(send_frame(&p->player, frame_to(GIVEN, -6000, 0)));
    const sinew_reply *reply = send_frame(&p->player, frame_to(GIVEN, -5940, 15));
    assert_true(held(reply, "root.translation", "in 0 s")->root.translation.x == 0);
}

static void the_root_goes_no_faster_than_its_bound(void **state)
{
    room_fixture *p = *state;
    give(p, NULL);
    untouched(send_frame(&p->player, frame_to(GIVEN, 30, 10)));
    const sinew_output *pose =
        held(send_frame(&p->player, frame_to(GIVEN, 33, 500)), "root.translation", "20 m/s");
    assert_true(fabs(pose->root.translation.x - 11) < 1e-9);

    /* The authority puts it back. The player's frames that were on their way cannot undo that. */
    untouched(send_frame(&p->authority, frame_to(GIVEN, 60, -50)));
    granted(send_frame(&p->player, frame_to(GIVEN, 34, 11)));
    pose = held(send_frame(&p->player, frame_to(GIVEN, 63, 11)), "root.translation", "");
    assert_true(fabs(pose->root.translation.x + 49) < 1e-9);
}

static void a_leap_takes_the_profiles_leave_or_the_authoritys(void **state)
{
    room_fixture *p = *state;
    sinew_bounds_def bounds = SINEW_DEFAULT_BOUNDS;
    bounds.may_teleport = true;
    give(p, &bounds);
    sinew_event teleport = {SINEW_EVENT(TELEPORT)};
    sinew_frame frame = frame_to(GIVEN, 1, 500);
    frame.events = &teleport;
    frame.event_count = 1;
    assert_true(untouched(send_frame(&p->player, frame))->root.translation.x == 500);

    granted(send_event(&p->authority, GIVEN, teleport));
    untouched(send_frame(&p->player, frame_to(GIVEN, 2, 900)));
    held(send_frame(&p->player, frame_to(GIVEN, 3, 0)), "root.translation", "");

    teleport.teleport.mode = SINEW_TELEPORT_RESET;
    expect_refusal(send_event(&p->player, GIVEN, teleport), SINEW_DENIED, "events.0.teleport",
                   "the mode keep");
}

static void a_malformed_frame_is_refused_and_not_mended(void **state)
{
    room_fixture *p = *state;
    give(p, NULL);
    const sinew_bone root = 0, missing = 5;
    expect_refusal(send_frame(&p->player, moving(1, &root, &(sinew_vec3){INFINITY, 0, 0})),
                   SINEW_INVALID, "frames.0.bones.b0.translation", "");
    expect_refusal(send_frame(&p->player, moving(1, &missing, &(sinew_vec3){9, 0, 0})),
                   SINEW_NOT_FOUND, "frames.0.translations", "no bone 5");
    assert_null(memory_client_hear(&p->player));
}

static void a_player_cannot_fill_the_queue_that_a_hit_needs(void **state)
{
    room_fixture *p = *state;
    granted(spawn_with(&p->authority, "walker",
                       (sinew_spawn_options){.owner = p->player.protocol.welcome.member}));
    granted(send_frame(&p->authority, frame_at(GIVEN, 0)));
    const sinew_reply *reply;
    do {
        reply = present(send_event(&p->player, GIVEN,
                                   (sinew_event){SINEW_EVENT(TWEEN), .tween.variable = "mood"}));
    } while (reply->error.status == SINEW_OK);
    expect_refusal(reply, SINEW_LIMIT, "events", "next tick");
    granted(send_event(&p->authority, GIVEN, a_hit));
    granted(memory_client_call(&p->authority, (sinew_request){SINEW_REQUEST(ADVANCE), .time = 1}));
    granted(send_frame(&p->player, frame_at(GIVEN, 1)));
}

static void the_frame_that_ran_is_reported_in_place_of_the_players(void **state)
{
    room_fixture *p = *state;
    give(p, NULL);
    sinew_profile_def bare = {sizeof bare, "bare", "chain"};
    sinew_world *local = p->people->world;
    sinew_spawn_def spawn = {sizeof spawn, GIVEN, "bare"};
    sinew_frame first = frame_at(GIVEN, 0);
    assert_int_equal(sinew_world_put_profile(local, &bare, NULL), SINEW_OK);
    assert_int_equal(sinew_world_despawn(local, GIVEN, NULL), SINEW_OK);
    assert_int_equal(
        sinew_world_apply(local, &(sinew_command){SINEW_COMMAND_SPAWN, .spawn = &spawn}, NULL), 0);
    assert_int_equal(sinew_world_step(local, &first, 1, NULL), SINEW_OK);

    const sinew_bone third = 2;
    uint64_t sequence =
        granted(send_frame(&p->player, moving(4, &third, &(sinew_vec3){7, 0, 0})))->sequence;
    const sinew_reply *report = expect_news(&p->player, SINEW_NEWS_COMMAND);
    assert_true(report->replaces && report->after == sequence - 1 && report->tick == 1);
    assert_int_equal(sinew_world_apply(local, report->command, NULL), SINEW_OK);
    const sinew_reply *pose = granted(read_pose(&p->player, GIVEN));
    same_output(pose->outputs[0], sinew_character_output(local, GIVEN));
    assert_int_equal(pose->hashes[0], sinew_character_hash(local, GIVEN));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ROOM_TEST(a_bone_stays_near_its_rest_and_a_root_bone_has_more_room),
        ROOM_TEST(a_bone_cannot_be_stretched_in_skeleton_space_either),
        ROOM_TEST(offsets_are_metres_in_a_rig_of_centimetres),
        ROOM_TEST(scales_stay_near_the_rest_and_near_the_authoritys_root),
        ROOM_TEST(scales_do_not_multiply_past_the_bound_down_a_chain),
        ROOM_TEST(a_silence_saves_up_one_second_of_travel_at_most),
        cmocka_unit_test_setup_teardown(frames_from_long_ago_travel_nowhere_in_a_live_room,
                                        room_fixture_set_up_live, room_fixture_tear_down),
        ROOM_TEST(the_root_goes_no_faster_than_its_bound),
        ROOM_TEST(a_leap_takes_the_profiles_leave_or_the_authoritys),
        ROOM_TEST(a_malformed_frame_is_refused_and_not_mended),
        ROOM_TEST(a_player_cannot_fill_the_queue_that_a_hit_needs),
        ROOM_TEST(the_frame_that_ran_is_reported_in_place_of_the_players),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
