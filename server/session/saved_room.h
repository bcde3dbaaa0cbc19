/* A room as bytes, for another server to go on with. docs/scaling.md gives the format. */
#ifndef SINEW_SERVER_SAVED_ROOM_H
#define SINEW_SERVER_SAVED_ROOM_H

#include "session/room_table.h"

enum {
    SINEW_SAVED_MAGIC = 'S' | 'N' << 8 | 'W' << 16 | 'M' << 24,
    SINEW_SAVED_VERSION = 1,
    SINEW_SAVED_HEADER_BYTES = 12, /* Those two, and the size of the SavedRoom. */
    SINEW_SAVED_CHECKSUM_BYTES = 4,
};

/* A live room's time goes on while it is saved, and only the calendar is the same on two servers.
 */
typedef struct sinew_instant {
    double now, calendar;
} sinew_instant;

/* Fills an empty queue, faster if that has the room already. The room must have no step job.
 * The bytes only name its clips' data and its meshes, which go in an empty list.
 *
 * A whole room goes on to the bit. Otherwise only its lasting part is kept: no motion, no hit
 * history, and nothing to send again. */
sinew_status sinew_room_save(sinew_room *room, bool is_whole, sinew_instant instant,
                             sinew_bytes *saved, sinew_bulk_list *bulks, sinew_error *error);

/* Makes a room of that name in the room table, with every member away, or changes nothing. The
 * caller must hold its bulks, in the rooms' table. */
sinew_status sinew_room_restore(sinew_room_table *rooms, const char *name,
                                sinew_lease_status *lease, ProtobufCBinaryData saved,
                                sinew_instant instant, bool *is_whole, sinew_error *error);

#endif
