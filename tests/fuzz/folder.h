/* A scratch folder, outside which libsinew-assets can read no file that an input names. */
#ifndef SINEW_TESTS_FUZZ_FOLDER_H
#define SINEW_TESTS_FUZZ_FOLDER_H

#include <limits.h>
#include <stddef.h>

typedef struct fuzz_path {
    char text[PATH_MAX];
} fuzz_path;

/* The folder is made on first use, and removed on exit. */
fuzz_path fuzz_folder_write(const char *name, const void *data, size_t size);

#endif
