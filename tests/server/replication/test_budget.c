/* How often a watcher is written to, and how a budget is shared out. */
#include "fixtures/lossy_link.h"
#include "fixtures/room_fixture.h"

#include <math.h>

enum { MOST = 40, BONES = 20 };

/* Character i stands 4 i metres along x, and sways unless it is still. */
typedef struct scene {
    room_fixture *room;
    crowd *people;
    int64_t tick;
    sinew_character_id still;
    sinew_character_id thrown; /* Its root stands still there, but its bones sway at the origin. */
    int poses[MOST + 1];
    double worst[MOST + 1]; /* The error in any root. */
    size_t bytes;
} scene;

static scene open_scene(room_fixture *p, size_t count)
{
    scene s = {p, crowd_create(BONES, count)};
    memory_client_bring(&p->authority, s.people);
    return s;
}

static double x_of(const scene *s, sinew_character_id id, int64_t tick)
{
    return 4 * id + (id == s->still || id == s->thrown ? 0 : sin((double)tick / 9));
}

static void step(scene *s)
{
    sinew_command command = crowd_move(s->people, s->tick);
    for (size_t i = 0; i < s->people->count; i++) {
        sinew_frame *frame = &s->people->frames[i];
        frame->root.translation = (sinew_point){x_of(s, frame->character, s->tick)};
        frame->transforms.count = frame->character == s->still ? 0 : frame->transforms.count;
        if (frame->character == s->thrown) {
            s->people->bones[i * BONES].translation.x -= (float)frame->root.translation.x;
        }
    }
    granted(memory_client_apply(&s->room->authority, command));
    s->tick++;
}

static void watch(scene *s, int ticks)
{
    memory_client *watcher = &s->room->other;
    memset(s->poses, 0, sizeof s->poses);
    memset(s->worst, 0, sizeof s->worst);
    s->bytes = 0;
    for (int t = 0; t < ticks; t++) {
        step(s);
        rooms_wait(&s->room->rooms, 1.0 / 60);
        const sinew_packets *unsent = &watcher->session.outbox.unsent;
        for (size_t i = 0; i < sinew_packets_count(unsent); i++) {
            s->bytes += sinew_bytes_size(&sinew_packets_at(unsent, i)->bytes);
        }
        for (const sinew_reply *news; (news = memory_client_hear(watcher));) {
            for (size_t i = 0; i < news->output_count; i++) {
                const sinew_output *pose = news->outputs[i];
                double off = fabs(pose->root.translation.x - x_of(s, pose->character, pose->tick));
                s->poses[pose->character]++;
                s->worst[pose->character] = fmax(s->worst[pose->character], off);
            }
        }
    }
    expect_ok(watcher->end.status, &watcher->end);
}

static void invite(scene *s, sinew_budget budget)
{
    budget.size = sizeof budget;
    sinew_subscription wanted = {sizeof wanted, .budget = &budget};
    room_fixture_invite(s->room, SINEW_ROLE_PLAYER, &wanted);
    watch(s, 90);
}

static const sinew_reply *set_budget(memory_client *client, sinew_budget budget)
{
    budget.size = sizeof budget;
    return memory_client_call(client, (sinew_request){SINEW_REQUEST(BUDGET), .budget = &budget});
}

static void count_wake(void *context)
{
    *(bool *)context = true;
}

static void frames_from_many_senders_wake_a_watcher_once_a_tick(void **state)
{
    enum { SENDERS = 8, TICKS = 60 };
    room_fixture *p = *state;
    scene s = open_scene(p, SENDERS);
    room_fixture_invite(p, SINEW_ROLE_VIEWER, &(sinew_subscription){sizeof(sinew_subscription)});
    skip_news(&p->other);
    bool is_woken = false;
    p->other.session.outbox.waker = (sinew_waker){count_wake, &is_woken};
    int wakes = 0, poses = 0, hits = 0;
    for (int turn = 0; turn < SENDERS * (TICKS + 2); turn++) {
        sinew_frame frame = frame_at((sinew_character_id)turn % SENDERS + 1, turn / SENDERS);
        frame.events = &a_hit;
        frame.event_count = 1;
        if (turn < SENDERS * TICKS) {
            granted(send_frame(&p->authority, frame));
        }
        rooms_wait(&p->rooms, 1.0 / 60 / SENDERS);
        wakes += is_woken;
        for (const sinew_reply *news; is_woken && (news = memory_client_hear(&p->other));) {
            poses += (int)news->output_count;
            hits += news->news == SINEW_NEWS_EVENT;
        }
        is_woken = false;
    }
    assert_in_range(wakes, TICKS - 6, TICKS + 2);
    assert_int_equal(poses, SENDERS * TICKS);
    assert_int_equal(hits, SENDERS * TICKS);
    p->other.session.outbox.waker = silent_waker();
    crowd_destroy(s.people);
}

static void senders_on_one_clock_lose_no_pose_to_a_budget(void **state)
{
    enum { SENDERS = 4, TICKS = 60 };
    room_fixture *p = *state;
    scene s = open_scene(p, SENDERS);
    sinew_budget budget = {sizeof budget};
    room_fixture_invite(p, SINEW_ROLE_VIEWER,
                        &(sinew_subscription){sizeof(sinew_subscription), .budget = &budget});
    size_t fresh = 0;
    for (int tick = 0; tick < TICKS; tick++) {
        for (int i = 0; i < SENDERS; i++) {
            granted(send_frame(&p->authority,
                               frame_at((sinew_character_id)(tick + i) % SENDERS + 1, tick)));
        }
        rooms_wait(&p->rooms, 0.004);
        for (const sinew_reply *news; (news = memory_client_hear(&p->other));) {
            for (size_t i = 0; i < news->output_count; i++) {
                fresh += news->outputs[i]->tick == tick;
            }
        }
        rooms_wait(&p->rooms, 1.0 / 60 - 0.004);
    }
    assert_in_range(fresh, SENDERS * (TICKS - 2), SENDERS * TICKS);
    crowd_destroy(s.people);
}

static void a_lone_sender_with_jitter_never_waits(void **state)
{
    room_fixture *p = *state;
    scene s = open_scene(p, 1);
    room_fixture_invite(p, SINEW_ROLE_VIEWER, &(sinew_subscription){sizeof(sinew_subscription)});
    bool is_woken = false;
    p->other.session.outbox.waker = (sinew_waker){count_wake, &is_woken};
    for (int tick = 0; tick < 60; tick++, is_woken = false) {
        granted(send_event(&p->authority, 1, a_hit));
        assert_false(is_woken);
        step(&s);
        assert_true(is_woken);
        rooms_wait(&p->rooms, (tick % 2 ? 1.4 : 0.6) / 60);
    }
    p->other.session.outbox.waker = silent_waker();
    crowd_destroy(s.people);
}

static void the_near_come_often_and_finely_and_none_starves(void **state)
{
    scene s = open_scene(*state, MOST);
    invite(&s, (sinew_budget){.bandwidth = 24000, .has_position = true});
    watch(&s, 120);
    assert_in_range(s.bytes, 2 * 23000, 2 * 24300);
    assert_true(s.poses[1] >= 2 * 24 && s.poses[1] > 4 * s.poses[MOST] && s.poses[MOST] >= 4);
    assert_true(s.worst[1] <= 0.001 && s.worst[MOST] > 0.001 && s.worst[MOST] <= 0.016);

    granted(set_budget(&s.room->other, (sinew_budget){.bandwidth = 24000, .follows = MOST}));
    room_fixture_move(s.room, true);
    watch(&s, 60);
    watch(&s, 120);
    assert_true(s.poses[MOST] > 4 * s.poses[1] && s.worst[MOST] <= 0.001);

    granted(set_budget(&s.room->other, (sinew_budget){.bandwidth = 1000000}));
    watch(&s, 10);
    watch(&s, 30);
    for (size_t id = 1; id <= MOST; id++) {
        assert_true(s.poses[id] == 30 && s.worst[id] <= 0.001);
    }
    crowd_destroy(s.people);
}

static void the_still_come_less_often_and_the_hit_more(void **state)
{
    scene s = open_scene(*state, MOST);
    s.still = 30;
    invite(&s, (sinew_budget){.bandwidth = 24000, .has_position = true});
    int poses[3] = {0};
    for (int round = 0; round < 12; round++) {
        granted(send_event(&s.room->authority, 32, a_hit));
        watch(&s, 20);
        for (size_t i = 0; i < 3; i++) {
            poses[i] += s.poses[30 + i];
        }
    }
    assert_true(poses[0] > 0 && 1.5 * poses[0] < poses[1] && 1.5 * poses[1] < poses[2]);
    crowd_destroy(s.people);
}

static void a_body_counts_where_it_lies_and_not_where_its_root_is(void **state)
{
    scene s = open_scene(*state, MOST);
    s.thrown = MOST;
    sinew_budget budgets[] = {{.bandwidth = 24000, .has_position = true},
                              {.bandwidth = 24000, .follows = MOST}};
    invite(&s, budgets[0]);
    for (size_t i = 0; i < SINEW_COUNT(budgets); i++) {
        granted(set_budget(&s.room->other, budgets[i]));
        watch(&s, 60);
        watch(&s, 120);
        assert_true(s.poses[1] >= 2 * 24 && s.poses[1] > 4 * s.poses[MOST - 1]);
        assert_true(s.poses[MOST] >= 2 * 24 && s.poses[MOST] > 4 * s.poses[MOST - 1]);
    }
    crowd_destroy(s.people);
}

static void a_bad_budget_is_refused(void **state)
{
    room_fixture *p = *state;
    expect_refusal(set_budget(&p->player, (sinew_budget){0}), SINEW_INVALID, "budget",
                   "subscription");
    sinew_view skeleton = {sizeof skeleton, SINEW_SPACE_SKELETON};
    sinew_budget usual = {sizeof usual};
    sinew_subscription wanted = {sizeof wanted, .view = &skeleton, .budget = &usual};
    sinew_request subscribe = {SINEW_REQUEST(SUBSCRIBE), .subscription = &wanted};
    expect_refusal(memory_client_call(&p->player, subscribe), SINEW_INVALID, "view.space",
                   "budget");
    wanted.view = NULL;
    granted(memory_client_call(&p->player, subscribe));
    expect_refusal(set_budget(&p->player, (sinew_budget){.bandwidth = 32}), SINEW_INVALID,
                   "budget.bandwidth", "at least 1000");
    expect_refusal(set_budget(&p->player, (sinew_budget){.has_position = true, .position = {NAN}}),
                   SINEW_INVALID, "budget.position", "three numbers");
}

/* ---- Over a link that loses and reorders ---- */

typedef struct follower {
    lossy_link link;
    bool knows[MOST + 1];
    int64_t ticks[MOST + 1];
} follower;

/* No pose may be of a character that is gone, older than the last, or wrong. */
static void follow(scene *s, follower *f)
{
    for (int i = 0; i < 4; i++) {
        lossy_link_run(&f->link);
        rooms_wait(&s->room->rooms, 1.0 / 240);
    }
    for (const sinew_reply *news; (news = lossy_link_hear(&f->link));) {
        if (news->news == SINEW_NEWS_SPAWN || news->news == SINEW_NEWS_DESPAWN) {
            assert_true(f->knows[news->character] == (news->news == SINEW_NEWS_DESPAWN));
            f->knows[news->character] = news->news == SINEW_NEWS_SPAWN;
        }
        for (size_t i = 0; i < news->output_count; i++) {
            const sinew_output *pose = news->outputs[i];
            assert_true(f->knows[pose->character] && pose->tick >= f->ticks[pose->character]);
            assert_true(fabs(pose->root.translation.x - x_of(s, pose->character, pose->tick)) <
                        0.016);
            f->ticks[pose->character] = pose->tick;
        }
    }
    expect_ok(f->link.end.status, &f->link.end);
}

static void every_last_pose_arrives_and_none_overtakes_a_hide(void **state)
{
    enum { COUNT = 12 };
    scene s = open_scene(*state, COUNT);
    for (uint64_t seed = 1; seed <= 8; seed++) {
        follower *f = present(calloc(1, sizeof *f));
        f->link.up = (simulated_path){0.04, 0.03, 0.2, 0.1, .seed = seed};
        f->link.down = (simulated_path){0.04, 0.03, 0.2, 0.1, .seed = seed + 100};
        f->link.stream_down.loss = 0.1;
        sinew_budget budget = {sizeof budget, 12000, .has_position = true};
        sinew_view view = {sizeof view, .precision = 0.001f};
        sinew_subscription wanted = {sizeof wanted, .view = &view,
                                     .budget = seed % 2 ? &budget : NULL};
        lossy_link_open(&f->link, &s.room->rooms,
                        (sinew_client_def){.room = "arena",
                                           .role = SINEW_ROLE_VIEWER,
                                           .subscription = &wanted,
                                           .flags = SINEW_CLIENT_DATAGRAMS});
        simulated_path dice = {.seed = seed};
        for (int tick = 0; tick < 360; tick++) {
            sinew_character_id id = 1 + (sinew_character_id)(path_chance(&dice) * COUNT);
            sinew_hidden hidden = {sizeof hidden, 0, &id, tick < 330};
            if (tick % 5 == 0) {
                granted(memory_client_call(
                    &s.room->authority,
                    (sinew_request){SINEW_REQUEST(HIDE), .hidden = &hidden, .hidden_count = 1}));
            }
            if (tick == 200) {
                lossy_link_send(&f->link,
                                (sinew_request){SINEW_REQUEST(SUBSCRIBE), .subscription = &wanted});
            }
            step(&s);
            follow(&s, f);
        }
        assert_true(f->link.session.outbox.pose_order > 100);
        for (int tick = 0; tick < 240; tick++) {
            follow(&s, f);
        }
        for (size_t id = 1; id <= COUNT; id++) {
            assert_int_equal(f->ticks[id], s.tick - 1);
        }
        lossy_link_close(&f->link);
        free(f);
    }
    crowd_destroy(s.people);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LIVE_ROOM_TEST(frames_from_many_senders_wake_a_watcher_once_a_tick),
        LIVE_ROOM_TEST(senders_on_one_clock_lose_no_pose_to_a_budget),
        LIVE_ROOM_TEST(a_lone_sender_with_jitter_never_waits),
        ROOM_TEST(the_near_come_often_and_finely_and_none_starves),
        ROOM_TEST(the_still_come_less_often_and_the_hit_more),
        ROOM_TEST(a_body_counts_where_it_lies_and_not_where_its_root_is),
        ROOM_TEST(a_bad_budget_is_refused),
        ROOM_TEST(every_last_pose_arrives_and_none_overtakes_a_hide),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
