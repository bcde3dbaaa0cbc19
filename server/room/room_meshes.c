#include "room/room_meshes.h"

#include "room/room_memory.h"

#include <string.h>

/* Where it is, or would go. */
static size_t place_of(const sinew_room_meshes *meshes, const sinew_mesh *mesh)
{
    size_t low = 0, high = meshes->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if ((uintptr_t)meshes->items[middle].bulk->mesh < (uintptr_t)mesh) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

sinew_room_mesh *sinew_room_mesh_find(const sinew_room *room, const sinew_mesh *mesh)
{
    const sinew_room_meshes *meshes = &room->meshes;
    size_t place = place_of(meshes, mesh);
    return place < meshes->count && meshes->items[place].bulk->mesh == mesh ? &meshes->items[place]
                                                                            : NULL;
}

bool sinew_room_mesh_use(sinew_room *room, sinew_bulk *bulk)
{
    sinew_room_mesh *found = sinew_room_mesh_find(room, bulk->mesh);
    if (found) {
        found->pieces++;
        return true;
    }
    sinew_room_meshes *meshes = &room->meshes;
    sinew_allocator allocator = sinew_room_allocator(room);
    if (!sinew_reserve(&allocator, &meshes->items, &meshes->capacity, meshes->count + 1,
                       sizeof *meshes->items) ||
        !sinew_room_charge(room, bulk->bytes)) {
        return false;
    }
    size_t place = place_of(meshes, bulk->mesh);
    memmove(&meshes->items[place + 1], &meshes->items[place],
            (meshes->count++ - place) * sizeof *meshes->items);
    meshes->items[place] = (sinew_room_mesh){sinew_bulk_hold(bulk), 1};
    return true;
}

void sinew_room_mesh_give_up(sinew_room *room, const sinew_mesh *mesh)
{
    sinew_room_meshes *meshes = &room->meshes;
    sinew_room_mesh *found = sinew_room_mesh_find(room, mesh);
    if (found && --found->pieces == 0) {
        sinew_room_refund(room, NULL, found->bulk->bytes);
        sinew_bulk_release(found->bulk);
        size_t later = --meshes->count - (size_t)(found - meshes->items);
        memmove(found, found + 1, later * sizeof *found);
    }
}

void sinew_room_meshes_free(sinew_room *room)
{
    sinew_room_meshes *meshes = &room->meshes;
    for (size_t i = 0; i < meshes->count; i++) {
        sinew_bulk_release(meshes->items[i].bulk);
    }
    sinew_allocator allocator = sinew_room_allocator(room);
    sinew_release(&allocator, meshes->items, meshes->capacity, sizeof *meshes->items);
}
