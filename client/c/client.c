/* Joins an exchange to a socket, and does the waiting. */
#include "exchange.h"
#include "link/framing.h"
#include "socket.h"
#include "support/sized.h"

enum { DEFAULT_TIMEOUT_SECONDS = 30 };

struct sinew_client {
    char url[SINEW_URL_SIZE];
    double timeout;
    sinew_socket socket;
    sinew_exchange exchange;

    /* After a failed write we read on, since the server has probably said why. */
    bool cannot_write;
    sinew_error end; /* Why the connection has ended, if it has. */

    sinew_answer *kept, **kept_end; /* Replies that the caller has yet to receive, oldest first. */
    sinew_answer *lent;             /* The one that it has now. */
};

/* ---- Moving bytes ---- */

static bool has_ended(const sinew_client *client)
{
    return client->end.status != SINEW_OK;
}

static sinew_status fail_as(const sinew_error *cause, sinew_error *error)
{
    if (error && cause->status != SINEW_OK) {
        *error = *cause;
    }
    return cause->status;
}

/* client->end holds the bare cause. */
static void lose_socket(sinew_client *client)
{
    sinew_fail(&client->end, client->end.status, NULL, "%s %s: %s",
               client->socket.connected ? "lost the connection to" : "cannot connect to",
               client->url, client->end.message);
    sinew_socket_close(&client->socket);
}

static bool wants_to_write(const sinew_client *client)
{
    return !client->cannot_write && sinew_bytes_size(sinew_exchange_output(&client->exchange)) > 0;
}

static void write_some(sinew_client *client)
{
    if (sinew_socket_keep_connecting(&client->socket, &client->end) != SINEW_OK) {
        lose_socket(client);
    } else if (client->socket.connected && wants_to_write(client)) {
        const sinew_bytes *output = sinew_exchange_output(&client->exchange);
        size_t moved;
        client->cannot_write =
            sinew_socket_write(&client->socket, sinew_bytes_front(output), sinew_bytes_size(output),
                               &moved, NULL) != SINEW_OK;
        sinew_exchange_wrote(&client->exchange, moved);
    }
}

static size_t read_some(sinew_client *client)
{
    size_t size, moved = 0;
    uint8_t *room = sinew_framing_room(&client->exchange.input, &size);
    if (!room) {
        sinew_fail(&client->end, SINEW_NO_MEMORY, NULL, "out of memory");
    }
    if (!room || sinew_socket_read(&client->socket, room, size, &moved, &client->end) != SINEW_OK) {
        lose_socket(client);
    }
    client->exchange.input.end += moved;
    return moved;
}

/* Moves the next whole reply of the input, if there is one, to the end of those kept. */
static bool keep_reply(sinew_client *client)
{
    sinew_answer *answer;
    if (sinew_exchange_next(&client->exchange, &answer, &client->end) != SINEW_OK) {
        sinew_socket_close(&client->socket);
    } else if (answer) {
        answer->next = NULL;
        *client->kept_end = answer;
        client->kept_end = &answer->next;
    }
    return answer != NULL;
}

/* Whether what a caller waits for has come about. */
typedef bool goal(const sinew_client *client, uint64_t detail);

/* Moves bytes until the goal is met. With no time left it still takes what has already come, but
 * only so much, or a server that never stopped talking would hold its caller for ever. */
static sinew_status work(sinew_client *client, goal *is_met, uint64_t detail, double deadline,
                         sinew_error *error)
{
    size_t read_late = 0;
    while (!is_met(client, detail)) {
        if (has_ended(client)) {
            return fail_as(&client->end, error);
        }
        if (keep_reply(client) || has_ended(client)) {
            continue;
        }
        write_some(client);
        if (has_ended(client) || is_met(client, detail)) {
            continue;
        }
        size_t moved = client->socket.connected ? read_some(client) : 0;
        double left = deadline - sinew_seconds();
        if (left > 0 && moved == 0 && !has_ended(client)) {
            unsigned events;
            sinew_client_socket(client, &events);
            sinew_socket_wait(&client->socket, events, left);
        } else if (!(left > 0) && !has_ended(client)) {
            if (moved == 0 || read_late > client->exchange.welcome.max_batch_bytes) {
                return SINEW_TIMEOUT;
            }
            read_late += moved;
        }
    }
    return SINEW_OK;
}

static bool is_welcomed(const sinew_client *client, uint64_t unused)
{
    (void)unused;
    return client->exchange.welcomed;
}

static bool has_room(const sinew_client *client, uint64_t size)
{
    return !sinew_exchange_is_full(&client->exchange, (size_t)size);
}

static bool has_reply(const sinew_client *client, uint64_t unused)
{
    (void)unused;
    return client->kept != NULL;
}

static bool has_every_reply(const sinew_client *client, uint64_t unused)
{
    (void)unused;
    return sinew_bytes_size(&client->exchange.expectations) == 0;
}

static sinew_status wait_for(sinew_client *client, goal *is_met, uint64_t detail, double deadline,
                             sinew_error *error)
{
    sinew_status status = work(client, is_met, detail, deadline, error);
    if (status == SINEW_TIMEOUT) {
        sinew_fail(error, status, NULL, "%s did not answer within %g seconds", client->url,
                   client->timeout);
    }
    return status;
}

/* Takes a reply out of those kept. The last one lent must have been taken back. */
static const sinew_reply *lend(sinew_client *client, sinew_answer **link)
{
    client->lent = *link;
    *link = client->lent->next;
    if (!*link) {
        client->kept_end = link;
    }
    return &client->lent->reply;
}

static void take_back(sinew_client *client)
{
    sinew_exchange_release(&client->exchange, client->lent);
    client->lent = NULL;
}

/* ---- Without waiting ---- */

static sinew_status create(const sinew_client_def *given, bool may_block, sinew_client **client,
                           sinew_error *error)
{
    *client = NULL;
    sinew_client_def def = {sizeof def};
    sinew_url url;
    sinew_status status = given ? SINEW_READ_SIZED(&def, given, 0, error) : SINEW_OK;
    if (status == SINEW_OK) {
        status = sinew_url_parse(def.url ? def.url : SINEW_DEFAULT_URL, &url, error);
    }
    if (status != SINEW_OK) {
        return status;
    }
    if (!(def.timeout >= 0)) {
        return sinew_fail(error, SINEW_INVALID, "timeout", "must be 0 or more, not %g",
                          def.timeout);
    }
    sinew_client *made = sinew_allocate(&def.allocator, 1, sizeof *made);
    if (!made) {
        return sinew_fail(error, SINEW_NO_MEMORY, NULL, "out of memory");
    }
    sinew_url_format(&url, made->url);
    made->timeout = def.timeout > 0 ? def.timeout : DEFAULT_TIMEOUT_SECONDS;
    made->kept_end = &made->kept;
    made->socket.handle = -1;
    if (sinew_exchange_open(&made->exchange, &def, &made->end) == SINEW_OK &&
        sinew_socket_open(&made->socket, &url, may_block, &made->end) != SINEW_OK) {
        lose_socket(made);
    }
    status = fail_as(&made->end, error);
    if (status == SINEW_OK) {
        *client = made;
    } else {
        sinew_client_close(made);
    }
    return status;
}

sinew_status sinew_client_open(const sinew_client_def *def, sinew_client **client,
                               sinew_error *error)
{
    return create(def, false, client, error);
}

void sinew_client_close(sinew_client *client)
{
    if (!client) {
        return;
    }
    sinew_allocator allocator = client->exchange.allocator;
    take_back(client);
    while (client->kept) {
        lend(client, &client->kept);
        take_back(client);
    }
    sinew_socket_close(&client->socket);
    sinew_exchange_close(&client->exchange);
    sinew_release(&allocator, client, 1, sizeof *client);
}

static sinew_status ask(sinew_client *client, const sinew_request *request, size_t *size,
                        sinew_error *error)
{
    *size = 0;
    if (has_ended(client)) {
        return fail_as(&client->end, error);
    }
    sinew_status status = sinew_exchange_ask(&client->exchange, request, size, error);
    write_some(client);
    return status;
}

sinew_status sinew_client_send(sinew_client *client, const sinew_request *request,
                               uint64_t *sequence, sinew_error *error)
{
    size_t size;
    sinew_status status = ask(client, request, &size, error);
    if (status == SINEW_OK && sequence) {
        *sequence = client->exchange.sequence;
    }
    return status;
}

sinew_status sinew_client_receive(sinew_client *client, double seconds, const sinew_reply **reply,
                                  sinew_error *error)
{
    take_back(client);
    sinew_status status = work(client, has_reply, 0, sinew_seconds() + seconds, error);
    *reply = status == SINEW_OK ? lend(client, &client->kept) : NULL;
    return status == SINEW_TIMEOUT ? sinew_fail(error, status, NULL, "no reply yet") : status;
}

intptr_t sinew_client_socket(const sinew_client *client, unsigned *events)
{
    *events = 0;
    if (!has_ended(client)) {
        *events |= client->socket.connected ? SINEW_POLL_READ : SINEW_POLL_WRITE;
        *events |= wants_to_write(client) ? SINEW_POLL_WRITE : 0U;
    }
    return client->socket.handle;
}

const sinew_welcome *sinew_client_welcome(const sinew_client *client)
{
    return client->exchange.welcomed ? &client->exchange.welcome : NULL;
}

/* ---- Waiting ---- */

sinew_status sinew_client_connect(const sinew_client_def *def, sinew_client **client,
                                  sinew_error *error)
{
    sinew_status status = create(def, true, client, error);
    if (*client) {
        status = wait_for(*client, is_welcomed, 0, sinew_seconds() + (*client)->timeout, error);
    }
    if (status != SINEW_OK) {
        sinew_client_close(*client);
        *client = NULL;
    }
    return status;
}

/* Queues a request, waiting for room if need be. Any other limit refuses it a second time. */
static sinew_status ask_patiently(sinew_client *client, const sinew_request *request,
                                  double deadline, sinew_error *error)
{
    size_t size;
    sinew_error cause = {SINEW_OK};
    if (ask(client, request, &size, &cause) != SINEW_LIMIT) {
        return fail_as(&cause, error);
    }
    sinew_status status = wait_for(client, has_room, size, deadline, error);
    return status == SINEW_OK ? ask(client, request, &size, error) : status;
}

sinew_status sinew_client_call(sinew_client *client, const sinew_request *request,
                               const sinew_reply **reply, sinew_error *error)
{
    double deadline = sinew_seconds() + client->timeout;
    sinew_status status = ask_patiently(client, request, deadline, error);
    /* Only now, because the request may have pointed into the last reply. */
    take_back(client);
    if (status == SINEW_OK) {
        status = wait_for(client, has_every_reply, 0, deadline, error);
    }
    const sinew_reply *newest = NULL;
    if (status == SINEW_OK) {
        sinew_answer **link = &client->kept;
        while ((*link)->next) {
            link = &(*link)->next;
        }
        newest = lend(client, link);
        status = fail_as(&newest->error, error);
    }
    if (reply) {
        *reply = newest;
    }
    return status;
}

sinew_status sinew_client_apply(sinew_client *client, const sinew_command *command,
                                const sinew_reply **reply, sinew_error *error)
{
    sinew_request request = {SINEW_REQUEST(COMMAND), .command = command};
    return sinew_client_call(client, &request, reply, error);
}

sinew_status sinew_client_spawn(sinew_client *client, const char *profile,
                                sinew_character_id *character, sinew_error *error)
{
    sinew_spawn_def def = {sizeof def, .profile = profile};
    const sinew_reply *reply;
    sinew_status status = sinew_client_apply(
        client, &(sinew_command){SINEW_COMMAND_SPAWN, .spawn = &def}, &reply, error);
    *character = reply ? reply->character : 0;
    return status;
}

sinew_status sinew_client_step(sinew_client *client, const sinew_frame *frames, size_t count,
                               const sinew_reply **reply, sinew_error *error)
{
    sinew_batch batch = {sizeof batch, .frames = frames, .frame_count = count};
    return sinew_client_apply(client, &(sinew_command){SINEW_COMMAND_STEP, .step = &batch}, reply,
                              error);
}
