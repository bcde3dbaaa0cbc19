/* Among several servers: one's right to a room, and how far the room is ahead of its last save. The
 * room's thread and the main thread share it. Times are the server's. */
#ifndef SINEW_SERVER_LEASE_STATUS_H
#define SINEW_SERVER_LEASE_STATUS_H

#include <stdbool.h>

/* A failover loses at most this many seconds of acknowledged edits. */
#define SINEW_UNSAVED_SECONDS 1.0

typedef struct sinew_lease_status {
    _Atomic double held_until; /* From then on another server may have the room, so it pauses. */
    _Atomic bool has_changed;  /* The lasting part has changed since it was last copied. */
    _Atomic double saved_at;   /* When the last copy that Redis has confirmed was made. */
    _Atomic double overran_at; /* When an edit last came too long after one that is not saved. */

    /* The room's thread alone writes these. The last two are the first edits that may not be saved,
     * on either side of the last copy; or 0. */
    double (*clock)(void); /* If NULL, edits are not timed. */
    double copied_at, edited_before, edited_after;
} sinew_lease_status;

static inline bool sinew_lease_awaits_save(const sinew_lease_status *lease)
{
    return lease->overran_at > lease->saved_at;
}

/* Whether the room must pause. lease is NULL for a server that is on its own. */
static inline bool sinew_lease_has_lapsed(const sinew_lease_status *lease, double now)
{
    return lease && (now >= lease->held_until || sinew_lease_awaits_save(lease));
}

/* 0 if Redis has them all. */
static inline double sinew_lease_oldest_edit(const sinew_lease_status *lease)
{
    return lease->saved_at < lease->copied_at && lease->edited_before > 0 ? lease->edited_before
                                                                          : lease->edited_after;
}

/* An edit that overruns is applied, but no one hears of it until it is saved. */
static inline void sinew_lease_note_edit(sinew_lease_status *lease)
{
    double now = lease->clock ? lease->clock() : 0;
    lease->edited_after = lease->edited_after > 0 ? lease->edited_after : now;
    if (now - sinew_lease_oldest_edit(lease) > SINEW_UNSAVED_SECONDS) {
        lease->overran_at = now;
    }
    lease->has_changed = true;
}

static inline void sinew_lease_note_copy(sinew_lease_status *lease, double now)
{
    lease->edited_before = sinew_lease_oldest_edit(lease);
    lease->edited_after = 0;
    lease->copied_at = now;
    lease->has_changed = false;
}

#endif
