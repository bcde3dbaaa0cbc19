/* The objects of an FBX file that bear on bones, and how its connections join them. */
#ifndef SINEW_ASSETS_FBX_SCENE_H
#define SINEW_ASSETS_FBX_SCENE_H

#include "formats/fbx/fbx_curve.h"
#include "formats/fbx/fbx_pose.h"
#include "formats/fbx/fbx_record.h"

/* Objects refer to each other by index. The first is the scene's root node, which nothing but a
 * node refers to, so elsewhere 0 also stands for none. */
typedef uint32_t sinew_fbx_index;

typedef enum sinew_fbx_kind {
    SINEW_FBX_NODE,
    SINEW_FBX_VISUAL,     /* A mesh, camera or light, which a node carries. */
    SINEW_FBX_TAKE,       /* An animation. In FBX 6 it is also its own only layer. */
    SINEW_FBX_LAYER,      /* Of a take. */
    SINEW_FBX_CURVE_NODE, /* A layer's curves for one property. */
    SINEW_FBX_CURVE,
    SINEW_FBX_TAKE_TIMES, /* What FBX 7 keeps of a take in the form of FBX 6. */
} sinew_fbx_kind;

typedef struct sinew_fbx_object {
    const char *start; /* Of its record. */
    sinew_fbx_kind kind;
    sinew_fbx_index parent; /* A node's node, a layer's take, a curve node's layer. */
    uint32_t rank;          /* Rises with the order of getting that parent; 0 without one. */
    bool is_animated;       /* Curves move this node, or some node or morph in this take. */
    bool is_visual;         /* This node carries a mesh, camera or light. */
    bool is_effector;       /* This node is a handle of a HumanIK control rig. */
    union {
        struct {
            sinew_fbx_index first_child, last_child, next_sibling;
            sinew_bone bone;
        } node;
        struct {
            sinew_fbx_index curves[3];
            bool morphs;
        } curve_node;
        sinew_fbx_index weight;       /* A layer's curve node. */
        const sinew_fbx_curve *curve; /* Once it is read. */
    };
} sinew_fbx_object;

/* A curve node that drives one vector of a node. */
typedef struct sinew_fbx_link {
    sinew_fbx_index curve_node, node;
    sinew_fbx_vector vector;
} sinew_fbx_link;

typedef struct sinew_fbx_scene {
    sinew_fbx_file file;
    sinew_fbx_record settings;
    sinew_fbx_record node_template, take_template, layer_template; /* Properties by default. */
    double second; /* In the file's units of time. */

    sinew_fbx_object *objects;
    size_t object_count, object_capacity;
    sinew_fbx_link *links;
    size_t link_count, link_capacity;
    struct sinew_fbx_id *ids;
    size_t id_count, id_capacity;
} sinew_fbx_scene;

/* The scene must be zero but for its file's reader, bytes and is_text. Free it even on failure. */
void sinew_fbx_scene_read(sinew_fbx_scene *scene);
void sinew_fbx_scene_free(sinew_fbx_scene *scene);

/* Makes a node the last child of another. */
void sinew_fbx_attach(sinew_fbx_scene *scene, sinew_fbx_index child, sinew_fbx_index parent);

sinew_fbx_record sinew_fbx_record_of(sinew_fbx_scene *scene, sinew_fbx_index object);

/* In the reader's arena. It may be empty. */
const char *sinew_fbx_name_of(sinew_fbx_scene *scene, sinew_fbx_index object);

/* The take that a curve node is part of, or 0. */
sinew_fbx_index sinew_fbx_take_of(const sinew_fbx_scene *scene, sinew_fbx_index curve_node);

/* The record that has a take's LocalTime, if there is one. */
sinew_fbx_record sinew_fbx_times_of(sinew_fbx_scene *scene, sinew_fbx_index take);

#endif
