#include "recipe.h"

#include "mannequin.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Alignas(16) char memory[256 << 20];
static size_t used;

void *recipe_allocate(size_t count, size_t size)
{
    size_t bytes = (count * size + 15) / 16 * 16;
    if (bytes > sizeof memory - used) {
        abort();
    }
    used += bytes;
    return memset(memory + used - bytes, 0, bytes);
}

const char *recipe_text(const char *format, ...)
{
    char text[SINEW_MAX_NAME + 1];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    size_t size = strlen(text) + 1;
    return memcpy(recipe_allocate(size, 1), text, size);
}

void recipe_forget(void)
{
    used = 0;
}

const sinew_rig_def *recipe_rig(size_t strands, size_t length)
{
    enum { HIPS = 1 };
    size_t count = MANNEQUIN_BONES + strands * length;
    sinew_bone_def *bones = recipe_allocate(count, sizeof *bones);
    memcpy(bones, mannequin.bones, MANNEQUIN_BONES * sizeof *bones);
    for (size_t i = 0; i < strands * length; i++) {
        sinew_bone parent = i % length ? (sinew_bone)(MANNEQUIN_BONES + i - 1) : HIPS;
        bones[MANNEQUIN_BONES + i] = (sinew_bone_def){
            recipe_text("B%zu", i), parent, {{0.001f, -0.01f, 0}, {0, 0, 0, 1}, {1, 1, 1}}};
    }
    sinew_rig_def *rig = recipe_allocate(1, sizeof *rig);
    *rig = (sinew_rig_def){
        sizeof *rig, "rig", bones, count, mannequin.humanoid, mannequin.humanoid_count};
    return rig;
}

static sinew_value parse_value(const char *text)
{
    sinew_value value = SINEW_NUMBER(0);
    size_t count = 0;
    char *end;
    for (const char *at = text; count == 0 || *end == ','; at = end + 1) {
        value.numbers[count++] = strtod(at, &end);
    }
    value.kind = count == 4 ? SINEW_VALUE_ROTATION : count == 3 ? SINEW_VALUE_VECTOR : value.kind;
    return strcmp(text, "true") == 0 ? (sinew_value)SINEW_BOOL(true)
           : *end                    ? (sinew_value)SINEW_TEXT(recipe_text("%s", text))
                                     : value;
}

static sinew_setting parse_word(const char *word, size_t index, size_t strands, size_t length)
{
    char text[SINEW_MAX_NAME] = "";
    for (size_t at = 0; *word && *word != ' '; word++, at = strlen(text)) {
        if (*word == '#') {
            snprintf(text + at, sizeof text - at, "%zu", index);
        } else if (*word == '@') {
            word += word[1] == '+';
            snprintf(text + at, sizeof text - at, "B%zu",
                     index % strands * length + (*word == '+' ? length - 1 : 0));
        } else {
            text[at] = *word;
        }
    }
    size_t path = strcspn(text, "=");
    return (sinew_setting){recipe_text("%.*s", (int)path, text), parse_value(text + path + 1)};
}

sinew_modifier_def recipe_modifier(const recipe *r, size_t strands, size_t length)
{
    size_t words = 1, count = 0;
    for (const char *at = r->settings; *at; at++) {
        words += *at == ' ';
    }
    sinew_setting *settings = recipe_allocate(words * (r->count + 1), sizeof *settings);
    for (const char *word = r->settings; *word; word += strspn(word, " ")) {
        size_t size = strcspn(word, " ");
        for (size_t i = 0; i < (memchr(word, '#', size) ? r->count : 1); i++) {
            settings[count++] = parse_word(word, i, strands, length);
        }
        word += size;
    }
    return (sinew_modifier_def){sizeof(sinew_modifier_def), .type = r->type, .settings = settings,
                                .setting_count = count};
}
