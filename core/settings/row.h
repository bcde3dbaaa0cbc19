/* One setting: checking it against its row, storing it and reading it back. */
#ifndef SINEW_CORE_SETTINGS_ROW_H
#define SINEW_CORE_SETTINGS_ROW_H

#include <sinew/rig.h>
#include <sinew/settings.h>

typedef struct sinew_store_context {
    const sinew_rig *rig; /* For bones. */
    bool clamps;          /* For bindings and tweens: a number is held to its range, not refused. */
    bool changed;         /* Set when a store alters anything. */
    sinew_error *error;
} sinew_store_context;

/* Checks value and writes it into holder, the struct that the row's table describes. With holder
 * NULL it only checks. Texts and curves are not copied. A failure leaves the field empty. */
sinew_status sinew_row_store(const sinew_row *row, void *holder, const sinew_value *value,
                             sinew_store_context *store);

/* The vector of a direction that is given as a word, such as "-z"; else the value itself. */
sinew_value sinew_row_spell_out(const sinew_row *row, sinew_value value);

/* Writes a plain row's default, and marks it as not given. */
void sinew_row_clear(const sinew_row *row, void *holder, sinew_store_context *store);

/* A choice comes back as its index, and a list as its length. */
sinew_value sinew_row_read(const sinew_row *row, const void *holder, const sinew_rig *rig);

/* The kind of value that a row takes. */
sinew_value_kind sinew_row_value_kind(const sinew_row *row);

/* Whether a variable of that kind can drive the row. */
bool sinew_row_can_follow(const sinew_row *row, sinew_value_kind kind);

/* The row's range, with the bounds that stand for "none given" filled in. */
void sinew_row_range(const sinew_row *row, double *min, double *max);

/* The bytes that the row takes in its holder; 0 for a group. */
size_t sinew_row_size(const sinew_row *row);

/* "a number", "three numbers" and so on. */
const char *sinew_value_kind_name(sinew_value_kind kind);

static inline void sinew_row_mark(const sinew_row *row, void *holder, bool given)
{
    if (row->presence) {
        ((bool *)holder)[row->presence - 1] = given;
    }
}

static inline bool sinew_row_is_absent(const sinew_row *row, const void *holder)
{
    return row->presence && !((const bool *)holder)[row->presence - 1];
}

typedef SINEW_LIST_OF(char) sinew_list;

#endif
