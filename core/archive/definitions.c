/* Shared objects are stored as the definitions that made them, and are built again when read. That
 * checks them as any caller's would be, and leaves the compiled form free to change. */

#include "snapshot/archive.h"

#include <string.h>

static void remember(sinew_archive *a, sinew_archive_objects *seen, const void *object)
{
    if (sinew_archive_ok(a) &&
        sinew_archive_has(a, sinew_reserve(&a->world->allocator, &seen->objects, &seen->capacity,
                                           seen->count + 1, sizeof object))) {
        seen->objects[seen->count++] = sinew_retain(object);
    }
}

static void forget(sinew_archive *a, sinew_archive_objects *seen)
{
    for (size_t i = 0; i < seen->count; i++) {
        sinew_drop(seen->objects[i]);
    }
    sinew_release(&a->world->allocator, seen->objects, seen->capacity, sizeof *seen->objects);
}

void sinew_archive_close(sinew_archive *a)
{
    forget(a, &a->rigs);
    forget(a, &a->profiles);
    forget(a, &a->modifiers);
    forget(a, &a->property_sets);
    sinew_arena_free(&a->arena);
}

/* A reference is 0 for none, 1 for a definition that follows, or 2 more than an index. Returns
 * whether a definition follows; if not, *object is what was meant. */
static bool refer(sinew_archive *a, const sinew_archive_objects *seen, const void **object)
{
    if (a->mode == SINEW_HASHING) {
        sinew_hash_integer(&a->hash, *object ? ((const sinew_refcounted *)*object)->hash : 0);
        return false;
    }
    size_t past = a->mode == SINEW_WRITING && *object ? seen->count : 0;
    while (past > 0 && seen->objects[past - 1] != *object) {
        past--;
    }
    int32_t reference =
        sinew_archive_number(a, *object ? (int32_t)past + 1 : 0, 0, (int32_t)seen->count + 1);
    if (a->mode == SINEW_READING) {
        *object = reference >= 2 ? seen->objects[reference - 2] : NULL;
    }
    return reference == 1;
}

/* built comes with a reference, which passes to the archive. */
static const void *adopt(sinew_archive *a, sinew_archive_objects *seen, const void *built)
{
    remember(a, seen, built);
    if (a->mode == SINEW_READING) {
        sinew_drop(built);
    }
    return sinew_archive_ok(a) ? built : NULL;
}

/* For the items of a list that is being read, which begin with their size. */
static void *sized_list(sinew_archive *a, void *items, size_t *count, size_t size)
{
    char *first = sinew_archive_list(a, items, count, size);
    for (size_t i = 0; a->mode == SINEW_READING && i < *count; i++) {
        memcpy(first + i * size, &size, sizeof size);
    }
    return first;
}

const sinew_rig *sinew_archive_rig(sinew_archive *a, const sinew_rig *rig)
{
    const void *object = rig;
    if (!refer(a, &a->rigs, &object)) {
        return object;
    }
    sinew_rig_def def = rig ? rig->def : (sinew_rig_def){sizeof def};
    sinew_archive_text(a, &def.name);
    sinew_bone_def *bones = sinew_archive_list(a, &def.bones, &def.bone_count, sizeof *bones);
    for (size_t i = 0; i < def.bone_count; i++) {
        sinew_archive_text(a, &bones[i].name);
        sinew_archive_words(a, &bones[i].parent, 1);
        sinew_archive_floats(a, &bones[i].rest, 10);
    }
    sinew_humanoid_bone *roles =
        sinew_archive_list(a, &def.humanoid, &def.humanoid_count, sizeof *roles);
    for (size_t i = 0; i < def.humanoid_count; i++) {
        sinew_archive_text(a, &roles[i].role);
        sinew_archive_text(a, &roles[i].bone);
    }
    if (sinew_archive_reads(a)) {
        sinew_rig *built;
        sinew_archive_check(a, sinew_rig_build(&a->world->allocator, &def, &built, a->error));
        rig = built;
    }
    return adopt(a, &a->rigs, rig);
}

const sinew_property_set *sinew_archive_property_set(sinew_archive *a,
                                                     const sinew_property_set *set)
{
    const void *object = set;
    if (!refer(a, &a->property_sets, &object)) {
        return object;
    }
    sinew_property_set_def def = {sizeof def};
    if (set) {
        def = (sinew_property_set_def){sizeof def, set->header.name, set->type->name,
                                       set->setting_list.settings, set->setting_list.count};
    }
    sinew_archive_text(a, &def.name);
    sinew_archive_text(a, &def.type);
    sinew_archive_settings(a, &def.settings, &def.setting_count);
    if (sinew_archive_reads(a)) {
        sinew_archive_check(a, sinew_property_set_build(&a->world->allocator, &a->world->registry,
                                                        &def, &set, NULL, a->error));
    }
    return adopt(a, &a->property_sets, set);
}

/* ---- Modifiers ---- */

static sinew_modifier_def definition_of(const sinew_modifier *modifier)
{
    return (sinew_modifier_def){sizeof(sinew_modifier_def),   modifier->header.name,
                                modifier->type->name,         modifier->setting_list.settings,
                                modifier->setting_list.count, modifier->bindings,
                                modifier->binding_count};
}

static void walk_modifier_def(sinew_archive *a, sinew_modifier_def *def)
{
    sinew_archive_text(a, &def->name);
    sinew_archive_text(a, &def->type);
    sinew_archive_settings(a, &def->settings, &def->setting_count);
    sinew_binding *bindings =
        sinew_archive_list(a, &def->bindings, &def->binding_count, sizeof *bindings);
    for (size_t i = 0; i < def->binding_count; i++) {
        sinew_archive_text(a, &bindings[i].path);
        sinew_archive_text(a, &bindings[i].variable);
    }
}

const sinew_modifier *sinew_archive_modifier(sinew_archive *a, const sinew_modifier *modifier,
                                             const sinew_compile_target *target)
{
    const void *object = modifier;
    if (!refer(a, &a->modifiers, &object)) {
        modifier = object;
        return sinew_archive_expect(a, modifier && sinew_same_rigs(&modifier->target, target),
                                    "a modifier")
                   ? modifier
                   : NULL;
    }
    sinew_modifier_def def = modifier ? definition_of(modifier) : (sinew_modifier_def){sizeof def};
    walk_modifier_def(a, &def);
    if (sinew_archive_reads(a)) {
        sinew_archive_check(a, sinew_modifier_compile(&a->world->allocator, &a->world->registry,
                                                      target, &def, &modifier, NULL, a->error));
    }
    return adopt(a, &a->modifiers, modifier);
}

/* ---- Profiles ---- */

static void walk_event(sinew_archive *a, sinew_event *stored)
{
    sinew_event event = *stored;
    event.kind = (sinew_event_kind)sinew_archive_number(a, (int32_t)event.kind, SINEW_EVENT_SET,
                                                        SINEW_EVENT_PLAY);
    sinew_archive_text(a, &event.set.modifier); /* Each kind that a state may list begins so. */
    if (event.kind == SINEW_EVENT_SET) {
        sinew_archive_settings(a, &event.set.settings, &event.set.setting_count);
    } else if (event.kind == SINEW_EVENT_BIND) {
        sinew_archive_text(a, &event.bind.path);
        sinew_archive_text(a, &event.bind.variable);
    } else if (event.kind == SINEW_EVENT_TWEEN) {
        sinew_tween_event *tween = &event.tween;
        sinew_archive_text(a, &tween->path);
        sinew_archive_text(a, &tween->variable);
        sinew_archive_doubles(a, &tween->to, 1);
        sinew_archive_doubles(a, &tween->duration, 1);
        tween->transition = (sinew_transition)sinew_archive_number(a, (int32_t)tween->transition, 0,
                                                                   SINEW_TRANSITION_SPRING);
        tween->ease =
            (sinew_ease)sinew_archive_number(a, (int32_t)tween->ease, 0, SINEW_EASE_OUT_IN);
        sinew_archive_bool(a, &tween->then_deactivate);
    }
    if (a->mode == SINEW_READING) {
        *stored = event;
    }
}

static void walk_events(sinew_archive *a, const sinew_event **events, size_t *count)
{
    sinew_event *each = sized_list(a, events, count, sizeof *each);
    for (size_t i = 0; i < *count; i++) {
        walk_event(a, &each[i]);
    }
}

/* The definition that would build it again, with its presets spelled out. */
static sinew_profile_def define_profile(sinew_archive *a, const sinew_profile *profile)
{
    sinew_variable_def *variables =
        sinew_arena_allocate(&a->arena, profile->variable_count, sizeof *variables);
    sinew_modifier_def *stack =
        sinew_arena_allocate(&a->arena, profile->modifier_count, sizeof *stack);
    sinew_hitbox_def *hitboxes =
        sinew_arena_allocate(&a->arena, profile->hitbox_count, sizeof *hitboxes);
    if (!variables || !stack || !hitboxes) {
        sinew_archive_has(a, false);
        return (sinew_profile_def){0};
    }
    for (size_t i = 0; i < profile->variable_count; i++) {
        variables[i] =
            (sinew_variable_def){.name = profile->variables[i].name, profile->variables[i].value};
    }
    for (size_t i = 0; i < profile->modifier_count; i++) {
        stack[i] = definition_of(profile->stack[i]);
    }
    for (size_t i = 0; i < profile->hitbox_count; i++) {
        const sinew_hitbox *hitbox = &profile->hitboxes[i];
        hitboxes[i] = (sinew_hitbox_def){.name = hitbox->name,
                                         sinew_rig_bone_name(profile->target.rig, hitbox->bone),
                                         hitbox->from,
                                         hitbox->to,
                                         hitbox->radius};
    }
    return (sinew_profile_def){
        .name = profile->header.name,
        .variables = variables,
        .variable_count = profile->variable_count,
        .stack = stack,
        .modifier_count = profile->modifier_count,
        .states = profile->states,
        .state_count = profile->state_count,
        .hitboxes = hitboxes,
        .hitbox_count = profile->hitbox_count,
    };
}

static void walk_profile_def(sinew_archive *a, sinew_profile_def *def, sinew_bounds_def *bounds)
{
    sinew_archive_text(a, &def->name);
    sinew_variable_def *variables =
        sized_list(a, &def->variables, &def->variable_count, sizeof *variables);
    for (size_t i = 0; i < def->variable_count; i++) {
        sinew_archive_text(a, &variables[i].name);
        sinew_archive_value(a, &variables[i].value);
    }
    sinew_modifier_def *stack = sized_list(a, &def->stack, &def->modifier_count, sizeof *stack);
    for (size_t i = 0; i < def->modifier_count; i++) {
        walk_modifier_def(a, &stack[i]);
    }
    sinew_state_def *states = sized_list(a, &def->states, &def->state_count, sizeof *states);
    for (size_t i = 0; i < def->state_count; i++) {
        sinew_archive_text(a, &states[i].name);
        walk_events(a, &states[i].enter, &states[i].enter_count);
        walk_events(a, &states[i].leave, &states[i].leave_count);
    }
    sinew_hitbox_def *hitboxes =
        sized_list(a, &def->hitboxes, &def->hitbox_count, sizeof *hitboxes);
    for (size_t i = 0; i < def->hitbox_count; i++) {
        sinew_archive_text(a, &hitboxes[i].name);
        sinew_archive_text(a, &hitboxes[i].bone);
        sinew_archive_floats(a, &hitboxes[i].from, 3);
        sinew_archive_floats(a, &hitboxes[i].to, 3);
        sinew_archive_floats(a, &hitboxes[i].radius, 1);
    }
    sinew_archive_floats(a, &bounds->max_bone_offset, 1);
    sinew_archive_floats(a, &bounds->max_hips_offset, 1);
    sinew_archive_floats(a, &bounds->max_scale, 1);
    sinew_archive_floats(a, &bounds->max_root_speed, 1);
    sinew_archive_bool(a, &bounds->may_teleport);
}

static const sinew_profile *spell_out(sinew_archive *a, const sinew_profile *profile)
{
    sinew_compile_target target = {.tick_rate = a->world->context.tick_rate,
                                   .simd = a->world->simd};
    target.rig = sinew_archive_rig(a, profile ? profile->target.rig : NULL);
    target.source_rig = sinew_archive_rig(a, profile ? profile->target.source_rig : NULL);
    sinew_bounds_def bounds = profile ? profile->bounds : (sinew_bounds_def){sizeof bounds};
    sinew_profile_def def =
        profile ? define_profile(a, profile) : (sinew_profile_def){sizeof def, .bounds = &bounds};
    walk_profile_def(a, &def, &bounds);
    if (sinew_archive_expect(a, target.rig != NULL, "a profile") && sinew_archive_reads(a)) {
        sinew_archive_check(a, sinew_profile_build(&a->world->allocator, &a->world->registry, NULL,
                                                   target, &def, &profile, NULL, a->error));
    }
    return profile;
}

/* The world's profile of that content; of several, the one of that name. */
static const sinew_profile *find_profile(const sinew_archive *a, const char *name, uint64_t hash)
{
    const sinew_name_table *table = &a->world->profiles;
    const sinew_profile *named = sinew_name_table_find(table, name, NULL, NULL);
    if (named && named->header.hash == hash) {
        return named;
    }
    if (a->held && a->held->header.hash == hash) {
        return a->held;
    }
    for (size_t i = 0; i < table->count; i++) {
        if (table->items[i]->hash == hash) {
            return (const sinew_profile *)table->items[i];
        }
    }
    return NULL;
}

static const sinew_profile *mention(sinew_archive *a, const sinew_profile *profile)
{
    const char *name = profile ? profile->header.name : NULL;
    uint64_t hash = profile ? profile->header.hash : 0;
    sinew_archive_text(a, &name);
    sinew_archive_long(a, &hash);
    if (!sinew_archive_reads(a)) {
        return profile;
    }
    profile = find_profile(a, name, hash);
    if (!profile) {
        a->status =
            sinew_fail(a->error, SINEW_NOT_FOUND, NULL,
                       "is of another rig or profile: the world has none like its \"%.255s\"",
                       name ? name : "");
    }
    return sinew_retain(profile);
}

const sinew_profile *sinew_archive_profile(sinew_archive *a, const sinew_profile *profile)
{
    const void *object = profile;
    if (!refer(a, &a->profiles, &object)) {
        return sinew_archive_expect(a, object != NULL, "a profile") ? object : NULL;
    }
    profile = adopt(a, &a->profiles, a->whole_world ? spell_out(a, profile) : mention(a, profile));
    for (size_t i = 0; profile && i < profile->modifier_count; i++) {
        remember(a, &a->modifiers, profile->stack[i]);
    }
    return sinew_archive_ok(a) ? profile : NULL;
}
