#include "motion_name.h"

#include "support/memory.h"
#include "support/text.h"

/* Where a name has words of several rows, the first row counts. */
static const struct {
    const char *words, *motion, *gait;
} meanings[] = {
    /* Activities and transitions, which have no place among the usual motions. */
    {"swim swimming sit sitting drive driving climb climbing enter exit to turn stop land landing"},
    {"death die dying", "death"},
    {"roll rolling dodge", "roll"},
    {"reload reloading", "reload"},
    {"jump jumping", "jump"},
    {"sprint sprinting", "move", "sprint"},
    {"run running", "move", "run"},
    {"jog jogging", "move", "jog"},
    {"walk walking strafe strafing", "move", "walk"},
    {"idle stand standing", "move", "idle"},
};

static bool is_lower(char c)
{
    return c >= 'a' && c <= 'z';
}

/* Splits at what is no letter, and before a capital that follows a small letter. */
static const char *next_word(const char *name, char *word, size_t size)
{
    while (*name && !is_lower(sinew_lower(*name))) {
        name++;
    }
    size_t length = 0;
    for (bool goes_on = *name != '\0'; goes_on; name++) {
        if (length + 1 < size) {
            word[length++] = sinew_lower(*name);
        }
        goes_on = is_lower(name[1]) || (!is_lower(*name) && is_lower(sinew_lower(name[1])));
    }
    word[length] = '\0';
    return name;
}

static int is_among(const char *words, const char *word)
{
    return sinew_words_find(words, word) >= 0;
}

sinew_motion_hint sinew_motion_from_name(const char *name)
{
    sinew_motion_hint hint = {0};
    size_t best = SINEW_COUNT(meanings);
    bool crouches = false, starts = false;
    char word[16];
    for (name = next_word(name, word, sizeof word); *word;
         name = next_word(name, word, sizeof word)) {
        size_t row = 0;
        while (row < SINEW_COUNT(meanings) && !is_among(meanings[row].words, word)) {
            row++;
        }
        best = row < best ? row : best;
        int ahead = is_among("f fwd forward forwards front", word) -
                    is_among("b bwd back backward backwards", word);
        int left = is_among("l left", word) - is_among("r right", word);
        bool is_low = is_among("crouch crouched crouching sneak sneaking", word);
        hint.ahead = ahead ? ahead : hint.ahead;
        hint.left = left ? left : hint.left;
        crouches |= is_low;
        starts |= is_among("start", word);
        hint.is_preferred |= is_among("rm", word);
        hint.other_words += row == SINEW_COUNT(meanings) && !ahead && !left && !is_low &&
                            !is_among("loop start rm", word);
    }
    if (best < SINEW_COUNT(meanings)) {
        hint.motion = meanings[best].motion;
        hint.gait = meanings[best].gait;
        hint.holds_end = hint.motion && is_among("death", hint.motion);
    } else if (crouches) {
        hint.gait = hint.ahead || hint.left ? "walk" : "idle";
    }
    hint.is_preferred |= starts && !hint.gait;
    hint.other_words += starts && hint.gait;
    hint.motion = crouches && hint.gait ? "crouch" : hint.motion;
    hint.ahead = hint.ahead || hint.left ? hint.ahead : 1;
    return hint;
}
