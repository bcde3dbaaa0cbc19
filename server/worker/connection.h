/* Carries sessions over streams, and shares a worker's time among them. */
#ifndef SINEW_SERVER_CONNECTION_H
#define SINEW_SERVER_CONNECTION_H

#include "io/stream.h"
#include "worker/hosted_room.h"
#include "worker/worker.h"

/* For the gateway. Takes the stream's endpoint, with a hello unread in it, to the reservation's
 * worker. Without memory it returns false, and leaves both with the caller. hosted is NULL
 * without Redis. */
bool sinew_connection_hand_over(sinew_server_context *server, sinew_stream *stream,
                                sinew_reservation reservation, const sinew_grant *grant,
                                sinew_hosted_room *hosted);

/* Writes what rooms have sent unasked, and goes on with those that a step job has held. */
void sinew_connections_serve_woken(sinew_worker *worker);

/* Serves the queue for a moment. */
void sinew_connections_take_turns(sinew_worker *worker);

/* Once throttle_due has come, lets the throttled connections try again. */
void sinew_connections_wake_throttled(sinew_worker *worker);

/* Pings the quiet, and ends those that are out of time. Call it a few times a second. */
void sinew_connections_sweep(sinew_worker *worker);

/* Frees the buffers that a burst has left large. */
void sinew_connections_trim(sinew_worker *worker);

/* Tells each that the server is stopping, and gives it a moment to hear that. */
void sinew_connections_stop(sinew_worker *worker);

/* Ends a hosted room, and tells its clients to go on elsewhere. */
void sinew_connections_evict(sinew_hosted_room *hosted);

#endif
