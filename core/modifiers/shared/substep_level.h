/* sinew_step_cast() and sinew_step_touch() in the skeleton space of a substep, whose root is not
 * its tick's. step is the tick's own. Each adds the microseconds that it takes to *used. */
#ifndef SINEW_CORE_MODIFIERS_SHARED_SUBSTEP_LEVEL_H
#define SINEW_CORE_MODIFIERS_SHARED_SUBSTEP_LEVEL_H

#include <sinew/modifier.h>

bool sinew_step_cast_from(const sinew_step *step, const sinew_placement *root,
                          const sinew_cast *cast, sinew_surface *surface, float *used);
size_t sinew_step_touch_from(const sinew_step *step, const sinew_placement *root,
                             const sinew_probe *probe, sinew_surface surfaces[SINEW_MAX_SURFACES],
                             float *used);

#endif
