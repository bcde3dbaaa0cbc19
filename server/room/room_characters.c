#include "room/room_characters.h"

#include <math.h>
#include <string.h>

void sinew_room_characters_close(sinew_room_characters *characters)
{
    for (size_t i = 0; i < characters->count; i++) {
        sinew_arena_free(&characters->items[i]->arena);
    }
    sinew_release(&characters->allocator, characters->items, characters->capacity,
                  sizeof *characters->items);
}

/* Where that id is, or would go. */
static size_t place_of(const sinew_room_characters *characters, sinew_character_id id)
{
    size_t low = 0, high = characters->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (characters->items[middle]->id < id) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

sinew_room_character *sinew_room_characters_find(const sinew_room_characters *characters,
                                                 sinew_character_id id)
{
    size_t place = place_of(characters, id);
    return place < characters->count && characters->items[place]->id == id
               ? characters->items[place]
               : NULL;
}

sinew_room_character *sinew_room_characters_prepare(sinew_room_characters *characters,
                                                    const Sinew__V1__Spawn *spawn)
{
    sinew_arena arena = {.allocator = characters->allocator};
    sinew_codec codec = {&arena};
    sinew_room_character *character = sinew_codec_allocate(&codec, 1, sizeof *character);
    uint8_t *metadata = sinew_codec_copy(&codec, spawn->metadata.data, spawn->metadata.len, 1);
    char **shared = sinew_codec_allocate(&codec, spawn->n_shared, sizeof *shared);
    for (size_t i = 0; shared && i < spawn->n_shared; i++) {
        shared[i] = sinew_codec_text(&codec, spawn->shared[i]);
    }
    if (codec.status != SINEW_OK ||
        !sinew_reserve(&characters->allocator, &characters->items, &characters->capacity,
                       characters->count + 1, sizeof *characters->items)) {
        sinew_arena_free(&arena);
        return NULL;
    }
    *character = (sinew_room_character){
        .id = spawn->character,
        .timing = {.owner_time = -HUGE_VAL, .real_time = -HUGE_VAL},
        .root_scale = {1, 1, 1},
        .arena = arena,
        .metadata = {spawn->metadata.len, metadata},
        .shared = shared,
        .shared_count = spawn->n_shared,
    };
    return character;
}

void sinew_room_characters_add(sinew_room_characters *characters, sinew_room_character *character)
{
    size_t place = place_of(characters, character->id);
    memmove(&characters->items[place + 1], &characters->items[place],
            (characters->count++ - place) * sizeof *characters->items);
    characters->items[place] = character;

    sinew_member *owner = character->owner;
    if (owner->id == character->maker) {
        character->next_made = owner->made;
        character->made_link = &owner->made;
        if (owner->made) {
            owner->made->made_link = &character->next_made;
        }
        owner->made = character;
        owner->made_count++;
    }
}

static void part_from_maker(sinew_room_character *character)
{
    if (character->made_link) {
        *character->made_link = character->next_made;
        if (character->next_made) {
            character->next_made->made_link = character->made_link;
        }
        character->made_link = NULL;
        character->owner->made_count--;
    }
}

void sinew_room_character_give(sinew_room_character *character, sinew_member *player)
{
    part_from_maker(character);
    character->owner = player;
    character->is_bound = true;
    character->timing.owner_time = -HUGE_VAL;
}

void sinew_room_characters_remove(sinew_room_characters *characters,
                                  sinew_room_character *character)
{
    size_t place = place_of(characters, character->id);
    if (place < characters->count && characters->items[place] == character) {
        memmove(&characters->items[place], &characters->items[place + 1],
                (--characters->count - place) * sizeof *characters->items);
    }
    part_from_maker(character);
    sinew_arena_free(&character->arena);
}
