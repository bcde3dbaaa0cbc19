#include "scratch.h"

/* a > b > c > d, a metre apart, with a branch b > side; and a doubled, turned node "ball". */
#define NODES                                                                                      \
    "'nodes': [{'name': 'a', 'children': [1]},"                                                    \
    " {'name': 'b', 'children': [2, 4], 'translation': [0, -1, 0]},"                               \
    " {'name': 'c', 'children': [3], 'translation': [0, -1, 0]},"                                  \
    " {'name': 'd', 'translation': [0, -1, 0]}, {'name': 'side', 'translation': [1, 0, 0]},"       \
    " {'name': 'ball', 'scale': [2, 2, 2], 'rotation': [0, 1, 0, 0]}]"
#define SPRINGS(json) "{" NODES ", 'extensions': {'VRMC_springBone': {" json "}}}"
#define OLD(json) "{" NODES ", 'extensions': {'VRM': {" json "}}}"

static const char *settings_of(scratch *s, size_t index)
{
    const sinew_modifier_def *def = &s->asset->profile->stack[index];
    assert_true(index < s->asset->profile->modifier_count);
    return listed(def->settings, def->setting_count);
}

/* Loads springs, which a world must then take. */
static void load_springs(scratch *s, const char *text)
{
    load_text(s, text);
    sinew_world_destroy(world_of(s));
}

static const char *player_of(scratch *s, const char *role)
{
    return sinew_rig_bone_name(s->asset->rig, bone_named(s, role));
}

static void a_spring_ends_at_its_last_listed_node(void **state)
{
    scratch *s = *state;
    load_springs(s, SPRINGS("'springs': [{'joints': []}, {}, {'center': 5, 'joints': [{'node': 0},"
                            " {'node': 1}, {'node': -1}, {'node': 2, 'stiffness': 9}]}]"));
    assert_string_equal(settings_of(s, 0),
                        "chains.0.root_bone=a chains.0.end_bone=c chains.0.center_from=bone "
                        "chains.0.center_bone=ball chains.0.stiffness_toward=rest "
                        "chains.0.radius=0 chains.0.drag=0.5");
    assert_int_equal(sinew_rig_bone_count(s->asset->rig), 4);
    assert_string_equal(s->warnings, "");
}

static void joints_that_differ_get_their_own_settings(void **state)
{
    scratch *s = *state;
    load_text(s,
              SPRINGS("'springs': [{'joints': [{'node': 0, 'gravityPower': 2, 'gravityDir': "
                      "[3, 0, 0]}, {'node': 1, 'extensions': {'VRMC_springBone_limit': {'limit': "
                      "{'spherical': {'pitch': 0.5235988, 'yaw': 3}}}}}, {'node': 2}]}]"));
    assert_holds(settings_of(s, 0),
                 "individual_config=true chains.0.joints.0.radius=0 "
                 "chains.0.joints.0.drag=0.5 chains.0.joints.0.gravity=6 "
                 "chains.0.joints.0.gravity_direction=(1,0,0) chains.0.joints.1");
    assert_holds(printed(s), "'limit': {'shape': 'spherical', 'pitch': 30, 'yaw': 90}");
}

static void a_gap_splits_a_spring_and_ancestors_come_first(void **state)
{
    scratch *s = *state;
    load_springs(s, SPRINGS("'springs': [{'joints': [{'node': 2}, {'node': 3}]},"
                            " {'joints': [{'node': 0}, {'node': 4}]}]"));
    assert_holds(settings_of(s, 0),
                 "chains.0.root_bone=a chains.0.end_bone=a chains.0.extend_end_bone=true "
                 "chains.0.end_bone_direction=custom chains.0.end_bone_vector=(0.7071,-0.7071,0) "
                 "chains.0.end_bone_length=1.414");
    assert_holds(settings_of(s, 0), "chains.1.root_bone=c chains.1.end_bone=d");
}

static void one_spring_may_start_at_the_tail_of_another(void **state)
{
    scratch *s = *state;
    load_springs(s, SPRINGS("'springs': [{'joints': [{'node': 0}, {'node': 1}]},"
                            " {'joints': [{'node': 1}, {'node': 2}]}]"));
    assert_holds(settings_of(s, 0), "chains.0.root_bone=a chains.0.end_bone=b");
    assert_holds(settings_of(s, 0), "chains.1.root_bone=b chains.1.end_bone=c");
}

static void colliders_take_on_their_nodes_scale_but_radii_do_not(void **state)
{
    scratch *s = *state;
    load_springs(s, SPRINGS("'colliders': [{'node': -1}, {'node': 5, 'shape': {'capsule': "
                            "{'offset': [1, 0, 0], 'tail': [1, 0, 2], 'radius': 0.5}}},"
                            "{'node': 5, 'shape': {'sphere': {}}, 'extensions': {"
                            " 'VRMC_springBone_extended_collider': {'shape': {'plane': {}}}}},"
                            "{'node': 0, 'extensions': {'VRMC_springBone_extended_collider': "
                            " {'shape': {'sphere': {'radius': 3, 'inside': true}}}}}],"
                            "'colliderGroups': [{'colliders': [2, 0]}, {'colliders': [1, 2]}],"
                            "'springs': [{'colliderGroups': [0, 1, 7], 'joints': [{'node': 0}, "
                            "{'node': 1}]}]"));
    const char *settings = settings_of(s, 0);
    assert_holds(settings, "chains.0.colliders.0=ball_1 chains.0.colliders.1=ball_0 "
                           "chains.0.colliders.2=ball_1 chains.0.radius");
    assert_holds(settings, "colliders.0.position_offset=(2,0,2) "
                           "colliders.0.rotation_offset=(0.7071,0,0,0.7071) "
                           "colliders.0.capsule.radius=0.5 colliders.0.capsule.height=5");
    assert_holds(settings, "colliders.1.rotation_offset=(0.7071,0,0,0.7071) colliders.1.plane={}");
    assert_holds(settings, "colliders.2.sphere.radius=3 colliders.2.sphere.inside=true");
    assert_holds(s->warnings, "colliderGroups.2: is 7, but there are only 2");
}

#define FOUR_TIMES(text) text text text text

static void repeats_of_one_collider_never_crowd_out_another(void **state)
{
    scratch *s = *state;
    load_springs(
        s, SPRINGS(
               "'colliders': [{'node': 5, 'shape': {'sphere': {}}},"
               " {'node': 4, 'shape': {'sphere': {}}}], 'colliderGroups': "
               "[{'colliders': [" FOUR_TIMES(FOUR_TIMES(FOUR_TIMES(
                   "0,0,0,0,0,"))) "1]}],"
                                   "'springs': [{'colliderGroups': [0, 0], 'joints': [{'node': 0}, "
                                   "{'node': 1}]}]"));
    assert_holds(printed(s), "'side_1']");
}

static void version_0_swings_all_below_a_root(void **state)
{
    scratch *s = *state;
    s->options.unit = 2;
    load_springs(s, OLD("'secondaryAnimation': {'boneGroups': [{'bones': []}, {'bones': [1, -1], "
                        "'center': -1, 'stiffiness': 2, 'hitRadius': 0.01, 'colliderGroups': [],"
                        "'gravityDir': {'x': 0, 'y': 0, 'z': 0}}], 'colliderGroups': [{'node': 0, "
                        "'colliders': [{'offset': {'x': 1, 'y': 2, 'z': 3}, 'radius': 1}]}]}"));
    const char *settings = settings_of(s, 0);
    assert_holds(settings, "chains.0.root_bone=b chains.0.end_bone=d chains.0.extend_end_bone=true "
                           "chains.0.end_bone_length=0.14 chains.0.stiffness_toward=rest "
                           "chains.0.colliders=[] chains.0.stiffness=4 "
                           "chains.1.root_bone=side chains.1.end_bone=side");
    assert_holds(settings, "position_offset=(2,4,-6) colliders.0.sphere.radius=2");
    assert_string_equal(s->warnings, "");
}

static void mends_what_is_out_of_range_and_says_so(void **state)
{
    scratch *s = *state;
    load_springs(s,
                 SPRINGS("'springs': [{'joints': [{'node': 0, 'dragForce': 1.5, 'stiffness': -1},"
                         " {'node': 1}, {'node': 5}]}, {'joints': [{'node': 0}, {'node': 1}]}]"));
    assert_holds(settings_of(s, 0), "chains.0.stiffness=0 chains.0.drag=1");
    assert_holds(s->warnings, "springs.0.joints.0.dragForce: 1.5 is out of range, so it becomes 1");
    assert_holds(s->warnings, "springs.0.joints.1: the next joint does not hang below it");
    assert_holds(s->warnings, "springs.1.joints.0: its node is already in a spring");

    load_springs(s, OLD("'secondaryAnimation': {'boneGroups': [{'bones': []}]}"));
    assert_int_equal(s->asset->profile->modifier_count, 0);
}

static void maps_the_thumbs_of_both_versions(void **state)
{
    scratch *s = *state;
    load_text(s, OLD("'humanoid': {'humanBones': [{'bone': 'leftThumbProximal', 'node': 1}, "
                     "{'bone': 'leftThumbIntermediate', 'node': 2}, {'bone': 'jaw', 'node': -1},"
                     "{'bone': 'leftThumbDistal', 'node': 3}, {'bone': 'head', 'node': 3}]}"));
    assert_string_equal(player_of(s, "LeftThumbMetacarpal"), "b");
    assert_string_equal(player_of(s, "LeftThumbProximal"), "c");
    assert_string_equal(player_of(s, "LeftThumbDistal"), "d");
    assert_holds(s->warnings, "humanBones.4: its role or its node is already taken");
    assert_holds(s->warnings, "required humanoid bones were not found: Hips, Spine, Head, Left");

    load_text(s, "{" NODES ", 'extensions': {'VRMC_vrm_animation': {'humanoid': {'humanBones': "
                 "{'leftThumbProximal': {'node': 1}}}}}}");
    assert_string_equal(player_of(s, "LeftThumbProximal"), "b");
}

#define CONSTRAINED(name, json)                                                                    \
    "{'name': '" name "', 'extensions': {'VRMC_node_constraint': {'constraint': {" json "}}}},"

static void constraints_follow_their_sources_and_precede_springs(void **state)
{
    scratch *s = *state;
    /* clang-format off */
    load_springs(s, "{'nodes': ["
        CONSTRAINED("a", "'aim': {'source': 1, 'aimAxis': 'NegativeY', 'weight': 0.5}")
        CONSTRAINED("b", "'roll': {'source': 3, 'rollAxis': 'Z'}")
        CONSTRAINED("c", "'rotation': {'source': 2}")
        "{'name': 'd', 'children': [4]}, {}], 'extensions': {'VRMC_springBone': "
        "{'springs': [{'joints': [{'node': 3}, {'node': 4}]}]}}}");
    /* clang-format on */
    assert_string_equal(
        settings_of(s, 0),
        "constraints.0.bone=b constraints.0.source=d constraints.0.kind=roll "
        "constraints.0.roll_axis=z constraints.1.bone=a constraints.1.source=b "
        "constraints.1.kind=aim constraints.1.aim_axis=-y constraints.1.weight=0.5");
    assert_string_equal(s->asset->profile->stack[1].type, "spring_chain");
    assert_holds(s->warnings, "the constraint on 'c' depends on itself");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_spring_ends_at_its_last_listed_node),
        SCRATCH_TEST(joints_that_differ_get_their_own_settings),
        SCRATCH_TEST(a_gap_splits_a_spring_and_ancestors_come_first),
        SCRATCH_TEST(one_spring_may_start_at_the_tail_of_another),
        SCRATCH_TEST(colliders_take_on_their_nodes_scale_but_radii_do_not),
        SCRATCH_TEST(repeats_of_one_collider_never_crowd_out_another),
        SCRATCH_TEST(version_0_swings_all_below_a_root),
        SCRATCH_TEST(mends_what_is_out_of_range_and_says_so),
        SCRATCH_TEST(maps_the_thumbs_of_both_versions),
        SCRATCH_TEST(constraints_follow_their_sources_and_precede_springs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
