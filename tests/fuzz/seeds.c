#include "fuzz.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SEEDS = 256 };

static fuzz_sown seeds[MOST_SEEDS];
static size_t seed_count;

/* Leaves no room to spare, so that a sanitizer sees a read past the end. */
void fuzz_append(fuzz_bytes *bytes, const void *data, size_t size)
{
    if (size > 0) {
        bytes->data = realloc(bytes->data, bytes->size + size);
        fuzz_require(bytes->data);
        memcpy(bytes->data + bytes->size, data, size);
        bytes->size += size;
    }
}

void fuzz_append_file(fuzz_bytes *bytes, const char *path)
{
    char whole[PATH_MAX], block[4096];
    snprintf(whole, sizeof whole, "%s/%s", SOURCE_ROOT, path);
    FILE *file = fopen(whole, "rb");
    if (!file) {
        fuzz_fail("cannot open %s", whole);
    }
    for (size_t size; (size = fread(block, 1, sizeof block, file)) > 0;) {
        fuzz_append(bytes, block, size);
    }
    fclose(file);
}

void fuzz_put_word(uint8_t *at, size_t word)
{
    for (size_t i = 0; i < 4; i++) {
        at[i] = (uint8_t)(word >> 8 * i);
    }
}

uint32_t fuzz_get_word(const uint8_t *at)
{
    return at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

void fuzz_seed(const char *name, fuzz_use use, const void *data, size_t size)
{
    fuzz_require(seed_count < MOST_SEEDS);
    fuzz_sown *seed = &seeds[seed_count++];
    snprintf(seed->name, sizeof seed->name, "%s", name);
    seed->use = use;
    fuzz_append(&seed->bytes, data, size);
}

void fuzz_seed_files(const char *pattern, fuzz_use use)
{
    char whole[PATH_MAX];
    snprintf(whole, sizeof whole, "%s/%s", SOURCE_ROOT, pattern);
    glob_t found;
    if (glob(whole, 0, NULL, &found) != 0) {
        fuzz_fail("no file matches %s", whole);
    }
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i] + sizeof SOURCE_ROOT;
        fuzz_bytes bytes = {0};
        fuzz_append_file(&bytes, path);
        fuzz_seed(path, use, bytes.data, bytes.size);
        free(bytes.data);
    }
    globfree(&found);
}

const fuzz_sown *fuzz_seeds(size_t *count)
{
    *count = seed_count;
    return seeds;
}
