/* From the JSON of a character file to the commands that define it. */
#ifndef SINEW_ASSETS_CHARACTER_JSON_H
#define SINEW_ASSETS_CHARACTER_JSON_H

#include "base/field.h"

/* Follows the asset's name in that of its source rig. */
#define SINEW_SOURCE_SUFFIX ".source"

/* All that an asset points to. It needs nothing of the JSON that it came from. */
typedef struct sinew_file_definitions {
    sinew_asset asset;
    sinew_rig *rig, *source_rig;
    sinew_arena arena;
} sinew_file_definitions;

/* Reads a document whose rigs are written out. Its level has been read already, and must outlive
 * the result. Free that even on failure. */
void sinew_file_definitions_read(sinew_reader *reader, json_t *document, const char *name,
                                 const sinew_level_asset *level,
                                 sinew_file_definitions *definitions);
void sinew_file_definitions_free(sinew_file_definitions *definitions);

/* Whether a profile's JSON has a retarget in its stack. */
bool sinew_has_retarget(const json_t *profile);

#endif
