/* The event loop. */
#ifndef SINEW_SERVER_SERVER_H
#define SINEW_SERVER_SERVER_H

#include "link/url.h"
#include "lobby.h"

/* Listens on every URL or none, says so on stdout, and serves until SIGINT or SIGTERM. */
sinew_status sinew_serve(sinew_lobby *lobby, sinew_url *urls, size_t url_count, sinew_error *error);

#endif
