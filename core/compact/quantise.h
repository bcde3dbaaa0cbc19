/* From a pose to a frame of whole numbers that is within the stream's precision. */
#ifndef SINEW_COMPACT_QUANTISE_H
#define SINEW_COMPACT_QUANTISE_H

#include "stream.h"

/* A checked pose or frame. */
typedef struct sinew_moment {
    bool by_tick;
    int64_t tick, jump_tick;
    double time;
    sinew_placement root;
    const sinew_transform *bones; /* All of the rig's. */
} sinew_moment;

/* A number as it was given, and as it will be decoded. */
typedef double sinew_pair __attribute__((vector_size(16)));

/* A joint in the world, both ways. */
typedef struct sinew_probe {
    sinew_pair axes[3][3];
    double error[3];
} sinew_probe;

/* probes is scratch space for one more than the table's depth. Leaves the frame settled. */
void sinew_quantise(const sinew_stream *stream, const sinew_moment *moment, sinew_probe *probes,
                    sinew_quantised *frame);

#endif
