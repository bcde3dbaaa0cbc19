/* The container that recordings are stored in: bytes in, bytes out. docs/rooms.md specifies it. */
#ifndef SINEW_WIRE_RECORDING_H
#define SINEW_WIRE_RECORDING_H

#include "link/bytes.h"
#include "sinew/v1/recording.pb-c.h"
#include "support/memory.h"

enum { SINEW_RECORDING_VERSION = 1 };

/* Each adds to the output. False if out of memory, or if the record is too long to store. */
bool sinew_recording_begin(sinew_bytes *output);
bool sinew_recording_add(sinew_bytes *output, const Sinew__V1__Record *record);

/* Append the file's bytes to input as they are read. All zero is a reader at the file's start. */
typedef struct sinew_recording_reader {
    sinew_bytes input;
    uint64_t offset; /* In the file, of the input's front. */
    uint64_t count;  /* Of the records so far. */
    bool ended;      /* It has given the record that ends a recording. */
} sinew_recording_reader;

/* Gives the next record, which lives in the arena; NULL if the input does not hold all of it. The
 * first is an opening. A failure is final. */
sinew_status sinew_recording_next(sinew_recording_reader *reader, sinew_arena *arena,
                                  const Sinew__V1__Record **record, sinew_error *error);

#endif
