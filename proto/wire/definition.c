#include "wire/mappings.h"

#include <float.h>

#include <string.h>

/* A negative zero must come through as one. */
static bool has_bits_of(const void *value, const void *usual, size_t size)
{
    return memcmp(value, usual, size) == 0;
}

static void encode_bone(sinew_codec *codec, const void *source, void *target)
{
    (void)codec;
    const sinew_bone_def *bone = source;
    Sinew__V1__Bone *message = target;
    message->name = (char *)bone->name;
    SINEW_PUT(message, parent, bone->parent);
    SINEW_PUT_NUMBERS(message, translation, &bone->rest.translation);
    static const sinew_transform plain = SINEW_IDENTITY;
    if (!has_bits_of(&bone->rest.rotation, &plain.rotation, sizeof plain.rotation)) {
        SINEW_PUT_NUMBERS(message, rotation, &bone->rest.rotation);
    }
    if (!has_bits_of(&bone->rest.scale, &plain.scale, sizeof plain.scale)) {
        SINEW_PUT_NUMBERS(message, scale, &bone->rest.scale);
    }
}

static void decode_bone(sinew_codec *codec, const void *source, void *target)
{
    const Sinew__V1__Bone *message = source;
    sinew_bone_def *bone = target;
    *bone = (sinew_bone_def){message->name, message->parent, SINEW_IDENTITY};
    SINEW_TAKE_NUMBERS(codec, message, translation, &bone->rest.translation);
    SINEW_TAKE_NUMBERS(codec, message, rotation, &bone->rest.rotation);
    SINEW_TAKE_NUMBERS(codec, message, scale, &bone->rest.scale);
}

static const sinew_mapping wire_bone = {&sinew__v1__bone__descriptor, sizeof(sinew_bone_def), false,
                                        encode_bone, decode_bone};

static void encode_role(sinew_codec *codec, const void *source, void *target)
{
    (void)codec;
    const sinew_humanoid_bone *role = source;
    Sinew__V1__HumanoidBone *message = target;
    message->role = (char *)role->role;
    message->bone = (char *)role->bone;
}

static void decode_role(sinew_codec *codec, const void *source, void *target)
{
    (void)codec;
    const Sinew__V1__HumanoidBone *message = source;
    *(sinew_humanoid_bone *)target = (sinew_humanoid_bone){message->role, message->bone};
}

static const sinew_mapping wire_role = {&sinew__v1__humanoid_bone__descriptor,
                                        sizeof(sinew_humanoid_bone), false, encode_role,
                                        decode_role};

static void encode_rig(sinew_codec *codec, const void *source, void *target)
{
    const sinew_rig_def *def = source;
    Sinew__V1__Rig *message = target;
    message->name = (char *)def->name;
    SINEW_PUT_LIST(codec, message, bones, &wire_bone, def->bones, def->bone_count);
    SINEW_PUT_LIST(codec, message, humanoid, &wire_role, def->humanoid, def->humanoid_count);
}

static void decode_rig(sinew_codec *codec, const void *source, void *target)
{
    const Sinew__V1__Rig *message = source;
    sinew_rig_def *def = target;
    def->name = message->name;
    def->bones = SINEW_TAKE_LIST(codec, message, bones, &wire_bone, &def->bone_count);
    def->humanoid = SINEW_TAKE_LIST(codec, message, humanoid, &wire_role, &def->humanoid_count);
}

const sinew_mapping sinew_wire_rig = {&sinew__v1__rig__descriptor, sizeof(sinew_rig_def), true,
                                      encode_rig, decode_rig};

static void encode_variable(sinew_codec *codec, const void *source, void *target)
{
    const sinew_variable_def *def = source;
    Sinew__V1__Variable *message = target;
    message->name = (char *)def->name;
    message->value = sinew_encode(codec, &sinew_wire_value, "value", &def->value);
}

static void decode_variable(sinew_codec *codec, const void *source, void *target)
{
    const Sinew__V1__Variable *message = source;
    sinew_variable_def *def = target;
    def->name = message->name;
    sinew_decode_into(codec, &sinew_wire_value, "value", message->value, &def->value);
}

static const sinew_mapping wire_variable = {&sinew__v1__variable__descriptor,
                                            sizeof(sinew_variable_def), true, encode_variable,
                                            decode_variable};

static void encode_state(sinew_codec *codec, const void *source, void *target)
{
    const sinew_state_def *def = source;
    Sinew__V1__State *message = target;
    message->name = (char *)def->name;
    SINEW_PUT_LIST(codec, message, enter, &sinew_wire_event, def->enter, def->enter_count);
    SINEW_PUT_LIST(codec, message, leave, &sinew_wire_event, def->leave, def->leave_count);
}

static void decode_state(sinew_codec *codec, const void *source, void *target)
{
    const Sinew__V1__State *message = source;
    sinew_state_def *def = target;
    def->name = message->name;
    def->enter = SINEW_TAKE_LIST(codec, message, enter, &sinew_wire_event, &def->enter_count);
    def->leave = SINEW_TAKE_LIST(codec, message, leave, &sinew_wire_event, &def->leave_count);
}

static const sinew_mapping wire_state = {&sinew__v1__state__descriptor, sizeof(sinew_state_def),
                                         true, encode_state, decode_state};

static void encode_hitbox(sinew_codec *codec, const void *source, void *target)
{
    (void)codec;
    const sinew_hitbox_def *def = source;
    Sinew__V1__Hitbox *message = target;
    message->name = (char *)def->name;
    message->bone = (char *)def->bone;
    SINEW_PUT_NUMBERS(message, start, &def->from);
    SINEW_PUT_NUMBERS(message, end, &def->to);
    SINEW_PUT(message, radius, def->radius);
}

static void decode_hitbox(sinew_codec *codec, const void *source, void *target)
{
    const Sinew__V1__Hitbox *message = source;
    sinew_hitbox_def *def = target;
    def->name = message->name;
    def->bone = message->bone;
    SINEW_TAKE_NUMBERS(codec, message, start, &def->from);
    SINEW_TAKE_NUMBERS(codec, message, end, &def->to);
    def->radius = message->radius;
}

static const sinew_mapping wire_hitbox = {&sinew__v1__hitbox__descriptor, sizeof(sinew_hitbox_def),
                                          true, encode_hitbox, decode_hitbox};

static void encode_bounds(sinew_codec *codec, const void *source, void *target)
{
    (void)codec;
    const sinew_bounds_def *def = source;
    Sinew__V1__Bounds *message = target;
    SINEW_PUT(message, max_bone_offset, def->max_bone_offset);
    SINEW_PUT(message, max_hips_offset, def->max_hips_offset);
    SINEW_PUT(message, max_scale, def->max_scale);
    SINEW_PUT(message, max_root_speed, def->max_root_speed);
    SINEW_PUT_NONZERO(message, may_teleport, def->may_teleport);
    SINEW_PUT_NONZERO(message, max_lag, def->max_lag);
    SINEW_PUT_NONZERO(message, max_root_tilt, def->max_root_tilt);
    SINEW_PUT_NONZERO(message, max_turn_speed, def->max_turn_speed);
    SINEW_PUT_NONZERO(message, max_hips_speed, def->max_hips_speed);
    SINEW_PUT_NONZERO(message, max_limb_speed, def->max_limb_speed);
    SINEW_PUT_NONZERO(message, max_depth, def->max_depth);
    SINEW_PUT_NONZERO(message, free_joints, def->free_joints);
}

/* In the struct, 0 stands for the default. In a message, it means 0. */
#define TAKE_BOUND(message, field)                                                                 \
    (!(message)->has_##field ? 0 : (message)->field == 0 ? FLT_MIN : (message)->field)

static void decode_bounds(sinew_codec *codec, const void *source, void *target)
{
    (void)codec;
    const Sinew__V1__Bounds *message = source;
    sinew_bounds_def *def = target;
    def->max_bone_offset = message->max_bone_offset;
    def->max_hips_offset = message->max_hips_offset;
    def->max_scale = message->max_scale;
    def->max_root_speed = message->max_root_speed;
    def->may_teleport = message->may_teleport;
    def->max_lag = !message->has_max_lag   ? 0
                   : message->max_lag == 0 ? (double)FLT_MIN
                                           : message->max_lag;
    def->max_root_tilt = TAKE_BOUND(message, max_root_tilt);
    def->max_turn_speed = TAKE_BOUND(message, max_turn_speed);
    def->max_hips_speed = TAKE_BOUND(message, max_hips_speed);
    def->max_limb_speed = TAKE_BOUND(message, max_limb_speed);
    def->max_depth = TAKE_BOUND(message, max_depth);
    def->free_joints = message->free_joints;
}

static const sinew_mapping wire_bounds = {&sinew__v1__bounds__descriptor, sizeof(sinew_bounds_def),
                                          true, encode_bounds, decode_bounds};

static void encode_profile(sinew_codec *codec, const void *source, void *target)
{
    const sinew_profile_def *def = source;
    Sinew__V1__Profile *message = target;
    message->name = (char *)def->name;
    message->rig = (char *)def->rig;
    message->source_rig = (char *)def->source_rig;
    SINEW_PUT_LIST(codec, message, variables, &wire_variable, def->variables, def->variable_count);
    SINEW_PUT_LIST(codec, message, stack, &sinew_wire_modifier, def->stack, def->modifier_count);
    SINEW_PUT_LIST(codec, message, states, &wire_state, def->states, def->state_count);
    SINEW_PUT_LIST(codec, message, hitboxes, &wire_hitbox, def->hitboxes, def->hitbox_count);
    SINEW_PUT_ARRAY(codec, message, presets, def->presets, def->preset_count);
    message->bounds = def->bounds ? sinew_encode(codec, &wire_bounds, "bounds", def->bounds) : NULL;
}

static void decode_profile(sinew_codec *codec, const void *source, void *target)
{
    const Sinew__V1__Profile *message = source;
    sinew_profile_def *def = target;
    def->name = message->name;
    def->rig = message->rig;
    def->source_rig = message->source_rig;
    def->variables =
        SINEW_TAKE_LIST(codec, message, variables, &wire_variable, &def->variable_count);
    def->stack = SINEW_TAKE_LIST(codec, message, stack, &sinew_wire_modifier, &def->modifier_count);
    def->states = SINEW_TAKE_LIST(codec, message, states, &wire_state, &def->state_count);
    def->hitboxes = SINEW_TAKE_LIST(codec, message, hitboxes, &wire_hitbox, &def->hitbox_count);
    def->presets = (const char *const *)message->presets;
    def->preset_count = message->n_presets;
    def->bounds =
        message->bounds ? sinew_decode(codec, &wire_bounds, "bounds", message->bounds) : NULL;
}

const sinew_mapping sinew_wire_profile = {&sinew__v1__profile__descriptor,
                                          sizeof(sinew_profile_def), true, encode_profile,
                                          decode_profile};

static void encode_property_set(sinew_codec *codec, const void *source, void *target)
{
    const sinew_property_set_def *def = source;
    Sinew__V1__PropertySet *message = target;
    message->name = (char *)def->name;
    message->type = (char *)def->type;
    SINEW_PUT_LIST(codec, message, settings, &sinew_wire_setting, def->settings,
                   def->setting_count);
}

static void decode_property_set(sinew_codec *codec, const void *source, void *target)
{
    const Sinew__V1__PropertySet *message = source;
    sinew_property_set_def *def = target;
    def->name = message->name;
    def->type = message->type;
    def->settings =
        SINEW_TAKE_LIST(codec, message, settings, &sinew_wire_setting, &def->setting_count);
}

const sinew_mapping sinew_wire_property_set = {&sinew__v1__property_set__descriptor,
                                               sizeof(sinew_property_set_def), true,
                                               encode_property_set, decode_property_set};
