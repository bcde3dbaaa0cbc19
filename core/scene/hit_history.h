/* Where each character's output pose put its hitboxes, over the recent past. */
#ifndef SINEW_CORE_SCENE_HIT_HISTORY_H
#define SINEW_CORE_SCENE_HIT_HISTORY_H

#include "definitions/profile.h"
#include "rig/pose.h"

/* A hitbox's axis, along the world's axes, from its sample's origin. */
typedef struct sinew_capsule {
    sinew_vec3 from, to;
} sinew_capsule;

typedef struct sinew_history_sample {
    const sinew_profile *profile; /* Whose hitboxes they are. */
    sinew_point origin;           /* The middle of them all. */
    uint64_t tag;
    uint64_t capsule_hash; /* So that a copy can pass over the capsules that it has. */
    uint32_t layers;
    float size;  /* World metres in one of the character's. */
    float reach; /* From origin to the farthest point of any of them. */
    bool jumped; /* There is no path from the sample before. */
} sinew_history_sample;

typedef struct sinew_box {
    sinew_point low, high;
} sinew_box;

typedef struct sinew_labels {
    uint64_t tag;
    uint32_t layers;
} sinew_labels;

/* Ticks that the world had reached, but the character had not, when its labels changed. They keep
 * the labels from before, whatever its later frames record for them. */
typedef struct sinew_label_span {
    int64_t first, last;
    sinew_labels labels;
} sinew_label_span;

enum { SINEW_EPOCHS = 5, SINEW_LABEL_SPANS = 8 };

/* A ring of one sample more than its world's histories have ticks. */
typedef struct sinew_history {
    sinew_character_id character;
    bool despawned;
    bool untrusted;
    size_t place; /* In sinew_histories. */

    int64_t newest; /* The tick at head. */
    uint32_t head, count, length;
    sinew_history_sample *samples;
    sinew_capsule *capsules;
    size_t stride; /* Capsules for each sample. */

    /* A bound for each quarter of the ring, so that old ones can be dropped. epochs[0] is filling.
     */
    sinew_box epochs[SINEW_EPOCHS];
    sinew_box closed; /* Round all but the first. */
    uint32_t epoch_ticks;

    sinew_labels labels; /* The present ones, which events change without waiting for a tick. */
    uint32_t span_count;
    sinew_label_span spans[SINEW_LABEL_SPANS]; /* The latest few, oldest first. */
} sinew_history;

/* A sphere round all that a history holds. A query reads these first, in a row. */
typedef struct sinew_history_bound {
    sinew_point centre;
    double radius; /* Negative for a history without hitboxes. */
    sinew_history *history;
} sinew_history_bound;

typedef struct sinew_histories {
    sinew_history_bound *bounds;
    size_t count, capacity;
    size_t despawned;

    uint32_t tick_rate;
    uint32_t ticks; /* How far back they go. */
    bool started;
    int64_t newest; /* The tick of the trusted character that is furthest on. */
    bool newest_is_stale;
} sinew_histories;

static inline void sinew_histories_note_tick(sinew_histories *histories, int64_t tick)
{
    histories->newest = !histories->started || tick > histories->newest ? tick : histories->newest;
    histories->started = true;
}

/* Makes or widens *history to hold so many hitboxes. For none, it does nothing. */
bool sinew_history_reserve(sinew_histories *histories, const sinew_allocator *allocator,
                           sinew_history **history, sinew_character_id character, size_t hitboxes);
void sinew_history_destroy(sinew_histories *histories, const sinew_allocator *allocator,
                           sinew_history *history);

/* sample comes with its profile, tag, layers and jumped. */
void sinew_history_record(sinew_histories *histories, sinew_history *history, int64_t tick,
                          sinew_history_sample sample, const sinew_placement *root,
                          sinew_pose *pose);

/* Changes the labels from just after the tick date, or the world's newest if that is earlier. */
void sinew_history_relabel(const sinew_histories *histories, sinew_history *history,
                           sinew_labels labels, int64_t date);

/* The labels at a position in ticks, which is not before its oldest sample. */
sinew_labels sinew_history_labels(const sinew_history *history, double position);

/* The ring's index of a tick that it holds. */
static inline uint32_t sinew_history_slot(const sinew_history *history, int64_t tick)
{
    uint32_t back = (uint32_t)(history->newest - tick);
    return history->head >= back ? history->head - back : history->head + history->length - back;
}

/* to must have been reserved for from's stride. from may be NULL, for an empty history. */
void sinew_history_copy(sinew_histories *histories, sinew_history *to, const sinew_history *from);

/* For an empty history whose newest count samples have been filled in. */
void sinew_history_restore(sinew_histories *histories, sinew_history *history, uint32_t count);

typedef struct sinew_tick_range {
    int64_t least, most;
} sinew_tick_range;

/* Of the newest ticks of the histories whose characters are there. Inside out if there is none. */
sinew_tick_range sinew_histories_live_ticks(const sinew_histories *histories);

/* Leaves a history to the world, until it is too old to be asked about. */
void sinew_history_mark_despawned(sinew_histories *histories, sinew_history *history);
void sinew_histories_expire(sinew_histories *histories, const sinew_allocator *allocator);
void sinew_histories_close(sinew_histories *histories, const sinew_allocator *allocator);

#endif
