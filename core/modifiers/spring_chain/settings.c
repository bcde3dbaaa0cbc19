#include "modifiers/spring_chain/settings.h"

#include "math/algebra.h"

enum { MAX_CHAINS = 1024 };

static const sinew_row limit_rows[] = {
    {SINEW_ROW(CHOICE, spring_limit, shape), .choices = "none cone hinge spherical",
     .meaning = "As in VRMC_springBone_limit. Its +y is where the joint is pulled toward; a hinge "
                "turns about its x."},
    {SINEW_ROW(NUMBER, spring_limit, angle), .unit = "degrees", .initial = {45}, .max = 180,
     .live = true, .meaning = "For a cone or a hinge: the most that the joint swings either way."},
    {SINEW_ROW(NUMBER, spring_limit, pitch), .unit = "degrees", .initial = {45}, .max = 180,
     .live = true, .meaning = "For spherical: the most about x."},
    {SINEW_ROW(NUMBER, spring_limit, yaw), .unit = "degrees", .initial = {45}, .max = 90,
     .live = true, .meaning = "For spherical: the most toward x."},
    {SINEW_ROW(ROTATION, spring_limit, rotation), .live = true,
     .meaning = "Turns the limit within its own axes."},
    {0},
};

/* clang-format off */
#define JOINT_ROWS(initial_radius, initial_drag)                                                   \
    {SINEW_ROW(NUMBER, spring_joint, radius), .unit = "m", .initial = {initial_radius},            \
     .max = 1000, .live = true, .meaning = "Of the ball at a joint's tail that meets colliders."}, \
    {SINEW_ROW(NUMBER, spring_joint, stiffness), .unit = "m/s", .initial = {1}, .max = 1e4,        \
     .live = true, .meaning = "The pull back to the pose. Short bones act stiffer."},              \
    {SINEW_ROW(NUMBER, spring_joint, drag), .initial = {initial_drag}, .max = 1, .live = true,     \
     .meaning = "The share of its speed that a tail loses in a sixtieth of a second."},            \
    {SINEW_ROW(NUMBER, spring_joint, gravity), .unit = "m/s", .min = -1e4, .max = 1e4,             \
     .live = true, .meaning = "The pull along gravity_direction, on the scale of stiffness."},     \
    {SINEW_ROW(DIRECTION, spring_joint, gravity_direction), .initial = {0, -1, 0}, .live = true,   \
     .meaning = "Along the world's axes."},                                                        \
    {SINEW_ROW(CHOICE, spring_joint, rotation_axis), .choices = "all " SINEW_AXIS_NAMES " custom", \
     .meaning = "Lets a joint turn about one of its own axes only."},                              \
    {SINEW_ROW(DIRECTION, spring_joint, rotation_axis_vector), .initial = {1, 0, 0},               \
     .meaning = "For rotation_axis custom."},                                                      \
    {SINEW_ROW(GROUP, spring_joint, limit), .rows = limit_rows,                                    \
     .meaning = "Holds a joint within some angles."}

#define CURVE_ROW(member, of)                                                                      \
    {SINEW_ROW(CURVE, spring_chain, member), .min = -1000, .max = 1000,                            \
     .meaning = "Multiplies " of ", from root_bone (0) to end_bone (1)."}

#define PRESET(stiffness, drag, gravity)                                                           \
    {(const sinew_setting[]){{"stiffness", SINEW_NUMBER(stiffness)}, {"drag", SINEW_NUMBER(drag)}, \
                             {"gravity", SINEW_NUMBER(gravity)}, {0}}}
/* clang-format on */

static const sinew_row joint_rows[] = {JOINT_ROWS(0.1, 0), {0}};

static const sinew_row name_rows[] = {{SINEW_ITEM_ROW(NAME), .meaning = "A collider's name."}, {0}};

static const sinew_row_preset presets[] = {
    {NULL},
    PRESET(0.4, 0.2, 1),
    PRESET(0.2, 0.1, 1),
    PRESET(2.4, 0.1, 0),
    PRESET(1.8, 0.3, 0.25),
    PRESET(0.8, 0.125, 0.5),
};

static const sinew_row chain_rows[] = {
    {SINEW_ROW(BONE, spring_chain, root_bone), .required = true, .meaning = "The first joint."},
    {SINEW_ROW(BONE, spring_chain, end_bone), .required = true,
     .meaning =
         "The root or a bone below it. Unless it is extended, it is only the last joint's tail."},
    {SINEW_ROW(CHOICE, spring_chain, preset), .choices = "none hair cape antenna ears tail",
     .presets = presets,
     .meaning = "Other defaults for stiffness, drag and gravity: 0.4, 0.2 and 1 for hair; 0.2, 0.1 "
                "and 1 for cape; 2.4, 0.1 and 0 for antenna; 1.8, 0.3 and 0.25 for ears; 0.8, "
                "0.125 and 0.5 for tail."},
    JOINT_ROWS(0.02, 0.4),
    CURVE_ROW(radius_curve, "radius"),
    CURVE_ROW(stiffness_curve, "stiffness"),
    CURVE_ROW(drag_curve, "drag"),
    CURVE_ROW(gravity_curve, "gravity"),
    {SINEW_ROW(NUMBER, spring_chain, wind), .initial = {1}, .max = 1000, .live = true,
     .meaning = "Multiplies the world's wind."},
    {SINEW_ROW(CHOICE, spring_chain, stiffness_toward), .choices = "pose rest",
     .meaning =
         "pose swings on top of the animation, as Godot does; rest replaces it, as VRM does."},
    {SINEW_ROW(BOOL, spring_chain, extend_end_bone),
     .meaning = "Gives end_bone a tail, so that it swings too."},
    {SINEW_ROW(CHOICE, spring_chain, end_bone_direction),
     .choices = "from_parent " SINEW_DIRECTION_NAMES " custom",
     .meaning = "The way to that tail, along the bone's own axes."},
    {SINEW_ROW(DIRECTION, spring_chain, end_bone_vector), .initial = {0, 1, 0},
     .meaning = "For end_bone_direction custom."},
    {SINEW_ROW(NUMBER, spring_chain, end_bone_length), .unit = "m", .max = 1000,
     .meaning = "How far that tail is."},
    {SINEW_ROW(CHOICE, spring_chain, center_from), .choices = "world_origin node bone",
     .meaning = "Motion that the chain shares with its centre does not swing it. With that node or "
                "bone missing, the centre is the root."},
    {SINEW_ROW(GROUP, spring_chain, center_node), .rows = sinew_anchor_rows,
     .meaning = "For center_from node. Bind it to ride a moving platform."},
    {SINEW_ROW(BONE, spring_chain, center_bone), .meaning = "For center_from bone."},
    {SINEW_ROW(BOOL, spring_chain, individual_config),
     .meaning = "Takes each joint's settings from joints, without curves."},
    {SINEW_LIST_ROW(spring_chain, joints, joint_rows),
     .meaning = "One for each bone that swings, from the root."},
    {SINEW_LIST_ROW(spring_chain, colliders, name_rows),
     SINEW_PRESENCE(spring_chain, has_colliders), .max = SINEW_MAX_COLLIDERS,
     .meaning = "Those that it meets, in order. All, if not given."},
    {SINEW_LIST_ROW(spring_chain, exclude_colliders, name_rows), .max = SINEW_MAX_COLLIDERS,
     .meaning = "Those that it passes through."},
    {SINEW_ROW(BOOL, spring_chain, collide_along_bones),
     .meaning = "Keeps each bone's whole length out of spheres and capsules, not only its tail."},
    {0},
};

/* clang-format off */
#define SOLID_ROWS                                                                                 \
    {SINEW_ROW(NUMBER, spring_solid, radius), .unit = "m", .initial = {0.1}, .max = 1e4,           \
     .live = true, .meaning = "Its radius."},                                                      \
    {SINEW_ROW(BOOL, spring_solid, inside), .live = true, .meaning = "Keeps tails in, not out."}
/* clang-format on */

static const sinew_row sphere_rows[] = {SOLID_ROWS, {0}};

static const sinew_row capsule_rows[] = {
    SOLID_ROWS,
    {SINEW_ROW(NUMBER, spring_solid, height), .unit = "m", .initial = {0.5}, .max = 2e4,
     .live = true, .meaning = "From tip to tip. Up to twice the radius, it is a sphere."},
    {0},
};

static const sinew_row collider_rows[] = {
    {SINEW_ROW(NAME, spring_collider, name), .meaning = "What chains call it."},
    {SINEW_ROW(BOOL, spring_collider, enabled), .initial = {1}, .live = true,
     .meaning = "Whether it is there."},
    {SINEW_ROW(BONE, spring_collider, bone),
     .meaning = "The bone that it rides on. Without one it stands in the world, where tracked "
                "variables can make it follow another character."},
    {SINEW_ROW(POINT, spring_collider, position_offset), .unit = "m", .live = true,
     .meaning = "Its centre, along the bone's unscaled axes or in the world."},
    {SINEW_ROW(ROTATION, spring_collider, rotation_offset), .live = true,
     .meaning = "Its rotation, likewise."},
    {SINEW_ROW(GROUP, spring_collider, sphere), SINEW_PRESENCE(spring_collider, is_sphere),
     .rows = sphere_rows, .meaning = "Makes it a sphere. Give one of the three shapes."},
    {SINEW_ROW(GROUP, spring_collider, capsule), SINEW_PRESENCE(spring_collider, is_capsule),
     .rows = capsule_rows, .meaning = "Makes it a capsule along its y."},
    {SINEW_ROW(GROUP, spring_collider, plane), SINEW_PRESENCE(spring_collider, is_plane),
     .meaning = "Makes it an endless plane that faces its +y."},
    {0},
};

static const sinew_row root_rows[] = {{SINEW_ITEM_ROW(BONE), .meaning = "A chain's root_bone."},
                                      {0}};

static const sinew_row ring_rows[] = {
    {SINEW_LIST_ROW(spring_ring, chains, root_rows), .required = true, .min = 2, .max = MAX_CHAINS,
     .meaning = "Neighbouring chains, in order. A chain can be in one such list."},
    {SINEW_ROW(BOOL, spring_ring, closed),
     .meaning = "Links the last to the first, as in a skirt."},
    {SINEW_ROW(NUMBER, spring_ring, stretch), .initial = {0.5}, .max = 100, .live = true,
     .meaning =
         "How much longer than at rest a link grows before it pulls, as a share of that length."},
    {0},
};

const sinew_row sinew_spring_rows[] = {
    {SINEW_LIST_ROW(spring_settings, chains, chain_rows), .max = MAX_CHAINS,
     .meaning = "They run in order, so list a chain before those that hang from it."},
    {SINEW_LIST_ROW(spring_settings, colliders, collider_rows), .max = SINEW_MAX_COLLIDERS,
     .meaning = "Each is placed before any chain moves, and swept from its last place, so that a "
                "fast one does not skip past a chain."},
    {SINEW_LIST_ROW(spring_settings, links, ring_rows), .max = MAX_CHAINS,
     .meaning = "Threads between the tails of neighbouring chains, which spheres and capsules "
                "cannot pass through."},
    {SINEW_ROW(VECTOR, spring_settings, external_force), .unit = "m/s", .min = -1e4, .max = 1e4,
     .live = true,
     .meaning = "A pull on every tail, along the world's axes and on the scale of stiffness."},
    {SINEW_ROW(BOOL, spring_settings, mutable_bone_axes), .initial = {1},
     .meaning = "Takes each tail from its child's animated translation, not its rest."},
    {SINEW_ROW(NUMBER, spring_settings, max_root_speed),
     SINEW_PRESENCE(spring_settings, has_max_root_speed), .unit = "m/s", .max = 1e4, .live = true,
     .meaning = "Chains feel the root move no faster than this."},
    {SINEW_ROW(NUMBER, spring_settings, warm_up), .unit = "s", .max = 5, .live = true,
     .meaning = "On starting, simulates this long at once, so that hair is already hanging."},
    {SINEW_ROW(INTEGER, spring_settings, level_mask), .min = INT32_MIN, .max = INT32_MAX,
     .meaning = "The layers of the level that chains lie on, along their whole length; -1 is all."},
    {0},
};
