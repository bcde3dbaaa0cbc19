/* The walk over a hit history, from its oldest sample. */

#include "snapshot/walks.h"

#include "base/check.h"

static void walk_sample(sinew_archive *a, sinew_history *history, uint32_t slot)
{
    sinew_history_sample *sample = &history->samples[slot];
    const sinew_profile *profile =
        sinew_archive_profile(a, a->mode == SINEW_READING ? NULL : sample->profile);
    if (!profile ||
        !sinew_archive_expect(a, profile->hitbox_count <= history->stride, "a history")) {
        return;
    }
    sinew_archive_doubles(a, &sample->origin, 3);
    sinew_archive_long(a, &sample->tag);
    sinew_archive_words(a, &sample->layers, 1);
    sinew_archive_floats(a, &sample->size, 1);
    sinew_archive_floats(a, &sample->reach, 1);
    sinew_archive_bool(a, &sample->jumped);
    sinew_archive_floats(a, &history->capsules[slot * history->stride], 6 * profile->hitbox_count);
    if (a->mode == SINEW_READING) {
        sinew_assign(&sample->profile, profile);
    }
}

static void walk_labels(sinew_archive *a, sinew_labels *labels)
{
    sinew_archive_long(a, &labels->tag);
    sinew_archive_words(a, &labels->layers, 1);
}

static void walk_label_spans(sinew_archive *a, sinew_history *history)
{
    size_t count = sinew_archive_count(a, history->span_count, SINEW_LABEL_SPANS);
    for (size_t i = 0; i < count; i++) {
        sinew_archive_long(a, &history->spans[i].first);
        sinew_archive_long(a, &history->spans[i].last);
        walk_labels(a, &history->spans[i].labels);
    }
    if (a->mode == SINEW_READING) {
        history->span_count = (uint32_t)count;
    }
}

void sinew_archive_history(sinew_archive *a, sinew_history **stored, sinew_character_id id)
{
    sinew_world *world = a->world;
    uint32_t count = (uint32_t)sinew_archive_count(a, *stored ? (*stored)->count : 0,
                                                   world->context.histories.ticks + 1);
    if (count == 0) {
        return;
    }
    size_t stride = (size_t)sinew_archive_number(a, *stored ? (int32_t)(*stored)->stride : 0, 1,
                                                 SINEW_MAX_HITBOXES);
    if (sinew_archive_reads(a)) {
        sinew_archive_has(a, sinew_history_reserve(&world->context.histories, &world->allocator,
                                                   stored, id, stride));
    }
    sinew_history *history = *stored;
    if (!history || !sinew_archive_ok(a)) {
        return;
    }
    sinew_archive_long(a, &history->newest);
    sinew_archive_expect(
        a, fabs((double)history->newest) <= SINEW_MAX_TIME * world->context.tick_rate, "a history");
    for (uint32_t back = count; sinew_archive_ok(a) && back-- > 0;) {
        walk_sample(a, history, sinew_history_slot(history, history->newest - back));
    }
    if (sinew_archive_reads(a)) {
        sinew_history_restore(&world->context.histories, history, count);
    }
    if (a->version >= 2) {
        sinew_archive_bool(a, &history->untrusted);
        walk_labels(a, &history->labels);
        walk_label_spans(a, history);
    }
}
