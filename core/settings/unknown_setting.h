/* Tells a user which setting was probably meant. */
#ifndef SINEW_CORE_SETTINGS_UNKNOWN_SETTING_H
#define SINEW_CORE_SETTINGS_UNKNOWN_SETTING_H

#include <sinew/settings.h>

/* Fills error for a name that neither table has. Either may be NULL. */
void sinew_explain_unknown_setting(const sinew_row *const tables[2], const char *name,
                                   sinew_error *error);

#endif
