/* Watchers are written to once a tick, however many connections the frames came on. Until then
 * what is for them waits in their outboxes, and their connections are not woken. */
#ifndef SINEW_SERVER_TICK_WRITES_H
#define SINEW_SERVER_TICK_WRITES_H

#include "room/room.h"

/* Call it after a step, which need not wait if this tick has had no write. */
void sinew_write_after_step(sinew_room *room);

/* For the room's timers. */
void sinew_write_if_overdue(sinew_room *room);

#endif
