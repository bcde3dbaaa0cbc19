/* A connection while it is sent a file, a piece at a time as its socket takes them. The disk is
 * read on libuv's pool, so it never holds the door up. A download is no guest, and no newcomer
 * evicts it.
 */
#ifndef SINEW_SERVER_DOWNLOAD_H
#define SINEW_SERVER_DOWNLOAD_H

#include "gateway/gateway.h"
#include "gateway/files.h"
#include "link/http.h"

enum { SINEW_ORDER_FIELDS_SIZE = 4096 };

typedef struct sinew_order {
    const char *folder;
    char path[SINEW_FILE_PATH_SIZE];
    const char *type;
    char fields[SINEW_ORDER_FIELDS_SIZE]; /* More lines for the head. */
    const char *if_absent;                /* What to say with 404. */
    char known_tag[SINEW_HTTP_VALUE_SIZE];
    bool is_head_only;
} sinew_order;

/* Takes the stream's cord, unless it fails. */
sinew_status sinew_download_begin(sinew_door *door, sinew_stream *stream, const sinew_order *order,
                                  sinew_error *error);

/* Closes those whose clients have stopped reading; or all, for a time of INFINITY. */
void sinew_downloads_check_time(sinew_door *door, double now);

#endif
