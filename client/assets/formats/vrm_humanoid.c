/* The humanoid map of a VRM or VRM Animation file. */

#include "formats/vrm.h"

#include <stdio.h>
#include <string.h>

/* VRM 1.0 has an object by role, VRM 0.x a list whose items name theirs. */
static sinew_field human_bones(const sinew_gltf *gltf)
{
    static const char *const places[] = {"extensions.VRMC_vrm.humanoid.humanBones",
                                         "extensions.VRMC_vrm_animation.humanoid.humanBones",
                                         "extensions.VRM.humanoid.humanBones"};
    sinew_field bones = {0};
    for (size_t i = 0; i < SINEW_COUNT(places) && !sinew_given(bones); i++) {
        bones = sinew_member(&gltf->top, places[i]);
    }
    return bones;
}

static sinew_field first_bone(const sinew_field *bones)
{
    return json_is_array(bones->json) ? sinew_first_item(bones) : sinew_first_member(bones);
}

void sinew_vrm_include_humanoid(sinew_gltf *gltf)
{
    sinew_field bones = human_bones(gltf);
    for (sinew_field bone = first_bone(&bones); bone.json; bone = sinew_next(bone)) {
        sinew_gltf_include(gltf, sinew_member(&bone, "node"));
    }
}

/* VRM 0.x calls a thumb's bones proximal, intermediate and distal: each name is one too far out. */
static int find_role(const char *name, bool old_thumbs)
{
    char role[64];
    snprintf(role, sizeof role, "%s", name);
    if (role[0] >= 'a' && role[0] <= 'z') {
        role[0] = (char)(role[0] - 'a' + 'A');
    }
    char *thumb = old_thumbs ? strstr(role, "Thumb") : NULL;
    if (thumb && strcmp(thumb, "ThumbDistal") != 0) {
        snprintf(thumb, sizeof role - (size_t)(thumb - role), "%s",
                 strcmp(thumb, "ThumbIntermediate") == 0 ? "ThumbProximal" : "ThumbMetacarpal");
    }
    return sinew_humanoid_find(role);
}

static bool has_role(const sinew_bone *roles, sinew_bone bone)
{
    for (int role = 0; role < SINEW_HUMANOID_ROLES; role++) {
        if (roles[role] == bone) {
            return true;
        }
    }
    return false;
}

bool sinew_vrm_read_humanoid(const sinew_gltf *gltf, sinew_bone *roles)
{
    memset(roles, SINEW_NO_BONE, SINEW_HUMANOID_ROLES * sizeof *roles);
    sinew_field bones = human_bones(gltf);
    bool old_thumbs =
        json_is_array(bones.json) || json_object_get(bones.json, "leftThumbIntermediate");
    bool any = false;
    for (sinew_field entry = first_bone(&bones); entry.json; entry = sinew_next(entry)) {
        const char *name = entry.key ? entry.key : sinew_as_view(sinew_member(&entry, "bone"));
        sinew_bone bone = sinew_gltf_bone_at(gltf, sinew_member(&entry, "node"));
        if (!name || bone == SINEW_NO_BONE) {
            continue;
        }
        int role = find_role(name, old_thumbs);
        if (role < 0) {
            sinew_field_warn(entry, "\"%.64s\" is no humanoid bone, so it is left out", name);
        } else if (roles[role] != SINEW_NO_BONE || has_role(roles, bone)) {
            sinew_field_warn(entry, "its role or its node is already taken, so it is left out");
        } else {
            roles[role] = bone;
            any = true;
        }
    }
    gltf->model->declares_t_pose = any;
    return any;
}
