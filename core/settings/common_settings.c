#include "settings/common_settings.h"

static const sinew_row override_rows[] = {
    {SINEW_ROW(NAME, sinew_override, variable), .required = true,
     .meaning = "A number or bool variable. While it has no value, the factor is 1."},
    {SINEW_ROW(BOOL, sinew_override, is_mask), .meaning = "Takes 1 less the factor."},
    {SINEW_ROW(NUMBER, sinew_override, in_min), .min = -1e6, .max = 1e6,
     .meaning = "The variable's value that gives a factor of 0."},
    {SINEW_ROW(NUMBER, sinew_override, in_max), .initial = {1}, .min = -1e6, .max = 1e6,
     .meaning = "The value that gives a factor of 1."},
    {0},
};

static const sinew_row rows[] = {
    {SINEW_ROW(BOOL, sinew_common_settings, active), .initial = {1}, .live = true,
     .meaning = "An inactive modifier is skipped, and restarts when it is switched on."},
    {SINEW_ROW(NUMBER, sinew_common_settings, influence), .initial = {1}, .max = 1, .live = true,
     .meaning = "How much of its change to each bone is kept. At 0 it still runs."},
    {SINEW_LIST_ROW(sinew_common_settings, weight_overrides, override_rows),
     .max = SINEW_MAX_OVERRIDES,
     .meaning = "Factors from 0 to 1, read from variables, that multiply the influence."},
    {SINEW_ROW(INTEGER, sinew_common_settings, max_lod), .initial = {SINEW_MAX_LOD},
     .max = SINEW_MAX_LOD,
     .meaning = "It is skipped while the character's level of detail is above this, and fades "
                "back in over a quarter of a second."},
    {SINEW_ROW(NAME, sinew_common_settings, property_set),
     .meaning = "A shared set that supplies the settings which the modifier does not give."},
    {0},
};

const sinew_row *sinew_common_rows(void)
{
    return rows;
}

sinew_status sinew_common_settings_check(const sinew_common_settings *common, sinew_error *error)
{
    for (size_t i = 0; i < common->weight_overrides.count; i++) {
        const sinew_override *override = &common->weight_overrides.items[i];
        if (override->in_min == override->in_max) {
            sinew_fail(error, SINEW_INVALID, "in_max", "must differ from in_min");
            return sinew_fail_within(error, SINEW_INVALID, "weight_overrides.%zu", i);
        }
    }
    return SINEW_OK;
}
