/* Keeps characters moving in a live room, to be looked at. */
#ifndef SINEW_CLI_DEMO_LIVE_H
#define SINEW_CLI_DEMO_LIVE_H

#include "play/backend.h"

/* The user's own character, in place of the built-in ones. Each may be NULL. */
typedef struct sinew_demo_user_files {
    const char *avatar, *clip;
    const char *model; /* A URL, for the viewer. */
} sinew_demo_user_files;

/* Ends only by failing, as it does after an interrupt. */
sinew_status sinew_demo_live(const sinew_backend_options *backend_options,
                             const sinew_demo_user_files *user_files, sinew_error *error);

#endif
