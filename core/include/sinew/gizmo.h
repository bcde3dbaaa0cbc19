/* Shapes that show what a modifier is doing, for an editor to draw. */
#ifndef SINEW_GIZMO_H
#define SINEW_GIZMO_H

#include "base.h"

SINEW_BEGIN_DECLARATIONS

typedef enum sinew_gizmo_shape {
    SINEW_GIZMO_POINT = 0,   /* At from. */
    SINEW_GIZMO_LINE = 1,    /* From from to to. */
    SINEW_GIZMO_SPHERE = 2,  /* Of radius about from. */
    SINEW_GIZMO_CAPSULE = 3, /* Of radius about that line. */
    SINEW_GIZMO_PLANE = 4,   /* Through from, facing to. */
    SINEW_GIZMO_CONE = 5,    /* With its tip at from, opening by angle all round that line. */
} sinew_gizmo_shape;

/* In the world. Valid during the visit. The library may add members at the end. */
typedef struct sinew_gizmo {
    sinew_gizmo_shape shape;
    /* What it shows: "chain", "collider", "link", "limit", "target", "pole", "handle", "hitbox",
     * "body", "contact". */
    const char *role;
    const char *path; /* The setting that dragging it changes; empty for none. */
    sinew_point from, to;
    float radius;
    float angle; /* Degrees from the line. */
} sinew_gizmo;

typedef void sinew_gizmo_visitor(void *context, const sinew_gizmo *gizmo);

SINEW_END_DECLARATIONS

#endif
