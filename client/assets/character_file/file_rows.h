/* A character file's own keys, as tables like a modifier's. They only describe: nothing is stored
 * through them. What a table cannot say, such as a map of names, is left to schema.c. */
#ifndef SINEW_CLI_FILE_ROWS_H
#define SINEW_CLI_FILE_ROWS_H

#include <sinew/settings.h>

extern const sinew_row sinew_file_rows[], sinew_rig_rows[], sinew_profile_rows[];
extern const sinew_row sinew_entry_rows[], sinew_state_event_rows[];

#endif
