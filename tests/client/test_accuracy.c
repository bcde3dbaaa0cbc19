/* A bot shoots at the head that it draws, from behind a slow network:
 *
 *     sinewd <- TCP -> game <- UDP -> relay <- UDP -> bot
 *
 * The game sends sinewd only a root and events, and the target sprints, crouches and rolls.
 *
 * The relay holds each datagram for 70 to 130 ms, in each direction, so it also reorders them. The
 * sockets are real, but the clock is a counter, and whoever is sent a datagram waits for it: the
 * result is the same on any machine under any load. */
#include "check.h"
#include "fixtures/daemon.h"
#include "mannequin.h"

#include <sinew/buffer.h>
#include <sinew/math.h>
#include <sinew/world.h>

#include <math.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

/* The clock counts in steps that make whole ticks at 60 Hz and whole frames at 144 Hz. */
enum { STEPS_PER_SECOND = 720, STEPS_PER_TICK = 12, STEPS_PER_FRAME = 5 };
enum { SHOTS = 1000, FRAMES_PER_SHOT = 11, TICKS_PER_BLOW = 40, MOST_HELD = 32 };
#define LATENCY 0.1
#define JITTER 0.03
#define SPRINT_PACE 6 /* Times the walk: 6.6 m/s. */
#define CROUCH_PACE 2
#define BOT_CLOCK_OFFSET 1234.5

static const sinew_point muzzle = {0, 2.5, 15};

typedef struct pose_datagram {
    sinew_output pose;
    sinew_transform bones[SINEW_MANNEQUIN_BONES];
} pose_datagram;

typedef struct shot_datagram {
    double time;
    sinew_vec3 direction;
} shot_datagram;

/* ---- The relay ---- */

typedef struct held_datagram {
    double due;
    char bytes[sizeof(pose_datagram)];
} held_datagram;

/* One direction: sender -> inlet, a wait, outlet -> receiver. */
typedef struct lane {
    int sender, inlet, outlet, receiver;
    size_t datagram_size;
    held_datagram held[MOST_HELD];
    size_t held_count;
    uint64_t random;
} lane;

static double uniform(uint64_t *random)
{
    *random = *random * 6364136223846793005U + 1442695040888963407U;
    return (double)(*random >> 11) / 0x1p53;
}

static void join_sockets(int *from, int *to)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    *from = socket(AF_INET, SOCK_DGRAM, 0);
    *to = socket(AF_INET, SOCK_DGRAM, 0);
    assert_int_equal(bind(*to, (struct sockaddr *)&address, size), 0);
    assert_int_equal(getsockname(*to, (struct sockaddr *)&address, &size), 0);
    assert_int_equal(connect(*from, (struct sockaddr *)&address, size), 0);
}

static void open_lane(lane *way, size_t datagram_size, uint64_t seed)
{
    *way = (lane){.datagram_size = datagram_size, .random = seed};
    join_sockets(&way->sender, &way->inlet);
    join_sockets(&way->outlet, &way->receiver);
}

static void close_lane(const lane *way)
{
    close(way->sender);
    close(way->inlet);
    close(way->outlet);
    close(way->receiver);
}

static void pass(int from, const void *sent, int to, void *received, size_t size)
{
    assert_int_equal(send(from, sent, size, 0), size);
    assert_int_equal(poll(&(struct pollfd){to, POLLIN}, 1, 60000), 1);
    assert_int_equal(recv(to, received, size, 0), size);
}

static void lane_send(lane *way, const void *datagram, double now)
{
    assert_true(way->held_count < MOST_HELD);
    held_datagram *held = &way->held[way->held_count++];
    pass(way->sender, datagram, way->inlet, held->bytes, way->datagram_size);
    held->due = now + LATENCY + JITTER * (2 * uniform(&way->random) - 1);
}

static bool lane_receive(lane *way, void *datagram, double now)
{
    for (size_t i = 0; i < way->held_count; i++) {
        if (way->held[i].due <= now) {
            pass(way->outlet, way->held[i].bytes, way->receiver, datagram, way->datagram_size);
            way->held[i] = way->held[--way->held_count];
            return true;
        }
    }
    return false;
}

/* ---- The two ends ---- */

typedef struct range {
    lane down, up;

    sinew_client *game;
    sinew_character_id target;
    uint64_t random;
    double walk_time;
    double lowest_head, highest_head;
    int ticks, judged, heads, heads_without_rewind;
    double flinch_degrees, rewind_seconds; /* Sums, over ticks and over shots. */

    sinew_rig *rig;
    sinew_playhead *playhead;
    sinew_buffer *buffer;
    sinew_world *picture; /* The target as it is drawn, with its hitboxes and no stack. */
    int frames, fired, withheld;
} range;

static bool is_head(const sinew_verdict *verdict)
{
    assert_int_equal(verdict->status, SINEW_OK);
    return verdict->contact_count == 1 && strcmp(verdict->contacts[0].hitbox, "head") == 0;
}

/* Each shot is cast twice: as it was meant, and harmlessly at the present. */
static size_t take_shots(range *r, sinew_query *queries, double now)
{
    size_t count = 0;
    for (shot_datagram shot; lane_receive(&r->up, &shot, now); count += 2) {
        sinew_query ray = {sizeof ray, .origin = muzzle, .direction = shot.direction};
        queries[count + 1] = ray;
        ray.has_time = true;
        ray.time = shot.time;
        ray.strength = 5;
        queries[count] = ray;
        r->rewind_seconds += now - shot.time;
    }
    return count;
}

static void run_game_tick(range *r, double now)
{
    /* Every four seconds: a sprint with a roll in it, and then a crouch. */
    int moment = r->ticks % 240;
    const char *motion = moment == 0     ? "move"
                         : moment == 70  ? "roll"
                         : moment == 170 ? "crouch"
                                         : NULL;
    r->walk_time += (moment < 170 ? SPRINT_PACE : CROUCH_PACE) / 60.0;
    sinew_frame frame = sinew_mannequin_walk(r->walk_time, 0, &(sinew_mannequin_pose){0});
    frame.transforms = (sinew_channel){0};
    frame.character = r->target;
    frame.time = now;
    float bearing = 2 * SINEW_PI * (float)uniform(&r->random);
    sinew_event events[2];
    frame.events = events;
    if (r->ticks++ % TICKS_PER_BLOW == 0) {
        events[frame.event_count++] = (sinew_event){
            SINEW_EVENT(HIT), .hit = {{sinew_cos(bearing), 0, sinew_sin(bearing)}, 30}};
    }
    if (motion) {
        events[frame.event_count++] =
            (sinew_event){SINEW_EVENT(PLAY_MOTION), .play_motion = {"body", motion}};
    }

    sinew_query queries[2 * MOST_HELD];
    sinew_batch batch = {sizeof batch, &frame, 1, queries, take_shots(r, queries, now)};
    sinew_command step = {SINEW_COMMAND_STEP, .step = &batch};
    const sinew_reply *reply;
    sinew_error error;
    expect_ok(sinew_client_apply(r->game, &step, &reply, &error), &error);
    for (size_t i = 0; i < batch.shot_count; i += 2) {
        r->judged++;
        r->heads += is_head(&reply->verdicts[i]);
        r->heads_without_rewind += is_head(&reply->verdicts[i + 1]);
    }

    pose_datagram datagram = {*reply->outputs[0]};
    memcpy(datagram.bones, datagram.pose.bones, sizeof datagram.bones);
    lane_send(&r->down, &datagram, now);
    sinew_quat flinch = datagram.bones[SINEW_MANNEQUIN_SPINE].rotation; /* No clip bends it. */
    r->flinch_degrees += (double)(sinew_quat_angle(flinch) / SINEW_RADIANS_PER_DEGREE);
}

static sinew_vec3 aim_at_head(const sinew_rig *rig, const sinew_output *pose)
{
    sinew_affine skeleton[SINEW_MANNEQUIN_BONES];
    sinew_rig_to_skeleton(rig, pose->bones, skeleton);
    sinew_affine head = skeleton[SINEW_MANNEQUIN_HEAD];
    head.origin = sinew_affine_point(&head, (sinew_vec3){0, 0.085f, 0});
    sinew_point middle = sinew_place(&pose->root, &head).translation;
    return (sinew_vec3){(float)(middle.x - muzzle.x), (float)(middle.y - muzzle.y),
                        (float)(middle.z - muzzle.z)};
}

/* In a roll, the head may be behind the target's own back or knees. */
static bool sees_head(const range *r, const sinew_output *drawn, sinew_vec3 aim)
{
    sinew_frame frame = {sizeof frame,
                         1,
                         true,
                         .tick = r->frames,
                         .root_parts = SINEW_PART_ALL,
                         .root = drawn->root,
                         .transforms = {drawn->bones, drawn->bone_count}};
    sinew_query ray = {sizeof ray, .origin = muzzle, .direction = aim};
    sinew_contact contact;
    sinew_verdict verdict = {.contacts = &contact};
    sinew_error error;
    expect_ok(sinew_world_step(r->picture, &frame, 1, &error), &error);
    expect_ok(sinew_world_query(r->picture, &ray, &contact, &verdict.contact_count, &error),
              &error);
    return is_head(&verdict);
}

static void run_bot_frame(range *r, double now)
{
    for (pose_datagram datagram; lane_receive(&r->down, &datagram, now);) {
        sinew_error error;
        datagram.pose.bones = datagram.bones;
        expect_ok(sinew_buffer_push(r->buffer, &datagram.pose, now + BOT_CLOCK_OFFSET, &error),
                  &error);
    }
    double time = sinew_playhead_advance(r->playhead, now + BOT_CLOCK_OFFSET);
    const sinew_output *drawn = sinew_buffer_sample(r->buffer, time);
    if (drawn && r->fired < SHOTS && r->frames++ % FRAMES_PER_SHOT == 0) {
        sinew_vec3 aim = aim_at_head(r->rig, drawn);
        if (!sees_head(r, drawn, aim)) {
            r->withheld++;
            return;
        }
        lane_send(&r->up, &(shot_datagram){time, aim}, now);
        r->lowest_head = fmin(r->lowest_head, muzzle.y + (double)aim.y);
        r->highest_head = fmax(r->highest_head, muzzle.y + (double)aim.y);
        r->fired++;
    }
}

static void open_range(range *r, const char *url)
{
    sinew_error error;
    open_lane(&r->down, sizeof(pose_datagram), 1);
    open_lane(&r->up, sizeof(shot_datagram), 2);

    r->game = client_of(url, NULL);
    sinew_mannequin_clips clips;
    expect_ok(sinew_mannequin_clips_make(&clips, &error), &error);
    for (size_t i = 0; i < SINEW_MANNEQUIN_CLIPS; i++) {
        expect_ok(sinew_client_apply(r->game, &clips.puts[i], NULL, &error), &error);
    }
    sinew_mannequin_clips_free(&clips);
    sinew_modifier_def stack[8] = {sinew_mannequin_body};
    sinew_profile_def profile = sinew_mannequin_profile;
    memcpy(stack + 1, profile.stack, profile.modifier_count++ * sizeof *stack);
    profile.stack = stack;
    const sinew_command definitions[] = {
        {SINEW_COMMAND_PUT_RIG, .put_rig = &sinew_mannequin_rig},
        {SINEW_COMMAND_PUT_PROFILE, .put_profile = &profile},
    };
    for (size_t i = 0; i < SINEW_COUNT(definitions); i++) {
        expect_ok(sinew_client_apply(r->game, &definitions[i], NULL, &error), &error);
    }
    expect_ok(sinew_client_spawn(r->game, "mannequin", &r->target, &error), &error);

    profile.modifier_count = 0;
    expect_ok(sinew_world_create(NULL, &r->picture, &error), &error);
    for (size_t i = 0; i < SINEW_COUNT(definitions); i++) {
        expect_ok(sinew_world_apply(r->picture, &definitions[i], &error), &error);
    }
    expect_ok(sinew_world_spawn(r->picture, "mannequin", &(sinew_character_id){0}, &error), &error);
    expect_ok(sinew_rig_create(&sinew_mannequin_rig, &r->rig, &error), &error);
    expect_ok(sinew_playhead_create(NULL, &r->playhead, &error), &error);
    sinew_buffer_def def = {sizeof def, r->playhead, SINEW_MANNEQUIN_BONES};
    expect_ok(sinew_buffer_create(&def, &r->buffer, &error), &error);
}

static void close_range(range *r)
{
    sinew_buffer_destroy(r->buffer);
    sinew_playhead_destroy(r->playhead);
    sinew_rig_destroy(r->rig);
    sinew_world_destroy(r->picture);
    sinew_client_close(r->game);
    close_lane(&r->up);
    close_lane(&r->down);
}

static void shots_at_the_drawn_head_of_a_sprinting_rolling_target_hit_it(void **state)
{
    const daemon_process *server = *state;
    range r = {.lowest_head = 2};
    open_range(&r, server->tcp_url);
    for (int step = 0; r.judged < SHOTS; step++) {
        assert_true(step < 2 * SHOTS * FRAMES_PER_SHOT * STEPS_PER_FRAME);
        double now = (double)step / STEPS_PER_SECOND;
        if (step % STEPS_PER_TICK == 0) {
            run_game_tick(&r, now);
        }
        if (step % STEPS_PER_FRAME == 0) {
            run_bot_frame(&r, now);
        }
    }
    close_range(&r);

    print_message("\"head\" for %.1f%% of %d shots with rewind, and for %.1f%% without\n"
                  "The mean rewind was %.0f ms, and the spine's mean flinch %.0f degrees\n",
                  100.0 * r.heads / SHOTS, SHOTS, 100.0 * r.heads_without_rewind / SHOTS,
                  1000 * r.rewind_seconds / SHOTS, r.flinch_degrees / r.ticks);
    print_message("The bot held its fire %d times, as the head was hidden\n", r.withheld);
    assert_in_range(r.heads, SHOTS * 99 / 100, SHOTS);
    /* The test is as hard as it says. */
    assert_in_range(r.withheld, 0, SHOTS / 50);
    assert_in_range(r.heads_without_rewind, 0, SHOTS / 4);
    assert_true(r.rewind_seconds / SHOTS > 2 * LATENCY);
    assert_true(r.flinch_degrees / r.ticks > 15);
    assert_true(r.lowest_head < 0.5 && r.highest_head > 1.5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(
            shots_at_the_drawn_head_of_a_sprinting_rolling_target_hit_it, daemon_set_up,
            daemon_tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
