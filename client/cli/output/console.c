#include "output/console.h"

#include "output/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define STANDARD_OUTPUT "standard output"

void sinew_console_prepare(void)
{
    signal(SIGPIPE, SIG_IGN);

    /* A closed stream's number would go to the next socket, and our output with it. Its stand-in is
     * opened the wrong way round, so that using it still fails. */
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) < 0) {
            open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
        }
    }
}

static volatile sig_atomic_t interrupt;

static void note_interrupt(int number)
{
    interrupt = number;
}

void sinew_console_catch_interrupts(void)
{
    static const int numbers[] = {SIGINT, SIGTERM};
    struct sigaction once = {.sa_handler = note_interrupt, .sa_flags = (int)SA_RESETHAND};
    sigemptyset(&once.sa_mask);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        /* A shell has its background jobs ignore SIGINT. */
        struct sigaction old;
        if (sigaction(numbers[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN) {
            sigaction(numbers[i], &once, NULL);
        }
    }
}

sinew_status sinew_console_check_interrupt(sinew_error *error)
{
    return interrupt ? sinew_fail(error, SINEW_CLOSED, NULL, "interrupted") : SINEW_OK;
}

static sinew_status flush(sinew_error *error)
{
    if (!ferror(stdout) && fflush(stdout) == 0) {
        return SINEW_OK;
    }
    return sinew_fail(error, errno == EPIPE ? SINEW_CLOSED : SINEW_IO, STANDARD_OUTPUT, "%s",
                      strerror(errno));
}

sinew_status sinew_console_write(const char *bytes, size_t count, sinew_error *error)
{
    sinew_progress_before_output();
    fwrite(bytes, 1, count, stdout);
    return flush(error);
}

void sinew_console_warn(void *context, const char *warning)
{
    (void)context;
    sinew_progress_hide();
    fprintf(stderr, "sinew: %s\n", warning);
    sinew_progress_show();
}

void sinew_console_warn_of(const char *preface, const sinew_error *cause)
{
    sinew_progress_hide();
    fprintf(stderr, "sinew: %s%s%s%s\n", preface, cause->field, cause->field[0] ? ": " : "",
            cause->message);
    sinew_progress_show();
}

sinew_status sinew_fail_at(sinew_error *error, sinew_status status, const char *format, ...)
{
    if (status == SINEW_OK) {
        return status;
    }
    char place[sizeof error->field];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(place, sizeof place, format, arguments);
    va_end(arguments);

    /* The old field joins the message, so that a long path cannot crowd it out. */
    return sinew_fail(error, status, place, "%s%s%s", error->field, error->field[0] ? ": " : "",
                      error->message);
}

sinew_status sinew_fail_in_frames(sinew_error *error, sinew_status status, const char *path,
                                  size_t line)
{
    static const char batch_place[] = "frames.0.";
    if (strncmp(error->field, batch_place, strlen(batch_place)) == 0) {
        sinew_fail(error, status, error->field + strlen(batch_place), "%s", error->message);
    }
    return sinew_fail_at(error, status, "%s:%zu", strcmp(path, "-") == 0 ? "stdin" : path, line);
}

int sinew_console_finish(sinew_status status, sinew_error *error)
{
    sinew_progress_end();
    if (interrupt) {
        raise(interrupt);
    }
    if (status == SINEW_OK) {
        status = flush(error);
    }
    if (status == SINEW_OK) {
        return SINEW_EXIT_DONE;
    }
    /* A reader that has had enough, such as head, is not worth a message. */
    if (status != SINEW_CLOSED || strcmp(error->field, STANDARD_OUTPUT) != 0) {
        fflush(stdout);
        sinew_console_warn_of("", error);
    }
    return SINEW_EXIT_FAILED;
}
