/* Shared objects are stored as the definitions that made them, and are built again when read. That
 * checks them as any caller's would be, and leaves the compiled form free to change. */

#include "archive/archive.h"

void sinew_archive_remember(sinew_archive *a, sinew_archive_objects *seen, const void *object)
{
    if (sinew_archive_ok(a) &&
        sinew_archive_has(a, sinew_reserve(&a->arena.allocator, &seen->objects, &seen->capacity,
                                           seen->count + 1, sizeof object))) {
        seen->objects[seen->count++] = sinew_retain(object);
    }
}

static void forget(sinew_archive *a, sinew_archive_objects *seen)
{
    for (size_t i = 0; i < seen->count; i++) {
        sinew_drop(seen->objects[i]);
    }
    sinew_release(&a->arena.allocator, seen->objects, seen->capacity, sizeof *seen->objects);
}

void sinew_archive_close(sinew_archive *a)
{
    for (size_t kind = 0; kind < SINEW_DEFINITION_KINDS; kind++) {
        forget(a, &a->definitions[kind]);
    }
    forget(a, &a->modifiers);
    sinew_arena_free(&a->arena);
}

bool sinew_archive_refer(sinew_archive *a, const sinew_archive_objects *seen, const void **object)
{
    if (a->mode == SINEW_HASHING) {
        sinew_hash_integer(&a->hash, *object ? ((const sinew_refcounted *)*object)->hash : 0);
        return false;
    }
    size_t past = a->mode == SINEW_WRITING && *object ? seen->count : 0;
    while (past > 0 && seen->objects[past - 1] != *object) {
        past--;
    }
    int32_t reference =
        sinew_archive_number(a, *object ? (int32_t)past + 1 : 0, 0, (int32_t)seen->count + 1);
    if (a->mode == SINEW_READING) {
        *object = reference >= 2 ? seen->objects[reference - 2] : NULL;
    }
    return reference == 1;
}

const void *sinew_archive_adopt(sinew_archive *a, sinew_archive_objects *seen, const void *built)
{
    sinew_archive_remember(a, seen, built);
    if (a->mode == SINEW_READING) {
        sinew_drop(built);
    }
    return sinew_archive_ok(a) ? built : NULL;
}
