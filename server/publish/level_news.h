/* Tells watchers, and members that predict, of the level: as the commands that make and change it.
 */
#ifndef SINEW_SERVER_LEVEL_NEWS_H
#define SINEW_SERVER_LEVEL_NEWS_H

#include "room/room.h"

/* A put for each piece, where it now is: for a new watcher, and for a new member that predicts. */
void sinew_level_send(sinew_member *member, bool has_meshes);
void sinew_level_report(sinew_member *member);

/* A put, a drop or a place that has been applied. bulk is a put's mesh, or NULL. */
void sinew_level_broadcast(const sinew_member *author, const sinew_command *command,
                           sinew_bulk *bulk);

/* A place among a character's events. It goes as a command, since not all see that character. time
 * is the one that it had unless it gave its own; NULL before the world's first tick. */
void sinew_level_broadcast_event(const sinew_member *author, const sinew_event *event,
                                 const double *time);

#endif
