/* Steering a running stack. */

#include "scene.h"

/* Turns a bone 90 degrees, so that its angle shows the modifier's weight. */
static sinew_modifier_def *add_glance(scene *s, const char *name, const char *bone)
{
    sinew_modifier_def *modifier =
        scene_add(s, "look_at", TEXT("bone", bone), VECTOR("target", 1e6, 1.6, 0));
    modifier->name = name;
    return modifier;
}

static void add_tail(scene *s)
{
    scene_add(s, "spring_chain", TEXT("chains.0.root_bone", "Tail0"),
              TEXT("chains.0.end_bone", "Tail4"), NUMBER("chains.0.gravity", 1));
}

static double weight_after(scene *s, int ticks)
{
    scene_step(s, ticks);
    return scene_angle(s, "Head") / 90;
}

static void put_another_profile(scene *s, size_t first, size_t count)
{
    scene_output(s);
    sinew_profile_def other = s->profile;
    other.name = "other";
    other.stack = &s->stack[first];
    other.modifier_count = count;
    assert_ok(s, sinew_world_put_profile(s->world, &other, &s->error));
}

static void a_binding_beats_a_set_and_is_held_to_the_range(void **state)
{
    scene *s = *state;
    scene_declare(s, (sinew_setting)NUMBER("weight", 0.25));
    add_glance(s, "glance", "Head");
    scene_bind(s, "influence", "weight");
    scene_set(s, "glance", NUMBER("influence", 0.5));
    assert_near(weight_after(s, 1), 0.25, 1e-5);
    scene_assign(s, (sinew_setting)NUMBER("weight", 40));
    assert_near(weight_after(s, 1), 1, 1e-5);
    scene_assign(s, (sinew_setting){"weight", SINEW_NONE});
    assert_near(weight_after(s, 1), 0.5, 1e-5);
    scene_assign(s, (sinew_setting)NUMBER("weight", 0.75));
    assert_near(weight_after(s, 1), 0.75, 1e-5);
    scene_send(s, BIND, .bind = {"glance", "influence", NULL});
    assert_near(weight_after(s, 1), 0.5, 1e-5);
    scene_set(s, "glance", {"influence", SINEW_NONE});
    assert_near(weight_after(s, 1), 1, 1e-5);
}

static void an_edit_reaches_one_character_only(void **state)
{
    scene *s = *state;
    add_glance(s, "glance", "Head");
    scene_set(s, "glance", NUMBER("influence", 0.5));
    scene_set(s, "glance", BOOL("relative", true), TEXT("ease_type", "out"));
    assert_near(weight_after(s, 1), 0.5, 1e-5);
    assert_ok(s, sinew_world_spawn(s->world, "profile", &s->id, &s->error));
    assert_near(weight_after(s, 1), 1, 1e-5);
}

static void a_tween_starts_from_where_the_last_had_got_and_ends_exactly(void **state)
{
    scene *s = *state;
    add_glance(s, "glance", "Head");
    scene_send(s, TWEEN,
               .tween = {"glance", "influence", .to = 0, .duration = 1, .then_deactivate = true});
    assert_near(weight_after(s, 30), 0.5, 1e-5);
    scene_send(s, TWEEN,
               .tween = {"glance", "influence", .to = 0.7, .duration = 0.1, SINEW_TRANSITION_QUAD});
    assert_near(weight_after(s, 3), 0.55, 1e-5);
    scene_step(s, 3);
    assert_true(scene_number(s, "glance", "influence") == (double)0.7f);
    assert_near(weight_after(s, 60), 0.7, 1e-5);
}

static void a_tween_that_overshoots_stays_in_range_and_survives_a_rebuild(void **state)
{
    scene *s = *state;
    add_glance(s, "glance", "Head");
    scene_send(s, TWEEN,
               .tween = {"glance", "influence", .to = 0, .duration = 1, SINEW_TRANSITION_BACK});
    assert_near(weight_after(s, 15), 1, 1e-5);
    scene_set(s, "glance", TEXT("ease_type", "out"));
    assert_near(weight_after(s, 45), 0, 1e-5);
}

static void a_rebuild_keeps_the_swing_unless_the_bones_change(void **state)
{
    scene *s = *state;
    add_tail(s);
    scene_step(s, 4);
    scene_set(s, "spring_chain", TEXT("colliders.0.bone", "Head"),
              {"colliders.0.sphere", SINEW_GROUP});
    scene_step(s, 1);
    assert_near(scene_angle(s, "Tail0"), 42.019, 0.001);
    scene_set(s, "spring_chain", TEXT("chains.0.end_bone", "Tail2"));
    scene_step(s, 1);
    assert_near(scene_angle(s, "Tail0"), 8.130, 0.001);
}

static void naming_another_bone_to_read_keeps_the_state(void **state)
{
    scene *s = *state;
    add_tail(s);
    add_glance(s, "glance", "Head");
    scene_append(s, (sinew_value)SINEW_NUMBER(0.5), "duration");
    scene_step(s, 120);
    scene_set(s, "glance", TEXT("origin_from", "bone"), TEXT("origin_bone", "Neck"));
    const char *const centers[] = {"Hips", "Head"};
    for (size_t i = 0; i < COUNT(centers); i++) {
        scene_set(s, "spring_chain", TEXT("chains.0.center_from", "bone"),
                  TEXT("chains.0.center_bone", centers[i]));
        assert_near(weight_after(s, 1), 1, 1e-5);
        assert_near(scene_angle(s, "Tail0"), 45, 0.001);
    }
}

static void a_full_queue_refuses_more_events_but_not_the_frame_that_empties_it(void **state)
{
    scene *s = *state;
    scene_declare(s, (sinew_setting)NUMBER("speed", 0));
    add_glance(s, "glance", "Head");
    scene_step(s, 1);
    for (int i = 0; i < 64; i++) {
        scene_set(s, "glance", TEXT("ease_type", "out"));
    }
    assert_refused(s, scene_try_set(s, "glance", TEXT("ease_type", "out")), "over 64 sets");
    for (int i = 64; i < SINEW_MAX_PENDING; i++) {
        scene_send(s, TAG, .tag = 1);
    }
    assert_refused(s, scene_try_send(s, TAG, .tag = 2), "over 4096 changes");
    scene_assign(s, (sinew_setting)NUMBER("speed", 3));
    scene_step(s, 1);
    assert_near(scene_number(s, NULL, "speed"), 3, 0);
}

static void the_hash_tells_apart_pending_edits_that_will_differ(void **state)
{
    scene *s = *state, *t = scene_create();
    scene *const both[] = {s, t};
    for (size_t i = 0; i < COUNT(both); i++) {
        add_glance(both[i], "glance", "Head");
        scene_append(both[i], (sinew_value)SINEW_NUMBER(1), "influence");
        scene_set(both[i], "glance", NUMBER("influence", 0.25));
        scene_step(both[i], 1);
    }
    scene_set(s, "glance", TEXT("ease_type", "out"));
    scene_set(t, "glance", TEXT("ease_type", "out"), NUMBER("influence", 1));
    assert_int_not_equal(sinew_character_hash(s->world, s->id),
                         sinew_character_hash(t->world, t->id));
    assert_near(weight_after(t, 1) - weight_after(s, 1), 0.75, 1e-5);
    scene_destroy(t);
}

static void setting_a_list_replaces_all_that_was_in_it(void **state)
{
    scene *s = *state;
    add_tail(s);
    scene_set(s, "spring_chain", NUMBER("chains.0.drag", 0.9));
    scene_set(s, "spring_chain", {"chains", SINEW_LIST}, TEXT("chains.0.root_bone", "Ear"),
              TEXT("chains.0.end_bone", "EarTip"));
    scene_step(s, 1);
    assert_near(scene_number(s, "spring_chain", "chains.0.drag"), 0.4, 1e-7);
    assert_near(scene_number(s, "spring_chain", "chains.0.gravity"), 0, 0);
}

static void a_modifier_restarts_when_it_is_switched_on_but_runs_without_influence(void **state)
{
    scene *s = *state;
    add_tail(s);
    scene_set(s, "spring_chain", NUMBER("influence", 0));
    scene_step(s, 4);
    assert_near(scene_angle(s, "Tail0"), 0, 0);
    scene_set(s, "spring_chain", NUMBER("influence", 1));
    scene_step(s, 1);
    assert_near(scene_angle(s, "Tail0"), 42.019, 0.001);
    scene_set(s, "spring_chain", BOOL("active", false));
    scene_step(s, 1);
    scene_set(s, "spring_chain", BOOL("active", true));
    scene_step(s, 1);
    assert_near(scene_angle(s, "Tail0"), 8.130, 0.001);
}

static void later_events_see_the_stack_that_earlier_ones_leave(void **state)
{
    scene *s = *state;
    add_glance(s, "first", "Head");
    const sinew_modifier_def second = {sizeof second, "second", "look_at",
                                       SETTINGS(TEXT("bone", "Head"))};
    sinew_event events[] = {
        {SINEW_EVENT(INSERT), .insert = {&second, 0}},
        {SINEW_EVENT(SET), .set = {"second", SETTINGS(VECTOR("target", 1, 1.6, 1))}},
        {SINEW_EVENT(MOVE), .move = {"second", -1}},
        {SINEW_EVENT(REMOVE), .remove = {"third"}},
    };
    scene_step(s, 1);
    assert_refused(s, sinew_world_send_events(s->world, s->id, events, 4, &s->error),
                   "events.3.remove.modifier: no modifier \"third\"");
    assert_near(weight_after(s, 1), 1, 1e-5);
    assert_ok(s, sinew_world_send_events(s->world, s->id, events, 3, &s->error));
    assert_near(weight_after(s, 1), 0.5, 1e-5);
    const char *name, *type;
    assert_true(sinew_character_modifier(s->world, s->id, 1, &name, &type));
    assert_string_equal(name, "second");
}

static void a_reset_cancels_the_hits_before_it_and_not_those_after(void **state)
{
    scene *s = *state;
    scene_add(s, "hit_reaction", TEXT("bone", "Spine"));
    scene_send(s, HIT, .hit = {{1, 0, 0}, 30});
    scene_send(s, RESET, .reset = {NULL});
    scene_send(s, HIT, .hit = {{1, 0, 0}, 20});
    scene_step(s, 12);
    assert_near(scene_angle(s, "Spine"), 20, 0.001);
}

static void a_swap_keeps_a_flinch_and_the_variables(void **state)
{
    scene *s = *state;
    scene_declare(s, (sinew_setting)NUMBER("ammo", 30));
    add_glance(s, "glance", "Head");
    scene_add(s, "hit_reaction", TEXT("bone", "Spine"));
    add_tail(s);
    s->profile.modifier_count = 2;
    put_another_profile(s, 1, 2);

    scene_assign(s, (sinew_setting)NUMBER("ammo", 3));
    scene_send(s, HIT, .hit = {{1, 0, 0}, 20});
    scene_step(s, 11);
    scene_send(s, SWAP, .swap = {"other"});
    assert_near(weight_after(s, 1), 0, 0);
    assert_near(scene_angle(s, "Spine"), 20, 0.001);
    assert_near(scene_angle(s, "Tail0"), 8.130, 0.001);
    assert_near(scene_number(s, NULL, "ammo"), 3, 0);
    assert_string_equal(sinew_character_profile(s->world, s->id), "other");
}

static void an_instance_from_the_pool_behaves_like_a_fresh_one(void **state)
{
    scene *s = *state;
    add_tail(s);
    put_another_profile(s, 0, 0);
    scene_set(s, "spring_chain", NUMBER("chains.0.gravity", 9));
    scene_step(s, 20);
    scene_send(s, SWAP, .swap = {"other"});
    scene_step(s, 1);
    scene_send(s, SWAP, .swap = {"profile"});
    scene_step(s, 2);
    assert_near(scene_angle(s, "Tail0"), 18.856, 0.001);
}

static void a_cross_fade_runs_both_stacks(void **state)
{
    scene *s = *state;
    add_glance(s, "head", "Head");
    add_glance(s, "prop", "Prop");
    s->profile.modifier_count = 1;
    put_another_profile(s, 1, 1);
    scene_step(s, 1);
    scene_send(s, SWAP, .swap = {"other", 0.5});
    assert_near(weight_after(s, 10), 0.75, 1e-4);
    assert_near(scene_angle(s, "Prop"), 22.5, 0.01);
    assert_near(weight_after(s, 20), 0, 0);
}

static void swapping_back_early_in_a_fade_barely_shows(void **state)
{
    scene *s = *state;
    add_glance(s, "head", "Head");
    put_another_profile(s, 0, 0);
    scene_step(s, 1);
    scene_send(s, SWAP, .swap = {"other", 1});
    double weight = weight_after(s, 6);
    scene_send(s, SWAP, .swap = {"profile", 1});
    assert_near(weight_after(s, 1), weight, 0.03);
}

static void a_swap_to_another_rig_is_refused(void **state)
{
    scene *s = *state;
    scene_step(s, 1);
    scene_rest(s, "Head")->translation.y = 1;
    assert_ok(s, sinew_world_put_rig(s->world, &s->rig, &s->error));
    put_another_profile(s, 0, 0);
    assert_refused(s, scene_try_send(s, SWAP, .swap = {"other"}),
                   "swap.profile: \"other\" is for another rig");
}

static void put_properties(scene *s, const sinew_setting *settings, size_t count)
{
    sinew_property_set_def set = {sizeof set, "shared", "look_at", settings, count};
    sinew_command command = {SINEW_COMMAND_PUT_PROPERTY_SET, .put_property_set = &set};
    assert_ok(s, sinew_world_apply(scene_world(s), &command, &s->error));
}

static void a_property_set_lies_beneath_a_modifiers_own_settings(void **state)
{
    scene *s = *state;
    put_properties(s, SETTINGS(NUMBER("influence", 0.5), VECTOR("target", 0, 0, 9)));
    add_glance(s, "glance", "Head");
    scene_append(s, (sinew_value)SINEW_TEXT("shared"), "property_set");
    assert_near(weight_after(s, 1), 0.5, 1e-5);
    put_properties(s, SETTINGS(NUMBER("influence", 0.25)));
    assert_near(weight_after(s, 1), 0.25, 1e-5);
    put_properties(s, NULL, 0);
    assert_near(weight_after(s, 1), 1, 1e-5);
}

static void taking_another_property_set_restarts_a_modifier(void **state)
{
    scene *s = *state;
    put_properties(s, SETTINGS(NUMBER("duration", 0.5)));
    add_glance(s, "glance", "Head");
    assert_near(weight_after(s, 40), 1, 1e-5);
    scene_set(s, "glance", TEXT("property_set", "shared"));
    assert_near(weight_after(s, 15), 0.5, 1e-5);
    scene_set(s, "glance", TEXT("property_set", "shared"));
    assert_near(weight_after(s, 15), 1, 1e-5);
}

static void a_modifier_skipped_for_its_lod_comes_back_without_a_jolt(void **state)
{
    scene *s = *state;
    add_glance(s, "glance", "Head");
    scene_append(s, (sinew_value)SINEW_NUMBER(1), "max_lod");
    scene_send(s, LOD, .lod = 1);
    assert_near(weight_after(s, 1), 1, 1e-5);
    scene_send(s, LOD, .lod = 2);
    double weight = weight_after(s, 1);
    assert_near(weight, 0, 0);
    scene_send(s, LOD, .lod = 0);
    for (int i = 0; i < 16; i++) {
        double next = weight_after(s, 1);
        assert_near(next - weight, 0.05, 0.05);
        weight = next;
    }
    assert_near(weight, 1, 1e-5);
}

static void a_state_runs_its_events_over_the_duration_given(void **state)
{
    scene *s = *state;
    scene_declare(s, (sinew_setting)NUMBER("crouch", 0));
    const sinew_event enter = {SINEW_EVENT(TWEEN),
                               .tween = {.variable = "crouch", .to = 1, .duration = 1}};
    const sinew_event leave = {SINEW_EVENT(TWEEN), .tween = {.variable = "cruoch"}};
    sinew_state_def crouching = {sizeof crouching, "crouching", &enter, 1, &leave, 1};
    s->profile.states = &crouching;
    s->profile.state_count = 1;
    assert_refused(s, scene_try_start(s),
                   "states.crouching.leave.0.tween.variable: no declared variable");
    crouching.leave_count = 0;
    scene_send(s, ENTER, .enter = {"crouching", true, 0.5});
    scene_step(s, 15);
    assert_near(scene_number(s, NULL, "crouch"), 0.5, 1e-6);
    assert_refused(s, scene_try_send(s, LEAVE, .leave = {"crouch"}),
                   "no state \"crouch\"; the nearest is \"crouching\"");
}

static void the_dialogue_preset_fades_in_and_switches_itself_off(void **state)
{
    scene *s = *state;
    s->profile.presets = (const char *const[]){"dialogue"};
    s->profile.preset_count = 1;
    scene_assign(s, (sinew_setting)VECTOR("gaze", 1, 1.6, 1));
    assert_near(weight_after(s, 5), 0, 0);
    scene_send(s, ENTER, .enter = {"dialogue"});
    assert_near(weight_after(s, 24), 0.5, 1e-5);
    scene_send(s, LEAVE, .leave = {"dialogue"});
    assert_near(weight_after(s, 18), 0, 0);
    assert_near(scene_number(s, "dialogue", "active"), false, 0);
}

static void the_shared_gaze_preset_turns_the_spine_before_the_rest_of_the_stack(void **state)
{
    scene *s = *state;
    add_tail(s);
    s->profile.presets = (const char *const[]){"shared_gaze"};
    s->profile.preset_count = 1;
    scene_assign(s, (sinew_setting)VECTOR("gaze", 1e5, 1.6, 1e5));
    scene_step(s, 30);
    assert_near(scene_angle(s, "Spine"), 0.3 * 45, 0.01);
    assert_near(scene_angle(s, "Head"), 0.8 * 0.7 * 45, 0.01);
    const char *name, *type;
    assert_true(sinew_character_modifier(s->world, s->id, 2, &name, &type));
    assert_string_equal(type, "spring_chain");
}

/* Two characters look at each other's ears, which their looking moves. */
static uint64_t meet(bool reversed, scene *s)
{
    scene_declare(s, (sinew_setting){"gaze", SINEW_NONE});
    scene_add(s, "look_at", TEXT("bone", "Head"));
    scene_bind(s, "target", "gaze");
    sinew_frame frames[2] = {scene_frame(s), scene_frame(s)};
    sinew_frame *other = &frames[!reversed];
    assert_ok(s, sinew_world_spawn(s->world, "profile", &other->character, &s->error));
    other->root.translation = (sinew_point){3, 0, 0};
    for (int i = 0; i < 2; i++) {
        sinew_event track = {SINEW_EVENT(TRACK),
                             .track = {"gaze", frames[!i].character, "Ear", {0, -0.1f, 0}}};
        assert_ok(s, sinew_world_send_events(s->world, frames[i].character, &track, 1, &s->error));
    }
    for (; s->tick < 3; s->tick++) {
        frames[0].tick = frames[1].tick = s->tick;
        assert_ok(s, sinew_world_step(s->world, frames, 2, &s->error));
    }
    return sinew_world_hash(s->world);
}

static void characters_track_each_other_whatever_their_order_in_a_batch(void **state)
{
    scene *s = *state, *reversed = scene_create();
    assert_int_equal(meet(false, s), meet(true, reversed));
    assert_near(scene_angle(s, "Head"), 90 - DEGREES(atan(0.05 / 3)), 0.01);
    assert_ok(s, sinew_world_despawn(s->world, 2, &s->error));
    assert_near(weight_after(s, 1), 0, 0);
    assert_refused(s, scene_try_send(s, TRACK, .track = {"gaze", 2, "Head"}), "no character 2");
    scene_destroy(reversed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(a_binding_beats_a_set_and_is_held_to_the_range),
        SCENE_TEST(an_edit_reaches_one_character_only),
        SCENE_TEST(a_tween_starts_from_where_the_last_had_got_and_ends_exactly),
        SCENE_TEST(a_tween_that_overshoots_stays_in_range_and_survives_a_rebuild),
        SCENE_TEST(a_rebuild_keeps_the_swing_unless_the_bones_change),
        SCENE_TEST(naming_another_bone_to_read_keeps_the_state),
        SCENE_TEST(a_full_queue_refuses_more_events_but_not_the_frame_that_empties_it),
        SCENE_TEST(the_hash_tells_apart_pending_edits_that_will_differ),
        SCENE_TEST(setting_a_list_replaces_all_that_was_in_it),
        SCENE_TEST(a_modifier_restarts_when_it_is_switched_on_but_runs_without_influence),
        SCENE_TEST(later_events_see_the_stack_that_earlier_ones_leave),
        SCENE_TEST(a_reset_cancels_the_hits_before_it_and_not_those_after),
        SCENE_TEST(a_swap_keeps_a_flinch_and_the_variables),
        SCENE_TEST(an_instance_from_the_pool_behaves_like_a_fresh_one),
        SCENE_TEST(a_cross_fade_runs_both_stacks),
        SCENE_TEST(swapping_back_early_in_a_fade_barely_shows),
        SCENE_TEST(a_swap_to_another_rig_is_refused),
        SCENE_TEST(a_property_set_lies_beneath_a_modifiers_own_settings),
        SCENE_TEST(taking_another_property_set_restarts_a_modifier),
        SCENE_TEST(a_modifier_skipped_for_its_lod_comes_back_without_a_jolt),
        SCENE_TEST(a_state_runs_its_events_over_the_duration_given),
        SCENE_TEST(the_dialogue_preset_fades_in_and_switches_itself_off),
        SCENE_TEST(the_shared_gaze_preset_turns_the_spine_before_the_rest_of_the_stack),
        SCENE_TEST(characters_track_each_other_whatever_their_order_in_a_batch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
