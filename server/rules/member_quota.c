#include "rules/member_quota.h"

#include <inttypes.h>
#include <string.h>

/* However small, a definition lengthens lists that everyone's requests walk. */
enum { LEAST_DEFINITION_BYTES = 64 << 10 };

/* A member may use its share of so long all at once, and owe its share of so long. */
static const double BURST_SECONDS = 0.2, LONGEST_DEBT_SECONDS = 10;

static const sinew_limits *limits_of(const sinew_member *member)
{
    return &member->room->context->limits;
}

/* ---- Rates ---- */

/* A driven room may run faster than the wall clock, and its members' rates with it. */
static double rate_clock(const sinew_room *room)
{
    return room->now + (room->is_live ? 0 : room->time);
}

sinew_status sinew_quota_check_spawn(sinew_member *member, const sinew_member *owner,
                                     sinew_error *error)
{
    const sinew_limits *limits = limits_of(member);
    const sinew_grant *grant = &member->grant;
    if (member->room->characters.count >= limits->room_characters) {
        return sinew_fail(error, SINEW_LIMIT, NULL,
                          "the room is at its limit of %zu characters (room_characters)",
                          limits->room_characters);
    }
    if (owner == member && grant->counts_characters &&
        member->made_count >= grant->most_characters) {
        return sinew_fail(error, SINEW_LIMIT, NULL,
                          "the token allows %" PRIu32 " characters of the client's own making",
                          grant->most_characters);
    }
    /* Each that it despawns leaves a history behind, so the rate matters too. */
    size_t most = limits->player_characters;
    if (!sinew_is_authority(member) &&
        (member->made_count >= most ||
         !sinew_bucket_fill(&member->spawns, rate_clock(member->room), (double)most, 1))) {
        return sinew_fail(error, SINEW_LIMIT, NULL,
                          "a player may have %zu characters, and make as many in a second "
                          "(player_characters)",
                          most);
    }
    return SINEW_OK;
}

sinew_status sinew_quota_check_queries(sinew_member *member, size_t count, sinew_error *error)
{
    size_t most = limits_of(member)->queries_per_second;
    if (count > 0 && !sinew_bucket_fill(&member->queries, rate_clock(member->room), (double)most,
                                        (double)count)) {
        return sinew_fail(error, SINEW_LIMIT, NULL,
                          "queries and shots are over the limit of %zu a second "
                          "(queries_per_second)",
                          most);
    }
    sinew_counter_add(&member->room->context->counters.queries, count);
    return SINEW_OK;
}

/* ---- Sizes ---- */

static bool has_lesser_batch(const sinew_member *member)
{
    const sinew_limits *limits = limits_of(member);
    return !sinew_is_authority(member) && limits->player_batch_bytes < limits->batch_bytes;
}

size_t sinew_quota_batch_bytes(const sinew_member *member)
{
    const sinew_limits *limits = limits_of(member);
    return has_lesser_batch(member) ? limits->player_batch_bytes : limits->batch_bytes;
}

sinew_status sinew_fail_batch(const sinew_member *member, const char *what, sinew_error *error)
{
    return sinew_fail(error, SINEW_LIMIT, NULL, "%s over the limit of %zu bytes (%sbatch_bytes)",
                      what, sinew_quota_batch_bytes(member),
                      has_lesser_batch(member) ? "player_" : "");
}

sinew_status sinew_quota_check_message(const sinew_room *room, size_t size, const char *what,
                                       sinew_error *error)
{
    enum { ENVELOPE_BYTES = 64 };
    size_t limit = room->context->limits.message_bytes;
    return size + ENVELOPE_BYTES <= limit
               ? SINEW_OK
               : sinew_fail(error, SINEW_LIMIT, NULL,
                            "%s take %zu bytes, which is over the limit of %zu (message_bytes)",
                            what, size + ENVELOPE_BYTES, limit);
}

/* ---- A character's queue ---- */

sinew_status sinew_quota_check_changes(size_t waiting, size_t variable_count, size_t event_count,
                                       sinew_error *error)
{
    /* An event may make several changes, as entering a state does. */
    enum { PLAYERS_SHARE = SINEW_MAX_PENDING / 4 * 3, CHANGES_IN_AN_EVENT = 8 };
    return waiting + variable_count + CHANGES_IN_AN_EVENT * event_count > PLAYERS_SHARE
               ? sinew_fail(
                     error, SINEW_LIMIT, "events",
                     "too many events and variables would wait for the character's next tick")
               : SINEW_OK;
}

/* ---- A command's cost and memory ---- */

static double cost_of_own(const sinew_member *player)
{
    double cost = 0;
    for (const sinew_room_character *character = player->made; character;
         character = character->next_made) {
        cost += sinew_character_cost(player->room->world, character->id);
    }
    return cost;
}

size_t sinew_quota_bytes_left(const sinew_member *member)
{
    if (sinew_is_authority(member)) {
        return SIZE_MAX;
    }
    size_t held = 0, most = limits_of(member)->player_bytes;
    for (const sinew_room_character *character = member->made; character;
         character = character->next_made) {
        held += character->bytes;
    }
    for (const sinew_definition *at = member->room->definitions.first; at; at = at->next) {
        size_t bytes = at->bytes > LEAST_DEFINITION_BYTES ? at->bytes : LEAST_DEFINITION_BYTES;
        held += at->owner == member->id ? bytes : 0;
    }
    return held < most ? most - held : 0;
}

void sinew_quota_begin(sinew_room *room, const sinew_member *member, size_t bytes)
{
    const sinew_limits *limits = &room->context->limits;
    double rate = sinew_world_tick_rate(room->world), cost = limits->room_cost / rate;
    double player_cost = HUGE_VAL;
    if (member && !sinew_is_authority(member)) {
        player_cost =
            sinew_world_cost(room->world) - cost_of_own(member) + limits->player_cost / rate;
    }
    room->usage =
        (sinew_command_usage){.most_bytes = bytes, .is_held_as_player = player_cost < cost};
    sinew_world_limits held = {
        .size = sizeof held,
        .rig_bones = (uint32_t)limits->rig_bones,
        .stack_modifiers = (uint32_t)limits->stack_modifiers,
        .stack_colliders = (uint32_t)limits->stack_colliders,
        .stack_hitboxes = (uint32_t)limits->stack_hitboxes,
        .tick_cost = limits->tick_cost,
        .world_cost = fmin(cost, player_cost),
        .command_cost = limits->command_cost,
    };
    sinew_world_set_limits(room->world, &held, NULL);
}

static sinew_status explain_cost(const sinew_room *room, sinew_error *error)
{
    const sinew_limits *limits = &room->context->limits;
    bool is_player = room->usage.is_held_as_player;
    const char *who = is_player ? "player" : "room";
    return sinew_fail(error, SINEW_LIMIT, error->field,
                      "the %s's characters would be over the limit of %.15g estimated microseconds "
                      "a second (%s_cost)",
                      who, is_player ? limits->player_cost : limits->room_cost, who);
}

static sinew_status explain_memory(const sinew_room *room, sinew_error *error)
{
    const sinew_limits *limits = &room->context->limits;
    sinew_shortage shortage = room->usage.shortage;
    const char *who = shortage == SINEW_PLAYER_IS_FULL ? "player"
                      : shortage == SINEW_ROOM_IS_FULL ? "room"
                                                       : "server";
    size_t bytes = shortage == SINEW_PLAYER_IS_FULL ? limits->player_bytes
                   : shortage == SINEW_ROOM_IS_FULL ? limits->room_bytes
                                                    : limits->server_bytes;
    return sinew_fail(error, SINEW_LIMIT, NULL,
                      "the %s would be over its limit of %zu bytes of memory (%s_bytes)", who,
                      bytes, who);
}

static bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

sinew_status sinew_quota_end(sinew_room *room, sinew_status status, sinew_error *error)
{
    room->usage.most_bytes = SIZE_MAX;
    if (status == SINEW_NO_MEMORY && room->usage.shortage != SINEW_NO_SHORTAGE) {
        return explain_memory(room, error);
    }
    return status == SINEW_LIMIT && error && ends_with(error->message, "(world_cost)")
               ? explain_cost(room, error)
               : status;
}

/* ---- Time ---- */

void sinew_quota_charge_time(sinew_member *member, double seconds, double now)
{
    double share = limits_of(member)->worker_share;
    member->time.level =
        fmin(sinew_bucket_drain(&member->time, now, share) + seconds, share * LONGEST_DEBT_SECONDS);
}

double sinew_time_over_quota(sinew_member *member, double now)
{
    double share = limits_of(member)->worker_share;
    return fmax(sinew_bucket_drain(&member->time, now, share) / share - BURST_SECONDS, 0);
}
