/* A character and its frames, for a crowd in which each plays one line a tick, whatever that line's
 * time, and loops them from a phase of its own. */
#ifndef SINEW_CLI_REPERTOIRE_H
#define SINEW_CLI_REPERTOIRE_H

#include "subcommand.h"

#include <sinew/assets.h>

typedef struct sinew_repertoire {
    const char *character_file, *frames_file;
    double unit;

    sinew_asset *asset;
    sinew_frames *file;
    sinew_frames_line *lines;
    size_t line_count, line_capacity;
} sinew_repertoire;

sinew_option sinew_repertoire_option(sinew_repertoire *self);

/* Reads the files that it names. Free it even if this fails. */
sinew_status sinew_repertoire_load(sinew_repertoire *self, sinew_error *error);
void sinew_repertoire_free(sinew_repertoire *self);

/* For one of a crowd of count. The tick must not be negative. */
const sinew_frames_line *sinew_repertoire_line(const sinew_repertoire *self, size_t member,
                                               size_t count, int64_t tick);

/* Fills a frame from that line, and leaves it its character. */
void sinew_repertoire_pose(const sinew_repertoire *self, size_t member, size_t count, int64_t tick,
                           sinew_frame *frame);

#endif
