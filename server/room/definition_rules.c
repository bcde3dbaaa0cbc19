#include "room/definition_rules.h"

#include <string.h>

/* A profile needs the clips and property sets that it names. It is sent after its own rigs, as they
 * were when it was put, so the rigs as they are now come last. */
const sinew_definition_rule sinew_definition_rules[] = {
    {SINEW_COMMAND_PUT_CLIP, SINEW_COMMAND_DROP_CLIP, "clip", true},
    {SINEW_COMMAND_PUT_PROPERTY_SET, SINEW_COMMAND_DROP_PROPERTY_SET, "property set", true},
    {SINEW_COMMAND_PUT_PROFILE, SINEW_COMMAND_DROP_PROFILE, "profile", true},
    {SINEW_COMMAND_PUT_RIG, SINEW_COMMAND_DROP_RIG, "rig", true},
    {0},
};

const sinew_definition_use sinew_definition_uses[] = {
    {&sinew__v1__profile__descriptor, offsetof(Sinew__V1__Profile, rig), SINEW_COMMAND_PUT_RIG,
     "rig"},
    {&sinew__v1__profile__descriptor, offsetof(Sinew__V1__Profile, source_rig),
     SINEW_COMMAND_PUT_RIG, "source_rig", true},
    {&sinew__v1__spawn__descriptor, offsetof(Sinew__V1__Spawn, profile), SINEW_COMMAND_PUT_PROFILE,
     "profile"},
    {&sinew__v1__swap_event__descriptor, offsetof(Sinew__V1__SwapEvent, profile),
     SINEW_COMMAND_PUT_PROFILE, "swap.profile"},
    {0},
};

const sinew_definition_rule *sinew_definition_rule_of(sinew_command_kind kind)
{
    const sinew_definition_rule *rule = sinew_definition_rules;
    while (rule->noun && rule->put != kind && rule->drop != kind) {
        rule++;
    }
    return rule->noun ? rule : NULL;
}

bool sinew_setting_names_clip(const Sinew__V1__Setting *setting)
{
    static const char first[] = "motions.", last[] = ".clip";
    const char *path = sinew_or_empty(setting->path), *end = strrchr(path, '.');
    return setting->value && setting->value->kind_case == SINEW__V1__VALUE__KIND_TEXT &&
           strncmp(path, first, strlen(first)) == 0 && strcmp(end, last) == 0;
}
