/* Commands of every kind, with something other than the default in every member. They are meant for
 * the wire, not for a world. */
#ifndef SINEW_TESTS_PROTO_SAMPLES_H
#define SINEW_TESTS_PROTO_SAMPLES_H

#include "link/bytes.h"

#include <sinew/command.h>

enum { SAMPLE_COMMAND_COUNT = 11, SAMPLE_EVENT_COUNT = 21 };

extern const sinew_command sample_commands[SAMPLE_COMMAND_COUNT];
extern const sinew_event sample_events[SAMPLE_EVENT_COUNT];

/* A ClientMessage without its length prefix. Free it. */
sinew_bytes pack_command(const sinew_command *command, uint64_t sequence);

#endif
