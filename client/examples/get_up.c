/* A figure is knocked down from the front and then from behind, and gets up each time with the clip
 * that suits how it lies. docs/ragdoll.md goes through it. */
#include "mannequin.h"

#include <sinew/sinew.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof(*(array)))

static sinew_error error;
static sinew_world *world;
static sinew_frame frame = {sizeof frame, .by_tick = true, .root_parts = SINEW_PART_ALL,
                            .root = SINEW_IDENTITY};

static void check(sinew_status status)
{
    if (status != SINEW_OK) {
        fprintf(stderr, "%s: %s\n", error.field, error.message);
        exit(1);
    }
}

static void set_up(void)
{
    const sinew_modifier_def stack[] = {sinew_mannequin_body, {sizeof *stack, .type = "ragdoll"}};
    const sinew_profile_def profile = {sizeof profile, "hero", sinew_mannequin_rig.name,
                                       .stack = stack, .modifier_count = COUNT(stack)};
    const sinew_piece_def floor = {sizeof floor, "floor", {0, -0.5, 0}, .box = {50, 1, 50}};
    sinew_mannequin_clips clips;
    check(sinew_world_create(NULL, &world, &error));
    check(sinew_mannequin_clips_make(&clips, &error));
    for (size_t i = 0; i < SINEW_MANNEQUIN_CLIPS; i++) {
        check(sinew_world_apply(world, &clips.puts[i], &error));
    }
    sinew_mannequin_clips_free(&clips);
    check(sinew_world_apply(world, &(sinew_command){SINEW_COMMAND_PUT_PIECE, .put_piece = &floor},
                            &error));
    check(sinew_world_put_rig(world, &sinew_mannequin_rig, &error));
    check(sinew_world_put_profile(world, &profile, &error));
    check(sinew_world_spawn(world, "hero", &frame.character, &error));
}

static sinew_value read_back(const char *modifier, const char *name)
{
    sinew_value value;
    check(sinew_character_get(world, frame.character, modifier, name, &value, &error));
    return value;
}

static sinew_point head(void)
{
    sinew_placement place;
    check(sinew_character_bone(world, frame.character, SINEW_MANNEQUIN_HEAD, &place, &error));
    return place.translation;
}

/* Sends the events, and steps until the ragdoll gives that notice. Returns the notice's value. */
static double run_until(const char *notice, const sinew_event *events, size_t count)
{
    double fastest = 0;
    for (int64_t first = frame.tick;; count = 0) {
        sinew_point was = head();
        frame.events = events;
        frame.event_count = count;
        check(sinew_world_step(world, &frame, 1, &error));
        frame.tick++;
        sinew_point now = head();
        fastest = fmax(fastest, 60 * hypot(hypot(now.x - was.x, now.y - was.y), now.z - was.z));

        const sinew_output *output = sinew_character_output(world, frame.character);
        if (output->notice_count > 0 && strcmp(output->notices->name, notice) == 0) {
            printf("%s after %.1f s, with its head %.2f m up, which moved at up to %.1f m/s\n",
                   notice, (double)(frame.tick - first) / 60, now.y, fastest);
            return output->notices->value;
        }
    }
}

static void knock_down_and_get_up(sinew_vec3 blow)
{
    const sinew_setting limp = {"strength", SINEW_NUMBER(0)};
    const sinew_event fall[] = {
        {SINEW_EVENT(SET), .set = {"ragdoll", &limp, 1}},
        {SINEW_EVENT(HIT), .hit = {sinew_quat_rotate(frame.root.rotation, blow), 40, "Chest"}},
    };
    double face_up = run_until("resting", fall, COUNT(fall));

    /* The root goes to the body, which does not stir for that. */
    sinew_value ground = read_back("ragdoll", "ground");
    float heading = (float)read_back("ragdoll", "heading").number * SINEW_RADIANS_PER_DEGREE;
    frame.root.translation = (sinew_point){ground.numbers[0], ground.numbers[1], ground.numbers[2]};
    frame.root.rotation = sinew_quat_about((sinew_vec3){0, 1, 0}, heading);

    /* The clip begins lying down, so the muscles have little to make up. */
    const char *motion = face_up > 0 ? "rise_from_back" : "rise_from_front";
    const sinew_event rise[] = {
        {SINEW_EVENT(TELEPORT)},
        {SINEW_EVENT(PLAY_MOTION), .play_motion = {"body", motion, .has_fade = true, .fade = 0}},
        {SINEW_EVENT(TWEEN), .tween = {"ragdoll", "strength", .to = 1, .duration = 0.5}},
    };
    printf("plays %s at x = %.2f, z = %.2f\n", motion, ground.numbers[0], ground.numbers[2]);
    run_until("animated", rise, COUNT(rise));
    for (frame.event_count = 0; strcmp(read_back("body", "motion").text, motion) == 0 ||
                                read_back("body", "fade_left").number > 0;
         frame.tick++) {
        check(sinew_world_step(world, &frame, 1, &error));
    }
    printf("stands, with its head %.2f m up\n", head().y);
}

int main(void)
{
    set_up();
    check(sinew_world_step(world, &frame, 1, &error));
    frame.tick++;
    knock_down_and_get_up((sinew_vec3){0, 0, -1});
    knock_down_and_get_up((sinew_vec3){0, 0, 1});
    sinew_world_destroy(world);
}
