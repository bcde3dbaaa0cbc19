/* A humanoid for tests, in a T-pose and facing +Z, whose bones are named for their roles. All its
 * rest rotations are the identity.
 *
 *   Root (0, 0, 0), Hips (0, 1, 0), Spine (0, 1.1, 0), Chest (0, 1.3, 0), Neck (0, 1.5, 0),
 *   Head (0, 1.6, 0)
 *   Left and Right, at +x and -x: Shoulder (0.05, 1.45, 0), UpperArm (0.2, 1.45, 0),
 *   LowerArm (0.5, 1.45, 0), Hand (0.75, 1.45, 0); UpperLeg (0.1, 0.95, 0),
 *   LowerLeg (0.1, 0.5, 0), Foot (0.1, 0.1, 0), Toes (0.1, 0, 0.15)
 *   Tail0 (0, 1, -0.1) to Tail4 (0, 1, -0.5), from Hips
 *   Hair0 (0, 1.7, -0.1) to Hair3 (0, 1.4, -0.1), from Head
 *   Ear (0.05, 1.7, 0) and EarTip (0.05, 1.8, 0), from Head
 *   LeftFootProxy and RightFootProxy, at the feet, and Prop (0, 1, 0.3), all from Root */
#ifndef SINEW_TESTS_MANNEQUIN_H
#define SINEW_TESTS_MANNEQUIN_H

#include <sinew/sinew.h>

enum { MANNEQUIN_BONES = 36 };

extern const sinew_rig_def mannequin;

#endif
