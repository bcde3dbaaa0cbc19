/* Rays, sweeps and overlaps against the level and against where the output poses put the hitboxes,
 * now or at a time within the world's history.
 *
 * A ray or a sweep ends at the first piece in its mask, which is then its last contact. An overlap
 * leaves out the hitboxes that such pieces hide from its origin, and the pieces that it touches get
 * only those of its max_contacts that characters leave. */
#ifndef SINEW_QUERY_H
#define SINEW_QUERY_H

#include "base.h"

SINEW_BEGIN_DECLARATIONS

enum { SINEW_MAX_CONTACTS = 256 };

typedef enum sinew_query_kind {
    SINEW_QUERY_RAY = 0,     /* From origin along direction. */
    SINEW_QUERY_SWEEP = 1,   /* The same with a sphere of radius. */
    SINEW_QUERY_OVERLAP = 2, /* A sphere of radius at origin. */
} sinew_query_kind;

/* Lengths are the world's metres, not a character's. */
typedef struct sinew_query {
    size_t size;
    sinew_query_kind kind;
    sinew_point origin;
    sinew_vec3 direction; /* Any length but zero. An overlap needs none. */
    float radius;
    double max_distance; /* 0: no end. Give a wall's distance, which can be 0, as range. */
    bool has_time;       /* Without one, each character's newest tick. */
    double time;         /* Seconds, between ticks too. */
    uint32_t mask;       /* Layers to meet. 0: any. */
    const sinew_character_id *ignore;
    size_t ignore_count;
    uint32_t max_contacts; /* The nearest so many. 0: one. */
    float strength;       /* In a batch: each character found takes a hit of so many degrees, at its
                           * nearest contact. */
    bool has_range;       /* Without one, it has no end. */
    double range;         /* Where it ends, even at 0. */
    bool every_hitbox;    /* A contact for each hitbox met, not only for a character's nearest. */
    bool meets_untrusted; /* Otherwise it passes through characters that were spawned untrusted. */

    /* Characters that were drawn at times of their own, and those times: up to 1024. One that is
     * older than the history is met at the history's start. */
    const sinew_character_id *timed;
    const double *times;
    size_t timed_count;
} sinew_query;

/* Whether a world would take the query. An expired time is no fault of the query's. */
SINEW_API sinew_status sinew_query_check(const sinew_query *query, sinew_error *error);

/* With a piece of the level, character and tag are 0, hitbox is the piece's name, hitbox_index is
 * the index of a mesh's triangle, and bone is empty. */
typedef struct sinew_contact {
    sinew_character_id character;
    uint32_t hitbox_index; /* Among those of the character's profile at the query's time. */
    uint64_t tag;          /* The character's, at the query's time. */
    const char *hitbox;
    const char *bone;
    sinew_point point; /* On the hitbox's surface. */
    sinew_vec3 normal; /* Out of the hitbox. */
    double distance;   /* Along the ray or sweep; for an overlap, from origin to the hitbox. */
} sinew_contact;

/* The answer to one shot of a batch. */
typedef struct sinew_verdict {
    /* SINEW_OK; SINEW_EXPIRED for a time that the history lacks; SINEW_LIMIT for a shot that passes
     * near too much of the level to be judged; or, with its contacts, SINEW_LIMIT or
     * SINEW_NO_MEMORY if a hit could not be dealt. */
    sinew_status status;
    const char *message;           /* Why not; NULL with SINEW_OK. */
    const sinew_contact *contacts; /* Nearest first. None for a miss. */
    size_t contact_count;
} sinew_verdict;

SINEW_END_DECLARATIONS

#endif
