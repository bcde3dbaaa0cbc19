#include "session/room_lifecycle.h"

#include "publish/broadcast.h"
#include "publish/definition_news.h"
#include "publish/pose_stream.h"
#include "publish/tick_writes.h"
#include "requests/apply.h"
#include "requests/hiding.h"
#include "requests/step_job.h"
#include "room/room_memory.h"
#include "rules/frame_timing.h"
#include "rules/member_quota.h"
#include "rules/member_token.h"
#include "rules/visibility.h"

#include <math.h>
#include <stdio.h>

/* ---- Rooms ---- */

sinew_status sinew_room_create(sinew_room_context *context, const Sinew__V1__Hello *hello,
                               sinew_lease_status *lease, double now, sinew_room **room,
                               sinew_error *error)
{
    *room = NULL;
    sinew_room *made = sinew_allocate(&context->world.allocator, 1, sizeof *made);
    if (!made) {
        return sinew_fail(error, SINEW_NO_MEMORY, NULL, "out of memory for a room");
    }
    sinew_allocator limited = sinew_room_allocator(made);
    *made = (sinew_room){
        .context = context,
        .lease = lease,
        .is_live = hello->clock == SINEW__V1__CLOCK__CLOCK_LIVE,
        .began = now,
        .due = HUGE_VAL,
        .last_player_character = SINEW_FIRST_PLAYER_ID - 1,
        .definitions = {limited, .forget = sinew_definition_forget, .room = made},
        .characters = sinew_room_characters_open(limited),
        .is_provisional = hello->role == SINEW__V1__ROLE__ROLE_PLAYER,
        .hidden = {context->world.allocator, .renewals = {context->world.allocator}},
        .removed_tokens = {context->world.allocator},
    };
    snprintf(made->name, sizeof made->name, "%s", sinew_or_empty(hello->room));

    sinew_world_def def = context->world;
    def.tick_rate = hello->tick_rate;
    def.allocator = limited;
    def.frame_ticks = (uint32_t)context->limits.frame_ticks;
    /* A frame from the future must not shorten how far back the present can be rewound. */
    def.history_seconds =
        fmin(context->limits.history_seconds + (made->is_live ? SINEW_MOST_LEAD_SECONDS : 0),
             SINEW_MAX_HISTORY_SECONDS);
    sinew_status status =
        sinew_quota_end(made, sinew_world_create(&def, &made->world, error), error);
    if (status == SINEW_OK) {
        status = context->callbacks.open_room(context->callbacks.context, made, error);
    }
    if (status != SINEW_OK) {
        sinew_world_destroy(made->world);
        sinew_release(&context->world.allocator, made, 1, sizeof *made);
        return status;
    }
    sinew_counter_add(&context->counters.rooms, 1);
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
    sinew_token_count(member->room->context, SINEW_TOKEN_MEMBERS, member->grant.token.id, -1);
    sinew_room_ask_for_save(member->room);
    sinew_unsubscribe(member);
    if (member->outbox) {
        member->outbox->member = NULL;
    }
    sinew_id_map_free(&member->reply_streams);
    sinew_id_map_free(&member->frame_streams);
    sinew_id_map_free(&member->definitions_told);
    sinew_bytes_free(&member->reveals);
    sinew_packets_free(&member->kept);
    sinew_packets_free(&member->receipts);
    sinew_room *room = member->room;
    if (member->grant.token.id == 0) {
        sinew_hidden_set_destroy(&room->hidden,
                                 sinew_hidden_sets_remove(&room->hidden, member->id));
    }
    member->account->view_time = member->view_time;
    sinew_account_close(&room->accounts, &room->context->world.allocator, member->account,
                        room->now);
    sinew_release(&room->context->world.allocator, member, 1, sizeof *member);
}

void sinew_room_destroy(sinew_room *room)
{
    sinew_room_context *context = room->context;
    sinew_step_job_abandon(room);
    sinew_counter_subtract(&context->counters.rooms, 1);
    sinew_counter_subtract(&context->counters.characters, room->characters.count);
    for (sinew_member *at = room->members; at; at = at->next) {
        sinew_unsubscribe(at);
    }
    sinew_id_map_free(&room->characters);
    while (room->members) {
        if (room->members->outbox) {
            sinew_outbox_end(room->members->outbox, SINEW_CLOSED, "room", "has ended");
        }
        free_member(room->members);
    }
    sinew_record_stop(&room->recording);
    sinew_definitions_close(&room->definitions);
    sinew_world_destroy(room->world);
    sinew_room_meshes_free(room);
    sinew_accounts_free(&room->accounts, &context->world.allocator);
    sinew_bytes_free(&room->removed_tokens);
    sinew_hidden_sets_free(&room->hidden);
    context->callbacks.close_room(context->callbacks.context, room);
    sinew_release(&context->world.allocator, room, 1, sizeof *room);
}

/* ---- Members ---- */

/* Also from another player, who may well be the same person before a page was reloaded. */
static void claim_characters(sinew_member *player)
{
    for (size_t i = 0; i < player->grant.given_count; i++) {
        sinew_room_character *character =
            sinew_room_find_character(player->room, player->grant.given[i]);
        if (character && (character->is_bound ||
                          (sinew_is_authority(character->owner) && !character->is_assigned))) {
            sinew_change_owner(player, character, player);
        }
    }
}

sinew_member *sinew_room_enter(sinew_room *room, Sinew__V1__Role role, const sinew_grant *grant)
{
    sinew_allocator allocator = room->context->world.allocator;
    sinew_member *member = sinew_allocate(&allocator, 1, sizeof *member);
    sinew_account *account =
        member ? sinew_account_open(&room->accounts, &allocator,
                                    role == SINEW__V1__ROLE__ROLE_AUTHORITY ? 0 : grant->token.id)
               : NULL;
    if (!account) {
        sinew_release(&allocator, member, 1, sizeof *member);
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
                             .account = account,
                             .view_time = account->view_time,
                             .reveals = {allocator},
                             .kept = {{allocator}},
                             .receipts = {{allocator}}};
    member->grant.given_count = role == SINEW__V1__ROLE__ROLE_PLAYER ? grant->given_count : 0;
    member->reply_streams = sinew_pose_streams_open(room);
    member->frame_streams = sinew_frame_streams_open(room);
    member->definitions_told = (sinew_id_map){.allocator = allocator};
    sinew_visibility_begin(member);
    claim_characters(member); /* Before it is listed, since it cannot be sent news yet. */
    room->members = member;
    sinew_token_count(room->context, SINEW_TOKEN_MEMBERS, grant->token.id, 1);

    sinew_member_note_change(member);
    return member;
}

static const sinew_definition *first_named_by(const sinew_room *room, const sinew_member *member)
{
    const sinew_definition *definition = room->definitions.first;
    while (definition && !(definition->is_named && definition->owner == member->id)) {
        definition = definition->next;
    }
    return definition;
}

void sinew_room_leave(sinew_member *member)
{
    sinew_room *room = member->room;
    sinew_unsubscribe(member);
    /* The world never refuses to despawn or to drop what it has. */
    for (size_t i = room->characters.count; i > 0; i--) {
        const sinew_room_character *character = sinew_room_character_at(room, i - 1);
        if (character->owner == member) {
            sinew_apply_despawn(member, character->id, NULL);
        }
    }
    for (const sinew_definition *own = first_named_by(room, member); own;
         own = first_named_by(room, member)) {
        sinew_apply_drop(
            member, &(sinew_command){sinew_definition_rule_of(own->kind)->drop, .drop = own->name},
            NULL);
    }
    free_member(member);
}

/* ---- Time ---- */

void sinew_room_expire_members(sinew_room *room, double now)
{
    for (sinew_member *member = room->members, *next; member; member = next) {
        next = member->next;
        if (!member->outbox && member->away_until <= now) {
            sinew_room_leave(member);
        } else if (!member->outbox) {
            room->due = fmin(room->due, member->away_until);
        }
    }
}

void sinew_room_run_timers(sinew_room *room, double now)
{
    room->due = HUGE_VAL;
    sinew_room_expire_members(room, now);
    sinew_arena *scratch = &room->context->scratch;
    sinew_step_job stand_ins = {.batch = sinew_timing_stand_ins(room, scratch)};
    if (stand_ins.batch.frame_count > 0) {
        sinew_step_job_begin(room, &stand_ins, NULL);
    }
    sinew_arena_clear(scratch);
    if (!room->step_job) {
        sinew_write_if_overdue(room);
    }
}
