/* What an editor reads: a character's blueprint, its input, its hitboxes and the room's step time.
 */
#include "fixtures/room_fixture.h"

#include <string.h>

enum { WALKER = 1 };

static room_fixture *with_a_viewer(void **state)
{
    room_fixture *p = *state;
    granted(memory_client_spawn(&p->authority, 0));
    room_fixture_invite(p, SINEW_ROLE_VIEWER, NULL);
    return p;
}

static const sinew_reply *ask(room_fixture *p, sinew_request_kind kind)
{
    return memory_client_call(&p->other, (sinew_request){sizeof(sinew_request), kind, WALKER});
}

static const sinew_profile_def *profile_in(const sinew_reply *reply)
{
    for (size_t i = 0; i < reply->command_count; i++) {
        if (reply->commands[i]->kind == SINEW_COMMAND_PUT_PROFILE) {
            return reply->commands[i]->put_profile;
        }
    }
    fail_msg("the blueprint has no profile");
    return NULL;
}

static void edit(room_fixture *p)
{
    static const sinew_setting shared[] = {{"properties.spring_freq", SINEW_NUMBER(7)}};
    static const sinew_property_set_def set = {sizeof set, "soft", "wiggle_rotation", shared, 1};
    granted(memory_client_apply(
        &p->authority, (sinew_command){SINEW_COMMAND_PUT_PROPERTY_SET, .put_property_set = &set}));
    const sinew_rig *rig = sinew_character_rig(p->rooms.first->world, WALKER);
    const sinew_setting settings[] = {{"bone", SINEW_TEXT(sinew_rig_bone_name(rig, 1))},
                                      {"max_lod", SINEW_NUMBER(3)},
                                      {"influence", SINEW_NUMBER(0.25)},
                                      {"property_set", SINEW_TEXT("soft")}};
    const sinew_modifier_def added = {sizeof added, "added", "wiggle_rotation", settings, 4};
    const sinew_setting live = {"influence", SINEW_NUMBER(0.75)}, undone = {"max_lod", SINEW_NONE};
    const sinew_event events[] = {
        {SINEW_EVENT(INSERT), .insert = {&added, 0}},
        {SINEW_EVENT(SET), .set = {"added", &undone, 1}},
        {SINEW_EVENT(SET), .set = {"added", &live, 1}},
        {SINEW_EVENT(BIND), .bind = {"added", "properties.angular_damp", "mood"}},
    };
    for (size_t i = 0; i < SINEW_COUNT(events); i++) {
        granted(send_event(&p->authority, WALKER, events[i]));
    }
    granted(send_frame(&p->authority, frame_at(WALKER, 0)));
}

static void a_blueprint_has_the_edits_and_makes_a_twin(void **state)
{
    room_fixture *p = with_a_viewer(state);
    edit(p);
    const sinew_reply *reply = granted(ask(p, SINEW_REQUEST_BLUEPRINT));
    const sinew_profile_def *profile = profile_in(reply);
    assert_string_equal(profile->stack[0].name, "added");
    assert_int_equal(profile->stack[0].setting_count, 3);
    assert_string_equal(profile->stack[0].bindings[0].variable, "mood");

    sinew_world *empty, *room = p->rooms.first->world;
    sinew_frame frame = frame_at(0, 0);
    sinew_world_def def = crowd_world_def();
    assert_int_equal(sinew_world_create(&def, &empty, NULL), SINEW_OK);
    for (size_t i = 0; i < reply->command_count; i++) {
        assert_int_equal(sinew_world_apply(empty, reply->commands[i], NULL), SINEW_OK);
    }
    assert_int_equal(sinew_world_spawn(empty, profile->name, &frame.character, NULL), SINEW_OK);
    assert_int_equal(sinew_world_step(empty, &frame, 1, NULL), SINEW_OK);
    for (int tick = 1; tick <= 20; tick++) {
        frame = frame_to(WALKER, tick, 0.01 * tick * tick);
        granted(send_frame(&p->authority, frame));
        assert_int_equal(sinew_world_step(empty, &frame, 1, NULL), SINEW_OK);
    }
    const sinew_output *ours = sinew_character_output(empty, WALKER);
    assert_memory_equal(ours->bones, sinew_character_output(room, WALKER)->bones,
                        ours->bone_count * sizeof *ours->bones);
    sinew_world_destroy(empty);
}

static void a_blueprint_keeps_present_variables_secret(void **state)
{
    room_fixture *p = with_a_viewer(state);
    sinew_frame frame = frame_at(WALKER, 0);
    frame.variables = &(sinew_assignment){"mood", SINEW_NUMBER(42)};
    frame.variable_count = 1;
    granted(send_frame(&p->authority, frame));
    const sinew_profile_def *profile = profile_in(granted(ask(p, SINEW_REQUEST_BLUEPRINT)));
    assert_true(profile->variable_count > 0);
    for (size_t i = 0; i < profile->variable_count; i++) {
        assert_true(profile->variables[i].value.number != 42);
    }
}

static void the_input_is_the_last_frame_whole(void **state)
{
    room_fixture *p = with_a_viewer(state);
    expect_refusal(ask(p, SINEW_REQUEST_INPUT), SINEW_NOT_FOUND, "character", "no frame");
    sinew_frame frame = frame_to(WALKER, 0, 3);
    frame.translations = (sinew_channel){&(sinew_vec3){4, 5, 6}, 1, &(sinew_bone){2}};
    granted(send_frame(&p->authority, frame));
    granted(send_frame(&p->authority, frame_at(WALKER, 30)));
    const sinew_frame *input = granted(ask(p, SINEW_REQUEST_INPUT))->frame;
    assert_true(input->time == 0.5 && input->root.translation.x == 3);
    assert_int_equal(input->transforms.count, 5);
    assert_true(((const sinew_transform *)input->transforms.values)[2].translation.y == 5);
}

static void hitboxes_are_where_a_rewound_shot_finds_them(void **state)
{
    room_fixture *p = with_a_viewer(state);
    assert_int_equal(granted(ask(p, SINEW_REQUEST_HITBOXES))->gizmo_count, 0);
    for (int tick = 0; tick <= 90; tick++) {
        granted(send_frame(&p->authority, frame_to(WALKER, tick, tick)));
    }
    assert_float_equal(granted(ask(p, SINEW_REQUEST_HITBOXES))->gizmos[0]->from.x, 90, 0.5);
    sinew_request past = {SINEW_REQUEST(HITBOXES), WALKER, .has_time = true, .time = 45.5 / 60};
    sinew_gizmo box = *granted(memory_client_call(&p->other, past))->gizmos[0];
    assert_float_equal(box.from.x, 45.5, 0.4);

    sinew_query ray = {sizeof ray, .origin = {box.from.x, box.from.y, 5}, .direction = {0, 0, -1},
                       .has_time = true, .time = past.time};
    sinew_request query = {SINEW_REQUEST(QUERY), .query = &ray};
    assert_int_equal(granted(memory_client_call(&p->authority, query))->verdicts->contact_count, 1);
    past.time = 0.1;
    expect_refusal(memory_client_call(&p->other, past), SINEW_EXPIRED, "time", "older");
}

static void each_read_names_a_character_that_is_not_there(void **state)
{
    room_fixture *p = *state;
    room_fixture_invite(p, SINEW_ROLE_VIEWER, NULL);
    expect_refusal(ask(p, SINEW_REQUEST_BLUEPRINT), SINEW_NOT_FOUND, "character", "no character");
    expect_refusal(ask(p, SINEW_REQUEST_INPUT), SINEW_NOT_FOUND, "character", "no character");
    expect_refusal(ask(p, SINEW_REQUEST_HITBOXES), SINEW_NOT_FOUND, "character", "no character");
}

static double a_millisecond_a_look(void *context)
{
    (void)context;
    static double seconds;
    return seconds += 0.001;
}

static void a_pong_tells_what_steps_have_taken(void **state)
{
    room_fixture *p = with_a_viewer(state);
    assert_true(granted(ask(p, SINEW_REQUEST_PING))->step_seconds == 0);
    p->rooms.first->context->callbacks.work_clock = a_millisecond_a_look;
    granted(send_frame(&p->authority, frame_at(WALKER, 0)));
    assert_float_equal(granted(ask(p, SINEW_REQUEST_PING))->step_seconds, 0.001, 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ROOM_TEST(a_blueprint_has_the_edits_and_makes_a_twin),
        ROOM_TEST(a_blueprint_keeps_present_variables_secret),
        ROOM_TEST(the_input_is_the_last_frame_whole),
        ROOM_TEST(hitboxes_are_where_a_rewound_shot_finds_them),
        ROOM_TEST(each_read_names_a_character_that_is_not_there),
        ROOM_TEST(a_pong_tells_what_steps_have_taken),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
