/* From a request's path to an open file within a folder, and never to any other. */
#ifndef SINEW_SERVER_FILES_H
#define SINEW_SERVER_FILES_H

#include <sinew/base.h>

enum { SINEW_FILE_PATH_SIZE = 1024, SINEW_FILE_TAG_SIZE = 64 };

/* Undoes the escapes of a target, up to its query. False unless that gives names with one slash
 * between them, none of which begins with a dot or has a backslash or a control character. */
bool sinew_file_path_of(const char *target, char path[SINEW_FILE_PATH_SIZE]);

/* Its media type, by its extension. What a browser would run is given only if may_run. */
const char *sinew_file_type_of(const char *path, bool may_run);

typedef struct sinew_file {
    int descriptor;
    uint64_t size;
    char tag[SINEW_FILE_TAG_SIZE]; /* An ETag, in its quotes. */
} sinew_file;

/* Opens a regular file, and follows no link below the folder. It may wait for a disk. Returns 0 or
 * an errno. */
int sinew_file_open(const char *folder, const char *path, sinew_file *file);

#endif
