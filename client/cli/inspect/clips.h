/* A character file's clips, and the layers that play them. */
#ifndef SINEW_CLI_INSPECT_CLIPS_H
#define SINEW_CLI_INSPECT_CLIPS_H

#include "inspect/inspected_character.h"

/* Prints nothing, and returns false, if the asset puts no clip. */
bool sinew_print_stored_clips(const sinew_asset *asset);

/* A line for each motion, if the modifier is a layer. */
void sinew_print_motions(const sinew_section *modifier);

/* Loops that do not end as they begin. As those of mistakes.h. */
size_t sinew_print_loop_mistakes(const sinew_inspected_character *inspected);

#endif
