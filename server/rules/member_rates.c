#include "rules/member_rates.h"

#include "room/event_rules.h"

#include <inttypes.h>

/* A member may use its share of so long all at once, and owe its share of so long. */
static const double BURST_SECONDS = 0.2, LONGEST_DEBT_SECONDS = 10;

/* In so long it earns back player_news_bytes; and it may record so long's worth at once. */
static const double NEWS_SECONDS = 16, RECORDING_BURST_SECONDS = 2;

/* The part of a thread that a room's players and viewers may take for their views, together. */
static const double ALL_VIEWS_SHARE = 0.5;

static const sinew_limits *limits_of(const sinew_member *member)
{
    return &member->room->context->limits;
}

/* A driven room may run faster than the wall clock, and its members' rates with it. */
static double rate_clock(const sinew_room *room, double now)
{
    return now + (room->is_live ? 0 : room->time);
}

static double present(const sinew_member *member)
{
    return rate_clock(member->room, member->room->now);
}

/* ---- Spawns and queries ---- */

sinew_status sinew_rate_check_spawn(sinew_member *member, const sinew_member *owner,
                                    sinew_error *error)
{
    const sinew_limits *limits = limits_of(member);
    const sinew_grant *grant = &member->grant;
    bool is_player = !sinew_is_authority(member);
    if ((double)member->room->characters.count >=
        (double)limits->room_characters * (is_player ? SINEW_PLAYERS_PART : 1)) {
        return sinew_fail(error, SINEW_LIMIT, NULL,
                          "the room is at its limit of %zu characters%s (room_characters)",
                          limits->room_characters,
                          is_player ? ", of which players may use three quarters" : "");
    }
    if (owner == member && grant->counts_characters &&
        member->made_count >= grant->most_characters) {
        return sinew_fail(error, SINEW_LIMIT, NULL,
                          "the token allows %" PRIu32 " characters of the client's own making",
                          grant->most_characters);
    }
    size_t most = limits->player_characters;
    if (is_player &&
        (member->account->made_count >= most ||
         !sinew_bucket_fill(&member->account->spawns, present(member), (double)most, 1))) {
        return sinew_fail(error, SINEW_LIMIT, NULL,
                          "a player may have %zu characters, and make as many in a second "
                          "(player_characters)",
                          most);
    }
    return SINEW_OK;
}

sinew_status sinew_rate_check_queries(sinew_member *member, size_t count, sinew_error *error)
{
    size_t most = limits_of(member)->queries_per_second;
    if (count > 0 && !sinew_bucket_fill(&member->account->queries, present(member), (double)most,
                                        (double)count)) {
        return sinew_fail(error, SINEW_LIMIT, NULL,
                          "queries and shots are over the limit of %zu a second "
                          "(queries_per_second)",
                          most);
    }
    sinew_counter_add(&member->room->context->counters.queries, count);
    return SINEW_OK;
}

/* ---- What others have to be sent ---- */

static double recent_news(sinew_member *member)
{
    return sinew_bucket_drain(&member->account->news, present(member),
                              (double)limits_of(member)->player_news_bytes / NEWS_SECONDS);
}

sinew_status sinew_rate_check_news(sinew_member *member, sinew_error *error)
{
    size_t most = limits_of(member)->player_news_bytes;
    return recent_news(member) < (double)most
               ? SINEW_OK
               : sinew_fail(error, SINEW_LIMIT, NULL,
                            "the player's definitions, spawns and events are over the limit of %zu "
                            "bytes in %g seconds (player_news_bytes)",
                            most, NEWS_SECONDS);
}

sinew_status sinew_rate_check_events(sinew_member *member, const sinew_event *events, size_t count,
                                     sinew_error *error)
{
    for (size_t i = 0; i < count; i++) {
        if (sinew_event_rule_for(&events[i])->is_public) {
            return sinew_rate_check_news(member, error);
        }
    }
    return SINEW_OK;
}

void sinew_rate_charge_news(sinew_member *member, size_t bytes)
{
    /* Also for the despawn or the forgetting that may have to follow. */
    enum { OVERHEAD = 256 };
    if (bytes > 0 && member && !sinew_is_authority(member)) {
        member->account->news.level = recent_news(member) + (double)(bytes + OVERHEAD);
    }
}

uint32_t sinew_rate_of_poses(const sinew_room_character *character)
{
    if (!sinew_is_players_own(character)) {
        return 0;
    }
    size_t rate =
        limits_of(character->owner)->player_pose_bytes / character->owner->account->made_pose_bytes;
    return rate >= SINEW_MAX_TICK_RATE ? 0 : rate > 0 ? (uint32_t)rate : 1;
}

/* ---- Debts, which are waited out ---- */

static void charge(sinew_bucket *bucket, double now, double rate, double amount)
{
    bucket->level =
        fmin(sinew_bucket_drain(bucket, now, rate) + amount, rate * LONGEST_DEBT_SECONDS);
}

static double debt(sinew_bucket *bucket, double now, double rate, double burst_seconds)
{
    return bucket->level > 0 ? fmax(sinew_bucket_drain(bucket, now, rate) / rate - burst_seconds, 0)
                             : 0;
}

void sinew_rate_charge_recording(sinew_member *member, size_t bytes)
{
    if (bytes > 0 && member && !sinew_is_authority(member)) {
        charge(&member->account->recorded, present(member),
               (double)limits_of(member)->player_record_bytes, (double)bytes);
    }
}

void sinew_rate_charge_request(sinew_member *member, double seconds, double now)
{
    charge(&member->account->request_time, now, limits_of(member)->worker_share, seconds);
}

double sinew_rate_request_debt(sinew_member *member, double now)
{
    const sinew_limits *limits = limits_of(member);
    sinew_account *account = member->account;
    return fmax(debt(&account->request_time, now, limits->worker_share, BURST_SECONDS),
                debt(&account->recorded, rate_clock(member->room, now),
                     (double)limits->player_record_bytes, RECORDING_BURST_SECONDS));
}

void sinew_rate_charge_view(sinew_member *member, double seconds, double now)
{
    sinew_room *room = member->room;
    double share = limits_of(member)->worker_share;
    room->context->view_seconds += seconds;
    if (!sinew_is_authority(member)) {
        /* Once all views together are over their share, time costs each watcher more. */
        double most = fmax(ALL_VIEWS_SHARE, share);
        charge(&room->view_time, now, most, seconds);
        double crowding = 1 + debt(&room->view_time, now, most, BURST_SECONDS) / BURST_SECONDS;
        charge(&member->view_time, now, share, seconds * crowding);
    }
}

double sinew_rate_view_debt(sinew_member *member, double now)
{
    return debt(&member->view_time, now, limits_of(member)->worker_share, BURST_SECONDS);
}
