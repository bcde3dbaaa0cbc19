#include "scene.h"

#include <stdio.h>
#include <string.h>

#define BODY "ragdoll"
#define G 9.81

static void put_box(scene *s, const char *name, sinew_point centre, sinew_vec3 size, double tilt)
{
    sinew_piece_def piece = {sizeof piece, name, centre, turn_about(1, 0, 0, tilt), .box = size};
    assert_ok(s, sinew_world_apply(scene_world(s),
                                   &(sinew_command){SINEW_COMMAND_PUT_PIECE, .put_piece = &piece},
                                   &s->error));
}

static void put_floor(scene *s)
{
    put_box(s, "floor", (sinew_point){0, -0.5, 0}, (sinew_vec3){200, 1, 200}, 0);
}

static void place(scene *s, const char *piece, sinew_point to)
{
    scene_send(s, PLACE, .place = {piece, to, .has_translation = true});
}

static void add_ragdoll(scene *s)
{
    scene_add_settings(s, BODY, NULL, 0);
}

static sinew_value readout(scene *s, const char *name)
{
    sinew_value value;
    assert_ok(s, sinew_character_get(s->world, s->id, BODY, name, &value, &s->error));
    return value;
}

static sinew_point point_of(sinew_value value)
{
    return (sinew_point){value.numbers[0], value.numbers[1], value.numbers[2]};
}

static void go_limp(scene *s)
{
    scene_set(s, BODY, NUMBER("strength", 0));
}

/* Steps until a notice comes, which must be that one and within 15 s. Returns its value. */
static double await(scene *s, const char *notice)
{
    for (int tick = 0; tick < 900; tick++) {
        scene_step(s, 1);
        if (scene_output(s)->notice_count > 0) {
            assert_string_equal(scene_output(s)->notices->name, notice);
            assert_string_equal(readout(s, "phase").text, notice);
            return scene_output(s)->notices->value;
        }
    }
    fail_msg("it is still %s", readout(s, "phase").text);
    return 0;
}

/* Shot along z, it falls that way. */
static double kill(scene *s, float way)
{
    scene_step(s, 2);
    go_limp(s);
    scene_send(s, HIT, .hit = {{0, 0, way}, 40, "Chest"});
    return await(s, "resting");
}

static void assert_is_input(scene *s)
{
    assert_memory_equal(scene_output(s)->bones, s->input, s->rig.bone_count * sizeof *s->input);
}

static void sway(scene *s)
{
    double phase = 0.2 * (double)s->tick;
    scene_input(s, "Spine")->rotation = turn_about(0, 1, 0, 20 * sin(phase));
    scene_input(s, "LeftUpperArm")->rotation = turn_about(0, 1, 1, 60 * sin(phase));
    scene_input(s, "RightShoulder")->rotation = turn_about(0, 0, 1, 10 * sin(phase));
    scene_input(s, "Tail1")->rotation = turn_about(1, 0, 0, 30 * sin(phase));
    s->root.translation.x += 0.1;
    s->root.rotation = turn_about(0, 1, 0, (double)s->tick);
}

static double lowest_joint(scene *s)
{
    double lowest = INFINITY;
    for (size_t i = 0; i < s->rig.humanoid_count; i++) {
        if (strcmp(s->rig.humanoid[i].role, "Root") != 0) {
            lowest = fmin(lowest, (double)scene_origin(s, s->rig.humanoid[i].bone).y);
        }
    }
    return lowest;
}

/* Of the left knee, about the mannequin's x. */
static double knee_flexion(scene *s)
{
    sinew_quat knee = scene_local(s, "LeftLowerLeg").rotation;
    return DEGREES(2 * atan((double)knee.x / (double)knee.w));
}

/* ---- At full strength ---- */

static void it_is_its_input_until_a_hit_and_again_after(void **state)
{
    scene *s = *state;
    add_ragdoll(s);
    put_floor(s);
    for (int tick = 0; tick < 250; tick++) {
        sway(s);
        if (tick == 30) {
            scene_send(s, HIT, .hit = {{1, 0, 1}, 30, "Chest"});
        }
        scene_step(s, 1);
        if (tick < 30 || tick > 200) {
            assert_is_input(s);
            assert_string_equal(readout(s, "phase").text, "animated");
        } else if (tick < 60) {
            assert_string_equal(readout(s, "phase").text, "driven");
        }
    }
}

static double peak_turn(const char *bone, float strength, float recovery_speed)
{
    scene *s = scene_create();
    scene_add(s, BODY, NUMBER("recovery_speed", (double)recovery_speed));
    scene_step(s, 1);
    scene_send(s, HIT, .hit = {{0, 0, 1}, strength, bone});
    double peak = 0;
    for (int tick = 0; tick < 40; tick++) {
        scene_step(s, 1);
        peak =
            fmax(peak, degrees_between(scene_placement(s, bone).rotation, sinew_quat_identity()));
    }
    scene_destroy(s);
    return peak;
}

static void a_hit_turns_a_bone_by_about_its_strength(void **state)
{
    (void)state;
    const char *const bones[] = {"Head", "Chest", "LeftUpperArm", "RightLowerArm"};
    for (size_t i = 0; i < COUNT(bones); i++) {
        assert_near(peak_turn(bones[i], 20, 5), 20, 10);
        assert_near(peak_turn(bones[i], 8, 5), 8, 4);
        assert_near(peak_turn(bones[i], 20, 8), 20, 10);
    }
}

static void feet_stay_planted_and_knees_sound_under_any_burst(void **state)
{
    scene *s = *state;
    add_ragdoll(s);
    const char *const bones[] = {"Spine", "LeftUpperLeg", "LeftLowerLeg", "LeftFoot"};
    double moved = 0;
    for (int tick = 0; tick < 240; tick++) {
        scene_send(s, HIT,
                   .hit = {{0, 0, tick % 60 < 30 ? -1 : 1}, tick % 3 ? 0 : 25, bones[tick / 60]});
        scene_step(s, 1);
        assert_vector(scene_origin(s, "LeftToes"), 0.1, 0, 0.15, 0.04);
        assert_true(knee_flexion(s) > -3);
        moved = tick >= 210 ? fmax(moved, knee_flexion(s)) : 0;
    }
    assert_true(moved > 10);
}

static void a_wall_stops_a_flinch(void **state)
{
    scene *s = *state;
    add_ragdoll(s);
    put_box(s, "wall", (sinew_point){0, 2, -0.22}, (sinew_vec3){4, 4, 0.04f}, 0);
    scene_send(s, HIT, .hit = {{0, 0, -1}, 60, "Chest"});
    for (int tick = 0; tick < 30; tick++) {
        scene_step(s, 1);
        assert_true(scene_origin(s, "Head").z > -0.17f);
    }
}

static void an_input_in_a_wall_or_out_of_range_is_still_rejoined(void **state)
{
    scene *s = *state;
    add_ragdoll(s);
    put_box(s, "wall", (sinew_point){0.6, 1, 0}, (sinew_vec3){0.2f, 4, 4}, 0);
    scene_input(s, "LeftLowerLeg")->rotation = turn_about(1, 1, 0, -40);
    scene_input(s, "RightUpperArm")->rotation = turn_about(0, 0, 1, 140);
    scene_send(s, HIT, .hit = {{1, 0, 1}, 50, "Chest"});
    await(s, "animated");
    assert_is_input(s);
}

static void one_limb_hangs_while_the_rest_stands(void **state)
{
    scene *s = *state;
    scene_add(s, BODY, TEXT("limbs.0.bone", "LeftShoulder"));
    scene_step(s, 1);
    scene_set(s, BODY, NUMBER("limbs.0.strength", 0));
    scene_step(s, 180);
    assert_vector(scene_origin(s, "LeftHand"), 0.28, 0.92, 0.05, 0.12);
    assert_vector(scene_origin(s, "RightHand"), -0.75, 1.45, 0, 0.05);

    /* It trails when the rest sets off. */
    float hanging = scene_origin(s, "LeftHand").z;
    for (int tick = 0; tick < 8; tick++) {
        s->root.translation.z += 0.03;
        scene_step(s, 1);
    }
    assert_true(scene_origin(s, "LeftHand").z < hanging + 0.14f);
    scene_set(s, BODY, NUMBER("limbs.0.strength", 1));
    await(s, "animated");
    assert_is_input(s);
}

static void less_strength_sags_further(void **state)
{
    scene *s = *state;
    add_ragdoll(s);
    scene_input(s, "Spine")->rotation = turn_about(1, 0, 0, 20);
    float last = 1.57f;
    for (int quarters = 3; quarters >= 0; quarters--) {
        scene_set(s, BODY, NUMBER("strength", quarters / 4.0));
        scene_step(s, 150);
        assert_true(scene_origin(s, "Head").y < last);
        last = scene_origin(s, "Head").y;
        assert_true(quarters < 2 || last > 1.3f);
    }
    assert_true(last < 0.3f);
}

/* ---- Limp ---- */

static void it_keeps_its_speed_and_falls_as_a_stone_would(void **state)
{
    scene *s = *state;
    add_ragdoll(s);
    put_floor(s);
    s->root.translation.y = 50;
    for (int tick = 0; tick < 10; tick++) {
        s->root.translation.x = 6.0 * (tick - 9) / 60;
        scene_step(s, 1);
    }
    go_limp(s);
    s->root.translation.z = 40; /* A jump on that very tick is no speed. */
    scene_step(s, 120);
    assert_vector(scene_origin(s, "Hips"), 12, 51 - G * 2 * 2 / 2, 0, 0.3);
}

static void a_killing_shot_throws_it_as_far_if_the_game_drops_it_a_tick_late(void **state)
{
    (void)state;
    float thrown[2];
    for (int late = 0; late < 2; late++) {
        scene *s = scene_create();
        add_ragdoll(s);
        scene_step(s, 1);
        scene_send(s, HIT, .hit = {{0, 0, -1}, 40, "Chest"});
        scene_step(s, late);
        go_limp(s);
        await(s, "resting");
        thrown[late] = -scene_origin(s, "Hips").z;
        scene_destroy(s);
    }
    assert_near(thrown[0], 0.9, 0.4);
    assert_near(thrown[1], thrown[0], 0.3);
}

static void a_blast_pushes_all_of_it(void **state)
{
    scene *s = *state;
    const sinew_hitbox_def shin = {sizeof shin, NULL, "LeftLowerLeg", .radius = 0.1f};
    s->profile.hitboxes = &shin;
    s->profile.hitbox_count = 1;
    scene_add(s, BODY, NUMBER("strength", 0), VECTOR("gravity", 0, 0, 0));
    s->root.translation.y = 5;
    put_floor(s);
    scene_step(s, 60);
    sinew_vec3 head = scene_origin(s, "Head"), knee = scene_origin(s, "LeftLowerLeg");
    sinew_query blast = {sizeof blast,
                         SINEW_QUERY_OVERLAP,
                         {(double)knee.x, (double)knee.y, (double)knee.z - 1},
                         .radius = 2,
                         .strength = 45};
    sinew_batch batch = {sizeof batch, .shots = &blast, .shot_count = 1};
    assert_ok(s, sinew_world_apply(s->world, &(sinew_command){SINEW_COMMAND_STEP, .step = &batch},
                                   &s->error));
    scene_step(s, 6);
    assert_true(scene_origin(s, "Head").z - head.z > 0.3f);
    assert_true(scene_origin(s, "LeftLowerLeg").z - knee.z > 0.6f);
}

static void without_a_level_on_its_layers_it_lands_where_its_root_stood(void **state)
{
    scene *s = *state;
    scene_add(s, BODY, NUMBER("level_mask", 2));
    put_floor(s);
    s->root.translation.y = 7;
    scene_step(s, 1);
    go_limp(s);
    scene_step(s, 5);
    s->root.translation.y = -3;
    await(s, "resting");
    assert_near(lowest_joint(s), 7.03, 0.04);
    assert_true(scene_origin(s, "Head").y < 7.4f);
    assert_near(readout(s, "ground").numbers[1], 7, 1e-4);
}

static void the_root_may_leave_in_the_frame_of_the_death(void **state)
{
    (void)state;
    for (int way = 0; way < 4; way++) {
        scene *s = scene_create();
        add_ragdoll(s);
        scene_step(s, 1);
        s->root.translation.y = 2;
        scene_step(s, 30);
        if (way & 1) {
            scene_send(s, HIT, .hit = {{0, 0, 1}, 20});
        }
        scene_step(s, 1);
        go_limp(s);
        s->root.translation.y = way & 2 ? 500 : -500;
        await(s, "resting");
        assert_near(point_of(readout(s, "ground")).y, 2, 1e-3);
        assert_near(lowest_joint(s), 2.03, 0.05);
        scene_destroy(s);
    }
}

static void off_the_levels_edge_it_is_lost(void **state)
{
    scene *s = *state;
    scene_add(s, BODY, NUMBER("max_fall", 30));
    put_floor(s);
    s->root.translation.x = 105;
    scene_step(s, 1);
    go_limp(s);
    await(s, "lost");
    scene_send(s, HIT, .hit = {{0, -1, 0}, 30});
    scene_step(s, 60);
    assert_near(scene_origin(s, "Hips").y, -30.25, 0.25);
}

static double slide_on(double degrees, double friction)
{
    scene *s = scene_create();
    scene_add(s, BODY, NUMBER("strength", 0), NUMBER("friction", friction));
    put_box(s, "slope", (sinew_point){0, -0.5, 0}, (sinew_vec3){200, 1, 200}, degrees);
    s->root = (sinew_placement){{0, 0.4, 0}, turn_about(1, 0, 0, degrees - 90), {1, 1, 1}};
    sinew_vec3 marks[3];
    for (size_t i = 0; i < COUNT(marks); i++) {
        scene_step(s, i == 0 ? 90 : 60);
        marks[i] = scene_origin(s, "Hips");
    }
    scene_destroy(s);
    return distance_between(marks[2], marks[1]) - distance_between(marks[1], marks[0]);
}

static void friction_is_coulombs(void **state)
{
    (void)state;
    assert_near(slide_on(20, 0.7), 0, 0.02);
    assert_near(slide_on(20, 0), G * sin(RADIANS(20)), 0.1);
    assert_near(slide_on(25, 0.2), G * (sin(RADIANS(25)) - 0.2 * cos(RADIANS(25))), 0.15);
}

static void a_corpse_lies_within_its_ranges_and_heeds_no_input(void **state)
{
    scene *s = *state;
    add_ragdoll(s);
    put_floor(s);
    scene_input(s, "LeftLowerLeg")->rotation = turn_about(1, 0, 1, -50);
    scene_input(s, "Head")->rotation = turn_about(0, 1, 0, 150);
    kill(s, 1);
    assert_true(knee_flexion(s) > -1 && knee_flexion(s) < 151);
    assert_near(scene_local(s, "LeftLowerLeg").rotation.z, 0, 0.01);
    assert_true(scene_angle(s, "Head") < 60);

    const char *const bones[] = {"Head", "RightHand", "Tail4", "LeftToes"};
    sinew_vec3 places[COUNT(bones)];
    for (size_t i = 0; i < COUNT(bones); i++) {
        places[i] = scene_origin(s, bones[i]);
    }
    for (int tick = 0; tick < 60; tick++) {
        sway(s);
        if (tick == 30) {
            scene_send(s, TELEPORT);
        }
        scene_step(s, 1);
        for (size_t i = 0; i < COUNT(bones); i++) {
            assert_near(distance_between(scene_origin(s, bones[i]), places[i]), 0, 1e-5);
        }
    }
}

/* As a cartoon's run does, or a player within its bounds. */
static void wobble(scene *s)
{
    static const char *const bones[] = {"Chest", "RightShoulder", "LeftUpperLeg", "LeftToes"};
    float swing = (float)sin(0.5 * (double)s->tick), size = 1 + 0.1f * swing;
    for (size_t i = 0; i < COUNT(bones); i++) {
        sinew_transform *input = scene_input(s, bones[i]);
        input->translation.z = s->rig.bones[input - s->input].rest.translation.z + 0.1f * swing;
        input->scale = (sinew_vec3){size, size, size};
    }
}

static void a_corpse_is_not_stirred_by_bones_that_slide_or_swell(void **state)
{
    scene *s = *state;
    add_ragdoll(s);
    put_floor(s);
    scene_input(s, "Head")->scale = (sinew_vec3){2, 2, 2};
    scene_input(s, "Tail1")->scale = (sinew_vec3){0, 0, 0};
    sinew_vec3 rest = scene_input(s, "LeftHand")->translation;
    scene_input(s, "LeftHand")->translation.x += 0.1f;
    scene_step(s, 1);
    go_limp(s);
    for (int tick = 0; tick < 300; tick++) {
        sinew_vec3 was = scene_local(s, "LeftHand").translation;
        wobble(s);
        scene_step(s, 1);
        assert_near(distance_between(scene_local(s, "LeftHand").translation, was), 0, 0.01);
    }
    assert_near(distance_between(scene_local(s, "LeftHand").translation, rest), 0, 0);
    assert_string_equal(readout(s, "phase").text, "resting");
    sinew_transform bones[MANNEQUIN_BONES];
    memcpy(bones, scene_output(s)->bones, sizeof bones);
    for (int tick = 0; tick < 10; tick++) {
        wobble(s);
        scene_step(s, 1);
        assert_memory_equal(scene_output(s)->bones, bones, sizeof bones);
    }
    assert_vector(scene_local(s, "Head").scale, 2, 2, 2, 0);
    assert_vector(scene_local(s, "Tail1").scale, 0, 0, 0, 0);

    scene_set(s, BODY, NUMBER("strength", 1));
    await(s, "animated");
    assert_is_input(s);
}

static void it_wakes_when_hit_or_when_its_piece_moves_or_goes(void **state)
{
    scene *s = *state;
    add_ragdoll(s);
    put_box(s, "cellar", (sinew_point){0, -9.5, 0}, (sinew_vec3){50, 1, 50}, 0);
    put_box(s, "deck", (sinew_point){0, -0.5, 0}, (sinew_vec3){20, 1, 20}, 0);
    put_box(s, "door", (sinew_point){30, 1, 0}, (sinew_vec3){1, 2, 1}, 0);
    kill(s, -1);
    sinew_vec3 hips = scene_origin(s, "Hips");
    place(s, "door", (sinew_point){31, 1, 0});
    scene_step(s, 30);
    assert_near(distance_between(scene_origin(s, "Hips"), hips), 0, 0);

    scene_send(s, HIT, .hit = {{1, 0, 0}, 50, "Hips"});
    await(s, "resting");
    assert_true(scene_origin(s, "Hips").x > hips.x + 0.05f);

    place(s, "deck", (sinew_point){0, -2.5, 0});
    await(s, "resting");
    assert_near(lowest_joint(s), -1.97, 0.04);

    assert_ok(s, sinew_world_apply(s->world,
                                   &(sinew_command){SINEW_COMMAND_DROP_PIECE, .drop = "deck"},
                                   &s->error));
    await(s, "resting");
    assert_near(lowest_joint(s), -8.97, 0.04);
}

static void it_rides_a_lift(void **state)
{
    scene *s = *state;
    add_ragdoll(s);
    put_box(s, "lift", (sinew_point){0, -0.5, 0}, (sinew_vec3){10, 1, 10}, 0);
    kill(s, -1);
    sinew_vec3 hips = scene_origin(s, "Hips");
    for (int tick = 1; tick <= 180; tick++) {
        place(s, "lift", (sinew_point){tick / 120.0, tick / 30.0 - 0.5, 0});
        scene_step(s, 1);
        assert_true(lowest_joint(s) > tick / 30.0 - 0.05);
    }
    assert_vector(scene_origin(s, "Hips"), (double)hips.x + 1.5, (double)hips.y + 6, (double)hips.z,
                  0.1);
}

static void feet_that_begin_under_a_floor_of_triangles_come_out(void **state)
{
    scene *s = *state;
    const sinew_vec3 vertices[] = {{-50, 0.25f, -50}, {50, 0.25f, -50}, {0, 0.25f, 50}};
    const sinew_mesh_def mesh = {sizeof mesh, vertices, 3, (uint32_t[]){0, 1, 2}, 1};
    const sinew_piece_def piece = {sizeof piece, "floor", .mesh = &mesh};
    add_ragdoll(s);
    assert_ok(s, sinew_world_apply(scene_world(s),
                                   &(sinew_command){SINEW_COMMAND_PUT_PIECE, .put_piece = &piece},
                                   &s->error));
    kill(s, -1);
    assert_near(lowest_joint(s), 0.28, 0.04);
}

static void a_body_that_a_thin_wall_runs_through_falls_to_one_side(void **state)
{
    (void)state;
    const char *const ends[] = {"Head", "LeftHand", "RightHand", "LeftFoot", "RightFoot"};
    for (int i = 0; i < 4; i++) {
        scene *s = scene_create();
        add_ragdoll(s);
        put_floor(s);
        double wall = 0.04 * i;
        put_box(s, "wall", (sinew_point){wall, 1.5, 0}, (sinew_vec3){0.05f, 3, 9}, 0);
        scene_input(s, "LeftUpperArm")->rotation = turn_about(0, 0, 1, -80);
        scene_input(s, "RightUpperArm")->rotation = turn_about(0, 0, 1, 80);
        go_limp(s);
        await(s, "resting");
        sinew_vec3 hips = scene_origin(s, "Hips");
        assert_true(hips.y < 0.4f);
        for (size_t k = 0; k < COUNT(ends); k++) {
            assert_true(((double)scene_origin(s, ends[k]).x > wall) == ((double)hips.x > wall));
        }
        scene_destroy(s);
    }
}

static void springs_after_it_follow_it(void **state)
{
    scene *s = *state;
    add_ragdoll(s);
    scene_add(s, "spring_chain", TEXT("chains.0.root_bone", "Hair0"),
              TEXT("chains.0.end_bone", "Hair3"), NUMBER("chains.0.gravity", 5),
              NUMBER("chains.0.stiffness", 0));
    kill(s, -1);
    s->root.translation.x = 3;
    scene_step(s, 120);
    sinew_vec3 top = scene_origin(s, "Hair0");
    assert_true(top.y < 0.3f);
    assert_vector(scene_origin(s, "Hair3"), (double)top.x, (double)top.y - 0.3, (double)top.z,
                  0.02);
}

/* Where the head is after some ticks of a fall, in the root's space. */
static sinew_vec3 fall_under(sinew_placement root, int ticks)
{
    scene *s = scene_create();
    s->root = root;
    double size = fabs((double)root.scale.y);
    scene_add(s, BODY, VECTOR("gravity", 0, -G * size, 0));
    scene_step(s, 1);
    go_limp(s);
    sinew_vec3 way = sinew_vec3_mul((sinew_vec3){1, 0, 0.5f}, root.scale);
    scene_send(s, HIT, .hit = {sinew_quat_rotate(root.rotation, way), 30, "Chest"});
    scene_step(s, ticks);
    sinew_affine skeleton[MANNEQUIN_BONES];
    const sinew_rig *rig = sinew_character_rig(s->world, s->id);
    sinew_rig_to_skeleton(rig, scene_output(s)->bones, skeleton);
    sinew_vec3 head = skeleton[sinew_rig_find(rig, "Head")].origin;
    scene_destroy(s);
    return head;
}

static void the_roots_place_turn_size_and_mirror_change_no_fall(void **state)
{
    (void)state;
    const sinew_placement roots[] = {
        {{1e7, 3e3, -1e7}, {0, 0, 0, 1}, {1, 1, 1}},
        {{0, 0, 0}, turn_about(0, 1, 0, 110), {1, 1, 1}},
        {{0, 0, 0}, {0, 0, 0, 1}, {50, 50, 50}},
        {{0, 0, 0}, {0, 0, 0, 1}, {0.01f, 0.01f, 0.01f}},
        {{0, 0, 0}, turn_about(0, 1, 0, 30), {-1, 1, 1}},
    };
    sinew_vec3 usual = fall_under((sinew_placement)SINEW_IDENTITY, 25);
    assert_true(usual.x > 0.3f && usual.y < 1.3f);
    for (size_t i = 0; i < COUNT(roots); i++) {
        assert_near(distance_between(fall_under(roots[i], 25), usual), 0, 0.01);
    }
}

/* ---- Getting up ---- */

static void readouts_say_how_it_lies(void **state)
{
    (void)state;
    for (int way = -1; way <= 1; way += 2) {
        scene *s = scene_create();
        scene_add(s, BODY, NUMBER("strength", 0));
        put_floor(s);
        s->root.translation = (sinew_point){3, 0.3, 4};
        s->root.rotation = sinew_quat_mul(turn_about(0, 1, 0, 70), turn_about(1, 0, 0, -90 * way));
        assert_near(await(s, "resting"), way, 0.1);
        assert_near(scene_number(s, BODY, "face_up"), way, 0.1);
        assert_near(scene_number(s, BODY, "heading"), 70, 5);
        sinew_point hips = point_of(readout(s, "position")),
                    ground = point_of(readout(s, "ground"));
        assert_vector(scene_origin(s, "Hips"), hips.x, hips.y, hips.z, 1e-5);
        assert_near(hypot(ground.x - hips.x, ground.z - hips.z) + fabs(ground.y), 0, 1e-4);
        scene_destroy(s);
    }
}

static void it_gets_up_smoothly_whatever_the_root_does(void **state)
{
    (void)state;
    for (int way = 0; way < 8; way++) {
        scene *s = scene_create();
        add_ragdoll(s);
        put_floor(s);
        kill(s, way % 2 ? 1 : -1);
        if (way >= 2) {
            s->root.translation = point_of(readout(s, "ground"));
            s->root.rotation = turn_about(0, 1, 0, 150);
        }
        if (way >= 6) {
            scene_send(s, TELEPORT);
        }
        scene_send(s, TWEEN, .tween = {BODY, "strength", .to = 1, .duration = way >= 4 ? 0 : 1});
        for (int tick = 0; tick < 240; tick++) {
            sinew_vec3 head = scene_origin(s, "Head"), toes = scene_origin(s, "LeftToes");
            scene_step(s, 1);
            double most = (tick == 0 ? 0.5 : 9) / 60;
            assert_near(distance_between(scene_origin(s, "Head"), head), 0, most);
            assert_near(distance_between(scene_origin(s, "LeftToes"), toes), 0, most);
            assert_true(lowest_joint(s) > -0.05);
        }
        assert_is_input(s);
        scene_destroy(s);
    }
}

static void a_respawn_far_away_leaves_no_body_behind(void **state)
{
    scene *s = *state;
    add_ragdoll(s);
    kill(s, 1);
    s->root.translation.x = 30;
    scene_set(s, BODY, NUMBER("strength", 1));
    scene_send(s, TELEPORT);
    scene_step(s, 1);
    assert_is_input(s);
}

/* ---- In a game ---- */

static void a_corpse_far_from_its_root_is_shot_and_sent_where_it_lies(void **state)
{
    scene *s = *state;
    const sinew_hitbox_def skull = {sizeof skull, "skull", "Head", .radius = 0.1f};
    s->profile.hitboxes = &skull;
    s->profile.hitbox_count = 1;
    add_ragdoll(s);
    kill(s, 1);
    sinew_vec3 head = scene_origin(s, "Head");
    for (int tick = 0; tick < 40; tick++) {
        s->root.translation.x += 10;
        s->root.rotation = turn_about(0, 1, 0, 9.0 * tick);
        scene_step(s, 1);
    }
    for (int back = 0; back < 8; back++) {
        sinew_query shot = {sizeof shot, .origin = {(double)head.x, 5, (double)head.z},
                            .direction = {0, -1, 0}, .has_time = true,
                            .time = scene_output(s)->time - back / 16.0};
        sinew_contact contact;
        size_t count;
        assert_ok(s, sinew_world_query(s->world, &shot, &contact, &count, &s->error));
        assert_int_equal(count, 1);
        assert_near(contact.point.y, (double)head.y + 0.1, 1e-3);
    }

    const sinew_rig *rig = sinew_character_rig(s->world, s->id);
    sinew_compact_table_def table_def = {sizeof table_def, rig};
    sinew_compact_table *table;
    sinew_compact_encoder *encoder;
    sinew_compact_decoder *decoder;
    assert_ok(s, sinew_compact_table_create(&table_def, &table, &s->error));
    sinew_compact_encoder_def encoder_def = {sizeof encoder_def, table};
    sinew_compact_decoder_def decoder_def = {sizeof decoder_def, table};
    assert_ok(s, sinew_compact_encoder_create(&encoder_def, &encoder, &s->error));
    assert_ok(s, sinew_compact_decoder_create(&decoder_def, &decoder, &s->error));
    char bytes[4096];
    size_t size;
    assert_ok(s, sinew_compact_encoder_push_pose(encoder, scene_output(s), &s->error));
    assert_ok(s, sinew_compact_encoder_write(encoder, 0, bytes, sizeof bytes, &size, &s->error));
    assert_ok(s, sinew_compact_decoder_read(decoder, bytes, size, &s->error));
    sinew_transform bones[MANNEQUIN_BONES];
    sinew_affine skeleton[MANNEQUIN_BONES];
    sinew_output pose;
    assert_true(sinew_compact_decoder_pose(decoder, bones, &pose));
    sinew_rig_to_skeleton(rig, bones, skeleton);
    sinew_point sent = sinew_place(&pose.root, &skeleton[sinew_rig_find(rig, "Head")]).translation;
    assert_vector(head, sent.x, sent.y, sent.z, 1e-3);
    sinew_compact_decoder_destroy(decoder);
    sinew_compact_encoder_destroy(encoder);
    sinew_compact_table_destroy(table);
}

static sinew_status try_as_player(scene *s, sinew_event event)
{
    sinew_frame frame = {sizeof frame, s->id, .events = &event, .event_count = 1};
    return sinew_character_check_player(s->world, &frame, &s->error);
}

static void a_player_cannot_steer_it(void **state)
{
    scene *s = *state;
    const sinew_event limp = {SINEW_EVENT(SET), .set = {BODY, SETTINGS(NUMBER("strength", 0))}};
    const sinew_state_def dead = {sizeof dead, "dead", &limp, 1};
    s->profile.states = &dead;
    s->profile.state_count = 1;
    scene_declare(s, (sinew_setting)NUMBER("arm", 1));
    scene_declare(s, (sinew_setting)NUMBER("mood", 1));
    scene_add(s, BODY, TEXT("limbs.0.bone", "LeftUpperArm"));
    scene_bind(s, "limbs.0.strength", "arm");
    scene_step(s, 1);
    assert_refused(s, try_as_player(s, limp), "only an authority");
    assert_refused(s, try_as_player(s, (sinew_event){SINEW_EVENT(ENTER), .enter = {"dead"}}),
                   "only an authority");
    assert_refused(s, try_as_player(s, (sinew_event){SINEW_EVENT(TWEEN), .tween.variable = "arm"}),
                   "steers");
    assert_ok(s, try_as_player(s, (sinew_event){SINEW_EVENT(TWEEN), .tween.variable = "mood"}));
}

static void the_dead_stay_where_they_lie_through_a_still_and_an_edit(void **state)
{
    scene *s = *state;
    static char bytes[1 << 16];
    add_ragdoll(s);
    put_floor(s);
    kill(s, 1);
    sinew_vec3 head = scene_origin(s, "Head");
    size_t size;
    assert_ok(s, sinew_world_still(s->world, bytes, sizeof bytes, &size, &s->error));
    assert_ok(s, sinew_world_restore(s->world, bytes, size, &s->error));
    for (int tick = 0; tick < 60; tick++) {
        if (tick == 30) {
            scene_set(s, BODY, TEXT("limbs.0.bone", "Head"));
        }
        scene_step(s, 1);
        assert_near(distance_between(scene_origin(s, "Head"), head), 0, 0.01);
        assert_string_equal(readout(s, "phase").text, "resting");
        assert_int_equal(scene_output(s)->notice_count, 0);
    }
}

static void a_snapshot_of_any_tick_goes_on_as_the_fall_would_have(void **state)
{
    static char bytes[1 << 16];
    scene *whole = *state, *restored = scene_create();
    scene *const both[] = {whole, restored};
    for (int tick = 0; tick < 400; tick++) {
        for (size_t i = 0; i < COUNT(both); i++) {
            if (tick == 0) {
                add_ragdoll(both[i]);
                put_floor(both[i]);
            } else if (tick == 10) {
                scene_send(both[i], HIT, .hit = {{0, 0, 1}, 40, "Chest"});
            } else if (tick == 20 || tick == 340) {
                scene_set(both[i], BODY, NUMBER("strength", tick == 340));
            }
            sway(both[i]);
            scene_step(both[i], 1);
        }
        assert_memory_equal(scene_output(restored)->bones, scene_output(whole)->bones,
                            MANNEQUIN_BONES * sizeof(sinew_transform));
        scene *s = restored;
        size_t size;
        assert_ok(s,
                  sinew_character_snapshot(s->world, s->id, bytes, sizeof bytes, &size, &s->error));
        assert_ok(s, sinew_character_restore(s->world, s->id, bytes, size, &s->error));
        if (tick == 339) {
            assert_string_equal(readout(s, "phase").text, "resting");
        }
    }
    scene_destroy(restored);
}

static void it_draws_bodies_limits_and_contacts(void **state)
{
    scene *s = *state;
    sinew_gizmo gizmos[SCENE_ITEMS];
    add_ragdoll(s);
    scene_step(s, 1);
    assert_int_equal(scene_gizmos(s, BODY, "body", gizmos), 17);
    assert_near(gizmos[4].from.y, 1.7, 0.02);
    assert_near(gizmos[4].radius, 0.1, 0.02);
    assert_int_equal(scene_gizmos(s, BODY, "limit", gizmos), 12 * 16 + 4 * 2);
    assert_int_equal(scene_gizmos(s, BODY, "contact", gizmos), 0);
    kill(s, -1);
    size_t count = scene_gizmos(s, BODY, "contact", gizmos);
    assert_true(count >= 12);
    for (size_t i = 0; i < count && i < SCENE_ITEMS; i++) {
        assert_near(gizmos[i].from.y, 0, 0.025);
    }
}

/* ---- Other rigs ---- */

static void list_tail(scene *s)
{
    add_ragdoll(s);
    for (int i = 0; i < 4; i++) {
        char name[16];
        snprintf(name, sizeof name, "Tail%d", i);
        scene_append(s, (sinew_value)SINEW_TEXT(name), "bodies.%d.bone", i);
    }
}

static void listed_bodies_hang_to_their_limits(void **state)
{
    scene *s = *state;
    list_tail(s);
    scene_append(s, (sinew_value)SINEW_NUMBER(20), "bodies.1.swing");
    scene_append(s, (sinew_value)SINEW_VECTOR(-1, 0, 0), "bodies.2.hinge");
    scene_append(s, (sinew_value)SINEW_NUMBER(25), "bodies.2.max_angle");
    scene_append(s, (sinew_value)SINEW_VECTOR(0, 1, 0), "bodies.3.hinge");
    scene_append(s, (sinew_value)SINEW_NUMBER(0), "bodies.3.max_angle");
    scene_append(s, (sinew_value)SINEW_TEXT("Tail1"), "limbs.0.bone");
    scene_append(s, (sinew_value)SINEW_NUMBER(0), "limbs.0.strength");
    scene_step(s, 240);
    assert_near(scene_angle(s, "Tail1"), 20, 0.5);
    assert_near(scene_angle(s, "Tail2"), 25, 0.5);
    assert_near(scene_angle(s, "Tail3"), 0, 0.5);
    assert_true(scene_origin(s, "Tail4").y < scene_origin(s, "Tail2").y - 0.13f);
    go_limp(s);
    await(s, "resting");
    assert_near(scene_origin(s, "Tail0").y, 0.03, 0.03);
    assert_near(scene_origin(s, "Hips").y, 1, 0);
}

static void a_hit_to_a_short_body_that_carries_a_long_chain_throws_nothing_far(void **state)
{
    scene *s = *state;
    list_tail(s);
    scene_append(s, (sinew_value)SINEW_VECTOR(0, 0, -0.01), "bodies.0.to");
    scene_append(s, (sinew_value)SINEW_NUMBER(0.3), "bodies.0.mass");
    scene_append(s, (sinew_value)SINEW_VECTOR(0, 0, 0), "gravity");
    go_limp(s);
    scene_send(s, HIT, .hit = {{1, 0, 0}, 30, "Tail0"});
    scene_step(s, 60);
    assert_near(scene_origin(s, "Tail2").x, 0.3, 0.25);
}

static void the_wildest_settings_and_blows_stay_bounded(void **state)
{
    (void)state;
    for (int wild = 0; wild < 16; wild++) {
        scene *s = scene_create();
        s->world_def.tick_rate = wild % 4 ? 60 : 5;
        list_tail(s);
        for (int i = 0; i < 4; i++) {
            scene_append(s, (sinew_value)SINEW_NUMBER(wild >> i & 1 ? 1e6 : 1e-6), "bodies.%d.mass",
                         i);
            scene_append(s, (sinew_value)SINEW_NUMBER(wild & 2 ? 0 : 150), "bodies.%d.swing", i);
            scene_append(s, (sinew_value)SINEW_NUMBER(wild & 4 ? 0.3 : 1e-4), "bodies.%d.radius",
                         i);
        }
        scene_append(s, (sinew_value)SINEW_NUMBER(wild & 8 ? 10 : 0), "friction");
        put_box(s, "under", (sinew_point){0, 0, 0}, (sinew_vec3){900, 2.02f, 900}, 0);
        put_box(s, "over", (sinew_point){0, 2, 0}, (sinew_vec3){900, wild & 1 ? 2.02f : 1, 900}, 0);
        go_limp(s);
        for (int tick = 0; tick < 60; tick++) {
            sinew_vec3 before = scene_origin(s, "Tail0");
            scene_send(s, HIT,
                       .hit = {{1, (float)(tick % 3 - 1), 0}, tick % 7 ? 0 : 3600, "Tail3"});
            scene_step(s, 1);
            assert_string_not_equal(readout(s, "phase").text, "animated");
            assert_near(distance_between(scene_origin(s, "Tail0"), before), 0,
                        60.0 / s->world_def.tick_rate);
            assert_near(distance_between(scene_origin(s, "Tail2"), scene_origin(s, "Tail3")), 0.1,
                        1e-4);
        }
        scene_destroy(s);
    }
}

static void a_rig_that_cannot_be_fitted_is_refused_with_what_it_lacks(void **state)
{
    scene *s = *state;
    sinew_humanoid_bone roles[SINEW_HUMANOID_ROLES];
    s->rig.humanoid = roles;
    s->rig.humanoid_count = 0;
    for (size_t i = 0; i < mannequin.humanoid_count; i++) {
        const char *role = mannequin.humanoid[i].role;
        if (strcmp(role, "Head") != 0 && strcmp(role, "RightLowerLeg") != 0) {
            roles[s->rig.humanoid_count++] = mannequin.humanoid[i];
        }
    }
    add_ragdoll(s);
    assert_refused(s, scene_try_start(s),
                   "bodies: is required, as the rig lacks Head, RightLowerLeg");
}

static void a_list_that_is_no_tree_is_refused(void **state)
{
    scene *s = *state;
    list_tail(s);
    scene_step(s, 1);
    assert_refused(s, scene_try_set(s, BODY, TEXT("bodies.4.bone", "Tail1")),
                   "bodies.4.bone: \"Tail1\" has a body already");
    assert_refused(s, scene_try_set(s, BODY, TEXT("bodies.4.bone", "Prop")),
                   "no body is above both");
    assert_refused(s, scene_try_set(s, BODY, TEXT("limbs.0.bone", "Head")),
                   "limbs.0.bone: no body is at or below \"Head\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(it_is_its_input_until_a_hit_and_again_after),
        cmocka_unit_test(a_hit_turns_a_bone_by_about_its_strength),
        SCENE_TEST(feet_stay_planted_and_knees_sound_under_any_burst),
        SCENE_TEST(a_wall_stops_a_flinch),
        SCENE_TEST(an_input_in_a_wall_or_out_of_range_is_still_rejoined),
        SCENE_TEST(one_limb_hangs_while_the_rest_stands),
        SCENE_TEST(less_strength_sags_further),
        SCENE_TEST(it_keeps_its_speed_and_falls_as_a_stone_would),
        cmocka_unit_test(a_killing_shot_throws_it_as_far_if_the_game_drops_it_a_tick_late),
        SCENE_TEST(a_blast_pushes_all_of_it),
        SCENE_TEST(without_a_level_on_its_layers_it_lands_where_its_root_stood),
        cmocka_unit_test(the_root_may_leave_in_the_frame_of_the_death),
        SCENE_TEST(off_the_levels_edge_it_is_lost),
        cmocka_unit_test(friction_is_coulombs),
        SCENE_TEST(a_corpse_lies_within_its_ranges_and_heeds_no_input),
        SCENE_TEST(a_corpse_is_not_stirred_by_bones_that_slide_or_swell),
        SCENE_TEST(it_wakes_when_hit_or_when_its_piece_moves_or_goes),
        SCENE_TEST(it_rides_a_lift),
        SCENE_TEST(feet_that_begin_under_a_floor_of_triangles_come_out),
        cmocka_unit_test(a_body_that_a_thin_wall_runs_through_falls_to_one_side),
        SCENE_TEST(springs_after_it_follow_it),
        cmocka_unit_test(the_roots_place_turn_size_and_mirror_change_no_fall),
        cmocka_unit_test(readouts_say_how_it_lies),
        cmocka_unit_test(it_gets_up_smoothly_whatever_the_root_does),
        SCENE_TEST(a_respawn_far_away_leaves_no_body_behind),
        SCENE_TEST(a_corpse_far_from_its_root_is_shot_and_sent_where_it_lies),
        SCENE_TEST(a_player_cannot_steer_it),
        SCENE_TEST(the_dead_stay_where_they_lie_through_a_still_and_an_edit),
        SCENE_TEST(a_snapshot_of_any_tick_goes_on_as_the_fall_would_have),
        SCENE_TEST(it_draws_bodies_limits_and_contacts),
        SCENE_TEST(listed_bodies_hang_to_their_limits),
        SCENE_TEST(a_hit_to_a_short_body_that_carries_a_long_chain_throws_nothing_far),
        cmocka_unit_test(the_wildest_settings_and_blows_stay_bounded),
        SCENE_TEST(a_rig_that_cannot_be_fitted_is_refused_with_what_it_lacks),
        SCENE_TEST(a_list_that_is_no_tree_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
