#include "definitions/registry.h"

#include "base/check.h"
#include "base/refcounted.h"
#include "modifiers/types.h"
#include "settings/modifier_state.h"
#include "settings/row.h"
#include "support/text.h"

#include <string.h>

enum { MAX_CUSTOM_TYPES = 1024, MAX_TABLE_DEPTH = 8 };

#define ADDRESS_OF_TYPE(name) &sinew_##name##_type,
static const sinew_modifier_type *const built_in[] = {SINEW_BUILT_IN_TYPES(ADDRESS_OF_TYPE)};

static bool is_common(const char *name)
{
    for (const sinew_row *row = sinew_common_rows(); row->name; row++) {
        if (strcmp(row->name, name) == 0) {
            return true;
        }
    }
    return false;
}

/* What is wrong with a row of a struct of size bytes, or NULL. */
static const char *row_fault(const sinew_row *row, size_t size, int depth)
{
    char word[2];
    if (row->kind < SINEW_ROW_BOOL || row->kind > SINEW_ROW_LIST) {
        return "has no known kind";
    }
    if (strchr(row->name, '.') || (depth == 0 && (!row->name[0] || is_common(row->name)))) {
        return "cannot have this name";
    }
    if (row->offset + sinew_row_size(row) > size || row->presence > size) {
        return "lies outside its struct";
    }
    if (row->live && row->kind > SINEW_ROW_ROTATION) {
        return "is of a kind that cannot be live";
    }
    if (row->kind == SINEW_ROW_CHOICE &&
        !(row->choices && sinew_words_get(row->choices, (int)row->initial[0], word, sizeof word))) {
        return "needs choices, with its default among them";
    }
    if (row->kind == SINEW_ROW_LIST && !(row->rows && row->rows->name && row->item_size)) {
        return "needs a table and a size for its items";
    }
    if (row->presets && row->kind != SINEW_ROW_CHOICE) {
        return "has presets, but is no choice";
    }
    if (!(row->min <= row->max)) {
        return "has its min above its max";
    }
    return depth > MAX_TABLE_DEPTH ? "is nested too deeply" : NULL;
}

static sinew_status check_rows(const sinew_row *rows, size_t size, int depth, sinew_error *error)
{
    for (const sinew_row *row = rows; row && row->name; row++) {
        const char *fault = row_fault(row, size, depth);
        if (fault) {
            return sinew_fail(error, SINEW_INVALID, row->name, "the row %s", fault);
        }
        size_t inner = row->kind == SINEW_ROW_LIST ? row->item_size : size - row->offset;
        sinew_status status = check_rows(row->rows, inner, depth + 1, error);
        if (status != SINEW_OK) {
            return sinew_fail_within(error, status, "%s", row->name);
        }
    }
    return SINEW_OK;
}

static sinew_status check_parts(const sinew_modifier_type *type, sinew_error *error)
{
    if (!type->step) {
        return sinew_fail(error, SINEW_INVALID, "step", "is required");
    }
    for (const sinew_state_field *field = type->state_fields; field && field->name; field++) {
        if (sinew_state_end(field) > type->state_size) {
            return sinew_fail(error, SINEW_INVALID, field->name, "lies outside state_size");
        }
    }
    return check_rows(type->rows, type->settings_size, 0, error);
}

static sinew_status add_type(sinew_registry *registry, const sinew_modifier_type *type,
                             sinew_error *error)
{
    if (!type || type->version != SINEW_MODIFIER_VERSION) {
        return sinew_fail(error, SINEW_UNSUPPORTED, "types",
                          "a modifier type was built for version %u of the interface; this is %d",
                          type ? (unsigned)type->version : 0, SINEW_MODIFIER_VERSION);
    }
    sinew_status status = sinew_check_name(type->name, SINEW_MAX_NAME, "types", error);
    if (status != SINEW_OK) {
        return status;
    }
    for (size_t i = SINEW_COUNT(built_in); i < registry->count; i++) {
        if (strcmp(registry->types[i]->name, type->name) == 0) {
            return sinew_fail(error, SINEW_EXISTS, "types", "two modifier types are named \"%s\"",
                              type->name);
        }
    }
    registry->types[registry->count++] = type;
    return sinew_fail_within(error, check_parts(type, error), "types.%s", type->name);
}

sinew_status sinew_registry_open(sinew_registry *registry, const sinew_allocator *allocator,
                                 const sinew_modifier_type *const *custom, size_t custom_count,
                                 sinew_error *error)
{
    sinew_status status = sinew_check_count(custom_count, custom, MAX_CUSTOM_TYPES, "types", error);
    if (status != SINEW_OK) {
        return status;
    }
    size_t total = SINEW_COUNT(built_in) + custom_count;
    *registry = (sinew_registry){sinew_allocate(allocator, total, sizeof *registry->types), 0};
    if (!registry->types) {
        return sinew_out_of_memory(error);
    }
    for (size_t i = 0; status == SINEW_OK && i < total; i++) {
        bool ours = i < SINEW_COUNT(built_in);
        status = add_type(registry, ours ? built_in[i] : custom[i - SINEW_COUNT(built_in)], error);
    }
    registry->count = total;
    return status;
}

void sinew_registry_close(sinew_registry *registry, const sinew_allocator *allocator)
{
    sinew_release(allocator, registry->types, registry->count, sizeof *registry->types);
}

const sinew_modifier_type *const *sinew_registry_custom(const sinew_registry *registry,
                                                        size_t *count)
{
    *count = registry->count - SINEW_COUNT(built_in);
    return registry->types + SINEW_COUNT(built_in);
}

sinew_status sinew_registry_find(const sinew_registry *registry, const char *name,
                                 const sinew_modifier_type **type, sinew_error *error)
{
    /* From the end, so that a new built-in type cannot take a plugin's name from it. */
    for (size_t i = registry->count; name && i-- > 0;) {
        if (strcmp(registry->types[i]->name, name) == 0) {
            *type = registry->types[i];
            return SINEW_OK;
        }
    }
    sinew_guess guess = {.wanted = name};
    for (size_t i = 0; error && i < registry->count; i++) {
        sinew_guess_offer(&guess, registry->types[i]->name);
    }
    sinew_fail_unknown(error, SINEW_NOT_FOUND, NULL, "modifier type", &guess);
    return SINEW_NOT_FOUND;
}
