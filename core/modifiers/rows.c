#include "modifiers/rows.h"

#include "algebra.h"

const sinew_row sinew_anchor_rows[] = {
    {SINEW_ROW(POINT, sinew_anchor, translation), SINEW_PRESENCE(sinew_anchor, has_translation),
     .unit = "m", .live = true, .meaning = "Its place in the world."},
    {SINEW_ROW(ROTATION, sinew_anchor, rotation), SINEW_PRESENCE(sinew_anchor, has_rotation),
     .live = true, .meaning = "Its rotation in the world."},
    {SINEW_ROW(VECTOR, sinew_anchor, scale), .initial = {1, 1, 1},
     .meaning = "Has no effect, as every length is in the character's metres."},
    {0},
};

sinew_affine sinew_anchor_frame(const sinew_step *step, const sinew_anchor *anchor)
{
    return (sinew_affine){
        sinew_step_vector(step, sinew_quat_rotate(anchor->rotation, sinew_axis(0))),
        sinew_step_vector(step, sinew_quat_rotate(anchor->rotation, sinew_axis(1))),
        sinew_step_vector(step, sinew_quat_rotate(anchor->rotation, sinew_axis(2))),
        sinew_step_point(step, anchor->translation),
    };
}
