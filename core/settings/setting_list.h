/* A modifier's settings as the caller gave them, copied and sorted by path. Everything else is
 * derived from it, so an edit is a new document. */
#ifndef SINEW_CORE_SETTINGS_SETTING_LIST_H
#define SINEW_CORE_SETTINGS_SETTING_LIST_H

#include <sinew/value.h>

#include "base/cost_budget.h"
#include "support/memory.h"

typedef struct sinew_document {
    const sinew_setting *settings; /* Each path before those below it; indices by number. */
    size_t count;
} sinew_document;

/* Copies base, less what the edits replace, and the edits. */
sinew_status sinew_document_make(sinew_document *document, sinew_arena *arena, sinew_document base,
                                 const sinew_setting *edits, size_t edit_count,
                                 sinew_budget *budget, sinew_error *error);

/* Whether it gives a value at that very path. */
bool sinew_document_gives(sinew_document document, const char *path);

/* Whether it has an entry at or above that path. */
bool sinew_document_covers(sinew_document document, const char *path);

sinew_status sinew_check_path(const char *path, sinew_error *error);

#endif
