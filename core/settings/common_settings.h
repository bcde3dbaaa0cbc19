/* The settings that every modifier has. They begin its block of settings. */
#ifndef SINEW_CORE_SETTINGS_COMMON_SETTINGS_H
#define SINEW_CORE_SETTINGS_COMMON_SETTINGS_H

#include <sinew/settings.h>

enum { SINEW_MAX_OVERRIDES = 16, SINEW_MAX_LOD = 255 };

typedef struct sinew_override {
    const char *variable;
    bool is_mask;
    float in_min, in_max;
} sinew_override;

typedef struct sinew_common_settings {
    bool active;
    float influence;
    int32_t max_lod;
    const char *property_set;
    SINEW_LIST_OF(sinew_override) weight_overrides;
    sinew_vec3 retired; /* Where the values of retired settings go. Nothing reads it. */
} sinew_common_settings;

sinew_status sinew_common_settings_check(const sinew_common_settings *common, sinew_error *error);

#endif
