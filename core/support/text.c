#include "support/text.h"

#include <string.h>

size_t sinew_text_character(const char *text)
{
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0x80) {
        return bytes[0] >= 0x20 && bytes[0] != 0x7f;
    }
    if (bytes[0] < 0xc2 || bytes[0] > 0xf4) {
        return 0;
    }
    size_t length = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
    uint32_t code = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80) {
            return 0;
        }
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    /* Below these, a sequence is overlong or one of the C1 controls. */
    static const uint32_t least[] = {[2] = 0xa0, [3] = 0x800, [4] = 0x10000};
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < least[length] || code > 0x10ffff || surrogate ? 0 : length;
}

void sinew_text_clean(char *clean, size_t size, const char *text)
{
    size_t used = 0;
    while (*text) {
        size_t length = sinew_text_character(text);
        size_t step = length ? length : 1;
        if (used + step >= size) {
            break;
        }
        memcpy(clean + used, length ? text : "?", step);
        used += step;
        text += step;
    }
    clean[used] = '\0';
}

sinew_status sinew_check_name(const char *name, size_t longest, const char *field,
                              sinew_error *error)
{
    if (!name || !*name) {
        return sinew_fail(error, SINEW_INVALID, field, "a name is required");
    }
    if (strlen(name) > longest) {
        return sinew_fail(error, SINEW_LIMIT, field, "\"%.32s...\" is over the limit of %zu bytes",
                          name, longest);
    }
    for (const char *at = name; *at;) {
        size_t length = sinew_text_character(at);
        if (length == 0) {
            return sinew_fail(error, SINEW_INVALID, field,
                              "\"%s\" must be UTF-8 without control characters", name);
        }
        at += length;
    }
    return SINEW_OK;
}

enum { MOST_EFFORT = 1 << 20 }; /* Cells of edit distance in one guess. */

static size_t least_of(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Levenshtein's distance, blind to case, with a swap of neighbours as one edit. */
static size_t edit_distance(const char *a, const char *b, size_t *effort)
{
    enum { LONGEST = 64 };
    size_t rows[3][LONGEST + 1] = {{0}};
    size_t m = 0; /* What is wanted may be megabytes long. */
    while (m < LONGEST && a[m]) {
        m++;
    }
    size_t n = least_of(strlen(b), LONGEST);
    *effort += (m + 1) * (n + 1);
    for (size_t i = 0; i <= m; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3];
        const size_t *two_above = rows[(i + 1) % 3];
        for (size_t j = 0; j <= n; j++) {
            if (i == 0 || j == 0) {
                row[j] = i + j;
                continue;
            }
            row[j] = least_of(above[j - 1] + (sinew_lower(a[i - 1]) != sinew_lower(b[j - 1])),
                              least_of(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                row[j] = least_of(row[j], two_above[j - 2] + 1);
            }
        }
    }
    return rows[m % 3][n];
}

void sinew_guess_offer(sinew_guess *guess, const char *name)
{
    if (guess->effort > MOST_EFFORT) {
        return;
    }
    size_t distance = edit_distance(guess->wanted ? guess->wanted : "", name, &guess->effort);
    if (!guess->best[0] || distance < guess->distance) {
        sinew_text_clean(guess->best, sizeof guess->best, name);
        guess->distance = distance;
    }
}

sinew_status sinew_fail_unknown(sinew_error *error, sinew_status status, const char *field,
                                const char *what, const sinew_guess *guess)
{
    const char *wanted = guess->wanted ? guess->wanted : "";
    if (!guess->best[0]) {
        return sinew_fail(error, status, field, "no %s \"%.255s\"", what, wanted);
    }
    return sinew_fail(error, status, field, "no %s \"%.255s\"; the nearest is \"%s\"", what, wanted,
                      guess->best);
}

static const char *next_word(const char *words)
{
    words += strcspn(words, " ");
    return *words ? words + 1 : words;
}

int sinew_words_find(const char *words, const char *word)
{
    size_t length = strlen(word);
    for (int index = 0; *words; index++, words = next_word(words)) {
        if (strcspn(words, " ") == length && memcmp(words, word, length) == 0) {
            return index;
        }
    }
    return -1;
}

bool sinew_words_get(const char *words, int index, char *word, size_t size)
{
    for (int i = 0; i < index && *words; i++) {
        words = next_word(words);
    }
    size_t length = least_of(strcspn(words, " "), size - 1);
    memcpy(word, words, length);
    word[length] = '\0';
    return index >= 0 && length > 0;
}
