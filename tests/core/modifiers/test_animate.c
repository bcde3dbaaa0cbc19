#include "sample_clips.h"
#include "scene.h"

#include <string.h>

#define MOTION(i, name) TEXT("motions." #i ".name", name), TEXT("motions." #i ".clips.0.clip", name)
#define PLACED(k, name, x, z)                                                                      \
    TEXT("motions.0.clips." #k ".clip", name), VECTOR("motions.0.clips." #k ".at", x, 0, z)
#define play(s, name, ...) scene_send(s, PLAY_MOTION, .play_motion = {"animate", name, __VA_ARGS__})

/* Both turn the spine and the head about +Z: by so many degrees, or by so many a second. */
static void held(const sinew_rig *rig, float time, float degrees, sinew_transform *pose)
{
    (void)time;
    pose[sinew_rig_find(rig, "Spine")].rotation = pose[sinew_rig_find(rig, "Head")].rotation =
        turn_about(0, 0, 1, (double)degrees);
}

static void turning(const sinew_rig *rig, float time, float degrees, sinew_transform *pose)
{
    held(rig, time, degrees * time, pose);
}

static void put_marked(scene *s, const char *name, clip_recipe recipe,
                       const sinew_marker_def *markers, size_t count)
{
    sinew_clip_data *data = make_clip(&mannequin, recipe, &s->error);
    sinew_clip_def def = {sizeof def, name, data->bytes, data->size, markers, count};
    assert_ok(s, sinew_world_apply(scene_world(s),
                                   &(sinew_command){SINEW_COMMAND_PUT_CLIP, .put_clip = &def},
                                   &s->error));
    sinew_clip_data_destroy(data);
}

static void put(scene *s, const char *name, clip_poser *pose, float degrees, float seconds)
{
    put_marked(s, name, (clip_recipe){pose, degrees, seconds}, NULL, 0);
}

static double degrees_of(scene *s, const char *bone)
{
    sinew_quat q = scene_local(s, bone).rotation;
    return DEGREES(2 * atan((double)q.z / (double)q.w));
}

static sinew_value readout(scene *s, const char *name)
{
    sinew_value value;
    assert_ok(s, sinew_character_get(s->world, s->id, "animate", name, &value, &s->error));
    return value;
}

static void add_idle_and_fall(scene *s)
{
    put(s, "idle", held, 0, 1);
    put(s, "fall", turning, 50, 1);
    scene_add(s, "animate", MOTION(0, "idle"), MOTION(1, "fall"), BOOL("motions.1.loop", false));
}

static void a_blend_is_linear_in_position_and_shares_its_phase(void **state)
{
    scene *s = *state;
    put(s, "slow", turning, 20, 2);
    put(s, "fast", turning, 20, 1);
    scene_add(s, "animate", TEXT("motions.0.name", "move"), PLACED(0, "slow", 0, 0),
              PLACED(1, "fast", 0, 4), VECTOR("position", 9, 0, 1), NUMBER("rate", 2));
    for (int tick = 0; tick < 100; tick++) {
        scene_step(s, 1);
        double phase = fmod(2 * tick / 60.0 / 1.75, 1);
        assert_near(degrees_of(s, "Head"), 35 * phase, 0.1);
        assert_near(scene_number(s, "animate", "phase"), phase, 1e-5);
        assert_near(scene_number(s, "animate", "time_left"), (1 - phase) * 1.75 / 2, 1e-5);
    }
}

static void without_a_position_it_follows_the_roots_own_velocity(void **state)
{
    scene *s = *state;
    put(s, "idle", held, 0, 1);
    put(s, "ahead", held, 40, 1);
    put(s, "left", held, -40, 1);
    scene_add(s, "animate", TEXT("motions.0.name", "move"), PLACED(0, "idle", 0, 0),
              PLACED(1, "ahead", 0, 4), PLACED(2, "left", 4, 0));
    s->root.rotation = turn_about(0, 1, 0, 90);
    for (int tick = 0; tick < 90; tick++) {
        s->root.translation.x += 2.0 / 60;
        scene_step(s, 1);
    }
    assert_near(degrees_of(s, "Head"), 20, 0.05);
}

/* The spin passes half a turn from the other motions, where the shorter way round changes. */
static void no_run_of_plays_makes_a_bone_jump(void **state)
{
    scene *s = *state;
    put(s, "a", held, 0, 1);
    put(s, "b", held, 60, 1);
    put(s, "spin", turning, 360, 1);
    scene_add(s, "animate", MOTION(0, "a"), MOTION(1, "b"), MOTION(2, "spin"),
              TEXT("motions.2.next", "a"));
    scene_step(s, 1);
    uint32_t random = 1;
    for (int tick = 0; tick < 4000; tick++) {
        random = random * 1664525 + 1013904223;
        if ((random >> 8) % (tick % 400 < 100 ? 2 : 20) == 0) {
            play(s, ((const char *[]){"a", "b", "spin"})[(random >> 20) % 3], true, 0.5);
        }
        sinew_quat before = scene_local(s, "Head").rotation;
        scene_step(s, 1);
        assert_near(degrees_between(before, scene_local(s, "Head").rotation), 0, 45);
    }
}

static void a_fade_eases_between_motions_that_both_play_on(void **state)
{
    scene *s = *state;
    put(s, "turn", turning, 20, 2);
    put(s, "idle", held, 0, 1);
    scene_add(s, "animate", MOTION(0, "turn"), MOTION(1, "idle"));
    scene_step(s, 1);
    play(s, "idle", true, 1);
    scene_step(s, 30);
    assert_near(degrees_of(s, "Head"), 5, 0.05);
    assert_string_equal(readout(s, "motion").text, "idle");
    play(s, "idle", false);
    scene_step(s, 30);
    assert_near(degrees_of(s, "Head"), 0, 1e-4);
    assert_near(scene_number(s, "animate", "fade_left"), 0, 0);
}

static void layers_mask_and_add(void **state)
{
    scene *s = *state;
    put(s, "high", held, 50, 0);
    put(s, "recoil", turning, 30, 1);
    scene_add(s, "animate", MOTION(0, "high"), TEXT("from_bone", "Neck"), NUMBER("influence", 0.5));
    scene_add(s, "animate", MOTION(0, "recoil"), BOOL("additive", true))->name = "kick";
    scene_input(s, "Spine")->rotation = turn_about(0, 0, 1, 7);
    scene_step(s, 21);
    assert_near(degrees_of(s, "Spine"), 7 + 10, 0.1);
    assert_near(degrees_of(s, "Head"), 25 + 10, 0.1);
}

static void each_marker_comes_once_a_lap(void **state)
{
    scene *s = *state;
    const sinew_marker_def markers[] = {{sizeof *markers, "start", 0},
                                        {sizeof *markers, "step", 0.2},
                                        {sizeof *markers, "end", 0.5}};
    put_marked(s, "walk", (clip_recipe){turning, 9, 0.5f}, markers, COUNT(markers));
    scene_add(s, "animate", MOTION(0, "walk"));
    for (int tick = 0; tick < 200; tick++) {
        scene_step(s, 1);
        const sinew_output *output = scene_output(s);
        assert_int_equal(output->notice_count, tick % 30 == 0 ? 1 + (tick > 0) : tick % 30 == 12);
        if (output->notice_count > 0) {
            assert_string_equal(output->notices[0].name, tick % 30 ? "step" : "start");
        }
    }
}

static void following_the_root_motion_retraces_the_clip(void **state)
{
    scene *s = *state;
    put_marked(s, "curve", (clip_recipe){pose_stride, 0.5f, 1, true}, NULL, 0);
    scene_add(s, "animate", MOTION(0, "curve"));
    for (int tick = 0; tick <= 120; tick++) {
        scene_step(s, 1);
        sinew_value travel = readout(s, "travel");
        s->root.translation =
            (sinew_point){travel.numbers[0], travel.numbers[1], travel.numbers[2]};
        s->root.rotation = turn_about(0, 1, 0, scene_number(s, "animate", "turn"));
    }
    /* Each lap goes to (0.5, 1.5) and turns by half a radian. */
    assert_near(scene_number(s, "animate", "turn"), DEGREES(1), 0.01);
    assert_near(s->root.translation.x, 0.5 + 0.5 * cos(0.5) + 1.5 * sin(0.5), 0.002);
    assert_near(s->root.translation.z, 1.5 - 0.5 * sin(0.5) + 1.5 * cos(0.5), 0.002);
}

static void restore(scene *s, bool is_still)
{
    static unsigned char bytes[1 << 17];
    size_t size;
    assert_ok(s, (is_still ? sinew_world_still : sinew_world_snapshot)(
                     s->world, bytes, sizeof bytes, &size, &s->error));
    uint64_t hash = sinew_world_hash(s->world);
    sinew_world_destroy(s->world);
    s->world = NULL;
    assert_ok(s, sinew_world_restore(scene_world(s), bytes, size, &s->error));
    assert_true(is_still || sinew_world_hash(s->world) == hash);
}

static void a_death_goes_on_from_a_still_where_time_has_taken_it(void **state)
{
    scene *s = *state;
    add_idle_and_fall(s);
    scene_step(s, 5);
    play(s, "fall", false);
    restore(s, true);
    scene_step(s, 3);
    restore(s, true);
    s->tick += 27;
    scene_step(s, 1);
    assert_near(degrees_of(s, "Head"), 25, 0.1);
    restore(s, true);
    s->tick += 6000;
    scene_step(s, 1);
    assert_near(degrees_of(s, "Head"), 50, 0.1);
}

static void apply_to_blueprint(void *context, const sinew_command *command)
{
    scene *copy = context;
    assert_ok(copy, sinew_world_apply(scene_world(copy), command, &copy->error));
}

static void dropping_or_replacing_a_clip_disturbs_nobody(void **state)
{
    scene *s = *state, *copy = scene_create();
    add_idle_and_fall(s);
    play(s, "fall", false);
    scene_step(s, 10);
    put(s, "fall", held, -90, 1);
    assert_ok(s,
              sinew_world_apply(s->world, &(sinew_command){SINEW_COMMAND_DROP_CLIP, .drop = "idle"},
                                &s->error));
    restore(s, false);
    scene_set(s, "animate", MOTION(0, "fall"), BOOL("motions.0.loop", false), MOTION(1, "idle"));
    restore(s, false);
    scene_step(s, 21);
    assert_near(degrees_of(s, "Head"), 25, 0.1);
    assert_ok(s, sinew_character_blueprint(s->world, s->id, apply_to_blueprint, copy, &s->error));
    scene_destroy(copy);

    unsigned char bytes[1 << 14];
    size_t size;
    uint64_t hash = sinew_character_hash(s->world, s->id);
    assert_ok(s, sinew_character_snapshot(s->world, s->id, bytes, sizeof bytes, &size, &s->error));
    assert_ok(s, sinew_character_restore(s->world, 99, bytes, size, &s->error));
    assert_int_equal(sinew_character_hash(s->world, 99), hash);
}

static void mistakes_are_refused_by_name(void **state)
{
    scene *s = *state;
    add_idle_and_fall(s);
    scene_step(s, 1);
    uint64_t hash = sinew_world_hash(s->world);
    assert_refused(s, scene_try_set(s, "animate", TEXT("motions.0.clips.0.clip", "idel")),
                   "motions.0.clips.0.clip: no clip \"idel\"");
    assert_refused(s, scene_try_set(s, "animate", TEXT("motions.0.clips.1.clip", "fall")),
                   "\"idle\" and \"fall\" are at one place");
    assert_refused(s, scene_try_set(s, "animate", TEXT("motions.1.next", "rise")),
                   "motions.1.next: no motion \"rise\"");
    assert_refused(s, scene_try_set(s, "animate", TEXT("motions.1.name", "idle")),
                   "motions.1.name");
    assert_refused(s, scene_try_send(s, PLAY_MOTION, .play_motion = {"animate", "fal"}),
                   "the nearest is \"fall\"");
    assert_refused(s, scene_try_send(s, PLAY_MOTION, .play_motion = {"animate", "fall", true, -1}),
                   "fade");
    assert_refused(s, scene_try_send(s, PLAY, .play = {"animate"}), "motion: is required");
    assert_int_equal(sinew_world_hash(s->world), hash);

    s->rig.bone_count = 2;
    s->rig.humanoid_count = 0;
    assert_refused(s, scene_try_start(s), "the clip \"fall\" matches no bone");
}

#define try_player(s, name, ...)                                                                   \
    sinew_character_check_player(                                                                  \
        (s)->world,                                                                                \
        &(sinew_frame){sizeof(sinew_frame), (s)->id,                                               \
                       .events = &(sinew_event){SINEW_EVENT(name), __VA_ARGS__},                   \
                       .event_count = 1},                                                          \
        &(s)->error)

static void a_player_plays_only_what_is_open(void **state)
{
    scene *s = *state;
    const sinew_event events[] = {
        {SINEW_EVENT(PLAY_MOTION), .play_motion = {"animate", "wave", true, 0}},
        {SINEW_EVENT(PLAY_MOTION), .play_motion = {"animate", "fall"}},
        {SINEW_EVENT(TWEEN), .tween = {"animate", "influence"}},
        {SINEW_EVENT(RESET)},
        {SINEW_EVENT(BIND), .bind = {"animate", "influence", "later"}},
    };
    const sinew_state_def states[] = {{sizeof *states, "waving", &events[0], 1, &events[1], 1},
                                      {sizeof *states, "limp", &events[2], 1, &events[3], 1},
                                      {sizeof *states, "bound", &events[4], 1}};
    s->profile.states = states;
    s->profile.state_count = COUNT(states);
    const char *const variables[] = {"mood", "speed", "later", "mask"};
    for (size_t i = 0; i < COUNT(variables); i++) {
        scene_declare(s, (sinew_setting)NUMBER(variables[i], 1));
    }
    add_idle_and_fall(s);
    scene_append(s, (sinew_value)SINEW_TEXT("wave"), "motions.2.name");
    scene_append(s, (sinew_value)SINEW_TEXT("idle"), "motions.2.clips.0.clip");
    scene_append(s, (sinew_value)SINEW_BOOL(true), "motions.2.open");
    scene_append(s, (sinew_value)SINEW_TEXT("mask"), "weight_overrides.0.variable");
    scene_bind(s, "rate", "speed");
    scene_step(s, 1);

    assert_ok(s, try_player(s, PLAY_MOTION, .play_motion = {"animate", "wave"}));
    assert_ok(s, try_player(s, ENTER, .enter = {"waving"}));
    assert_refused(s, try_player(s, PLAY_MOTION, .play_motion = {"animate", "wave", true, 9}),
                   "fade");
    assert_refused(s, try_player(s, PLAY_MOTION, .play_motion = {"animate", "fall"}), "not open");
    assert_refused(s, try_player(s, LEAVE, .leave = {"waving"}), "not open");
    assert_refused(s, try_player(s, ENTER, .enter = {"limp"}), "may change \"animate\"");
    assert_refused(s, try_player(s, LEAVE, .leave = {"limp"}), "may change \"animate\"");
    for (size_t i = 0; i < COUNT(variables); i++) {
        sinew_status wanted = i == 0 ? SINEW_OK : SINEW_DENIED;
        sinew_frame frame = {sizeof frame, s->id, .variables = &(sinew_assignment){variables[i]},
                             .variable_count = 1};
        assert_int_equal(sinew_character_check_player(s->world, &frame, NULL), wanted);
        assert_int_equal(try_player(s, TWEEN, .tween = {.variable = variables[i]}), wanted);
        assert_int_equal(try_player(s, TRACK, .track = {variables[i]}), wanted);
    }
    play(s, "fall", false);
    assert_refused(s, try_player(s, ENTER, .enter = {"waving"}), "may end \"fall\"");
    scene_step(s, 100);
    assert_refused(s, try_player(s, ENTER, .enter = {"waving"}), "may end \"fall\"");
}

static void a_plugin_of_the_same_name_hides_it(void **state)
{
    scene *s = *state, *other = scene_create();
    size_t count;
    const sinew_modifier_type *const *types = sinew_world_types(scene_world(other), &count);
    while (strcmp((*types)->name, "breathing") != 0) {
        types++;
    }
    static sinew_modifier_type plugin;
    static const sinew_modifier_type *const plugins[] = {&plugin};
    plugin = **types;
    plugin.name = "animate";
    scene_destroy(other);
    s->world_def.types = plugins;
    s->world_def.type_count = 1;
    scene_add(s, "animate", NUMBER("breath_scale", 0.1));
    scene_step(s, 20);
    restore(s, false);
    assert_true(scene_local(s, "Chest").scale.y > 1.01f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(a_blend_is_linear_in_position_and_shares_its_phase),
        SCENE_TEST(without_a_position_it_follows_the_roots_own_velocity),
        SCENE_TEST(no_run_of_plays_makes_a_bone_jump),
        SCENE_TEST(a_fade_eases_between_motions_that_both_play_on),
        SCENE_TEST(layers_mask_and_add),
        SCENE_TEST(each_marker_comes_once_a_lap),
        SCENE_TEST(following_the_root_motion_retraces_the_clip),
        SCENE_TEST(a_death_goes_on_from_a_still_where_time_has_taken_it),
        SCENE_TEST(dropping_or_replacing_a_clip_disturbs_nobody),
        SCENE_TEST(mistakes_are_refused_by_name),
        SCENE_TEST(a_player_plays_only_what_is_open),
        SCENE_TEST(a_plugin_of_the_same_name_hides_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
