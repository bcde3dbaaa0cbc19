/* The estimate of a live room's time, over a simulated link. */
#include "check.h"
#include "protocol/clock_sync.h"

#include <math.h>

/* The room's clock is this far ahead of the client's. */
static const double OFFSET = -4321.5;

/* 50 ms, give or take 30. */
static double one_way(uint32_t *seed)
{
    *seed = *seed * 1664525 + 1013904223;
    return 0.02 + 0.06 * (*seed >> 8) / (1 << 24);
}

static void it_finds_the_rooms_time_under_jitter_and_never_runs_back(void **state)
{
    (void)state;
    for (uint32_t start = 1; start <= 20; start++) {
        uint32_t seed = start;
        sinew_clock_sync sync = {0};
        sinew_clock_sync_start(&sync, true, 5000 + OFFSET - one_way(&seed), 5000);
        double last = 0, read_at = 0, back_at = 0;
        for (int step = 0; step < 30000; step++) {
            double now = 5000 + step * 1e-3;
            if (!sync.awaits_pong && now >= sync.next_at) {
                sinew_clock_sync_ping_sent(&sync, now);
                read_at = now + one_way(&seed);
                back_at = read_at + one_way(&seed);
            } else if (sync.awaits_pong && now >= back_at) {
                sinew_clock_sync_pong_received(&sync, read_at + OFFSET, now);
            }
            double time = sinew_clock_sync_room_time(&sync, now);
            assert_true(time > last && time < now + OFFSET + 0.03);
            assert_true(step < 5000 || fabs(time - (now + OFFSET)) < 0.015);
            last = time;
        }
        assert_true(fabs(sinew_clock_sync_round_trip(&sync) - 0.1) < 0.025);
    }
}

static void one_slow_ping_spoils_neither_estimate(void **state)
{
    (void)state;
    sinew_clock_sync sync = {0};
    sinew_clock_sync_start(&sync, true, -0.125, 100);
    assert_true(sinew_clock_sync_round_trip(&sync) == 0);
    for (int i = 1; i <= 5; i++) {
        sinew_clock_sync_ping_sent(&sync, 100 + 10 * i);
        sinew_clock_sync_pong_received(&sync, 10 * i + 0.125, 100 + 10 * i + (i == 5 ? 8 : 0.25));
    }
    assert_true(sinew_clock_sync_round_trip(&sync) == 0.25);
    assert_true(fabs(sinew_clock_sync_room_time(&sync, 200) - 100) < 0.01);
}

static void pongs_that_are_read_late_do_not_drag_it_back(void **state)
{
    (void)state;
    sinew_clock_sync sync = {0};
    sinew_clock_sync_start(&sync, true, 0, 100);
    for (int now = 100; now < 120; now += 5) {
        sinew_clock_sync_ping_sent(&sync, now);
        sinew_clock_sync_pong_received(&sync, now - 100, now + 5);
    }
    assert_true(fabs(sinew_clock_sync_room_time(&sync, 120) - 20) < 0.01);
}

static void it_finds_the_room_again_after_its_own_clock_has_stood_still(void **state)
{
    (void)state;
    sinew_clock_sync sync = {0};
    sinew_clock_sync_start(&sync, true, 0, 100);
    for (int now = 100; now < 104; now++) {
        sinew_clock_sync_ping_sent(&sync, now);
        sinew_clock_sync_pong_received(&sync, now - (now < 103 ? 100 : 95), now + 0.002);
    }
    assert_true(fabs(sinew_clock_sync_room_time(&sync, 104) - 9) < 0.01);
}

static void a_driven_rooms_time_is_not_guessed_at(void **state)
{
    (void)state;
    sinew_clock_sync sync = {0};
    sinew_clock_sync_start(&sync, false, 7, 100);
    assert_true(sinew_clock_sync_room_time(&sync, 150) == 7);
    sinew_clock_sync_ping_sent(&sync, 150);
    sinew_clock_sync_pong_received(&sync, 9, 151);
    assert_true(sinew_clock_sync_room_time(&sync, 200) == 9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_finds_the_rooms_time_under_jitter_and_never_runs_back),
        cmocka_unit_test(one_slow_ping_spoils_neither_estimate),
        cmocka_unit_test(pongs_that_are_read_late_do_not_drag_it_back),
        cmocka_unit_test(it_finds_the_room_again_after_its_own_clock_has_stood_still),
        cmocka_unit_test(a_driven_rooms_time_is_not_guessed_at),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
