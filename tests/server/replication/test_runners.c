/* A player watches 64 runners within a budget, over a simulated link, and shoots at what it draws.
 */
#include "fixtures/lossy_link.h"
#include "fixtures/room_fixture.h"
#include "mannequin.h"

#include <sinew/buffer.h>
#include <sinew/math.h>

#include <math.h>

enum { RUNNERS = 64, BANDWIDTH = 32000, STEPS_PER_TICK = 4, WARM_TICKS = 180, TICKS = 1080 };

/* The first runners keep near these distances, and are shot at in turn. */
enum { RANGES = 2, TARGETS = 8 };
static const double ranges[RANGES] = {10, 60};
static const sinew_point muzzle = {0, 1.7, 0};

typedef struct tally {
    int shots, heads, frames, still_frames;
    double delay; /* A sum, over frames. */
} tally;

typedef struct scene {
    sinew_room_table rooms;
    memory_client game;
    lossy_link player;
    sinew_rig *rig;
    sinew_buffer *buffers[RUNNERS];
    double drawn_times[RUNNERS];
    int poses[RUNNERS];
    size_t bytes;
    tally tallies[RANGES];
    sinew_character_id targets[TICKS + 2]; /* By the shot's sequence. */
} scene;

/* Each weaves at about 5 m/s, and turns at up to 6 m/s². */
static sinew_frame run(size_t runner, int64_t tick)
{
    double distance =
        runner < TARGETS ? ranges[runner % RANGES] : 3 + 1.5 * (double)(runner - TARGETS);
    double time = (double)tick / 60, phase = (double)runner, radius = runner < TARGETS ? 0.5 : 1;
    double bearing = 2.4 * phase + 5 * time / distance, weave = 2.2 * time + phase;
    double out = distance + radius * sin(weave);
    float heading = (float)(atan2(radius * 2.2 * cos(weave), 5) - bearing);
    return (sinew_frame){sizeof(sinew_frame),
                         (sinew_character_id)runner + 1,
                         true,
                         .tick = tick,
                         .root_parts = SINEW_PART_TRANSLATION | SINEW_PART_ROTATION,
                         .root = {{out * cos(bearing), 0, out * sin(bearing)},
                                  {0, sinf(heading / 2), 0, cosf(heading / 2)}}};
}

static void open_scene(scene *s, double loss, uint64_t flags)
{
    sinew_error error;
    rooms_open(&s->rooms, (sinew_allocator){0});
    memory_client_enter(&s->game, &s->rooms,
                        (sinew_client_def){.room = "arena", .clock = SINEW_CLOCK_LIVE});
    sinew_mannequin_clips clips;
    expect_ok(sinew_mannequin_clips_make(&clips, &error), &error);
    for (size_t i = 0; i < SINEW_MANNEQUIN_CLIPS; i++) {
        granted(memory_client_apply(&s->game, clips.puts[i]));
    }
    sinew_mannequin_clips_free(&clips);
    sinew_modifier_def stack[16] = {sinew_mannequin_body};
    sinew_profile_def profile = sinew_mannequin_profile;
    memcpy(stack + 1, profile.stack, profile.modifier_count++ * sizeof *stack);
    profile.stack = stack;
    granted(memory_client_apply(
        &s->game, (sinew_command){SINEW_COMMAND_PUT_RIG, .put_rig = &sinew_mannequin_rig}));
    granted(memory_client_apply(
        &s->game, (sinew_command){SINEW_COMMAND_PUT_PROFILE, .put_profile = &profile}));
    expect_ok(sinew_rig_create(&sinew_mannequin_rig, &s->rig, &error), &error);
    for (size_t i = 0; i < RUNNERS; i++) {
        granted(spawn_with(&s->game, "mannequin", (sinew_spawn_options){0}));
        sinew_buffer_def def = {sizeof def, NULL, SINEW_MANNEQUIN_BONES};
        expect_ok(sinew_buffer_create(&def, &s->buffers[i], &error), &error);
    }
    s->player.up = (simulated_path){.delay = 0.05, .loss = loss, .seed = 1};
    s->player.down = (simulated_path){.delay = 0.05, .loss = loss, .seed = 2};
    s->player.stream_up.loss = s->player.stream_down.loss = loss;
    sinew_budget budget = {sizeof budget, BANDWIDTH, .has_position = true, .position = muzzle};
    sinew_subscription wanted = {sizeof wanted, .budget = &budget};
    lossy_link_open(
        &s->player, &s->rooms,
        (sinew_client_def){
            .room = "arena", .role = SINEW_ROLE_PLAYER, .subscription = &wanted, .flags = flags});
}

static void close_scene(scene *s)
{
    for (size_t i = 0; i < RUNNERS; i++) {
        sinew_buffer_destroy(s->buffers[i]);
    }
    sinew_rig_destroy(s->rig);
    lossy_link_close(&s->player);
    memory_client_leave(&s->game);
    sinew_room_table_close(&s->rooms);
    free(s);
}

static void step_runners(scene *s, int64_t tick)
{
    static const sinew_view no_bones = {sizeof no_bones, .no_bones = true};
    sinew_frame frames[RUNNERS];
    for (size_t i = 0; i < RUNNERS; i++) {
        frames[i] = run(i, tick);
    }
    sinew_batch batch = {sizeof batch, frames, RUNNERS};
    sinew_command step = {SINEW_COMMAND_STEP, .step = &batch};
    granted(memory_client_call(
        &s->game, (sinew_request){SINEW_REQUEST(COMMAND), .command = &step, .view = &no_bones}));
}

static void hear(scene *s, bool counts)
{
    for (const sinew_reply *reply; (reply = lossy_link_hear(&s->player));) {
        for (size_t i = 0; i < reply->output_count; i++) {
            const sinew_output *pose = reply->outputs[i];
            assert_int_equal(
                sinew_buffer_push(s->buffers[pose->character - 1], pose, rooms_now(), NULL),
                SINEW_OK);
            s->poses[pose->character - 1] += counts;
        }
        if (reply->kind == SINEW_REQUEST_QUERY) {
            const sinew_verdict *verdict = granted(reply)->verdicts;
            sinew_character_id target = s->targets[reply->sequence];
            tally *t = &s->tallies[(target - 1) % RANGES];
            t->shots++;
            t->heads += verdict->contact_count == 1 && verdict->contacts->character == target &&
                        strcmp(verdict->contacts->hitbox, "head") == 0;
        }
    }
}

/* Whoever else runs through the line of fire is passed over. */
static void shoot(scene *s, const sinew_output *drawn)
{
    sinew_affine skeleton[SINEW_MANNEQUIN_BONES];
    sinew_rig_to_skeleton(s->rig, drawn->bones, skeleton);
    sinew_affine head = skeleton[SINEW_MANNEQUIN_HEAD];
    head.origin = sinew_affine_point(&head, (sinew_vec3){0, 0.085f, 0});
    sinew_point aim = sinew_place(&drawn->root, &head).translation;
    sinew_character_id others[RUNNERS];
    for (sinew_character_id i = 0; i < RUNNERS; i++) {
        others[i] = i + 1 == drawn->character ? 0 : i + 1;
    }
    sinew_query ray = {sizeof ray,
                       .origin = muzzle,
                       .direction = {(float)(aim.x - muzzle.x), (float)(aim.y - muzzle.y),
                                     (float)(aim.z - muzzle.z)},
                       .ignore = others,
                       .ignore_count = RUNNERS,
                       .timed = &drawn->character,
                       .times = &drawn->time,
                       .timed_count = 1};
    lossy_link_send(&s->player, (sinew_request){SINEW_REQUEST(QUERY), .query = &ray});
    s->targets[s->player.protocol.sequence] = drawn->character;
}

static void draw(scene *s, int64_t tick, bool counts)
{
    for (size_t i = 0; i < TARGETS; i++) {
        const sinew_output *drawn = sinew_buffer_draw(s->buffers[i], rooms_now());
        if (counts) {
            tally *t = &s->tallies[i % RANGES];
            t->frames++;
            t->delay += sinew_buffer_delay(s->buffers[i]);
            t->still_frames +=
                ((const sinew_output *)present((void *)drawn))->time == s->drawn_times[i];
        }
        if (counts && (size_t)tick % TARGETS == i) {
            shoot(s, drawn);
        }
        s->drawn_times[i] = drawn ? drawn->time : 0;
    }
}

static scene *play(double loss, uint64_t flags)
{
    scene *s = present(calloc(1, sizeof *s));
    open_scene(s, loss, flags);
    size_t before = 0;
    for (int64_t tick = 0; tick < TICKS + 60; tick++) {
        bool counts = tick >= WARM_TICKS && tick < TICKS;
        step_runners(s, tick);
        for (int i = 0; i < STEPS_PER_TICK; i++) {
            lossy_link_run(&s->player);
            rooms_wait(&s->rooms, 1.0 / 60 / STEPS_PER_TICK);
        }
        hear(s, counts);
        draw(s, tick, counts);
        size_t bytes = s->player.stream_down.bytes + s->player.down.bytes;
        s->bytes += counts ? bytes - before : 0;
        before = bytes;
    }
    expect_ok(s->player.end.status, &s->player.end);
    double seconds = (TICKS - WARM_TICKS) / 60.0;
    for (size_t i = 0; i < RANGES; i++) {
        const tally *t = &s->tallies[i];
        print_message(
            "%2.0f%% loss, %2.0f m: %5.1f%% of %d hit the head; %4.1f poses a second, drawn "
            "%3.0f ms late, and held in %.1f%% of frames; %.0f bytes a second\n",
            100 * loss, ranges[i], 100.0 * t->heads / t->shots, t->shots, s->poses[i] / seconds,
            1000 * t->delay / t->frames, 100.0 * t->still_frames / t->frames,
            (double)s->bytes / seconds);
        assert_int_equal(t->shots, (TICKS - WARM_TICKS) / RANGES);
        assert_true(t->heads >= 0.99 * t->shots);
    }
    for (size_t i = 0; i < RUNNERS; i++) {
        assert_true(s->poses[i] / seconds >= 4);
    }
    return s;
}

static double delay_of(const scene *s, size_t range)
{
    return s->tallies[range].delay / s->tallies[range].frames;
}

static void head_shots_land_near_and_far_and_loss_adds_little_delay(void **state)
{
    (void)state;
    scene *clean = play(0, SINEW_CLIENT_DATAGRAMS);
    tally tallies[RANGES];
    double delays[RANGES] = {delay_of(clean, 0), delay_of(clean, 1)};
    memcpy(tallies, clean->tallies, sizeof tallies);
    close_scene(clean);
    assert_true(delays[0] < delays[1] / 2);

    scene *lossy = play(0.05, SINEW_CLIENT_DATAGRAMS);
    for (size_t i = 0; i < RANGES; i++) {
        assert_true(tallies[i].still_frames <= tallies[i].frames / 500);
        assert_true(fabs(delay_of(lossy, i) - delays[i]) <= 0.02);
    }
    close_scene(lossy);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(head_shots_land_near_and_far_and_loss_adds_little_delay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
