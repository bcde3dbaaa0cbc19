/* Hitboxes, their history, and the queries against it. */

#include "scene.h"

#include <stdio.h>
#include <string.h>

static const sinew_hitbox_def hitboxes[] = {
    {sizeof *hitboxes, "head", "Head", {0, -0.05f, 0}, {0, 0.05f, 0}, 0.1f},
    {sizeof *hitboxes, NULL, "Chest", {0, -0.2f, 0}, {0, 0, 0}, 0.15f},
};

static sinew_contact contacts[4];

static scene *with_hitboxes(void **state)
{
    scene *s = *state;
    s->profile.hitboxes = hitboxes;
    s->profile.hitbox_count = COUNT(hitboxes);
    scene_add(s, "hit_reaction", TEXT("bone", "Spine"));
    return s;
}

/* From 5 m in front, at the height of the head. */
static sinew_query ray_at(double x)
{
    return (sinew_query){sizeof(sinew_query), .origin = {x, 1.6, 5}, .direction = {0, 0, -2}};
}

static sinew_query rewound(sinew_query query, double tick)
{
    query.has_time = true;
    query.time = tick / 60;
    return query;
}

static size_t ask(scene *s, sinew_query query)
{
    size_t count;
    assert_ok(s, sinew_world_query(s->world, &query, contacts, &count, &s->error));
    return count;
}

static void run_along_x(scene *s, int ticks)
{
    for (int i = 0; i < ticks; i++) {
        s->root.translation.x = 0.5 * (double)s->tick;
        scene_step(s, 1);
    }
}

static void a_character_may_be_met_at_a_time_of_its_own(void **state)
{
    scene *s = with_hitboxes(state);
    run_along_x(s, 90);
    double time = 70.0 / 60;
    sinew_query query = rewound(ray_at(35), 80);
    assert_int_equal(ask(s, query), 0);
    query.timed = (sinew_character_id[]){s->id + 1, s->id};
    query.times = (double[]){0, time};
    query.timed_count = 2;
    assert_int_equal(ask(s, query), 1);

    query.origin.x = 0.5 * (89 - 60);
    query.times = (double[]){time, -5};
    assert_int_equal(ask(s, query), 1);
    query.times = (double[]){time, NAN};
    assert_int_equal(sinew_query_check(&query, &s->error), SINEW_INVALID);
    assert_string_equal(s->error.field, "times");
}

static void a_ray_finds_the_side_and_the_ends_of_a_capsule(void **state)
{
    scene *s = with_hitboxes(state);
    s->root = (sinew_placement){{1e4, -1.6, 0}, turn_about(0, 1, 0, 30), {2, 2, 2}};
    scene_step(s, 1);
    assert_int_equal(ask(s, ray_at(1e4 + 0.12)), 1);
    assert_string_equal(contacts[0].hitbox, "head");
    assert_near(contacts[0].distance, 4.84, 1e-5);
    assert_near(contacts[0].point.x, 1e4 + 0.12, 1e-5);
    assert_vector(contacts[0].normal, 0.6, 0, 0.8, 1e-5);
    assert_int_equal(ask(s, ray_at(1e4 + 0.201)), 0);

    assert_int_equal(ask(s, (sinew_query){sizeof(sinew_query), .origin = {1e4, -1000, 0},
                                          .direction = {0, 1, 0}}),
                     1);
    assert_string_equal(contacts[0].hitbox, "Chest");
    assert_near(contacts[0].distance, 1000.3, 1e-4);
}

static void a_ray_ends_at_its_distance_and_sees_nothing_behind_it(void **state)
{
    scene *s = with_hitboxes(state);
    scene_step(s, 1);
    sinew_query ray = ray_at(0);
    ray.max_distance = 4.89;
    assert_int_equal(ask(s, ray), 0);
    ray.max_distance = 4.91;
    assert_int_equal(ask(s, ray), 1);
    ray.origin.z = -0.11;
    assert_int_equal(ask(s, ray), 0);
    ray.origin.z = -0.09;
    assert_int_equal(ask(s, ray), 1);
    assert_near(contacts[0].distance, 0, 0);
}

static void a_sweep_and_an_overlap_touch_with_their_radius(void **state)
{
    scene *s = with_hitboxes(state);
    scene_step(s, 1);
    sinew_query query = ray_at(0.12);
    query.kind = SINEW_QUERY_SWEEP;
    query.radius = 0.1f;
    assert_int_equal(ask(s, query), 1);
    assert_near(contacts[0].distance, 4.84, 1e-5);
    assert_near(contacts[0].point.z, 0.08, 1e-5);

    query = (sinew_query){sizeof query, SINEW_QUERY_OVERLAP, {0, 2, 0}, .radius = 0.26f};
    assert_int_equal(ask(s, query), 1);
    assert_near(contacts[0].distance, 0.25, 1e-5);
    query.radius = 0.24f;
    assert_int_equal(ask(s, query), 0);
}

static void every_moment_of_the_last_second_can_be_asked_and_none_before(void **state)
{
    scene *s = with_hitboxes(state);
    for (run_along_x(s, 61); s->tick < 140; run_along_x(s, 1)) {
        double oldest = (double)s->tick - 61;
        for (int i = 0; i <= 48; i++) {
            assert_int_equal(ask(s, rewound(ray_at(0.5 * (oldest + 1.25 * i)), oldest + 1.25 * i)),
                             1);
            assert_near(contacts[0].distance, 4.9, 1e-5);
        }
        size_t count;
        sinew_query late = rewound(ray_at(0), oldest - 0.01);
        assert_refused(s, sinew_world_query(s->world, &late, contacts, &count, &s->error),
                       "older than the history");
    }
    assert_int_equal(ask(s, rewound(ray_at(0.5 * 139), 500)), 1);
}

static void history_keeps_the_layers_and_the_tag_of_each_tick(void **state)
{
    scene *s = with_hitboxes(state);
    scene_send(s, TAG, .tag = 1);
    scene_step(s, 10);
    scene_send(s, LAYERS, .layers = 2);
    scene_send(s, TAG, .tag = 2);
    scene_step(s, 10);
    sinew_query living = ray_at(0);
    living.mask = 1;
    assert_int_equal(ask(s, living), 0);
    assert_int_equal(ask(s, rewound(living, 9.9)), 1);
    assert_int_equal(contacts[0].tag, 1);
    assert_int_equal(ask(s, ray_at(0)), 1);
    assert_int_equal(contacts[0].tag, 2);
}

static void a_ray_goes_through_so_many_characters_but_those_it_ignores(void **state)
{
    scene *s = with_hitboxes(state);
    const double depths[] = {-2, 1, -1, 2, 0};
    for (size_t i = 0; i < COUNT(depths); i++) {
        sinew_frame frame = scene_frame(s);
        frame.root.translation.z = depths[i];
        assert_ok(s, sinew_world_spawn(s->world, "profile", &frame.character, &s->error));
        assert_ok(s, sinew_world_step(s->world, &frame, 1, &s->error));
    }
    sinew_query ray = ray_at(0);
    ray.max_contacts = 3;
    ray.ignore = &(sinew_character_id){3};
    ray.ignore_count = 1;
    assert_int_equal(ask(s, ray), 3);
    assert_int_equal(contacts[0].character, 5);
    assert_int_equal(contacts[1].character, 6);
    assert_int_equal(contacts[2].character, 4);
}

static const sinew_verdict *shoot(scene *s, sinew_query shot)
{
    sinew_batch batch = {sizeof batch, .shots = &shot, .shot_count = 1};
    assert_ok(s, sinew_world_apply(s->world, &(sinew_command){SINEW_COMMAND_STEP, .step = &batch},
                                   &s->error));
    size_t count;
    return sinew_world_verdicts(s->world, &count);
}

static void a_past_life_can_be_shot_but_the_next_does_not_flinch(void **state)
{
    scene *s = with_hitboxes(state);
    scene_step(s, 10);
    assert_ok(s, sinew_world_despawn(s->world, s->id, &s->error));
    sinew_spawn_def again = {sizeof again, s->id, "profile"};
    assert_ok(s, sinew_world_apply(s->world, &(sinew_command){SINEW_COMMAND_SPAWN, .spawn = &again},
                                   &s->error));
    s->root.translation.x = 9;
    scene_step(s, 10);
    assert_int_equal(ask(s, ray_at(0)), 0);
    sinew_query shot = rewound(ray_at(0), 5);
    shot.strength = 20;
    assert_int_equal(shoot(s, shot)->contact_count, 1);
    scene_step(s, 50);
    assert_near(scene_angle(s, "Head"), 0, 0);
    assert_int_equal(shoot(s, shot)->status, SINEW_EXPIRED);
}

static void a_shot_at_an_old_tag_deals_no_hit(void **state)
{
    scene *s = with_hitboxes(state);
    scene_step(s, 10);
    scene_send(s, TAG, .tag = 2);
    scene_step(s, 10);
    sinew_query shot = rewound(ray_at(0), 5);
    shot.strength = 20;
    assert_int_equal(shoot(s, shot)->contact_count, 1);
    scene_step(s, 12);
    assert_near(scene_angle(s, "Head"), 0, 0);
}

static void a_rewound_shot_turns_the_bone_about_where_it_struck(void **state)
{
    scene *s = with_hitboxes(state);
    run_along_x(s, 30);
    sinew_query shot = rewound(ray_at(5 + 0.06), 10);
    shot.strength = 20;
    assert_string_equal(shoot(s, shot)->contacts[0].bone, "Head");
    scene_step(s, 12);
    double twist = 0.06 / hypot(0.06, 0.1);
    /* It is level with the head's joint, so the neck takes half. */
    sinew_quat turn = turn_about(-1, twist, 0, 10 * hypot(1, twist));
    assert_near(degrees_between(scene_local(s, "Head").rotation, turn), 0, 0.01);
}

/* The head's turn after a shot a little off its middle, if the root then moves and turns. */
static sinew_quat flinch_on_the_move(double speed, double turn_rate, int ticks_a_frame)
{
    void *state = scene_create();
    scene *s = with_hitboxes(&state);
    scene_step(s, 1);
    sinew_query shot = ray_at(0.02);
    shot.strength = 20;
    shoot(s, shot);
    while (s->tick <= 12) {
        s->tick += ticks_a_frame - 1;
        s->root.translation.x = speed * (double)s->tick / 60;
        s->root.rotation = turn_about(0, 1, 0, turn_rate * (double)s->tick / 60);
        scene_step(s, 1);
    }
    sinew_quat rotation = scene_local(s, "Head").rotation;
    scene_destroy(s);
    return rotation;
}

static void a_hit_travels_with_the_root_until_its_tick(void **state)
{
    (void)state;
    sinew_quat standing = flinch_on_the_move(0, 0, 1);
    assert_near(degrees_between(standing, sinew_quat_identity()),
                10 * hypot(1, 0.02 / hypot(0.02, 0.1)), 0.01);
    assert_near(degrees_between(flinch_on_the_move(6, 0, 1), standing), 0, 0.01);
    assert_near(degrees_between(flinch_on_the_move(-6, 700, 3), standing), 0, 0.01);
}

static void history_survives_a_swap_to_other_hitboxes(void **state)
{
    scene *s = with_hitboxes(state);
    s->profile.hitbox_count = 1;
    scene_step(s, 10);
    s->profile.hitbox_count = 2;
    assert_ok(s, sinew_world_put_profile(s->world, &s->profile, &s->error));
    scene_send(s, SWAP, .swap = {"profile"});
    scene_step(s, 10);
    sinew_query low = ray_at(0);
    low.origin.y = 1.2;
    assert_int_equal(ask(s, rewound(ray_at(0), 5)), 1);
    assert_int_equal(ask(s, rewound(low, 9.5)), 0);
    assert_int_equal(ask(s, rewound(low, 10)), 1);
}

static void rolling_back_restores_the_history_too(void **state)
{
    scene *s = with_hitboxes(state), *saved = scene_create();
    run_along_x(s, 70);
    assert_ok(s, sinew_world_copy(scene_world(saved), s->world, &s->error));
    scene_input(s, "Spine")->rotation = turn_about(0, 0, 1, 90);
    run_along_x(s, 20);
    assert_ok(s, sinew_world_copy(s->world, saved->world, &s->error));
    for (int tick = 9; tick < 70; tick++) {
        assert_int_equal(ask(s, rewound(ray_at(0.5 * tick), tick)), 1);
        assert_near(contacts[0].distance, 4.9, 1e-5);
    }
    scene_destroy(saved);
}

static void a_restored_character_can_be_shot_now_and_before(void **state)
{
    scene *s = with_hitboxes(state);
    static char bytes[1 << 14];
    size_t size;
    run_along_x(s, 70);
    assert_ok(s, sinew_character_snapshot(s->world, s->id, bytes, sizeof bytes, &size, &s->error));
    s->root.translation.y = 9;
    run_along_x(s, 10);
    assert_ok(s, sinew_character_restore(s->world, s->id, bytes, size, &s->error));
    assert_int_equal(ask(s, ray_at(0.5 * 69)), 1);
    assert_int_equal(ask(s, rewound(ray_at(0.5 * 30), 30)), 1);

    assert_ok(s, sinew_character_restore(s->world, 2, bytes, size, &s->error));
    sinew_query both = ray_at(0.5 * 69);
    both.max_contacts = 4;
    assert_int_equal(ask(s, both), 2);
}

static void a_gap_leaves_no_ghost(void **state)
{
    scene *s = with_hitboxes(state);
    run_along_x(s, 1);
    s->tick = 600;
    run_along_x(s, 1);
    assert_int_equal(ask(s, rewound(ray_at(0), 540)), 0);
    assert_int_equal(ask(s, rewound(ray_at(0.5 * 541), 540)), 1);
}

static void a_bad_shot_refuses_its_batch(void **state)
{
    scene *s = with_hitboxes(state);
    sinew_frame frame = scene_frame(s);
    sinew_query shot = {sizeof shot};
    sinew_batch batch = {sizeof batch, &frame, 1, &shot, 1};
    uint64_t before = sinew_world_hash(s->world);
    assert_refused(s,
                   sinew_world_apply(s->world, &(sinew_command){SINEW_COMMAND_STEP, .step = &batch},
                                     &s->error),
                   "shots.0.direction");
    assert_int_equal(sinew_world_hash(s->world), before);
}

static sinew_character_id spawn_untrusted(scene *s)
{
    sinew_spawn_def def = {sizeof def, sinew_world_unused_id(s->world), "profile", true};
    assert_ok(s, sinew_world_apply(s->world, &(sinew_command){SINEW_COMMAND_SPAWN, .spawn = &def},
                                   &s->error));
    return def.character;
}

static void step_at(scene *s, sinew_character_id id, int64_t tick, double z)
{
    sinew_frame frame = scene_frame(s);
    frame.character = id;
    frame.by_tick = true;
    frame.tick = tick;
    frame.root.translation.z = z;
    assert_ok(s, sinew_world_step(s->world, &frame, 1, &s->error));
}

static sinew_query opted_in(sinew_query query)
{
    query.meets_untrusted = true;
    return query;
}

static void assert_passes_through(scene *s, sinew_query query, sinew_character_id untrusted)
{
    assert_int_equal(ask(s, query), 1);
    assert_int_equal(contacts[0].character, 1);
    assert_int_equal(ask(s, opted_in(query)), 1);
    assert_int_equal(contacts[0].character, untrusted);
}

static void a_query_passes_through_an_untrusted_character_wherever_it_is_kept(void **state)
{
    scene *s = with_hitboxes(state), *other = scene_create();
    static char bytes[1 << 16];
    size_t size;
    scene_step(s, 1);
    sinew_character_id wall = spawn_untrusted(s);
    step_at(s, wall, 0, 0);
    assert_int_equal(sinew_character_hash(s->world, wall), sinew_character_hash(s->world, s->id));
    step_at(s, wall, 1, 2);
    assert_passes_through(s, ray_at(0), wall);

    assert_ok(s, sinew_world_copy(scene_world(other), s->world, &s->error));
    assert_passes_through(other, ray_at(0), wall);
    assert_ok(s, sinew_character_snapshot(s->world, wall, bytes, sizeof bytes, &size, &s->error));
    assert_ok(s, sinew_character_restore(other->world, 9, bytes, size, &s->error));
    assert_true(sinew_character_is_untrusted(other->world, 9));
    assert_ok(s, sinew_world_still(s->world, bytes, sizeof bytes, &size, &s->error));
    assert_ok(s, sinew_world_restore(other->world, bytes, size, &s->error));
    assert_true(sinew_character_is_untrusted(other->world, wall));
    assert_false(sinew_character_is_untrusted(other->world, s->id));

    assert_ok(s, sinew_world_despawn(s->world, wall, &s->error));
    assert_ok(s, sinew_world_snapshot(s->world, bytes, sizeof bytes, &size, &s->error));
    assert_ok(s, sinew_world_restore(other->world, bytes, size, &s->error));
    assert_passes_through(other, rewound(ray_at(0), 1), wall);
    scene_destroy(other);
}

static void an_untrusted_character_that_runs_ahead_costs_no_one_their_past(void **state)
{
    scene *s = with_hitboxes(state);
    scene_step(s, 10);
    sinew_character_id gone = spawn_untrusted(s), runner = spawn_untrusted(s);
    step_at(s, gone, 5, 2);
    assert_ok(s, sinew_world_despawn(s->world, gone, &s->error));
    step_at(s, runner, 1000, -9);
    assert_passes_through(s, rewound(ray_at(0), 5), gone);
    assert_ok(s, sinew_world_despawn(s->world, s->id, &s->error));
    step_at(s, runner, 1001, -9);
    assert_passes_through(s, rewound(ray_at(0), 5), gone);
}

static void among_untrusted_characters_alone_the_slowest_sets_the_time(void **state)
{
    scene *s = with_hitboxes(state);
    assert_ok(s, scene_try_start(s));
    sinew_character_id slow = spawn_untrusted(s), fast = spawn_untrusted(s);
    step_at(s, slow, 0, 0);
    step_at(s, fast, 100, 0);
    sinew_query shot = opted_in(rewound(ray_at(0), 0));
    assert_int_equal(shoot(s, shot)->contact_count, 1);
    step_at(s, slow, 61, 0);
    assert_int_equal(shoot(s, shot)->status, SINEW_EXPIRED);
}

static void note_fault(void *context, bool is_shot, size_t index, const sinew_error *fault)
{
    char *text = context;
    snprintf(text + strlen(text), 64, "%c%zu %.40s,", is_shot ? 's' : 'f', index, fault->field);
}

static void a_check_names_each_bad_part_and_changes_nothing(void **state)
{
    scene *s = with_hitboxes(state);
    scene_step(s, 1);
    const sinew_event events[] = {{SINEW_EVENT(TAG), .tag = 5}, {SINEW_EVENT(LOD), .lod = -1}};
    sinew_frame frame = scene_frame(s), frames[] = {frame, frame, frame, frame};
    frames[0].character = 77;
    frames[1].events = frames[2].events = events;
    frames[1].event_count = 2;
    frames[2].event_count = 1;
    sinew_query shots[] = {ray_at(0), {sizeof *shots}, rewound(ray_at(0), -999)};
    sinew_batch batch = {sizeof batch, frames, COUNT(frames), shots, COUNT(shots)};
    uint64_t before = sinew_world_hash(s->world);
    char faults[512] = "";
    assert_ok(s, sinew_world_check_step(s->world, &batch, note_fault, faults, &s->error));
    assert_string_equal(faults, "f0 character,f1 events.1.lod,f3 character,s1 direction,");
    assert_int_equal(sinew_world_hash(s->world), before);
    assert_ok(s, sinew_world_step(s->world, &frames[2], 1, &s->error));
    assert_ok(s, sinew_query_check(&shots[0], &s->error));
    assert_refused(s, sinew_query_check(&shots[1], &s->error), "direction");
}

static uint64_t tag_at(scene *s, sinew_query query)
{
    assert_int_equal(ask(s, query), 1);
    return contacts[0].tag;
}

static void layers_and_tags_act_at_once_and_leave_the_past_alone(void **state)
{
    scene *s = with_hitboxes(state), *other = scene_create();
    scene_step(s, 1);
    sinew_character_id clock;
    assert_ok(s, sinew_world_spawn(s->world, "profile", &clock, &s->error));
    step_at(s, clock, 10, 9);
    scene_send(s, TAG, .tag = 1);
    step_at(s, clock, 20, 9);
    scene_send(s, TAG, .tag = 2);
    scene_send(s, LAYERS, .layers = 2);
    sinew_query living = ray_at(0);
    living.mask = 1;
    static char bytes[1 << 16];
    size_t size;
    for (int stepped = 0; stepped < 2; stepped++) {
        assert_ok(s, sinew_world_snapshot(s->world, bytes, sizeof bytes, &size, &s->error));
        assert_ok(s, sinew_world_restore(scene_world(other), bytes, size, &s->error));
        assert_int_equal(ask(other, living), 0);
        assert_int_equal(tag_at(other, ray_at(0)), 2);
        assert_int_equal(tag_at(other, rewound(living, 10)), 0);
        assert_int_equal(tag_at(other, rewound(living, 11)), 1);
        assert_int_equal(tag_at(other, rewound(living, 20)), 1);
        assert_int_equal(ask(other, rewound(living, 21)), 0);
        step_at(s, s->id, 25 + stepped, 0);
    }
    scene_destroy(other);
}

static void a_range_of_zero_is_an_end(void **state)
{
    scene *s = with_hitboxes(state);
    scene_step(s, 1);
    sinew_query ray = ray_at(0);
    ray.has_range = true;
    assert_int_equal(ask(s, ray), 0);
    ray.range = 4.91;
    assert_int_equal(ask(s, ray), 1);
    ray.max_distance = 4.89;
    assert_int_equal(ask(s, ray), 0);
    ray.has_range = false;
    assert_refused(s, sinew_query_check(&ray, &s->error), "range: needs has_range");
}

static void a_shot_through_every_hitbox_deals_one_hit_at_the_nearest(void **state)
{
    scene *s = with_hitboxes(state);
    scene_step(s, 1);
    sinew_query shot = {sizeof shot,       .origin = {0, -5, 0}, .direction = {0, 1, 0},
                        .max_contacts = 4, .strength = 10,       .every_hitbox = true};
    const sinew_verdict *verdict = shoot(s, shot);
    assert_int_equal(verdict->contact_count, 2);
    assert_int_equal(verdict->contacts[0].hitbox_index, 1);
    assert_int_equal(verdict->contacts[1].hitbox_index, 0);
    assert_near(verdict->contacts[1].distance, 6.45, 1e-5);
    size_t count;
    assert_string_equal(sinew_world_hits(s->world, &count)->hit.bone, "Chest");
    assert_int_equal(count, 1);
    shot.max_contacts = 1;
    assert_int_equal(ask(s, shot), 1);
    assert_string_equal(contacts[0].hitbox, "Chest");
    shot.max_contacts = 0;
    assert_int_equal(sinew_query_check(&shot, &s->error), SINEW_INVALID);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(a_character_may_be_met_at_a_time_of_its_own),
        SCENE_TEST(a_ray_finds_the_side_and_the_ends_of_a_capsule),
        SCENE_TEST(a_ray_ends_at_its_distance_and_sees_nothing_behind_it),
        SCENE_TEST(a_sweep_and_an_overlap_touch_with_their_radius),
        SCENE_TEST(every_moment_of_the_last_second_can_be_asked_and_none_before),
        SCENE_TEST(history_keeps_the_layers_and_the_tag_of_each_tick),
        SCENE_TEST(a_ray_goes_through_so_many_characters_but_those_it_ignores),
        SCENE_TEST(a_past_life_can_be_shot_but_the_next_does_not_flinch),
        SCENE_TEST(a_shot_at_an_old_tag_deals_no_hit),
        SCENE_TEST(a_rewound_shot_turns_the_bone_about_where_it_struck),
        cmocka_unit_test(a_hit_travels_with_the_root_until_its_tick),
        SCENE_TEST(history_survives_a_swap_to_other_hitboxes),
        SCENE_TEST(rolling_back_restores_the_history_too),
        SCENE_TEST(a_restored_character_can_be_shot_now_and_before),
        SCENE_TEST(a_gap_leaves_no_ghost),
        SCENE_TEST(a_bad_shot_refuses_its_batch),
        SCENE_TEST(a_query_passes_through_an_untrusted_character_wherever_it_is_kept),
        SCENE_TEST(an_untrusted_character_that_runs_ahead_costs_no_one_their_past),
        SCENE_TEST(among_untrusted_characters_alone_the_slowest_sets_the_time),
        SCENE_TEST(a_check_names_each_bad_part_and_changes_nothing),
        SCENE_TEST(layers_and_tags_act_at_once_and_leave_the_past_alone),
        SCENE_TEST(a_range_of_zero_is_an_end),
        SCENE_TEST(a_shot_through_every_hitbox_deals_one_hit_at_the_nearest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
