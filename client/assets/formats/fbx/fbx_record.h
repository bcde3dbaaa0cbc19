/* The syntax of FBX, in which binary and text files differ. A file is a tree of records, each with
 * a name, values and children. They are read in place as they are asked for, so a mesh costs no
 * memory, and is never inflated.
 *
 * A fault fails the reader. From then on there are no more records or values. */
#ifndef SINEW_ASSETS_FBX_RECORD_H
#define SINEW_ASSETS_FBX_RECORD_H

#include "base/file.h"

typedef struct sinew_fbx_span {
    const char *at, *end;
} sinew_fbx_span;

typedef struct sinew_fbx_file {
    sinew_reader *reader;
    sinew_fbx_span bytes;
    bool is_text, is_big_endian;
    uint32_t version;     /* 7400 for FBX 7.4. */
    uint64_t expanded;    /* Bytes of inflated arrays and of keys, so far. */
    sinew_arena inflated; /* Holds the arrays of the values that are being read. */
} sinew_fbx_file;

typedef struct sinew_fbx_record {
    sinew_fbx_file *file;
    const char *start; /* NULL for no record, which has no values or children either. */
    sinew_fbx_span name, values, children, later_siblings;
} sinew_fbx_record;

typedef enum sinew_fbx_value_kind {
    SINEW_FBX_NO_VALUE,
    SINEW_FBX_NUMBER, /* A bare letter counts as its code. */
    SINEW_FBX_TEXT,
} sinew_fbx_value_kind;

typedef struct sinew_fbx_value {
    sinew_fbx_value_kind kind;
    double number;
    uint64_t bits; /* An integer's, in two's complement, or a binary float's. */
    sinew_fbx_span text;
} sinew_fbx_value;

/* A record's values that are still to be read. If it has an array, they are the elements. */
typedef struct sinew_fbx_values {
    sinew_fbx_record record;
    sinew_fbx_span left;
    size_t array_length;
    char element_type;  /* Of a binary array. */
    bool is_compressed; /* Until its first element is taken. */
} sinew_fbx_values;

static inline size_t sinew_fbx_size(sinew_fbx_span span)
{
    return span.at ? (size_t)(span.end - span.at) : 0;
}

bool sinew_fbx_is(sinew_fbx_span span, const char *text);

/* Names the line or byte at place. */
void sinew_fbx_fail(sinew_fbx_file *file, const char *place, sinew_status status,
                    const char *format, ...) SINEW_PRINTF(4, 5);

/* Counts bytes that are about to be made from fewer. False past the limit. */
bool sinew_fbx_expand(sinew_fbx_file *file, const char *place, uint64_t bytes);

/* ---- Records ---- */

/* The record that holds all others. */
sinew_fbx_record sinew_fbx_top(sinew_fbx_file *file);
/* A record again, from its start. */
sinew_fbx_record sinew_fbx_record_at(sinew_fbx_file *file, const char *start);

/* for (sinew_fbx_record r = sinew_fbx_first(&parent); r.start; r = sinew_fbx_next(&r)) */
sinew_fbx_record sinew_fbx_first(const sinew_fbx_record *parent);
sinew_fbx_record sinew_fbx_next(const sinew_fbx_record *record);

/* The first child of a name, and of each of several in one pass. */
sinew_fbx_record sinew_fbx_child(const sinew_fbx_record *parent, const char *name);
void sinew_fbx_children(const sinew_fbx_record *parent, const char *const *names, size_t count,
                        sinew_fbx_record *found);

/* ---- Values ---- */

sinew_fbx_values sinew_fbx_values_of(const sinew_fbx_record *record);
sinew_fbx_value sinew_fbx_take(sinew_fbx_values *values);
/* Fails unless the next value is a number that a float holds. */
double sinew_fbx_take_number(sinew_fbx_values *values);

sinew_fbx_value sinew_fbx_first_value(const sinew_fbx_record *record);
/* The first value of a child. */
double sinew_fbx_child_number(const sinew_fbx_record *parent, const char *name, double fallback);

/* ---- Properties: the named values of an object ---- */

typedef struct sinew_fbx_property {
    const char *name;
    double value[3];
} sinew_fbx_property;

/* Overwrites the values that the owner has, and leaves the others. */
void sinew_fbx_read_properties(const sinew_fbx_record *owner, sinew_fbx_property *properties,
                               size_t count);

#endif
