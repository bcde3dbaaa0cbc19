/* A server's news as replies. */
#ifndef SINEW_CLIENT_NEWS_H
#define SINEW_CLIENT_NEWS_H

#include "wire/mappings.h"

#include <sinew/client.h>

/* The rigs and profiles that newcomers may name. */
typedef struct sinew_definitions {
    sinew_allocator allocator;
    struct sinew_kept_definition *first;
    size_t bytes;
} sinew_definitions;

void sinew_definitions_free(sinew_definitions *definitions);

/* Fills a zeroed reply, whose news stays SINEW_NEWS_NONE if there is nothing for the caller. */
void sinew_news_decode(sinew_codec *codec, const Sinew__V1__News *message,
                       sinew_definitions *definitions, sinew_reply *reply);

#endif
