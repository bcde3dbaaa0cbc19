/* Something for the mannequin to walk over: a ramp up to a landing, stairs to the top, and stairs
 * down. It lies along the far side of a lap, which goes round a circle about the origin from -X by
 * way of +Z. */
#ifndef SINEW_COURSE_H
#define SINEW_COURSE_H

#include <sinew/level.h>

#define SINEW_LAP_RADIUS 2.1

enum { SINEW_COURSE_TREADS = 15 };

/* The def points into the struct, so it must not move. */
typedef struct sinew_course {
    sinew_mesh_def mesh;
    sinew_vec3 vertices[8 * SINEW_COURSE_TREADS];
    uint32_t triangles[3 * 10 * SINEW_COURSE_TREADS];
} sinew_course;

void sinew_course_make(sinew_course *course);

/* The height of a root on the lap, which glides over the steps. place is from the lap's centre. */
double sinew_course_height(sinew_point place);

#endif
