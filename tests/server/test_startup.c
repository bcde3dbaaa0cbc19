/* sinewd's command line, and what it listens on. */
#include "check.h"
#include "fixtures/daemon.h"

#include <netinet/in.h>
#include <signal.h>
#include <unistd.h>

#define ARGUMENTS(...) ((const char *[]){__VA_ARGS__, NULL})
#define ANY_PORT "--listen", "tcp://127.0.0.1:0"

static void expect_failure(const char *const *arguments, int status, const char *words)
{
    daemon_process process;
    char url[SINEW_URL_SIZE];
    daemon_launch(&process, arguments);
    bool listened = daemon_read_url(&process, url);
    assert_int_equal(daemon_end(&process, listened ? SIGTERM : 0), status);
    assert_false(listened);
    if (!strstr(process.logged, words)) {
        fail_msg("wanted \"%s\" in: %s", words, process.logged);
    }
}

static void expect_output(const char *option, const char *words)
{
    daemon_process process;
    char text[16384];
    daemon_launch(&process, ARGUMENTS(option));
    text[fread(text, 1, sizeof text - 1, process.out)] = '\0';
    assert_int_equal(daemon_end(&process, 0), 0);
    assert_non_null(strstr(text, words));
}

static void help_and_version_go_to_stdout(void **state)
{
    (void)state;
    expect_output("--help", "Example:");
    expect_output("--help", SINEW_DEFAULT_URL);
    expect_output("--version", sinew_version());
}

static void wrong_usage_exits_with_2(void **state)
{
    (void)state;
    expect_failure(ARGUMENTS(ANY_PORT, "--frobnicate"), 2, "no option \"--frobnicate\"");
    expect_failure(ARGUMENTS(ANY_PORT, "--listen"), 2, "--listen needs a value");
    expect_failure(ARGUMENTS(ANY_PORT, "7400"), 2, "did not expect \"7400\"");
    expect_failure(ARGUMENTS("--listen=7400"), 2, "\"7400\" must be tcp://HOST:PORT");
}

static void a_bad_plugin_or_kernel_exits_with_1(void **state)
{
    (void)state;
    const char *trail = present(getenv("TRAIL_PLUGIN"));
    expect_failure(ARGUMENTS(ANY_PORT, "--plugin", "absent.so"), 1, "absent.so: cannot be loaded");
    expect_failure(ARGUMENTS(ANY_PORT, "--plugin", present(getenv("NOT_A_PLUGIN"))), 1,
                   "sinew_plugin_types");
    expect_failure(ARGUMENTS(ANY_PORT, "--plugin", trail, "--plugin", trail), 1, "\"trail\"");
    setenv("SINEW_SIMD", "abacus", 1);
    expect_failure(ARGUMENTS(ANY_PORT), 1, "SINEW_SIMD");
    unsetenv("SINEW_SIMD");
}

static void an_address_in_use_is_left_to_its_server(void **state)
{
    daemon_process *server = *state;
    char other[SINEW_URL_SIZE];
    snprintf(other, sizeof other, "unix://%s/other", server->folder);
    expect_failure(ARGUMENTS("--listen", other, "--listen", server->tcp_url), 1, "already in use");
    expect_failure(ARGUMENTS("--listen", server->unix_url), 1, "already in use");
    sinew_client_close(client_of(server->unix_url, NULL));
}

static void the_socket_file_of_a_dead_server_is_replaced(void **state)
{
    daemon_process *server = *state;
    char url[SINEW_URL_SIZE];
    assert_int_equal(daemon_end(server, SIGKILL), -1);
    daemon_launch(server, ARGUMENTS("--listen", server->unix_url));
    assert_true(daemon_read_url(server, url));
    sinew_client_close(client_of(url, NULL));
}

static void any_other_file_is_left_alone(void **state)
{
    daemon_process *server = *state;
    char url[SINEW_URL_SIZE];
    const char *path = url + strlen("unix://");
    snprintf(url, sizeof url, "unix://%s/notes", server->folder);
    fclose(present(fopen(path, "w")));
    expect_failure(ARGUMENTS("--listen", url), 1, "file already exists");
    assert_int_equal(unlink(path), 0);

    snprintf(url, sizeof url, "unix://%s/absent/socket", server->folder);
    expect_failure(ARGUMENTS("--listen", url), 1, "no such file or directory");
}

static void expect_it_to_serve_on(const char *host)
{
    daemon_process process;
    char asked[SINEW_URL_SIZE], url[SINEW_URL_SIZE];
    snprintf(asked, sizeof asked, "tcp://%s:0", host);
    daemon_launch(&process, ARGUMENTS("--listen", asked));
    assert_true(daemon_read_url(&process, url));
    assert_memory_equal(url, asked, strlen(asked) - 1);
    sinew_client_close(client_of(url, NULL));
    assert_int_equal(daemon_end(&process, SIGTERM), 0);
}

static void it_listens_on_a_name(void **state)
{
    (void)state;
    expect_it_to_serve_on("localhost");
}

static void it_listens_on_ipv6_where_the_machine_has_it(void **state)
{
    (void)state;
    struct sockaddr_in6 loopback = {.sin6_family = AF_INET6, .sin6_addr = IN6ADDR_LOOPBACK_INIT};
    int probe = socket(AF_INET6, SOCK_STREAM, 0);
    bool has_ipv6 = bind(probe, (struct sockaddr *)&loopback, sizeof loopback) == 0;
    close(probe);
    if (!has_ipv6) {
        skip();
    }
    expect_it_to_serve_on("[::1]");
}

#define BESIDE_A_SERVER(name) cmocka_unit_test_setup_teardown(name, daemon_set_up, daemon_tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(help_and_version_go_to_stdout),
        cmocka_unit_test(wrong_usage_exits_with_2),
        cmocka_unit_test(a_bad_plugin_or_kernel_exits_with_1),
        BESIDE_A_SERVER(an_address_in_use_is_left_to_its_server),
        BESIDE_A_SERVER(the_socket_file_of_a_dead_server_is_replaced),
        BESIDE_A_SERVER(any_other_file_is_left_alone),
        cmocka_unit_test(it_listens_on_a_name),
        cmocka_unit_test(it_listens_on_ipv6_where_the_machine_has_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
