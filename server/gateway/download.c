#include "gateway/download.h"

#include "gateway/http_routes.h"
#include "io/clock.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

enum { PIECE_BYTES = 64 << 10 };

typedef struct download {
    sinew_stream stream;
    sinew_gateway *gateway;
    sinew_linked_list in_all;
    sinew_file_request file_request;
    double moved_at;
    bool is_working, is_closed;

    /* The pool's while it is working. */
    uv_work_t work;
    sinew_file file;
    int failure; /* An errno. */
    uint64_t left;
    size_t piece_size;
    uint8_t piece[PIECE_BYTES];
} download;

static void destroy(download *self)
{
    if (self->file.descriptor >= 0) {
        close(self->file.descriptor);
    }
    self->gateway->download_count--;
    sinew_release(NULL, self, 1, sizeof *self);
}

/* ---- On the pool ---- */

static void open_file(uv_work_t *work)
{
    download *self = work->data;
    self->failure =
        sinew_file_open(self->file_request.folder, self->file_request.path, &self->file);
}

static void read_piece(uv_work_t *work)
{
    download *self = work->data;
    size_t wanted = self->left < PIECE_BYTES ? (size_t)self->left : PIECE_BYTES;
    ssize_t size = read(self->file.descriptor, self->piece, wanted);
    self->failure = size > 0 || (size < 0 && errno == EINTR) ? 0 : EIO;
    self->piece_size = size > 0 ? (size_t)size : 0;
}

/* ---- On the gateway's thread ---- */

static void on_worked(uv_work_t *work, int result);

static void start_work(download *self, uv_work_cb task)
{
    self->is_working = true;
    self->work.data = self;
    uv_queue_work(self->gateway->loop, &self->work, task, on_worked);
}

static void continue_work(sinew_stream *stream)
{
    download *self = SINEW_CONTAINER_OF(stream, download, stream);
    bool is_flushed = sinew_stream_flush(stream);
    if (stream->cannot_write) {
        sinew_stream_close(stream);
    } else if (!self->is_working && self->left == 0) {
        sinew_stream_finish(stream, NULL);
    } else if (!self->is_working && is_flushed) {
        start_work(self, read_piece);
    }
    sinew_stream_wait(stream, false);
}

static bool write_head(download *self, sinew_bytes *output)
{
    const sinew_file_request *file_request = &self->file_request;
    sinew_response response = {.is_head_only = file_request->is_head_only,
                               .fields = file_request->fields};
    if (self->failure != 0) {
        bool is_busy =
            self->failure == EMFILE || self->failure == ENFILE || self->failure == ENOMEM;
        const char *words = is_busy                   ? "the server is out of file descriptors\n"
                            : self->failure == EACCES ? "the server may not read that file\n"
                                                      : file_request->if_absent;
        response.status = is_busy ? 503 : self->failure == EACCES ? 403 : 404;
        response.body = words;
        response.size = strlen(words);
        return sinew_http_respond(&response, output);
    }
    response.status = sinew_http_list_has(file_request->known_tag, self->file.tag) ? 304 : 200;
    response.type = file_request->type;
    response.tag = self->file.tag;
    response.size = self->file.size;
    response.is_head_only = true;
    self->left = response.status == 200 && !file_request->is_head_only ? self->file.size : 0;
    return sinew_http_respond(&response, output);
}

/* A file that has shrunk or cannot be read leaves the body short, which the client will notice. */
static bool write_piece(download *self, sinew_bytes *output)
{
    self->left -= self->piece_size;
    return self->failure == 0 && sinew_bytes_append(output, self->piece, self->piece_size);
}

static void on_worked(uv_work_t *work, int result)
{
    (void)result;
    download *self = work->data;
    self->is_working = false;
    self->moved_at = sinew_now();
    if (self->is_closed) {
        destroy(self);
    } else if (!sinew_stream_is_closing(&self->stream)) {
        sinew_bytes *output = sinew_link_draft(&self->stream.endpoint.link);
        if (self->left > 0 ? write_piece(self, output) : write_head(self, output)) {
            continue_work(&self->stream);
        } else {
            sinew_stream_close(&self->stream);
        }
    }
}

static void on_closed(sinew_stream *stream)
{
    download *self = SINEW_CONTAINER_OF(stream, download, stream);
    sinew_list_remove(&self->in_all);
    self->is_closed = true;
    if (!self->is_working) {
        destroy(self);
    }
}

sinew_status sinew_download_begin(sinew_gateway *gateway, sinew_stream *stream,
                                  const sinew_file_request *file_request, sinew_error *error)
{
    static const sinew_stream_calls calls = {continue_work, on_closed};
    if (gateway->download_count >= gateway->server->config->downloads) {
        return sinew_fail(error, SINEW_LIMIT, NULL, "%zu files are being sent already",
                          gateway->download_count);
    }
    download *self = sinew_allocate(NULL, 1, sizeof *self);
    if (!self) {
        return sinew_fail(error, SINEW_NO_MEMORY, NULL, "out of memory for a download");
    }
    self->stream = (sinew_stream){sinew_stream_detach(stream), .ignores_input = true};
    self->gateway = gateway;
    self->file_request = *file_request;
    self->moved_at = sinew_now();
    self->file.descriptor = -1;
    gateway->download_count++;
    sinew_list_init(&self->in_all);
    sinew_list_append(&gateway->downloads, &self->in_all);
    if (sinew_stream_open(&self->stream, gateway->loop, &calls, &gateway->counters)) {
        start_work(self, open_file);
    } else {
        on_closed(&self->stream);
    }
    return SINEW_OK;
}

void sinew_downloads_check_time(sinew_gateway *gateway, double now)
{
    for (sinew_linked_list *at = gateway->downloads.next; at != &gateway->downloads;
         at = at->next) {
        download *self = SINEW_CONTAINER_OF(at, download, in_all);
        double patience = self->stream.is_shut ? SINEW_LINGER_SECONDS
                                               : gateway->server->config->limits.idle_seconds;
        if (now - fmax(self->moved_at, self->stream.blocked_at) > patience) {
            sinew_stream_close(&self->stream);
        }
    }
}
