#include "daemon.h"

#include "check.h"
#include "link/framing.h"
#include "wire/mappings.h"

#include <netinet/in.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_ARGUMENTS = 14, LIFETIME_SECONDS = 120 };

void daemon_launch(daemon_process *self, const char *const *arguments)
{
    char *argv[MOST_ARGUMENTS + 2] = {present(getenv("SINEWD"))};
    for (size_t i = 0; arguments[i] && i < MOST_ARGUMENTS; i++) {
        argv[i + 1] = (char *)arguments[i];
    }
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    self->log = present(tmpfile());
    self->pid = fork();
    assert_true(self->pid >= 0);
    if (self->pid == 0) {
        alarm(LIFETIME_SECONDS); /* Ends it even if the test crashes. */
        dup2(ends[1], STDOUT_FILENO);
        dup2(fileno(self->log), STDERR_FILENO);
        close(STDIN_FILENO); /* As some supervisors do. */
        execv(argv[0], argv);
        _exit(EXIT_FAILURE);
    }
    close(ends[1]);
    self->out = present(fdopen(ends[0], "r"));
}

bool daemon_read_url(daemon_process *self, char url[SINEW_URL_SIZE])
{
    static const char prefix[] = "listening on ";
    char line[sizeof prefix + SINEW_URL_SIZE - 1];
    if (!fgets(line, sizeof line, self->out)) {
        return false;
    }
    assert_memory_equal(line, prefix, strlen(prefix));
    line[strcspn(line, "\n")] = '\0';
    memcpy(url, line + strlen(prefix), SINEW_URL_SIZE);
    return true;
}

int daemon_end(daemon_process *self, int signal)
{
    int status;
    assert_true(self->pid > 0);
    if (signal != 0) {
        assert_int_equal(kill(self->pid, signal), 0);
    }
    assert_int_equal(waitpid(self->pid, &status, 0), self->pid);
    self->pid = 0;
    rewind(self->log);
    self->logged[fread(self->logged, 1, sizeof self->logged - 1, self->log)] = '\0';
    fclose(self->log);
    fclose(self->out);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

int daemon_set_up(void **state)
{
    daemon_process *self = *state = present(calloc(1, sizeof *self));
    char url[SINEW_URL_SIZE];
    snprintf(self->folder, sizeof self->folder, "/tmp/sinew-test-XXXXXX");
    snprintf(url, sizeof url, "unix://%s/socket", (char *)present(mkdtemp(self->folder)));
    daemon_launch(self, (const char *[]){"--listen", "tcp://127.0.0.1:0", "--listen", url,
                                         "--listen", "ws://127.0.0.1:0", "--plugin",
                                         present(getenv("TRAIL_PLUGIN")), NULL});
    assert_true(daemon_read_url(self, self->tcp_url));
    assert_true(daemon_read_url(self, self->unix_url));
    assert_true(daemon_read_url(self, self->ws_url));
    assert_string_equal(self->unix_url, url);
    return 0;
}

int daemon_tear_down(void **state)
{
    daemon_process *self = *state;
    if (self->pid != 0 && daemon_end(self, SIGTERM) != 0) {
        fail_msg("sinewd failed: %s", self->logged);
    }
    assert_int_equal(rmdir(self->folder), 0);
    free(self);
    return 0;
}

sinew_client *client_as(sinew_client_def def)
{
    sinew_client *client;
    sinew_error error;
    def.size = sizeof def;
    expect_ok(sinew_client_connect(&def, &client, &error), &error);
    return client;
}

sinew_client *client_of(const char *url, const char *room)
{
    return client_as((sinew_client_def){.url = url, .room = room});
}

int raw_connect(const char *address)
{
    sinew_url url;
    assert_int_equal(sinew_url_parse(address, &url, NULL), SINEW_OK);
    struct sockaddr_in inet = {.sin_family = AF_INET,
                               .sin_port = htons(url.port),
                               .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct sockaddr_un local = {.sun_family = AF_UNIX};
    memcpy(local.sun_path, url.path, SINEW_MAX_SOCKET_PATH);
    bool is_local = url.scheme == SINEW_SCHEME_UNIX;
    int handle = socket(is_local ? AF_UNIX : AF_INET, SOCK_STREAM, 0);
    assert_int_equal(is_local ? connect(handle, (struct sockaddr *)&local, sizeof local)
                              : connect(handle, (struct sockaddr *)&inet, sizeof inet),
                     0);
    return handle;
}

sinew_error raw_last_words(int socket)
{
    sinew_bytes input = {0};
    for (ssize_t moved = 1; moved > 0; input.end += (size_t)moved) {
        size_t size;
        uint8_t *room = present(sinew_framing_room(&input, &size));
        moved = read(socket, room, size);
        assert_true(moved >= 0);
    }
    close(socket);

    sinew_framed last;
    while (sinew_framing_peek(&input, SIZE_MAX, &last, NULL) == SINEW_OK && last.data &&
           last.span < sinew_bytes_size(&input)) {
        sinew_bytes_consume(&input, last.span);
    }
    Sinew__V1__ServerMessage *message =
        present(sinew__v1__server_message__unpack(NULL, last.size, present(last.data)));
    assert_int_equal(message->body_case, SINEW__V1__SERVER_MESSAGE__BODY_GO_AWAY);
    const Sinew__V1__Failure *failure = message->go_away->reason;
    sinew_error reason;
    sinew_fail(&reason, (sinew_status)failure->status, failure->field, "%s", failure->message);
    sinew__v1__server_message__free_unpacked(message, NULL);
    sinew_bytes_free(&input);
    return reason;
}
