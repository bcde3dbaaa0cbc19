/* A room's allocators. They fail past its limits, and charge each block to whoever caused it. */
#ifndef SINEW_SERVER_ROOM_MEMORY_H
#define SINEW_SERVER_ROOM_MEMORY_H

#include "room/room.h"

/* For the world, the definitions and the characters. The payer is that of room->usage. */
sinew_allocator sinew_room_allocator(sinew_room *room);

/* For streams of compact poses, which have as much again, so that watching cannot fill a room. The
 * payer is room->stream_payer. */
sinew_allocator sinew_stream_allocator(sinew_room *room);

#endif
