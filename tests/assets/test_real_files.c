/* Real avatars and clips. They belong to others, so they are not in the repository: the folder that
 * holds them is the program's argument. */

#include "scratch.h"

#include <glob.h>
#include <unistd.h>

static const char *data_folder = "";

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
    assert_int_equal(glob(data_file("*/*.[bgv][vlr]*"), 0, NULL, &found), 0);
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
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(each_imports_and_prints_what_loads_the_same),
        SCRATCH_TEST(the_guess_sees_through_their_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
