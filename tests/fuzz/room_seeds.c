/* Games for the room target to start from. */

#include "fixtures/protobuf_lists.h"
#include "fixtures/sample_requests.h"
#include "fixtures/scripts.h"
#include "protocol/requests.h"
#include "room/limits.h"
#include "room/room.h"

#include "room_moves.h"

#include <sinew/compact.h>

#include <stdlib.h>
#include <string.h>

static fuzz_bytes moves;

static void act(unsigned action, unsigned who, uint64_t amount)
{
    fuzz_move_add(&moves, (fuzz_move){action, who, amount});
}

static void lower(const char *limit, uint64_t amount)
{
    unsigned index = 0;
    while (strcmp(sinew_limit_table[index].name, limit) != 0) {
        index++;
    }
    act(DO_LIMIT, index, amount);
}

static void greet(unsigned who, sinew_client_def def)
{
    Sinew__V1__Subscription slowly = SINEW__V1__SUBSCRIPTION__INIT;
    SINEW_PUT(&slowly, rate, 10);
    SINEW_PUT(&slowly, backlog, 100);
    Sinew__V1__Hello hello = SINEW__V1__HELLO__INIT;
    hello.room = "a";
    hello.subscription = who == VIEWER ? &slowly : NULL;
    SINEW_PUT_NONZERO(&hello, tick_rate, def.tick_rate);
    SINEW_PUT_NONZERO(&hello, clock, (Sinew__V1__Clock)def.clock);
    SINEW_PUT_NONZERO(&hello, waits, def.waits);
    SINEW_PUT_NONZERO(&hello, predicts, def.predicts);
    SINEW_PUT_NONZERO(&hello, partial_steps, def.predicts);

    Sinew__V1__ClientMessage message = SINEW__V1__CLIENT_MESSAGE__INIT;
    message.body_case = SINEW__V1__CLIENT_MESSAGE__BODY_HELLO;
    message.hello = &hello;
    fuzz_move_add_message(&moves, (fuzz_move){DO_SEND, who}, &message.base);
}

static void remark(unsigned who, Sinew__V1__ClientMessage__BodyCase body)
{
    Sinew__V1__Empty empty = SINEW__V1__EMPTY__INIT;
    Sinew__V1__ClientMessage message = SINEW__V1__CLIENT_MESSAGE__INIT;
    message.body_case = body;
    message.goodbye = body == SINEW__V1__CLIENT_MESSAGE__BODY_GOODBYE ? &empty : NULL;
    fuzz_move_add_message(&moves, (fuzz_move){DO_SEND, who}, &message.base);
}

static sinew_character_id subject = 1; /* The character that requests for character 1 go to. */

static void readdress(ProtobufCMessage *message)
{
    for (size_t i = 0; i < message->descriptor->n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &message->descriptor->fields[i];
        void *value = (char *)message + field->offset;
        const void *quantifier = (char *)message + field->quantifier_offset;
        if (field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF &&
            *(const uint32_t *)quantifier != field->id) {
            continue;
        }
        bool is_list = field->label == PROTOBUF_C_LABEL_REPEATED;
        size_t count = is_list ? *(const size_t *)quantifier : 1;
        if (field->type == PROTOBUF_C_TYPE_MESSAGE) {
            ProtobufCMessage **parts = is_list ? *(ProtobufCMessage ***)value : value;
            for (size_t at = 0; at < count && parts[at]; at++) {
                readdress(parts[at]);
            }
        } else if (field->type == PROTOBUF_C_TYPE_UINT32 && count == 1 &&
                   strstr("characters despawn read_snapshot", field->name)) {
            if (is_list) {
                *(uint32_t **)value = &subject;
            } else if (*(uint32_t *)value == 1) {
                *(uint32_t *)value = subject;
            }
        }
    }
}

static void ask_part(unsigned who, const sinew_request *request, bool more)
{
    sinew_arena arena = {0};
    sinew_codec codec = {&arena};
    Sinew__V1__ClientMessage message = SINEW__V1__CLIENT_MESSAGE__INIT;
    sinew_request_encode(&codec, request, &message, &(sinew_expectation){0});
    fuzz_require(codec.status == SINEW_OK);
    SINEW_PUT_NONZERO(&message, more, more);
    if (subject != 1) {
        readdress(&message.base);
    }

    fuzz_move_add_message(&moves, (fuzz_move){DO_ASK, who}, &message.base);
    sinew_arena_free(&arena);
}

static void ask(unsigned who, fuzz_request_name first, fuzz_request_name last)
{
    for (size_t i = first; i <= last; i++) {
        ask_part(who, &fuzz_requests[i], false);
    }
}

static void order(unsigned who, sinew_command command, bool more)
{
    ask_part(who, &(sinew_request){SINEW_REQUEST(COMMAND), .command = &command}, more);
}

/* The root moves too fast for the bounds. */
static void step(unsigned who, sinew_character_id character, int64_t tick, bool more)
{
    sinew_frame frame = {sizeof frame,
                         character,
                         true,
                         .tick = tick,
                         .root_parts = SINEW_PART_TRANSLATION,
                         .root.translation.x = (double)tick};
    sinew_batch batch = {sizeof batch, &frame, 1};
    order(who, (sinew_command){SINEW_COMMAND_STEP, .step = &batch}, more);
}

static void add_seed(const char *name, fuzz_use use)
{
    fuzz_seed(name, use, moves.data, moves.size);
    free(moves.data);
    moves = (fuzz_bytes){0};
}

static void seed_every_request(void)
{
    greet(VIEWER, (sinew_client_def){.waits = true});
    greet(AUTHORITY, (sinew_client_def){0});
    ask(AUTHORITY, FUZZ_PUT_RIG, FUZZ_UNSUBSCRIBE);
    act(DO_SURVEY, ANYONE, 0);
    remark(AUTHORITY, SINEW__V1__CLIENT_MESSAGE__BODY_SYNC);
    remark(AUTHORITY, SINEW__V1__CLIENT_MESSAGE__BODY_GOODBYE);
    add_seed("every request", FUZZ_SWEPT);

    greet(ANYONE, (sinew_client_def){0});
    ask(ANYONE, FUZZ_DESCRIBE, FUZZ_DESCRIBE);
    add_seed("describe", FUZZ_UNSWEPT);
}

static void seed_a_player_of_its_own(void)
{
    lower("player_characters", 2);
    lower("message_bytes", 7);
    greet(PLAYER_OF_ONE, (sinew_client_def){.predicts = true});
    greet(VIEWER, (sinew_client_def){0});
    greet(PLAYER, (sinew_client_def){0});
    subject = SINEW_FIRST_PLAYER_ID;
    ask(PLAYER_OF_ONE, FUZZ_PUT_RIG, FUZZ_EDITS);
    ask(PLAYER_OF_ONE, FUZZ_POSES, FUZZ_SNAPSHOT);
    ask(VIEWER, FUZZ_STACK, FUZZ_PING);
    ask(PLAYER_OF_ONE, FUZZ_DESPAWN, FUZZ_DESPAWN);
    ask(PLAYER_OF_ONE, FUZZ_SPAWN, FUZZ_SPAWN);
    act(DO_CUT, PLAYER_OF_ONE, 0);
    act(DO_WAIT, 0, 11000);
    subject = 1;
    add_seed("a player of its own", FUZZ_UNSWEPT);
}

static void seed_a_live_room(void)
{
    const unsigned player = PLAYER_GIVEN_1_AND_2;
    lower("resend_bytes", 9000);
    lower("news_bytes", 15);
    greet(AUTHORITY, (sinew_client_def){.clock = SINEW_CLOCK_LIVE});
    ask(AUTHORITY, FUZZ_PUT_RIG, FUZZ_FIRST_STEP);
    greet(player, (sinew_client_def){.predicts = true});
    greet(VIEWER, (sinew_client_def){0});
    act(DO_STALL, VIEWER, 0);
    ask(player, FUZZ_CONTROLS, FUZZ_CONTROLS);
    step(player, 1, 1, false);
    ask(AUTHORITY, FUZZ_HITS, FUZZ_SHOOTING_STEP);
    act(DO_CUT, player, 0);
    act(DO_WAIT, 0, 400);
    act(DO_RESUME, player, 0);
    step(player, 1, 4, false);
    act(DO_PING, player, 0);
    act(DO_STALL, VIEWER, 0);
    act(DO_RESUME, VIEWER, 1);
    add_seed("a live room", FUZZ_SWEPT);
}

/* A second of several characters at the highest rate is more than one slice. */
static void seed_strides(sinew_clock clock, fuzz_use use)
{
    enum { CHARACTERS = 10, RATE = 240 };
    act(DO_HOLD, 0, 0);
    greet(AUTHORITY, (sinew_client_def){.tick_rate = RATE, .clock = clock});
    greet(VIEWER, (sinew_client_def){0});
    ask(AUTHORITY, FUZZ_PUT_RIG, FUZZ_PUT_PROFILE);
    sinew_frame frames[CHARACTERS];
    for (size_t i = 0; i < CHARACTERS; i++) {
        ask(AUTHORITY, FUZZ_SPAWN, FUZZ_SPAWN);
        frames[i] = (sinew_frame){sizeof *frames, (sinew_character_id)i + 1, true};
    }
    sinew_batch batch = {sizeof batch, frames, CHARACTERS};
    order(AUTHORITY, (sinew_command){SINEW_COMMAND_STEP, .step = &batch}, false);
    act(DO_WAIT, 0, 2000);
    for (size_t i = 0; i < CHARACTERS; i++) {
        frames[i].tick = 2 * RATE + 10;
    }
    batch.frame_count--;
    order(AUTHORITY, (sinew_command){SINEW_COMMAND_STEP, .step = &batch}, true);
    step(AUTHORITY, CHARACTERS, 2 * RATE + 10, false);
    greet(ANYONE, (sinew_client_def){.waits = true});
    greet(PLAYER_GIVEN_1_AND_2, (sinew_client_def){.predicts = true});
    act(DO_SURVEY, PLAYER, 0);
    act(DO_RESUME, VIEWER, 0);
    act(DO_CUT, AUTHORITY, 0);
    act(DO_HOLD, 0, 0);
    add_seed("strides", use);
}

/* A whole frame, and then deltas. */
static void stream_compactly(unsigned who)
{
    sinew_rig *rig;
    sinew_compact_table *table;
    sinew_compact_encoder *encoder;
    fuzz_require(sinew_rig_create(fuzz_requests[FUZZ_PUT_RIG].command->put_rig, &rig, NULL) ==
                 SINEW_OK);
    sinew_compact_table_def table_def = {sizeof table_def, rig};
    fuzz_require(sinew_compact_table_create(&table_def, &table, NULL) == SINEW_OK);
    sinew_compact_encoder_def def = {sizeof def, table, .takes_frames = true};
    fuzz_require(sinew_compact_encoder_create(&def, &encoder, NULL) == SINEW_OK);
    for (int tick = 10; tick < 13; tick++) {
        uint8_t bytes[256];
        sinew_compact_bytes compact = {bytes};
        sinew_vec3 hips = {(float)(tick - 10), 1, 0};
        sinew_frame frame = {sizeof frame, 1, true, .tick = tick, .translations = {&hips, 1}};
        sinew_compact_encoder_push_frame(encoder, &frame, NULL);
        fuzz_require(sinew_compact_encoder_write(encoder, tick > 10, bytes, sizeof bytes,
                                                 &compact.size, NULL) == SINEW_OK);
        sinew_batch batch = {sizeof batch, &frame, 1};
        sinew_request request = fuzz_requests[FUZZ_STEP_COMPACTLY];
        request.command = &(sinew_command){SINEW_COMMAND_STEP, .step = &batch};
        request.compact = &compact;
        ask_part(who, &request, false);
    }
    sinew_compact_encoder_destroy(encoder);
    sinew_compact_table_destroy(table);
    sinew_rig_destroy(rig);
}

static void seed_compact_poses(void)
{
    const unsigned player = PLAYER_GIVEN_1_AND_2;
    greet(AUTHORITY, (sinew_client_def){0});
    greet(player, (sinew_client_def){.predicts = true});
    greet(VIEWER, (sinew_client_def){0});
    ask(AUTHORITY, FUZZ_PUT_RIG, FUZZ_FIRST_STEP);
    ask(VIEWER, FUZZ_SUBSCRIBE_COMPACTLY, FUZZ_SUBSCRIBE_COMPACTLY);
    ask(AUTHORITY, FUZZ_ADVANCE, FUZZ_STEP_COMPACTLY);
    act(DO_CUT, VIEWER, 0);
    stream_compactly(player);
    act(DO_RESUME, VIEWER, 0);
    step(player, 1, 20, false);
    ask(AUTHORITY, FUZZ_DESPAWN, FUZZ_DESPAWN);
    add_seed("compact poses", FUZZ_SWEPT);
}

static void order_in_slices(unsigned who, sinew_command command, uint64_t sequence)
{
    enum { SLICE_BYTES = 700 };
    sinew_arena arena = {0};
    Sinew__V1__ClientMessage whole = SINEW__V1__CLIENT_MESSAGE__INIT, part = whole;
    SINEW_PUT(&whole, sequence, sequence);
    whole.body_case = SINEW__V1__CLIENT_MESSAGE__BODY_COMMAND;
    whole.command = sinew_encode(&(sinew_codec){&arena}, &sinew_wire_command, NULL, &command);
    uint8_t bytes[4 * SLICE_BYTES];
    size_t size = protobuf_c_message_pack(&whole.base, bytes);
    for (size_t at = 0; at < size; at += SLICE_BYTES) {
        SINEW_PUT_NONZERO(&part, more, size - at > SLICE_BYTES);
        SINEW_PUT(&part, slice,
                  ((ProtobufCBinaryData){part.more ? SLICE_BYTES : size - at, bytes + at}));
        fuzz_move_add_message(&moves, (fuzz_move){DO_ASK, who}, &part.base);
    }
    sinew_arena_free(&arena);
}

/* Its mesh goes in slices both ways, and is asked for again. */
static void seed_a_level(void)
{
    static const sinew_vec3 vertices[90] = {{0, 0, 0}, {1, 0, 0}, {0, 0, 1}};
    static const uint32_t triangle[] = {0, 1, 2};
    static const sinew_mesh_def mesh = {sizeof mesh, vertices, SINEW_COUNT(vertices), triangle, 1};
    static const sinew_piece_def lift = {sizeof lift, "lift", .mesh = &mesh};
    static const sinew_place_event raised = {"lift", {0, 1, 0}, .has_translation = true};
    static const sinew_place_list places = {sizeof places, &raised, 1};
    lower("message_bytes", 0);
    greet(AUTHORITY, (sinew_client_def){0});
    greet(VIEWER, (sinew_client_def){0});
    order_in_slices(AUTHORITY, (sinew_command){SINEW_COMMAND_PUT_PIECE, .put_piece = &lift}, 1);
    greet(PLAYER, (sinew_client_def){.predicts = true});
    order(AUTHORITY, (sinew_command){SINEW_COMMAND_PLACE, .place = &places}, false);
    act(DO_RESUME, VIEWER, 2);
    order(AUTHORITY, (sinew_command){SINEW_COMMAND_DROP_PIECE, .drop = "lift"}, false);
    add_seed("a level", FUZZ_SWEPT);
}

static void seed_script(const fuzz_script *script)
{
    greet(AUTHORITY, (sinew_client_def){0});
    greet(PLAYER_GIVEN_1_AND_2, (sinew_client_def){.predicts = true});
    greet(VIEWER, (sinew_client_def){0});
    for (size_t i = 0; i < script->count; i++) {
        order(AUTHORITY, script->commands[i], false);
    }
    add_seed(script->name, FUZZ_UNSWEPT);
}

void fuzz_make_seeds(void)
{
    seed_every_request();
    seed_a_player_of_its_own();
    seed_a_live_room();
    seed_compact_poses();
    seed_a_level();
    seed_strides(SINEW_CLOCK_DRIVEN, FUZZ_SWEPT);
    seed_strides(SINEW_CLOCK_LIVE, FUZZ_UNSWEPT);
    fuzz_visit_scripts(seed_script);
}
