#include "gateway/http_request.h"

#include "gateway/pending_replies.h"
#include "gateway/metrics.h"
#include "gateway/pages.h"

static void report_state(sinew_guest *self, bool needs_readiness)
{
    const sinew_cluster *cluster = self->door->cluster;
    sinew_error words;
    sinew_fail(&words, SINEW_OK, NULL, "ok");
    if (needs_readiness && self->door->state != SINEW_DOOR_OPEN) {
        sinew_fail(&words, SINEW_CLOSED, NULL, SINEW_STOPPING);
    } else if (needs_readiness && cluster && cluster->phase == SINEW_CLUSTER_JOINING) {
        sinew_fail(&words, SINEW_IO, NULL, "the server is waiting for Redis");
    } else if (self->door->state != SINEW_DOOR_SHUT) {
        sinew_check_health(self->door->commons, &words);
    }
    sinew_guest_respond_in_words(self, words.status == SINEW_OK ? 200 : 503, &words);
}

static void report(sinew_guest *self, sinew_page page)
{
    sinew_commons *commons = self->door->commons;
    bool is_metrics = page == SINEW_PAGE_METRICS;
    sinew_bytes text = {0};
    if (is_metrics ? sinew_metrics_print(commons, &self->door->meters, self->door->cluster, &text)
                   : sinew_pages_print_settings(commons->settings, &text)) {
        const char *type = is_metrics ? SINEW_METRICS_TYPE : "application/json";
        sinew_guest_respond(self, (sinew_response){200, type, text.data, text.end});
    } else {
        sinew_stream_close(&self->stream);
    }
    sinew_bytes_free(&text);
}

static void send_file(sinew_guest *self, sinew_page page)
{
    sinew_order order;
    sinew_error error;
    if (!sinew_pages_order(self->door->commons->settings, &self->site, page,
                           sinew_http_head_of(self->request), &order)) {
        sinew_fail(&error, SINEW_NOT_FOUND, NULL, "this port has no such page");
        sinew_guest_refuse_request(self, 404, &error);
    } else if (sinew_download_begin(self->door, &self->stream, &order, &error) != SINEW_OK) {
        sinew_guest_refuse_request(self, 503, &error);
    }
}

static void upgrade(sinew_guest *self)
{
    if (!sinew_link_upgrade(&self->stream.cord.link, sinew_http_head_of(self->request))) {
        sinew_stream_close(&self->stream);
    }
    sinew_http_destroy(self->request);
    self->request = NULL;
}

void sinew_guest_read_request(sinew_guest *self)
{
    sinew_link *link = &self->stream.cord.link;
    const sinew_http_head *head = sinew_http_head_of(self->request);
    sinew_error error;
    bool is_whole;
    if (sinew_http_read(self->request, &link->input, sinew_guest_limits(self)->hello_bytes,
                        &is_whole, &error) != SINEW_OK) {
        sinew_guest_refuse_request(self, head->status, &error);
        return;
    }
    if (!is_whole) {
        if (link->end.status != SINEW_OK) {
            sinew_guest_refuse_request(self, 400, &link->end);
        }
        return;
    }
    unsigned status;
    sinew_page page = sinew_web_route(&self->site, head, &status, &error);
    switch (page) {
    case SINEW_PAGE_NONE:
        sinew_guest_refuse_request(self, status, &error);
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
