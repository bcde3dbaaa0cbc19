/* Tokens. An input without a newline is tried as a token, and as a file of keys. Any other is a
 * header, a newline and claims, which are signed here so that the claims get read. */

#include "token/token.h"
#include "fixtures/fuzz.h"
#include "support/memory.h"

#include <jansson.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/pem.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NOW = 1800000000, EARLY_SECONDS = 60, BASE64_SIZE = 2 * SINEW_TOKEN_SIZE };

static const char secret[] = "a secret that only this file has.";
static const char audience[] = "arena";
static const char *const roles[] = {"", "authority", "player", "viewer"};

/* Made afresh by each process, so no input can hold a signature of theirs. */
static const char *const algorithms[] = {"EdDSA", "ES256"};
static sinew_keys signers, verifiers;

/* ---- Keys ---- */

static void add_pem(sinew_keys *keys, sinew_key_kind kind, const EVP_PKEY *key)
{
    BIO *pem = BIO_new(BIO_s_mem());
    fuzz_require(kind == SINEW_KEY_PUBLIC
                     ? PEM_write_bio_PUBKEY(pem, key)
                     : PEM_write_bio_PrivateKey(pem, key, NULL, NULL, 0, NULL, NULL));
    uint8_t text[1024];
    int size = BIO_read(pem, text, sizeof text);
    fuzz_require(size > 0 && sinew_keys_add(keys, kind, text, (size_t)size, NULL) == SINEW_OK);
    BIO_free(pem);
}

/* So that the sweep can fail it. */
static void *allocate_json(size_t size)
{
    return sinew_allocate(NULL, 1, size);
}

/* jansson's reader drops a byte that it has no room for, and notices only if it fails again. */
static void *allocate_until_starved(size_t size)
{
    return fuzz_run.starved ? NULL : allocate_json(size);
}

static void make_keys(void)
{
    if (signers.count > 0) {
        return;
    }
    const uint8_t *bytes = (const uint8_t *)secret;
    fuzz_require(sinew_keys_add(&signers, SINEW_KEY_SECRET, bytes, strlen(secret), NULL) == 0);
    fuzz_require(sinew_keys_add(&verifiers, SINEW_KEY_SECRET, bytes, strlen(secret), NULL) == 0);
    EVP_PKEY *pairs[] = {EVP_PKEY_Q_keygen(NULL, NULL, "ED25519"),
                         EVP_PKEY_Q_keygen(NULL, NULL, "EC", "P-256")};
    for (size_t i = 0; i < SINEW_COUNT(pairs); i++) {
        add_pem(&signers, SINEW_KEY_PRIVATE, pairs[i]);
        add_pem(&verifiers, SINEW_KEY_PUBLIC, pairs[i]);
        fuzz_require(strcmp(verifiers.items[i + 1].algorithm, algorithms[i]) == 0);
        EVP_PKEY_free(pairs[i]);
    }
}

/* ---- Tokens, by other code than the product's ---- */

static void add_base64(fuzz_bytes *token, const void *data, size_t size, char after)
{
    static unsigned char text[BASE64_SIZE];
    size_t length = (size_t)EVP_EncodeBlock(text, data, (int)size);
    while (length > 0 && text[length - 1] == '=') {
        length--;
    }
    for (size_t i = 0; i < length; i++) {
        text[i] = text[i] == '+' ? '-' : text[i] == '/' ? '_' : text[i];
    }
    fuzz_append(token, text, length);
    fuzz_append(token, &after, 1);
}

/* The token so far ends in its second dot. */
static void add_signature(fuzz_bytes *token)
{
    uint8_t mac[EVP_MAX_MD_SIZE];
    unsigned size;
    fuzz_require(
        HMAC(EVP_sha256(), secret, (int)strlen(secret), token->data, token->size - 1, mac, &size));
    add_base64(token, mac, size, '\0');
}

static fuzz_bytes sign(const uint8_t *data, size_t size, const uint8_t *newline)
{
    fuzz_bytes token = {0};
    size_t header_size = (size_t)(newline - data);
    add_base64(&token, data, header_size, '.');
    add_base64(&token, newline + 1, size - header_size - 1, '.');
    add_signature(&token);
    return token;
}

static bool is_signed_here(const char *text)
{
    const char *dot = strrchr(text, '.');
    if (!dot) {
        return false;
    }
    fuzz_bytes token = {0};
    fuzz_append(&token, text, (size_t)(dot - text) + 1);
    add_signature(&token);
    bool is_same = strcmp((char *)token.data, text) == 0;
    free(token.data);
    return is_same;
}

/* ---- Checks ---- */

static bool is_same_grant(const sinew_grant *a, const sinew_grant *b)
{
    return a->role == b->role && a->is_prefix == b->is_prefix && strcmp(a->room, b->room) == 0 &&
           a->counts_characters == b->counts_characters &&
           a->most_characters == b->most_characters && a->given_count == b->given_count &&
           memcmp(a->given, b->given, sizeof a->given) == 0;
}

static bool verify(const char *token, const char *ours, double now, sinew_grant *grant)
{
    sinew_error error;
    json_set_alloc_funcs(fuzz_run.starved ? allocate_json : allocate_until_starved, free);
    sinew_status status = sinew_token_verify(&verifiers, ours, token, now, grant, &error);
    if (status != SINEW_OK) {
        fuzz_require(status == SINEW_DENIED && is_same_grant(grant, &(sinew_grant){0}));
        fuzz_require_message(error.message);
    }
    return status == SINEW_OK;
}

static bool has_text(const json_t *object, const char *key, const char *text)
{
    const char *value = json_string_value(json_object_get(object, key));
    return value && strcmp(value, text) == 0;
}

/* The grant gives no more than the claims do. */
static void check_claims(const json_t *header, const json_t *claims, const sinew_grant *grant)
{
    fuzz_require(has_text(header, "alg", "HS256") && !json_object_get(header, "crit"));
    fuzz_require(json_number_value(json_object_get(claims, "exp")) > NOW);
    fuzz_require(json_number_value(json_object_get(claims, "nbf")) <= NOW + EARLY_SECONDS);
    fuzz_require(grant->role > 0 && grant->role < SINEW_COUNT(roles));
    fuzz_require(has_text(claims, "role", roles[grant->role]));
    fuzz_require(has_text(claims, grant->is_prefix ? "room_prefix" : "room", grant->room));
    fuzz_require(grant->is_prefix || grant->room[0]);

    const json_t *characters = json_object_get(claims, "characters");
    fuzz_require(grant->counts_characters == (characters != NULL));
    fuzz_require(grant->most_characters == json_integer_value(characters));
    fuzz_require(grant->given_count == json_array_size(characters));
    for (size_t i = 0; i < grant->given_count; i++) {
        fuzz_require(grant->given[i] == json_integer_value(json_array_get(characters, i)));
    }
}

/* A token that is minted from a grant gives it back, to its audience, until it expires. */
static void check_minting(const sinew_grant *grant, const sinew_key *key)
{
    char token[SINEW_TOKEN_SIZE];
    sinew_error error;
    sinew_grant again;
    json_set_alloc_funcs(allocate_json, free);
    if (!fuzz_succeeded(sinew_token_mint(key, grant, audience, NOW + 1, token, &error), &error)) {
        return;
    }
    /* Minting may have been starved, so only a failure from here on is an excuse. */
    bool was_starved = fuzz_run.starved;
    bool is_good = verify(token, audience, NOW, &again);
    fuzz_require(is_good ? is_same_grant(grant, &again) : fuzz_run.starved && !was_starved);
    fuzz_require(!verify(token, NULL, NOW, &again) && !verify(token, audience, NOW + 1, &again));
    char *last = &token[strlen(token) - 2];
    *last = *last == 'A' ? 'B' : 'A';
    fuzz_require(!verify(token, audience, NOW, &again));
}

static void try_claims(const uint8_t *data, size_t size, const uint8_t *newline)
{
    fuzz_bytes token = sign(data, size, newline);
    size_t header_size = (size_t)(newline - data);
    sinew_grant grant;
    if (verify((char *)token.data, NULL, NOW, &grant)) {
        json_set_alloc_funcs(malloc, free);
        json_t *header = json_loadb((const char *)data, header_size, 0, NULL);
        json_t *claims = json_loadb((const char *)newline + 1, size - header_size - 1, 0, NULL);
        check_claims(header, claims, &grant);
        json_decref(header);
        json_decref(claims);
        check_minting(&grant, &signers.items[size % signers.count]);
    } else if (!fuzz_run.starved) {
        sinew_fail(&fuzz_run.first_refusal, SINEW_DENIED, "token", "was refused");
    }
    free(token.data);
}

static void try_as_keys(const uint8_t *data, size_t size, sinew_key_kind kind)
{
    sinew_keys keys = {0};
    sinew_error error;
    if (sinew_keys_add(&keys, kind, data, size, &error) == SINEW_OK) {
        fuzz_require(keys.count > 0);
        fuzz_require((kind == SINEW_KEY_SECRET) == !strcmp(keys.items[0].algorithm, "HS256"));
    } else {
        fuzz_require_message(error.message);
    }
    sinew_keys_free(&keys);
}

static void try_as_it_is(const uint8_t *data, size_t size)
{
    fuzz_bytes text = {0};
    fuzz_append(&text, data, size);
    fuzz_append(&text, "", 1);
    sinew_grant grant;
    fuzz_require(!verify((char *)text.data, NULL, NOW, &grant) ||
                 is_signed_here((char *)text.data));

    /* A bar stands for the newline of a PEM file. */
    for (size_t i = 0; i < size; i++) {
        text.data[i] = text.data[i] == '|' ? '\n' : text.data[i];
    }
    try_as_keys(text.data, size, SINEW_KEY_SECRET);
    if (text.data[0] == '-') {
        try_as_keys(text.data, size, SINEW_KEY_PUBLIC);
    }
    free(text.data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    make_keys();
    const uint8_t *newline = memchr(data, '\n', size);
    if (newline && size <= SINEW_TOKEN_SIZE) {
        try_claims(data, size, newline);
    } else {
        try_as_it_is(data, size);
    }
    return 0;
}

/* ---- Seeds ---- */

/* Only the signature is wrong. */
static void seed_forgery(const char *algorithm)
{
    static const uint8_t signature[64] = {1, [32] = 1};
    char header[32];
    snprintf(header, sizeof header, "{\"alg\":\"%s\"}", algorithm);
    fuzz_bytes token = {0};
    add_base64(&token, header, strlen(header), '.');
    add_base64(&token, "{}", 2, '.');
    add_base64(&token, signature, sizeof signature, '\0');
    fuzz_seed(algorithm, FUZZ_SWEPT, token.data, token.size - 1);
    free(token.data);
}

void fuzz_make_seeds(void)
{
    static const char *const texts[] = {
        "{\"alg\":\"HS256\",\"typ\":\"JWT\"}\n"
        "{\"room\":\"arena\",\"role\":\"player\",\"characters\":[1,4294967295],\"exp\":1900000000}",
        "{\"alg\":\"HS256\"}\n"
        "{\"room_prefix\":\"\",\"role\":\"authority\",\"characters\":3,\"aud\":[\"x\",\"sinew\"],"
        "\"nbf\":1.7e9,\"exp\":1.9e9}",
        "{\"alg\":\"HS256\"}\n"
        "{\"room_prefix\":\"a room whose name is long, and has an \\u00e9\",\"role\":\"viewer\","
        "\"aud\":\"sinew\",\"exp\":1800000001}",
    };
    static const char public_key[] =
        "-----BEGIN PUBLIC KEY-----|MCowBQYDK2VwAyEAWGZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmY=|"
        "-----END PUBLIC KEY-----|";
    for (size_t i = 0; i < SINEW_COUNT(texts); i++) {
        const uint8_t *text = (const uint8_t *)texts[i];
        size_t size = strlen(texts[i]);
        fuzz_seed("claims", FUZZ_SWEPT, text, size);
        fuzz_bytes token = sign(text, size, memchr(text, '\n', size));
        fuzz_seed("token", FUZZ_SWEPT, token.data, token.size - 1);
        free(token.data);
    }
    for (size_t i = 0; i < SINEW_COUNT(algorithms); i++) {
        seed_forgery(algorithms[i]);
    }
    fuzz_seed("public key", FUZZ_SWEPT, public_key, strlen(public_key));
}
