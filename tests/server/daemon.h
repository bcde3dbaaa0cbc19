/* A real sinewd, found through the variable SINEWD, and ways to reach it. */
#ifndef SINEW_TESTS_SERVER_DAEMON_H
#define SINEW_TESTS_SERVER_DAEMON_H

#include "link/url.h"

#include <sinew/client.h>

#include <stdio.h>
#include <sys/types.h>

typedef struct daemon_process {
    pid_t pid; /* 0 once it has ended. */
    FILE *out, *log;
    char folder[32];
    char tcp_url[SINEW_URL_SIZE], unix_url[SINEW_URL_SIZE], ws_url[SINEW_URL_SIZE];
    char logged[8192]; /* Its stderr, once it has ended. */
} daemon_process;

/* arguments ends with NULL. */
void daemon_launch(daemon_process *self, const char *const *arguments);

/* The URL of its next "listening on" line. False if it ended first. */
bool daemon_read_url(daemon_process *self, char url[SINEW_URL_SIZE]);

/* Sends a signal unless that is 0, and returns the exit status; -1 if a signal killed it. */
int daemon_end(daemon_process *self, int signal);

/* cmocka fixtures: one with the trail plugin, on loopback and on a Unix socket in a new folder. It
 * must exit with 0, which under a sanitizer means that it leaked nothing. */
int daemon_set_up(void **state);
int daemon_tear_down(void **state);

sinew_client *client_as(sinew_client_def def);
sinew_client *client_of(const char *url, const char *room);

/* A blocking socket, for a URL of 127.0.0.1 or of a path. */
int raw_connect(const char *address);

/* Reads until the stream ends, and gives the reason in the go_away that must come last. */
sinew_error raw_last_words(int socket);

#endif
