/* TLS 1.2 and later, through OpenSSL, between queues of bytes. */
#ifndef SINEW_LINK_TLS_H
#define SINEW_LINK_TLS_H

#include "link/bytes.h"

/* What many connections share. It lasts as long as any of them, even once it is freed. */
typedef struct ssl_ctx_st sinew_tls_context;
typedef struct ssl_st sinew_tls;

/* Both files are PEM. The first has the server's certificate, and then any that vouch for it. */
sinew_status sinew_tls_context_serve(const char *certificate_file, const char *key_file,
                                     sinew_tls_context **context, sinew_error *error);

/* For clients, which trust the authorities in a PEM file; with NULL, the system's. */
sinew_status sinew_tls_context_trust(const char *authority_file, sinew_tls_context **context,
                                     sinew_error *error);

/* Gives a client's context a certificate to show. A failure frees the context. */
sinew_status sinew_tls_context_identify(const char *certificate_file, const char *key_file,
                                        sinew_tls_context **context, sinew_error *error);

/* Whether a server's certificate covers that host name. */
bool sinew_tls_context_is_for(const sinew_tls_context *context, const char *name, size_t length);

void sinew_tls_context_free(sinew_tls_context *context);

/* A client gives the name or address that the server must prove; a server gives NULL. Returns NULL
 * if out of memory. */
sinew_tls *sinew_tls_create(sinew_tls_context *context, const char *host);
void sinew_tls_destroy(sinew_tls *tls);

/* Takes all of sealed, and adds what it held to plain. The peer's farewell is SINEW_CLOSED. Seal
 * afterwards, even after a failure: there may be an answer to send. */
sinew_status sinew_tls_open(sinew_tls *tls, sinew_bytes *sealed, sinew_bytes *plain,
                            sinew_error *error);

/* The reverse, though plain has to wait for the handshake. False if out of memory. */
bool sinew_tls_seal(sinew_tls *tls, sinew_bytes *plain, sinew_bytes *sealed);

/* Adds to sealed what OpenSSL has written. False if out of memory. */
bool sinew_tls_take_output(sinew_tls *tls, sinew_bytes *sealed);

/* Has the next seal end with a farewell. */
void sinew_tls_finish(sinew_tls *tls);

#endif
