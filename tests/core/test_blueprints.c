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

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(a_tween_gives_the_value_that_is_in_force),
        SCENE_TEST(states_forget_a_modifier_that_has_been_removed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
