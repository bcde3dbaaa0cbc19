/* Everything that reads a world. */

#include "base/check.h"
#include "character/step_context.h"
#include "math/float_mode.h"
#include "rig/frame_check.h"
#include "scene/hit_query.h"
#include "settings/retired.h"
#include "settings/row.h"
#include "support/sized.h"
#include "support/text.h"
#include "world/world.h"

#include <math.h>
#include <string.h>

uint32_t sinew_world_tick_rate(const sinew_world *world)
{
    return world->context.tick_rate;
}

uint32_t sinew_world_frame_ticks(const sinew_world *world)
{
    return world->context.frame_ticks;
}

double sinew_world_history_seconds(const sinew_world *world)
{
    return (double)world->context.histories.ticks / world->context.tick_rate;
}

double sinew_world_tick_position(const sinew_world *world, double time)
{
    uint32_t rate = world->context.tick_rate;
    sinew_float_mode host_mode = sinew_float_mode_enter();
    double position = fabs(time) <= SINEW_MAX_TIME ? sinew_tick_position(time, rate) : time * rate;
    sinew_float_mode_leave(host_mode);
    return position;
}

double sinew_world_cost(const sinew_world *world)
{
    return sinew_microseconds(world->characters.cost);
}

double sinew_character_cost(const sinew_world *world, sinew_character_id character)
{
    const sinew_character *found = sinew_character_table_find(&world->characters, character, NULL);
    return found ? sinew_microseconds(found->costs.tick) : 0;
}

const char *sinew_world_simd(const sinew_world *world)
{
    return sinew_simd_name(world->simd);
}

const sinew_modifier_type *const *sinew_world_types(const sinew_world *world, size_t *count)
{
    *count = world->registry.count;
    return world->registry.types;
}

const sinew_character_id *sinew_world_characters(const sinew_world *world, size_t *count)
{
    *count = world->characters.count;
    return world->characters.ids;
}

sinew_character_id sinew_world_unused_id(const sinew_world *world)
{
    sinew_character_id id = world->characters.highest + 1;
    while (id == 0 || sinew_character_table_find(&world->characters, id, NULL)) {
        id++;
    }
    return id;
}

const sinew_verdict *sinew_world_verdicts(const sinew_world *world, size_t *count)
{
    *count = world->results.count;
    return world->results.verdicts;
}

const sinew_dealt_hit *sinew_world_hits(const sinew_world *world, size_t *count)
{
    *count = world->results.count > 0 ? world->results.hit_count : 0;
    return world->results.hits;
}

double sinew_world_blast_radius(const sinew_world *world, size_t hit)
{
    size_t count;
    sinew_world_hits(world, &count);
    return hit < count ? (double)world->results.blast_radii[hit] : 0;
}

static sinew_status read_query(const sinew_world *world, const sinew_query *query,
                               sinew_query *checked, sinew_error *error)
{
    char expired[SINEW_VERDICT_MESSAGE_SIZE];
    sinew_status status = sinew_query_read(checked, query, 0, error);
    if (status == SINEW_OK &&
        sinew_query_has_expired(&world->context.histories, checked, expired, sizeof expired)) {
        status = sinew_fail(error, SINEW_EXPIRED, "time", "%s", expired);
    }
    return status;
}

sinew_status sinew_query_check(const sinew_query *query, sinew_error *error)
{
    sinew_float_mode host_mode = sinew_float_mode_enter();
    sinew_query checked;
    sinew_status status = sinew_query_read(&checked, query, 0, error);
    sinew_float_mode_leave(host_mode);
    return status;
}

sinew_status sinew_world_query(const sinew_world *world, const sinew_query *query,
                               sinew_contact *contacts, size_t *count, sinew_error *error)
{
    sinew_float_mode host_mode = sinew_float_mode_enter();
    sinew_query checked;
    sinew_hit_target targets[SINEW_MAX_CONTACTS];
    sinew_status status = read_query(world, query, &checked, error);
    sinew_cost cost = 0;
    *count = 0;
    if (status == SINEW_OK && !sinew_query_run(&world->context.histories, &world->context.level,
                                               &checked, contacts, targets, count, &cost)) {
        status = sinew_fail(error, SINEW_LIMIT, NULL, SINEW_QUERY_TOO_DENSE);
    }
    sinew_float_mode_leave(host_mode);
    return status;
}

const sinew_output *sinew_character_output(const sinew_world *world, sinew_character_id character)
{
    const sinew_character *found = sinew_character_table_find(&world->characters, character, NULL);
    return found ? &found->output : NULL;
}

const sinew_rig *sinew_character_rig(const sinew_world *world, sinew_character_id character)
{
    const sinew_character *found = sinew_character_table_find(&world->characters, character, NULL);
    return found ? found->rig : NULL;
}

const sinew_rig *sinew_character_input_rig(const sinew_world *world, sinew_character_id character)
{
    const sinew_character *found = sinew_character_table_find(&world->characters, character, NULL);
    return found ? found->input_rig : NULL;
}

const bool *sinew_character_changed_bones(const sinew_world *world, sinew_character_id character)
{
    const sinew_character *found = sinew_character_table_find(&world->characters, character, NULL);
    return found ? found->changed : NULL;
}

const char *sinew_character_profile(const sinew_world *world, sinew_character_id character)
{
    const sinew_character *found = sinew_character_table_find(&world->characters, character, NULL);
    return found ? found->profile->header.name : NULL;
}

const sinew_bounds_def *sinew_character_bounds(const sinew_world *world,
                                               sinew_character_id character)
{
    const sinew_character *found = sinew_character_table_find(&world->characters, character, NULL);
    return found ? &found->profile->bounds : NULL;
}

bool sinew_character_is_untrusted(const sinew_world *world, sinew_character_id character)
{
    const sinew_character *found = sinew_character_table_find(&world->characters, character, NULL);
    return found && found->untrusted;
}

bool sinew_character_input(const sinew_world *world, sinew_character_id character,
                           sinew_frame *frame)
{
    const sinew_character *found = sinew_character_table_find(&world->characters, character, NULL);
    if (!found || !found->started) {
        return false;
    }
    sinew_frame whole = {
        .size = frame->size,
        .character = character,
        .time = found->timeline.time,
        .root_parts = SINEW_PART_ALL,
        .root = found->timeline.root,
        .transforms = {found->input, found->input_rig->count},
    };
    memcpy(frame, &whole, frame->size < sizeof whole ? frame->size : sizeof whole);
    return true;
}

size_t sinew_character_pending(const sinew_world *world, sinew_character_id character)
{
    const sinew_character *found = sinew_character_table_find(&world->characters, character, NULL);
    return found ? found->queue.count : 0;
}

bool sinew_character_would_tick(const sinew_world *world, sinew_character_id character, double time)
{
    const sinew_character *found = sinew_character_table_find(&world->characters, character, NULL);
    sinew_frame frame = {sizeof frame, character, .time = time};
    sinew_float_mode host_mode = sinew_float_mode_enter();
    bool ticks = found && sinew_timeline_check(&world->context, found, &frame, NULL) == SINEW_OK &&
                 sinew_timeline_ticks(&world->context, found, &frame);
    sinew_float_mode_leave(host_mode);
    return ticks;
}

sinew_status sinew_character_preview(sinew_world *world, const sinew_frame *frame,
                                     sinew_transform *locals, sinew_error *error)
{
    sinew_frame known;
    sinew_status status = sinew_world_check_idle(world, error);
    if (status == SINEW_OK) {
        status = SINEW_READ_SIZED(&known, frame, 0, error);
    }
    if (status != SINEW_OK) {
        return status;
    }
    const sinew_character *found =
        sinew_character_table_find(&world->characters, known.character, error);
    if (!found) {
        return SINEW_NOT_FOUND;
    }
    sinew_float_mode host_mode = sinew_float_mode_enter();
    status = sinew_frame_check(world->context.workspace.kernels, found->input_rig, &known, error);
    if (status == SINEW_OK) {
        memcpy(locals, found->input, found->input_rig->count * sizeof *locals);
        sinew_workspace *workspace = &world->context.workspace;
        sinew_frame_scratch scratch = sinew_workspace_frame_scratch(workspace);
        sinew_frame_input_bones(workspace->kernels, &scratch, found->input_rig, &known, locals);
        sinew_frame_input_finish(workspace->kernels, &scratch, known.space == SINEW_SPACE_SKELETON);
    }
    sinew_float_mode_leave(host_mode);
    return status;
}

sinew_status sinew_character_bone(const sinew_world *world, sinew_character_id character,
                                  sinew_bone bone, sinew_placement *placement, sinew_error *error)
{
    const sinew_character *found = sinew_character_table_find(&world->characters, character, error);
    if (!found) {
        return SINEW_NOT_FOUND;
    }
    if ((size_t)bone >= found->rig->count) {
        return sinew_fail(error, SINEW_NOT_FOUND, "bone", "no bone %ld: the rig has %zu",
                          (long)bone, found->rig->count);
    }
    sinew_float_mode host_mode = sinew_float_mode_enter();
    sinew_affine global = sinew_character_global(found, bone);
    sinew_placement p = sinew_place(&found->output.root, &global);
    sinew_float_mode_leave(host_mode);
    if (!isfinite(p.translation.x + p.translation.y + p.translation.z +
                  (double)(p.scale.x + p.scale.y + p.scale.z))) {
        return sinew_fail(error, SINEW_LIMIT, "bone",
                          "the scales above \"%s\" multiply to more than a float holds",
                          sinew_rig_bone_name(found->rig, bone));
    }
    *placement = p;
    return SINEW_OK;
}

bool sinew_character_modifier(const sinew_world *world, sinew_character_id character, size_t index,
                              const char **name, const char **type)
{
    const sinew_character *found = sinew_character_table_find(&world->characters, character, NULL);
    if (!found || index >= found->stack.count) {
        return false;
    }
    *name = sinew_instance_name(found->stack.items[index]);
    *type = found->stack.items[index]->modifier->type->name;
    return true;
}

bool sinew_character_labels(const sinew_world *world, sinew_character_id character,
                            uint32_t *layers, uint64_t *tag)
{
    const sinew_character *found = sinew_character_table_find(&world->characters, character, NULL);
    if (found) {
        int64_t date;
        sinew_labels labels = sinew_character_next_labels(found, &date);
        *layers = labels.layers;
        *tag = labels.tag;
    }
    return found != NULL;
}

bool sinew_character_track(const sinew_world *world, sinew_character_id character, size_t index,
                           const char **variable, sinew_character_id *tracked)
{
    const sinew_character *found = sinew_character_table_find(&world->characters, character, NULL);
    if (!found || index >= found->variables.count) {
        return false;
    }
    *variable = found->variables.items[index].name;
    *tracked = found->variables.items[index].track.character;
    for (size_t i = 0; i < found->queue.due; i++) {
        const sinew_change *change = &found->queue.changes[i];
        if (change->kind <= SINEW_CHANGE_TRACK && (size_t)change->index == index) {
            *tracked = change->kind == SINEW_CHANGE_TRACK ? change->track.character : 0;
        }
    }
    return true;
}

static bool get_readout(const sinew_instance *instance, const char *name, sinew_value *value)
{
    const sinew_state_shape *shape = &instance->modifier->state;
    for (size_t i = 0; name && i < shape->field_count; i++) {
        const sinew_state_field *field = &shape->fields[i];
        if (field->meaning && field->count > 0 && strcmp(field->name, name) == 0) {
            *value = instance->running
                         ? (sinew_value)SINEW_NUMBER(sinew_state_read(field, instance->state, 0))
                         : (sinew_value)SINEW_NONE;
            const sinew_modifier *modifier = instance->modifier;
            if (instance->running && modifier->hooks->read) {
                modifier->hooks->read(modifier->plan, instance->state, name, value);
            }
            return true;
        }
    }
    return false;
}

sinew_status sinew_character_get(const sinew_world *world, sinew_character_id character,
                                 const char *modifier, const char *path, sinew_value *value,
                                 sinew_error *error)
{
    const sinew_character *found = sinew_character_table_find(&world->characters, character, error);
    int index = !found     ? -1
                : modifier ? sinew_stack_find(&found->stack, modifier, error)
                           : sinew_variables_find(&found->variables, path, "path", error);
    if (index < 0) {
        return SINEW_NOT_FOUND;
    }
    if (!modifier) {
        *value = found->variables.items[index].value;
        return SINEW_OK;
    }
    const sinew_instance *instance = found->stack.items[index];
    if (get_readout(instance, path, value)) {
        return SINEW_OK;
    }
    sinew_slot slot;
    sinew_status status =
        sinew_setting_block_find(instance->settings, instance->modifier->type, path, &slot, error);
    if (status == SINEW_OK && sinew_row_is_retired(slot.row)) {
        status = sinew_fail(error, SINEW_NOT_FOUND, path, "was removed, as it did nothing");
    }
    if (status != SINEW_OK) {
        return sinew_fail_within(error, status, "%s", modifier);
    }
    *value = sinew_row_read(slot.row, instance->settings + slot.holder, found->rig);
    if (slot.row->kind == SINEW_ROW_CHOICE && value->kind != SINEW_VALUE_NONE) {
        /* A row's words are not terminated, so this one needs a place of its own. */
        char *word = (char *)world->results.word;
        sinew_words_get(slot.row->choices, (int)value->number, word, sizeof world->results.word);
        *value = (sinew_value)SINEW_TEXT(word);
    }
    return SINEW_OK;
}

sinew_status sinew_character_gizmos(sinew_world *world, sinew_character_id character,
                                    const char *modifier, sinew_gizmo_visitor *visit, void *context,
                                    sinew_error *error)
{
    sinew_status status = sinew_world_check_idle(world, error);
    if (status != SINEW_OK) {
        return status;
    }
    sinew_character *found = sinew_character_table_find(&world->characters, character, error);
    int index = found ? sinew_stack_find(&found->stack, modifier, error) : -1;
    if (index < 0) {
        return SINEW_NOT_FOUND;
    }
    sinew_instance *instance = found->stack.items[index];
    if (!instance->running || !instance->modifier->type->draw) {
        return SINEW_OK;
    }
    /* On a copy, so that a type which writes where it should not changes nothing. */
    sinew_workspace *workspace = &world->context.workspace;
    memcpy(workspace->other_locals, found->pose, found->rig->count * sizeof *found->pose);
    sinew_pose_open(&workspace->pose, found->rig, workspace->other_locals);
    sinew_float_mode host_mode = sinew_float_mode_enter();
    sinew_step_context step_context = sinew_step_context_begin(&world->context, found);
    step_context.muted = true;
    step_context.visit = visit;
    step_context.visit_context = context;
    sinew_step_context_select(&step_context, instance);
    instance->modifier->type->draw(&step_context.step, &workspace->pose);
    sinew_float_mode_leave(host_mode);
    return SINEW_OK;
}

sinew_status sinew_character_hitboxes(const sinew_world *world, sinew_character_id character,
                                      const double *time, sinew_gizmo_visitor *visit, void *context,
                                      sinew_error *error)
{
    const sinew_character *found = sinew_character_table_find(&world->characters, character, error);
    if (!found) {
        return SINEW_NOT_FOUND;
    }
    sinew_float_mode host_mode = sinew_float_mode_enter();
    sinew_query checked, when = {sizeof when, SINEW_QUERY_OVERLAP, .has_time = time != NULL,
                                 .time = time ? *time : 0, .meets_untrusted = true};
    sinew_status status = read_query(world, &when, &checked, error);
    if (status == SINEW_OK && found->history) {
        sinew_query_draw(&world->context.histories, found->history, &checked, visit, context);
    }
    sinew_float_mode_leave(host_mode);
    return status;
}
