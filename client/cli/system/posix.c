#define _GNU_SOURCE /* For ppoll(). */

#include "system/system.h"

#ifndef _WIN32

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/prctl.h>
#endif

char **sinew_system_prepare(char **arguments)
{
    signal(SIGPIPE, SIG_IGN);

    /* A closed stream's number would go to the next socket, and our output with it. Its stand-in is
     * opened the wrong way round, so that using it still fails. */
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) < 0) {
            open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
        }
    }
    return arguments;
}

bool sinew_system_reader_has_left(void)
{
    return errno == EPIPE;
}

static volatile sig_atomic_t interrupt;

static void note_interrupt(int number)
{
    interrupt = number;
}

void sinew_system_catch_interrupts(void)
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

bool sinew_system_was_interrupted(void)
{
    return interrupt != 0;
}

void sinew_system_die_of_interrupt(void)
{
    raise(interrupt);
}

bool sinew_terminal_can_erase(void)
{
    const char *kind = getenv("TERM");
    return isatty(STDERR_FILENO) && kind && strcmp(kind, "dumb") != 0;
}

size_t sinew_terminal_columns(void)
{
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    if (foreground > 0 && foreground != getpgrp()) {
        return 0;
    }
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    return window.ws_col > 0 ? window.ws_col : 80;
}

void sinew_system_widen_limits(void)
{
    struct rlimit descriptors;
    if (getrlimit(RLIMIT_NOFILE, &descriptors) == 0) {
        /* macOS refuses the hard limit that it reports. */
        rlim_t usual = descriptors.rlim_cur;
        for (descriptors.rlim_cur = descriptors.rlim_max;
             descriptors.rlim_cur > usual && setrlimit(RLIMIT_NOFILE, &descriptors) != 0;) {
            descriptors.rlim_cur /= 2;
        }
    }
#ifdef __linux__
    prctl(PR_SET_TIMERSLACK, 1); /* Or each wake would be 50 us late. */
#endif
}

void sinew_system_poll(struct pollfd *entries, size_t count, double seconds)
{
#ifdef __linux__
    ppoll(entries, count, &(struct timespec){0, (long)(seconds * 1e9)}, NULL);
#else
    poll(entries, (nfds_t)count, (int)(seconds * 1e3));
#endif
}

#endif
