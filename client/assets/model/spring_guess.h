/* Springs for the bones whose names say that they swing. */
#ifndef SINEW_ASSETS_SPRING_GUESS_H
#define SINEW_ASSETS_SPRING_GUESS_H

#include "base/reader.h"

#include <jansson.h>

/* Ends the stack in the asset's JSON with a spring chain for those that have no spring yet. */
void sinew_guess_springs(sinew_reader *reader, const sinew_asset *asset, json_t *document);

#endif
