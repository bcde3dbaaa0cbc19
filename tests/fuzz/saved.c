/* Saved rooms. The first byte chooses a sample, whose world is used; the rest is the SavedRoom. */

#include "fixtures/memory_server.h"
#include "session/saved_room.h"
#include "support/crc32.h"

#include <stdlib.h>

static const char *const paths[] = {"tests/server/samples/lasting-1.room",
                                    "tests/server/samples/whole-1.room"};
static fuzz_bytes samples[SINEW_COUNT(paths)];

static size_t message_size(const fuzz_bytes *sample)
{
    return fuzz_get_word(sample->data + SINEW_SAVED_HEADER_BYTES - 4);
}

static const fuzz_bytes *sample_at(size_t index)
{
    if (samples[index].size == 0) {
        fuzz_append_file(&samples[index], paths[index]);
    }
    return &samples[index];
}

static fuzz_bytes wrap(const fuzz_bytes *sample, const uint8_t *message, size_t size)
{
    fuzz_bytes bytes = {0};
    uint8_t checksum[SINEW_SAVED_CHECKSUM_BYTES];
    fuzz_append(&bytes, sample->data, SINEW_SAVED_HEADER_BYTES);
    fuzz_put_word(bytes.data + SINEW_SAVED_HEADER_BYTES - 4, size);
    fuzz_append(&bytes, message, size);
    fuzz_put_word(checksum, sinew_crc32(0, bytes.data, bytes.size));
    fuzz_append(&bytes, checksum, sizeof checksum);
    size_t world_at = SINEW_SAVED_HEADER_BYTES + message_size(sample) + sizeof checksum;
    fuzz_append(&bytes, sample->data + world_at, sample->size - world_at);
    return bytes;
}

static sinew_status restore(fuzz_server *server, uint8_t *data, size_t size, sinew_error *error)
{
    bool is_whole;
    return sinew_room_restore(&server->rooms, "arena", NULL, (ProtobufCBinaryData){size, data},
                              (sinew_instant){0}, &is_whole, error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0) {
        return 0;
    }
    fuzz_bytes bytes = wrap(sample_at(data[0] % SINEW_COUNT(paths)), data + 1, size - 1);
    fuzz_server server = {0};
    sinew_limits limits = sinew_default_limits();
    fuzz_server_open(&server, &limits);
    sinew_error error;
    if (fuzz_accepted(restore(&server, bytes.data, bytes.size, &error), &error)) {
        sinew_bytes again = {0};
        sinew_bulk_list bulks = {0};
        sinew_status status =
            sinew_room_save(server.rooms.first, true, (sinew_instant){0}, &again, &bulks, &error);
        sinew_room_table_end(&server.rooms, server.rooms.first);
        if (fuzz_succeeded(status, &error) &&
            fuzz_succeeded(restore(&server, again.data, again.end, &error), &error)) {
            sinew_room_table_end(&server.rooms, server.rooms.first);
        }
        sinew_bytes_free(&again);
        sinew_bulk_list_free(&bulks);
    }
    fuzz_server_close(&server);
    free(bytes.data);
    return 0;
}

void fuzz_make_seeds(void)
{
    for (size_t i = 0; i < SINEW_COUNT(paths); i++) {
        fuzz_bytes input = {0};
        fuzz_append(&input, &(uint8_t){(uint8_t)i}, 1);
        fuzz_append(&input, sample_at(i)->data + SINEW_SAVED_HEADER_BYTES,
                    message_size(sample_at(i)));
        fuzz_seed(i ? "whole" : "lasting", FUZZ_SWEPT, input.data, input.size);
        free(input.data);
    }
}
