#include "bone_name.h"

#include "encoding.h"
#include "support/text.h"

#include <stdio.h>
#include <string.h>

enum { WORD_SIZE = 24 };

static const char *const part_words[SINEW_BODY_PARTS] = {
    [SINEW_BODY_UNKNOWN] = "",
    [SINEW_BODY_HIPS] = "hips hip pelvis",
    [SINEW_BODY_NECK] = "neck lowerneck upperneck",
    [SINEW_BODY_HEAD] = "head",
    [SINEW_BODY_EYE] = "eye eyeball",
    [SINEW_BODY_JAW] = "jaw",
    [SINEW_BODY_UPPER_ARM] = "upperarm uparm humerus",
    [SINEW_BODY_LOWER_ARM] = "forearm lowerarm lowarm elbow radius",
    [SINEW_BODY_UPPER_LEG] = "thigh upperleg upleg femur",
    [SINEW_BODY_LOWER_LEG] = "shin calf knee lowerleg lowleg tibia",
    [SINEW_BODY_HAND] = "hand wrist",
    [SINEW_BODY_FOOT] = "foot ankle",
    [SINEW_BODY_TOES] = "toe toes toebase ball",
    [SINEW_BODY_THUMB] = "thumb",
    [SINEW_BODY_INDEX] = "index",
    [SINEW_BODY_MIDDLE] = "middle mid",
    [SINEW_BODY_RING] = "ring",
    [SINEW_BODY_LITTLE] = "little pinky pinkie",
};

static const char helper_words[] =
    "twist roll ik fk pole target control ctrl mch org tweak inhand palm carpal slot handslot "
    "socket "
    "weapon prop lid eyelid brow eyebrow lash hair skirt cape tail wing";
static const char tip_words[] = "end endsite nub tip top";

static bool is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

static bool is_lower(char c)
{
    return c >= 'a' && c <= 'z';
}

/* Copies out the next run of letters in lower case, and returns what follows it. A run also ends
 * where its case says so: "leftHand", "LHand", "IKHand". */
static const char *next_word(const char *at, char word[WORD_SIZE])
{
    while (*at && !is_upper(*at) && !is_lower(*at)) {
        at++;
    }
    size_t length = 0;
    for (; is_upper(*at) || is_lower(*at); at++) {
        if (length > 0 && is_upper(*at) && (is_lower(at[-1]) || is_lower(at[1]))) {
            break;
        }
        if (length + 1 < WORD_SIZE) {
            word[length++] = sinew_lower(*at);
        }
    }
    word[length] = '\0';
    return at;
}

static sinew_body_part part_called(const char *word)
{
    for (int part = 0; part < SINEW_BODY_PARTS; part++) {
        if (sinew_words_find(part_words[part], word) >= 0) {
            return (sinew_body_part)part;
        }
    }
    return SINEW_BODY_UNKNOWN;
}

/* Returns the word without the side that it begins with: "l", "lefthand", "rfemur". */
static const char *take_side(const char *word, sinew_bone_hint *hint)
{
    static const char *const sides[] = {[SINEW_LEFT] = "left", [SINEW_RIGHT] = "right"};
    for (sinew_side side = SINEW_LEFT; side <= SINEW_RIGHT; side++) {
        size_t length = strlen(sides[side]);
        bool whole = strncmp(word, sides[side], length) == 0;
        if (whole || (word[0] == sides[side][0] && (!word[1] || part_called(word + 1)))) {
            hint->side = side;
            return word + (whole ? length : 1);
        }
    }
    return word;
}

/* A later word wins, as in "LeftHandIndex1". after is the rest of the name. */
static void take_word(const char *word, const char *after, sinew_bone_hint *hint)
{
    sinew_body_part part = part_called(word);
    /* 3ds Max numbers the fingers from the thumb: Finger0, Finger01, Finger02, Finger1, ... */
    if (strcmp(word, "finger") == 0 && hint->part < SINEW_BODY_THUMB && *after >= '0' &&
        *after <= '4') {
        part = (sinew_body_part)(SINEW_BODY_THUMB + (*after - '0'));
    }
    hint->part = part ? part : hint->part;
    hint->is_tip = hint->is_tip || sinew_words_find(tip_words, word) >= 0;
    hint->is_helper = hint->is_helper || sinew_words_find(helper_words, word) >= 0 ||
                      (strcmp(word, "metacarpal") == 0 && hint->part != SINEW_BODY_THUMB);
}

sinew_bone_hint sinew_hint_from_name(const char *name)
{
    /* What comes before these is a namespace, such as "mixamorig:". */
    for (const char *at = name; *at; at++) {
        name = *at == ':' || *at == '|' ? at + 1 : name;
    }
    sinew_bone_hint hint = {SINEW_NO_SIDE};
    char word[WORD_SIZE], before[WORD_SIZE] = "";
    for (name = next_word(name, word); word[0]; name = next_word(name, word)) {
        const char *stem = take_side(word, &hint);
        char pair[2 * WORD_SIZE];
        snprintf(pair, sizeof pair, "%s%s", before, stem);
        take_word(pair, name, &hint);
        take_word(stem, name, &hint);
        snprintf(before, sizeof before, "%s", stem);
    }
    return hint;
}
