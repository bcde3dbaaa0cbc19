#include "samples.h"

#include "check.h"
#include "wire/mappings.h"

#include <float.h>

#define ALL(array) (array), SINEW_COUNT(array)
#define SIZED(type) .size = sizeof(type)

static const sinew_curve_point points[] = {{0, 0.1f}, {1, -0.0f}};

static const sinew_setting settings[] = {
    {"none", SINEW_NONE},
    {"on", SINEW_BOOL(true)},
    {"off", SINEW_BOOL(false)},
    {"chains.0.drag", SINEW_NUMBER(0.1)},
    {"zero", SINEW_NUMBER(-0.0)},
    {"target", SINEW_VECTOR(1e11 + 0.001, -0.0, DBL_MIN)},
    {"turn", SINEW_ROTATION(0.1, 0.2, 0.3, 0.4)},
    {"bone", SINEW_TEXT("頭 \xf0\x9f\x90\x8d")},
    {"blank", SINEW_TEXT("")},
    {"curve", SINEW_CURVE(points, 2)},
    {"flat", SINEW_CURVE(NULL, 0)},
    {"colliders", SINEW_LIST},
    {"plane", SINEW_GROUP},
};

static const sinew_binding bindings[] = {{"target", "gaze"}, {"influence", "calm"}};

static const sinew_modifier_def modifiers[] = {
    {SIZED(sinew_modifier_def), "hair", "spring_chain", ALL(settings), ALL(bindings)},
    {SIZED(sinew_modifier_def), NULL, "look_at"},
};

const sinew_event sample_events[] = {
    {SINEW_EVENT(SET), .set = {"hair", ALL(settings)}},
    {SINEW_EVENT(BIND), .bind = {"head", "target", "gaze"}},
    {SINEW_EVENT(TWEEN), .tween = {"head", "influence", "calm", 0.1, 0.3, SINEW_TRANSITION_SPRING,
                                   SINEW_EASE_OUT_IN, true}},
    {SINEW_EVENT(RESET), .reset = {"hair"}},
    {SINEW_EVENT(TELEPORT), .teleport = {SINEW_TELEPORT_RESET}},
    {SINEW_EVENT(HIT), .hit = {{1, 2, 3}, 20.5f, "Head", true, {0.1, 0.2, 1e9}}},
    {SINEW_EVENT(IMPULSE), .impulse = {"ear", {1, 2, 3}, {4, 5, 6}}},
    {SINEW_EVENT(PLAY), .play = {"step"}},
    {SINEW_EVENT(INSERT), .insert = {&modifiers[0], 0}},
    {SINEW_EVENT(REMOVE), .remove = {"tail"}},
    {SINEW_EVENT(MOVE), .move = {"hair", 0}},
    {SINEW_EVENT(SWAP), .swap = {"rifle", 0.2}},
    {SINEW_EVENT(ENTER), .enter = {"aim", true, 0}},
    {SINEW_EVENT(LEAVE), .leave = {"aim", true, 0.7}},
    {SINEW_EVENT(TRACK), .track = {"gaze", UINT32_MAX, "Head", {0, 0.1f, -0.0f}}},
    {SINEW_EVENT(LOD), .lod = -3},
    {SINEW_EVENT(LAYERS), .layers = 0x80000001},
    {SINEW_EVENT(TAG), .tag = UINT64_MAX},
    /* What is absent must stay absent, and a zero must not become the wire's default. */
    {SINEW_EVENT(RESET)},
    {SINEW_EVENT(HIT), .hit = {{0, 0, 1}}},
    {SINEW_EVENT(LEAVE), .leave = {"aim"}},
};

static const sinew_bone_def bones[] = {
    {"Head", 1, {{0.1f, FLT_MIN, -0.0f}, {1, 2, 3, 4}, {5, 6, 7}}},
    {"Hips", SINEW_NO_BONE, SINEW_IDENTITY},
    {"Hat", 0, {{0}}},
};
static const sinew_humanoid_bone roles[] = {{"Hips", "Pelvis"}};
static const sinew_rig_def rig = {SIZED(rig), "body", ALL(bones), ALL(roles)};

static const sinew_variable_def variables[] = {
    {SIZED(sinew_variable_def), "gaze", SINEW_NONE},
    {SIZED(sinew_variable_def), "calm", SINEW_NUMBER(0.5)},
};
static const sinew_state_def states[] = {
    {SIZED(sinew_state_def), "aim", &sample_events[0], 2, &sample_events[2], 1},
};
static const sinew_hitbox_def hitboxes[] = {
    {SIZED(sinew_hitbox_def), "head", "Head", {1, 2, 3}, {4, 5, 6}, 0.1f},
};
static const char *const presets[] = {"dialogue", "shared_gaze"};
static const sinew_bounds_def bounds = {SIZED(bounds), 0, 2, 3, 4, true};
static const sinew_profile_def profile = {
    SIZED(profile), "hero",      "body",        "mocap",      ALL(variables),
    ALL(modifiers), ALL(states), ALL(hitboxes), ALL(presets), &bounds,
};
static const sinew_property_set_def property_set = {SIZED(property_set), "soft", "wiggle_rotation",
                                                    ALL(settings)};
static const sinew_spawn_def spawn = {SIZED(spawn), 7, "hero"};

static const float numbers[20] = {0.1f, -0.0f, FLT_MAX, FLT_TRUE_MIN, 5,  6,  7,  8,  9,  10,
                                  11,   12,    13,      14,           15, 16, 17, 18, 19, 20};
static const sinew_bone indices[] = {4095, -1};
static const sinew_assignment assignments[] = {{"gaze", SINEW_VECTOR(1, 2, 3)},
                                               {"calm", SINEW_NONE}};
static const sinew_frame frames[] = {
    {SIZED(sinew_frame), .character = 7, .time = 0.1, .root_parts = SINEW_PART_ALL,
     .root = {{10000.001, 2, 3}, {4, 5, 6, 7}, {8, 9, 10}}, .space = SINEW_SPACE_SKELETON,
     .transforms = {numbers, 2}, .translations = {numbers + 1, 2, indices},
     .rotations = {numbers + 2, 3}, .scales = {numbers + 3, 1, indices}, .variables = assignments,
     .variable_count = 2, .events = sample_events, .event_count = SAMPLE_EVENT_COUNT},
    {SIZED(sinew_frame), .character = 8, .by_tick = true, .tick = INT64_MIN,
     .root_parts = SINEW_PART_ROTATION, .root = {.rotation = {1, 2, 3, 4}}},
    {SIZED(sinew_frame), .character = 9, .by_tick = true},
};
static const sinew_character_id ignored[] = {7, UINT32_MAX};
static const sinew_query shots[] = {
    {SIZED(sinew_query),
     SINEW_QUERY_SWEEP,
     {0.1, 2, 3},
     {4, 5, 6},
     0.7f,
     0.8,
     true,
     0.9,
     10,
     ALL(ignored),
     11,
     12},
    {SIZED(sinew_query), .has_time = true},
    {SIZED(sinew_query)},
};
static const sinew_batch batch = {SIZED(batch), ALL(frames), ALL(shots)};
static const sinew_event_list events = {SIZED(events), 7, ALL(sample_events)};
static const sinew_wind wind = {SIZED(wind), {1, 2, 3}, 0.4f, 0.5f, 6};

const sinew_command sample_commands[] = {
    {SINEW_COMMAND_PUT_RIG, .put_rig = &rig},
    {SINEW_COMMAND_PUT_PROFILE, .put_profile = &profile},
    {SINEW_COMMAND_PUT_PROPERTY_SET, .put_property_set = &property_set},
    {SINEW_COMMAND_DROP_RIG, .drop = "body"},
    {SINEW_COMMAND_DROP_PROFILE, .drop = "hero"},
    {SINEW_COMMAND_DROP_PROPERTY_SET, .drop = ""},
    {SINEW_COMMAND_SPAWN, .spawn = &spawn},
    {SINEW_COMMAND_DESPAWN, .despawn = 7},
    {SINEW_COMMAND_STEP, .step = &batch},
    {SINEW_COMMAND_EVENTS, .events = &events},
    {SINEW_COMMAND_WIND, .wind = &wind},
};

sinew_bytes pack_command(const sinew_command *command, uint64_t sequence)
{
    sinew_arena arena = {0};
    sinew_error error;
    sinew_codec codec = {&arena, &error};
    Sinew__V1__ClientMessage message = SINEW__V1__CLIENT_MESSAGE__INIT;
    SINEW_PUT(&message, sequence, sequence);
    message.body_case = SINEW__V1__CLIENT_MESSAGE__BODY_COMMAND;
    message.command = sinew_encode(&codec, &sinew_wire_command, NULL, command);
    expect_ok(codec.status, &error);

    sinew_bytes bytes = {0};
    size_t size = protobuf_c_message_get_packed_size(&message.base);
    bytes.end = protobuf_c_message_pack(&message.base, present(sinew_bytes_reserve(&bytes, size)));
    sinew_arena_free(&arena);
    return bytes;
}
