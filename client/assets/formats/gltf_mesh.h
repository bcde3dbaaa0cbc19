/* The triangles of a glTF scene, as one mesh in the scene's space. */
#ifndef SINEW_ASSETS_GLTF_MESH_H
#define SINEW_ASSETS_GLTF_MESH_H

#include "formats/gltf.h"

typedef struct sinew_mesh_choice {
    const char *node; /* Only the nodes of this name, and those below them. NULL: all. */
    double unit;      /* Metres. 0: one. */
} sinew_mesh_choice;

/* The mesh lives in the reader's arena. It has each vertex once, however often the file has it. */
sinew_mesh_def sinew_gltf_read_mesh(sinew_reader *reader, json_t *json, sinew_file_bytes binary,
                                    sinew_mesh_choice choice);

#endif
