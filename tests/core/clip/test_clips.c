/* Encoding clips, reading them back, and refusing what is damaged. */

#include "sample_clips.h"
#include "scene.h"
#include "support/crc32.h"

#include <string.h>

static sinew_clip_reader *open_clip(scene *s, const sinew_clip_data *data, const sinew_rig *rig)
{
    sinew_clip_reader *reader;
    assert_non_null(data);
    sinew_clip_def def = {sizeof def, NULL, data->bytes, data->size};
    assert_ok(s, sinew_clip_reader_create(&def, rig, &reader, &s->error));
    return reader;
}

/* At times between the poses that it was made from too. With root motion, under that root. */
static double worst_error(scene *s, clip_recipe recipe, size_t *size)
{
    sinew_rig *rig;
    assert_ok(s, sinew_rig_create(&mannequin, &rig, &s->error));
    sinew_clip_data *data = make_clip(&mannequin, recipe, &s->error);
    sinew_clip_reader *reader = open_clip(s, data, rig);
    double worst = 0;
    for (int i = 0; i <= 500; i++) {
        float time = recipe.seconds * (float)i / 500;
        sinew_transform wanted[MANNEQUIN_BONES], got[MANNEQUIN_BONES], root;
        sinew_affine a[MANNEQUIN_BONES], b[MANNEQUIN_BONES];
        memcpy(wanted, sinew_rig_rest(rig), sizeof wanted);
        recipe.pose(rig, time, recipe.amount, wanted);
        sinew_clip_reader_sample(reader, (double)time, got, &root);
        sinew_rig_to_skeleton(rig, wanted, a);
        sinew_rig_to_skeleton(rig, got, b);
        sinew_affine placed = sinew_affine_from(&root);
        size_t count;
        const sinew_bone *body = sinew_rig_subtree(rig, sinew_rig_find(rig, "Hips"), &count);
        for (size_t k = 0; k < count; k++) {
            worst = fmax(worst, distance_between(a[body[k]].origin,
                                                 sinew_affine_point(&placed, b[body[k]].origin)));
        }
        if (recipe.root_motion) {
            assert_near(hypotf(b[body[0]].origin.x, b[body[0]].origin.z), 0, 0.2);
        }
    }
    *size = data->size;
    sinew_clip_reader_destroy(reader);
    sinew_clip_data_destroy(data);
    sinew_rig_destroy(rig);
    return worst;
}

static void every_joint_stays_within_two_millimetres(void **state)
{
    size_t size;
    for (int i = 0; i < 6; i++) {
        clip_recipe recipe = {pose_stride, 0.1f + 0.1f * (float)i, 0.5f + 0.125f * (float)i, i % 2};
        assert_near(worst_error(*state, recipe, &size), 0, 0.002);
    }
    worst_error(*state, (clip_recipe){pose_stride, 0.1f, 1}, &size);
    assert_in_range(size, 500, 121 * sizeof(sinew_transform[MANNEQUIN_BONES]) / 10);
}

static void pose_flight(const sinew_rig *rig, float time, float speed, sinew_transform *pose)
{
    pose[sinew_rig_find(rig, "Hips")].translation.z = speed * time;
}

static void pose_somersault(const sinew_rig *rig, float time, float speed, sinew_transform *pose)
{
    pose_flight(rig, time, speed, pose);
    pose[sinew_rig_find(rig, "Hips")].rotation =
        sinew_quat_about(sinew_vec3_unit((sinew_vec3){1, 0.02f, 0.02f}), 2 * SINEW_PI * time);
}

static void a_long_way_costs_no_accuracy(void **state)
{
    size_t size;
    assert_near(worst_error(*state, (clip_recipe){pose_flight, 333, 2}, &size), 0, 0.002);
}

static void a_somersault_does_not_spin_the_root(void **state)
{
    scene *s = *state;
    sinew_rig *rig;
    assert_ok(s, sinew_rig_create(&mannequin, &rig, &s->error));
    sinew_clip_data *data =
        make_clip(&mannequin, (clip_recipe){pose_somersault, 3, 1, true}, &s->error);
    sinew_clip_reader *reader = open_clip(s, data, rig);
    for (int i = 0; i <= 60; i++) {
        sinew_transform pose[MANNEQUIN_BONES], root;
        sinew_clip_reader_sample(reader, i / 60.0, pose, &root);
        assert_near(degrees_between(root.rotation, turn_about(0, 1, 0, 0)), 0, 6);
        assert_vector(root.translation, 0, 0, 3 * i / 60.0, 0.002);
    }
    sinew_clip_reader_destroy(reader);
    sinew_clip_data_destroy(data);
    sinew_rig_destroy(rig);
}

/* Strides of 0.8 s, which begin with the hips swung right round and to one side. */
static void pose_swagger(const sinew_rig *rig, float time, float speed, sinew_transform *pose)
{
    float wave = sinew_cos(2.5f * SINEW_PI * time);
    pose_flight(rig, time, speed, pose);
    pose[sinew_rig_find(rig, "Hips")].translation.x = 0.04f * wave;
    pose[sinew_rig_find(rig, "Hips")].rotation = sinew_quat_about(sinew_axis(1), 0.2f * wave);
    pose[sinew_rig_find(rig, "LeftUpperLeg")].rotation = sinew_quat_about(sinew_axis(0), wave / 2);
}

/* Whether the clip is one stride, several, or cut in the middle of one. */
static void the_hips_sway_stays_in_the_pose(void **state)
{
    scene *s = *state;
    sinew_rig *rig;
    assert_ok(s, sinew_rig_create(&mannequin, &rig, &s->error));
    const float lengths[] = {0.8f, 2.4f, 2.8f};
    for (size_t k = 0; k < 3; k++) {
        clip_recipe recipe = {pose_swagger, 2, lengths[k], true};
        sinew_clip_data *data = make_clip(&mannequin, recipe, &s->error);
        sinew_clip_reader *reader = open_clip(s, data, rig);
        for (int i = 0; i <= 60; i++) {
            sinew_transform pose[MANNEQUIN_BONES], root;
            double time = (double)lengths[k] * i / 60;
            sinew_clip_reader_sample(reader, time, pose, &root);
            assert_near(degrees_between(root.rotation, turn_about(0, 1, 0, 0)), 0, 2);
            assert_vector(root.translation, 0, 0, 2 * time, k < 2 ? 0.005 : 0.09);
        }
        size_t size;
        assert_near(worst_error(s, recipe, &size), 0, 0.002);
        sinew_clip_reader_destroy(reader);
        sinew_clip_data_destroy(data);
    }
    sinew_rig_destroy(rig);
}

static void pose_there_and_back(const sinew_rig *rig, float time, float far, sinew_transform *pose)
{
    pose[sinew_rig_find(rig, "Hips")].translation.z = far * sinew_sin(SINEW_PI * time);
}

static void a_dash_is_no_sway(void **state)
{
    size_t size;
    assert_near(worst_error(*state, (clip_recipe){pose_there_and_back, 1, 2, true}, &size), 0,
                0.002);
}

static void bad_sources_are_refused(void **state)
{
    scene *s = *state;
    sinew_rig *rig;
    sinew_clip_data *data;
    assert_ok(s, sinew_rig_create(&mannequin, &rig, &s->error));
    sinew_transform pose[MANNEQUIN_BONES];
    memcpy(pose, sinew_rig_rest(rig), sizeof pose);
    sinew_clip_source source = {sizeof source, rig, pose, 1};
    assert_refused(s, sinew_clip_encode(&source, &data, &s->error), "rate");
    source.rate = 30;
    pose[sinew_rig_find(rig, "Head")].translation.x = NAN;
    assert_refused(s, sinew_clip_encode(&source, &data, &s->error), "poses.0.Head.translation");
    assert_null(data);
    sinew_rig_destroy(rig);
}

/* With its checksum made right again, a changed clip is refused or gives finite poses. */
static void damage_is_refused_or_harmless(void **state)
{
    scene *s = *state;
    sinew_rig *rig;
    assert_ok(s, sinew_rig_create(&mannequin, &rig, &s->error));
    sinew_clip_data *data =
        make_clip(&mannequin, (clip_recipe){pose_stride, 0.5f, 0.1f, true}, &s->error);
    static uint8_t bytes[1 << 14];
    size_t refused = 0, body = data->size - 4;
    for (size_t i = 0; i < 3 * body; i++) {
        size_t size = i % 3 ? body : i / 3;
        memcpy(bytes, data->bytes, data->size);
        bytes[i / 3] ^= i % 3 == 1 ? 0x01 : 0xff;
        sinew_clip_def def = {sizeof def, "it", bytes, data->size};
        sinew_clip_reader *reader;
        assert_refused(s, sinew_clip_reader_create(&def, rig, &reader, &s->error), "clips.it.data");
        uint32_t checksum = sinew_crc32(0, bytes, size);
        memcpy(bytes + size, &checksum, sizeof checksum);
        def.data_size = size + sizeof checksum;
        if (sinew_clip_reader_create(&def, rig, &reader, NULL) != SINEW_OK) {
            refused++;
            continue;
        }
        sinew_transform pose[MANNEQUIN_BONES];
        sinew_clip_reader_sample(reader, 0.02 * (double)(i % 7), pose, NULL);
        for (size_t k = 0; k < 10 * (size_t)MANNEQUIN_BONES; k++) {
            assert_true(isfinite(((float *)pose)[k]));
        }
        sinew_clip_reader_destroy(reader);
    }
    assert_in_range(refused, body, 2 * body);
    sinew_clip_data_destroy(data);
    sinew_rig_destroy(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(every_joint_stays_within_two_millimetres),
        SCENE_TEST(a_long_way_costs_no_accuracy),
        SCENE_TEST(a_somersault_does_not_spin_the_root),
        SCENE_TEST(the_hips_sway_stays_in_the_pose),
        SCENE_TEST(a_dash_is_no_sway),
        SCENE_TEST(bad_sources_are_refused),
        SCENE_TEST(damage_is_refused_or_harmless),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
