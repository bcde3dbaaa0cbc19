/* The built-in character: a humanoid with hair, a tail and clips. It needs only libsinew. */
#ifndef SINEW_MANNEQUIN_H
#define SINEW_MANNEQUIN_H

#include <sinew/command.h>

/* Its bones, in the rig's order. It rests in a T-pose without rotations, facing +Z. */
typedef enum sinew_mannequin_bone {
    SINEW_MANNEQUIN_HIPS,
    SINEW_MANNEQUIN_SPINE,
    SINEW_MANNEQUIN_CHEST,
    SINEW_MANNEQUIN_NECK,
    SINEW_MANNEQUIN_HEAD,
    /* Four bones each: shoulder to hand, and thigh to toes. */
    SINEW_MANNEQUIN_LEFT_ARM,
    SINEW_MANNEQUIN_RIGHT_ARM = SINEW_MANNEQUIN_LEFT_ARM + 4,
    SINEW_MANNEQUIN_LEFT_LEG = SINEW_MANNEQUIN_RIGHT_ARM + 4,
    SINEW_MANNEQUIN_RIGHT_LEG = SINEW_MANNEQUIN_LEFT_LEG + 4,
    /* Five bones each, which only the springs move. */
    SINEW_MANNEQUIN_HAIR = SINEW_MANNEQUIN_RIGHT_LEG + 4,
    SINEW_MANNEQUIN_TAIL = SINEW_MANNEQUIN_HAIR + 5,
    SINEW_MANNEQUIN_BONES = SINEW_MANNEQUIN_TAIL + 5,
} sinew_mannequin_bone;

/* Both are named "mannequin". The variable "gaze" is the world point that it looks at. */
extern const sinew_rig_def sinew_mannequin_rig;
extern const sinew_profile_def sinew_mannequin_profile;

enum { SINEW_MANNEQUIN_CLIPS = 17 };

/* Those of sinew_mannequin_body; and for additive layers "aim_level", "aim_up" and "aim_down", at
 * 60 degrees, and "reload". The puts point into the struct, so it must not move. */
typedef struct sinew_mannequin_clips {
    sinew_command puts[SINEW_MANNEQUIN_CLIPS];
    sinew_clip_def defs[SINEW_MANNEQUIN_CLIPS];
    sinew_clip_data *data[SINEW_MANNEQUIN_CLIPS];
} sinew_mannequin_clips;

/* Free them even after a failure. */
sinew_status sinew_mannequin_clips_make(sinew_mannequin_clips *clips, sinew_error *error);
void sinew_mannequin_clips_free(sinew_mannequin_clips *clips);

/* An animate modifier named "body", with the motions "move", "crouch", "roll", "death",
 * "rise_from_back" and "rise_from_front". */
extern const sinew_modifier_def sinew_mannequin_body;

/* What a frame of the walk points to. */
typedef struct sinew_mannequin_pose {
    sinew_transform bones[SINEW_MANNEQUIN_HAIR];
} sinew_mannequin_pose;

/* Walks round a circle about the origin. The frame is good as long as pose; set its character.
 * head_start, in seconds, spreads several walkers out. */
sinew_frame sinew_mannequin_walk(double time, double head_start, sinew_mannequin_pose *pose);

#endif
