#include "arguments/commands.h"
#include "output/console.h"
#include "output/room_lines.h"
#include "play/backend.h"
#include "support/id_map.h"

#include <sinew/client.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct watch_options {
    sinew_client_def server;
    const char *space, *position;
    int64_t count, rate, bandwidth, follows;
    double precision;
    sinew_point point;
    bool datagrams;
} watch_options;

typedef struct watcher {
    sinew_client *client;
    sinew_id_map rigs;
    sinew_room_lines lines;
} watcher;

static void destroy_rig(void *rig)
{
    sinew_rig_destroy(rig);
}

static sinew_status add_newcomer(watcher *w, const sinew_reply *news, sinew_error *error)
{
    sinew_rig *rig;
    sinew_status status = sinew_rig_create(news->newcomer->rig, &rig, error);
    return status == SINEW_OK ? sinew_id_map_put(&w->rigs, news->character, rig, error) : status;
}

static sinew_status print_poses(watcher *w, const sinew_reply *news, sinew_error *error)
{
    sinew_room_line seen = {0};
    for (size_t i = 0; i < news->output_count; i++) {
        sinew_status status = sinew_room_lines_print(&w->lines, &seen, error);
        if (status != SINEW_OK) {
            return status;
        }
        const sinew_output *output = news->outputs[i];
        seen = (sinew_room_line){sinew_id_map_get(&w->rigs, output->character), output,
                                 news->details[i]->variables, news->details[i]->variable_count};
        if (!seen.rig || output->bone_count != sinew_rig_bone_count(seen.rig)) {
            return sinew_fail(error, SINEW_PROTOCOL, NULL, "the server's pose fits no rig");
        }
    }
    seen.verdicts = news->verdicts;
    seen.verdict_count = news->verdict_count;
    return sinew_room_lines_print(&w->lines, &seen, error);
}

static sinew_status take_news(watcher *w, sinew_error *error)
{
    const sinew_reply *news;
    sinew_token_file_follow(w->client);
    sinew_status status = sinew_client_receive(w->client, 0.5, &news, error);
    if (status != SINEW_OK) {
        return status == SINEW_TIMEOUT ? SINEW_OK : status;
    }
    if (news->news == SINEW_NEWS_DESPAWN) {
        sinew_id_map_remove(&w->rigs, news->character);
    } else if (news->news == SINEW_NEWS_RESTART) {
        sinew_id_map_free(&w->rigs);
    }
    return news->news == SINEW_NEWS_SPAWN   ? add_newcomer(w, news, error)
           : news->news == SINEW_NEWS_POSES ? print_poses(w, news, error)
                                            : SINEW_OK;
}

static bool read_position(const char *text, sinew_point *position)
{
    double numbers[3];
    for (size_t i = 0; i < 3; i++) {
        char *end;
        numbers[i] = strtod(text, &end);
        if (end == text || *end != (i < 2 ? ',' : '\0') || !isfinite(numbers[i])) {
            return false;
        }
        text = end + 1;
    }
    *position = (sinew_point){numbers[0], numbers[1], numbers[2]};
    return true;
}

static sinew_status watch_room(const watch_options *options, sinew_error *error)
{
    sinew_budget budget = {sizeof budget, (uint32_t)options->bandwidth,
                           (sinew_character_id)options->follows, options->position != NULL,
                           options->point};
    bool has_budget = budget.bandwidth > 0 || budget.follows != 0 || budget.has_position;
    /* Whoever reads lines would rather have them all than have them soon. */
    sinew_view view = {sizeof view, .precision = (float)options->precision};
    sinew_subscription everything = {sizeof everything,
                                     .view = &view,
                                     .rate = (uint32_t)options->rate,
                                     .verdicts = true,
                                     .backlog = SIZE_MAX,
                                     .no_meshes = true,
                                     .budget = has_budget ? &budget : NULL};
    sinew_client_def def = options->server;
    def.timeout = HUGE_VAL;
    def.role = SINEW_ROLE_VIEWER;
    def.subscription = &everything;
    def.waits = true;
    def.flags |= options->datagrams ? SINEW_CLIENT_DATAGRAMS : 0;
    watcher w = {.rigs = {destroy_rig}};
    sinew_status status = sinew_room_lines_open(&w.lines, options->space, options->count, error);
    status = status == SINEW_OK ? sinew_token_file_load(&def, error) : status;
    if (status == SINEW_OK) {
        status = sinew_client_connect(&def, &w.client, error);
    }
    if (status == SINEW_OK && options->datagrams) {
        sinew_warn_unless_offered_datagrams(w.client);
    }
    while (status == SINEW_OK && w.lines.left > 0) {
        status = take_news(&w, error);
    }
    sinew_client_close(w.client);
    sinew_id_map_free(&w.rigs);
    sinew_room_lines_close(&w.lines);
    bool room_has_ended = status == SINEW_CLOSED && strcmp(error->field, "room") == 0;
    return room_has_ended ? SINEW_OK : status;
}

static int watch(char *const *arguments)
{
    watch_options given = {{sizeof given.server}, .space = "local", .count = INT64_MAX};
    sinew_option server = sinew_server_option(&given.server.url);
    server.required = true;
    const sinew_option options[] = {
        server,
        SINEW_ACCESS_OPTIONS(&given.server),
        {"--room", "NAME", "The room to watch, once it is there.", .text = &given.server.room,
         .required = true},
        sinew_count_option(&given.count),
        {"--rate", "N", "The most poses a second of each character (one for each frame).",
         .integer = &given.rate, .min = 1, .max = SINEW_MAX_TICK_RATE},
        {"--bandwidth", "BYTES",
         "The most a second, nearest first (32000 with --near or --follow).",
         .integer = &given.bandwidth, .min = 1000, .max = UINT32_MAX, .is_size = true},
        {"--near", "X,Y,Z", "Where to watch from, in metres.", .text = &given.position},
        {"--follow", "ID", "Watch from wherever this character is.", .integer = &given.follows,
         .min = 1, .max = UINT32_MAX},
        sinew_datagrams_option(&given.datagrams),
        sinew_space_option(&given.space),
        sinew_precision_option(&given.precision),
        {0},
    };
    int exit_status;
    if (!sinew_parse_options(&sinew_watch_subcommand, options, arguments, &exit_status)) {
        return exit_status;
    }
    if (given.position && !read_position(given.position, &given.point)) {
        return sinew_usage_error(&sinew_watch_subcommand,
                                 "--near must be three numbers with commas between them, such as "
                                 "0,1.5,-20");
    }
    sinew_error error;
    return sinew_console_finish(watch_room(&given, &error), &error);
}

const sinew_subcommand sinew_watch_subcommand = {
    .name = "watch",
    .summary = "Print the poses of a room's characters as they come.",
    .usage = "--server URL --room NAME [OPTIONS]",
    .example = "--server tcp://127.0.0.1:7400 --room arena --count 100",
    .run = watch,
};
