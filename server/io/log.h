/* Lines for the operator, on stderr. Whatever the arguments hold, each is one line of UTF-8 without
 * control characters. Any thread may log. */
#ifndef SINEW_SERVER_LOG_H
#define SINEW_SERVER_LOG_H

#include <sinew/base.h>

typedef enum sinew_log_level {
    SINEW_LOG_DEBUG,
    SINEW_LOG_INFO,
    SINEW_LOG_WARNING,
    SINEW_LOG_ERROR,
} sinew_log_level;

#define SINEW_LOG_LEVELS "debug info warning error"

typedef struct sinew_log_style {
    bool is_json;
    sinew_log_level least;
    double rate; /* Lines a second of each level. */
} sinew_log_style;

/* Until it starts, lines are plain and are written at once. From then on a thread writes them, and
 * those that it cannot keep up with are counted and left out: no one waits for the reader. */
bool sinew_log_start(sinew_log_style style);

/* Gives the reader a moment to take what is left. */
void sinew_log_stop(void);

/* Whom a line is about. Each part may be NULL. */
typedef struct sinew_log_topic {
    const char *peer, *room;
    const sinew_error *error;
} sinew_log_topic;

void sinew_log(sinew_log_level level, const char *format, ...) SINEW_PRINTF(2, 3);
void sinew_log_about(sinew_log_level level, sinew_log_topic topic, const char *format, ...)
    SINEW_PRINTF(3, 4);

/* How many lines have been left out. */
uint64_t sinew_log_losses(void);

#endif
