#include "demo/demo_moves.h"

#include "demo/mannequin/course.h"

#include <sinew/math.h>

#include <math.h>

enum { X, Y, Z };

static sinew_quat turn(int axis, float radians)
{
    return sinew_quat_about(sinew_axis(axis), radians);
}

/* In doubles first, so that it is as smooth hours in as at the start. */
static float phase_of(double time, double period)
{
    return 2 * SINEW_PI * (float)(time / period - floor(time / period));
}

static sinew_frame stand(double time, sinew_point place, float heading, sinew_mannequin_pose *pose)
{
    for (int i = 0; i < SINEW_MANNEQUIN_HAIR; i++) {
        pose->bones[i] = sinew_mannequin_rig.bones[i].rest;
    }
    return (sinew_frame){
        .size = sizeof(sinew_frame),
        .time = time,
        .root_parts = SINEW_PART_TRANSLATION | SINEW_PART_ROTATION,
        .root = {place, turn(Y, heading), {1, 1, 1}},
        .transforms = {pose->bones, SINEW_MANNEQUIN_HAIR},
    };
}

/* Bends the knees and shifts the hips sideways, and leaves the feet where they are. */
static void settle(sinew_transform *bones, float bend, float lean)
{
    const sinew_transform *left = &bones[SINEW_MANNEQUIN_LEFT_LEG];
    float leg = -left[1].translation.y - left[2].translation.y, reach = leg * sinew_cos(bend);
    bones[SINEW_MANNEQUIN_HIPS].translation.x += reach * sinew_sin(lean);
    bones[SINEW_MANNEQUIN_HIPS].translation.y -= leg - reach * sinew_cos(lean);
    for (int first = SINEW_MANNEQUIN_LEFT_LEG; first < SINEW_MANNEQUIN_HAIR; first += 4) {
        float roll = (first == SINEW_MANNEQUIN_LEFT_LEG ? 0.05f : -0.05f) - lean;
        bones[first].rotation = sinew_quat_mul(turn(Z, roll), turn(X, -bend));
        bones[first + 1].rotation = turn(X, 2 * bend);
        bones[first + 2].rotation = sinew_quat_mul(turn(X, -bend), turn(Z, -roll));
    }
}

/* out is 1 on the left and -1 on the right. */
static void raise_arm(sinew_transform arm[4], float out, float shoulder, float elbow)
{
    arm[1].rotation = sinew_quat_mul(turn(Y, -0.25f * out), turn(Z, shoulder * out));
    arm[2].rotation = sinew_quat_mul(turn(Z, elbow * out), turn(Y, -0.35f * out));
    arm[3].rotation = turn(Z, 0.5f * elbow * out);
}

/* Sways for four beats, then twirls on her toes for two. */
sinew_frame sinew_demo_dance(double time, sinew_mannequin_pose *pose)
{
    const double beat = 0.8;
    float through = sinew_max(3 * phase_of(time, 6 * beat) / (2 * SINEW_PI) - 2, 0);
    float twirl = 0.5f - 0.5f * sinew_cos(2 * SINEW_PI * through);
    float heading = 2 * SINEW_PI * through - sinew_sin(2 * SINEW_PI * through);
    float sway = (1 - twirl) * sinew_sin(phase_of(time, 2 * beat));
    float dip = 0.5f + 0.5f * sinew_cos(phase_of(time, beat));

    sinew_frame frame = stand(time, (sinew_point){-0.7, 0, 0.1}, 0.2f + heading, pose);
    sinew_transform *bones = pose->bones;
    settle(bones, (1 - twirl) * (0.1f + 0.22f * dip), 0.13f * sway);
    bones[SINEW_MANNEQUIN_SPINE].rotation = turn(Z, 0.14f * sway);
    bones[SINEW_MANNEQUIN_CHEST].rotation = turn(Y, 0.3f * sway);
    bones[SINEW_MANNEQUIN_HEAD].rotation = turn(Z, -0.16f * sway);
    float lift = 1.1f * twirl - 0.5f, curl = 0.4f + 0.6f * twirl;
    raise_arm(&bones[SINEW_MANNEQUIN_LEFT_ARM], 1, lift + 0.55f * sway, curl + 0.4f * sway);
    raise_arm(&bones[SINEW_MANNEQUIN_RIGHT_ARM], -1, lift - 0.55f * sway, curl - 0.4f * sway);
    return frame;
}

/* Only the root: its stack makes the pose. */
sinew_frame sinew_demo_walk(double time, sinew_mannequin_pose *pose)
{
    sinew_frame frame = sinew_mannequin_walk(time, 0, pose);
    frame.root.translation.y = sinew_course_height(frame.root.translation);
    frame.transforms = (sinew_channel){0};
    return frame;
}

/* Bobs on the spot, and leaves its head and its left arm to the stack. */
sinew_frame sinew_demo_bounce(double time, sinew_mannequin_pose *pose)
{
    float sway = sinew_sin(phase_of(time, 1.6)), dip = sinew_cos(phase_of(time, 0.8));
    sinew_frame frame = stand(time, (sinew_point){0.75, 0, -0.1}, -0.2f, pose);
    sinew_transform *bones = pose->bones;
    settle(bones, 0.27f + 0.15f * dip, -0.07f * sway);
    bones[SINEW_MANNEQUIN_SPINE].rotation = turn(Z, -0.08f * sway);
    raise_arm(&bones[SINEW_MANNEQUIN_LEFT_ARM], 1, -1.25f, -0.1f);
    raise_arm(&bones[SINEW_MANNEQUIN_RIGHT_ARM], -1, -1.25f + 0.08f * dip, -0.1f);
    return frame;
}
