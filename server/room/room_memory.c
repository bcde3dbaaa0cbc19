#include "room/room_memory.h"

#include <string.h>

/* Each block is followed by its payer's address, so that whoever frees it credits the right one. */
enum { TRAILER = sizeof(sinew_account *) };

static void *allocate_for(const sinew_room *room, sinew_account *payer, size_t size)
{
    char *block = sinew_allocate(&room->context->world.allocator, 1, size + TRAILER);
    if (block) {
        memcpy(block + size, &payer, TRAILER);
    }
    return block;
}

/* Returns the block's payer. */
static sinew_account *release_block(const sinew_room *room, void *block, size_t size)
{
    sinew_account *payer;
    memcpy(&payer, (char *)block + size, TRAILER);
    sinew_release(&room->context->world.allocator, block, 1, size + TRAILER);
    return payer;
}

static bool is_over(size_t held, size_t size, size_t limit)
{
    return held > limit || size > limit - held;
}

static sinew_shortage shortage_of(const sinew_room *room, size_t held, size_t size, bool is_player)
{
    const sinew_room_context *context = room->context;
    size_t limit = context->limits.room_bytes;
    if (is_over(held, size, is_player ? (size_t)(SINEW_PLAYERS_PART * (double)limit) : limit)) {
        return SINEW_ROOM_IS_FULL;
    }
    return context->callbacks.has_memory(context->callbacks.context, size) ? SINEW_NO_SHORTAGE
                                                                           : SINEW_SERVER_IS_FULL;
}

/* fresh is how much of size the server has yet to allocate. */
static bool charge(sinew_room *room, size_t size, size_t fresh)
{
    sinew_command_usage *usage = &room->usage;
    sinew_shortage shortage =
        usage->payer && is_over(usage->bytes, size, usage->most_bytes)
            ? SINEW_PLAYER_IS_FULL
            : shortage_of(room, room->bytes + size - fresh, fresh, usage->payer != NULL);
    if (shortage != SINEW_NO_SHORTAGE) {
        usage->shortage = shortage;
        return false;
    }
    room->bytes += size;
    usage->bytes += size;
    if (usage->payer) {
        usage->payer->bytes += size;
    }
    return true;
}

bool sinew_room_charge(sinew_room *room, size_t size)
{
    return charge(room, size, 0);
}

void sinew_room_refund(sinew_room *room, sinew_account *payer, size_t size)
{
    room->bytes -= size;
    if (payer) {
        payer->bytes -= size;
    }
}

static void *allocate_for_world(void *context, size_t size)
{
    sinew_room *room = context;
    if (!charge(room, size, size)) {
        return NULL;
    }
    void *block = allocate_for(room, room->usage.payer, size);
    if (!block) {
        sinew_room_refund(room, room->usage.payer, size);
        room->usage.bytes -= size;
    }
    return block;
}

static void release_for_world(void *context, void *block, size_t size)
{
    sinew_room *room = context;
    sinew_room_refund(room, release_block(room, block, size), size);
}

sinew_allocator sinew_room_allocator(sinew_room *room)
{
    return (sinew_allocator){allocate_for_world, release_for_world, room};
}

static void *allocate_for_stream(void *context, size_t size)
{
    sinew_room *room = context;
    sinew_account *payer = room->stream_payer;
    if ((payer && is_over(payer->stream_bytes, size, room->context->limits.player_bytes)) ||
        shortage_of(room, room->stream_bytes, size, payer != NULL) != SINEW_NO_SHORTAGE) {
        return NULL;
    }
    void *block = allocate_for(room, payer, size);
    size_t taken = block ? size : 0;
    room->stream_bytes += taken;
    if (payer) {
        payer->stream_bytes += taken;
    }
    return block;
}

static void release_for_stream(void *context, void *block, size_t size)
{
    sinew_room *room = context;
    sinew_account *payer = release_block(room, block, size);
    room->stream_bytes -= size;
    if (payer) {
        payer->stream_bytes -= size;
    }
}

sinew_allocator sinew_stream_allocator(sinew_room *room)
{
    return (sinew_allocator){allocate_for_stream, release_for_stream, room};
}
