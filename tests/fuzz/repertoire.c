#include "repertoire.h"

#include "support/memory.h"

#define LIST(array) array, SINEW_COUNT(array)

/* ---- Definitions ---- */

static const sinew_bone_def bones[] = {
    {"a", SINEW_NO_BONE, {{0, 1, 0}, {0, 0, 0, 1}, {1, 1, 1}}},
    {"b", 0, {{0, 0.5f, 0}, {0, 0, 0, 1}, {1, 1, 1}}},
};
static const sinew_humanoid_bone humanoid[] = {{"Hips", "a"}, {"Head", "b"}};
static const sinew_rig_def rig = {sizeof rig, "r", LIST(bones), LIST(humanoid)};

static const sinew_setting soft[] = {{"properties.spring_freq", SINEW_NUMBER(2)}};
static const sinew_property_set_def set = {sizeof set, "s", "wiggle_rotation", LIST(soft)};

static const sinew_setting on_head[] = {{"bone", SINEW_TEXT("b")},
                                        {"property_set", SINEW_TEXT("s")}};
static const sinew_modifier_def stack[] = {{sizeof *stack, "w", "wiggle_rotation", LIST(on_head)},
                                           {sizeof *stack, "h", "hit_reaction", on_head, 1}};
static const sinew_modifier_def extra = {sizeof extra, "x", "look_at", on_head, 1};
static const sinew_variable_def variables[] = {{sizeof *variables, "v", SINEW_NUMBER(0.5)},
                                               {sizeof *variables, "g"}};
static const sinew_event resets[] = {{SINEW_EVENT(RESET)}};
static const sinew_state_def states[] = {{sizeof *states, "z", LIST(resets)}};
static const sinew_hitbox_def hitboxes[] = {{sizeof *hitboxes, "o", "b", .radius = 0.25f}};
static const sinew_profile_def profile = {
    sizeof profile, "p", "r", NULL, LIST(variables), LIST(stack), LIST(states), LIST(hitboxes)};

/* ---- A character ---- */

static const char *const shared[] = {"v"}, *const head[] = {"Head"};
static const sinew_character_id characters[] = {1};
static const sinew_spawn_def spawn = {sizeof spawn, 0, "p"};
static const sinew_spawn_options options = {sizeof options, 0, "hi", 2, LIST(shared)};
static const sinew_view view = {sizeof view, SINEW_SPACE_SKELETON, LIST(head), .hash = true};
static const sinew_subscription subscription = {sizeof subscription, .verdicts = true};
static const sinew_view compactly = {sizeof compactly, .precision = 0.001f};
static const sinew_view sparingly = {sizeof sparingly, .precision = 0.001f, .changed_only = true};
static const sinew_subscription compact_subscription = {sizeof subscription, .view = &compactly};

static const sinew_setting faint[] = {{"influence", SINEW_NUMBER(0.5)}};
static const sinew_event controls[] = {
    {SINEW_EVENT(TWEEN), .tween = {.variable = "v", .to = 1, .duration = 1}},
    {SINEW_EVENT(ENTER), .enter = {"z"}},
    {SINEW_EVENT(TRACK), .track = {"g", 1, "b"}},
};
static const sinew_event edits[] = {
    {SINEW_EVENT(SWAP), .swap = {"p", 0.1}},
    {SINEW_EVENT(SET), .set = {"w", LIST(faint)}},
    {SINEW_EVENT(INSERT), .insert = {&extra, -1}},
    {SINEW_EVENT(TELEPORT)},
};
static const sinew_event hits[] = {
    {SINEW_EVENT(HIT), .hit = {{1, 0, 0}, 10}},
    {SINEW_EVENT(LAYERS), .layers = 3},
    {SINEW_EVENT(TAG), .tag = 7},
};
static const sinew_event_list lists[] = {{sizeof *lists, 1, LIST(controls)},
                                         {sizeof *lists, 1, LIST(edits)},
                                         {sizeof *lists, 1, LIST(hits)}};

static const sinew_vec3 lifted[] = {{0, 1.1f, 0}};
static const sinew_assignment calm[] = {{"v", SINEW_NUMBER(0)}};
static const sinew_frame frames[] = {
    {sizeof *frames, 1, .translations = {LIST(lifted)}},
    {sizeof *frames, 1, true, .tick = 3, .variables = calm, .variable_count = 1},
    {sizeof *frames, 1, true, .tick = 5},
};
static const sinew_query ray = {sizeof ray, .origin = {0, 1.5, 5}, .direction = {0, 0, -1}};
static const sinew_query shot = {sizeof shot, .origin = {0, 1.5, 5}, .direction = {0, 0, -1},
                                 .strength = 5};
static const sinew_batch steps[] = {{sizeof *steps, &frames[0], 1},
                                    {sizeof *steps, &frames[1], 1, &shot, 1},
                                    {sizeof *steps, &frames[2], 1}};
static const sinew_wind wind = {sizeof wind, {1, 0, 0}};

#define COMMAND(kind, ...)                                                                         \
    SINEW_REQUEST(COMMAND), .command = &(const sinew_command)                                      \
    {                                                                                              \
        SINEW_COMMAND_##kind, __VA_ARGS__                                                          \
    }

const sinew_request fuzz_requests[FUZZ_REQUESTS] = {
    [FUZZ_PUT_RIG] = {COMMAND(PUT_RIG, .put_rig = &rig)},
    [FUZZ_PUT_SET] = {COMMAND(PUT_PROPERTY_SET, .put_property_set = &set)},
    [FUZZ_PUT_PROFILE] = {COMMAND(PUT_PROFILE, .put_profile = &profile)},
    [FUZZ_SUBSCRIBE] = {SINEW_REQUEST(SUBSCRIBE), .subscription = &subscription},
    [FUZZ_SPAWN] = {COMMAND(SPAWN, .spawn = &spawn), .spawn = &options},
    [FUZZ_FIRST_STEP] = {COMMAND(STEP, .step = &steps[0])},
    [FUZZ_CONTROLS] = {COMMAND(EVENTS, .events = &lists[0])},
    [FUZZ_EDITS] = {COMMAND(EVENTS, .events = &lists[1])},
    [FUZZ_HITS] = {COMMAND(EVENTS, .events = &lists[2])},
    [FUZZ_SHOOTING_STEP] = {COMMAND(STEP, .step = &steps[1]), .view = &view},
    [FUZZ_POSES] = {SINEW_REQUEST(POSES), .characters = characters, .character_count = 1},
    [FUZZ_QUERY] = {SINEW_REQUEST(QUERY), .query = &ray},
    [FUZZ_BONE] = {SINEW_REQUEST(BONE), 1, .bone = "b"},
    [FUZZ_GET] = {SINEW_REQUEST(GET), 1, .path = "v"},
    [FUZZ_STACK] = {SINEW_REQUEST(STACK), 1},
    [FUZZ_GIZMOS] = {SINEW_REQUEST(GIZMOS), 1, .modifier = "w"},
    [FUZZ_PING] = {SINEW_REQUEST(PING)},
    [FUZZ_SNAPSHOT] = {SINEW_REQUEST(SNAPSHOT), 1},
    [FUZZ_ADVANCE] = {SINEW_REQUEST(ADVANCE), .time = 1},
    [FUZZ_SUBSCRIBE_COMPACTLY] = {SINEW_REQUEST(SUBSCRIBE), .subscription = &compact_subscription},
    [FUZZ_POSES_COMPACTLY] = {SINEW_REQUEST(POSES), .view = &sparingly, .characters = characters,
                              .character_count = 1},
    [FUZZ_STEP_COMPACTLY] = {COMMAND(STEP, .step = &steps[2]), .view = &sparingly},
    [FUZZ_WIND] = {COMMAND(WIND, .wind = &wind)},
    [FUZZ_DESPAWN] = {COMMAND(DESPAWN, .despawn = 1)},
    [FUZZ_DROP_PROFILE] = {COMMAND(DROP_PROFILE, .drop = "p")},
    [FUZZ_UNSUBSCRIBE] = {SINEW_REQUEST(UNSUBSCRIBE)},
    [FUZZ_DESCRIBE] = {SINEW_REQUEST(DESCRIBE)},
};
