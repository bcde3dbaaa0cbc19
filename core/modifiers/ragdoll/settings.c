#include "modifiers/ragdoll/settings.h"

static const sinew_row limb_rows[] = {
    {SINEW_ROW(BONE, ragdoll_limb_settings, bone), .required = true,
     .meaning = "The limb is this bone and all below it."},
    {SINEW_ROW(NUMBER, ragdoll_limb_settings, strength), .initial = {1}, .max = 1, .live = true,
     .meaning = "Multiplies the ragdoll's strength in that limb."},
    {0},
};

static const sinew_row body_rows[] = {
    {SINEW_ROW(BONE, ragdoll_body_settings, bone), .required = true,
     .meaning = "The body is jointed here to the nearest body above it."},
    {SINEW_ROW(VECTOR, ragdoll_body_settings, from), .unit = "m", .min = -1000, .max = 1000,
     .meaning = "One end of its capsule, along the bone's axes, as for a hitbox."},
    {SINEW_ROW(VECTOR, ragdoll_body_settings, to), SINEW_PRESENCE(ragdoll_body_settings, has_to),
     .unit = "m", .min = -1000, .max = 1000,
     .meaning = "The other end. If not given, the farthest bone that the body moves."},
    {SINEW_ROW(NUMBER, ragdoll_body_settings, radius),
     SINEW_PRESENCE(ragdoll_body_settings, has_radius), .unit = "m", .min = 0.0001, .max = 1000,
     .meaning = "If not given, a fifth of the capsule's length."},
    {SINEW_ROW(NUMBER, ragdoll_body_settings, mass),
     SINEW_PRESENCE(ragdoll_body_settings, has_mass), .unit = "kg", .min = 0.000001, .max = 1000000,
     .meaning = "If not given, that of as much water. Only the ratios matter, and no body counts "
                "for less than a thousandth of the whole."},
    {SINEW_ROW(NUMBER, ragdoll_body_settings, swing), .unit = "degrees", .initial = {45},
     .max = 150, .meaning = "How far the capsule may swing from its rest, to any side."},
    {SINEW_ROW(NUMBER, ragdoll_body_settings, twist), .unit = "degrees", .initial = {20},
     .max = 150, .meaning = "How far it may twist either way."},
    {SINEW_ROW(DIRECTION, ragdoll_body_settings, hinge),
     SINEW_PRESENCE(ragdoll_body_settings, has_hinge),
     .meaning = "If given, it turns only about this, along the bone's axes."},
    {SINEW_ROW(NUMBER, ragdoll_body_settings, min_angle), .unit = "degrees", .min = -160, .max = 0,
     .meaning = "How far a hinge may turn back from its rest."},
    {SINEW_ROW(NUMBER, ragdoll_body_settings, max_angle), .unit = "degrees", .initial = {120},
     .max = 160, .meaning = "How far a hinge may turn on from its rest."},
    {SINEW_ROW(BOOL, ragdoll_body_settings, foot),
     .meaning = "At full strength it stays planted while it is near its height at rest."},
    {0},
};

const sinew_row sinew_ragdoll_rows[] = {
    {SINEW_ROW(NUMBER, ragdoll_settings, strength), .initial = {1}, .max = 1, .live = true,
     .meaning = "At 1 the body is its input, but for the blows that it takes. At 0 it is limp, "
                "and ignores the root. It drops at once, and takes at least 0.4 s to rise."},
    {SINEW_LIST_ROW(ragdoll_settings, limbs, limb_rows), .max = RAGDOLL_MAX_BODIES,
     .meaning = "Limbs that can be weaker than the rest."},
    {SINEW_ROW(NUMBER, ragdoll_settings, recovery_speed), .unit = "1/s", .initial = {5}, .min = 1,
     .max = 30, .live = true,
     .meaning = "At full strength, a reaction peaks about one over this after the hit."},
    {SINEW_ROW(NUMBER, ragdoll_settings, friction), .initial = {0.7}, .max = 10, .live = true,
     .meaning = "Against the level. A limp body slides down a slope whose tangent is more."},
    {SINEW_ROW(VECTOR, ragdoll_settings, gravity), .unit = "m/s^2", .initial = {0, -9.81, 0},
     .min = -1000, .max = 1000, .live = true, .meaning = "In the world's axes and metres."},
    {SINEW_ROW(INTEGER, ragdoll_settings, level_mask), .initial = {1}, .max = INT32_MAX,
     .live = true,
     .meaning = "The layers of the level that it meets. If no piece is on them, it lands on a "
                "flat floor where its root stood."},
    {SINEW_ROW(NUMBER, ragdoll_settings, max_fall), .unit = "m", .initial = {100}, .max = 10000,
     .live = true,
     .meaning = "This far below where its root stood, a limp body stops, and is lost."},
    {SINEW_LIST_ROW(ragdoll_settings, bodies, body_rows), .max = RAGDOLL_MAX_BODIES,
     .meaning = "For a rig that is no humanoid. One body must be above all the others."},
    {0},
};
