/* A character file's clips, once they are written out. */
#ifndef SINEW_ASSETS_CLIP_JSON_H
#define SINEW_ASSETS_CLIP_JSON_H

#include "base/field.h"

sinew_command sinew_as_put_clip(sinew_field entry, const char *name);

#endif
