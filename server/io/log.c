#include "io/log.h"

#include "io/clock.h"
#include "room/leaky_bucket.h"
#include "support/text.h"

#include <jansson.h>

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { TEXT_SIZE = 2048, LINE_SIZE = 4 * TEXT_SIZE, QUEUE_SIZE = 256 << 10, LEVELS = 4 };

static const uint64_t SECOND = 1000000000;

static struct {
    bool is_started;
    sinew_log_style style;
    uv_thread_t writer;

    uv_mutex_t lock; /* For the rest. */
    uv_cond_t changed;
    sinew_bucket buckets[LEVELS];
    char queue[QUEUE_SIZE];
    size_t queued;
    uint64_t losses;
    bool is_stopping, has_stopped;
} logger = {.style = {.least = SINEW_LOG_INFO}};

/* ---- Making a line ---- */

static void format_time(char text[32])
{
    double now = sinew_calendar_time();
    time_t whole = (time_t)now;
    struct tm parts = {0};
    gmtime_r(&whole, &parts);
    size_t length = strftime(text, 32, "%Y-%m-%dT%H:%M:%S", &parts);
    snprintf(text + length, 32 - length, ".%03dZ", (int)((now - (double)whole) * 1000));
}

static void format_message(char message[TEXT_SIZE], const sinew_error *error, const char *text)
{
    char joined[TEXT_SIZE + sizeof *error];
    snprintf(joined, sizeof joined, "%s%s%s%s%s", text, error && *text ? ": " : "",
             error ? error->field : "", error && error->field[0] ? ": " : "",
             error ? error->message : "");
    sinew_text_clean(message, TEXT_SIZE, joined);
}

/* Returns its length, with the newline. */
static size_t format_line(char line[LINE_SIZE], sinew_log_level level, sinew_log_topic topic,
                          const char *text)
{
    char time[32], word[16] = "", message[TEXT_SIZE];
    format_time(time);
    format_message(message, topic.error, text);
    sinew_words_get(SINEW_LOG_LEVELS, (int)level, word, sizeof word);
    if (!logger.style.is_json) {
        return (size_t)(logger.is_started
                            ? snprintf(line, LINE_SIZE, "%s %-7s %s\n", time, word, message)
                            : snprintf(line, LINE_SIZE, "sinewd: %s\n", message));
    }
    json_t *object = json_pack("{ss ss ss ss* ss* ss*}", "time", time, "level", word, "message",
                               message, "peer", topic.peer, "room", topic.room, "code",
                               topic.error ? sinew_status_name(topic.error->status) : NULL);
    size_t length = json_dumpb(object, line, LINE_SIZE, JSON_COMPACT);
    json_decref(object);
    if (length == 0 || length >= LINE_SIZE) {
        return 0;
    }
    line[length] = '\n';
    return length + 1;
}

/* ---- The writer ---- */

static void write_all(const char *text, size_t length)
{
    while (length > 0) {
        ssize_t moved = write(STDERR_FILENO, text, length);
        if (moved >= 0) {
            text += moved;
            length -= (size_t)moved;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){STDERR_FILENO, POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            return;
        }
    }
}

static void tell_of_losses(uint64_t count)
{
    char text[128], line[LINE_SIZE];
    snprintf(text, sizeof text, "left out %" PRIu64 " lines, for --log-rate or a slow reader",
             count);
    write_all(line, format_line(line, SINEW_LOG_WARNING, (sinew_log_topic){0}, text));
}

static void write_lines(void *unused)
{
    (void)unused;
    static char taken[QUEUE_SIZE];
    uint64_t told = 0;
    double told_at = 0;
    for (bool is_last = false; !is_last;) {
        uv_mutex_lock(&logger.lock);
        if (logger.queued == 0 && !logger.is_stopping) {
            uv_cond_timedwait(&logger.changed, &logger.lock, SECOND);
        }
        size_t length = logger.queued;
        uint64_t losses = logger.losses;
        is_last = logger.is_stopping;
        memcpy(taken, logger.queue, length);
        logger.queued = 0;
        uv_mutex_unlock(&logger.lock);

        write_all(taken, length);
        if (losses > told && (is_last || sinew_now() >= told_at + 1)) {
            tell_of_losses(losses - told);
            told = losses;
            told_at = sinew_now();
        }
    }
    uv_mutex_lock(&logger.lock);
    logger.has_stopped = true;
    uv_cond_broadcast(&logger.changed);
    uv_mutex_unlock(&logger.lock);
}

bool sinew_log_start(sinew_log_style style)
{
    logger.style = style;
    logger.is_started = uv_mutex_init(&logger.lock) == 0 && uv_cond_init(&logger.changed) == 0;
    if (logger.is_started && uv_thread_create(&logger.writer, write_lines, NULL) != 0) {
        logger.is_started = false;
    }
    return logger.is_started;
}

void sinew_log_stop(void)
{
    if (!logger.is_started) {
        return;
    }
    uv_mutex_lock(&logger.lock);
    logger.is_stopping = true;
    uv_cond_broadcast(&logger.changed);
    while (!logger.has_stopped &&
           uv_cond_timedwait(&logger.changed, &logger.lock, SECOND / 2) == 0) {
    }
    bool has_stopped = logger.has_stopped;
    uv_mutex_unlock(&logger.lock);
    if (has_stopped) {
        uv_thread_join(&logger.writer);
    }
}

/* ---- Logging ---- */

static bool is_within_rate(sinew_log_level level)
{
    uv_mutex_lock(&logger.lock);
    bool fits = sinew_bucket_fill(&logger.buckets[level], sinew_now(), logger.style.rate, 1);
    logger.losses += !fits;
    uv_mutex_unlock(&logger.lock);
    return fits;
}

static void enqueue(const char *line, size_t length)
{
    uv_mutex_lock(&logger.lock);
    if (length > 0 && length <= QUEUE_SIZE - logger.queued) {
        memcpy(logger.queue + logger.queued, line, length);
        logger.queued += length;
        uv_cond_broadcast(&logger.changed);
    } else {
        logger.losses++;
    }
    uv_mutex_unlock(&logger.lock);
}

SINEW_PRINTF(3, 0)
static void log_line(sinew_log_level level, sinew_log_topic topic, const char *format,
                     va_list arguments)
{
    if (level >= logger.style.least && (!logger.is_started || is_within_rate(level))) {
        char text[TEXT_SIZE], line[LINE_SIZE];
        vsnprintf(text, sizeof text, format, arguments);
        (logger.is_started ? enqueue : write_all)(line, format_line(line, level, topic, text));
    }
}

void sinew_log(sinew_log_level level, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    log_line(level, (sinew_log_topic){0}, format, arguments);
    va_end(arguments);
}

void sinew_log_about(sinew_log_level level, sinew_log_topic topic, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    log_line(level, topic, format, arguments);
    va_end(arguments);
}

uint64_t sinew_log_losses(void)
{
    uv_mutex_lock(&logger.lock);
    uint64_t losses = logger.losses;
    uv_mutex_unlock(&logger.lock);
    return losses;
}
