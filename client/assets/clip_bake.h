/* Turns the animations that a character file names into clips on its own rig. */
#ifndef SINEW_ASSETS_CLIP_BAKE_H
#define SINEW_ASSETS_CLIP_BAKE_H

#include "base/field.h"

/* A document whose rigs are written out, and where its input rig came from. */
typedef struct sinew_bake_target {
    json_t *document;
    const char *rig_path; /* NULL if from no file. */
    double rig_unit;
} sinew_bake_target;

typedef struct sinew_bake_source {
    const char *path, *animation;
    double unit;
    float tolerance;
    bool root_motion;
} sinew_bake_source;

/* Plays the animation on the rig as `sinew run --clip` does, and encodes that. NULL on failure. */
sinew_clip_data *sinew_clip_bake(sinew_reader *reader, const sinew_bake_target *target,
                                 const sinew_bake_source *source);

/* Gives an entry of "clips" that data. */
void sinew_put_clip_data(sinew_reader *reader, json_t *entry, const sinew_clip_data *data);

/* Replaces each {"file": ...} among the document's clips by the data that it stands for. */
void sinew_write_out_clips(sinew_reader *reader, const sinew_bake_target *target);

#endif
