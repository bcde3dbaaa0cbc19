#include "demo/mannequin/course.h"

#include <sinew/math.h>

#define TREAD 0.3f /* Metres, along the lap. */
#define HALF_WIDTH 0.45f
#define TREAD_ANGLE (TREAD / (float)SINEW_LAP_RADIUS)

/* Each tread's height where it begins and where it ends. */
/* clang-format off */
static const float heights[SINEW_COURSE_TREADS][2] = {
    {0, 0.075f}, {0.075f, 0.15f}, {0.15f, 0.225f}, {0.225f, 0.3f},
    {0.3f, 0.3f}, {0.3f, 0.3f}, {0.45f, 0.45f}, {0.6f, 0.6f},
    {0.75f, 0.75f}, {0.75f, 0.75f}, {0.75f, 0.75f},
    {0.6f, 0.6f}, {0.45f, 0.45f}, {0.3f, 0.3f}, {0.15f, 0.15f},
};
/* clang-format on */

void sinew_course_make(sinew_course *course)
{
    /* A corner's bits say that it is at the tread's end, on the outside, and on top. */
    static const uint32_t faces[5][4] = {
        {4, 6, 7, 5}, {0, 2, 6, 4}, {1, 5, 7, 3}, {0, 4, 5, 1}, {2, 3, 7, 6}};
    uint32_t *index = course->triangles;
    for (uint32_t tread = 0; tread < SINEW_COURSE_TREADS; tread++) {
        for (uint32_t corner = 0; corner < 8; corner++) {
            float angle =
                TREAD_ANGLE * (0.5f * SINEW_COURSE_TREADS - (float)(tread + (corner & 1)));
            float radius = (float)SINEW_LAP_RADIUS + (corner & 2 ? HALF_WIDTH : -HALF_WIDTH);
            course->vertices[8 * tread + corner] =
                (sinew_vec3){radius * sinew_sin(angle), corner & 4 ? heights[tread][corner & 1] : 0,
                             -radius * sinew_cos(angle)};
        }
        for (size_t face = 0; face < 5; face++) {
            for (size_t i = 0; i < 6; i++) {
                *index++ = 8 * tread + faces[face][(size_t[]){0, 1, 2, 0, 2, 3}[i]];
            }
        }
    }
    course->mesh =
        (sinew_mesh_def){sizeof course->mesh, course->vertices, 8 * (size_t)SINEW_COURSE_TREADS,
                         course->triangles, 10 * (size_t)SINEW_COURSE_TREADS};
}

/* The mean over one tread's length. */
double sinew_course_height(sinew_point place)
{
    float at =
        0.5f * SINEW_COURSE_TREADS - sinew_atan2((float)place.x, (float)-place.z) / TREAD_ANGLE;
    float sum = 0;
    for (int tread = 0; tread < SINEW_COURSE_TREADS; tread++) {
        float from = sinew_clamp(at - 0.5f - (float)tread, 0, 1),
              to = sinew_clamp(at + 0.5f - (float)tread, 0, 1);
        sum += (to - from) * sinew_lerp(heights[tread][0], heights[tread][1], (from + to) / 2);
    }
    return (double)sum;
}
