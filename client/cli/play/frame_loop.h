/* A character and its frames, for a crowd in which each plays one line a tick, whatever that line's
 * time, and loops them from a phase of its own. */
#ifndef SINEW_CLI_FRAME_LOOP_H
#define SINEW_CLI_FRAME_LOOP_H

#include "arguments/subcommand.h"

#include <sinew/assets.h>

typedef struct sinew_frame_loop {
    const char *character_file, *frames_file;
    double unit;

    sinew_asset *asset;
    sinew_frames *file;
    sinew_frames_line *lines;
    size_t line_count, line_capacity;
} sinew_frame_loop;

sinew_option sinew_frame_loop_option(sinew_frame_loop *self);

/* Reads the files that it names. Free it even if this fails. */
sinew_status sinew_frame_loop_load(sinew_frame_loop *self, sinew_error *error);
void sinew_frame_loop_free(sinew_frame_loop *self);

/* For one of a crowd of count. The tick must not be negative. */
const sinew_frames_line *sinew_frame_loop_line(const sinew_frame_loop *self, size_t member,
                                               size_t count, int64_t tick);

/* Fills a frame from that line, and leaves it its character. */
void sinew_frame_loop_pose(const sinew_frame_loop *self, size_t member, size_t count, int64_t tick,
                           sinew_frame *frame);

#endif
