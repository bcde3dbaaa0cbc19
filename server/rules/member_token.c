#include "rules/member_token.h"

#include <string.h>

bool sinew_grant_covers(const sinew_grant *grant, const char *room)
{
    return grant->role != SINEW__V1__ROLE__ROLE_UNSPECIFIED &&
           strncmp(room, grant->room, strlen(grant->room) + !grant->is_prefix) == 0;
}

sinew_status sinew_token_check_key(const sinew_room_context *context, const sinew_grant *grant,
                                   sinew_error *error)
{
    const sinew_token_callbacks *tokens = &context->tokens;
    return !tokens->has_key || tokens->has_key(tokens->context, grant->token.key)
               ? SINEW_OK
               : sinew_fail(error, SINEW_DENIED, "token",
                            "was signed with a key that this server no longer has");
}

/* ---- How many use one token ---- */

size_t sinew_token_count(const sinew_room_context *context, sinew_count_kind kind, uint64_t id,
                         int change)
{
    const sinew_token_callbacks *tokens = &context->tokens;
    return tokens->count && id != 0 ? tokens->count(tokens->context, kind, id, change) : 0;
}

static sinew_status check_count(const sinew_room_context *context, const sinew_grant *grant,
                                sinew_count_kind kind, size_t for_each_member, sinew_error *error)
{
    const sinew_limits *limits = &context->limits;
    const struct {
        size_t most;
        const char *name;
    } rows[] = {
        [SINEW__V1__ROLE__ROLE_AUTHORITY] = {limits->authority_token_connections,
                                             "authority_token_connections"},
        [SINEW__V1__ROLE__ROLE_PLAYER] = {limits->token_connections, "token_connections"},
        [SINEW__V1__ROLE__ROLE_VIEWER] = {limits->viewer_token_connections,
                                          "viewer_token_connections"},
    };
    size_t most = rows[grant->role].most;
    return sinew_token_count(context, kind, grant->token.id, 0) < most * for_each_member
               ? SINEW_OK
               : sinew_fail(error, SINEW_LIMIT, "token", "is at its limit of %zu clients (%s)",
                            most, rows[grant->role].name);
}

/* A member's old connection may still be closing when its new one comes, but they must not pile up.
 */
static sinew_status check_connections(const sinew_room_context *context, const sinew_grant *grant,
                                      sinew_error *error)
{
    return check_count(context, grant, SINEW_TOKEN_CONNECTIONS, 3, error);
}

sinew_status sinew_token_check_join(const sinew_room_context *context, const sinew_grant *grant,
                                    sinew_error *error)
{
    sinew_status status = sinew_token_check_key(context, grant, error);
    status =
        status == SINEW_OK ? check_count(context, grant, SINEW_TOKEN_MEMBERS, 1, error) : status;
    return status == SINEW_OK ? check_connections(context, grant, error) : status;
}

sinew_status sinew_token_check_wait(const sinew_room_context *context, const sinew_grant *grant,
                                    sinew_error *error)
{
    return check_count(context, grant, SINEW_TOKEN_CONNECTIONS, 1, error);
}

/* ---- Renewing and resuming ---- */

static bool gives(const sinew_grant *grant, sinew_character_id id)
{
    size_t i = 0;
    while (i < grant->given_count && grant->given[i] != id) {
        i++;
    }
    return i < grant->given_count;
}

static bool allows_as_much(const sinew_grant *grant, const sinew_member *member)
{
    const sinew_grant *old = &member->grant;
    /* A greater role has a lower number. */
    bool allows = sinew_grant_covers(grant, member->room->name) && grant->role <= member->role;
    if (member->role != SINEW__V1__ROLE__ROLE_VIEWER && grant->counts_characters) {
        allows = allows && old->counts_characters && grant->most_characters >= old->most_characters;
    }
    for (size_t i = 0; i < old->given_count; i++) {
        allows = allows && gives(grant, old->given[i]);
    }
    return allows;
}

sinew_status sinew_token_renew(sinew_member *member, const char *token, sinew_error *error)
{
    const sinew_token_callbacks *tokens = &member->room->context->tokens;
    if (!tokens->verify) {
        return SINEW_OK;
    }
    sinew_grant grant;
    sinew_status status = tokens->verify(tokens->context, token, &grant, error);
    if (status != SINEW_OK) {
        return status;
    }
    if (!allows_as_much(&grant, member)) {
        return sinew_fail(error, SINEW_DENIED, "token",
                          "must allow the room, the role and the characters that this member has");
    }
    if (!sinew_is_authority(member) &&
        !sinew_hidden_sets_note_renewal(&member->room->hidden, grant.token.id,
                                        member->hiding_key)) {
        return sinew_out_of_memory(error);
    }
    /* It still counts against its first token, or two tokens would let in any number. */
    sinew_token_info *own = &member->grant.token;
    if (own->key != grant.token.key || own->expiry != grant.token.expiry ||
        own->renewed_id != grant.token.id) {
        own->renewed_id = grant.token.id;
        own->key = grant.token.key;
        own->expiry = grant.token.expiry;
        sinew_member_note_change(member);
    }
    return SINEW_OK;
}

sinew_status sinew_token_check_resume(sinew_member *member, const char *token, double now,
                                      sinew_error *error)
{
    const sinew_room_context *context = member->room->context;
    if (!context->tokens.verify) {
        return SINEW_OK;
    }
    sinew_error fault = {SINEW_OK};
    if (token && *token) {
        sinew_token_renew(member, token, &fault);
    }
    if (now >= member->excused_until &&
        context->tokens.calendar_time() >= member->grant.token.expiry) {
        return sinew_fail(error, SINEW_DENIED, "token", "%s, so the client cannot resume",
                          fault.status == SINEW_OK ? "has expired" : fault.message);
    }
    sinew_status status = sinew_token_check_key(context, &member->grant, error);
    return status == SINEW_OK ? check_connections(context, &member->grant, error) : status;
}
