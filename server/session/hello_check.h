/* A connection's first message, and whether what it asks for is within a grant. */
#ifndef SINEW_SERVER_HELLO_CHECK_H
#define SINEW_SERVER_HELLO_CHECK_H

#include "rules/member_token.h"
#include "wire/envelope.h"

/* Gives a hello or a survey, which lives in the arena. */
sinew_status sinew_hello_unpack(const uint8_t *data, size_t size, sinew_arena *arena,
                                Sinew__V1__ClientMessage **message, sinew_error *error);

/* Checks a hello, and fills in its room and role from the grant, which it may then point into. A
 * resume key needs no grant. */
sinew_status sinew_hello_check(Sinew__V1__Hello *hello, const sinew_grant *grant,
                               sinew_error *error);

/* Adds a go_away to a stream. False if out of memory. */
bool sinew_hello_refuse(const sinew_error *reason, sinew_redirect redirect, sinew_bytes *messages);

#endif
