/* Turns a table into the flat rows that users see. */

#include "settings/row.h"
#include "support/text.h"

#include <stdio.h>

enum { MAX_CHOICES = 64, MAX_CHOICE_LENGTH = 47 };

typedef struct description {
    sinew_row_visitor *visit;
    void *context;
} description;

static sinew_value initial_value(const sinew_row *row, const char *const *choices)
{
    const double *n = row->initial;
    if (row->required || row->presence) {
        return (sinew_value)SINEW_NONE;
    }
    if (row->kind == SINEW_ROW_CHOICE) {
        return (sinew_value)SINEW_TEXT(choices[(int)n[0]]);
    }
    switch (sinew_row_value_kind(row)) {
    case SINEW_VALUE_BOOL:
        return (sinew_value)SINEW_BOOL(n[0] != 0);
    case SINEW_VALUE_NUMBER:
        return (sinew_value)SINEW_NUMBER(n[0]);
    case SINEW_VALUE_VECTOR:
        return (sinew_value)SINEW_VECTOR(n[0], n[1], n[2]);
    case SINEW_VALUE_ROTATION: {
        bool given = n[0] != 0 || n[1] != 0 || n[2] != 0 || n[3] != 0;
        return (sinew_value)SINEW_ROTATION(n[0], n[1], n[2], given ? n[3] : 1);
    }
    default:
        return (sinew_value)SINEW_NONE;
    }
}

static bool has_range(const sinew_row *row)
{
    return row->kind == SINEW_ROW_INTEGER || row->kind == SINEW_ROW_NUMBER ||
           row->kind == SINEW_ROW_VECTOR || row->kind == SINEW_ROW_CURVE ||
           row->kind == SINEW_ROW_LIST;
}

static void visit_row(const description *to, const sinew_row *row, const char *path)
{
    char words[MAX_CHOICES][MAX_CHOICE_LENGTH + 1];
    const char *choices[MAX_CHOICES] = {0};
    int count = 0;
    for (; row->choices && count < MAX_CHOICES &&
           sinew_words_get(row->choices, count, words[count], sizeof words[count]);
         count++) {
        choices[count] = words[count];
    }
    sinew_row_info info = {
        .path = path,
        .kind = row->kind,
        .unit = row->unit ? row->unit : "",
        .meaning = row->meaning ? row->meaning : "",
        .initial = initial_value(row, choices),
        .has_range = has_range(row),
        .required = row->required,
        .live = row->live,
        .choices = choices,
        .choice_count = (size_t)count,
    };
    if (info.has_range) {
        sinew_row_range(row, &info.min, &info.max);
    }
    to->visit(to->context, &info);
}

static void visit_rows(const description *to, const sinew_row *rows, const char *prefix,
                       const char *index)
{
    for (const sinew_row *row = rows; row && row->name; row++) {
        char path[SINEW_MAX_PATH + 1];
        const char *dot = *prefix && *row->name ? "." : "";
        if (snprintf(path, sizeof path, "%s%s%s%s", prefix, index, dot, row->name) <=
            SINEW_MAX_PATH) {
            visit_row(to, row, path);
            visit_rows(to, row->rows, path, row->kind == SINEW_ROW_LIST ? ".*" : "");
        }
    }
}

void sinew_describe(const sinew_row *rows, sinew_row_visitor *visit, void *context)
{
    visit_rows(&(description){visit, context}, rows, "", "");
}
