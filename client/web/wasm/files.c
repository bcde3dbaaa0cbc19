/* Character files, models, levels and events. Every file comes through web_read_file(). */
#include "base/json_parse.h"
#include "character_file/event_json.h"
#include "exchange.h"

static void give_commands(const sinew_command *commands, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        web_give_message(&sinew_wire_command, &commands[i]);
    }
}

static sinew_asset *load(const char *path, sinew_asset_options options)
{
    options.size = sizeof options;
    options.warn = web_warn;
    options.read_file = web_read_file;
    sinew_asset *asset;
    sinew_asset_load(path, &options, &asset, &web_error);
    return asset;
}

/* Gives the commands that define it under that name. */
EXPORT(void, characterCommands, const char *path, const char *name)
{
    sinew_asset *asset = load(path, (sinew_asset_options){.name = name});
    if (asset) {
        give_commands(asset->commands, asset->command_count);
    }
    sinew_asset_destroy(asset);
}

/* Gives the character file, and then each animation's name and duration. Returns the unit. */
EXPORT(double, characterImport, const char *path, double unit, bool fits_hitboxes,
       bool guesses_springs)
{
    sinew_asset *asset = load(path, (sinew_asset_options){.unit = unit,
                                                          .fit_hitboxes = fits_hitboxes,
                                                          .guess_springs = guesses_springs});
    const char *text;
    if (asset && sinew_asset_to_json(asset, &text, &web_error) == SINEW_OK) {
        web_give(text, strlen(text));
        for (size_t i = 0; i < asset->animation_count; i++) {
            web_give(asset->animations[i].name, strlen(asset->animations[i].name));
            web_give(&asset->animations[i].duration, sizeof(double));
        }
        unit = asset->unit;
    }
    sinew_asset_destroy(asset);
    return unit;
}

/* Gives a put for each piece. */
EXPORT(void, levelCommands, const char *path)
{
    sinew_level_options options = {sizeof options, web_warn, .read_file = web_read_file};
    sinew_level_asset *level;
    if (sinew_level_load(path, &options, &level, &web_error) == SINEW_OK) {
        give_commands(level->commands, level->command_count);
    }
    sinew_level_asset_destroy(level);
}

/* Gives the message of one event. path only names the text in a refusal. */
EXPORT(void, eventMessage, const char *path, const char *text)
{
    sinew_reader reader = {path, .arena = &web_arena};
    sinew_field top = {&reader, sinew_json_parse(&reader, text)};
    sinew_event event = sinew_as_event(sinew_event_body(&top));
    if (sinew_reader_finish(&reader, &web_error) == SINEW_OK) {
        web_give_message(&sinew_wire_event, &event);
    }
    json_decref(top.json);
}
