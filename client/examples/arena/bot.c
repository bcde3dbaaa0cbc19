/* A thin client. It knows nothing of sinewd: poses come from the game server, late, out of order or
 * not at all, and it shoots at what its buffers show. */
#include "arena.h"

#include <sinew/buffer.h>
#include <sinew/math.h>

#include <stdio.h>
#include <stdlib.h>

enum { TICKS_PER_SHOT = 7, SHOTS_PER_SHOT_AT_PLAYER = 5 };
#define AIM_ERROR 0.1 /* Metres, along each axis. */

struct bot {
    sinew_character_id character;
    link_end *link;
    uint64_t random;
    sinew_rig *rig;
    sinew_playhead *playhead;
    sinew_compact_decoder *decoders[CHARACTERS];
    sinew_buffer *buffers[CHARACTERS];

    int poses, frames, held_frames, shots;
};

bot *bot_open(sinew_character_id character, link_end *link, uint64_t seed)
{
    bot *self = allocate(sizeof *self);
    *self = (bot){character, link, seed};
    check(sinew_rig_create(&sinew_mannequin_rig, &self->rig, &failure));
    check(sinew_playhead_create(NULL, &self->playhead, &failure));
    sinew_buffer_def def = {sizeof def, self->playhead, SINEW_MANNEQUIN_BONES};
    sinew_compact_table *table = make_table();
    sinew_compact_decoder_def stream = {sizeof stream, table, POSE_HISTORY};
    for (int i = 0; i < CHARACTERS; i++) {
        check(sinew_compact_decoder_create(&stream, &self->decoders[i], &failure));
        check(sinew_buffer_create(&def, &self->buffers[i], &failure));
    }
    sinew_compact_table_destroy(table);
    return self;
}

static void take_poses(bot *self, double now)
{
    uint8_t packet[LINK_MAX_PACKET];
    for (size_t size; (size = link_receive(self->link, packet, now));) {
        sinew_output pose;
        sinew_transform bones[SINEW_MANNEQUIN_BONES];
        if (unpack_pose(packet, size, self->decoders, &pose, bones)) {
            check(sinew_buffer_push(self->buffers[pose.character - 1], &pose, now, &failure));
            self->poses++;
        }
    }
    link_send(self->link, packet, pack_receipts(self->decoders, packet), now);
}

/* Where a renderer would have put the middle of the head or the chest. */
static sinew_point middle_of(const sinew_rig *rig, const sinew_output *pose, sinew_bone bone)
{
    sinew_affine skeleton[SINEW_MANNEQUIN_BONES];
    sinew_rig_to_skeleton(rig, pose->bones, skeleton);
    sinew_affine middle = skeleton[bone];
    middle.origin = sinew_affine_point(&middle, (sinew_vec3){0, 0.07f, 0});
    return sinew_place(&pose->root, &middle).translation;
}

static void shoot(bot *self, const sinew_output *target, double now)
{
    sinew_bone bone = self->shots++ % 2 ? SINEW_MANNEQUIN_HEAD : SINEW_MANNEQUIN_CHEST;
    /* The target's time is the playhead's, unless its pose is being held. */
    shot fired = {target->time, middle_of(self->rig, target, bone)};
    fired.aim.x += AIM_ERROR * random_spread(&self->random);
    fired.aim.y += AIM_ERROR * random_spread(&self->random);
    fired.aim.z += AIM_ERROR * random_spread(&self->random);
    uint8_t packet[LINK_MAX_PACKET];
    link_send(self->link, packet, pack_shot(&fired, packet), now);
}

void bot_tick(bot *self, int64_t tick)
{
    double now = seconds_at(tick); /* Any steady clock would do. */
    take_poses(self, now);

    double time = sinew_playhead_advance(self->playhead, now);
    const sinew_output *drawn[CHARACTERS];
    bool held = false;
    for (int i = 0; i < CHARACTERS; i++) {
        drawn[i] = sinew_buffer_sample(self->buffers[i], time);
        held |= drawn[i] && drawn[i]->time != time;
    }
    self->frames++;
    self->held_frames += held;

    sinew_character_id rival = self->character == RED ? BLUE : RED;
    sinew_character_id target = self->shots % SHOTS_PER_SHOT_AT_PLAYER == 0 ? PLAYER : rival;
    if (tick % TICKS_PER_SHOT == self->character && drawn[target - 1]) {
        shoot(self, drawn[target - 1], now);
    }
}

void bot_close(bot *self)
{
    printf("%-10s drew %d frames from %d poses, with a delay of %.0f ms; %d held a pose\n",
           name_of(self->character), self->frames, self->poses,
           1000 * sinew_playhead_delay(self->playhead), self->held_frames);
    for (int i = 0; i < CHARACTERS; i++) {
        sinew_compact_decoder_destroy(self->decoders[i]);
        sinew_buffer_destroy(self->buffers[i]);
    }
    sinew_playhead_destroy(self->playhead);
    sinew_rig_destroy(self->rig);
    link_close(self->link);
    free(self);
}
