/* One character in a world of its own, driven through the public API.
 *
 *     scene *s = *state;
 *     scene_add(s, "look_at", TEXT("bone", "Head"), VECTOR("target", 2, 1.6, 0));
 *     scene_step(s, 1);
 *     assert_near(scene_angle(s, "Head"), 90, 0.01);
 *
 * Change the definitions until the first step or event, and the input at any time. */
#ifndef SINEW_TESTS_SCENE_H
#define SINEW_TESTS_SCENE_H

#include "literals.h"
#include "mannequin.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { SCENE_BONES = 128, SCENE_ITEMS = 16, SCENE_SETTINGS = 1024 };

#define RADIANS(degrees) ((degrees) * (3.14159265358979323846 / 180))
#define DEGREES(radians) ((radians) * (180 / 3.14159265358979323846))

typedef struct scene {
    /* Definitions. The rig starts as the mannequin. */
    sinew_world_def world_def;
    sinew_bone_def bones[SCENE_BONES];
    sinew_rig_def rig;
    const sinew_rig_def *source_rig;
    sinew_profile_def profile;
    sinew_modifier_def stack[SCENE_ITEMS];
    sinew_variable_def variables[SCENE_ITEMS];
    sinew_binding bindings[SCENE_ITEMS][SCENE_ITEMS];
    sinew_setting settings[SCENE_SETTINGS];
    size_t setting_count;
    char texts[SCENE_SETTINGS * 32];
    size_t text_size;

    /* The input of each frame; see also scene_input(). */
    sinew_placement root;
    sinew_transform input[SCENE_BONES];
    sinew_assignment assignments[SCENE_ITEMS];
    size_t assignment_count;
    int64_t tick; /* The next to run. */

    sinew_world *world;
    sinew_character_id id;
    sinew_error error;
} scene;

scene *scene_create(void);
void scene_destroy(scene *s);

/* Lists a test whose state is a new scene. */
int scene_set_up(void **state);
int scene_tear_down(void **state);
#define SCENE_TEST(test) cmocka_unit_test_setup_teardown(test, scene_set_up, scene_tear_down)

/* ---- Defining ---- */

/* Adds a modifier that is named for its type, and returns it so that it can be renamed. */
#define scene_add(s, type, ...) scene_add_settings((s), (type), SETTINGS(__VA_ARGS__))
sinew_modifier_def *scene_add_settings(scene *s, const char *type, const sinew_setting *settings,
                                       size_t count);

/* Gives the last modifier one more setting, at a formatted path. A text is copied. */
void scene_append(scene *s, sinew_value value, const char *format, ...) SINEW_PRINTF(3, 4);

/* Declares a variable, and binds a setting of the last modifier to one. */
void scene_declare(scene *s, sinew_setting variable);
void scene_bind(scene *s, const char *path, const char *variable);

/* Adds a bone to the rig, or finds the rest of one that is there. Names are copied. */
sinew_transform *scene_add_bone(scene *s, const char *name, const char *parent,
                                sinew_vec3 translation);
sinew_transform *scene_rest(scene *s, const char *bone);

/* Makes the world, if it is not there; then puts the definitions and spawns. Calls that need a
 * character start the scene themselves. */
sinew_world *scene_world(scene *s);
sinew_status scene_try_start(scene *s);

/* ---- Driving ---- */

/* The local transform that frames give a bone, which starts at rest. */
sinew_transform *scene_input(scene *s, const char *bone);

/* Sets a variable with the next frame. */
void scene_assign(scene *s, sinew_setting variable);

/* The frame that scene_step() would send next. */
sinew_frame scene_frame(scene *s);
void scene_step(scene *s, int ticks);

/* scene_send(s, HIT, .hit = {...}) */
#define scene_try_send(s, name, ...)                                                               \
    scene_try_event((s), &(sinew_event){SINEW_EVENT(name), __VA_ARGS__})
#define scene_send(s, ...) assert_ok((s), scene_try_send((s), __VA_ARGS__))
#define scene_try_set(s, modifier, ...)                                                            \
    scene_try_send((s), SET, .set = {(modifier), SETTINGS(__VA_ARGS__)})
#define scene_set(s, ...) assert_ok((s), scene_try_set((s), __VA_ARGS__))
sinew_status scene_try_event(scene *s, const sinew_event *event);

/* ---- Looking ---- */

const sinew_output *scene_output(scene *s);
sinew_transform scene_local(scene *s, const char *bone);
sinew_placement scene_placement(scene *s, const char *bone);
/* In the world: a bone's origin, and where a vector along its axes points. */
sinew_vec3 scene_origin(scene *s, const char *bone);
sinew_vec3 scene_pointing(scene *s, const char *bone, sinew_vec3 local);
/* Degrees between a bone's local rotation and its rest. */
double scene_angle(scene *s, const char *bone);
double scene_number(scene *s, const char *modifier, const char *path);

/* Up to SCENE_ITEMS of a modifier's gizmos that have a role, without their texts. Returns the count
 * of them all. */
size_t scene_gizmos(scene *s, const char *modifier, const char *role, sinew_gizmo *gizmos);

/* These use libm, so that they do not share a fault with what they check. */
sinew_quat turn_about(double x, double y, double z, double degrees);
double degrees_between(sinew_quat a, sinew_quat b);
double distance_between(sinew_vec3 a, sinew_vec3 b);

#define assert_near(got, wanted, tolerance)                                                        \
    check_near((double)(got), (double)(wanted), (tolerance), __FILE__, __LINE__)
#define assert_vector(got, x, y, z, tolerance)                                                     \
    check_vector((got), (sinew_point){(x), (y), (z)}, (tolerance), __FILE__, __LINE__)
#define assert_ok(s, status) check_status((status), &(s)->error, NULL, __FILE__, __LINE__)
/* The call failed, and "field: message" holds that text. */
#define assert_refused(s, status, text)                                                            \
    check_status((status), &(s)->error, (text), __FILE__, __LINE__)

void check_near(double got, double wanted, double tolerance, const char *file, int line);
void check_vector(sinew_vec3 got, sinew_point wanted, double tolerance, const char *file, int line);
void check_status(sinew_status status, const sinew_error *error, const char *refusal,
                  const char *file, int line);

#endif
