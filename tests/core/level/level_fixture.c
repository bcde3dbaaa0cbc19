#include "level_fixture.h"

#include <stdlib.h>
#include <string.h>

sinew_contact contacts[SINEW_MAX_CONTACTS];

sinew_status try_place(scene *s, double tick, sinew_place_event place)
{
    sinew_place_list list = {sizeof list, &place, 1, true, tick / 60};
    return sinew_world_apply(s->world, &(sinew_command){SINEW_COMMAND_PLACE, .place = &list},
                             &s->error);
}

size_t ask_query(scene *s, sinew_query query)
{
    size_t count;
    assert_ok(s, sinew_world_query(s->world, &query, contacts, &count, &s->error));
    return count;
}

double random_between(uint64_t *seed, double low, double high)
{
    *seed = *seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return low + (high - low) * (double)(*seed >> 11) * 0x1p-53;
}

sinew_mesh_def make_ground(size_t squares, double width, double (*height)(double x, double z))
{
    uint32_t side = (uint32_t)squares + 1;
    sinew_vec3 *vertices = calloc((size_t)side * side, sizeof *vertices);
    uint32_t *triangles = calloc(6 * squares * squares, sizeof *triangles), *next = triangles;
    for (uint32_t i = 0; i < side * side; i++) {
        uint32_t row = i / side, column = i % side;
        double x = (row - (double)squares / 2) * width, z = (column - (double)squares / 2) * width;
        vertices[i] = (sinew_vec3){(float)x, (float)height(x, z), (float)z};
        if (row < squares && column < squares) {
            const uint32_t two[] = {i, i + 1, i + side, i + 1, i + side + 1, i + side};
            next = (uint32_t *)memcpy(next, two, sizeof two) + 6;
        }
    }
    return (sinew_mesh_def){sizeof(sinew_mesh_def), vertices, (size_t)side * side, triangles,
                            2 * squares * squares};
}

void free_mesh(sinew_mesh_def mesh)
{
    free((void *)mesh.vertices);
    free((void *)mesh.triangles);
}
