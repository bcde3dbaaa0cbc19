#include "base/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { PIPE_BLOCK = 1 << 16 };

static void fail_on(sinew_reader *reader, const char *path, sinew_status status, const char *cause)
{
    sinew_reader_fail(reader, status, path == reader->path ? NULL : path, "%s", cause);
}

static void fail_too_large(sinew_reader *reader, const char *path)
{
    char cause[64];
    snprintf(cause, sizeof cause, "the file is over the limit of %d MiB",
             SINEW_MAX_FILE / SINEW_MEBIBYTE);
    fail_on(reader, path, SINEW_LIMIT, cause);
}

FILE *sinew_file_open(sinew_reader *reader, const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file) {
        fail_on(reader, path, SINEW_IO, strerror(errno));
    }
    return file;
}

static sinew_file_bytes read_to_end(sinew_reader *reader, const char *path, FILE *file, size_t room)
{
    sinew_file_bytes bytes = {0};
    for (;; room *= 2) {
        unsigned char *data = sinew_reader_allocate(reader, room, 1);
        if (!data) {
            return (sinew_file_bytes){0};
        }
        bytes.data = bytes.data ? memcpy(data, bytes.data, bytes.size) : data;
        bytes.size += fread(data + bytes.size, 1, room - bytes.size, file);
        if (ferror(file)) {
            fail_on(reader, path, SINEW_IO, strerror(errno));
        } else if (bytes.size < room) {
            return bytes;
        } else if (bytes.size >= SINEW_MAX_FILE) {
            fail_too_large(reader, path);
        }
    }
}

sinew_file_bytes sinew_file_read(sinew_reader *reader, const char *path)
{
    struct stat about;
    bool sized = stat(path, &about) == 0 && S_ISREG(about.st_mode);
    if (sized && about.st_size > SINEW_MAX_FILE) {
        fail_too_large(reader, path);
    }
    FILE *file = sinew_reader_ok(reader) ? sinew_file_open(reader, path) : NULL;
    if (!file) {
        return (sinew_file_bytes){0};
    }
    sinew_file_bytes bytes =
        read_to_end(reader, path, file, sized ? (size_t)about.st_size + 1 : PIPE_BLOCK);
    fclose(file);
    return bytes;
}

static bool is_separator(char c)
{
#ifdef _WIN32
    return c == '/' || c == '\\';
#else
    return c == '/';
#endif
}

static bool is_absolute(const char *path)
{
    return is_separator(path[0]) || (path[0] && path[1] == ':');
}

char *sinew_path_beside(sinew_reader *reader, const char *name)
{
    size_t folder = is_absolute(name) ? 0 : strlen(reader->path);
    while (folder > 0 && !is_separator(reader->path[folder - 1])) {
        folder--;
    }
    size_t size = folder + strlen(name) + 1;
    char *path = sinew_reader_allocate(reader, size, 1);
    if (path) {
        snprintf(path, size, "%.*s%s", (int)folder, reader->path, name);
    }
    return path;
}

static bool climbs_out(const char *name)
{
    for (int depth = 0; *name;) {
        size_t length = strcspn(name, "/\\");
        bool dots = strspn(name, ".") == length;
        depth += !dots ? 1 : length >= 2 ? -1 : 0;
        if (depth < 0) {
            return true;
        }
        name += length + (name[length] != '\0');
    }
    return false;
}

static char *resolve(const char *path)
{
#ifdef _WIN32
    return path ? _fullpath(NULL, path, 0) : NULL;
#else
    return path ? realpath(path, NULL) : NULL;
#endif
}

bool sinew_path_stays_inside(sinew_reader *reader, const char *name)
{
    if (is_absolute(name) || climbs_out(name)) {
        return false;
    }
    char *folder = resolve(sinew_path_beside(reader, "."));
    char *file = resolve(sinew_path_beside(reader, name));
    bool inside = !file && errno == ENOENT; /* Opening it gives the better message. */
    if (folder && file) {
        size_t length = strlen(folder);
        inside = strncmp(folder, file, length) == 0 &&
                 (is_separator(folder[length - 1]) || is_separator(file[length]));
    }
    free(folder);
    free(file);
    return inside;
}

bool sinew_same_file(const char *a, const char *b)
{
    char *first = resolve(a), *second = resolve(b);
    bool same = first && second && strcmp(first, second) == 0;
    free(first);
    free(second);
    return same;
}

uint32_t sinew_little_endian(const unsigned char *bytes, size_t size)
{
    uint32_t number = 0;
    while (size-- > 0) {
        number = number << 8 | bytes[size];
    }
    return number;
}
