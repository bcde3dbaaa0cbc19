/* What allocates, what does not, and what happens when an allocation fails. */

#include "golden_scene.h"
#include "scene.h"

#include <stdlib.h>

typedef struct allocation_log {
    long allocations;
    long fail_at; /* The allocation of this number fails. 0: none. */
    size_t bytes;
} allocation_log;

static void *allocate(void *context, size_t size)
{
    allocation_log *l = context;
    if (++l->allocations == l->fail_at) {
        return NULL;
    }
    l->bytes += size;
    return aligned_alloc(64, size);
}

static void release(void *context, void *block, size_t size)
{
    ((allocation_log *)context)->bytes -= size;
    free(block);
}

static sinew_world_def counted(allocation_log *l)
{
    return (sinew_world_def){sizeof(sinew_world_def), .allocator = {allocate, release, l}};
}

static sinew_world *open_golden_scene(allocation_log *l, int frames)
{
    sinew_world_def def = counted(l);
    sinew_world *world;
    uint64_t digest;
    assert_int_equal(sinew_world_create(&def, &world, NULL), SINEW_OK);
    assert_int_equal(golden_scene_open(world, NULL), SINEW_OK);
    assert_int_equal(golden_scene_play(world, 0, frames, &digest, NULL), SINEW_OK);
    return world;
}

static void an_allocator_needs_both_functions(void **state)
{
    scene *s = *state;
    const sinew_allocator half = {.allocate = allocate};
    sinew_world *world;
    sinew_compact_table *table;
    sinew_compact_encoder *encoder;
    sinew_compact_decoder *decoder;
    sinew_world_def of_world = {sizeof of_world, .allocator = half};
    sinew_compact_table_def of_table = {sizeof of_table, .allocator = half};
    sinew_compact_encoder_def of_encoder = {sizeof of_encoder, .allocator = half};
    sinew_compact_decoder_def of_decoder = {sizeof of_decoder, .allocator = half};
    assert_refused(s, sinew_world_create(&of_world, &world, &s->error), "needs both");
    assert_refused(s, sinew_compact_table_create(&of_table, &table, &s->error), "needs both");
    assert_refused(s, sinew_compact_encoder_create(&of_encoder, &encoder, &s->error), "needs both");
    assert_refused(s, sinew_compact_decoder_create(&of_decoder, &decoder, &s->error), "needs both");
}

static void a_step_allocates_nothing(void **state)
{
    scene *s = *state;
    allocation_log l = {0};
    s->world_def = counted(&l);
    scene_declare(s, (sinew_setting)VECTOR("wind", 0, 0, 0));
    scene_add(s, "hit_reaction", TEXT("bone", "Spine"), NUMBER("influence", 0.5));
    scene_add(s, "spring_chain", TEXT("chains.0.root_bone", "Tail0"),
              TEXT("chains.0.end_bone", "Tail4"));
    scene_bind(s, "external_force", "wind");
    scene_output(s);
    long before = l.allocations;
    for (int i = 0; i < 100; i++, s->tick += i % 3 + (i == 50 ? 500 : 0)) {
        scene_assign(s, (sinew_setting)VECTOR("wind", i, 0, 0));
        scene_send(s, HIT, .hit = {{1, 0, 0}, 5});
        scene_step(s, 1);
    }
    assert_int_equal(l.allocations, before);
    sinew_world_destroy(s->world);
    s->world = NULL;
    assert_int_equal(l.bytes, 0);
}

static void no_modifier_allocates_in_a_step(void **state)
{
    (void)state;
    allocation_log l = {0};
    sinew_world *world = open_golden_scene(&l, 11); /* Its first shot and tween make their room. */
    long before = l.allocations;
    uint64_t digest;
    assert_int_equal(golden_scene_play(world, 11, 55, &digest, NULL), SINEW_OK);
    assert_int_equal(l.allocations, before);
    sinew_world_destroy(world);
}

static void swapping_to_and_fro_and_copying_stop_allocating(void **state)
{
    (void)state;
    allocation_log l = {0};
    sinew_world *world = open_golden_scene(&l, 1), *saved = open_golden_scene(&l, 0);
    long before = 0;
    for (int i = 0; i < 8; i++) {
        before = i == 4 ? l.allocations : before;
        sinew_event swap = {SINEW_EVENT(SWAP), .swap = {"pageant"}};
        assert_int_equal(sinew_world_send_events(world, GOLDEN_SCENE_CHARACTER, &swap, 1, NULL),
                         SINEW_OK);
        assert_int_equal(golden_scene_step(world, 100 + i, NULL), SINEW_OK);
        assert_int_equal(sinew_world_copy(saved, world, NULL), SINEW_OK);
        assert_int_equal(sinew_character_copy(world, saved, GOLDEN_SCENE_CHARACTER, NULL),
                         SINEW_OK);
    }
    assert_int_equal(l.allocations, before);
    sinew_world_destroy(world);
    sinew_world_destroy(saved);
    assert_int_equal(l.bytes, 0);
}

static void copying_to_and_fro_after_a_restore_does_not_grow(void **state)
{
    (void)state;
    static char bytes[1 << 16];
    size_t size;
    allocation_log l = {0};
    sinew_world *live = open_golden_scene(&l, 1), *saved = open_golden_scene(&l, 1);
    assert_int_equal(
        sinew_character_snapshot(live, GOLDEN_SCENE_CHARACTER, bytes, sizeof bytes, &size, NULL),
        SINEW_OK);
    assert_int_equal(sinew_world_copy(saved, live, NULL), SINEW_OK);
    assert_int_equal(sinew_character_restore(live, GOLDEN_SCENE_CHARACTER, bytes, size, NULL),
                     SINEW_OK);
    long before = 0;
    for (int i = 0; i < 5; i++) {
        before = i == 1 ? l.allocations : before;
        assert_int_equal(sinew_world_copy(live, saved, NULL), SINEW_OK);
        assert_int_equal(sinew_world_copy(saved, live, NULL), SINEW_OK);
    }
    assert_int_equal(l.allocations, before);
    sinew_world_destroy(live);
    sinew_world_destroy(saved);
}

static void failing_any_allocation_of_the_definitions_leaks_nothing(void **state)
{
    (void)state;
    sinew_status status = SINEW_NO_MEMORY;
    for (long n = 1; status != SINEW_OK; n++) {
        allocation_log l = {.fail_at = n};
        sinew_world_def def = counted(&l);
        sinew_world *world;
        sinew_error error = {0};
        status = sinew_world_create(&def, &world, &error);
        status = status == SINEW_OK ? golden_scene_open(world, &error) : status;
        assert_int_equal(status, l.allocations < n ? SINEW_OK : SINEW_NO_MEMORY);
        assert_int_equal(error.status, status);
        sinew_world_destroy(world);
        assert_int_equal(l.bytes, 0);
    }
}

typedef sinew_status operation(sinew_world *world, const void *context);

/* Fails each of its allocations in turn, until it gets through. Returns how many failed. */
static long sweep(allocation_log *l, sinew_world *world, operation *operate, const void *context)
{
    uint64_t before = sinew_world_hash(world);
    for (long n = 1;; n++) {
        l->fail_at = l->allocations + n;
        sinew_status status = operate(world, context);
        l->fail_at = 0;
        if (status == SINEW_OK) {
            return n - 1;
        }
        assert_int_equal(status, SINEW_NO_MEMORY);
        assert_int_equal(sinew_world_hash(world), before);
    }
}

static sinew_status step_frame(sinew_world *world, const void *number)
{
    return golden_scene_step(world, *(const int *)number, NULL);
}

static sinew_status copy_world(sinew_world *world, const void *from)
{
    return sinew_world_copy(world, from, NULL);
}

static sinew_status restore_world(sinew_world *world, const void *from)
{
    static char bytes[1 << 18];
    size_t size;
    assert_int_equal(sinew_world_snapshot(from, bytes, sizeof bytes, &size, NULL), SINEW_OK);
    return sinew_world_restore(world, bytes, size, NULL);
}

static void a_command_that_runs_out_of_memory_changes_nothing(void **state)
{
    (void)state;
    allocation_log l = {0};
    sinew_world *world = open_golden_scene(&l, 0),
                *undisturbed = open_golden_scene(&l, GOLDEN_SCENE_FRAMES);
    long failures = 0;
    for (int number = 0; number < GOLDEN_SCENE_FRAMES; number++) {
        failures += sweep(&l, world, step_frame, &number);
    }
    assert_true(failures > 20);
    assert_int_equal(sinew_world_hash(world), sinew_world_hash(undisturbed));
    sinew_world_destroy(world);
    sinew_world_destroy(undisturbed);
    assert_int_equal(l.bytes, 0);
}

static void a_copy_or_a_restore_that_runs_out_of_memory_changes_nothing(void **state)
{
    (void)state;
    allocation_log plenty = {0}, l = {0};
    sinew_world *from = open_golden_scene(&plenty, GOLDEN_SCENE_MIDPOINT);
    operation *const ways[] = {copy_world, restore_world};
    for (size_t i = 0; i < COUNT(ways); i++) {
        sinew_world *world = open_golden_scene(&l, 3);
        assert_true(sweep(&l, world, ways[i], from) > 5);
        assert_int_equal(sinew_world_hash(world), sinew_world_hash(from));
        sinew_world_destroy(world);
        assert_int_equal(l.bytes, 0);
    }
    sinew_world_destroy(from);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(an_allocator_needs_both_functions),
        SCENE_TEST(a_step_allocates_nothing),
        cmocka_unit_test(no_modifier_allocates_in_a_step),
        cmocka_unit_test(swapping_to_and_fro_and_copying_stop_allocating),
        cmocka_unit_test(copying_to_and_fro_after_a_restore_does_not_grow),
        cmocka_unit_test(failing_any_allocation_of_the_definitions_leaks_nothing),
        cmocka_unit_test(a_command_that_runs_out_of_memory_changes_nothing),
        cmocka_unit_test(a_copy_or_a_restore_that_runs_out_of_memory_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
