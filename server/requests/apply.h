/* The only way into a room's world. Each of these applies a command that has been checked, brings
 * the room's own records up to date, and tells whoever is to hear of it. A refusal changes nothing.
 */
#ifndef SINEW_SERVER_APPLY_H
#define SINEW_SERVER_APPLY_H

#include "publish/pose_delivery.h"

/* A function that takes both a command and a message gets the same command in its two forms. */

/* The command points into any bulk, which the message lacks. */
sinew_status sinew_apply_put(sinew_member *author, const sinew_command *command,
                             const Sinew__V1__Command *message, sinew_bulk *bulk,
                             sinew_error *error);
sinew_status sinew_apply_drop(sinew_member *author, const sinew_command *command,
                              sinew_error *error);

/* A mesh must be the bulk's, as built_mesh. */
sinew_status sinew_apply_put_piece(sinew_member *author, const sinew_piece_def *piece,
                                   sinew_bulk *bulk, sinew_error *error);
sinew_status sinew_apply_drop_piece(sinew_member *author, const char *name, sinew_error *error);
sinew_status sinew_apply_places(sinew_member *author, const sinew_place_list *places,
                                sinew_error *error);

/* The message must have its character's id. */
sinew_status sinew_apply_spawn(sinew_member *author, sinew_member *owner,
                               const Sinew__V1__Command *message, sinew_error *error);
sinew_status sinew_apply_despawn(sinew_member *author, sinew_character_id id, sinew_error *error);

/* One frame of a request, and what has become of it. */
typedef struct sinew_step_frame {
    sinew_character_id character;
    double time; /* As its author gave it. */
    bool has_scale;
    const sinew_error *correction; /* Why the room changed it, or NULL. */
    const sinew_error *refusal;    /* Why it is not in the batch, or NULL. */
} sinew_step_frame;

/* The world runs the step between these two. given has the request's frames, those that were left
 * out too. Both author and given are NULL for stand-ins. */
sinew_status sinew_apply_begin_step(sinew_room *room, const sinew_member *author,
                                    const sinew_batch *batch, sinew_error *error);
void sinew_apply_end_step(sinew_room *room, sinew_member *author, const sinew_batch *batch,
                          const sinew_step_frame *given, const sinew_verdict *verdicts);

sinew_status sinew_apply_events(sinew_member *author, const sinew_event_list *list,
                                sinew_error *error);
sinew_status sinew_apply_wind(sinew_member *author, const sinew_wind *wind, sinew_error *error);

#endif
