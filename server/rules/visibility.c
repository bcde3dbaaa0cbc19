#include "rules/visibility.h"

#include <inttypes.h>
#include <string.h>

typedef struct reveal {
    sinew_character_id id;
    double time; /* That of the first pose that may be known. */
} reveal;

/* A world takes a time that is so near a tick to be on it. */
static const double TICK_TOLERANCE = 1e-6;

void sinew_visibility_begin(sinew_member *member)
{
    const sinew_hidden_sets *sets = &member->room->hidden;
    uint64_t token = member->grant.token.id;
    member->hiding_key = token != 0 ? sinew_hidden_sets_key(sets, token) : member->id;
    member->hidden =
        sinew_is_authority(member) ? NULL : sinew_hidden_sets_find(sets, member->hiding_key);
    member->sees_from = member->hidden ? member->hidden->changed_at : -HUGE_VAL;
}

sinew_status sinew_visibility_check(const sinew_member *member, sinew_character_id id,
                                    const char *field, sinew_error *error)
{
    return sinew_saw(member, id, NULL)
               ? SINEW_OK
               : sinew_fail(error, SINEW_NOT_FOUND, field, "no character %" PRIu32, id);
}

bool sinew_may_track(const sinew_member *member, sinew_character_id id)
{
    /* One that is missing may be spawned again. A set's being stale ends no track, since showing
     * the character again would not bring that back. */
    const sinew_room_character *tracked = sinew_room_find_character(member->room, id);
    return id == 0 || (tracked && tracked->owner->hiding_key == member->hiding_key) ||
           !sinew_hidden_set_has(member->hidden, id);
}

void sinew_visibility_stop_tracks(const sinew_room_character *character, sinew_event *events,
                                  size_t count)
{
    for (size_t i = 0; character && character->owner->hidden && i < count; i++) {
        if (events[i].kind == SINEW_EVENT_TRACK &&
            !sinew_may_track(character->owner, events[i].track.character)) {
            events[i].track = (sinew_track_event){events[i].track.variable};
        }
    }
}

/* ---- The past ---- */

static reveal reveal_at(const sinew_member *member, size_t offset)
{
    reveal found;
    memcpy(&found, sinew_bytes_front(&member->reveals) + offset, sizeof found);
    return found;
}

void sinew_visibility_note_reveal(sinew_member *member, const sinew_room_character *character)
{
    enum { MOST_REVEALS = 4096 };
    const sinew_room *room = member->room;
    double oldest = room->time - 2 * sinew_world_history_seconds(room->world);
    while (sinew_bytes_size(&member->reveals) > 0 &&
           (reveal_at(member, 0).time < oldest ||
            sinew_bytes_size(&member->reveals) >= MOST_REVEALS * sizeof(reveal))) {
        member->sees_from = fmax(member->sees_from, reveal_at(member, 0).time);
        sinew_bytes_consume(&member->reveals, sizeof(reveal));
    }
    /* Before its first frame, all that the history has under its id is of an earlier life. */
    reveal newest = {character->id, character->step > 0
                                        ? sinew_character_output(room->world, character->id)->time
                                        : room->time};
    if (!sinew_bytes_append(&member->reveals, &newest, sizeof newest)) {
        member->sees_from = fmax(member->sees_from, newest.time);
    }
}

bool sinew_saw(const sinew_member *member, sinew_character_id id, const double *time)
{
    if (!member->hidden) {
        return true;
    }
    const sinew_room_character *character = sinew_room_find_character(member->room, id);
    if (!character || !sinew_sees(member, character)) {
        return false;
    }
    if (!time || character->owner->hiding_key == member->hiding_key) {
        return true;
    }
    double from = member->sees_from;
    for (size_t at = 0; at < sinew_bytes_size(&member->reveals); at += sizeof(reveal)) {
        from = reveal_at(member, at).id == id ? fmax(from, reveal_at(member, at).time) : from;
    }
    return *time >= from - TICK_TOLERANCE;
}

/* ---- Verdicts ---- */

static bool may_know(const sinew_member *member, const sinew_query *query,
                     const sinew_contact *contact)
{
    const double *time = query->has_time ? &query->time : NULL;
    for (size_t i = query->timed_count; i > 0; i--) {
        time = query->timed[i - 1] == contact->character ? &query->times[i - 1] : time;
    }
    return contact->character == 0 || sinew_saw(member, contact->character, time);
}

sinew_verdict sinew_visibility_filter(const sinew_member *member, const sinew_query *query,
                                      sinew_verdict verdict, sinew_codec *codec)
{
    sinew_contact *kept = sinew_codec_allocate(codec, verdict.contact_count, sizeof *kept);
    size_t count = 0;
    for (size_t i = 0; kept && i < verdict.contact_count; i++) {
        if (may_know(member, query, &verdict.contacts[i])) {
            kept[count++] = verdict.contacts[i];
        }
    }
    return (sinew_verdict){verdict.status, verdict.message, kept, count};
}

/* As many as a query may ignore. */
enum { MOST_IGNORED = 1024 };

static void ignore(sinew_query *query, sinew_character_id *ignored, sinew_character_id id)
{
    size_t place = 0;
    while (place < query->ignore_count && ignored[place] != id) {
        place++;
    }
    if (place == query->ignore_count && place < MOST_IGNORED) {
        ignored[query->ignore_count++] = id;
    }
}

/* Hidden characters may have pushed others out of the verdict. Those that have been despawned are
 * known only to the history, so each round finds out which to ignore in the next. */
sinew_verdict sinew_visibility_rejudge(const sinew_member *member, const sinew_query *query,
                                       sinew_verdict verdict, sinew_codec *codec)
{
    sinew_verdict seen = sinew_visibility_filter(member, query, verdict, codec);
    if (seen.contact_count == verdict.contact_count) {
        return verdict;
    }
    sinew_character_id ignored[MOST_IGNORED];
    sinew_contact contacts[SINEW_MAX_CONTACTS];
    sinew_query wider = *query;
    wider.max_contacts = SINEW_MAX_CONTACTS;
    wider.ignore = ignored;
    wider.ignore_count = 0;
    for (size_t i = 0; i < query->ignore_count; i++) {
        if (sinew_saw(member, query->ignore[i], NULL)) {
            ignore(&wider, ignored, query->ignore[i]);
        }
    }
    verdict.contacts = contacts;
    size_t ignored_before;
    do {
        ignored_before = wider.ignore_count;
        sinew_world_query(member->room->world, &wider, contacts, &verdict.contact_count, NULL);
        for (size_t i = 0; i < verdict.contact_count; i++) {
            if (!may_know(member, query, &contacts[i])) {
                ignore(&wider, ignored, contacts[i].character);
            }
        }
    } while (verdict.contact_count == SINEW_MAX_CONTACTS && wider.ignore_count > ignored_before);

    wider.max_contacts = query->max_contacts;
    sinew_world_query(member->room->world, &wider, contacts, &verdict.contact_count, NULL);
    return sinew_visibility_filter(member, query, verdict, codec);
}
