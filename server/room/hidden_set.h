/* The characters that an authority hides from a member. A set goes by the member's token, and
 * outlives the member, so that no other connection with that token sees more. */
#ifndef SINEW_SERVER_HIDDEN_SET_H
#define SINEW_SERVER_HIDDEN_SET_H

#include "link/bytes.h"
#include "sinew/v1/session.pb-c.h"

typedef struct sinew_hidden_set {
    struct sinew_hidden_set *next;
    uint64_t key;      /* A token's id, or a tokenless member's. 0: for all who have no set. */
    double changed_at; /* The room's time. */
    bool all_but;      /* It hides the characters that are not listed. */
    bool is_stale;     /* A failover may have lost a newer one, so for now it hides them all. */
    size_t count;
    sinew_character_id ids[]; /* Rising. */
} sinew_hidden_set;

typedef struct sinew_hidden_sets {
    sinew_allocator allocator;
    sinew_hidden_set *first;
    sinew_bytes renewals; /* Pairs of a token's id, and the key of the member that it renewed. */
} sinew_hidden_sets;

/* Whether a sorted list has an id; and sorting one. */
bool sinew_ids_have(const sinew_character_id *ids, size_t count, sinew_character_id id);
void sinew_ids_sort(sinew_character_id *ids, size_t count);

/* As the authority gave it, stale or not. set may be NULL. */
static inline bool sinew_hidden_set_has(const sinew_hidden_set *set, sinew_character_id id)
{
    return set && sinew_ids_have(set->ids, set->count, id) != set->all_but;
}

/* One that is not yet among the sets. NULL if out of memory. */
sinew_hidden_set *sinew_hidden_set_create(const sinew_hidden_sets *sets, uint64_t key,
                                          const Sinew__V1__Hidden *hidden, double time);
/* set may be NULL. */
void sinew_hidden_set_destroy(const sinew_hidden_sets *sets, sinew_hidden_set *set);

bool sinew_hidden_sets_are_alike(const sinew_hidden_set *a, const sinew_hidden_set *b);

/* Takes out the set of that key, for the caller to destroy. NULL if there is none. */
sinew_hidden_set *sinew_hidden_sets_remove(sinew_hidden_sets *sets, uint64_t key);

/* There must be none of its key. */
void sinew_hidden_sets_add(sinew_hidden_sets *sets, sinew_hidden_set *set);

/* The key for the bearer of a token. */
uint64_t sinew_hidden_sets_key(const sinew_hidden_sets *sets, uint64_t token);

/* The set that is in force for a key, or NULL. */
const sinew_hidden_set *sinew_hidden_sets_find(const sinew_hidden_sets *sets, uint64_t key);

/* Gives that key to whoever joins with the token. False if out of memory. */
bool sinew_hidden_sets_note_renewal(sinew_hidden_sets *sets, uint64_t token, uint64_t key);

void sinew_hidden_sets_free(sinew_hidden_sets *sets);

#endif
