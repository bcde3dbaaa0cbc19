/* Checks each frame and shot of a step, corrects the frames, and begins a job for those that pass.
 */
#ifndef SINEW_SERVER_STEP_CHECK_H
#define SINEW_SERVER_STEP_CHECK_H

#include "requests/request_call.h"

sinew_request_handler sinew_command_step;

#endif
