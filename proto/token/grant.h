/* What a token allows its bearer. */
#ifndef SINEW_TOKEN_GRANT_H
#define SINEW_TOKEN_GRANT_H

#include "sinew/v1/session.pb-c.h"

#include <sinew/base.h>

enum { SINEW_MAX_GIVEN = 64 };

/* What a server remembers of the token itself. All zero stands for none. */
typedef struct sinew_token_info {
    uint64_t id;         /* A hash of all that was signed. */
    uint64_t key;        /* The fingerprint of the key that signed it. */
    double expiry;       /* In seconds since 1970. */
    uint64_t renewed_id; /* That of the newest token with which a member has renewed this one. */
} sinew_token_info;

/* All zero allows nothing. */
typedef struct sinew_grant {
    Sinew__V1__Role role; /* That, or any lesser one. */
    char room[SINEW_MAX_NAME + 1];
    bool is_prefix; /* It is for every room whose name begins so; a private one has none. */

    bool counts_characters;
    uint32_t most_characters;                  /* That it may make for itself. */
    sinew_character_id given[SINEW_MAX_GIVEN]; /* An authority's characters that a player gets. */
    size_t given_count;

    sinew_token_info token;
} sinew_grant;

/* Where no token is asked for. */
static inline sinew_grant sinew_grant_of_everything(void)
{
    return (sinew_grant){SINEW__V1__ROLE__ROLE_AUTHORITY, .is_prefix = true};
}

/* In the order of their numbers, from 1. */
#define SINEW_ROLE_WORDS "authority player viewer"

#endif
