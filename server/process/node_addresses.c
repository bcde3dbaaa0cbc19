#include "process/node_addresses.h"

#include "support/text.h"

#include <string.h>

/* A browser can follow only a WebSocket, whereas a proxy may have taken the TLS off. */
static int fitness(const sinew_url *url, const sinew_link *link)
{
    return 1 + 2 * (sinew_scheme_is_web(url->scheme) == (link->websocket != NULL)) +
           (sinew_scheme_is_secure(url->scheme) == (link->tls != NULL));
}

const char *sinew_addresses_choose(const char *addresses, const sinew_link *link,
                                   char url[SINEW_URL_SIZE])
{
    int best = 0;
    char word[SINEW_URL_SIZE];
    for (int i = 0; sinew_words_get(addresses, i, word, sizeof word); i++) {
        sinew_url parsed;
        if (sinew_url_parse(word, &parsed, NULL) == SINEW_OK && fitness(&parsed, link) > best) {
            best = fitness(&parsed, link);
            memcpy(url, word, strlen(word) + 1);
        }
    }
    return best > 0 ? url : NULL;
}
