#include "scene.h"

#include <string.h>

/* The mannequin as the source, before the scene's own rig is changed. */
static sinew_bone_def source_bones[MANNEQUIN_BONES];
static sinew_rig_def source;

static void add_source(scene *s)
{
    memcpy(source_bones, mannequin.bones, sizeof source_bones);
    source = mannequin;
    source.name = "source";
    source.bones = source_bones;
    s->source_rig = &source;
}

static sinew_vec3 way_between(scene *s, const char *from, const char *to)
{
    return sinew_vec3_unit(sinew_vec3_sub(scene_origin(s, to), scene_origin(s, from)));
}

/* Turns a bone's own axes without moving any joint. Its one child must be named. */
static void turn_axes(scene *s, const char *bone, const char *child, sinew_quat turn)
{
    scene_rest(s, bone)->rotation = turn;
    scene_rest(s, child)->rotation = sinew_quat_inverse(turn);
    scene_rest(s, child)->translation =
        sinew_quat_unrotate(turn, scene_rest(s, child)->translation);
}

static void a_pose_carries_over_whatever_the_bones_axes(void **state)
{
    scene *s = *state;
    add_source(s);
    turn_axes(s, "LeftUpperArm", "LeftLowerArm", turn_about(1, 2, 3, 100));
    scene_add(s, "retarget", BOOL("align_rests", false));
    scene_input(s, "LeftUpperArm")->rotation = turn_about(0, 0, 1, 90);
    scene_step(s, 1);
    assert_vector(scene_origin(s, "LeftHand"), 0.2, 2, 0, 1e-5);
}

static void an_a_pose_that_faces_away_is_aligned(void **state)
{
    scene *s = *state;
    add_source(s);
    scene_rest(s, "Root")->rotation = turn_about(0, 1, 0, 180);
    scene_rest(s, "LeftUpperArm")->rotation = turn_about(0, 0, 1, -45);
    scene_add(s, "retarget", TEXT("profile", "humanoid"));
    scene_input(s, "LeftLowerArm")->rotation = turn_about(0, 1, 0, -90);
    scene_input(s, "Hips")->translation.z = 2;
    scene_step(s, 1);
    assert_vector(way_between(s, "LeftUpperArm", "LeftLowerArm"), -1, 0, 0, 1e-5);
    assert_vector(way_between(s, "LeftLowerArm", "LeftHand"), 0, 0, -1, 1e-5);
    assert_vector(scene_origin(s, "Hips"), 0, 1, -2, 1e-5);
}

static void a_source_with_its_hips_at_the_origin_and_its_legs_spread_does_not_float(void **state)
{
    scene *s = *state;
    add_source(s);
    for (size_t i = 0; i < MANNEQUIN_BONES; i++) {
        source_bones[i].rest.translation = sinew_vec3_scale(source_bones[i].rest.translation, 2);
        if (strstr(source_bones[i].name, "UpperLeg")) {
            source_bones[i].rest.rotation =
                turn_about(0, 0, (double)source_bones[i].rest.translation.x, 20);
        }
    }
    source_bones[1].rest.translation.y = 0;
    scene_add(s, "retarget", TEXT("profile", "all"));
    scene_input(s, "Hips")->translation.y = 2;
    scene_input(s, "LeftUpperLeg")->rotation = sinew_quat_identity();
    scene_step(s, 1);
    assert_vector(scene_origin(s, "LeftToes"), 0.1, 0, 0.15, 0.01);
}

/* Leans the left leg and turns its foot back, so that the sole stays level. */
static void lean_leg(sinew_bone_def *bones, sinew_quat lean)
{
    for (size_t i = 0; i < MANNEQUIN_BONES; i++) {
        if (strcmp(bones[i].name, "LeftUpperLeg") == 0) {
            bones[i].rest.rotation = lean;
        } else if (strcmp(bones[i].name, "LeftFoot") == 0) {
            bones[i].rest.rotation = sinew_quat_inverse(lean);
        }
    }
}

static void assert_left_sole_is_level(scene *s, float forward)
{
    assert_vector(sinew_vec3_sub(scene_origin(s, "LeftToes"), scene_origin(s, "LeftFoot")), 0, -0.1,
                  0.15 * (double)forward, 1e-5);
}

static void a_level_sole_stays_level_however_the_shins_lean_at_rest(void **state)
{
    scene *s = *state;
    add_source(s);
    lean_leg(source_bones, turn_about(1, 0, 0, 12));
    lean_leg(s->bones, turn_about(0, 0, 1, 15));
    scene_add(s, "retarget", TEXT("profile", "humanoid"));
    scene_step(s, 1);
    assert_left_sole_is_level(s, 1);
}

static void a_foot_that_rests_tilted_with_its_leg_is_level_once_it_stands(void **state)
{
    scene *s = *state;
    add_source(s);
    source_bones[10].rest.rotation = turn_about(0, 0, 1, 20);
    scene_rest(s, "Root")->rotation = turn_about(0, 1, 0, 180);
    scene_rest(s, "LeftLowerLeg")->rotation = turn_about(1, 0, 0, 60);
    scene_add(s, "retarget", TEXT("profile", "humanoid"));
    scene_input(s, "LeftUpperLeg")->rotation = sinew_quat_identity();
    scene_step(s, 1);
    assert_left_sole_is_level(s, -1);
}

static void a_bone_that_the_target_lacks_is_folded_into_its_children(void **state)
{
    scene *s = *state;
    add_source(s);
    sinew_humanoid_bone roles[SINEW_HUMANOID_ROLES];
    memcpy(roles, mannequin.humanoid, mannequin.humanoid_count * sizeof *roles);
    roles[4] = roles[--s->rig.humanoid_count];
    s->rig.humanoid = roles;
    s->bones[4].name = "NotANeck";
    scene_add(s, "retarget", TEXT("profile", "all"));
    scene_input(s, "Neck")->rotation = turn_about(0, 1, 0, 30);
    scene_input(s, "Head")->rotation = turn_about(0, 1, 0, 15);
    scene_step(s, 1);
    assert_near(scene_angle(s, "Head"), 45, 1e-3);
}

static void a_mirrored_limb_points_where_the_sources_does(void **state)
{
    scene *s = *state;
    add_source(s);
    scene_rest(s, "RightUpperArm")->scale.x = -1;
    scene_rest(s, "RightLowerArm")->translation.x = 0.3f;
    scene_rest(s, "RightHand")->translation.x = 0.25f;
    scene_add(s, "retarget", TEXT("profile", "humanoid"));
    scene_input(s, "RightUpperArm")->rotation = turn_about(0, 0, 1, 90);
    scene_input(s, "RightLowerArm")->rotation = turn_about(0, 1, 0, 90);
    scene_step(s, 1);
    assert_vector(scene_origin(s, "RightHand"), -0.2, 1.15, 0.25, 1e-5);
}

static void uneven_scale_follows_the_bones_length_into_other_axes(void **state)
{
    scene *s = *state;
    add_source(s);
    turn_axes(s, "LeftUpperArm", "LeftLowerArm", turn_about(0, 0, 1, -90));
    scene_add(s, "retarget", BOOL("align_rests", false));
    scene_input(s, "LeftUpperArm")->scale.x = 2;
    scene_step(s, 1);
    assert_vector(scene_local(s, "LeftUpperArm").scale, 1, 2, 1, 1e-5);
}

static void global_mode_takes_the_sources_proportions(void **state)
{
    scene *s = *state;
    add_source(s);
    scene_rest(s, "Chest")->translation.y = 5;
    scene_add(s, "retarget", BOOL("use_global_pose", true));
    scene_input(s, "Spine")->rotation = turn_about(0, 0, 1, 90);
    scene_step(s, 1);
    assert_vector(scene_origin(s, "Head"), -0.5, 1.1, 0, 1e-5);
}

static void a_custom_profile_carries_only_what_it_lists_and_fades_to_rest(void **state)
{
    scene *s = *state;
    add_source(s);
    scene_add(s, "retarget", TEXT("profile", "custom"), TEXT("bones.0.bone", "Prop"),
              TEXT("bones.0.source", "Head"), NUMBER("influence", 0.5));
    scene_input(s, "Head")->rotation = turn_about(1, 0, 0, 60);
    scene_step(s, 1);
    assert_near(scene_angle(s, "Prop"), 30, 1e-3);
    assert_near(scene_angle(s, "Head"), 0, 0);
}

static void a_rig_that_faces_away_is_not_reversed_in_any_mode(void **state)
{
    scene *s = *state;
    add_source(s);
    scene_rest(s, "Root")->rotation = turn_about(0, 1, 0, 180);
    scene_add(s, "retarget", BOOL("align_rests", false));
    scene_input(s, "LeftUpperArm")->rotation = turn_about(0, 0, 1, -90);
    scene_input(s, "Hips")->translation.z = 2;
    scene_step(s, 1);
    assert_vector(scene_origin(s, "LeftHand"), -0.2, 0.9, -2, 1e-5);
    scene_set(s, "retarget", BOOL("use_global_pose", true));
    scene_step(s, 1);
    assert_vector(scene_origin(s, "LeftHand"), -0.2, 0.9, -2, 1e-5);
}

static void a_streamed_source_that_rests_lying_down_is_stood_up(void **state)
{
    scene *s = *state;
    add_source(s);
    source_bones[0].rest.rotation = turn_about(1, 0, 0, 90);
    scene_rest(s, "Head")->translation.y += 0.1f;
    scene_add(s, "retarget", TEXT("profile", "humanoid"));
    scene_input(s, "Root")->rotation = sinew_quat_identity();
    scene_step(s, 1);
    assert_vector(scene_origin(s, "Head"), 0, 1.7, 0, 1e-5);
    assert_vector(scene_origin(s, "LeftToes"), 0.1, 0, 0.15, 1e-5);
}

static void a_stooping_creature_keeps_its_stoop(void **state)
{
    scene *s = *state;
    add_source(s);
    scene_rest(s, "Spine")->rotation = turn_about(1, 0, 0, 30);
    scene_add(s, "retarget", TEXT("profile", "humanoid"));
    scene_step(s, 1);
    assert_near(scene_angle(s, "Spine"), 0, 1e-3);
}

static void hips_on_the_floor_still_put_the_feet_there(void **state)
{
    scene *s = *state;
    add_source(s);
    for (size_t i = 0; i < MANNEQUIN_BONES; i++) {
        source_bones[i].rest.translation.y += source_bones[i].parent == 1 ? 1.0f : 0;
    }
    source_bones[1].rest.translation.y = 0;
    scene_add(s, "retarget", TEXT("profile", "humanoid"));
    scene_step(s, 1);
    assert_vector(scene_origin(s, "LeftToes"), 0.1, 0, 0.15, 1e-5);
}

static void it_needs_a_source_and_a_match(void **state)
{
    scene *s = *state;
    scene_add(s, "retarget", TEXT("profile", "humanoid"));
    assert_refused(s, scene_try_start(s), "stack.retarget: a retarget needs a source_rig");
    add_source(s);
    source.humanoid_count = 0;
    assert_refused(s, scene_try_start(s), "stack.retarget: matches no bone");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(a_pose_carries_over_whatever_the_bones_axes),
        SCENE_TEST(an_a_pose_that_faces_away_is_aligned),
        SCENE_TEST(a_source_with_its_hips_at_the_origin_and_its_legs_spread_does_not_float),
        SCENE_TEST(a_level_sole_stays_level_however_the_shins_lean_at_rest),
        SCENE_TEST(a_foot_that_rests_tilted_with_its_leg_is_level_once_it_stands),
        SCENE_TEST(a_bone_that_the_target_lacks_is_folded_into_its_children),
        SCENE_TEST(a_mirrored_limb_points_where_the_sources_does),
        SCENE_TEST(uneven_scale_follows_the_bones_length_into_other_axes),
        SCENE_TEST(global_mode_takes_the_sources_proportions),
        SCENE_TEST(a_custom_profile_carries_only_what_it_lists_and_fades_to_rest),
        SCENE_TEST(a_rig_that_faces_away_is_not_reversed_in_any_mode),
        SCENE_TEST(a_streamed_source_that_rests_lying_down_is_stood_up),
        SCENE_TEST(a_stooping_creature_keeps_its_stoop),
        SCENE_TEST(hips_on_the_floor_still_put_the_feet_there),
        SCENE_TEST(it_needs_a_source_and_a_match),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
