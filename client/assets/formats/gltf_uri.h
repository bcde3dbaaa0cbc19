/* Where a glTF buffer's bytes are: in its URI, or in a file within the glTF file's folder. */
#ifndef SINEW_ASSETS_GLTF_URI_H
#define SINEW_ASSETS_GLTF_URI_H

#include "base/field.h"
#include "base/file.h"

sinew_file_bytes sinew_gltf_read_uri(sinew_field uri);

#endif
