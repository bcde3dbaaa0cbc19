#include "arguments/commands.h"
#include "describe/manual.h"
#include "describe/schema.h"
#include "output/console.h"
#include "output/json_writer.h"
#include "play/backend.h"
#include "support/text.h"

#include <string.h>

static void put_row(void *line, const sinew_row_info *row)
{
    sinew_json_open(line, NULL, '{');
    sinew_json_text(line, "path", row->path);
    sinew_json_text(line, "kind", sinew_row_kind_name(row->kind));
    if (row->unit[0]) {
        sinew_json_text(line, "unit", row->unit);
    }
    if (row->initial.kind != SINEW_VALUE_NONE) {
        sinew_json_value(line, "default", &row->initial);
    }
    if (row->has_range) {
        sinew_json_double(line, "min", row->min);
        sinew_json_double(line, "max", row->max);
    }
    if (row->choice_count > 0) {
        sinew_json_open(line, "choices", '[');
        for (size_t i = 0; i < row->choice_count; i++) {
            sinew_json_text(line, NULL, row->choices[i]);
        }
        sinew_json_close(line, ']');
    }
    sinew_json_bool(line, "required", row->required);
    sinew_json_bool(line, "live", row->live);
    sinew_json_text(line, "meaning", row->meaning);
    sinew_json_close(line, '}');
}

/* A table as a world holds it, or else as a server has listed it. */
typedef struct table {
    const sinew_row *rows;
    const sinew_row_info *const *listed;
    size_t listed_count;
} table;

static void put_table(sinew_json_writer *line, const char *key, table settings)
{
    sinew_json_open(line, key, '[');
    if (settings.rows) {
        sinew_describe(settings.rows, put_row, line);
    }
    for (size_t i = 0; i < settings.listed_count; i++) {
        put_row(line, settings.listed[i]);
    }
    sinew_json_close(line, ']');
}

typedef struct entry {
    const char *name, *meaning, *example;
    table settings;
} entry;

/* A world's types, or else a server's. */
typedef struct catalogue {
    bool from_server;
    union {
        const sinew_modifier_type *const *types;
        const sinew_type_info *const *listed;
    };
    size_t count;
    table common;
} catalogue;

static sinew_status fetch_catalogue(sinew_backend *backend, catalogue *all, sinew_error *error)
{
    if (backend->world) {
        all->types = sinew_world_types(backend->world, &all->count);
        all->common.rows = sinew_common_rows();
        return SINEW_OK;
    }
    const sinew_reply *reply;
    sinew_status status = sinew_client_call(
        backend->client, &(sinew_request){SINEW_REQUEST(DESCRIBE)}, &reply, error);
    if (status == SINEW_OK) {
        all->from_server = true;
        all->listed = reply->types;
        all->count = reply->type_count;
        all->common = (table){NULL, reply->common_rows, reply->common_row_count};
    }
    return status;
}

static entry entry_at(const catalogue *all, size_t index)
{
    if (all->from_server) {
        const sinew_type_info *type = all->listed[index];
        return (entry){
            type->name, type->meaning, type->example, {NULL, type->rows, type->row_count}};
    }
    const sinew_modifier_type *type = all->types[index];
    return (entry){type->name, type->meaning, type->example, {type->rows}};
}

static void put_type(sinew_json_writer *line, entry type)
{
    sinew_json_open(line, NULL, '{');
    sinew_json_text(line, "name", type.name);
    sinew_json_text(line, "meaning", type.meaning ? type.meaning : "");
    sinew_json_text(line, "example", type.example ? type.example : "");
    put_table(line, "settings", type.settings);
    sinew_json_close(line, '}');
}

static void put_catalogue(sinew_json_writer *line, const catalogue *all)
{
    sinew_json_open(line, NULL, '{');
    put_table(line, "common", all->common);
    sinew_json_open(line, "types", '[');
    for (size_t i = 0; i < all->count; i++) {
        put_type(line, entry_at(all, i));
    }
    sinew_json_close(line, ']');
    sinew_json_close(line, '}');
}

static sinew_status find_type(const catalogue *all, const char *name, size_t *index,
                              sinew_error *error)
{
    sinew_guess guess = {.wanted = name};
    for (*index = 0; *index < all->count; ++*index) {
        if (strcmp(entry_at(all, *index).name, name) == 0) {
            return SINEW_OK;
        }
        sinew_guess_offer(&guess, entry_at(all, *index).name);
    }
    return sinew_fail_unknown(error, SINEW_NOT_FOUND, NULL, "modifier type", &guess);
}

/* name is NULL for every type. */
static sinew_status print_types(const catalogue *all, const char *name, bool markdown,
                                sinew_error *error)
{
    size_t index = 0;
    sinew_status status = name ? find_type(all, name, &index, error) : SINEW_OK;
    if (status != SINEW_OK) {
        return status;
    }
    if (markdown) {
        if (name) {
            sinew_print_manual_section(all->types[index]);
        } else {
            sinew_print_manual(all->types, all->count);
        }
        return SINEW_OK;
    }
    sinew_json_writer line = {0};
    if (name) {
        put_type(&line, entry_at(all, index));
    } else {
        put_catalogue(&line, all);
    }
    status = sinew_json_writer_print(&line, error);
    sinew_json_writer_free(&line);
    return status;
}

static int describe(char *const *arguments)
{
    const char *name = NULL;
    bool markdown = false, schema = false;
    sinew_backend_options place = {0};
    const sinew_option options[] = {
        {"TYPE", NULL, "Only this modifier type.", .text = &name},
        {"--markdown", NULL, "Print the manual's page, not JSON.", .flag = &markdown},
        {"--schema", NULL, "Print a JSON Schema for character files.", .flag = &schema},
        SINEW_SERVER_OPTIONS(&place.server),
        sinew_plugin_option(&place.plugins),
        {0},
    };
    int exit_status;
    if (!sinew_parse_options(&sinew_describe_subcommand, options, arguments, &exit_status)) {
        return exit_status;
    }
    const char *conflict = schema && (name || markdown || place.server.url)
                               ? "--schema cannot be used with a TYPE, --markdown or --server"
                           : markdown && place.server.url
                               ? "--markdown cannot be used with --server"
                               : sinew_backend_conflict(&place);
    if (conflict) {
        return sinew_usage_error(&sinew_describe_subcommand, "%s", conflict);
    }

    sinew_error error;
    sinew_backend backend;
    catalogue all = {0};
    sinew_status status = sinew_backend_open(&backend, &place, 0, &error);
    if (status == SINEW_OK) {
        status = fetch_catalogue(&backend, &all, &error);
    }
    if (status == SINEW_OK) {
        status = schema ? sinew_print_schema(all.types, all.count, &error)
                        : print_types(&all, name, markdown, &error);
    }
    sinew_backend_close(&backend);
    return sinew_console_finish(status, &error);
}

const sinew_subcommand sinew_describe_subcommand = {
    .name = "describe",
    .summary = "Print the modifier types and their settings.",
    .usage = "[TYPE] [OPTIONS]",
    .example = "look_at --markdown",
    .run = describe,
};
