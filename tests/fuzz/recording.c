/* Recordings, read in pieces and applied to a world. An input that begins as a recording does has
 * its checksums mended. Any other is a list of records, which are put in a container. */

#include "wire/recording.h"
#include "fixtures/protobuf_lists.h"
#include "fixtures/scripts.h"
#include "same.h"
#include "support/crc32.h"
#include "wire/mappings.h"

#include <sinew/snapshot.h>

#include <stdlib.h>

enum { FIRST_BYTE = 0x89, WORD = 4, HEADER = 16, PIECE = 1000, MOST_RECORDS = 40 };

/* Puts a checksum after some bytes, if the file reaches that far. */
static bool seal(fuzz_bytes *file, size_t at, size_t size)
{
    bool fits = at + size + WORD <= file->size;
    if (fits) {
        fuzz_put_word(file->data + at + size, sinew_crc32(0, file->data + at, size));
    }
    return fits;
}

static fuzz_bytes make_file(const uint8_t *data, size_t size)
{
    fuzz_bytes file = {0};
    if (size > 0 && data[0] == FIRST_BYTE) {
        fuzz_append(&file, data, size);
    } else {
        uint8_t header[HEADER] = {
            FIRST_BYTE, 'S', 'I', 'N', 'E', 'W', 'R', '\n', SINEW_RECORDING_VERSION};
        fuzz_append(&file, header, sizeof header);
        for (fuzz_view list = {data, size}, record; fuzz_list_next(&list, &record);) {
            uint8_t words[2 * WORD] = {0};
            fuzz_put_word(words, record.size);
            fuzz_append(&file, words, sizeof words);
            fuzz_append(&file, record.data, record.size);
            fuzz_append(&file, words, WORD);
        }
    }
    seal(&file, 0, HEADER - WORD);
    for (size_t at = HEADER; seal(&file, at, WORD);) {
        size_t length = fuzz_get_word(file.data + at);
        at += WORD + WORD;
        seal(&file, at, length);
        at += length + WORD;
    }
    return file;
}

static void play_command(sinew_world *world, sinew_codec *codec, const Sinew__V1__Command *message)
{
    const sinew_command *command = sinew_decode(codec, &sinew_wire_command, NULL, message);
    if (!fuzz_accepted(codec->status, codec->error) || !fuzz_world_apply(world, command)) {
        return;
    }
    const void *encoded = sinew_encode(codec, &sinew_wire_command, NULL, command);
    const sinew_command *again = sinew_decode(codec, &sinew_wire_command, NULL, encoded);
    if (fuzz_succeeded(codec->status, codec->error)) {
        same_command(command, again);
    }
}

static void play_query(const sinew_world *world, sinew_codec *codec,
                       const Sinew__V1__Query *message)
{
    const sinew_query *query = sinew_decode(codec, &sinew_wire_query, NULL, message);
    sinew_contact contacts[SINEW_MAX_CONTACTS];
    size_t count;
    if (fuzz_accepted(codec->status, codec->error) &&
        fuzz_accepted(sinew_world_query(world, query, contacts, &count, codec->error),
                      codec->error)) {
        fuzz_require(count <= (query->max_contacts ? query->max_contacts : 1));
    }
}

/* Goes on after a refusal, which must leave the world sound. */
static void play(sinew_world **world, sinew_arena *arena, const Sinew__V1__Record *record)
{
    sinew_error error;
    sinew_codec codec = {arena, &error};
    if (record->kind_case == SINEW__V1__RECORD__KIND_OPENING) {
        fuzz_require(!*world);
        *world = fuzz_world_create(record->opening->tick_rate);
        ProtobufCBinaryData snapshot = record->opening->snapshot;
        if (*world) {
            fuzz_accepted(sinew_world_restore(*world, snapshot.data, snapshot.len, &error), &error);
        }
    } else if (*world && record->kind_case == SINEW__V1__RECORD__KIND_COMMAND) {
        play_command(*world, &codec, record->command);
    } else if (*world && record->kind_case == SINEW__V1__RECORD__KIND_QUERY) {
        play_query(*world, &codec, record->query);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_bytes file = make_file(data, size);
    sinew_recording_reader reader = {0};
    sinew_arena arena = {0};
    sinew_world *world = NULL;
    for (size_t fed = 0; reader.count < MOST_RECORDS; sinew_arena_clear(&arena)) {
        const Sinew__V1__Record *record;
        sinew_error error;
        size_t piece = file.size - fed < PIECE ? file.size - fed : PIECE;
        if (!fuzz_accepted(sinew_recording_next(&reader, &arena, &record, &error), &error)) {
            break;
        }
        fuzz_require(reader.offset + sinew_bytes_size(&reader.input) == fed);
        if (record) {
            play(&world, &arena, record);
        } else if (piece > 0 && sinew_bytes_append(&reader.input, file.data + fed, piece)) {
            fed += piece;
        } else {
            break;
        }
    }
    if (world) {
        fuzz_world_exercise(world);
    }
    sinew_world_destroy(world);
    sinew_arena_free(&arena);
    sinew_bytes_free(&reader.input);
    free(file.data);
    return 0;
}

/* ---- Seeds ---- */

static void add_opening(fuzz_bytes *list)
{
    sinew_world *world = fuzz_world_create(0);
    fuzz_bytes snapshot = fuzz_world_snapshot(world, 0);
    Sinew__V1__Opening opening = SINEW__V1__OPENING__INIT;
    SINEW_PUT(&opening, tick_rate, sinew_world_tick_rate(world));
    SINEW_PUT(&opening, snapshot, ((ProtobufCBinaryData){snapshot.size, snapshot.data}));
    Sinew__V1__Record record = SINEW__V1__RECORD__INIT;
    record.kind_case = SINEW__V1__RECORD__KIND_OPENING;
    record.opening = &opening;
    fuzz_list_add(list, &record.base);
    free(snapshot.data);
    sinew_world_destroy(world);
}

static void seed_script(const fuzz_script *script)
{
    fuzz_bytes list = {0};
    add_opening(&list);
    sinew_arena arena = {0};
    sinew_codec codec = {&arena};
    Sinew__V1__Record record = SINEW__V1__RECORD__INIT;
    record.kind_case = SINEW__V1__RECORD__KIND_COMMAND;
    for (size_t i = 0; i < script->count; i++) {
        record.command = sinew_encode(&codec, &sinew_wire_command, NULL, &script->commands[i]);
        fuzz_list_add(&list, &record.base);
    }
    sinew_query query = {sizeof query, .origin = {0, 1.5, 5}, .direction = {0, 0, -1}};
    record.kind_case = SINEW__V1__RECORD__KIND_QUERY;
    record.query = sinew_encode(&codec, &sinew_wire_query, NULL, &query);
    fuzz_list_add(&list, &record.base);
    fuzz_seed(script->name, script->use, list.data, list.size);
    sinew_arena_free(&arena);
    free(list.data);
}

void fuzz_make_seeds(void)
{
    fuzz_visit_scripts(seed_script);
    fuzz_seed_files("tests/cli/samples/*.sinewrec", FUZZ_SWEPT);
}
