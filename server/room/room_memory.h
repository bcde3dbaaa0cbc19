/* A room's allocators. They fail past its limits, and charge each block to whoever caused it. */
#ifndef SINEW_SERVER_ROOM_MEMORY_H
#define SINEW_SERVER_ROOM_MEMORY_H

#include "room/room.h"

/* For the world, the definitions and the characters. The payer is that of room->usage. */
sinew_allocator sinew_room_allocator(sinew_room *room);

/* Counts a bulk as that allocator would. It counts in full in each room that has it, so that no
 * room's limit depends on another; the server's budget has it once. False past a limit. */
bool sinew_room_charge(sinew_room *room, size_t size);
void sinew_room_refund(sinew_room *room, sinew_account *payer, size_t size);

/* For streams of compact poses, which have as much again, so that watching cannot fill a room. The
 * payer is room->stream_payer. */
sinew_allocator sinew_stream_allocator(sinew_room *room);

#endif
