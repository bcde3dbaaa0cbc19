/* An upload is a request that takes too long to unpack on its room's thread: one that comes in
 * slices, or that puts a large clip or mesh. Another thread joins it, unpacks it and builds its
 * bulk. Meanwhile its member's later requests wait, and no one else does. */
#ifndef SINEW_SERVER_UPLOAD_H
#define SINEW_SERVER_UPLOAD_H

#include "room/room.h"

typedef struct sinew_upload {
    sinew_side_job job;
    sinew_bulk_table *bulks;
    uint64_t sequence;
    size_t unpack_budget;
    bool may_build_mesh;
    struct sinew_slice *newest;
    size_t size;
    sinew_arena slices;

    bool is_running, is_ready;
    sinew_waker waker; /* All zero once it has been abandoned. */

    /* What it comes to. Unless error says otherwise, the request is there without its bulk. */
    sinew_error error;
    ProtobufCMessage *request;
    sinew_bulk *bulk;
    sinew_arena arena;
} sinew_upload;

/* Whether a request that has come whole is one for another thread. */
bool sinew_upload_is_needed(const sinew_heading *heading, size_t size);

/* Copies the next bytes of the member's request. *upload is made if it is NULL. */
sinew_status sinew_upload_add(sinew_upload **upload, const sinew_member *member, uint64_t sequence,
                              ProtobufCBinaryData bytes, sinew_error *error);

/* After the last bytes. It is then ready, or else running until the waker is woken. */
void sinew_upload_start(sinew_upload *upload, const sinew_room_context *context, sinew_waker waker);

/* At any time. upload may be NULL. */
void sinew_upload_abandon(sinew_upload *upload);

#endif
