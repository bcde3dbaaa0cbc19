/* Rigs to and from JSON. */
#ifndef SINEW_ASSETS_RIG_JSON_H
#define SINEW_ASSETS_RIG_JSON_H

#include "base/field.h"

/* NULL on failure. */
sinew_rig *sinew_as_rig(sinew_field object, const char *name);

/* Writes a rig as a member of document, and returns that member. */
json_t *sinew_put_rig(sinew_reader *reader, json_t *document, const char *key,
                      const sinew_rig *rig);

#endif
