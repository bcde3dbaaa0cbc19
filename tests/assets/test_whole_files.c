/* Real avatars and clips. They belong to others, so they are not in the repository: the folder that
 * holds them is the program's argument. With "all" after it, every clip plays on every rig,
 * which takes minutes. */

#include "scratch.h"

#include <glob.h>
#include <unistd.h>

#define MODELS "*/*.[bgv][vlr]*"

static const char *data_folder = "";
static bool tries_all;

static const char *data_file(const char *name)
{
    static char path[1024];
    if (access(data_folder, R_OK) != 0) {
        print_message("skipped: there is no folder \"%s\"\n", data_folder);
        skip();
    }
    snprintf(path, sizeof path, "%s/%s", data_folder, name);
    return path;
}

static void each_imports_and_prints_what_loads_the_same(void **state)
{
    scratch *s = *state;
    glob_t found;
    assert_int_equal(glob(data_file(MODELS), 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        load(s, found.gl_pathv[i]);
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
    globfree(&found);
}

/* ---- Playing ---- */

enum { SAMPLED_TICKS = 12, RIGS_APART = 13 };

typedef struct stance {
    float trunk, thigh; /* Degrees from straight up. */
    float hips;         /* Their height, in legs' lengths. */
} stance;

static sinew_vec3 way(const sinew_rig *rig, const sinew_affine *pose, const char *from,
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
    float leg = sinew_vec3_length(way(rig, sinew_rig_rest_in_skeleton(rig), "Hips", "LeftFoot"));
    return (stance){lean(way(rig, pose, "Hips", "Head")),
                    lean(way(rig, pose, "LeftLowerLeg", "LeftUpperLeg")),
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

static void play_on_others(scratch *s, const glob_t *files, size_t clip, const char *name)
{
    char what[2048];
    size_t stride = tries_all ? 1 : RIGS_APART;
    for (size_t rig = clip % stride; rig < files->gl_pathc; rig += stride) {
        load(s, files->gl_pathv[rig]);
        if (is_humanoid(s->asset->rig)) {
            load_clip(s, files->gl_pathv[clip], name);
            snprintf(what, sizeof what, "%s of %s on %s", name, files->gl_pathv[clip],
                     files->gl_pathv[rig]);
            play(s, what);
        }
    }
}

static void each_plays_and_humanoids_stay_upright_on_one_another(void **state)
{
    scratch *s = *state;
    glob_t found;
    assert_int_equal(glob(data_file(MODELS), 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i];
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
                play_on_others(s, &found, i, name);
            }
        }
    }
    globfree(&found);
}

static void the_guess_sees_through_their_names(void **state)
{
    static const char *const roles[] = {"Hips", "Neck", "LeftUpperArm", "RightUpperLeg"};
    static const char *const files[][1 + COUNT(roles)] = {
        {"bvh/Boxing_Toes.bvh", "Hips", "Neck", "LeftShoulder", "RightHip"},
        {"bvh/cmu_02_01_walk.bvh", "Hips", "Neck1", "LeftArm", "RightUpLeg"},
        {"bvh/cmu_02_02_walk_daz.bvh", "hip", "neck", "lShldr", "rThigh"},
        {"gltf/Knight.glb", "hips", "", "upperarm.l", "upperleg.r"},
        {"gltf/cesium_man.gltf", "node_2", "node_19", "node_16", "node_3"},
        {"gltf/Fox.glb", "", "", "", ""},
        {"gltf/palm.gltf", "", "", "", ""},
    };
    scratch *s = *state;
    for (size_t i = 0; i < COUNT(files); i++) {
        load(s, data_file(files[i][0]));
        for (size_t k = 0; k < COUNT(roles); k++) {
            sinew_bone bone = sinew_rig_role_bone(s->asset->rig, sinew_humanoid_find(roles[k]));
            assert_string_equal(bone == SINEW_NO_BONE ? ""
                                                      : sinew_rig_bone_name(s->asset->rig, bone),
                                files[i][1 + k]);
        }
    }
}

int main(int count, char **arguments)
{
    data_folder = count > 1 ? arguments[1] : data_folder;
    tries_all = count > 2 && strcmp(arguments[2], "all") == 0;
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(each_imports_and_prints_what_loads_the_same),
        SCRATCH_TEST(each_plays_and_humanoids_stay_upright_on_one_another),
        SCRATCH_TEST(the_guess_sees_through_their_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
