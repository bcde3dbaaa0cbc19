/* Every setting of every type changes a pose, in some random scene. */

#include "random_scene.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { MOST_ROWS = 128, MOST_SEEDS = 10000, FRAMES = 24 };

/* A name is only what other settings say. */
static const char *const exempt[] = {"spring_chain.colliders.*.name",
                                     /* It needs a long fall, as in test_ragdoll.c. */
                                     "ragdoll.max_fall",
                                     /* Only events and a server read these. */
                                     "animate.motions.*.name", "animate.motions.*.open"};

#define TAIL TEXT("root_bone", "Tail0"), TEXT("end_bone", "Tail4")
#define CHAIN(i, root, end)                                                                        \
    TEXT("chains." #i ".root_bone", root), TEXT("chains." #i ".end_bone", end)
#define RIGHT_AXIS                                                                                 \
    TAIL, VECTOR("target", 1, 1, 1), TEXT("joints.0.bone", "Tail0"),                               \
        NUMBER("joints.0.cone.angle", 1), ROTATION("joints.0.cone.rotation_offset", 1, 0, 0, 1),   \
        TEXT("joints.0.cone.right_axis", "custom"),                                                \
        VECTOR("joints.0.cone.right_axis_vector", 0, 1, 0)
#define MOTION(name) CURVE(name ".x", dip), CURVE(name ".y", dip), CURVE(name ".z", dip)

static const sinew_curve_point dip[] = {{0, 0}, {0.5f, -0.02f}, {1, 0}};

/* Settings that matter only in company that chance seldom gives them. A type's are tried first. */
static const struct {
    const char *type;
    const sinew_setting *settings;
    size_t count;
} starts[] = {
    {"retarget", SETTINGS(TEXT("bones.0.bone", "Prop"), TEXT("bones.0.source", "Head"))},
    {"animate", SETTINGS(TEXT("motions.0.name", "flag"), TEXT("motions.0.clips.0.clip", "flag"),
                         TEXT("motions.0.next", "number"), TEXT("motions.1.name", "number"),
                         TEXT("motions.1.clips.0.clip", "number"))},
    {"eye_gaze", SETTINGS(TEXT("left_eye", "Ear"), TEXT("source_bone", "Head"))},
    {"fabrik_ik", SETTINGS(RIGHT_AXIS)},
    {"ccd_ik", SETTINGS(RIGHT_AXIS)},
    {"jacobian_ik", SETTINGS(RIGHT_AXIS)},
    {"spline_ik",
     SETTINGS(TAIL, VECTOR("points.0.position", 0, 1, -0.35),
              VECTOR("points.1.position", 0, 1, -0.37), NUMBER("points.0.tilt", 30),
              NUMBER("points.1.tilt", 60), NUMBER("tilt_fade_in", 2), NUMBER("tilt_fade_out", 2))},
    {"step", SETTINGS(TEXT("left_foot", "LeftFootProxy"), TEXT("right_foot", "RightFootProxy"),
                      MOTION("lead_foot_motion"), MOTION("following_foot_motion"),
                      MOTION("pelvis_motion"))},
    {"hit_reaction", SETTINGS(NUMBER("parents", 2))},
    {"ragdoll", SETTINGS(NUMBER("strength", 0), NUMBER("friction", 1), NUMBER("level_mask", 1),
                         VECTOR("gravity", 0, -50, 0))},
    {"spring_chain",
     SETTINGS(CHAIN(0, "Tail0", "Tail4"), CHAIN(1, "Hair0", "Hair3"), CHAIN(2, "Ear", "EarTip"),
              CHAIN(3, "LeftUpperArm", "LeftHand"), TEXT("links.0.chains.0", "Tail0"),
              TEXT("links.0.chains.1", "Hair0"), TEXT("links.0.chains.2", "Ear"),
              BOOL("links.0.closed", true), NUMBER("links.0.stretch", 0),
              NUMBER("chains.0.gravity", 5), NUMBER("chains.0.wind", 1))},
    {"spring_chain",
     SETTINGS(CHAIN(0, "Tail0", "Tail4"), TEXT("chains.0.center_from", "node"),
              VECTOR("chains.0.center_node.translation", 0, 0, 0),
              ROTATION("chains.0.center_node.rotation", 0, 0, 0, 1),
              BOOL("chains.0.extend_end_bone", true), NUMBER("chains.0.end_bone_length", 0.1),
              TEXT("chains.0.end_bone_direction", "custom"),
              VECTOR("chains.0.end_bone_vector", 0, 1, 0))},
    {"spring_chain",
     SETTINGS(CHAIN(0, "Tail0", "Tail2"), BOOL("chains.0.individual_config", true),
              TEXT("chains.0.joints.0.limit.shape", "spherical"),
              NUMBER("chains.0.joints.0.limit.pitch", 1), NUMBER("chains.0.joints.0.limit.yaw", 1),
              ROTATION("chains.0.joints.0.limit.rotation", 0, 0, 0, 1),
              TEXT("chains.0.joints.1.rotation_axis", "custom"),
              VECTOR("chains.0.joints.1.rotation_axis_vector", 1, 0, 0),
              NUMBER("chains.0.joints.1.radius", 0.1), TEXT("colliders.0.bone", "Hips"),
              NUMBER("colliders.0.sphere.radius", 0.2))},
    {"spring_chain",
     SETTINGS(CHAIN(0, "Tail0", "Tail1"), BOOL("chains.0.individual_config", true),
              TEXT("chains.0.joints.0.limit.shape", "cone"),
              NUMBER("chains.0.joints.0.limit.angle", 1), NUMBER("chains.0.joints.0.gravity", 1),
              VECTOR("chains.0.joints.0.gravity_direction", 1, 0, 0))},
    {"spring_chain",
     SETTINGS(CHAIN(0, "Tail0", "Tail4"), TEXT("colliders.0.name", "number"),
              TEXT("colliders.0.bone", "Hips"), NUMBER("colliders.0.sphere.radius", 0.3),
              TEXT("chains.0.colliders.0", "number"))},
    {"spring_chain",
     SETTINGS(CHAIN(0, "Tail0", "Tail4"), TEXT("colliders.0.name", "number"),
              TEXT("colliders.0.bone", "Hips"), NUMBER("colliders.0.sphere.radius", 0.3),
              TEXT("chains.0.exclude_colliders.0", "number"))},
};

enum { SEEDS_A_START = 50 };

/* False once the seed is past the type's starts. */
static bool add_start(scene *s, const char *type, uint64_t seed)
{
    uint64_t skipped = seed / SEEDS_A_START;
    for (size_t i = 0; i < COUNT(starts); i++) {
        if (strcmp(starts[i].type, type) == 0 && skipped-- == 0) {
            scene_add_settings(s, type, starts[i].settings, starts[i].count);
            s->has_sample_clips = strcmp(type, "animate") == 0;
            return true;
        }
    }
    return false;
}

/* The paths of a type's settings that no scene has yet shown to matter. */
typedef struct unproven {
    const char *type;
    char paths[MOST_ROWS][SINEW_MAX_PATH + 1];
    size_t count;
} unproven;

static void list_row(void *context, const sinew_row_info *row)
{
    unproven *left = context;
    char whole[2 * SINEW_MAX_NAME];
    snprintf(whole, sizeof whole, "%s.%s", left->type, row->path);
    bool counts = row->kind != SINEW_ROW_GROUP && row->kind != SINEW_ROW_LIST;
    for (size_t i = 0; i < COUNT(exempt); i++) {
        counts &= strcmp(whole, exempt[i]) != 0;
    }
    if (counts) {
        assert_true(left->count < MOST_ROWS);
        snprintf(left->paths[left->count++], sizeof *left->paths, "%s", row->path);
    }
}

static bool matches(const char *pattern, const char *path)
{
    for (; *pattern; pattern++) {
        if (*pattern == '*' && isdigit((unsigned char)*path)) {
            path += strspn(path, "0123456789");
        } else if (*pattern != *path++) {
            return false;
        }
    }
    return !*path;
}

/* Whether the scene's profile is taken. If given, other is set midway at the changed setting.
 * Frames and cues come from the seed, so two runs differ only by their settings. */
static bool play(random_scene c, size_t changed, const sinew_value *other, uint64_t *digest)
{
    scene *s = c.s;
    static scene before;
    before = *s;
    s->world = NULL;
    const sinew_wind wind = {sizeof wind, .velocity = {1, 0, 0}};
    assert_ok(s, sinew_world_apply(scene_world(s),
                                   &(sinew_command){SINEW_COMMAND_WIND, .wind = &wind}, &s->error));
    bool started = scene_try_start(s) == SINEW_OK;
    for (int frame = 0; started && frame < FRAMES; frame++) {
        random_scene_motion(&c);
        if (frame % 8 == 2) {
            scene_send(s, HIT, .hit = {{1, 0, 1}, 90});
            scene_try_send(s, PLAY, .play = {s->stack[0].name});
        }
        if (frame == FRAMES / 2 && other) {
            scene_try_set(s, s->stack[0].name, {s->settings[changed].path, *other});
        }
        s->tick += frame % 3;
        scene_step(s, 1);
        const sinew_output *output = scene_output(s);
        const unsigned char *bytes = (const unsigned char *)output->bones;
        for (size_t i = 0; i < output->bone_count * sizeof *output->bones; i += sizeof(uint32_t)) {
            uint32_t word;
            memcpy(&word, bytes + i, sizeof word);
            *digest = (*digest ^ word) * UINT64_C(0x100000001b3);
        }
    }
    sinew_world_destroy(s->world);
    *s = before;
    return started;
}

static void try_scene(const sinew_modifier_type *type, uint64_t seed, unproven *left)
{
    static sinew_rig_def source;
    random_scene c = {seed, .s = scene_create(), .thorough = seed % 2};
    scene *s = c.s;
    random_scene_rig(&c);
    source = mannequin;
    source.name = "source";
    s->source_rig =
        strcmp(type->name, "retarget") == 0 || strcmp(type->name, "eye_gaze") == 0 ? &source : NULL;
    uint64_t usual = 0;
    bool is_played = false,
         is_made = add_start(s, type->name, seed) || random_scene_modifier(&c, type);
    const random_scene start = c;
    for (size_t i = 0; is_made && i < s->stack[0].setting_count; i++) {
        sinew_setting *setting = &s->settings[i], given = *setting;
        size_t k = 0;
        while (k < left->count && !matches(left->paths[k], given.path)) {
            k++;
        }
        if (k == left->count) {
            continue;
        }
        is_played = is_played || play(start, i, NULL, &usual);
        uint64_t other = 0;
        sinew_value value = random_scene_below(&c, 4) ? random_scene_value(&c, type, given.path)
                                                      : (sinew_value)SINEW_NONE;
        /* Some settings matter only as they move. */
        bool midway =
            given.value.kind == SINEW_VALUE_VECTOR || given.value.kind == SINEW_VALUE_ROTATION;
        midway = midway && random_scene_below(&c, 2);
        setting->value = midway ? given.value : value;
        if (is_played && play(start, i, midway ? &value : NULL, &other) && other != usual) {
            memmove(left->paths[k], left->paths[--left->count], sizeof *left->paths);
        }
        *setting = given;
    }
    scene_destroy(s);
}

static void every_setting_changes_a_pose(void **state)
{
    size_t count, idle = 0;
    const sinew_modifier_type *const *types = sinew_world_types(scene_world(*state), &count);
    for (size_t i = 0; i < count; i++) {
        static unproven left;
        left = (unproven){types[i]->name};
        sinew_describe(types[i]->rows, list_row, &left);
        for (uint64_t seed = 0; left.count > 0 && seed < MOST_SEEDS; seed++) {
            try_scene(types[i], seed, &left);
        }
        for (size_t k = 0; k < left.count; k++, idle++) {
            print_error("%s.%s changed no pose\n", left.type, left.paths[k]);
        }
    }
    assert_int_equal(idle, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {SCENE_TEST(every_setting_changes_a_pose)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
