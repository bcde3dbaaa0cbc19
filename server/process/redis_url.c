#include "process/redis_url.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool unescape(const char *at, const char *end, char text[SINEW_REDIS_SECRET_SIZE])
{
    size_t size = 0;
    for (; at < end && size < SINEW_REDIS_SECRET_SIZE - 1; size++) {
        bool is_escape = *at == '%';
        if (is_escape && !(isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2]))) {
            return false;
        }
        text[size] = (char)(is_escape ? strtol((char[]){at[1], at[2], '\0'}, NULL, 16) : *at);
        at += is_escape ? 3 : 1;
    }
    return at == end && strlen(text) == size;
}

/* Without a colon it is all password, as for redis-cli. */
static bool parse_credentials(const char *start, const char *end, sinew_redis_url *url)
{
    const char *colon = memchr(start, ':', (size_t)(end - start));
    return (!colon || unescape(start, colon, url->user)) &&
           unescape(colon ? colon + 1 : start, end, url->password);
}

static bool parse_place(const char *text, bool is_secure, sinew_redis_url *url)
{
    size_t length = strcspn(text, "/");
    const char *database = text + length + (text[length] == '/');
    const char *host_end = *text == '[' ? text + strcspn(text, "]") : text;
    char address[SINEW_URL_SIZE];
    int size = snprintf(address, sizeof address, "%s://%.*s%s", is_secure ? "tls" : "tcp",
                        (int)length, text, strchr(host_end, ':') ? "" : ":6379");
    snprintf(url->database, sizeof url->database, "%s", database);
    return size < (int)sizeof address &&
           sinew_url_parse(address, &url->address, NULL) == SINEW_OK &&
           strlen(database) == strspn(url->database, "0123456789");
}

sinew_status sinew_redis_url_parse(const char *text, sinew_redis_url *url, sinew_error *error)
{
    *url = (sinew_redis_url){0};
    bool is_secure = strncmp(text, "rediss://", strlen("rediss://")) == 0;
    if (is_secure || strncmp(text, "redis://", strlen("redis://")) == 0) {
        const char *start = text + strlen("redis://") + is_secure, *at = strrchr(start, '@');
        if (at && !parse_credentials(start, at, url)) {
            return sinew_fail(
                error, SINEW_INVALID, NULL,
                "has a password that is too long, or a %% in it that is not written as %%25");
        }
        if (parse_place(at ? at + 1 : start, is_secure, url)) {
            return SINEW_OK;
        }
    }
    return sinew_fail(
        error, SINEW_INVALID, NULL,
        "must be redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE], or the same with rediss");
}
