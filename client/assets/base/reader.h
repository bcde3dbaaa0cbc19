/* What every reader of a file shares: its place, its memory, its warnings and its first error.
 *
 * The first failure sticks and later ones are dropped, so a reader need check only before it relies
 * on what it has read. */
#ifndef SINEW_ASSETS_READER_H
#define SINEW_ASSETS_READER_H

#include "support/memory.h"

#include <sinew/assets.h>

/* Where a load's files come from. Without data and read_file, that is the disk. */
typedef struct sinew_file_source {
    const char *path; /* Of the file that data holds. */
    const void *data;
    size_t size;
    sinew_file_reader *read_file;
    void *context;
} sinew_file_source;

/* From the options of an asset, a clip or a level. */
#define SINEW_FILE_SOURCE(path, options)                                                           \
    ((sinew_file_source){(path), (options).data, (options).data_size, (options).read_file,         \
                         (options).context})

typedef struct sinew_reader {
    const char *path;
    size_t line; /* 0: messages name no line. */
    sinew_arena *arena;
    sinew_warning_handler *warn;
    void *context;
    sinew_file_source source;
    sinew_error error;
} sinew_reader;

static inline bool sinew_reader_uses_disk(const sinew_reader *reader)
{
#ifdef __wasi__
    (void)reader;
    return false; /* A web page has none, and need not download the code for one. */
#else
    return !reader->source.data && !reader->source.read_file;
#endif
}

static inline bool sinew_reader_ok(const sinew_reader *reader)
{
    return reader->error.status == SINEW_OK;
}

/* field is the place within the file or the line, or NULL. */
void sinew_reader_fail(sinew_reader *reader, sinew_status status, const char *field,
                       const char *format, ...) SINEW_PRINTF(4, 5);

/* Fails with an error that does not name the file yet. */
void sinew_reader_adopt(sinew_reader *reader, const sinew_error *error);

void sinew_reader_warn(const sinew_reader *reader, const char *format, ...) SINEW_PRINTF(2, 3);

/* Returns made, and fails if that is NULL. */
void *sinew_reader_check_allocation(sinew_reader *reader, void *made);

/* From the reader's arena. NULL once it has failed, for whatever reason. */
void *sinew_reader_allocate(sinew_reader *reader, size_t count, size_t size);
char *sinew_reader_copy(sinew_reader *reader, const char *text);

/* Returns the reader's status, and hands any error to the caller. */
sinew_status sinew_reader_finish(const sinew_reader *reader, sinew_error *error);

#endif
