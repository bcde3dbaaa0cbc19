#include "model/bone_name.h"

#include "base/encoding.h"
#include "support/memory.h"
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

static const char helper_words[] = "twist roll inhand palm carpal slot handslot socket weapon prop "
                                   "share sharebone upperjaw lid eyelid brow eyebrow lash hair "
                                   "skirt cape tail wing";
static const char control_words[] = "ik fk pole target control ctrl mch org tweak";
static const char tip_words[] = "end endsite nub tip top";

/* Chinese, Japanese and Korean names have no gaps between their words, so theirs match anywhere. */
static const struct {
    const char *preset, *words, *fragments;
} swinging[] = {
    {"hair", "hair hairs ponytail pigtail twintail twintails braid bang bangs fringe sideburn",
     "髪 髮 头发 辫 马尾 ツインテ ポニテ もみあげ 머리카락"},
    {"antenna", "antenna antennae ahoge", "アホ毛 呆毛 触角"},
    {"tail", "tail tails", "尾 しっぽ シッポ 꼬리"},
    {"ears", "ear ears earring", "耳 ミミ 귀"},
    {"cape", "skirt dress cape cloak scarf coattail", "スカート マント 裙 披风 치마 망토"},
};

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

static const char *preset_for_word(const char *word)
{
    /* These are often run together with a place: "hairback", "frontskirt". */
    word = strstr(word, "skirt") ? "skirt" : word;
    word = strstr(word, "hair") && !strstr(word, "chair") ? "hair" : word;
    for (size_t i = 0; i < SINEW_COUNT(swinging); i++) {
        if (sinew_words_find(swinging[i].words, word) >= 0) {
            return swinging[i].preset;
        }
    }
    return NULL;
}

static const char *preset_for_fragment(const char *name)
{
    char fragment[WORD_SIZE];
    for (size_t i = 0; i < SINEW_COUNT(swinging); i++) {
        for (int k = 0; sinew_words_get(swinging[i].fragments, k, fragment, sizeof fragment); k++) {
            if (strstr(name, fragment)) {
                return swinging[i].preset;
            }
        }
    }
    return NULL;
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
    hint->is_control = hint->is_control || sinew_words_find(control_words, word) >= 0;
    hint->is_anchor = hint->is_anchor || strcmp(word, "root") == 0;
    hint->spring_preset = hint->spring_preset ? hint->spring_preset : preset_for_word(word);
    /* Character Creator's neck is nothing but "NeckTwist01" and "NeckTwist02". */
    bool is_neck = hint->part == SINEW_BODY_NECK && strcmp(word, "twist") == 0;
    hint->is_helper = hint->is_helper || hint->is_control ||
                      (sinew_words_find(helper_words, word) >= 0 && !is_neck) ||
                      (strcmp(word, "metacarpal") == 0 && hint->part != SINEW_BODY_THUMB);
}

sinew_bone_hint sinew_hint_from_name(const char *name)
{
    /* What comes before these is a namespace, such as "mixamorig:". */
    for (const char *at = name; *at; at++) {
        name = *at == ':' || *at == '|' ? at + 1 : name;
    }
    sinew_bone_hint hint = {SINEW_NO_SIDE, .spring_preset = preset_for_fragment(name)};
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
