#include "worker/recording_files.h"

#include "io/log.h"

#include <uv.h>

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { LONGEST_STEM = 64, NAME_SIZE = LONGEST_STEM + 64, MOST_IN_A_SECOND = 100000 };

typedef struct recording_file {
    int descriptor;
    char path[];
} recording_file;

static _Atomic uint64_t failures;

uint64_t sinew_recording_failures(void)
{
    return failures;
}

static const char *last_cause(void)
{
    return uv_strerror(uv_translate_sys_error(errno));
}

/* A room's name is a client's text. None of it that a path or a shell gives meaning to gets by. */
static void make_stem(const char *room, char stem[LONGEST_STEM + 1])
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-";
    snprintf(stem, LONGEST_STEM + 1, "%s", *room ? room : "private");
    for (char *at = stem; *at; at++) {
        if (!strchr(plain, *at) || (at == stem && *at == '-')) {
            *at = '_';
        }
    }
}

/* Never one that is there already, nor through a link. */
static int create_file(const char *folder, const char *room, char *path, size_t size)
{
    char stem[LONGEST_STEM + 1];
    char date[32] = "";
    struct tm parts;
    time_t now = time(NULL);
    make_stem(room, stem);
    if (gmtime_r(&now, &parts)) {
        strftime(date, sizeof date, "%Y%m%dT%H%M%SZ", &parts);
    }
    for (int number = 1;; number++) {
        snprintf(path, size, "%s/%s-%s-%d.sinewrec", folder, stem, date, number);
        int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        if (file >= 0 || errno != EEXIST || number == MOST_IN_A_SECOND) {
            return file;
        }
    }
}

static void *open_file(void *folder, const char *room)
{
    size_t size = strlen(folder) + NAME_SIZE;
    recording_file *self = malloc(sizeof *self + size);
    int file = self ? create_file(folder, room, self->path, size) : -1;
    if (file < 0) {
        failures++;
        sinew_log(SINEW_LOG_ERROR, "cannot record room \"%s\" in %s: %s", room,
                  (const char *)folder, last_cause());
        free(self);
        return NULL;
    }
    self->descriptor = file;
    sinew_log(SINEW_LOG_INFO, "recording room \"%s\" to %s", room, self->path);
    return self;
}

static void log_stop(const recording_file *self, const char *cause)
{
    failures++;
    sinew_log(SINEW_LOG_ERROR, "stopped recording to %s: %s; the room goes on", self->path, cause);
}

static bool write_file(void *context, const uint8_t *data, size_t size)
{
    const recording_file *self = context;
    for (size_t done = 0; done < size;) {
        ssize_t moved = write(self->descriptor, data + done, size - done);
        if (moved < 0 && errno != EINTR) {
            log_stop(self, last_cause());
            return false;
        }
        done += moved > 0 ? (size_t)moved : 0;
    }
    return true;
}

static void close_file(void *context, const char *cause)
{
    recording_file *self = context;
    if (cause) {
        log_stop(self, cause);
    }
    if (close(self->descriptor) != 0) {
        failures++;
        sinew_log(SINEW_LOG_ERROR, "%s may not be whole: %s", self->path, last_cause());
    }
    free(self);
}

sinew_status sinew_recording_files_open(const char *folder, sinew_recorder *recorder,
                                        sinew_error *error)
{
    struct stat found;
    if ((mkdir(folder, 0700) != 0 && errno != EEXIST) || stat(folder, &found) != 0 ||
        (S_ISDIR(found.st_mode) && access(folder, W_OK | X_OK) != 0)) {
        return sinew_fail(error, SINEW_IO, NULL, "cannot record in %s: %s", folder, last_cause());
    }
    if (!S_ISDIR(found.st_mode)) {
        return sinew_fail(error, SINEW_IO, NULL, "cannot record in %s: it is not a folder", folder);
    }
    /* A limit on the size of files must fail a write, and not kill us. */
    signal(SIGXFSZ, SIG_IGN);
    *recorder = (sinew_recorder){open_file, write_file, close_file, (void *)folder};
    return SINEW_OK;
}
