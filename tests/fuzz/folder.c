#include "folder.h"

#include "file.h"
#include "fuzz.h"

#include <ftw.h>
#include <stdlib.h>
#include <string.h>

static char folder[PATH_MAX];

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *walk)
{
    (void)about, (void)kind, (void)walk;
    return remove(path);
}

static void remove_folder(void)
{
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void make_folder(void)
{
    const char *parent = getenv("TMPDIR");
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/sinew-fuzz-XXXXXX", parent ? parent : "/tmp");
    fuzz_require(mkdtemp(pattern) && realpath(pattern, folder));
    atexit(remove_folder);
}

fuzz_path fuzz_folder_write(const char *name, const void *data, size_t size)
{
    if (!folder[0]) {
        make_folder();
    }
    fuzz_path path;
    fuzz_require(snprintf(path.text, sizeof path.text, "%s/%s", folder, name) < PATH_MAX);
    remove(path.text); /* Some file systems flush a file that is rewritten. */
    FILE *file = fopen(path.text, "wb");
    fuzz_require(file && (size == 0 || fwrite(data, size, 1, file) == 1) && fclose(file) == 0);
    return path;
}

/* The linker sends the library's calls of sinew_file_read() to the first of these. */
sinew_bytes guarded_read(sinew_reader *reader, const char *path) __asm__("__wrap_sinew_file_read");
sinew_bytes real_read(sinew_reader *reader, const char *path) __asm__("__real_sinew_file_read");

sinew_bytes guarded_read(sinew_reader *reader, const char *path)
{
    char real[PATH_MAX];
    size_t length = strlen(folder);
    bool outside = realpath(path, real) && (strncmp(real, folder, length) != 0 ||
                                            (real[length] != '/' && real[length] != '\0'));
    if (!outside || !sinew_reader_ok(reader)) {
        return real_read(reader, path);
    }
    /* A character file may take its rig from anywhere, but the library must confine a buffer. */
    fuzz_require(path == reader->path);
    sinew_reader_fail(reader, SINEW_DENIED, NULL, "is outside the scratch folder");
    return (sinew_bytes){0};
}
