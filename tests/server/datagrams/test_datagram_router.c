/* A worker's router, on a real socket that many clients share. */
#include "check.h"
#include "worker/datagram_router.h"

#include <unistd.h>

enum { PLAYERS = 160 };

typedef struct player {
    sinew_datagram_receiver receiver;
    sinew_datagram_keys keys;
    size_t received;
} player;

typedef struct scene {
    uv_loop_t loop;
    sinew_udp_ports ports;
    sinew_counters counters;
    sinew_datagram_router router;
    int sender;
    size_t player_count;
    player players[PLAYERS];
} scene;

static bool receive(sinew_datagram_receiver *receiver, const uint8_t *data, size_t size,
                    const sinew_route *from)
{
    (void)data, (void)size, (void)from;
    ((player *)receiver)->received++;
    return true;
}

static int set_up(void **state)
{
    scene *s = *state = present(calloc(1, sizeof *s));
    struct sinew_udp_port *port = &s->ports.items[s->ports.count++];
    assert_int_equal(uv_ip4_addr("127.0.0.1", 0, &port->address.four), 0);
    assert_int_equal(sinew_udp_bind(&port->address, port->sockets, 1), 0);
    s->sender = socket(AF_INET, SOCK_DGRAM, 0);
    assert_int_equal(connect(s->sender, &port->address.any, sizeof port->address.four), 0);
    assert_int_equal(uv_loop_init(&s->loop), 0);
    sinew_router_open(&s->router, &s->loop, &s->ports, 0, &s->counters);
    return 0;
}

static int tear_down(void **state)
{
    scene *s = *state;
    for (size_t i = 0; i < s->player_count; i++) {
        sinew_router_remove(&s->router, &s->players[i].receiver);
    }
    uv_close((uv_handle_t *)&s->router.polls[0].poll, NULL);
    uv_run(&s->loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&s->loop), 0);
    sinew_router_close(&s->router);
    close(s->ports.items[0].sockets[0]);
    close(s->sender);
    free(s);
    return 0;
}

/* On loopback they are in the socket's queue once they have been sent. */
static void add_players(scene *s, size_t count, size_t datagrams_each)
{
    for (; s->player_count < count; s->player_count++) {
        player *added = &s->players[s->player_count];
        added->receiver.receive = receive;
        assert_true(sinew_router_add(&s->router, &added->receiver, &added->keys));
        uint8_t datagram[SINEW_SMALLEST_DATAGRAM] = {0};
        memcpy(datagram, added->keys.id, sizeof added->keys.id);
        for (size_t i = 0; i < datagrams_each; i++) {
            assert_int_equal(send(s->sender, datagram, sizeof datagram, 0), sizeof datagram);
        }
    }
}

static void expect_one_each(const scene *s)
{
    for (size_t i = 0; i < s->player_count; i++) {
        assert_int_equal(s->players[i].received, 1);
    }
}

static void one_turn_of_the_loop_reads_for_every_player(void **state)
{
    scene *s = *state;
    add_players(s, PLAYERS, 1);
    uv_run(&s->loop, UV_RUN_ONCE);
    expect_one_each(s);
}

static void so_does_a_turn_that_has_grown_long(void **state)
{
    scene *s = *state;
    add_players(s, PLAYERS, 1);
    sinew_router_keep_up(&s->router);
    expect_one_each(s);
}

static void one_players_flood_leaves_the_loop_its_turns(void **state)
{
    scene *s = *state;
    add_players(s, 1, PLAYERS);
    uv_run(&s->loop, UV_RUN_ONCE);
    assert_int_equal(s->players[0].received, SINEW_UDP_BATCH);
}

#define SCENE_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(one_turn_of_the_loop_reads_for_every_player),
        SCENE_TEST(so_does_a_turn_that_has_grown_long),
        SCENE_TEST(one_players_flood_leaves_the_loop_its_turns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
