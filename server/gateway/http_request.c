#include "gateway/http_request.h"

#include "gateway/metrics.h"
#include "gateway/pages.h"

static void report_state(sinew_pending_connection *self, bool needs_readiness)
{
    const sinew_cluster *cluster = self->gateway->cluster;
    sinew_error words;
    sinew_fail(&words, SINEW_OK, NULL, "ok");
    if (needs_readiness && self->gateway->state != SINEW_GATEWAY_OPEN) {
        sinew_fail(&words, SINEW_CLOSED, NULL, SINEW_STOPPING);
    } else if (needs_readiness && cluster && cluster->phase == SINEW_CLUSTER_JOINING) {
        sinew_fail(&words, SINEW_IO, NULL, "the server is waiting for Redis");
    } else if (self->gateway->state != SINEW_GATEWAY_SHUT) {
        sinew_check_health(self->gateway->server, &words);
    }
    sinew_pending_respond_in_words(self, words.status == SINEW_OK ? 200 : 503, &words);
}

static void report(sinew_pending_connection *self, sinew_page page)
{
    sinew_server_context *server = self->gateway->server;
    bool is_metrics = page == SINEW_PAGE_METRICS;
    sinew_bytes text = {0};
    if (is_metrics
            ? sinew_metrics_print(server, &self->gateway->counters, self->gateway->cluster, &text)
            : sinew_pages_print_settings(server->config, &text)) {
        const char *type = is_metrics ? SINEW_METRICS_TYPE : "application/json";
        sinew_pending_respond(self, (sinew_response){200, type, text.data, text.end});
    } else {
        sinew_stream_close(&self->stream);
    }
    sinew_bytes_free(&text);
}

static void send_file(sinew_pending_connection *self, sinew_page page)
{
    sinew_file_request file_request;
    sinew_error error;
    if (!sinew_pages_find_file(self->gateway->server->config, &self->site, page,
                               sinew_http_head_of(self->request), &file_request)) {
        sinew_fail(&error, SINEW_NOT_FOUND, NULL, "this port has no such page");
        sinew_pending_refuse_request(self, 404, &error);
    } else if (sinew_download_begin(self->gateway, &self->stream, &file_request, &error) !=
               SINEW_OK) {
        sinew_pending_refuse_request(self, 503, &error);
    }
}

static void upgrade(sinew_pending_connection *self)
{
    if (!sinew_link_upgrade(&self->stream.endpoint.link, sinew_http_head_of(self->request))) {
        sinew_stream_close(&self->stream);
    }
    sinew_http_destroy(self->request);
    self->request = NULL;
}

void sinew_pending_read_request(sinew_pending_connection *self)
{
    sinew_link *link = &self->stream.endpoint.link;
    const sinew_http_head *head = sinew_http_head_of(self->request);
    sinew_error error;
    bool is_whole;
    if (sinew_http_read(self->request, &link->input, sinew_pending_limits(self)->hello_bytes,
                        &is_whole, &error) != SINEW_OK) {
        sinew_pending_refuse_request(self, head->status, &error);
        return;
    }
    if (!is_whole) {
        if (link->end.status != SINEW_OK) {
            sinew_pending_refuse_request(self, 400, &link->end);
        }
        return;
    }
    unsigned status;
    sinew_page page = sinew_http_route(&self->site, head, &status, &error);
    switch (page) {
    case SINEW_PAGE_NONE:
        sinew_pending_refuse_request(self, status, &error);
        break;
    case SINEW_PAGE_WEBSOCKET:
        upgrade(self);
        break;
    case SINEW_PAGE_HEALTH:
    case SINEW_PAGE_READINESS:
        report_state(self, page == SINEW_PAGE_READINESS);
        break;
    case SINEW_PAGE_METRICS:
    case SINEW_PAGE_VIEWER_SETTINGS:
        report(self, page);
        break;
    case SINEW_PAGE_VIEWER:
    case SINEW_PAGE_ASSET:
        send_file(self, page);
        break;
    }
}
