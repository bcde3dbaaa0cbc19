/* Writes down what a room's world is given, so that it can be played again. */
#ifndef SINEW_SERVER_RECORDING_WRITER_H
#define SINEW_SERVER_RECORDING_WRITER_H

#include "link/bytes.h"
#include "wire/mappings.h"

#include <sinew/world.h>

/* Where recordings go. It reports its own failures. All zero records nothing. */
typedef struct sinew_recorder {
    /* A new file for the room of that name, or NULL. */
    void *(*open)(void *context, const char *room);
    bool (*write)(void *file, const uint8_t *data, size_t size);
    /* cause is NULL unless the recording has had to give up. */
    void (*close)(void *file, const char *cause);
    void *context;
} sinew_recorder;

/* A failure stops the recording, after which every call does nothing. */
typedef struct sinew_recording_writer {
    sinew_recorder recorder;
    void *file;
    sinew_arena arena;
    sinew_bytes output;
    uint64_t written; /* Bytes. */
} sinew_recording_writer;

/* Starts from the world as it is. */
void sinew_record_start(sinew_recording_writer *recording, sinew_recorder recorder,
                        sinew_allocator allocator, const char *room, const sinew_world *world);
void sinew_record_stop(sinew_recording_writer *recording);

void sinew_record_command(sinew_recording_writer *recording, const sinew_command *command);
/* For a spawn, whose message has more than the world is told. */
void sinew_record_message(sinew_recording_writer *recording, const Sinew__V1__Command *command);
void sinew_record_query(sinew_recording_writer *recording, const Sinew__V1__Query *query);

#endif
