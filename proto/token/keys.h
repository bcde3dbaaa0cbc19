/* The keys that sign and verify tokens. A key's kind settles its one algorithm, so that a token
 * cannot choose how it is checked: HS256 for a secret, EdDSA for Ed25519, ES256 for P-256, and
 * RS256 for RSA. */
#ifndef SINEW_TOKEN_KEYS_H
#define SINEW_TOKEN_KEYS_H

#include <sinew/base.h>

enum { SINEW_MAX_KEYS = 32, SINEW_LONGEST_SIGNATURE = 1024 };

typedef struct sinew_key {
    const char *algorithm;
    struct evp_pkey_st *material;
    uint64_t fingerprint; /* The same on every server, and never 0. It gives no secret away. */
} sinew_key;

/* All zero holds none. */
typedef struct sinew_keys {
    sinew_key items[SINEW_MAX_KEYS];
    size_t count;
} sinew_keys;

typedef enum sinew_key_kind {
    SINEW_KEY_SECRET,  /* Any bytes, at least 32. A newline at the end may or may not count. */
    SINEW_KEY_PUBLIC,  /* One or more, in PEM. */
    SINEW_KEY_PRIVATE, /* Likewise, unencrypted. */
} sinew_key_kind;

/* Some may have been added by the time of a failure. No message quotes a key. */
sinew_status sinew_keys_add(sinew_keys *keys, sinew_key_kind kind, const uint8_t *data, size_t size,
                            sinew_error *error);
sinew_status sinew_keys_load(sinew_keys *keys, sinew_key_kind kind, const char *path,
                             sinew_error *error);
void sinew_keys_free(sinew_keys *keys);

bool sinew_keys_have(const sinew_keys *keys, uint64_t fingerprint);

/* The first 64 bits of the SHA-256, with the lowest set; or 0 if out of memory. */
uint64_t sinew_fingerprint(const void *data, size_t size);

/* Returns the signature's size, or 0. */
size_t sinew_key_sign(const sinew_key *key, const char *text, size_t length,
                      uint8_t signature[SINEW_LONGEST_SIGNATURE]);
bool sinew_key_verify(const sinew_key *key, const char *text, size_t length,
                      const uint8_t *signature, size_t size);

#endif
