/* The state hash. It walks values by name, so padding, lanes, spare room and idle controls do not
 * show in it. */

#include "world.h"

static void hash_track(uint64_t *hash, const sinew_track *track)
{
    sinew_hash_integer(hash, track->character);
    if (track->character) {
        sinew_hash_integer(hash, (uint32_t)track->bone);
        sinew_hash_floats(hash, &track->offset, 3);
    }
}

static void hash_cue(uint64_t *hash, const sinew_world_cue *sent)
{
    sinew_hash_integer(hash, sent->cue.kind);
    sinew_hash_integer(hash, sent->listener);
    sinew_hash_floats(hash, &sent->cue.force, 3);
    sinew_hash_floats(hash, &sent->cue.torque, 3);
    sinew_hash_floats(hash, &sent->cue.strength, 1);
    sinew_hash_integer(hash, (uint32_t)sent->cue.bone);
    sinew_hash_integer(hash, sent->cue.has_point);
    sinew_hash_placement(hash, &(sinew_placement){.translation = sent->point});
}

static void hash_change(uint64_t *hash, const sinew_change *change, const sinew_lineup *lineup)
{
    sinew_hash_integer(hash, change->kind);
    sinew_hash_integer(hash, (uint32_t)change->index);
    if (change->kind >= SINEW_CHANGE_SET && change->kind <= SINEW_CHANGE_TWEEN) {
        const sinew_instance *instance = lineup->stack.items[change->index];
        sinew_hash_text(hash, sinew_instance_control_at(instance, change->offset)->path);
    }
    switch (change->kind) {
    case SINEW_CHANGE_ASSIGN:
    case SINEW_CHANGE_SET:
        sinew_hash_value(hash, &change->value);
        break;
    case SINEW_CHANGE_TWEEN_VARIABLE:
    case SINEW_CHANGE_TWEEN:
        sinew_tween_hash(hash, &change->tween);
        break;
    case SINEW_CHANGE_TRACK:
        hash_track(hash, &change->track);
        break;
    case SINEW_CHANGE_BIND:
    case SINEW_CHANGE_MOVE:
        sinew_hash_integer(hash, (uint32_t)change->other);
        break;
    case SINEW_CHANGE_INSERT:
    case SINEW_CHANGE_SUCCEED:
    case SINEW_CHANGE_REPLACE:
        sinew_instance_hash(hash, change->instance);
        break;
    case SINEW_CHANGE_SWAP:
        sinew_hash_integer(hash, change->profile->shared.hash);
        sinew_hash_double(hash, change->fade_ticks);
        break;
    case SINEW_CHANGE_CUE:
        hash_cue(hash, &change->cue);
        break;
    case SINEW_CHANGE_JUMP:
    case SINEW_CHANGE_LOD:
    case SINEW_CHANGE_LAYERS:
    case SINEW_CHANGE_TAG:
        sinew_hash_integer(hash, change->number);
        break;
    case SINEW_CHANGE_RESET:
    case SINEW_CHANGE_REMOVE:
        break;
    }
}

static void hash_stack(uint64_t *hash, const sinew_stack *stack)
{
    sinew_hash_integer(hash, stack->count);
    for (size_t i = 0; i < stack->count; i++) {
        sinew_instance_hash(hash, stack->items[i]);
    }
}

static void hash_timeline(uint64_t *hash, const sinew_timeline *timeline)
{
    sinew_hash_double(hash, timeline->time);
    sinew_hash_placement(hash, &timeline->root);
    sinew_hash_placement(hash, &timeline->felt_root);
    sinew_hash_integer(hash, timeline->jumped);
    if (timeline->jumped) {
        sinew_hash_floats(hash, &timeline->before_jump, 12);
    }
}

static uint64_t hash_character(const sinew_character *character)
{
    enum { FLOATS_PER_BONE = 10 };
    uint64_t hash = character->profile->shared.hash;
    sinew_hash_integer(&hash, character->started);
    sinew_hash_integer(&hash, (uint64_t)character->output.tick);
    hash_timeline(&hash, &character->timeline);
    sinew_hash_floats(&hash, character->input, character->input_rig->count * FLOATS_PER_BONE);
    sinew_hash_floats(&hash, character->pose, character->rig->count * FLOATS_PER_BONE);
    sinew_hash_integer(&hash, (uint32_t)character->lod);
    sinew_hash_integer(&hash, character->layers);
    sinew_hash_integer(&hash, character->tag);

    for (size_t i = 0; i < character->variables.count; i++) {
        const sinew_variable *variable = &character->variables.items[i];
        sinew_hash_text(&hash, variable->name);
        sinew_hash_value(&hash, &variable->value);
        sinew_tween_hash(&hash, &variable->tween);
        hash_track(&hash, &variable->track);
    }
    hash_stack(&hash, &character->stack);
    hash_stack(&hash, &character->outgoing);
    sinew_tween_hash(&hash, &character->cross_fade);

    sinew_lineup lineup;
    sinew_lineup_start(&lineup, character);
    for (size_t i = 0; i < character->queue.count; i++) {
        hash_change(&hash, &character->queue.changes[i], &lineup);
        sinew_lineup_apply(&lineup, &character->queue.changes[i]);
    }
    return hash;
}

uint64_t sinew_character_hash(const sinew_world *world, sinew_character_id character)
{
    const sinew_character *found = sinew_roster_find(&world->roster, character, NULL);
    return found ? hash_character(found) : 0;
}

static void hash_catalog(uint64_t *hash, const sinew_catalog *catalog)
{
    sinew_hash_integer(hash, catalog->count);
    for (size_t i = 0; i < catalog->count; i++) {
        sinew_hash_text(hash, catalog->items[i]->name);
        sinew_hash_integer(hash, catalog->items[i]->hash);
    }
}

uint64_t sinew_world_hash(const sinew_world *world)
{
    uint64_t hash = SINEW_HASH_START;
    sinew_hash_integer(&hash, world->tick_rate);
    hash_catalog(&hash, &world->rigs);
    hash_catalog(&hash, &world->profiles);
    hash_catalog(&hash, &world->property_sets);
    sinew_hash_floats(&hash, &world->wind.velocity, 3);
    sinew_hash_floats(&hash, &world->wind.gust, 1);
    sinew_hash_floats(&hash, &world->wind.gust_period, 1);
    sinew_hash_integer(&hash, world->wind.seed);
    for (size_t i = 0; i < world->roster.count; i++) {
        sinew_hash_integer(&hash, world->roster.ids[i]);
        sinew_hash_integer(&hash, hash_character(world->roster.characters[i]));
    }
    return hash;
}
