/* Costs, and the limits that refuse commands for them. */

#include "random_scene.h"
#include "sample_clips.h"

#include <string.h>

#define limit(s, ...)                                                                              \
    assert_ok((s),                                                                                 \
              sinew_world_set_limits(                                                              \
                  scene_world(s), &(sinew_world_limits){sizeof(sinew_world_limits), __VA_ARGS__},  \
                  &(s)->error))

/* The command is refused for that limit, and changes neither the world nor its cost. */
#define assert_over(s, command, name)                                                              \
    do {                                                                                           \
        uint64_t hash_was = sinew_world_hash((s)->world);                                          \
        double cost_was = sinew_world_cost((s)->world);                                            \
        assert_int_equal((command), SINEW_LIMIT);                                                  \
        assert_string_equal(strrchr((s)->error.message, '('), "(" name ")");                       \
        assert_true(sinew_world_hash((s)->world) == hash_was &&                                    \
                    sinew_world_cost((s)->world) == cost_was);                                     \
    } while (0)

static const sinew_setting iterations = NUMBER("max_iterations", 100);
static const sinew_modifier_def breathing = {sizeof breathing, .type = "breathing"};

static void add_ik(scene *s)
{
    scene_add(s, "ccd_ik", TEXT("root_bone", "Tail0"), TEXT("end_bone", "Tail4"),
              VECTOR("target", 1, 1, 1));
}

static void add_springs(scene *s)
{
    scene_add(s, "spring_chain", TEXT("chains.0.root_bone", "Tail0"),
              TEXT("chains.0.end_bone", "Tail4"), NUMBER("colliders.0.sphere.radius", 0.1),
              NUMBER("colliders.1.sphere.radius", 0.1));
}

/* Starts the scene, and returns what its character costs. */
static double cost_after_a_tick(scene *s)
{
    scene_step(s, 1);
    return sinew_character_cost(s->world, s->id);
}

static sinew_status try_spawn(scene *s)
{
    return sinew_world_spawn(s->world, s->profile.name, &(sinew_character_id){0}, &s->error);
}

static sinew_status try_profile(scene *s)
{
    return sinew_world_put_profile(s->world, &s->profile, &s->error);
}

static sinew_status try_property_set(scene *s, const sinew_setting *settings, size_t count)
{
    sinew_property_set_def set = {sizeof set, "solver", "ccd_ik", settings, count};
    sinew_command command = {SINEW_COMMAND_PUT_PROPERTY_SET, .put_property_set = &set};
    return sinew_world_apply(scene_world(s), &command, &s->error);
}

static void a_limit_must_be_a_number_of_zero_or_more(void **state)
{
    scene *s = *state;
    sinew_world_limits limits = {sizeof limits, .rig_bones = 1, .world_cost = (double)NAN};
    assert_refused(s, sinew_world_set_limits(scene_world(s), &limits, &s->error), "world_cost");
    assert_ok(s, scene_try_start(s));
}

static void each_count_passes_at_its_limit_and_not_over_it(void **state)
{
    scene *s = *state;
    static const sinew_hitbox_def hitboxes[] = {{sizeof *hitboxes, NULL, "Head"},
                                                {sizeof *hitboxes, NULL, "Hips"}};
    s->profile.hitboxes = hitboxes;
    s->profile.hitbox_count = 2;
    add_springs(s);
    add_ik(s);
    limit(s, MANNEQUIN_BONES, 2, 2, 2);
    assert_ok(s, scene_try_start(s));
    assert_over(s, scene_try_send(s, INSERT, .insert = {&breathing, -1}), "stack_modifiers");
    assert_over(s, scene_try_set(s, "spring_chain", NUMBER("colliders.2.sphere.radius", 1)),
                "stack_colliders");

    limit(s, .rig_bones = MANNEQUIN_BONES - 1);
    assert_over(s, sinew_world_put_rig(s->world, &s->rig, &s->error), "rig_bones");
    assert_string_equal(s->error.message, "36 bones is over the limit of 35 (rig_bones)");
    assert_over(s, try_spawn(s), "rig_bones");
    limit(s, .stack_modifiers = 1);
    assert_over(s, try_profile(s), "stack_modifiers");
    limit(s, .stack_hitboxes = 1);
    assert_over(s, try_profile(s), "stack_hitboxes");
}

static void a_full_world_refuses_a_spawn_until_someone_leaves(void **state)
{
    scene *s = *state;
    add_ik(s);
    limit(s, .world_cost = 2.5 * cost_after_a_tick(s));
    assert_ok(s, try_spawn(s));
    assert_over(s, try_spawn(s), "world_cost");
    assert_ok(s, try_profile(s));
    assert_ok(s, sinew_world_despawn(s->world, s->id, &s->error));
    assert_true(sinew_character_cost(s->world, s->id) == 0);
    assert_ok(s, try_spawn(s));
}

static void what_raises_no_cost_passes_in_a_world_that_is_over(void **state)
{
    scene *s = *state;
    add_ik(s);
    add_springs(s);
    double cost = cost_after_a_tick(s);
    limit(s, 1, 1, 1, 1, 0.001, 0.001);
    scene_set(s, "ccd_ik", NUMBER("influence", 0.5), NUMBER("max_iterations", 2));
    scene_set(s, "spring_chain", BOOL("mutable_bone_axes", false));
    scene_send(s, HIT, .hit = {{1, 0, 0}, 10});
    scene_send(s, SWAP, .swap = {s->profile.name});
    scene_send(s, REMOVE, .remove = {"ccd_ik"});
    assert_true(cost_after_a_tick(s) < cost);
}

static void a_cross_fade_costs_both_stacks_until_it_ends(void **state)
{
    scene *s = *state;
    add_ik(s);
    scene_append(s, iterations.value, "max_iterations");
    double cost = cost_after_a_tick(s);
    limit(s, .tick_cost = 1.5 * cost);
    assert_over(s, scene_try_send(s, SWAP, .swap = {s->profile.name, 0.1}), "tick_cost");
    limit(s, .tick_cost = 2.5 * cost);
    scene_send(s, SWAP, .swap = {s->profile.name, 0.1});
    assert_true(cost_after_a_tick(s) > 1.9 * cost);
    scene_step(s, 6);
    assert_true(cost_after_a_tick(s) == cost);
}

static void every_way_to_more_iterations_is_refused(void **state)
{
    scene *s = *state;
    assert_ok(s, try_property_set(s, NULL, 0));
    scene_declare(s, (sinew_setting)NUMBER("count", 1));
    add_ik(s);
    scene_append(s, (sinew_value)SINEW_TEXT("solver"), "property_set");
    limit(s, .tick_cost = 3 * cost_after_a_tick(s));
    scene_set(s, "ccd_ik", NUMBER("max_iterations", 6));
    scene_set(s, "ccd_ik", {"max_iterations", SINEW_NONE});

    sinew_event set = {SINEW_EVENT(SET), .set = {"ccd_ik", &iterations, 1}};
    assert_over(s, scene_try_event(s, &set), "tick_cost");
    assert_over(s, scene_try_set(s, "ccd_ik", iterations, TEXT("target_bone", "Head")),
                "tick_cost");
    assert_over(s, scene_try_send(s, BIND, .bind = {"ccd_ik", "max_iterations", "count"}),
                "tick_cost");
    assert_over(s, scene_try_send(s, TWEEN, .tween = {"ccd_ik", "max_iterations", .to = 100}),
                "tick_cost");
    assert_over(s, try_property_set(s, &iterations, 1), "tick_cost");
    s->profile.states = &(sinew_state_def){sizeof(sinew_state_def), "eager", &set, 1};
    s->profile.state_count = 1;
    assert_over(s, try_profile(s), "tick_cost");
    assert_non_null(strstr(s->error.field, "states.eager.enter"));
}

static void iterations_that_were_set_outlive_an_edit_and_so_does_their_cost(void **state)
{
    scene *s = *state;
    add_ik(s);
    double cheap = cost_after_a_tick(s);
    scene_set(s, "ccd_ik", iterations);
    scene_set(s, "ccd_ik", TEXT("target_bone", "Head"));
    double dear = sinew_character_cost(s->world, s->id);
    assert_true(dear > 10 * cheap && cost_after_a_tick(s) == dear);
}

static void warming_up_costs_the_ticks_that_a_restart_would_run(void **state)
{
    scene *s = *state;
    add_springs(s);
    limit(s, .tick_cost = 10 * cost_after_a_tick(s));
    assert_over(s, scene_try_set(s, "spring_chain", NUMBER("warm_up", 5)), "tick_cost");
}

static void a_deep_bone_costs_more_to_reach_and_to_track(void **state)
{
    scene *s = *state;
    for (char name[] = "A", parent[] = "@"; name[0] <= 'Z'; parent[0] = name[0]++) {
        scene_add_bone(s, name, name[0] == 'A' ? "Head" : parent, (sinew_vec3){0, 0.1f, 0});
    }
    scene_declare(s, (sinew_setting){"gaze", SINEW_NONE});
    scene_add(s, "look_at", TEXT("bone", "Head"));
    double cost = cost_after_a_tick(s);
    limit(s, .tick_cost = cost + 0.1);
    assert_over(s, scene_try_set(s, "look_at", TEXT("bone", "Z")), "tick_cost");
    assert_over(s, scene_try_send(s, TRACK, .track = {"gaze", s->id, "Z"}), "tick_cost");
    scene_send(s, TRACK, .track = {"gaze", s->id, "Hips"});
}

static void a_property_set_counts_for_all_its_users(void **state)
{
    scene *s = *state;
    assert_ok(s, try_property_set(s, NULL, 0));
    add_ik(s);
    scene_append(s, (sinew_value)SINEW_TEXT("solver"), "property_set");
    double cheap = cost_after_a_tick(s);
    assert_ok(s, try_property_set(s, &iterations, 1));
    double dear = sinew_world_cost(s->world);
    assert_true(dear > 10 * cheap);
    assert_ok(s, try_property_set(s, NULL, 0));
    assert_ok(s, try_spawn(s));
    limit(s, .world_cost = 1.5 * dear);
    assert_over(s, try_property_set(s, &iterations, 1), "world_cost");
}

static void the_frames_of_a_batch_share_what_the_world_has_left(void **state)
{
    scene *s = *state;
    add_ik(s);
    double cheap = cost_after_a_tick(s);
    assert_ok(s, try_spawn(s));
    sinew_event set = {SINEW_EVENT(SET), .set = {"ccd_ik", SETTINGS(NUMBER("max_iterations", 12))}};
    sinew_frame frames[] = {{sizeof *frames, 1, .time = 1, .events = &set, .event_count = 1},
                            {sizeof *frames, 2, .time = 1, .events = &set, .event_count = 1}};
    limit(s, .world_cost = 3.5 * cheap);
    assert_over(s, sinew_world_step(s->world, frames, 2, &s->error), "world_cost");
    assert_ok(s, sinew_world_step(s->world, frames, 1, &s->error));
}

static void a_command_that_compiles_too_much_is_refused_and_the_next_starts_afresh(void **state)
{
    scene *s = *state;
    add_springs(s);
    scene_step(s, 1);
    static const sinew_setting rigid = BOOL("mutable_bone_axes", false);
    sinew_event sets[60];
    for (size_t i = 0; i < COUNT(sets); i++) {
        sets[i] = (sinew_event){SINEW_EVENT(SET), .set = {"spring_chain", &rigid, 1}};
    }
    limit(s, .command_cost = 100);
    assert_over(s, sinew_world_send_events(s->world, s->id, sets, COUNT(sets), &s->error),
                "command_cost");
    s->profile.states = &(sinew_state_def){sizeof(sinew_state_def), "busy", sets, COUNT(sets)};
    s->profile.state_count = 1;
    assert_over(s, try_profile(s), "command_cost");
    for (size_t i = 0; i < COUNT(sets); i++) {
        assert_ok(s, scene_try_event(s, sets));
        scene_step(s, 1);
    }
}

static void many_small_commands_cannot_pile_work_on_one_tick(void **state)
{
    scene *s = *state;
    scene_add(s, "hit_reaction", NUMBER("parents", 64));
    limit(s, .command_cost = 100);
    sinew_event hit = {SINEW_EVENT(HIT), .hit = {{1, 0, 0}, 10}};
    int taken = 0;
    while (scene_try_event(s, &hit) == SINEW_OK) {
        taken++;
    }
    assert_in_range(taken, 5, 100);
    assert_over(s, scene_try_event(s, &hit), "command_cost");
    scene_step(s, 1);
    assert_ok(s, scene_try_event(s, &hit));
}

static void no_limit_keeps_a_shot_from_dealing_its_hit(void **state)
{
    scene *s = *state;
    s->profile.hitboxes = &(sinew_hitbox_def){sizeof(sinew_hitbox_def), NULL, "Head", .radius = 1};
    s->profile.hitbox_count = 1;
    scene_add(s, "hit_reaction", NUMBER("parents", 1));
    scene_step(s, 1);
    limit(s, 1, 1, 1, 1, 0.001, 0.001, 0.001);
    sinew_query shot = {sizeof shot, .origin = {0, 1.6, 5}, .direction = {0, 0, -1}, .strength = 9};
    sinew_batch batch = {sizeof batch, .shots = &shot, .shot_count = 1};
    assert_ok(s, sinew_world_apply(s->world, &(sinew_command){SINEW_COMMAND_STEP, .step = &batch},
                                   &s->error));
    size_t count;
    sinew_world_hits(s->world, &count);
    assert_int_equal(count, 1);
    scene_step(s, 1);
}

/* A copy counts each character afresh, and so shows any drift. */
static void costs_never_drift_nor_pass_a_limit_nor_depend_on_the_kernels(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 150; seed++) {
        random_scene c = {seed, seed % 2, scene_create()};
        scene *s = c.s, *copy = scene_create();
        copy->world_def.simd = "scalar";
        random_scene_rig(&c);
        size_t count;
        const sinew_modifier_type *const *types = sinew_world_types(scene_world(s), &count);
        while (s->profile.modifier_count < 3) {
            random_scene_modifier(&c, types[1 + random_scene_below(&c, count - 1)]);
        }
        double most = 1.2 * cost_after_a_tick(s);
        assert_ok(s, sinew_world_put_rig(scene_world(copy), &s->rig, &s->error));
        assert_ok(s, put_sample_clips(copy->world, &s->error));
        assert_ok(s, sinew_world_put_profile(copy->world, &s->profile, &s->error));
        assert_ok(s, sinew_world_spawn(copy->world, s->profile.name, &copy->id, &s->error));
        assert_true(1.2 * sinew_world_cost(copy->world) == most);
        limit(s, .tick_cost = most);
        for (int i = 0; i < 60; i++) {
            random_scene_event(&c);
            scene_step(s, random_scene_below(&c, 3) == 0);
            assert_ok(s, sinew_world_copy(copy->world, s->world, &s->error));
            assert_true(sinew_world_cost(s->world) == sinew_world_cost(copy->world));
            assert_true(sinew_world_cost(s->world) <= most);
        }
        assert_ok(s, sinew_world_despawn(s->world, s->id, &s->error));
        assert_true(sinew_world_cost(s->world) == 0);
        scene_destroy(copy);
        scene_destroy(s);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(a_limit_must_be_a_number_of_zero_or_more),
        SCENE_TEST(each_count_passes_at_its_limit_and_not_over_it),
        SCENE_TEST(a_full_world_refuses_a_spawn_until_someone_leaves),
        SCENE_TEST(what_raises_no_cost_passes_in_a_world_that_is_over),
        SCENE_TEST(a_cross_fade_costs_both_stacks_until_it_ends),
        SCENE_TEST(every_way_to_more_iterations_is_refused),
        SCENE_TEST(iterations_that_were_set_outlive_an_edit_and_so_does_their_cost),
        SCENE_TEST(warming_up_costs_the_ticks_that_a_restart_would_run),
        SCENE_TEST(a_deep_bone_costs_more_to_reach_and_to_track),
        SCENE_TEST(a_property_set_counts_for_all_its_users),
        SCENE_TEST(the_frames_of_a_batch_share_what_the_world_has_left),
        SCENE_TEST(a_command_that_compiles_too_much_is_refused_and_the_next_starts_afresh),
        SCENE_TEST(many_small_commands_cannot_pile_work_on_one_tick),
        SCENE_TEST(no_limit_keeps_a_shot_from_dealing_its_hit),
        cmocka_unit_test(costs_never_drift_nor_pass_a_limit_nor_depend_on_the_kernels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
