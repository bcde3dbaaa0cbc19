#ifndef SINEW_CLIENT_CLIENT_DEF_H
#define SINEW_CLIENT_CLIENT_DEF_H

#include "link/url.h"

#include <sinew/client.h>

/* Checks a caller's definition, which may be NULL, and fills in its timeout. */
sinew_status sinew_client_def_read(const sinew_client_def *given, sinew_client_def *def,
                                   sinew_url *url, sinew_error *error);

#endif
