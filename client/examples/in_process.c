/* A figure turns on the spot, and keeps its eyes on one point. It needs libsinew, and no server:
 *
 *     cc in_process.c $(pkg-config --cflags --libs sinew) -o in_process && ./in_process */
#include <sinew/sinew.h>

#include <stdio.h>
#include <stdlib.h>

enum { HIPS, HEAD, BONES };

static const sinew_bone_def bones[BONES] = {
    [HIPS] = {"Hips", SINEW_NO_BONE, {{0, 1, 0}, {0, 0, 0, 1}, {1, 1, 1}}},
    [HEAD] = {"Head", HIPS, {{0, 0.5f, 0}, {0, 0, 0, 1}, {1, 1, 1}}},
};
static const sinew_setting gaze[] = {
    {"bone", SINEW_TEXT("Head")},
    {"target", SINEW_VECTOR(2, 1.5, 2)},
};
static const sinew_modifier_def stack[] = {
    {sizeof *stack, .type = "look_at", .settings = gaze, .setting_count = 2},
};
static const sinew_rig_def rig = {sizeof rig, "stick", bones, BONES};
static const sinew_profile_def profile = {sizeof profile, "hero", "stick", .stack = stack,
                                          .modifier_count = 1};

static sinew_error error;

static void check(sinew_status status)
{
    if (status != SINEW_OK) {
        fprintf(stderr, "%s: %s\n", error.field, error.message);
        exit(1);
    }
}

int main(void)
{
    sinew_world *world;
    sinew_character_id hero;
    check(sinew_world_create(NULL, &world, &error));
    check(sinew_world_put_rig(world, &rig, &error));
    check(sinew_world_put_profile(world, &profile, &error));
    check(sinew_world_spawn(world, "hero", &hero, &error));

    const sinew_vec3 up = {0, 1, 0};
    for (int tick = 0; tick <= 60; tick++) {
        /* The game's own animation: a degree a tick. */
        sinew_quat hips = sinew_quat_about(up, (float)tick * SINEW_RADIANS_PER_DEGREE);
        sinew_frame frame = {sizeof frame, hero, .by_tick = true, .tick = tick,
                             .rotations = {&hips, 1}};
        check(sinew_world_step(world, &frame, 1, &error));

        sinew_quat head = sinew_character_output(world, hero)->bones[HEAD].rotation;
        printf("tick %d: the head is turned %.1f degrees\n", tick,
               (double)(sinew_quat_twist(head, up) / SINEW_RADIANS_PER_DEGREE));
    }
    sinew_world_destroy(world);
}
