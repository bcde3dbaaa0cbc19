/* What players and viewers may not do, and what a player has to itself. */
#include "fixtures/room_fixture.h"

enum { NPC = 1, GIVEN = 2, OWN = SINEW_FIRST_PLAYER_ID };

static void spawn_one_of_each(room_fixture *p)
{
    sinew_member_id player = p->player.protocol.welcome.member;
    assert_int_equal(granted(memory_client_spawn(&p->authority, 0))->character, NPC);
    granted(spawn_with(&p->authority, "walker", (sinew_spawn_options){.owner = player}));
    assert_int_equal(granted(memory_client_spawn(&p->player, 0))->character, OWN);
}

static uint64_t world_hash(const room_fixture *p)
{
    return sinew_world_hash(p->rooms.first->world);
}

static void a_player_deals_no_hits_but_may_ask_what_a_shot_would_find(void **state)
{
    room_fixture *p = *state;
    spawn_one_of_each(p);
    granted(send_frame(&p->authority, frame_at(NPC, 0)));
    uint64_t before = world_hash(p);
    expect_refusal(send_event(&p->player, OWN, a_hit), SINEW_DENIED, "events.0.hit", "deal hits");
    sinew_frame frame = frame_at(GIVEN, 0);
    frame.events = &a_hit;
    frame.event_count = 1;
    expect_refusal(send_frame(&p->player, frame), SINEW_DENIED, "frames.0.events.0.hit", "hits");

    sinew_query shot = {sizeof shot, .origin = {0, 0.1, 5}, .direction = {0, 0, -1}, .strength = 1};
    sinew_batch batch = {sizeof batch, .shots = &shot, .shot_count = 1};
    sinew_command step = {SINEW_COMMAND_STEP, .step = &batch};
    expect_refusal(memory_client_apply(&p->player, step), SINEW_DENIED, "shots.0.strength", "hits");
    shot.strength = 0;
    assert_int_equal(granted(memory_client_apply(&p->player, step))->verdicts->contacts->character,
                     1);
    assert_int_equal(world_hash(p), before);
}

static void a_player_touches_neither_the_room_nor_anothers_character(void **state)
{
    room_fixture *p = *state;
    memory_client *player = &p->player;
    spawn_one_of_each(p);
    uint64_t before = world_hash(p);
    expect_refusal(send_frame(player, frame_at(NPC, 0)), SINEW_DENIED, "frames.0.character",
                   "another member's");
    expect_refusal(send_event(player, NPC, (sinew_event){SINEW_EVENT(RESET)}), SINEW_DENIED,
                   "character", "another");
    for (sinew_character_id id = NPC; id <= GIVEN; id++) {
        expect_refusal(
            memory_client_apply(player, (sinew_command){SINEW_COMMAND_DESPAWN, .despawn = id}),
            SINEW_DENIED, "character", "");
    }
    expect_refusal(memory_client_spawn(player, 9), SINEW_DENIED, "character", "choose");
    expect_refusal(spawn_with(player, "walker", (sinew_spawn_options){.owner = 1}), SINEW_DENIED,
                   "owner", "another member");
    sinew_wind wind = {sizeof wind, {1, 0, 0}};
    expect_refusal(memory_client_apply(player, (sinew_command){SINEW_COMMAND_WIND, .wind = &wind}),
                   SINEW_DENIED, "wind", "whole room");
    expect_refusal(
        memory_client_apply(player, (sinew_command){SINEW_COMMAND_DROP_RIG, .drop = "chain"}),
        SINEW_DENIED, "name", "room's own");
    const sinew_request requests[] = {
        {SINEW_REQUEST(GET), .character = NPC, .path = "mood"},
        {SINEW_REQUEST(SNAPSHOT), .character = NPC},
        {SINEW_REQUEST(ADVANCE), .time = 5},
    };
    for (size_t i = 0; i < SINEW_COUNT(requests); i++) {
        assert_int_equal(memory_client_call(player, requests[i])->error.status, SINEW_DENIED);
    }
    assert_int_equal(world_hash(p), before);
    granted(memory_client_apply(player, (sinew_command){SINEW_COMMAND_DESPAWN, .despawn = OWN}));
}

static void a_player_tunes_its_own_avatar_but_only_steers_one_that_it_was_given(void **state)
{
    room_fixture *p = *state;
    spawn_one_of_each(p);
    const sinew_setting lag = {"lag", SINEW_NUMBER(1)}, bone = {"bone", SINEW_TEXT("b2")};
    const sinew_modifier_def extra = {sizeof extra, "extra", "trail", &bone, 1};
    const struct {
        sinew_event event;
        bool on_own, on_given;
    } cases[] = {
        {{SINEW_EVENT(TWEEN), .tween = {.variable = "mood", .to = 1}}, true, true},
        {{SINEW_EVENT(SET), .set = {"lagging", &lag, 1}}, true, false},
        {{SINEW_EVENT(BIND), .bind = {"lagging", "lag", "mood"}}, true, false},
        {{SINEW_EVENT(TWEEN), .tween = {"lagging", "influence"}}, true, false},
        {{SINEW_EVENT(RESET)}, true, false},
        {{SINEW_EVENT(TELEPORT)}, true, false},
        {{SINEW_EVENT(IMPULSE)}, true, false},
        {{SINEW_EVENT(INSERT), .insert = {&extra, -1}}, true, false},
        {{SINEW_EVENT(MOVE), .move = {"lagging", 0}}, true, false},
        {{SINEW_EVENT(REMOVE), .remove = {"lagging"}}, true, false},
        {{SINEW_EVENT(SWAP), .swap = {"walker"}}, true, false},
        {{SINEW_EVENT(LOD), .lod = 9}, true, false},
        {{SINEW_EVENT(LAYERS), .layers = 0}, false, false},
        {{SINEW_EVENT(TAG), .tag = 7}, false, false},
    };
    for (size_t i = 0; i < SINEW_COUNT(cases); i++) {
        assert_int_equal(send_event(&p->player, OWN, cases[i].event)->error.status,
                         cases[i].on_own ? SINEW_OK : SINEW_DENIED);
        assert_int_equal(send_event(&p->player, GIVEN, cases[i].event)->error.status,
                         cases[i].on_given ? SINEW_OK : SINEW_DENIED);
        granted(send_event(&p->authority, GIVEN, cases[i].event));
    }
}

static void a_viewer_only_watches(void **state)
{
    room_fixture *p = *state;
    spawn_one_of_each(p);
    room_fixture_invite(p, SINEW_ROLE_VIEWER, NULL);
    assert_int_equal(p->other.protocol.welcome.role, SINEW_ROLE_VIEWER);
    expect_refusal(memory_client_spawn(&p->other, 0), SINEW_DENIED, "", "only watch");
    sinew_query ray = {sizeof ray, .direction = {1, 0, 0}};
    expect_refusal(
        memory_client_call(&p->other, (sinew_request){SINEW_REQUEST(QUERY), .query = &ray}),
        SINEW_DENIED, "", "only watch");
    granted(read_pose(&p->other, NPC));

    sinew_spawn_options options = {.owner = p->other.protocol.welcome.member};
    expect_refusal(spawn_with(&p->authority, "walker", options), SINEW_INVALID, "owner",
                   "is a viewer");
    options.owner = 99;
    expect_refusal(spawn_with(&p->authority, "walker", options), SINEW_NOT_FOUND, "owner",
                   "member 99");
}

/* Its "walker" has two bones, and takes its lag from its property set "slow". */
static sinew_character_id bring_avatar(memory_client *player, double lag)
{
    crowd *own = crowd_create(2, 0);
    const sinew_setting shared = {"lag", SINEW_NUMBER(lag)};
    const sinew_property_set_def set = {sizeof set, "slow", "trail", &shared, 1};
    const sinew_setting settings[] = {{"bone", SINEW_TEXT("b1")},
                                      {"property_set", SINEW_TEXT("slow")}};
    const sinew_modifier_def lagging = {sizeof lagging, "lagging", "trail", settings, 2};
    const sinew_profile_def profile = {sizeof profile, "walker", "chain", .stack = &lagging,
                                       .modifier_count = 1};
    granted(memory_client_apply(player, own->definitions[0]));
    granted(memory_client_apply(
        player, (sinew_command){SINEW_COMMAND_PUT_PROPERTY_SET, .put_property_set = &set}));
    granted(memory_client_apply(
        player, (sinew_command){SINEW_COMMAND_PUT_PROFILE, .put_profile = &profile}));
    crowd_destroy(own);
    return granted(memory_client_spawn(player, 0))->character;
}

static double lag_of(memory_client *who, sinew_character_id id)
{
    granted(send_frame(who, frame_at(id, 0)));
    sinew_request get = {SINEW_REQUEST(GET), .character = id, .modifier = "lagging", .path = "lag"};
    return granted(memory_client_call(who, get))->value.number;
}

static void a_players_definitions_are_its_own_and_go_with_it(void **state)
{
    room_fixture *p = *state;
    uint64_t before = world_hash(p);
    room_fixture_invite(p, SINEW_ROLE_PLAYER, NULL);
    sinew_character_id ours = bring_avatar(&p->player, 2), theirs = bring_avatar(&p->other, 3);
    assert_true(lag_of(&p->player, ours) == 2 && lag_of(&p->other, theirs) == 3);
    assert_int_equal(granted(read_pose(&p->authority, ours))->outputs[0]->bone_count, 2);
    granted(memory_client_spawn(&p->authority, 50));
    assert_int_equal(granted(read_pose(&p->authority, 50))->outputs[0]->bone_count, 5);
    granted(
        memory_client_apply(&p->authority, (sinew_command){SINEW_COMMAND_DESPAWN, .despawn = 50}));

    granted(spawn_with(&p->player, "@2/walker", (sinew_spawn_options){0}));
    const sinew_reply *reply =
        present(spawn_with(&p->other, "@2/walker", (sinew_spawn_options){0}));
    expect_refusal(reply, SINEW_NOT_FOUND, "profile", "no profile \"@2/walker\"");
    assert_null(strstr(reply->error.message, "nearest is \"@"));
    sinew_rig_def rig = *p->people->definitions[0].put_rig;
    rig.name = "@2/chain";
    expect_refusal(
        memory_client_apply(&p->authority, (sinew_command){SINEW_COMMAND_PUT_RIG, .put_rig = &rig}),
        SINEW_INVALID, "name", "kept for players");

    memory_client_leave(&p->player);
    memory_client_leave(&p->other);
    assert_int_equal(world_hash(p), before);
    assert_null(p->rooms.first->definitions.first->next->next);
}

static void a_character_goes_with_its_owner_and_not_with_its_maker(void **state)
{
    room_fixture *p = *state;
    spawn_one_of_each(p);
    room_fixture_invite(p, SINEW_ROLE_AUTHORITY, NULL);
    memory_client_leave(&p->authority);
    expect_refusal(read_pose(&p->other, NPC), SINEW_NOT_FOUND, "characters.0", "");
    granted(read_pose(&p->other, GIVEN));
    memory_client_leave(&p->player);
    expect_refusal(read_pose(&p->other, GIVEN), SINEW_NOT_FOUND, "characters.0", "");
}

static void a_maker_hears_that_a_character_went_with_its_player(void **state)
{
    room_fixture *p = *state;
    spawn_one_of_each(p);
    memory_client_leave(&p->player);
    assert_int_equal(expect_news(&p->authority, SINEW_NEWS_DESPAWN)->character, GIVEN);
    assert_null(memory_client_hear(&p->authority));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ROOM_TEST(a_player_deals_no_hits_but_may_ask_what_a_shot_would_find),
        ROOM_TEST(a_player_touches_neither_the_room_nor_anothers_character),
        ROOM_TEST(a_player_tunes_its_own_avatar_but_only_steers_one_that_it_was_given),
        ROOM_TEST(a_viewer_only_watches),
        ROOM_TEST(a_players_definitions_are_its_own_and_go_with_it),
        ROOM_TEST(a_character_goes_with_its_owner_and_not_with_its_maker),
        ROOM_TEST(a_maker_hears_that_a_character_went_with_its_player),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
