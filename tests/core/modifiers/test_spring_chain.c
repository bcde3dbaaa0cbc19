#include "scene.h"

#include <stdio.h>

/* One joint of 0.1 m, from (0, 1, -0.1) along -z. */
#define ONE_JOINT TEXT("chains.0.root_bone", "Tail0"), TEXT("chains.0.end_bone", "Tail1")
#define WHOLE_TAIL TEXT("chains.0.root_bone", "Tail0"), TEXT("chains.0.end_bone", "Tail4")
#define LIMP NUMBER("chains.0.stiffness", 0), NUMBER("chains.0.gravity", 1)

static void check_droop(scene *s)
{
    const double table[][2] = {{1, 8.130}, {1, 18.856}, {3, 42.019}, {5, 46.421}, {100, 45}};
    for (size_t i = 0; i < COUNT(table); i++) {
        scene_step(s, (int)table[i][0]);
        assert_near(scene_angle(s, "Tail0"), table[i][1], 0.001);
    }
}

static void one_joint_droops_as_godots_does(void **state)
{
    scene *s = *state;
    scene_add(s, "spring_chain", ONE_JOINT, NUMBER("chains.0.gravity", 1));
    check_droop(s);
}

static void centimetre_bones_under_a_small_mirrored_node_droop_the_same(void **state)
{
    scene *s = *state;
    scene_rest(s, "Hips")->scale = (sinew_vec3){-0.01f, 0.01f, 0.01f};
    scene_rest(s, "Tail1")->translation.z = -10;
    scene_add(s, "spring_chain", ONE_JOINT, NUMBER("chains.0.gravity", 1));
    s->root.scale = (sinew_vec3){7, 7, -7};
    check_droop(s);
    assert_true(scene_origin(s, "Tail1").y < scene_origin(s, "Tail0").y);
}

static void under_uneven_scale_a_limp_chain_still_hangs_straight_down(void **state)
{
    scene *s = *state;
    scene_add(s, "spring_chain", WHOLE_TAIL, LIMP);
    scene_input(s, "Hips")->rotation = turn_about(1, 0, 1, 40);
    scene_input(s, "Hips")->scale = (sinew_vec3){0.5f, 1, 2};
    scene_step(s, 300);
    assert_vector(
        sinew_vec3_unit(sinew_vec3_sub(scene_origin(s, "Tail4"), scene_origin(s, "Tail0"))), 0, -1,
        0, 1e-4);
}

static void a_tail_rests_on_each_kind_of_collider(void **state)
{
    (void)state;
    const sinew_setting colliders[][3] = {
        {{"colliders.0.plane", SINEW_GROUP},
         VECTOR("colliders.0.position_offset", 1e4, 0.93, 5),
         TEXT("colliders.0.name", "floor")},
        {NUMBER("colliders.0.sphere.radius", 100),
         VECTOR("colliders.0.position_offset", 0, -100.07, 0), TEXT("colliders.0.bone", "Hips")},
        {NUMBER("colliders.0.sphere.radius", 100),
         VECTOR("colliders.0.position_offset", 0, 100.93, 0),
         BOOL("colliders.0.sphere.inside", true)},
    };
    for (size_t i = 0; i < COUNT(colliders); i++) {
        scene *s = scene_create();
        scene_add(s, "spring_chain", ONE_JOINT, NUMBER("chains.0.stiffness", 0),
                  NUMBER("chains.0.gravity", 0.01), colliders[i][0], colliders[i][1],
                  colliders[i][2]);
        scene_step(s, 600);
        assert_near(scene_origin(s, "Tail1").y, 0.95, 3e-4);
        scene_set(s, "spring_chain", BOOL("colliders.0.enabled", false));
        scene_step(s, 3000);
        assert_near(scene_origin(s, "Tail1").y, 0.9, 1e-4);
        scene_destroy(s);
    }
}

static void a_chain_meets_only_the_colliders_that_it_lists(void **state)
{
    scene *s = *state;
    scene_add(s, "spring_chain", ONE_JOINT, LIMP, {"colliders.0.plane", SINEW_GROUP},
              VECTOR("colliders.0.position_offset", 0, 0.98, 0), TEXT("colliders.0.name", "shelf"));
    scene_step(s, 60);
    assert_near(scene_angle(s, "Tail0"), 0, 0.01);
    scene_set(s, "spring_chain", {"chains.0.colliders", SINEW_LIST});
    scene_step(s, 60);
    assert_near(scene_angle(s, "Tail0"), 90, 0.01);
    scene_set(s, "spring_chain", {"chains.0.colliders", SINEW_NONE},
              TEXT("chains.0.exclude_colliders.0", "shelf"));
    scene_step(s, 60);
    assert_near(scene_angle(s, "Tail0"), 90, 0.01);
}

static void a_thin_rod_stops_a_bone_only_if_it_collides_along_its_length(void **state)
{
    (void)state;
    for (int along = 0; along < 2; along++) {
        scene *s = scene_create();
        scene_rest(s, "Tail1")->translation.z = -0.5f;
        scene_add(s, "spring_chain", ONE_JOINT, LIMP, BOOL("chains.0.collide_along_bones", along),
                  NUMBER("colliders.0.capsule.radius", 0.03),
                  VECTOR("colliders.0.position_offset", 0, 0.8, -0.3),
                  ROTATION("colliders.0.rotation_offset", 0, 0, 1, 1));
        scene_step(s, 400);
        assert_near(scene_angle(s, "Tail0"), along ? 45 - DEGREES(asin(0.05 / sqrt(0.08))) : 90,
                    0.1);
        scene_destroy(s);
    }
}

/* Eight chains round the hips; the left leg is kicked out between two of them. Returns how far the
 * leg's axis ends up outside the line between their hems. */
static double kick_through_skirt(bool linked, double degrees_a_tick)
{
    scene *s = scene_create();
    scene_add(s, "spring_chain", TEXT("colliders.0.bone", "LeftUpperLeg"),
              VECTOR("colliders.0.position_offset", 0, -0.4, 0),
              NUMBER("colliders.0.capsule.radius", 0.04),
              NUMBER("colliders.0.capsule.height", 0.9));
    for (int i = 0; i < 8; i++) {
        char root[16], middle[16], hem[16];
        snprintf(root, sizeof root, "Skirt%d", i);
        snprintf(middle, sizeof middle, "Pleat%d", i);
        snprintf(hem, sizeof hem, "Hem%d", i);
        sinew_vec3 out =
            sinew_quat_rotate(turn_about(0, 1, 0, 45 * i + 22.5), (sinew_vec3){0.25f, 0, 0});
        scene_add_bone(s, root, "Hips", out);
        scene_add_bone(s, middle, root, (sinew_vec3){0, -0.2f, 0});
        scene_add_bone(s, hem, middle, (sinew_vec3){0, -0.2f, 0});
        scene_append(s, (sinew_value)SINEW_TEXT(root), "chains.%d.root_bone", i);
        scene_append(s, (sinew_value)SINEW_TEXT(hem), "chains.%d.end_bone", i);
        scene_append(s, (sinew_value)SINEW_NUMBER(0.5), "chains.%d.gravity", i);
        if (linked) {
            scene_append(s, (sinew_value)SINEW_TEXT(root), "links.0.chains.%d", i);
        }
    }
    if (linked) {
        scene_append(s, (sinew_value)SINEW_BOOL(true), "links.0.closed");
    }
    for (int tick = 0; tick < 90; tick++) {
        scene_input(s, "LeftUpperLeg")->rotation =
            turn_about(0, 0, 1, fmin(degrees_a_tick * tick, 50));
        scene_step(s, 1);
    }
    sinew_vec3 hem = sinew_vec3_lerp(scene_origin(s, "Hem0"), scene_origin(s, "Hem7"), 0.5f);
    sinew_vec3 outward = scene_pointing(s, "LeftUpperLeg", (sinew_vec3){1, 0, 0});
    double outside =
        (double)sinew_vec3_dot(sinew_vec3_sub(scene_origin(s, "LeftUpperLeg"), hem), outward);
    scene_destroy(s);
    return outside;
}

static void a_leg_passes_through_a_skirt_without_links_and_is_held_with_them(void **state)
{
    (void)state;
    assert_true(kick_through_skirt(false, 2.5) > 0.15);
    const double speeds[] = {2.5, 7, 12, 17, 25, 50};
    for (size_t i = 0; i < COUNT(speeds); i++) {
        assert_near(kick_through_skirt(true, speeds[i]), -0.06, 0.01);
    }
}

static void links_must_name_chains_once(void **state)
{
    scene *s = *state;
    scene_add(s, "spring_chain", WHOLE_TAIL);
    assert_refused(s,
                   scene_try_set(s, "spring_chain", TEXT("links.0.chains.0", "Tail0"),
                                 TEXT("links.0.chains.1", "Hair0")),
                   "links.0.chains.1: no chain has the root_bone \"Hair0\"");
    assert_refused(s,
                   scene_try_set(s, "spring_chain", TEXT("links.0.chains.0", "Tail0"),
                                 TEXT("links.0.chains.1", "Tail0")),
                   "\"Tail0\" is linked twice");
    assert_refused(s, scene_try_set(s, "spring_chain", TEXT("chains.0.end_bone", "Head")),
                   "spring_chain.chains.0.end_bone: \"Head\" does not hang from \"Tail0\"");
}

/* The ear points along +y, so a limit's axes are the world's. */
static void limits_hold_a_joint_that_is_pulled_aside(void **state)
{
    (void)state;
    const double c = cos(RADIANS(30)), yaw = RADIANS(10);
    const struct {
        const char *shape;
        sinew_point way;
    } table[] = {
        {"cone", {0.3, c, 0.4}},
        {"hinge", {0, c, 0.5}},
        {"spherical", {sin(yaw), cos(yaw) * c, cos(yaw) * 0.5}},
    };
    for (size_t i = 0; i < COUNT(table); i++) {
        scene *s = scene_create();
        scene_add(s, "spring_chain", TEXT("chains.0.root_bone", "Ear"),
                  TEXT("chains.0.end_bone", "EarTip"), VECTOR("external_force", 3, 0, 4),
                  TEXT("chains.0.limit.shape", table[i].shape), NUMBER("chains.0.limit.angle", 30),
                  NUMBER("chains.0.limit.pitch", 30), NUMBER("chains.0.limit.yaw", 10));
        scene_step(s, 60);
        assert_vector(scene_pointing(s, "Ear", sinew_axis(1)), table[i].way.x, table[i].way.y,
                      table[i].way.z, 1e-5);
        sinew_gizmo gizmos[SCENE_ITEMS];
        assert_true(scene_gizmos(s, "spring_chain", "limit", gizmos) > 0);
        assert_near(gizmos[0].to.y - gizmos[0].from.y, i == 0 ? 0.1 : 0.1 * c, 1e-5);
        scene_destroy(s);
    }
}

static void toward_rest_the_joints_animation_is_lost(void **state)
{
    scene *s = *state;
    scene_add(s, "spring_chain", ONE_JOINT, TEXT("chains.0.stiffness_toward", "rest"));
    scene_input(s, "Tail0")->rotation = turn_about(1, 1, 1, 50);
    scene_step(s, 200);
    assert_near(scene_angle(s, "Tail0"), 0, 0.001);
}

static void each_joint_can_have_its_own_settings(void **state)
{
    scene *s = *state;
    scene_add(s, "spring_chain", TEXT("chains.0.root_bone", "Tail0"),
              TEXT("chains.0.end_bone", "Tail2"), BOOL("chains.0.individual_config", true),
              NUMBER("chains.0.joints.0.drag", 0.5), NUMBER("chains.0.joints.1.drag", 0.5),
              NUMBER("chains.0.joints.1.gravity", 1));
    scene_step(s, 200);
    assert_near(scene_angle(s, "Tail0"), 0, 0.001);
    assert_near(scene_angle(s, "Tail1"), 45, 0.001);
    assert_refused(s, scene_try_set(s, "spring_chain", {"chains.0.joints.1", SINEW_NONE}),
                   "joints: holds 1, but 2 of the chain's bones swing");
}

static void a_chain_swings_from_where_an_earlier_one_leaves_it(void **state)
{
    scene *s = *state;
    scene_add(s, "spring_chain", ONE_JOINT, NUMBER("chains.0.gravity", 1),
              TEXT("chains.1.root_bone", "Tail2"), TEXT("chains.1.end_bone", "Tail4"));
    scene_step(s, 1);
    assert_near(scene_angle(s, "Tail2"), 0, 0.001);
    scene_step(s, 1);
    assert_true(scene_angle(s, "Tail2") > 5);
}

static void toward_rest_a_chain_starts_before_an_earlier_one_moves_it(void **state)
{
    scene *s = *state;
    scene_add(s, "spring_chain", ONE_JOINT, NUMBER("chains.0.gravity", 1),
              TEXT("chains.1.root_bone", "Tail1"), TEXT("chains.1.end_bone", "Tail2"),
              TEXT("chains.1.stiffness_toward", "rest"), NUMBER("chains.1.stiffness", 0));
    sinew_vec3 first_tail = {0, 1, -0.3f};
    scene_step(s, 1);
    sinew_vec3 joint = scene_origin(s, "Tail1");
    assert_near(scene_angle(s, "Tail0"), 8.130, 0.001);
    assert_near(sinew_vec3_angle(sinew_vec3_sub(scene_origin(s, "Tail2"), joint),
                                 sinew_vec3_sub(first_tail, joint)),
                0, 1e-4);
}

static void motion_shared_with_a_centre_bone_swings_nothing(void **state)
{
    scene *s = *state;
    scene_add(s, "spring_chain", WHOLE_TAIL, TEXT("chains.0.center_from", "bone"),
              TEXT("chains.0.center_bone", "Hips"));
    for (int tick = 0; tick < 20; tick++) {
        s->root.translation.x = 0.1 * tick * tick;
        scene_input(s, "Hips")->rotation = turn_about(1, 1, 0, 9 * tick);
        scene_input(s, "Hips")->translation.y += 0.1f;
        scene_step(s, 1);
        assert_near(scene_angle(s, "Tail0"), 0, 0.002);
    }
}

static void walking_on_a_turning_platform_swings_as_on_the_ground(void **state)
{
    scene *s = *state, *ground = scene_create();
    scene_add(ground, "spring_chain", WHOLE_TAIL, NUMBER("chains.0.gravity", 0.5));
    scene_add(s, "spring_chain", WHOLE_TAIL, NUMBER("chains.0.gravity", 0.5),
              TEXT("chains.0.center_from", "node"));
    scene_declare(s, (sinew_setting)VECTOR("place", 0, 0, 0));
    scene_declare(s, (sinew_setting)ROTATION("heading", 0, 0, 0, 1));
    scene_bind(s, "chains.0.center_node.translation", "place");
    scene_bind(s, "chains.0.center_node.rotation", "heading");
    for (int tick = 0; tick < 30; tick++) {
        double walked = ground->root.translation.x = 0.02 * tick, turned = RADIANS(3 * tick),
               platform = 1e4 + 0.5 * tick;
        scene_assign(s, (sinew_setting)VECTOR("place", platform, 0, 0));
        scene_assign(s, (sinew_setting)ROTATION("heading", 0, sin(turned / 2), 0, cos(turned / 2)));
        s->root.translation =
            (sinew_point){platform + walked * cos(turned), 0, -walked * sin(turned)};
        s->root.rotation = turn_about(0, 1, 0, 3 * tick);
        scene_step(s, 1);
        scene_step(ground, 1);
        assert_near(degrees_between(scene_local(s, "Tail1").rotation,
                                    scene_local(ground, "Tail1").rotation),
                    0, 0.01);
    }
    scene_destroy(ground);
}

static void a_capped_root_swings_a_chain_as_a_slower_one_does(void **state)
{
    scene *s = *state, *slow = scene_create();
    scene_add(s, "spring_chain", WHOLE_TAIL, NUMBER("max_root_speed", 1));
    scene_add(slow, "spring_chain", WHOLE_TAIL);
    for (int tick = 0; tick < 30; tick++) {
        s->root.translation.x = tick;
        slow->root.translation.x = tick / 60.0;
        scene_step(s, 1);
        scene_step(slow, 1);
    }
    assert_true(scene_angle(slow, "Tail0") > 10);
    assert_near(scene_angle(s, "Tail0"), scene_angle(slow, "Tail0"), 0.001);
    scene_destroy(slow);
}

static void warming_up_has_it_hanging_on_the_first_pose(void **state)
{
    scene *s = *state;
    scene_add(s, "spring_chain", ONE_JOINT, NUMBER("chains.0.gravity", 1), NUMBER("warm_up", 2));
    scene_step(s, 1);
    assert_near(scene_angle(s, "Tail0"), 45, 0.001);
}

static void an_impulse_adds_to_the_tails_speed(void **state)
{
    scene *s = *state;
    scene_add(s, "spring_chain", ONE_JOINT, NUMBER("chains.0.stiffness", 0),
              NUMBER("chains.0.drag", 0));
    scene_send(s, IMPULSE, .impulse = {"spring_chain", {0.6f, 0, 0}});
    scene_step(s, 1);
    assert_near(scene_angle(s, "Tail0"), DEGREES(atan(0.1)), 0.001);
}

static void blow(scene *s, sinew_wind wind)
{
    wind.size = sizeof wind;
    assert_ok(s, sinew_world_apply(scene_world(s),
                                   &(sinew_command){SINEW_COMMAND_WIND, .wind = &wind}, &s->error));
}

static void wind_leans_a_chain_and_gusts_stir_it_within_their_strength(void **state)
{
    scene *s = *state;
    scene_add(s, "spring_chain", ONE_JOINT, NUMBER("chains.0.wind", 0.5));
    blow(s, (sinew_wind){.velocity = {2, 0, 0}});
    scene_step(s, 120);
    assert_vector(scene_pointing(s, "Tail0", sinew_direction(5)), sqrt(0.5), 0, -sqrt(0.5), 1e-4);

    blow(s, (sinew_wind){.velocity = {2, 0, 0}, .gust = 1, .seed = 7});
    double least = 90, most = 0;
    for (int tick = 0; tick < 1200; tick++) {
        double before = scene_angle(s, "Tail0");
        scene_step(s, 1);
        assert_near(scene_angle(s, "Tail0"), before, tick < 20 ? 10 : 1.5);
        least = fmin(least, before);
        most = fmax(most, before);
    }
    assert_true(least > 45 - DEGREES(asin(0.5 / sqrt(2))) && least < 38 && most > 50 &&
                most < 45 + DEGREES(asin(0.5 / sqrt(2))));
}

static void a_collider_follows_another_characters_bone(void **state)
{
    scene *s = *state;
    scene_declare(s, (sinew_setting){"hand", SINEW_NONE});
    scene_add(s, "spring_chain", ONE_JOINT, LIMP, {"colliders.0.plane", SINEW_GROUP});
    scene_bind(s, "colliders.0.position_offset", "hand");
    sinew_frame other = scene_frame(s);
    assert_ok(s, sinew_world_spawn(s->world, "profile", &other.character, &s->error));
    other.root.translation.y = 0.98 - 1.45;
    assert_ok(s, sinew_world_step(s->world, &other, 1, &s->error));
    scene_send(s, TRACK, .track = {"hand", other.character, "LeftHand"});
    scene_step(s, 60);
    assert_near(scene_angle(s, "Tail0"), 0, 0.01);
}

/* Twenty uneven chains, each with other features than its neighbours. */
static uint64_t hash_of_a_mop(const char *simd)
{
    static const char *const limits[] = {"none", "cone", "hinge", "spherical", "none"};
    scene *s = scene_create();
    s->world_def.simd = simd;
    if (sinew_world_create(&s->world_def, &s->world, NULL) != SINEW_OK) {
        scene_destroy(s);
        return 0;
    }
    scene_add(s, "spring_chain", TEXT("colliders.0.name", "a"), TEXT("colliders.0.bone", "Head"),
              NUMBER("colliders.0.sphere.radius", 0.12), TEXT("colliders.1.name", "b"),
              TEXT("colliders.1.bone", "Neck"), NUMBER("colliders.1.capsule.radius", 0.1));
    for (int i = 0; i < 20; i++) {
        char name[16] = "Head", parent[16];
        for (int depth = 0; depth < 2 + i % 4; depth++) {
            snprintf(parent, sizeof parent, "%s", name);
            snprintf(name, sizeof name, "%d-%d", i, depth);
            scene_add_bone(s, name, parent,
                           sinew_quat_rotate(turn_about(0, 1, 0, 18 * i),
                                             (sinew_vec3){0.07f, depth ? -0.05f : 0.1f, 0}));
            if (depth == 0) {
                scene_append(s, (sinew_value)SINEW_TEXT(name), "chains.%d.root_bone", i);
            }
            if (depth == 0 && i < 7) {
                scene_append(s, (sinew_value)SINEW_TEXT(name), "links.0.chains.%d", i);
            }
        }
        scene_append(s, (sinew_value)SINEW_TEXT(name), "chains.%d.end_bone", i);
        scene_append(s, (sinew_value)SINEW_NUMBER(3), "chains.%d.gravity", i);
        scene_append(s, (sinew_value)SINEW_TEXT(limits[i % 5]), "chains.%d.limit.shape", i);
        scene_append(s, (sinew_value)SINEW_TEXT(i % 3 ? "all" : "z"), "chains.%d.rotation_axis", i);
        scene_append(s, (sinew_value)SINEW_TEXT(i % 2 ? "rest" : "pose"),
                     "chains.%d.stiffness_toward", i);
        scene_append(s, (sinew_value)SINEW_TEXT(i % 7 ? "world_origin" : "bone"),
                     "chains.%d.center_from", i);
        scene_append(s, (sinew_value)SINEW_BOOL(i % 6 == 1), "chains.%d.extend_end_bone", i);
        scene_append(s, (sinew_value)SINEW_NUMBER(0.05), "chains.%d.end_bone_length", i);
        scene_append(s, (sinew_value)SINEW_BOOL(i % 3 == 1), "chains.%d.collide_along_bones", i);
        scene_append(s, (sinew_value)SINEW_TEXT(i % 5 < 2 ? "a" : "b"), "chains.%d.colliders.0", i);
        scene_append(s, (sinew_value)SINEW_TEXT(i % 5 < 2 ? "b" : "a"), "chains.%d.colliders.1", i);
    }
    for (int tick = 0; tick < 60; tick++) {
        s->root.translation.x = 0.3 * sin(tick / 5.0);
        scene_input(s, "Neck")->rotation = turn_about(1, 2, 0, 50 * sin(tick / 7.0));
        scene_step(s, 1);
    }
    uint64_t hash = sinew_character_hash(s->world, s->id);
    scene_destroy(s);
    return hash;
}

static void a_lane_does_not_feel_its_neighbours(void **state)
{
    (void)state;
    const char *const sets[] = {"sse2", "avx2", "avx512", "neon"};
    uint64_t alone = hash_of_a_mop("scalar");
    for (size_t i = 0; i < COUNT(sets); i++) {
        uint64_t hash = hash_of_a_mop(sets[i]);
        print_message("%s: %s\n", sets[i], hash ? "compared" : "this machine lacks it");
        assert_true(hash == 0 || hash == alone);
    }
}

typedef struct kick {
    double height, radius; /* Of a level rod, which crosses where the hair hangs. */
    bool along_bones, in_world;
} kick;

/* Returns how far the hair's second last joint ends up ahead of where it hung. */
static double kick_hair(kick way, uint32_t rate, double speed, double phase)
{
    scene *s = scene_create();
    s->world_def.tick_rate = rate;
    scene_add_bone(s, "Hair4", "Hair3", (sinew_vec3){0, -0.1f, 0});
    scene_add(s, "spring_chain", TEXT("chains.0.root_bone", "Hair0"),
              TEXT("chains.0.end_bone", "Hair4"), NUMBER("chains.0.gravity", 0.2),
              BOOL("chains.0.collide_along_bones", way.along_bones),
              NUMBER("colliders.0.capsule.radius", way.radius),
              ROTATION("colliders.0.rotation_offset", 0, 0, 1, 1));
    scene_declare(s, (sinew_setting)VECTOR("place", 0, 0, 0));
    if (way.in_world) {
        scene_bind(s, "colliders.0.position_offset", "place");
    } else {
        scene_append(s, (sinew_value)SINEW_TEXT("Prop"), "colliders.0.bone");
    }
    for (uint32_t tick = 0; tick < rate; tick++) {
        double z = fmin(-0.4 + speed * (tick - phase) / rate, -0.1 + way.radius + 0.015);
        scene_input(s, "Prop")->translation = (sinew_vec3){0, (float)way.height, (float)z};
        scene_assign(s, (sinew_setting)VECTOR("place", 0, way.height, z));
        scene_step(s, 1);
    }
    double ahead = (double)scene_origin(s, "Hair3").z + 0.1;
    scene_destroy(s);
    return ahead;
}

static void a_collider_pushes_a_chain_ahead_of_it_at_any_speed(void **state)
{
    (void)state;
    const kick ways[] = {
        {1.5, 0.06}, {1.53, 0.06}, {1.5, 0.04, .in_world = true}, {1.45, 0.01, true}};
    const double speeds[] = {1, 2, 3, 6, 10, 20};
    const uint32_t rates[] = {30, 60, 144};
    int passed = 0;
    for (size_t w = 0; w < COUNT(ways); w++) {
        for (size_t i = 0; i < COUNT(speeds) * COUNT(rates) * 4; i++) {
            double speed = speeds[i / 4 % COUNT(speeds)];
            uint32_t rate = rates[i / 4 / COUNT(speeds)];
            if (kick_hair(ways[w], rate, speed, (double)(i % 4) / 4) < ways[w].radius + 0.015) {
                print_error("rod %zu went through at %g m/s and %u Hz\n", w, speed, rate);
                passed++;
            }
        }
    }
    assert_int_equal(passed, 0);
}

static void a_teleport_sweeps_no_collider_of_the_world(void **state)
{
    scene *s = *state;
    scene_add(s, "spring_chain", WHOLE_TAIL, NUMBER("colliders.0.sphere.radius", 0.2),
              VECTOR("colliders.0.position_offset", 1, 1, -0.3));
    scene_step(s, 2);
    scene_send(s, TELEPORT, .teleport = {SINEW_TELEPORT_KEEP});
    s->root.translation.x = 2;
    scene_step(s, 1);
    assert_vector(scene_origin(s, "Tail4"), 2, 1, -0.5, 1e-5);
}

/* A modifier for each joint of the tail, all against one ball. With apart, another type comes
 * between each two. */
static scene *joint_by_joint(const char *ball_bone, double last_radius, uint32_t rate, bool apart)
{
    static const char *const bones[] = {"Tail0", "Tail1", "Tail2", "Tail3", "Tail4"};
    static const char *const gaps[] = {"gap0", "gap1", "gap2", "gap3"};
    scene *s = scene_create();
    s->world_def.tick_rate = rate;
    for (size_t i = 0; i < 4; i++) {
        scene_add(s, "spring_chain", TEXT("chains.0.root_bone", bones[i]),
                  TEXT("chains.0.end_bone", bones[i + 1]), LIMP,
                  NUMBER("colliders.0.sphere.radius", i == 3 ? last_radius : 0.15),
                  VECTOR("colliders.0.position_offset", 0, ball_bone ? -0.17 : 0.83, -0.25))
            ->name = bones[i];
        if (ball_bone) {
            scene_append(s, (sinew_value)SINEW_TEXT(ball_bone), "colliders.0.bone");
        }
        if (apart) {
            scene_add(s, "modify_bone", TEXT("bone", "Head"))->name = gaps[i];
        }
    }
    return s;
}

static void neighbours_with_the_same_colliders_swing_as_they_do_apart(void **state)
{
    (void)state;
    const char *const ball_bones[] = {"Hips", "Tail1", NULL};
    const uint32_t rates[] = {60, 25, 144};
    for (size_t i = 0; i < 18; i++) {
        scene *both[2];
        for (size_t apart = 0; apart < 2; apart++) {
            scene *s = both[apart] =
                joint_by_joint(ball_bones[i % 3], i % 2 ? 0.15 : 0.2, rates[i / 6], apart);
            for (int tick = 0; tick < 60; tick++) {
                scene_input(s, "Hips")->rotation = turn_about(1, 0.3, 0, 70 * sin(tick * 0.9));
                if (tick % 7 == 3) {
                    scene_send(s, RESET, .reset = {"Tail2"});
                }
                scene_step(s, 1);
            }
        }
        assert_memory_equal(scene_output(both[0])->bones, scene_output(both[1])->bones,
                            MANNEQUIN_BONES * sizeof(sinew_transform));
        scene_destroy(both[0]);
        scene_destroy(both[1]);
    }
}

static void no_two_presets_swing_alike(void **state)
{
    (void)state;
    const char *const presets[] = {"none", "hair", "cape", "antenna", "ears", "tail"};
    sinew_vec3 tips[COUNT(presets)];
    for (size_t i = 0; i < COUNT(presets); i++) {
        scene *s = scene_create();
        scene_add(s, "spring_chain", WHOLE_TAIL, TEXT("chains.0.preset", presets[i]));
        scene_send(s, IMPULSE, .impulse = {.force = {2, 0, 0}});
        scene_step(s, 10);
        tips[i] = scene_origin(s, "Tail4");
        for (size_t k = 0; k < i; k++) {
            assert_true(distance_between(tips[i], tips[k]) > 0.01);
        }
        scene_destroy(s);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(one_joint_droops_as_godots_does),
        SCENE_TEST(centimetre_bones_under_a_small_mirrored_node_droop_the_same),
        SCENE_TEST(under_uneven_scale_a_limp_chain_still_hangs_straight_down),
        cmocka_unit_test(a_tail_rests_on_each_kind_of_collider),
        SCENE_TEST(a_chain_meets_only_the_colliders_that_it_lists),
        cmocka_unit_test(a_thin_rod_stops_a_bone_only_if_it_collides_along_its_length),
        cmocka_unit_test(a_leg_passes_through_a_skirt_without_links_and_is_held_with_them),
        SCENE_TEST(links_must_name_chains_once),
        cmocka_unit_test(limits_hold_a_joint_that_is_pulled_aside),
        SCENE_TEST(toward_rest_the_joints_animation_is_lost),
        SCENE_TEST(each_joint_can_have_its_own_settings),
        SCENE_TEST(a_chain_swings_from_where_an_earlier_one_leaves_it),
        SCENE_TEST(toward_rest_a_chain_starts_before_an_earlier_one_moves_it),
        SCENE_TEST(motion_shared_with_a_centre_bone_swings_nothing),
        SCENE_TEST(walking_on_a_turning_platform_swings_as_on_the_ground),
        SCENE_TEST(a_capped_root_swings_a_chain_as_a_slower_one_does),
        SCENE_TEST(warming_up_has_it_hanging_on_the_first_pose),
        SCENE_TEST(an_impulse_adds_to_the_tails_speed),
        SCENE_TEST(wind_leans_a_chain_and_gusts_stir_it_within_their_strength),
        SCENE_TEST(a_collider_follows_another_characters_bone),
        cmocka_unit_test(a_lane_does_not_feel_its_neighbours),
        cmocka_unit_test(a_collider_pushes_a_chain_ahead_of_it_at_any_speed),
        SCENE_TEST(a_teleport_sweeps_no_collider_of_the_world),
        cmocka_unit_test(neighbours_with_the_same_colliders_swing_as_they_do_apart),
        cmocka_unit_test(no_two_presets_swing_alike),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
