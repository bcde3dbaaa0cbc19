/* Rooms that are saved and restored, without sockets or Redis. */
#include "fixtures/room_fixture.h"
#include "session/saved_room.h"

#include <stdio.h>

static const sinew_subscription everything = {sizeof everything};
static const sinew_view compact = {sizeof compact, .precision = 0.001f};
static const sinew_spawn_def walker = {sizeof walker, .profile = "walker"};
static const sinew_command spawn = {SINEW_COMMAND_SPAWN, .spawn = &walker};

static sinew_bytes save(party *p, bool is_whole)
{
    sinew_bytes saved = {0};
    sinew_error error;
    expect_ok(sinew_room_save(p->lobby.rooms, is_whole, (sinew_instant){lobby_now(), 1000}, &saved,
                              &error),
              &error);
    return saved;
}

/* So many seconds after the save, by the calendar. */
static sinew_status restore(party *p, const char *name, sinew_bytes saved, double seconds,
                            sinew_error *error)
{
    bool is_whole;
    return sinew_room_restore(&p->lobby, name, NULL, (ProtobufCBinaryData){saved.end, saved.data},
                              (sinew_instant){lobby_now(), 1000 + seconds}, &is_whole, error);
}

/* All that was on its way is lost. */
static void end_room(party *p)
{
    visitor *all[] = {&p->boss, &p->player, &p->guest};
    for (size_t i = 0; i < SINEW_COUNT(all); i++) {
        if (all[i]->session.lobby) {
            visitor_drop(all[i]);
        }
    }
    sinew_lobby_end(&p->lobby, p->lobby.rooms);
}

/* It frees the bytes. No one has resumed yet. */
static void move_to(party *p, sinew_bytes saved, double seconds)
{
    sinew_error error;
    end_room(p);
    lobby_wait(&p->lobby, seconds);
    expect_ok(restore(p, "arena", saved, seconds, &error), &error);
    sinew_bytes_free(&saved);
}

static void bring_crowd(party *p)
{
    for (size_t i = 0; i < p->people->count; i++) {
        granted(visitor_spawn(&p->boss, 0));
    }
}

static void send_command(visitor *self, const sinew_command *command)
{
    visitor_send(self, (sinew_request){SINEW_REQUEST(COMMAND), .command = command});
}

/* ---- Whole ---- */

static void a_whole_room_goes_on_to_the_bit_and_sends_again_what_was_lost(void **state)
{
    party *p = *state;
    bring_crowd(p);
    party_invite(p, SINEW_ROLE_VIEWER, &everything);
    for (int64_t tick = 0; tick < 20; tick++) {
        skip_news(&p->guest);
        sinew_command move = crowd_move(p->people, tick);
        send_command(&p->boss, &move);
        if (tick % 5 == 4) {
            skip_news(&p->guest);
            move_to(p, save(p, true), 0.1);
            visitor_resume(&p->boss);
            visitor_resume(&p->player);
            assert_true(sinew_session_is_held(&p->boss.session));
            visitor_resume(&p->guest);
            assert_false(sinew_session_is_held(&p->boss.session));
            assert_null(visitor_hear(&p->guest));
        }
        crowd_expect(p->people, granted(visitor_hear(&p->boss)));
    }
    assert_int_equal(p->boss.protocol.welcome.restarts, 0);
    assert_int_equal(granted(visitor_spawn(&p->player, 0))->character, 4);
    assert_int_equal(expect_news(&p->guest, SINEW_NEWS_SPAWN)->newcomer->owner, 2);
}

static void saving_it_again_gives_the_same_bytes(void **state)
{
    party *p = *state;
    bring_crowd(p);
    party_invite(
        p, SINEW_ROLE_PLAYER,
        &(sinew_subscription){sizeof everything, .view = &compact, .rate = 20, .backlog = 999});
    const char *shared = "mood";
    granted(spawn_with(&p->boss, "walker",
                       (sinew_spawn_options){.owner = 2,
                                             .metadata = "hat",
                                             .metadata_size = 3,
                                             .shared = &shared,
                                             .shared_count = 1}));
    granted(visitor_apply(&p->guest, p->people->definitions[0]));
    granted(visitor_apply(&p->boss, p->people->definitions[1]));
    granted(visitor_apply(
        &p->boss,
        (sinew_command){SINEW_COMMAND_WIND, .wind = &(sinew_wind){sizeof(sinew_wind), {1, 2, 3}}}));
    sinew_command move = crowd_move(p->people, 0);
    granted(visitor_call(
        &p->boss, (sinew_request){SINEW_REQUEST(COMMAND), .command = &move, .view = &compact}));
    granted(send_event(&p->boss, 4, (sinew_event){SINEW_EVENT(TELEPORT)}));
    for (int is_whole = 1; is_whole >= 0; is_whole--) {
        sinew_bytes first = save(p, is_whole);
        move_to(p, save(p, is_whole), 0);
        for (sinew_member *member = p->lobby.rooms->members; member; member = member->next) {
            member->mailbox = member->is_expected ? &p->boss.session.mailbox : NULL;
        }
        sinew_bytes second = save(p, is_whole);
        for (sinew_member *member = p->lobby.rooms->members; member; member = member->next) {
            member->mailbox = NULL;
        }
        assert_int_equal(first.end, second.end);
        assert_memory_equal(first.data, second.data, first.end);
        sinew_bytes_free(&first);
        sinew_bytes_free(&second);
        visitor_resume(&p->boss);
        visitor_resume(&p->player);
        visitor_resume(&p->guest);
    }
}

static void a_stream_of_compact_frames_goes_on(void **state)
{
    party *p = *state;
    granted(visitor_spawn(&p->boss, 0));
    sinew_compact_table *table;
    sinew_compact_encoder *encoder;
    sinew_compact_table_def table_def = {sizeof table_def,
                                         sinew_character_rig(p->people->world, 1)};
    assert_int_equal(sinew_compact_table_create(&table_def, &table, NULL), SINEW_OK);
    sinew_compact_encoder_def def = {sizeof def, table, .takes_frames = true};
    assert_int_equal(sinew_compact_encoder_create(&def, &encoder, NULL), SINEW_OK);
    for (int64_t tick = 0; tick < 6; tick++) {
        uint8_t bytes[512];
        sinew_compact_bytes packed = {bytes};
        sinew_batch batch = {sizeof batch, crowd_move(p->people, tick).step->frames, 1};
        assert_int_equal(sinew_compact_encoder_push_frame(encoder, batch.frames, NULL), SINEW_OK);
        sinew_compact_encoder_write(encoder, SINEW_COMPACT_IN_STEP, bytes, sizeof bytes,
                                    &packed.size, NULL);
        sinew_request request = {SINEW_REQUEST(COMMAND), .view = &compact, .compact = &packed,
                                 .command = &(sinew_command){SINEW_COMMAND_STEP, .step = &batch}};
        assert_int_equal(granted(visitor_call(&p->boss, request))->outputs[0]->tick, tick);
        move_to(p, save(p, true), 0);
        visitor_resume(&p->player);
        visitor_resume(&p->boss);
    }
    sinew_compact_encoder_destroy(encoder);
    sinew_compact_table_destroy(table);
}

static void a_live_rooms_time_runs_on_and_it_waits_only_so_long(void **state)
{
    party *p = *state;
    granted(visitor_spawn(&p->boss, 0));
    lobby_wait(&p->lobby, 5);
    granted(send_frame(&p->boss, frame_at(1, 300)));
    move_to(p, save(p, true), 2);
    visitor_resume(&p->boss);
    assert_float_equal(p->boss.protocol.sync.room_time, 7, 1e-6);
    lobby_wait(&p->lobby, 0.29);
    sinew_lobby_review(&p->lobby, lobby_now());
    assert_true(sinew_session_is_held(&p->boss.session));
    lobby_wait(&p->lobby, 0.02);
    sinew_lobby_review(&p->lobby, lobby_now());
    lobby_wait(&p->lobby, 0.02);
    assert_null(granted(send_frame(&p->boss, frame_at(1, 301)))->details[0]->correction);
}

/* ---- The lasting part ---- */

static void after_a_restart_no_request_is_lost_or_applied_twice(void **state)
{
    party *p = *state;
    const sinew_event insert = {
        SINEW_EVENT(INSERT),
        .insert = {&(sinew_modifier_def){
                       sizeof(sinew_modifier_def), .type = "breathing", .name = "sigh",
                       .settings = &(sinew_setting){"bone", {SINEW_VALUE_TEXT, .text = "b1"}},
                       .setting_count = 1},
                   -1}};
    sinew_frame frame = frame_at(1, 7);
    frame.events = &insert;
    frame.event_count = 1;
    send_command(&p->boss, &spawn);
    send_command(&p->boss,
                 &(sinew_command){SINEW_COMMAND_STEP,
                                  .step = &(sinew_batch){sizeof(sinew_batch), &frame, 1}});
    sinew_bytes saved = save(p, false);
    send_command(&p->boss, &spawn);
    move_to(p, saved, 3);
    /* It is lost again before anyone has come. */
    move_to(p, save(p, false), 3);

    visitor_resume(&p->boss);
    expect_news(&p->boss, SINEW_NEWS_RESTART);
    assert_int_equal(granted(visitor_hear(&p->boss))->character, 1);
    assert_int_equal(granted(visitor_hear(&p->boss))->outputs[0]->tick, 7);
    assert_int_equal(granted(visitor_hear(&p->boss))->character, 2);
    assert_int_equal(p->lobby.rooms->cast.count, 2);
    assert_int_equal(
        granted(visitor_call(&p->boss, (sinew_request){SINEW_REQUEST(STACK), .character = 1}))
            ->modifier_count,
        2);

    visitor_drop(&p->boss);
    visitor_resume(&p->boss);
    assert_null(visitor_hear(&p->boss));
    assert_int_equal(p->boss.protocol.welcome.restarts, 1);
}

static void watchers_and_those_who_predict_are_told_the_room_anew(void **state)
{
    party *p = *state;
    party_invite(p, SINEW_ROLE_VIEWER, &(sinew_subscription){sizeof everything, .view = &compact});
    granted(visitor_spawn(&p->boss, 0));
    granted(send_frame(&p->boss, frame_at(1, 50)));
    sinew_bytes saved = save(p, false);
    granted(visitor_spawn(&p->boss, 0));
    skip_news(&p->guest);
    move_to(p, saved, 3);

    visitor_resume(&p->boss);
    granted(send_frame(&p->boss, frame_at(1, 51)));
    visitor_resume(&p->guest);
    expect_news(&p->guest, SINEW_NEWS_RESTART);
    assert_int_equal(expect_news(&p->guest, SINEW_NEWS_SPAWN)->character, 1);
    const sinew_output *pose = expect_news(&p->guest, SINEW_NEWS_POSES)->outputs[0];
    assert_true(pose->tick == 51 && pose->jump_tick == 51);
    assert_null(visitor_hear(&p->guest));
    visitor_resume(&p->player);
    expect_news(&p->player, SINEW_NEWS_RESTART);
    assert_int_equal(expect_news(&p->player, SINEW_NEWS_COMMAND)->command->kind,
                     SINEW_COMMAND_PUT_RIG);
}

static void expect_change(sinew_tenure *tenure, const sinew_reply *reply, bool is_lasting)
{
    granted(reply);
    assert_int_equal(tenure->has_changed, is_lasting);
    tenure->has_changed = false;
}

static void only_what_lasts_asks_for_a_save(void **state)
{
    party *p = *state;
    sinew_tenure tenure = {HUGE_VAL};
    p->lobby.rooms->tenure = &tenure;
    expect_change(&tenure, visitor_apply(&p->boss, p->people->definitions[1]), true);
    expect_change(&tenure, visitor_spawn(&p->boss, 0), true);
    expect_change(&tenure, send_frame(&p->boss, frame_at(1, 0)), false);
    expect_change(&tenure, send_event(&p->boss, 1, a_hit), false);
    expect_change(&tenure, send_event(&p->boss, 1, (sinew_event){SINEW_EVENT(LOD), .lod = 1}),
                  true);
    for (int64_t tick = 1; tick <= 5; tick++) {
        sinew_frame frame = frame_at(1, tick);
        frame.variables = &(sinew_assignment){"mood", {SINEW_VALUE_NUMBER, .number = (double)tick}};
        frame.variable_count = tick <= 3;
        expect_change(&tenure, send_frame(&p->boss, frame), tick == 1 || tick == 4);
    }
    expect_change(&tenure, visitor_call(&p->boss, (sinew_request){SINEW_REQUEST(SUBSCRIBE)}), true);
    expect_change(&tenure,
                  visitor_apply(&p->boss, (sinew_command){SINEW_COMMAND_DESPAWN, .despawn = 1}),
                  true);
    p->lobby.rooms->tenure = NULL;
}

static void no_grace_time_runs_out_while_a_lease_has_lapsed(void **state)
{
    party *p = *state;
    sinew_tenure tenure = {lobby_now() + 1};
    p->lobby.rooms->tenure = &tenure;
    visitor_drop(&p->player);
    for (int second = 0; second < 30; second++) {
        lobby_wait(&p->lobby, 1);
        sinew_lobby_review(&p->lobby, lobby_now());
    }
    tenure.held_until = HUGE_VAL;
    sinew_lobby_review(&p->lobby, lobby_now());
    lobby_wait(&p->lobby, 9);
    assert_non_null(sinew_room_member(p->lobby.rooms, 2));
    lobby_wait(&p->lobby, 2);
    assert_null(sinew_room_member(p->lobby.rooms, 2));
    p->lobby.rooms->tenure = NULL;
}

/* ---- The stored format ---- */

static sinew_bytes read_sample(const char *path)
{
    sinew_bytes bytes = {0};
    FILE *file = present(fopen(path, "rb"));
    bytes.end = fread(present(sinew_bytes_reserve(&bytes, 1 << 16)), 1, 1 << 16, file);
    fclose(file);
    return bytes;
}

/* Each has two authorities with a character each, and a viewer. The first character has walked from
 * x = 0 to 2 in as many ticks, and has been given a modifier that lifts its tip. */
static void rooms_of_version_1_open(void **state)
{
    party *p = *state;
    end_room(p);
    for (int is_whole = 0; is_whole < 2; is_whole++) {
        sinew_error error;
        sinew_bytes saved =
            read_sample(is_whole ? "samples/whole-1.room" : "samples/lasting-1.room");
        expect_ok(restore(p, "arena", saved, 0, &error), &error);
        sinew_bytes_free(&saved);
        party_invite(p, SINEW_ROLE_AUTHORITY, &everything);
        assert_int_equal(p->guest.protocol.welcome.member, 4);
        for (sinew_member_id owner = 1; owner <= 3; owner++) {
            assert_true(sinew_room_member(p->lobby.rooms, owner)->may_resume);
        }
        assert_int_equal(p->lobby.rooms->cast.count, 2);
        assert_string_equal(expect_news(&p->guest, SINEW_NEWS_SPAWN)->newcomer->rig->bones[1].name,
                            "tip");
        sinew_query shot = {sizeof shot, .origin = {1, 0.5, 5}, .direction = {0, 0, -1},
                            .has_time = true, .time = 1.0 / 60};
        const sinew_reply *reply =
            present(visitor_call(&p->guest, (sinew_request){SINEW_REQUEST(QUERY), .query = &shot}));
        assert_int_equal(reply->verdict_count ? reply->verdicts->contact_count : 0, is_whole);
        const sinew_output *pose = granted(send_frame(&p->guest, frame_at(1, 3)))->outputs[0];
        assert_float_equal(pose->bones[1].translation.y, 1.5, 0);
        assert_int_equal(pose->jump_tick, is_whole ? 0 : 3);
        visitor_leave(&p->guest);
        sinew_lobby_end(&p->lobby, p->lobby.rooms);
    }
}

static void any_damage_or_another_name_is_refused(void **state)
{
    party *p = *state;
    sinew_error error;
    sinew_bytes saved = read_sample("samples/whole-1.room");
    restore(p, "other", saved, 0, &error);
    expect_error(&error, SINEW_INVALID, "", "its name");
    for (size_t i = 0; i < saved.end; i++) {
        saved.data[i] ^= 1 << i % 8;
        assert_int_not_equal(restore(p, "arena", saved, 0, &error), SINEW_OK);
        saved.data[i] ^= 1 << i % 8;
        assert_int_not_equal(
            restore(p, "arena", (sinew_bytes){.data = saved.data, .end = i}, 0, &error), SINEW_OK);
    }
    assert_null(p->lobby.rooms->next);
    sinew_bytes_free(&saved);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PARTY_TEST(a_whole_room_goes_on_to_the_bit_and_sends_again_what_was_lost),
        PARTY_TEST(saving_it_again_gives_the_same_bytes),
        PARTY_TEST(a_stream_of_compact_frames_goes_on),
        cmocka_unit_test_setup_teardown(a_live_rooms_time_runs_on_and_it_waits_only_so_long,
                                        party_set_up_live, party_tear_down),
        PARTY_TEST(after_a_restart_no_request_is_lost_or_applied_twice),
        PARTY_TEST(watchers_and_those_who_predict_are_told_the_room_anew),
        PARTY_TEST(only_what_lasts_asks_for_a_save),
        PARTY_TEST(no_grace_time_runs_out_while_a_lease_has_lapsed),
        PARTY_TEST(rooms_of_version_1_open),
        PARTY_TEST(any_damage_or_another_name_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
