#include "samples.h"

#include "same.h"
#include "same_members.h"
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
    {SINEW_EVENT(HIT), .hit = {{1, 2, 3}, 20.5f, "Head", true, {0.1, 0.2, 1e9}},
     .blast_radius = 2.5},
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
    {SINEW_EVENT(TAG), .tag = UINT64_MAX, .time = 0.1, .has_time = true},
    {SINEW_EVENT(PLAY_MOTION), .play_motion = {"body", "roll", true, 0}},
    {SINEW_EVENT(PLACE), .place = {"door", {0.1, 2, 3}, {4, 5, 6, 7}, true, true, true}},
    /* What is absent must stay absent, and a zero must not become the wire's default. */
    {SINEW_EVENT(RESET)},
    {SINEW_EVENT(HIT), .hit = {{0, 0, 1}}},
    {SINEW_EVENT(LEAVE), .leave = {"aim"}},
    {SINEW_EVENT(PLAY_MOTION), .play_motion = {"body", "roll"}},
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
static const sinew_bounds_def bounds = {SIZED(bounds), 0, 2, 3, 4, true, 5, 6, 7, 8, 9, 10, true};
static const sinew_profile_def profile = {
    SIZED(profile), "hero",      "body",        "mocap",      ALL(variables),
    ALL(modifiers), ALL(states), ALL(hitboxes), ALL(presets), &bounds,
};
static const sinew_property_set_def property_set = {SIZED(property_set), "soft", "wiggle_rotation",
                                                    ALL(settings)};
static const sinew_spawn_def spawn = {SIZED(spawn), 7, "hero", true};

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
     .variable_count = 2, .events = sample_events, .event_count = SINEW_COUNT(sample_events)},
    {SIZED(sinew_frame), .character = 8, .by_tick = true, .tick = INT64_MIN,
     .root_parts = SINEW_PART_ROTATION, .root = {.rotation = {1, 2, 3, 4}}},
    {SIZED(sinew_frame), .character = 9, .by_tick = true},
};
static const sinew_character_id ignored[] = {7, UINT32_MAX};
static const double times[] = {0.25, -14};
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
     12,
     true,
     13,
     true,
     true,
     ignored,
     ALL(times)},
    {SIZED(sinew_query), .has_time = true},
    {SIZED(sinew_query)},
};
static const sinew_batch batch = {SIZED(batch), ALL(frames), ALL(shots)};
static const sinew_event_list events = {SIZED(events), 7, ALL(sample_events)};
static const sinew_wind wind = {SIZED(wind), {1, 2, 3}, 0.4f, 0.5f, 6};

static const sinew_marker_def marker = {sizeof marker, "step", 0.1};
static const sinew_clip_def clip = {sizeof clip, "jog", "a\0b", 3, &marker, 1};

static const sinew_vec3 vertices[] = {{0, 0, 0}, {1, 0, 0.1f}, {0, 2, 3}};
static const uint32_t triangles[] = {0, 1, 2, 2, 1, 0};
static const sinew_mesh_def mesh = {sizeof mesh, ALL(vertices), triangles, 2};
static const sinew_piece_def piece = {sizeof piece, "ramp", {0.1, 2, 3}, {4, 5, 6, 7}, 8,
                                      {1, 2, 0.1f}, &mesh};
static const sinew_place_event place = {"door", .rotation = {0, 1, 0, 0}, .has_rotation = true};
static const sinew_place_list places = {sizeof places, &place, 1, true, 0.1};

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
    {SINEW_COMMAND_PUT_CLIP, .put_clip = &clip},
    {SINEW_COMMAND_DROP_CLIP, .drop = "jog"},
    {SINEW_COMMAND_PUT_PIECE, .put_piece = &piece},
    {SINEW_COMMAND_DROP_PIECE, .drop = "ramp"},
    {SINEW_COMMAND_PLACE, .place = &places},
};

const size_t sample_command_count = SINEW_COUNT(sample_commands);
const size_t sample_event_count = SINEW_COUNT(sample_events);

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

/* ---- Comparing them ---- */

static void same_place(const sinew_place_event *a, const sinew_place_event *b)
{
    TEXT(piece), BITS(translation), BITS(rotation);
    BITS(has_translation), BITS(has_rotation), BITS(teleport);
}

static void same_piece(const sinew_piece_def *a, const sinew_piece_def *b)
{
    BITS(size), TEXT(name), BITS(translation), BITS(rotation), BITS(layers), BITS(box);
    assert_int_equal(a->mesh == NULL, b->mesh == NULL);
    if (a->mesh && b->mesh) {
        BITS(mesh->size), BITS(mesh->vertex_count), BITS(mesh->triangle_count);
        same_bytes(a->mesh->vertices, b->mesh->vertices, a->mesh->vertex_count * sizeof *vertices);
        same_bytes(a->mesh->triangles, b->mesh->triangles,
                   3 * a->mesh->triangle_count * sizeof *triangles);
    }
}

static void same_setting(const sinew_setting *a, const sinew_setting *b)
{
    TEXT(path);
    same_value(&a->value, &b->value);
}

static void same_binding(const sinew_binding *a, const sinew_binding *b)
{
    TEXT(path), TEXT(variable);
}

static void same_modifier(const sinew_modifier_def *a, const sinew_modifier_def *b)
{
    BITS(size), TEXT(name), TEXT(type);
    EACH(settings, setting_count, same_setting);
    EACH(bindings, binding_count, same_binding);
}

static void same_event(const sinew_event *a, const sinew_event *b)
{
    BITS(size), BITS(kind), BITS(has_time), BITS(time);
    switch (a->kind) {
    case SINEW_EVENT_SET:
        TEXT(set.modifier);
        EACH(set.settings, set.setting_count, same_setting);
        break;
    case SINEW_EVENT_BIND:
        TEXT(bind.modifier), TEXT(bind.path), TEXT(bind.variable);
        break;
    case SINEW_EVENT_TWEEN:
        TEXT(tween.modifier), TEXT(tween.path), TEXT(tween.variable), BITS(tween.to);
        BITS(tween.duration), BITS(tween.transition), BITS(tween.ease), BITS(tween.then_deactivate);
        break;
    case SINEW_EVENT_RESET:
    case SINEW_EVENT_PLAY:
    case SINEW_EVENT_REMOVE:
        TEXT(reset.modifier);
        break;
    case SINEW_EVENT_TELEPORT:
        BITS(teleport.mode);
        break;
    case SINEW_EVENT_HIT:
        BITS(hit.direction), BITS(hit.strength), TEXT(hit.bone), BITS(hit.has_point);
        BITS(hit.point), BITS(blast_radius);
        break;
    case SINEW_EVENT_IMPULSE:
        TEXT(impulse.modifier), BITS(impulse.force), BITS(impulse.torque);
        break;
    case SINEW_EVENT_INSERT:
        same_modifier(a->insert.modifier, b->insert.modifier), BITS(insert.index);
        break;
    case SINEW_EVENT_MOVE:
        TEXT(move.modifier), BITS(move.index);
        break;
    case SINEW_EVENT_SWAP:
        TEXT(swap.profile), BITS(swap.fade);
        break;
    case SINEW_EVENT_ENTER:
    case SINEW_EVENT_LEAVE:
        TEXT(enter.state), BITS(enter.has_duration), BITS(enter.duration);
        break;
    case SINEW_EVENT_TRACK:
        TEXT(track.variable), BITS(track.character), TEXT(track.bone), BITS(track.offset);
        break;
    case SINEW_EVENT_LOD:
    case SINEW_EVENT_LAYERS:
        BITS(layers);
        break;
    case SINEW_EVENT_TAG:
        BITS(tag);
        break;
    case SINEW_EVENT_PLAY_MOTION:
        TEXT(play_motion.modifier), TEXT(play_motion.motion);
        BITS(play_motion.has_fade), BITS(play_motion.fade);
        break;
    case SINEW_EVENT_PLACE:
        same_place(&a->place, &b->place);
        break;
    }
}

static void same_marker(const sinew_marker_def *a, const sinew_marker_def *b)
{
    BITS(size), TEXT(name), BITS(time);
}

static void same_bone(const sinew_bone_def *a, const sinew_bone_def *b)
{
    TEXT(name), BITS(parent), BITS(rest);
}

static void same_role(const sinew_humanoid_bone *a, const sinew_humanoid_bone *b)
{
    TEXT(role), TEXT(bone);
}

static void same_variable(const sinew_variable_def *a, const sinew_variable_def *b)
{
    BITS(size), TEXT(name), same_value(&a->value, &b->value);
}

static void same_state(const sinew_state_def *a, const sinew_state_def *b)
{
    BITS(size), TEXT(name);
    EACH(enter, enter_count, same_event);
    EACH(leave, leave_count, same_event);
}

static void same_hitbox(const sinew_hitbox_def *a, const sinew_hitbox_def *b)
{
    BITS(size), TEXT(name), TEXT(bone), BITS(from), BITS(to), BITS(radius);
}

static void same_profile(const sinew_profile_def *a, const sinew_profile_def *b)
{
    BITS(size), TEXT(name), TEXT(rig), TEXT(source_rig);
    EACH(variables, variable_count, same_variable);
    EACH(stack, modifier_count, same_modifier);
    EACH(states, state_count, same_state);
    EACH(hitboxes, hitbox_count, same_hitbox);
    EACH(presets, preset_count, same_listed_text);
    assert_int_equal(a->bounds == NULL, b->bounds == NULL);
    if (a->bounds && b->bounds) {
        BITS(bounds->max_bone_offset), BITS(bounds->max_hips_offset), BITS(bounds->max_scale);
        BITS(bounds->max_root_speed), BITS(bounds->may_teleport), BITS(bounds->max_lag),
            BITS(bounds->max_root_tilt), BITS(bounds->max_turn_speed), BITS(bounds->max_hips_speed),
            BITS(bounds->max_limb_speed), BITS(bounds->max_depth), BITS(bounds->free_joints);
    }
}

static void same_channel(const sinew_channel *a, const sinew_channel *b, size_t size)
{
    BITS(count);
    same_bytes(a->values, b->values, a->count * size);
    assert_int_equal(a->bones == NULL, b->bones == NULL);
    same_bytes(a->bones, b->bones, a->bones ? a->count * sizeof *a->bones : 0);
}

static void same_assignment(const sinew_assignment *a, const sinew_assignment *b)
{
    TEXT(variable), same_value(&a->value, &b->value);
}

static void same_frame(const sinew_frame *a, const sinew_frame *b)
{
    BITS(size), BITS(character), BITS(by_tick), BITS(time), BITS(tick), BITS(root_parts);
    if (a->root_parts & SINEW_PART_TRANSLATION) {
        BITS(root.translation);
    }
    if (a->root_parts & SINEW_PART_ROTATION) {
        BITS(root.rotation);
    }
    if (a->root_parts & SINEW_PART_SCALE) {
        BITS(root.scale);
    }
    BITS(space);
    same_channel(&a->transforms, &b->transforms, sizeof(sinew_transform));
    same_channel(&a->translations, &b->translations, sizeof(sinew_vec3));
    same_channel(&a->rotations, &b->rotations, sizeof(sinew_quat));
    same_channel(&a->scales, &b->scales, sizeof(sinew_vec3));
    EACH(variables, variable_count, same_assignment);
    EACH(events, event_count, same_event);
}

static void same_query(const sinew_query *a, const sinew_query *b)
{
    BITS(size), BITS(kind), BITS(origin), BITS(direction), BITS(radius), BITS(max_distance);
    BITS(has_time), BITS(time), BITS(mask), BITS(ignore_count), BITS(max_contacts), BITS(strength);
    BITS(has_range), BITS(range), BITS(every_hitbox), BITS(meets_untrusted);
    BITS(timed_count);
    same_bytes(a->timed, b->timed, a->timed_count * sizeof *a->timed);
    same_bytes(a->times, b->times, a->timed_count * sizeof *a->times);
    same_bytes(a->ignore, b->ignore, a->ignore_count * sizeof *a->ignore);
}

void same_command(const sinew_command *a, const sinew_command *b)
{
    BITS(kind);
    switch (a->kind) {
    case SINEW_COMMAND_PUT_RIG:
        BITS(put_rig->size), TEXT(put_rig->name);
        EACH(put_rig->bones, put_rig->bone_count, same_bone);
        EACH(put_rig->humanoid, put_rig->humanoid_count, same_role);
        break;
    case SINEW_COMMAND_PUT_PROFILE:
        same_profile(a->put_profile, b->put_profile);
        break;
    case SINEW_COMMAND_PUT_PROPERTY_SET:
        BITS(put_property_set->size), TEXT(put_property_set->name), TEXT(put_property_set->type);
        EACH(put_property_set->settings, put_property_set->setting_count, same_setting);
        break;
    case SINEW_COMMAND_PUT_CLIP:
        BITS(put_clip->size), TEXT(put_clip->name), BITS(put_clip->data_size);
        assert_memory_equal(a->put_clip->data, b->put_clip->data, a->put_clip->data_size);
        EACH(put_clip->markers, put_clip->marker_count, same_marker);
        break;
    case SINEW_COMMAND_PUT_PIECE:
        same_piece(a->put_piece, b->put_piece);
        break;
    case SINEW_COMMAND_PLACE:
        BITS(place->size), BITS(place->has_time), BITS(place->time);
        EACH(place->places, place->place_count, same_place);
        break;
    case SINEW_COMMAND_DROP_PIECE:
    case SINEW_COMMAND_DROP_CLIP:
    case SINEW_COMMAND_DROP_RIG:
    case SINEW_COMMAND_DROP_PROFILE:
    case SINEW_COMMAND_DROP_PROPERTY_SET:
        TEXT(drop);
        break;
    case SINEW_COMMAND_SPAWN:
        BITS(spawn->size), BITS(spawn->character), TEXT(spawn->profile), BITS(spawn->untrusted);
        break;
    case SINEW_COMMAND_DESPAWN:
        BITS(despawn);
        break;
    case SINEW_COMMAND_STEP:
        BITS(step->size);
        EACH(step->frames, step->frame_count, same_frame);
        EACH(step->shots, step->shot_count, same_query);
        break;
    case SINEW_COMMAND_EVENTS:
        BITS(events->size), BITS(events->character);
        EACH(events->events, events->event_count, same_event);
        break;
    case SINEW_COMMAND_WIND:
        BITS(wind->size), BITS(wind->velocity), BITS(wind->gust), BITS(wind->gust_period);
        BITS(wind->seed);
        break;
    }
}
