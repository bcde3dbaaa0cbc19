/* The pieces of a character file's level. */
#ifndef SINEW_ASSETS_LEVEL_JSON_H
#define SINEW_ASSETS_LEVEL_JSON_H

#include "base/field.h"

/* One that names a file is left without its mesh. */
sinew_piece_def sinew_as_piece(sinew_field item);

/* Replaces a piece's file by the mesh that it gave. */
void sinew_write_out_mesh(sinew_reader *reader, json_t *piece, const sinew_mesh_def *mesh);

#endif
