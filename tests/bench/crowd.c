/* Players on a connection each, and watchers, against a real server. crowd.py runs it:
 *
 *     crowd SCENE_FOLDER URL SERVER_PID PLAYERS VIEWERS BANDWIDTH HIDES DATAGRAMS SECONDS
 *
 * Without viewers, the players watch. Without a bandwidth, they watch at 1 mm. If it hides, the
 * authority gives each player a new list on every tick. */
#include "scene_folder.h"

#include <sinew/client.h>

#include <math.h>

enum { MOST_CLIENTS = 512, LINES = 120, RATE = 60, WARM_TICKS = 2 * RATE };

static sinew_asset *asset;
static sinew_frame lines[LINES];
static sinew_client *authority, *clients[MOST_CLIENTS];
static sinew_character_id characters[MOST_CLIENTS];
static size_t players, viewers, poses, refusals;

static double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void wait_until(double time)
{
    struct timespec until = {(time_t)time, (long)(fmod(time, 1) * 1e9)};
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
}

static void drain(sinew_client *client)
{
    const sinew_reply *reply;
    sinew_status status;
    while ((status = sinew_client_receive(client, 0, &reply, &error)) == SINEW_OK) {
        poses += reply->news == SINEW_NEWS_POSES ? reply->output_count : 0;
        refusals += reply->error.status != SINEW_OK;
    }
    check(status == SINEW_TIMEOUT ? SINEW_OK : status);
}

static void join(const char *url, uint32_t bandwidth, bool datagrams)
{
    sinew_client_def def = {sizeof def, url, "crowd", .clock = SINEW_CLOCK_LIVE, .no_resume = true};
    check(sinew_client_connect(&def, &authority, &error));
    for (size_t i = 0; i < asset->command_count; i++) {
        check(sinew_client_apply(authority, &asset->commands[i], NULL, &error));
    }
    sinew_view view = {sizeof view, .precision = 0.001f};
    sinew_budget budget = {sizeof budget, bandwidth};
    sinew_subscription all = {sizeof all, .view = &view, .budget = bandwidth ? &budget : NULL};
    def.flags = datagrams ? SINEW_CLIENT_DATAGRAMS : 0;
    for (size_t i = 0; i < players + viewers; i++) {
        def.role = i < players ? SINEW_ROLE_PLAYER : SINEW_ROLE_VIEWER;
        def.subscription = i >= players || viewers == 0 ? &all : NULL;
        check(sinew_client_connect(&def, &clients[i], &error));
        if (i < players) {
            check(sinew_client_spawn(clients[i], asset->name, &characters[i], &error));
        }
    }
}

/* They run at 5 m/s, on circles of 10 m that are spread over a disc of 120 m. */
static void send_frame(size_t player, int64_t tick)
{
    static const sinew_view no_bones = {sizeof no_bones, .no_bones = true};
    double out = 60 * sqrt(((double)player + 0.5) / (double)players),
           bearing = 2.4 * (double)player;
    double lap = (double)tick / RATE + (double)player;
    sinew_frame frame = lines[((size_t)tick + 7 * player) % LINES];
    frame.character = characters[player];
    frame.by_tick = true;
    frame.tick = tick;
    frame.root_parts |= SINEW_PART_TRANSLATION;
    frame.root.translation =
        (sinew_point){out * cos(bearing) + 5 * cos(lap), 0, out * sin(bearing) + 5 * sin(lap)};
    sinew_batch batch = {sizeof batch, &frame, 1};
    sinew_command step = {SINEW_COMMAND_STEP, .step = &batch};
    sinew_request request = {SINEW_REQUEST(COMMAND), .command = &step, .view = &no_bones};
    check(sinew_client_send(clients[player], &request, NULL, &error));
}

/* Half are hidden from each, and every character comes and goes once in four seconds. */
static void hide(int64_t tick)
{
    static sinew_character_id ids[MOST_CLIENTS][MOST_CLIENTS];
    sinew_hidden hidden[MOST_CLIENTS];
    for (size_t i = 0; i < players; i++) {
        hidden[i] =
            (sinew_hidden){sizeof *hidden, sinew_client_welcome(clients[i])->member, ids[i]};
        for (size_t j = 0; j < players; j++) {
            ids[i][hidden[i].character_count] = characters[j];
            hidden[i].character_count += ((size_t)tick + 37 * j + 11 * i) / RATE % 4 < 2;
        }
    }
    sinew_request request = {SINEW_REQUEST(HIDE), .hidden = hidden, .hidden_count = players};
    check(sinew_client_send(authority, &request, NULL, &error));
}

int main(int argc, char **argv)
{
    clockid_t server;
    if (argc != 10 || clock_getcpuclockid(atoi(argv[3]), &server) != 0) {
        return 2;
    }
    players = (size_t)atoi(argv[4]);
    viewers = (size_t)atoi(argv[5]);
    load_scene(argv[1], &asset, lines, LINES);
    join(argv[2], (uint32_t)atoi(argv[6]), atoi(argv[8]));

    int64_t first = (int64_t)(sinew_client_room_time(authority) * RATE);
    int64_t ticks = (int64_t)atoi(argv[9]) * RATE;
    double began = seconds_on(CLOCK_MONOTONIC), cpu = 0, lag = 0;
    for (int64_t tick = 0; tick < WARM_TICKS + ticks; tick++) {
        if (tick == WARM_TICKS) {
            poses = 0;
            cpu = seconds_on(server);
        }
        if (tick >= WARM_TICKS) {
            lag = fmax(lag, seconds_on(CLOCK_MONOTONIC) - began - (double)tick / RATE);
        }
        if (atoi(argv[7])) {
            hide(tick);
        }
        drain(authority);
        for (size_t i = 0; i < players; i++) {
            wait_until(began + ((double)tick + (double)i / (double)players) / RATE);
            send_frame(i, first + tick);
            for (size_t j = i; j < players + viewers; j += players) {
                drain(clients[j]);
            }
        }
    }
    double seconds = (double)ticks / RATE;
    printf("{\"threads\": %g, \"poses\": %g, \"lag\": %g, \"refusals\": %zu}\n",
           (seconds_on(server) - cpu) / seconds,
           (double)poses / seconds / (double)(viewers ? viewers : players), lag, refusals);
    for (size_t i = 0; i < players + viewers; i++) {
        sinew_client_close(clients[i]);
    }
    sinew_client_close(authority);
}
