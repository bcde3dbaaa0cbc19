/* What a server holds its clients to. One table gives each limit its default, its flag and its
 * field in the welcome, all under one name. */
#ifndef SINEW_SERVER_LIMITS_H
#define SINEW_SERVER_LIMITS_H

#include "wire/envelope.h"

/* A cost is in estimated microseconds. */
typedef struct sinew_limits {
    size_t message_bytes, batch_bytes, hello_bytes;
    double hello_seconds, idle_seconds, grace_seconds;
    size_t queued_bytes, news_bytes, resend_bytes;
    size_t queries_per_second;
    double worker_share;

    size_t rig_bones, stack_modifiers, stack_colliders, stack_hitboxes;
    double tick_cost, command_cost;
    size_t frame_ticks;
    double history_seconds;

    size_t player_characters;
    double player_cost;
    double player_request_cost;
    size_t player_bytes, player_batch_bytes;
    size_t player_news_bytes, player_pose_bytes, player_record_bytes;

    size_t room_characters;
    double room_cost, live_room_cost;
    size_t room_bytes;

    size_t server_rooms, server_connections, server_bytes;
    size_t token_connections, viewer_token_connections, authority_token_connections;
    size_t address_connections;
} sinew_limits;

/* The first two are held as a size_t, and the others as a double. */
typedef enum sinew_unit {
    SINEW_UNIT_COUNT,
    SINEW_UNIT_BYTES,
    SINEW_UNIT_SECONDS,
    SINEW_UNIT_NUMBER,
} sinew_unit;

typedef struct sinew_limit {
    const char *name;
    size_t offset;
    sinew_unit unit;
    double usual, least, most;
    const char *meaning;
} sinew_limit;

/* Ended by a row of zeros. */
extern const sinew_limit sinew_limit_table[];

double sinew_limit_get(const sinew_limits *limits, const sinew_limit *limit);
void sinew_limit_set(sinew_limits *limits, const sinew_limit *limit, double value);

sinew_limits sinew_default_limits(void);
Sinew__V1__Limits sinew_limits_announce(const sinew_limits *limits);

#endif
