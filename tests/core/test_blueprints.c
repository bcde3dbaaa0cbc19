/* A blueprint must load, whatever has been done to its character. */

#include "scene.h"

#include <string.h>

static void apply_to(void *context, const sinew_command *command)
{
    scene *twin = context;
    assert_ok(twin, sinew_world_apply(scene_world(twin), command, &twin->error));
}

static scene *twin_of(scene *s)
{
    scene *twin = scene_create();
    memcpy(twin->input, s->input, sizeof s->input);
    assert_ok(s, sinew_character_blueprint(s->world, s->id, apply_to, twin, &s->error));
    assert_ok(twin, sinew_world_spawn(twin->world, s->profile.name, &twin->id, &twin->error));
    return twin;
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
    scene *twin = twin_of(s);
    assert_near(scene_number(twin, "look_at", "influence"), 1, 0);
    scene_destroy(twin);
}

static void states_forget_a_modifier_that_has_been_removed(void **state)
{
    scene *s = *state;
    s->profile.presets = (const char *[]){"shared_gaze"};
    s->profile.preset_count = 1;
    scene_send(s, REMOVE, .remove = {"gaze_spine"});
    scene_step(s, 1);
    scene *twin = twin_of(s);
    scene_send(twin, LEAVE, .leave = {"shared_gaze"});
    scene_step(twin, 30);
    assert_near(scene_number(twin, "gaze_head", "influence"), 0, 0);
    scene_destroy(twin);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(a_tween_gives_the_value_that_is_in_force),
        SCENE_TEST(states_forget_a_modifier_that_has_been_removed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
