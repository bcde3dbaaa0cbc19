/* However a walk was saved, it plays the same on another rig. */

#include "own_files.h"
#include "walker.h"

enum { MOST_BONES = 32 };

typedef struct played {
    sinew_affine frames[WALKER_FRAMES][MOST_BONES];
} played;

static uint32_t random_state;

static float random_share(void)
{
    random_state = random_state * 1664525U + 1013904223U;
    return (float)(random_state >> 8) / 0x1p24f;
}

static sinew_quat random_turn(float most_degrees)
{
    sinew_vec3 axis;
    axis.x = random_share() - 0.5f;
    axis.y = random_share() - 0.5f;
    axis.z = random_share() - 0.5f;
    return sinew_quat_about(sinew_vec3_unit(axis),
                            random_share() * most_degrees * SINEW_RADIANS_PER_DEGREE);
}

static sinew_quat about(int axis, float degrees)
{
    return sinew_quat_about(sinew_axis(axis), degrees * SINEW_RADIANS_PER_DEGREE);
}

static void play(scratch *s, const char *character, const char *clip, played *result)
{
    load(s, character);
    load_clip(s, clip, NULL);
    assert_true(sinew_rig_bone_count(s->asset->rig) <= MOST_BONES);
    sinew_world *world = world_of(s);
    sinew_character_id id;
    assert_int_equal(sinew_world_spawn(world, s->asset->name, &id, NULL), SINEW_OK);
    for (int64_t i = 0; i < WALKER_FRAMES; i++) {
        sinew_frame frame = *sinew_clip_frame(s->clip, 2 * i);
        frame.character = id;
        assert_int_equal(sinew_world_step(world, &frame, 1, NULL), SINEW_OK);
        sinew_rig_to_skeleton(s->asset->rig, sinew_character_output(world, id)->bones,
                              result->frames[i]);
    }
    sinew_world_destroy(world);
}

static void assert_within(sinew_vec3 got, sinew_vec3 wanted, float metres, const char *bone)
{
    float gap = sinew_vec3_length(sinew_vec3_sub(got, wanted));
    if (!(gap <= metres)) {
        fail_msg("%s is %g m off, over %g", bone, (double)gap, (double)metres);
    }
}

/* The character has the walker's proportions, so each joint must go where the walk puts it. */
static void assert_walks(scratch *s, const char *character, const char *clip, float metres)
{
    static played result;
    play(s, character, clip, &result);
    assert_non_null(s->asset->profile->source_rig);
    for (int frame = 0; frame < WALKER_FRAMES; frame++) {
        for (int bone = 0; bone < WALKER_BONES; bone++) {
            assert_within(result.frames[frame][bone_named(s, walker_name(bone))].origin,
                          walker_joint(frame, bone), metres, walker_name(bone));
        }
    }
}

/* The walker in a T-pose, with axes that no clip has. */
static void write_figure(void)
{
    walker_file figure = walker_plain();
    random_state = 1;
    for (int bone = 0; bone < WALKER_BONES; bone++) {
        figure.axes[bone] = random_turn(180);
    }
    write_walker_glb("figure", &figure);
}

static void assert_bvh_walks(scratch *s, const walker_file *file, float metres, const char *warning)
{
    write_figure();
    write_walker_bvh("clip", file);
    assert_walks(s, "figure", "clip", metres);
    assert_holds(s->warnings, "guessed a unit of 0.01 m");
    assert_holds(s->warnings, warning);
}

/* ---- Any axes and any rest ---- */

static void assert_plays_alike(scratch *s, const played *wanted, float metres)
{
    static played got;
    play(s, "avatar", "clip", &got);
    for (int frame = 0; frame < WALKER_FRAMES; frame++) {
        for (int role = 0; role < SINEW_HUMANOID_ROLES; role++) {
            sinew_bone bone = sinew_rig_role_bone(s->asset->rig, role);
            if (bone != SINEW_NO_BONE) {
                /* Points beside a joint show its twist. */
                for (int32_t axis = 0; axis < 3; axis++) {
                    sinew_vec3 beside = sinew_vec3_scale(sinew_axis(axis), 0.08f);
                    assert_within(sinew_affine_point(&got.frames[frame][bone], beside),
                                  sinew_affine_point(&wanted->frames[frame][bone], beside), metres,
                                  sinew_humanoid_roles()[role].name);
                }
            }
        }
    }
}

static void a_walk_is_the_same_whatever_its_axes_and_rest(void **state)
{
    scratch *s = *state;
    static played wanted;
    write_figure();
    write_test_avatar("avatar");
    walker_file plain = walker_plain();
    write_walker_glb("clip", &plain);
    assert_walks(s, "figure", "clip", 0.001f);
    play(s, "avatar", "clip", &wanted);
    assert_null(strstr(s->warnings, "standing"));

    for (uint32_t seed = 1; seed <= 24; seed++) {
        random_state = seed * 7919;
        walker_file file = plain;
        for (int bone = 0; bone < WALKER_BONES; bone++) {
            file.axes[bone] = random_turn(180);
        }
        write_walker_glb("clip", &file);
        assert_walks(s, "figure", "clip", 0.02f);
        assert_plays_alike(s, &wanted, 0.02f);

        for (int bone = 0; bone < WALKER_BONES; bone++) {
            file.rest[bone] = random_turn(seed % 3 == 0 ? 180 : 30 * (float)(seed % 3));
        }
        (seed % 2 ? write_walker_glb : write_walker_bvh)("clip", &file);
        assert_walks(s, "figure", "clip", 0.05f);
        assert_plays_alike(s, &wanted, 0.05f);
        assert_holds(s->warnings, "worked out from the skeleton and its motion");
    }
}

/* ---- Rests as tools save them ---- */

static void offsets_that_all_run_along_x(void **state)
{
    walker_file file = walker_plain();
    walker_rest_along_x(&file);
    assert_bvh_walks(*state, &file, 0.05f, "worked out from the skeleton and its motion");
}

static void offsets_that_point_the_arms_up(void **state)
{
    walker_file file = walker_plain();
    file.rest[walker_find("LeftShoulder")] = about(2, 90);
    file.rest[walker_find("RightShoulder")] = about(2, -90);
    assert_bvh_walks(*state, &file, 0.02f, "worked out from the skeleton and its motion");
}

static void a_rest_that_bows_and_crouches(void **state)
{
    walker_file file = walker_plain();
    file.rest[walker_find("Spine")] = about(0, 25);
    for (int side = 0; side < 2; side++) {
        sinew_quat *leg = &file.rest[walker_find(side ? "LeftUpperLeg" : "RightUpperLeg")];
        leg[0] = leg[2] = about(0, -30);
        leg[1] = about(0, 60);
    }
    assert_bvh_walks(*state, &file, 0.05f, "worked out from the skeleton and its motion");
}

static void a_rest_that_lies_under_a_motion_that_stands(void **state)
{
    walker_file file = walker_plain();
    file.rest[0] = about(0, 90);
    assert_bvh_walks(*state, &file, 0.05f, "worked out");
    file.sunk = 0.94f;
    assert_bvh_walks(*state, &file, 0.05f, "below the floor");
}

static void a_file_whose_up_is_z(void **state)
{
    walker_file file = walker_plain();
    file.world = about(0, 90);
    assert_bvh_walks(*state, &file, 0.001f, "turned upright");
    walker_rest_along_x(&file);
    assert_bvh_walks(*state, &file, 0.05f, "turned upright");
}

static void a_file_whose_up_is_z_may_lie_down_throughout(void **state)
{
    scratch *s = *state;
    static played result;
    walker_file file = walker_plain();
    file.world = about(0, 90);
    file.tipped = about(0, 90);
    file.floating = 3;
    write_figure();
    write_walker_bvh("clip", &file);
    play(s, "figure", "clip", &result);
    assert_holds(s->warnings, "leaves its up in doubt, so the rest's is taken");
    for (int bone = 0; bone < WALKER_BONES; bone++) {
        sinew_vec3 wanted = sinew_quat_rotate(file.tipped, walker_joint(30, bone));
        wanted.y += file.floating;
        assert_within(result.frames[30][bone_named(s, walker_name(bone))].origin, wanted, 0.002f,
                      walker_name(bone));
    }
}

static void a_file_whose_up_is_z_need_not_be_on_the_floor_at_both_ends(void **state)
{
    scratch *s = *state;
    static played result;
    walker_file file = walker_plain();
    file.world = about(0, 90);
    file.tipped = about(0, -12); /* Up a ramp. */
    walker_rest_along_x(&file);
    write_figure();
    write_walker_bvh("clip", &file);
    play(s, "figure", "clip", &result);
    assert_holds(s->warnings, "turned upright");
    assert_null(strstr(s->warnings, "doubt"));
    assert_true(result.frames[0][bone_named(s, "Head")].origin.y > 1.2f);
}

static void a_rest_that_is_only_turned_is_turned_back(void **state)
{
    static const float turns[] = {40, -25, 130, 11, -6};
    for (size_t i = 0; i < COUNT(turns); i++) {
        walker_file file = walker_plain();
        file.rest[0] = about(1, turns[i]);
        assert_bvh_walks(*state, &file, 0.001f, "turned to face +Z");
    }
}

static void a_clip_that_is_recorded_about_its_hips(void **state)
{
    walker_file file = walker_plain();
    file.sunk = 0.94f;
    assert_bvh_walks(*state, &file, 0.04f, "below the floor");
}

static void a_capture_whose_floor_is_a_little_off(void **state)
{
    walker_file file = walker_plain();
    write_figure();
    file.floating = 0.08f;
    write_walker_bvh("clip", &file);
    assert_walks(*state, "figure", "clip", 0.02f);
}

static void a_rest_in_mid_stride_is_exact_on_its_own_avatar_both_ways(void **state)
{
    scratch *s = *state;
    walker_file standing = walker_plain(), striding = walker_plain();
    walker_pose(5, striding.rest);
    striding.rest[0] = sinew_quat_identity();
    write_walker_glb("standing", &standing);
    write_walker_glb("striding", &striding);
    assert_walks(s, "standing", "striding", 0.001f);
    assert_holds(s->warnings, "it has the same skeleton");
    assert_walks(s, "striding", "standing", 0.001f);
}

static void a_character_may_rest_anyhow_too(void **state)
{
    scratch *s = *state;
    walker_file file = walker_plain();
    write_figure();
    walker_rest_along_x(&file);
    write_walker_bvh("character", &file);
    load(s, "character");
    load_clip(s, "figure", NULL);
    assert_holds(s->warnings, "character: the character's rest is no standing pose, so one is");
    assert_walks(s, "character", "figure", 0.06f);
}

static void a_character_that_rests_in_mid_stride_keeps_its_feet_on_the_floor(void **state)
{
    walker_file file = walker_plain();
    write_figure();
    walker_pose(30, file.rest);
    file.rest[0] = sinew_quat_identity();
    write_walker_glb("character", &file);
    assert_walks(*state, "character", "figure", 0.05f);
}

static void a_clip_on_its_own_source_rig_keeps_the_corrected_map(void **state)
{
    scratch *s = *state;
    walker_file file = walker_plain();
    walker_rest_along_x(&file);
    write_figure();
    write_walker_bvh("clip", &file);
    write_text("character", "{'rig': {'file': 'figure'}, 'stack': [{'retarget': {}}],"
                            " 'source_rig': {'file': 'clip', 'humanoid': {'Jaw': 'Head_end'}}}");
    assert_walks(s, "character", "clip", 0.05f);
    assert_holds(s->warnings, "from the skeleton and its motion");
    assert_int_not_equal(sinew_rig_find(s->asset->input_rig, "Jaw"), SINEW_NO_BONE);
}

static void it_says_when_no_reference_can_be_worked_out(void **state)
{
    scratch *s = *state;
    write_figure();
    write_text("clip", "HIERARCHY ROOT Hips { OFFSET 0 1 0 CHANNELS 1 Zrotation"
                       " JOINT Head { OFFSET 0.6 0 0 } JOINT LeftArm { OFFSET 0.5 0 0.1"
                       " JOINT LeftForeArm { OFFSET 0.2 0 0 JOINT LeftHand { OFFSET 0.2 0 0 } } }"
                       " JOINT RightArm { OFFSET 0.5 0 -0.1 JOINT RightForeArm { OFFSET 0.2 0 0"
                       " JOINT RightHand { OFFSET 0.2 0 0 } } } }\n"
                       "MOTION\nFrames: 1\nFrame Time: 1\n90\n");
    load(s, "figure");
    load_clip(s, "clip", NULL);
    assert_holds(s->warnings, "none can be worked out");
    load_text(
        s,
        "{'rig': {'file': 'figure'}, 'source_rig': {'file': 'clip'}, 'stack': [{'retarget': {}}]}");
    assert_holds(s->warnings, "the source_rig's rest is no standing pose, and none can be");
}

static void the_unit_comes_from_the_body_alone(void **state)
{
    static const float units[] = {1, 0.0254f, 0.01f, 0.001f};
    scratch *s = *state;
    for (size_t i = 0; i < 2 * COUNT(units); i++) {
        walker_file file = walker_plain();
        file.units_per_metre = 1 / units[i / 2];
        file.far_away = -4.5f;
        if (i % 2) {
            walker_rest_along_x(&file);
        }
        write_walker_bvh("clip", &file);
        load(s, "clip");
        assert_true((float)s->asset->unit == units[i / 2]);
    }
}

/* ---- VRM Animation ---- */

/* A T-pose whose left forearm slants, with eyes. Facing -1 turns it round, as in VRM 0.x. */
static void write_vrm(const char *path, double slant, int facing, const char *extension,
                      const char *more)
{
    static const struct {
        const char *role, *children;
        double x, y;
    } nodes[] = {
        {"hips", "1, 2, 5, 8, 11", 0, 1}, {"head", "14, 15", 0, 0.6},
        {"leftUpperArm", "3", 0.2, 0.4},  {"leftLowerArm", "4", 0.3, 0},
        {"leftHand", "", 0.3, 0},         {"rightUpperArm", "6", -0.2, 0.4},
        {"rightLowerArm", "7", -0.3, 0},  {"rightHand", "", -0.3, 0},
        {"leftUpperLeg", "9", 0.1, 0},    {"leftLowerLeg", "10", 0, -0.5},
        {"leftFoot", "", 0, -0.45},       {"rightUpperLeg", "12", -0.1, 0},
        {"rightLowerLeg", "13", 0, -0.5}, {"rightFoot", "", 0, -0.45},
        {"leftEye", "", 0.03, 0.1},       {"rightEye", "", -0.03, 0.1},
    };
    char json[8000] = "{'asset': {'version': '2.0'}, 'nodes': [", roles[2000] = "";
    bool is_old = strcmp(extension, "VRM") == 0;
    for (size_t i = 0; i < COUNT(nodes); i++) {
        append(json, sizeof json, "{'name': '%s', 'translation': [%g, %g, 0], 'children': [%s]}, ",
               nodes[i].role, facing * nodes[i].x, nodes[i].y + (i == 4 ? slant : 0),
               nodes[i].children);
        append(roles, sizeof roles, "%s%s'%s'%s'node': %zu}", i ? ", " : "",
               is_old ? "{'bone': " : "", nodes[i].role, is_old ? ", " : ": {", i);
    }
    append(
        json, sizeof json,
        "{'name': 'look'}], 'buffers': [{'byteLength': 36}], 'bufferViews': [{'buffer': 0, "
        "'byteLength': 36}], 'accessors': ["
        "{'bufferView': 0, 'componentType': 5126, 'count': 1, 'type': 'SCALAR'},"
        "{'bufferView': 0, 'byteOffset': 4, 'componentType': 5126, 'count': 1, 'type': 'VEC4'},"
        "{'bufferView': 0, 'byteOffset': 20, 'componentType': 5126, 'count': 1, 'type': 'VEC4'}],"
        "'animations': [{'samplers': [{'input': 0, 'output': 1}, {'input': 0, 'output': 2}], "
        "'channels': ["
        "{'sampler': 0, 'target': {'node': 5, 'path': 'rotation'}}, {'sampler': 1, 'target': "
        "{'node': 16, 'path': 'rotation'}}]}],"
        "'extensions': {'%s': {'humanoid': {'humanBones': %c%s%c}, %s}}}",
        extension, is_old ? '[' : '{', roles, is_old ? ']' : '}', more);
    /* The right arm hangs down, and the gaze is 45 degrees to the left. */
    const struct {
        float time;
        sinew_quat arm, gaze;
    } keys = {0, about(2, 90), about(1, 45)};
    write_glb(path, json, &keys, sizeof keys);
}

static sinew_quat turn_of(const scratch *s, const played *result, const char *bone)
{
    return sinew_affine_rotation(&result->frames[0][bone_named(s, bone)]);
}

static void a_vrma_maps_t_pose_to_t_pose_and_turns_the_eyes(void **state)
{
    static const struct {
        int facing;
        const char *extension, *look_at, *settings;
    } avatars[] = {
        {1, "VRMC_vrm",
         "'lookAt': {'type': 'bone', 'offsetFromHeadBone': [0, 0.125, 0.25], "
         "'rangeMapHorizontalOuter': {'inputMaxValue': 60, 'outputScale': 16}}",
         "offset=(0,0.125,0.25)"},
        {-1, "VRM",
         "'firstPerson': {'firstPersonBoneOffset': {'y': 0.125, 'z': 0.25}, "
         "'lookAtHorizontalOuter': {'xRange': 60, 'yRange': 16}}",
         "offset=(0,0.125,-0.25)"},
    };
    scratch *s = *state;
    static played result;
    write_vrm("clip", 0, 1, "VRMC_vrm_animation", "'lookAt': {'node': 16}");
    for (size_t i = 0; i < COUNT(avatars); i++) {
        write_vrm("avatar", -0.1, avatars[i].facing, avatars[i].extension, avatars[i].look_at);
        play(s, "avatar", "clip", &result);
        const sinew_modifier_def *eyes = &s->asset->profile->stack[1];
        assert_holds(listed(eyes->settings, eyes->setting_count), avatars[i].settings);
        assert_turn(turn_of(s, &result, "leftHand"), 'z', 0);
        assert_turn(turn_of(s, &result, "rightHand"), 'z', 90 * avatars[i].facing);
        assert_turn(turn_of(s, &result, "leftEye"), 'y', 12);
        assert_turn(turn_of(s, &result, "rightEye"), 'y', 5);

        write_text("character",
                   "{'rig': {'file': 'avatar'}, 'stack': [{'retarget': {'align_rests': false}}]}");
        play(s, "character", "clip", &result);
        assert_turn(turn_of(s, &result, "rightHand"), 'z', 90 * avatars[i].facing);
        assert_turn(turn_of(s, &result, "leftEye"), 'y', 5);
    }
}

static void a_later_clip_takes_back_what_a_vrma_declared(void **state)
{
    scratch *s = *state;
    write_figure();
    write_vrm("clip", 0, 1, "VRMC_vrm_animation", "'lookAt': {'node': 16}");
    write_vrm("avatar", 0, 1, "VRMC_vrm", "'lookAt': {'type': 'expression'}");
    load(s, "avatar");
    load_clip(s, "clip", NULL);
    assert_holds(printed(s), "\"drives\": \"expressions\"");
    assert_holds(printed(s), "\"source_bone\": \"look\"");
    load_clip(s, "figure", NULL);
    assert_null(strstr(printed(s), "source_bone"));
    assert_null(strstr(printed(s), "source_is_t_pose"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_walk_is_the_same_whatever_its_axes_and_rest),
        SCRATCH_TEST(offsets_that_all_run_along_x),
        SCRATCH_TEST(offsets_that_point_the_arms_up),
        SCRATCH_TEST(a_rest_that_bows_and_crouches),
        SCRATCH_TEST(a_rest_that_lies_under_a_motion_that_stands),
        SCRATCH_TEST(a_file_whose_up_is_z),
        SCRATCH_TEST(a_file_whose_up_is_z_may_lie_down_throughout),
        SCRATCH_TEST(a_file_whose_up_is_z_need_not_be_on_the_floor_at_both_ends),
        SCRATCH_TEST(a_rest_that_is_only_turned_is_turned_back),
        SCRATCH_TEST(a_clip_that_is_recorded_about_its_hips),
        SCRATCH_TEST(a_capture_whose_floor_is_a_little_off),
        SCRATCH_TEST(a_rest_in_mid_stride_is_exact_on_its_own_avatar_both_ways),
        SCRATCH_TEST(a_character_may_rest_anyhow_too),
        SCRATCH_TEST(a_clip_on_its_own_source_rig_keeps_the_corrected_map),
        SCRATCH_TEST(a_character_that_rests_in_mid_stride_keeps_its_feet_on_the_floor),
        SCRATCH_TEST(it_says_when_no_reference_can_be_worked_out),
        SCRATCH_TEST(the_unit_comes_from_the_body_alone),
        SCRATCH_TEST(a_vrma_maps_t_pose_to_t_pose_and_turns_the_eyes),
        SCRATCH_TEST(a_later_clip_takes_back_what_a_vrma_declared),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
