/* Hitboxes for a humanoid, from its bones and a person's proportions. */
#ifndef SINEW_ASSETS_HITBOX_FIT_H
#define SINEW_ASSETS_HITBOX_FIT_H

#include "reader.h"

#include <jansson.h>

/* Writes them as document's "hitboxes". */
void sinew_fit_hitboxes(sinew_reader *reader, const sinew_rig *rig, json_t *document);

#endif
