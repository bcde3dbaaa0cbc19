/* A blueprint must load, whatever has been done to its character. */

#include "scene.h"

#include <string.h>

static void apply_to(void *context, const sinew_command *command)
{
    scene *copy = context;
    assert_ok(copy, sinew_world_apply(scene_world(copy), command, &copy->error));
}

static scene *copy_of(scene *s)
{
    scene *copy = scene_create();
    memcpy(copy->input, s->input, sizeof s->input);
    assert_ok(s, sinew_character_blueprint(s->world, s->id, apply_to, copy, &s->error));
    assert_ok(copy, sinew_world_spawn(copy->world, s->profile.name, &copy->id, &copy->error));
    return copy;
}

static void a_tween_gives_the_value_that_is_in_force(void **state)
{
    scene *s = *state;
    scene_add(s, "look_at", TEXT("bone", "Head"), NUMBER("influence", 0));
    scene_send(s, TWEEN,
               .tween = {.modifier = "look_at",
                         .path = "influence",
                         .to = 1,
                         .duration = 1,
                         .transition = SINEW_TRANSITION_BACK,
                         .ease = SINEW_EASE_OUT});
    scene_step(s, 40);
    scene *copy = copy_of(s);
    assert_near(scene_number(copy, "look_at", "influence"), 1, 0);
    scene_destroy(copy);
}

static void states_forget_a_modifier_that_has_been_removed(void **state)
{
    scene *s = *state;
    s->profile.presets = (const char *[]){"shared_gaze"};
    s->profile.preset_count = 1;
    scene_send(s, REMOVE, .remove = {"gaze_spine"});
    scene_step(s, 1);
    scene *copy = copy_of(s);
    scene_send(copy, LEAVE, .leave = {"shared_gaze"});
    scene_step(copy, 30);
    assert_near(scene_number(copy, "gaze_head", "influence"), 0, 0);
    scene_destroy(copy);
}

static void a_collider_keeps_its_shape_whatever_its_sizes_are_set_to(void **state)
{
    scene *s = *state;
    scene_add(s, "spring_chain", TEXT("chains.0.root_bone", "Tail0"),
              TEXT("chains.0.end_bone", "Tail4"), NUMBER("colliders.0.sphere.radius", 0.3),
              NUMBER("colliders.1.capsule.radius", 0.1));
    scene_set(s, "spring_chain", {"colliders.0.sphere.radius", SINEW_NONE});
    scene_set(s, "spring_chain", NUMBER("colliders.1.capsule.radius", 0.7));
    scene_step(s, 1);
    scene *copy = copy_of(s);
    scene_step(copy, 1);
    sinew_gizmo wanted[SCENE_ITEMS], got[SCENE_ITEMS];
    assert_int_equal(scene_gizmos(s, "spring_chain", "collider", wanted), 2);
    assert_int_equal(scene_gizmos(copy, "spring_chain", "collider", got), 2);
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(got[i].shape, SINEW_GIZMO_SPHERE);
        assert_near(got[i].radius, wanted[i].radius, 0);
    }
    assert_near(got[1].radius, 0.7, 1e-6);
    scene_destroy(copy);
}

static void it_holds_the_rigs_that_it_names_after_a_swap(void **state)
{
    scene *s = *state;
    sinew_rig_def source = mannequin;
    source.name = "source";
    s->source_rig = &source;
    scene_add_settings(s, "retarget", NULL, 0);
    scene_step(s, 1);
    source.name = s->profile.source_rig = "the same source";
    assert_ok(s, sinew_world_put_rig(s->world, &source, &s->error));
    assert_ok(s, sinew_world_put_profile(s->world, &s->profile, &s->error));
    scene_send(s, SWAP, .swap = {s->profile.name});
    scene_step(s, 1);
    scene *copy = copy_of(s);
    assert_ptr_not_equal(sinew_character_input_rig(copy->world, copy->id),
                         sinew_character_rig(copy->world, copy->id));
    scene_destroy(copy);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(a_tween_gives_the_value_that_is_in_force),
        SCENE_TEST(states_forget_a_modifier_that_has_been_removed),
        SCENE_TEST(a_collider_keeps_its_shape_whatever_its_sizes_are_set_to),
        SCENE_TEST(it_holds_the_rigs_that_it_names_after_a_swap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
