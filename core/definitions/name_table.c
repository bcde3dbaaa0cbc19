#include "definitions/name_table.h"

#include "support/text.h"

#include <string.h>

bool sinew_name_table_locate(const sinew_name_table *table, const char *name, size_t *place)
{
    size_t low = 0, high = table->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (strcmp(table->items[middle]->name, name) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    *place = low;
    return low < table->count && strcmp(table->items[low]->name, name) == 0;
}

const void *sinew_name_table_find(const sinew_name_table *table, const char *name,
                                  const char *field, sinew_error *error)
{
    size_t place;
    if (name && sinew_name_table_locate(table, name, &place)) {
        return table->items[place];
    }
    sinew_guess guess = {.wanted = name};
    for (size_t i = 0; error && i < table->count; i++) {
        sinew_guess_offer(&guess, table->items[i]->name);
    }
    sinew_fail_unknown(error, SINEW_NOT_FOUND, field, table->what, &guess);
    return NULL;
}

bool sinew_name_table_reserve(sinew_name_table *table, const sinew_allocator *allocator,
                              size_t count)
{
    return sinew_reserve(allocator, &table->items, &table->capacity, count, sizeof *table->items);
}

sinew_status sinew_name_table_put(sinew_name_table *table, const sinew_allocator *allocator,
                                  const void *object, sinew_error *error)
{
    size_t place;
    if (!sinew_name_table_locate(table, ((const sinew_refcounted *)object)->name, &place)) {
        if (!sinew_name_table_reserve(table, allocator, table->count + 1)) {
            return sinew_out_of_memory(error);
        }
        memmove(&table->items[place + 1], &table->items[place],
                (table->count++ - place) * sizeof *table->items);
        table->items[place] = NULL;
    }
    sinew_assign(&table->items[place], object);
    return SINEW_OK;
}

sinew_status sinew_name_table_drop(sinew_name_table *table, const char *name, sinew_error *error)
{
    size_t place;
    if (!sinew_name_table_find(table, name, "name", error) ||
        !sinew_name_table_locate(table, name, &place)) {
        return SINEW_NOT_FOUND;
    }
    sinew_drop(table->items[place]);
    memmove(&table->items[place], &table->items[place + 1],
            (--table->count - place) * sizeof *table->items);
    return SINEW_OK;
}

static void shorten(sinew_name_table *table, size_t count)
{
    while (table->count > count) {
        sinew_drop(table->items[--table->count]);
    }
}

void sinew_name_table_copy(sinew_name_table *to, const sinew_name_table *from)
{
    shorten(to, from->count);
    while (to->count < from->count) {
        to->items[to->count++] = NULL;
    }
    for (size_t i = 0; i < from->count; i++) {
        if (to->items[i] != from->items[i]) {
            sinew_assign(&to->items[i], from->items[i]);
        }
    }
}

void sinew_name_table_close(sinew_name_table *table, const sinew_allocator *allocator)
{
    shorten(table, 0);
    sinew_release(allocator, table->items, table->capacity, sizeof *table->items);
}
