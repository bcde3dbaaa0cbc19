#include "fuzz.h"
#include "support/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

fuzz_outcome fuzz_run;

void fuzz_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("check failed: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    abort();
}

static void require_clean(const char *text)
{
    for (const char *at = text; *at; at += sinew_text_character(at)) {
        if (sinew_text_character(at) == 0) {
            fuzz_fail("byte %td of \"%s\" is not clean UTF-8", at - text, text);
        }
    }
}

void fuzz_require_message(const char *text)
{
    fuzz_require(text[0] != '\0');
    require_clean(text);
}

bool fuzz_accepted(sinew_status status, const sinew_error *error)
{
    if (status == SINEW_OK) {
        return true;
    }
    fuzz_require(error->status == status);
    fuzz_require_message(error->message);
    require_clean(error->field);
    if (status == SINEW_NO_MEMORY && !fuzz_run.starved) {
        fuzz_fail("no allocation failed, yet: %s: %s", error->field, error->message);
    }
    if (fuzz_run.first_refusal.status == SINEW_OK) {
        fuzz_run.first_refusal = *error;
    }
    return false;
}

bool fuzz_succeeded(sinew_status status, const sinew_error *error)
{
    if (status != SINEW_OK && status != SINEW_NO_MEMORY) {
        fuzz_fail("refused: %s: %s", error->field, error->message);
    }
    return fuzz_accepted(status, error);
}
