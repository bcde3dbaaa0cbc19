#include "room/room_characters.h"

#include <math.h>
#include <string.h>

void sinew_cast_close(sinew_cast *cast)
{
    for (size_t i = 0; i < cast->count; i++) {
        sinew_arena_free(&cast->actors[i]->arena);
    }
    sinew_release(&cast->allocator, cast->actors, cast->capacity, sizeof *cast->actors);
}

/* Where that id is, or would go. */
static size_t place_of(const sinew_cast *cast, sinew_character_id id)
{
    size_t low = 0, high = cast->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (cast->actors[middle]->id < id) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

sinew_actor *sinew_cast_find(const sinew_cast *cast, sinew_character_id id)
{
    size_t place = place_of(cast, id);
    return place < cast->count && cast->actors[place]->id == id ? cast->actors[place] : NULL;
}

sinew_actor *sinew_cast_prepare(sinew_cast *cast, const Sinew__V1__Spawn *spawn)
{
    sinew_arena arena = {.allocator = cast->allocator};
    sinew_codec codec = {&arena};
    sinew_actor *actor = sinew_codec_allocate(&codec, 1, sizeof *actor);
    uint8_t *metadata = sinew_codec_copy(&codec, spawn->metadata.data, spawn->metadata.len, 1);
    char **shared = sinew_codec_allocate(&codec, spawn->n_shared, sizeof *shared);
    for (size_t i = 0; shared && i < spawn->n_shared; i++) {
        shared[i] = sinew_codec_text(&codec, spawn->shared[i]);
    }
    if (codec.status != SINEW_OK || !sinew_reserve(&cast->allocator, &cast->actors, &cast->capacity,
                                                   cast->count + 1, sizeof *cast->actors)) {
        sinew_arena_free(&arena);
        return NULL;
    }
    *actor = (sinew_actor){
        .id = spawn->character,
        .pace = {.owner_time = -HUGE_VAL, .real_time = -HUGE_VAL},
        .root_scale = {1, 1, 1},
        .arena = arena,
        .metadata = {spawn->metadata.len, metadata},
        .shared = shared,
        .shared_count = spawn->n_shared,
    };
    return actor;
}

void sinew_cast_add(sinew_cast *cast, sinew_actor *actor)
{
    size_t place = place_of(cast, actor->id);
    memmove(&cast->actors[place + 1], &cast->actors[place],
            (cast->count++ - place) * sizeof *cast->actors);
    cast->actors[place] = actor;

    sinew_member *owner = actor->owner;
    if (owner->id == actor->maker) {
        actor->next_made = owner->made;
        actor->made_link = &owner->made;
        if (owner->made) {
            owner->made->made_link = &actor->next_made;
        }
        owner->made = actor;
        owner->made_count++;
    }
}

static void part_from_maker(sinew_actor *actor)
{
    if (actor->made_link) {
        *actor->made_link = actor->next_made;
        if (actor->next_made) {
            actor->next_made->made_link = actor->made_link;
        }
        actor->made_link = NULL;
        actor->owner->made_count--;
    }
}

void sinew_actor_give(sinew_actor *actor, sinew_member *player)
{
    part_from_maker(actor);
    actor->owner = player;
    actor->is_bound = true;
    actor->pace.owner_time = -HUGE_VAL;
}

void sinew_cast_remove(sinew_cast *cast, sinew_actor *actor)
{
    size_t place = place_of(cast, actor->id);
    if (place < cast->count && cast->actors[place] == actor) {
        memmove(&cast->actors[place], &cast->actors[place + 1],
                (--cast->count - place) * sizeof *cast->actors);
    }
    part_from_maker(actor);
    sinew_arena_free(&actor->arena);
}
