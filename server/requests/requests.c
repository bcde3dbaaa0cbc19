#include "requests/requests.h"

#include "publish/broadcast.h"
#include "publish/pose_delivery.h"
#include "requests/commands.h"
#include "requests/hiding.h"
#include "requests/moderation.h"
#include "requests/reads.h"
#include "requests/step_check.h"
#include "rules/frame_timing.h"
#include "rules/member_token.h"

static sinew_status subscribe(const sinew_request_call *call)
{
    return sinew_subscribe(call->member, call->request->subscribe, call->error);
}

static sinew_status set_budget(const sinew_request_call *call)
{
    return sinew_subscription_set_budget(call->member, call->request->budget, call->error);
}

/* A watcher may ping to know that it has heard all that has happened. */
static sinew_status ping(const sinew_request_call *call)
{
    sinew_subscription_send_due(call->member);
    return sinew_read_clock(call);
}

static sinew_status unsubscribe(const sinew_request_call *call)
{
    sinew_unsubscribe(call->member);
    return SINEW_OK;
}

static sinew_status advance(const sinew_request_call *call)
{
    return sinew_room_advance(call->member->room, call->request->advance, call->error);
}

static sinew_status renew(const sinew_request_call *call)
{
    return sinew_token_renew(call->member, call->request->renew, call->error);
}

static sinew_status refuse_second_hello(const sinew_request_call *call)
{
    return sinew_fail(call->error, SINEW_INVALID, "hello", "this connection is already in a room");
}

static sinew_status refuse_sequence(const sinew_request_call *call)
{
    return sinew_fail(call->error, SINEW_INVALID, "sequence",
                      "a sync, a handshake or a goodbye must have none");
}

#define BODY(name) SINEW__V1__CLIENT_MESSAGE__BODY_##name

static const sinew_request_rule request_rules[] = {
    [BODY(QUERY)] = {sinew_read_contacts, SINEW_PLAYERS_TOO},
    [BODY(HELLO)] = {refuse_second_hello, SINEW_VIEWERS_TOO},
    [BODY(PING)] = {ping, SINEW_VIEWERS_TOO},
    [BODY(DESCRIBE)] = {sinew_read_types, SINEW_VIEWERS_TOO},
    [BODY(READ_POSES)] = {sinew_read_poses, SINEW_VIEWERS_TOO, sinew_access_read_poses},
    [BODY(READ_BONE)] = {sinew_read_bone, SINEW_VIEWERS_TOO, sinew_access_read},
    [BODY(READ_VALUE)] = {sinew_read_value, SINEW_VIEWERS_TOO, sinew_access_read_value},
    [BODY(READ_STACK)] = {sinew_read_stack, SINEW_VIEWERS_TOO, sinew_access_read},
    [BODY(READ_GIZMOS)] = {sinew_read_gizmos, SINEW_VIEWERS_TOO, sinew_access_read},
    [BODY(SUBSCRIBE)] = {subscribe, SINEW_VIEWERS_TOO},
    [BODY(UNSUBSCRIBE)] = {unsubscribe, SINEW_VIEWERS_TOO},
    [BODY(READ_SNAPSHOT)] = {sinew_read_snapshot, SINEW_VIEWERS_TOO, sinew_access_read_snapshot},
    [BODY(ADVANCE)] = {advance, .field = "time", .action = "move the room's time"},
    [BODY(SYNC)] = {refuse_sequence, SINEW_VIEWERS_TOO},
    [BODY(GOODBYE)] = {refuse_sequence, SINEW_VIEWERS_TOO},
    [BODY(HANDSHAKE)] = {refuse_sequence, SINEW_VIEWERS_TOO},
    [BODY(SURVEY)] = {refuse_second_hello, SINEW_VIEWERS_TOO},
    [BODY(READ_BLUEPRINT)] = {sinew_read_blueprint, SINEW_VIEWERS_TOO, sinew_access_read},
    [BODY(READ_INPUT)] = {sinew_read_input, SINEW_VIEWERS_TOO, sinew_access_read},
    [BODY(READ_HITBOXES)] = {sinew_read_hitboxes, SINEW_VIEWERS_TOO, sinew_access_read_hitboxes},
    [BODY(RENEW)] = {renew, SINEW_VIEWERS_TOO},
    [BODY(ASSIGN)] = {sinew_assign_character, .action = "give a character another owner"},
    [BODY(REMOVE_MEMBER)] = {sinew_remove_member, .action = "remove a member"},
    [BODY(ALLOW_SPAWNS)] = {sinew_allow_spawns, .action = "open or close the room to spawns"},
    [BODY(READ_MEMBERS)] = {sinew_read_members, .action = "list the members"},
    [BODY(BUDGET)] = {set_budget, SINEW_VIEWERS_TOO},
    [BODY(HIDE)] = {sinew_hide_characters, .action = "hide characters"},
};

/* Other puts and drops have their rows in room/definition_rules.c. A step checks each of its parts.
 */
static const sinew_request_rule command_rules[] = {
    [SINEW_COMMAND_SPAWN] = {sinew_command_spawn, SINEW_PLAYERS_TOO, sinew_access_spawn},
    [SINEW_COMMAND_DESPAWN] = {sinew_command_despawn, SINEW_PLAYERS_TOO, sinew_access_despawn},
    [SINEW_COMMAND_STEP] = {sinew_command_step, SINEW_PLAYERS_TOO},
    [SINEW_COMMAND_EVENTS] = {sinew_command_events, SINEW_PLAYERS_TOO, sinew_access_events},
    [SINEW_COMMAND_WIND] = {sinew_command_wind, .field = "wind",
                            .action = "change what the whole room feels"},
    [SINEW_COMMAND_PUT_PIECE] = {sinew_command_put, .action = "change the level"},
    [SINEW_COMMAND_DROP_PIECE] = {sinew_command_drop_piece, .action = "change the level"},
    [SINEW_COMMAND_PLACE] = {sinew_command_place, .action = "move a piece of the level"},
};

sinew_request_rule sinew_request_rule_of(const Sinew__V1__ClientMessage *request)
{
    if (request->body_case != BODY(COMMAND)) {
        size_t body = request->body_case;
        return request_rules[body < SINEW_COUNT(request_rules) ? body : 0];
    }
    sinew_command_kind kind = (sinew_command_kind)request->command->kind_case;
    const sinew_definition_rule *definition = sinew_definition_rule_of(kind);
    if (definition) {
        return (sinew_request_rule){
            kind == definition->put ? sinew_command_put : sinew_command_drop,
            definition->players_may_put ? SINEW_PLAYERS_TOO : SINEW_AUTHORITIES_ONLY,
            kind == definition->put ? sinew_access_put : NULL,
            .action = "put or drop this kind of definition"};
    }
    return command_rules[(size_t)kind < SINEW_COUNT(command_rules) ? kind : 0];
}

static sinew_status check_sender(const sinew_request_call *call, const sinew_request_rule *rule)
{
    if (sinew_is_authority(call->member)) {
        return SINEW_OK;
    }
    if (call->member->role != SINEW__V1__ROLE__ROLE_PLAYER && rule->senders != SINEW_VIEWERS_TOO) {
        return sinew_fail(call->error, SINEW_DENIED, rule->field, "a viewer may only watch");
    }
    if (rule->senders == SINEW_AUTHORITIES_ONLY) {
        return sinew_access_deny(call->error, rule->field, rule->action);
    }
    return rule->check ? rule->check(call->member, call->request, call->error) : SINEW_OK;
}

sinew_status sinew_request_run(const sinew_request_call *call)
{
    static const Sinew__V1__Empty done = SINEW__V1__EMPTY__INIT;
    sinew_request_rule rule = sinew_request_rule_of(call->request);
    if (!rule.run) {
        return sinew_fail(call->error, SINEW_INVALID,
                          call->request->body_case == BODY(COMMAND) ? "kind" : "body",
                          "is required");
    }
    call->reply->body_case = SINEW__V1__SERVER_MESSAGE__BODY_DONE;
    call->reply->done = (Sinew__V1__Empty *)&done;
    /* Poses are encoded before anything can change them, and come before any later reply. A step
     * sees to that itself, and a budget may come on every tick from every watcher. */
    if (rule.run != sinew_command_step && rule.run != set_budget) {
        sinew_deliver_moved(call->member->room, (sinew_verdict_list){0});
    }
    sinew_status status = check_sender(call, &rule);
    return status == SINEW_OK ? rule.run(call) : status;
}
