/* Commands of every kind, with something other than the default in every member. They are meant for
 * the wire, not for a world. */
#ifndef SINEW_TESTS_PROTO_SAMPLES_H
#define SINEW_TESTS_PROTO_SAMPLES_H

#include "link/bytes.h"

#include <sinew/command.h>

extern const sinew_command sample_commands[];
extern const sinew_event sample_events[];
extern const size_t sample_command_count, sample_event_count;

/* A ClientMessage without its length prefix. Free it. */
sinew_bytes pack_command(const sinew_command *command, uint64_t sequence);

#endif
