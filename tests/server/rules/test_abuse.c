/* A player and a viewer send any requests that they can think of, beside an honest game. The game's
 * poses and verdicts stay the same to the bit, and those two stay within their shares. */
#include "fixtures/room_fixture.h"
#include "rules/member_rates.h"
#include "support/crc32.h"

#include <math.h>
#include <stdio.h>

enum { TICKS = 150, SEEDS = 6, NPCS = 3, HERO = NPCS + 1, GIVEN = HERO + 1, MOST_FRAMES = 12 };

typedef struct match {
    allocation_count allocations;
    sinew_room_table rooms;
    crowd *people, *avatars[3];
    memory_client authority, hero, watcher; /* The honest. */
    memory_client player, viewer;
    sinew_grant grants[2];
    uint64_t random;

    uint32_t seen;                 /* A checksum of all that the honest were told of their game. */
    size_t news_bytes, pose_bytes; /* That the watcher was sent of other characters. */
    size_t recorded, most_held, hits, granted_requests;
} match;

static size_t below(match *m, size_t bound)
{
    m->random = m->random * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(m->random >> 33) % bound;
}

static double between(match *m, double low, double high)
{
    return low + (high - low) * (double)below(m, 1001) / 1000;
}

/* ---- The honest game ---- */

static void see(match *m, const sinew_reply *reply)
{
    for (size_t i = 0; i < reply->output_count; i++) {
        const sinew_output *pose = reply->outputs[i];
        size_t bytes = pose->bone_count * sizeof *pose->bones;
        if (pose->character > HERO) {
            m->pose_bytes += bytes;
            continue;
        }
        m->seen = sinew_crc32(m->seen, &pose->tick, sizeof pose->tick);
        m->seen = sinew_crc32(m->seen, &pose->root.translation, sizeof pose->root.translation);
        m->seen = sinew_crc32(m->seen, pose->bones, bytes);
    }
    for (size_t i = 0; i < reply->verdict_count; i++) {
        const sinew_verdict *verdict = &reply->verdicts[i];
        assert_int_equal(verdict->status, SINEW_OK);
        m->seen = sinew_crc32(m->seen, &verdict->contact_count, sizeof verdict->contact_count);
        for (const sinew_contact *at = verdict->contacts;
             at < verdict->contacts + verdict->contact_count; at++) {
            m->seen = sinew_crc32(m->seen, &at->character, sizeof at->character);
            m->seen = sinew_crc32(m->seen, &at->point, sizeof at->point);
            m->hits++;
        }
    }
}

static void play_tick(match *m, int64_t tick)
{
    crowd_move(m->people, tick);
    sinew_frame *frames = m->people->frames;
    see(m, granted(send_frame(tick == 0 ? &m->authority : &m->hero, frames[HERO - 1])));
    sinew_query shot = {
        sizeof shot,      .origin = {(double)(tick % HERO), 0.1, 10005}, .direction = {0, 0, -1},
        .has_time = true, .time = fmax((double)tick / 60 - 0.98, 0),     .strength = 10};
    sinew_batch batch = {sizeof batch, frames, NPCS, &shot, 1};
    see(m, granted(memory_client_apply(&m->authority,
                                       (sinew_command){SINEW_COMMAND_STEP, .step = &batch})));

    m->news_bytes += m->watcher.session.outbox.unsent.costs[SINEW_PACKET_NEWS];
    for (const sinew_reply *news; (news = memory_client_hear(&m->watcher));) {
        see(m, news);
    }
    skip_news(&m->authority);
    skip_news(&m->hero);
}

/* ---- The other two ---- */

static sinew_character_id any_character(match *m, const memory_client *client)
{
    const sinew_room_character *own = client->session.outbox.member->account->made;
    while (own && own->next_made && below(m, 2)) {
        own = own->next_made;
    }
    return own && below(m, 4) ? own->id : (sinew_character_id)below(m, GIVEN + 2);
}

static sinew_view any_view(match *m)
{
    static const char *names[SINEW_MAX_BONES];
    for (size_t i = 0; i < SINEW_COUNT(names); i++) {
        names[i] = "b0";
    }
    return (sinew_view){sizeof(sinew_view), .bones = names,
                        .bone_count = below(m, 3) ? 0 : below(m, SINEW_COUNT(names)),
                        .hash = below(m, 2),
                        .precision = below(m, 2) ? 0 : (float)between(m, 1e-4, 1e-2)};
}

static sinew_event any_event(match *m)
{
    static const sinew_setting influence = {"influence", SINEW_NUMBER(0)};
    static const sinew_setting bone = {"bone", SINEW_TEXT("b1")};
    static char name[16];
    static const sinew_modifier_def another = {sizeof another, name, "trail", &bone, 1};
    static const sinew_event events[] = {
        {SINEW_EVENT(SET), .set = {"lagging", &influence, 1}},
        {SINEW_EVENT(INSERT), .insert = {&another, -1}},
        {SINEW_EVENT(SWAP), .swap = {"walker", 1}},
        {SINEW_EVENT(TWEEN), .tween = {.variable = "mood", .to = 1, .duration = 1}},
        {SINEW_EVENT(HIT), .hit = {{0, 0, 1}, 90}},
        {SINEW_EVENT(LAYERS), .layers = UINT32_MAX},
        {SINEW_EVENT(TELEPORT)},
        {SINEW_EVENT(RESET)},
    };
    snprintf(name, sizeof name, "m%zu", below(m, 1000));
    return events[below(m, SINEW_COUNT(events))];
}

static void send_command(memory_client *client, sinew_command command)
{
    memory_client_send(client, (sinew_request){SINEW_REQUEST(COMMAND), .command = &command});
}

/* Its own characters stand in the line of fire. The one that it was given could not get there. */
static void send_step(match *m, memory_client *client)
{
    sinew_frame frames[MOST_FRAMES];
    sinew_event event = any_event(m);
    size_t count = below(m, 4) ? 1 : below(m, MOST_FRAMES);
    for (size_t i = 0; i < count; i++) {
        frames[i] = (sinew_frame){sizeof *frames,
                                  any_character(m, client),
                                  .time = m->rooms.first->time + between(m, -0.3, 0.11),
                                  .root_parts = SINEW_PART_TRANSLATION,
                                  .root.translation = {(double)below(m, HERO), 0, 10002},
                                  .events = &event,
                                  .event_count = below(m, 3) == 0};
    }
    sinew_query shot = {sizeof shot,
                        SINEW_QUERY_OVERLAP,
                        {0, 0, 10000},
                        .radius = 100,
                        .max_contacts = SINEW_MAX_CONTACTS,
                        .strength = below(m, 4) ? 0 : 50};
    sinew_batch batch = {sizeof batch, frames, count, &shot, below(m, 2)};
    send_command(client, (sinew_command){SINEW_COMMAND_STEP, .step = &batch});
}

static void send_anything(match *m, memory_client *client)
{
    sinew_character_id ids[512];
    sinew_character_id id = any_character(m, client);
    sinew_view view = any_view(m);
    sinew_event event = any_event(m);
    static const uint8_t metadata[SINEW_MAX_METADATA];
    switch (below(m, 12)) {
    case 0:
        send_command(client,
                     m->avatars[below(m, SINEW_COUNT(m->avatars))]->definitions[below(m, 2)]);
        break;
    case 1:
    case 2:
        memory_client_send(
            client,
            (sinew_request){
                SINEW_REQUEST(COMMAND),
                .command =
                    &(sinew_command){SINEW_COMMAND_SPAWN,
                                     .spawn = &(sinew_spawn_def){sizeof(sinew_spawn_def),
                                                                 below(m, 8) ? 0 : id, "walker"}},
                .spawn = &(sinew_spawn_options){sizeof(sinew_spawn_options), 0, metadata,
                                                below(m, sizeof metadata)}});
        break;
    case 3:
        send_command(client, (sinew_command){SINEW_COMMAND_DESPAWN, .despawn = id});
        break;
    case 4:
        send_command(client, (sinew_command){SINEW_COMMAND_EVENTS,
                                             .events = &(sinew_event_list){sizeof(sinew_event_list),
                                                                           id, &event, 1}});
        break;
    case 5:
        for (size_t i = 0; i < SINEW_COUNT(ids); i++) {
            ids[i] = id;
        }
        memory_client_send(
            client,
            (sinew_request){SINEW_REQUEST(POSES), .view = &view, .characters = ids,
                            .character_count = below(m, 4) ? 1 : below(m, SINEW_COUNT(ids))});
        break;
    case 6:
        /* Every other kind, whoever may send it. */
        memory_client_send(
            client,
            (sinew_request){
                sizeof(sinew_request),
                (sinew_request_kind)(SINEW_REQUEST_QUERY +
                                     below(m, SINEW_REQUEST_MEMBERS - SINEW_REQUEST_POSES)),
                id,
                .query = &(sinew_query){sizeof(sinew_query), .origin = {0, 0.1, 10005},
                                        .direction = {0, 0, -1}},
                .bone = "b0", .modifier = "lagging", .path = "influence",
                .subscription = &(sinew_subscription){sizeof(sinew_subscription), .view = &view,
                                                      .verdicts = true, .backlog = SIZE_MAX},
                .time = 1e6, .token = "none", .member = (sinew_member_id)below(m, 4)});
        break;
    default:
        send_step(m, client);
    }
}

static void join(match *m, memory_client *client)
{
    bool is_player = client == &m->player;
    memory_client_leave(client);
    m->grants[is_player] = sinew_grant_of_everything();
    m->grants[is_player].token.id = 1 + is_player;
    memory_client_enter_with(
        client, &m->rooms,
        (sinew_client_def){.room = "arena",
                           .role = is_player ? SINEW_ROLE_PLAYER : SINEW_ROLE_VIEWER,
                           .predicts = true},
        &m->grants[is_player]);
    expect_ok(client->end.status, &client->end);
}

/* As a connection would be, it is made to wait while it is in debt or has not read its replies. */
static void abuse(match *m, memory_client *client)
{
    if (!client->session.outbox.member || client->session.outbox.end.status != SINEW_OK ||
        below(m, 200) == 0) {
        join(m, client);
    }
    const sinew_packets *unsent = &client->session.outbox.unsent;
    for (size_t i = below(m, 12);
         i > 0 && !client->closed &&
         sinew_rate_request_debt(client->session.outbox.member, rooms_now()) == 0 &&
         unsent->costs[SINEW_PACKET_REPLY] < m->rooms.context.limits.queued_bytes;
         i--) {
        send_anything(m, client);
    }
    for (const sinew_reply *reply; below(m, 16) == 0 && (reply = memory_client_hear(client));) {
        do {
            m->granted_requests += reply->sequence != 0 && reply->error.status == SINEW_OK;
        } while ((reply = memory_client_hear(client)));
    }
}

/* ---- The match ---- */

static void *open_recording(void *m, const char *room)
{
    (void)room;
    return m;
}

static bool count_record(void *m, const uint8_t *data, size_t size)
{
    (void)data;
    ((match *)m)->recorded += size;
    return true;
}

static void close_recording(void *m, const char *cause)
{
    (void)m;
    assert_null(cause);
}

static void begin(match *m, const sinew_limits *limits)
{
    rooms_open(&m->rooms, counting_allocator(&m->allocations));
    m->rooms.context.limits = *limits;
    m->rooms.context.recorder = (sinew_recorder){open_recording, count_record, close_recording, m};
    m->people = crowd_create(5, HERO);
    for (size_t i = 0; i < SINEW_COUNT(m->avatars); i++) {
        m->avatars[i] = crowd_create((size_t)4 << (4 * i), 0);
    }
    sinew_subscription all = {sizeof all, .verdicts = true};
    memory_client_enter(&m->authority, &m->rooms,
                        (sinew_client_def){.room = "arena", .clock = SINEW_CLOCK_LIVE});
    memory_client_enter(&m->hero, &m->rooms,
                        (sinew_client_def){.room = "arena", .role = SINEW_ROLE_PLAYER});
    memory_client_enter(
        &m->watcher, &m->rooms,
        (sinew_client_def){.room = "arena", .role = SINEW_ROLE_VIEWER, .subscription = &all});
    join(m, &m->player);
    for (size_t i = 0; i < CROWD_DEFINITIONS; i++) {
        granted(memory_client_apply(&m->authority, m->people->definitions[i]));
    }
    for (sinew_character_id id = 1; id <= GIVEN; id++) {
        const memory_client *owner = id == GIVEN  ? &m->player
                                     : id == HERO ? &m->hero
                                                  : &m->authority;
        granted(spawn_with(&m->authority, "walker",
                           (sinew_spawn_options){.owner = owner->protocol.welcome.member}));
    }
    granted(send_frame(&m->authority, frame_at(GIVEN, 0)));
}

static void end(match *m)
{
    memory_client *clients[] = {&m->player, &m->viewer, &m->watcher, &m->hero, &m->authority};
    for (size_t i = 0; i < SINEW_COUNT(clients); i++) {
        memory_client_leave(clients[i]);
    }
    sinew_room_table_close(&m->rooms);
    assert_int_equal(m->allocations.held, 0);
    crowd_destroy(m->people);
    for (size_t i = 0; i < SINEW_COUNT(m->avatars); i++) {
        crowd_destroy(m->avatars[i]);
    }
}

/* Seed 0 is the game alone. */
static void play(match *m, const sinew_limits *limits, uint64_t seed)
{
    *m = (match){.random = seed};
    begin(m, limits);
    const sinew_room *room = m->rooms.first;
    double cost = sinew_world_cost(room->world);
    for (int64_t tick = 0; tick < TICKS; tick++) {
        play_tick(m, tick);
        if (seed != 0) {
            abuse(m, &m->player);
            abuse(m, &m->viewer);
        }
        rooms_wait(&m->rooms, 1.0 / 60);
        m->most_held = room->bytes > m->most_held ? room->bytes : m->most_held;
        assert_true(60 * (sinew_world_cost(room->world) - 1.5 * cost) <= limits->player_cost);
        assert_true(room->stream_bytes <= 2 * limits->player_bytes);
    }
    expect_ok(m->watcher.end.status, &m->watcher.end);
    end(m);
}

static void the_game_is_unchanged_and_the_others_keep_to_their_shares(void **state)
{
    (void)state;
    /* Small shares, so that a short match comes up against each. */
    sinew_limits limits = sinew_default_limits();
    limits.player_bytes = 1 << 20;
    limits.player_cost = 3000;
    limits.player_news_bytes = limits.player_batch_bytes = limits.queued_bytes =
        limits.message_bytes = 256 << 10;
    limits.player_pose_bytes = limits.player_record_bytes = limits.resend_bytes =
        limits.news_bytes = 128 << 10;
    const size_t seconds = TICKS / 60 + 1;

    static match alone, beside;
    play(&alone, &limits, 0);
    assert_true(alone.hits >= TICKS);
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        play(&beside, &limits, seed);
        print_message("seed %d: %zu granted; beyond the game, %zu bytes held (%zu in all), %zu of "
                      "news, %zu of poses, %zu recorded\n",
                      (int)seed, beside.granted_requests, beside.most_held - alone.most_held,
                      beside.allocations.most - alone.allocations.most,
                      beside.news_bytes - alone.news_bytes, beside.pose_bytes - alone.pose_bytes,
                      beside.recorded - alone.recorded);
        assert_int_equal(beside.seen, alone.seen);
        assert_true(beside.granted_requests > TICKS);
        assert_true(beside.most_held <= alone.most_held + limits.player_bytes);
        size_t news = limits.player_news_bytes * (16 + seconds) / 16 + limits.message_bytes;
        assert_true(beside.news_bytes <= alone.news_bytes + news);
        assert_true(beside.pose_bytes <=
                    alone.pose_bytes + limits.player_pose_bytes * seconds + news);
        assert_true(beside.recorded <= alone.recorded + limits.player_record_bytes * (2 + seconds) +
                                           limits.message_bytes);
        /* Each may have streams, unread replies, poses and news, and messages kept for resuming.
         * Buffers are up to twice their content, and the thread has its scratch. */
        size_t queues = limits.queued_bytes + 2 * limits.player_batch_bytes + limits.news_bytes +
                        limits.resend_bytes + news;
        assert_true(beside.allocations.most <=
                    alone.allocations.most + 3 * limits.player_bytes + 4 * queues +
                        2 * sinew_unpacked_limit(limits.player_batch_bytes));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_game_is_unchanged_and_the_others_keep_to_their_shares),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
