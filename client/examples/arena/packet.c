/* The game's own packets. The first byte says what each is. Receipts and shots then lie as they do
 * in memory, which will do for one machine. */
#include "arena.h"

#include <math.h>
#include <string.h>

/* A pose's first byte is its character's id. */
enum { RECEIPTS = CHARACTERS + 1, SHOT };

size_t pack_pose(sinew_character_id character, const sinew_compact_encoder *encoder,
                 sinew_compact_receipt receipt, uint8_t packet[LINK_MAX_PACKET])
{
    size_t size;
    packet[0] = (uint8_t)character;
    check(sinew_compact_encoder_write(encoder, receipt, packet + 1, LINK_MAX_PACKET - 1, &size,
                                      &failure));
    return 1 + size;
}

bool unpack_pose(const uint8_t *packet, size_t size,
                 sinew_compact_decoder *const decoders[CHARACTERS], sinew_output *pose,
                 sinew_transform bones[SINEW_MANNEQUIN_BONES])
{
    if (size == 0 || packet[0] < 1 || packet[0] > CHARACTERS) {
        return false;
    }
    /* One that is refused is one more loss, which the receipts put right. */
    sinew_compact_decoder *decoder = decoders[packet[0] - 1];
    *pose = (sinew_output){.character = packet[0]};
    return sinew_compact_decoder_read(decoder, packet + 1, size - 1, NULL) == SINEW_OK &&
           sinew_compact_decoder_pose(decoder, bones, pose);
}

static size_t pack(uint8_t kind, const void *body, size_t size, uint8_t *packet)
{
    packet[0] = kind;
    memcpy(packet + 1, body, size);
    return 1 + size;
}

static bool unpack(const uint8_t *packet, size_t size, uint8_t kind, void *body, size_t body_size)
{
    if (size != 1 + body_size || packet[0] != kind) {
        return false;
    }
    memcpy(body, packet + 1, body_size);
    return true;
}

size_t pack_receipts(sinew_compact_decoder *const decoders[CHARACTERS],
                     uint8_t packet[LINK_MAX_PACKET])
{
    sinew_compact_receipt receipts[CHARACTERS];
    for (int i = 0; i < CHARACTERS; i++) {
        receipts[i] = sinew_compact_decoder_receipt(decoders[i]);
    }
    return pack(RECEIPTS, receipts, sizeof receipts, packet);
}

bool unpack_receipts(const uint8_t *packet, size_t size, sinew_compact_receipt receipts[CHARACTERS])
{
    return unpack(packet, size, RECEIPTS, receipts, CHARACTERS * sizeof *receipts);
}

size_t pack_shot(const shot *fired, uint8_t packet[LINK_MAX_PACKET])
{
    return pack(SHOT, fired, sizeof *fired, packet);
}

bool unpack_shot(const uint8_t *packet, size_t size, shot *fired)
{
    return unpack(packet, size, SHOT, fired, sizeof *fired) &&
           isfinite(fired->time + fired->aim.x + fired->aim.y + fired->aim.z);
}
