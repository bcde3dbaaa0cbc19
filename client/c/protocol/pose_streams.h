/* Follows a server's streams of compact poses, and gives callers plain ones. */
#ifndef SINEW_CLIENT_FOLLOWER_H
#define SINEW_CLIENT_FOLLOWER_H

#include "news.h"
#include "requests.h"
#include "support/id_map.h"

typedef struct sinew_follower {
    sinew_id_map replies, watched; /* Each character's stream of either kind. */
    bool is_lost;                  /* A pose has been refused. */
} sinew_follower;

sinew_follower sinew_follower_begin(sinew_allocator allocator);
void sinew_follower_free(sinew_follower *self);

/* Fills in those of a decoded reply's outputs that came compact. newest is the sequence of the
 * newest request. */
void sinew_follower_read(sinew_follower *self, sinew_definitions *definitions, uint64_t newest,
                         const Sinew__V1__Results *message, sinew_codec *codec, sinew_reply *reply);

/* Drops the streams that a reply or some news has ended. */
void sinew_follower_note(sinew_follower *self, const sinew_reply *reply,
                         const sinew_expectation *expected);

#endif
