/* Writes down what a room's world is given, so that it can be played again. */
#ifndef SINEW_SERVER_RECORDING_WRITER_H
#define SINEW_SERVER_RECORDING_WRITER_H

#include "link/bytes.h"
#include "wire/mappings.h"

#include <sinew/world.h>

/* Where recordings go. It reports its own failures. All zero records nothing. */
typedef struct sinew_recorder {
    /* A new tape for the room of that name, or NULL. */
    void *(*open)(void *context, const char *room);
    bool (*write)(void *tape, const uint8_t *data, size_t size);
    /* cause is NULL unless the journal has had to give up. */
    void (*close)(void *tape, const char *cause);
    void *context;
} sinew_recorder;

/* A failure stops the recording, after which every call does nothing. */
typedef struct sinew_journal {
    sinew_recorder recorder;
    void *tape;
    sinew_arena arena;
    sinew_bytes output;
} sinew_journal;

/* Starts from the world as it is. */
void sinew_journal_open(sinew_journal *journal, sinew_recorder recorder, sinew_allocator allocator,
                        const char *room, const sinew_world *world);
void sinew_journal_close(sinew_journal *journal);

void sinew_journal_command(sinew_journal *journal, const sinew_command *command);
/* For a spawn, whose message has more than the world is told. */
void sinew_journal_message(sinew_journal *journal, const Sinew__V1__Command *command);
void sinew_journal_query(sinew_journal *journal, const Sinew__V1__Query *query);

#endif
