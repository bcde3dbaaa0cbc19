/* Most changes of a byte only break a text's syntax. So half of the mutations work on whole items:
 * numbers, words, strings, bracketed values and JSON's members. */

#include "mutator.h"

#include <stdlib.h>
#include <string.h>

typedef struct text {
    uint8_t *data;
    size_t size;
    uint64_t random;
} text;

typedef struct item {
    size_t start, size;
} item;

static const char *const extremes[] = {
    "0",     "1",    "2",     "3",    "4",     "-1",        "-0.0",       "0.5",
    "255",   "256",  "4096",  "1e6",  "-1e6",  "1e-6",      "1e-30",      "1e-45",
    "1e12",  "3e38", "-3e38", "1e39", "1e308", "100000000", "2147483647", "4294967296",
    "false", "true", "null",  "\"\"", "[]",    "{}",        "[0,0,0]",    "9223372036854775807",
};

static bool is_at(const text *t, size_t at, const char *any)
{
    return at < t->size && t->data[at] && strchr(any, t->data[at]);
}

/* Escapes are not understood, which at worst makes a mutation less apt. */
static size_t end_of_item(const text *t, size_t at)
{
    bool quoted = false;
    for (size_t depth = 0; at < t->size; at++) {
        quoted ^= t->data[at] == '"';
        if (quoted) {
            continue;
        }
        if (depth == 0 && is_at(t, at, ",]} \n") && !(at > 0 && is_at(t, at - 1, ":"))) {
            break;
        }
        depth += is_at(t, at, "[{");
        depth -= depth > 0 && is_at(t, at, "]}");
    }
    return at;
}

static item some_item(text *t)
{
    size_t at = fuzz_below(&t->random, t->size);
    while (at > 0 && (!is_at(t, at - 1, "[{,: \n") || is_at(t, at, " \n"))) {
        at--;
    }
    return (item){at, end_of_item(t, at) - at};
}

/* A member, a string, a list, an object, a word or a number. */
static int kind_of(const text *t, item it)
{
    uint8_t first = t->data[it.start];
    if (first == '"') {
        return memchr(t->data + it.start, ':', it.size) ? ':' : '"';
    }
    return first == '[' || first == '{' ? first : first >= 'A' ? 'a' : '0';
}

static item some_item_like(text *t, item model)
{
    item found = some_item(t);
    for (int tries = 0; tries < 20 && kind_of(t, found) != kind_of(t, model); tries++) {
        found = some_item(t);
    }
    return found;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    text t = {data, size, seed};
    if (size == 0 || fuzz_below(&t.random, 2) == 0) {
        return LLVMFuzzerMutate(data, size, capacity);
    }
    item old = some_item(&t), other = some_item_like(&t, old);
    const char *extreme = extremes[fuzz_below(&t.random, sizeof extremes / sizeof *extremes)];
    const char *separator = data[0] == '{' ? "," : " ";
    fuzz_bytes fresh = {0};
    switch (fuzz_below(&t.random, 5)) {
    case 0: /* Remove it. */
        old.size += is_at(&t, old.start + old.size, ",");
        break;
    case 1: /* Put copies of another before it. */
        for (size_t count = fuzz_below(&t.random, 8) ? 1 : fuzz_below(&t.random, 300); count > 0;
             count--) {
            fuzz_append(&fresh, data + other.start, other.size);
            fuzz_append(&fresh, separator, 1);
        }
        old.size = 0;
        break;
    case 2:
        fuzz_append(&fresh, data + other.start, other.size);
        break;
    default: /* A member keeps its key. */
        if (kind_of(&t, old) == ':') {
            const uint8_t *key = data + old.start, *colon = memchr(key, ':', old.size);
            fuzz_append(&fresh, key, (size_t)(colon + 1 - key));
        }
        fuzz_append(&fresh, extreme, strlen(extreme));
    }
    size_t new_size = size - old.size + fresh.size;
    fuzz_append(&fresh, data + old.start + old.size, size - old.start - old.size);
    bool fits = fresh.data && new_size <= capacity;
    if (fits) {
        memcpy(data + old.start, fresh.data, fresh.size);
    }
    free(fresh.data);
    return fits ? new_size : LLVMFuzzerMutate(data, size, capacity);
}
