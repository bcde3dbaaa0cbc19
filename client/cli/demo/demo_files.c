#include "demo/demo_files.h"

#include "demo/mannequin/mannequin.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static void open_on_new_line(sinew_json_writer *line, const char *key, char bracket)
{
    sinew_json_wrap(line);
    sinew_json_open(line, key, bracket);
}

static void put_rig(sinew_json_writer *line, const sinew_rig_def *rig)
{
    open_on_new_line(line, "rig", '{');
    open_on_new_line(line, "bones", '[');
    for (const sinew_bone_def *bone = rig->bones; bone < rig->bones + rig->bone_count; bone++) {
        open_on_new_line(line, NULL, '{');
        sinew_json_text(line, "name", bone->name);
        if (bone->parent != SINEW_NO_BONE) {
            sinew_json_text(line, "parent", rig->bones[bone->parent].name);
        }
        sinew_json_vec3(line, "translation", bone->rest.translation);
        sinew_json_close(line, '}');
    }
    sinew_json_close(line, ']');
    open_on_new_line(line, "humanoid", '{');
    for (size_t i = 0; i < rig->humanoid_count; i++) {
        sinew_json_wrap(line);
        sinew_json_text(line, rig->humanoid[i].role, rig->humanoid[i].bone);
    }
    sinew_json_close(line, '}');
    sinew_json_close(line, '}');
}

/* Nests the run of settings whose paths begin with the first's prefix bytes. Returns its end. */
static const sinew_setting *put_nested(sinew_json_writer *line, const char *key,
                                       const sinew_setting *first, const sinew_setting *end,
                                       size_t prefix)
{
    bool is_list = isdigit((unsigned char)first->path[prefix]);
    open_on_new_line(line, key, is_list ? '[' : '{');
    const sinew_setting *next = first;
    while (next < end && strncmp(next->path, first->path, prefix) == 0) {
        char name[SINEW_MAX_PATH + 1];
        size_t length = strcspn(next->path + prefix, ".");
        snprintf(name, sizeof name, "%.*s", (int)length, next->path + prefix);
        if (next->path[prefix + length] == '.') {
            next = put_nested(line, is_list ? NULL : name, next, end, prefix + length + 1);
        } else {
            sinew_json_value(line, is_list ? NULL : name, &next++->value);
        }
    }
    sinew_json_close(line, is_list ? ']' : '}');
    return next;
}

static void put_modifier(sinew_json_writer *line, const sinew_modifier_def *modifier)
{
    open_on_new_line(line, NULL, '{');
    sinew_json_text(line, "name", modifier->name);
    if (modifier->binding_count > 0) {
        sinew_json_open(line, "bindings", '{');
        for (size_t i = 0; i < modifier->binding_count; i++) {
            sinew_json_text(line, modifier->bindings[i].path, modifier->bindings[i].variable);
        }
        sinew_json_close(line, '}');
    }
    put_nested(line, modifier->type, modifier->settings,
               modifier->settings + modifier->setting_count, 0);
    sinew_json_close(line, '}');
}

static void put_hitbox(sinew_json_writer *line, const sinew_hitbox_def *hitbox)
{
    open_on_new_line(line, NULL, '{');
    sinew_json_text(line, "name", hitbox->name);
    sinew_json_text(line, "bone", hitbox->bone);
    sinew_json_vec3(line, "from", hitbox->from);
    sinew_json_vec3(line, "to", hitbox->to);
    sinew_json_float(line, "radius", hitbox->radius);
    sinew_json_close(line, '}');
}

void sinew_json_mannequin(sinew_json_writer *line)
{
    const sinew_profile_def *profile = &sinew_mannequin_profile;
    sinew_json_open(line, NULL, '{');
    put_rig(line, &sinew_mannequin_rig);
    open_on_new_line(line, "variables", '{');
    for (size_t i = 0; i < profile->variable_count; i++) {
        sinew_json_value(line, profile->variables[i].name, &profile->variables[i].value);
    }
    sinew_json_close(line, '}');
    open_on_new_line(line, "stack", '[');
    for (size_t i = 0; i < profile->modifier_count; i++) {
        put_modifier(line, &profile->stack[i]);
    }
    sinew_json_close(line, ']');
    open_on_new_line(line, "hitboxes", '[');
    for (size_t i = 0; i < profile->hitbox_count; i++) {
        put_hitbox(line, &profile->hitboxes[i]);
    }
    sinew_json_close(line, ']');
    sinew_json_close(line, '}');
}

static void put_hits(sinew_json_writer *line, const sinew_event *events, size_t count)
{
    sinew_json_open(line, "events", '[');
    for (size_t i = 0; i < count; i++) {
        sinew_json_open(line, NULL, '{');
        sinew_json_open(line, "hit", '{');
        sinew_json_vec3(line, "direction", events[i].hit.direction);
        sinew_json_float(line, "strength", events[i].hit.strength);
        sinew_json_close(line, '}');
        sinew_json_close(line, '}');
    }
    sinew_json_close(line, ']');
}

void sinew_json_walk_frame(sinew_json_writer *line, const sinew_frame *frame)
{
    sinew_json_open(line, NULL, '{');
    sinew_json_double(line, "time", frame->time);
    if (frame->event_count > 0) {
        put_hits(line, frame->events, frame->event_count);
    }
    sinew_json_open(line, "root", '{');
    sinew_json_point(line, "translation", frame->root.translation);
    sinew_json_quat(line, "rotation", frame->root.rotation);
    sinew_json_close(line, '}');
    sinew_json_open(line, "bones", '{');
    const sinew_transform *bones = frame->transforms.values;
    for (size_t i = 0; i < frame->transforms.count; i++) {
        sinew_json_open(line, sinew_mannequin_rig.bones[i].name, '{');
        sinew_json_vec3(line, "translation", bones[i].translation);
        sinew_json_quat(line, "rotation", bones[i].rotation);
        sinew_json_close(line, '}');
    }
    sinew_json_close(line, '}');
    sinew_json_close(line, '}');
}
