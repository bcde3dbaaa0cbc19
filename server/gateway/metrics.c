/* No label ever holds a client's text, so none needs escaping and no client can add a series. */
#include "gateway/metrics.h"

#include "worker/recording_files.h"
#include "worker/worker.h"

#include <inttypes.h>

static const double STUCK_SECONDS = 10;

typedef struct page {
    const sinew_server_context *server;
    const sinew_counters *gateway;
    sinew_bytes *text;
    bool is_whole;
} page;

#define PRINT(to, ...) ((to)->is_whole &= sinew_bytes_print((to)->text, __VA_ARGS__))

/* One of the gateway's counters, plus the same one of each worker. */
static uint64_t total(const page *p, const sinew_counter *counter)
{
    size_t offset = (size_t)((const char *)counter - (const char *)p->gateway);
    uint64_t sum = sinew_counter_read(counter);
    for (size_t i = 0; i < p->server->config->threads; i++) {
        const void *theirs = (const char *)p->server->directory.counters[i] + offset;
        sum += sinew_counter_read(theirs);
    }
    return sum;
}

static void describe(page *p, const char *name, const char *type, const char *meaning)
{
    PRINT(p, "# HELP %s %s\n# TYPE %s %s\n", name, meaning, name, type);
}

static void gauge(page *p, const char *name, uint64_t value, const char *meaning)
{
    describe(p, name, "gauge", meaning);
    PRINT(p, "%s %" PRIu64 "\n", name, value);
}

static void counter(page *p, const char *name, uint64_t value, const char *meaning)
{
    describe(p, name, "counter", meaning);
    PRINT(p, "%s %" PRIu64 "\n", name, value);
}

static void print_traffic(page *p)
{
    const sinew_counters *m = p->gateway;
    gauge(p, "sinew_rooms", total(p, &m->rooms), "Rooms, private ones too.");
    gauge(p, "sinew_characters", total(p, &m->characters), "Characters in all rooms.");
    gauge(p, "sinew_connections", total(p, &m->connections), "Clients that have been let in.");
    counter(p, "sinew_frames_total", total(p, &m->frames), "Characters' frames from clients.");
    counter(p, "sinew_stand_in_frames_total", total(p, &m->stand_in_frames),
            "Frames that live rooms ran for stalled owners.");
    counter(p, "sinew_queries_total", total(p, &m->queries), "Queries and shots.");
    counter(p, "sinew_dropped_poses_total", total(p, &m->dropped_poses),
            "Poses that slow watchers were not sent.");
    counter(p, "sinew_received_bytes_total", total(p, &m->received_bytes), "Read from sockets.");
    counter(p, "sinew_sent_bytes_total", total(p, &m->sent_bytes), "Written to sockets.");
}

static void print_datagrams(page *p)
{
    const sinew_counters *m = p->gateway;
    gauge(p, "sinew_datagram_connections", total(p, &m->datagram_connections),
          "Clients to which datagrams get through.");
    counter(p, "sinew_datagram_fallbacks_total", total(p, &m->datagram_fallbacks),
            "Times that they ceased to, so that the stream took over.");
    counter(p, "sinew_sent_datagrams_total", total(p, &m->sent_datagrams), "Written to sockets.");
    counter(p, "sinew_received_datagrams_total", total(p, &m->received_datagrams),
            "Read from sockets.");
    counter(p, "sinew_ignored_datagrams_total", total(p, &m->ignored_datagrams),
            "Of those, the unknown, forged, damaged, repeated and overtaken.");
    counter(p, "sinew_datagram_requests_total", total(p, &m->datagram_requests),
            "Requests that came first as datagrams.");
    counter(p, "sinew_lost_datagram_messages_total", total(p, &m->lost_datagram_messages),
            "Messages of poses that went as datagrams, and were not acknowledged.");
}

static void print_refusals(page *p)
{
    describe(p, "sinew_refusals_total", "counter", "Requests refused, and connections sent away.");
    for (sinew_status status = SINEW_INVALID; (int)status < SINEW_STATUSES; status++) {
        if (status != SINEW_CLOSED) {
            const char *code = sinew_status_name(status);
            PRINT(p, "sinew_refusals_total{of=\"request\",code=\"%s\"} %" PRIu64 "\n", code,
                  total(p, &p->gateway->refusals[status]));
            PRINT(p, "sinew_refusals_total{of=\"connection\",code=\"%s\"} %" PRIu64 "\n", code,
                  total(p, &p->gateway->closures[status]));
        }
    }
}

static void print_time(page *p)
{
    describe(p, "sinew_step_seconds", "histogram", "Work on one step of a room, with its reply.");
    uint64_t count = 0;
    for (size_t i = 0; i < SINEW_STEP_BUCKETS; i++) {
        count += total(p, &p->gateway->steps[i]);
        PRINT(p, "sinew_step_seconds_bucket{le=\"%g\"} %" PRIu64 "\n", sinew_step_bucket_bound(i),
              count);
    }
    count += total(p, &p->gateway->steps[SINEW_STEP_BUCKETS]);
    PRINT(p,
          "sinew_step_seconds_bucket{le=\"+Inf\"} %" PRIu64 "\n"
          "sinew_step_seconds_sum %.9f\n"
          "sinew_step_seconds_count %" PRIu64 "\n",
          count, (double)total(p, &p->gateway->step_nanoseconds) / 1e9, count);

    describe(p, "sinew_worker_busy_seconds_total", "counter", "Each thread's processor time.");
    for (size_t i = 0; i < p->server->config->threads; i++) {
        uint64_t busy = sinew_counter_read(&p->server->directory.counters[i]->busy_nanoseconds);
        PRINT(p, "sinew_worker_busy_seconds_total{worker=\"%zu\"} %.6f\n", i, (double)busy / 1e9);
    }
}

static void print_process(page *p)
{
    size_t resident = 0;
    uv_rusage_t usage = {0};
    uv_resident_set_memory(&resident);
    uv_getrusage(&usage);
    gauge(p, "sinew_memory_bytes", p->server->memory.used, "Held by rooms and connections.");
    gauge(p, "sinew_memory_limit_bytes", p->server->memory.limit, "The limit server_bytes.");
    counter(p, "sinew_dropped_log_lines_total", sinew_log_losses(), "Left out of the log.");
    counter(p, "sinew_recording_failures_total", sinew_recording_failures(),
            "Recordings that could not begin, or stopped early.");
    gauge(p, "process_resident_memory_bytes", resident, "All its memory.");
    describe(p, "process_cpu_seconds_total", "counter", "All its processor time.");
    PRINT(p, "process_cpu_seconds_total %.6f\n",
          (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
              (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6);
    describe(p, "sinew_build_info", "gauge", "Always 1.");
    PRINT(p, "sinew_build_info{version=\"%s\"} 1\n", sinew_version());
}

static void print_cluster(page *p, const sinew_cluster *cluster)
{
    const sinew_redis *redis = &cluster->store.redis;
    const sinew_cluster_counts *counts = &cluster->counts;
    gauge(p, "sinew_redis_up",
          sinew_redis_is_ready(redis) && !sinew_lease_store_is_refusing(&cluster->store),
          "1 while Redis answers, and refuses nothing.");
    counter(p, "sinew_redis_sent_bytes_total", sinew_counter_read(&redis->counters.sent_bytes),
            "Written to Redis.");
    gauge(p, "sinew_paused_rooms", sinew_cluster_paused(cluster),
          "Rooms that wait for their leases or their saves.");
    counter(p, "sinew_redirects_total", counts->redirects,
            "Hellos that were sent to another node.");
    counter(p, "sinew_saves_total", counts->saves, "Saves of rooms' lasting parts.");
    counter(p, "sinew_save_failures_total", counts->failed_saves, "Saves that failed.");
    describe(p, "sinew_saving_seconds_total", "counter", "Workers' time on those.");
    PRINT(p, "sinew_saving_seconds_total %.6f\n", counts->saving_seconds);
    describe(p, "sinew_room_moves_total", "counter",
             "Rooms that have come from or gone to other nodes.");
    const struct {
        const char *how;
        uint64_t count;
    } moves[] = {{"handed_over", counts->handed_over},
                 {"lost", counts->lost},
                 {"taken_whole", counts->taken_whole},
                 {"restarted", counts->restarted},
                 {"unrestorable", counts->unrestorable}};
    for (size_t i = 0; i < SINEW_COUNT(moves); i++) {
        PRINT(p, "sinew_room_moves_total{how=\"%s\"} %" PRIu64 "\n", moves[i].how, moves[i].count);
    }
}

bool sinew_metrics_print(const sinew_server_context *server, const sinew_counters *gateway,
                         const sinew_cluster *cluster, sinew_bytes *text)
{
    page p = {server, gateway, text, true};
    print_traffic(&p);
    print_datagrams(&p);
    print_refusals(&p);
    print_time(&p);
    print_process(&p);
    if (cluster) {
        print_cluster(&p, cluster);
    }
    return p.is_whole;
}

sinew_status sinew_check_health(const sinew_server_context *server, sinew_error *error)
{
    for (size_t i = 0; i < server->config->threads; i++) {
        double silence = sinew_now() - server->workers[i].heartbeat;
        if (silence > STUCK_SECONDS) {
            return sinew_fail(error, SINEW_TIMEOUT, NULL,
                              "thread %zu has been stuck for %.0f seconds", i, silence);
        }
    }
    return SINEW_OK;
}
