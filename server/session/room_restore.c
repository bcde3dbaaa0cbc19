#include "session/saved_room.h"

#include "publish/definition_news.h"
#include "publish/newcomer.h"
#include "publish/pose_selection.h"
#include "publish/pose_stream.h"
#include "publish/watch_group.h"
#include "rules/member_quota.h"
#include "sinew/v1/saved.pb-c.h"
#include "support/crc32.h"
#include "support/endian.h"

#include <sinew/snapshot.h>

#include <inttypes.h>
#include <string.h>

/* For the members of a room that has been handed over to follow it, so that none misses a pose. */
static const double GATHERING_SECONDS = 0.3;

/* And for the frames that they have queued meanwhile to come in. */
static const double CATCHING_UP_SECONDS = 1;

typedef struct restorer {
    sinew_codec codec;
    sinew_room *room;
    sinew_id_map definitions; /* Each is held until the end. */
    sinew_bulk_list bulks;
    double pause; /* Seconds by which a live room's time has moved on. */
} restorer;

static bool is_ok(const restorer *r)
{
    return r->codec.status == SINEW_OK;
}

/* These three keep the first fault, and return whether there is still none. */

static bool check(restorer *r, sinew_status status)
{
    r->codec.status = is_ok(r) ? status : r->codec.status;
    return is_ok(r);
}

static bool expect(restorer *r, bool is_sound, const char *what)
{
    if (!is_sound && is_ok(r)) {
        check(r, sinew_fail(r->codec.error, SINEW_INVALID, NULL, "is damaged in %s", what));
    }
    return is_sound && is_ok(r);
}

static bool has(restorer *r, bool memory)
{
    if (!memory) {
        sinew_codec_fail(&r->codec, SINEW_NO_MEMORY, NULL, "out of memory");
    }
    return memory && is_ok(r);
}

/* NULL after a fault. */
static void *unpack(restorer *r, const ProtobufCMessageDescriptor *type, ProtobufCBinaryData bytes)
{
    sinew_heading heading;
    ProtobufCMessage *message = NULL;
    sinew_error *error = r->codec.error;
    if (is_ok(r) && check(r, sinew_envelope_check(type, bytes.data, bytes.len, &heading, error))) {
        check(r,
              sinew_envelope_unpack(type, bytes.data, bytes.len, r->codec.arena, &message, error));
    }
    return message;
}

/* ---- Bulks ---- */

static void find_bulks(restorer *r, const Sinew__V1__SavedRoom *saved)
{
    for (size_t i = 0;
         i < saved->n_bulks && expect(r, saved->bulks[i].len == SINEW_DIGEST_BYTES, "its bulks");
         i++) {
        sinew_bulk *bulk = sinew_bulk_find(r->room->context->bulks, saved->bulks[i].data);
        if (bulk) {
            has(r, sinew_bulk_list_add(&r->bulks, bulk));
        } else {
            sinew_codec_fail(&r->codec, SINEW_NOT_FOUND, NULL,
                             "a clip or a mesh of it is missing or damaged");
        }
        sinew_bulk_release(bulk);
    }
}

/* NULL for 0, and after a fault. */
static sinew_bulk *bulk_at(restorer *r, uint32_t number)
{
    return expect(r, number <= r->bulks.count, "its bulks") && number > 0
               ? r->bulks.items[number - 1]
               : NULL;
}

static const sinew_bulk *stored_at(const restorer *r, uint32_t number)
{
    return number - 1 < r->bulks.count ? r->bulks.items[number - 1] : NULL;
}

static const void *stored_clip(void *context, uint32_t number, size_t *size)
{
    const sinew_bulk *bulk = stored_at(context, number);
    *size = bulk ? bulk->spans[0].len : 0;
    return bulk ? bulk->spans[0].data : NULL;
}

static const sinew_mesh *stored_mesh(void *context, uint32_t number)
{
    const sinew_bulk *bulk = stored_at(context, number);
    return bulk ? bulk->mesh : NULL;
}

/* Each bulk is held for the room at first, so that the pieces can find theirs. */
static void count_meshes(restorer *r)
{
    for (size_t i = 0; i < r->bulks.count && is_ok(r); i++) {
        has(r, !r->bulks.items[i]->mesh || sinew_room_mesh_use(r->room, r->bulks.items[i]));
    }
    sinew_piece_def piece = {sizeof piece};
    for (size_t i = 0; is_ok(r) && sinew_world_piece(r->room->world, i, NULL, &piece); i++) {
        sinew_room_mesh *mesh = sinew_room_mesh_find(r->room, piece.built_mesh);
        if (expect(r, mesh || !piece.built_mesh, "its level") && mesh) {
            mesh->pieces++;
        }
    }
    for (size_t i = 0; i < r->bulks.count && is_ok(r); i++) {
        sinew_room_mesh_give_up(r->room, r->bulks.items[i]->mesh);
    }
}

/* ---- Definitions and characters ---- */

/* NULL unless there is one of that id and kind. */
static sinew_definition *find_definition(const restorer *r, uint32_t id, sinew_command_kind kind)
{
    sinew_definition *found = sinew_id_map_get(&r->definitions, id);
    return found && found->kind == kind ? found : NULL;
}

static void restore_definition(restorer *r, const Sinew__V1__SavedDefinition *saved)
{
    sinew_definition_store *definitions = &r->room->definitions;
    const Sinew__V1__Command *put = unpack(r, &sinew__v1__command__descriptor, saved->put);
    sinew_definition *rig = find_definition(r, saved->rig, SINEW_COMMAND_PUT_RIG);
    sinew_definition *source_rig = find_definition(r, saved->source_rig, SINEW_COMMAND_PUT_RIG);
    sinew_bulk *bulk = bulk_at(r, saved->bulk);
    bool is_sound =
        put && sinew_name_in_put(put) &&
        sinew_definition_rule_of((sinew_command_kind)put->kind_case) && saved->id != 0 &&
        (!bulk || (!bulk->mesh && put->kind_case == SINEW__V1__COMMAND__KIND_PUT_CLIP)) &&
        !sinew_id_map_get(&r->definitions, saved->id) &&
        (put->kind_case == SINEW__V1__COMMAND__KIND_PUT_PROFILE) == (rig != NULL) &&
        (saved->source_rig != 0) == (source_rig != NULL);
    sinew_definition *copy = expect(r, is_sound, "a definition")
                                 ? sinew_definitions_copy(definitions, put, bulk, saved->owner)
                                 : NULL;
    if (!has(r, copy != NULL)) {
        return;
    }
    copy->bytes = (size_t)saved->bytes;
    sinew_definitions_adopt(definitions, copy, saved->id, rig, source_rig, !saved->is_dropped);
    check(r, sinew_id_map_put(&r->definitions, copy->id, copy, r->codec.error));
}

static void restore_timing(const restorer *r, const Sinew__V1__SavedPace *saved,
                           sinew_room_character *character)
{
    /* The pause is not its owner's fault, and so no cause for stand-ins. */
    double heard_at = saved->heard_at + (r->pause > 0 ? r->pause + GATHERING_SECONDS : 0);
    character->timing = (sinew_frame_timing){saved->owner_time, saved->real_time, heard_at,
                                             saved->lag, saved->stood_in};
    character->may_jump = saved->may_jump;
    character->step = saved->step;
    const sinew_output *output = sinew_character_output(r->room->world, character->id);
    character->tick = character->tick_before = output->tick;
    character->position = sinew_room_character_locate(r->room->world, character->id);
    /* So that a watcher who lacks the present pose is not also sent it at a despawn. */
    character->is_first_step = true;
}

static void restore_character(restorer *r, const Sinew__V1__SavedCharacter *saved,
                              sinew_character_id id)
{
    sinew_room *room = r->room;
    sinew_definition *profile = find_definition(r, saved->profile, SINEW_COMMAND_PUT_PROFILE);
    sinew_member *owner = saved->spawn ? sinew_room_member(room, saved->spawn->owner) : NULL;
    bool is_sound = profile && owner && saved->spawn->character == id;
    sinew_room_character *character =
        expect(r, is_sound, "a character")
            ? sinew_room_character_add(&room->characters, saved->spawn, profile, owner,
                                       saved->maker)
            : NULL;
    if (!has(r, character != NULL)) {
        return;
    }
    sinew_definition_hold(profile);
    character->is_restored = true;
    character->is_assigned = saved->is_assigned;
    character->saved_root.time = saved->root_time;
    character->saved_root.is_known =
        SINEW_TAKE_NUMBERS(&r->codec, saved, root_translation, &character->saved_root.translation);
    character->bytes = (size_t)saved->bytes;
    SINEW_TAKE_NUMBERS(&r->codec, saved, root_scale, &character->root_scale);
    for (size_t i = 0; i < saved->n_states; i++) {
        has(r, sinew_newcomer_enter_state(character, saved->states[i]));
    }
    if (saved->has_waiting_edits &&
        unpack(r, &sinew__v1__newcomer__descriptor, saved->waiting_edits)) {
        has(r, sinew_bytes_append(&character->waiting_edits, saved->waiting_edits.data,
                                  saved->waiting_edits.len));
    }
    if (saved->pace) {
        restore_timing(r, saved->pace, character);
    }
    sinew_counter_add(&room->context->counters.characters, 1);
}

/* ---- Members ---- */

static void restore_splices(restorer *r, const Sinew__V1__SavedPacket *saved, sinew_packet *packet)
{
    sinew_bulk *bulk = bulk_at(r, saved->bulk);
    packet->is_sliced = saved->is_sliced;
    if (bulk &&
        expect(r,
               saved->is_sliced && saved->n_splices == SINEW_BULK_SPANS &&
                   saved->splices[0] <= saved->splices[1] && saved->splices[1] <= saved->bytes.len,
               "a message")) {
        packet->bulk = sinew_bulk_hold(bulk);
        packet->splices[0] = (size_t)saved->splices[0];
        packet->splices[1] = (size_t)saved->splices[1];
    }
}

static void restore_packets(restorer *r, Sinew__V1__SavedPacket *const *saved, size_t count,
                            sinew_packets *queue)
{
    for (size_t i = 0; i < count && expect(r, saved[i]->bytes.len > 0, "a message"); i++) {
        sinew_packet *packet = sinew_packet_copy(&r->room->context->packets, saved[i]->bytes,
                                                 saved[i]->sequence, saved[i]->is_receipt);
        if (packet) {
            restore_splices(r, saved[i], packet);
        }
        has(r, packet && sinew_packets_push(queue, packet));
        sinew_packet_release(packet);
    }
}

static void restore_told(restorer *r, sinew_member *member, const uint32_t *ids, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        sinew_definition *told = find_definition(r, ids[i], SINEW_COMMAND_PUT_RIG);
        told = told ? told : find_definition(r, ids[i], SINEW_COMMAND_PUT_PROFILE);
        if (expect(r, told != NULL, "a member")) {
            has(r, sinew_definition_note_told(member, told));
        }
    }
}

static void restore_messages(restorer *r, const Sinew__V1__SavedMember *saved, sinew_member *member)
{
    member->sequence = saved->sequence;
    member->counted = saved->counted;
    member->is_restarted = saved->is_restarted;
    member->restart_sequence = saved->restart_sequence;
    restore_packets(r, saved->kept, saved->n_kept, &member->kept);
    restore_packets(r, saved->receipts, saved->n_receipts, &member->receipts);
    restore_told(r, member, saved->definitions_told, saved->n_definitions_told);
    restore_told(r, member, saved->rigs_told, saved->n_rigs_told);
}

static void restore_member(restorer *r, const Sinew__V1__SavedMember *saved)
{
    sinew_room *room = r->room;
    if (!expect(r,
                saved->id != 0 && !sinew_room_member(room, saved->id) &&
                    saved->role >= SINEW__V1__ROLE__ROLE_AUTHORITY &&
                    saved->role <= SINEW__V1__ROLE__ROLE_VIEWER &&
                    saved->n_given <= SINEW_MAX_GIVEN &&
                    (!saved->has_resume_key || saved->resume_key.len == SINEW_RESUME_KEY_BYTES),
                "a member")) {
        return;
    }
    sinew_grant grant = {saved->role, .counts_characters = saved->has_most_characters,
                         .most_characters = saved->most_characters};
    for (; grant.given_count < saved->n_given; grant.given_count++) {
        grant.given[grant.given_count] = saved->given[grant.given_count];
    }
    const Sinew__V1__SavedToken *token = saved->token;
    if (token) {
        grant.token = (sinew_token_info){token->id, token->key, token->expiry, token->renewed_id};
        grant.role = token->role > 0 && token->role < saved->role ? token->role : saved->role;
    }
    sinew_member *member = sinew_room_enter(room, saved->role, &grant);
    if (!has(r, member != NULL)) {
        return;
    }
    member->id = saved->id;
    sinew_visibility_begin(member);
    member->predicts = saved->predicts;
    member->partial_steps = saved->partial_steps;
    member->may_resume = saved->has_resume_key;
    member->away_until = room->now;
    if (member->may_resume) {
        memcpy(member->key, saved->resume_key.data, sizeof member->key);
        member->away_until += room->context->limits.grace_seconds;
    }
    member->excused_until = token && token->was_away ? 0 : member->away_until;
    member->is_expected = saved->is_present;
    room->expected += member->is_expected;
    restore_messages(r, saved, member);
    sinew_watch_group *group;
    if (saved->subscription && is_ok(r) &&
        check(r, sinew_watch_group_find(room, saved->subscription, &group, r->codec.error))) {
        sinew_watch_group_move(member, group);
        sinew_watcher_configure(member, saved->subscription);
        member->watcher.behind = saved->is_behind;
    }
}

static void restore_streams(restorer *r, const Sinew__V1__SavedMember *saved)
{
    for (size_t i = 0; i < saved->n_streams; i++) {
        const sinew_room_character *character =
            sinew_room_find_character(r->room, saved->streams[i]->character);
        if (expect(r, character != NULL, "a stream")) {
            check(r, sinew_frame_stream_continue(sinew_room_member(r->room, saved->id), character,
                                                 saved->streams[i]->compact, r->codec.error));
        }
    }
}

/* ---- The room ---- */

static void restore_hidden(restorer *r, const Sinew__V1__SavedRoom *saved)
{
    sinew_hidden_sets *sets = &r->room->hidden;
    for (size_t i = saved->n_hidden; i > 0; i--) {
        const Sinew__V1__SavedHidden *one = saved->hidden[i - 1];
        sinew_hidden_set *set =
            expect(r, one->hidden != NULL, "what is hidden")
                ? sinew_hidden_set_create(sets, one->key, one->hidden, saved->time)
                : NULL;
        if (has(r, set != NULL)) {
            set->is_stale = one->is_stale;
            sinew_hidden_sets_add(sets, set);
        }
    }
    has(r, sinew_bytes_append(&sets->renewals, saved->renewals,
                              saved->n_renewals * sizeof *saved->renewals));
}

static void restore_watchers(restorer *r, const Sinew__V1__SavedRoom *saved)
{
    for (sinew_member *at = r->room->members; at && is_ok(r); at = at->next) {
        sinew_selection_update(at);
        for (size_t i = 0; at->watcher.group && i < saved->n_definitions; i++) {
            restore_told(r, at, &saved->definitions[i]->id,
                         saved->definitions[i]->is_announced != 0);
        }
    }
}

static void restore_lists(restorer *r, const Sinew__V1__SavedRoom *saved)
{
    size_t count;
    const sinew_character_id *ids = sinew_world_characters(r->room->world, &count);
    expect(r, count == saved->n_characters, "its characters");
    for (size_t i = 0; i < saved->n_definitions && is_ok(r); i++) {
        restore_definition(r, saved->definitions[i]);
    }
    restore_hidden(r, saved);
    for (size_t i = 0; i < saved->n_members && is_ok(r); i++) {
        restore_member(r, saved->members[i]);
    }
    for (size_t i = 0; i < saved->n_characters && is_ok(r); i++) {
        restore_character(r, saved->characters[i], ids[i]);
    }
    for (size_t i = 0; i < saved->n_members && is_ok(r); i++) {
        restore_streams(r, saved->members[i]);
    }
    restore_watchers(r, saved);
    for (size_t i = 0; i < r->definitions.count && is_ok(r); i++) {
        sinew_definitions_release(&r->room->definitions, r->definitions.entries[i].item);
    }
}

static void restore_room(restorer *r, const Sinew__V1__SavedRoom *saved, ProtobufCBinaryData world,
                         sinew_instant instant)
{
    sinew_room *room = r->room;
    double now = instant.now;
    room->began = now - fmax(instant.calendar - saved->saved_at, 0) - saved->time;
    room->time = saved->time;
    sinew_room_set_clock(room, now);
    r->pause = room->time - saved->time;
    room->due = now;
    room->expects_until = now + GATHERING_SECONDS;
    room->forgives_lag_until = room->time + GATHERING_SECONDS + CATCHING_UP_SECONDS;
    room->steps = saved->steps;
    room->is_provisional = saved->is_provisional;
    room->denies_spawns = saved->denies_spawns;
    has(r, sinew_bytes_append(&room->removed_tokens, saved->removed_tokens,
                              saved->n_removed_tokens * sizeof *saved->removed_tokens));
    sinew_decode_into(&r->codec, &sinew_wire_wind, "wind", saved->wind, &room->wind);
    find_bulks(r, saved);
    sinew_snapshot_store store = {sizeof store, .clip_data = stored_clip, stored_mesh, r};
    if (is_ok(r) && check(r, sinew_world_restore_with(room->world, &store, world.data, world.len,
                                                      r->codec.error))) {
        count_meshes(r);
        restore_lists(r, saved);
    }
    room->last_character =
        saved->has_last_character ? saved->last_character : sinew_world_unused_id(room->world) - 1;
    if (saved->has_last_player_character) {
        room->last_player_character = saved->last_player_character;
    }
    room->last_member = saved->last_member;
    room->definitions.last_id = saved->last_definition;
    r->codec.status = sinew_quota_end(room, r->codec.status, r->codec.error);
}

static sinew_status split(ProtobufCBinaryData saved, ProtobufCBinaryData *message,
                          ProtobufCBinaryData *world, sinew_error *error)
{
    const size_t frame = SINEW_SAVED_HEADER_BYTES + SINEW_SAVED_CHECKSUM_BYTES;
    if (saved.len < frame || sinew_load_word(saved.data) != SINEW_SAVED_MAGIC) {
        return sinew_fail(error, SINEW_INVALID, NULL, "is not a saved room");
    }
    uint32_t version = sinew_load_word(saved.data + 4);
    if (version != SINEW_SAVED_VERSION) {
        return sinew_fail(error, SINEW_UNSUPPORTED, NULL,
                          "is of version %" PRIu32 "; this release reads version %d", version,
                          SINEW_SAVED_VERSION);
    }
    size_t size = sinew_load_word(saved.data + 8), end = SINEW_SAVED_HEADER_BYTES + size;
    if (size > saved.len - frame ||
        sinew_load_word(saved.data + end) != sinew_crc32(0, saved.data, end)) {
        return sinew_fail(error, SINEW_INVALID, NULL,
                          "is damaged or cut short: its checksum is wrong");
    }
    *message = (ProtobufCBinaryData){size, saved.data + SINEW_SAVED_HEADER_BYTES};
    *world = (ProtobufCBinaryData){saved.len - frame - size, saved.data + frame + size};
    return SINEW_OK;
}

sinew_status sinew_room_restore(sinew_room_table *rooms, const char *name,
                                sinew_lease_status *lease, ProtobufCBinaryData saved,
                                sinew_instant instant, bool *is_whole, sinew_error *error)
{
    sinew_room_context *context = &rooms->context;
    sinew_arena arena = {context->world.allocator};
    restorer r = {{&arena, error}, .definitions = {.allocator = arena.allocator}};
    ProtobufCBinaryData packed = {0}, world = {0};
    check(&r, split(saved, &packed, &world, error));
    const Sinew__V1__SavedRoom *message = unpack(&r, &sinew__v1__saved_room__descriptor, packed);
    if (message && expect(&r, strcmp(sinew_or_empty(message->name), name) == 0, "its name") &&
        expect(&r, isfinite(message->time + message->saved_at), "its time")) {
        Sinew__V1__Hello hello = {
            .room = (char *)name, .tick_rate = message->tick_rate, .clock = message->clock};
        check(&r, sinew_room_create(context, &hello, lease, instant.now, &r.room, error));
    }
    if (message && r.room) {
        *is_whole = message->is_whole;
        restore_room(&r, message, world, instant);
    }
    if (is_ok(&r)) {
        sinew_room_table_add(rooms, r.room);
    } else if (r.room) {
        sinew_room_destroy(r.room);
    }
    sinew_id_map_free(&r.definitions);
    sinew_bulk_list_free(&r.bulks);
    sinew_arena_free(&arena);
    return r.codec.status;
}
