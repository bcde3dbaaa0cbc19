/* Times a session as a Unity game uses it, and prints the microseconds of a character's frame:
 * session SCENE_FOLDER CHARACTERS. Session.cs does the same through C#. */

#include "bench.h"

#include <sinew/assets.h>
#include <sinew/session.h>

#include <math.h>
#include <string.h>

enum { MOST_CHARACTERS = 10000, MOST_FRAMES = 120, MOST_BONES = 136, ROUNDS = 40, STEPS = 6000 };

/* In Unity's space. */
static sinew_placement roots[MOST_FRAMES];
static sinew_transform poses[MOST_FRAMES][MOST_BONES], skeletons[MOST_CHARACTERS][MOST_BONES];

/* A world fills in the bones that the file's frames leave out. */
static size_t read_poses(const char *path, const sinew_asset *asset)
{
    sinew_world *world;
    sinew_frames *file;
    check(sinew_world_create(NULL, &world, &error));
    check(sinew_frames_open(path, asset->rig, NULL, &file, &error));
    for (size_t i = 0; i < asset->command_count; i++) {
        check(sinew_world_apply(world, &asset->commands[i], &error));
    }
    sinew_character_id character;
    check(sinew_world_spawn(world, asset->name, &character, &error));
    size_t count = 0;
    for (const sinew_frames_line *line; count < MOST_FRAMES; count++) {
        check(sinew_frames_read(file, &line, &error));
        if (!line) {
            break;
        }
        sinew_frame frame = *line->frame;
        frame.character = character;
        check(sinew_character_preview(world, &frame, poses[count], &error));
        sinew_convert_transforms(SINEW_TO_UNITY, poses[count], poses[count], MOST_BONES);
        roots[count] = sinew_convert_placement(SINEW_TO_UNITY, &frame.root);
        roots[count].scale = (sinew_vec3){1, 1, 1};
    }
    sinew_frames_close(file);
    sinew_world_destroy(world);
    return count;
}

static void play_frame(sinew_session *session, sinew_avatar **avatars, size_t count, size_t tick,
                       size_t frame_count)
{
    for (size_t i = 0; i < count; i++) {
        size_t frame = (tick + 37 * i) % frame_count;
        memcpy(skeletons[i], poses[frame], sizeof poses[frame]);
        sinew_avatar_set_input(avatars[i], &roots[frame], skeletons[i]);
    }
    sinew_session_update(session, (double)tick / 60);
    while (sinew_session_next(session)) {
    }
    for (size_t i = 0; i < count; i++) {
        const sinew_avatar_pose *pose = sinew_avatar_draw(avatars[i]);
        for (size_t k = 0; k < pose->changed_count; k++) {
            skeletons[i][pose->changed[k]] = pose->bones[pose->changed[k]];
        }
    }
}

int main(int argc, char **argv)
{
    size_t count = argc == 3 ? strtoul(argv[2], NULL, 10) : 0;
    if (count == 0 || count > MOST_CHARACTERS) {
        fprintf(stderr, "usage: session SCENE_FOLDER CHARACTERS\n");
        return 2;
    }
    char path[4096];
    sinew_asset *asset;
    snprintf(path, sizeof path, "%s/character.json", argv[1]);
    check(sinew_asset_load(path, NULL, &asset, &error));
    snprintf(path, sizeof path, "%s/frames.jsonl", argv[1]);
    size_t frames = sinew_rig_bone_count(asset->rig) <= MOST_BONES ? read_poses(path, asset) : 0;
    if (frames == 0) {
        fprintf(stderr, "the scene needs frames, and at most %d bones\n", MOST_BONES);
        return 1;
    }

    sinew_session *session;
    sinew_avatar *avatars[MOST_CHARACTERS];
    check(sinew_session_open(NULL, &session, &error));
    check(sinew_session_define(session, asset->commands, asset->command_count, &error));
    sinew_avatar_def def = {sizeof def, sinew_rig_definition(asset->rig), SINEW_FROM_UNITY,
                            .profile = asset->name};
    for (size_t i = 0; i < count; i++) {
        check(sinew_avatar_spawn(session, &def, &avatars[i], &error));
    }
    double best = HUGE_VAL;
    for (size_t round = 0, tick = 0, ticks = 1 + STEPS / count; round < ROUNDS; round++) {
        double start = microseconds();
        for (size_t i = 0; i < ticks; i++) {
            play_frame(session, avatars, count, tick++, frames);
        }
        best = fmin(best, (microseconds() - start) / (double)(ticks * count));
    }
    printf("%.2f\n", best);
    sinew_session_close(session);
    sinew_asset_destroy(asset);
}
