/* What the stacks of a character file must be told about the file that their source rig is from. */
#ifndef SINEW_ASSETS_SOURCE_STACK_H
#define SINEW_ASSETS_SOURCE_STACK_H

#include "model/model.h"

/* Tells each retarget and eye_gaze what the source declares, unless the file says otherwise. */
void sinew_describe_source(sinew_reader *reader, json_t *document, const sinew_model *source);

/* The same for a clip, which replaces any earlier source. Each stack gets a retarget if it has
 * none, and an eye_gaze if the clip has a gaze for the rig's eyes. */
void sinew_connect_clip(sinew_reader *reader, json_t *document, const sinew_model *clip,
                        const sinew_rig *rig);

/* Says so if retargeting between the two must work out a standing pose for rig, or cannot. */
void sinew_warn_of_rest(sinew_reader *reader, const sinew_rig *rig, const sinew_rig *other,
                        const char *what);

#endif
