/* Every request, without sockets, against a local world. */
#include "check.h"
#include "fixtures/memory_client.h"
#include "same.h"
#include "samples.h"

typedef struct fixture {
    sinew_room_table rooms;
    memory_client client;
    crowd *people;
} fixture;

/* Three characters that have had two frames. */
static int set_up(void **state)
{
    fixture *f = *state = present(calloc(1, sizeof *f));
    rooms_open(&f->rooms, (sinew_allocator){0});
    f->people = crowd_create(5, 3);
    memory_client_join(&f->client, &f->rooms, NULL, 0);
    memory_client_bring(&f->client, f->people);
    for (int tick = 0; tick < 2; tick++) {
        crowd_expect(f->people, memory_client_apply(&f->client, crowd_move(f->people, tick)));
    }
    return 0;
}

static int tear_down(void **state)
{
    fixture *f = *state;
    memory_client_leave(&f->client);
    crowd_destroy(f->people);
    sinew_room_table_close(&f->rooms);
    free(f);
    return 0;
}

static const sinew_reply *ask(fixture *f, sinew_request request)
{
    return present(memory_client_call(&f->client, request));
}

static const sinew_reply *view_of(fixture *f, sinew_character_id character, sinew_view view)
{
    view.size = sizeof view;
    return ask(f, (sinew_request){SINEW_REQUEST(POSES), .characters = &character,
                                  .character_count = 1, .view = &view});
}

static void expect_same_world(const fixture *f)
{
    assert_int_equal(sinew_world_hash(f->client.session.outbox.member->room->world),
                     sinew_world_hash(f->people->world));
}

static void notices_and_skipped_ticks_come_back(void **state)
{
    fixture *f = *state;
    sinew_event reset = {SINEW_EVENT(RESET)};
    sinew_command step = crowd_move(f->people, 200);
    f->people->frames[1].events = &reset;
    f->people->frames[1].event_count = 1;
    const sinew_reply *reply = present(memory_client_apply(&f->client, step));
    crowd_expect(f->people, reply);
    assert_int_equal(reply->outputs[1]->skipped_ticks, 199 - 60);
    assert_int_equal(reply->outputs[1]->jump_tick, 200 - 59);
    assert_string_equal(reply->outputs[1]->notices[0].name, "started");
}

static void expect_same_outcome(fixture *f, sinew_command command)
{
    sinew_error local = {SINEW_OK};
    sinew_world_apply(f->people->world, &command, &local);
    const sinew_reply *reply = present(memory_client_apply(&f->client, command));
    expect_error(&reply->error, local.status, local.field, local.message);
    expect_same_world(f);
}

static void commands_pass_and_fail_in_the_words_of_a_local_world(void **state)
{
    fixture *f = *state;
    for (size_t i = 0; i < sample_command_count; i++) {
        expect_same_outcome(f, sample_commands[i]);
    }
    for (size_t i = 0; i < sample_event_count; i++) {
        sinew_event_list list = {sizeof list, 2, &sample_events[i], 1};
        expect_same_outcome(f, (sinew_command){SINEW_COMMAND_EVENTS, .events = &list});
    }
    expect_same_outcome(f, crowd_move(f->people, 1));
    expect_same_outcome(f, crowd_move(f->people, 2));
    expect_same_outcome(f, (sinew_command){SINEW_COMMAND_DROP_RIG, .drop = "line\nbreak"});
}

static void shots_and_queries_get_the_verdicts_of_a_local_world(void **state)
{
    fixture *f = *state;
    sinew_query shots[] = {
        {sizeof *shots, .origin = {-5, 0.1, 10000.1}, .direction = {1, 0, 0}, .max_contacts = 9},
        {sizeof *shots, .origin = {0, 9, 0}, .direction = {0, 1, 0}},
        {sizeof *shots, .direction = {0, 0, 1}, .has_time = true, .time = -50},
    };
    sinew_command step = crowd_move(f->people, 2);
    f->people->batch.shots = shots;
    f->people->batch.shot_count = SINEW_COUNT(shots);
    const sinew_reply *reply = present(memory_client_apply(&f->client, step));
    crowd_expect(f->people, reply);
    assert_int_equal(reply->verdicts[0].contact_count, 3);
    assert_int_equal(reply->verdicts[2].status, SINEW_EXPIRED);

    size_t count;
    reply = ask(f, (sinew_request){SINEW_REQUEST(QUERY), .query = &shots[0]});
    same_verdict(&sinew_world_verdicts(f->people->world, &count)[0], &reply->verdicts[0]);
    reply = ask(f, (sinew_request){SINEW_REQUEST(QUERY), .query = &shots[2]});
    assert_int_equal(reply->error.status, SINEW_EXPIRED);
}

static void a_view_picks_bones_and_adds_the_hash(void **state)
{
    fixture *f = *state;
    const sinew_output *local = sinew_character_output(f->people->world, 2);
    const char *const bones[] = {"b4", "Head"};
    const sinew_reply *reply = view_of(f, 2, (sinew_view){.bones = bones, .bone_count = 2});
    assert_int_equal(reply->outputs[0]->bone_count, 2);
    assert_memory_equal(&reply->outputs[0]->bones[0], &local->bones[4], sizeof(sinew_transform));
    assert_memory_equal(&reply->outputs[0]->bones[1], &local->bones[1], sizeof(sinew_transform));
    assert_int_equal(reply->hashes[0], 0);

    reply = view_of(f, 2, (sinew_view){.no_bones = true, .hash = true});
    assert_int_equal(reply->outputs[0]->bone_count, 0);
    assert_int_equal(reply->outputs[0]->tick, 1);
    assert_int_equal(reply->hashes[0], sinew_character_hash(f->people->world, 2));
}

static void a_skeleton_space_view_stacks_the_bones_up(void **state)
{
    fixture *f = *state;
    memory_client_spawn(&f->client, 9);
    const sinew_reply *reply = view_of(f, 9, (sinew_view){.space = SINEW_SPACE_SKELETON});
    for (int i = 0; i < 5; i++) {
        assert_float_equal(reply->outputs[0]->bones[i].translation.y, 0.1f * (float)(i + 1), 1e-6f);
    }

    /* Character 1 has its root at x = y = 0, and unturned. */
    sinew_placement placed;
    assert_int_equal(sinew_character_bone(f->people->world, 1, 3, &placed, NULL), SINEW_OK);
    reply = view_of(f, 1, (sinew_view){0, SINEW_SPACE_SKELETON, (const char *[]){"b3"}, 1});
    assert_float_equal(reply->outputs[0]->bones[0].translation.x, placed.translation.x, 1e-6f);
    assert_float_equal(reply->outputs[0]->bones[0].rotation.x, placed.rotation.x, 1e-6f);
}

static void a_view_finds_its_bones_in_each_rig(void **state)
{
    fixture *f = *state;
    sinew_bone_def bones[] = {{"b1", -1, {{7, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}}},
                              {"b0", -1, SINEW_IDENTITY}};
    sinew_rig_def rig = {sizeof rig, "chain", bones, 2};
    memory_client_apply(&f->client, (sinew_command){SINEW_COMMAND_PUT_RIG, .put_rig = &rig});
    memory_client_apply(&f->client, f->people->definitions[1]);
    memory_client_spawn(&f->client, 9);

    sinew_view view = {sizeof view, .bones = (const char *[]){"b1"}, .bone_count = 1};
    sinew_request request = {SINEW_REQUEST(POSES), .view = &view,
                             .characters = (sinew_character_id[]){1, 9, 1}, .character_count = 3};
    const sinew_reply *reply = ask(f, request);
    const sinew_transform *local = &sinew_character_output(f->people->world, 1)->bones[1];
    assert_memory_equal(reply->outputs[0]->bones, local, sizeof *local);
    assert_memory_equal(reply->outputs[1]->bones, &bones[0].rest, sizeof *local);
    assert_memory_equal(reply->outputs[2]->bones, local, sizeof *local);

    view.bones = (const char *[]){"b4"};
    expect_error(&ask(f, request)->error, SINEW_NOT_FOUND, "view.bones.0", "b4");
}

static void a_bad_view_refuses_its_step(void **state)
{
    fixture *f = *state;
    sinew_command step = crowd_move(f->people, 2);
    sinew_view view = {sizeof view, .bones = (const char *[]){"b0", "Haed"}, .bone_count = 2};
    sinew_request request = {SINEW_REQUEST(COMMAND), .command = &step, .view = &view};
    expect_error(&ask(f, request)->error, SINEW_NOT_FOUND, "view.bones.1", "nearest is \"Head\"");
    view.no_bones = true;
    expect_error(&ask(f, request)->error, SINEW_INVALID, "view.bones", "no_bones");
    view = (sinew_view){sizeof view, .space = 2};
    expect_error(&ask(f, request)->error, SINEW_INVALID, "view.space", "not 2");
    expect_same_world(f);
}

static void a_bone_a_value_and_the_stack_can_be_read(void **state)
{
    fixture *f = *state;
    sinew_placement placed;
    assert_int_equal(sinew_character_bone(f->people->world, 3, 1, &placed, NULL), SINEW_OK);
    same_placement(
        &placed,
        &ask(f, (sinew_request){SINEW_REQUEST(BONE), .character = 3, .bone = "Head"})->placement);

    sinew_request get = {SINEW_REQUEST(GET), .character = 3, .modifier = "lagging", .path = "lag"};
    same_value(&(sinew_value)SINEW_NUMBER(0.25), &ask(f, get)->value);
    get.path = "bone";
    same_value(&(sinew_value)SINEW_TEXT("b1"), &ask(f, get)->value);
    get.modifier = NULL;
    get.path = "mood";
    assert_float_equal(ask(f, get)->value.number, 0.1f, 1e-7f);

    const sinew_reply *reply = ask(f, (sinew_request){SINEW_REQUEST(STACK), .character = 3});
    assert_int_equal(reply->modifier_count, 1);
    assert_string_equal(reply->stack[0].name, "lagging");
    assert_string_equal(reply->stack[0].type, "trail");
}

static void reads_that_name_nothing_are_refused(void **state)
{
    fixture *f = *state;
    static const sinew_request_kind kinds[] = {SINEW_REQUEST_BONE, SINEW_REQUEST_GET,
                                               SINEW_REQUEST_GIZMOS, SINEW_REQUEST_STACK};
    for (size_t i = 0; i < SINEW_COUNT(kinds); i++) {
        sinew_request request = {sizeof request, kinds[i], .character = 77};
        expect_error(&ask(f, request)->error, SINEW_NOT_FOUND, "character", "77");
        request.character = 1;
        assert_int_equal(ask(f, request)->error.status == SINEW_OK,
                         kinds[i] == SINEW_REQUEST_STACK);
    }
    expect_error(&view_of(f, 77, (sinew_view){0})->error, SINEW_NOT_FOUND, "characters.0", "77");
}

typedef struct cursor {
    const void *const *items;
    size_t left;
} cursor;

static const void *next_item(cursor *at)
{
    assert_true(at->left-- > 0);
    return *at->items++;
}

static void compare_gizmo(void *at, const sinew_gizmo *gizmo)
{
    same_gizmo(gizmo, next_item(at));
}

static void compare_row(void *at, const sinew_row_info *row)
{
    same_row(row, next_item(at));
}

static void gizmos_come_back_whole_from_many_messages(void **state)
{
    fixture *f = *state;
    f->rooms.context.limits.message_bytes = 500;
    size_t before = f->client.replies_sent;
    const sinew_reply *reply =
        ask(f, (sinew_request){SINEW_REQUEST(GIZMOS), .character = 2, .modifier = "lagging"});
    assert_true(f->client.replies_sent > before + 5);
    assert_int_equal(reply->gizmo_count, 40);
    cursor at = {(const void *const *)reply->gizmos, reply->gizmo_count};
    sinew_character_gizmos(f->people->world, 2, "lagging", compare_gizmo, &at, NULL);
    assert_int_equal(at.left, 0);
}

static void expect_rows(const sinew_row *table, const sinew_row_info *const *rows, size_t count)
{
    cursor at = {(const void *const *)rows, count};
    sinew_describe(table, compare_row, &at);
    assert_int_equal(at.left, 0);
}

static void describe_gives_every_table(void **state)
{
    fixture *f = *state;
    const sinew_reply *reply = ask(f, (sinew_request){SINEW_REQUEST(DESCRIBE)});
    expect_rows(sinew_common_rows(), reply->common_rows, reply->common_row_count);
    size_t count;
    const sinew_modifier_type *const *types = sinew_world_types(f->people->world, &count);
    assert_int_equal(reply->type_count, count);
    for (size_t i = 0; i < count; i++) {
        assert_string_equal(reply->types[i]->name, types[i]->name);
        assert_string_equal(reply->types[i]->meaning, types[i]->meaning);
        assert_string_equal(reply->types[i]->example, types[i]->example ? types[i]->example : "");
        expect_rows(types[i]->rows, reply->types[i]->rows, reply->types[i]->row_count);
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(notices_and_skipped_ticks_come_back),
        TEST(commands_pass_and_fail_in_the_words_of_a_local_world),
        TEST(shots_and_queries_get_the_verdicts_of_a_local_world),
        TEST(a_view_picks_bones_and_adds_the_hash),
        TEST(a_skeleton_space_view_stacks_the_bones_up),
        TEST(a_view_finds_its_bones_in_each_rig),
        TEST(a_bad_view_refuses_its_step),
        TEST(a_bone_a_value_and_the_stack_can_be_read),
        TEST(reads_that_name_nothing_are_refused),
        TEST(gizmos_come_back_whole_from_many_messages),
        TEST(describe_gives_every_table),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
