/* A viewer that joins sinewd's room late. It needs none of the game's content: it is told of each
 * character and its rig, gets a third of the poses, compact and within a budget, and lets the
 * buffers fill in the rest. */
#include "arena.h"

#include <sinew/buffer.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { POSE_RATE = 20, BYTES_A_SECOND = 16000 };

typedef struct figure {
    sinew_character_id character; /* 0 for a free place. */
    sinew_buffer *buffer;

    /* As it was last drawn. */
    bool visible;
    sinew_point place;
    int64_t jump_tick;
} figure;

struct spectator {
    sinew_client *sinewd;
    figure figures[CHARACTERS];

    int poses, frames, hits, teleports;
    double longest_step;
};

spectator *spectator_open(const char *url, const char *room)
{
    spectator *self = allocate(sizeof *self);
    /* In a crowd, those near the player would come first. */
    sinew_budget budget = {sizeof budget, BYTES_A_SECOND, .follows = PLAYER};
    sinew_subscription everyone = {sizeof everyone, .rate = POSE_RATE, .budget = &budget};
    sinew_client_def def = {sizeof def, url, room, .role = SINEW_ROLE_VIEWER,
                            .subscription = &everyone};
    check(sinew_client_connect(&def, &self->sinewd, &failure));
    return self;
}

static figure *find(spectator *self, sinew_character_id character)
{
    for (int i = 0; i < CHARACTERS; i++) {
        if (self->figures[i].character == character) {
            return &self->figures[i];
        }
    }
    return NULL;
}

static void meet(spectator *self, const sinew_reply *news, int64_t tick)
{
    const sinew_newcomer *newcomer = news->newcomer;
    figure *free_place = find(self, 0);
    if (free_place) {
        free_place->character = news->character;
        sinew_buffer_def def = {sizeof def, .bone_count = newcomer->rig->bone_count};
        check(sinew_buffer_create(&def, &free_place->buffer, &failure));
        narrate(tick, "The spectator meets %.*s, who has a %s", (int)newcomer->metadata_size,
                (const char *)newcomer->metadata, newcomer->profile->name);
    }
}

static void take_news(spectator *self, const sinew_reply *news, int64_t tick)
{
    if (news->news == SINEW_NEWS_SPAWN) {
        meet(self, news, tick);
    }
    /* The cue for blood and a sound. Unlike a pose, it is never dropped. */
    self->hits += news->news == SINEW_NEWS_EVENT && news->event->kind == SINEW_EVENT_HIT;

    for (size_t i = 0; i < news->output_count; i++) {
        const figure *known = find(self, news->outputs[i]->character);
        if (known) {
            check(sinew_buffer_push(known->buffer, news->outputs[i], seconds_at(tick), &failure));
            self->poses++;
        }
    }
}

/* In place of a picture, measures how smooth it would be. */
static void draw(spectator *self, figure *shown, const sinew_output *pose)
{
    sinew_point place = pose->root.translation;
    if (shown->visible && pose->jump_tick != shown->jump_tick) {
        self->teleports++;
    } else if (shown->visible) {
        double step = hypot(place.x - shown->place.x, place.z - shown->place.z);
        self->longest_step = fmax(self->longest_step, step);
    }
    shown->place = place;
    shown->jump_tick = pose->jump_tick;
}

void spectator_tick(spectator *self, int64_t tick)
{
    catch_up(self->sinewd);
    for (const sinew_reply *news; (news = next_message(self->sinewd));) {
        take_news(self, news, tick);
    }
    for (int i = 0; i < CHARACTERS && self->figures[i].buffer; i++) {
        const sinew_output *pose = sinew_buffer_draw(self->figures[i].buffer, seconds_at(tick));
        if (pose) {
            draw(self, &self->figures[i], pose);
        }
        self->figures[i].visible = pose != NULL;
    }
    self->frames++;
}

void spectator_close(spectator *self)
{
    printf("Spectator  drew %d frames from %d poses, and saw %d hits and %d teleports;\n"
           "           otherwise nobody moved more than %.0f mm in a frame\n",
           self->frames, self->poses, self->hits, self->teleports, 1000 * self->longest_step);
    for (int i = 0; i < CHARACTERS; i++) {
        sinew_buffer_destroy(self->figures[i].buffer);
    }
    sinew_client_close(self->sinewd);
    free(self);
}
