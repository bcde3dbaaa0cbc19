#include "log.h"

#include "support/text.h"

#include <stdarg.h>
#include <stdio.h>

enum { LONGEST_LINE = 2048 };

void sinew_log(const char *format, ...)
{
    char line[LONGEST_LINE];
    char clean[LONGEST_LINE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    sinew_text_clean(clean, sizeof clean, line);
    fprintf(stderr, "sinewd: %s\n", clean);
}

void sinew_log_error(const char *subject, const sinew_error *error)
{
    sinew_log("%s%s%s%s%s", subject ? subject : "", subject ? ": " : "", error->field,
              error->field[0] ? ": " : "", error->message);
}
