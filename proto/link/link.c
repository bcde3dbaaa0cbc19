/* SINEW_WITH_TLS and SINEW_WITH_WEBSOCKET are 1 or 0. A call behind a 0 is never compiled, so a
 * build without a layer needs no stand-ins for it. */
#include "link/link.h"

enum { LONGEST_RESPONSE = 16 << 10, MOST_BEFORE_PONG = 1 << 20 };

/* ---- Life ---- */

sinew_link sinew_link_begin(sinew_allocator allocator)
{
    sinew_bytes empty = {allocator};
    return (sinew_link){.sealed = empty, .input = empty, .draft = empty, .output = empty};
}

void sinew_link_free(sinew_link *link)
{
    if (SINEW_WITH_TLS) {
        sinew_tls_destroy(link->tls);
    }
    if (SINEW_WITH_WEBSOCKET) {
        sinew_websocket_destroy(link->websocket);
        sinew_http_destroy(link->response);
    }
    sinew_bytes_free(&link->sealed);
    sinew_bytes_free(&link->input);
    sinew_bytes_free(&link->draft);
    sinew_bytes_free(&link->output);
    *link = sinew_link_begin(link->input.allocator);
}

void sinew_link_trim(sinew_link *link)
{
    sinew_bytes_trim(&link->sealed);
    sinew_bytes_trim(&link->input);
    sinew_bytes_trim(&link->draft);
    sinew_bytes_trim(&link->output);
    if (SINEW_WITH_WEBSOCKET && link->websocket) {
        sinew_websocket_trim(link->websocket);
    }
}

sinew_status sinew_link_prepare(const sinew_url *url, const char *authority_file,
                                sinew_tls_context **context, sinew_error *error)
{
    *context = NULL;
    bool is_secure = sinew_scheme_is_secure(url->scheme);
    if (url->scheme == SINEW_SCHEME_UDP) {
        return sinew_fail(error, SINEW_INVALID, NULL,
                          "datagrams go beside a stream: connect to the server's tcp, tls, ws or "
                          "wss address, and ask for them");
    }
#ifdef __wasi__
    if (sinew_scheme_is_web(url->scheme)) {
        return SINEW_OK; /* The host's socket has both layers. */
    }
#endif
    if (!SINEW_WITH_WEBSOCKET && sinew_scheme_is_web(url->scheme)) {
        return sinew_fail(error, SINEW_UNSUPPORTED, NULL, "this build has no WebSocket");
    }
    if (SINEW_WITH_TLS && is_secure) {
        return sinew_tls_context_trust(authority_file, context, error);
    }
    return is_secure ? sinew_fail(error, SINEW_UNSUPPORTED, NULL, "this build has no TLS")
                     : SINEW_OK;
}

void sinew_link_forget(sinew_tls_context *context)
{
    if (SINEW_WITH_TLS) {
        sinew_tls_context_free(context);
    }
}

static bool secure(sinew_link *link, sinew_tls_context *context, const char *host)
{
    if (SINEW_WITH_TLS && context) {
        link->tls = sinew_tls_create(context, host);
    }
    return link->tls || !context;
}

bool sinew_link_connect(sinew_link *link, const sinew_url *url, sinew_tls_context *context)
{
    link->is_client = true;
    if (!secure(link, context, url->host)) {
        return false;
    }
    if (SINEW_WITH_WEBSOCKET && sinew_scheme_is_web(url->scheme)) {
        link->websocket = sinew_websocket_create(link->input.allocator, true);
        link->response = sinew_http_create(link->input.allocator, true);
        return link->websocket && link->response &&
               sinew_upgrade_ask(url, link->proof, sinew_link_draft(link));
    }
    return true;
}

bool sinew_link_accept(sinew_link *link, sinew_tls_context *context)
{
    return secure(link, context, NULL);
}

bool sinew_link_upgrade(sinew_link *link, const sinew_http_head *request)
{
    if (SINEW_WITH_WEBSOCKET) {
        link->websocket = sinew_websocket_create(link->input.allocator, false);
        return link->websocket && sinew_upgrade_grant(request, sinew_link_draft(link));
    }
    return false;
}

/* ---- In ---- */

uint8_t *sinew_link_room(sinew_link *link, size_t *size)
{
    return sinew_framing_room(link->tls ? &link->sealed : &link->input, size);
}

void sinew_link_receive(sinew_link *link, size_t size)
{
    if (!link->tls) {
        link->input.end += size;
    } else if (SINEW_WITH_TLS && link->end.status == SINEW_OK) {
        link->sealed.end += size;
        sinew_status status = sinew_tls_open(link->tls, &link->sealed, &link->input, &link->end);
        link->is_mute |= status != SINEW_OK && status != SINEW_CLOSED;
    }
}

bool sinew_link_has_input(const sinew_link *link)
{
    return sinew_bytes_size(&link->input) > 0 || link->end.status != SINEW_OK ||
           (SINEW_WITH_WEBSOCKET && link->websocket &&
            !sinew_websocket_is_starved(link->websocket));
}

/* A server stops reading from a peer that does not read. A client cannot, so it stops answering. */
static sinew_bytes *place_for_pongs(sinew_link *link)
{
    size_t unsent = sinew_bytes_size(&link->draft) + sinew_bytes_size(&link->output);
    return link->is_client && unsent > MOST_BEFORE_PONG ? NULL : sinew_link_draft(link);
}

static sinew_status peek_frames(sinew_link *link, size_t limit, sinew_framed *message,
                                sinew_error *error)
{
    sinew_status status = SINEW_OK;
    bool is_whole = false;
    if (SINEW_WITH_WEBSOCKET && link->response) {
        status = sinew_http_read(link->response, &link->input, LONGEST_RESPONSE, &is_whole, error);
    }
    if (SINEW_WITH_WEBSOCKET && is_whole) {
        status =
            sinew_upgrade_check_response(sinew_http_head_of(link->response), link->proof, error);
        sinew_http_destroy(link->response);
        link->response = NULL;
    }
    if (SINEW_WITH_WEBSOCKET && status == SINEW_OK && !link->response) {
        status = sinew_websocket_peek(link->websocket, &link->input, limit, place_for_pongs(link),
                                      message, error);
    }
    /* A peer that has closed, or has lost its place in the frames, is owed only a close. */
    link->is_mute |= status != SINEW_OK && status != SINEW_LIMIT;
    return status;
}

sinew_status sinew_link_peek(sinew_link *link, size_t limit, sinew_framed *message,
                             sinew_error *error)
{
    *message = (sinew_framed){0};
    sinew_status status = link->websocket ? peek_frames(link, limit, message, error)
                                          : sinew_framing_peek(&link->input, limit, message, error);
    if (status != SINEW_OK || message->data || link->end.status == SINEW_OK) {
        return status;
    }
    return sinew_fail(error, link->end.status, link->end.field, "%s", link->end.message);
}

void sinew_link_consume(sinew_link *link, sinew_framed message)
{
    if (SINEW_WITH_WEBSOCKET && link->websocket) {
        sinew_websocket_consume(link->websocket);
    } else {
        sinew_bytes_consume(&link->input, message.span);
    }
}

/* ---- Out ---- */

bool sinew_link_send(sinew_link *link, const uint8_t *messages, size_t size)
{
    if (link->is_mute) {
        return true;
    }
    if (!link->websocket) {
        return sinew_bytes_append(sinew_link_draft(link), messages, size);
    }
    while (SINEW_WITH_WEBSOCKET && size > 0) {
        uint64_t length;
        size_t prefix = sinew_varint_read(messages, size, &length);
        if (!sinew_websocket_send(link->websocket, messages + prefix, (size_t)length,
                                  sinew_link_draft(link))) {
            return false;
        }
        messages += prefix + length;
        size -= prefix + (size_t)length;
    }
    return true;
}

bool sinew_link_flush(sinew_link *link)
{
    if (!SINEW_WITH_TLS || !link->tls) {
        return true;
    }
    if (link->end.status != SINEW_OK && link->end.status != SINEW_CLOSED) {
        sinew_bytes_free(&link->draft); /* All that may follow is OpenSSL's alert. */
    }
    return sinew_tls_seal(link->tls, &link->draft, &link->output);
}

bool sinew_link_finish(sinew_link *link, const sinew_error *reason)
{
    link->is_mute = true;
    if (SINEW_WITH_WEBSOCKET && link->websocket && !link->response &&
        !sinew_websocket_close(link->websocket, reason, sinew_link_draft(link))) {
        return false;
    }
    if (SINEW_WITH_TLS && link->tls && sinew_link_flush(link)) {
        sinew_tls_finish(link->tls);
    }
    return sinew_link_flush(link);
}
