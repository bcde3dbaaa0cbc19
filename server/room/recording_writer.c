#include "room/recording_writer.h"

#include "wire/recording.h"

#include <sinew/snapshot.h>

static void stop(sinew_journal *journal, const char *cause)
{
    if (journal->tape) {
        journal->recorder.close(journal->tape, cause);
    }
    sinew_arena_free(&journal->arena);
    sinew_bytes_free(&journal->output);
    *journal = (sinew_journal){0};
}

/* Each goes out at once, so that a crash loses nothing that a client has been answered for. */
static void write_record(sinew_journal *journal, const Sinew__V1__Record *record)
{
    sinew_bytes *output = &journal->output;
    if (!journal->tape) {
        return;
    }
    if (!sinew_recording_add(output, record)) {
        stop(journal, "out of memory");
    } else if (!journal->recorder.write(journal->tape, sinew_bytes_front(output),
                                        sinew_bytes_size(output))) {
        stop(journal, NULL);
    } else {
        sinew_bytes_consume(output, sinew_bytes_size(output));
        sinew_arena_clear(&journal->arena);
    }
}

void sinew_journal_open(sinew_journal *journal, sinew_recorder recorder, sinew_allocator allocator,
                        const char *room, const sinew_world *world)
{
    void *tape = recorder.open ? recorder.open(recorder.context, room) : NULL;
    *journal = (sinew_journal){recorder, tape, {allocator}, {allocator}};
    if (!tape) {
        return;
    }
    size_t size = 0;
    sinew_world_snapshot(world, NULL, 0, &size, NULL);
    uint8_t *snapshot = sinew_arena_allocate(&journal->arena, size, 1);
    if (!snapshot || sinew_world_snapshot(world, snapshot, size, &size, NULL) != SINEW_OK ||
        !sinew_recording_begin(&journal->output)) {
        stop(journal, "out of memory");
        return;
    }
    Sinew__V1__Opening opening = SINEW__V1__OPENING__INIT;
    opening.room = (char *)room;
    opening.server_version = (char *)sinew_version();
    SINEW_PUT(&opening, tick_rate, sinew_world_tick_rate(world));
    SINEW_PUT(&opening, snapshot, ((ProtobufCBinaryData){size, snapshot}));
    Sinew__V1__Record record = SINEW__V1__RECORD__INIT;
    record.kind_case = SINEW__V1__RECORD__KIND_OPENING;
    record.opening = &opening;
    write_record(journal, &record);
}

void sinew_journal_close(sinew_journal *journal)
{
    Sinew__V1__Empty end = SINEW__V1__EMPTY__INIT;
    Sinew__V1__Record record = SINEW__V1__RECORD__INIT;
    record.kind_case = SINEW__V1__RECORD__KIND_END;
    record.end = &end;
    write_record(journal, &record);
    stop(journal, NULL);
}

void sinew_journal_command(sinew_journal *journal, const sinew_command *command)
{
    if (!journal->tape) {
        return;
    }
    sinew_codec codec = {&journal->arena};
    const Sinew__V1__Command *message = sinew_encode(&codec, &sinew_wire_command, NULL, command);
    if (codec.status == SINEW_OK) {
        sinew_journal_message(journal, message);
    } else {
        stop(journal, "out of memory");
    }
}

void sinew_journal_message(sinew_journal *journal, const Sinew__V1__Command *command)
{
    Sinew__V1__Record record = SINEW__V1__RECORD__INIT;
    record.kind_case = SINEW__V1__RECORD__KIND_COMMAND;
    record.command = (Sinew__V1__Command *)command;
    write_record(journal, &record);
}

void sinew_journal_query(sinew_journal *journal, const Sinew__V1__Query *query)
{
    Sinew__V1__Record record = SINEW__V1__RECORD__INIT;
    record.kind_case = SINEW__V1__RECORD__KIND_QUERY;
    record.query = (Sinew__V1__Query *)query;
    write_record(journal, &record);
}
