#include "settings/setting_list.h"

#include "base/check.h"
#include "base/refcounted.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_SETTINGS = 1 << 17, MAX_CURVE_COPY = 1 << 16 };
enum {
    SETTING_COST = 100,
    PATH_BYTE_COST = 8,
    COMPARISON_COST = 8,
    TEXT_BYTE_COST = 5,
    CURVE_POINT_COST = 15
};

static bool ends_segment(char c)
{
    return c == '.' || c == '\0';
}

/* Segment by segment, the shorter first, which puts "9" before "10". */
static int compare_paths(const char *a, const char *b)
{
    for (; *a == *b && *a; a++, b++) {
    }
    int order = (unsigned char)*a - (unsigned char)*b;
    for (; !ends_segment(*a) && !ends_segment(*b); a++, b++) {
    }
    return ends_segment(*a) == ends_segment(*b) ? order : ends_segment(*a) ? -1 : 1;
}

static int compare_settings(const void *a, const void *b)
{
    return compare_paths(((const sinew_setting *)a)->path, ((const sinew_setting *)b)->path);
}

static const sinew_setting *find(sinew_setting_list setting_list, const char *path)
{
    sinew_setting key = {.path = path};
    return setting_list.count ? bsearch(&key, setting_list.settings, setting_list.count, sizeof key,
                                        compare_settings)
                              : NULL;
}

bool sinew_setting_list_gives(sinew_setting_list setting_list, const char *path)
{
    const sinew_setting *setting = find(setting_list, path);
    return setting && setting->value.kind != SINEW_VALUE_NONE;
}

bool sinew_setting_list_covers(sinew_setting_list setting_list, const char *path)
{
    char above[SINEW_MAX_PATH + 1];
    sinew_text_clean(above, sizeof above, path);
    while (!find(setting_list, above)) {
        char *dot = strrchr(above, '.');
        if (!dot) {
            return false;
        }
        *dot = '\0';
    }
    return true;
}

sinew_status sinew_check_path(const char *path, sinew_error *error)
{
    if (!path || !*path) {
        return sinew_fail(error, SINEW_INVALID, NULL, "a setting needs a name");
    }
    return sinew_check_name(path, SINEW_MAX_PATH, path, error);
}

static sinew_status copy_setting(sinew_setting *copy, const sinew_setting *setting,
                                 sinew_arena *arena, sinew_error *error)
{
    sinew_status status = sinew_check_path(setting->path, error);
    if (status != SINEW_OK) {
        return status;
    }
    *copy = (sinew_setting){sinew_arena_text(arena, setting->path), setting->value};
    bool copied = copy->path != NULL;
    if (setting->value.kind == SINEW_VALUE_TEXT) {
        copy->value.text = sinew_arena_text(arena, setting->value.text ? setting->value.text : "");
        copied = copied && copy->value.text;
    } else if (setting->value.kind == SINEW_VALUE_CURVE) {
        sinew_curve curve = setting->value.curve;
        status = sinew_check_count(curve.count, curve.points, MAX_CURVE_COPY, setting->path, error);
        if (status != SINEW_OK) {
            return status;
        }
        copy->value.curve.points =
            sinew_arena_copy(arena, curve.points, curve.count, sizeof *curve.points);
        copied = copied && copy->value.curve.points;
    }
    return copied ? SINEW_OK : sinew_out_of_memory(error);
}

/* Of copying and sorting settings, and then storing them in a block. */
static sinew_cost cost_of(sinew_setting_list part, size_t total)
{
    size_t comparisons = 1;
    while (total >>= 1) {
        comparisons++;
    }
    sinew_cost cost = 0;
    for (size_t i = 0; i < part.count; i++) {
        const sinew_setting *s = &part.settings[i];
        size_t path = strlen(s->path);
        cost += SETTING_COST + path * PATH_BYTE_COST + comparisons * (COMPARISON_COST + path / 2);
        cost += s->value.kind == SINEW_VALUE_TEXT    ? strlen(s->value.text) * TEXT_BYTE_COST
                : s->value.kind == SINEW_VALUE_CURVE ? s->value.curve.count * CURVE_POINT_COST
                                                     : 0;
    }
    return cost;
}

sinew_status sinew_setting_list_make(sinew_setting_list *setting_list, sinew_arena *arena,
                                     sinew_setting_list base, const sinew_setting *edits,
                                     size_t edit_count, sinew_cost_budget *budget,
                                     sinew_error *error)
{
    sinew_status status =
        sinew_check_count(edit_count, edits, MAX_SETTINGS - base.count, "settings", error);
    if (status != SINEW_OK) {
        return status;
    }
    sinew_setting *all = sinew_arena_allocate(arena, base.count + edit_count, sizeof *all);
    if (!all) {
        return sinew_out_of_memory(error);
    }
    for (size_t i = 0; i < edit_count; i++) {
        status = copy_setting(&all[i], &edits[i], arena, error);
        if (status != SINEW_OK) {
            return status;
        }
    }
    size_t total = base.count + edit_count;
    status = sinew_cost_budget_spend(
        budget, cost_of((sinew_setting_list){all, edit_count}, total) + cost_of(base, total),
        error);
    if (status != SINEW_OK) {
        return status;
    }
    qsort(all, edit_count, sizeof *all, compare_settings);
    for (size_t i = 1; i < edit_count; i++) {
        if (compare_settings(&all[i - 1], &all[i]) == 0) {
            return sinew_fail(error, SINEW_INVALID, all[i].path, "is given twice");
        }
    }

    size_t count = edit_count;
    for (size_t i = 0; status == SINEW_OK && i < base.count; i++) {
        if (!sinew_setting_list_covers((sinew_setting_list){all, edit_count},
                                       base.settings[i].path)) {
            status = copy_setting(&all[count++], &base.settings[i], arena, error);
        }
    }
    if (status == SINEW_OK && count > edit_count) {
        qsort(all, count, sizeof *all, compare_settings);
    }
    *setting_list = (sinew_setting_list){all, count};
    return status;
}
