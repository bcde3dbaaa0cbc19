/* The ranges of a humanoid's joints. */

#include "scene.h"

#include <sinew/math.h>

#include <string.h>

static sinew_transform locals[SCENE_BONES];

static const sinew_rig *start(scene *s)
{
    assert_ok(s, scene_try_start(s));
    const sinew_rig *rig = sinew_character_rig(s->world, s->id);
    memcpy(locals, sinew_rig_rest(rig), sinew_rig_bone_count(rig) * sizeof *locals);
    return rig;
}

static sinew_affine in_skeleton(const sinew_rig *rig, sinew_bone bone)
{
    sinew_affine skeleton[SCENE_BONES];
    sinew_rig_to_skeleton(rig, locals, skeleton);
    return skeleton[bone];
}

/* By a rotation about the skeleton's axes. */
static void turn(const sinew_rig *rig, const char *name, sinew_quat rotation)
{
    sinew_bone bone = sinew_rig_find(rig, name);
    sinew_affine parent = in_skeleton(rig, sinew_rig_parent(rig, bone));
    sinew_quat above = sinew_affine_rotation(&parent);
    rotation = sinew_quat_mul(sinew_quat_inverse(above), sinew_quat_mul(rotation, above));
    locals[bone].rotation = sinew_quat_mul(rotation, locals[bone].rotation);
}

static sinew_vec3 way(const sinew_rig *rig, const char *from, const char *to)
{
    return sinew_vec3_unit(sinew_vec3_sub(in_skeleton(rig, sinew_rig_find(rig, to)).origin,
                                          in_skeleton(rig, sinew_rig_find(rig, from)).origin));
}

/* Gives each bone other axes, and leaves it where it is. */
static void scramble_axes(scene *s)
{
    for (size_t i = 0; i < s->rig.bone_count; i++) {
        sinew_quat axes = turn_about(1, (double)(i % 3), (double)(i % 5), 47 * (double)(i + 1));
        s->bones[i].rest.rotation = sinew_quat_mul(s->bones[i].rest.rotation, axes);
        for (size_t k = 0; k < s->rig.bone_count; k++) {
            sinew_transform *child = &s->bones[k].rest;
            if (s->bones[k].parent == (sinew_bone)i) {
                child->translation = sinew_quat_unrotate(axes, child->translation);
                child->rotation = sinew_quat_mul(sinew_quat_inverse(axes), child->rotation);
            }
        }
    }
}

static void a_knee_bends_back_but_not_forward_whatever_the_axes_and_the_facing(void **state)
{
    scene *s = *state;
    scene_rest(s, "Root")->rotation = turn_about(0, 1, 0, 180);
    scramble_axes(s);
    const sinew_rig *rig = start(s);
    turn(rig, "LeftLowerLeg", turn_about(1, 0, 0, -140));
    turn(rig, "RightLowerLeg", turn_about(1, 0, 0, 140));
    sinew_transform left = locals[sinew_rig_find(rig, "LeftLowerLeg")];
    assert_int_equal(sinew_rig_limit_joints(rig, locals, NULL),
                     sinew_rig_find(rig, "RightLowerLeg"));
    assert_memory_equal(&left, &locals[sinew_rig_find(rig, "LeftLowerLeg")], sizeof left);
    assert_vector(way(rig, "RightLowerLeg", "RightFoot"), 0, -cos(RADIANS(40)), -sin(RADIANS(40)),
                  1e-4);
    assert_int_equal(sinew_rig_limit_joints(rig, locals, NULL), SINEW_NO_BONE);
}

static void an_arm_that_rests_low_has_the_range_of_one_that_rests_level(void **state)
{
    scene *s = *state;
    scene_rest(s, "LeftUpperArm")->rotation = turn_about(0, 0, 1, -45);
    scramble_axes(s);
    const sinew_rig *rig = start(s);
    turn(rig, "LeftUpperArm", turn_about(0, 0, 1, 45));
    turn(rig, "LeftUpperArm", turn_about(0, 1, 0, 160));
    turn(rig, "RightUpperArm", turn_about(0, 1, 0, -160));
    sinew_rig_limit_joints(rig, locals, NULL);
    double aside = cos(RADIANS(130)), back = -sin(RADIANS(130));
    assert_vector(way(rig, "LeftUpperArm", "LeftLowerArm"), aside, 0, back, 1e-4);
    assert_vector(way(rig, "RightUpperArm", "RightLowerArm"), -aside, 0, back, 1e-4);
}

static void an_unmapped_bone_cannot_fold_for_a_joint(void **state)
{
    scene *s = *state;
    scene_add_bone(s, "Throat", "Neck", (sinew_vec3){0, 0, 0});
    for (size_t i = 0; i < s->rig.bone_count; i++) {
        if (strcmp(s->bones[i].name, "Head") == 0) {
            s->bones[i].parent = (sinew_bone)s->rig.bone_count - 1;
        }
    }
    const sinew_rig *rig = start(s);
    turn(rig, "Throat", turn_about(1, 0, 0, 170));
    turn(rig, "Head", turn_about(1, 0, 0, -170));
    assert_int_equal(sinew_rig_limit_joints(rig, locals, locals), SINEW_NO_BONE);
    assert_int_equal(sinew_rig_limit_joints(rig, locals, NULL), sinew_rig_find(rig, "Throat"));
    assert_near(way(rig, "Neck", "Head").y, 0, 1e-4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(a_knee_bends_back_but_not_forward_whatever_the_axes_and_the_facing),
        SCENE_TEST(an_arm_that_rests_low_has_the_range_of_one_that_rests_level),
        SCENE_TEST(an_unmapped_bone_cannot_fold_for_a_joint),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
