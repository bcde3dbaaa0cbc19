/* The game's rules for a bot's character, as frames and events: moves, weapons, death and
 * respawn. It sends no bones. */
#ifndef ARENA_FIGHTER_H
#define ARENA_FIGHTER_H

#include "arena.h"

typedef struct fighter {
    sinew_character_id character;
    uint64_t life; /* Its tag: how often it has respawned. */
    int health;
    int64_t died_at;
    int64_t swapped_at; /* 0 while it has its rifle. */
    double last_flinch, flinch_at_swap;
    int deaths, swaps, flinches_kept;

    /* What its next frame points to. */
    sinew_assignment aim;
    sinew_event events[8];
    size_t event_count;
} fighter;

void fighter_start(fighter *self, sinew_character_id character, sinew_character_id rival);

/* Each tick: its frame, and then the pose that came of it. */
sinew_frame fighter_frame(fighter *self, int64_t tick);
void fighter_see(fighter *self, const sinew_output *pose);

/* Takes damage while it lives. True if that killed it. */
bool fighter_wound(fighter *self, const char *hitbox, int64_t tick);

#endif
