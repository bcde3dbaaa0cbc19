/* Compact poses and frames, and views of the bones that the stack changes. */
#include "fixtures/room_fixture.h"

#include <math.h>

static const sinew_view compact = {sizeof compact, .precision = 0.001f};

/* The crowd's chains are 0.1 m a bone, so each of their numbers is good to about this. */
static void expect_near(const crowd *people, const sinew_output *got, const sinew_bone *bones)
{
    const sinew_output *exact = sinew_character_output(people->world, got->character);
    assert_int_equal(got->tick, exact->tick);
    assert_true(got->time == exact->time);
    assert_true(fabs(got->root.translation.x - exact->root.translation.x) < 0.001);
    for (size_t i = 0; i < got->bone_count; i++) {
        const float *a = (const float *)&got->bones[i];
        const float *b = (const float *)&exact->bones[bones ? (size_t)bones[i] : i];
        for (size_t k = 0; k < sizeof *got->bones / sizeof *a; k++) {
            assert_true(fabsf(a[k] - b[k]) < 0.02f);
        }
    }
}

static void expect_all_near(const crowd *people, const sinew_reply *reply)
{
    assert_int_equal(granted(reply)->output_count, people->count);
    for (size_t i = 0; i < reply->output_count; i++) {
        expect_near(people, reply->outputs[i], reply->details[i]->bones);
    }
}

static const sinew_reply *step(room_fixture *p, int64_t tick, const sinew_view *view)
{
    sinew_command move = crowd_move(p->people, tick);
    assert_int_equal(sinew_world_apply(p->people->world, &move, NULL), SINEW_OK);
    return memory_client_call(
        &p->authority, (sinew_request){SINEW_REQUEST(COMMAND), .command = &move, .view = view});
}

/* Reads all that waits, and gives how many poses that was. Only the last need be the present. */
static size_t hear_poses(room_fixture *p, memory_client *watcher)
{
    size_t count = 0;
    for (const sinew_reply *news; (news = memory_client_hear(watcher));) {
        for (size_t i = 0; i < news->output_count; i++, count++) {
            const sinew_output *got = news->outputs[i];
            if (got->tick == sinew_character_output(p->people->world, got->character)->tick) {
                expect_near(p->people, got, news->details[i]->bones);
            }
        }
    }
    expect_ok(watcher->end.status, &watcher->end);
    return count;
}

static void subscribe(memory_client *watcher, const sinew_subscription *terms)
{
    granted(memory_client_call(watcher,
                               (sinew_request){SINEW_REQUEST(SUBSCRIBE), .subscription = terms}));
}

static void replies_follow_whatever_each_view_asks(void **state)
{
    room_fixture *p = *state;
    memory_client_bring(&p->authority, p->people);
    const sinew_view some = {sizeof some, .bones = (const char *[]){"b3", "Head", "b3"},
                             .bone_count = 3, .precision = 0.0001f};
    const sinew_view none = {sizeof none, .no_bones = true, .precision = 0.001f};
    const sinew_view *const views[] = {&compact, NULL, &compact, &some, &none};
    const size_t counts[] = {5, 5, 5, 2, 0};
    for (int64_t tick = 0; tick < 40; tick++) {
        size_t choice = (size_t)tick / 4 % SINEW_COUNT(views);
        const sinew_reply *reply = step(p, tick, views[choice]);
        expect_all_near(p->people, reply);
        assert_int_equal(reply->outputs[2]->bone_count, counts[choice]);
    }
}

static void a_watcher_that_joins_lags_or_returns_leaves_the_others_in_step(void **state)
{
    room_fixture *p = *state;
    memory_client_bring(&p->authority, p->people);
    for (uint32_t rate = 0, tick = 0; rate <= 20; rate += 20) {
        sinew_subscription terms = {sizeof terms, .view = &compact, .rate = rate};
        subscribe(&p->player, &terms);
        terms.backlog = 1;
        for (int round = 0; round < 60; round++) {
            granted(step(p, tick++, NULL));
            size_t heard = hear_poses(p, &p->player);
            assert_true(heard >= 3 || (rate > 0 && (tick - 1) % 3 != 0));
            if (round == 4) {
                room_fixture_invite(p, SINEW_ROLE_VIEWER, &terms);
            } else if (round == 20) {
                memory_client_drop(&p->other);
            } else if (round == 25) {
                memory_client_resume(&p->other);
            } else if (round > 4 && (round % 7 == 0 || round > 50)) {
                assert_true(hear_poses(p, &p->other) >= 3 || round == 21 ||
                            (rate > 0 && round > 50));
            }
        }
    }
}

static void all_watchers_of_one_subscription_get_one_packet(void **state)
{
    room_fixture *p = *state;
    memory_client_bring(&p->authority, p->people);
    sinew_subscription terms = {sizeof terms, .view = &compact};
    subscribe(&p->player, &terms);
    room_fixture_invite(p, SINEW_ROLE_VIEWER, &terms);
    granted(step(p, 0, NULL));
    assert_ptr_equal(sinew_packets_at(&p->player.session.outbox.unsent, 0),
                     sinew_packets_at(&p->other.session.outbox.unsent, 0));
}

static void streams_end_with_their_characters_and_subscriptions(void **state)
{
    room_fixture *p = *state;
    memory_client_bring(&p->authority, p->people);
    sinew_subscription terms = {sizeof terms, .view = &compact};
    subscribe(&p->player, &terms);
    granted(step(p, 0, &compact));
    room_fixture_invite(p, SINEW_ROLE_VIEWER, NULL);
    granted(
        memory_client_call(&p->other, (sinew_request){SINEW_REQUEST(POSES), .view = &compact,
                                                      .characters = (sinew_character_id[]){1, 2},
                                                      .character_count = 2}));
    granted(
        memory_client_apply(&p->authority, (sinew_command){SINEW_COMMAND_DESPAWN, .despawn = 2}));
    expect_news(&p->other, SINEW_NEWS_DESPAWN);
    hear_poses(p, &p->player);
    assert_int_equal(p->authority.protocol.pose_streams.replies.count, 2);
    assert_int_equal(p->other.protocol.pose_streams.replies.count, 1);
    assert_int_equal(p->player.protocol.pose_streams.watched.count, 2);

    terms.characters = &(sinew_character_id){3};
    terms.character_count = 1;
    subscribe(&p->player, &terms);
    assert_int_equal(hear_poses(p, &p->player), 1);
    assert_int_equal(p->player.protocol.pose_streams.watched.count, 1);
}

static void without_memory_for_a_stream_poses_come_exact(void **state)
{
    room_fixture *p = *state;
    memory_client_bring(&p->authority, p->people);
    p->rooms.first->stream_bytes += p->rooms.context.limits.room_bytes;
    sinew_command move = crowd_move(p->people, 0);
    crowd_expect(
        p->people,
        memory_client_call(&p->authority, (sinew_request){SINEW_REQUEST(COMMAND), .command = &move,
                                                          .view = &compact}));
}

static void an_owner_can_have_just_the_bones_that_the_stack_changes(void **state)
{
    room_fixture *p = *state;
    memory_client_bring(&p->authority, p->people);
    sinew_view view = {sizeof view, .changed_only = true};
    for (int64_t tick = 0; tick < 6; tick++) {
        view.precision = tick < 3 ? 0 : 0.001f;
        const sinew_reply *reply = step(p, tick, &view);
        expect_all_near(p->people, reply);
        assert_int_equal(reply->outputs[0]->bone_count, 1);
        assert_int_equal(reply->details[0]->bones[0], 1);
    }
    sinew_subscription terms = {sizeof terms, .view = &view};
    expect_refusal(memory_client_call(&p->player, (sinew_request){SINEW_REQUEST(SUBSCRIBE),
                                                                  .subscription = &terms}),
                   SINEW_INVALID, "view.changed_only", "is for replies");
    view.space = SINEW_SPACE_SKELETON;
    expect_refusal(step(p, 6, &view), SINEW_INVALID, "view.space", "must be local");
    expect_refusal(step(p, 7, &(sinew_view){sizeof view, .precision = NAN}), SINEW_INVALID,
                   "view.precision", "0.000001 to 1");
}

static void a_damaged_pose_is_refused_and_resuming_mends_the_stream(void **state)
{
    room_fixture *p = *state;
    memory_client_bring(&p->authority, p->people);
    subscribe(&p->player, &(sinew_subscription){sizeof(sinew_subscription), .view = &compact});
    for (int64_t tick = 0; tick < 12; tick++) {
        granted(step(p, tick, NULL));
        if (tick == 4) {
            const sinew_bytes *bytes =
                &sinew_packets_at(&p->player.session.outbox.unsent, 0)->bytes;
            bytes->data[bytes->end - 6] ^= 0x10;
        } else if (tick == 8) {
            sinew_packet_release(sinew_packets_pop(&p->player.session.outbox.unsent));
            granted(step(p, ++tick, NULL));
        }
        if (tick == 4 || tick == 9) {
            assert_null(memory_client_hear(&p->player));
            assert_true(sinew_protocol_may_recover(&p->player.protocol));
            p->player.end.status = SINEW_OK;
            memory_client_drop(&p->player);
            memory_client_resume(&p->player);
        }
        assert_int_equal(hear_poses(p, &p->player), 3);
    }
}

/* ---- Frames ---- */

typedef struct sender {
    room_fixture *room_fixture;
    sinew_compact_encoder *encoder;
    uint8_t bytes[1024];
    sinew_compact_bytes packed;
} sender;

static void pack(sender *self, int64_t tick, sinew_compact_receipt receipt)
{
    crowd_move(self->room_fixture->people, tick);
    assert_int_equal(
        sinew_compact_encoder_push_frame(self->encoder, self->room_fixture->people->frames, NULL),
        SINEW_OK);
    self->packed.data = self->bytes;
    assert_int_equal(sinew_compact_encoder_write(self->encoder, receipt, self->bytes,
                                                 sizeof self->bytes, &self->packed.size, NULL),
                     SINEW_OK);
}

static const sinew_reply *send_packed(sender *self)
{
    sinew_batch batch = {sizeof batch, self->room_fixture->people->frames, 1};
    sinew_command command = {SINEW_COMMAND_STEP, .step = &batch};
    return memory_client_call(
        &self->room_fixture->authority,
        (sinew_request){SINEW_REQUEST(COMMAND), .command = &command, .compact = &self->packed});
}

static void expect_stepped(sender *self)
{
    crowd *people = self->room_fixture->people;
    assert_int_equal(sinew_world_step(people->world, people->frames, 1, NULL), SINEW_OK);
    expect_near(people, granted(send_packed(self))->outputs[0], NULL);
}

static void frames_can_go_compact_and_a_whole_one_mends_their_stream(void **state)
{
    sender self = {*state};
    memory_client_bring(&self.room_fixture->authority, self.room_fixture->people);
    sinew_compact_table *table;
    sinew_compact_table_def rig = {sizeof rig,
                                   sinew_character_rig(self.room_fixture->people->world, 1)};
    assert_int_equal(sinew_compact_table_create(&rig, &table, NULL), SINEW_OK);
    sinew_compact_encoder_def def = {sizeof def, table, .takes_frames = true};
    assert_int_equal(sinew_compact_encoder_create(&def, &self.encoder, NULL), SINEW_OK);
    for (int64_t tick = 0; tick < 5; tick++) {
        pack(&self, tick, SINEW_COMPACT_IN_STEP);
        expect_stepped(&self);
    }

    uint64_t before = sinew_world_hash(self.room_fixture->rooms.first->world);
    pack(&self, 5, SINEW_COMPACT_IN_STEP);
    self.bytes[self.packed.size / 2] ^= 4;
    expect_refusal(send_packed(&self), SINEW_INVALID, "frames.0.compact", "damaged");
    pack(&self, 6, SINEW_COMPACT_IN_STEP);
    expect_refusal(send_packed(&self), SINEW_NOT_FOUND, "frames.0.compact", "delta");
    assert_int_equal(sinew_world_hash(self.room_fixture->rooms.first->world), before);
    for (int64_t tick = 7; tick < 11; tick++) {
        pack(&self, tick, tick == 7 ? SINEW_COMPACT_WHOLE : SINEW_COMPACT_IN_STEP);
        expect_stepped(&self);
    }
    sinew_compact_encoder_destroy(self.encoder);
    sinew_compact_table_destroy(table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ROOM_TEST(replies_follow_whatever_each_view_asks),
        ROOM_TEST(a_watcher_that_joins_lags_or_returns_leaves_the_others_in_step),
        ROOM_TEST(all_watchers_of_one_subscription_get_one_packet),
        ROOM_TEST(streams_end_with_their_characters_and_subscriptions),
        ROOM_TEST(without_memory_for_a_stream_poses_come_exact),
        ROOM_TEST(an_owner_can_have_just_the_bones_that_the_stack_changes),
        ROOM_TEST(a_damaged_pose_is_refused_and_resuming_mends_the_stream),
        ROOM_TEST(frames_can_go_compact_and_a_whole_one_mends_their_stream),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
