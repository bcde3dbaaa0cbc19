/* What the live demo's characters do. Each poses the mannequin's body, and no more. */
#ifndef SINEW_CLI_DEMO_MOVES_H
#define SINEW_CLI_DEMO_MOVES_H

#include "demo/mannequin/mannequin.h"

sinew_frame sinew_demo_dance(double time, sinew_mannequin_pose *pose);
sinew_frame sinew_demo_walk(double time, sinew_mannequin_pose *pose);
sinew_frame sinew_demo_bounce(double time, sinew_mannequin_pose *pose);

#endif
