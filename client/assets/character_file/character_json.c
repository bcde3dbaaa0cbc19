#include "character_file/character_json.h"

#include "character_file/clip_json.h"
#include "character_file/event_json.h"
#include "character_file/known_keys.h"
#include "character_file/rig_json.h"
#include "character_file/stack_json.h"

#include <float.h>
#include <stdio.h>
#include <string.h>

enum { DEFAULT_TICK_RATE = 60 };

static void read_variables(sinew_field object, sinew_profile_def *profile)
{
    profile->variable_count = json_object_size(object.json);
    sinew_variable_def *variables =
        sinew_reader_allocate(object.reader, profile->variable_count, sizeof *variables);
    for (sinew_field entry = sinew_first_member(&object); entry.json; entry = sinew_next(entry)) {
        const char *name = sinew_reader_copy(object.reader, entry.key);
        variables[entry.index] =
            (sinew_variable_def){sizeof *variables, name, sinew_as_variable(entry)};
    }
    profile->variables = variables;
}

static void read_stack(sinew_field list, sinew_profile_def *profile)
{
    profile->modifier_count = sinew_as_count(list);
    sinew_modifier_def *stack =
        sinew_reader_allocate(list.reader, profile->modifier_count, sizeof *stack);
    for (sinew_field item = sinew_first_item(&list); item.json; item = sinew_next(item)) {
        stack[item.index] = sinew_as_modifier(item);
    }
    profile->stack = stack;
}

static const sinew_event *as_events(sinew_field list, size_t *count)
{
    *count = sinew_as_count(list);
    sinew_event *events = sinew_reader_allocate(list.reader, *count, sizeof *events);
    for (sinew_field item = sinew_first_item(&list); item.json; item = sinew_next(item)) {
        events[item.index] = sinew_as_event(sinew_event_body(&item));
    }
    return events;
}

static void read_states(sinew_field object, sinew_profile_def *profile)
{
    profile->state_count = json_object_size(object.json);
    sinew_state_def *states =
        sinew_reader_allocate(object.reader, profile->state_count, sizeof *states);
    for (sinew_field entry = sinew_first_member(&object); entry.json; entry = sinew_next(entry)) {
        sinew_check_object_keys(entry, "state");
        sinew_state_def *state = &states[entry.index];
        state->size = sizeof *state;
        state->name = sinew_reader_copy(object.reader, entry.key);
        state->enter = as_events(sinew_member(&entry, "enter"), &state->enter_count);
        state->leave = as_events(sinew_member(&entry, "leave"), &state->leave_count);
    }
    profile->states = states;
}

static void read_hitboxes(sinew_field list, sinew_profile_def *profile)
{
    profile->hitbox_count = sinew_as_count(list);
    sinew_hitbox_def *hitboxes =
        sinew_reader_allocate(list.reader, profile->hitbox_count, sizeof *hitboxes);
    for (sinew_field item = sinew_first_item(&list); item.json; item = sinew_next(item)) {
        sinew_check_row_keys(item, sinew_hitbox_rows);
        sinew_hitbox_def *hitbox = &hitboxes[item.index];
        hitbox->size = sizeof *hitbox;
        hitbox->name = sinew_as_text(sinew_member(&item, "name"));
        hitbox->bone = sinew_as_text(sinew_required(&item, "bone"));
        hitbox->from = sinew_as_vector(sinew_member(&item, "from"), (sinew_vec3){0});
        hitbox->to = sinew_as_vector(sinew_member(&item, "to"), (sinew_vec3){0});
        hitbox->radius = sinew_as_float(sinew_required(&item, "radius"), 0);
    }
    profile->hitboxes = hitboxes;
}

static void read_presets(sinew_field list, sinew_profile_def *profile)
{
    profile->preset_count = sinew_as_count(list);
    const char **presets =
        sinew_reader_allocate(list.reader, profile->preset_count, sizeof *presets);
    for (sinew_field item = sinew_first_item(&list); item.json; item = sinew_next(item)) {
        presets[item.index] = sinew_as_text(item);
    }
    profile->presets = presets;
}

/* In the struct, 0 stands for the default. In a file, it means 0. */
static float as_nonzero(sinew_field field, float usual)
{
    float number = sinew_as_float(field, usual);
    return number == 0 ? FLT_MIN : number;
}

static const sinew_bounds_def *as_bounds(sinew_field object)
{
    sinew_bounds_def *bounds =
        sinew_given(object) ? sinew_reader_allocate(object.reader, 1, sizeof *bounds) : NULL;
    if (!bounds) {
        return NULL;
    }
    static const sinew_bounds_def usual = SINEW_DEFAULT_BOUNDS;
    sinew_check_row_keys(object, sinew_bounds_rows);
    bounds->size = sizeof *bounds;
    bounds->max_bone_offset =
        sinew_as_float(sinew_member(&object, "max_bone_offset"), usual.max_bone_offset);
    bounds->max_hips_offset =
        sinew_as_float(sinew_member(&object, "max_hips_offset"), usual.max_hips_offset);
    bounds->max_scale = sinew_as_float(sinew_member(&object, "max_scale"), usual.max_scale);
    bounds->max_root_speed =
        sinew_as_float(sinew_member(&object, "max_root_speed"), usual.max_root_speed);
    bounds->may_teleport = sinew_as_bool(sinew_member(&object, "may_teleport"), usual.may_teleport);
    bounds->max_lag = (double)as_nonzero(sinew_member(&object, "max_lag"), (float)usual.max_lag);
    bounds->max_root_tilt = as_nonzero(sinew_member(&object, "max_root_tilt"), usual.max_root_tilt);
    bounds->max_turn_speed =
        as_nonzero(sinew_member(&object, "max_turn_speed"), usual.max_turn_speed);
    bounds->max_hips_speed =
        as_nonzero(sinew_member(&object, "max_hips_speed"), usual.max_hips_speed);
    bounds->max_limb_speed =
        as_nonzero(sinew_member(&object, "max_limb_speed"), usual.max_limb_speed);
    bounds->max_depth = as_nonzero(sinew_member(&object, "max_depth"), usual.max_depth);
    bounds->free_joints = sinew_as_bool(sinew_member(&object, "free_joints"), usual.free_joints);
    return bounds;
}

static sinew_command put_profile(const sinew_field *object, const char *name,
                                 const sinew_file_definitions *definitions)
{
    sinew_profile_def *profile = sinew_reader_allocate(object->reader, 1, sizeof *profile);
    if (profile) {
        profile->size = sizeof *profile;
        profile->name = sinew_reader_copy(object->reader, name);
        profile->rig = sinew_rig_definition(definitions->rig)->name;
        if (definitions->source_rig) {
            profile->source_rig = sinew_rig_definition(definitions->source_rig)->name;
        }
        read_variables(sinew_member(object, "variables"), profile);
        read_stack(sinew_member(object, "stack"), profile);
        read_states(sinew_member(object, "states"), profile);
        read_hitboxes(sinew_member(object, "hitboxes"), profile);
        read_presets(sinew_member(object, "presets"), profile);
        profile->bounds = as_bounds(sinew_member(object, "bounds"));
    }
    return (sinew_command){SINEW_COMMAND_PUT_PROFILE, .put_profile = profile};
}

static sinew_command put_rig(const sinew_rig *rig)
{
    return (sinew_command){SINEW_COMMAND_PUT_RIG, .put_rig = sinew_rig_definition(rig)};
}

static sinew_command put_property_set(sinew_field entry, const char *name)
{
    return sinew_property_set_command(entry.reader, sinew_as_property_set(entry, name, ""));
}

/* The file's maps from a name to a definition. They are put before the profiles, which use them. */
static const struct {
    const char *key;
    sinew_command (*put)(sinew_field entry, const char *name);
} definition_maps[] = {
    {"clips", sinew_as_put_clip},
    {"property_sets", put_property_set},
};

static void read_commands(const sinew_field *top, const char *name, const sinew_level_asset *level,
                          sinew_file_definitions *definitions)
{
    enum { RIGS_PROFILE_AND_WIND = 4 };
    sinew_reader *reader = top->reader;
    sinew_field profiles = sinew_member(top, "profiles");
    size_t most = RIGS_PROFILE_AND_WIND + json_object_size(profiles.json) + level->command_count;
    for (size_t i = 0; i < SINEW_COUNT(definition_maps); i++) {
        most += json_object_size(sinew_member(top, definition_maps[i].key).json);
    }
    sinew_command *commands = sinew_reader_allocate(reader, most, sizeof *commands);
    if (!commands) {
        return;
    }
    size_t count = 0;
    commands[count++] = put_rig(definitions->rig);
    if (definitions->source_rig) {
        commands[count++] = put_rig(definitions->source_rig);
    }
    for (size_t i = 0; i < SINEW_COUNT(definition_maps); i++) {
        sinew_field map = sinew_member(top, definition_maps[i].key);
        for (sinew_field entry = sinew_first_member(&map); entry.json; entry = sinew_next(entry)) {
            commands[count++] = definition_maps[i].put(entry, sinew_reader_copy(reader, entry.key));
        }
    }
    commands[count] = put_profile(top, name, definitions);
    definitions->asset.profile = commands[count++].put_profile;
    for (sinew_field other = sinew_first_member(&profiles); other.json; other = sinew_next(other)) {
        if (strcmp(other.key, name) == 0) {
            sinew_field_fail(other, SINEW_EXISTS, "the main profile has this name");
        }
        sinew_check_object_keys(other, "profile");
        commands[count++] = put_profile(&other, other.key, definitions);
    }
    if (sinew_given(sinew_member(top, "wind"))) {
        commands[count++] = sinew_as_wind_command(sinew_member(top, "wind"));
    }
    for (size_t i = 0; i < level->command_count; i++) {
        commands[count++] = level->commands[i];
    }
    definitions->asset.commands = commands;
    definitions->asset.command_count = count;
}

void sinew_file_definitions_read(sinew_reader *reader, json_t *document, const char *name,
                                 const sinew_level_asset *level,
                                 sinew_file_definitions *definitions)
{
    *definitions = (sinew_file_definitions){0};
    sinew_arena *callers_arena = reader->arena;
    reader->arena = &definitions->arena;

    sinew_field top = {reader, document};
    sinew_check_file_keys(top, sinew_top_keys);
    sinew_as_view(sinew_member(&top, "$schema"));
    definitions->rig = sinew_as_rig(sinew_required(&top, "rig"), name);
    if (sinew_given(sinew_member(&top, "source_rig"))) {
        char source_name[2 * SINEW_MAX_NAME];
        snprintf(source_name, sizeof source_name, "%s" SINEW_SOURCE_SUFFIX, name);
        definitions->source_rig = sinew_as_rig(sinew_member(&top, "source_rig"), source_name);
    }
    sinew_asset *asset = &definitions->asset;
    asset->name = sinew_reader_copy(reader, name);
    asset->tick_rate = (uint32_t)sinew_as_integer(sinew_member(&top, "tick_rate"), 1,
                                                  SINEW_MAX_TICK_RATE, DEFAULT_TICK_RATE);
    asset->rig = definitions->rig;
    asset->input_rig = definitions->source_rig ? definitions->source_rig : definitions->rig;
    read_commands(&top, name, level, definitions);
    reader->arena = callers_arena;
}

void sinew_file_definitions_free(sinew_file_definitions *definitions)
{
    sinew_rig_destroy(definitions->rig);
    sinew_rig_destroy(definitions->source_rig);
    sinew_arena_free(&definitions->arena);
}

bool sinew_has_retarget(const json_t *profile)
{
    const json_t *stack = json_object_get(profile, "stack");
    for (size_t i = 0; i < json_array_size(stack); i++) {
        if (json_object_get(json_array_get(stack, i), "retarget")) {
            return true;
        }
    }
    return false;
}
