/* FBX, binary or text, through Assimp. Only nodes and animations are used. */
#ifndef SINEW_ASSETS_FBX_H
#define SINEW_ASSETS_FBX_H

#include "base/file.h"
#include "model/model.h"

/* Only a build with SINEW_HAS_FBX has it. Text must be UTF-8, without a byte-order mark. */
void sinew_fbx_import(sinew_reader *reader, sinew_file_bytes bytes, sinew_model *model);

#endif
