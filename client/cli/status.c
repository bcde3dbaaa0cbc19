#include "arguments/commands.h"
#include "output/console.h"
#include "output/json_writer.h"
#include "support/text.h"

#include <inttypes.h>

typedef struct listing {
    size_t rooms, characters;
    sinew_json_writer line;
    sinew_status status;
    sinew_error error;
} listing;

static const char *clock_of(const sinew_room_summary *room)
{
    return room->clock == SINEW_CLOCK_LIVE ? "live" : "driven";
}

static void print_json(void *context, const sinew_room_summary *room)
{
    listing *all = context;
    sinew_json_writer *line = &all->line;
    sinew_json_open(line, NULL, '{');
    sinew_json_text(line, "room", room->name);
    sinew_json_text(line, "clock", clock_of(room));
    sinew_json_unsigned(line, "tick_rate", room->tick_rate);
    sinew_json_double(line, "time", room->time);
    sinew_json_unsigned(line, "authorities", room->authorities);
    sinew_json_unsigned(line, "players", room->players);
    sinew_json_unsigned(line, "viewers", room->viewers);
    sinew_json_unsigned(line, "bytes", room->bytes);
    sinew_json_double(line, "cost", room->cost);
    sinew_json_unsigned(line, "character_count", room->character_count);
    sinew_json_open(line, "characters", '[');
    for (size_t i = 0; i < room->listed_count; i++) {
        const sinew_character_summary *character = room->listed[i];
        sinew_json_open(line, NULL, '{');
        sinew_json_unsigned(line, "character", character->character);
        sinew_json_text(line, "profile", character->profile);
        sinew_json_unsigned(line, "owner", character->owner);
        if (character->has_tick) {
            sinew_json_integer(line, "tick", character->tick);
        }
        sinew_json_close(line, '}');
    }
    sinew_json_close(line, ']');
    sinew_json_close(line, '}');
    all->status =
        all->status == SINEW_OK ? sinew_json_writer_print(line, &all->error) : all->status;
}

static const char *ending(size_t count)
{
    return count == 1 ? "" : "s";
}

static void print_words(void *context, const sinew_room_summary *room)
{
    listing *all = context;
    char name[SINEW_MAX_NAME + 1];
    all->rooms++;
    all->characters += room->character_count;
    sinew_text_clean(name, sizeof name, room->name);
    printf("%s%s%s: %s, %" PRIu32 " Hz, at %.2f s; %.1f MiB, about %.1f%% of a thread\n"
           "  %" PRIu32 " authorit%s, %" PRIu32 " player%s, %" PRIu32 " viewer%s\n",
           *name ? "room \"" : "a private room", name, *name ? "\"" : "", clock_of(room),
           room->tick_rate, room->time, (double)room->bytes / (1 << 20), room->cost / 1e4,
           room->authorities, room->authorities == 1 ? "y" : "ies", room->players,
           ending(room->players), room->viewers, ending(room->viewers));
    for (size_t i = 0; i < room->listed_count; i++) {
        const sinew_character_summary *character = room->listed[i];
        sinew_text_clean(name, sizeof name, character->profile);
        printf("  character %" PRIu32 ": \"%s\", of member %" PRIu32, character->character, name,
               character->owner);
        if (character->has_tick) {
            printf(", at tick %" PRId64, character->tick);
        }
        putchar('\n');
    }
    if (room->character_count > room->listed_count) {
        printf("  and %zu more\n", room->character_count - room->listed_count);
    }
}

static int status(char *const *arguments)
{
    bool is_json = false;
    sinew_client_def def = {sizeof def};
    const sinew_option options[] = {
        {"URL", NULL, "The server (" SINEW_DEFAULT_URL ").", .text = &def.url},
        SINEW_ACCESS_OPTIONS(&def),
        {"--json", NULL, "Print a line of JSON for each room.", .flag = &is_json},
        {0},
    };
    int exit_status;
    if (!sinew_parse_options(&sinew_status_subcommand, options, arguments, &exit_status)) {
        return exit_status;
    }
    listing all = {0};
    sinew_status outcome = sinew_token_file_load(&def, &all.error);
    if (outcome == SINEW_OK) {
        outcome = sinew_client_survey(&def, is_json ? print_json : print_words, &all, &all.error);
    }
    if (outcome == SINEW_OK && !is_json) {
        printf("%zu room%s, %zu character%s\n", all.rooms, ending(all.rooms), all.characters,
               ending(all.characters));
    }
    sinew_json_writer_free(&all.line);
    return sinew_console_finish(outcome == SINEW_OK ? all.status : outcome, &all.error);
}

const sinew_subcommand sinew_status_subcommand = {
    .name = "status",
    .summary = "List a server's rooms and their characters.",
    .usage = "[URL] [OPTIONS]",
    .example = "tcp://127.0.0.1:7400",
    .run = status,
};
