/* Ragdolls in a room: who may drop one, and a player that predicts its own fall. */
#include "fixtures/room_fixture.h"
#include "mannequin.h"

#include <sinew/snapshot.h>

enum { LAG = 6, BLASTED = 20, SHOT = 70, FRAMES = 300 };

static const sinew_setting limp = {"strength", SINEW_NUMBER(0)};
static const sinew_event die = {SINEW_EVENT(SET), .set = {"ragdoll", &limp, 1}};

static const sinew_modifier_def body = {sizeof body, .type = "ragdoll"};
static const sinew_state_def dead = {sizeof dead, "dead", &die, 1};
static const sinew_piece_def ground = {sizeof ground, "ground", {0, -0.5, 0}, .box = {99, 1, 99}};

/* Gives the player a character. world, if given, gets the same definitions. */
static sinew_character_id give(room_fixture *p, sinew_world *world)
{
    sinew_profile_def profile = sinew_mannequin_profile;
    profile.stack = &body;
    profile.modifier_count = 1;
    profile.states = &dead;
    profile.state_count = 1;
    const sinew_command puts[] = {{SINEW_COMMAND_PUT_RIG, .put_rig = &sinew_mannequin_rig},
                                  {SINEW_COMMAND_PUT_PROFILE, .put_profile = &profile},
                                  {SINEW_COMMAND_PUT_PIECE, .put_piece = &ground}};
    sinew_error error;
    for (size_t i = 0; i < SINEW_COUNT(puts); i++) {
        granted(memory_client_apply(&p->authority, puts[i]));
        expect_ok(world ? sinew_world_apply(world, &puts[i], &error) : SINEW_OK, &error);
    }
    sinew_spawn_options gift = {.owner = p->player.protocol.welcome.member};
    return granted(spawn_with(&p->authority, profile.name, gift))->character;
}

static sinew_point hips_of(const sinew_world *world, sinew_character_id id)
{
    sinew_placement hips;
    assert_int_equal(sinew_character_bone(world, id, SINEW_MANNEQUIN_HIPS, &hips, NULL), SINEW_OK);
    return hips.translation;
}

static sinew_frame running(sinew_character_id id, int64_t tick)
{
    return frame_to(id, tick, 0.05 * (double)tick);
}

static void stream(room_fixture *p, sinew_character_id id, int64_t tick)
{
    rooms_wait(&p->rooms, 1.0 / 60);
    sinew_request advance = {SINEW_REQUEST(ADVANCE), .time = (double)tick / 60};
    granted(memory_client_call(&p->authority, advance));
    granted(send_frame(&p->player, running(id, tick)));
}

static void a_player_neither_drops_its_body_nor_moves_its_corpse(void **state)
{
    room_fixture *p = *state;
    sinew_character_id id = give(p, NULL);
    const sinew_event closed[] = {
        die,
        {SINEW_EVENT(ENTER), .enter = {"dead"}},
        {SINEW_EVENT(HIT), .hit = {{1, 0, 0}, 90}, .blast_radius = 5},
        {SINEW_EVENT(TELEPORT), .teleport = {SINEW_TELEPORT_RESET}},
    };
    for (size_t i = 0; i < SINEW_COUNT(closed); i++) {
        assert_int_equal(send_event(&p->player, id, closed[i])->error.status, SINEW_DENIED);
    }
    granted(send_event(&p->authority, id, die));
    for (int64_t tick = 0; tick < 120; tick++) {
        stream(p, id, tick);
    }
    sinew_point hips = hips_of(p->rooms.first->world, id);
    assert_true(hips.x > -1 && hips.x < 1 && hips.y < 0.4);
}

static void shoot(room_fixture *p, sinew_query shot)
{
    sinew_batch batch = {sizeof batch, .shots = &shot, .shot_count = 1};
    sinew_command step = {SINEW_COMMAND_STEP, .step = &batch};
    assert_int_equal(granted(memory_client_apply(&p->authority, step))->verdicts->contact_count, 1);
}

static void run(sinew_world *world, sinew_character_id id, int64_t tick)
{
    sinew_error error;
    sinew_frame frame = running(id, tick);
    expect_ok(sinew_world_step(world, &frame, 1, &error), &error);
}

/* It hears of everything LAG ticks after it has drawn past it. */
static void a_player_that_rolls_back_through_a_fall_agrees_with_the_server(void **state)
{
    room_fixture *p = *state;
    const sinew_world *server = p->rooms.first->world;
    sinew_world *confirmed, *predicted;
    sinew_error error;
    sinew_world_def def = {sizeof def, sinew_world_tick_rate(server), .simd = "scalar"};
    expect_ok(sinew_world_create(&def, &confirmed, &error), &error);
    expect_ok(sinew_world_create(&def, &predicted, &error), &error);
    sinew_character_id id = give(p, confirmed);
    const sinew_reply *reply = granted(
        memory_client_call(&p->player, (sinew_request){SINEW_REQUEST(SNAPSHOT), .character = id}));
    expect_ok(sinew_character_restore(confirmed, id, reply->snapshot, reply->snapshot_size, &error),
              &error);
    skip_news(&p->player);

    uint64_t hashes[FRAMES + LAG + 1];
    int rollbacks = 0;
    for (int64_t tick = 0; tick < FRAMES; tick++) {
        sinew_point hips = hips_of(server, id);
        if (tick == BLASTED) {
            granted(send_event(&p->authority, id, die));
            shoot(p, (sinew_query){sizeof(sinew_query),
                                   SINEW_QUERY_OVERLAP,
                                   {hips.x, 0.5, -1},
                                   .radius = 3,
                                   .strength = 40});
        } else if (tick == SHOT) {
            shoot(p, (sinew_query){sizeof(sinew_query), .origin = {hips.x, 3, hips.z},
                                   .direction = {0, -1, 0}, .strength = 30});
        }
        bool is_wrong = tick == 0;
        for (const sinew_reply *news; (news = memory_client_hear(&p->player));) {
            if (news->news == SINEW_NEWS_COMMAND) {
                expect_ok(sinew_world_apply(confirmed, news->command, &error), &error);
                is_wrong = true;
            }
        }
        if (is_wrong) {
            expect_ok(sinew_world_copy(predicted, confirmed, &error), &error);
            rollbacks++;
        }
        for (int64_t ahead = is_wrong ? tick : tick + LAG; ahead <= tick + LAG; ahead++) {
            run(predicted, id, ahead);
            hashes[ahead] = sinew_character_hash(predicted, id);
        }
        stream(p, id, tick);
        run(confirmed, id, tick);
        assert_int_equal(sinew_character_hash(server, id), hashes[tick]);
    }
    assert_int_equal(rollbacks, 3);
    assert_true(hips_of(server, id).y < 0.4 && hips_of(server, id).z > 2);
    sinew_world_destroy(predicted);
    sinew_world_destroy(confirmed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ROOM_TEST(a_player_neither_drops_its_body_nor_moves_its_corpse),
        ROOM_TEST(a_player_that_rolls_back_through_a_fall_agrees_with_the_server),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
