/* The arena's parts; docs/arena.md walks through them. The game server, the bots, the player and
 * the spectator share a process so that one command runs them, but talk only through sockets. */
#ifndef ARENA_H
#define ARENA_H

#include "mannequin.h"

#include <sinew/client.h>
#include <sinew/compact.h>

enum { TICK_RATE = 60 };

/* The characters' ids. Bots play the first two. */
enum { RED = 1, BLUE = 2, PLAYER = 3 };
enum { BOTS = 2, CHARACTERS = 3 };

/* ---- common.c ---- */

/* For every call's last argument. check() prints it and ends the program if the call failed. */
extern sinew_error failure;
void check(sinew_status status);

/* Zeroed. It too ends the program if it fails. */
void *allocate(size_t size);

/* The next reply or news that has come, or NULL. It never waits. */
const sinew_reply *next_message(sinew_client *client);

/* Waits for all that sinewd has to say so far, which next_message() then gives. Only a simulated
 * clock needs this, as it would outrun the socket. */
void catch_up(sinew_client *client);

double seconds_at(int64_t tick);

/* From -1 to 1. */
double random_spread(uint64_t *state);

/* Prints a line of the account. */
void narrate(int64_t tick, const char *format, ...) SINEW_PRINTF(2, 3);

/* ---- content.c: what the game ships to every machine ---- */

/* Every character starts on layer 1. */
enum { LAYER_LIVING = 1, LAYER_CORPSE = 2, LAYER_LEVEL = 4 };

/* The middle of each fighter's lap, in its even and its odd lives. The player's is the origin. */
extern const sinew_point spawn_points[BOTS][2];

/* They put the rig, the clips, the profiles "rifle" and "pistol", and the level. */
enum { PIECES = 8, DEFINITIONS = SINEW_MANNEQUIN_CLIPS + 3 + PIECES };
void get_definitions(sinew_command commands[DEFINITIONS]);

/* For the compact poses of that rig. */
sinew_compact_table *make_table(void);

const char *name_of(sinew_character_id character);

/* A run round a lap and over its course, facing the way that it goes. The frame holds a root and no
 * bones. */
sinew_frame run_round(sinew_point centre, sinew_character_id character, int64_t tick);

/* ---- link.c: UDP on loopback, made worse ---- */

enum { LINK_MAX_PACKET = 1400 };
enum { LINK_LATENCY_MS = 40, LINK_JITTER_MS = 15, LINK_LOSS_PERCENT = 10 };

typedef struct link_end link_end;

void link_open(link_end **one, link_end **other, uint64_t seed);
void link_close(link_end *end);
void link_send(link_end *end, const void *packet, size_t size, double now);
/* The size of the next packet that has come, or 0. */
size_t link_receive(link_end *end, uint8_t packet[LINK_MAX_PACKET], double now);

/* ---- packet.c: what the game server and the bots say ---- */

typedef struct shot {
    double time; /* The room's time in the picture that was aimed at. */
    sinew_point aim;
} shot;

/* Poses that each end keeps to make deltas from: half a second's, to outlast a round trip. */
enum { POSE_HISTORY = 16 };

/* A pack returns the size. An unpack is false for bytes that are no such packet. */
size_t pack_pose(sinew_character_id character, const sinew_compact_encoder *encoder,
                 sinew_compact_receipt receipt, uint8_t packet[LINK_MAX_PACKET]);
bool unpack_pose(const uint8_t *packet, size_t size,
                 sinew_compact_decoder *const decoders[CHARACTERS], sinew_output *pose,
                 sinew_transform bones[SINEW_MANNEQUIN_BONES]);
size_t pack_receipts(sinew_compact_decoder *const decoders[CHARACTERS],
                     uint8_t packet[LINK_MAX_PACKET]);
bool unpack_receipts(const uint8_t *packet, size_t size,
                     sinew_compact_receipt receipts[CHARACTERS]);
size_t pack_shot(const shot *fired, uint8_t packet[LINK_MAX_PACKET]);
bool unpack_shot(const uint8_t *packet, size_t size, shot *fired);

/* ---- The parties. Each prints its summary as it closes, and closes the links it was given. ----
 */

typedef struct game game;
game *game_open(const char *url, const char *room, link_end *const links[BOTS]);
void game_admit_player(game *self, sinew_member_id member);
void game_tick(game *self, int64_t tick);
void game_close(game *self);

typedef struct bot bot;
bot *bot_open(sinew_character_id character, link_end *link, uint64_t seed);
void bot_tick(bot *self, int64_t tick);
void bot_close(bot *self);

typedef struct player player;
player *player_open(const char *url, const char *room);
sinew_member_id player_member(const player *self);
void player_tick(player *self, int64_t tick);
void player_close(player *self);

typedef struct spectator spectator;
spectator *spectator_open(const char *url, const char *room);
void spectator_tick(spectator *self, int64_t tick);
void spectator_close(spectator *self);

#endif
