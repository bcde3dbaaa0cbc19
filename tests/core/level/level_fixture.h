/* Pieces, places and shots for the level's tests. */
#ifndef SINEW_TESTS_LEVEL_FIXTURE_H
#define SINEW_TESTS_LEVEL_FIXTURE_H

#include "scene.h"

/* put_piece(s, "wall", .box = {4, 2, 0.2f}) */
#define try_put_piece(s, ...)                                                                      \
    sinew_world_apply(                                                                             \
        scene_world(s),                                                                            \
        &(sinew_command){SINEW_COMMAND_PUT_PIECE,                                                  \
                         .put_piece = &(sinew_piece_def){sizeof(sinew_piece_def), __VA_ARGS__}},   \
        &(s)->error)
#define put_piece(s, ...) assert_ok((s), try_put_piece((s), __VA_ARGS__))

#define PLACE_AT(name, x, y, z) .piece = (name), .translation = {x, y, z}, .has_translation = true

/* The command, for a time in ticks. */
sinew_status try_place(scene *s, double tick, sinew_place_event place);
#define place(s, tick, ...) assert_ok((s), try_place((s), (tick), (sinew_place_event){__VA_ARGS__}))

extern sinew_contact contacts[SINEW_MAX_CONTACTS];

/* Fills contacts, and returns their number. */
size_t ask_query(scene *s, sinew_query query);
#define ask(s, ...) ask_query((s), (sinew_query){sizeof(sinew_query), __VA_ARGS__})

/* From low up to high. */
double random_between(uint64_t *seed, double low, double high);

/* Squares of that width about the origin, so many each way, at the heights that a function gives.
 */
sinew_mesh_def make_ground(size_t squares, double width, double (*height)(double x, double z));
void free_mesh(sinew_mesh_def mesh);

#endif
