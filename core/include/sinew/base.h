/* What every other header needs: statuses, errors, memory and the geometric types.
 *
 * Units are metres, seconds and degrees; space is right-handed with +Y up, as in glTF.
 *
 * A struct that begins with `size` may grow in a later release. Set that member to the struct's
 * sizeof, and leave zero whatever you do not use: in a member that is added later, zero means what
 * the struct meant without it. In an array of them the first's size is the stride. One that the
 * library gives you has the library's size, so set that member again in a copy.
 *
 * The library's own structs say so if they may grow. All others are fixed; commands and events grow
 * by new kinds. docs/compatibility.md has the whole promise. */
#ifndef SINEW_BASE_H
#define SINEW_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define SINEW_BEGIN_DECLARATIONS extern "C" {
#define SINEW_END_DECLARATIONS }
#else
#define SINEW_BEGIN_DECLARATIONS
#define SINEW_END_DECLARATIONS
#endif

#if defined(_WIN32)
#define SINEW_EXPORT __declspec(dllexport)
#else
#define SINEW_EXPORT __attribute__((visibility("default")))
#endif

/* Windows callers need no dllimport, so one header serves the static and the shared library. */
#if defined(_WIN32) && !defined(SINEW_BUILDING_CORE)
#define SINEW_API
#else
#define SINEW_API SINEW_EXPORT
#endif

#if defined(__MINGW32__) && !defined(__clang__)
#define SINEW_PRINTF(text, first) __attribute__((format(gnu_printf, text, first)))
#elif defined(__GNUC__)
#define SINEW_PRINTF(text, first) __attribute__((format(printf, text, first)))
#else
#define SINEW_PRINTF(text, first)
#endif

SINEW_BEGIN_DECLARATIONS

/* The library's version, as "major.minor.patch". */
SINEW_API const char *sinew_version(void);

/* One table for the core, the client libraries and the wire. The numbers are permanent. */
typedef enum sinew_status {
    SINEW_OK = 0,
    SINEW_INVALID = 1,     /* A value is malformed or out of its range. */
    SINEW_NOT_FOUND = 2,   /* A name or an id stands for nothing. */
    SINEW_EXISTS = 3,      /* A name or an id is taken. */
    SINEW_LIMIT = 4,       /* A count or a size is over a limit, which the message names. */
    SINEW_NO_MEMORY = 5,   /* An allocation failed. */
    SINEW_UNSUPPORTED = 6, /* This build, machine or version cannot do that. */
    SINEW_DENIED = 7,      /* The caller may not do that. */
    SINEW_IO = 8,          /* A file or a socket failed. */
    SINEW_PROTOCOL = 9,    /* The peer broke the protocol. */
    SINEW_CLOSED = 10,     /* The connection or the stream has ended. */
    SINEW_TIMEOUT = 11,    /* Nothing came in the time allowed. */
    SINEW_EXPIRED = 12,    /* A time is no longer in the history. */
} sinew_status;

/* "invalid", "not_found" and so on. */
SINEW_API const char *sinew_status_name(sinew_status status);

/* Why a call failed. Every function that takes one also accepts NULL, and leaves it alone on
 * success. Both texts are valid UTF-8 without control characters, whatever the input held. */
typedef struct sinew_error {
    sinew_status status;
    char field[252];   /* The place, such as "stack.hair.chains.0.drag"; may be empty. */
    char message[512]; /* The cause, such as "must be from 0 to 1, not 7". */
} sinew_error;

/* Fills error and returns status. field may be NULL. */
SINEW_API sinew_status sinew_fail(sinew_error *error, sinew_status status, const char *field,
                                  const char *format, ...) SINEW_PRINTF(4, 5);

/* Returns status. Unless that is SINEW_OK, puts a prefix and a dot before error's field. */
SINEW_API sinew_status sinew_fail_within(sinew_error *error, sinew_status status,
                                         const char *format, ...) SINEW_PRINTF(3, 4);

/* Where memory comes from. allocate returns a block aligned to 64 bytes, or NULL; release gets the
 * size back. All zero means the C library's heap. context must outlive all that it served. */
typedef struct sinew_allocator {
    void *(*allocate)(void *context, size_t size);
    void (*release)(void *context, void *block, size_t size);
    void *context;
} sinew_allocator;

typedef struct sinew_vec3 {
    float x, y, z;
} sinew_vec3;

typedef struct sinew_quat {
    float x, y, z, w;
} sinew_quat;

/* A place in the world. Doubles, so that 10 km out is as good as the origin. */
typedef struct sinew_point {
    double x, y, z;
} sinew_point;

/* Scales, then rotates, then translates. Ten floats without padding. */
typedef struct sinew_transform {
    sinew_vec3 translation;
    sinew_quat rotation;
    sinew_vec3 scale;
} sinew_transform;

/* A transform into the world. */
typedef struct sinew_placement {
    sinew_point translation;
    sinew_quat rotation;
    sinew_vec3 scale;
} sinew_placement;

/* A 3x4 matrix by columns: where the three axes and the origin go. */
typedef struct sinew_affine {
    sinew_vec3 x, y, z, origin;
} sinew_affine;

/* Initialises a sinew_transform or a sinew_placement. */
/* clang-format off */
#define SINEW_IDENTITY {{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}}
/* clang-format on */

/* A bone's index, in the order in which its rig was given. */
typedef int32_t sinew_bone;
#define SINEW_NO_BONE (-1)

/* Names a character within its world. Zero is no character. */
typedef uint32_t sinew_character_id;

enum {
    SINEW_MAX_TICK_RATE = 240,
    SINEW_MAX_BONES = 4096,
    SINEW_MAX_MODIFIERS = 256,
    SINEW_MAX_COLLIDERS = 256,
    SINEW_MAX_HITBOXES = 256,
    SINEW_MAX_VARIABLES = 256,
    SINEW_MAX_STATES = 256,
    SINEW_MAX_PENDING = 4096,     /* Changes that wait for one character's next tick. */
    SINEW_MAX_NAME = 255,         /* Bytes of UTF-8, without control characters. */
    SINEW_MAX_VARIABLE_NAME = 63, /* Likewise. */
    SINEW_MAX_PATH = 95,          /* Bytes in a setting's path. */
};

SINEW_END_DECLARATIONS

#endif
