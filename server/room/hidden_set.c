#include "room/hidden_set.h"

#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

bool sinew_ids_have(const sinew_character_id *ids, size_t count, sinew_character_id id)
{
    for (; count > 1; count -= count / 2) {
        ids += ids[count / 2] <= id ? count / 2 : 0;
    }
    return count > 0 && *ids == id;
}

static int compare_ids(const void *a, const void *b)
{
    sinew_character_id x = *(const sinew_character_id *)a, y = *(const sinew_character_id *)b;
    return (x > y) - (x < y);
}

void sinew_ids_sort(sinew_character_id *ids, size_t count)
{
    size_t sorted = 1;
    while (sorted < count && ids[sorted - 1] <= ids[sorted]) {
        sorted++;
    }
    if (sorted < count) {
        qsort(ids, count, sizeof *ids, compare_ids);
    }
}

/* ---- One set ---- */

static size_t set_size(size_t count)
{
    return sizeof(sinew_hidden_set) + count * sizeof(sinew_character_id);
}

sinew_hidden_set *sinew_hidden_set_create(const sinew_hidden_sets *sets, uint64_t key,
                                          const Sinew__V1__Hidden *hidden, double time)
{
    sinew_hidden_set *set = sinew_allocate(&sets->allocator, 1, set_size(hidden->n_characters));
    if (set) {
        *set = (sinew_hidden_set){NULL, key, time, hidden->all_but, .count = hidden->n_characters};
        for (size_t i = 0; i < set->count; i++) {
            set->ids[i] = hidden->characters[i];
        }
        sinew_ids_sort(set->ids, set->count);
    }
    return set;
}

void sinew_hidden_set_destroy(const sinew_hidden_sets *sets, sinew_hidden_set *set)
{
    if (set) {
        sinew_release(&sets->allocator, set, 1, set_size(set->count));
    }
}

bool sinew_hidden_sets_are_alike(const sinew_hidden_set *a, const sinew_hidden_set *b)
{
    return a->key == b->key && a->all_but == b->all_but && a->is_stale == b->is_stale &&
           a->count == b->count && memcmp(a->ids, b->ids, a->count * sizeof *a->ids) == 0;
}

/* ---- A room's ---- */

sinew_hidden_set *sinew_hidden_sets_remove(sinew_hidden_sets *sets, uint64_t key)
{
    sinew_hidden_set **link = &sets->first;
    while (*link && (*link)->key != key) {
        link = &(*link)->next;
    }
    sinew_hidden_set *set = *link;
    *link = set ? set->next : NULL;
    return set;
}

void sinew_hidden_sets_add(sinew_hidden_sets *sets, sinew_hidden_set *set)
{
    set->next = sets->first;
    sets->first = set;
}

static const sinew_hidden_set *find_own(const sinew_hidden_sets *sets, uint64_t key)
{
    const sinew_hidden_set *set = sets->first;
    while (set && set->key != key) {
        set = set->next;
    }
    return set;
}

uint64_t sinew_hidden_sets_key(const sinew_hidden_sets *sets, uint64_t token)
{
    uint64_t pair[2];
    for (size_t at = 0; at + sizeof pair <= sinew_bytes_size(&sets->renewals); at += sizeof pair) {
        memcpy(pair, sinew_bytes_front(&sets->renewals) + at, sizeof pair);
        if (pair[0] == token) {
            return find_own(sets, token) ? token : pair[1];
        }
    }
    return token;
}

const sinew_hidden_set *sinew_hidden_sets_find(const sinew_hidden_sets *sets, uint64_t key)
{
    const sinew_hidden_set *own = find_own(sets, key);
    return own ? own : find_own(sets, 0);
}

bool sinew_hidden_sets_note_renewal(sinew_hidden_sets *sets, uint64_t token, uint64_t key)
{
    return token == key || sinew_hidden_sets_key(sets, token) != token || find_own(sets, token) ||
           sinew_bytes_append(&sets->renewals, (uint64_t[]){token, key}, 2 * sizeof key);
}

void sinew_hidden_sets_free(sinew_hidden_sets *sets)
{
    while (sets->first) {
        sinew_hidden_set_destroy(sets, sinew_hidden_sets_remove(sets, sets->first->key));
    }
    sinew_bytes_free(&sets->renewals);
}
