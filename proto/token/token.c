#include "token/token.h"

#include "support/text.h"

#include <jansson.h>
#include <openssl/rand.h>

#include <stdio.h>
#include <string.h>

/* A minter whose clock is ahead of ours must not lock its fresh tokens out. */
enum { EARLY_SECONDS = 60 };

/* As seconds this is the year 5138, and as milliseconds 1973. */
static const double LATEST_TIME = 1e11;

/* With this, the longest of everything else still fits in a token. */
enum { LONGEST_AUDIENCE = 1024 };

/* ---- base64url, without padding ---- */

static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

/* Adds a part to the token, after a dot unless it is the first. */
static bool add_part(char token[SINEW_TOKEN_SIZE], const void *data, size_t size)
{
    size_t length = strlen(token);
    if (size == 0 || length + 1 + (size * 4 + 2) / 3 >= SINEW_TOKEN_SIZE) {
        return false;
    }
    if (length > 0) {
        token[length++] = '.';
    }
    const uint8_t *bytes = data;
    for (size_t bit = 0; bit < 8 * size; bit += 6) {
        unsigned pair =
            (unsigned)bytes[bit / 8] << 8 | (bit / 8 + 1 < size ? bytes[bit / 8 + 1] : 0);
        token[length++] = digits[pair >> (10 - bit % 8) & 63];
    }
    token[length] = '\0';
    return true;
}

typedef struct part {
    uint8_t bytes[SINEW_TOKEN_SIZE];
    size_t size;
} part;

/* Reads as far as end, and passes it. Spare bits must be zero, so a token has one spelling. */
static bool read_part(const char **text, char end, part *decoded)
{
    unsigned bits = 0, count = 0;
    for (decoded->size = 0; **text != end; ++*text) {
        const char *digit = **text ? strchr(digits, **text) : NULL;
        if (!digit) {
            return false;
        }
        bits = bits << 6 | (unsigned)(digit - digits);
        count += 6;
        if (count >= 8) {
            count -= 8;
            decoded->bytes[decoded->size++] = (uint8_t)(bits >> count);
            bits &= (1U << count) - 1;
        }
    }
    ++*text;
    return count < 6 && bits == 0;
}

/* ---- Minting ---- */

/* Each of these gives NULL if out of memory. */

static json_t *characters_of(const sinew_grant *grant)
{
    if (grant->given_count == 0) {
        return json_integer(grant->most_characters);
    }
    json_t *ids = json_array();
    for (size_t i = 0; i < grant->given_count; i++) {
        if (json_array_append_new(ids, json_integer(grant->given[i])) != 0) {
            json_decref(ids);
            return NULL;
        }
    }
    return ids;
}

/* Servers count each token's clients, so two that are made in one second must differ. */
static json_t *unique_text(void)
{
    uint8_t bytes[9];
    char text[SINEW_TOKEN_SIZE] = "";
    return RAND_bytes(bytes, sizeof bytes) == 1 && add_part(text, bytes, sizeof bytes)
               ? json_string(text)
               : NULL;
}

/* Not by json_pack()'s optional members: it drops one that it has no memory for, and a token
 * without its "characters" allows more. */
static json_t *claims_of(const sinew_grant *grant, const char *audience, int64_t expiry)
{
    char role[16] = "";
    sinew_words_get(SINEW_ROLE_WORDS, (int)grant->role - 1, role, sizeof role);
    bool has_characters = grant->counts_characters || grant->given_count > 0;
    json_t *claims =
        json_pack("{ss ss}", grant->is_prefix ? "room_prefix" : "room", grant->room, "role", role);
    if ((has_characters && json_object_set_new(claims, "characters", characters_of(grant)) != 0) ||
        (audience && json_object_set_new(claims, "aud", json_string(audience)) != 0) ||
        json_object_set_new(claims, "jti", unique_text()) != 0 ||
        json_object_set_new(claims, "exp", json_integer(expiry)) != 0) {
        json_decref(claims);
        return NULL;
    }
    return claims;
}

/* Takes the object. */
static bool add_json(char token[SINEW_TOKEN_SIZE], json_t *object)
{
    char text[SINEW_TOKEN_SIZE];
    size_t size = json_dumpb(object, text, sizeof text, JSON_COMPACT);
    json_decref(object);
    return size <= sizeof text && add_part(token, text, size);
}

static sinew_status check_text(const char *text, size_t longest, const char *field,
                               sinew_error *error)
{
    return text && *text ? sinew_check_name(text, longest, field, error) : SINEW_OK;
}

sinew_status sinew_token_mint(const sinew_key *key, const sinew_grant *grant, const char *audience,
                              int64_t expiry, char token[SINEW_TOKEN_SIZE], sinew_error *error)
{
    token[0] = '\0';
    sinew_status status = check_text(grant->room, SINEW_MAX_NAME, "room", error);
    status =
        status == SINEW_OK ? check_text(audience, LONGEST_AUDIENCE, "audience", error) : status;
    if (status != SINEW_OK) {
        return status;
    }
    uint8_t signature[SINEW_LONGEST_SIGNATURE];
    bool is_done = add_json(token, json_pack("{ss ss}", "alg", key->algorithm, "typ", "JWT")) &&
                   add_json(token, claims_of(grant, audience, expiry)) &&
                   add_part(token, signature, sinew_key_sign(key, token, strlen(token), signature));
    return is_done ? SINEW_OK
                   : sinew_fail(error, SINEW_NO_MEMORY, NULL, "out of memory for a token");
}

/* ---- Verifying. Each check returns what is wrong with the token, or NULL. ---- */

static const char *check_signature(const sinew_keys *keys, const json_t *header, const char *text,
                                   size_t length, const part *signature, uint64_t *key)
{
    const char *algorithm = json_string_value(json_object_get(header, "alg"));
    if (!algorithm) {
        return "has a header that is not a JSON object with an \"alg\"";
    }
    if (strcmp(algorithm, "none") == 0) {
        return "is not signed";
    }
    if (json_object_get(header, "crit")) {
        return "has a \"crit\" header, and this server knows no extension";
    }
    algorithm = strcmp(algorithm, "Ed25519") == 0 ? "EdDSA" : algorithm; /* RFC 9864's name. */
    const char *fault = "is signed by an algorithm that this server has no key for";
    for (size_t i = 0; fault && i < keys->count; i++) {
        if (strcmp(keys->items[i].algorithm, algorithm) == 0) {
            *key = keys->items[i].fingerprint;
            fault =
                sinew_key_verify(&keys->items[i], text, length, signature->bytes, signature->size)
                    ? NULL
                    : "has a signature that matches none of this server's keys";
        }
    }
    return fault;
}

static const char *check_times(const json_t *claims, double now)
{
    const json_t *expiry = json_object_get(claims, "exp"), *start = json_object_get(claims, "nbf");
    if (!json_is_number(expiry) || (start && !json_is_number(start))) {
        return "must have an \"exp\", and its times must be seconds since 1970";
    }
    if (json_number_value(expiry) > LATEST_TIME || json_number_value(start) > LATEST_TIME) {
        return "has an \"exp\" or an \"nbf\" in milliseconds; they must be seconds since 1970";
    }
    if (now >= json_number_value(expiry)) {
        return "has expired";
    }
    return now + EARLY_SECONDS < json_number_value(start) ? "is not valid yet" : NULL;
}

static bool is_text(const json_t *value, const char *text)
{
    return json_is_string(value) && strcmp(json_string_value(value), text) == 0;
}

static const char *check_audience(const json_t *claims, const char *audience)
{
    const json_t *named = json_object_get(claims, "aud");
    const char *ours = audience ? audience : "sinew";
    bool is_ours = named ? is_text(named, ours) : !audience;
    for (size_t i = 0; i < json_array_size(named); i++) {
        is_ours = is_ours || is_text(json_array_get(named, i), ours);
    }
    return is_ours ? NULL : "does not have this server's audience as its \"aud\"";
}

static const char *read_room_and_role(const json_t *claims, sinew_grant *grant)
{
    const json_t *room = json_object_get(claims, "room");
    const json_t *prefix = json_object_get(claims, "room_prefix");
    const char *name = json_string_value(room ? room : prefix);
    if (!name || (room && prefix)) {
        return "must have either a \"room\" or a \"room_prefix\", as text";
    }
    if ((room || *name) && sinew_check_name(name, SINEW_MAX_NAME, NULL, NULL) != SINEW_OK) {
        return "must name a room of 1 to 255 bytes, without control characters";
    }
    snprintf(grant->room, sizeof grant->room, "%s", name);
    grant->is_prefix = !room;
    const char *role = json_string_value(json_object_get(claims, "role"));
    grant->role = (Sinew__V1__Role)(role ? sinew_words_find(SINEW_ROLE_WORDS, role) + 1 : 0);
    return grant->role ? NULL : "must have a \"role\": authority, player or viewer";
}

static bool read_integer(const json_t *value, json_int_t least, uint32_t *integer)
{
    json_int_t given = json_integer_value(value);
    *integer = (uint32_t)given;
    return json_is_integer(value) && given >= least && given <= UINT32_MAX;
}

static const char *read_characters(const json_t *characters, sinew_grant *grant)
{
    size_t count = json_array_size(characters);
    bool is_good = !characters || (json_is_array(characters)
                                       ? count <= SINEW_MAX_GIVEN
                                       : read_integer(characters, 0, &grant->most_characters));
    for (size_t i = 0; is_good && i < count; i++) {
        is_good = read_integer(json_array_get(characters, i), 1, &grant->given[i]);
    }
    if (!is_good) {
        return "must have as its \"characters\" a number, or a list of at most 64 ids";
    }
    grant->counts_characters = characters != NULL;
    grant->given_count = count;
    return count > 0 && grant->role != SINEW__V1__ROLE__ROLE_PLAYER
               ? "lists characters, which only a player's can"
               : NULL;
}

static const char *read_claims(const json_t *claims, const char *audience, double now,
                               sinew_grant *grant)
{
    const char *fault =
        json_is_object(claims) ? check_times(claims, now) : "has claims that are not a JSON object";
    grant->token.expiry = json_number_value(json_object_get(claims, "exp"));
    fault = fault ? fault : check_audience(claims, audience);
    fault = fault ? fault : read_room_and_role(claims, grant);
    return fault ? fault : read_characters(json_object_get(claims, "characters"), grant);
}

static json_t *parse(const part *text)
{
    return json_loadb((const char *)text->bytes, text->size, JSON_REJECT_DUPLICATES, NULL);
}

static const char *read_token(const sinew_keys *keys, const char *audience, const char *token,
                              double now, sinew_grant *grant)
{
    part header, claims, signature;
    const char *at = token;
    if (strlen(token) >= SINEW_TOKEN_SIZE || !read_part(&at, '.', &header) ||
        !read_part(&at, '.', &claims) || !read_part(&at, '\0', &signature)) {
        return "is not a JSON Web Token: three parts in base64url, and under 8 KiB in all";
    }
    json_t *json = parse(&header);
    size_t length = (size_t)(strrchr(token, '.') - token);
    const char *fault = check_signature(keys, json, token, length, &signature, &grant->token.key);
    json_decref(json);
    /* Not of the signature, since a bearer can turn one of ECDSA's into another. */
    grant->token.id = sinew_fingerprint(token, length);
    if (!fault && grant->token.id == 0) {
        return "cannot be checked, for want of memory";
    }
    if (!fault) {
        json = parse(&claims);
        fault = read_claims(json, audience, now, grant);
        json_decref(json);
    }
    return fault;
}

sinew_status sinew_token_verify(const sinew_keys *keys, const char *audience, const char *token,
                                double now, sinew_grant *grant, sinew_error *error)
{
    sinew_grant read = {0};
    const char *fault = token && *token ? read_token(keys, audience, token, now, &read)
                                        : "is required by this server";
    *grant = fault ? (sinew_grant){0} : read;
    return fault ? sinew_fail(error, SINEW_DENIED, "token", "%s", fault) : SINEW_OK;
}
