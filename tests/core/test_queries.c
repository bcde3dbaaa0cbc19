/* Hitboxes, their history, and the queries against it. */

#include "scene.h"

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
    assert_near(degrees_between(scene_local(s, "Head").rotation, turn_about(0, 1, 0, 20)), 0, 0.01);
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(a_ray_finds_the_side_and_the_ends_of_a_capsule),
        SCENE_TEST(a_ray_ends_at_its_distance_and_sees_nothing_behind_it),
        SCENE_TEST(a_sweep_and_an_overlap_touch_with_their_radius),
        SCENE_TEST(every_moment_of_the_last_second_can_be_asked_and_none_before),
        SCENE_TEST(history_keeps_the_layers_and_the_tag_of_each_tick),
        SCENE_TEST(a_ray_goes_through_so_many_characters_but_those_it_ignores),
        SCENE_TEST(a_past_life_can_be_shot_but_the_next_does_not_flinch),
        SCENE_TEST(a_shot_at_an_old_tag_deals_no_hit),
        SCENE_TEST(a_rewound_shot_turns_the_bone_about_where_it_struck),
        SCENE_TEST(history_survives_a_swap_to_other_hitboxes),
        SCENE_TEST(rolling_back_restores_the_history_too),
        SCENE_TEST(a_restored_character_can_be_shot_now_and_before),
        SCENE_TEST(a_gap_leaves_no_ghost),
        SCENE_TEST(a_bad_shot_refuses_its_batch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
