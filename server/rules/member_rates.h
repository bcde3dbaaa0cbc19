/* How fast a member may use what all share. The one who causes a cost is refused, with SINEW_LIMIT,
 * or is made to wait. An authority is held only to the rate of its queries. */
#ifndef SINEW_SERVER_MEMBER_RATES_H
#define SINEW_SERVER_MEMBER_RATES_H

#include "room/room.h"

/* Checks that it may make one more character for that owner, and counts the attempt. */
sinew_status sinew_rate_check_spawn(sinew_member *member, const sinew_member *owner,
                                    sinew_error *error);

/* Likewise. */
sinew_status sinew_rate_check_queries(sinew_member *member, size_t count, sinew_error *error);

/* Refuses what would cause news, while the member has caused too much. */
sinew_status sinew_rate_check_news(sinew_member *member, sinew_error *error);

/* The same, if any of these events is one that watchers hear of. */
sinew_status sinew_rate_check_events(sinew_member *member, const sinew_event *events, size_t count,
                                     sinew_error *error);

/* These count a piece of news that each watcher has to be sent, and a record. member may be NULL.
 */
void sinew_rate_charge_news(sinew_member *member, size_t bytes);
void sinew_rate_charge_recording(sinew_member *member, size_t bytes);

/* Counts seconds of the thread's time: for its requests, or for the poses that it watches. */
void sinew_rate_charge_request(sinew_member *member, double seconds, double now);
void sinew_rate_charge_view(sinew_member *member, double seconds, double now);

/* The seconds until its requests, or its view, are within their share again; 0 if they are. */
double sinew_rate_request_debt(sinew_member *member, double now);
double sinew_rate_view_debt(sinew_member *member, double now);

/* The most poses a second that watchers get of a character; 0 for all of them. */
uint32_t sinew_rate_of_poses(const sinew_room_character *character);

#endif
