/* What has been used of all that a room's members share. The players and viewers that have one
 * token have one account, and it outlives them: neither more connections nor leaving gains a share.
 */
#ifndef SINEW_SERVER_ACCOUNT_H
#define SINEW_SERVER_ACCOUNT_H

#include "room/leaky_bucket.h"

#include <sinew/base.h>

typedef struct sinew_account {
    struct sinew_account *next;
    uint64_t token; /* Its id; 0 for none. */
    size_t members;
    double closed_at;

    size_t bytes; /* Of the room's memory, in the blocks that its members' commands allocated. */
    size_t stream_bytes; /* Likewise, for streams of compact poses. */
    struct sinew_room_character
        *made; /* The characters that its members have made for themselves. */
    size_t made_count, made_pose_bytes;
    sinew_bucket spawns, queries;
    sinew_bucket request_time;   /* Seconds of the thread. */
    sinew_bucket view_time;      /* That of the last member to leave, for the next to begin with. */
    sinew_bucket news, recorded; /* Bytes. */
} sinew_account;

/* Joins the token's account, or adds one to the list. NULL if out of memory. */
sinew_account *sinew_account_open(sinew_account **list, const sinew_allocator *allocator,
                                  uint64_t token);

/* Also frees the list's closed accounts that no longer count for anything. */
void sinew_account_close(sinew_account **list, const sinew_allocator *allocator,
                         sinew_account *account, double now);

/* Nothing may still hold memory that was charged to them. */
void sinew_accounts_free(sinew_account **list, const sinew_allocator *allocator);

#endif
