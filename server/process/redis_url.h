/* Where Redis is, and how to sign in. */
#ifndef SINEW_SERVER_REDIS_URL_H
#define SINEW_SERVER_REDIS_URL_H

#include "link/url.h"

enum { SINEW_REDIS_SECRET_SIZE = 1024 };

typedef struct sinew_redis_url {
    sinew_url address; /* As tcp or tls. */
    char user[SINEW_REDIS_SECRET_SIZE], password[SINEW_REDIS_SECRET_SIZE];
    char database[12]; /* Its number, or empty. */
} sinew_redis_url;

/* Takes "redis[s]://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE]", with %-escapes before the @. A
 * failure repeats none of the text, which may hold a password. */
sinew_status sinew_redis_url_parse(const char *text, sinew_redis_url *url, sinew_error *error);

#endif
