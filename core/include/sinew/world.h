/* A world holds definitions and characters, and is a pure function of its ordered commands.
 *
 * One thread at a time may use a world; different worlds need no lock. What a call returns by
 * pointer belongs to the world, and is good until that world next changes. */
#ifndef SINEW_WORLD_H
#define SINEW_WORLD_H

#include "command.h"
#include "modifier.h"

SINEW_BEGIN_DECLARATIONS

typedef struct sinew_world sinew_world;

typedef struct sinew_world_def {
    size_t size;
    uint32_t tick_rate; /* Ticks a second, up to SINEW_MAX_TICK_RATE. 0: 60. */
    /* "scalar", "sse2", "avx2", "avx512", "neon" or "simd128"; all give the same bits. NULL or
     * empty: the best that this machine has. Sinew's programs pass the variable SINEW_SIMD here. */
    const char *simd;
    const sinew_modifier_type *const
        *types; /* They must outlive it, and hide built-in namesakes. */
    size_t type_count;
    sinew_allocator allocator;

    /* Two rules that change results, so world snapshots and copies bring them along. */
    uint32_t frame_ticks;   /* The most ticks that one frame runs; the rest of a longer gap is
                             * skipped. 0, or more than tick_rate: a second's worth. */
    double history_seconds; /* How far back hit history goes, up to SINEW_MAX_HISTORY_SECONDS and
                             * rounded up to a tick. 0: one. */
} sinew_world_def;

enum { SINEW_MAX_HISTORY_SECONDS = 10 };

/* def may be NULL. */
SINEW_API sinew_status sinew_world_create(const sinew_world_def *def, sinew_world **world,
                                          sinew_error *error);
SINEW_API void sinew_world_destroy(sinew_world *world);

/* ---- Changing it ---- */

/* Checks the command and reserves its memory, then carries it out: a refusal changes nothing.
 * Copies what it keeps. Ticks never allocate, nor does a batch that edits no stack, once the world
 * has seen one as large. */
SINEW_API sinew_status sinew_world_apply(sinew_world *world, const sinew_command *command,
                                         sinew_error *error);

/* Shorthands for the commonest commands. spawn takes sinew_world_unused_id(). */
SINEW_API sinew_status sinew_world_put_rig(sinew_world *world, const sinew_rig_def *rig,
                                           sinew_error *error);
SINEW_API sinew_status sinew_world_put_profile(sinew_world *world, const sinew_profile_def *profile,
                                               sinew_error *error);
SINEW_API sinew_status sinew_world_spawn(sinew_world *world, const char *profile,
                                         sinew_character_id *character, sinew_error *error);
SINEW_API sinew_status sinew_world_despawn(sinew_world *world, sinew_character_id character,
                                           sinew_error *error);
SINEW_API sinew_status sinew_world_step(sinew_world *world, const sinew_frame *frames, size_t count,
                                        sinew_error *error);
SINEW_API sinew_status sinew_world_send_events(sinew_world *world, sinew_character_id character,
                                               const sinew_event *events, size_t count,
                                               sinew_error *error);

/* Hears of the frame or shot at that index of a batch. The error's field is within that part. */
typedef void sinew_fault_visitor(void *context, bool is_shot, size_t index,
                                 const sinew_error *fault);

/* Checks a batch as a step would, changes nothing, and visits each bad frame and then each bad shot
 * in order. A step will take the batch without those, memory permitting. It fails only if the batch
 * as a whole is malformed. The visitor must not use the world. */
SINEW_API sinew_status sinew_world_check_step(sinew_world *world, const sinew_batch *batch,
                                              sinew_fault_visitor *visit, void *context,
                                              sinew_error *error);

/* ---- Bounding its work ---- */

/* A cost is an estimate in microseconds on a current server core. It comes from the settings alone,
 * never from a clock, and is the same on every machine.
 *
 * Limits only ever refuse commands, with SINEW_LIMIT and a message that ends with the member's name
 * in brackets. What a command does not raise may stay over its limit. They are no part of
 * snapshots, hashes or copies. 0 in any member: the library's own maximum, or none. */
typedef struct sinew_world_limits {
    size_t size;
    uint32_t rig_bones;
    uint32_t stack_modifiers, stack_colliders, stack_hitboxes; /* Of one character or profile. */
    double tick_cost;    /* Of one tick of one character or profile. */
    double world_cost;   /* The sum of that over all characters. */
    double command_cost; /* Of compiling and preparing within one command, which is not sliced. */

    /* Equal rigs and modifiers share their memory, except those that are put while this is set. Set
     * it for a client that is charged for what its commands allocate, which would otherwise learn
     * what others have put, and pay for it. */
    bool no_sharing;
} sinew_world_limits;

/* Cheap enough to call before every command. NULL lifts them all. */
SINEW_API sinew_status sinew_world_set_limits(sinew_world *world, const sinew_world_limits *limits,
                                              sinew_error *error);

/* The cost of a tick, with its waiting events applied; 0 if there is no such character. And the sum
 * over all characters. Both are kept, not worked out. */
SINEW_API double sinew_character_cost(const sinew_world *world, sinew_character_id character);
SINEW_API double sinew_world_cost(const sinew_world *world);

/* Begins a step that runs in slices, to the same bits. It checks and reserves as
 * sinew_world_apply() does, and refuses likewise. The frames, the shots and all that they point to
 * must stay as they are until it is done. Until then the world may only be continued, destroyed,
 * given limits, or asked for its costs and rules; commands, copies and snapshots are refused. */
SINEW_API sinew_status sinew_world_begin_step(sinew_world *world, const sinew_batch *batch,
                                              sinew_error *error);

/* Works until about that cost is spent, and for at least one tick or shot. True once the step is
 * done, or if there is none. */
SINEW_API bool sinew_world_continue_step(sinew_world *world, double cost);

/* ---- Reading it ---- */

/* Its rules, with the defaults filled in. */
SINEW_API uint32_t sinew_world_tick_rate(const sinew_world *world);
SINEW_API uint32_t sinew_world_frame_ticks(const sinew_world *world);
SINEW_API double sinew_world_history_seconds(const sinew_world *world);

/* A time in its ticks: a whole number if the time is within a microsecond of a tick. */
SINEW_API double sinew_world_tick_position(const sinew_world *world, double time);

/* The name of the widest kernels that it uses. */
SINEW_API const char *sinew_world_simd(const sinew_world *world);

/* Its modifier types, the built-in ones first. sinew_describe() takes their rows. */
SINEW_API const sinew_modifier_type *const *sinew_world_types(const sinew_world *world,
                                                              size_t *count);

/* Its characters, by rising id. */
SINEW_API const sinew_character_id *sinew_world_characters(const sinew_world *world, size_t *count);

/* An id that no character has; one that none ever had, until ids wrap round. */
SINEW_API sinew_character_id sinew_world_unused_id(const sinew_world *world);

/* The answers to the last batch's shots, in their order. */
SINEW_API const sinew_verdict *sinew_world_verdicts(const sinew_world *world, size_t *count);

/* The hits that those shots dealt, in order. Sending each as an event would have done the same. */
typedef struct sinew_dealt_hit {
    sinew_character_id character;
    sinew_hit_event hit;
} sinew_dealt_hit;

SINEW_API const sinew_dealt_hit *sinew_world_hits(const sinew_world *world, size_t *count);

/* The blast_radius of that event, for the hit at an index: that of its overlap, or else 0. */
SINEW_API double sinew_world_blast_radius(const sinew_world *world, size_t hit);

/* Asks without dealing a hit. contacts has room for the query's max_contacts. A time that the
 * history lacks is SINEW_EXPIRED, and a query that passes near too much of the level to be judged
 * is SINEW_LIMIT. */
SINEW_API sinew_status sinew_world_query(const sinew_world *world, const sinew_query *query,
                                         sinew_contact *contacts, size_t *count,
                                         sinew_error *error);

/* The piece at an index, in the order of their names; false past the last. Set piece->size first.
 * It stands where a query at that time would find it; time may be NULL, for its latest place. A
 * mesh comes as both mesh and built_mesh. */
SINEW_API bool sinew_world_piece(const sinew_world *world, size_t index, const double *time,
                                 sinew_piece_def *piece);

/* The time that a list of places without one would get. False before the world's first tick, when
 * such a list holds for all times. */
SINEW_API bool sinew_world_place_time(const sinew_world *world, double *time);

/* Whether there is a piece of that name, and its index. */
SINEW_API bool sinew_world_find_piece(const sinew_world *world, const char *name, size_t *index);

/* The rest pose until its first frame. NULL if there is no such character. */
SINEW_API const sinew_output *sinew_character_output(const sinew_world *world,
                                                     sinew_character_id character);

/* The rig of its output, and the one that its frames pose. NULL if there is no such character. */
SINEW_API const sinew_rig *sinew_character_rig(const sinew_world *world,
                                               sinew_character_id character);
SINEW_API const sinew_rig *sinew_character_input_rig(const sinew_world *world,
                                                     sinew_character_id character);

/* For each bone of its rig, whether any modifier has ever written it. The others are as its input
 * has them, or at rest if that is of a source rig. NULL if there is no such character. */
SINEW_API const bool *sinew_character_changed_bones(const sinew_world *world,
                                                    sinew_character_id character);

/* The name of its profile, and that profile's bounds with the defaults filled in. NULL if there is
 * no such character. */
SINEW_API const char *sinew_character_profile(const sinew_world *world,
                                              sinew_character_id character);
SINEW_API const sinew_bounds_def *sinew_character_bounds(const sinew_world *world,
                                                         sinew_character_id character);

/* Whether it was spawned untrusted. False if there is no such character. */
SINEW_API bool sinew_character_is_untrusted(const sinew_world *world, sinew_character_id character);

/* Its last frame, whole: the time, the root and every bone. Set frame->size first. False before it
 * has had one. */
SINEW_API bool sinew_character_input(const sinew_world *world, sinew_character_id character,
                                     sinew_frame *frame);

/* How many changes wait for its next tick, out of at most SINEW_MAX_PENDING. Most events make one,
 * as does each variable of a frame; a swap, a state or a set of several settings makes more. 0 if
 * there is no such character. */
SINEW_API size_t sinew_character_pending(const sinew_world *world, sinew_character_id character);

/* Whether a frame at that time would run a tick, and so apply the changes that wait. A first frame
 * always does. False if there is no such character, or if the time would be refused. */
SINEW_API bool sinew_character_would_tick(const sinew_world *world, sinew_character_id character,
                                          double time);

/* Whether a player may send a frame's variables and events to a character that an authority made.
 * SINEW_DENIED if one would change a `ragdoll`, or an `animate` other than by playing an open
 * motion; that goes for states, and for the variables that they follow. Nothing else is checked. */
SINEW_API sinew_status sinew_character_check_player(const sinew_world *world,
                                                    const sinew_frame *frame, sinew_error *error);

/* The local bones that its input would have after a frame, which is not taken. locals has room for
 * each bone of the input rig. Only the frame's character, root and channels are checked. */
SINEW_API sinew_status sinew_character_preview(sinew_world *world, const sinew_frame *frame,
                                               sinew_transform *locals, sinew_error *error);

/* A bone's final world transform, to attach a weapon or an effect. */
SINEW_API sinew_status sinew_character_bone(const sinew_world *world, sinew_character_id character,
                                            sinew_bone bone, sinew_placement *placement,
                                            sinew_error *error);

/* The name and type of the modifier at an index of the stack; false past its end. */
SINEW_API bool sinew_character_modifier(const sinew_world *world, sinew_character_id character,
                                        size_t index, const char **name, const char **type);

/* Reads a setting as the last tick saw it, or a readout such as look_at's "time_left". A list
 * gives its length; a choice's text is good until the next call. With modifier NULL, path names a
 * variable. */
SINEW_API sinew_status sinew_character_get(const sinew_world *world, sinew_character_id character,
                                           const char *modifier, const char *path,
                                           sinew_value *value, sinew_error *error);

/* Visits the shapes of one modifier, as of the last tick. */
SINEW_API sinew_status sinew_character_gizmos(sinew_world *world, sinew_character_id character,
                                              const char *modifier, sinew_gizmo_visitor *visit,
                                              void *context, sinew_error *error);

/* Visits its hitboxes, as capsules of the role "hitbox" in its profile's order, where a query at
 * that time would find them. time may be NULL, for its newest tick. A time that the history lacks
 * is SINEW_EXPIRED, and one before its first tick has none. */
SINEW_API sinew_status sinew_character_hitboxes(const sinew_world *world,
                                                sinew_character_id character, const double *time,
                                                sinew_gizmo_visitor *visit, void *context,
                                                sinew_error *error);

/* The command is good for the length of the call. */
typedef void sinew_command_visitor(void *context, const sinew_command *command);

/* Visits the commands that would define it in an empty world, as its last tick left it: puts of its
 * rig, any source rig, its clips, its property sets, its profile and the level's pieces, a place
 * for each piece that has been moved, and then the wind. The profile has the stack with every edit
 * and with presets spelt out, but its variables' first values. Pieces are put where they now are.
 */
SINEW_API sinew_status sinew_character_blueprint(const sinew_world *world,
                                                 sinew_character_id character,
                                                 sinew_command_visitor *visit, void *context,
                                                 sinew_error *error);

/* The event is good for the length of the call. */
typedef void sinew_event_visitor(void *context, const sinew_event *event);

/* Visits events that would give a new character of its profile the stack that its last tick left:
 * its edits, the rest of each running tween, and the motion that each `animate` plays. */
SINEW_API sinew_status sinew_character_edits(const sinew_world *world, sinew_character_id character,
                                             sinew_event_visitor *visit, void *context,
                                             sinew_error *error);

/* Its layers and its tag, once the changes that wait have been applied. False if there is no such
 * character. */
SINEW_API bool sinew_character_labels(const sinew_world *world, sinew_character_id character,
                                      uint32_t *layers, uint64_t *tag);

/* The name of the variable at an index, and likewise the character that it tracks, or 0. False past
 * its last variable. */
SINEW_API bool sinew_character_track(const sinew_world *world, sinew_character_id character,
                                     size_t index, const char **variable,
                                     sinew_character_id *tracked);

/* ---- Comparing and rolling back ---- */

/* A hash of all that decides a character's future poses, the same on every machine. It leaves out
 * the id and whether it is untrusted, so twins compare equal. 0 if there is no such character. */
SINEW_API uint64_t sinew_character_hash(const sinew_world *world, sinew_character_id character);

/* The same over every definition, place and character. Neither covers the hit history, frame_ticks
 * or history_seconds. */
SINEW_API uint64_t sinew_world_hash(const sinew_world *world);

/* Makes to's character of that id the same as from's, creating it if need be. The worlds must have
 * one tick rate and length of history. Copying over an earlier copy of the same stack allocates
 * nothing. */
SINEW_API sinew_status sinew_character_copy(sinew_world *to, const sinew_world *from,
                                            sinew_character_id character, sinew_error *error);

/* The same for a whole world, which takes on from's frame_ticks and history_seconds. */
SINEW_API sinew_status sinew_world_copy(sinew_world *to, const sinew_world *from,
                                        sinew_error *error);

SINEW_END_DECLARATIONS

#endif
