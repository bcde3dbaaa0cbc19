#include "base/path.h"

#include "support/system.h"

#include <errno.h>

#ifdef _WIN32
#include <windows.h>
#endif

static bool is_separator(char c)
{
    return c && strchr(SINEW_SEPARATORS, c);
}

/* Of what an absolute path begins with: "/", a drive's "C:", or a scheme's "res://". */
static size_t root_length(const char *path)
{
    size_t scheme = strspn(path, "abcdefghijklmnopqrstuvwxyz");
    size_t length = path[0] && path[1] == ':'                             ? 2
                    : scheme > 0 && strncmp(path + scheme, "://", 3) == 0 ? scheme + 1
                                                                          : 0;
    while (is_separator(path[length])) {
        length++;
    }
    return length;
}

static bool is_absolute(const char *path)
{
    return root_length(path) > 0;
}

/* Takes out each "./" and "folder/../", which an archive or an engine's resources may not know. */
static char *simplify(char *path)
{
    char *start = path + root_length(path), *out = start;
    size_t folders = 0;
    for (const char *in = out; *in;) {
        size_t length = strcspn(in, SINEW_SEPARATORS);
        bool climbs = length == 2 && strncmp(in, "..", 2) == 0;
        size_t whole = length + (in[length] != '\0');
        if (climbs && folders > 0) {
            do {
                out--;
            } while (out > start && !is_separator(out[-1]));
            folders--;
        } else if (length > 1 || (length == 1 && *in != '.')) {
            memmove(out, in, whole);
            out += whole;
            folders += !climbs;
        }
        in += whole;
    }
    *out = '\0';
    return path;
}

char *sinew_path_beside(sinew_reader *reader, const char *name)
{
    size_t folder = is_absolute(name) ? 0 : (size_t)(sinew_file_name(reader->path) - reader->path);
    size_t size = folder + strlen(name) + 1;
    char *path = sinew_reader_allocate(reader, size, 1);
    if (path) {
        snprintf(path, size, "%.*s%s", (int)folder, reader->path, name);
    }
    return path && !sinew_reader_uses_disk(reader) ? simplify(path) : path;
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

#ifdef _WIN32
/* It follows links and junctions, and gives each name the case that it has on disk. */
static char *resolve(const char *path)
{
    wchar_t *wide = path ? sinew_widen(path) : NULL, whole[4096];
    if (!wide) {
        return NULL;
    }
    HANDLE file = CreateFileW(wide, 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                              OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
    DWORD code = GetLastError(), length = 0;
    free(wide);
    if (file != INVALID_HANDLE_VALUE) {
        /* Not every volume has a drive letter. */
        length = GetFinalPathNameByHandleW(file, whole, ARRAYSIZE(whole), VOLUME_NAME_NT);
        code = ERROR_SUCCESS;
        CloseHandle(file);
    }
    errno = code == ERROR_FILE_NOT_FOUND || code == ERROR_PATH_NOT_FOUND ? ENOENT : EINVAL;
    return length > 0 && length < ARRAYSIZE(whole) ? sinew_narrow(whole) : NULL;
}
#elif defined(__wasi__)
/* It has no realpath(). */
static char *resolve(const char *path)
{
    (void)path;
    errno = ENOSYS;
    return NULL;
}
#else
static char *resolve(const char *path)
{
    return path ? realpath(path, NULL) : NULL;
}
#endif

bool sinew_path_stays_inside(sinew_reader *reader, const char *name)
{
    if (is_absolute(name) || climbs_out(name)) {
        return false;
    }
    if (!sinew_reader_uses_disk(reader)) {
        return true;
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

bool sinew_same_file(sinew_reader *reader, const char *a, const char *b)
{
    if (!sinew_reader_uses_disk(reader)) {
        char *first = sinew_reader_copy(reader, a), *second = sinew_reader_copy(reader, b);
        return first && second && strcmp(simplify(first), simplify(second)) == 0;
    }
    char *first = resolve(a), *second = resolve(b);
    bool same = first && second && strcmp(first, second) == 0;
    free(first);
    free(second);
    return same;
}
