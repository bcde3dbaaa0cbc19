#include "character_file/known_keys.h"

#include <assert.h>
#include <string.h>

static void add_name(sinew_key_names *names, const char *name)
{
    size_t used = strlen(names->words), size = strlen(name) + 1;
    assert(used + 1 + size <= sizeof names->words);
    if (used > 0) {
        names->words[used++] = ' ';
    }
    memcpy(names->words + used, name, size);
}

static void add_keys(sinew_key_names *names, const sinew_file_keys *keys)
{
    for (; !sinew_file_keys_end(keys); keys++) {
        if (keys->name) {
            add_name(names, keys->name);
        } else if (keys->keys) {
            add_keys(names, keys->keys);
        } else {
            for (const sinew_row *row = sinew_file_keys_rows(keys); row->name; row++) {
                add_name(names, row->name);
            }
        }
    }
}

sinew_key_names sinew_names_of_keys(const sinew_file_keys *keys)
{
    sinew_key_names names = {""};
    add_keys(&names, keys);
    return names;
}

sinew_key_names sinew_names_of_rows(const sinew_row *rows)
{
    return sinew_names_of_keys((const sinew_file_keys[]){{.rows = rows}, {0}});
}

void sinew_check_file_keys(sinew_field object, const sinew_file_keys *keys)
{
    sinew_key_names names = sinew_names_of_keys(keys);
    sinew_check_keys(object, names.words);
}

void sinew_check_row_keys(sinew_field object, const sinew_row *rows)
{
    sinew_key_names names = sinew_names_of_rows(rows);
    sinew_check_keys(object, names.words);
}

void sinew_check_object_keys(sinew_field object, const char *name)
{
    const sinew_file_object *found = sinew_file_objects;
    while (found->name && strcmp(found->name, name) != 0) {
        found++;
    }
    assert(found->name);
    sinew_check_file_keys(object, found->keys);
}
