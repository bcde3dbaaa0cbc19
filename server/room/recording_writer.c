#include "room/recording_writer.h"

#include "wire/recording.h"

#include <sinew/snapshot.h>

static void stop(sinew_recording_writer *recording, const char *cause)
{
    if (recording->file) {
        recording->recorder.close(recording->file, cause);
    }
    sinew_arena_free(&recording->arena);
    sinew_bytes_free(&recording->output);
    *recording = (sinew_recording_writer){.written = recording->written};
}

/* Each goes out at once, so that a crash loses nothing that a client has been answered for. */
static void write_record(sinew_recording_writer *recording, const Sinew__V1__Record *record)
{
    sinew_bytes *output = &recording->output;
    if (!recording->file) {
        return;
    }
    if (!sinew_recording_add(output, record)) {
        stop(recording, "out of memory");
    } else if (!recording->recorder.write(recording->file, sinew_bytes_front(output),
                                          sinew_bytes_size(output))) {
        stop(recording, NULL);
    } else {
        recording->written += sinew_bytes_size(output);
        sinew_bytes_consume(output, sinew_bytes_size(output));
        sinew_arena_clear(&recording->arena);
    }
}

void sinew_record_start(sinew_recording_writer *recording, sinew_recorder recorder,
                        sinew_allocator allocator, const char *room, const sinew_world *world)
{
    void *file = recorder.open ? recorder.open(recorder.context, room) : NULL;
    *recording = (sinew_recording_writer){recorder, file, {allocator}, {allocator}};
    if (!file) {
        return;
    }
    size_t size = 0;
    sinew_world_snapshot(world, NULL, 0, &size, NULL);
    uint8_t *snapshot = sinew_arena_allocate(&recording->arena, size, 1);
    if (!snapshot || sinew_world_snapshot(world, snapshot, size, &size, NULL) != SINEW_OK ||
        !sinew_recording_begin(&recording->output)) {
        stop(recording, "out of memory");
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
    write_record(recording, &record);
}

void sinew_record_stop(sinew_recording_writer *recording)
{
    Sinew__V1__Empty end = SINEW__V1__EMPTY__INIT;
    Sinew__V1__Record record = SINEW__V1__RECORD__INIT;
    record.kind_case = SINEW__V1__RECORD__KIND_END;
    record.end = &end;
    write_record(recording, &record);
    stop(recording, NULL);
}

void sinew_record_command(sinew_recording_writer *recording, const sinew_command *command)
{
    if (!recording->file) {
        return;
    }
    sinew_codec codec = {&recording->arena};
    const Sinew__V1__Command *message = sinew_encode(&codec, &sinew_wire_command, NULL, command);
    if (codec.status == SINEW_OK) {
        sinew_record_message(recording, message);
    } else {
        stop(recording, "out of memory");
    }
}

void sinew_record_message(sinew_recording_writer *recording, const Sinew__V1__Command *command)
{
    Sinew__V1__Record record = SINEW__V1__RECORD__INIT;
    record.kind_case = SINEW__V1__RECORD__KIND_COMMAND;
    record.command = (Sinew__V1__Command *)command;
    write_record(recording, &record);
}

void sinew_record_query(sinew_recording_writer *recording, const Sinew__V1__Query *query)
{
    Sinew__V1__Record record = SINEW__V1__RECORD__INIT;
    record.kind_case = SINEW__V1__RECORD__KIND_QUERY;
    record.query = (Sinew__V1__Query *)query;
    write_record(recording, &record);
}
