/* Runs a fuzz target as an ordinary test: over its seeds whole, cut at every byte, and with each
 * allocation failing in turn. With --write-seeds FOLDER, it writes them out for the fuzzer. */

#include "fuzz.h"

#include <limits.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

static size_t allocations, failing_allocation;
static char doing[160];

/* Takes the C library's place for the whole process. sinew_allocate() and every arena end up here,
 * so even code that takes no allocator can be starved. */
void *aligned_alloc(size_t alignment, size_t size)
{
    if (++allocations == failing_allocation) {
        fuzz_run.starved = true;
        return NULL;
    }
    void *block;
    return posix_memalign(&block, alignment, size) == 0 ? block : NULL;
}

static void say_what_failed(int signal_number)
{
    (void)signal_number;
    _exit(write(STDERR_FILENO, doing, strlen(doing)) < 0 ? 2 : 1);
}

/* failing counts from 1, and 0 fails none. */
static void run(const fuzz_sown *seed, size_t size, size_t failing)
{
    snprintf(doing, sizeof doing, "on %zu bytes of the seed %s, failing allocation %zu\n", size,
             seed->name, failing);
    uint8_t *exact = malloc(size ? size : 1);
    fuzz_require(exact);
    memcpy(exact, seed->bytes.data, size);
    fuzz_run = (fuzz_outcome){0};
    allocations = 0;
    failing_allocation = failing;
    LLVMFuzzerTestOneInput(exact, size);
    failing_allocation = 0;
    free(exact);
}

static void allow_no_refusal_but(sinew_status allowed)
{
    const sinew_error *refusal = &fuzz_run.first_refusal;
    if (refusal->status != SINEW_OK && refusal->status != allowed) {
        fail_msg("%s%s: %s", doing, refusal->field, refusal->message);
    }
}

static void every_seed_is_accepted(void **state)
{
    (void)state;
    size_t count;
    const fuzz_sown *seeds = fuzz_seeds(&count);
    for (size_t i = 0; i < count; i++) {
        run(&seeds[i], seeds[i].bytes.size, 0);
        allow_no_refusal_but(SINEW_OK);
    }
}

static void a_cut_at_any_byte_is_survived(void **state)
{
    (void)state;
    size_t count, cuts = 0;
    const fuzz_sown *seeds = fuzz_seeds(&count);
    for (size_t i = 0; i < count; i++) {
        for (size_t size = 0; seeds[i].use == FUZZ_SWEPT && size < seeds[i].bytes.size; size++) {
            run(&seeds[i], size, 0);
            cuts++;
        }
    }
    print_message("%zu cuts\n", cuts);
    assert_true(cuts > 0);
}

static void the_failure_of_any_allocation_is_survived(void **state)
{
    (void)state;
    size_t count, failures = 0;
    const fuzz_sown *seeds = fuzz_seeds(&count);
    for (size_t i = 0; i < count; i++) {
        for (size_t failing = 1; seeds[i].use == FUZZ_SWEPT; failing++, failures++) {
            run(&seeds[i], seeds[i].bytes.size, failing);
            allow_no_refusal_but(SINEW_NO_MEMORY);
            if (!fuzz_run.starved) {
                break;
            }
        }
    }
    print_message("%zu failed allocations\n", failures);
    /* A target that allocates nothing has nothing to fail. */
    if (failures == 0) {
        skip();
    }
}

static int write_seeds(const char *folder)
{
    size_t count;
    const fuzz_sown *seeds = fuzz_seeds(&count);
    for (size_t i = 0; i < count; i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%03zu", folder, i);
        FILE *file = fopen(path, "wb");
        bool written = file && fwrite(seeds[i].bytes.data, seeds[i].bytes.size, 1, file) == 1;
        if (!file || fclose(file) != 0 || !written) {
            perror(path);
            return 1;
        }
    }
    return 0;
}

int main(int argc, char **argv)
{
    fuzz_sow();
    if (argc == 3 && strcmp(argv[1], "--write-seeds") == 0) {
        return write_seeds(argv[2]);
    }
    sigaction(SIGABRT, &(struct sigaction){.sa_handler = say_what_failed}, NULL);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_seed_is_accepted),
        cmocka_unit_test(a_cut_at_any_byte_is_survived),
        cmocka_unit_test(the_failure_of_any_allocation_is_survived),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
