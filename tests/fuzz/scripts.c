#include "scripts.h"

#include "chance.h"

#include <sinew/assets.h>

#include <string.h>

enum { EXTRA = 2, MOST_LINES = 8 };

static void add(fuzz_script *script, const sinew_command *commands, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        fuzz_require(script->count < COUNT(script->commands));
        script->commands[script->count++] = commands[i];
    }
}

/* It ends in a cross-fade, with changes pending and the history of a character that has left. */
static void add_ending(fuzz_script *script)
{
    static const sinew_event pending[] = {
        {SINEW_EVENT(TWEEN), .tween = {"retarget", "influence", .to = 0.5, .duration = 1}},
        {SINEW_EVENT(BIND), .bind = {"retarget", "influence", "calm"}},
        {SINEW_EVENT(HIT), .hit = {{1, 0, 0}, 10}},
        {SINEW_EVENT(SWAP), .swap = {"default", 0.1}},
    };
    static const sinew_event_list events = {sizeof events, FUZZ_CHARACTER, pending, COUNT(pending)};
    static const sinew_spawn_def spawn = {sizeof spawn, EXTRA, "default"};
    static const sinew_frame frame = {sizeof frame, EXTRA, true, .tick = 4};
    static const sinew_batch batch = {sizeof batch, &frame, 1};
    static const sinew_command ending[] = {
        {SINEW_COMMAND_SPAWN, .spawn = &spawn},
        {SINEW_COMMAND_STEP, .step = &batch},
        {SINEW_COMMAND_DESPAWN, .despawn = EXTRA},
        {SINEW_COMMAND_EVENTS, .events = &events},
        {SINEW_COMMAND_DROP_RIG, .drop = "default.source"},
    };
    add(script, ending, COUNT(ending));
}

/* Plays the seed of the JSON target. */
static void visit_small_script(void (*visit)(const fuzz_script *script))
{
    sinew_asset *asset;
    sinew_frames *lines;
    sinew_frames_options options = {sizeof options, .keep_lines = true};
    fuzz_require(sinew_asset_load(SOURCE_ROOT "/tests/fuzz/seeds/json/character.json", NULL, &asset,
                                  NULL) == SINEW_OK);
    fuzz_require(sinew_frames_open(SOURCE_ROOT "/tests/fuzz/seeds/json/frames.jsonl",
                                   asset->input_rig, &options, &lines, NULL) == SINEW_OK);
    fuzz_script script = {"small", FUZZ_SWEPT};
    sinew_spawn_def spawn = {sizeof spawn, FUZZ_CHARACTER, asset->name};
    add(&script, asset->commands, asset->command_count);
    add(&script, &(sinew_command){SINEW_COMMAND_SPAWN, .spawn = &spawn}, 1);

    sinew_frame frames[MOST_LINES];
    sinew_batch batches[MOST_LINES];
    const sinew_frames_line *line;
    for (size_t i = 0; sinew_frames_read(lines, &line, NULL) == SINEW_OK && line; i++) {
        fuzz_require(i < MOST_LINES);
        frames[i] = *line->frame;
        frames[i].character = FUZZ_CHARACTER;
        batches[i] = (sinew_batch){sizeof *batches, &frames[i], 1, line->shots, line->shot_count};
        add(&script, line->commands, line->command_count);
        add(&script, &(sinew_command){SINEW_COMMAND_STEP, .step = &batches[i]}, 1);
    }
    add_ending(&script);
    visit(&script);
    sinew_frames_close(lines);
    sinew_asset_destroy(asset);
}

static void visit_script_of(const sinew_modifier_type *type, void (*visit)(const fuzz_script *))
{
    scene *s = scene_create();
    chance c = {1, false, s};
    sinew_rig_def source = mannequin;
    source.name = "source";
    s->source_rig = strcmp(type->name, "retarget") == 0 ? &source : NULL;
    chance_rig(&c);
    s->rig.bone_count = MANNEQUIN_BONES; /* More would only dilute the mutations. */
    fuzz_require(chance_modifier(&c, type));

    sinew_spawn_def spawn = {sizeof spawn, FUZZ_CHARACTER, s->profile.name};
    sinew_frame frame = {sizeof frame, FUZZ_CHARACTER, true};
    sinew_batch batch = {sizeof batch, &frame, 1};
    const sinew_command commands[] = {
        {SINEW_COMMAND_PUT_RIG, .put_rig = &s->rig},
        {SINEW_COMMAND_PUT_PROFILE, .put_profile = &s->profile},
        {SINEW_COMMAND_SPAWN, .spawn = &spawn},
        {SINEW_COMMAND_STEP, .step = &batch},
    };
    fuzz_script script = {type->name, FUZZ_UNSWEPT};
    add(&script, &(sinew_command){SINEW_COMMAND_PUT_RIG, .put_rig = &source},
        s->source_rig != NULL);
    add(&script, commands, COUNT(commands));
    visit(&script);
    scene_destroy(s);
}

void fuzz_visit_scripts(void (*visit)(const fuzz_script *script))
{
    visit_small_script(visit);
    sinew_world *world = fuzz_world_create(0);
    size_t count;
    const sinew_modifier_type *const *types = sinew_world_types(world, &count);
    for (size_t i = 0; i < count; i++) {
        visit_script_of(types[i], visit);
    }
    sinew_world_destroy(world);
}
