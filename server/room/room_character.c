#include "room/room_character.h"

#include "room/room.h"

#include <math.h>

enum { POSE_BYTES = 128, SHARED_BYTES = 128 };

static void link_to_maker(sinew_room_character *character)
{
    sinew_account *maker = character->owner->account;
    character->owner->made_count++;
    character->next_made = maker->made;
    character->made_link = &maker->made;
    if (maker->made) {
        maker->made->made_link = &character->next_made;
    }
    maker->made = character;
    maker->made_count++;
    maker->made_pose_bytes += character->pose_bytes;
}

static void unlink_from_maker(sinew_room_character *character)
{
    if (character->made_link) {
        *character->made_link = character->next_made;
        if (character->next_made) {
            character->next_made->made_link = character->made_link;
        }
        character->made_link = NULL;
        character->owner->made_count--;
        character->owner->account->made_count--;
        character->owner->account->made_pose_bytes -= character->pose_bytes;
    }
}

static void destroy(void *item)
{
    sinew_room_character *character = item;
    unlink_from_maker(character);
    sinew_packet_release(character->newcomer);
    sinew_bytes_free(&character->states);
    sinew_bytes_free(&character->waiting_edits);
    sinew_arena_free(&character->arena);
}

sinew_id_map sinew_room_characters_open(sinew_allocator allocator)
{
    return (sinew_id_map){destroy, allocator};
}

sinew_room_character *sinew_room_character_add(sinew_id_map *characters,
                                               const Sinew__V1__Spawn *spawn,
                                               sinew_definition *profile, sinew_member *owner,
                                               uint32_t maker)
{
    sinew_arena arena = {.allocator = characters->allocator};
    sinew_codec codec = {&arena};
    sinew_room_character *character = sinew_codec_allocate(&codec, 1, sizeof *character);
    uint8_t *metadata = sinew_codec_copy(&codec, spawn->metadata.data, spawn->metadata.len, 1);
    char **shared = sinew_codec_allocate(&codec, spawn->n_shared, sizeof *shared);
    for (size_t i = 0; shared && i < spawn->n_shared; i++) {
        shared[i] = sinew_codec_text(&codec, spawn->shared[i]);
    }
    if (codec.status != SINEW_OK) {
        sinew_arena_free(&arena);
        return NULL;
    }
    *character = (sinew_room_character){
        .id = spawn->character,
        .owner = owner,
        .maker = maker,
        .profile = profile,
        .pose_bytes = POSE_BYTES + profile->rig->bone_count * sizeof(sinew_transform) +
                      spawn->n_shared * SHARED_BYTES,
        .states = {owner->room->context->world.allocator},
        .waiting_edits = {owner->room->context->world.allocator},
        .is_bound = owner->id != maker && !sinew_is_authority(owner),
        .timing = {.owner_time = -HUGE_VAL, .real_time = -HUGE_VAL},
        .root_scale = {1, 1, 1},
        .arena = arena,
        .metadata = {spawn->metadata.len, metadata},
        .shared = shared,
        .shared_count = spawn->n_shared,
    };
    if (owner->id == maker) {
        link_to_maker(character);
    }
    return sinew_id_map_put(characters, character->id, character, NULL) == SINEW_OK ? character
                                                                                    : NULL;
}

void sinew_room_character_give(sinew_room_character *character, sinew_member *owner)
{
    unlink_from_maker(character);
    character->owner = owner;
    character->is_bound = owner->id != character->maker && !sinew_is_authority(owner);
    character->timing.owner_time = -HUGE_VAL;
    if (owner->id == character->maker) {
        link_to_maker(character);
    }
    sinew_room_character_drop_newcomer(character);
}

void sinew_room_character_drop_newcomer(sinew_room_character *character)
{
    sinew_packet_release(character->newcomer);
    character->newcomer = NULL;
}

sinew_point sinew_room_character_locate(const sinew_world *world, sinew_character_id id)
{
    const sinew_rig *rig = sinew_character_rig(world, id);
    sinew_bone hips = sinew_rig_role_bone(rig, sinew_humanoid_find("Hips"));
    sinew_placement place = sinew_character_output(world, id)->root;
    sinew_character_bone(world, id, hips != SINEW_NO_BONE ? hips : sinew_rig_order(rig)[0], &place,
                         NULL);
    return place.translation;
}
