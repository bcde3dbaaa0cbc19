#include "support/memory.h"
#include "support/text.h"

#include <stdarg.h>
#include <stdio.h>

const char *sinew_version(void)
{
    return SINEW_VERSION;
}

const char *sinew_status_name(sinew_status status)
{
    static const char *const names[] = {
        [SINEW_OK] = "ok",
        [SINEW_INVALID] = "invalid",
        [SINEW_NOT_FOUND] = "not_found",
        [SINEW_EXISTS] = "exists",
        [SINEW_LIMIT] = "limit",
        [SINEW_NO_MEMORY] = "no_memory",
        [SINEW_UNSUPPORTED] = "unsupported",
        [SINEW_DENIED] = "denied",
        [SINEW_IO] = "io",
        [SINEW_PROTOCOL] = "protocol",
        [SINEW_CLOSED] = "closed",
        [SINEW_TIMEOUT] = "timeout",
        [SINEW_EXPIRED] = "expired",
    };
    return (size_t)status < SINEW_COUNT(names) ? names[status] : "unknown";
}

/* Texts go through a buffer, so that the arguments may point into the error itself. */
enum { BUFFER_SIZE = 1024 };

sinew_status sinew_fail(sinew_error *error, sinew_status status, const char *field,
                        const char *format, ...)
{
    if (error) {
        char message[BUFFER_SIZE];
        char place[BUFFER_SIZE];
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(message, sizeof message, format, arguments);
        va_end(arguments);
        snprintf(place, sizeof place, "%s", field ? field : "");
        error->status = status;
        sinew_text_clean(error->field, sizeof error->field, place);
        sinew_text_clean(error->message, sizeof error->message, message);
    }
    return status;
}

sinew_status sinew_fail_within(sinew_error *error, sinew_status status, const char *format, ...)
{
    if (error && status != SINEW_OK) {
        char prefix[BUFFER_SIZE / 2];
        char place[BUFFER_SIZE];
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(prefix, sizeof prefix, format, arguments);
        va_end(arguments);
        snprintf(place, sizeof place, "%s%s%s", prefix, error->field[0] ? "." : "", error->field);
        sinew_text_clean(error->field, sizeof error->field, place);
    }
    return status;
}
