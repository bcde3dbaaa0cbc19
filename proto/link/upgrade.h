/* The HTTP exchange that opens a WebSocket (RFC 6455, section 4). */
#ifndef SINEW_LINK_UPGRADE_H
#define SINEW_LINK_UPGRADE_H

#include "link/http.h"
#include "link/url.h"

enum { SINEW_UPGRADE_PROOF_SIZE = 29 };

/* ---- A client's side ---- */

/* Writes the request. proof gets what the response must hold. False if out of memory. */
bool sinew_upgrade_ask(const sinew_url *url, char proof[SINEW_UPGRADE_PROOF_SIZE],
                       sinew_bytes *output);

sinew_status sinew_upgrade_check_response(const sinew_http_head *response, const char *proof,
                                          sinew_error *error);

/* ---- A server's ---- */

bool sinew_upgrade_is_asked(const sinew_http_head *request);

/* SINEW_UNSUPPORTED for another version of WebSocket. */
sinew_status sinew_upgrade_check_request(const sinew_http_head *request, sinew_error *error);

/* Writes the response. False if out of memory. */
bool sinew_upgrade_grant(const sinew_http_head *request, sinew_bytes *output);

#endif
