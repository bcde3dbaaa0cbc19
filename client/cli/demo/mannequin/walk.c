/* Each foot is carried back under the body as fast as the body goes forward, then swung through the
 * air; the legs are bent to reach it by the law of cosines. */

#include "demo/mannequin/mannequin.h"

#include <sinew/math.h>

#include <math.h>

#define CYCLE_SECONDS 1.0
#define CYCLES_PER_LAP 12
#define SPEED 1.1f
#define STANCE_SHARE 0.55f /* Of a cycle, that a foot is on the floor. */
#define STANCE_LENGTH (SPEED * (float)CYCLE_SECONDS * STANCE_SHARE)
#define LAP_RADIUS (SPEED * (float)CYCLE_SECONDS * CYCLES_PER_LAP / (2 * SINEW_PI))

enum { X, Y, Z };

static sinew_quat turn(int axis, float radians)
{
    return sinew_quat_about(sinew_axis(axis), radians);
}

/* From 0 to 1. Exact, so that hours into the walk it is as smooth as at the start. */
static float share_of(double time, double period)
{
    return (float)(time / period - floor(time / period));
}

/* Where the ankle is, from where it rests. */
static sinew_vec3 ankle_at(float phase)
{
    if (phase < STANCE_SHARE) {
        return (sinew_vec3){0, 0, STANCE_LENGTH * (0.5f - phase / STANCE_SHARE)};
    }
    float swing = SINEW_PI * (phase - STANCE_SHARE) / (1 - STANCE_SHARE);
    return (sinew_vec3){0, 0.1f * sinew_sin(swing), -0.5f * STANCE_LENGTH * sinew_cos(swing)};
}

/* leg starts at rest. crouch is how far the hips have sunk. */
static void pose_leg(sinew_transform leg[4], float phase, float crouch)
{
    float thigh = -leg[1].translation.y, shin = -leg[2].translation.y;
    sinew_vec3 goal = ankle_at(phase);
    goal.y += crouch - thigh - shin;
    float reach = sinew_vec3_length(goal);
    float at_hip = sinew_acos((thigh * thigh + reach * reach - shin * shin) / (2 * thigh * reach));
    float knee = sinew_acos((reach * reach - thigh * thigh - shin * shin) / (2 * thigh * shin));
    float forward = sinew_atan2(goal.z, -goal.y) + at_hip;
    leg[0].rotation = turn(X, -forward);
    leg[1].rotation = turn(X, knee);
    leg[2].rotation = turn(X, forward - knee);
}

/* out is 1 on the left and -1 on the right; swing is 1 with the hand furthest forward. */
static void pose_arm(sinew_transform arm[4], float out, float swing)
{
    arm[1].rotation = sinew_quat_mul(turn(X, -0.4f * swing), turn(Z, -1.35f * out));
    arm[2].rotation = turn(Y, -out * (0.45f + 0.2f * swing));
}

static void pose_body(sinew_transform *bones, double time)
{
    for (int i = 0; i < SINEW_MANNEQUIN_HAIR; i++) {
        bones[i] = sinew_mannequin_rig.bones[i].rest;
    }
    float phase = share_of(time, CYCLE_SECONDS);
    float left_lead = sinew_cos(2 * SINEW_PI * phase);
    float crouch = 0.012f + 0.052f * left_lead * left_lead;

    bones[SINEW_MANNEQUIN_HIPS].translation.y -= crouch;
    bones[SINEW_MANNEQUIN_SPINE].rotation = turn(X, 0.06f);
    bones[SINEW_MANNEQUIN_CHEST].rotation = turn(Y, 0.14f * left_lead);
    pose_arm(&bones[SINEW_MANNEQUIN_LEFT_ARM], 1, -left_lead);
    pose_arm(&bones[SINEW_MANNEQUIN_RIGHT_ARM], -1, left_lead);
    pose_leg(&bones[SINEW_MANNEQUIN_LEFT_LEG], phase, crouch);
    pose_leg(&bones[SINEW_MANNEQUIN_RIGHT_LEG], share_of(time + CYCLE_SECONDS / 2, CYCLE_SECONDS),
             crouch);
}

sinew_frame sinew_mannequin_walk(double time, double head_start, sinew_mannequin_pose *pose)
{
    pose_body(pose->bones, time + head_start);
    float lap = share_of(time + head_start, CYCLE_SECONDS * CYCLES_PER_LAP);
    sinew_quat heading = turn(Y, 2 * SINEW_PI * lap);
    sinew_vec3 place = sinew_quat_rotate(heading, (sinew_vec3){-LAP_RADIUS, 0, 0});
    return (sinew_frame){
        .size = sizeof(sinew_frame),
        .time = time,
        .root_parts = SINEW_PART_TRANSLATION | SINEW_PART_ROTATION,
        .root = {{(double)place.x, 0, (double)place.z}, heading, {1, 1, 1}},
        .transforms = {pose->bones, SINEW_MANNEQUIN_HAIR},
    };
}
