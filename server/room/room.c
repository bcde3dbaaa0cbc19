#include "room/room.h"

#include "rules/member_quota.h"
#include "publish/broadcast.h"
#include "requests/apply.h"
#include "rules/frame_timing.h"
#include "requests/step_job.h"
#include "publish/pose_stream.h"

#include <math.h>
#include <stdio.h>

/* ---- Memory ---- */

static sinew_shortage shortage_of(const sinew_room *room, size_t size)
{
    const sinew_house *house = room->house;
    const sinew_spending *spent = &room->spending;
    return size > house->limits.room_bytes - room->bytes        ? SINEW_ROOM_IS_FULL
           : size > spent->most_bytes - spent->bytes            ? SINEW_PLAYER_IS_FULL
           : !house->host.has_memory(house->host.context, size) ? SINEW_SERVER_IS_FULL
                                                                : SINEW_NO_SHORTAGE;
}

static void *allocate_within_limit(void *context, size_t size)
{
    sinew_room *room = context;
    sinew_shortage shortage = shortage_of(room, size);
    if (shortage != SINEW_NO_SHORTAGE) {
        room->spending.shortage = shortage;
        return NULL;
    }
    void *block = sinew_allocate(&room->house->world.allocator, 1, size);
    room->bytes += block ? size : 0;
    room->spending.bytes += block ? size : 0;
    return block;
}

static void release(void *context, void *block, size_t size)
{
    sinew_room *room = context;
    room->bytes -= size;
    sinew_release(&room->house->world.allocator, block, 1, size);
}

/* ---- Life ---- */

static void forget_definition(void *room, uint32_t id)
{
    sinew_audience_forget(room, id);
}

sinew_status sinew_room_create(sinew_house *house, const Sinew__V1__Hello *hello,
                               sinew_tenure *tenure, double now, sinew_room **room,
                               sinew_error *error)
{
    *room = NULL;
    sinew_room *made = sinew_allocate(&house->world.allocator, 1, sizeof *made);
    if (!made) {
        return sinew_fail(error, SINEW_NO_MEMORY, NULL, "out of memory for a room");
    }
    sinew_allocator limited = {allocate_within_limit, release, made};
    *made = (sinew_room){
        .house = house,
        .tenure = tenure,
        .is_live = hello->clock == SINEW__V1__CLOCK__CLOCK_LIVE,
        .began = now,
        .due = HUGE_VAL,
        .library = {limited, .forget = forget_definition, .context = made},
        .cast = {limited},
        .spending = {.most_bytes = SIZE_MAX},
    };
    snprintf(made->name, sizeof made->name, "%s", sinew_or_empty(hello->room));

    sinew_world_def def = house->world;
    def.tick_rate = hello->tick_rate;
    def.allocator = limited;
    def.frame_ticks = (uint32_t)house->limits.frame_ticks;
    def.history_seconds = house->limits.history_seconds;
    sinew_status status =
        sinew_allowance_end(made, sinew_world_create(&def, &made->world, error), error);
    if (status == SINEW_OK) {
        status = house->host.open_room(house->host.context, made, error);
    }
    if (status != SINEW_OK) {
        sinew_world_destroy(made->world);
        sinew_release(&house->world.allocator, made, 1, sizeof *made);
        return status;
    }
    sinew_meter_add(&house->meters.rooms, 1);
    *room = made;
    return SINEW_OK;
}

static void free_member(sinew_member *member)
{
    sinew_member **link = &member->room->members;
    while (*link != member) {
        link = &(*link)->next;
    }
    *link = member->next;
    sinew_room_note_change(member->room);
    sinew_audience_leave(member);
    if (member->mailbox) {
        member->mailbox->member = NULL;
    }
    sinew_id_map_free(&member->reply_tracks);
    sinew_id_map_free(&member->frame_tracks);
    sinew_id_map_free(&member->rigs_told);
    sinew_packets_free(&member->kept);
    sinew_packets_free(&member->receipts);
    sinew_release(&member->room->house->world.allocator, member, 1, sizeof *member);
}

void sinew_room_destroy(sinew_room *room)
{
    sinew_house *house = room->house;
    sinew_stride_abandon(room);
    sinew_meter_take(&house->meters.rooms, 1);
    sinew_meter_take(&house->meters.characters, room->cast.count);
    while (room->members) {
        if (room->members->mailbox) {
            sinew_mailbox_end(room->members->mailbox, SINEW_CLOSED, "room", "has ended");
        }
        free_member(room->members);
    }
    sinew_journal_close(&room->journal);
    sinew_cast_close(&room->cast);
    sinew_library_close(&room->library);
    sinew_world_destroy(room->world);
    house->host.close_room(house->host.context, room);
    sinew_release(&house->world.allocator, room, 1, sizeof *room);
}

/* ---- Members ---- */

sinew_member *sinew_room_member(const sinew_room *room, uint32_t id)
{
    sinew_member *member = room->members;
    while (member && member->id != id) {
        member = member->next;
    }
    return member;
}

sinew_member *sinew_room_claimant(const sinew_room *room, sinew_character_id character)
{
    for (sinew_member *member = room->members; member; member = member->next) {
        for (size_t i = 0; i < member->grant.given_count; i++) {
            if (member->grant.given[i] == character) {
                return member;
            }
        }
    }
    return NULL;
}

/* Also from another player, who may well be the same person before a page was reloaded. */
static void claim_characters(sinew_member *player)
{
    for (size_t i = 0; i < player->grant.given_count; i++) {
        sinew_actor *actor = sinew_cast_find(&player->room->cast, player->grant.given[i]);
        if (actor && (actor->is_bound || sinew_is_authority(actor->owner))) {
            sinew_actor_give(actor, player);
        }
    }
}

sinew_member *sinew_room_enter(sinew_room *room, Sinew__V1__Role role, const sinew_grant *grant)
{
    sinew_allocator allocator = room->house->world.allocator;
    sinew_member *member = sinew_allocate(&allocator, 1, sizeof *member);
    if (!member) {
        return NULL;
    }
    do {
        room->last_member++;
    } while (room->last_member == 0 || sinew_room_member(room, room->last_member));
    *member = (sinew_member){room,
                             room->members,
                             room->last_member,
                             role,
                             .grant = *grant,
                             .kept = {{allocator}},
                             .receipts = {{allocator}}};
    member->grant.given_count = role == SINEW__V1__ROLE__ROLE_PLAYER ? grant->given_count : 0;
    member->reply_tracks = sinew_tracks_out(room);
    member->frame_tracks = sinew_tracks_in(room);
    member->rigs_told = (sinew_id_map){.allocator = allocator};
    room->members = member;
    claim_characters(member);
    sinew_room_note_change(room);
    return member;
}

static const sinew_definition *first_named_by(const sinew_room *room, const sinew_member *member)
{
    const sinew_definition *definition = room->library.first;
    while (definition && !(definition->is_named && definition->owner == member->id)) {
        definition = definition->next;
    }
    return definition;
}

void sinew_room_leave(sinew_member *member)
{
    sinew_room *room = member->room;
    sinew_audience_leave(member);
    /* The world never refuses to despawn or to drop what it has. */
    for (size_t i = room->cast.count; i > 0; i--) {
        const sinew_actor *actor = room->cast.actors[i - 1];
        if (actor->owner == member) {
            sinew_commit_despawn(member, actor->id, NULL);
        }
    }
    for (const sinew_definition *own = first_named_by(room, member); own;
         own = first_named_by(room, member)) {
        sinew_commit_drop(member, &(sinew_command){sinew_drop_for(own->kind), .drop = own->name},
                          NULL);
    }
    free_member(member);
}

void sinew_room_ring(const sinew_room *room)
{
    for (const sinew_member *member = room->members; member; member = member->next) {
        if (member->mailbox) {
            member->mailbox->bell.ring(member->mailbox->bell.context);
        }
    }
}

bool sinew_room_is_deserted(const sinew_room *room)
{
    const sinew_member *member = room->members;
    while (member && member->role == SINEW__V1__ROLE__ROLE_VIEWER) {
        member = member->next;
    }
    return !member;
}

/* ---- Time ---- */

void sinew_room_set_clock(sinew_room *room, double now)
{
    room->now = now;
    if (room->is_live) {
        room->time = now - room->began;
    }
}

void sinew_room_see_off(sinew_room *room, double now)
{
    for (sinew_member *member = room->members, *next; member; member = next) {
        next = member->next;
        if (!member->mailbox && member->away_until <= now) {
            sinew_room_leave(member);
        } else if (!member->mailbox) {
            room->due = fmin(room->due, member->away_until);
        }
    }
}

void sinew_room_attend(sinew_room *room, double now)
{
    room->due = HUGE_VAL;
    sinew_room_see_off(room, now);
    sinew_arena *scratch = &room->house->scratch;
    sinew_stride stand_ins = {.batch = sinew_pace_stand_ins(room, scratch)};
    if (stand_ins.batch.frame_count > 0) {
        sinew_stride_begin(room, &stand_ins, NULL);
    }
    sinew_arena_clear(scratch);
}
