/* A client that predicts. It runs the core on its own character, so that this answers at once, and
 * streams the same frames to sinewd. It keeps two worlds:
 *
 *   confirmed  takes what sinewd took, in sinewd's order: each frame as it is answered, and each
 *              command that someone else wrote, such as a hit.
 *   predicted  is that and the frames that have no answer yet. It is the one to draw. */
#include "arena.h"

#include <sinew/snapshot.h>

#include <stdio.h>
#include <stdlib.h>

enum { MOST_UNANSWERED = 64 };
enum { ROUND_TRIP_TICKS = 4 }; /* Loopback has none, so frames are sent this late. */
enum { MISSED_COMMAND = 10 };  /* A bug on purpose, for the hash to find. */

enum { RELOAD_TICKS = 3 * TICK_RATE };

static const sinew_event reload = {SINEW_EVENT(PLAY_MOTION), .play_motion = {"hands", "reload"}};

typedef struct input {
    sinew_frame frame;
    uint64_t hash; /* Of the predicted character after it. */
} input;

struct player {
    sinew_client *sinewd;
    sinew_world *confirmed, *predicted;
    input inputs[MOST_UNANSWERED];
    int64_t predicted_tick, sent_tick, answered_tick;
    bool awaits_snapshot;

    int commands, rollbacks, replayed, agreed, snapshots;
};

static sinew_world *make_world(void)
{
    sinew_world *world;
    check(sinew_world_create(&(sinew_world_def){sizeof(sinew_world_def), TICK_RATE}, &world,
                             &failure));
    return world;
}

player *player_open(const char *url, const char *room)
{
    player *self = allocate(sizeof *self);
    sinew_client_def def = {sizeof def, url, room, .role = SINEW_ROLE_PLAYER, .predicts = true};
    check(sinew_client_connect(&def, &self->sinewd, &failure));

    self->confirmed = make_world();
    self->predicted = make_world();
    sinew_command definitions[DEFINITIONS];
    get_definitions(definitions);
    for (int i = 0; i < DEFINITIONS; i++) {
        check(sinew_world_apply(self->confirmed, &definitions[i], &failure));
    }
    return self;
}

sinew_member_id player_member(const player *self)
{
    return sinew_client_welcome(self->sinewd)->member;
}

static input *input_at(player *self, int64_t tick)
{
    return &self->inputs[tick % MOST_UNANSWERED];
}

static int64_t confirmed_tick(const player *self)
{
    return sinew_character_output(self->confirmed, PLAYER)->tick;
}

/* ---- Predicting ---- */

static void predict(player *self, int64_t tick)
{
    input *next = input_at(self, tick);
    check(sinew_world_step(self->predicted, &next->frame, 1, &failure));
    next->hash = sinew_character_hash(self->predicted, PLAYER);
}

static void roll_back(player *self)
{
    check(sinew_world_copy(self->predicted, self->confirmed, &failure));
    input_at(self, confirmed_tick(self))->hash = sinew_character_hash(self->predicted, PLAYER);
    for (int64_t tick = confirmed_tick(self) + 1; tick <= self->predicted_tick; tick++) {
        predict(self, tick);
        self->replayed++;
    }
    self->rollbacks++;
}

static void send_frame(player *self, int64_t tick)
{
    sinew_batch batch = {sizeof batch, &input_at(self, tick)->frame, 1};
    sinew_command step = {SINEW_COMMAND_STEP, .step = &batch};
    sinew_view only_hash = {sizeof only_hash, .no_bones = true, .hash = true};
    sinew_request request = {SINEW_REQUEST(COMMAND), .command = &step, .view = &only_hash};
    check(sinew_client_send(self->sinewd, &request, NULL, &failure));
}

/* ---- Hearing from sinewd ---- */

/* The snapshot will hold all that sinewd reports before it, so that can be skipped. */
static void ask_for_snapshot(player *self)
{
    sinew_request request = {SINEW_REQUEST(SNAPSHOT), .character = PLAYER};
    check(sinew_client_send(self->sinewd, &request, NULL, &failure));
    self->awaits_snapshot = true;
    catch_up(self->sinewd);
}

static void take_snapshot(player *self, const sinew_reply *reply)
{
    check(sinew_character_restore(self->confirmed, PLAYER, reply->snapshot, reply->snapshot_size,
                                  &failure));
    self->awaits_snapshot = false;
    self->snapshots++;
    roll_back(self);
}

static void take_command(player *self, const sinew_reply *news, int64_t tick)
{
    if (++self->commands == MISSED_COMMAND) {
        return;
    }
    check(sinew_world_apply(self->confirmed, news->command, &failure));
    roll_back(self);
    if (self->commands == 1) {
        narrate(tick, "Player hears of a hit on tick %lld, and rolls back from tick %lld for it",
                (long long)news->tick, (long long)self->predicted_tick);
    }
}

static void take_answer(player *self, const sinew_reply *reply, int64_t tick)
{
    const input *answered = input_at(self, ++self->answered_tick);
    if (self->awaits_snapshot) {
        return;
    }
    /* If sinewd corrected the frame, it has already reported the one that it ran. */
    if (confirmed_tick(self) < self->answered_tick) {
        check(sinew_world_step(self->confirmed, &answered->frame, 1, &failure));
    }
    if (reply->hashes[0] == answered->hash) {
        self->agreed++;
    } else {
        narrate(tick, "Player skipped a hit, sees that its hash is wrong, and asks for a snapshot");
        ask_for_snapshot(self);
    }
}

void player_tick(player *self, int64_t tick)
{
    bool has_character = self->snapshots > 0;
    if (!has_character && !self->awaits_snapshot) {
        ask_for_snapshot(self);
    }
    while (has_character && self->predicted_tick < tick &&
           self->predicted_tick - self->answered_tick < MOST_UNANSWERED - 1) {
        input *next = input_at(self, ++self->predicted_tick);
        next->frame = run_round((sinew_point){0}, PLAYER, self->predicted_tick);
        next->frame.events = &reload;
        next->frame.event_count = self->predicted_tick % RELOAD_TICKS == 0;
        predict(self, self->predicted_tick);
    }
    while (self->sent_tick < self->predicted_tick - ROUND_TRIP_TICKS) {
        send_frame(self, ++self->sent_tick);
    }

    catch_up(self->sinewd);
    for (const sinew_reply *message; (message = next_message(self->sinewd));) {
        if (message->kind == SINEW_REQUEST_SNAPSHOT) {
            take_snapshot(self, message);
        } else if (message->kind == SINEW_REQUEST_COMMAND) {
            take_answer(self, message, tick);
        } else if (message->news == SINEW_NEWS_COMMAND && !self->awaits_snapshot) {
            take_command(self, message, tick);
        }
    }
    /* A game would now draw sinew_character_output(self->predicted, PLAYER). */
}

void player_close(player *self)
{
    printf("Player     rolled back %d times, replaying %d frames, and took %d snapshots;\n"
           "           its hash was the server's for %d of %lld frames\n",
           self->rollbacks, self->replayed, self->snapshots, self->agreed,
           (long long)self->answered_tick);
    sinew_world_destroy(self->predicted);
    sinew_world_destroy(self->confirmed);
    sinew_client_close(self->sinewd);
    free(self);
}
