/* Characters to send to a server, and a local world that says what must come back. */
#ifndef SINEW_TESTS_SERVER_CROWD_H
#define SINEW_TESTS_SERVER_CROWD_H

#include "support/memory.h"

#include <sinew/client.h>
#include <sinew/world.h>

enum { CROWD_DEFINITIONS = 2 };

/* The profile "walker": a chain of bones "b0", "b1", ..., each 0.1 m above the last; the modifier
 * "lagging" on b1, which is also the Head; a hitbox on b0; and the variable "mood". */
typedef struct crowd {
    sinew_arena arena;
    sinew_world *world;
    sinew_command definitions[CROWD_DEFINITIONS];
    size_t bone_count, count;
    sinew_frame *frames;
    sinew_transform *bones;
    sinew_batch batch;
} crowd;

/* For a world that has the trail plugin. */
sinew_world_def crowd_world_def(void);

/* Its world has the definitions, and characters 1 to count. */
crowd *crowd_create(size_t bone_count, size_t count);
void crowd_destroy(crowd *self);

/* A step that moves every character in a way of its own. The local world has not had it. */
sinew_command crowd_move(crowd *self, int64_t tick);

/* Gives the local world the last move, and asserts that the reply has its very bits. */
void crowd_expect(crowd *self, const sinew_reply *reply);

/* Defines and spawns the same on a server. */
void crowd_send(const crowd *self, sinew_client *client);

/* Moves it there and here, and compares. */
void crowd_step(crowd *self, sinew_client *client, int64_t tick);

#endif
