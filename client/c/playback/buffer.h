/* For the web SDK, which keeps the bones itself and so must know which poses a buffer holds. */
#ifndef SINEW_CLIENT_BUFFER_H
#define SINEW_CLIENT_BUFFER_H

#include <sinew/buffer.h>

/* After a push that overfilled it: the time of the pose that went. */
double sinew_buffer_dropped_time(const sinew_buffer *buffer);

/* That of the last pose at or before a time, or of the first after it. There must be one. */
double sinew_buffer_time_near(const sinew_buffer *buffer, double time, bool is_after);

#endif
