/* Lines for the operator, on stderr. */
#ifndef SINEW_SERVER_LOG_H
#define SINEW_SERVER_LOG_H

#include <sinew/base.h>

/* Whatever the arguments hold, the result is one line of UTF-8 without control characters. */
void sinew_log(const char *format, ...) SINEW_PRINTF(1, 2);

/* "SUBJECT: FIELD: MESSAGE", without the parts that are NULL or empty. */
void sinew_log_error(const char *subject, const sinew_error *error);

#endif
