/* A node's addresses as clients reach it: one text of URLs, with a space between them. */
#ifndef SINEW_SERVER_NODE_ADDRESSES_H
#define SINEW_SERVER_NODE_ADDRESSES_H

#include "link/link.h"

enum { SINEW_MOST_ADVERTISED = 4, SINEW_ADDRESSES_SIZE = SINEW_MOST_ADVERTISED * SINEW_URL_SIZE };

/* Writes the one that best suits a client on such a link to url, and returns that; or NULL if there
 * is none. */
const char *sinew_addresses_choose(const char *addresses, const sinew_link *link,
                                   char url[SINEW_URL_SIZE]);

#endif
