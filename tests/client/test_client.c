/* libsinew-client against a real sinewd. */
#include "check.h"
#include "fixtures/crowd.h"
#include "fixtures/daemon.h"

#include <poll.h>
#include <signal.h>

static const sinew_request ping = {SINEW_REQUEST(PING)};

static void send_command(sinew_client *client, sinew_command command)
{
    sinew_error error;
    sinew_request request = {SINEW_REQUEST(COMMAND), .command = &command};
    expect_ok(sinew_client_send(client, &request, NULL, &error), &error);
}

/* As a host with its own event loop would. */
static const sinew_reply *poll_for_reply(sinew_client *client)
{
    const sinew_reply *reply;
    sinew_error error;
    sinew_status status;
    while ((status = sinew_client_receive(client, 0, &reply, &error)) == SINEW_TIMEOUT) {
        unsigned events;
        struct pollfd entry = {(int)sinew_client_socket(client, &events)};
        entry.events = (short)((events & SINEW_POLL_READ ? POLLIN : 0) |
                               (events & SINEW_POLL_WRITE ? POLLOUT : 0));
        assert_int_equal(poll(&entry, 1, 30000), 1);
    }
    expect_ok(status, &error);
    return reply;
}

static void requests_sent_before_the_welcome_are_answered_in_order(void **state)
{
    daemon_process *server = *state;
    crowd *people = crowd_create(500, 100);
    sinew_client *client;
    sinew_error error;
    sinew_client_def def = {sizeof def, server->tcp_url};
    expect_ok(sinew_client_open(&def, &client, &error), &error);
    assert_null(sinew_client_welcome(client));

    sinew_spawn_def spawn = {sizeof spawn, 0, "walker"};
    size_t set_up_count = CROWD_DEFINITIONS + people->count;
    for (size_t i = 0; i < set_up_count; i++) {
        send_command(client, i < CROWD_DEFINITIONS
                                 ? people->definitions[i]
                                 : (sinew_command){SINEW_COMMAND_SPAWN, .spawn = &spawn});
    }
    for (int tick = 0; tick < 3; tick++) {
        send_command(client, crowd_move(people, tick));
    }
    for (size_t i = 0; i < set_up_count; i++) {
        const sinew_reply *reply = poll_for_reply(client);
        assert_int_equal(reply->sequence, i + 1);
        assert_int_equal(reply->kind, SINEW_REQUEST_COMMAND);
        assert_int_equal(reply->error.status, SINEW_OK);
    }
    for (int tick = 0; tick < 3; tick++) {
        crowd_move(people, tick);
        crowd_expect(people, poll_for_reply(client));
    }
    assert_int_equal(sinew_client_welcome(client)->tick_rate, 60);
    sinew_client_close(client);
    crowd_destroy(people);
}

static void a_call_that_waits_keeps_earlier_replies(void **state)
{
    daemon_process *server = *state;
    sinew_client *client = client_of(server->unix_url, NULL);
    const sinew_reply *reply;
    for (uint64_t round = 0; round < 2; round++) {
        uint64_t first, second;
        assert_int_equal(sinew_client_send(client, &ping, &first, NULL), SINEW_OK);
        assert_int_equal(sinew_client_send(client, &ping, &second, NULL), SINEW_OK);
        sinew_character_id id = 5;
        sinew_error error;
        sinew_client_spawn(client, "nobody", &id, &error);
        expect_error(&error, SINEW_NOT_FOUND, "profile", "nobody");
        assert_int_equal(id, 0);

        assert_int_equal(sinew_client_receive(client, 0, &reply, NULL), SINEW_OK);
        assert_int_equal(reply->sequence, first);
        assert_int_equal(sinew_client_receive(client, 0, &reply, NULL), SINEW_OK);
        assert_int_equal(reply->sequence, second);
        assert_int_equal(second, 3 * round + 2);
        assert_int_equal(sinew_client_receive(client, 0, &reply, NULL), SINEW_TIMEOUT);
    }
    sinew_client_close(client);
}

static void a_full_queue_refuses_a_send_but_a_call_waits_for_room(void **state)
{
    daemon_process *server = *state;
    sinew_client *client;
    sinew_error error;
    sinew_client_def def = {sizeof def, server->tcp_url, .max_queued = 100};
    expect_ok(sinew_client_open(&def, &client, &error), &error);
    uint64_t sent = 0;
    while (sinew_client_send(client, &ping, &sent, &error) == SINEW_OK) {
        assert_in_range(sent, 1, 20);
    }
    expect_error(&error, SINEW_LIMIT, "max_queued", "over 100");

    const sinew_reply *reply;
    expect_ok(sinew_client_call(client, &ping, &reply, &error), &error);
    assert_int_equal(reply->sequence, sent + 1);
    sinew_client_close(client);
}

static void a_request_that_cannot_be_sent_leaves_the_connection_usable(void **state)
{
    daemon_process *server = *state;
    sinew_client *client = client_of(server->tcp_url, NULL);
    sinew_error error;
    size_t size = 5 << 20;
    char *name = present(calloc(size + 1, 1));
    memset(name, 'x', size);
    sinew_client_apply(client, &(sinew_command){SINEW_COMMAND_DROP_RIG, .drop = name}, NULL,
                       &error);
    expect_error(&error, SINEW_LIMIT, "", "over the limit of 4194304");

    sinew_frame frames[20];
    for (size_t i = 0; i < SINEW_COUNT(frames); i++) {
        frames[i] = (sinew_frame){sizeof *frames, .rotations = {name, size / sizeof(sinew_quat)}};
    }
    sinew_client_step(client, frames, 2, NULL, &error);
    expect_error(&error, SINEW_LIMIT, "frames.0", "over the limit of 4194304");
    sinew_client_step(client, frames, SINEW_COUNT(frames), NULL, &error);
    expect_error(&error, SINEW_LIMIT, "", "over the limit of 67108864");
    free(name);

    sinew_client_apply(client, NULL, NULL, &error);
    expect_error(&error, SINEW_INVALID, "command", "NULL");
    sinew_client_call(client, &(sinew_request){sizeof(sinew_request)}, NULL, &error);
    expect_error(&error, SINEW_INVALID, "kind", "no kind");
    assert_int_equal(sinew_client_call(client, NULL, NULL, NULL), SINEW_INVALID);

    const sinew_reply *reply;
    expect_ok(sinew_client_call(client, &ping, &reply, &error), &error);
    assert_int_equal(reply->sequence, 1);
    sinew_client_close(client);
}

static sinew_error failure_to_connect(sinew_client_def def)
{
    sinew_client *client;
    sinew_error error = {SINEW_OK};
    def.size = sizeof def;
    sinew_client_connect(&def, &client, &error);
    assert_null(client);
    return error;
}

static void a_failure_to_connect_names_its_cause(void **state)
{
    daemon_process *server = *state;
    sinew_error error =
        failure_to_connect((sinew_client_def){0, server->tcp_url, .tick_rate = 999});
    expect_error(&error, SINEW_INVALID, "tick_rate", "999");
    error = failure_to_connect((sinew_client_def){0, server->tcp_url, .room = "\t"});
    expect_error(&error, SINEW_INVALID, "room", "control");
    error = failure_to_connect((sinew_client_def){0, server->tcp_url, .timeout = -1});
    expect_error(&error, SINEW_INVALID, "timeout", "-1");
    error = failure_to_connect((sinew_client_def){0, "7400"});
    expect_error(&error, SINEW_INVALID, "url", "tcp://");

    assert_int_equal(daemon_end(server, SIGTERM), 0);
    error = failure_to_connect((sinew_client_def){0, server->tcp_url});
    expect_error(&error, SINEW_IO, "", "cannot connect to tcp://127.0.0.1:");
    expect_error(&error, SINEW_IO, "", "refused");
    error = failure_to_connect((sinew_client_def){0, server->unix_url});
    expect_error(&error, SINEW_IO, "", server->unix_url);
}

static void opening_never_looks_a_name_up(void **state)
{
    daemon_process *server = *state;
    char url[SINEW_URL_SIZE];
    sinew_client *client;
    sinew_error error;
    sinew_client_def def = {sizeof def, url};
    /* To the system this is a name for loopback, and to us a name like any other. */
    snprintf(url, sizeof url, "tcp://LOCALHOST%s", strrchr(server->tcp_url, ':'));
    sinew_client_open(&def, &client, &error);
    expect_error(&error, SINEW_UNSUPPORTED, "", "sinew_client_connect()");

    snprintf(url, sizeof url, "tcp://localhost%s", strrchr(server->tcp_url, ':'));
    expect_ok(sinew_client_open(&def, &client, &error), &error);
    expect_ok(sinew_client_call(client, &ping, NULL, &error), &error);
    sinew_client_close(client);
}

static void steady_steps_allocate_nothing(void **state)
{
    daemon_process *server = *state;
    allocation_count allocations = {0};
    crowd *people = crowd_create(20, 10);
    sinew_client *client;
    sinew_client_def def = {sizeof def, server->unix_url,
                            .allocator = counting_allocator(&allocations)};
    assert_int_equal(sinew_client_connect(&def, &client, NULL), SINEW_OK);
    crowd_send(people, client);
    size_t calls = 0;
    for (int tick = 0; tick < 20; tick++) {
        calls = tick == 5 ? allocations.calls : calls;
        crowd_step(people, client, tick);
    }
    assert_int_equal(allocations.calls, calls);
    sinew_client_close(client);
    assert_int_equal(allocations.held, 0);
    crowd_destroy(people);
}

static void every_failed_allocation_is_told_and_leaks_nothing(void **state)
{
    daemon_process *server = *state;
    crowd *people = crowd_create(20, 1);
    size_t failures = 0;
    allocation_count allocations = {0};
    for (allocations.fail_at = 1; allocations.calls + 1 >= allocations.fail_at;
         allocations.fail_at++) {
        allocations.calls = 0;
        sinew_client *client;
        sinew_client_def def = {sizeof def, server->unix_url,
                                .allocator = counting_allocator(&allocations)};
        sinew_status status = sinew_client_connect(&def, &client, NULL);
        for (size_t i = 0; i < CROWD_DEFINITIONS && status == SINEW_OK; i++) {
            status = sinew_client_apply(client, &people->definitions[i], NULL, NULL);
        }
        if (status == SINEW_OK) {
            status =
                sinew_client_call(client, &(sinew_request){SINEW_REQUEST(DESCRIBE)}, NULL, NULL);
        }
        assert_true(status == SINEW_OK || status == SINEW_NO_MEMORY);
        failures += status != SINEW_OK;
        sinew_client_close(client);
        assert_int_equal(allocations.held, 0);
    }
    assert_true(failures > 5);
    crowd_destroy(people);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, daemon_set_up, daemon_tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(requests_sent_before_the_welcome_are_answered_in_order),
        TEST(a_call_that_waits_keeps_earlier_replies),
        TEST(a_full_queue_refuses_a_send_but_a_call_waits_for_room),
        TEST(a_request_that_cannot_be_sent_leaves_the_connection_usable),
        TEST(a_failure_to_connect_names_its_cause),
        TEST(opening_never_looks_a_name_up),
        TEST(steady_steps_allocate_nothing),
        TEST(every_failed_allocation_is_told_and_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
