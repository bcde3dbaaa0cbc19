/* An FBX file's animations. */
#ifndef SINEW_ASSETS_FBX_ANIMATION_H
#define SINEW_ASSETS_FBX_ANIMATION_H

#include "formats/fbx_steps.h"
#include "model/model.h"

/* A file whose rig has been read. */
typedef struct sinew_fbx {
    sinew_reader *reader;
    sinew_model *model;
    const struct aiScene *scene; /* Without steps. */
    json_t *bones_by_name;
    sinew_fbx_steps *steps; /* For each bone. */
} sinew_fbx;

void sinew_fbx_list_animations(const sinew_fbx *file);

/* Reads the one that the model asks for. */
void sinew_fbx_read_animation(const sinew_fbx *file);

#endif
