/* The built-in character and its walk, written as the files that `sinew run` reads. Only what the
 * mannequin uses is written. */
#ifndef SINEW_CLI_DEMO_FILES_H
#define SINEW_CLI_DEMO_FILES_H

#include "line.h"

#include <sinew/frame.h>

void sinew_line_mannequin(sinew_line *line);

/* A frame of the walk, whose events are all hits. */
void sinew_line_walk_frame(sinew_line *line, const sinew_frame *frame);

#endif
