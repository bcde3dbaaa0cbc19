#include "definitions/name_table.h"

#include "support/text.h"

#include <string.h>

static bool locate(const sinew_catalog *catalog, const char *name, size_t *place)
{
    size_t low = 0, high = catalog->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (strcmp(catalog->items[middle]->name, name) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    *place = low;
    return low < catalog->count && strcmp(catalog->items[low]->name, name) == 0;
}

const void *sinew_catalog_find(const sinew_catalog *catalog, const char *name, const char *field,
                               sinew_error *error)
{
    size_t place;
    if (name && locate(catalog, name, &place)) {
        return catalog->items[place];
    }
    sinew_guess guess = {.wanted = name};
    for (size_t i = 0; error && i < catalog->count; i++) {
        sinew_guess_offer(&guess, catalog->items[i]->name);
    }
    sinew_fail_unknown(error, SINEW_NOT_FOUND, field, catalog->what, &guess);
    return NULL;
}

bool sinew_catalog_reserve(sinew_catalog *catalog, const sinew_allocator *allocator, size_t count)
{
    return sinew_reserve(allocator, &catalog->items, &catalog->capacity, count,
                         sizeof *catalog->items);
}

sinew_status sinew_catalog_put(sinew_catalog *catalog, const sinew_allocator *allocator,
                               const void *object, sinew_error *error)
{
    size_t place;
    if (!locate(catalog, ((const sinew_shared *)object)->name, &place)) {
        if (!sinew_catalog_reserve(catalog, allocator, catalog->count + 1)) {
            return sinew_out_of_memory(error);
        }
        memmove(&catalog->items[place + 1], &catalog->items[place],
                (catalog->count++ - place) * sizeof *catalog->items);
        catalog->items[place] = NULL;
    }
    sinew_assign(&catalog->items[place], object);
    return SINEW_OK;
}

sinew_status sinew_catalog_drop(sinew_catalog *catalog, const char *name, sinew_error *error)
{
    size_t place;
    if (!sinew_catalog_find(catalog, name, "name", error) || !locate(catalog, name, &place)) {
        return SINEW_NOT_FOUND;
    }
    sinew_drop(catalog->items[place]);
    memmove(&catalog->items[place], &catalog->items[place + 1],
            (--catalog->count - place) * sizeof *catalog->items);
    return SINEW_OK;
}

static void shorten(sinew_catalog *catalog, size_t count)
{
    while (catalog->count > count) {
        sinew_drop(catalog->items[--catalog->count]);
    }
}

void sinew_catalog_copy(sinew_catalog *to, const sinew_catalog *from)
{
    shorten(to, from->count);
    while (to->count < from->count) {
        to->items[to->count++] = NULL;
    }
    for (size_t i = 0; i < from->count; i++) {
        sinew_assign(&to->items[i], from->items[i]);
    }
}

void sinew_catalog_close(sinew_catalog *catalog, const sinew_allocator *allocator)
{
    shorten(catalog, 0);
    sinew_release(allocator, catalog->items, catalog->capacity, sizeof *catalog->items);
}
