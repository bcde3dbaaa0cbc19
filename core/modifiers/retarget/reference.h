/* The standing poses in which retarget compares two humanoids. */
#ifndef SINEW_CORE_MODIFIERS_RETARGET_REFERENCE_H
#define SINEW_CORE_MODIFIERS_RETARGET_REFERENCE_H

#include "rig/body.h"

#include <sinew/modifier.h>

typedef struct retarget_reference {
    sinew_body body;
    const sinew_transform *locals; /* The rig's own rest, if that will do. */
    sinew_quat facing;
} retarget_reference;

retarget_reference sinew_retarget_rest(const sinew_rig *rig);

/* Replaces each rest that does not stand. The new poses last as long as the plan. */
sinew_status sinew_retarget_stand_up(sinew_build *build, retarget_reference *ours,
                                     retarget_reference *theirs);

#endif
