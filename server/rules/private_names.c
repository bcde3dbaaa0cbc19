#include "rules/private_names.h"

#include "support/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct resolver {
    const sinew_member *player;
    const sinew_definition_store *definitions;
    sinew_codec *codec;
    char prefix[sizeof "@4294967295/"];
} resolver;

static bool is_private(const char *name)
{
    size_t digits = name[0] == '@' ? strspn(name + 1, "0123456789") : 0;
    return digits > 0 && name[1 + digits] == '/';
}

/* A player may also give a name in full, as one that predicts must. */
static char *own_name(const resolver *s, char *name)
{
    if (strncmp(name, s->prefix, strlen(s->prefix)) == 0) {
        return name;
    }
    size_t size = strlen(s->prefix) + strlen(name) + 1;
    char *full = sinew_codec_allocate(s->codec, size, 1);
    if (full) {
        snprintf(full, size, "%s%s", s->prefix, name);
    }
    return full;
}

/* The world's own guess could be another player's name. */
static void fail_unknown(const resolver *s, sinew_command_kind kind, const char *name,
                         const char *field)
{
    static const char *const nouns[] = {[SINEW_COMMAND_PUT_RIG] = "rig",
                                        [SINEW_COMMAND_PUT_PROFILE] = "profile",
                                        [SINEW_COMMAND_PUT_PROPERTY_SET] = "property set"};
    sinew_guess guess = {.wanted = name};
    for (const sinew_definition *at = s->definitions->first; at; at = at->next) {
        if (at->is_named && at->kind == kind && (at->owner == 0 || at->owner == s->player->id)) {
            sinew_guess_offer(&guess, at->name + (at->owner ? strlen(s->prefix) : 0));
        }
    }
    s->codec->status =
        sinew_fail_unknown(s->codec->error, SINEW_NOT_FOUND, field, nouns[kind], &guess);
}

/* Returns what the name stands for, or NULL after a failure. */
static const sinew_definition *resolve(const resolver *s, sinew_command_kind kind, char **name,
                                       const char *field)
{
    char *given = (char *)sinew_or_empty(*name);
    char *own = s->codec->status == SINEW_OK ? own_name(s, given) : NULL;
    if (!own) {
        return NULL;
    }
    const sinew_definition *found = sinew_definitions_find(s->definitions, kind, own);
    if (found) {
        *name = own;
    } else if (!is_private(given)) {
        found = sinew_definitions_find(s->definitions, kind, given);
    }
    if (!found) {
        fail_unknown(s, kind, given, field);
    }
    return found;
}

static void resolve_settings(const resolver *s, Sinew__V1__Setting *const *settings, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        Sinew__V1__Value *value = settings[i]->value;
        if (value && value->kind_case == SINEW__V1__VALUE__KIND_TEXT && *value->text &&
            strcmp(sinew_or_empty(settings[i]->path), "property_set") == 0) {
            resolve(s, SINEW_COMMAND_PUT_PROPERTY_SET, &value->text, "property_set");
        }
    }
}

static void resolve_events(const resolver *s, Sinew__V1__Event *const *events, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        Sinew__V1__Event *event = events[i];
        if (event->kind_case == SINEW__V1__EVENT__KIND_SET) {
            resolve_settings(s, event->set->settings, event->set->n_settings);
        } else if (event->kind_case == SINEW__V1__EVENT__KIND_INSERT && event->insert->modifier) {
            const Sinew__V1__Modifier *modifier = event->insert->modifier;
            resolve_settings(s, modifier->settings, modifier->n_settings);
        } else if (event->kind_case == SINEW__V1__EVENT__KIND_SWAP) {
            resolve(s, SINEW_COMMAND_PUT_PROFILE, &event->swap->profile, "swap.profile");
        }
    }
}

static void resolve_profile(const resolver *s, Sinew__V1__Profile *profile)
{
    resolve(s, SINEW_COMMAND_PUT_RIG, &profile->rig, "rig");
    if (profile->source_rig) {
        resolve(s, SINEW_COMMAND_PUT_RIG, &profile->source_rig, "source_rig");
    }
    for (size_t i = 0; i < profile->n_stack; i++) {
        resolve_settings(s, profile->stack[i]->settings, profile->stack[i]->n_settings);
    }
    for (size_t i = 0; i < profile->n_states; i++) {
        resolve_events(s, profile->states[i]->enter, profile->states[i]->n_enter);
        resolve_events(s, profile->states[i]->leave, profile->states[i]->n_leave);
    }
}

static void resolve_drop(const resolver *s, sinew_command_kind kind, char **name)
{
    const sinew_definition *found = resolve(s, sinew_put_for(kind), name, "name");
    if (found && found->owner == 0) {
        sinew_codec_fail(s->codec, SINEW_DENIED, "name",
                         "only an authority may drop the room's own definitions");
    }
}

static void resolve_uses(const resolver *s, Sinew__V1__Command *command)
{
    switch (command->kind_case) {
    case SINEW__V1__COMMAND__KIND_PUT_PROFILE:
        resolve_profile(s, command->put_profile);
        break;
    case SINEW__V1__COMMAND__KIND_DROP_RIG:
    case SINEW__V1__COMMAND__KIND_DROP_PROFILE:
    case SINEW__V1__COMMAND__KIND_DROP_PROPERTY_SET:
        /* The three share their place in the union. */
        resolve_drop(s, (sinew_command_kind)command->kind_case, &command->drop_rig);
        break;
    case SINEW__V1__COMMAND__KIND_SPAWN:
        resolve(s, SINEW_COMMAND_PUT_PROFILE, &command->spawn->profile, "profile");
        break;
    case SINEW__V1__COMMAND__KIND_STEP:
        for (size_t i = 0; i < command->step->n_frames; i++) {
            resolve_events(s, command->step->frames[i]->events, command->step->frames[i]->n_events);
        }
        break;
    case SINEW__V1__COMMAND__KIND_EVENTS:
        resolve_events(s, command->events->events, command->events->n_events);
        break;
    default:
        break;
    }
}

void sinew_private_names_resolve(const sinew_member *member, Sinew__V1__Command *command,
                                 sinew_codec *codec)
{
    char **defined = sinew_name_in_put(command);
    bool has_name = defined && *defined && **defined;
    if (sinew_is_authority(member)) {
        if (has_name && is_private(*defined)) {
            sinew_codec_fail(codec, SINEW_INVALID, "name",
                             "names that begin as \"@7/\" does are kept for players");
        }
        return;
    }
    resolver s = {member, &member->room->definitions, codec};
    snprintf(s.prefix, sizeof s.prefix, "@%" PRIu32 "/", member->id);
    if (has_name) {
        *defined = own_name(&s, *defined);
    }
    resolve_uses(&s, command);
}
