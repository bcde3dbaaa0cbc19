/* Holds the estimated cost of a tick against the clock, for each type: costs [TYPE]
 *
 * An ordinary scene is left to run. In a worst one, modifiers run at half influence on unevenly
 * scaled input that falls between ticks, after hits, with all of skeleton space made stale; and
 * then again with a restart on every tick. */

#include "bench.h"
#include "recipe.h"

#include <math.h>
#include <string.h>

enum { COPIES = 8, PASSES = 4 };

typedef struct trial {
    recipe recipe;
    size_t strands, length;
    bool worst;
} trial;

#define PIPELINE "(hitboxes alone)"
#define ORDINARY 1, 5, false
#define FAR "target=3,1,2 "
#define CHAIN "root_bone=@ end_bone=@+ "
#define ITERATED                                                                                   \
    CHAIN "target=0.1,0.9,0.1 max_iterations=100 min_distance=0 angular_delta_limit=0.01 "
#define LIMITS "joints.#.bone=B# joints.#.rotation_axis=x joints.#.cone.angle=1"
#define ARM "root_bone=LeftUpperArm middle_bone=LeftLowerArm end_bone=LeftHand "
#define CONSTRAINTS "constraints.#.apply_bone=@ constraints.#.reference_bone=@+ "
#define SPRINGS "chains.#.root_bone=@ chains.#.end_bone=@+ "
#define TOUCHED                                                                                    \
    "colliders.#.bone=Hips colliders.#.position_offset=#,0,0 colliders.#.capsule.radius=900 "      \
    "colliders.#.capsule.height=2000 "
#define CLIPS                                                                                      \
    "motions.0.name=all motions.0.clips.#.clip=sway motions.0.clips.#.at=#,0,0 position=0.5,0,0 "
#define FOUR_LIMBS                                                                                 \
    "left_hand.target=0.3,1.2,0.3 right_hand.target=-0.3,1.2,0.3 left_foot.target=0.1,0.4,0.2 "    \
    "right_foot.target=-0.1,0.4,0.2"

/* clang-format off */
static const trial trials[] = {
    {{PIPELINE, "", 12}, 20, 5, false},
    {{PIPELINE, "", 12}, 20, 5, true},
    {{PIPELINE, "", 256}, 256, 1, true},
    {{PIPELINE, "", 256}, 1, 4000, true},
    {{"aim_at", "aim_bone=Head support_bones.0=Spine support_bones.1=Chest target=0,2,5"}, ORDINARY},
    {{"aim_at", FAR "aim_bone=@+ support_bones.#=B# max_aim_distance=1000 max_aim_pitch=180 max_aim_yaw=180", 32}, 1, 4000, true},
    {{"aim_constraint", CONSTRAINTS, 1}, ORDINARY},
    {{"aim_constraint", CONSTRAINTS "constraints.#.use_euler=true constraints.#.amount=0.5", 256}, 256, 2, true},
    {{"aim_constraint", CONSTRAINTS, 256}, 1, 4000, true},
    {{"angular_velocity_limit", "chains.0.root_bone=Hips chains.0.end_bone=Head"}, ORDINARY},
    {{"angular_velocity_limit", "exclude=true max_angular_velocity=0"}, 1, 4000, true},
    {{"animate", CLIPS, 4}, ORDINARY},
    {{"animate", CLIPS "additive=true", 16}, 20, 5, true},
    {{"animate", CLIPS "additive=true", 16}, 40, 100, true},
    {{"breathing", ""}, ORDINARY},
    {{"breathing", "bone=@+"}, 1, 4000, true},
    {{"ccd_ik", CHAIN FAR}, ORDINARY},
    {{"ccd_ik", ITERATED}, 1, 65, true},
    {{"ccd_ik", ITERATED LIMITS, 64}, 1, 65, true},
    {{"convert_constraint", CONSTRAINTS, 1}, ORDINARY},
    {{"convert_constraint", CONSTRAINTS "constraints.#.apply_transform_mode=rotation constraints.#.reference_transform_mode=rotation constraints.#.amount=0.5", 256}, 256, 2, true},
    {{"copy_bone", "copy_from=RightHand copy_to=Prop"}, ORDINARY},
    {{"copy_bone", "copy_from=B1999 copy_to=B3999"}, 2, 2000, true},
    {{"copy_constraint", CONSTRAINTS, 1}, ORDINARY},
    {{"copy_constraint", CONSTRAINTS "constraints.#.amount=0.5 constraints.#.invert_y=true constraints.#.reference_node.rotation=0,1,0,1 constraints.#.reference_node.translation=0,1,0", 256}, 256, 2, true},
    {{"dynamic_bone", "bone=Prop target=LeftHand"}, ORDINARY},
    {{"dynamic_bone", "bone=B1999 target=B3999"}, 2, 2000, true},
    {{"eye_gaze", "target=2,2,3"}, ORDINARY},
    {{"fabrik_ik", CHAIN "target=0.1,0.9,0.1 " LIMITS, 4}, ORDINARY},
    {{"fabrik_ik", CHAIN FAR}, ORDINARY},
    {{"fabrik_ik", ITERATED}, 1, 65, true},
    {{"fabrik_ik", ITERATED LIMITS, 64}, 1, 65, true},
    {{"foot_ik", "feet.0.bone=LeftFootProxy feet.0.ground_point=0,0.1,0 feet.1.bone=RightFootProxy feet.1.ground_point=0,0.1,0"}, ORDINARY},
    {{"foot_ik", ""}, ORDINARY},
    {{"foot_ik", "feet.#.bone=@+ feet.#.ground_point=0,0.1,0 feet.#.ground_normal=0.3,1,0", 16}, 16, 250, true},
    {{"full_body_ik", FOUR_LIMBS}, ORDINARY},
    {{"full_body_ik", FOUR_LIMBS}, 1, 5, true},
    {{"hit_reaction", ""}, ORDINARY},
    {{"hit_reaction", "parents=64 falloff=1"}, 62, 64, true},
    {{"jacobian_ik", CHAIN FAR}, ORDINARY},
    {{"jacobian_ik", ITERATED}, 1, 65, true},
    {{"jacobian_ik", ITERATED LIMITS, 64}, 1, 65, true},
    {{"look", "pitch=-20 yaw=45 use_yaw_turn_angle=true"}, ORDINARY},
    {{"look", "pitch=20 yaw=45 roll=9 pitch_bones.#.bone=@+ yaw_bones.#.bone=@+ roll_bones.#.bone=@+", 64}, 64, 60, true},
    {{"look_at", FAR "bone=Head preset=head_tracking"}, ORDINARY},
    {{"look_at", FAR "bone=Head preset=head_tracking"}, 1, 5, true},
    {{"look_at", FAR "bone=B1999 origin_from=bone origin_bone=B3999"}, 2, 2000, true},
    {{"modify_bone", "bone=Hips position=0,-0.1,0 position_mode=add"}, ORDINARY},
    {{"modify_bone", "bone=@ end_bone=@+ position_mode=add rotation_mode=replace rotation_space=world scale_mode=add"}, 1, 4000, true},
    {{"node_constraint", "constraints.0.bone=LeftLowerArm constraints.0.source=LeftHand constraints.0.kind=roll"}, ORDINARY},
    {{"node_constraint", "constraints.#.bone=B# constraints.#.source=@+ constraints.#.kind=aim constraints.#.weight=0.5", 1024}, 1, 4000, true},
    {{"node_constraint", "constraints.#.bone=B# constraints.#.source=Head constraints.#.kind=roll constraints.#.weight=0.5", 1024}, 1024, 1, true},
    {{"ragdoll", "limbs.0.bone=LeftUpperArm limbs.0.strength=0"}, ORDINARY},
    {{"ragdoll", "strength=0"}, 1, 4000, true},
    {{"ragdoll", "strength=0.1 bodies.#.bone=B# bodies.#.radius=1", 32}, 1, 40, true},
    {{"retarget", ""}, ORDINARY},
    {{"retarget", ""}, 1, 4000, true},
    {{"retarget", "use_global_pose=true"}, 4000, 1, true},
    {{"spline_ik", CHAIN "points.0.position=0,1,0 points.1.position=0.3,1.2,0.4"}, ORDINARY},
    {{"spline_ik", CHAIN "points.#.position=0.0#,1,0.#1 points.#.tilt=#", 64}, 1, 257, true},
    {{"spring_chain", SPRINGS, 16}, 16, 5, false},
    {{"spring_chain", SPRINGS, 16}, 16, 5, true},
    {{"spring_chain", SPRINGS TOUCHED, 8}, 8, 5, true},
    {{"spring_chain", SPRINGS, 250}, 250, 16, false},
    {{"spring_chain", SPRINGS, 250}, 250, 16, true},
    {{"spring_chain", SPRINGS "warm_up=1", 16}, 16, 5, true},
    {{"spring_chain", SPRINGS TOUCHED, 256}, 256, 15, true},
    {{"spring_chain", SPRINGS TOUCHED "chains.#.limit.shape=cone chains.#.collide_along_bones=true links.0.chains.#=@", 256}, 256, 15, true},
    {{"spring_chain", SPRINGS "chains.#.limit.shape=spherical", 1024}, 1, 17, true},
    {{"spring_chain", SPRINGS "chains.#.center_from=node", 4}, 1, 4000, true},
    {{"spring_tree", "root=@"}, ORDINARY},
    {{"spring_tree", "root=Hips"}, 1, 4000, true},
    {{"step", "left_foot=LeftFootProxy right_foot=RightFootProxy"}, ORDINARY},
    {{"step", "left_foot=B1999 right_foot=B3999"}, 2, 2000, true},
    {{"twist_disperser", CHAIN}, ORDINARY},
    {{"twist_disperser", CHAIN "disperse_mode=weighted"}, 1, 257, true},
    {{"two_bone_ik", ARM "target=0.3,1.3,0.35 pole=1,0.5,-1"}, ORDINARY},
    {{"two_bone_ik", ARM "target=0.3,1.3,0.35 pole=1,0.5,-1"}, 1, 5, true},
    {{"two_bone_ik", CHAIN FAR "middle_bone=B2000"}, 1, 4000, true},
    {{"weapon_sway", ""}, ORDINARY},
    {{"weapon_sway", "hand_bone=@+"}, 1, 4000, true},
    {{"wiggle_position", "bone=Ear"}, ORDINARY},
    {{"wiggle_position", "bone=@+"}, 1, 4000, true},
    {{"wiggle_rotation", "bone=Ear"}, ORDINARY},
    {{"wiggle_rotation", "bone=@+"}, 1, 4000, true},
};
/* clang-format on */

/* Several, so that the modifier and not the pipeline is what is measured. */
static int copies_of(const trial *t)
{
    return strcmp(t->recipe.type, PIPELINE) == 0 ? 0 : COPIES;
}

static void put_profile(sinew_world *world, const trial *t)
{
    static const recipe shove = {"modify_bone", "bone=Root rotation_mode=add"};
    sinew_modifier_def stack[2 * COPIES];
    size_t count = 0;
    for (int i = 0; i < copies_of(t); i++) {
        stack[count++] = recipe_modifier(&t->recipe, t->strands, t->length);
        if (t->worst) {
            stack[count++] = recipe_modifier(&shove, 1, 1);
        }
    }
    for (size_t i = 0; i < count; i++) {
        stack[i].name = recipe_text("%zu", i);
    }
    sinew_profile_def profile = {sizeof profile, "profile", "rig", .stack = stack,
                                 .modifier_count = count};
    sinew_hitbox_def hitboxes[SINEW_MAX_HITBOXES];
    profile.hitboxes = hitboxes;
    for (size_t i = 0; count == 0 && i < t->recipe.count; i++) {
        const char *bone = recipe_text("B%zu", (i % t->strands + 1) * t->length - 1);
        hitboxes[profile.hitbox_count++] = (sinew_hitbox_def){sizeof *hitboxes, .bone = bone};
    }
    profile.source_rig = strcmp(t->recipe.type, "retarget") == 0 ? "rig" : NULL;
    check(sinew_world_put_profile(world, &profile, &error));
}

/* Two poses, for frames to go back and forth between. */
static sinew_transform *make_poses(const sinew_rig_def *rig, bool uneven)
{
    sinew_transform *poses = recipe_allocate(2 * rig->bone_count, sizeof *poses);
    for (size_t i = 0; i < 2 * rig->bone_count; i++) {
        float turn = 0.05f * sinf((float)i), stretch = uneven && i % 2 ? 1.5f : 1;
        poses[i] = rig->bones[i % rig->bone_count].rest;
        poses[i].rotation = (sinew_quat){turn, turn / 2, 0, 1};
        poses[i].scale.x = i % rig->bone_count < 16 ? stretch : 1;
    }
    return poses;
}

/* Every bone moves in it. */
static void put_clip(sinew_world *world, const sinew_rig_def *def)
{
    sinew_rig *rig;
    sinew_clip_data *data;
    check(sinew_rig_create(def, &rig, &error));
    sinew_clip_source source = {sizeof source, rig, make_poses(def, true), 2, 1};
    check(sinew_clip_encode(&source, &data, &error));
    sinew_clip_def clip = {sizeof clip, "sway", data->bytes, data->size};
    check(sinew_world_apply(world, &(sinew_command){SINEW_COMMAND_PUT_CLIP, .put_clip = &clip},
                            &error));
    sinew_clip_data_destroy(data);
    sinew_rig_destroy(rig);
}

/* Halves each modifier's influence, and sets every strand flinching. */
static void provoke(sinew_world *world, sinew_character_id id, const trial *t)
{
    static const sinew_setting half = {"influence", SINEW_NUMBER(0.5)};
    for (int i = 0; i < copies_of(t); i++) {
        sinew_event set = {SINEW_EVENT(SET), .set = {recipe_text("%d", 2 * i), &half, 1}};
        check(sinew_world_send_events(world, id, &set, 1, &error));
    }
    for (size_t i = 0; i < t->strands; i++) {
        sinew_event hit = {SINEW_EVENT(HIT),
                           .hit = {{1, 0, 0}, 90, recipe_text("B%zu", (i + 1) * t->length - 1)}};
        check(sinew_world_send_events(world, id, &hit, 1, &error));
    }
}

/* The microseconds of a tick in a second round. The first starts the modifiers. */
static double time_ticks(sinew_world *world, sinew_frame *frame, const sinew_transform *poses)
{
    int ticks = (int)(1 + 1000 / sinew_world_cost(world));
    double start = 0;
    for (int round = 0; round < 2; round++) {
        start = microseconds();
        for (int i = 0; i < ticks; i++, frame->tick++) {
            frame->transforms.values = poses + (size_t)frame->tick % 2 * frame->transforms.count;
            frame->time = ((double)frame->tick + 0.5) / 60;
            frame->root.translation.z = 0.02 * (double)(frame->tick % 50);
            check(sinew_world_step(world, frame, 1, &error));
        }
    }
    return (microseconds() - start) / ticks;
}

/* Microseconds of a tick, for each copy. */
typedef struct result {
    double measured, estimate;
    size_t bones;
} result;

static result run(const trial *t)
{
    sinew_world *world;
    check(sinew_world_create(
        &(sinew_world_def){sizeof(sinew_world_def), .simd = getenv("SINEW_SIMD")}, &world, &error));
    const sinew_rig_def *rig = recipe_rig(t->strands, t->length);
    check(sinew_world_put_rig(world, rig, &error));
    if (strcmp(t->recipe.type, "animate") == 0) {
        put_clip(world, rig);
    }
    put_profile(world, t);
    sinew_frame frame = {sizeof frame, .by_tick = !t->worst, .root_parts = SINEW_PART_TRANSLATION,
                         .transforms.count = rig->bone_count};
    check(sinew_world_spawn(world, "profile", &frame.character, &error));
    double estimate = sinew_world_cost(world);
    if (t->worst) {
        provoke(world, frame.character, t);
    }
    const sinew_transform *poses = make_poses(rig, t->worst);
    sinew_event events[1 + COPIES] = {{SINEW_EVENT(RESET)}};
    frame.events = events + 1;
    for (int i = 0; strcmp(t->recipe.type, "step") == 0 && i < COPIES; i++) {
        const char *name = recipe_text("%d", t->worst ? 2 * i : i);
        events[++frame.event_count] = (sinew_event){SINEW_EVENT(PLAY), .play = {name}};
    }
    double measured = time_ticks(world, &frame, poses);
    if (t->worst) {
        frame.events = events;
        frame.event_count++;
        measured = fmax(measured, time_ticks(world, &frame, poses));
    }
    double share = fmax(copies_of(t), 1);
    result r = {measured / share, estimate / share, rig->bone_count};
    sinew_world_destroy(world);
    recipe_forget();
    return r;
}

/* A shared machine is slow for seconds at a time, so the trials take turns. */
int main(int argc, char **argv)
{
    printf("%-24s%-10s%6s%7s%12s%12s%8s\n", "modifier", "settings", "bones", "items", "us a tick",
           "estimated", "ratio");
    double best[sizeof trials / sizeof *trials] = {0}, highest = 0;
    for (int pass = 1; pass <= PASSES; pass++) {
        for (size_t i = 0; i < sizeof trials / sizeof *trials; i++) {
            const trial *t = &trials[i];
            if (argc > 1 && strcmp(argv[1], t->recipe.type) != 0) {
                continue;
            }
            result r = run(t);
            best[i] = pass == 1 ? r.measured : fmin(best[i], r.measured);
            if (pass == PASSES) {
                printf("%-24s%-10s%6zu%7zu%12.2f%12.2f%8.2f\n", t->recipe.type,
                       t->worst ? "worst" : "ordinary", r.bones, t->recipe.count, best[i],
                       r.estimate, best[i] / r.estimate);
                highest = fmax(highest, best[i] / r.estimate);
            }
        }
    }
    printf("The highest ratio is %.2f; the aim is 2 at most.\n", highest);
    return 0;
}
