/* Users' text: checking it, making it safe to show, and guessing what a misspelling meant. */
#ifndef SINEW_SUPPORT_TEXT_H
#define SINEW_SUPPORT_TEXT_H

#include <sinew/base.h>

/* The bytes in the character at text, or 0 if that is not UTF-8 or is a control character. */
size_t sinew_text_character(const char *text);

/* Copies as many whole characters as fit, with '?' for each byte that the above refuses. */
void sinew_text_clean(char *clean, size_t size, const char *text);

/* Lowers the ASCII letters, whatever the locale. */
static inline char sinew_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

/* A name has 1 to longest bytes of such characters. */
sinew_status sinew_check_name(const char *name, size_t longest, const char *field,
                              sinew_error *error);

/* Finds the nearest of the names offered to it. It gives up after a millisecond or two,
 * since a refusal must be quick. Start one as {.wanted = name}. */
typedef struct sinew_guess {
    const char *wanted;
    char best[SINEW_MAX_NAME + 1];
    size_t distance;
    size_t effort;
} sinew_guess;

void sinew_guess_offer(sinew_guess *guess, const char *name);

/* Fails with: no WHAT "WANTED"; the nearest is "BEST". */
sinew_status sinew_fail_unknown(sinew_error *error, sinew_status status, const char *field,
                                const char *what, const sinew_guess *guess);

/* For lists of words with a space between them: the index of a word, or -1. */
int sinew_words_find(const char *words, const char *word);

/* Copies out the word at an index. False past the last. */
bool sinew_words_get(const char *words, int index, char *word, size_t size);

#endif
