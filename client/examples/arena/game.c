/* The authoritative game server. Each tick it sends sinewd one batch, with a frame for each fighter
 * and the shots that have come in, and gets back the final poses and what each shot hit. */
#include "fighter.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { POSE_RATE = 30, MOST_SHOTS = 16, HIT_DEGREES = 16 };
#define MAX_REWIND 0.6 /* Seconds. It is the game that decides how much lag to forgive. */
#define MUZZLE_HEIGHT 1.5
#define RANGE 30.0

struct game {
    sinew_client *sinewd;
    link_end *links[BOTS];
    fighter fighters[BOTS];
    sinew_compact_encoder *encoders[CHARACTERS]; /* Each serves every bot. */
    sinew_compact_receipt receipts[BOTS][CHARACTERS];

    size_t pose_packets, pose_bytes;
    int shots, hits, head_hits, stopped, through_corpses, at_past_lives;
    double rewind_seconds;
};

static void spawn(game *self, sinew_character_id character, sinew_member_id owner)
{
    sinew_spawn_def def = {sizeof def, character, "rifle"};
    sinew_command command = {SINEW_COMMAND_SPAWN, .spawn = &def};
    const char *name = name_of(character);
    sinew_spawn_options options = {sizeof options, owner, name, strlen(name)};
    sinew_request request = {SINEW_REQUEST(COMMAND), .command = &command, .spawn = &options};
    check(sinew_client_call(self->sinewd, &request, NULL, &failure));
}

game *game_open(const char *url, const char *room, link_end *const links[BOTS])
{
    game *self = allocate(sizeof *self);
    /* The player streams its own character to sinewd, so the game watches that one. */
    const sinew_character_id watched = PLAYER;
    sinew_subscription subscription = {sizeof subscription, &watched, 1, .rate = POSE_RATE};
    sinew_client_def def = {
        .size = sizeof def,
        .url = url,
        .room = room,
        .tick_rate = TICK_RATE,
        .role = SINEW_ROLE_AUTHORITY,
        .subscription = &subscription,
    };
    check(sinew_client_connect(&def, &self->sinewd, &failure));

    sinew_command definitions[DEFINITIONS];
    get_definitions(definitions);
    for (int i = 0; i < DEFINITIONS; i++) {
        check(sinew_client_apply(self->sinewd, &definitions[i], NULL, &failure));
    }
    for (sinew_character_id character = RED; character <= BLUE; character++) {
        self->links[character - 1] = links[character - 1];
        fighter_start(&self->fighters[character - 1], character, character == RED ? BLUE : RED);
        spawn(self, character, 0);
    }

    sinew_compact_table *table = make_table();
    sinew_compact_encoder_def stream = {sizeof stream, table, .precision = 0.001f,
                                        .tick_rate = TICK_RATE, .history = POSE_HISTORY};
    for (int i = 0; i < CHARACTERS; i++) {
        check(sinew_compact_encoder_create(&stream, &self->encoders[i], &failure));
    }
    sinew_compact_table_destroy(table);
    return self;
}

void game_admit_player(game *self, sinew_member_id member)
{
    spawn(self, PLAYER, member);
}

/* ---- Shots ---- */

/* Each shot is two queries: the bullet, and one for the summary that looks for corpses. */
typedef struct volley {
    sinew_query queries[2 * MOST_SHOTS];
    size_t count;
} volley;

/* A bot says only where it aimed, and when.  */
static void add_shot(volley *shots, const fighter *shooter, const sinew_frame *frame, shot fired)
{
    sinew_point muzzle = frame->root.translation;
    muzzle.y += MUZZLE_HEIGHT;
    sinew_point way = {fired.aim.x - muzzle.x, fired.aim.y - muzzle.y, fired.aim.z - muzzle.z};
    double distance = sqrt(way.x * way.x + way.y * way.y + way.z * way.z);
    if (shooter->health <= 0 || distance < 0.1 || distance > RANGE) {
        return;
    }
    double now = seconds_at(frame->tick);
    sinew_query bullet = {
        .size = sizeof bullet,
        .origin = muzzle,
        .direction = {(float)way.x, (float)way.y, (float)way.z},
        .has_range = true,
        .range = RANGE,
        .has_time = true,
        .time = fmin(fmax(fired.time, now - MAX_REWIND), now),
        .mask = LAYER_LIVING | LAYER_LEVEL,
        .ignore = &shooter->character,
        .ignore_count = 1,
        .strength = HIT_DEGREES,
    };
    sinew_query probe = bullet;
    probe.mask = LAYER_CORPSE | LAYER_LEVEL;
    probe.strength = 0;
    shots->queries[shots->count++] = bullet;
    shots->queries[shots->count++] = probe;
}

static void take_packets(game *self, const sinew_frame frames[BOTS], volley *shots)
{
    for (int i = 0; i < BOTS; i++) {
        for (int taken = 0; taken < MOST_SHOTS / BOTS; taken++) {
            uint8_t packet[LINK_MAX_PACKET];
            size_t size = link_receive(self->links[i], packet, seconds_at(frames[i].tick));
            if (size == 0) {
                break;
            }
            shot fired;
            if (unpack_shot(packet, size, &fired)) {
                add_shot(shots, &self->fighters[i], &frames[i], fired);
            } else {
                unpack_receipts(packet, size, self->receipts[i]);
            }
        }
    }
}

/* sinewd has already made the bone flinch. Damage is the game's business. */
static void judge(game *self, const sinew_query *bullet, const sinew_contact *hit, int64_t tick)
{
    if (hit->character == 0) {
        self->stopped++; /* By a piece of the level. */
        return;
    }
    self->hits++;
    self->head_hits += strcmp(hit->hitbox, "head") == 0;
    if (hit->character == PLAYER) {
        return; /* It wears armour. */
    }
    fighter *victim = &self->fighters[hit->character - 1];
    const char *shooter = name_of(*bullet->ignore);
    if (hit->tag != victim->life) {
        self->at_past_lives++;
        narrate(tick, "%s hits %s's last life, which does this one no harm", shooter,
                name_of(hit->character));
    } else if (victim->health > 0 && fighter_wound(victim, hit->hitbox, tick)) {
        narrate(tick, "%s kills %s with a shot to the bone %s, where that was %.0f ms ago", shooter,
                name_of(hit->character), hit->bone, 1000 * (seconds_at(tick) - bullet->time));
    }
}

/* ---- A tick ---- */

static void broadcast(game *self, const sinew_output *pose, int64_t tick)
{
    sinew_character_id character = pose->character;
    sinew_compact_encoder *encoder = self->encoders[character - 1];
    check(sinew_compact_encoder_push_pose(encoder, pose, &failure));
    for (int i = 0; i < BOTS; i++) {
        uint8_t packet[LINK_MAX_PACKET];
        size_t size = pack_pose(character, encoder, self->receipts[i][character - 1], packet);
        link_send(self->links[i], packet, size, seconds_at(tick));
        self->pose_packets++;
        self->pose_bytes += size;
    }
}

void game_tick(game *self, int64_t tick)
{
    sinew_frame frames[BOTS];
    for (int i = 0; i < BOTS; i++) {
        frames[i] = fighter_frame(&self->fighters[i], tick);
    }
    volley shots = {0};
    take_packets(self, frames, &shots);

    /* sinewd is on this machine, so the game can afford to wait for it. */
    sinew_batch batch = {sizeof batch, frames, BOTS, shots.queries, shots.count};
    const sinew_reply *reply;
    check(sinew_client_apply(self->sinewd, &(sinew_command){SINEW_COMMAND_STEP, .step = &batch},
                             &reply, &failure));

    for (int i = 0; i < BOTS; i++) {
        fighter_see(&self->fighters[i], reply->outputs[i]);
        if (tick % (TICK_RATE / POSE_RATE) == 0) {
            broadcast(self, reply->outputs[i], tick);
        }
    }
    for (size_t i = 0; i < shots.count; i += 2) {
        self->shots++;
        self->rewind_seconds += seconds_at(tick) - shots.queries[i].time;
        const sinew_verdict *probed = &reply->verdicts[i + 1];
        self->through_corpses += probed->contact_count > 0 && probed->contacts[0].character != 0;
        if (reply->verdicts[i].contact_count > 0) {
            judge(self, &shots.queries[i], &reply->verdicts[i].contacts[0], tick);
        }
    }
    for (const sinew_reply *news; (news = next_message(self->sinewd));) {
        for (size_t i = 0; i < news->output_count; i++) {
            broadcast(self, news->outputs[i], tick);
        }
    }
}

void game_close(game *self)
{
    const fighter *red = &self->fighters[0], *blue = &self->fighters[1];
    printf("Shots      %d judged, %.0f ms back on average; %d hit, %d of them a head;\n"
           "           the level stopped %d\n",
           self->shots, 1000 * self->rewind_seconds / fmax(self->shots, 1), self->hits,
           self->head_hits, self->stopped);
    printf("Deaths     %d; %d shots went through a corpse, and %d hit a past life\n",
           red->deaths + blue->deaths, self->through_corpses, self->at_past_lives);
    printf("Swaps      %d; the flinch went on through %d\n", red->swaps + blue->swaps,
           red->flinches_kept + blue->flinches_kept);
    printf("Poses      %zu sent, of %.0f bytes on average\n", self->pose_packets,
           (double)self->pose_bytes / fmax((double)self->pose_packets, 1));
    for (int i = 0; i < CHARACTERS; i++) {
        sinew_compact_encoder_destroy(self->encoders[i]);
    }
    for (int i = 0; i < BOTS; i++) {
        link_close(self->links[i]);
    }
    sinew_client_close(self->sinewd);
    free(self);
}
