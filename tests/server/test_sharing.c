/* Shared rooms of a real sinewd, over real sockets. */
#include "check.h"
#include "fixtures/crowd.h"
#include "fixtures/daemon.h"
#include "mannequin.h"
#include "wire/mappings.h"
#include "wire/recording.h"

#include <sinew/snapshot.h>

#include <glob.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

static const double PATIENCE = 30;

static const sinew_reply *call(sinew_client *client, sinew_request request)
{
    sinew_error error;
    const sinew_reply *reply;
    expect_ok(sinew_client_call(client, &request, &reply, &error), &error);
    return reply;
}

static const sinew_reply *apply(sinew_client *client, sinew_command command)
{
    return call(client, (sinew_request){SINEW_REQUEST(COMMAND), .command = &command});
}

static const sinew_reply *receive(sinew_client *client)
{
    sinew_error error;
    const sinew_reply *reply;
    expect_ok(sinew_client_receive(client, PATIENCE, &reply, &error), &error);
    expect_ok(reply->error.status, &reply->error);
    return reply;
}

static void apply_here(sinew_world *world, const sinew_command *command)
{
    sinew_error error;
    expect_ok(sinew_world_apply(world, command, &error), &error);
}

static void cut_connection(const sinew_client *client)
{
    unsigned events;
    shutdown((int)sinew_client_socket(client, &events), SHUT_RDWR);
}

static sinew_client *watcher_of(const char *url, const sinew_subscription *subscription)
{
    return client_as((sinew_client_def){
        .url = url, .room = "arena", .role = SINEW_ROLE_VIEWER, .subscription = subscription});
}

/* ---- Everyone holds the same bits ---- */

enum { HERO = 1, TICKS = 90, SHOT_TICK = 40, LATE_TICK = 44, CUT_TICK = 60 };

/* What one party holds of the hero at each tick. */
typedef struct testimony {
    sinew_transform bones[TICKS][SINEW_MANNEQUIN_BONES];
    uint64_t hashes[TICKS];
} testimony;

static void testify(testimony *self, const sinew_output *output, uint64_t hash)
{
    assert_in_range(output->tick, 0, TICKS - 1);
    assert_int_equal(output->bone_count, SINEW_MANNEQUIN_BONES);
    memcpy(self->bones[output->tick], output->bones, sizeof *self->bones);
    self->hashes[output->tick] = hash;
}

static void expect_agreement(const testimony *a, const testimony *b, size_t from)
{
    for (size_t tick = from; tick < TICKS; tick++) {
        assert_memory_equal(a->bones[tick], b->bones[tick], sizeof *a->bones);
        assert_int_equal(a->hashes[tick], b->hashes[tick]);
    }
}

static const sinew_view with_hash = {sizeof with_hash, .hash = true};
static const sinew_subscription watch_hashes = {sizeof watch_hashes, .view = &with_hash};

/* It plays each frame at once in "predicted". "confirmed" follows what the server has said. */
typedef struct predictor {
    sinew_client *client;
    sinew_world *predicted, *confirmed;
    size_t rollbacks, mispredictions;
} predictor;

static void predict(predictor *self, int64_t tick, testimony *held)
{
    sinew_mannequin_pose step_job;
    sinew_frame frame = sinew_mannequin_walk((double)tick / 60, 0, &step_job);
    frame.character = HERO;
    sinew_batch batch = {sizeof batch, &frame, 1};
    sinew_command step = {SINEW_COMMAND_STEP, .step = &batch};
    sinew_request request = {SINEW_REQUEST(COMMAND), .command = &step, .view = &with_hash};
    assert_int_equal(sinew_client_send(self->client, &request, NULL, NULL), SINEW_OK);
    if (tick > 0) {
        apply_here(self->predicted, &step);
    }
    if (tick == CUT_TICK) {
        cut_connection(self->client);
    }

    bool surprised = false;
    const sinew_reply *reply = receive(self->client);
    for (; reply->news == SINEW_NEWS_COMMAND; reply = receive(self->client)) {
        assert_int_equal(reply->tick, tick);
        apply_here(self->confirmed, reply->command);
        surprised = true;
    }
    self->mispredictions += sinew_character_hash(self->predicted, HERO) != reply->hashes[0];
    if (surprised) {
        self->rollbacks++;
        assert_int_equal(sinew_world_copy(self->predicted, self->confirmed, NULL), SINEW_OK);
        apply_here(self->predicted, &step);
    }
    apply_here(self->confirmed, &step);
    testify(held, sinew_character_output(self->predicted, HERO),
            sinew_character_hash(self->predicted, HERO));
}

/* At where the head was five ticks ago. */
static double shoot(sinew_client *authority, sinew_point head)
{
    sinew_query shot = {sizeof shot,          .origin = {head.x, head.y + 5, head.z},
                        .direction = {0, -1}, .has_time = true,
                        .strength = 30,       .time = (SHOT_TICK - 5) / 60.0};
    sinew_batch batch = {sizeof batch, .shots = &shot, .shot_count = 1};
    const sinew_verdict *verdict =
        apply(authority, (sinew_command){SINEW_COMMAND_STEP, .step = &batch})->verdicts;
    assert_int_equal(verdict->contact_count, 1);
    assert_string_equal(verdict->contacts->hitbox, "head");
    return verdict->contacts->distance;
}

/* Until the room ends. Returns the tick of the last hit that it was told of. */
static int64_t hear_out(sinew_client *watcher, testimony *held)
{
    int64_t hit_tick = -1;
    const sinew_reply *news;
    sinew_error error;
    while (sinew_client_receive(watcher, PATIENCE, &news, &error) == SINEW_OK) {
        hit_tick = news->news == SINEW_NEWS_EVENT ? news->tick : hit_tick;
        for (size_t i = 0; i < news->output_count; i++) {
            testify(held, news->outputs[i], news->hashes[i]);
        }
    }
    expect_error(&error, SINEW_CLOSED, "room", "has ended");
    sinew_client_close(watcher);
    return hit_tick;
}

static sinew_bytes take_recording(const char *folder)
{
    char pattern[64];
    snprintf(pattern, sizeof pattern, "%s/arena-*.sinewrec", folder);
    glob_t found;
    assert_int_equal(glob(pattern, 0, NULL, &found), 0);
    FILE *file = present(fopen(found.gl_pathv[0], "rb"));
    enum { PLENTY = 1 << 20 };
    sinew_bytes bytes = {0};
    bytes.end = fread(present(sinew_bytes_reserve(&bytes, PLENTY)), 1, PLENTY, file);
    fclose(file);
    unlink(found.gl_pathv[0]);
    globfree(&found);
    return bytes;
}

/* Returns the distance in the last verdict. */
static double replay(const char *folder, testimony *held)
{
    sinew_recording_reader reader = {take_recording(folder)};
    sinew_arena arena = {0};
    sinew_error error;
    sinew_world *world;
    double distance = 0;
    expect_ok(sinew_world_create(NULL, &world, &error), &error);
    while (!reader.ended) {
        const Sinew__V1__Record *record;
        expect_ok(sinew_recording_next(&reader, &arena, &record, &error), &error);
        if (((Sinew__V1__Record *)present(record))->kind_case != SINEW__V1__RECORD__KIND_COMMAND) {
            continue;
        }
        const sinew_command *command =
            sinew_decode(&(sinew_codec){&arena}, &sinew_wire_command, NULL, record->command);
        apply_here(world, command);
        size_t count;
        if (command->kind == SINEW_COMMAND_STEP && command->step->shot_count > 0) {
            distance = sinew_world_verdicts(world, &count)->contacts->distance;
        } else if (command->kind == SINEW_COMMAND_STEP) {
            testify(held, sinew_character_output(world, HERO), sinew_character_hash(world, HERO));
        }
    }
    sinew_world_destroy(world);
    sinew_arena_free(&arena);
    sinew_bytes_free(&reader.input);
    return distance;
}

static void characters_hero(sinew_client *authority, const char *url, predictor *player)
{
    apply(authority, (sinew_command){SINEW_COMMAND_PUT_RIG, .put_rig = &sinew_mannequin_rig});
    apply(authority,
          (sinew_command){SINEW_COMMAND_PUT_PROFILE, .put_profile = &sinew_mannequin_profile});
    apply(authority, (sinew_command){SINEW_COMMAND_WIND,
                                     .wind = &(sinew_wind){sizeof(sinew_wind), {3, 0, 0}, 1}});
    player->client = client_as((sinew_client_def){
        .url = url, .room = "arena", .role = SINEW_ROLE_PLAYER, .predicts = true});
    assert_int_equal(sinew_world_create(NULL, &player->predicted, NULL), SINEW_OK);
    assert_int_equal(sinew_world_create(NULL, &player->confirmed, NULL), SINEW_OK);
    sinew_spawn_def def = {sizeof def, HERO, "mannequin"};
    sinew_spawn_options options = {sizeof options, sinew_client_welcome(player->client)->member};
    call(authority,
         (sinew_request){SINEW_REQUEST(COMMAND), .spawn = &options,
                         .command = &(sinew_command){SINEW_COMMAND_SPAWN, .spawn = &def}});
    call(authority, (sinew_request){SINEW_REQUEST(ADVANCE), .time = TICKS / 60.0});
}

/* Its snapshot over the wire makes the same character in a world that lacked it. */
static void expect_snapshot_to_restore(predictor *player)
{
    uint64_t hash = sinew_character_hash(player->predicted, HERO);
    const sinew_reply *reply =
        call(player->client, (sinew_request){SINEW_REQUEST(SNAPSHOT), .character = HERO});
    sinew_error error;
    expect_ok(sinew_character_restore(player->confirmed, 9, reply->snapshot, reply->snapshot_size,
                                      &error),
              &error);
    assert_int_equal(sinew_character_hash(player->confirmed, 9), hash);
}

static void an_authority_two_watchers_a_predictor_and_a_replay_hold_the_same_bits(void **state)
{
    (void)state;
    static testimony judged, predicted, early, late, replayed;
    daemon_process server = {.folder = "/tmp/sinew-test-XXXXXX"};
    const char *url = server.tcp_url;
    daemon_launch(&server, (const char *[]){"--listen", "tcp://127.0.0.1:0", "--record",
                                            present(mkdtemp(server.folder)), NULL});
    assert_true(daemon_read_url(&server, server.tcp_url));
    sinew_client *authority = client_of(url, "arena");
    sinew_client *early_watcher = watcher_of(url, &watch_hashes), *late_watcher = NULL;
    predictor player = {0};
    characters_hero(authority, url, &player);

    sinew_point head = {0};
    double distance = 0;
    for (int64_t tick = 0; tick < TICKS; tick++) {
        distance = tick == SHOT_TICK ? shoot(authority, head) : distance;
        predict(&player, tick, &predicted);
        const sinew_reply *reply =
            call(authority,
                 (sinew_request){SINEW_REQUEST(POSES), .view = &with_hash,
                                 .characters = &(sinew_character_id){HERO}, .character_count = 1});
        testify(&judged, reply->outputs[0], reply->hashes[0]);
        sinew_request bone = {SINEW_REQUEST(BONE), .character = HERO, .bone = "Head"};
        head = tick == SHOT_TICK - 5 ? call(authority, bone)->placement.translation : head;
        late_watcher = tick == LATE_TICK ? watcher_of(url, &watch_hashes) : late_watcher;
    }
    /* Once to begin, and once for the hit. */
    assert_true(player.rollbacks == 2 && player.mispredictions == 2);
    expect_snapshot_to_restore(&player);
    sinew_client_close(player.client);
    sinew_client_close(authority);

    assert_int_equal(hear_out(early_watcher, &early), SHOT_TICK);
    assert_int_equal(hear_out(late_watcher, &late), -1);
    assert_int_equal(daemon_end(&server, SIGTERM), 0);
    assert_true(replay(server.folder, &replayed) == distance);
    expect_agreement(&judged, &predicted, 0);
    expect_agreement(&judged, &early, 0);
    expect_agreement(&judged, &late, LATE_TICK);
    expect_agreement(&judged, &replayed, 0);
    sinew_world_destroy(player.predicted);
    sinew_world_destroy(player.confirmed);
    assert_int_equal(rmdir(server.folder), 0);
}

/* ---- Lost and slow connections ---- */

static void a_stream_that_is_cut_again_and_again_loses_and_doubles_nothing(void **state)
{
    daemon_process *server = *state;
    crowd *people = crowd_create(300, 40);
    sinew_client *client = client_of(server->tcp_url, NULL);
    crowd_send(people, client);
    enum { IN_FLIGHT = 4 };
    for (int64_t first = 0; first < 60; first += IN_FLIGHT) {
        for (int64_t i = 0; i < IN_FLIGHT; i++) {
            sinew_command step = crowd_move(people, first + i);
            sinew_request request = {SINEW_REQUEST(COMMAND), .command = &step};
            assert_int_equal(sinew_client_send(client, &request, NULL, NULL), SINEW_OK);
        }
        for (int64_t i = 0; i < IN_FLIGHT; i++) {
            if (i == first / IN_FLIGHT % IN_FLIGHT) {
                cut_connection(client);
            }
            crowd_move(people, first + i);
            crowd_expect(people, receive(client));
        }
    }
    sinew_client_close(client);
    crowd_destroy(people);
}

static void a_client_gives_up_on_a_dead_server_after_the_grace_time(void **state)
{
    (void)state;
    daemon_process server = {0};
    daemon_launch(
        &server, (const char *[]){"--listen", "tcp://127.0.0.1:0", "--grace-seconds", "0.1", NULL});
    assert_true(daemon_read_url(&server, server.tcp_url));
    sinew_client *client = client_of(server.tcp_url, NULL);
    daemon_end(&server, SIGKILL);
    sinew_error error;
    sinew_client_call(client, &(sinew_request){SINEW_REQUEST(PING)}, NULL, &error);
    assert_non_null(strstr(error.message, "could not resume within 0.1 seconds"));
    sinew_client_close(client);
}

static void a_watcher_that_does_not_read_delays_nobody_and_misses_no_hit(void **state)
{
    daemon_process *server = *state;
    crowd *giant = crowd_create(SINEW_MAX_BONES, 1);
    sinew_client *authority = client_of(server->tcp_url, "arena");
    sinew_client *watcher =
        watcher_of(server->unix_url, &(sinew_subscription){sizeof(sinew_subscription)});
    crowd_send(giant, authority);
    enum { STEPS = 100 };
    for (int64_t tick = 0; tick < STEPS; tick++) {
        sinew_frame frame = {
            sizeof frame,     1,
            .by_tick = true,  .tick = tick,
            .event_count = 1, .events = &(sinew_event){SINEW_EVENT(HIT), .hit = {{1, 0, 0}, 5}}};
        assert_int_equal(sinew_client_step(authority, &frame, 1, NULL, NULL), SINEW_OK);
    }
    size_t poses = 0;
    int64_t hits = 0;
    for (int64_t newest = 0; newest < STEPS - 1;) {
        const sinew_reply *news = receive(watcher);
        if (news->news == SINEW_NEWS_EVENT) {
            assert_int_equal(news->tick, hits++);
        } else if (news->news == SINEW_NEWS_POSES) {
            newest = news->outputs[0]->tick;
            poses++;
        }
    }
    assert_int_equal(hits, STEPS);
    assert_in_range(poses, 2, STEPS / 2);
    sinew_client_close(watcher);
    sinew_client_close(authority);
    crowd_destroy(giant);
}

static void a_live_room_goes_on_by_itself_and_clients_know_its_time(void **state)
{
    daemon_process *server = *state;
    crowd *people = crowd_create(2, 1);
    sinew_client *client = client_as(
        (sinew_client_def){.url = server->tcp_url, .clock = SINEW_CLOCK_LIVE, .predicts = true});
    crowd_send(people, client);
    sinew_frame frame = {sizeof frame, 1, .time = sinew_client_room_time(client)};
    assert_int_equal(sinew_client_step(client, &frame, 1, NULL, NULL), SINEW_OK);
    for (int i = 0; i < 5; i++) {
        assert_int_equal(receive(client)->command->kind, SINEW_COMMAND_STEP);
    }

    /* However slow the machine, an estimate is no further out than a round trip. */
    double before = call(client, (sinew_request){SINEW_REQUEST(PING)})->room_time;
    double estimate = sinew_client_room_time(client);
    double after = call(client, (sinew_request){SINEW_REQUEST(PING)})->room_time;
    double trip = sinew_client_round_trip(client);
    assert_true(before >= frame.time + 0.25 && trip > 0);
    assert_true(estimate > before - trip - 0.05 && estimate < after + trip);
    sinew_client_close(client);
    crowd_destroy(people);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, daemon_set_up, daemon_tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_authority_two_watchers_a_predictor_and_a_replay_hold_the_same_bits),
        TEST(a_stream_that_is_cut_again_and_again_loses_and_doubles_nothing),
        cmocka_unit_test(a_client_gives_up_on_a_dead_server_after_the_grace_time),
        TEST(a_watcher_that_does_not_read_delays_nobody_and_misses_no_hit),
        TEST(a_live_room_goes_on_by_itself_and_clients_know_its_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
