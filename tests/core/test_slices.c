/* Steps that run in slices. */

#include "random_scene.h"

#include <sinew/snapshot.h>

#include <fenv.h>

enum { CROWD = 3, SHOTS = 4 };

static const sinew_hitbox_def head = {sizeof head, NULL, "Head", .radius = 50};

static void add_hitbox(scene *s)
{
    s->profile.hitboxes = &head;
    s->profile.hitbox_count = 1;
}

/* Returns how many slices it took. */
static int count_slices(scene *s, const sinew_batch *batch, double cost)
{
    assert_ok(s, sinew_world_begin_step(s->world, batch, &s->error));
    int slices = 1;
    while (!sinew_world_continue_step(s->world, cost)) {
        slices++;
    }
    return slices;
}

static void a_step_can_pause_after_every_tick_and_every_shot(void **state)
{
    scene *s = *state;
    add_hitbox(s);
    scene_step(s, 1);
    s->tick = 20;
    sinew_frame frame = scene_frame(s);
    sinew_query shot = {sizeof shot, .direction = {0, 1, 0}}, shots[] = {shot, shot, shot};
    assert_int_equal(count_slices(s, &(sinew_batch){sizeof(sinew_batch), &frame, 1, shots, 3}, 0),
                     23);
    assert_int_equal(count_slices(s, &(sinew_batch){sizeof(sinew_batch)}, (double)NAN), 1);
    assert_true(sinew_world_continue_step(s->world, 0));
}

static void a_slice_is_about_as_long_as_was_asked(void **state)
{
    scene *s = *state;
    scene_step(s, 1);
    s->tick = 60;
    sinew_frame frame = scene_frame(s);
    double ten_ticks = 9.5 * sinew_world_cost(s->world);
    assert_in_range(count_slices(s, &(sinew_batch){sizeof(sinew_batch), &frame, 1}, ten_ticks), 6,
                    7);
}

static void a_step_that_is_refused_has_not_begun(void **state)
{
    scene *s = *state;
    sinew_frame frames[] = {scene_frame(s), scene_frame(s)};
    assert_refused(
        s,
        sinew_world_begin_step(s->world, &(sinew_batch){sizeof(sinew_batch), frames, 2}, &s->error),
        "another frame");
    scene_step(s, 1);
}

static void a_world_in_mid_step_refuses_all_else_and_can_be_destroyed(void **state)
{
    scene *s = *state, *other = scene_create();
    scene_add(s, "breathing", NUMBER("influence", 1));
    scene_step(s, 1);
    s->tick = 10;
    sinew_frame frame = scene_frame(s);
    frame.events = &(sinew_event){SINEW_EVENT(SWAP), .swap = {s->profile.name}};
    frame.event_count = 1;
    sinew_batch batch = {sizeof batch, &frame, 1};
    assert_ok(s, sinew_world_begin_step(s->world, &batch, &s->error));
    assert_false(sinew_world_continue_step(s->world, 0));

    const char *busy = "middle of a step";
    sinew_error *error = &s->error;
    size_t size;
    assert_refused(s, sinew_world_begin_step(s->world, &batch, error), busy);
    assert_refused(s, sinew_world_despawn(s->world, s->id, error), busy);
    assert_refused(s, sinew_world_copy(s->world, scene_world(other), error), busy);
    assert_refused(s, sinew_character_copy(other->world, s->world, s->id, error), busy);
    assert_refused(s, sinew_world_snapshot(s->world, NULL, 0, &size, error), busy);
    assert_refused(s, sinew_character_restore(s->world, s->id, NULL, 0, error), busy);
    assert_refused(s, sinew_character_preview(s->world, &frame, s->input, error), busy);
    assert_refused(s, sinew_character_gizmos(s->world, s->id, "breathing", NULL, NULL, error),
                   busy);
    assert_ok(s, sinew_world_set_limits(s->world, NULL, error));
    assert_true(sinew_world_cost(s->world) > 0);
    scene_destroy(other);
}

/* ---- Sliced against whole ---- */

static void assert_same_worlds(const sinew_world *a, const sinew_world *b)
{
    static unsigned char bytes[2][1 << 20];
    size_t sizes[2];
    assert_int_equal(sinew_world_snapshot(a, bytes[0], sizeof *bytes, &sizes[0], NULL), SINEW_OK);
    assert_int_equal(sinew_world_snapshot(b, bytes[1], sizeof *bytes, &sizes[1], NULL), SINEW_OK);
    assert_int_equal(sizes[0], sizes[1]);
    assert_memory_equal(bytes[0], bytes[1], sizes[0]);

    const sinew_verdict *ours = sinew_world_verdicts(a, &sizes[0]),
                        *theirs = sinew_world_verdicts(b, &sizes[1]);
    assert_int_equal(sizes[0], sizes[1]);
    for (size_t i = 0; i < sizes[0]; i++) {
        assert_int_equal(ours[i].status, theirs[i].status);
        assert_int_equal(ours[i].contact_count, theirs[i].contact_count);
        for (size_t k = 0; k < ours[i].contact_count; k++) {
            assert_memory_equal(&ours[i].contacts[k].point, &theirs[i].contacts[k].point,
                                sizeof(sinew_point));
        }
    }
}

static void gather(random_scene *c)
{
    scene *s = c->s;
    s->world_def.frame_ticks = random_scene_below(c, 8);
    add_hitbox(s);
    random_scene_rig(c);
    size_t count;
    const sinew_modifier_type *const *types = sinew_world_types(scene_world(s), &count);
    while (s->profile.modifier_count < 3) {
        random_scene_modifier(c, types[1 + random_scene_below(c, count - 1)]);
    }
    assert_ok(s, scene_try_start(s));
    for (int i = 1; i < CROWD; i++) {
        assert_ok(
            s, sinew_world_spawn(s->world, s->profile.name, &(sinew_character_id){0}, &s->error));
    }
}

/* Frames on ticks and between them, some with a gap, a teleport or a swap; and shots. */
static sinew_batch make_batch(random_scene *c, double *time)
{
    static sinew_frame frames[CROWD];
    static sinew_query shots[SHOTS];
    static sinew_event events[2];
    events[0] = (sinew_event){SINEW_EVENT(TELEPORT), .teleport = {SINEW_TELEPORT_RESET}};
    events[1] = (sinew_event){SINEW_EVENT(SWAP), .swap = {c->s->profile.name, 0.1}};
    *time += (1 + random_scene_below(c, 24)) / 120.0;
    for (size_t i = 0; i < CROWD; i++) {
        frames[i] = scene_frame(c->s);
        frames[i].character = (sinew_character_id)i + 1;
        frames[i].by_tick = false;
        frames[i].time = *time;
        frames[i].events = &events[random_scene_below(c, 2)];
        frames[i].event_count = random_scene_below(c, 4) == 0;
    }
    for (size_t i = 0; i < SHOTS; i++) {
        shots[i] = (sinew_query){sizeof *shots,
                                 .origin = c->s->root.translation,
                                 .direction = {1, (float)i, 0},
                                 .has_time = true,
                                 .time = *time - 0.2 * random_scene_below(c, 7),
                                 .max_contacts = CROWD,
                                 .strength = 10};
    }
    return (sinew_batch){sizeof(sinew_batch), frames, random_scene_below(c, CROWD + 1), shots,
                         random_scene_below(c, SHOTS + 1)};
}

static void no_slicing_and_no_rounding_mode_changes_a_bit(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 100; seed++) {
        random_scene c = {seed, seed % 4 == 0, scene_create()};
        scene *s = c.s, *sliced = scene_create();
        gather(&c);
        double time = 0;
        for (int i = 0; i < 12; i++) {
            random_scene_motion(&c);
            random_scene_event(&c);
            assert_ok(s, sinew_world_copy(scene_world(sliced), s->world, &s->error));
            sinew_batch batch = make_batch(&c, &time);
            assert_ok(s, sinew_world_apply(s->world,
                                           &(sinew_command){SINEW_COMMAND_STEP, .step = &batch},
                                           &s->error));
            double tick = sinew_character_cost(s->world, s->id);
            fesetround(FE_UPWARD);
            sinew_status status = sinew_world_begin_step(sliced->world, &batch, &s->error);
            while (!sinew_world_continue_step(sliced->world, tick * random_scene_below(&c, 4))) {
                assert_int_equal(fegetround(), FE_UPWARD);
            }
            fesetround(FE_TONEAREST);
            assert_ok(s, status);
            assert_same_worlds(s->world, sliced->world);
        }
        scene_destroy(sliced);
        scene_destroy(s);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(a_step_can_pause_after_every_tick_and_every_shot),
        SCENE_TEST(a_slice_is_about_as_long_as_was_asked),
        SCENE_TEST(a_step_that_is_refused_has_not_begun),
        SCENE_TEST(a_world_in_mid_step_refuses_all_else_and_can_be_destroyed),
        cmocka_unit_test(no_slicing_and_no_rounding_mode_changes_a_bit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
