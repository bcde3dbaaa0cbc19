/* Biovision motion capture files. */
#ifndef SINEW_ASSETS_BVH_H
#define SINEW_ASSETS_BVH_H

#include "model/model.h"

bool sinew_is_bvh(const char *text);
void sinew_bvh_import(sinew_reader *reader, char *text, sinew_model *model);

#endif
