#include "base/reader.h"

#include "support/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_PATH = 140, TEXT_SIZE = 1024 };

/* "path:line". A long path loses its start, so that the field still fits after it. */
static void name_place(const sinew_reader *reader, char *place, size_t size)
{
    const char *path = reader->path;
    size_t length = strlen(path);
    if (length > LONGEST_PATH) {
        path += length - LONGEST_PATH;
        while (*path && sinew_text_character(path) == 0) {
            path++;
        }
    }
    const char *cut = path == reader->path ? "" : "...";
    if (reader->line) {
        snprintf(place, size, "%s%s:%zu", cut, path, reader->line);
    } else {
        snprintf(place, size, "%s%s", cut, path);
    }
}

void sinew_reader_adopt(sinew_reader *reader, const sinew_error *error)
{
    if (sinew_reader_ok(reader)) {
        char place[2 * LONGEST_PATH], field[TEXT_SIZE];
        name_place(reader, place, sizeof place);
        snprintf(field, sizeof field, "%s%s%s", place, error->field[0] ? ": " : "", error->field);
        sinew_fail(&reader->error, error->status, field, "%s", error->message);
    }
}

void sinew_reader_fail(sinew_reader *reader, sinew_status status, const char *field,
                       const char *format, ...)
{
    char message[TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    sinew_error error;
    sinew_fail(&error, status, field, "%s", message);
    sinew_reader_adopt(reader, &error);
}

void sinew_reader_warn(const sinew_reader *reader, const char *format, ...)
{
    if (!reader->warn || !sinew_reader_ok(reader)) {
        return;
    }
    char place[2 * LONGEST_PATH], message[TEXT_SIZE], line[2 * TEXT_SIZE], clean[2 * TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    name_place(reader, place, sizeof place);
    snprintf(line, sizeof line, "%s: %s", place, message);
    sinew_text_clean(clean, sizeof clean, line);
    reader->warn(reader->context, clean);
}

void *sinew_reader_check_allocation(sinew_reader *reader, void *made)
{
    if (!made) {
        sinew_reader_fail(reader, SINEW_NO_MEMORY, NULL, "out of memory");
    }
    return made;
}

void *sinew_reader_allocate(sinew_reader *reader, size_t count, size_t size)
{
    return sinew_reader_ok(reader) ? sinew_reader_check_allocation(
                                         reader, sinew_arena_allocate(reader->arena, count, size))
                                   : NULL;
}

char *sinew_reader_copy(sinew_reader *reader, const char *text)
{
    return sinew_reader_ok(reader)
               ? sinew_reader_check_allocation(reader, sinew_arena_text(reader->arena, text))
               : NULL;
}

sinew_status sinew_reader_finish(const sinew_reader *reader, sinew_error *error)
{
    if (error && !sinew_reader_ok(reader)) {
        *error = reader->error;
    }
    return reader->error.status;
}
