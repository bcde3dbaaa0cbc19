/* A character file's own clips, as animations that the core's sampler evaluates. */
#ifndef SINEW_ASSETS_STORED_CLIP_H
#define SINEW_ASSETS_STORED_CLIP_H

#include "model/model.h"

/* Reads the reader's file into model, as sinew_import() does with a model's file. Returns what the
 * animation samples, for the caller to destroy once that is done with; or NULL. */
sinew_clip_reader *sinew_import_stored_clip(sinew_reader *reader, sinew_model *model);

#endif
