/* The output line: one character's pose, and what else its frame brought. */
#ifndef SINEW_CLI_POSE_LINE_H
#define SINEW_CLI_POSE_LINE_H

#include "output/json_writer.h"

#include <sinew/command.h>

/* Each adds members to an open object. */

/* output has every bone of the rig. With world_scratch, which has room for as many matrices, the
 * transforms are given in the world; without, in each parent's space. */
void sinew_json_pose(sinew_json_writer *line, const sinew_rig *rig, const sinew_output *output,
                     sinew_affine *world_scratch);

/* Nothing if there are no verdicts. A contact names its character unless that is the line's own,
 * whose id depends on who else is in the room. */
void sinew_json_hits(sinew_json_writer *line, const sinew_verdict *verdicts, size_t count,
                     sinew_character_id own);

#endif
