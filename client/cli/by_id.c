#include "by_id.h"

#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

typedef struct sinew_id_entry {
    sinew_character_id id;
    void *item;
} entry;

void sinew_by_id_free(sinew_by_id *table)
{
    for (size_t i = 0; i < table->count; i++) {
        table->destroy(table->entries[i].item);
    }
    sinew_release(NULL, table->entries, table->capacity, sizeof(entry));
}

static int compare(const void *a, const void *b)
{
    sinew_character_id x = ((const entry *)a)->id, y = ((const entry *)b)->id;
    return (x > y) - (x < y);
}

static entry *find(const sinew_by_id *table, sinew_character_id id)
{
    return table->count > 0
               ? bsearch(&(entry){id}, table->entries, table->count, sizeof(entry), compare)
               : NULL;
}

void *sinew_by_id_get(const sinew_by_id *table, sinew_character_id id)
{
    const entry *found = find(table, id);
    return found ? found->item : NULL;
}

sinew_status sinew_by_id_put(sinew_by_id *table, sinew_character_id id, void *item,
                             sinew_error *error)
{
    sinew_by_id_remove(table, id);
    if (!sinew_reserve(NULL, &table->entries, &table->capacity, table->count + 1, sizeof(entry))) {
        table->destroy(item);
        return sinew_fail(error, SINEW_NO_MEMORY, NULL, "out of memory");
    }
    size_t place = table->count++;
    for (; place > 0 && table->entries[place - 1].id > id; place--) {
        table->entries[place] = table->entries[place - 1];
    }
    table->entries[place] = (entry){id, item};
    return SINEW_OK;
}

void sinew_by_id_remove(sinew_by_id *table, sinew_character_id id)
{
    entry *found = find(table, id);
    if (found) {
        table->destroy(found->item);
        table->count--;
        memmove(found, found + 1, (size_t)(table->entries + table->count - found) * sizeof(entry));
    }
}
