/* The level: the boxes and triangle meshes that stop shots, and that feet and chains rest on. */
#ifndef SINEW_LEVEL_H
#define SINEW_LEVEL_H

#include "base.h"

SINEW_BEGIN_DECLARATIONS

enum {
    SINEW_MAX_PIECES = 65536,      /* Of one world. */
    SINEW_MAX_TRIANGLES = 1 << 22, /* Of one mesh. */
    SINEW_MAX_VERTICES = 3 * SINEW_MAX_TRIANGLES,
};

/* Triangles have two sides, and no ray slips between two that share an edge. One without area is
 * never met. */
typedef struct sinew_mesh_def {
    size_t size;
    const sinew_vec3 *vertices; /* In the piece's space, within 1000 km of its origin. */
    size_t vertex_count;
    const uint32_t *triangles; /* Three indices of vertices for each. */
    size_t triangle_count;     /* At least one. */
} sinew_mesh_def;

/* A mesh with its search tree. It is immutable and counted, so any thread may build, hold and
 * release one, and any number of pieces and worlds may share it. */
typedef struct sinew_mesh sinew_mesh;

/* Copies the def. allocator may be NULL; the thread that releases the mesh last will call it. */
SINEW_API sinew_status sinew_mesh_create(const sinew_mesh_def *def,
                                         const sinew_allocator *allocator, const sinew_mesh **mesh,
                                         sinew_error *error);

/* Both take NULL. retain returns its argument. */
SINEW_API const sinew_mesh *sinew_mesh_retain(const sinew_mesh *mesh);
SINEW_API void sinew_mesh_release(const sinew_mesh *mesh);

/* The def as it was given. It lasts as long as the mesh. */
SINEW_API const sinew_mesh_def *sinew_mesh_content(const sinew_mesh *mesh);

/* A hash of that, the same on every machine. It finds accidents, not adversaries, so compare the
 * content too before you let one stranger's mesh stand for another's. */
SINEW_API uint64_t sinew_mesh_hash(const sinew_mesh *mesh);

/* The memory that it holds. */
SINEW_API size_t sinew_mesh_bytes(const sinew_mesh *mesh);

/* A solid box, or a mesh. A put or a drop holds for rewound queries too. */
typedef struct sinew_piece_def {
    size_t size;
    const char *name;
    sinew_point translation;
    sinew_quat rotation; /* All zero: none. */
    uint32_t layers;     /* The bits that a mask must meet. 0: 1. */

    sinew_vec3 box;               /* Its whole size, about its origin. All zero for a mesh. */
    const sinew_mesh_def *mesh;   /* The put builds it, unless built_mesh is given. */
    const sinew_mesh *built_mesh; /* The piece takes a reference, at no cost for each triangle. */
} sinew_piece_def;

/* Moves a piece from some time on. Places that follow one another within an eighth of a second, or
 * within a tick, are a motion: between them the piece is interpolated, and has a velocity. Any
 * other is a jump. A place undoes those of that piece which were for a later time. */
typedef struct sinew_place_event {
    const char *piece;
    sinew_point translation;
    sinew_quat rotation;
    bool has_translation, has_rotation; /* What is not given stays. */
    bool teleport;                      /* It is a jump, however soon it follows. */
} sinew_place_event;

/* Places without a character. */
typedef struct sinew_place_list {
    size_t size;
    const sinew_place_event *places;
    size_t place_count;
    bool has_time; /* Without one, the tick after the world's newest. */
    double time;   /* Seconds. */
} sinew_place_list;

SINEW_END_DECLARATIONS

#endif
