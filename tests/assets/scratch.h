/* Each test runs in an empty folder of its own, and writes the files that it reads. In the text of
 * a file, ' stands for ". */
#ifndef SINEW_TESTS_SCRATCH_H
#define SINEW_TESTS_SCRATCH_H

#include <sinew/assets.h>
#include <sinew/math.h>
#include <sinew/world.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define SCRATCH_TEST(test) cmocka_unit_test_setup_teardown(test, scratch_enter, scratch_leave)

typedef struct scratch {
    char folder[64];
    char warnings[4096]; /* Of the last load, a line each. */
    sinew_asset_options options;
    sinew_asset *asset;
    sinew_clip *clip;
    sinew_error error;
} scratch;

int scratch_enter(void **state);
int scratch_leave(void **state);

void write_bytes(const char *path, const void *bytes, size_t size);
void write_text(const char *path, const char *format, ...) SINEW_PRINTF(2, 3);
/* Rewrites a UTF-8 file as UTF-16. */
void widen_file(const char *path, bool big_endian, bool with_mark);
void write_glb(const char *path, const char *json, const void *binary, size_t size);
void append(char *text, size_t size, const char *format, ...) SINEW_PRINTF(3, 4);

/* These replace the scratch's asset or clip. */
sinew_status try_load(scratch *s, const char *path);
void load(scratch *s, const char *path);
void load_text(scratch *s, const char *text); /* As the file "file". */
sinew_status try_clip(scratch *s, const char *path, const char *animation);
void load_clip(scratch *s, const char *path, const char *animation);

/* A world that has taken all the asset's commands. The caller destroys it. */
sinew_world *world_of(scratch *s);
/* The asset as a character file. */
const char *printed(scratch *s);
sinew_bone bone_named(const scratch *s, const char *name);
sinew_transform rest_of(const scratch *s, const char *name);
/* A bone of the input rig in the clip's frame. */
sinew_transform sampled(scratch *s, int64_t tick, const char *name);

/* Settings as "path=value", with a space between them. Good until the next call. */
const char *listed(const sinew_setting *settings, size_t count);

void assert_holds(const char *text, const char *part);
/* The error as "field: message" must hold part. */
void assert_error(const sinew_error *error, const char *part);
void assert_refused(scratch *s, const char *text, const char *part);
void assert_vector(sinew_vec3 vector, double x, double y, double z);
/* The rotation must be so many degrees about x, y or z. */
void assert_turn(sinew_quat rotation, char axis, double degrees);

#endif
