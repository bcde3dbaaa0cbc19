/* A type from outside the core, the example plugin's, gets from its tables all that ours do. */

#include "scene.h"

static void register_recoil(scene *s)
{
    s->world_def.types = sinew_plugin_types();
    s->world_def.type_count = 1;
}

static void add_recoil(scene *s)
{
    register_recoil(s);
    scene_add(s, "recoil", TEXT("bone", "Prop"));
}

static void fire(scene *s)
{
    scene_send(s, PLAY, .play = {"recoil"});
}

/* With the default recovery_speed, a kick peaks on its third tick. */
static double next_kick(scene *s)
{
    scene_step(s, 120);
    fire(s);
    scene_step(s, 3);
    return 0.3 - (double)scene_origin(s, "Prop").z;
}

static void a_shot_peaks_at_its_kick_and_comes_to_rest(void **state)
{
    scene *s = *state;
    add_recoil(s);
    assert_near(next_kick(s), 0.05, 1e-6);
    assert_vector(scene_pointing(s, "Prop", sinew_axis(2)), 0, sin(RADIANS(10)), cos(RADIANS(10)),
                  1e-5);
    fire(s);
    scene_step(s, 1);
    assert_near(scene_number(s, "recoil", "shots"), 2, 0);
    scene_step(s, 120);
    assert_near(scene_number(s, "recoil", "shots"), 0, 0);
    assert_near(scene_angle(s, "Prop"), 0, 0);
}

static void an_impulse_pushes_it_and_its_gizmo_shows_how_far(void **state)
{
    scene *s = *state;
    add_recoil(s);
    s->root.rotation = turn_about(0, 1, 0, 90);
    scene_send(s, IMPULSE, .impulse = {"recoil", .force = {0, 0, 2}});
    scene_step(s, 3);
    sinew_gizmo gizmos[SCENE_ITEMS];
    assert_int_equal(scene_gizmos(s, "recoil", "chain", gizmos), 1);
    assert_near(gizmos[0].to.z - gizmos[0].from.z, 2 / (20 * exp(1)), 1e-6);
}

static void its_table_checks_its_settings(void **state)
{
    scene *s = *state;
    add_recoil(s);
    assert_refused(s, scene_try_set(s, "recoil", NUMBER("kick", 7)), "kick: must be from 0 to 1");
    assert_refused(s, scene_try_set(s, "recoil", NUMBER("kik", 0)), "\"kick\"");
    assert_refused(s, scene_try_set(s, "recoil", TEXT("bone", "Porp")), "Porp");
    assert_near(next_kick(s), 0.05, 1e-6);
}

static void its_live_settings_follow_bindings_and_tweens(void **state)
{
    scene *s = *state;
    add_recoil(s);
    scene_declare(s, (sinew_setting)NUMBER("calibre", 0.2));
    scene_bind(s, "kick", "calibre");
    assert_near(next_kick(s), 0.2, 1e-6);

    scene_send(s, TWEEN, .tween = {"recoil", "recovery_speed", .to = 10, .duration = 1});
    scene_step(s, 30);
    assert_near(scene_number(s, "recoil", "recovery_speed"), 15, 1e-5);
    assert_near(next_kick(s), 0.2 * 0.5 * exp(0.5), 1e-6);
}

static void the_stack_applies_its_influence(void **state)
{
    scene *s = *state;
    add_recoil(s);
    scene_set(s, "recoil", NUMBER("influence", 0.5));
    assert_near(next_kick(s), 0.025, 1e-6);
}

static void its_state_is_hashed_and_copied(void **state)
{
    scene *s = *state, *copy = scene_create();
    add_recoil(s);
    add_recoil(copy);
    fire(s);
    scene_step(s, 2);
    scene_step(copy, 2);
    assert_true(sinew_world_hash(s->world) != sinew_world_hash(copy->world));

    assert_ok(s, sinew_world_copy(copy->world, s->world, &s->error));
    scene_step(s, 1);
    scene_step(copy, 1);
    assert_true(sinew_world_hash(s->world) == sinew_world_hash(copy->world));
    assert_near(scene_origin(copy, "Prop").z, 0.25, 1e-6);
    scene_destroy(copy);
}

static void assert_type_refused(scene *s, sinew_modifier_type type, const char *refusal)
{
    const sinew_modifier_type *types[] = {sinew_plugin_types()[0], &type};
    sinew_world_def def = {sizeof def, .types = types, .type_count = COUNT(types)};
    assert_refused(s, sinew_world_create(&def, &s->world, &s->error), refusal);
    assert_null(s->world);
}

static sinew_modifier_type renamed(const char *name)
{
    sinew_modifier_type type = *sinew_plugin_types()[0];
    type.name = name;
    return type;
}

static void a_taken_name_or_another_version_is_refused(void **state)
{
    scene *s = *state;
    assert_type_refused(s, renamed("recoil"), "two modifier types are named \"recoil\"");
    sinew_modifier_type newer = renamed("newer");
    newer.version++;
    assert_type_refused(s, newer, "was built for version");
}

static void a_bad_table_is_refused_by_name(void **state)
{
    scene *s = *state;
    const struct {
        sinew_row rows[2];
        const char *refusal;
    } tables[] = {
        {{{"far", SINEW_ROW_NUMBER, .offset = 1000}}, "types.bad.far: the row lies outside"},
        {{{"bone", SINEW_ROW_BONE, .live = true}}, "types.bad.bone: the row is of a kind that"},
        {{{"size", SINEW_ROW_NUMBER, .min = 2, .max = 1}}, "types.bad.size: the row has its min"},
        {{{"mode", SINEW_ROW_CHOICE}}, "types.bad.mode: the row needs choices"},
        {{{"influence", SINEW_ROW_NUMBER}}, "types.bad.influence: the row cannot have this name"},
    };
    sinew_modifier_type bad = renamed("bad");
    for (size_t i = 0; i < COUNT(tables); i++) {
        bad.rows = tables[i].rows;
        assert_type_refused(s, bad, tables[i].refusal);
    }
    bad = renamed("bad");
    bad.state_size = sizeof(sinew_vec3);
    assert_type_refused(s, bad, "types.bad.velocity: lies outside state_size");
    bad.step = NULL;
    assert_type_refused(s, bad, "types.bad.step: is required");
}

static sinew_build_cost claimed;

static sinew_status build_and_claim(sinew_build *build)
{
    sinew_status status = sinew_plugin_types()[0]->build(build);
    build->cost = claimed;
    return status;
}

/* Starts a scene whose one modifier claims that cost. */
static sinew_status try_claim(scene *s, sinew_build_cost cost)
{
    static sinew_modifier_type type;
    static const sinew_modifier_type *types[] = {&type};
    type = renamed("claimant");
    type.build = build_and_claim;
    claimed = cost;
    s->world_def.types = types;
    s->world_def.type_count = 1;
    scene_add(s, "claimant", TEXT("bone", "Prop"), NUMBER("kick", 0.25));
    return scene_try_start(s);
}

static double cost_of_claim(sinew_build_cost cost)
{
    scene *s = scene_create();
    assert_ok(s, try_claim(s, cost));
    double microseconds = sinew_world_cost(s->world);
    scene_destroy(s);
    return microseconds;
}

static void the_cost_that_it_claims_counts_within_reason(void **state)
{
    double bare = cost_of_claim((sinew_build_cost){0});
    assert_near(cost_of_claim((sinew_build_cost){.tick = 7}), bare + 7, 1e-6);
    assert_near(cost_of_claim((sinew_build_cost){.effort = "kick", .per_effort = 8}), bare + 2,
                1e-6);
    assert_near(cost_of_claim((sinew_build_cost){.tick = -7}), bare, 1e-6);
    assert_near(cost_of_claim((sinew_build_cost){.tick = (double)NAN}), bare, 1e-6);
    assert_near(cost_of_claim((sinew_build_cost){.tick = HUGE_VAL}), bare + 1e7, 1e-6);
    scene *s = *state;
    assert_refused(s, try_claim(s, (sinew_build_cost){.effort = "bone"}), "bone");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(a_shot_peaks_at_its_kick_and_comes_to_rest),
        SCENE_TEST(an_impulse_pushes_it_and_its_gizmo_shows_how_far),
        SCENE_TEST(its_table_checks_its_settings),
        SCENE_TEST(its_live_settings_follow_bindings_and_tweens),
        SCENE_TEST(the_stack_applies_its_influence),
        SCENE_TEST(its_state_is_hashed_and_copied),
        SCENE_TEST(a_taken_name_or_another_version_is_refused),
        SCENE_TEST(a_bad_table_is_refused_by_name),
        SCENE_TEST(the_cost_that_it_claims_counts_within_reason),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
