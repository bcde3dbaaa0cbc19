/* The meshes of a room's level, each once. The world has the pieces; this has the bulk that goes
 * with each mesh, and counts its memory against the room for as long as any piece uses it. */
#ifndef SINEW_SERVER_ROOM_MESHES_H
#define SINEW_SERVER_ROOM_MESHES_H

#include "room/bulk.h"

struct sinew_room;

typedef struct sinew_room_mesh {
    sinew_bulk *bulk;
    size_t pieces;
} sinew_room_mesh;

/* In the order of their addresses. All zero is none. */
typedef struct sinew_room_meshes {
    sinew_room_mesh *items;
    size_t count, capacity;
} sinew_room_meshes;

/* NULL if the room lacks it. mesh may be NULL. */
sinew_room_mesh *sinew_room_mesh_find(const struct sinew_room *room, const sinew_mesh *mesh);

/* For one more piece. False if out of memory, or past a limit on it. */
bool sinew_room_mesh_use(struct sinew_room *room, sinew_bulk *bulk);

/* For one piece fewer. mesh may be NULL. */
void sinew_room_mesh_give_up(struct sinew_room *room, const sinew_mesh *mesh);

void sinew_room_meshes_free(struct sinew_room *room);

#endif
