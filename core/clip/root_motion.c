#include "clip/root_motion.h"

#include "math/algebra.h"
#include "rig/rig.h"

/* Metres. A performer who starts farther than this from the origin is moved onto it. */
#define FARTHEST_START 0.5f

static bool moves(const sinew_rig *rig, const sinew_transform *poses, size_t pose_count,
                  sinew_bone bone)
{
    const sinew_transform *first = &poses[bone];
    sinew_bone parent = rig->links[bone].parent;
    sinew_affine above =
        parent == SINEW_NO_BONE ? sinew_affine_identity() : rig->rest_in_skeleton[parent];
    for (size_t i = 1; i < pose_count; i++) {
        const sinew_transform *now = &poses[i * rig->count + (size_t)bone];
        sinew_vec3 way =
            sinew_affine_vector(&above, sinew_vec3_sub(now->translation, first->translation));
        if (sinew_vec3_length(way) > 1e-3f ||
            fabsf(sinew_quat_dot(now->rotation, first->rotation)) < 0.99999f) {
            return true;
        }
    }
    return false;
}

/* The highest bone that moves, among the hips and those above them; without hips, among all. */
static sinew_bone find_carrier(const sinew_rig *rig, const sinew_transform *poses,
                               size_t pose_count)
{
    sinew_bone hips = sinew_rig_role_bone(rig, sinew_humanoid_find("Hips"));
    for (size_t rank = 0; rank < rig->count; rank++) {
        sinew_bone bone = rig->order[rank];
        if ((hips == SINEW_NO_BONE || sinew_rig_descends(rig, hips, bone)) &&
            moves(rig, poses, pose_count, bone)) {
            return bone;
        }
    }
    return SINEW_NO_BONE;
}

/* A body that is upside down has no heading, so the turn follows its twist only while upright. */
static float follow_turn(float turn, sinew_quat since_start)
{
    float upright = since_start.w * since_start.w + since_start.y * since_start.y;
    float twist = sinew_quat_twist(since_start, sinew_axis(1));
    return turn + sinew_wrap_angle(twist - turn) * sinew_clamp(4 * upright - 1, 0, 1);
}

void sinew_root_motion_extract(const sinew_rig *rig, sinew_transform *poses, size_t pose_count,
                               sinew_affine *skeleton, sinew_root_key *keys)
{
    sinew_bone bone = find_carrier(rig, poses, pose_count);
    if (bone == SINEW_NO_BONE) {
        return;
    }
    sinew_bone parent = rig->links[bone].parent;
    sinew_rig_to_skeleton(rig, poses, skeleton);
    sinew_quat facing = sinew_affine_rotation(&skeleton[bone]);
    sinew_vec3 start = skeleton[bone].origin, rest = rig->rest_in_skeleton[bone].origin;
    sinew_vec3 away = sinew_vec3_flatten(sinew_vec3_sub(start, rest), sinew_axis(1));
    sinew_vec3 held = sinew_vec3_length(away) > FARTHEST_START ? rest : start;
    float turn = 0;
    for (size_t i = 0; i < pose_count; i++) {
        sinew_transform *pose = &poses[i * rig->count];
        sinew_rig_to_skeleton(rig, pose, skeleton);
        sinew_affine now = skeleton[bone], to_parent = sinew_affine_identity();
        turn = follow_turn(turn,
                           sinew_quat_mul(sinew_affine_rotation(&now), sinew_quat_inverse(facing)));
        sinew_quat heading = sinew_quat_about(sinew_axis(1), turn);
        sinew_vec3 place = sinew_vec3_sub(sinew_vec3_add(sinew_vec3_sub(now.origin, start), held),
                                          sinew_quat_rotate(heading, held));
        keys[i] = (sinew_root_key){place.x, place.z, turn};

        sinew_affine back = sinew_affine_from(
            &(sinew_transform){.rotation = sinew_quat_inverse(heading), .scale = {1, 1, 1}});
        sinew_affine in_place = sinew_affine_mul(&back, &now);
        in_place.origin = (sinew_vec3){held.x, now.origin.y, held.z};
        if (parent == SINEW_NO_BONE || sinew_affine_invert(&skeleton[parent], &to_parent)) {
            sinew_affine local = sinew_affine_mul(&to_parent, &in_place);
            pose[bone] = sinew_affine_split(&local);
        }
    }
}
