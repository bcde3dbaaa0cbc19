#include "link/dtls.h"

#include <openssl/err.h>
#include <openssl/rand.h>
#include <openssl/ssl.h>

#include <limits.h>
#include <string.h>

/* The key is fresh for each connection, so a key exchange would add nothing. The cipher must be an
 * AEAD: with encrypt-then-MAC, OpenSSL ends the session at the first forged record. */
#define CIPHER "PSK-AES128-GCM-SHA256"
#define IDENTITY "sinew"

enum { LARGEST_RECORD = 1400, NUMBER_AT = 5, LENGTH_AT = 11, HEADER_BYTES = 13 };

static unsigned give_server_key(SSL *dtls, const char *identity, unsigned char *key, unsigned room)
{
    (void)identity;
    if (room < SINEW_DTLS_KEY_BYTES) {
        return 0;
    }
    memcpy(key, SSL_get_app_data(dtls), SINEW_DTLS_KEY_BYTES);
    return SINEW_DTLS_KEY_BYTES;
}

static unsigned give_client_key(SSL *dtls, const char *hint, char *identity, unsigned identity_room,
                                unsigned char *key, unsigned room)
{
    (void)hint;
    snprintf(identity, identity_room, IDENTITY);
    return give_server_key(dtls, identity, key, room);
}

/* OpenSSL would otherwise repeat a flight after a second of the system's clock. */
static unsigned longest_timeout(SSL *dtls, unsigned microseconds)
{
    (void)dtls;
    (void)microseconds;
    return UINT_MAX;
}

sinew_tls_context *sinew_dtls_context_create(void)
{
    SSL_CTX *context = SSL_CTX_new(DTLS_method());
    if (context && SSL_CTX_set_min_proto_version(context, DTLS1_2_VERSION) &&
        SSL_CTX_set_max_proto_version(context, DTLS1_2_VERSION) &&
        SSL_CTX_set_cipher_list(context, CIPHER)) {
        SSL_CTX_set_options(context,
                            SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET | SSL_OP_NO_QUERY_MTU);
        SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
        SSL_CTX_set_max_send_fragment(context, LARGEST_RECORD);
        SSL_CTX_set_psk_server_callback(context, give_server_key);
        SSL_CTX_set_psk_client_callback(context, give_client_key);
        return context;
    }
    SSL_CTX_free(context);
    ERR_clear_error();
    return NULL;
}

sinew_tls *sinew_dtls_create(sinew_tls_context *context, bool is_client,
                             const uint8_t key[SINEW_DTLS_KEY_BYTES])
{
    SSL *dtls = SSL_new(context);
    if (dtls) {
        SSL_set_bio(dtls, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
    }
    if (!dtls || !SSL_get_rbio(dtls) || !SSL_get_wbio(dtls) ||
        !SSL_set_app_data(dtls, (void *)key)) {
        SSL_free(dtls);
        ERR_clear_error();
        return NULL;
    }
    SSL_set_mtu(dtls, LARGEST_RECORD);
    DTLS_set_timer_cb(dtls, longest_timeout);
    (is_client ? SSL_set_connect_state : SSL_set_accept_state)(dtls);
    return dtls;
}

bool sinew_dtls_shake(sinew_tls *dtls, const uint8_t *flight, size_t size, sinew_bytes *output,
                      bool *is_done)
{
    ERR_clear_error();
    size_t moved;
    bool is_well = size == 0 || BIO_write_ex(SSL_get_rbio(dtls), flight, size, &moved) == 1;
    int result = is_well ? SSL_do_handshake(dtls) : 0;
    *is_done = result == 1;
    is_well = is_well && (*is_done || SSL_get_error(dtls, result) == SSL_ERROR_WANT_READ) &&
              sinew_tls_take_output(dtls, output);
    ERR_clear_error();
    return is_well;
}

static uint64_t read_big_endian(const uint8_t *bytes, size_t size)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++) {
        value = value << 8 | bytes[i];
    }
    return value;
}

uint64_t sinew_dtls_peek(const uint8_t *record, size_t size)
{
    /* Application data of DTLS 1.2, in the epoch that follows the handshake. */
    static const uint8_t start[NUMBER_AT] = {SSL3_RT_APPLICATION_DATA, 0xfe, 0xfd, 0, 1};
    bool is_record = size > SINEW_DTLS_OVERHEAD && memcmp(record, start, sizeof start) == 0 &&
                     read_big_endian(record + LENGTH_AT, 2) == size - HEADER_BYTES;
    return is_record ? read_big_endian(record + NUMBER_AT, LENGTH_AT - NUMBER_AT) : 0;
}

/* So that a failure leaves nothing for the next call, or for our host, to find. */
static void discard(BIO *buffer)
{
    (void)BIO_reset(buffer);
    ERR_clear_error();
}

uint64_t sinew_dtls_seal(sinew_tls *dtls, const uint8_t *plain, size_t size, uint8_t *record)
{
    size_t moved;
    if (SSL_write_ex(dtls, plain, size, &moved) == 1 &&
        BIO_read_ex(SSL_get_wbio(dtls), record, size + SINEW_DTLS_OVERHEAD, &moved) == 1 &&
        sinew_dtls_peek(record, moved) != 0) {
        return sinew_dtls_peek(record, moved);
    }
    discard(SSL_get_wbio(dtls));
    return 0;
}

bool sinew_dtls_open(sinew_tls *dtls, const uint8_t *record, size_t size, uint8_t *plain)
{
    size_t moved;
    if (BIO_write_ex(SSL_get_rbio(dtls), record, size, &moved) == 1 &&
        SSL_read_ex(dtls, plain, size - SINEW_DTLS_OVERHEAD, &moved) == 1 &&
        moved == size - SINEW_DTLS_OVERHEAD) {
        return true;
    }
    discard(SSL_get_rbio(dtls));
    return false;
}

bool sinew_dtls_random(void *bytes, size_t size)
{
    return RAND_bytes(bytes, (int)size) == 1;
}
