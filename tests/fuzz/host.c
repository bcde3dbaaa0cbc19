#include "host.h"

#include "wire/recording.h"

#include <stdlib.h>
#include <string.h>

/* ---- Memory, rooms and keys ---- */

static void *allocate(void *context, size_t size)
{
    void *block = sinew_allocate(NULL, 1, size);
    ((fuzz_host *)context)->bytes += block ? size : 0;
    return block;
}

static void release(void *context, void *block, size_t size)
{
    ((fuzz_host *)context)->bytes -= size;
    sinew_release(NULL, block, 1, size);
}

static bool has_memory(void *context, size_t size)
{
    const fuzz_host *host = context;
    return host->bytes + size <= host->lobby.house.limits.server_bytes;
}

static bool make_key(void *context, const sinew_room *room, uint8_t key[SINEW_RESUME_KEY_BYTES])
{
    (void)room;
    uint64_t number = ++((fuzz_host *)context)->keys * UINT64_C(0x9e3779b97f4a7c15);
    memcpy(key, (uint64_t[]){0, number, ~number}, SINEW_RESUME_KEY_BYTES);
    return true;
}

static sinew_status open_room(void *context, sinew_room *room, sinew_error *error)
{
    (void)room;
    fuzz_host *host = context;
    if (host->rooms >= host->lobby.house.limits.server_rooms) {
        return sinew_fail(error, SINEW_LIMIT, NULL, "too many rooms (server_rooms)");
    }
    host->rooms++;
    return SINEW_OK;
}

static void close_room(void *context, const sinew_room *room)
{
    (void)room;
    ((fuzz_host *)context)->rooms--;
}

static double stopped_clock(void *context)
{
    (void)context;
    return 0;
}

/* ---- Recordings ---- */

typedef struct tape {
    fuzz_host *host;
    sinew_recording_reader reader;
} tape;

static void *open_tape(void *context, const char *room)
{
    (void)room;
    tape *self = calloc(1, sizeof *self);
    fuzz_require(self);
    self->host = context;
    self->host->tapes++;
    return self;
}

static bool write_tape(void *context, const uint8_t *data, size_t size)
{
    tape *self = context;
    bool is_good = sinew_bytes_append(&self->reader.input, data, size);
    sinew_arena arena = {0};
    sinew_error error;
    const Sinew__V1__Record *record;
    do {
        is_good =
            is_good &&
            fuzz_succeeded(sinew_recording_next(&self->reader, &arena, &record, &error), &error);
    } while (is_good && record);
    sinew_arena_free(&arena);
    return is_good;
}

static void close_tape(void *context, const char *cause)
{
    tape *self = context;
    fuzz_require(fuzz_run.starved || (!cause && sinew_bytes_size(&self->reader.input) == 0));
    self->host->tapes--;
    sinew_bytes_free(&self->reader.input);
    free(self);
}

/* ---- Life ---- */

void fuzz_host_open(fuzz_host *host, const sinew_limits *limits)
{
    sinew_world_def world = {sizeof world, .allocator = {allocate, release, host}};
    sinew_lobby_open(
        &host->lobby, limits, &world,
        (sinew_host){make_key, open_room, close_room, has_memory, stopped_clock, host});
    host->lobby.house.recorder = (sinew_recorder){open_tape, write_tape, close_tape, host};
}

static void audit_room(const sinew_room *room)
{
    const sinew_limits *limits = &room->house->limits;
    fuzz_require(room->bytes <= limits->room_bytes && room->cast.count <= limits->room_characters);
    if (room->stride) {
        return;
    }
    fuzz_require(!sinew_room_is_deserted(room));
    size_t count;
    sinew_world_characters(room->world, &count);
    fuzz_require(count == room->cast.count);
    for (size_t i = 0; i < count; i++) {
        const sinew_actor *actor = room->cast.actors[i];
        fuzz_require(sinew_character_rig(room->world, actor->id));
        fuzz_require(sinew_room_member(room, actor->owner->id) == actor->owner);
        fuzz_require(actor->owner->role != SINEW__V1__ROLE__ROLE_VIEWER);
    }
}

void fuzz_host_audit(const fuzz_host *host)
{
    size_t rooms = 0, characters = 0;
    for (const sinew_room *room = host->lobby.rooms; room; room = room->next) {
        audit_room(room);
        rooms++;
        characters += room->cast.count;
    }
    const sinew_meters *meters = &host->lobby.house.meters;
    fuzz_require(rooms == host->rooms && rooms == sinew_meter_read(&meters->rooms));
    fuzz_require(characters == sinew_meter_read(&meters->characters));
    /* No one waits for a room that could take it. */
    for (const sinew_session *at = host->lobby.waiting; at; at = at->next_waiting) {
        const sinew_room *room = sinew_lobby_find(&host->lobby, at->awaited->room);
        fuzz_require(room ? room->stride != NULL : at->awaited->waits || !*at->awaited->room);
    }
}

void fuzz_host_close(fuzz_host *host)
{
    fuzz_require(!host->lobby.rooms && !host->lobby.waiting && !host->lobby.house.strides);
    fuzz_host_audit(host);
    sinew_lobby_close(&host->lobby);
    fuzz_require(host->bytes == 0 && host->tapes == 0);
}

static void ignore(void *context)
{
    (void)context;
}

void fuzz_host_open_session(fuzz_host *host, sinew_session *session)
{
    sinew_session_open(session, &host->lobby, (sinew_bell){ignore});
}
