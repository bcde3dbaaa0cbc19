/* How the web SDK and C pass things to each other; client/web/src/wasm/ is the other side. A call
 * that fails leaves its cause in web_error. Definitions and events travel as protobuf messages. */
#ifndef SINEW_WEB_EXCHANGE_H
#define SINEW_WEB_EXCHANGE_H

#include "wire/mappings.h"

#include <sinew/assets.h>

/* Each declares a function: one that the SDK calls, and one that it supplies. */
#ifdef __wasi__
#define EXPORT(type, name, ...)                                                                    \
    __attribute__((export_name(#name))) type web_##name(__VA_ARGS__);                              \
    type web_##name(__VA_ARGS__)
#define IMPORT(name) __attribute__((import_module("host"), import_name(#name)))
#else
#define EXPORT(type, name, ...)                                                                    \
    type web_##name(__VA_ARGS__);                                                                  \
    type web_##name(__VA_ARGS__)
#define IMPORT(name)
#endif

/* A pose on its way in or out. */
typedef struct web_pose {
    double tick, time, jump_tick, root[10];
    sinew_transform bones[SINEW_MAX_BONES];
    sinew_bone indices[SINEW_MAX_BONES]; /* Whose the bones are, if they are not all there. */
} web_pose;

extern sinew_error web_error;
extern web_pose web_poses[2];
/* For arguments and all else that lasts for one call of the SDK's. */
extern sinew_arena web_arena;

static inline bool web_ok(void)
{
    return web_error.status == SINEW_OK;
}

/* All but the bones. */
sinew_output web_pose_read(const web_pose *pose, size_t bone_count);
void web_pose_write(web_pose *pose, const sinew_output *output);
/* Writes the first pose's bones and indices: only those listed, in that order. */
void web_pose_pick(const sinew_transform *bones, const sinew_bone *indices, size_t count);

/* Each adds a result to the call's list. */
IMPORT(give) void web_give(const void *bytes, size_t size);
void web_give_message(const sinew_mapping *mapping, const void *value);

/* NULL on failure. */
void *web_unpack(const sinew_mapping *mapping, const uint8_t *bytes, size_t size);

/* For loaders' options. */
IMPORT(readFile) sinew_file_reader web_read_file;
IMPORT(warn) sinew_warning_handler web_warn;

#endif
