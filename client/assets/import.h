/* Telling a file's format from its content, and reading it accordingly. */
#ifndef SINEW_ASSETS_IMPORT_H
#define SINEW_ASSETS_IMPORT_H

#include "formats/gltf_mesh.h"

/* Reads the reader's file into model. If it is a character file, returns its JSON instead. */
json_t *sinew_import_or_parse(sinew_reader *reader, sinew_model *model);

/* The same where a character file is an error. */
void sinew_import(sinew_reader *reader, sinew_model *model);

typedef struct sinew_document {
    json_t *json; /* The caller releases it. NULL on failure. */
    bool is_gltf;
    sinew_file_bytes binary; /* A GLB's own buffer. */
} sinew_document;

/* Reads the reader's file, which must be glTF, GLB or other JSON. */
sinew_document sinew_parse_level_file(sinew_reader *reader);

#endif
