#include "scene.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

scene *scene_create(void)
{
    scene *s = calloc(1, sizeof *s);
    if (!s) {
        abort();
    }
    s->world_def.size = sizeof s->world_def;
    memcpy(s->bones, mannequin.bones, MANNEQUIN_BONES * sizeof *s->bones);
    s->rig = mannequin;
    s->rig.bones = s->bones;
    s->profile = (sinew_profile_def){sizeof s->profile, "profile", mannequin.name,
                                     .variables = s->variables, .stack = s->stack};
    s->root = (sinew_placement)SINEW_IDENTITY;
    return s;
}

void scene_destroy(scene *s)
{
    sinew_world_destroy(s->world);
    free(s);
}

int scene_set_up(void **state)
{
    *state = scene_create();
    return 0;
}

int scene_tear_down(void **state)
{
    scene_destroy(*state);
    return 0;
}

/* ---- Defining ---- */

static const char *keep(scene *s, const char *text)
{
    size_t size = strlen(text) + 1;
    assert_true(s->text_size + size <= sizeof s->texts);
    s->text_size += size;
    return memcpy(s->texts + s->text_size - size, text, size);
}

static sinew_modifier_def *last_modifier(scene *s)
{
    assert_true(s->profile.modifier_count > 0);
    return &s->stack[s->profile.modifier_count - 1];
}

sinew_modifier_def *scene_add_settings(scene *s, const char *type, const sinew_setting *settings,
                                       size_t count)
{
    size_t index = s->profile.modifier_count++;
    assert_true(index < SCENE_ITEMS);
    s->stack[index] =
        (sinew_modifier_def){sizeof *s->stack, type, type, s->settings + s->setting_count,
                             .bindings = s->bindings[index]};
    for (size_t i = 0; i < count; i++) {
        scene_append(s, settings[i].value, "%s", settings[i].path);
    }
    return &s->stack[index];
}

void scene_append(scene *s, sinew_value value, const char *format, ...)
{
    char path[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);
    if (value.kind == SINEW_VALUE_TEXT) {
        value.text = keep(s, value.text);
    }
    assert_true(s->setting_count < SCENE_SETTINGS);
    s->settings[s->setting_count++] = (sinew_setting){keep(s, path), value};
    last_modifier(s)->setting_count++;
}

void scene_declare(scene *s, sinew_setting variable)
{
    assert_true(s->profile.variable_count < SCENE_ITEMS);
    s->variables[s->profile.variable_count++] =
        (sinew_variable_def){sizeof *s->variables, variable.path, variable.value};
}

void scene_bind(scene *s, const char *path, const char *variable)
{
    sinew_modifier_def *modifier = last_modifier(s);
    assert_true(modifier->binding_count < SCENE_ITEMS);
    s->bindings[modifier - s->stack][modifier->binding_count++] = (sinew_binding){path, variable};
}

static sinew_bone index_in(const sinew_rig_def *rig, const char *bone)
{
    for (size_t i = 0; i < rig->bone_count; i++) {
        if (strcmp(rig->bones[i].name, bone) == 0) {
            return (sinew_bone)i;
        }
    }
    fail_msg("the scene has no bone %s", bone);
    return 0;
}

sinew_transform *scene_add_bone(scene *s, const char *name, const char *parent,
                                sinew_vec3 translation)
{
    assert_true(s->rig.bone_count < SCENE_BONES);
    sinew_bone_def *bone = &s->bones[s->rig.bone_count];
    *bone = (sinew_bone_def){keep(s, name),
                             parent ? index_in(&s->rig, parent) : SINEW_NO_BONE,
                             {translation, {0, 0, 0, 1}, {1, 1, 1}}};
    s->rig.bone_count++;
    return &bone->rest;
}

sinew_transform *scene_rest(scene *s, const char *bone)
{
    return &s->bones[index_in(&s->rig, bone)].rest;
}

sinew_world *scene_world(scene *s)
{
    if (!s->world) {
        assert_ok(s, sinew_world_create(&s->world_def, &s->world, &s->error));
    }
    return s->world;
}

static const sinew_rig_def *input_rig(const scene *s)
{
    return s->source_rig ? s->source_rig : &s->rig;
}

sinew_status scene_try_start(scene *s)
{
    sinew_status status = sinew_world_put_rig(scene_world(s), &s->rig, &s->error);
    if (status == SINEW_OK && s->source_rig) {
        s->profile.source_rig = s->source_rig->name;
        status = sinew_world_put_rig(s->world, s->source_rig, &s->error);
    }
    if (status == SINEW_OK) {
        status = sinew_world_put_profile(s->world, &s->profile, &s->error);
    }
    for (size_t i = 0; status == SINEW_OK && i < input_rig(s)->bone_count; i++) {
        s->input[i] = input_rig(s)->bones[i].rest;
    }
    return status == SINEW_OK ? sinew_world_spawn(s->world, s->profile.name, &s->id, &s->error)
                              : status;
}

static void start(scene *s)
{
    if (!s->id) {
        assert_ok(s, scene_try_start(s));
    }
}

/* ---- Driving ---- */

sinew_transform *scene_input(scene *s, const char *bone)
{
    start(s);
    return &s->input[index_in(input_rig(s), bone)];
}

void scene_assign(scene *s, sinew_setting variable)
{
    assert_true(s->assignment_count < SCENE_ITEMS);
    s->assignments[s->assignment_count++] = (sinew_assignment){variable.path, variable.value};
}

sinew_frame scene_frame(scene *s)
{
    start(s);
    return (sinew_frame){
        .size = sizeof(sinew_frame),
        .character = s->id,
        .by_tick = true,
        .tick = s->tick,
        .root_parts = SINEW_PART_ALL,
        .root = s->root,
        .transforms = {s->input, input_rig(s)->bone_count},
        .variables = s->assignments,
        .variable_count = s->assignment_count,
    };
}

void scene_step(scene *s, int ticks)
{
    for (int i = 0; i < ticks; i++, s->tick++) {
        sinew_frame frame = scene_frame(s);
        assert_ok(s, sinew_world_step(s->world, &frame, 1, &s->error));
        s->assignment_count = 0;
    }
}

sinew_status scene_try_event(scene *s, const sinew_event *event)
{
    start(s);
    return sinew_world_send_events(s->world, s->id, event, 1, &s->error);
}

/* ---- Looking ---- */

const sinew_output *scene_output(scene *s)
{
    start(s);
    return sinew_character_output(s->world, s->id);
}

sinew_transform scene_local(scene *s, const char *bone)
{
    return scene_output(s)->bones[index_in(&s->rig, bone)];
}

sinew_placement scene_placement(scene *s, const char *bone)
{
    start(s);
    sinew_placement placement;
    assert_ok(
        s, sinew_character_bone(s->world, s->id, index_in(&s->rig, bone), &placement, &s->error));
    return placement;
}

sinew_vec3 scene_origin(scene *s, const char *bone)
{
    sinew_point p = scene_placement(s, bone).translation;
    return (sinew_vec3){(float)p.x, (float)p.y, (float)p.z};
}

sinew_vec3 scene_pointing(scene *s, const char *bone, sinew_vec3 local)
{
    sinew_placement placement = scene_placement(s, bone);
    return sinew_vec3_unit(
        sinew_quat_rotate(placement.rotation, sinew_vec3_mul(local, placement.scale)));
}

double scene_angle(scene *s, const char *bone)
{
    return degrees_between(scene_local(s, bone).rotation, scene_rest(s, bone)->rotation);
}

double scene_number(scene *s, const char *modifier, const char *path)
{
    start(s);
    sinew_value value;
    assert_ok(s, sinew_character_get(s->world, s->id, modifier, path, &value, &s->error));
    assert_true(value.kind == SINEW_VALUE_NUMBER || value.kind == SINEW_VALUE_BOOL);
    return value.kind == SINEW_VALUE_BOOL ? value.boolean : value.number;
}

typedef struct gizmo_search {
    const char *role;
    sinew_gizmo *found;
    size_t count;
} gizmo_search;

static void collect_gizmo(void *context, const sinew_gizmo *gizmo)
{
    gizmo_search *search = context;
    if (strcmp(gizmo->role, search->role) == 0 && search->count++ < SCENE_ITEMS) {
        sinew_gizmo *kept = &search->found[search->count - 1];
        *kept = *gizmo;
        kept->role = kept->path = NULL;
    }
}

size_t scene_gizmos(scene *s, const char *modifier, const char *role, sinew_gizmo *gizmos)
{
    gizmo_search search = {role, gizmos, 0};
    assert_ok(s,
              sinew_character_gizmos(s->world, s->id, modifier, collect_gizmo, &search, &s->error));
    return search.count;
}

sinew_quat turn_about(double x, double y, double z, double degrees)
{
    double s = sin(RADIANS(degrees) / 2) / sqrt(x * x + y * y + z * z);
    return (sinew_quat){(float)(x * s), (float)(y * s), (float)(z * s),
                        (float)cos(RADIANS(degrees) / 2)};
}

double degrees_between(sinew_quat a, sinew_quat b)
{
    double sign = a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w < 0 ? -1 : 1;
    double chord = hypot(hypot((double)a.x - sign * (double)b.x, (double)a.y - sign * (double)b.y),
                         hypot((double)a.z - sign * (double)b.z, (double)a.w - sign * (double)b.w));
    return DEGREES(4 * asin(chord / 2));
}

double distance_between(sinew_vec3 a, sinew_vec3 b)
{
    return hypot(hypot((double)(a.x - b.x), (double)(a.y - b.y)), (double)(a.z - b.z));
}

void check_near(double got, double wanted, double tolerance, const char *file, int line)
{
    if (!(fabs(got - wanted) <= tolerance)) {
        print_error("%.9g is not within %g of %.9g\n", got, tolerance, wanted);
        _fail(file, line);
    }
}

void check_vector(sinew_vec3 got, sinew_point wanted, double tolerance, const char *file, int line)
{
    sinew_point p = {(double)got.x, (double)got.y, (double)got.z};
    if (!(hypot(hypot(p.x - wanted.x, p.y - wanted.y), p.z - wanted.z) <= tolerance)) {
        print_error("(%g, %g, %g) is not within %g of (%g, %g, %g)\n", p.x, p.y, p.z, tolerance,
                    wanted.x, wanted.y, wanted.z);
        _fail(file, line);
    }
}

void check_status(sinew_status status, const sinew_error *error, const char *refusal,
                  const char *file, int line)
{
    char said[sizeof *error + 2] = "no error";
    if (status != SINEW_OK) {
        snprintf(said, sizeof said, "%s: %s", error->field, error->message);
    }
    if (refusal ? status == SINEW_OK || status != error->status || !strstr(said, refusal)
                : status != SINEW_OK) {
        print_error("wanted %s, but got %s\n", refusal ? refusal : "no error", said);
        _fail(file, line);
    }
}
