#include "settings/unknown_setting.h"

#include "support/memory.h"
#include "support/text.h"

#include <string.h>

/* Whether another engine, or another of our types, has that name for the setting of this one. */
static bool is_other_name(const char *name, const char *setting)
{
    static const char *const groups[] = {
        "damping drag angular_damp linear_damp",
        "damping_curve drag_curve",
        "stiffness force spring_freq",
    };
    for (size_t i = 0; i < SINEW_COUNT(groups); i++) {
        if (sinew_words_find(groups[i], name) >= 0 && sinew_words_find(groups[i], setting) >= 0) {
            return true;
        }
    }
    return false;
}

/* The row of that name, or else of one that means the same; or NULL. */
static const sinew_row *row_meant(const sinew_row *rows, const char *name)
{
    const sinew_row *meant = NULL;
    for (const sinew_row *row = rows; *name && row && row->name; row++) {
        if (strcmp(row->name, name) == 0) {
            return row;
        }
        meant = is_other_name(name, row->name) ? row : meant;
    }
    return meant;
}

/* False if no group or list among rows has the setting directly in it. */
static bool explain_holder(const sinew_row *rows, const char *name, sinew_error *error)
{
    for (const sinew_row *row = rows; row && row->name; row++) {
        const sinew_row *inner = row_meant(row->rows, name);
        const char *item = row->kind == SINEW_ROW_LIST ? "an item of " : "";
        if (inner && strcmp(inner->name, name) == 0) {
            sinew_fail(error, SINEW_NOT_FOUND, NULL,
                       "no setting \"%s\" here; it belongs in %s\"%s\"", name, item, row->name);
        } else if (inner) {
            sinew_fail(error, SINEW_NOT_FOUND, NULL,
                       "no setting \"%s\"; the nearest is \"%s\", in %s\"%s\"", name, inner->name,
                       item, row->name);
        }
        if (inner) {
            return true;
        }
    }
    return false;
}

void sinew_explain_unknown_setting(const sinew_row *const tables[2], const char *name,
                                   sinew_error *error)
{
    sinew_guess guess = {.wanted = name};
    for (int t = 0; t < 2; t++) {
        const sinew_row *meant = row_meant(tables[t], name);
        if (meant) {
            sinew_fail(error, SINEW_NOT_FOUND, NULL, "no setting \"%s\"; the nearest is \"%s\"",
                       name, meant->name);
            return;
        }
        if (explain_holder(tables[t], name, error)) {
            return;
        }
        for (const sinew_row *row = tables[t]; row && row->name; row++) {
            sinew_guess_offer(&guess, row->name);
        }
    }
    sinew_fail_unknown(error, SINEW_NOT_FOUND, NULL, "setting", &guess);
}
