/* A room's poses and verdicts as output lines, the same whether watched or replayed. */
#ifndef SINEW_CLI_ROOM_LINES_H
#define SINEW_CLI_ROOM_LINES_H

#include "output/json_writer.h"

#include <sinew/command.h>

typedef struct sinew_room_lines {
    sinew_json_writer line;
    int64_t left; /* How many more to print. */
    sinew_affine *world_scratch;
} sinew_room_lines;

/* space is "local" or "world". Close it even if this fails. */
sinew_status sinew_room_lines_open(sinew_room_lines *lines, const char *space, int64_t count,
                                   sinew_error *error);
void sinew_room_lines_close(sinew_room_lines *lines);

/* What one line tells. A step's verdicts go with its last pose, or alone if it has none. */
typedef struct sinew_room_line {
    const sinew_rig *rig;
    const sinew_output *output; /* NULL for none; else it has every bone of the rig. */
    const sinew_assignment *variables;
    size_t variable_count;
    const sinew_verdict *verdicts;
    size_t verdict_count;
} sinew_room_line;

/* Does nothing once none is left to print, or if there is nothing to tell. */
sinew_status sinew_room_lines_print(sinew_room_lines *lines, const sinew_room_line *seen,
                                    sinew_error *error);

#endif
