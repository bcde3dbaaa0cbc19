#include "pageant.h"

#include "literals.h"
#include "mannequin.h"

#include <string.h>

/* clang-format off */
#define MODIFIER(type, ...) sizeof(sinew_modifier_def), NULL, (type), SETTINGS(__VA_ARGS__)

/* A chain of one bone. With these there are enough chains for the widest kernel. */
#define STUB(n, bone)                                                                              \
    TEXT("chains." #n ".root_bone", bone), TEXT("chains." #n ".end_bone", bone),                   \
    BOOL("chains." #n ".extend_end_bone", true), NUMBER("chains." #n ".end_bone_length", 0.1)
/* clang-format on */

static const sinew_curve_point dip[] = {{0, 0}, {0.5f, -0.02f}, {1, 0}};
static const sinew_binding gaze[] = {{"target", "gaze"}};

static const sinew_modifier_def stack[] = {
    {MODIFIER("retarget", BOOL("align_rests", true))},
    {MODIFIER("look_at", TEXT("bone", "Head"), TEXT("preset", "head_tracking")), .bindings = gaze,
     .binding_count = 1},
    {MODIFIER("aim_at", TEXT("aim_bone", "Head"), TEXT("support_bones.0", "Spine"),
              TEXT("support_bones.1", "Chest"), VECTOR("target", 2, 2, 3))},
    {MODIFIER("look", NUMBER("pitch", -20), NUMBER("yaw", 45), BOOL("use_yaw_turn_angle", true),
              TEXT("yaw_bones.0.bone", "Spine"), NUMBER("yaw_bones.0.angle", 20),
              TEXT("yaw_bones.1.bone", "Neck"), TEXT("yaw_bones.2.bone", "Head"))},
    {MODIFIER("two_bone_ik", TEXT("root_bone", "LeftUpperArm"), TEXT("middle_bone", "LeftLowerArm"),
              TEXT("end_bone", "LeftHand"), VECTOR("target", 0.3, 1.3, 0.35),
              VECTOR("pole", 1, 0.5, -1))},
    {MODIFIER("full_body_ik", VECTOR("left_hand.target", 0.3, 1.3, 0.35),
              VECTOR("left_hand.pole", 1, 0.5, -1), VECTOR("right_foot.target", -0.1, 0.4, 0.2),
              VECTOR("right_foot.hint_offset", 0, 0, 1), NUMBER("influence", 0.6))},
    {MODIFIER("foot_ik", TEXT("feet.0.bone", "LeftFootProxy"),
              VECTOR("feet.0.ground_point", 0.1, 0.15, 0), TEXT("feet.1.bone", "RightFootProxy"),
              VECTOR("feet.1.ground_point", -0.1, -0.1, 0),
              VECTOR("feet.1.ground_normal", -0.3, 1, 0))},
    {MODIFIER("fabrik_ik", TEXT("root_bone", "Tail0"), TEXT("end_bone", "Tail4"),
              VECTOR("target", 0.2, 1.15, -0.3), NUMBER("influence", 0.6))},
    {MODIFIER("ccd_ik", TEXT("root_bone", "Tail0"), TEXT("end_bone", "Tail4"),
              VECTOR("target", 0.2, 1.15, -0.3), NUMBER("influence", 0.6))},
    {MODIFIER("jacobian_ik", TEXT("root_bone", "Tail0"), TEXT("end_bone", "Tail4"),
              VECTOR("target", 0.2, 1.15, -0.3), NUMBER("influence", 0.6))},
    {MODIFIER("spline_ik", TEXT("root_bone", "Tail0"), TEXT("end_bone", "Tail4"),
              VECTOR("points.0.position", 0, 1, -0.1), VECTOR("points.1.position", 0, 1.1, -0.3),
              VECTOR("points.2.position", 0, 1.3, -0.3), NUMBER("points.2.tilt", 45),
              NUMBER("influence", 0.6))},
    {MODIFIER("aim_constraint", TEXT("constraints.0.apply_bone", "Head"),
              TEXT("constraints.0.reference_bone", "LeftHand"),
              TEXT("constraints.0.forward_axis", "+z"), NUMBER("constraints.0.amount", 0.6))},
    {MODIFIER("copy_constraint", TEXT("constraints.0.apply_bone", "Tail0"),
              TEXT("constraints.0.reference_bone", "Head"), BOOL("constraints.0.invert_y", true),
              TEXT("constraints.1.apply_bone", "Prop"),
              VECTOR("constraints.1.reference_node.translation", 0.3, 1.2, 0.4),
              NUMBER("influence", 0.6))},
    {MODIFIER(
        "convert_constraint", TEXT("constraints.0.reference_bone", "Head"),
        TEXT("constraints.0.reference_transform_mode", "rotation"),
        TEXT("constraints.0.reference_axis", "x"), NUMBER("constraints.0.reference_range_min", -45),
        NUMBER("constraints.0.reference_range_max", 45), TEXT("constraints.0.apply_bone", "Tail0"),
        TEXT("constraints.0.apply_transform_mode", "rotation"),
        TEXT("constraints.0.apply_axis", "x"), NUMBER("constraints.0.apply_range_min", 60),
        NUMBER("constraints.0.apply_range_max", 0), NUMBER("influence", 0.6))},
    {MODIFIER("node_constraint", TEXT("constraints.0.bone", "LeftLowerArm"),
              TEXT("constraints.0.source", "LeftHand"), TEXT("constraints.0.kind", "roll"),
              TEXT("constraints.0.roll_axis", "x"), NUMBER("constraints.0.weight", 0.5),
              TEXT("constraints.1.bone", "Prop"), TEXT("constraints.1.source", "Head"),
              TEXT("constraints.1.kind", "aim"), TEXT("constraints.1.aim_axis", "+y"),
              NUMBER("influence", 0.6))},
    {MODIFIER("twist_disperser", TEXT("root_bone", "LeftUpperArm"), TEXT("end_bone", "LeftHand"),
              BOOL("extend_end_bone", true), ROTATION("twist_from", 0.259, 0, 0, 0.966))},
    {MODIFIER("angular_velocity_limit", NUMBER("max_angular_velocity", 30),
              TEXT("chains.0.root_bone", "Hips"), TEXT("chains.0.end_bone", "Head"))},
    {MODIFIER("copy_bone", TEXT("copy_from", "RightHand"), TEXT("copy_to", "Prop"),
              NUMBER("influence", 0.6))},
    {MODIFIER("modify_bone", TEXT("bone", "Hips"), VECTOR("position", 0, -0.1, 0),
              TEXT("position_mode", "add"))},
    {MODIFIER("dynamic_bone", TEXT("bone", "Prop"), TEXT("target", "LeftHand"),
              NUMBER("influence", 0.6))},
    {MODIFIER("spring_chain", TEXT("chains.0.root_bone", "Tail0"),
              TEXT("chains.0.end_bone", "Tail4"), TEXT("chains.0.preset", "tail"),
              CURVE("chains.0.drag_curve", dip), BOOL("chains.0.collide_along_bones", true),
              TEXT("chains.1.root_bone", "Hair0"), TEXT("chains.1.end_bone", "Hair3"),
              TEXT("chains.1.preset", "hair"), TEXT("chains.1.stiffness_toward", "rest"),
              TEXT("chains.1.limit.shape", "cone"), TEXT("chains.2.root_bone", "Ear"),
              TEXT("chains.2.end_bone", "EarTip"), TEXT("chains.2.center_from", "bone"),
              TEXT("chains.2.center_bone", "Chest"), TEXT("chains.2.limit.shape", "spherical"),
              TEXT("colliders.0.bone", "Head"), NUMBER("colliders.0.sphere.radius", 0.12),
              TEXT("colliders.1.bone", "Chest"), NUMBER("colliders.1.capsule.radius", 0.15),
              {"colliders.2.plane", SINEW_GROUP}, TEXT("links.0.chains.0", "Tail0"),
              TEXT("links.0.chains.1", "Hair0"), NUMBER("warm_up", 0.2), NUMBER("influence", 0.6),
              STUB(3, "LeftHand"), STUB(4, "RightHand"), STUB(5, "LeftToes"), STUB(6, "RightToes"),
              STUB(7, "LeftFootProxy"), STUB(8, "RightFootProxy"), STUB(9, "Prop"))},
    {MODIFIER("spring_tree", TEXT("root", "Tail0"), NUMBER("min_force", 300),
              NUMBER("max_force", 100), NUMBER("influence", 0.6))},
    {MODIFIER("wiggle_rotation", TEXT("bone", "Ear"), VECTOR("force_global", 10, 0, 0),
              NUMBER("properties.spring_freq", 2), NUMBER("properties.swing_span", 45),
              TEXT("property_set", "soft"))},
    {MODIFIER("wiggle_position", TEXT("bone", "Ear"), VECTOR("properties.gravity", 0, -0.3, 0),
              NUMBER("properties.max_distance", 0.05))},
    {MODIFIER("breathing", NUMBER("breath_rate", 0.5), NUMBER("breath_scale", 0.04))},
    {MODIFIER("weapon_sway", TEXT("hand_bone", "RightHand"), NUMBER("sway_amount", 0.02),
              NUMBER("sway_speed", 6))},
    {MODIFIER("step", TEXT("left_foot", "LeftFootProxy"), TEXT("right_foot", "RightFootProxy"),
              CURVE("pelvis_motion.y", dip))},
    {MODIFIER("hit_reaction", TEXT("bone", "Spine"), NUMBER("parents", 1))},
};

static const sinew_variable_def variables[] = {
    {sizeof *variables, "gaze", SINEW_NONE},
    {sizeof *variables, "speed", SINEW_NUMBER(0)},
};

static const sinew_hitbox_def hitboxes[] = {
    {sizeof *hitboxes, "head", "Head", .to = {0, 0.1f, 0}, 0.15f},
    {sizeof *hitboxes, "trunk", "Hips", .to = {0, 0.5f, 0}, 0.3f},
};

static const sinew_profile_def profile = {
    .size = sizeof profile,
    .name = "pageant",
    .rig = "mannequin",
    .source_rig = "dancer",
    .variables = variables,
    .variable_count = COUNT(variables),
    .stack = stack,
    .modifier_count = COUNT(stack),
    .hitboxes = hitboxes,
    .hitbox_count = COUNT(hitboxes),
    .presets = (const char *const[]){"dialogue"},
    .preset_count = 1,
};

static const sinew_modifier_def glance = {
    MODIFIER("look_at", TEXT("bone", "Neck"), VECTOR("target", 0, 9, 9)),
};

static const struct {
    int frame;
    sinew_event event;
} script[] = {
    {5, {SINEW_EVENT(HIT), .hit = {{1, 0, -1}, 25, "Chest"}}},
    {10, {SINEW_EVENT(ENTER), .enter = {"dialogue"}}},
    {15, {SINEW_EVENT(PLAY), .play = {"step"}}},
    {20, {SINEW_EVENT(IMPULSE), .impulse = {NULL, {1, 2, 3}, {100, 0, 50}}}},
    {30, {SINEW_EVENT(TELEPORT)}},
    {50,
     {SINEW_EVENT(TWEEN),
      .tween = {.variable = "speed", .to = 3, .duration = 1, SINEW_TRANSITION_ELASTIC}}},
    {55, {SINEW_EVENT(SWAP), .swap = {"pageant", 0.4}}},
    {57,
     {SINEW_EVENT(TWEEN), .tween = {"spring_chain", "chains.0.drag", .to = 0.9, .duration = 0.5,
                                    SINEW_TRANSITION_SPRING}}},
    {59,
     {SINEW_EVENT(SET), .set = {"spring_chain", SETTINGS(TEXT("chains.1.rotation_axis", "x"))}}},
    {70, {SINEW_EVENT(REMOVE), .remove = {"look_at"}}},
    {75, {SINEW_EVENT(INSERT), .insert = {&glance, 2}}},
    {90, {SINEW_EVENT(RESET)}},
};

sinew_status pageant_open(sinew_world *world, sinew_error *error)
{
    sinew_bone_def bones[MANNEQUIN_BONES];
    for (size_t i = 0; i < MANNEQUIN_BONES; i++) {
        bones[i] = mannequin.bones[i];
        bones[i].rest.translation = sinew_vec3_scale(bones[i].rest.translation, 1.2f);
        bones[i].rest.rotation = sinew_quat_about(sinew_axis(2), 0.01f * (float)(i % 5));
    }
    sinew_rig_def dancer = {sizeof dancer,   "dancer",           bones,
                            MANNEQUIN_BONES, mannequin.humanoid, mannequin.humanoid_count};
    const sinew_property_set_def soft = {sizeof soft, "soft", "wiggle_rotation",
                                         SETTINGS(NUMBER("properties.angular_damp", 2))};
    const sinew_wind wind = {sizeof wind, {0.5f, 0, 0.2f}, 0.4f, 0.5f, 7};
    const sinew_spawn_def spawn = {sizeof spawn, PAGEANT_CHARACTER, "pageant"};
    const sinew_command commands[] = {
        {SINEW_COMMAND_PUT_RIG, .put_rig = &mannequin},
        {SINEW_COMMAND_PUT_RIG, .put_rig = &dancer},
        {SINEW_COMMAND_PUT_PROPERTY_SET, .put_property_set = &soft},
        {SINEW_COMMAND_PUT_PROFILE, .put_profile = &profile},
        {SINEW_COMMAND_WIND, .wind = &wind},
        {SINEW_COMMAND_SPAWN, .spawn = &spawn},
    };
    sinew_status status = SINEW_OK;
    for (size_t i = 0; status == SINEW_OK && i < COUNT(commands); i++) {
        status = sinew_world_apply(world, &commands[i], error);
    }
    return status;
}

sinew_status pageant_step(sinew_world *world, int number, sinew_error *error)
{
    float phase = 0.2f * (float)number;
    sinew_quat rotations[MANNEQUIN_BONES];
    for (int i = 0; i < MANNEQUIN_BONES; i++) {
        rotations[i] = sinew_quat_about(sinew_axis(i % 3), 0.25f * sinew_sin(phase + (float)i));
    }
    sinew_assignment target = {
        "gaze", SINEW_VECTOR((double)(3 * sinew_cos(phase / 3)), 2, (double)sinew_sin(phase))};
    sinew_frame frame = {
        .size = sizeof frame,
        .character = PAGEANT_CHARACTER,
        .time = 0.021 * number,
        .root_parts = SINEW_PART_ALL,
        .root = {{0.01 * number, 0, (double)(0.2f * sinew_sin(phase))},
                 sinew_quat_about(sinew_axis(1), phase / 9),
                 {1.1f, 1, 1.1f}},
        .rotations = {rotations, MANNEQUIN_BONES},
        .variables = &target,
        .variable_count = 1,
    };
    for (size_t i = 0; i < COUNT(script); i++) {
        if (script[i].frame == number) {
            frame.events = &script[i].event;
            frame.event_count = 1;
        }
    }
    sinew_query shot = {
        sizeof shot,      .origin = {0.01 * number, 1.2, 5}, .direction = {0, 0, -1},
        .has_time = true, .time = frame.time - 0.11,         .strength = number % 10 ? 0 : 10};
    sinew_batch batch = {sizeof batch, &frame, 1, &shot, 1};
    return sinew_world_apply(world, &(sinew_command){SINEW_COMMAND_STEP, .step = &batch}, error);
}

/* FNV-1a over 32-bit words, apart from the library's own hash. */
static void digest_words(uint64_t *digest, const void *words, size_t size)
{
    for (size_t at = 0; at < size; at += sizeof(uint32_t)) {
        uint32_t word;
        memcpy(&word, (const char *)words + at, sizeof word);
        *digest = (*digest ^ word) * UINT64_C(0x100000001b3);
    }
}

sinew_status pageant_play(sinew_world *world, int first, int end, uint64_t *digest,
                          sinew_error *error)
{
    *digest = UINT64_C(0xcbf29ce484222325);
    for (int number = first; number < end; number++) {
        sinew_status status = pageant_step(world, number, error);
        if (status != SINEW_OK) {
            return status;
        }
        const sinew_output *output = sinew_character_output(world, PAGEANT_CHARACTER);
        digest_words(digest, output->bones, output->bone_count * sizeof *output->bones);
        size_t count;
        const sinew_verdict *verdict = sinew_world_verdicts(world, &count);
        if (verdict->contact_count > 0) {
            digest_words(digest, &verdict->contacts->point, sizeof(sinew_point));
        }
    }
    return SINEW_OK;
}
