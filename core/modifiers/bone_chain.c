#include "modifiers/bone_chain.h"

#include "algebra.h"

enum { FROM_PARENT };

sinew_status sinew_chain_check(const sinew_build *build, sinew_bone ancestor, sinew_bone bone,
                               const char *field)
{
    if (sinew_rig_descends(build->rig, bone, ancestor)) {
        return SINEW_OK;
    }
    return sinew_fail(build->error, SINEW_INVALID, field, "\"%s\" does not hang below \"%s\"",
                      sinew_rig_bone_name(build->rig, bone),
                      sinew_rig_bone_name(build->rig, ancestor));
}

sinew_vec3 sinew_chain_extension(const sinew_step *step, sinew_pose *pose,
                                 const sinew_chain_settings *chain, sinew_bone bone)
{
    sinew_vec3 direction =
        chain->end_bone_direction == FROM_PARENT
            ? sinew_vec3_unit(sinew_quat_unrotate(sinew_rig_rest(step->rig)[bone].rotation,
                                                  sinew_chain_translation(step, pose, chain, bone)))
            : sinew_direction(chain->end_bone_direction - 1);
    float metres = sinew_vec3_length(sinew_affine_vector(sinew_pose_global(pose, bone), direction));
    return sinew_vec3_scale(direction, metres > 1e-12f ? chain->end_bone_length / metres : 0);
}
