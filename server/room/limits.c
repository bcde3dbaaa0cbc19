#include "room/limits.h"

#include <string.h>

#define KIB 1024.0
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)
#define ALL_MEMORY (SIZE_MAX > UINT32_MAX ? 65536 * GIB : 2 * GIB)
#define LIMIT(name, unit) #name, offsetof(sinew_limits, name), SINEW_UNIT_##unit

const sinew_limit sinew_limit_table[] = {
    {LIMIT(message_bytes, BYTES), SINEW_DEFAULT_MESSAGE_BYTES, KIB, 256 * MIB, "One message"},
    {LIMIT(batch_bytes, BYTES), SINEW_DEFAULT_BATCH_BYTES, KIB, 256 * MIB,
     "All the parts of one step, put or reply"},
    {LIMIT(hello_bytes, BYTES), 16 * KIB, 256, MIB, "A hello, or the head of an HTTP request"},
    {LIMIT(hello_seconds, SECONDS), 5, 0.01, 3600, "From connecting to the end of the hello"},
    {LIMIT(idle_seconds, SECONDS), 30, 0.1, 86400, "Without a whole message, or without reading"},
    {LIMIT(grace_seconds, SECONDS), 10, 0, 86400, "For a client that was cut off to resume"},
    {LIMIT(queued_bytes, BYTES), SINEW_DEFAULT_QUEUED_BYTES, KIB, GIB,
     "Unread replies at which a client's requests wait"},
    {LIMIT(news_bytes, BYTES), 32 * MIB, KIB, GIB, "Unread news at which it is sent away"},
    {LIMIT(resend_bytes, BYTES), 4 * MIB, 0, GIB, "Messages that are kept for it to resume"},
    {LIMIT(queries_per_second, COUNT), 10000, 1, 1e9, "One client's queries and shots"},
    {LIMIT(worker_share, NUMBER), 0.1, 0.001, 1,
     "The part of a thread's time beyond which it goes last"},

    {LIMIT(rig_bones, COUNT), SINEW_MAX_BONES, 1, SINEW_MAX_BONES, "Bones in a rig"},
    {LIMIT(stack_modifiers, COUNT), SINEW_MAX_MODIFIERS, 1, SINEW_MAX_MODIFIERS,
     "Modifiers in a stack"},
    {LIMIT(stack_colliders, COUNT), SINEW_MAX_COLLIDERS, 1, SINEW_MAX_COLLIDERS,
     "Colliders in a stack"},
    {LIMIT(stack_hitboxes, COUNT), SINEW_MAX_HITBOXES, 1, SINEW_MAX_HITBOXES,
     "Hitboxes in a profile"},
    {LIMIT(tick_cost, NUMBER), 5000, 0.1, 1e9, "Estimated microseconds in a character's tick"},
    {LIMIT(command_cost, NUMBER), 100000, 1, 1e9, "The same, of compiling in one command"},
    {LIMIT(frame_ticks, COUNT), SINEW_MAX_TICK_RATE, 1, SINEW_MAX_TICK_RATE,
     "Ticks that one frame runs, up to a second's"},
    {LIMIT(history_seconds, SECONDS), 1, 0.01, 10, "How far back a shot can be judged"},

    {LIMIT(player_characters, COUNT), 64, 0, 1e6, "Characters that one player makes"},
    {LIMIT(player_cost, NUMBER), 50000, 1, 1e12, "Their estimated microseconds in a second"},
    {LIMIT(player_bytes, BYTES), 16 * MIB, KIB, ALL_MEMORY, "Their memory, with its definitions"},
    {LIMIT(player_batch_bytes, BYTES), 4 * MIB, KIB, 256 * MIB,
     "The batch of a player or a viewer"},
    {LIMIT(player_request_cost, NUMBER), 20000, 1, 1e9,
     "Estimated microseconds in one of their requests"},
    {LIMIT(player_news_bytes, BYTES), 2 * MIB, KIB, GIB, "News that a player causes in 16 seconds"},
    {LIMIT(player_pose_bytes, BYTES), 2 * MIB, KIB, GIB,
     "Poses of its own characters that watchers get in a second"},
    {LIMIT(player_record_bytes, BYTES), 2 * MIB, KIB, GIB,
     "What it adds to a recording in a second"},

    {LIMIT(room_characters, COUNT), 10000, 1, 1e6, "Characters in a room"},
    {LIMIT(room_cost, NUMBER), 8e6, 1, 1e12, "Their estimated microseconds in a second"},
    {LIMIT(live_room_cost, NUMBER), 1e6, 1, 1e12, "The same, in a live room"},
    {LIMIT(room_bytes, BYTES), GIB, 64 * KIB, ALL_MEMORY, "A room's memory"},

    {LIMIT(server_rooms, COUNT), 10000, 1, 1e6, "Rooms"},
    {LIMIT(server_connections, COUNT), 10000, 1, 1e6, "Clients, as far as file descriptors go"},
    {LIMIT(server_bytes, BYTES), ALL_MEMORY, 4 * MIB, ALL_MEMORY,
     "The memory of all rooms and connections"},
    {LIMIT(token_connections, COUNT), 16, 1, 1e6, "Clients with one player's token"},
    {LIMIT(viewer_token_connections, COUNT), 256, 1, 1e6, "Clients with one viewer's token"},
    {LIMIT(authority_token_connections, COUNT), 4096, 1, 1e6, "Clients with one authority's token"},
    {LIMIT(address_connections, COUNT), 0, 0, 1e6,
     "Connections from one address; 0 for any number"},
    {0},
};

double sinew_limit_get(const sinew_limits *limits, const sinew_limit *limit)
{
    const void *place = (const char *)limits + limit->offset;
    return limit->unit <= SINEW_UNIT_BYTES ? (double)*(const size_t *)place
                                           : *(const double *)place;
}

void sinew_limit_set(sinew_limits *limits, const sinew_limit *limit, double value)
{
    void *place = (char *)limits + limit->offset;
    if (limit->unit <= SINEW_UNIT_BYTES) {
        *(size_t *)place = (size_t)value;
    } else {
        *(double *)place = value;
    }
}

sinew_limits sinew_default_limits(void)
{
    sinew_limits limits = {0};
    for (const sinew_limit *limit = sinew_limit_table; limit->name; limit++) {
        sinew_limit_set(&limits, limit, limit->usual);
    }
    return limits;
}

Sinew__V1__Limits sinew_limits_announce(const sinew_limits *limits)
{
    Sinew__V1__Limits message = SINEW__V1__LIMITS__INIT;
    for (const sinew_limit *limit = sinew_limit_table; limit->name; limit++) {
        const ProtobufCFieldDescriptor *field =
            protobuf_c_message_descriptor_get_field_by_name(message.base.descriptor, limit->name);
        protobuf_c_boolean is_there = true;
        double number = sinew_limit_get(limits, limit);
        uint64_t whole = (uint64_t)number;
        memcpy((char *)&message + field->quantifier_offset, &is_there, sizeof is_there);
        memcpy((char *)&message + field->offset,
               field->type == PROTOBUF_C_TYPE_DOUBLE ? (void *)&number : &whole, sizeof whole);
    }
    return message;
}
