#ifndef SINEW_SERVER_LOOP_H
#define SINEW_SERVER_LOOP_H

#include <uv.h>

static inline void sinew_handle_close(uv_handle_t *handle, void *unused)
{
    (void)unused;
    if (!uv_is_closing(handle)) {
        uv_close(handle, NULL);
    }
}

/* Closes a loop, and the handles left on it, which must need no freeing. */
static inline void sinew_loop_close(uv_loop_t *loop)
{
    uv_walk(loop, sinew_handle_close, NULL);
    uv_run(loop, UV_RUN_DEFAULT);
    uv_loop_close(loop);
}

#endif
