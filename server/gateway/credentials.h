/* The keys that tokens are checked with, and the certificate, as their files last had them. */
#ifndef SINEW_SERVER_CREDENTIALS_H
#define SINEW_SERVER_CREDENTIALS_H

#include "link/tls.h"
#include "process/config.h"
#include "process/key_ring.h"

typedef struct sinew_credentials {
    const sinew_config *config;
    sinew_key_ring *keys;
    sinew_tls_context *certificate; /* NULL without one. */
    uint32_t stamp, seen; /* Of the files' identities and times: as loaded, and at the last look. */
} sinew_credentials;

/* Close it even if this fails. */
sinew_status sinew_credentials_open(sinew_credentials *self, const sinew_config *config,
                                    sinew_key_ring *keys, sinew_error *error);
void sinew_credentials_close(sinew_credentials *self);

/* Reads the files again, and logs how that went. Keys that do not all load change nothing, and nor
 * does a certificate that does not. A key file that is gone or empty has had its keys removed,
 * unless they were the last. */
void sinew_credentials_reload(sinew_credentials *self);

/* The same if any of them has changed, since Kubernetes replaces a secret without a signal. It
 * waits for a call that finds no further change, or a half-written file would end members. */
void sinew_credentials_watch(sinew_credentials *self);

/* Everything, if the server has no keys. token may be NULL. */
sinew_status sinew_credentials_grant(const sinew_credentials *self, const char *token,
                                     sinew_grant *grant, sinew_error *error);

#endif
