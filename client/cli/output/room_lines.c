#include "output/room_lines.h"

#include "output/pose_line.h"
#include "support/memory.h"

#include <string.h>

sinew_status sinew_room_lines_open(sinew_room_lines *lines, const char *space, int64_t count,
                                   sinew_error *error)
{
    *lines = (sinew_room_lines){.left = count};
    if (strcmp(space, "world") != 0) {
        return SINEW_OK;
    }
    lines->world_scratch = sinew_allocate(NULL, SINEW_MAX_BONES, sizeof(sinew_affine));
    return lines->world_scratch ? SINEW_OK : sinew_out_of_memory(error);
}

void sinew_room_lines_close(sinew_room_lines *lines)
{
    sinew_json_writer_free(&lines->line);
    sinew_release(NULL, lines->world_scratch, SINEW_MAX_BONES, sizeof(sinew_affine));
}

static void put_variables(sinew_json_writer *line, const sinew_assignment *variables, size_t count)
{
    sinew_json_open(line, "variables", '{');
    for (size_t i = 0; i < count; i++) {
        const char *name = variables[i].variable;
        sinew_json_value(line, name ? name : "", &variables[i].value);
    }
    sinew_json_close(line, '}');
}

sinew_status sinew_room_lines_print(sinew_room_lines *lines, const sinew_room_line *seen,
                                    sinew_error *error)
{
    if (lines->left == 0 || (!seen->output && seen->verdict_count == 0)) {
        return SINEW_OK;
    }
    lines->left--;
    sinew_json_writer *line = &lines->line;
    sinew_character_id character = seen->output ? seen->output->character : 0;
    sinew_json_open(line, NULL, '{');
    if (seen->output) {
        sinew_json_unsigned(line, "character", character);
        sinew_json_pose(line, seen->rig, seen->output, lines->world_scratch);
    }
    if (seen->variable_count > 0) {
        put_variables(line, seen->variables, seen->variable_count);
    }
    sinew_json_hits(line, seen->verdicts, seen->verdict_count, character);
    sinew_json_close(line, '}');
    return sinew_json_writer_print(line, error);
}
