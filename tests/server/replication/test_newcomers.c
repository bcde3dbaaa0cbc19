/* A late joiner gets a character as it is. */
#include "fixtures/room_fixture.h"
#include "mannequin.h"
#include "same.h"

#include <stdio.h>

static const sinew_subscription everything = {sizeof everything};
static const sinew_setting half[] = {{"influence", SINEW_NUMBER(0.5)}};
static const sinew_setting on_head[] = {{"bone", SINEW_TEXT("Head")}};
static const sinew_setting on_neck[] = {{"bone", SINEW_TEXT("Neck")}};
static const sinew_binding by_mood = {"influence", "mood"};
static const sinew_modifier_def extra = {sizeof extra, "extra", "trail", on_head, 1};
static const sinew_event to_half = {SINEW_EVENT(SET), .set = {"a", half, 1}};

static void define(room_fixture *p)
{
    sinew_error error;
    sinew_mannequin_clips clips;
    expect_ok(sinew_mannequin_clips_make(&clips, &error), &error);
    for (size_t i = 0; i < SINEW_MANNEQUIN_CLIPS; i++) {
        granted(memory_client_apply(&p->authority, clips.puts[i]));
    }
    sinew_mannequin_clips_free(&clips);
    const sinew_modifier_def stack[] = {
        sinew_mannequin_body,
        {sizeof *stack, "a", "trail", on_head, 1},
        {sizeof *stack, "b", "trail", on_head, 1, .bindings = &by_mood, 1},
        {sizeof *stack, "c", "trail", on_head, 1},
        {sizeof *stack, "d", "trail", on_head, 1}};
    const sinew_state_def states[] = {{sizeof *states, "tired", &to_half, 1},
                                      {sizeof *states, "armed"}};
    const sinew_variable_def mood = {sizeof mood, "mood", SINEW_NUMBER(1)};
    sinew_profile_def profile = {
        sizeof profile,      "hero",         "mannequin",         .variables = &mood,
        .variable_count = 1, .stack = stack, .modifier_count = 5, .states = states,
        .state_count = 2};
    granted(memory_client_apply(
        &p->authority, (sinew_command){SINEW_COMMAND_PUT_RIG, .put_rig = &sinew_mannequin_rig}));
    granted(memory_client_apply(
        &p->authority, (sinew_command){SINEW_COMMAND_PUT_PROFILE, .put_profile = &profile}));
}

static sinew_character_id spawn(room_fixture *p)
{
    return granted(spawn_with(&p->authority, "hero", (sinew_spawn_options){0}))->character;
}

static const sinew_newcomer *join_late(room_fixture *p)
{
    room_fixture_invite(p, SINEW_ROLE_VIEWER, &everything);
    return expect_news(&p->other, SINEW_NEWS_SPAWN)->newcomer;
}

static const sinew_command *profile_of(memory_client *client, sinew_character_id id)
{
    const sinew_reply *reply =
        granted(memory_client_call(client, (sinew_request){SINEW_REQUEST(BLUEPRINT), id}));
    return reply->commands[reply->command_count - 2];
}

static const char *motion_of(memory_client *client, sinew_character_id id)
{
    sinew_request get = {SINEW_REQUEST(GET), id, .modifier = "body", .path = "motion"};
    return granted(memory_client_call(client, get))->value.text;
}

/* Any of these may be refused, if its modifier has been removed. */
static const sinew_event edits[] = {
    {SINEW_EVENT(SET), .set = {"c", half, 1}},
    {SINEW_EVENT(SET), .set = {"b", half, 1}},
    {SINEW_EVENT(SET), .set = {"d", on_neck, 1}},
    {SINEW_EVENT(BIND), .bind = {"b", "influence"}},
    {SINEW_EVENT(BIND), .bind = {"c", "influence", "mood"}},
    {SINEW_EVENT(TWEEN), .tween = {"d", "influence", NULL, 0.25, 0.2}},
    {SINEW_EVENT(INSERT), .insert = {&extra, 2}},
    {SINEW_EVENT(REMOVE), .remove = {"c"}},
    {SINEW_EVENT(MOVE), .move = {"d", 1}},
    {SINEW_EVENT(MOVE), .move = {"a", -1}},
    {SINEW_EVENT(ENTER), .enter = {"tired"}},
    {SINEW_EVENT(PLAY_MOTION), .play_motion = {"body", "crouch"}},
    {SINEW_EVENT(SWAP), .swap = {"hero"}},
};

static void its_edits_make_a_new_character_the_same(void **state)
{
    room_fixture *p = *state;
    define(p);
    uint32_t random = 1;
    for (int round = 0; round < 150; round++) {
        sinew_character_id id = spawn(p);
        int64_t tick = 0;
        for (int i = 0; i < round % 12; i++) {
            random = random * 1664525 + 1013904223;
            send_event(&p->authority, id, edits[(random >> 8) % SINEW_COUNT(edits)]);
            if (random >> 30 == 0) {
                granted(send_frame(&p->authority, frame_at(id, tick++)));
            }
        }
        if (round % 5 == 1) {
            room_fixture_move(p, round % 2);
        }
        const sinew_newcomer *met = join_late(p);
        sinew_character_id twin = spawn(p);
        for (size_t i = 0; i < met->edit_count; i++) {
            granted(send_event(&p->authority, twin, *met->edits[i]));
        }
        for (int64_t later = tick; later <= tick + 30; later += 30) {
            granted(send_frame(&p->authority, frame_at(id, later)));
            granted(send_frame(&p->authority, frame_at(twin, later)));
        }
        same_command(profile_of(&p->authority, id), profile_of(&p->player, twin));
        char motion[SINEW_MAX_NAME + 1];
        snprintf(motion, sizeof motion, "%s", motion_of(&p->authority, id));
        assert_string_equal(motion, motion_of(&p->authority, twin));
        granted(memory_client_apply(&p->authority,
                                    (sinew_command){SINEW_COMMAND_DESPAWN, .despawn = id}));
        granted(memory_client_apply(&p->authority,
                                    (sinew_command){SINEW_COMMAND_DESPAWN, .despawn = twin}));
    }
}

static void it_has_its_states_layers_and_tag_even_after_a_failover(void **state)
{
    room_fixture *p = *state;
    define(p);
    sinew_character_id id = spawn(p);
    const sinew_newcomer *met = join_late(p);
    assert_true(met->edit_count == 0 && met->state_count == 0 && met->layers == 1 && met->tag == 0);

    const sinew_event events[] = {{SINEW_EVENT(LAYERS), .layers = 0},
                                  {SINEW_EVENT(TAG), .tag = UINT64_MAX},
                                  {SINEW_EVENT(ENTER), .enter = {"tired"}},
                                  {SINEW_EVENT(ENTER), .enter = {"armed"}},
                                  {SINEW_EVENT(ENTER), .enter = {"tired"}}};
    for (size_t i = 0; i < SINEW_COUNT(events); i++) {
        granted(send_event(&p->authority, id, events[i]));
        assert_int_equal(expect_news(&p->other, SINEW_NEWS_EVENT)->event->kind, events[i].kind);
    }
    for (int64_t round = 0; round < 2; round++) {
        met = join_late(p);
        assert_true(met->layers == 0 && met->tag == UINT64_MAX && met->state_count == 2);
        assert_string_equal(met->states[0], "armed");
        assert_string_equal(met->states[1], "tired");
        granted(send_frame(&p->authority, frame_at(id, round)));
        room_fixture_move(p, false);
    }
    granted(send_event(&p->authority, id, (sinew_event){SINEW_EVENT(LEAVE), .leave = {"armed"}}));
    met = join_late(p);
    assert_int_equal(met->state_count, 1);
    assert_string_equal(met->states[0], "tired");
}

static void edits_too_large_for_a_message_cost_no_watcher_its_place(void **state)
{
    room_fixture *p = *state;
    define(p);
    sinew_character_id id = spawn(p);
    p->rooms.context.limits.message_bytes = 8192;
    for (int i = 0; i < 200; i++) {
        granted(send_event(&p->authority, id, to_half));
    }
    assert_true(join_late(p)->lacks_edits);
    granted(send_frame(&p->authority, frame_at(id, 0)));
    assert_false(join_late(p)->lacks_edits);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ROOM_TEST(its_edits_make_a_new_character_the_same),
        ROOM_TEST(it_has_its_states_layers_and_tag_even_after_a_failover),
        ROOM_TEST(edits_too_large_for_a_message_cost_no_watcher_its_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
