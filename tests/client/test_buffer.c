/* Buffers and their playhead, behind a simulated network, against the motion that was sent. */
#include "check.h"

#include <sinew/buffer.h>

#include <math.h>

#define FRAME (1.0 / 144)
#define CLOCK_OFFSET 86400.0 /* The game's clock shares nothing with the room's. */
#define RADIUS 3.0
#define TURN_RATE 2.0 /* Radians a second: 6 m/s round the circle. */

enum { CHARACTERS = 2, MOST_IN_FLIGHT = 1024, SEEDS = 8 };

static void expect_between(double value, double low, double high)
{
    if (!(value >= low && value <= high)) {
        fail_msg("%.9g is not from %.9g to %.9g", value, low, high);
    }
}

/* Runs round a circle, and turns its one bone as fast. */
static sinew_output true_pose(double time, sinew_transform *bone)
{
    double angle = TURN_RATE * time;
    *bone = (sinew_transform){{0}, {0, (float)sin(angle / 2), 0, (float)cos(angle / 2)}, {1, 1, 1}};
    sinew_placement root = SINEW_IDENTITY;
    root.translation = (sinew_point){1e4 + RADIUS * cos(angle), 0, RADIUS * sin(angle)};
    return (sinew_output){.time = time, .root = root, .bones = bone, .bone_count = 1};
}

/* In metres: the root's, or that of a point a metre along the bone. */
static double error_of(const sinew_output *pose)
{
    sinew_transform bone;
    sinew_point truth = true_pose(pose->time, &bone).root.translation;
    sinew_quat a = bone.rotation, b = pose->bones[0].rotation;
    return fmax(hypot(truth.x - pose->root.translation.x, truth.z - pose->root.translation.z),
                2 * fabs((double)(a.y * b.w - a.w * b.y)));
}

/* How far the chord between two poses strays from the circle. */
static double sagitta(double seconds)
{
    return RADIUS * (1 - cos(TURN_RATE * seconds / 2)) + 1e-6;
}

typedef struct route {
    double rate; /* Poses a second. 0: no such character. */
    double latency, jitter, loss, repeats;
} route;

typedef struct packet {
    size_t character;
    double time, due;
} packet;

typedef struct scene {
    route routes[CHARACTERS];
    double room_pace; /* Of the room's clock against the game's. */
    uint64_t random;

    sinew_playhead *playhead;
    sinew_buffer *buffers[CHARACTERS];
    packet in_flight[MOST_IN_FLIGHT];
    size_t in_flight_count;
    double now, room_time, last_sent[CHARACTERS], time;
} scene;

/* What the player saw for a while. Shares are of the frames. */
typedef struct viewing {
    double stalled, held, missing;
    int cuts;
    double worst_error;
} viewing;

static double uniform(scene *s)
{
    s->random = s->random * 6364136223846793005U + 1442695040888963407U;
    return (double)(s->random >> 11) / 0x1p53;
}

static void open_scene(scene *s, sinew_playhead_def timing, sinew_buffer_def storage)
{
    sinew_error error;
    timing.size = sizeof timing;
    expect_ok(sinew_playhead_create(&timing, &s->playhead, &error), &error);
    storage.size = sizeof storage;
    storage.playhead = s->playhead;
    storage.bone_count = 1;
    for (size_t i = 0; i < CHARACTERS; i++) {
        expect_ok(sinew_buffer_create(&storage, &s->buffers[i], &error), &error);
    }
    s->room_pace = 1;
    s->now = CLOCK_OFFSET;
    s->time = -HUGE_VAL;
}

static void open_default_scene(scene *s)
{
    open_scene(s, (sinew_playhead_def){0}, (sinew_buffer_def){0});
}

static void close_scene(scene *s)
{
    for (size_t i = 0; i < CHARACTERS; i++) {
        sinew_buffer_destroy(s->buffers[i]);
    }
    sinew_playhead_destroy(s->playhead);
}

static void send_poses(scene *s, size_t character)
{
    const route *way = &s->routes[character];
    while (way->rate > 0 && s->last_sent[character] + 1 / way->rate <= s->room_time) {
        double time = s->last_sent[character] += 1 / way->rate;
        for (int copies = 1 + (uniform(s) < way->repeats); copies > 0; copies--) {
            double due = s->now + way->latency + way->jitter * (2 * uniform(s) - 1);
            if (uniform(s) >= way->loss) {
                assert_true(s->in_flight_count < MOST_IN_FLIGHT);
                s->in_flight[s->in_flight_count++] = (packet){character, time, due};
            }
        }
    }
}

static void push(sinew_buffer *buffer, const sinew_output *pose, double arrival)
{
    sinew_error error;
    expect_ok(sinew_buffer_push(buffer, pose, arrival, &error), &error);
}

/* One frame of the network, which the game reads unless it is frozen. */
static void carry(scene *s, bool frozen)
{
    s->now += FRAME;
    s->room_time += FRAME * s->room_pace;
    for (size_t i = 0; i < CHARACTERS; i++) {
        send_poses(s, i);
    }
    size_t kept = 0;
    for (size_t i = 0; i < s->in_flight_count; i++) {
        packet next = s->in_flight[i];
        if (frozen || next.due > s->now) {
            s->in_flight[kept++] = next;
        } else {
            sinew_transform bone;
            sinew_output pose = true_pose(next.time, &bone);
            push(s->buffers[next.character], &pose, s->now);
        }
    }
    s->in_flight_count = kept;
}

static viewing watch(scene *s, double seconds)
{
    viewing seen = {0};
    int frames = (int)(seconds / FRAME);
    for (int frame = 0; frame < frames; frame++) {
        carry(s, false);
        double time = sinew_playhead_advance(s->playhead, s->now);
        double pace = (time - s->time) / FRAME;
        assert_true(pace >= 0);
        seen.stalled += (pace < 0.8999) / (double)frames;
        seen.cuts += pace > 1.1001;
        s->time = time == 0 ? s->time : time;
        for (size_t i = 0; i < CHARACTERS && s->routes[i].rate > 0; i++) {
            const sinew_output *pose = sinew_buffer_sample(s->buffers[i], time);
            seen.missing += !pose / (double)frames;
            seen.held += (pose && pose->time != time) / (double)frames;
            seen.worst_error = fmax(seen.worst_error, pose ? error_of(pose) : 0);
        }
    }
    return seen;
}

static void expect_smooth(viewing seen, double longest_gap)
{
    expect_between(seen.stalled + seen.held, 0, 0.003);
    expect_between(seen.missing + seen.cuts, 0, 0);
    expect_between(seen.worst_error, 0, sagitta(longest_gap));
}

static void expect_delay(const scene *s, double low, double high)
{
    expect_between(sinew_playhead_delay(s->playhead), low, high);
}

static const route clean = {60, 0.05};
static const route rough = {60, 0.1, 0.03, 0.1, 0.1};

/* ---- The playhead ---- */

static void a_clean_link_is_drawn_little_more_than_a_pose_behind(void **state)
{
    (void)state;
    const double rates[] = {5, 20, 60, 240};
    for (size_t i = 0; i < SINEW_COUNT(rates); i++) {
        scene s = {{{rates[i], 0.05}}};
        open_default_scene(&s);
        watch(&s, 5);
        expect_smooth(watch(&s, 10), 1 / rates[i]);
        expect_between(s.room_time - s.time - 0.05, 1 / rates[i], 1.25 / rates[i] + 3 * FRAME);
        close_scene(&s);
    }
}

static void motion_is_smooth_and_true_under_jitter_loss_and_repeats(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        scene s = {{rough}, .random = seed};
        open_default_scene(&s);
        watch(&s, 2);
        expect_smooth(watch(&s, 60), 8 / rough.rate);
        expect_between(s.room_time - s.time, rough.latency + rough.jitter, 0.25);
        close_scene(&s);
    }
}

static void the_delay_follows_the_jitter_up_and_down_without_a_cut(void **state)
{
    (void)state;
    scene s = {{{60, 0.15}}};
    open_default_scene(&s);
    watch(&s, 3);
    s.routes[0].jitter = 0.12;
    assert_int_equal(watch(&s, 4).cuts, 0);
    expect_smooth(watch(&s, 10), 0.25);
    expect_delay(&s, 0.12, 0.3);
    s.routes[0].jitter = 0;
    expect_smooth(watch(&s, 12), 0.25);
    expect_delay(&s, 0.016, 0.04);
    close_scene(&s);
}

static void the_delay_keeps_within_its_bounds(void **state)
{
    (void)state;
    scene s = {{{60, 0.3}}};
    open_scene(&s, (sinew_playhead_def){.min_delay = 0.08, .max_delay = 0.1},
               (sinew_buffer_def){0});
    watch(&s, 5);
    expect_delay(&s, 0.079, 0.081);
    s.routes[0].jitter = 0.05;
    watch(&s, 10);
    expect_delay(&s, 0.09, 0.11);
    close_scene(&s);
}

static void clocks_that_drift_apart_cost_nothing(void **state)
{
    (void)state;
    for (int sign = -1; sign <= 1; sign += 2) {
        scene s = {{rough}};
        open_default_scene(&s);
        s.room_pace = 1 + 0.005 * sign;
        watch(&s, 2);
        expect_smooth(watch(&s, 200), 8 / rough.rate);
        expect_between(s.room_time - s.time, 0.13, 0.3);
        close_scene(&s);
    }
}

static void characters_on_different_links_share_one_time(void **state)
{
    (void)state;
    scene s = {{clean, {15, 0.2, 0.02}}};
    open_default_scene(&s);
    watch(&s, 5);
    expect_smooth(watch(&s, 30), 2 / 15.0);
    close_scene(&s);
}

/* Gives the share of frames in which each was held back. Every pose must be true to its time. */
static void draw_each(scene *s, double seconds, double stalled[CHARACTERS])
{
    double before[CHARACTERS] = {-HUGE_VAL, -HUGE_VAL};
    int frames = (int)(seconds / FRAME);
    stalled[0] = stalled[1] = 0;
    for (int frame = 0; frame < frames; frame++) {
        carry(s, false);
        for (size_t i = 0; i < CHARACTERS; i++) {
            const sinew_output *pose = sinew_buffer_draw(s->buffers[i], s->now);
            double pace = pose ? (pose->time - before[i]) / FRAME : 0;
            assert_true(pace >= 0 && (pace < 1.2001 || before[i] == -HUGE_VAL));
            assert_true(!pose || error_of(pose) <= sagitta(0.6));
            stalled[i] += (pace < 0.7999) / (double)frames;
            before[i] = pose ? pose->time : before[i];
        }
    }
}

static void a_rare_character_delays_only_itself(void **state)
{
    (void)state;
    scene s = {{{60, 0.05, 0.005}, {4, 0.05, 0.005}}, .random = 1};
    double stalled[CHARACTERS];
    open_default_scene(&s);
    draw_each(&s, 3, stalled);
    draw_each(&s, 10, stalled);
    assert_true(stalled[0] < 0.01 && stalled[1] == 0);
    expect_between(sinew_buffer_delay(s.buffers[0]), 1.0 / 60, 0.045);
    expect_between(sinew_buffer_delay(s.buffers[1]), 0.25, 0.34);

    s.routes[0].rate = 4;
    s.routes[1].rate = 60;
    draw_each(&s, 3, stalled);
    draw_each(&s, 10, stalled);
    assert_true(stalled[0] == 0 && stalled[1] < 0.01);
    expect_between(sinew_buffer_delay(s.buffers[0]), 0.25, 0.34);
    expect_between(sinew_buffer_delay(s.buffers[1]), 1.0 / 60, 0.045);

    s.routes[0].rate = s.routes[1].rate = 0;
    draw_each(&s, 2, stalled);
    assert_null(sinew_buffer_draw(s.buffers[0], s.now));
    close_scene(&s);
}

static void one_hiccup_is_waited_out_and_forgotten(void **state)
{
    (void)state;
    scene s = {{clean}};
    open_default_scene(&s);
    watch(&s, 3);
    s.routes[0].loss = 1;
    expect_between(watch(&s, 0.3).missing, 0, 0);
    s.routes[0].loss = 0;
    viewing seen = watch(&s, 5);
    expect_between(seen.cuts + seen.missing, 0, 0);
    expect_delay(&s, 0.016, 0.04);
    close_scene(&s);
}

static void an_outage_is_a_hold_of_one_second_then_nothing_then_one_cut(void **state)
{
    (void)state;
    scene s = {{clean}};
    open_default_scene(&s);
    watch(&s, 3);
    s.routes[0].loss = 1;
    expect_between(watch(&s, 1).missing, 0, 0);
    watch(&s, 0.15);
    expect_between(watch(&s, 20).missing, 0.999, 1.001);
    s.routes[0].loss = 0;
    assert_int_equal(watch(&s, 0.15).cuts, 1);
    expect_smooth(watch(&s, 5), 1 / clean.rate);
    expect_delay(&s, 0.016, 0.04);
    close_scene(&s);
}

static void a_room_that_pauses_goes_on_from_where_it_stood(void **state)
{
    (void)state;
    scene s = {{clean}};
    open_default_scene(&s);
    watch(&s, 3);
    s.room_pace = 0;
    watch(&s, 10);
    s.room_pace = 1;
    assert_int_equal(watch(&s, 1).cuts, 0);
    expect_smooth(watch(&s, 10), 1 / clean.rate);
    expect_delay(&s, 0.016, 0.04);
    close_scene(&s);
}

static void a_game_that_froze_comes_back_to_the_present(void **state)
{
    (void)state;
    scene s = {{clean}};
    open_default_scene(&s);
    watch(&s, 3);
    for (int frame = 0; frame < 3 / FRAME; frame++) {
        carry(&s, true);
    }
    watch(&s, 1.5 * FRAME);
    expect_between(s.room_time - s.time, 0.05, 0.1);
    expect_smooth(watch(&s, 5), 3 / clean.rate); /* The backlog was thinned out. */
    close_scene(&s);
}

static void a_bad_clock_moves_nothing(void **state)
{
    (void)state;
    scene s = {{clean}};
    open_default_scene(&s);
    expect_between(sinew_playhead_advance(s.playhead, s.now), 0, 0);
    watch(&s, 3);
    const double clocks[] = {s.now - 1, (double)NAN, HUGE_VAL};
    for (size_t i = 0; i < SINEW_COUNT(clocks); i++) {
        expect_between(sinew_playhead_advance(s.playhead, clocks[i]), s.time, s.time);
    }
    expect_smooth(watch(&s, 1), 1 / clean.rate);
    close_scene(&s);
}

/* ---- A buffer ---- */

static void a_full_buffer_thins_its_poses_out_and_never_allocates(void **state)
{
    (void)state;
    allocation_count allocations = {0};
    scene s = {{{240, 0.05}}};
    open_scene(
        &s, (sinew_playhead_def){.min_delay = 0.4, .allocator = counting_allocator(&allocations)},
        (sinew_buffer_def){.capacity = 16, .allocator = counting_allocator(&allocations)});
    size_t calls = allocations.calls;
    watch(&s, 2);
    expect_smooth(watch(&s, 10), 0.07);
    assert_int_equal(allocations.calls, calls);
    close_scene(&s);
    assert_int_equal(allocations.held, 0);
}

static sinew_buffer *bare_buffer(size_t bone_count)
{
    sinew_buffer *buffer;
    sinew_error error;
    sinew_buffer_def def = {sizeof def, .bone_count = bone_count, .capacity = 4};
    expect_ok(sinew_buffer_create(&def, &buffer, &error), &error);
    return buffer;
}

/* Ten ticks a second, and no bones. */
static void push_at(sinew_buffer *buffer, int64_t tick, double x, int64_t jump_tick)
{
    sinew_output pose = {7, tick, (double)tick / 10, .root = SINEW_IDENTITY,
                         .jump_tick = jump_tick};
    pose.root.translation.x = x;
    push(buffer, &pose, 0);
}

static void expect_sample(sinew_buffer *buffer, double time, double x, double drawn_time)
{
    const sinew_output *pose = present(sinew_buffer_sample(buffer, time));
    assert_int_equal(pose->character, 7);
    expect_between(pose->root.translation.x, x - 1e-9, x + 1e-9);
    expect_between(pose->time, drawn_time, drawn_time);
}

static void poses_are_sorted_and_the_oldest_and_repeats_dropped(void **state)
{
    (void)state;
    sinew_buffer *buffer = bare_buffer(0);
    assert_null(sinew_buffer_sample(buffer, 0));
    const int64_t ticks[] = {3, 1, 5, 2, 4, 0};
    for (size_t i = 0; i < SINEW_COUNT(ticks); i++) {
        push_at(buffer, ticks[i], (double)(ticks[i] * ticks[i]), 0);
        push_at(buffer, ticks[i], -1, 0);
    }
    assert_null(sinew_buffer_sample(buffer, 0.19));
    assert_null(sinew_buffer_sample(buffer, (double)NAN));
    expect_sample(buffer, 0.2, 4, 0.2);
    expect_sample(buffer, 0.45, 20.5, 0.45);
    expect_sample(buffer, 0.325, 10.75, 0.325);
    sinew_buffer_destroy(buffer);
}

static void a_teleport_is_not_crossed_even_if_its_own_pose_is_lost(void **state)
{
    (void)state;
    sinew_buffer *buffer = bare_buffer(0);
    push_at(buffer, 1, 1, 0);
    push_at(buffer, 4, 104, 3);
    push_at(buffer, 5, 105, 3);
    expect_sample(buffer, 0.25, 1, 0.1);
    expect_sample(buffer, 0.399, 1, 0.1);
    expect_sample(buffer, 0.4, 104, 0.4);
    expect_sample(buffer, 0.45, 104.5, 0.45);
    sinew_buffer_destroy(buffer);
}

static void a_hold_ends_and_a_long_gap_is_not_bridged(void **state)
{
    (void)state;
    sinew_buffer *buffer = bare_buffer(0);
    push_at(buffer, 0, 1, 0);
    push_at(buffer, 50, 2, 0);
    expect_sample(buffer, 0.99, 1, 0);
    assert_null(sinew_buffer_sample(buffer, 1.01));
    expect_sample(buffer, 5.99, 2, 5);
    assert_null(sinew_buffer_sample(buffer, 6.01));
    sinew_buffer_destroy(buffer);
}

static void expect_refused(sinew_buffer *buffer, sinew_output pose, double arrival,
                           const char *field, const char *words)
{
    sinew_error error;
    assert_int_equal(sinew_buffer_push(buffer, &pose, arrival, &error), SINEW_INVALID);
    expect_error(&error, SINEW_INVALID, field, words);
    assert_null(sinew_buffer_sample(buffer, 1));
}

static void a_bad_pose_is_refused_and_not_kept(void **state)
{
    (void)state;
    sinew_buffer *buffer = bare_buffer(1);
    sinew_transform bone;
    const sinew_output good = true_pose(1, &bone);
    expect_refused(buffer, good, (double)NAN, "arrival", "within 1e+12 seconds");
    expect_refused(buffer, (sinew_output){.time = 1}, 0, "bones", "the buffer's 1, not 0");
    sinew_output bad = good;
    bad.time = -1e300;
    expect_refused(buffer, bad, 0, "time", "not -1e+300");
    bad = good;
    bad.root.translation.z = HUGE_VAL;
    expect_refused(buffer, bad, 0, "root", "finite");
    bone.rotation.w = NAN;
    expect_refused(buffer, good, 0, "bones.0", "finite");
    sinew_buffer_destroy(buffer);
}

static void a_bad_definition_or_a_lack_of_memory_makes_nothing(void **state)
{
    (void)state;
    allocation_count allocations = {.fail_at = 1};
    const struct {
        sinew_buffer_def storage;
        sinew_playhead_def timing;
        sinew_status status;
        const char *storage_field, *timing_field;
    } cases[] = {
        {{.bone_count = 4097}, {.max_delay = 61}, SINEW_INVALID, "bone_count", "max_delay"},
        {{.capacity = 3}, {.min_delay = 0.6}, SINEW_INVALID, "capacity", "min_delay"},
        {{.max_hold = -1}, {.max_delay = (double)NAN}, SINEW_INVALID, "max_hold", "max_delay"},
        {{0}, {0}, SINEW_NO_MEMORY, "", ""},
    };
    for (size_t i = 0; i < SINEW_COUNT(cases); i++) {
        sinew_buffer_def storage = cases[i].storage;
        sinew_playhead_def timing = cases[i].timing;
        storage.size = sizeof storage;
        timing.size = sizeof timing;
        storage.allocator = timing.allocator = counting_allocator(&allocations);
        sinew_buffer *buffer;
        sinew_playhead *playhead;
        sinew_error error;
        allocations.calls = 0;
        assert_int_equal(sinew_buffer_create(&storage, &buffer, &error), cases[i].status);
        expect_error(&error, cases[i].status, cases[i].storage_field, "");
        allocations.calls = 0;
        assert_int_equal(sinew_playhead_create(&timing, &playhead, &error), cases[i].status);
        expect_error(&error, cases[i].status, cases[i].timing_field, "");
        assert_true(!buffer && !playhead);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_clean_link_is_drawn_little_more_than_a_pose_behind),
        cmocka_unit_test(motion_is_smooth_and_true_under_jitter_loss_and_repeats),
        cmocka_unit_test(the_delay_follows_the_jitter_up_and_down_without_a_cut),
        cmocka_unit_test(the_delay_keeps_within_its_bounds),
        cmocka_unit_test(clocks_that_drift_apart_cost_nothing),
        cmocka_unit_test(characters_on_different_links_share_one_time),
        cmocka_unit_test(a_rare_character_delays_only_itself),
        cmocka_unit_test(one_hiccup_is_waited_out_and_forgotten),
        cmocka_unit_test(an_outage_is_a_hold_of_one_second_then_nothing_then_one_cut),
        cmocka_unit_test(a_room_that_pauses_goes_on_from_where_it_stood),
        cmocka_unit_test(a_game_that_froze_comes_back_to_the_present),
        cmocka_unit_test(a_bad_clock_moves_nothing),
        cmocka_unit_test(a_full_buffer_thins_its_poses_out_and_never_allocates),
        cmocka_unit_test(poses_are_sorted_and_the_oldest_and_repeats_dropped),
        cmocka_unit_test(a_teleport_is_not_crossed_even_if_its_own_pose_is_lost),
        cmocka_unit_test(a_hold_ends_and_a_long_gap_is_not_bridged),
        cmocka_unit_test(a_bad_pose_is_refused_and_not_kept),
        cmocka_unit_test(a_bad_definition_or_a_lack_of_memory_makes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
