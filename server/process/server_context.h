/* What all of a server's threads share. Only the budget, the directory, the keys and the bulks
 * change. */
#ifndef SINEW_SERVER_SERVER_CONTEXT_H
#define SINEW_SERVER_SERVER_CONTEXT_H

#include "io/memory_budget.h"
#include "process/key_ring.h"
#include "process/room_directory.h"
#include "process/udp_ports.h"
#include "room/bulk.h"
#include "room/recording_writer.h"

#define SINEW_STOPPING "the server is stopping"

typedef struct sinew_server_context {
    const sinew_config *config;
    sinew_world_def world; /* Its allocator is the budget's. */
    sinew_recorder recorder;
    sinew_memory_budget memory;
    sinew_directory directory;
    sinew_key_ring keys;
    sinew_udp_ports *udp;
    sinew_bulk_table bulks;
    struct sinew_worker *workers; /* One for each of the settings' threads. */
} sinew_server_context;

#endif
