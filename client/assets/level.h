/* A file's level, with the meshes of the files that it names. Those stay out of its JSON, which is
 * copied and read again for every edit. */
#ifndef SINEW_ASSETS_LEVEL_H
#define SINEW_ASSETS_LEVEL_H

#include "base/field.h"

/* Reads a document's "level" into the arena: a put for each piece, in order. */
sinew_level_asset sinew_level_read(sinew_reader *reader, json_t *document, sinew_arena *arena);

/* Makes the document that gave this level need no other file for it. */
void sinew_level_write_out(sinew_reader *reader, json_t *document, const sinew_level_asset *level);

#endif
