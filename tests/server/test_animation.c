/* Clips in a room: whose they are, who may play them, and what a runner costs to send. */
#include "fixtures/room_fixture.h"
#include "mannequin.h"

#include <stdio.h>

static sinew_mannequin_clips clips;

static const sinew_variable_def pace = {sizeof pace, "pace", SINEW_NUMBER(1)};
static const sinew_event die = {SINEW_EVENT(PLAY_MOTION), .play_motion = {"body", "death"}};
static const sinew_event roll = {SINEW_EVENT(PLAY_MOTION), .play_motion = {"body", "roll"}};

/* The mannequin's body, whose roll is open and whose rate follows "pace". */
static const sinew_reply *put_profile(memory_client *self)
{
    sinew_setting settings[64] = {{"motions.2.open", SINEW_BOOL(true)}};
    sinew_modifier_def body = sinew_mannequin_body;
    memcpy(settings + 1, body.settings, body.setting_count++ * sizeof *settings);
    body.settings = settings;
    body.bindings = &(sinew_binding){"rate", "pace"};
    body.binding_count = 1;
    const sinew_state_def dead = {sizeof dead, "dead", &die, 1};
    sinew_profile_def profile = {sizeof profile, "runner", "mannequin", NULL, &pace, 1,
                                 &body,          1,        &dead,       1};
    return memory_client_apply(self,
                               (sinew_command){SINEW_COMMAND_PUT_PROFILE, .put_profile = &profile});
}

static void define(memory_client *self)
{
    granted(memory_client_apply(
        self, (sinew_command){SINEW_COMMAND_PUT_RIG, .put_rig = &sinew_mannequin_rig}));
    for (size_t i = 0; i < SINEW_MANNEQUIN_CLIPS; i++) {
        granted(memory_client_apply(self, clips.puts[i]));
    }
    granted(put_profile(self));
}

static void a_player_does_not_steer_what_the_server_animates(void **state)
{
    room_fixture *p = *state;
    memory_client *player = &p->player;
    define(&p->authority);
    sinew_spawn_options gift = {.owner = player->protocol.welcome.member};
    sinew_character_id given = granted(spawn_with(&p->authority, "runner", gift))->character;
    sinew_character_id own =
        granted(spawn_with(player, "runner", (sinew_spawn_options){0}))->character;
    const sinew_event closed[] = {
        die,
        {SINEW_EVENT(ENTER), .enter = {"dead"}},
        {SINEW_EVENT(TWEEN), .tween = {.variable = "pace"}},
    };
    const char *const fields[] = {"events.0.play.motion", "events.0.enter.dead.play.motion",
                                  "events.0.tween"};
    for (size_t i = 0; i < SINEW_COUNT(closed); i++) {
        expect_refusal(send_event(player, given, closed[i]), SINEW_DENIED, fields[i],
                       "only an authority");
        sinew_frame frame = frame_at(given, 0);
        frame.events = &closed[i];
        frame.event_count = 1;
        assert_int_equal(send_frame(player, frame)->error.status, SINEW_DENIED);
        granted(send_event(player, own, closed[i]));
    }
    sinew_frame frame = frame_at(given, 0);
    frame.variables = &(sinew_assignment){"pace", SINEW_NUMBER(0)};
    frame.variable_count = 1;
    expect_refusal(send_frame(player, frame), SINEW_DENIED, "frames.0.variables",
                   "steers \"body\"");
    granted(send_event(player, given, roll));
    granted(send_event(&p->authority, given, die));
    expect_refusal(send_event(player, given, roll), SINEW_DENIED, fields[0], "may end \"death\"");
}

static void a_players_clips_are_its_own_and_count_against_its_memory(void **state)
{
    room_fixture *p = *state;
    define(&p->player);
    granted(spawn_with(&p->player, "runner", (sinew_spawn_options){0}));
    granted(memory_client_apply(
        &p->authority, (sinew_command){SINEW_COMMAND_PUT_RIG, .put_rig = &sinew_mannequin_rig}));
    assert_int_equal(put_profile(&p->authority)->error.status, SINEW_NOT_FOUND);

    sinew_clip_def copy = clips.defs[2];
    char name[16];
    copy.name = name;
    const sinew_reply *reply = NULL;
    for (int i = 0; i < 20000 && (!reply || reply->error.status == SINEW_OK); i++) {
        snprintf(name, sizeof name, "%d", i);
        rooms_wait(&p->rooms, 0.1);
        reply = memory_client_apply(&p->player,
                                    (sinew_command){SINEW_COMMAND_PUT_CLIP, .put_clip = &copy});
    }
    expect_refusal(reply, SINEW_LIMIT, "", "memory");
}

static void a_death_goes_on_after_a_failover(void **state)
{
    room_fixture *p = *state;
    define(&p->authority);
    sinew_character_id id =
        granted(spawn_with(&p->authority, "runner", (sinew_spawn_options){0}))->character;
    granted(send_frame(&p->authority, frame_at(id, 0)));
    granted(send_event(&p->authority, id, die));
    const sinew_output *pose = granted(send_frame(&p->authority, frame_at(id, 2)))->outputs[0];
    assert_true(pose->bones[SINEW_MANNEQUIN_HIPS].translation.y > 0.8f);
    room_fixture_move(p, false);
    pose = granted(send_frame(&p->authority, frame_at(id, 200)))->outputs[0];
    assert_true(pose->bones[SINEW_MANNEQUIN_HIPS].translation.y < 0.2f);
}

static void a_late_predictor_gets_the_clips_that_a_profile_was_made_from(void **state)
{
    room_fixture *p = *state;
    define(&p->authority);
    sinew_clip_def other = clips.defs[1];
    other.name = "idle";
    granted(memory_client_apply(&p->authority,
                                (sinew_command){SINEW_COMMAND_PUT_CLIP, .put_clip = &other}));
    granted(memory_client_apply(&p->authority,
                                (sinew_command){SINEW_COMMAND_DROP_CLIP, .drop = "roll"}));
    sinew_character_id id =
        granted(spawn_with(&p->authority, "runner", (sinew_spawn_options){0}))->character;

    room_fixture_move(p, true);
    memory_client_enter(&p->other, &p->rooms,
                        (sinew_client_def){sizeof(sinew_client_def), .room = p->rooms.first->name,
                                           .role = SINEW_ROLE_PLAYER, .predicts = true});
    sinew_world *world;
    sinew_error error;
    expect_ok(sinew_world_create(NULL, &world, &error), &error);
    for (const sinew_reply *news; (news = memory_client_hear(&p->other));) {
        if (news->news == SINEW_NEWS_COMMAND) {
            sinew_world_apply(world, news->command, NULL); /* It lacks the fixture's plugin. */
        }
    }
    sinew_character_id twin;
    expect_ok(sinew_world_spawn(world, "runner", &twin, &error), &error);
    assert_int_equal(sinew_character_hash(world, twin),
                     sinew_character_hash(p->rooms.first->world, id));
    sinew_world_destroy(world);
}

static size_t packed_size(const sinew_frame *frame, const uint8_t *compact, size_t compact_size)
{
    sinew_arena arena = {0};
    sinew_codec codec = {&arena};
    Sinew__V1__Frame *message = sinew_encode(&codec, &sinew_wire_frame, NULL, frame);
    if (compact) {
        message->root = NULL;
        message->when_case = SINEW__V1__FRAME__WHEN__NOT_SET;
        SINEW_PUT(message, compact, ((ProtobufCBinaryData){compact_size, (uint8_t *)compact}));
    }
    size_t size = protobuf_c_message_get_packed_size(
        &(Sinew__V1__Step){{&sinew__v1__step__descriptor}, 1, &message}.base);
    sinew_arena_free(&arena);
    return size;
}

/* An hour into a match. A plain frame that turns needs more. */
static void a_runner_costs_at_most_forty_bytes_a_tick(void **state)
{
    (void)state;
    sinew_error error;
    sinew_rig *rig;
    sinew_compact_table *table;
    sinew_compact_encoder *encoder;
    expect_ok(sinew_rig_create(&sinew_mannequin_rig, &rig, &error), &error);
    expect_ok(sinew_compact_table_create(
                  &(sinew_compact_table_def){sizeof(sinew_compact_table_def), rig}, &table, &error),
              &error);
    sinew_compact_encoder_def def = {sizeof def, table, .bones = &(sinew_bone){0},
                                     .takes_frames = true};
    expect_ok(sinew_compact_encoder_create(&def, &encoder, &error), &error);
    size_t plain = 0, turning = 0, size;
    for (int64_t tick = 216000; tick < 216600; tick++) {
        sinew_frame frame = sinew_mannequin_walk((double)tick / 15, 0, &(sinew_mannequin_pose){0});
        frame = (sinew_frame){sizeof frame, 100, true, 0, tick, frame.root_parts, frame.root};
        uint8_t bytes[256];
        expect_ok(sinew_compact_encoder_push_frame(encoder, &frame, &error), &error);
        expect_ok(sinew_compact_encoder_write(
                      encoder, tick > 216000 ? SINEW_COMPACT_IN_STEP : SINEW_COMPACT_WHOLE, bytes,
                      sizeof bytes, &size, &error),
                  &error);
        turning += packed_size(&frame, bytes, size);
        frame.root_parts = SINEW_PART_TRANSLATION;
        plain += packed_size(&frame, NULL, 0);
    }
    print_message("%zu bytes for a plain frame, and %zu for a compact one that turns\n",
                  plain / 600, turning / 600);
    assert_in_range(plain / 600, 1, 40);
    assert_in_range(turning / 600, 1, 40);
    sinew_compact_encoder_destroy(encoder);
    sinew_compact_table_destroy(table);
    sinew_rig_destroy(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ROOM_TEST(a_player_does_not_steer_what_the_server_animates),
        ROOM_TEST(a_players_clips_are_its_own_and_count_against_its_memory),
        ROOM_TEST(a_death_goes_on_after_a_failover),
        ROOM_TEST(a_late_predictor_gets_the_clips_that_a_profile_was_made_from),
        cmocka_unit_test(a_runner_costs_at_most_forty_bytes_a_tick),
    };
    int failed = sinew_mannequin_clips_make(&clips, NULL) != SINEW_OK ||
                 cmocka_run_group_tests(tests, NULL, NULL);
    sinew_mannequin_clips_free(&clips);
    return failed;
}
