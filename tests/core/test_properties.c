/* What must hold for every stack, on random rigs, settings, motions and events.
 * SINEW_SEEDS multiplies the number of trials. */

#include "random_scene.h"

#include <stdlib.h>
#include <string.h>

static const sinew_hitbox_def hitboxes[] = {
    {sizeof *hitboxes, NULL, "Head", .to = {0, 0.1f, 0}, 0.1f}};

static uint64_t trials(uint64_t usual)
{
    const char *factor = getenv("SINEW_SEEDS");
    return factor ? usual * strtoull(factor, NULL, 10) : usual;
}

/* One modifier of the type that the seed picks, and some others. */
static scene *make_scene(random_scene *c, uint64_t seed, bool wild, const char *simd)
{
    static const uint32_t rates[] = {60, 60, 60, 1, 30, 144, 240};
    static sinew_rig_def source;
    *c = (random_scene){seed, wild, scene_create()};
    scene *s = c->s;
    s->world_def.simd = simd;
    s->world_def.tick_rate = rates[random_scene_below(c, COUNT(rates))];
    s->profile.hitboxes = hitboxes;
    s->profile.hitbox_count = COUNT(hitboxes);
    random_scene_rig(c);
    size_t count;
    const sinew_modifier_type *const *types = sinew_world_types(scene_world(s), &count);
    const sinew_modifier_type *first = types[seed % count];
    if (strcmp(first->name, "retarget") == 0) {
        source = mannequin;
        source.name = "source";
        s->source_rig = &source;
    }
    if (!random_scene_modifier(c, first)) {
        fail_msg("seed %d found no settings that %s accepts", (int)seed, first->name);
    }
    for (size_t more = random_scene_below(c, 3); more > 0; more--) {
        random_scene_modifier(c, types[1 + random_scene_below(c, count - 1)]);
    }
    return s;
}

static void play(random_scene *c, int frames)
{
    for (int i = 0; i < frames; i++) {
        random_scene_motion(c);
        while (random_scene_below(c, 3) == 0) {
            random_scene_event(c);
        }
        c->s->tick += random_scene_below(c, 8) == 0 ? random_scene_below(c, 4) : 0;
        scene_step(c->s, 1);
    }
}

static void ignore_gizmo(void *context, const sinew_gizmo *gizmo)
{
    (void)context;
    assert_true(isfinite(gizmo->from.x + gizmo->to.x + (double)gizmo->radius));
}

static void no_accepted_input_gives_a_pose_that_is_not_finite(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < trials(400); seed++) {
        random_scene c;
        scene *s = make_scene(&c, seed, seed % 7 != 0, NULL);
        for (int frame = 0; frame < 30; frame++) {
            play(&c, 1);
            const sinew_output *output = scene_output(s);
            for (const sinew_transform *bone = output->bones;
                 bone < output->bones + output->bone_count; bone++) {
                sinew_vec3 sum = sinew_vec3_add(bone->translation, bone->scale);
                if (!isfinite(sum.x + sum.y + sum.z) ||
                    !(fabsf(sinew_quat_dot(bone->rotation, bone->rotation) - 1) < 1e-4f)) {
                    fail_msg("seed %d, first a %s: bone %d on frame %d", (int)seed,
                             s->stack[0].type, (int)(bone - output->bones), frame);
                }
            }
            sinew_character_gizmos(s->world, s->id, "a", ignore_gizmo, NULL, NULL);
        }
        scene_destroy(s);
    }
}

static void a_refused_event_changes_nothing(void **state)
{
    (void)state;
    int refusals = 0;
    for (uint64_t seed = 0; seed < trials(100); seed++) {
        random_scene c;
        scene *s = make_scene(&c, seed, true, NULL);
        for (int i = 0; i < 30; i++) {
            play(&c, i % 5 == 0);
            uint64_t before = sinew_world_hash(s->world);
            if (random_scene_event(&c) != SINEW_OK) {
                assert_int_equal(sinew_world_hash(s->world), before);
                assert_true(s->error.message[0] != '\0');
                refusals++;
            }
        }
        scene_destroy(s);
    }
    assert_true(refusals > 100);
}

/* Some of the input's translations, rotations and scales, as if they were in skeleton space. */
static void play_in_skeleton_space(random_scene *c)
{
    scene *s = c->s;
    sinew_vec3 translations[SCENE_BONES], scales[SCENE_BONES];
    sinew_quat rotations[SCENE_BONES];
    sinew_bone bones[3][SCENE_BONES];
    size_t counts[3] = {0};
    random_scene_motion(c);
    sinew_frame frame = scene_frame(s);
    for (size_t part = 0; part < COUNT(counts); part++) {
        uint32_t thirds = random_scene_below(c, 4);
        for (size_t i = 0; i < frame.transforms.count; i++) {
            if (random_scene_below(c, 3) < thirds) {
                bones[part][counts[part]++] = (sinew_bone)i;
            }
        }
    }
    for (size_t i = 0; i < frame.transforms.count; i++) {
        const sinew_transform *any = &s->input[random_scene_below(c, frame.transforms.count)];
        translations[i] = any->translation;
        rotations[i] = any->rotation;
        scales[i] = any->scale;
    }
    frame.space = SINEW_SPACE_SKELETON;
    frame.transforms.count = 0;
    frame.translations = (sinew_channel){translations, counts[0], bones[0]};
    frame.rotations = (sinew_channel){rotations, counts[1], bones[1]};
    frame.scales = (sinew_channel){scales, counts[2], bones[2]};
    assert_ok(s, sinew_world_step(s->world, &frame, 1, &s->error));
    s->assignment_count = 0;
    s->tick++;
}

static void every_instruction_set_gives_the_same_bits(void **state)
{
    (void)state;
    const char *const sets[] = {"scalar", "sse2", "avx2", "avx512", "neon"};
    for (uint64_t seed = 0; seed < trials(60); seed++) {
        uint64_t hashes[COUNT(sets)] = {0};
        for (size_t i = 0; i < COUNT(sets); i++) {
            sinew_world *world;
            if (sinew_world_create(&(sinew_world_def){sizeof(sinew_world_def), .simd = sets[i]},
                                   &world, NULL) != SINEW_OK) {
                continue;
            }
            size_t count, springs = 0;
            const sinew_modifier_type *const *types = sinew_world_types(world, &count);
            while (strcmp(types[springs]->name, "spring_chain") != 0) {
                springs++;
            }
            sinew_world_destroy(world);
            random_scene c;
            scene *s = make_scene(&c, seed * count + springs, seed % 2, sets[i]);
            play(&c, 20);
            for (int frame = 0; frame < 4; frame++) {
                play_in_skeleton_space(&c);
            }
            hashes[i] = sinew_world_hash(s->world);
            assert_int_equal(hashes[i], hashes[0]);
            scene_destroy(s);
        }
    }
}

typedef struct loading {
    sinew_world *world;
    int seed;
} loading;

static void load_command(void *context, const sinew_command *command)
{
    const loading *l = context;
    sinew_error error;
    if (sinew_world_apply(l->world, command, &error) != SINEW_OK) {
        fail_msg("seed %d: %s: %s", l->seed, error.field, error.message);
    }
}

static void a_blueprint_loads_whatever_has_been_set(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < trials(300); seed++) {
        random_scene c;
        scene *s = make_scene(&c, seed, seed % 3 == 0, NULL);
        sinew_world_def def = {sizeof def, s->world_def.tick_rate};
        loading l = {.seed = (int)seed};
        assert_ok(s, sinew_world_create(&def, &l.world, &s->error));
        for (int round = 0; round < 4; round++) {
            for (int i = 0; i < 12; i++) {
                random_scene_event(&c);
            }
            scene_step(s, 2);
            assert_ok(s, sinew_character_blueprint(s->world, s->id, load_command, &l, &s->error));
        }
        sinew_world_destroy(l.world);
        scene_destroy(s);
    }
}

enum { CROWD = 19 };

/* Most characters get a frame, each with motion, events, a space and a time of its own. */
static size_t make_crowd_frames(random_scene *c, sinew_frame *frames)
{
    static sinew_transform bones[CROWD][SCENE_BONES];
    static sinew_assignment assignments[CROWD][SCENE_ITEMS];
    scene *s = c->s;
    size_t count = 0;
    s->tick += random_scene_below(c, 8) == 0 ? 3 : 1;
    for (s->id = 1; s->id <= CROWD; s->id++) {
        if (random_scene_below(c, 12) == 0) {
            continue;
        }
        random_scene_motion(c);
        if (random_scene_below(c, 30) == 0) {
            random_scene_event(c);
        }
        sinew_frame frame = scene_frame(s);
        frame.transforms.values = memcpy(bones[count], s->input, sizeof s->input);
        frame.variables = memcpy(assignments[count], s->assignments, sizeof s->assignments);
        s->assignment_count = 0;
        if (random_scene_below(c, 3) == 0) {
            frame.space = SINEW_SPACE_SKELETON;
            frame.transforms.count = 1 + random_scene_below(c, frame.transforms.count);
        }
        frame.by_tick = random_scene_below(c, 6) != 0;
        frame.time = ((double)frame.tick + 0.5) / sinew_world_tick_rate(s->world);
        frames[count++] = frame;
    }
    return count;
}

static void spawn_crowd(scene *s)
{
    assert_ok(s, scene_try_start(s));
    for (sinew_character_id id = 1; id < CROWD;) {
        assert_ok(s, sinew_world_spawn(s->world, s->profile.name, &id, &s->error));
    }
}

/* The smallest slices step each character alone. */
static void compare_with_each_alone(random_scene *c, int seed)
{
    scene *s = c->s;
    sinew_world *alone;
    sinew_world_def def = {sizeof def, .simd = s->world_def.simd,
                           .tick_rate = sinew_world_tick_rate(s->world)};
    assert_ok(s, sinew_world_create(&def, &alone, &s->error));
    for (int round = 0; round < 8; round++) {
        sinew_frame frames[CROWD];
        sinew_batch batch = {sizeof batch, frames, make_crowd_frames(c, frames)};
        assert_ok(s, sinew_world_copy(alone, s->world, &s->error));
        assert_ok(s, sinew_world_step(s->world, frames, batch.frame_count, &s->error));
        assert_ok(s, sinew_world_begin_step(alone, &batch, &s->error));
        while (!sinew_world_continue_step(alone, 0)) {
        }
        for (sinew_character_id id = 1; id <= CROWD; id++) {
            const sinew_output *a = sinew_character_output(s->world, id),
                               *b = sinew_character_output(alone, id);
            size_t bones = a->bone_count;
            if (sinew_character_hash(s->world, id) != sinew_character_hash(alone, id) ||
                a->notice_count != b->notice_count ||
                memcmp((const char *)a->bones, b->bones, bones * sizeof *a->bones) != 0 ||
                memcmp(sinew_character_changed_bones(s->world, id),
                       sinew_character_changed_bones(alone, id), bones) != 0) {
                fail_msg("seed %d, first a %s: character %d in round %d", seed, s->stack[0].type,
                         (int)id, round);
            }
        }
    }
    sinew_world_destroy(alone);
}

static void nobodys_bits_depend_on_who_shares_its_batch(void **state)
{
    (void)state;
    const char *const sets[] = {NULL, "scalar", NULL, "sse2", "neon"};
    for (uint64_t seed = 0; seed < trials(310); seed++) {
        const char *simd = sets[seed / 2 % COUNT(sets)];
        sinew_world_def def = {sizeof def, .simd = simd};
        sinew_world *world;
        if (sinew_world_create(&def, &world, NULL) != SINEW_OK) {
            continue;
        }
        sinew_world_destroy(world);
        random_scene c;
        scene *s = make_scene(&c, seed, seed % 3 == 0, simd);
        spawn_crowd(s);
        compare_with_each_alone(&c, (int)seed);
        scene_destroy(s);
    }
}

/* Random settings seldom put a free spring, a limit and a pin in neighbouring lanes. */
static void springs_that_take_different_branches_share_a_batch(void **state)
{
    (void)state;
    for (int seed = 0; seed < 6; seed++) {
        random_scene c = {(uint64_t)seed, .s = scene_create()};
        scene *s = c.s;
        s->world_def.tick_rate = seed % 2 ? 60 : 144;
        random_scene_rig(&c);
        scene_add(s, "wiggle_rotation", TEXT("bone", "Ear"));
        scene_add(s, "wiggle_position", TEXT("bone", "Neck"));
        scene_add(s, "spring_tree", TEXT("root", "Root"), TEXT("attachable_bones.0.bone", "Chest"));
        spawn_crowd(s);
        for (s->id = 1; s->id <= CROWD; s->id++) {
            scene_set(s, "wiggle_rotation", NUMBER("properties.spring_freq", s->id % 3),
                      NUMBER("properties.swing_span", s->id % 2 ? 5 : 180));
            scene_set(s, "wiggle_position", NUMBER("properties.max_distance", s->id % 4 * 0.02));
            if (s->id % 2) {
                scene_set(s, "spring_tree", VECTOR("attachable_bones.0.point", 0, s->id * 0.01, 0),
                          NUMBER("force", s->id));
            }
        }
        compare_with_each_alone(&c, seed);
        scene_destroy(s);
    }
}

typedef void duplicator(scene *to, const scene *from);

static void copy_world(scene *to, const scene *from)
{
    assert_ok(to, sinew_world_copy(to->world, from->world, &to->error));
}

static void restore_world(scene *to, const scene *from)
{
    static char bytes[1 << 20];
    size_t size;
    assert_ok(to, sinew_world_snapshot(from->world, bytes, sizeof bytes, &size, &to->error));
    assert_ok(to, sinew_world_restore(to->world, bytes, size, &to->error));
}

static void copy_character(scene *to, const scene *from)
{
    assert_ok(to, sinew_character_copy(to->world, from->world, from->id, &to->error));
}

static void restore_character(scene *to, const scene *from)
{
    static char bytes[1 << 20];
    size_t size;
    assert_ok(to, sinew_character_snapshot(from->world, from->id, bytes, sizeof bytes, &size,
                                           &to->error));
    assert_ok(to, sinew_character_restore(to->world, from->id, bytes, size, &to->error));
}

/* This also shows that no modifier keeps anything outside its named state. */
static void a_duplicate_goes_on_as_the_original_does(void **state)
{
    (void)state;
    duplicator *const ways[] = {copy_world, restore_world, copy_character, restore_character,
                                restore_character};
    for (uint64_t seed = 0; seed < trials(300); seed++) {
        random_scene c, copy;
        scene *s = make_scene(&c, seed, seed % 3 == 0, NULL);
        scene *t = make_scene(&copy, seed, seed % 3 == 0, "scalar");
        play(&copy, 3);
        play(&c, 12);
        for (int pending = 0; pending < 3; pending++) {
            random_scene_event(&c);
        }
        ways[seed % COUNT(ways)](t, s);
        assert_int_equal(sinew_character_hash(t->world, t->id),
                         sinew_character_hash(s->world, s->id));

        copy.seed = c.seed;
        copy.last_bone = c.last_bone;
        t->tick = s->tick;
        t->root = s->root;
        memcpy(t->input, s->input, sizeof t->input);
        play(&c, 12);
        play(&copy, 12);
        if (sinew_world_hash(t->world) != sinew_world_hash(s->world)) {
            fail_msg("seed %d, first a %s", (int)seed, s->stack[0].type);
        }
        scene_destroy(s);
        scene_destroy(t);
    }
}

static void a_bone_that_is_not_marked_as_changed_is_as_it_came(void **state)
{
    (void)state;
    size_t unmarked = 0;
    for (uint64_t seed = 0; seed < trials(200); seed++) {
        random_scene c;
        scene *s = make_scene(&c, seed, false, NULL);
        play(&c, 10);
        sinew_frame input = {sizeof input};
        assert_true(sinew_character_input(s->world, s->id, &input));
        const sinew_transform *given = s->source_rig
                                           ? sinew_rig_rest(sinew_character_rig(s->world, s->id))
                                           : input.transforms.values;
        const bool *changed = sinew_character_changed_bones(s->world, s->id);
        for (size_t i = 0; i < scene_output(s)->bone_count; i++) {
            if (!changed[i]) {
                assert_memory_equal(&scene_output(s)->bones[i], &given[i], sizeof *given);
                unmarked++;
            }
        }
        scene_destroy(s);
    }
    assert_true(unmarked > 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_accepted_input_gives_a_pose_that_is_not_finite),
        cmocka_unit_test(a_refused_event_changes_nothing),
        cmocka_unit_test(every_instruction_set_gives_the_same_bits),
        cmocka_unit_test(a_blueprint_loads_whatever_has_been_set),
        cmocka_unit_test(nobodys_bits_depend_on_who_shares_its_batch),
        cmocka_unit_test(springs_that_take_different_branches_share_a_batch),
        cmocka_unit_test(a_bone_that_is_not_marked_as_changed_is_as_it_came),
        cmocka_unit_test(a_duplicate_goes_on_as_the_original_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
