/* What a member may know of a character. One that is hidden from it does not exist for it. */
#ifndef SINEW_SERVER_VISIBILITY_H
#define SINEW_SERVER_VISIBILITY_H

#include "room/room.h"

/* Gives a new member, which has its id, the set that is in force for it. */
void sinew_visibility_begin(sinew_member *member);

/* Whether a set hides an id from the members of a key, if it has that owner. Nothing hides their
 * own characters. */
static inline bool sinew_hides(const sinew_hidden_set *set, uint64_t key, sinew_character_id id,
                               const sinew_member *owner)
{
    return set && owner->hiding_key != key && (set->is_stale || sinew_hidden_set_has(set, id));
}

static inline bool sinew_sees(const sinew_member *member, const sinew_room_character *character)
{
    return !sinew_hides(member->hidden, member->hiding_key, character->id, character->owner);
}

/* Under a set, it fails in the same words for a character that is hidden as for one that is not
 * there. Without a set it passes both. */
sinew_status sinew_visibility_check(const sinew_member *member, sinew_character_id id,
                                    const char *field, sinew_error *error);

/* Whether its characters may track that id, which would tell it where that is. */
bool sinew_may_track(const sinew_member *member, sinew_character_id id);

/* Turns each event that would begin a track that may not be into one that stops. character may be
 * NULL. */
void sinew_visibility_stop_tracks(const sinew_room_character *character, sinew_event *events,
                                  size_t count);

/* A character has come into view, but where it was until now stays hidden. */
void sinew_visibility_note_reveal(sinew_member *member, const sinew_room_character *character);

/* Whether it may know where a character was at a time, or with NULL where it is. */
bool sinew_saw(const sinew_member *member, sinew_character_id id, const double *time);

/* The verdict without the contacts that the member may not know of. */
sinew_verdict sinew_visibility_filter(const sinew_member *member, const sinew_query *query,
                                      sinew_verdict verdict, sinew_codec *codec);

/* The verdict that the member's own query would have had in a world without those. */
sinew_verdict sinew_visibility_rejudge(const sinew_member *member, const sinew_query *query,
                                       sinew_verdict verdict, sinew_codec *codec);

#endif
