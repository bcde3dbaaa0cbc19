/* FBX 6 and later, binary or text. Only nodes and their animations are read. */
#ifndef SINEW_ASSETS_FBX_H
#define SINEW_ASSETS_FBX_H

#include "base/file.h"
#include "model/model.h"

void sinew_fbx_import_binary(sinew_reader *reader, sinew_file_bytes bytes, sinew_model *model);

/* The text is as sinew_decode_text() gives it. */
bool sinew_is_fbx_text(const char *text);
void sinew_fbx_import_text(sinew_reader *reader, const char *text, sinew_model *model);

#endif
