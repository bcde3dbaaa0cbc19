#include "token/token.h"
#include "arguments/commands.h"
#include "output/console.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct token_options {
    const char *secret_file, *private_key_file;
    const char *room, *room_prefix, *role, *audience;
    bool is_for_any_room;
    int64_t characters, seconds;
    sinew_words given;
} token_options;

static const char *read_given(const sinew_words *ids, sinew_grant *grant)
{
    for (; grant->given_count < ids->count; grant->given_count++) {
        const char *text = ids->items[grant->given_count];
        unsigned long long id = strtoull(text, NULL, 10);
        if (text[strspn(text, "0123456789")] || id == 0 || id > UINT32_MAX) {
            return "--character must be an id from 1 to 4294967295";
        }
        grant->given[grant->given_count] = (sinew_character_id)id;
    }
    return ids->count > 0 && grant->role != SINEW__V1__ROLE__ROLE_PLAYER
               ? "--character needs --role player"
               : NULL;
}

/* Returns what is wrong with the options, or NULL. */
static const char *read_grant(const token_options *options, sinew_grant *grant)
{
    const char *room = options->room ? options->room : options->room_prefix;
    if (!options->secret_file == !options->private_key_file) {
        return "give either --secret-file or --private-key-file";
    }
    if (!!options->room + !!options->room_prefix + options->is_for_any_room != 1) {
        return "give one of --room, --room-prefix and --any-room";
    }
    if (room && sinew_check_name(room, SINEW_MAX_NAME, NULL, NULL) != SINEW_OK) {
        return "a room's name has 1 to 255 bytes of UTF-8, without control characters";
    }
    if (options->characters >= 0 && options->given.count > 0) {
        return "give either --characters or --character";
    }
    *grant = (sinew_grant){
        .role = (Sinew__V1__Role)(sinew_words_find(SINEW_ROLE_WORDS, options->role) + 1),
        .is_prefix = !options->room,
        .counts_characters = options->characters >= 0,
        .most_characters = (uint32_t)options->characters,
    };
    snprintf(grant->room, sizeof grant->room, "%s", room ? room : "");
    return read_given(&options->given, grant);
}

static sinew_status print_token(const token_options *options, const sinew_grant *grant,
                                sinew_error *error)
{
    sinew_keys keys = {0};
    char token[SINEW_TOKEN_SIZE];
    sinew_status status =
        options->secret_file
            ? sinew_keys_load(&keys, SINEW_KEY_SECRET, options->secret_file, error)
            : sinew_keys_load(&keys, SINEW_KEY_PRIVATE, options->private_key_file, error);
    if (status == SINEW_OK) {
        status = sinew_token_mint(&keys.items[0], grant, options->audience,
                                  (int64_t)time(NULL) + options->seconds, token, error);
    }
    if (status == SINEW_OK) {
        puts(token);
    }
    sinew_keys_free(&keys);
    return status;
}

static int token(char *const *arguments)
{
    token_options given = {.characters = -1, .seconds = 3600};
    const sinew_option options[] = {
        {"--secret-file", "FILE", "Sign with HS256, for a server with the same --secret-file.",
         .text = &given.secret_file},
        {"--private-key-file", "FILE",
         "Sign with an Ed25519, P-256 or RSA key, for a server that has\n"
         "its public half as --public-key-file.",
         .text = &given.private_key_file},
        {"--room", "NAME", "The one room that it opens.", .text = &given.room},
        {"--room-prefix", "TEXT", "Or every room whose name begins so.",
         .text = &given.room_prefix},
        {"--any-room", NULL, "Or every room, private ones too.", .flag = &given.is_for_any_room},
        {"--role", "ROLE", "authority, player or viewer; a lesser one may be asked for.",
         .text = &given.role, .choices = SINEW_ROLE_WORDS, .required = true},
        {"--characters", "N", "The most characters that its bearer may make (the server's limit).",
         .integer = &given.characters, .max = UINT32_MAX},
        {"--character", "ID",
         "Or an authority's character that a player gets, in place of\nmaking any. Repeatable.",
         .texts = &given.given},
        {"--expires-in", "SECONDS", "How long it can be used to join or resume (3600).",
         .integer = &given.seconds, .min = -1e10, .max = 1e10},
        {"--audience", "NAME", "For a server with the same --audience.", .text = &given.audience},
        {0},
    };
    int exit_status;
    if (!sinew_parse_options(&sinew_token_subcommand, options, arguments, &exit_status)) {
        return exit_status;
    }
    sinew_grant grant;
    const char *fault = read_grant(&given, &grant);
    if (fault) {
        return sinew_usage_error(&sinew_token_subcommand, "%s", fault);
    }
    sinew_error error;
    return sinew_console_finish(print_token(&given, &grant, &error), &error);
}

const sinew_subcommand sinew_token_subcommand = {
    .name = "token",
    .summary = "Print a token that lets a client into a room.",
    .usage = "--secret-file FILE --room NAME --role ROLE [OPTIONS]",
    .example = "--secret-file secret --room arena --role player --characters 1",
    .run = token,
};
