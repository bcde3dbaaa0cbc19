/* One walk over an object serves to write it, to read it and to hash it, so the three cannot
 * drift apart. Each call below takes the address of a value, and stores there only when reading.
 *
 * Faults stick: after one, reads give zeros and counts are zero, so a walk need only look at
 * sinew_archive_ok() before it follows a pointer. docs/snapshots.md gives the format. */
#ifndef SINEW_CORE_ARCHIVE_ARCHIVE_H
#define SINEW_CORE_ARCHIVE_ARCHIVE_H

#include <sinew/snapshot.h>

#include "definitions/kinds.h"
#include "definitions/profile.h"

typedef enum sinew_archive_mode { SINEW_WRITING, SINEW_READING, SINEW_HASHING } sinew_archive_mode;

/* The shared objects seen so far. Each is written once, and by its index after that. */
typedef struct sinew_archive_objects {
    const void **objects;
    size_t count, capacity;
    uint32_t *slots; /* When writing, a hash table of one more than each index. */
    size_t slot_count;
} sinew_archive_objects;

typedef struct sinew_archive {
    sinew_archive_mode mode;
    uint32_t version; /* Of the format. */
    sinew_world *world;
    bool whole_world; /* Otherwise a profile is only named, and histories are left out. */
    bool is_still;    /* Motion is left out. */
    /* With this, a number goes before each clip's data and each mesh, and unless 0 stands for it.
     */
    const sinew_snapshot_store *store;

    uint8_t *out;
    const uint8_t *in;
    size_t size; /* Of either buffer. */
    size_t at;   /* When writing, it goes on counting past size. */
    uint64_t hash;

    sinew_status status;
    sinew_error *error;
    sinew_arena arena; /* For definitions, until they have been built. */
    sinew_archive_objects definitions[SINEW_DEFINITION_KINDS], modifiers, meshes;
    /* Of the character being replaced; its name may have been dropped. */
    const sinew_profile *held;
} sinew_archive;

static inline bool sinew_archive_ok(const sinew_archive *a)
{
    return a->status == SINEW_OK;
}

static inline bool sinew_archive_reads(const sinew_archive *a)
{
    return a->mode == SINEW_READING && a->status == SINEW_OK;
}

/* Each keeps the first fault, and returns whether there is still none. */
bool sinew_archive_check(sinew_archive *a, sinew_status status);
bool sinew_archive_expect(sinew_archive *a, bool sound, const char *what);
bool sinew_archive_has(sinew_archive *a, bool memory);

/* Where a call that may fail should put its error: nowhere, once there is one. */
static inline sinew_error *sinew_archive_error(const sinew_archive *a)
{
    return sinew_archive_ok(a) ? a->error : NULL;
}

/* These two take and give the value itself. A number is 32 bits, and a count takes at least a byte
 * for each item. */
int32_t sinew_archive_number(sinew_archive *a, int32_t number, int32_t min, int32_t max);
size_t sinew_archive_count(sinew_archive *a, size_t count, size_t max);

void sinew_archive_bool(sinew_archive *a, bool *flag);
void sinew_archive_words(sinew_archive *a, void *words, size_t count); /* Any 32 bits each. */
void sinew_archive_floats(sinew_archive *a, void *floats, size_t count);
void sinew_archive_long(sinew_archive *a, void *integer); /* 64 bits. */
void sinew_archive_doubles(sinew_archive *a, void *doubles, size_t count);

/* What is read points into the bytes or the arena. A text may be NULL. */
void sinew_archive_text(sinew_archive *a, const char **text);
void sinew_archive_bytes(sinew_archive *a, const void **bytes, size_t *size);
void sinew_archive_value(sinew_archive *a, sinew_value *value);
void sinew_archive_settings(sinew_archive *a, const sinew_setting **settings, size_t *count);

/* The count and, when reading, room for that many items, to which *items then points. */
void *sinew_archive_list(sinew_archive *a, void *items, size_t *count, size_t size);

/* The same for items that begin with their size, which is filled in when reading. */
void *sinew_archive_sized_list(sinew_archive *a, void *items, size_t *count, size_t size);

/* ---- references.c ---- */

/* A reference is 0 for none, 1 for a definition that follows, or 2 more than an index. Returns
 * whether a definition follows; if not, *object is what was meant. */
bool sinew_archive_refer(sinew_archive *a, const sinew_archive_objects *seen, const void **object);

/* Gives an object the next index, and holds it until the archive is closed. */
void sinew_archive_remember(sinew_archive *a, sinew_archive_objects *seen, const void *object);

/* The same after its definition. When reading, the caller's reference passes to the archive.
 * Returns the object, or NULL after a fault. */
const void *sinew_archive_adopt(sinew_archive *a, sinew_archive_objects *seen, const void *built);

void sinew_archive_close(sinew_archive *a);

#endif
