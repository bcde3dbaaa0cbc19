/* A server's news as replies. */
#ifndef SINEW_CLIENT_NEWS_H
#define SINEW_CLIENT_NEWS_H

#include "wire/mappings.h"

#include <sinew/client.h>
#include <sinew/compact.h>

/* The rigs and profiles that newcomers and poses may name. */
typedef struct sinew_definitions {
    sinew_allocator allocator;
    struct sinew_kept_definition *first;
    size_t bytes;
} sinew_definitions;

void sinew_definitions_free(sinew_definitions *definitions);

/* That of a rig, which is good until the rig is forgotten. NULL after a failure. */
const sinew_compact_table *sinew_definitions_table(sinew_definitions *definitions, uint32_t id,
                                                   sinew_codec *codec, size_t *bone_count);

/* Fills a zeroed reply, whose news stays SINEW_NEWS_NONE if there is nothing for the caller. */
void sinew_news_decode(sinew_codec *codec, const Sinew__V1__News *message,
                       sinew_definitions *definitions, sinew_reply *reply);

#endif
