#include "asset.h"

#include "folder.h"

#include <string.h>

static void check_warning(void *context, const char *warning)
{
    (void)context;
    fuzz_require_message(warning);
}

static void require_round_trip(sinew_asset *asset)
{
    const char *first, *second;
    sinew_asset *again = NULL;
    sinew_error error;
    if (!fuzz_succeeded(sinew_asset_to_json(asset, &first, &error), &error)) {
        return;
    }
    fuzz_path path = fuzz_folder_write("printed", first, strlen(first));
    if (fuzz_succeeded(sinew_asset_load(path.text, NULL, &again, &error), &error) &&
        fuzz_succeeded(sinew_asset_to_json(again, &second, &error), &error)) {
        size_t bones = sinew_rig_bone_count(asset->rig);
        fuzz_require(strcmp(first, second) == 0);
        fuzz_require(memcmp(sinew_rig_rest(asset->rig), sinew_rig_rest(again->rig),
                            bones * sizeof(sinew_transform)) == 0);
    }
    sinew_asset_destroy(again);
}

sinew_asset *fuzz_asset_load(const char *path)
{
    sinew_asset_options options = {sizeof options, .warn = check_warning};
    sinew_asset *asset, *fitted;
    sinew_error error;
    if (!fuzz_accepted(sinew_asset_load(path, &options, &asset, &error), &error)) {
        fuzz_require(!asset);
        return NULL;
    }
    options.fit_hitboxes = sinew_rig_find(asset->rig, "LeftLowerLeg") != SINEW_NO_BONE;
    if (options.fit_hitboxes &&
        fuzz_accepted(sinew_asset_load(path, &options, &fitted, &error), &error)) {
        sinew_asset_destroy(asset);
        asset = fitted;
    }
    require_round_trip(asset);
    return asset;
}

sinew_world *fuzz_asset_spawn(const sinew_asset *asset)
{
    sinew_spawn_def spawn = {sizeof spawn, FUZZ_CHARACTER, asset->name};
    sinew_command last = {SINEW_COMMAND_SPAWN, .spawn = &spawn};
    sinew_world *world = fuzz_world_create(asset->tick_rate);
    for (size_t i = 0; world && i <= asset->command_count; i++) {
        if (!fuzz_world_apply(world, i < asset->command_count ? &asset->commands[i] : &last)) {
            sinew_world_destroy(world);
            world = NULL;
        }
    }
    return world;
}

/* Samples before, within and after the clip, but steps from tick to tick, since gaps cost time. */
static void play(sinew_world *world, sinew_clip *clip)
{
    int64_t last = sinew_clip_last_tick(clip);
    fuzz_require(last >= 0 && sinew_clip_duration(clip) >= 0);
    const int64_t ticks[] = {-1, 1, last / 2, last, last + 1};
    for (size_t i = 0; i < sizeof ticks / sizeof *ticks; i++) {
        sinew_frame frame = *sinew_clip_frame(clip, ticks[i]);
        fuzz_require(frame.tick == ticks[i]);
        frame.character = FUZZ_CHARACTER;
        frame.tick = (int64_t)i;
        sinew_batch batch = {sizeof batch, &frame, 1};
        fuzz_world_apply(world, &(sinew_command){SINEW_COMMAND_STEP, .step = &batch});
    }
}

void fuzz_asset_import(const void *data, size_t size)
{
    fuzz_path path = fuzz_folder_write("input", data, size);
    sinew_asset *asset = fuzz_asset_load(path.text);
    if (!asset) {
        return;
    }
    /* Another unit makes another skeleton of it, which is then retargeted. */
    sinew_clip_options options = {sizeof options, .unit = size % 2 ? 0.5 : 0,
                                  .warn = check_warning};
    sinew_clip *clip;
    sinew_error error;
    fuzz_accepted(sinew_clip_load(path.text, asset, &options, &clip, &error), &error);
    sinew_world *world = fuzz_asset_spawn(asset);
    if (world && clip) {
        play(world, clip);
    }
    if (world) {
        fuzz_world_exercise(world);
    }
    sinew_world_destroy(world);
    sinew_clip_destroy(clip);
    sinew_asset_destroy(asset);
}
