/* The built-in character and its walk, written as the files that `sinew run` reads. Only what the
 * mannequin uses is written. */
#ifndef SINEW_CLI_DEMO_FILES_H
#define SINEW_CLI_DEMO_FILES_H

#include "output/json_writer.h"

#include <sinew/frame.h>

void sinew_json_mannequin(sinew_json_writer *line);

/* A frame of the walk, whose events are all hits. */
void sinew_json_walk_frame(sinew_json_writer *line, const sinew_frame *frame);

#endif
