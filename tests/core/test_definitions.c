/* Rigs, profiles and settings: what is accepted, and what a refusal says. */

#include "scene.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void children_may_come_before_their_parents(void **state)
{
    scene *s = *state;
    scene_add_bone(s, "Tip", NULL, (sinew_vec3){0, 0, 1});
    scene_add_bone(s, "Base", "Head", (sinew_vec3){1, 0, 0})->rotation = turn_about(0, 1, 0, 90);
    s->bones[MANNEQUIN_BONES].parent = MANNEQUIN_BONES + 1;
    scene_step(s, 1);
    assert_vector(scene_origin(s, "Tip"), 2, 1.6, 0, 1e-6);
}

static void a_role_finds_its_bone_unless_a_bone_has_that_name(void **state)
{
    scene *s = *state;
    const sinew_humanoid_bone roles[] = {{"UpperChest", "Chest"}, {"Chest", "Spine"}};
    s->rig.humanoid = roles;
    s->rig.humanoid_count = COUNT(roles);
    sinew_rig *rig;
    assert_ok(s, sinew_rig_create(&s->rig, &rig, &s->error));
    assert_string_equal(sinew_rig_bone_name(rig, sinew_rig_find(rig, "UpperChest")), "Chest");
    assert_string_equal(sinew_rig_bone_name(rig, sinew_rig_find(rig, "Chest")), "Chest");
    assert_int_equal(sinew_rig_find(rig, "Jaw"), SINEW_NO_BONE);
    sinew_rig_destroy(rig);
}

static void the_humanoid_roles_form_one_tree(void **state)
{
    (void)state;
    const sinew_humanoid_role *roles = sinew_humanoid_roles();
    int required = 0;
    for (int i = 0; i < SINEW_HUMANOID_ROLES; i++) {
        assert_int_equal(sinew_humanoid_find(roles[i].name), i);
        assert_true(roles[i].parent < i && (roles[i].next < 0 || roles[roles[i].next].parent == i));
        required += roles[i].required;
    }
    assert_int_equal(required, 17);
    assert_string_equal(roles[roles[sinew_humanoid_find("RightHand")].next].name,
                        "RightMiddleProximal");
}

static void a_bad_rig_is_refused_by_name(void **state)
{
    scene *s = *state;
    s->bones[1].parent = 3;
    assert_refused(s, scene_try_start(s), "is its own ancestor");
    s->bones[1].parent = 99;
    assert_refused(s, scene_try_start(s), "bones.Hips.parent: must be from -1 to 35, not 99");
    s->bones[1] = mannequin.bones[1];
    s->bones[1].rest.rotation.w = 0;
    assert_refused(s, scene_try_start(s), "bones.Hips.rotation: a rotation must not be zero");
    s->bones[1] = mannequin.bones[2];
    assert_refused(s, scene_try_start(s), "two bones are named \"Spine\"");
    s->bones[1].name = "new\nline \xff";
    assert_refused(s, scene_try_start(s), "\"new?line ?\" must be UTF-8");
    s->rig.bone_count = SINEW_MAX_BONES + 1;
    assert_refused(s, scene_try_start(s), "over the limit of 4096");
    s->rig.size = 0;
    assert_refused(s, scene_try_start(s), "size: must be the struct's sizeof");
}

static void the_longest_chain_that_a_rig_may_hold_swings(void **state)
{
    scene *s = *state;
    static sinew_bone_def bones[SINEW_MAX_BONES];
    static char names[SINEW_MAX_BONES][12];
    for (int i = 0; i < SINEW_MAX_BONES; i++) {
        snprintf(names[i], sizeof names[i], "%d", i);
        bones[i] = (sinew_bone_def){names[i], i - 1, {{0.1f, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}}};
    }
    sinew_rig_def rig = {sizeof rig, mannequin.name, bones, SINEW_MAX_BONES};
    scene_add(s, "spring_chain", TEXT("chains.0.root_bone", "0"), TEXT("chains.0.end_bone", "4095"),
              NUMBER("chains.0.gravity", 1));
    assert_ok(s, sinew_world_put_rig(scene_world(s), &rig, &s->error));
    assert_ok(s, sinew_world_put_profile(s->world, &s->profile, &s->error));
    assert_ok(s, sinew_world_spawn(s->world, "profile", &s->id, &s->error));
    assert_ok(s,
              sinew_world_step(s->world, &(sinew_frame){sizeof(sinew_frame), s->id}, 1, &s->error));
    assert_near(degrees_between(scene_output(s)->bones[0].rotation, sinew_quat_identity()), 8.130,
                0.001);
}

static void a_bad_setting_is_refused_by_its_path(void **state)
{
    (void)state;
    static const sinew_curve_point falling[] = {{0.5f, 1}, {0.2f, 1}};
    const struct {
        sinew_setting setting;
        const char *refusal;
    } table[] = {
        {NUMBER("chains.0.drag", 7),
         "stack.spring_chain.chains.0.drag: must be from 0 to 1, not 7"},
        {NUMBER("chains.0.drag", (double)NAN), "drag: must be a finite number"},
        {TEXT("chains.0.drag", "high"), "drag: must be a number, not a text"},
        {NUMBER("chains.0.darg", 0), "chains.0.darg: no setting \"darg\"; the nearest is \"drag\""},
        {{"chains.0.darg", SINEW_NONE}, "no setting \"darg\""},
        {NUMBER("drag", 0), "no setting \"drag\" here; it belongs in an item of \"chains\""},
        {TEXT("chains.1", "Hair0"),
         "chains.1: must be a group of settings, such as {\"root_bone\": ...}"},
        {NUMBER("chains.0.drag.0", 0), "drag: must be a number"},
        {NUMBER("chains.1.drag", 0), "chains.1.root_bone: is required"},
        {NUMBER("chains.2.drag", 0), "chains: has an item 2, but lacks one before it"},
        {NUMBER("chains.first.drag", 0), "chains: must be a list"},
        {NUMBER("chains.00.drag", 0), "chains: must be a list"},
        {TEXT("chains.0.end_bone", "Tail3"), "chains.0.end_bone: is given twice"},
        {TEXT("chains.0.center_bone", "Haed"), "no bone \"Haed\"; the nearest is \"Head\""},
        {TEXT("chains.0.rotation_axis", "w"), "\"w\" is not one of: all x y z custom"},
        {VECTOR("chains.0.gravity_direction", 0, 0, 0), "a direction must not be zero"},
        {CURVE("chains.0.drag_curve", falling),
         "positions must rise from 0 to 1, but point 1 is at 0.2"},
        {TEXT("chains.0.colliders.0", "ball"), "chains.0.colliders: no collider \"ball\""},
        {TEXT("colliders.0.name", "ball"),
         "colliders.0: needs exactly one of sphere, capsule and plane"},
        {NUMBER("max_lod", 1.5), "max_lod: must be a whole number"},
        {NUMBER("influence", 7), "influence: must be from 0 to 1"},
        {TEXT("weight_overrides.0.variable", "speed"),
         "weight_overrides.0.variable: no declared variable \"speed\""},
        {TEXT("property_set", "soft"), "no property set \"soft\""},
        {NUMBER("", 1), "a setting needs a name"},
    };
    for (size_t i = 0; i < COUNT(table); i++) {
        scene *s = scene_create();
        scene_add(s, "spring_chain", TEXT("chains.0.root_bone", "Tail0"),
                  TEXT("chains.0.end_bone", "Tail4"), table[i].setting);
        assert_refused(s, scene_try_start(s), table[i].refusal);
        scene_destroy(s);
    }
}

static void a_bad_binding_is_refused_by_its_path(void **state)
{
    scene *s = *state;
    scene_declare(s, (sinew_setting)NUMBER("speed", 1));
    scene_add(s, "look_at", TEXT("bone", "Head"));
    scene_bind(s, "target", "sped");
    assert_refused(
        s, scene_try_start(s),
        "stack.look_at.bindings.target: no declared variable \"sped\"; the nearest is \"speed\"");
    s->bindings[0][0].variable = "speed";
    assert_refused(s, scene_try_start(s),
                   "target: takes a vector [x, y, z], but \"speed\" is a number");
    s->bindings[0][0].path = "bone";
    assert_refused(s, scene_try_start(s), "bone: is not a live setting");
}

static void two_modifiers_may_not_share_a_name(void **state)
{
    scene *s = *state;
    scene_add(s, "look_at", TEXT("bone", "Head"))->name = "eyes";
    scene_add(s, "look_at", TEXT("bone", "Neck"))->name = "eyes";
    assert_refused(s, scene_try_start(s), "two modifiers are named \"eyes\"");
}

static void list_items_keep_their_numbers_past_nine(void **state)
{
    scene *s = *state;
    scene_add(s, "spring_chain", {"chains", SINEW_LIST});
    for (int i = 11; i >= 0; i--) {
        scene_append(s, (sinew_value)SINEW_NUMBER(i), "colliders.%d.sphere.radius", i);
    }
    assert_near(scene_number(s, "spring_chain", "colliders"), 12, 0);
    assert_near(scene_number(s, "spring_chain", "colliders.10.sphere.radius"), 10, 0);
    assert_near(scene_number(s, "spring_chain", "colliders.2.sphere.radius"), 2, 0);
}

static void a_list_of_numbers_may_come_as_a_vector(void **state)
{
    scene *s = *state;
    scene_add(s, "twist_disperser", TEXT("root_bone", "Tail0"), TEXT("end_bone", "Tail3"),
              TEXT("disperse_mode", "custom"), VECTOR("twist_amounts", 0.25, 0.5, 1));
    scene_set(s, "twist_disperser", NUMBER("twist_amounts.0", 0.125),
              BOOL("mutable_bone_axes", false));
    scene_step(s, 1);
    assert_near(scene_number(s, "twist_disperser", "twist_amounts.0"), 0.125, 0);
    assert_near(scene_number(s, "twist_disperser", "twist_amounts.1"), 0.5, 0);
    assert_refused(s, scene_try_set(s, "twist_disperser", NUMBER("twist_amounts.3", 1)),
                   "twist_amounts.3: lies beyond the list");
}

static void a_preset_gives_defaults_that_settings_override(void **state)
{
    scene *s = *state;
    scene_add(s, "spring_chain", TEXT("chains.0.root_bone", "Tail0"),
              TEXT("chains.0.end_bone", "Tail4"), NUMBER("chains.0.drag", 0.75),
              TEXT("chains.0.preset", "tail"));
    assert_near(scene_number(s, "spring_chain", "chains.0.stiffness"), 0.8, 1e-7);
    assert_near(scene_number(s, "spring_chain", "chains.0.drag"), 0.75, 0);
    sinew_value preset;
    assert_ok(s, sinew_character_get(s->world, s->id, "spring_chain", "chains.0.preset", &preset,
                                     &s->error));
    assert_string_equal(preset.text, "tail");
}

static void a_struct_of_another_release_is_read_as_far_as_it_goes(void **state)
{
    scene *s = *state;
    s->profile.size = offsetof(sinew_profile_def, presets);
    s->profile.preset_count = 99;
    assert_ok(s, scene_try_start(s));

    struct {
        sinew_spawn_def known;
        size_t newer;
    } spawn = {{sizeof spawn, 7, "profile"}, 1};
    sinew_command command = {SINEW_COMMAND_SPAWN, .spawn = &spawn.known};
    assert_refused(s, sinew_world_apply(s->world, &command, &s->error), "newer than this library");
    spawn.newer = 0;
    assert_ok(s, sinew_world_apply(s->world, &command, &s->error));
    assert_refused(s, sinew_world_apply(s->world, &command, &s->error),
                   "there is already a character 7");
    assert_int_equal(sinew_world_unused_id(s->world), 8);
}

static void characters_outlive_their_definitions(void **state)
{
    scene *s = *state;
    scene_add(s, "look_at", TEXT("bone", "Head"), VECTOR("target", 2, 1.6, 0));
    scene_step(s, 1);
    assert_ok(s, sinew_world_apply(s->world,
                                   &(sinew_command){SINEW_COMMAND_DROP_PROFILE, .drop = "profile"},
                                   &s->error));
    assert_ok(s, sinew_world_apply(s->world,
                                   &(sinew_command){SINEW_COMMAND_DROP_RIG, .drop = mannequin.name},
                                   &s->error));
    scene_step(s, 1);
    assert_near(scene_angle(s, "Head"), 90, 1e-3);
    sinew_character_id other;
    assert_refused(s, sinew_world_spawn(s->world, "profile", &other, &s->error),
                   "no profile \"profile\"");
}

static void unnamed_modifiers_of_one_type_are_numbered(void **state)
{
    scene *s = *state;
    scene_add(s, "breathing", NUMBER("breath_rate", 1))->name = NULL;
    scene_add(s, "breathing", NUMBER("breath_rate", 3))->name = NULL;
    scene_add(s, "breathing", NUMBER("breath_rate", 2))->name = "breathing_2";
    sinew_modifier_def more = {sizeof more, NULL, "breathing", SETTINGS(NUMBER("breath_rate", 4))};
    scene_send(s, INSERT, .insert = {&more, -1});
    scene_step(s, 1);
    const char *const names[] = {"breathing", "breathing_2", "breathing_3", "breathing_4"};
    for (size_t i = 0; i < COUNT(names); i++) {
        assert_near(scene_number(s, names[i], "breath_rate"), i + 1, 0);
    }
}

static void another_engines_name_for_a_setting_leads_to_ours(void **state)
{
    scene *s = *state;
    scene_add(s, "spring_chain", TEXT("chains.0.root_bone", "Tail0"),
              TEXT("chains.0.end_bone", "Tail4"));
    scene_add(s, "spring_tree", TEXT("root", "Hair0"));
    scene_add(s, "wiggle_rotation", TEXT("bone", "Ear"));
    assert_refused(s, scene_try_set(s, "spring_chain", NUMBER("chains.0.damping", 1)),
                   "the nearest is \"drag\"");
    assert_refused(s, scene_try_set(s, "spring_chain", NUMBER("damping", 1)),
                   "the nearest is \"drag\", in an item of \"chains\"");
    assert_refused(s, scene_try_set(s, "spring_tree", NUMBER("damping", 1)),
                   "the nearest is \"drag\"");
    assert_refused(s, scene_try_set(s, "wiggle_rotation", NUMBER("properties.damping", 1)),
                   "the nearest is \"angular_damp\"");
}

static void retired_settings_are_taken_and_thrown_away(void **state)
{
    scene *s = *state;
    scene_add(s, "dynamic_bone", TEXT("bone", "Prop"), TEXT("target", "LeftHand"),
              TEXT("update_mode", "preserve_overlay"));
    scene_declare(s, (sinew_setting)BOOL("blends", true));
    scene_bind(s, "apply_blending", "blends");
    scene_add(s, "look_at", TEXT("bone", "Head"), VECTOR("origin_external.scale", 2, 2, 2));
    scene_add(s, "full_body_ik", VECTOR("left_foot.target_transform.scale", 2, 2, 2));
    scene_add(s, "copy_constraint", TEXT("constraints.0.apply_bone", "Ear"),
              VECTOR("constraints.0.reference_node.scale", 2, 2, 2));
    scene_add(s, "aim_constraint", TEXT("constraints.0.apply_bone", "Ear"),
              TEXT("constraints.1.apply_bone", "Tail0"));
    scene_declare(s, (sinew_setting)ROTATION("turn", 0, 1, 0, 0));
    scene_bind(s, "constraints.0.reference_node.rotation", "turn");
    scene_bind(s, "constraints.1.reference_node.rotation", "turn");
    scene_set(s, "dynamic_bone", BOOL("apply_blending", false));
    scene_step(s, 1);
    assert_vector(scene_origin(s, "Prop"), 0.75, 1.45, 0, 1e-6);

    sinew_value value;
    assert_refused(
        s, sinew_character_get(s->world, s->id, "dynamic_bone", "update_mode", &value, &s->error),
        "was removed");
    assert_refused(s, scene_try_set(s, "look_at", VECTOR("scale", 2, 2, 2)), "no setting");
    assert_refused(s, scene_try_set(s, "look_at", BOOL("apply_blending", true)), "no setting");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(children_may_come_before_their_parents),
        SCENE_TEST(a_role_finds_its_bone_unless_a_bone_has_that_name),
        cmocka_unit_test(the_humanoid_roles_form_one_tree),
        SCENE_TEST(a_bad_rig_is_refused_by_name),
        SCENE_TEST(the_longest_chain_that_a_rig_may_hold_swings),
        cmocka_unit_test(a_bad_setting_is_refused_by_its_path),
        SCENE_TEST(a_bad_binding_is_refused_by_its_path),
        SCENE_TEST(two_modifiers_may_not_share_a_name),
        SCENE_TEST(list_items_keep_their_numbers_past_nine),
        SCENE_TEST(a_list_of_numbers_may_come_as_a_vector),
        SCENE_TEST(a_preset_gives_defaults_that_settings_override),
        SCENE_TEST(a_struct_of_another_release_is_read_as_far_as_it_goes),
        SCENE_TEST(characters_outlive_their_definitions),
        SCENE_TEST(unnamed_modifiers_of_one_type_are_numbered),
        SCENE_TEST(another_engines_name_for_a_setting_leads_to_ours),
        SCENE_TEST(retired_settings_are_taken_and_thrown_away),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
