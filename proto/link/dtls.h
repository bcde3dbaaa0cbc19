/* DTLS 1.2 with a pre-shared key, over memory. The handshake travels on a reliable stream, so it
 * needs no timer and no cookie, and only sealed application data is ever taken from strangers. */
#ifndef SINEW_LINK_DTLS_H
#define SINEW_LINK_DTLS_H

#include "link/tls.h"

enum {
    SINEW_DTLS_KEY_BYTES = 32,
    SINEW_DTLS_OVERHEAD = 13 + 8 + 16, /* A record's header, nonce and tag. */
};

/* For both ends, and for any thread. NULL if out of memory. Free it as any other context. */
sinew_tls_context *sinew_dtls_context_create(void);

/* The key must outlast it. NULL if out of memory. Destroy it with sinew_tls_destroy(). */
sinew_tls *sinew_dtls_create(sinew_tls_context *context, bool is_client,
                             const uint8_t key[SINEW_DTLS_KEY_BYTES]);

/* Takes the peer's flight, which is empty for a client's first call, and adds any answer to output.
 * False if the handshake has failed. */
bool sinew_dtls_shake(sinew_tls *dtls, const uint8_t *flight, size_t size, sinew_bytes *output,
                      bool *is_done);

/* Makes one record, of size + SINEW_DTLS_OVERHEAD bytes, and returns its number: 1, 2, 3 and so on.
 * 0 if out of memory. */
uint64_t sinew_dtls_seal(sinew_tls *dtls, const uint8_t *plain, size_t size, uint8_t *record);

/* The number that some bytes claim; 0 unless they have the form of exactly one such record. */
uint64_t sinew_dtls_peek(const uint8_t *record, size_t size);

/* For bytes that have passed that. False if they are forged or a replay, which changes nothing. */
bool sinew_dtls_open(sinew_tls *dtls, const uint8_t *record, size_t size, uint8_t *plain);

/* Bytes that no one can guess. */
bool sinew_dtls_random(void *bytes, size_t size);

#endif
