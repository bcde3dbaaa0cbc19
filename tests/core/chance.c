#include "chance.h"

#include <stdio.h>
#include <string.h>

static const char *const variables[] = {"number", "flag", "point", "rotation"};

uint32_t chance_below(chance *c, size_t count)
{
    c->seed = c->seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)((c->seed >> 33) % count);
}

static bool one_in(chance *c, size_t count)
{
    return chance_below(c, count) == 0;
}

static double between(chance *c, double min, double max)
{
    return min + (max - min) * chance_below(c, 1 << 24) / (1 << 24);
}

/* Mostly of an ordinary size about usual. */
static double number_in(chance *c, double min, double max, double usual)
{
    if (c->wild && one_in(c, 3)) {
        const double edges[] = {min, max, 0, 1e-30, between(c, min, max)};
        return fmin(fmax(edges[chance_below(c, COUNT(edges))], min), max);
    }
    double spread = fmax(1, fabs(usual));
    return between(c, fmax(min, usual - spread), fmin(max, usual + spread));
}

static sinew_value numbers_in(chance *c, sinew_value_kind kind, double min, double max)
{
    sinew_value value = {.kind = kind};
    for (int i = 0; i < 4; i++) {
        value.numbers[i] = number_in(c, min, max, 0);
    }
    return value;
}

static sinew_vec3 vector_within(chance *c, double most, double usual)
{
    if (c->wild && one_in(c, 10)) {
        sinew_value v = numbers_in(c, SINEW_VALUE_VECTOR, -most, most);
        return (sinew_vec3){(float)v.numbers[0], (float)v.numbers[1], (float)v.numbers[2]};
    }
    float parts[3];
    for (int i = 0; i < 3; i++) {
        parts[i] = (float)between(c, -usual, usual);
    }
    return (sinew_vec3){parts[0], parts[1], parts[2]};
}

static sinew_quat rotation_within(chance *c, double radians)
{
    return sinew_quat_from_vector(vector_within(c, 3, radians));
}

static sinew_vec3 some_scale(chance *c)
{
    sinew_vec3 one = {1, 1, 1};
    return one_in(c, 5) ? sinew_vec3_add(c->wild && one_in(c, 3) ? (sinew_vec3){0, 0, 0} : one,
                                         vector_within(c, 9e5, c->wild ? 2 : 0.3))
                        : one;
}

/* ---- Rigs ---- */

void chance_rig(chance *c)
{
    scene *s = c->s;
    for (size_t i = 0; i < MANNEQUIN_BONES; i++) {
        sinew_transform *rest = &s->bones[i].rest;
        rest->rotation = rotation_within(c, 1);
        rest->scale = some_scale(c);
        rest->translation = c->wild && one_in(c, 6)
                                ? (sinew_vec3){0, 0, 0}
                                : sinew_vec3_add(rest->translation, vector_within(c, 9e5, 0.05));
    }
    for (size_t i = chance_below(c, 40); i > 0; i--) {
        char name[32];
        snprintf(name, sizeof name, "Extra%zu", i);
        size_t parent = one_in(c, 3) ? chance_below(c, s->rig.bone_count) : s->rig.bone_count - 1;
        scene_add_bone(s, name, one_in(c, 20) ? NULL : s->bones[parent].name,
                       vector_within(c, 9e5, 0.1));
    }
    scene_declare(s, (sinew_setting)NUMBER(variables[0], 0.5));
    scene_declare(s, (sinew_setting)BOOL(variables[1], true));
    scene_declare(s, (sinew_setting)VECTOR(variables[2], 1, 1, 1));
    scene_declare(s, (sinew_setting)ROTATION(variables[3], 0, 0, 0, 1));
}

/* Often one that hangs from the last, since many settings want a chain. */
static const char *some_bone(chance *c)
{
    const sinew_rig_def *rig = &c->s->rig;
    sinew_bone bone = c->last_bone;
    for (size_t steps = one_in(c, 4) ? 0 : 1 + chance_below(c, 3), i = (size_t)bone;
         steps > 0 && i < rig->bone_count; i++) {
        if (rig->bones[i].parent == bone) {
            bone = (sinew_bone)i;
            steps--;
        }
    }
    c->last_bone = bone != c->last_bone ? bone : (sinew_bone)chance_below(c, rig->bone_count);
    return rig->bones[c->last_bone].name;
}

/* ---- Settings ---- */

/* A choice's text is good until the next call. */
static sinew_value some_value(chance *c, const sinew_row *row)
{
    static const sinew_curve_point points[] = {{0, 1}, {0.5f, 0.25f}, {0.5f, 0}, {1, 1}};
    static char word[64];
    double min = row->min == row->max ? -1e6 : row->min,
           max = row->min == row->max ? 1e6 : row->max;
    switch (row->kind) {
    case SINEW_ROW_BOOL:
        return (sinew_value)SINEW_BOOL(one_in(c, 2));
    case SINEW_ROW_INTEGER:
        return (sinew_value)SINEW_NUMBER(ceil(number_in(c, min, max, row->initial[0])));
    case SINEW_ROW_NUMBER:
        return (sinew_value)SINEW_NUMBER(number_in(c, min, max, row->initial[0]));
    case SINEW_ROW_POINT:
        return numbers_in(c, SINEW_VALUE_VECTOR, -1e12, 1e12);
    case SINEW_ROW_ROTATION:
        return numbers_in(c, SINEW_VALUE_ROTATION, -1, 1);
    case SINEW_ROW_CHOICE: {
        const char *start = row->choices;
        for (size_t skip = chance_below(c, 13); skip > 0; skip--) {
            start = strchr(start, ' ') ? strchr(start, ' ') + 1 : row->choices;
        }
        snprintf(word, sizeof word, "%.*s", (int)strcspn(start, " "), start);
        return (sinew_value)SINEW_TEXT(word);
    }
    case SINEW_ROW_BONE:
        return (sinew_value)SINEW_TEXT(some_bone(c));
    case SINEW_ROW_NAME:
        return (sinew_value)SINEW_TEXT(variables[chance_below(c, 2)]);
    case SINEW_ROW_CURVE:
        return (sinew_value)SINEW_CURVE(points, 1 + chance_below(c, COUNT(points)));
    default:
        return numbers_in(c, SINEW_VALUE_VECTOR, min, max);
    }
}

static const char *variable_for(const sinew_row *row)
{
    return variables[row->kind == SINEW_ROW_ROTATION ? 3
                     : row->kind >= SINEW_ROW_VECTOR ? 2
                                                     : row->kind == SINEW_ROW_BOOL];
}

/* Without its bones, targets and lists a modifier does little, so those are seldom left out. */
static bool is_wanted(chance *c, const sinew_row *row, int depth)
{
    bool matters = row->kind == SINEW_ROW_BONE || row->kind == SINEW_ROW_POINT ||
                   (row->kind == SINEW_ROW_LIST && depth == 0);
    return row->required || !row->name[0] ||
           (matters ? !one_in(c, 4) : one_in(c, row->kind == SINEW_ROW_LIST ? 8 : 3));
}

static void add_rows(chance *c, const sinew_row *rows, const char *prefix, int depth)
{
    scene *s = c->s;
    for (const sinew_row *row = rows; row && row->name && s->setting_count < SCENE_SETTINGS - 1;
         row++) {
        char path[128];
        snprintf(path, sizeof path, "%s%s%s", prefix, *prefix && *row->name ? "." : "", row->name);
        if (!is_wanted(c, row, depth)) {
            continue;
        }
        if (row->kind == SINEW_ROW_GROUP) {
            scene_append(s, (sinew_value)SINEW_GROUP, "%s", path);
            add_rows(c, row->rows, path, depth + 1);
        } else if (row->kind == SINEW_ROW_LIST) {
            for (size_t i = 0, count = (size_t)fmax(row->min, 1) + chance_below(c, 3); i < count;
                 i++) {
                char item[160];
                snprintf(item, sizeof item, "%s.%zu", path, i);
                add_rows(c, row->rows, item, depth + 1);
            }
        } else {
            scene_append(s, some_value(c, row), "%s", path);
            if (row->live && one_in(c, 8) &&
                s->stack[s->profile.modifier_count - 1].binding_count < SCENE_ITEMS) {
                scene_bind(s, s->settings[s->setting_count - 1].path, variable_for(row));
            }
        }
    }
}

bool chance_modifier(chance *c, const sinew_modifier_type *type)
{
    static const char *const names[SCENE_ITEMS] = {"a", "b", "c", "d", "e", "f", "g", "h",
                                                   "i", "j", "k", "l", "m", "n", "o", "p"};
    scene *s = c->s;
    assert_ok(s, sinew_world_put_rig(scene_world(s), &s->rig, &s->error));
    if (s->source_rig) {
        assert_ok(s, sinew_world_put_rig(s->world, s->source_rig, &s->error));
        s->profile.source_rig = s->source_rig->name;
    }
    size_t settings = s->setting_count, texts = s->text_size;
    for (int tries = 0; tries < 1000; tries++) {
        const char *name = names[s->profile.modifier_count];
        scene_add_settings(s, type->name, NULL, 0)->name = name;
        if (one_in(c, 3)) {
            scene_append(s, (sinew_value)SINEW_NUMBER(number_in(c, 0, 1, 0.5)), "influence");
        }
        add_rows(c, type->rows, "", 0);
        if (sinew_world_put_profile(s->world, &s->profile, NULL) == SINEW_OK) {
            return true;
        }
        s->profile.modifier_count--;
        s->setting_count = settings;
        s->text_size = texts;
    }
    return false;
}

/* ---- Frames and events ---- */

void chance_motion(chance *c)
{
    scene *s = c->s;
    sinew_frame frame = scene_frame(s);
    sinew_vec3 stride = vector_within(c, 9e5, 0.05);
    s->root.translation.x += (double)stride.x;
    s->root.translation.y += (double)stride.y;
    s->root.translation.z += (double)stride.z;
    s->root.rotation = sinew_quat_unit(sinew_quat_mul(rotation_within(c, 0.1), s->root.rotation));
    sinew_vec3 scale = one_in(c, 10) ? some_scale(c) : s->root.scale;
    s->root.scale = fminf(fminf(fabsf(scale.x), fabsf(scale.y)), fabsf(scale.z)) >= 1e-6f &&
                            sinew_vec3_length(scale) < 1e6f
                        ? scale
                        : s->root.scale;

    for (int i = 0; i < 4; i++) {
        sinew_transform *bone = &s->input[chance_below(c, frame.transforms.count)];
        bone->rotation = sinew_quat_unit(sinew_quat_mul(rotation_within(c, 0.3), bone->rotation));
        bone->translation = one_in(c, 10) ? vector_within(c, 9e5, 0.2) : bone->translation;
    }
    static const sinew_row rows[] = {
        {SINEW_ITEM_ROW(NUMBER)}, {SINEW_ITEM_ROW(BOOL)}, {SINEW_ITEM_ROW(POINT)}};
    size_t variable = chance_below(c, COUNT(rows));
    scene_assign(s, (sinew_setting){variables[variable], one_in(c, 8)
                                                             ? (sinew_value)SINEW_NONE
                                                             : some_value(c, &rows[variable])});
}

static const sinew_row *row_at(const sinew_row *rows, const char *path)
{
    size_t length = strcspn(path, ".");
    for (const sinew_row *row = rows; row && row->name; row++) {
        if (strlen(row->name) == length && strncmp(row->name, path, length) == 0) {
            const char *rest = path[length] ? path + length + 1 : NULL;
            if (rest && row->kind == SINEW_ROW_LIST) {
                rest = strchr(rest, '.');
                return rest ? row_at(row->rows, rest + 1) : row->rows;
            }
            return rest ? row_at(row->rows, rest) : row;
        }
    }
    return NULL;
}

/* A set, a bind or a tween of something that the modifier was given. */
static sinew_status edit_setting(chance *c, const sinew_modifier_def *modifier)
{
    scene *s = c->s;
    const char *path = modifier->setting_count
                           ? modifier->settings[chance_below(c, modifier->setting_count)].path
                           : "active";
    const sinew_row *row = row_at(sinew_common_rows(), path);
    size_t count;
    for (const sinew_modifier_type *const *type = sinew_world_types(s->world, &count);
         !row && count-- > 0; type++) {
        row = strcmp((*type)->name, modifier->type) == 0 ? row_at((*type)->rows, path) : NULL;
    }
    if (!row) {
        fail_msg("no row for %s", path);
        return SINEW_INVALID;
    }
    sinew_value value = one_in(c, 8) ? (sinew_value)SINEW_NONE : some_value(c, row);
    switch (chance_below(c, 4)) {
    case 0:
        return scene_try_send(
            s, BIND, .bind = {modifier->name, path, one_in(c, 3) ? NULL : variable_for(row)});
    case 1: {
        sinew_transition transition =
            (sinew_transition)chance_below(c, SINEW_TRANSITION_SPRING + 1);
        return scene_try_send(s, TWEEN,
                              .tween = {modifier->name, path, NULL, value.number, 0.1, transition,
                                        SINEW_EASE_IN_OUT, one_in(c, 8)});
    }
    default:
        return scene_try_set(s, modifier->name, {path, value});
    }
}

sinew_status chance_event(chance *c)
{
    scene *s = c->s;
    const sinew_modifier_def *modifier = &s->stack[chance_below(c, s->profile.modifier_count)];
    sinew_vec3 push = vector_within(c, 9e5, 2);
    int32_t index = (int32_t)chance_below(c, 4) - 1;
    switch (chance_below(c, 20)) {
    case 0:
        return scene_try_send(s, HIT, .hit = {push, 30, some_bone(c), index > 0, {0, 1, 0}});
    case 1:
        return scene_try_send(s, IMPULSE, .impulse = {NULL, push, push});
    case 2:
        return scene_try_send(s, PLAY, .play = {modifier->name});
    case 3:
        return scene_try_send(s, RESET, .reset = {index ? modifier->name : NULL});
    case 4:
        return scene_try_send(s, TELEPORT,
                              .teleport = {index ? SINEW_TELEPORT_KEEP : SINEW_TELEPORT_RESET});
    case 5:
        return scene_try_send(s, MOVE, .move = {modifier->name, index});
    case 6:
        return scene_try_send(s, REMOVE, .remove = {modifier->name});
    case 7:
    case 8:
        return scene_try_send(s, INSERT, .insert = {modifier, index});
    case 9:
        return scene_try_send(s, SWAP, .swap = {s->profile.name, index > 0 ? 0.1 : 0});
    case 10:
        return scene_try_send(s, TRACK,
                              .track = {variables[2 + (index > 0)], s->id, some_bone(c), push});
    case 11:
        return scene_try_send(
            s, TWEEN, .tween = {.variable = variables[0], .to = (double)push.x, .duration = 0.2});
    default:
        return edit_setting(c, modifier);
    }
}
