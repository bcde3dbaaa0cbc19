/* Shared objects are stored as the definitions that made them, and are built again when read. That
 * checks them as any caller's would be, and leaves the compiled form free to change. */

#include "archive/archive.h"

/* The object's, or the empty one where it would go. */
static uint32_t *slot_of(const sinew_archive_objects *seen, const void *object)
{
    uint64_t hash = SINEW_HASH_START;
    sinew_hash_integer(&hash, (uintptr_t)object);
    size_t at = (size_t)(hash % seen->slot_count);
    while (seen->slots[at] && seen->objects[seen->slots[at] - 1] != object) {
        at = (at + 1) % seen->slot_count;
    }
    return &seen->slots[at];
}

/* A level has thousands of pieces, too many to search in a row for each. */
static void index_last(sinew_archive *a, sinew_archive_objects *seen)
{
    size_t first = seen->count - 1;
    if (2 * seen->count > seen->slot_count) {
        uint32_t *slots = sinew_arena_allocate(&a->arena, 8 * seen->count, sizeof *slots);
        if (!slots) {
            sinew_archive_has(a, false);
            return;
        }
        seen->slots = slots;
        seen->slot_count = 8 * seen->count;
        first = 0;
    }
    for (size_t i = first; i < seen->count; i++) {
        *slot_of(seen, seen->objects[i]) = (uint32_t)i + 1;
    }
}

void sinew_archive_remember(sinew_archive *a, sinew_archive_objects *seen, const void *object)
{
    if (sinew_archive_ok(a) &&
        sinew_archive_has(a, sinew_reserve(&a->arena.allocator, &seen->objects, &seen->capacity,
                                           seen->count + 1, sizeof object))) {
        seen->objects[seen->count++] = sinew_retain(object);
        if (a->mode == SINEW_WRITING) {
            index_last(a, seen);
        }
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
    forget(a, &a->meshes);
    sinew_arena_free(&a->arena);
}

bool sinew_archive_refer(sinew_archive *a, const sinew_archive_objects *seen, const void **object)
{
    if (a->mode == SINEW_HASHING) {
        sinew_hash_integer(&a->hash, *object ? ((const sinew_refcounted *)*object)->hash : 0);
        return false;
    }
    size_t past = a->mode == SINEW_WRITING && *object && seen->slots ? *slot_of(seen, *object) : 0;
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
