/* The requests that change nothing. */
#ifndef SINEW_SERVER_READS_H
#define SINEW_SERVER_READS_H

#include "requests/request_call.h"

sinew_request_handler sinew_read_poses, sinew_read_contacts, sinew_read_bone, sinew_read_value,
    sinew_read_snapshot, sinew_read_stack, sinew_read_gizmos, sinew_read_hitboxes,
    sinew_read_blueprint, sinew_read_input, sinew_read_types, sinew_read_clock;

#endif
