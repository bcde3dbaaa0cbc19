/* Whole avatars and clips, imported and played on one another. Our own always run. If
 * SINEW_SAMPLE_DATA names a folder, so do the files by others that are listed below. With the
 * argument "all", every clip plays on every rig, which takes minutes. */

#include "own_files.h"
#include "scratch.h"

#include <limits.h>
#include <stdlib.h>

static const char *const own_files[] = {"clip.bvh", "avatar.vrm"};

static const char *const sample_files[] = {
    "bvh/Boxing_Toes.bvh",
    "bvh/cmu_01_01_jump_turn.bvh",
    "bvh/cmu_02_01_walk.bvh",
    "bvh/cmu_02_02_walk_daz.bvh",
    "bvh/cmu_05_06_dance.bvh",
    "bvh/cmu_05_20_dance_daz.bvh",
    "bvh/cmu_05_20_dance_mb.bvh",
    "bvh/cmu_131_01_walk_metres.bvh",
    "bvh/cmu_131_03_hop_max.bvh",
    "gltf/AnimationLibrary_Godot_Standard.gltf",
    "gltf/Fox.glb",
    "gltf/Knight.glb",
    "gltf/RiggedFigure.glb",
    "gltf/SimpleSkin.gltf",
    "gltf/cesium_man.gltf",
    "gltf/interpolation_test.gltf",
    "gltf/palm.gltf",
    "vrm/Godette_vrm_v4.vrm",
    "vrm/cryptovoxels.vrm",
    "vrm/expressions_isBinary_overrides.vrm",
    "vrm/idle_loop.vrma",
    "vrm/inside-collider.gltf",
    "vrm/mtoon_uv_animation_test.vrm",
    "vrm/plane-collider.gltf",
    "vrm/sphere-collider.gltf",
    "vrm/springbone_collider_capsule.vrm",
    "vrm/springbone_collider_sphere.vrm",
    "vrm/test.vrma",
};

typedef struct file_set {
    const char *folder;
    const char *const *names;
    size_t count;
    size_t rigs_apart; /* A clip plays on one rig in so many. */
} file_set;

static file_set files; /* Those that the present group of tests takes. */
static bool tries_all;

typedef struct file_path {
    char text[PATH_MAX];
} file_path;

static file_path path_of(const char *name)
{
    file_path path;
    int length = snprintf(path.text, sizeof path.text, "%s/%s", files.folder, name);
    assert_in_range(length, 0, sizeof path.text - 1);
    return path;
}

static int enter_with_own_files(void **state)
{
    if (scratch_enter(state) != 0) {
        return -1;
    }
    write_test_clip("clip.bvh");
    write_test_avatar("avatar.vrm");
    return 0;
}

#define OWN_TEST(test) cmocka_unit_test_setup_teardown(test, enter_with_own_files, scratch_leave)

static void each_imports_and_prints_what_loads_the_same(void **state)
{
    scratch *s = *state;
    for (size_t i = 0; i < files.count; i++) {
        load(s, path_of(files.names[i]).text);
        sinew_world_destroy(world_of(s));
        sinew_asset *imported = s->asset;
        const char *text = printed(s);
        write_bytes("printed", text, strlen(text));
        s->asset = NULL;
        load(s, "printed");
        assert_string_equal(printed(s), text);
        assert_memory_equal(sinew_rig_rest(s->asset->rig), sinew_rig_rest(imported->rig),
                            sinew_rig_bone_count(imported->rig) * sizeof(sinew_transform));
        sinew_asset_destroy(imported);
    }
}

/* ---- Playing ---- */

enum { SAMPLED_TICKS = 12 };

typedef struct stance {
    float trunk, thigh; /* Degrees from straight up. */
    float hips;         /* Their height, in legs' lengths. */
} stance;

static sinew_vec3 offset_between(const sinew_rig *rig, const sinew_affine *pose, const char *from,
                                 const char *to)
{
    return sinew_vec3_sub(pose[sinew_rig_role_bone(rig, sinew_humanoid_find(to))].origin,
                          pose[sinew_rig_role_bone(rig, sinew_humanoid_find(from))].origin);
}

static float lean(sinew_vec3 v)
{
    return sinew_vec3_angle(v, sinew_axis(1)) / SINEW_RADIANS_PER_DEGREE;
}

static stance stance_of(const sinew_rig *rig, const sinew_transform *locals)
{
    static sinew_affine pose[SINEW_MAX_BONES];
    sinew_rig_to_skeleton(rig, locals, pose);
    float leg =
        sinew_vec3_length(offset_between(rig, sinew_rig_rest_in_skeleton(rig), "Hips", "LeftFoot"));
    return (stance){lean(offset_between(rig, pose, "Hips", "Head")),
                    lean(offset_between(rig, pose, "LeftLowerLeg", "LeftUpperLeg")),
                    pose[sinew_rig_role_bone(rig, sinew_humanoid_find("Hips"))].origin.y / leg};
}

static bool is_humanoid(const sinew_rig *rig)
{
    return sinew_rig_role_bone(rig, sinew_humanoid_find("Head")) != SINEW_NO_BONE;
}

/* A clip may well lie down, so a humanoid is held to the stance of the clip's own skeleton. A trunk
 * with fewer bones cannot take all of a stoop, and a cartoon's ankles are high. */
static void play(scratch *s, const char *what)
{
    sinew_world *world = world_of(s);
    sinew_character_id character;
    assert_int_equal(sinew_world_spawn(world, s->asset->name, &character, NULL), SINEW_OK);
    int64_t last = s->clip ? sinew_clip_last_tick(s->clip) : 60;
    for (int64_t tick = 0; tick <= last; tick += last / SAMPLED_TICKS + 1) {
        sinew_frame frame = {sizeof frame, .by_tick = true, .tick = tick};
        frame = s->clip ? *sinew_clip_frame(s->clip, tick) : frame;
        frame.character = character;
        assert_int_equal(sinew_world_step(world, &frame, 1, NULL), SINEW_OK);
        if (!is_humanoid(s->asset->rig)) {
            continue;
        }
        assert_true(sinew_character_input(world, character, &frame));
        stance given = stance_of(s->asset->input_rig, frame.transforms.values);
        stance got = stance_of(s->asset->rig, sinew_character_output(world, character)->bones);
        if (!(fabsf(got.trunk - given.trunk) < 30 && fabsf(got.thigh - given.thigh) < 1 &&
              fabsf(got.hips - given.hips) < 0.1f + 0.25f * fabsf(given.hips))) {
            fail_msg("%s, tick %d: trunk %g, thigh %g and hips %g are not %g, %g and %g", what,
                     (int)tick, (double)got.trunk, (double)got.thigh, (double)got.hips,
                     (double)given.trunk, (double)given.thigh, (double)given.hips);
        }
    }
    sinew_world_destroy(world);
}

static void play_on_others(scratch *s, size_t clip, const char *name)
{
    char what[2048];
    size_t stride = tries_all ? 1 : files.rigs_apart;
    for (size_t rig = clip % stride; rig < files.count; rig += stride) {
        load(s, path_of(files.names[rig]).text);
        if (is_humanoid(s->asset->rig)) {
            load_clip(s, path_of(files.names[clip]).text, name);
            snprintf(what, sizeof what, "%s of %s on %s", name, files.names[clip],
                     files.names[rig]);
            play(s, what);
        }
    }
}

static void each_plays_and_humanoids_stay_upright_on_one_another(void **state)
{
    scratch *s = *state;
    for (size_t i = 0; i < files.count; i++) {
        file_path file = path_of(files.names[i]);
        const char *path = file.text;
        sinew_clip_destroy(s->clip);
        s->clip = NULL;
        load(s, path);
        play(s, path);
        bool is_shared = is_humanoid(s->asset->rig);
        size_t count = s->asset->animation_count;
        for (size_t animation = 0; animation < count && (animation == 0 || tries_all);
             animation++) {
            char name[40];
            snprintf(name, sizeof name, "animation_%zu", animation);
            load(s, path);
            load_clip(s, path, name);
            play(s, path);
            if (is_shared) {
                play_on_others(s, i, name);
            }
        }
    }
}

/* ---- Our own files ---- */

static sinew_vec3 position_of(const scratch *s, const sinew_output *output, const char *bone)
{
    static sinew_affine pose[SINEW_MAX_BONES];
    sinew_rig_to_skeleton(s->asset->rig, output->bones, pose);
    sinew_bone found = sinew_rig_find(s->asset->rig, bone);
    assert_int_not_equal(found, SINEW_NO_BONE);
    return pose[found].origin;
}

static void the_clip_moves_the_avatar_in_proportion_to_its_size(void **state)
{
    scratch *s = *state;
    load(s, "avatar.vrm");
    load_clip(s, "clip.bvh", NULL);
    assert_int_equal(sinew_clip_last_tick(s->clip), 60);
    sinew_world *world = world_of(s);
    sinew_character_id character;
    assert_int_equal(sinew_world_spawn(world, s->asset->name, &character, NULL), SINEW_OK);
    sinew_frame frame = *sinew_clip_frame(s->clip, 60);
    frame.character = character;
    assert_int_equal(sinew_world_step(world, &frame, 1, NULL), SINEW_OK);
    const sinew_output *output = sinew_character_output(world, character);
    assert_vector(position_of(s, output, "hips"), 0, 0.76, 0.4);
    assert_vector(position_of(s, output, "leftFoot"), 0.08, 0.72, 1.04);
    assert_vector(position_of(s, output, "rightFoot"), -0.08, 0.08, 0.4);
    assert_vector(position_of(s, output, "leftHand"), 0.52, 1.12, 0.4);
    assert_vector(position_of(s, output, "rightHand"), -0.12, 0.72, 0.4);
    sinew_world_destroy(world);
}

static void the_avatars_hair_comes_to_hang_straight_down(void **state)
{
    scratch *s = *state;
    load(s, "avatar.vrm");
    sinew_world *world = world_of(s);
    sinew_frame frame = {sizeof frame, .by_tick = true};
    assert_int_equal(sinew_world_spawn(world, s->asset->name, &frame.character, NULL), SINEW_OK);
    for (; frame.tick < 600; frame.tick++) {
        assert_int_equal(sinew_world_step(world, &frame, 1, NULL), SINEW_OK);
    }
    const sinew_output *output = sinew_character_output(world, frame.character);
    assert_vector(position_of(s, output, "hair.3"), 0, 1.04, -0.1);
    sinew_world_destroy(world);
}

/* ---- Guessed humanoids ---- */

static const char *const roles[] = {"Hips", "Neck", "LeftUpperArm", "RightUpperLeg"};

/* A row is a file, and its bone for each of those roles. */
static void assert_roles(scratch *s, const char *const row[1 + COUNT(roles)])
{
    load(s, path_of(row[0]).text);
    for (size_t i = 0; i < COUNT(roles); i++) {
        sinew_bone bone = sinew_rig_role_bone(s->asset->rig, sinew_humanoid_find(roles[i]));
        assert_string_equal(bone == SINEW_NO_BONE ? "" : sinew_rig_bone_name(s->asset->rig, bone),
                            row[1 + i]);
    }
}

static void the_clips_roles_are_guessed(void **state)
{
    assert_roles(*state, (const char *[]){"clip.bvh", "Hips", "Neck", "LeftArm", "RightUpLeg"});
}

static void the_samples_roles_are_guessed_whatever_their_names(void **state)
{
    static const char *const rows[][1 + COUNT(roles)] = {
        {"bvh/Boxing_Toes.bvh", "Hips", "Neck", "LeftShoulder", "RightHip"},
        {"bvh/cmu_02_01_walk.bvh", "Hips", "Neck1", "LeftArm", "RightUpLeg"},
        {"bvh/cmu_02_02_walk_daz.bvh", "hip", "neck", "lShldr", "rThigh"},
        {"gltf/Knight.glb", "hips", "", "upperarm.l", "upperleg.r"},
        {"gltf/cesium_man.gltf", "node_2", "node_19", "node_16", "node_3"},
        {"gltf/Fox.glb", "", "", "", ""},
        {"gltf/palm.gltf", "", "", "", ""},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        assert_roles(*state, rows[i]);
    }
}

int main(int count, char **arguments)
{
    tries_all = count > 1 && strcmp(arguments[1], "all") == 0;
    /* Before any test leaves the folder from which a relative path starts. */
    const char *given = getenv("SINEW_SAMPLE_DATA");
    bool has_samples = given && *given;
    static char samples[PATH_MAX];
    if (has_samples && !realpath(given, samples)) {
        perror("SINEW_SAMPLE_DATA");
        return 1;
    }

    const struct CMUnitTest own_tests[] = {
        OWN_TEST(each_imports_and_prints_what_loads_the_same),
        OWN_TEST(each_plays_and_humanoids_stay_upright_on_one_another),
        OWN_TEST(the_clip_moves_the_avatar_in_proportion_to_its_size),
        OWN_TEST(the_avatars_hair_comes_to_hang_straight_down),
        OWN_TEST(the_clips_roles_are_guessed),
    };
    files = (file_set){".", own_files, COUNT(own_files), .rigs_apart = 1};
    int failures = cmocka_run_group_tests(own_tests, NULL, NULL);
    if (!has_samples) {
        return failures;
    }

    const struct CMUnitTest sample_tests[] = {
        SCRATCH_TEST(each_imports_and_prints_what_loads_the_same),
        SCRATCH_TEST(each_plays_and_humanoids_stay_upright_on_one_another),
        SCRATCH_TEST(the_samples_roles_are_guessed_whatever_their_names),
    };
    files = (file_set){samples, sample_files, COUNT(sample_files), .rigs_apart = 13};
    return failures + cmocka_run_group_tests(sample_tests, NULL, NULL);
}
