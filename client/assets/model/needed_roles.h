/* The roles that the importer and "sinew inspect" miss in a humanoid map. */
#ifndef SINEW_ASSETS_NEEDED_ROLES_H
#define SINEW_ASSETS_NEEDED_ROLES_H

#include <sinew/rig.h>

#include <string.h>

/* Godot's profile requires the shoulders, but neither VRM nor retargeting does. */
static inline bool sinew_role_is_needed(int role)
{
    const sinew_humanoid_role *about = &sinew_humanoid_roles()[role];
    return about->required && !strstr(about->name, "Shoulder");
}

#endif
