/* What a hit_reaction and a ragdoll make of the place of a blow. */
#include "scene.h"

#include <string.h>

static const char *const ends[] = {"Head", "LeftHand", "LeftLowerLeg", "Hips"};

typedef struct reaction {
    sinew_vec3 ends[COUNT(ends)];
} reaction;

static reaction react(scene *s, const char *bone, sinew_vec3 point)
{
    scene_send(s, RESET, .reset = {NULL});
    scene_step(s, 1);
    sinew_point skin = {(double)point.x, (double)point.y, (double)point.z + 0.08};
    scene_send(s, HIT, .hit = {{0, 0, -1}, 20, bone, true, skin});
    scene_step(s, 12);
    reaction r;
    for (size_t i = 0; i < COUNT(ends); i++) {
        r.ends[i] = scene_origin(s, ends[i]);
    }
    return r;
}

static double difference(reaction a, reaction b)
{
    double most = 0;
    for (size_t i = 0; i < COUNT(ends); i++) {
        most = fmax(most, distance_between(a.ends[i], b.ends[i]));
    }
    return most;
}

static void no_reaction_jumps_from_one_bone_to_the_next(void **state)
{
    (void)state;
    const char *const types[] = {"hit_reaction", "ragdoll"};
    const char *const pairs[][2] = {{"Spine", "Chest"},
                                    {"Chest", "Neck"},
                                    {"Neck", "Head"},
                                    {"Chest", "LeftUpperArm"},
                                    {"LeftUpperArm", "LeftLowerArm"},
                                    {"LeftLowerArm", "LeftHand"},
                                    {"Spine", "LeftUpperLeg"},
                                    {"LeftUpperLeg", "LeftLowerLeg"}};
    for (size_t i = 0; i < COUNT(types) * COUNT(pairs); i++) {
        const char *const *pair = pairs[i / 2];
        scene *s = scene_create();
        scene_add_settings(s, types[i % 2], NULL, 0);
        scene_step(s, 1);
        sinew_vec3 start = scene_origin(s, pair[0]), joint = scene_origin(s, pair[1]);
        reaction last = react(s, pair[1], joint);
        double length = distance_between(start, joint), changed = 0;
        for (int centimetres = 0; centimetres < 100 * length; centimetres++) {
            sinew_vec3 point = sinew_vec3_lerp(joint, start, (float)(centimetres / (100 * length)));
            reaction next = react(s, pair[0], point);
            assert_near(difference(last, next), 0, 0.05);
            changed += difference(last, next);
            last = next;
        }
        assert_true(changed > 0.01);
        scene_destroy(s);
    }
}

/* Its hitboxes are as thick as a person's, and so meet as far from the joints. */
static void a_blow_reaches_as_far_on_a_figure_with_short_legs(void **state)
{
    scene *s = *state;
    sinew_bone_def bones[MANNEQUIN_BONES];
    s->rig.bones = memcpy(bones, s->rig.bones, sizeof bones);
    for (size_t i = 0; i < MANNEQUIN_BONES; i++) {
        if (strstr(bones[i].name, "LowerLeg") || strstr(bones[i].name, "Foot")) {
            bones[i].rest.translation.y *= 0.3f;
        }
    }
    scene_add_settings(s, "hit_reaction", NULL, 0);
    scene_step(s, 1);
    sinew_vec3 point = scene_origin(s, "LeftUpperLeg");
    point.y += 0.05f;
    assert_near(difference(react(s, "Spine", point), react(s, "LeftUpperLeg", point)), 0, 0.01);
}

static void a_blow_far_from_a_joint_or_with_no_point_bends_one_bone(void **state)
{
    scene *s = *state;
    scene_add(s, "hit_reaction", TEXT("bone", "LeftLowerArm"));
    scene_step(s, 1);
    react(s, "LeftUpperArm", scene_origin(s, "LeftUpperArm"));
    assert_near(scene_angle(s, "LeftUpperArm"), 20, 0.01);
    assert_near(scene_angle(s, "LeftLowerArm"), 0, 0);
    scene_send(s, RESET, .reset = {NULL});
    scene_send(s, HIT, .hit = {{0, 0, 1}, 20});
    scene_step(s, 12);
    assert_near(scene_angle(s, "LeftLowerArm"), 20, 0.01);
    assert_near(scene_angle(s, "LeftUpperArm") + scene_angle(s, "LeftHand"), 0, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_reaction_jumps_from_one_bone_to_the_next),
        SCENE_TEST(a_blow_reaches_as_far_on_a_figure_with_short_legs),
        SCENE_TEST(a_blow_far_from_a_joint_or_with_no_point_bends_one_bone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
