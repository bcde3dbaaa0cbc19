#include "character_file/file_rows.h"

#include <sinew/event.h>

#define ROW(row_kind, key, text) .name = (key), .kind = SINEW_ROW_##row_kind, .meaning = (text)
#define NO_DEFAULT .presence = 1
#define ANY 1e30

/* clang-format off */
static const sinew_row wind[] = {
    {ROW(VECTOR, "velocity", "Along the world's axes."), .unit = "m/s"},
    {ROW(NUMBER, "gust", "The most that gusts add or take."), .unit = "m/s", .max = 1000},
    {ROW(NUMBER, "gust_period", "From one gust to the next. 0: two seconds."), .unit = "s",
     .max = ANY},
    {ROW(INTEGER, "seed", "Picks the gusts."), .max = UINT32_MAX},
    {0},
};

const sinew_row sinew_file_rows[] = {
    {ROW(NAME, "$schema", "Where an editor finds this schema.")},
    {ROW(INTEGER, "tick_rate", "Ticks a second."), .initial = {60}, .min = 1,
     .max = SINEW_MAX_TICK_RATE},
    {ROW(GROUP, "wind", "The wind that every spring chain feels."), .rows = wind},
    {0},
};

static const sinew_row bone[] = {
    {ROW(NAME, "name", "Unique in its rig."), .required = true},
    {ROW(NAME, "parent", "A root has none.")},
    {ROW(POINT, "translation", "At rest, in its parent's space."), .unit = "m"},
    {ROW(ROTATION, "rotation", "Likewise.")},
    {ROW(VECTOR, "scale", "Likewise."), .initial = {1, 1, 1}, .min = -ANY, .max = ANY},
    {0},
};

const sinew_row sinew_rig_rows[] = {
    {ROW(LIST, "bones", "The rest pose, in any order."), .rows = bone, .min = 1,
     .max = SINEW_MAX_BONES},
    {ROW(NAME, "file", "In place of bones: a glTF, VRM, BVH or FBX file, relative to this one.")},
    {ROW(NUMBER, "unit", "That file's unit. By default its own, or for BVH a guess."), .unit = "m",
     NO_DEFAULT, .max = 1e6},
    {0},
};

static const sinew_row hitbox[] = {
    {ROW(NAME, "name", "By default its bone's.")},
    {ROW(BONE, "bone", "The bone that it rides on."), .required = true},
    {ROW(VECTOR, "from", "One end, along the bone's rotated, unscaled axes."), .unit = "m"},
    {ROW(VECTOR, "to", "The other."), .unit = "m"},
    {ROW(NUMBER, "radius", "Its radius."), .unit = "m", .required = true, .max = 1000},
    {0},
};

static const sinew_row preset[] = {
    {ROW(CHOICE, "", "A ready-made part of a stack."),
     .choices = "head_tracking shared_gaze dialogue", NO_DEFAULT},
    {0},
};

static const sinew_row bounds[] = {
    {ROW(NUMBER, "max_bone_offset", "How far a bone's translation may be from its rest."),
     .unit = "m", NO_DEFAULT, .max = ANY},
    {ROW(NUMBER, "max_hips_offset", "The same for the hips, or else for root bones."),
     .unit = "m", NO_DEFAULT, .max = ANY},
    {ROW(NUMBER, "max_scale", "A factor, either way, on bones' rests and on the root."),
     NO_DEFAULT, .min = 1, .max = ANY},
    {ROW(NUMBER, "max_root_speed", "In the world."), .unit = "m/s", NO_DEFAULT, .max = ANY},
    {ROW(BOOL, "may_teleport", "Whether its root may jump.")},
    {0},
};

const sinew_row sinew_profile_rows[] = {
    {ROW(LIST, "hitboxes", "Capsules that shots can hit."), .rows = hitbox,
     .max = SINEW_MAX_HITBOXES},
    {ROW(LIST, "presets", "Ready-made parts of a stack."), .rows = preset, .max = 8},
    {ROW(GROUP, "bounds", "What a player may stream into it, if an authority made it."),
     .rows = bounds},
    {0},
};

const sinew_row sinew_entry_rows[] = {
    {ROW(NAME, "name", "Unique in its stack. By default its type's.")},
    {0},
};

#define MODIFIER ROW(NAME, "modifier", "The name of an entry of the stack.")
#define FIELD ROW(NAME, "field", "A setting's path, such as chains.0.stiffness.")

static const sinew_row set[] = {{MODIFIER, .required = true}, {FIELD}, {0}};
static const sinew_row reset[] = {{MODIFIER}, {0}};
static const sinew_row play[] = {{MODIFIER, .required = true}, {0}};

static const sinew_row bind[] = {
    {MODIFIER, .required = true},
    {FIELD, .required = true},
    {ROW(NAME, "variable", "Without one, the setting is unbound.")},
    {0},
};

static const sinew_row tween[] = {
    {MODIFIER},
    {FIELD},
    {ROW(NAME, "variable", "In place of modifier and field.")},
    {ROW(NUMBER, "to", "Where the number ends."), .required = true, .min = -ANY, .max = ANY},
    {ROW(NUMBER, "duration", "How long it takes."), .unit = "s", .required = true, .max = ANY},
    {ROW(CHOICE, "transition", "The shape of its curve."), .choices = SINEW_TRANSITION_NAMES},
    {ROW(CHOICE, "ease", "The end at which that applies."), .choices = SINEW_EASE_NAMES},
    {ROW(BOOL, "then_deactivate", "Switches the modifier off at the end.")},
    {0},
};

const sinew_row sinew_state_event_rows[] = {
    {ROW(GROUP, "set", "Changes a setting, or several."), .rows = set},
    {ROW(GROUP, "bind", "Makes a setting follow a variable."), .rows = bind},
    {ROW(GROUP, "tween", "Eases a number."), .rows = tween},
    {ROW(GROUP, "reset", "Restarts a modifier, or all if none is named."), .rows = reset},
    {ROW(GROUP, "play", "Starts a modifier's motion."), .rows = play},
    {0},
};
/* clang-format on */
