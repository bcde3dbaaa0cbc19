#include "character_file/file_rows.h"

#include <sinew/clip.h>
#include <sinew/event.h>

#define ROW(row_kind, key, text) .name = (key), .kind = SINEW_ROW_##row_kind, .meaning = (text)
#define KEY(key_shape, key, definition, text)                                                      \
    .name = (key), .shape = SINEW_KEY_##key_shape, .holds = (definition), .meaning = (text)
#define NO_DEFAULT .presence = 1
#define ANY 1e30

/* clang-format off */

/* ---- Rigs ---- */

const sinew_row sinew_bone_rows[] = {
    {ROW(NAME, "name", "Unique in its rig."), .required = true},
    {ROW(NAME, "parent", "A root has none.")},
    {ROW(POINT, "translation", "At rest, in its parent's space."), .unit = "m"},
    {ROW(ROTATION, "rotation", "Likewise.")},
    {ROW(VECTOR, "scale", "Likewise."), .initial = {1, 1, 1}, .min = -ANY, .max = ANY},
    {0},
};

static const sinew_row rig_bones[] = {
    {ROW(LIST, "bones", "The rest pose, in any order."), .rows = sinew_bone_rows, .min = 1,
     .max = SINEW_MAX_BONES},
    {0},
};

static const sinew_row rig_file[] = {
    {ROW(NAME, "file", "In place of bones: a glTF, VRM, BVH or FBX file, relative to this one.")},
    {0},
};

static const sinew_row rig_unit[] = {
    {ROW(NUMBER, "unit", "That file's unit. By default its own, or for BVH a guess."), .unit = "m",
     NO_DEFAULT, .max = 1e6},
    {0},
};

#define HUMANOID KEY(MAP, "humanoid", NULL, "The bone that plays each role.")

static const sinew_file_keys any_rig[] = {
    {.rows = rig_bones}, {.rows = rig_file}, {.rows = rig_unit}, {HUMANOID}, {0},
};

/* Its "file" can only be null. */
const sinew_file_keys sinew_written_rig_keys[] = {
    {.rows = rig_bones}, {HUMANOID}, {.rows = rig_file}, {0},
};

const sinew_file_keys sinew_imported_rig_keys[] = {
    {.rows = rig_file}, {.rows = rig_unit}, {HUMANOID}, {0},
};

/* ---- Clips ---- */

const sinew_row sinew_clip_file_rows[] = {
    {ROW(NAME, "file", "A glTF, VRMA, BVH or FBX file, relative to this one.")},
    {ROW(NAME, "animation", "Which of that file's animations. By default its first.")},
    {ROW(NUMBER, "unit", "That file's unit. By default its own, or for BVH a guess."), .unit = "m",
     NO_DEFAULT, .max = 1e6},
    {ROW(BOOL, "root_motion", "Takes the travel and the turn out of the pose, for the game to read.")},
    {ROW(NUMBER, "tolerance", "How far a joint may stray from the file, to make the clip smaller."),
     .unit = "m", .initial = {0.0015}, .min = 1e-5, .max = 1},
    {0},
};

const sinew_row sinew_marker_rows[] = {
    {ROW(NAME, "name", "The notice's name."), .required = true},
    {ROW(NUMBER, "time", "From the clip's start."), .unit = "s", .required = true,
     .max = SINEW_MAX_CLIP_SECONDS},
    {0},
};

static const sinew_row clip_markers[] = {
    {ROW(LIST, "markers", "Moments that come out as notices."), .rows = sinew_marker_rows,
     .max = SINEW_MAX_MARKERS},
    {0},
};

#define CLIP_DATA KEY(ONE, "data", NULL, "In place of file: the clip, as sinew import writes it.")

const sinew_file_keys sinew_written_clip_keys[] = {{CLIP_DATA}, {.rows = clip_markers}, {0}};

const sinew_file_keys sinew_imported_clip_keys[] = {
    {.rows = sinew_clip_file_rows}, {.rows = clip_markers}, {0},
};

static const sinew_file_keys any_clip[] = {{.keys = sinew_imported_clip_keys}, {CLIP_DATA}, {0}};

/* ---- The level ---- */

const sinew_row sinew_box_rows[] = {
    {ROW(VECTOR, "size", "From side to side, about the piece's origin."), .unit = "m",
     .required = true},
    {0},
};

static const sinew_row piece[] = {
    {ROW(NAME, "name", "Unique in the level."), .required = true},
    {ROW(POINT, "translation", "In the world."), .unit = "m"},
    {ROW(ROTATION, "rotation", "Likewise.")},
    {ROW(INTEGER, "layers", "The bits that a mask must meet."), .initial = {1}, .min = 1,
     .max = UINT32_MAX},
    {ROW(GROUP, "box", "A solid box."), .rows = sinew_box_rows},
    {0},
};

const sinew_row sinew_piece_file_rows[] = {
    {ROW(NAME, "file", "In place of box: the triangles of a glTF or GLB file, relative to this one.")},
    {ROW(NAME, "node", "Only that file's nodes of this name, and those below them.")},
    {ROW(NUMBER, "unit", "That file's unit."), .unit = "m", .initial = {1}, .max = 1e6},
    {0},
};

static const sinew_file_keys piece_keys[] = {
    {.rows = piece},
    {KEY(ONE, "mesh", "mesh", "In place of box: triangles.")},
    {.rows = sinew_piece_file_rows},
    {0},
};

static const sinew_file_keys mesh_keys[] = {
    {KEY(ONE, "vertices", NULL, "Points in the piece's space, or base64 as sinew import writes it.")},
    {KEY(ONE, "triangles", NULL, "Three indices of vertices for each, or base64 likewise.")},
    {0},
};

/* ---- Profiles ---- */

const sinew_row sinew_hitbox_rows[] = {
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

const sinew_row sinew_bounds_rows[] = {
    {ROW(NUMBER, "max_bone_offset", "How far a bone's translation may be from its rest."),
     .unit = "m", NO_DEFAULT, .max = ANY},
    {ROW(NUMBER, "max_hips_offset", "The same for the hips, or else for root bones."),
     .unit = "m", NO_DEFAULT, .max = ANY},
    {ROW(NUMBER, "max_scale", "A factor, either way, on bones' rests and on the root."),
     NO_DEFAULT, .min = 1, .max = ANY},
    {ROW(NUMBER, "max_root_speed", "In the world."), .unit = "m/s", NO_DEFAULT, .max = ANY},
    {ROW(BOOL, "may_teleport", "Whether its root may jump.")},
    {ROW(NUMBER, "max_lag", "How far its frames' times may trail a live room's."), .unit = "s",
     NO_DEFAULT, .max = ANY},
    {ROW(NUMBER, "max_root_tilt", "Between the root's up and the world's."), .unit = "deg",
     NO_DEFAULT, .max = ANY},
    {ROW(NUMBER, "max_turn_speed", "What the root may keep turning at."), .unit = "deg/s",
     NO_DEFAULT, .max = ANY},
    {ROW(NUMBER, "max_hips_speed", "What the hips and the head may reach under the root."),
     .unit = "m/s", NO_DEFAULT, .max = ANY},
    {ROW(NUMBER, "max_limb_speed", "What any other bone may keep up under the root."),
     .unit = "m/s", NO_DEFAULT, .max = ANY},
    {ROW(NUMBER, "max_depth", "How far the hips or the head may sink below the root."),
     .unit = "m", NO_DEFAULT, .max = ANY},
    {ROW(BOOL, "free_joints", "Whether a humanoid's joints may turn without limit.")},
    {0},
};

static const sinew_row profile[] = {
    {ROW(LIST, "hitboxes", "Capsules that shots can hit."), .rows = sinew_hitbox_rows,
     .max = SINEW_MAX_HITBOXES},
    {ROW(LIST, "presets", "Ready-made parts of a stack."), .rows = preset, .max = 8},
    {ROW(GROUP, "bounds", "What a player may stream into it, if an authority made it."),
     .rows = sinew_bounds_rows},
    {0},
};

static const sinew_file_keys profile_keys[] = {
    {KEY(MAP, "variables", NULL,
         "Each one's first value: a boolean, a number, a vector or a rotation.")},
    {KEY(LIST, "stack", "stack_entry", "Modifiers, in the order in which they run.")},
    {KEY(MAP, "states", "state", "States that the game can enter and leave.")},
    {.rows = profile},
    {0},
};

static const sinew_row stack_entry[] = {
    {ROW(NAME, "name", "Unique in its stack. By default its type's.")},
    {0},
};

/* On Windows, the address of a function in another library is not a constant. */
static const sinew_row *common_rows(void)
{
    return sinew_common_rows();
}

/* An entry has one more key, which is its modifier's type. */
const sinew_file_keys sinew_stack_entry_keys[] = {
    {.rows = stack_entry},
    {.get_rows = common_rows},
    {KEY(MAP, "bindings", NULL, "For a live setting's path, the variable that it follows.")},
    {0},
};

/* ---- States, and the events that they may hold ---- */

#define MODIFIER ROW(NAME, "modifier", "The name of an entry of the stack.")
#define FIELD ROW(NAME, "field", "A setting's path, such as chains.0.stiffness.")

static const sinew_row set[] = {{MODIFIER, .required = true}, {FIELD}, {0}};
const sinew_row sinew_reset_event_rows[] = {{MODIFIER}, {0}};

const sinew_row sinew_play_event_rows[] = {
    {MODIFIER, .required = true},
    {ROW(NAME, "motion", "For an animate modifier: the motion to fade to.")},
    {ROW(NUMBER, "fade", "How long that takes."), .unit = "s", .initial = {0.2}, .max = 60},
    {0},
};

const sinew_file_keys sinew_set_event_keys[] = {
    {.rows = set},
    {KEY(ONE, "value", NULL, "For field.")},
    {KEY(ONE, "settings", NULL, "In place of field and value: several.")},
    {0},
};

const sinew_row sinew_bind_event_rows[] = {
    {MODIFIER, .required = true},
    {FIELD, .required = true},
    {ROW(NAME, "variable", "Without one, the setting is unbound.")},
    {0},
};

const sinew_row sinew_tween_event_rows[] = {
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

static const sinew_row state_event[] = {
    {ROW(GROUP, "set", "Changes a setting, or several."), .rows = set},
    {ROW(GROUP, "bind", "Makes a setting follow a variable."), .rows = sinew_bind_event_rows},
    {ROW(GROUP, "tween", "Eases a number."), .rows = sinew_tween_event_rows},
    {ROW(GROUP, "reset", "Restarts a modifier, or all if none is named."),
     .rows = sinew_reset_event_rows},
    {ROW(GROUP, "play", "Starts a modifier's motion."), .rows = sinew_play_event_rows},
    {0},
};

static const sinew_file_keys state_keys[] = {
    {KEY(LIST, "enter", "state_event", "What happens when the game enters it.")},
    {KEY(LIST, "leave", "state_event", "And when the game leaves it.")},
    {0},
};

/* ---- The file ---- */

const sinew_row sinew_wind_rows[] = {
    {ROW(VECTOR, "velocity", "Along the world's axes."), .unit = "m/s"},
    {ROW(NUMBER, "gust", "The most that gusts add or take."), .unit = "m/s", .max = 1000},
    {ROW(NUMBER, "gust_period", "From one gust to the next. 0: two seconds."), .unit = "s",
     .max = ANY},
    {ROW(INTEGER, "seed", "Picks the gusts."), .max = UINT32_MAX},
    {0},
};

static const sinew_row top[] = {
    {ROW(NAME, "$schema", "Where an editor finds this schema.")},
    {ROW(INTEGER, "tick_rate", "Ticks a second."), .initial = {60}, .min = 1,
     .max = SINEW_MAX_TICK_RATE},
    {ROW(GROUP, "wind", "The wind that every spring chain feels."), .rows = sinew_wind_rows},
    {0},
};

const sinew_file_keys sinew_top_keys[] = {
    {.rows = top},
    {KEY(ONE, "rig", "rig", "The rig of the output pose.")},
    {KEY(ONE, "source_rig", "rig", "The rig that frames pose, if it is another.")},
    {.keys = profile_keys},
    {KEY(MAP, "clips", "clip", "Motion for animate modifiers to play, by name.")},
    {KEY(LIST, "level", "piece", "Boxes and meshes that stop shots, and that feet stand on.")},
    {KEY(MAP, "property_sets", "property_set", "Settings that modifiers share, by name.")},
    {KEY(MAP, "profiles", "profile", "Further profiles of the same rigs, to swap to.")},
    {0},
};

/* ---- The schema's definitions ---- */

static const sinew_file_keys no_keys[] = {{0}};
static const sinew_file_keys state_event_keys[] = {{.rows = state_event}, {0}};

const sinew_file_object sinew_file_objects[] = {
    {"rig", any_rig},
    {"bone", no_keys}, /* A bone's name or role. */
    {"clip", any_clip},
    {"mesh", mesh_keys},
    {"piece", piece_keys},
    {"profile", profile_keys},
    {"state_event", state_event_keys},
    {"state", state_keys},
    {"stack_entry", sinew_stack_entry_keys},
    {"property_set", no_keys}, /* Its one key is a modifier's type. */
    {0},
};
/* clang-format on */
