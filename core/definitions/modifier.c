#include "definitions/modifier.h"

#include "base/check.h"
#include "base/hash.h"
#include "rig/rig.h"
#include "support/text.h"

#include <stdio.h>
#include <string.h>

enum { MAX_BINDINGS = 1024 };
enum { COMPILE_COST = 1500, BINDING_COST = 100, DEFAULT_COST = 40 /* For each live setting. */ };

typedef struct builder {
    sinew_build build; /* First, so that the type's pointer leads back here. */
    sinew_modifier *modifier;
    const sinew_clip_scope *clips;
    sinew_state_field *fields;
    size_t field_capacity;
} builder;

/* A hash can be made to collide, and a plan must not run on bones that hang otherwise. */
static bool same_rig(const sinew_rig *a, const sinew_rig *b)
{
    return a == b || (a && b && a->count == b->count && a->header.hash == b->header.hash &&
                      sinew_same_bits(a->links, b->links, a->count * sizeof *a->links) &&
                      sinew_same_bits(a->role_bones, b->role_bones, sizeof a->role_bones));
}

bool sinew_same_rigs(const sinew_compile_target *a, const sinew_compile_target *b)
{
    return same_rig(a->rig, b->rig) && same_rig(a->source_rig, b->source_rig);
}

void *sinew_build_allocate(sinew_build *build, size_t count, size_t size)
{
    void *block =
        sinew_arena_allocate_aligned(&((builder *)build)->modifier->header.arena, count, size);
    if (!block) {
        sinew_out_of_memory(build->error);
    }
    return block;
}

sinew_status sinew_build_state(sinew_build *build, const sinew_state_field *field)
{
    builder *b = (builder *)build;
    sinew_state_shape *state = &b->modifier->state;
    if (!b->fields || state->field_count == b->field_capacity) {
        b->field_capacity = 2 * b->field_capacity + 4;
        sinew_state_field *grown = sinew_build_allocate(build, b->field_capacity, sizeof *field);
        if (!grown) {
            return SINEW_NO_MEMORY;
        }
        if (b->fields) {
            memcpy(grown, b->fields, state->field_count * sizeof *field);
        }
        state->fields = b->fields = grown;
    }
    b->fields[state->field_count++] = *field;
    size_t end = sinew_state_end(field);
    build->state_size = end > build->state_size ? end : build->state_size;
    return SINEW_OK;
}

sinew_status sinew_build_optional_state(sinew_build *build, const sinew_state_field *field)
{
    ((builder *)build)->modifier->state.optional_count++;
    return sinew_build_state(build, field);
}

sinew_simd sinew_build_simd(const sinew_build *build)
{
    return ((const builder *)build)->modifier->target.simd;
}

void sinew_build_hooks(sinew_build *build, const sinew_type_hooks *hooks)
{
    ((builder *)build)->modifier->hooks = hooks;
}

sinew_arena *sinew_build_arena(sinew_build *build)
{
    return &((builder *)build)->modifier->header.arena;
}

static const sinew_compiled_clip *find_clip(sinew_clip_list clips, const char *name)
{
    for (size_t i = 0; i < clips.count; i++) {
        if (strcmp(clips.items[i]->header.name, name) == 0) {
            return clips.items[i];
        }
    }
    return NULL;
}

sinew_status sinew_build_clip(sinew_build *build, const char *name,
                              const sinew_compiled_clip **clip)
{
    static const sinew_name_table no_clips = {"clip"};
    const sinew_clip_scope *scope = ((builder *)build)->clips;
    sinew_modifier *modifier = ((builder *)build)->modifier;
    sinew_clip_list *own = &modifier->clips;
    *clip = find_clip(*own, name);
    if (*clip) {
        return SINEW_OK;
    }
    *clip = find_clip(scope->held, name);
    if (!*clip) {
        *clip = sinew_name_table_find(scope->table ? scope->table : &no_clips, name, NULL,
                                      build->error);
    }
    if (!*clip) {
        return SINEW_NOT_FOUND;
    }
    if (!sinew_reserve(&modifier->header.arena.allocator, &own->items, &modifier->clip_capacity,
                       own->count + 1, sizeof *own->items)) {
        return sinew_out_of_memory(build->error);
    }
    own->items[own->count++] = sinew_retain(*clip);
    return SINEW_OK;
}

static sinew_status plan(sinew_modifier *modifier, const sinew_clip_scope *clips,
                         sinew_error *error)
{
    const sinew_modifier_type *type = modifier->type;
    builder b = {
        .build =
            {
                .settings = modifier->block.bytes + SINEW_TYPE_SETTINGS,
                .rig = modifier->target.rig,
                .source_rig = modifier->target.source_rig,
                .seconds = sinew_tick_seconds(modifier->target.tick_rate),
                .error = error,
                .state_size = type->state_size,
                .state_key = modifier->block.bone_hash,
                .cost = sinew_modifier_cost_guess(&modifier->block, modifier->setting_list),
            },
        .modifier = modifier,
        .clips = clips,
    };
    sinew_status status = SINEW_OK;
    for (const sinew_state_field *field = type->state_fields;
         status == SINEW_OK && field && field->name; field++) {
        status = sinew_build_state(&b.build, field);
    }
    if (status == SINEW_OK && type->build) {
        status = type->build(&b.build);
    }
    if (status == SINEW_OK) {
        status = sinew_modifier_cost_make(&modifier->cost, &b.build, type, &modifier->block);
    }
    if (status != SINEW_OK) {
        return status;
    }
    modifier->plan = b.build.plan;
    modifier->state.size = b.build.state_size;
    modifier->state.key = b.build.state_key;
    /* A type that sets no key of its own need not expect a field to change its length. */
    for (size_t i = 0;
         b.build.state_key == modifier->block.bone_hash && i < modifier->state.field_count; i++) {
        sinew_hash_integer(&modifier->state.key, modifier->state.fields[i].count);
    }
    modifier->tuning_size = b.build.tuning_size;
    modifier->scratch_size = b.build.scratch_size;

    void *tuning = sinew_build_allocate(&b.build, 1, modifier->tuning_size);
    if (tuning && type->tune) {
        type->tune(b.build.settings, modifier->plan, b.build.seconds, tuning);
    }
    modifier->tuning = tuning;
    return tuning ? SINEW_OK : SINEW_NO_MEMORY;
}

static sinew_status copy_bindings(sinew_modifier *modifier, const sinew_modifier_def *def,
                                  sinew_error *error)
{
    sinew_status status =
        sinew_check_count(def->binding_count, def->bindings, MAX_BINDINGS, "bindings", error);
    if (status != SINEW_OK) {
        return status;
    }
    sinew_arena *arena = &modifier->header.arena;
    sinew_binding *bindings = sinew_arena_allocate(arena, def->binding_count, sizeof *bindings);
    if (!bindings) {
        return sinew_out_of_memory(error);
    }
    for (size_t i = 0; i < def->binding_count; i++) {
        sinew_binding given = def->bindings[i];
        bindings[i] =
            (sinew_binding){sinew_arena_text(arena, given.path ? given.path : ""),
                            sinew_arena_text(arena, given.variable ? given.variable : "")};
        if (!bindings[i].path || !bindings[i].variable) {
            return sinew_out_of_memory(error);
        }
    }
    modifier->bindings = bindings;
    modifier->binding_count = def->binding_count;
    return SINEW_OK;
}

static void release_rigs(void *object)
{
    const sinew_modifier *modifier = object;
    sinew_drop(modifier->target.rig);
    sinew_drop(modifier->target.source_rig);
}

static void release(void *object)
{
    const sinew_modifier *modifier = object;
    for (size_t i = 0; i < modifier->clips.count; i++) {
        sinew_drop(modifier->clips.items[i]);
    }
    sinew_release(&modifier->header.arena.allocator, modifier->clips.items, modifier->clip_capacity,
                  sizeof *modifier->clips.items);
    release_rigs(object);
}

static sinew_status fill(sinew_modifier *modifier, const sinew_clip_scope *clips,
                         sinew_setting_list base, const sinew_modifier_def *def,
                         sinew_cost_budget *budget, sinew_error *error)
{
    sinew_arena *arena = &modifier->header.arena;
    sinew_status status = sinew_setting_list_make(&modifier->setting_list, arena, base,
                                                  def->settings, def->setting_count, budget, error);
    if (status == SINEW_OK) {
        status = sinew_setting_block_fill(&modifier->block, arena, modifier->type,
                                          modifier->target.rig, modifier->setting_list, error);
    }
    if (status == SINEW_OK) {
        status = sinew_common_settings_check((const sinew_common_settings *)modifier->block.bytes,
                                             error);
    }
    if (status == SINEW_OK) {
        status = copy_bindings(modifier, def, error);
    }
    if (status == SINEW_OK) {
        status = plan(modifier, clips, error);
    }
    /* Only the type knows what its plan took, so a command can overrun by one of them. */
    if (status == SINEW_OK) {
        status = sinew_cost_budget_spend(budget,
                                         COMPILE_COST + def->binding_count * BINDING_COST +
                                             modifier->block.live_count * DEFAULT_COST +
                                             modifier->cost.planning + modifier->cost.tick,
                                         error);
    }
    return status;
}

static sinew_status create(const sinew_allocator *allocator, const sinew_modifier_type *type,
                           const sinew_compile_target *target, const sinew_clip_scope *clips,
                           sinew_setting_list base, const sinew_modifier_def *def,
                           const sinew_modifier **created, sinew_cost_budget *budget,
                           sinew_error *error)
{
    sinew_modifier *modifier = sinew_refcounted_create(allocator, sizeof *modifier, def->name);
    if (!modifier) {
        return sinew_out_of_memory(error);
    }
    static const sinew_type_hooks no_hooks;
    modifier->type = type;
    modifier->hooks = &no_hooks;
    modifier->key = sinew_hash_of_text(def->name);
    modifier->target = *target;
    sinew_retain(target->rig);
    sinew_retain(target->source_rig);
    modifier->header.release = release;

    sinew_status status = fill(modifier, clips, base, def, budget, error);
    if (status != SINEW_OK) {
        sinew_drop(modifier);
        return status;
    }
    *created = modifier;
    return SINEW_OK;
}

sinew_status sinew_modifier_compile(const sinew_allocator *allocator,
                                    const sinew_registry *registry,
                                    const sinew_compile_target *target,
                                    const sinew_clip_scope *clips, const sinew_modifier_def *def,
                                    const sinew_modifier **modifier, sinew_cost_budget *budget,
                                    sinew_error *error)
{
    sinew_modifier_def named = *def;
    named.name = def->name ? def->name : def->type;
    sinew_status status =
        sinew_check_name(named.name, SINEW_MAX_NAME, def->name ? "name" : "type", error);
    if (status != SINEW_OK) {
        return status;
    }
    const sinew_modifier_type *type;
    status = sinew_registry_find(registry, def->type, &type, error);
    if (status == SINEW_OK) {
        status = create(allocator, type, target, clips, (sinew_setting_list){0}, &named, modifier,
                        budget, error);
    }
    return sinew_fail_within(error, status, "%s", named.name);
}

uint64_t sinew_modifier_hash(const sinew_modifier *modifier)
{
    _Atomic uint64_t *kept = &((sinew_modifier *)modifier)->hash;
    uint64_t hash = atomic_load_explicit(kept, memory_order_relaxed);
    if (hash == 0) {
        hash = sinew_hash_of_text(modifier->type->name);
        sinew_hash_settings(&hash, modifier->setting_list.settings, modifier->setting_list.count);
        for (size_t i = 0; i < modifier->clips.count; i++) {
            sinew_hash_integer(&hash, modifier->clips.items[i]->header.hash);
        }
        atomic_store_explicit(kept, hash, memory_order_relaxed);
    }
    return hash;
}

static const void *original_of(const sinew_rig *rig)
{
    return rig ? rig->header.original : NULL;
}

bool sinew_modifiers_equal(const sinew_modifier *a, const sinew_modifier *b)
{
    bool equal = a->type == b->type && a->target.tick_rate == b->target.tick_rate &&
                 a->target.simd == b->target.simd &&
                 original_of(a->target.rig) == original_of(b->target.rig) &&
                 original_of(a->target.source_rig) == original_of(b->target.source_rig) &&
                 a->clips.count == b->clips.count;
    for (size_t i = 0; equal && i < a->clips.count; i++) {
        equal = a->clips.items[i] == b->clips.items[i];
    }
    return equal && sinew_setting_lists_equal(a->setting_list, b->setting_list);
}

sinew_status sinew_modifier_share(const sinew_modifier **modifier, const sinew_modifier *original,
                                  sinew_error *error)
{
    const sinew_modifier *own = *modifier;
    sinew_modifier *alias = sinew_refcounted_alias(&own->header.arena.allocator, original,
                                                   sizeof *alias, own->header.name);
    if (!alias) {
        return sinew_out_of_memory(error);
    }
    alias->key = own->key;
    alias->target = own->target;
    sinew_retain(alias->target.rig);
    sinew_retain(alias->target.source_rig);
    alias->header.release = release_rigs;
    sinew_modifier_def def = {.bindings = own->bindings, .binding_count = own->binding_count};
    sinew_status status = copy_bindings(alias, &def, error);
    if (status == SINEW_OK) {
        sinew_assign(modifier, alias);
    }
    sinew_drop(alias);
    return status;
}

void sinew_modifier_name_apart(sinew_modifier_def *def, char storage[SINEW_MAX_NAME + 1],
                               sinew_name_test *is_taken, const void *context)
{
    if (def->name || !def->type || !is_taken(context, def->type)) {
        return;
    }
    unsigned number = 1;
    do {
        snprintf(storage, SINEW_MAX_NAME + 1, "%.*s_%u", SINEW_MAX_NAME - 11, def->type, ++number);
    } while (is_taken(context, storage));
    def->name = storage;
}

sinew_status sinew_modifier_edit(const sinew_allocator *allocator, const sinew_modifier *old,
                                 const sinew_name_table *clips, sinew_setting_list edits,
                                 const sinew_modifier **modifier, sinew_cost_budget *budget,
                                 sinew_error *error)
{
    sinew_modifier_def def = {
        .name = old->header.name, .settings = edits.settings, .setting_count = edits.count};
    return create(allocator, old->type, &old->target, &(sinew_clip_scope){old->clips, clips},
                  old->setting_list, &def, modifier, budget, error);
}
