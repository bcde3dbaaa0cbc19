/* What a bone's name suggests, in the schemes of the usual tools. Words that mean different bones
 * in different schemes, such as "shoulder" and "leg", suggest nothing. */
#ifndef SINEW_ASSETS_BONE_NAME_H
#define SINEW_ASSETS_BONE_NAME_H

#include <sinew/base.h>

typedef enum sinew_side { SINEW_LEFT, SINEW_RIGHT, SINEW_NO_SIDE } sinew_side;

typedef enum sinew_body_part {
    SINEW_BODY_UNKNOWN,
    SINEW_BODY_HIPS,
    SINEW_BODY_NECK,
    SINEW_BODY_HEAD,
    SINEW_BODY_EYE,
    SINEW_BODY_JAW,
    SINEW_BODY_UPPER_ARM,
    SINEW_BODY_LOWER_ARM,
    SINEW_BODY_UPPER_LEG,
    SINEW_BODY_LOWER_LEG,
    SINEW_BODY_HAND,
    SINEW_BODY_FOOT,
    SINEW_BODY_TOES,
    SINEW_BODY_THUMB,
    SINEW_BODY_INDEX,
    SINEW_BODY_MIDDLE,
    SINEW_BODY_RING,
    SINEW_BODY_LITTLE,
    SINEW_BODY_PARTS,
} sinew_body_part;

typedef struct sinew_bone_hint {
    sinew_side side;
    sinew_body_part part;
    bool is_helper;            /* A twist bone, an IK control, a strand of hair and so on. */
    bool is_tip;               /* It only marks where its parent ends. */
    bool is_control;           /* An animator's handle, or a part of its workings. */
    bool is_anchor;            /* Others hang from it, as from "HairRoot". */
    const char *spring_preset; /* Of a spring chain, if such a bone swings. Else NULL. */
} sinew_bone_hint;

sinew_bone_hint sinew_hint_from_name(const char *name);

#endif
