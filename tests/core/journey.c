#include "journey.h"

enum { TICKS = 90, PLAY_TICK = 10, TELEPORT_TICK = 20 };

typedef struct setting_out {
    sinew_point start;
    double heading;
    float size;
    bool mirrored, teleports, centimetres;
} setting_out;

static void place_root(scene *s, const setting_out *way, int tick)
{
    double time = tick / 60.0;
    float side = way->mirrored ? -1 : 1;
    sinew_vec3 walked = {side * (float)(0.3 * sin(5 * time)), (float)(0.05 * sin(9 * time)),
                         (float)time};
    sinew_vec3 moved =
        sinew_quat_rotate(turn_about(0, 1, 0, way->heading), sinew_vec3_scale(walked, way->size));
    s->root = (sinew_placement){
        {way->start.x + (double)moved.x, way->start.y + (double)moved.y,
         way->start.z + (double)moved.z},
        turn_about(0, 1, 0, way->heading + (double)side * 80 * time),
        {side * way->size, way->size, way->size},
    };
}

static scene *set_out(journey_stack *define, const setting_out *way)
{
    scene *s = scene_create();
    define(s);
    for (size_t i = 0; way->centimetres && i < s->rig.bone_count; i++) {
        sinew_transform *rest = &s->bones[i].rest;
        if (s->bones[i].parent == SINEW_NO_BONE) {
            rest->scale = sinew_vec3_scale(rest->scale, 0.01f);
        } else {
            rest->translation = sinew_vec3_scale(rest->translation, 100);
        }
    }
    return s;
}

static void play_if_it_can(scene *s)
{
    if (scene_try_send(s, PLAY, .play = {s->stack[0].name}) != SINEW_OK) {
        assert_refused(s, s->error.status, "cannot be played");
    }
}

static void walk(journey_stack *define, setting_out way, const char *bone, sinew_transform *track)
{
    scene *s = set_out(define, &way);
    for (int tick = 0; tick < TICKS; tick++) {
        if (tick == PLAY_TICK) {
            play_if_it_can(s);
            scene_send(s, IMPULSE, .impulse = {.force = {0, 0.3f, 0}});
        }
        if (tick == TELEPORT_TICK && way.teleports) {
            way.start.x += 500;
            way.heading += 140;
            scene_send(s, TELEPORT, .teleport = {SINEW_TELEPORT_KEEP});
        }
        /* A teleport hides one tick's motion, so every walk pauses there. */
        place_root(s, &way, tick < TELEPORT_TICK ? tick : tick - 1);
        scene_step(s, 1);
        track[tick] = scene_local(s, bone);
        track[tick].translation =
            sinew_vec3_scale(track[tick].translation, way.centimetres ? 0.01f : 1);
    }
    scene_destroy(s);
}

/* A millimetre counts as a degree. */
static double difference(const sinew_transform *a, const sinew_transform *b)
{
    return degrees_between(a->rotation, b->rotation) +
           1000 * distance_between(a->translation, b->translation);
}

void assert_same_on_any_journey(journey_stack *define, const char *bone)
{
    const setting_out ways[] = {
        {.start = {1e4, 1e4, -1e4}, .size = 1},
        {.heading = 117, .size = 1},
        {.size = 0.01f},
        {.size = 100},
        {.heading = 30, .size = 2, .mirrored = true},
        {.size = 1, .teleports = true},
        {.size = 1, .centimetres = true},
    };
    sinew_transform plain[TICKS], other[TICKS];
    walk(define, (setting_out){.size = 1}, bone, plain);
    double most = 0;
    for (int tick = 0; tick < TICKS; tick++) {
        most = fmax(most, difference(&plain[0], &plain[tick]));
    }
    assert_true(most > 1);
    for (size_t i = 0; i < COUNT(ways); i++) {
        walk(define, ways[i], bone, other);
        for (int tick = 0; tick < TICKS; tick++) {
            assert_near(difference(&plain[tick], &other[tick]), 0, 0.02);
        }
    }
}

static void assert_sound(scene *s)
{
    const sinew_output *output = scene_output(s);
    for (size_t i = 0; i < output->bone_count; i++) {
        sinew_transform t = output->bones[i];
        assert_near(sinew_quat_dot(t.rotation, t.rotation), 1, 1e-5);
        assert_true(isfinite(t.translation.x + t.translation.y + t.translation.z));
    }
}

void assert_recovers_from_a_rough_journey(journey_stack *define, const char *bone)
{
    const sinew_vec3 scales[] = {{0, 0, 0}, {1, 0, -1}, {1e6f, 1e6f, 1e6f}, {1e-6f, 1e6f, 1}};
    scene *s = set_out(define, &(setting_out){0});
    scene_step(s, 1);
    for (size_t tick = 0; tick < 5 * COUNT(scales); tick++) {
        for (size_t i = 0; i < s->rig.bone_count; i++) {
            s->input[i].scale = scales[tick / 5];
        }
        s->root.translation.x = tick % 2 ? 1e11 : -1e11;
        play_if_it_can(s);
        scene_send(s, IMPULSE, .impulse = {NULL, {1e6f, 0, -1e6f}, {0, 1e6f, 1e6f}});
        scene_step(s, 1);
        assert_sound(s);
    }
    for (size_t i = 0; i < s->rig.bone_count; i++) {
        s->input[i] = s->bones[i].rest;
    }
    scene_step(s, 1500);
    sinew_transform now = scene_local(s, bone);
    assert_near(difference(&now, scene_rest(s, bone)), 0, 0.01);
    scene_destroy(s);
}
