/* A piece of the level, as it was put. */
#ifndef SINEW_CORE_LEVEL_PIECE_H
#define SINEW_CORE_LEVEL_PIECE_H

#include "level/mesh.h"

typedef struct sinew_piece {
    sinew_refcounted header;
    sinew_piece_def def; /* With its defaults filled in. It holds def.built_mesh. */
    sinew_axes axes;
    sinew_point centre, half; /* Of its box, or of one round its mesh, in its own space. */
} sinew_piece;

/* Reads a caller's def, fills in its defaults, and checks all but its mesh. */
sinew_status sinew_piece_read(sinew_piece_def *def, const sinew_piece_def *given,
                              sinew_error *error);

/* From a def that has been read, and whose mesh has been built. NULL if memory runs out. */
const sinew_piece *sinew_piece_create(const sinew_allocator *allocator, const sinew_piece_def *def);

#endif
