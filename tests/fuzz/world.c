#include "world.h"

#include <sinew/snapshot.h>

#include <math.h>
#include <stdlib.h>

/* More would only cost time. */
enum { MOST_CHARACTERS = 4 };

sinew_world *fuzz_world_create(uint32_t tick_rate)
{
    sinew_world_def def = {sizeof def, tick_rate};
    sinew_world *world;
    sinew_error error;
    return fuzz_accepted(sinew_world_create(&def, &world, &error), &error) ? world : NULL;
}

bool fuzz_world_apply(sinew_world *world, const sinew_command *command)
{
    uint64_t before = sinew_world_hash(world);
    sinew_error error;
    bool applied = fuzz_accepted(sinew_world_apply(world, command, &error), &error);
    fuzz_require(applied || sinew_world_hash(world) == before);
    return applied;
}

static sinew_status snapshot(const sinew_world *world, sinew_character_id character,
                             fuzz_bytes *bytes, sinew_error *error)
{
    return character ? sinew_character_snapshot(world, character, bytes->data, bytes->size,
                                                &bytes->size, error)
                     : sinew_world_snapshot(world, bytes->data, bytes->size, &bytes->size, error);
}

fuzz_bytes fuzz_world_snapshot(const sinew_world *world, sinew_character_id character)
{
    fuzz_bytes bytes = {0};
    sinew_error error;
    sinew_status status = snapshot(world, character, &bytes, &error);
    if (status == SINEW_LIMIT) {
        bytes.data = malloc(bytes.size);
        status = snapshot(world, character, &bytes, &error);
    }
    if (!fuzz_succeeded(status, &error)) {
        free(bytes.data);
        return (fuzz_bytes){0};
    }
    return bytes;
}

static sinew_world *twin_of(const sinew_world *world)
{
    fuzz_bytes bytes = fuzz_world_snapshot(world, 0);
    sinew_world *twin = bytes.data ? fuzz_world_create(sinew_world_tick_rate(world)) : NULL;
    sinew_error error;
    if (twin &&
        !fuzz_succeeded(sinew_world_restore(twin, bytes.data, bytes.size, &error), &error)) {
        sinew_world_destroy(twin);
        twin = NULL;
    }
    free(bytes.data);
    return twin;
}

static void require_finite_pose(const sinew_output *output)
{
    for (size_t i = 0; i < output->bone_count; i++) {
        sinew_vec3 t = output->bones[i].translation, s = output->bones[i].scale;
        sinew_quat r = output->bones[i].rotation;
        fuzz_require(isfinite(t.x) && isfinite(t.y) && isfinite(t.z));
        fuzz_require(isfinite(r.x) && isfinite(r.y) && isfinite(r.z) && isfinite(r.w));
        fuzz_require(isfinite(s.x) && isfinite(s.y) && isfinite(s.z));
    }
}

static void ignore_gizmo(void *context, const sinew_gizmo *gizmo)
{
    (void)context, (void)gizmo;
}

static void inspect(sinew_world *world, sinew_character_id character)
{
    require_finite_pose(sinew_character_output(world, character));
    const char *name, *type;
    for (size_t i = 0; sinew_character_modifier(world, character, i, &name, &type); i++) {
        sinew_error error;
        sinew_value value;
        fuzz_require_message(name);
        fuzz_succeeded(sinew_character_get(world, character, name, "influence", &value, &error),
                       &error);
        fuzz_succeeded(sinew_character_gizmos(world, character, name, ignore_gizmo, NULL, &error),
                       &error);
    }
}

/* Two ticks, and a shot into the past. Only a character at the end of time may refuse. */
static bool step(sinew_world *world, sinew_character_id character)
{
    const sinew_output *output = sinew_character_output(world, character);
    sinew_point root = output->root.translation;
    sinew_frame frame = {sizeof frame, character, true, .tick = output->tick + 2};
    sinew_query shot = {sizeof shot,      SINEW_QUERY_OVERLAP,  root,         .radius = 2,
                        .has_time = true, .time = output->time, .strength = 5};
    sinew_batch batch = {sizeof batch, &frame, 1, &shot, 1};
    return fuzz_world_apply(world, &(sinew_command){SINEW_COMMAND_STEP, .step = &batch});
}

void fuzz_world_exercise(sinew_world *world)
{
    sinew_world *twin = twin_of(world);
    size_t count;
    sinew_world_characters(world, &count);
    for (size_t i = 0; twin && i < count && i < MOST_CHARACTERS; i++) {
        sinew_character_id character = sinew_world_characters(world, &count)[i];
        inspect(world, character);
        bool stepped = step(world, character);
        fuzz_require(step(twin, character) == stepped || fuzz_run.starved);
        inspect(world, character);
    }
    fuzz_require(fuzz_run.starved || sinew_world_hash(twin) == sinew_world_hash(world));
    sinew_world_destroy(twin);
}
