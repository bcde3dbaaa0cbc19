/* An animation from any file, as poses of one rig. A world of its own does the retargeting, so the
 * character that is fed those poses needs no source rig. */
#include "exchange.h"

#include <sinew/world.h>

typedef struct player {
    sinew_clip *clip;
    sinew_world *world;
    sinew_character_id character;
    int64_t tick; /* The world's, which rises whichever way the clip's goes. */
} player;

EXPORT(void, clipDestroy, player *self)
{
    if (self) {
        sinew_clip_destroy(self->clip);
        sinew_world_destroy(self->world);
        sinew_release(NULL, self, 1, sizeof *self);
    }
}

static void spawn(player *self, const sinew_asset *asset)
{
    sinew_world_def def = {sizeof def, asset->tick_rate};
    sinew_world_create(&def, &self->world, &web_error);
    for (size_t i = 0; web_ok() && i < asset->command_count; i++) {
        sinew_world_apply(self->world, &asset->commands[i], &web_error);
    }
    if (web_ok()) {
        sinew_world_spawn(self->world, asset->name, &self->character, &web_error);
    }
}

/* rig_path names a character file that has only a rig and a tick rate. animation may be NULL. */
EXPORT(player *, clipCreate, const char *rig_path, const char *path, const char *animation,
       double unit)
{
    player *self = sinew_allocate(NULL, 1, sizeof *self);
    if (!self) {
        sinew_out_of_memory(&web_error);
        return NULL;
    }
    sinew_asset_options rig = {sizeof rig, .read_file = web_read_file};
    sinew_clip_options clip = {sizeof clip, animation, unit, web_warn, .read_file = web_read_file};
    sinew_asset *asset;
    if (sinew_asset_load(rig_path, &rig, &asset, &web_error) == SINEW_OK &&
        sinew_clip_load(path, asset, &clip, &self->clip, &web_error) == SINEW_OK) {
        spawn(self, asset);
    }
    sinew_asset_destroy(asset);
    if (!web_ok()) {
        web_clipDestroy(self);
        return NULL;
    }
    return self;
}

EXPORT(double, clipDuration, const player *self)
{
    return sinew_clip_duration(self->clip);
}

/* Writes the first pose's bones, and returns their number. */
EXPORT(size_t, clipSample, player *self, double tick)
{
    sinew_frame frame = *sinew_clip_frame(self->clip, (int64_t)tick);
    frame.character = self->character;
    frame.tick = self->tick++;
    sinew_world_step(self->world, &frame, 1, &web_error);
    const sinew_output *pose = sinew_character_output(self->world, self->character);
    memcpy(web_poses->bones, pose->bones, pose->bone_count * sizeof *pose->bones);
    return pose->bone_count;
}
