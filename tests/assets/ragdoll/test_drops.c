/* Drops ragdolls from random poses, speeds and blows, at 30 to 240 Hz, on floors, slopes and
 * stairs. Our own figures always fall. If SINEW_SAMPLE_DATA names a folder, so does every humanoid
 * in it. SINEW_SEEDS multiplies the number of drops, and then the worst figures are printed. */

#include "scene.h"

#include <sinew/assets.h>

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ID = 1, STEPS = 40, MOST_BONES = 1024, MOST_SECONDS = 40 }; /* It may roll far. */

/* For a figure of 1.8 m. */
#define USUAL_DEPTH 0.05 /* One drop in a thousand may go deeper for a moment. */
#define MOST_DEPTH 0.1
#define LEAST_CLEARANCE 0.05 /* Between a forearm or a shin and the spine. */
#define RISE 0.18
#define TREAD 0.28

typedef enum terrain { FLOOR, SLOPE, STAIRS, CORNER, TERRAINS } terrain;

typedef struct drop {
    const char *name;
    const sinew_rig *rig;
    uint64_t seed, random;
    double size; /* Against a figure of 1.8 m. */
    uint32_t rate;
    terrain terrain;
    bool is_mesh;
    double slope;
    const char *deepest_role;
    sinew_world *world;
    sinew_error error;
    sinew_transform input[MOST_BONES];
    sinew_affine skeleton[MOST_BONES];
} drop;

static struct {
    double depth, clearance, seconds, all_seconds;
    int drops, deep_drops, humanoids;
} worst = {.clearance = 1};

static double between(drop *d, double low, double high)
{
    d->random = d->random * 6364136223846793005U + 1442695040888963407U;
    return low + (high - low) * (double)(d->random >> 11) / 0x1p53;
}

static sinew_vec3 any_way(drop *d, double length)
{
    sinew_vec3 v;
    v.x = (float)between(d, -1, 1);
    v.y = (float)between(d, -1, 1);
    v.z = (float)between(d, -1, 1);
    return sinew_vec3_scale(sinew_vec3_unit(v), (float)length);
}

static void apply(drop *d, sinew_command command)
{
    assert_ok(d, sinew_world_apply(d->world, &command, &d->error));
}

/* ---- Terrain. Each is a profile in z and y that is drawn out along x. ---- */

typedef struct corner {
    double z, y;
} corner;

static size_t profile_of(const drop *d, corner *corners)
{
    const double far = 300 * d->size;
    size_t count = 0;
    corners[count++] = (corner){-far, 0};
    if (d->terrain == SLOPE) {
        corners[count++] = (corner){-4 * d->size, 0};
        corners[count++] = (corner){far, (far + 4 * d->size) * d->slope};
    } else if (d->terrain == CORNER) {
        corners[count++] = (corner){2.5 * d->size, 0};
        corners[count++] = (corner){2.5 * d->size, far};
    } else {
        for (int i = 0; d->terrain == STAIRS && i < STEPS; i++) {
            double z = (i - STEPS / 2.0) * TREAD * d->size;
            corners[count++] = (corner){z, i * RISE * d->size};
            corners[count++] = (corner){z, (i + 1) * RISE * d->size};
        }
        corners[count] = (corner){far, corners[count - 1].y};
        count++;
    }
    return count;
}

/* How far a point is under the profile; negative above it. */
static double depth_of(const drop *d, sinew_point point)
{
    corner corners[2 * STEPS + 2];
    size_t count = profile_of(d, corners);
    double nearest = INFINITY;
    bool is_under = point.z > corners[count - 1].z;
    for (const corner *a = corners, *b = a + 1; b < corners + count; a++, b++) {
        double dz = b->z - a->z, dy = b->y - a->y, z = point.z - a->z, y = point.y - a->y;
        double t = fmin(fmax((z * dz + y * dy) / (dz * dz + dy * dy), 0), 1);
        nearest = fmin(nearest, (z - t * dz) * (z - t * dz) + (y - t * dy) * (y - t * dy));
        is_under |= z >= 0 && z < dz && y < z * dy / dz;
    }
    return is_under ? sqrt(nearest) : -sqrt(nearest);
}

static void put_mesh(drop *d, const corner *corners, size_t count, float width)
{
    sinew_vec3 vertices[4 * STEPS + 4];
    uint32_t triangles[6 * (2 * STEPS + 1)];
    for (uint32_t i = 0; i < 2 * count; i++) {
        vertices[i] =
            (sinew_vec3){i % 2 ? width : -width, (float)corners[i / 2].y, (float)corners[i / 2].z};
        for (uint32_t k = 0; i >= 2 && k < 3; k++) {
            triangles[3 * (i - 2) + k] = i - k;
        }
    }
    sinew_mesh_def mesh = {sizeof mesh, vertices, 2 * count, triangles, 2 * count - 2};
    sinew_piece_def piece = {sizeof piece, "mesh", .mesh = &mesh};
    apply(d, (sinew_command){SINEW_COMMAND_PUT_PIECE, .put_piece = &piece});
}

/* A box lies under each stretch but a stair's riser. The wall is thin. */
static void put_terrain(drop *d)
{
    corner corners[2 * STEPS + 2];
    size_t count = profile_of(d, corners);
    float width = (float)(300 * d->size);
    if (d->is_mesh) {
        put_mesh(d, corners, count, width);
    }
    for (const corner *a = corners, *b = a + 1; !d->is_mesh && b < corners + count; a++, b++) {
        double dz = b->z - a->z, dy = b->y - a->y, length = hypot(dz, dy);
        double thick = (dz == 0 ? 0.04 : 1) * d->size, down = thick / 2 / length;
        char name[16];
        snprintf(name, sizeof name, "%d", (int)(a - corners));
        sinew_piece_def piece = {sizeof piece,
                                 name,
                                 {0, a->y + dy / 2 - dz * down, a->z + dz / 2 + dy * down},
                                 turn_about(1, 0, 0, -DEGREES(atan2(dy, dz))),
                                 .box = {2 * width, (float)thick, (float)length}};
        if (dz > 0 || d->terrain == CORNER) {
            apply(d, (sinew_command){SINEW_COMMAND_PUT_PIECE, .put_piece = &piece});
        }
    }
}

/* ---- One drop ---- */

static sinew_bone bone_of(const sinew_rig *rig, const char *role)
{
    return sinew_rig_role_bone(rig, sinew_humanoid_find(role));
}

static sinew_vec3 joint_of(const drop *d, const char *role)
{
    return d->skeleton[bone_of(d->rig, role)].origin;
}

/* Of its joints, and it notes which that is. A few rigs have their hips' outside the body. */
static double deepest(drop *d, const sinew_placement *root)
{
    double depth = -HUGE_VAL;
    sinew_vec3 pelvis =
        sinew_vec3_lerp(joint_of(d, "LeftUpperLeg"), joint_of(d, "RightUpperLeg"), 0.5f);
    bool has_hips = distance_between(joint_of(d, "Hips"), pelvis) < 0.15 * d->size;
    for (int role = sinew_humanoid_find(has_hips ? "Hips" : "Spine"); role < SINEW_HUMANOID_ROLES;
         role++) {
        sinew_bone bone = sinew_rig_role_bone(d->rig, role);
        double own = bone == SINEW_NO_BONE
                         ? depth
                         : depth_of(d, sinew_place(root, &d->skeleton[bone]).translation);
        d->deepest_role = own > depth ? sinew_humanoid_roles()[role].name : d->deepest_role;
        depth = fmax(depth, own);
    }
    return depth / d->size;
}

/* From the middles and ends of the forearms and shins to the middle of the trunk. */
static double clearance_of(const drop *d)
{
    static const char *const limbs[][2] = {{"LeftLowerArm", "LeftHand"},
                                           {"RightLowerArm", "RightHand"},
                                           {"LeftLowerLeg", "LeftFoot"},
                                           {"RightLowerLeg", "RightFoot"}};
    sinew_vec3 low =
        sinew_vec3_lerp(joint_of(d, "LeftUpperLeg"), joint_of(d, "RightUpperLeg"), 0.5f);
    sinew_vec3 high =
        sinew_vec3_lerp(joint_of(d, "LeftUpperArm"), joint_of(d, "RightUpperArm"), 0.5f);
    const sinew_vec3 trunk[] = {sinew_vec3_lerp(low, high, 0.05f),
                                sinew_vec3_lerp(low, high, 0.85f)};
    double least = INFINITY;
    for (size_t i = 0; i < 3 * COUNT(limbs) * COUNT(trunk); i++) {
        const char *const *limb = limbs[i / 3 % COUNT(limbs)];
        sinew_vec3 point =
            sinew_vec3_lerp(joint_of(d, limb[0]), joint_of(d, limb[1]), (float)(i % 3) / 2);
        least = fmin(least, distance_between(point, trunk[i / 3 / COUNT(limbs)]));
    }
    return least / d->size;
}

static void open_world(drop *d)
{
    static const uint32_t rates[] = {30, 60, 45, 60, 128, 30, 240};
    d->random = d->seed * 0x9e3779b97f4a7c15U;
    d->rate = rates[d->seed % COUNT(rates)];
    d->terrain = (terrain)(d->seed % TERRAINS);
    d->is_mesh = between(d, 0, 1) < 0.5;
    d->slope = between(d, 0.1, 0.5);
    sinew_world_def def = {sizeof def, .tick_rate = d->rate};
    assert_ok(d, sinew_world_create(&def, &d->world, &d->error));
    sinew_rig_def rig = *sinew_rig_definition(d->rig);
    rig.name = "rig";
    sinew_modifier_def body = {sizeof body, .type = "ragdoll"};
    sinew_profile_def profile = {sizeof profile, "figure", "rig", .stack = &body,
                                 .modifier_count = 1};
    apply(d, (sinew_command){SINEW_COMMAND_PUT_RIG, .put_rig = &rig});
    apply(d, (sinew_command){SINEW_COMMAND_PUT_PROFILE, .put_profile = &profile});
    apply(d, (sinew_command){SINEW_COMMAND_SPAWN,
                             .spawn = &(sinew_spawn_def){sizeof(sinew_spawn_def), ID, "figure"}});
    put_terrain(d);
}

/* Any pose that keeps the limbs out of the trunk, some way above the terrain. */
static sinew_placement strike_pose(drop *d)
{
    size_t count = sinew_rig_bone_count(d->rig);
    int tries = 0;
    do {
        memcpy(d->input, sinew_rig_rest(d->rig), count * sizeof *d->input);
        for (int role = 1; role < SINEW_HUMANOID_ROLES; role++) {
            sinew_bone bone = sinew_rig_role_bone(d->rig, role);
            sinew_quat turn = sinew_quat_from_vector(any_way(d, between(d, 0, role < 7 ? 0.4 : 1)));
            if (bone != SINEW_NO_BONE) {
                d->input[bone].rotation = sinew_quat_mul(d->input[bone].rotation, turn);
            }
        }
        sinew_rig_to_skeleton(d->rig, d->input, d->skeleton);
    } while (clearance_of(d) < 3 * LEAST_CLEARANCE && ++tries < 20);
    sinew_placement root = SINEW_IDENTITY;
    root.rotation = sinew_quat_from_vector(any_way(d, between(d, 0, 3)));
    root.translation.y = 10 * d->size;
    root.translation =
        sinew_place(&root, &(sinew_affine){.origin = sinew_vec3_scale(joint_of(d, "Hips"), -1)})
            .translation;
    for (double gap = between(d, 0.25, 1); deepest(d, &root) < -gap;) {
        root.translation.y -= 0.1 * d->size;
    }
    return root;
}

static bool step(drop *d, int64_t tick, sinew_placement root, const sinew_event *event)
{
    sinew_frame frame = {sizeof frame,
                         ID,
                         .time = (double)tick / d->rate,
                         .root_parts = SINEW_PART_ALL,
                         .root = root,
                         .transforms = {d->input, sinew_rig_bone_count(d->rig)},
                         .events = event,
                         .event_count = event != NULL};
    assert_ok(d, sinew_world_step(d->world, &frame, 1, &d->error));
    const sinew_output *output = sinew_character_output(d->world, ID);
    sinew_rig_to_skeleton(d->rig, output->bones, d->skeleton);
    return output->notice_count > 0 && strcmp(output->notices->name, "resting") == 0;
}

static void require(const drop *d, bool holds, const char *what, double figure, double time)
{
    if (!holds) {
        print_error("%s, seed %d (%u Hz, terrain %d of %s): %s %.3f at %.2f s\n", d->name,
                    (int)d->seed, d->rate, d->terrain, d->is_mesh ? "triangles" : "boxes", what,
                    figure, time);
        fail();
    }
}

static void fall(drop *d)
{
    static const char *const targets[] = {"Hips", "Head", "LeftHand", "RightLowerLeg"};
    open_world(d);
    sinew_placement root = strike_pose(d), moving = root;
    double shin = distance_between(joint_of(d, "LeftLowerLeg"), joint_of(d, "LeftFoot"));
    sinew_vec3 speed = any_way(d, between(d, 0, 15) * fmin(d->size, 1));
    for (int64_t tick = -(int64_t)d->rate / 10; tick <= 0; tick++) {
        double time = (double)tick / d->rate;
        moving.translation = (sinew_point){root.translation.x + (double)speed.x * time,
                                           root.translation.y + (double)speed.y * time,
                                           root.translation.z + (double)speed.z * time};
        step(d, tick + d->rate, moving, NULL);
    }
    const sinew_event limp = {SINEW_EVENT(SET),
                              .set = {"ragdoll", SETTINGS(NUMBER("strength", 0))}};
    double time = 0, depth = -1, clearance = 1;
    bool rests = step(d, 1 + d->rate, root, &limp);
    for (int64_t tick = 2; !rests && time < MOST_SECONDS; tick++) {
        time = (double)tick / d->rate;
        sinew_event blow = {SINEW_EVENT(HIT), .hit = {any_way(d, 1)}};
        blow.hit.strength = (float)between(d, 5, 60);
        blow.hit.bone = targets[tick % 4];
        rests =
            step(d, tick + d->rate, root, time < 1.5 && between(d, 0, d->rate) < 2 ? &blow : NULL);
        double now = deepest(d, &root);
        require(d, now < MOST_DEPTH, d->deepest_role, now, time);
        depth = fmax(depth, now);
        clearance = time > 0.25 ? fmin(clearance, clearance_of(d)) : clearance;
    }
    double stretch = distance_between(joint_of(d, "LeftLowerLeg"), joint_of(d, "LeftFoot")) - shin;
    require(d, clearance > LEAST_CLEARANCE, "a limb is from the spine only", clearance, time);
    require(d, fabs(stretch) < 1e-3 * d->size, "the shin has stretched by", stretch, time);
    require(d, rests, "it is not at rest, and at a depth of", deepest(d, &root), time);
    require(d, deepest(d, &root) > -0.1, "it rests in the air, at", deepest(d, &root), time);
    worst.depth = fmax(worst.depth, depth);
    worst.clearance = fmin(worst.clearance, clearance);
    worst.seconds = fmax(worst.seconds, time);
    worst.all_seconds += time;
    worst.drops++;
    worst.deep_drops += depth > USUAL_DEPTH;
    sinew_world_destroy(d->world);
}

/* ---- Figures ---- */

static void drop_often(const char *name, const sinew_rig *rig, uint64_t usual)
{
    static drop d;
    const char *factor = getenv("SINEW_SEEDS");
    assert_true(sinew_rig_bone_count(rig) <= MOST_BONES);
    uint64_t first = 0;
    for (const char *letter = name; *letter; letter++) {
        first = (first * 31 + (uint8_t)*letter) % 1000003;
    }
    d = (drop){name, rig};
    sinew_rig_to_skeleton(rig, sinew_rig_rest(rig), d.skeleton);
    d.size = (distance_between(joint_of(&d, "Head"), joint_of(&d, "Hips")) +
              distance_between(joint_of(&d, "LeftUpperLeg"), joint_of(&d, "LeftLowerLeg")) +
              distance_between(joint_of(&d, "LeftLowerLeg"), joint_of(&d, "LeftFoot"))) /
             1.5;
    for (uint64_t i = 0; i < usual * (factor ? strtoull(factor, NULL, 10) : 1); i++) {
        d.seed = first + i;
        fall(&d);
    }
    worst.humanoids++;
}

static void our_own_figures_come_to_rest_above_the_ground(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        sinew_vec3 shape;
    } figures[] = {
        {"mannequin", {1, 1, 1}}, {"child", {0.6f, 0.5f, 0.6f}}, {"ogre", {2.4f, 1.8f, 2}}};
    for (size_t i = 0; i < COUNT(figures); i++) {
        sinew_bone_def bones[MANNEQUIN_BONES];
        sinew_rig_def def = mannequin;
        def.bones = memcpy(bones, mannequin.bones, sizeof bones);
        for (size_t k = 0; k < MANNEQUIN_BONES; k++) {
            bones[k].rest.translation = sinew_vec3_mul(bones[k].rest.translation, figures[i].shape);
        }
        sinew_rig *rig;
        assert_int_equal(sinew_rig_create(&def, &rig, NULL), SINEW_OK);
        drop_often(figures[i].name, rig, 14);
        sinew_rig_destroy(rig);
    }
}

static bool has_limbs(const sinew_rig *rig)
{
    static const char *const roles[] = {"Head", "LeftHand", "RightHand", "LeftFoot", "RightFoot"};
    bool has = true;
    for (size_t i = 0; i < COUNT(roles); i++) {
        has = has && bone_of(rig, roles[i]) != SINEW_NO_BONE;
    }
    return has;
}

static int drop_file(const char *path, const struct stat *about, int kind)
{
    (void)about;
    sinew_asset *asset;
    if (kind == FTW_F && sinew_asset_load(path, NULL, &asset, NULL) == SINEW_OK) {
        if (has_limbs(asset->rig)) {
            drop_often(strrchr(path, '/') + 1, asset->rig, 4);
        }
        sinew_asset_destroy(asset);
    }
    return 0;
}

static void the_sample_humanoids_do_too(void **state)
{
    (void)state;
    const char *folder = getenv("SINEW_SAMPLE_DATA");
    if (!folder || !*folder) {
        skip();
        return;
    }
    int before = worst.humanoids;
    assert_int_equal(ftw(folder, drop_file, 8), 0);
    assert_true(worst.humanoids > before);
}

static void hardly_any_goes_deep(void **state)
{
    (void)state;
    assert_in_range(worst.deep_drops, 0, worst.drops / 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(our_own_figures_come_to_rest_above_the_ground),
        cmocka_unit_test(the_sample_humanoids_do_too),
        cmocka_unit_test(hardly_any_goes_deep),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    if (getenv("SINEW_SEEDS")) {
        printf(
            "%d drops of %d figures: %d went deep, and at most %.3f m into the level; limbs kept "
            "%.3f m from the spine; at rest in %.1f s on average and %.1f s at most\n",
            worst.drops, worst.humanoids, worst.deep_drops, worst.depth, worst.clearance,
            worst.all_seconds / worst.drops, worst.seconds);
    }
    return failures;
}
