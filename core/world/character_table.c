#include "world/character_table.h"

#include <string.h>

/* The first place whose id is not below this one. */
static size_t place_of(const sinew_roster *roster, sinew_character_id id)
{
    /* Ids are often handed out in a row. */
    size_t guess = roster->count ? id - roster->ids[0] : 0;
    if (guess < roster->count && roster->ids[guess] == id) {
        return guess;
    }
    size_t low = 0, high = roster->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (roster->ids[middle] < id) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

sinew_character *sinew_roster_find(const sinew_roster *roster, sinew_character_id id,
                                   sinew_error *error)
{
    size_t place = place_of(roster, id);
    if (place < roster->count && roster->ids[place] == id) {
        return roster->characters[place];
    }
    sinew_fail(error, SINEW_NOT_FOUND, "character", "no character %lu", (unsigned long)id);
    return NULL;
}

bool sinew_roster_reserve(sinew_roster *roster, const sinew_allocator *allocator, size_t count)
{
    return sinew_reserve(allocator, &roster->ids, &roster->id_capacity, count,
                         sizeof *roster->ids) &&
           sinew_reserve(allocator, &roster->characters, &roster->character_capacity, count,
                         sizeof *roster->characters);
}

static void shift(sinew_roster *roster, size_t to, size_t from)
{
    size_t count = roster->count - from;
    memmove(&roster->ids[to], &roster->ids[from], count * sizeof *roster->ids);
    memmove(&roster->characters[to], &roster->characters[from], count * sizeof *roster->characters);
    roster->count = to + count;
}

void sinew_roster_add(sinew_roster *roster, sinew_character *character)
{
    sinew_character_id id = character->output.character;
    size_t place = place_of(roster, id);
    shift(roster, place + 1, place);
    roster->cost += character->load.cost;
    roster->ids[place] = id;
    roster->characters[place] = character;
    roster->highest = id > roster->highest ? id : roster->highest;
}

void sinew_roster_remove(sinew_roster *roster, sinew_character_id id)
{
    size_t place = place_of(roster, id);
    roster->cost -= roster->characters[place]->load.cost;
    shift(roster, place, place + 1);
}

void sinew_roster_close(sinew_roster *roster, const sinew_allocator *allocator)
{
    sinew_release(allocator, roster->ids, roster->id_capacity, sizeof *roster->ids);
    sinew_release(allocator, roster->characters, roster->character_capacity,
                  sizeof *roster->characters);
}
