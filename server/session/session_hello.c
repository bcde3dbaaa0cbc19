#include "session/session_hello.h"

#include "publish/broadcast.h"
#include "publish/level_news.h"
#include "publish/prediction_reports.h"
#include "session/hello_check.h"
#include "session/session_datagrams.h"

#include <inttypes.h>
#include <string.h>

static void count_connection(sinew_server_session *session, const sinew_grant *grant)
{
    if (session->counted_token == 0) {
        session->counted_token = grant->token.id;
        sinew_token_count(&session->rooms->context, SINEW_TOKEN_CONNECTIONS, grant->token.id, 1);
    }
}

static sinew_status welcome(sinew_server_session *session, const Sinew__V1__Hello *hello,
                            sinew_member *member, double now, sinew_error *error)
{
    sinew_room *room = member->room;
    session->outbox.member = member;
    member->outbox = &session->outbox;
    count_connection(session, &member->grant);
    sinew_room_ask_for_save(room);
    sinew_room_set_clock(room, now);

    Sinew__V1__Limits limits = sinew_limits_announce(&room->context->limits);
    limits.history_seconds = sinew_world_history_seconds(room->world);
    Sinew__V1__Welcome body = SINEW__V1__WELCOME__INIT;
    SINEW_PUT(&body, version, SINEW_PROTOCOL_VERSION);
    SINEW_PUT(&body, tick_rate, sinew_world_tick_rate(room->world));
    SINEW_PUT(&body, role, member->role);
    SINEW_PUT(&body, clock, sinew_room_clock(room));
    SINEW_PUT(&body, member, member->id);
    SINEW_PUT(&body, sequence, member->sequence);
    SINEW_PUT(&body, room_time, room->time);
    SINEW_PUT_NONZERO(&body, restarted, member->is_restarted);
    body.server_version = (char *)sinew_version();
    body.room = room->name;
    body.address = *session->address ? session->address : NULL;
    body.limits = &limits;
    body.has_resume_key = member->may_resume;
    body.resume_key = (ProtobufCBinaryData){sizeof member->key, member->key};
    Sinew__V1__DatagramOffer offer;
    body.datagrams =
        hello->datagrams && sinew_server_session_offer_datagrams(session, &offer) ? &offer : NULL;

    Sinew__V1__ServerMessage message = SINEW__V1__SERVER_MESSAGE__INIT;
    message.body_case = SINEW__V1__SERVER_MESSAGE__BODY_WELCOME;
    message.welcome = &body;
    return sinew_server_session_send(session, &message, error);
}

/* ---- Resuming ---- */

/* Whatever the member has been told may be of things that were not saved. */
static void begin_afresh(sinew_member *member, uint64_t heard)
{
    sinew_member_acknowledge(member, member->counted);
    member->counted = member->heard = heard;
    sinew_id_map_free(&member->definitions_told);
    if (member->predicts) {
        sinew_report_room(member);
        sinew_level_report(member);
    }
    sinew_subscription_restart(member);
}

/* True if its room has waited for it since a hand-over, so that it has missed nothing. */
static bool note_arrival(sinew_member *member)
{
    sinew_room *room = member->room;
    bool is_in_time = member->is_expected && room->expected > 0;
    member->is_expected = false;
    if (is_in_time && --room->expected == 0) {
        sinew_room_wake_members(room);
    }
    return is_in_time;
}

static sinew_status resume(sinew_server_session *session, const Sinew__V1__Hello *hello, double now,
                           sinew_error *error)
{
    sinew_member *member = sinew_room_table_find_member(session->rooms, hello);
    if (!member) {
        return sinew_fail(error, SINEW_NOT_FOUND, "resume_key",
                          "cannot resume: the grace time has passed, the client was sent away, the "
                          "room has ended, or the server has restarted");
    }
    if (sinew_token_check_resume(member, hello->token, now, error) != SINEW_OK) {
        return error->status;
    }
    if (hello->has_heard && !member->is_restarted &&
        !sinew_member_can_resend(member, hello->heard)) {
        return sinew_fail(error, SINEW_EXPIRED, "heard",
                          "cannot resume: the messages after number %" PRIu64 " are not kept",
                          hello->heard);
    }
    if (member->outbox) {
        sinew_outbox_end(member->outbox, SINEW_CLOSED, "resume_key",
                         "another connection has taken this one's place");
        member->outbox->member = NULL;
    }
    sinew_status status = welcome(session, hello, member, now, error);
    if (status == SINEW_OK) {
        bool has_every_pose = note_arrival(member) && hello->has_heard;
        if (member->is_restarted) {
            begin_afresh(member, hello->heard);
        } else if (hello->has_heard) {
            sinew_member_resend(member, hello->heard);
        } else {
            sinew_id_map_free(&member->reply_streams);
            sinew_id_map_free(&member->definitions_told);
        }
        if (!has_every_pose) {
            sinew_subscription_resend_poses(member);
        }
    }
    return status;
}

/* ---- Joining ---- */

static sinew_status join(sinew_server_session *session, const Sinew__V1__Hello *hello, double now,
                         sinew_error *error)
{
    if (sinew_token_check_join(&session->rooms->context, &session->grant, error) != SINEW_OK) {
        return error->status;
    }
    sinew_member *member;
    sinew_status status = sinew_room_table_join(session->rooms, hello, &session->grant,
                                                session->lease, now, &member, error);
    if (status == SINEW_OK) {
        status = welcome(session, hello, member, now, error);
    }
    if (status == SINEW_OK && member->predicts) {
        sinew_report_room(member);
        sinew_level_report(member);
    }
    if (status == SINEW_OK && hello->subscription) {
        status = sinew_fail_within(error, sinew_subscribe(member, hello->subscription, error),
                                   "subscription");
    }
    return status;
}

/* ---- Waiting ---- */

static bool has_to_wait(const sinew_room_table *rooms, const Sinew__V1__Hello *hello)
{
    if (hello->has_resume_key) {
        const sinew_member *member = sinew_room_table_find_member(rooms, hello);
        return member && member->room->step_job;
    }
    const sinew_room *room = sinew_room_table_find(rooms, hello->room);
    return room ? room->step_job != NULL : hello->waits;
}

static sinew_status enter(sinew_server_session *session, const Sinew__V1__Hello *hello, double now,
                          sinew_error *error)
{
    sinew_status status = (hello->has_resume_key ? resume : join)(session, hello, now, error);
    if (session->outbox.member) {
        session->rooms->due = fmin(session->rooms->due, session->outbox.member->room->due);
    }
    return status;
}

void sinew_stop_waiting(sinew_server_session *session)
{
    if (session->awaited) {
        sinew_server_session **link = &session->rooms->waiting;
        while (*link != session) {
            link = &(*link)->next_waiting;
        }
        *link = session->next_waiting;
        session->awaited = NULL;
    }
}

static void admit_each(sinew_room_table *rooms, const char *room, double now)
{
    for (sinew_server_session *session = rooms->waiting, *next; session; session = next) {
        next = session->next_waiting;
        const Sinew__V1__Hello *hello = session->awaited;
        if (strcmp(hello->room, room) != 0 || has_to_wait(rooms, hello)) {
            continue;
        }
        sinew_stop_waiting(session);
        sinew_error error;
        if (enter(session, hello, now, &error) != SINEW_OK) {
            sinew_outbox_end(&session->outbox, error.status, error.field, error.message);
        }
    }
}

void sinew_admit_those_waiting(sinew_room_table *rooms, const char *room, double now)
{
    bool was_there = sinew_room_table_find(rooms, room);
    admit_each(rooms, room, now);
    if (!was_there) {
        /* One of them may have made it, after the turn of another that waits for that. */
        admit_each(rooms, room, now);
    }
}

/* ---- The hello itself ---- */

sinew_status sinew_server_session_hello(sinew_server_session *session, const uint8_t *data,
                                        size_t size, double now, sinew_error *error)
{
    if (session->awaited) {
        return sinew_fail(error, SINEW_PROTOCOL, NULL,
                          "a client that waits for a room must send nothing before the welcome");
    }
    /* In the session's arena, since it may have to wait. */
    Sinew__V1__ClientMessage *message;
    sinew_status status = sinew_hello_unpack(data, size, &session->arena, &message, error);
    if (!message) {
        return status;
    }
    if (message->body_case != SINEW__V1__CLIENT_MESSAGE__BODY_HELLO) {
        return sinew_fail(error, SINEW_PROTOCOL, NULL, "a survey is not for a room to answer");
    }
    Sinew__V1__Hello *hello = message->hello;
    status = sinew_hello_check(hello, &session->grant, error);
    if (status != SINEW_OK) {
        return status;
    }
    sinew_room_table *rooms = session->rooms;
    if (has_to_wait(rooms, hello)) {
        if (!hello->has_resume_key &&
            sinew_token_check_wait(&rooms->context, &session->grant, error) != SINEW_OK) {
            return error->status;
        }
        count_connection(session, &session->grant);
        session->awaited = hello;
        session->next_waiting = rooms->waiting;
        rooms->waiting = session;
        return SINEW_OK;
    }
    status = enter(session, hello, now, error);
    if (status == SINEW_OK) {
        /* They come in before the room's maker can do anything, and so miss nothing. */
        sinew_admit_those_waiting(rooms, hello->room, now);
    }
    return status;
}
