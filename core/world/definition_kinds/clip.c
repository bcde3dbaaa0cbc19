/* How a world takes, stores and gives back clips. */

#include "support/sized.h"
#include "support/text.h"
#include "world/definition_type.h"

#include <string.h>

enum { BYTES_PER_COST = 2 };

static sinew_status build(sinew_world *world, const void *given, const void **built,
                          sinew_error *error)
{
    sinew_clip_def def;
    const sinew_compiled_clip *clip = NULL;
    sinew_status status = SINEW_READ_SIZED(&def, (const sinew_clip_def *)given, 0, error);
    if (status == SINEW_OK) {
        status = sinew_check_name(def.name, SINEW_MAX_NAME, "name", error);
    }
    if (status == SINEW_OK) {
        status = sinew_cost_budget_spend(&world->budget, def.data_size / BYTES_PER_COST, error);
    }
    if (status == SINEW_OK) {
        status = sinew_clip_compile(&world->allocator, given, &clip, error);
    }
    *built = clip;
    return status;
}

static void archive_data(sinew_archive *a, sinew_clip_def *def)
{
    const sinew_snapshot_store *store = a->store;
    uint32_t number = 0;
    if (store && store->number_of_clip && a->mode == SINEW_WRITING) {
        number = store->number_of_clip(store->context, def);
    }
    sinew_archive_words(a, &number, store != NULL);
    if (!store || number == 0) {
        sinew_archive_bytes(a, &def->data, &def->data_size);
    } else if (sinew_archive_reads(a)) {
        def->data =
            store->clip_data ? store->clip_data(store->context, number, &def->data_size) : NULL;
        sinew_archive_expect(a, def->data != NULL, "a clip that its store lacks");
    }
}

static const void *archive(sinew_archive *a, const void *object)
{
    const sinew_compiled_clip *clip = object;
    sinew_clip_def def = clip ? clip->def : (sinew_clip_def){sizeof def};
    sinew_archive_text(a, &def.name);
    archive_data(a, &def);
    sinew_marker_def *markers =
        sinew_archive_sized_list(a, &def.markers, &def.marker_count, sizeof *markers);
    for (size_t i = 0; i < def.marker_count; i++) {
        sinew_archive_text(a, &markers[i].name);
        sinew_archive_doubles(a, &markers[i].time, 1);
    }
    if (sinew_archive_reads(a)) {
        sinew_archive_check(a, sinew_clip_compile(&a->world->allocator, &def, &clip, a->error));
    }
    return clip;
}

static bool is_put(const sinew_blueprint *blueprint, const char *name)
{
    for (size_t i = 0; i < blueprint->count; i++) {
        const sinew_command *command = &blueprint->commands[i];
        if (command->kind == SINEW_COMMAND_PUT_CLIP && strcmp(command->put_clip->name, name) == 0) {
            return true;
        }
    }
    return false;
}

static void add_clip(sinew_blueprint *blueprint, const sinew_compiled_clip *clip)
{
    if (clip && !is_put(blueprint, clip->def.name)) {
        sinew_blueprint_add(blueprint,
                            (sinew_command){SINEW_COMMAND_PUT_CLIP, .put_clip = &clip->def});
    }
}

/* A profile is refused if one of its states would set a clip that is not there. */
static void add_clips_set_by(sinew_blueprint *blueprint, const sinew_event *events, size_t count)
{
    const sinew_name_table *clips = &blueprint->world->definitions[SINEW_DEFINITION_CLIP];
    for (const sinew_event *event = events; event < events + count; event++) {
        for (size_t i = 0; event->kind == SINEW_EVENT_SET && i < event->set.setting_count; i++) {
            const sinew_value *value = &event->set.settings[i].value;
            if (value->kind == SINEW_VALUE_TEXT) {
                add_clip(blueprint, sinew_name_table_find(clips, value->text, NULL, NULL));
            }
        }
    }
}

static void add_to_blueprint(sinew_blueprint *blueprint)
{
    const sinew_stack *stack = &blueprint->character->stack;
    for (size_t i = 0; i < stack->count; i++) {
        const sinew_clip_list *clips = &stack->items[i]->modifier->clips;
        for (size_t k = 0; k < clips->count; k++) {
            add_clip(blueprint, clips->items[k]);
        }
    }
    const sinew_profile *profile = blueprint->character->profile;
    for (size_t i = 0; i < profile->state_count; i++) {
        const sinew_state_def *state = &profile->states[i];
        add_clips_set_by(blueprint, state->enter, state->enter_count);
        add_clips_set_by(blueprint, state->leave, state->leave_count);
    }
}

const sinew_definition_type sinew_clip_kind = {
    .noun = "clip",
    .put_command = SINEW_COMMAND_PUT_CLIP,
    .drop_command = SINEW_COMMAND_DROP_CLIP,
    .build = build,
    .archive = archive,
    .add_to_blueprint = add_to_blueprint,
};
