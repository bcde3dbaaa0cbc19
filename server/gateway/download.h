/* A connection while it is sent a file, a piece at a time as its socket takes them. The disk is
 * read on libuv's pool, so it never holds the gateway up. A download is no pending connection, and
 * no newcomer evicts it.
 */
#ifndef SINEW_SERVER_DOWNLOAD_H
#define SINEW_SERVER_DOWNLOAD_H

#include "gateway/files.h"
#include "gateway/gateway.h"
#include "link/http.h"

enum { SINEW_FILE_FIELDS_SIZE = 4096 };

typedef struct sinew_file_request {
    const char *folder;
    char path[SINEW_FILE_PATH_SIZE];
    const char *type;
    char fields[SINEW_FILE_FIELDS_SIZE]; /* More lines for the head. */
    const char *if_absent;               /* What to say with 404. */
    char known_tag[SINEW_HTTP_VALUE_SIZE];
    bool is_head_only;
} sinew_file_request;

/* Takes the stream's endpoint, unless it fails. */
sinew_status sinew_download_begin(sinew_gateway *gateway, sinew_stream *stream,
                                  const sinew_file_request *file_request, sinew_error *error);

/* Closes those whose clients have stopped reading; or all, for a time of INFINITY. */
void sinew_downloads_check_time(sinew_gateway *gateway, double now);

#endif
