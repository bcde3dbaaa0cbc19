/* What a fuzz target defines, and what it may call. The same file is linked with libFuzzer and with
 * sweep.c, in which any allocation may fail. */
#ifndef SINEW_TESTS_FUZZ_H
#define SINEW_TESTS_FUZZ_H

#include <sinew/base.h>

/* ---- A target defines these ---- */

/* Returns 0, having freed all that it allocated. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Sows inputs that the target accepts whole. */
void fuzz_sow(void);

/* ---- Checks, each of which aborts if it fails ---- */

#define fuzz_require(claim) ((claim) ? (void)0 : fuzz_fail("%s:%d: %s", __FILE__, __LINE__, #claim))
_Noreturn void fuzz_fail(const char *format, ...) SINEW_PRINTF(1, 2);

/* The text is UTF-8 without control characters, and is not empty. */
void fuzz_require_message(const char *text);

/* Both give whether a call succeeded, and check its error if not. The first is for a call that may
 * refuse its input; the second for one that may only run out of memory. */
bool fuzz_accepted(sinew_status status, const sinew_error *error);
bool fuzz_succeeded(sinew_status status, const sinew_error *error);

/* How the run of one input has gone. The sweep resets it. */
typedef struct fuzz_outcome {
    bool starved; /* An allocation was made to fail. */
    sinew_error first_refusal;
} fuzz_outcome;

extern fuzz_outcome fuzz_run;

/* ---- Seeds ---- */

/* From malloc(), which never fails here. */
typedef struct fuzz_bytes {
    uint8_t *data;
    size_t size;
} fuzz_bytes;

void fuzz_append(fuzz_bytes *bytes, const void *data, size_t size);
/* The path starts at the top of the source tree. */
void fuzz_append_file(fuzz_bytes *bytes, const char *path);
/* A little-endian 32-bit word. */
void fuzz_put_word(uint8_t *at, size_t word);
uint32_t fuzz_get_word(const uint8_t *at);

typedef enum fuzz_use {
    FUZZ_SWEPT,   /* Is also cut at every byte, and starved of each allocation: keep it small. */
    FUZZ_UNSWEPT, /* Only starts the fuzzer off. */
} fuzz_use;

/* Copies both the name and the data. */
void fuzz_seed(const char *name, fuzz_use use, const void *data, size_t size);
/* Each file that matches a pattern, which starts at the top of the source tree. */
void fuzz_seed_files(const char *pattern, fuzz_use use);

typedef struct fuzz_sown {
    char name[64];
    fuzz_use use;
    fuzz_bytes bytes;
} fuzz_sown;

/* The seeds so far. */
const fuzz_sown *fuzz_seeds(size_t *count);

#endif
