/* The game's own packets. They are structs as they lie in memory, which will do for one machine.
 * Nothing else knows how a pose is packed. */
#include "arena.h"

#include <math.h>
#include <string.h>

/* All that a buffer reads of a pose. */
typedef struct pose_packet {
    int64_t character, tick, jump_tick;
    sinew_placement root;
    sinew_transform bones[SINEW_MANNEQUIN_BONES];
} pose_packet;

_Static_assert(sizeof(pose_packet) <= LINK_MAX_PACKET, "a pose must fit in a packet");

size_t pack_pose(const sinew_output *pose, uint8_t packet[LINK_MAX_PACKET])
{
    pose_packet packed = {pose->character, pose->tick, pose->jump_tick, pose->root};
    memcpy(packed.bones, pose->bones, sizeof packed.bones);
    memcpy(packet, &packed, sizeof packed);
    return sizeof packed;
}

bool unpack_pose(const uint8_t *packet, size_t size, sinew_output *pose,
                 sinew_transform bones[SINEW_MANNEQUIN_BONES])
{
    pose_packet packed;
    if (size != sizeof packed) {
        return false;
    }
    memcpy(&packed, packet, size);
    memcpy(bones, packed.bones, sizeof packed.bones);
    *pose = (sinew_output){
        .character = (sinew_character_id)packed.character,
        .tick = packed.tick,
        .time = seconds_at(packed.tick),
        .root = packed.root,
        .bones = bones,
        .bone_count = SINEW_MANNEQUIN_BONES,
        .jump_tick = packed.jump_tick,
    };
    return packed.character >= 1 && packed.character <= CHARACTERS;
}

size_t pack_shot(const shot *fired, uint8_t packet[LINK_MAX_PACKET])
{
    memcpy(packet, fired, sizeof *fired);
    return sizeof *fired;
}

bool unpack_shot(const uint8_t *packet, size_t size, shot *fired)
{
    if (size != sizeof *fired) {
        return false;
    }
    memcpy(fired, packet, size);
    return isfinite(fired->time + fired->aim.x + fired->aim.y + fired->aim.z);
}
