/* Recordings as files in a folder. */
#ifndef SINEW_SERVER_RECORDING_FILES_H
#define SINEW_SERVER_RECORDING_FILES_H

#include "room/recording_writer.h"

/* Makes the folder if need be, and fails unless files can be made in it. The recorder keeps the
 * pointer, and logs what it does. */
sinew_status sinew_recording_files_open(const char *folder, sinew_recorder *recorder,
                                        sinew_error *error);

/* How many of the process's recordings have not begun, have stopped early, or may not be whole. */
uint64_t sinew_recording_failures(void);

#endif
