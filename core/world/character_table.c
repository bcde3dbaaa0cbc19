#include "world/character_table.h"

#include <string.h>

/* The first place whose id is not below this one. */
static size_t place_of(const sinew_character_table *table, sinew_character_id id)
{
    /* Ids are often handed out in a row. */
    size_t guess = table->count ? id - table->ids[0] : 0;
    if (guess < table->count && table->ids[guess] == id) {
        return guess;
    }
    size_t low = 0, high = table->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (table->ids[middle] < id) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

sinew_character *sinew_character_table_find(const sinew_character_table *table,
                                            sinew_character_id id, sinew_error *error)
{
    size_t place = place_of(table, id);
    if (place < table->count && table->ids[place] == id) {
        return table->items[place];
    }
    sinew_fail(error, SINEW_NOT_FOUND, "character", "no character %lu", (unsigned long)id);
    return NULL;
}

bool sinew_character_table_reserve(sinew_character_table *table, const sinew_allocator *allocator,
                                   size_t count)
{
    return sinew_reserve(allocator, &table->ids, &table->id_capacity, count, sizeof *table->ids) &&
           sinew_reserve(allocator, &table->items, &table->item_capacity, count,
                         sizeof *table->items);
}

static void shift(sinew_character_table *table, size_t to, size_t from)
{
    size_t count = table->count - from;
    memmove(&table->ids[to], &table->ids[from], count * sizeof *table->ids);
    memmove(&table->items[to], &table->items[from], count * sizeof *table->items);
    table->count = to + count;
}

void sinew_character_table_add(sinew_character_table *table, sinew_character *character)
{
    sinew_character_id id = character->output.character;
    size_t place = place_of(table, id);
    shift(table, place + 1, place);
    table->cost += character->costs.tick;
    table->ids[place] = id;
    table->items[place] = character;
    table->highest = id > table->highest ? id : table->highest;
}

void sinew_character_table_remove(sinew_character_table *table, sinew_character_id id)
{
    size_t place = place_of(table, id);
    table->cost -= table->items[place]->costs.tick;
    shift(table, place, place + 1);
}

void sinew_character_table_close(sinew_character_table *table, const sinew_allocator *allocator)
{
    sinew_release(allocator, table->ids, table->id_capacity, sizeof *table->ids);
    sinew_release(allocator, table->items, table->item_capacity, sizeof *table->items);
}
