/* JSON Web Tokens (RFC 7519) that hold a grant. docs/operations.md gives the claims. */
#ifndef SINEW_TOKEN_TOKEN_H
#define SINEW_TOKEN_TOKEN_H

#include "token/grant.h"
#include "token/keys.h"

enum { SINEW_TOKEN_SIZE = 8192 };

/* Times are seconds since 1970. With audience NULL, a token names none, or "sinew". */

sinew_status sinew_token_mint(const sinew_key *key, const sinew_grant *grant, const char *audience,
                              int64_t expiry, char token[SINEW_TOKEN_SIZE], sinew_error *error);

/* Any fault of the token's is SINEW_DENIED, and no message quotes it. token may be NULL. */
sinew_status sinew_token_verify(const sinew_keys *keys, const char *audience, const char *token,
                                double now, sinew_grant *grant, sinew_error *error);

#endif
