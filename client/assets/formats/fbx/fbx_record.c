#include "formats/fbx/fbx_record.h"

#include "formats/fbx/fbx_syntax.h"

#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

bool sinew_fbx_is(sinew_fbx_span span, const char *text)
{
    size_t size = sinew_fbx_size(span);
    return size > 0 && *span.at == *text && size == strlen(text) &&
           memcmp(span.at, text, size) == 0;
}

void sinew_fbx_fail(sinew_fbx_file *file, const char *place, sinew_status status,
                    const char *format, ...)
{
    if (!sinew_reader_ok(file->reader)) {
        return;
    }
    char message[256], field[32] = "";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (place && file->is_text) {
        file->reader->line = 1;
        for (const char *at = file->bytes.at; at < place; at++) {
            file->reader->line += *at == '\n';
        }
    } else if (place) {
        snprintf(field, sizeof field, "byte %zu", (size_t)(place - file->bytes.at));
    }
    sinew_reader_fail(file->reader, status, field, "%s", message);
}

bool sinew_fbx_expand(sinew_fbx_file *file, const char *place, uint64_t bytes)
{
    file->expanded += bytes;
    if (file->expanded > sinew_key_allowance(sinew_fbx_size(file->bytes))) {
        sinew_fbx_fail(file, place, SINEW_LIMIT,
                       "the keys are over the limit of %s the file's size", SINEW_KEY_ALLOWANCE);
    }
    return sinew_reader_ok(file->reader);
}

/* ---- Records ---- */

static sinew_fbx_record first_among(sinew_fbx_file *file, sinew_fbx_span siblings)
{
    if (sinew_fbx_size(siblings) == 0 || !sinew_reader_ok(file->reader)) {
        return (sinew_fbx_record){file};
    }
    return file->is_text ? sinew_fbx_text_record(file, siblings)
                         : sinew_fbx_binary_record(file, siblings);
}

sinew_fbx_record sinew_fbx_top(sinew_fbx_file *file)
{
    return (sinew_fbx_record){file, file->bytes.at,
                              .children =
                                  file->is_text ? file->bytes : sinew_fbx_binary_open(file)};
}

sinew_fbx_record sinew_fbx_record_at(sinew_fbx_file *file, const char *start)
{
    return first_among(file, (sinew_fbx_span){start, file->bytes.end});
}

sinew_fbx_record sinew_fbx_first(const sinew_fbx_record *parent)
{
    return first_among(parent->file, parent->children);
}

sinew_fbx_record sinew_fbx_next(const sinew_fbx_record *record)
{
    return first_among(record->file, record->later_siblings);
}

sinew_fbx_record sinew_fbx_child(const sinew_fbx_record *parent, const char *name)
{
    sinew_fbx_record child = sinew_fbx_first(parent);
    while (child.start && !sinew_fbx_is(child.name, name)) {
        child = sinew_fbx_next(&child);
    }
    return child;
}

void sinew_fbx_children(const sinew_fbx_record *parent, const char *const *names, size_t count,
                        sinew_fbx_record *found)
{
    for (size_t i = 0; i < count; i++) {
        found[i] = (sinew_fbx_record){parent->file};
    }
    for (sinew_fbx_record r = sinew_fbx_first(parent); r.start; r = sinew_fbx_next(&r)) {
        for (size_t i = 0; i < count; i++) {
            if (!found[i].start && sinew_fbx_is(r.name, names[i])) {
                found[i] = r;
            }
        }
    }
}

/* ---- Values ---- */

sinew_fbx_values sinew_fbx_values_of(const sinew_fbx_record *record)
{
    sinew_fbx_values values = {*record, record->values};
    if (sinew_fbx_size(values.left) > 0) {
        (record->file->is_text ? sinew_fbx_text_enter_array
                               : sinew_fbx_binary_enter_array)(&values);
    }
    return values;
}

sinew_fbx_value sinew_fbx_take(sinew_fbx_values *values)
{
    const sinew_fbx_file *file = values->record.file;
    if (sinew_fbx_size(values->left) == 0 || !sinew_reader_ok(file->reader)) {
        return (sinew_fbx_value){0};
    }
    return file->is_text ? sinew_fbx_text_value(values) : sinew_fbx_binary_value(values);
}

static bool fits_a_float(sinew_fbx_value value)
{
    return value.kind == SINEW_FBX_NUMBER && fabs(value.number) <= (double)FLT_MAX;
}

double sinew_fbx_take_number(sinew_fbx_values *values)
{
    sinew_fbx_value value = sinew_fbx_take(values);
    if (fits_a_float(value)) {
        return value.number;
    }
    const sinew_fbx_record *record = &values->record;
    sinew_fbx_fail(record->file, record->start, SINEW_INVALID, "%.*s %s",
                   (int)sinew_fbx_size(record->name), record->start ? record->name.at : "",
                   value.kind ? "holds something that is not a finite number"
                              : "has too few values");
    return 0;
}

sinew_fbx_value sinew_fbx_first_value(const sinew_fbx_record *record)
{
    sinew_fbx_values values = sinew_fbx_values_of(record);
    return sinew_fbx_take(&values);
}

double sinew_fbx_child_number(const sinew_fbx_record *parent, const char *name, double fallback)
{
    sinew_fbx_record child = sinew_fbx_child(parent, name);
    sinew_fbx_values values = sinew_fbx_values_of(&child);
    return child.start ? sinew_fbx_take_number(&values) : fallback;
}

/* ---- Properties ---- */

/* After the name come its type and flags, and from FBX 7 on a label between them. */
static void read_property(sinew_fbx_values *values, sinew_fbx_property *property)
{
    const sinew_fbx_record *record = &values->record;
    for (int skipped = sinew_fbx_is(record->name, "P") ? 3 : 2; skipped > 0; skipped--) {
        sinew_fbx_take(values);
    }
    for (size_t i = 0; i < SINEW_COUNT(property->value); i++) {
        sinew_fbx_value value = sinew_fbx_take(values);
        if (fits_a_float(value)) {
            property->value[i] = value.number;
        } else if (value.kind) {
            sinew_fbx_fail(record->file, record->start, SINEW_INVALID,
                           "%s holds something that is not a finite number", property->name);
        }
    }
}

void sinew_fbx_read_properties(const sinew_fbx_record *owner, sinew_fbx_property *properties,
                               size_t count)
{
    sinew_fbx_record list = sinew_fbx_first(owner);
    while (list.start && !sinew_fbx_is(list.name, "Properties70") &&
           !sinew_fbx_is(list.name, "Properties60")) {
        list = sinew_fbx_next(&list);
    }
    for (sinew_fbx_record r = sinew_fbx_first(&list); r.start; r = sinew_fbx_next(&r)) {
        sinew_fbx_values values = sinew_fbx_values_of(&r);
        sinew_fbx_span name = sinew_fbx_take(&values).text;
        for (size_t i = 0; i < count; i++) {
            if (sinew_fbx_is(name, properties[i].name)) {
                read_property(&values, &properties[i]);
            }
        }
    }
}
