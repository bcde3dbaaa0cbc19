/* A real sinewd, with clients good and bad. */
#include "check.h"
#include "fixtures/crowd.h"
#include "fixtures/daemon.h"

#include <signal.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#define SEND(socket, literal) send_all(socket, literal, sizeof(literal) - 1)
#define HELLO "\x03\x82\x01\x00"

static void send_all(int socket, const void *bytes, size_t size)
{
    assert_int_equal(send(socket, bytes, size, MSG_NOSIGNAL), size);
}

static void stream_crowd(const char *url, size_t bones, size_t count)
{
    crowd *people = crowd_create(bones, count);
    sinew_client *client = client_of(url, NULL);
    crowd_send(people, client);
    for (int tick = 0; tick < 3; tick++) {
        crowd_step(people, client, tick);
    }
    sinew_client_close(client);
    crowd_destroy(people);
}

static void many_characters_in_one_message_get_the_bits_of_a_local_world(void **state)
{
    daemon_process *server = *state;
    stream_crowd(server->tcp_url, 60, 300);
    stream_crowd(server->unix_url, 60, 300);
}

static void a_step_and_its_reply_may_be_over_the_message_limit(void **state)
{
    daemon_process *server = *state;
    stream_crowd(server->tcp_url, 1000, 250); /* 10 MB each way. */
    stream_crowd(server->ws_url, 1000, 250);
}

static void garbage_closes_its_own_connection_alone_and_hears_why(void **state)
{
    daemon_process *server = *state;
    crowd *people = crowd_create(5, 2);
    sinew_client *client = client_of(server->tcp_url, "arena");
    crowd_send(people, client);

    int socket = raw_connect(server->tcp_url);
    SEND(socket, "\x05hello");
    sinew_error reason = raw_last_words(socket);
    expect_error(&reason, SINEW_PROTOCOL, "", "not a sinew.v1.ClientMessage");
    crowd_step(people, client, 0);

    socket = raw_connect(server->unix_url);
    SEND(socket, "\x0a\x82\x01\x07\x12\x05"
                 "arena\x02\xff\xff");
    assert_int_equal(raw_last_words(socket).status, SINEW_PROTOCOL);
    crowd_step(people, client, 1);

    socket = raw_connect(server->unix_url);
    SEND(socket, "\x0b\x82\x01\x08\x12\x06x\n\x1b[2J");
    assert_int_equal(raw_last_words(socket).status, SINEW_INVALID);

    sinew_client_close(client);
    crowd_destroy(people);
    assert_int_equal(daemon_end(server, SIGTERM), 0);
    assert_non_null(strstr(server->logged, "warning refused tcp://127.0.0.1:"));
    assert_non_null(strstr(server->logged, "from room \"arena\""));
    assert_non_null(strstr(server->logged, "\"x??[2J\""));
}

static void a_message_one_byte_over_the_limit_hears_why_though_it_goes_on(void **state)
{
    daemon_process *server = *state;
    int socket = raw_connect(server->tcp_url);
    SEND(socket, "\x81\x80\x01");
    sinew_error reason = raw_last_words(socket);
    expect_error(&reason, SINEW_LIMIT, "", "16385 bytes is over the limit of 16384");

    size_t size = (4 << 20) + 1;
    void *filler = present(calloc(size, 1));
    socket = raw_connect(server->tcp_url);
    SEND(socket, HELLO "\x81\x80\x80\x02");
    send_all(socket, filler, size);
    free(filler);
    reason = raw_last_words(socket);
    expect_error(&reason, SINEW_LIMIT, "", "4194305 bytes is over the limit of 4194304");
}

static sinew_status look_for(sinew_client *client, sinew_character_id id)
{
    sinew_request request = {SINEW_REQUEST(STACK), .character = id};
    return sinew_client_call(client, &request, NULL, NULL);
}

static void wait_until_gone(sinew_client *witness, sinew_character_id id)
{
    for (time_t began = time(NULL); look_for(witness, id) == SINEW_OK;) {
        assert_true(difftime(time(NULL), began) < 30);
    }
    assert_int_equal(look_for(witness, id), SINEW_NOT_FOUND);
}

static sinew_client *client_without_grace(const char *url, const char *room)
{
    return client_as((sinew_client_def){.url = url, .room = room, .no_resume = true});
}

static void a_client_that_vanishes_mid_message_takes_its_characters(void **state)
{
    daemon_process *server = *state;
    crowd *people = crowd_create(5, 3);
    sinew_client *witness = client_of(server->tcp_url, "arena");
    for (int resets = 0; resets < 2; resets++) {
        sinew_client *client = client_without_grace(server->tcp_url, "arena");
        for (size_t i = 0; i < CROWD_DEFINITIONS; i++) {
            assert_int_equal(sinew_client_apply(client, &people->definitions[i], NULL, NULL), 0);
        }
        sinew_character_id id;
        assert_int_equal(sinew_client_spawn(client, "walker", &id, NULL), SINEW_OK);
        assert_int_equal(look_for(witness, id), SINEW_OK);

        unsigned events;
        int socket = (int)sinew_client_socket(client, &events);
        SEND(socket, "\x80\x80\x40half");
        struct linger abruptly = {resets, 0};
        assert_int_equal(setsockopt(socket, SOL_SOCKET, SO_LINGER, &abruptly, sizeof abruptly), 0);
        sinew_client_close(client);
        wait_until_gone(witness, id);
    }
    sinew_client_close(witness);
    crowd_destroy(people);
}

static void a_client_that_has_finished_sending_still_gets_its_replies(void **state)
{
    daemon_process *server = *state;
    sinew_client *client = client_without_grace(server->tcp_url, NULL);
    sinew_request describe = {SINEW_REQUEST(DESCRIBE)};
    for (int i = 0; i < 100; i++) {
        assert_int_equal(sinew_client_send(client, &describe, NULL, NULL), SINEW_OK);
    }
    unsigned events;
    assert_int_equal(shutdown((int)sinew_client_socket(client, &events), SHUT_WR), 0);
    const sinew_reply *reply;
    for (int i = 0; i < 100; i++) {
        assert_int_equal(sinew_client_receive(client, 30, &reply, NULL), SINEW_OK);
    }
    assert_int_equal(sinew_client_receive(client, 30, &reply, NULL), SINEW_CLOSED);
    sinew_client_close(client);
}

enum { FLOOD = 400, LATECOMER = 99 };

/* Asks for 64 MB of poses and then spawns, without reading. Its goodbye may find the socket full.
 */
static sinew_client *flood(const char *url)
{
    crowd *giant = crowd_create(SINEW_MAX_BONES, 1);
    sinew_client *client = client_without_grace(url, "arena");
    crowd_send(giant, client);
    crowd_destroy(giant);
    sinew_request poses = {SINEW_REQUEST(POSES), .characters = &(sinew_character_id){1},
                           .character_count = 1};
    for (int i = 0; i < FLOOD; i++) {
        assert_int_equal(sinew_client_send(client, &poses, NULL, NULL), SINEW_OK);
    }
    sinew_spawn_def spawn = {sizeof spawn, LATECOMER, "walker"};
    sinew_request last = {SINEW_REQUEST(COMMAND),
                          .command = &(sinew_command){SINEW_COMMAND_SPAWN, .spawn = &spawn}};
    assert_int_equal(sinew_client_send(client, &last, NULL, NULL), SINEW_OK);
    return client;
}

static void a_client_that_does_not_read_is_paused_and_loses_nothing(void **state)
{
    daemon_process *server = *state;
    sinew_client *glutton = flood(server->unix_url);
    sinew_client *witness = client_of(server->tcp_url, "arena");
    for (int i = 0; i < 2 * FLOOD; i++) {
        assert_int_equal(look_for(witness, LATECOMER), SINEW_NOT_FOUND);
    }
    for (int i = 0; i <= FLOOD; i++) {
        const sinew_reply *reply;
        sinew_error error;
        expect_ok(sinew_client_receive(glutton, 30, &reply, &error), &error);
        assert_int_equal(reply->error.status, SINEW_OK);
    }
    assert_int_equal(look_for(witness, LATECOMER), SINEW_OK);
    sinew_client_close(glutton);
    sinew_client_close(witness);
}

static void a_client_that_hangs_up_on_its_replies_does_no_harm(void **state)
{
    daemon_process *server = *state;
    sinew_client *glutton = flood(server->unix_url);
    sinew_client *witness = client_of(server->tcp_url, "arena");
    assert_int_equal(look_for(witness, 1), SINEW_OK);
    sinew_client_close(glutton);
    wait_until_gone(witness, 1);
    sinew_client_close(witness);
    stream_crowd(server->tcp_url, 5, 1);
}

static void stop_with_clients_in_every_state(daemon_process *server, int signal)
{
    int silent = raw_connect(server->tcp_url);
    sinew_client *glutton = flood(server->unix_url);
    sinew_client *idle = client_of(server->tcp_url, NULL);
    assert_int_equal(daemon_end(server, signal), 0);

    const sinew_reply *reply;
    sinew_error error;
    sinew_client_receive(idle, 30, &reply, &error);
    expect_error(&error, SINEW_CLOSED, "", "the server is stopping");
    assert_int_equal(raw_last_words(silent).status, SINEW_CLOSED);
    sinew_client_close(idle);
    sinew_client_close(glutton);
}

static void sigterm_stops_it_cleanly(void **state)
{
    stop_with_clients_in_every_state(*state, SIGTERM);
}

static void sigint_stops_it_cleanly(void **state)
{
    stop_with_clients_in_every_state(*state, SIGINT);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, daemon_set_up, daemon_tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(many_characters_in_one_message_get_the_bits_of_a_local_world),
        TEST(a_step_and_its_reply_may_be_over_the_message_limit),
        TEST(garbage_closes_its_own_connection_alone_and_hears_why),
        TEST(a_message_one_byte_over_the_limit_hears_why_though_it_goes_on),
        TEST(a_client_that_vanishes_mid_message_takes_its_characters),
        TEST(a_client_that_has_finished_sending_still_gets_its_replies),
        TEST(a_client_that_does_not_read_is_paused_and_loses_nothing),
        TEST(a_client_that_hangs_up_on_its_replies_does_no_harm),
        TEST(sigterm_stops_it_cleanly),
        TEST(sigint_stops_it_cleanly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
