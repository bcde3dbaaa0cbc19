/* The calls of sinew/session.h. */
#include "exchange.h"

#include <sinew/session.h>

/* Without a url it has no room. */
EXPORT(sinew_session *, sessionOpen, const char *url, const char *room, const char *token,
       sinew_member_role role, sinew_clock clock, uint32_t tick_rate, bool waits, float precision,
       bool exact_frames, double added_lag)
{
    sinew_client_def client = {sizeof client,  url,          room,           tick_rate,
                               .token = token, .role = role, .clock = clock, .waits = waits};
    sinew_world_def world = {sizeof world, tick_rate};
    sinew_session_def def = {sizeof def, url ? &client : NULL, &world,
                             precision,  exact_frames,         .added_lag = added_lag};
    sinew_session *session;
    sinew_session_open(&def, &session, &web_error);
    return session;
}

EXPORT(void, sessionClose, sinew_session *session)
{
    sinew_session_close(session);
}

EXPORT(void, sessionApply, sinew_session *session, const uint8_t *bytes, size_t size,
       bool is_optional)
{
    const sinew_command *command = web_unpack(&sinew_wire_command, bytes, size);
    if (command && is_optional) {
        sinew_session_define(session, command, 1, &web_error);
    } else if (command) {
        sinew_session_apply(session, command, &web_error);
    }
}

EXPORT(void, sessionRenew, sinew_session *session, const char *token)
{
    sinew_client *client = sinew_session_client(session);
    if (client) {
        sinew_client_send(client, &(sinew_request){SINEW_REQUEST(RENEW), .token = token}, NULL,
                          &web_error);
    }
}

/* Returns the room's time. */
EXPORT(double, sessionUpdate, sinew_session *session, double now)
{
    sinew_session_update(session, now);
    return sinew_session_time(session);
}

EXPORT(void, sessionCounts, const sinew_session *session)
{
    web_give(sinew_session_count(session), sizeof(sinew_session_counts));
}

/* Returns the shot's number. */
EXPORT(double, sessionShoot, sinew_session *session, const uint8_t *bytes, size_t size)
{
    const sinew_query *query = web_unpack(&sinew_wire_query, bytes, size);
    uint64_t shot = 0;
    if (query) {
        sinew_session_shoot(session, query, &shot, &web_error);
    }
    return (double)shot;
}

/* Returns the news's kind, or 0 for none. Gives its numbers, and then what it points to. */
EXPORT(int, sessionNext, sinew_session *session)
{
    const sinew_session_news *news = sinew_session_next(session);
    if (!news) {
        return 0;
    }
    const double numbers[] = {news->character, news->member, (double)news->shot};
    web_give(numbers, sizeof numbers);
    if (news->kind == SINEW_SESSION_SPAWNED) {
        web_give(news->profile, strlen(news->profile));
        web_give(news->metadata, news->metadata_size);
    } else if (news->event) {
        web_give_message(&sinew_wire_event, news->event);
    } else if (news->notice) {
        web_give_message(&sinew_wire_notice, news->notice);
    } else if (news->verdict) {
        web_give_message(&sinew_wire_verdict, news->verdict);
    } else if (news->error) {
        web_give_message(&sinew_wire_failure, news->error);
    }
    return (int)news->kind;
}

/* ---- Avatars ---- */

/* With a profile it spawns, and otherwise attaches. skeleton may be NULL. */
EXPORT(sinew_avatar *, avatarCreate, sinew_session *session, const char *profile,
       sinew_character_id character, sinew_member_id owner, const uint8_t *skeleton,
       size_t skeleton_size, const uint8_t *metadata, size_t metadata_size)
{
    sinew_avatar_def def = {sizeof def,
                            skeleton ? web_unpack(&sinew_wire_rig, skeleton, skeleton_size) : NULL,
                            .character = character,
                            .profile = profile,
                            .owner = owner,
                            .metadata = metadata,
                            .metadata_size = metadata_size};
    sinew_avatar *avatar = NULL;
    if (web_ok()) {
        (profile ? sinew_avatar_spawn : sinew_avatar_attach)(session, &def, &avatar, &web_error);
    }
    return avatar;
}

EXPORT(void, avatarDestroy, sinew_avatar *avatar)
{
    sinew_avatar_destroy(avatar);
}

EXPORT(double, avatarCharacter, const sinew_avatar *avatar)
{
    return sinew_avatar_character(avatar);
}

/* Those of its character's rig while it is the session's own, and otherwise 0. */
EXPORT(size_t, avatarBoneCount, const sinew_session *session, const sinew_avatar *avatar)
{
    return sinew_avatar_is_own(avatar)
               ? sinew_rig_bone_count(sinew_character_rig(sinew_session_world(session),
                                                          sinew_avatar_character(avatar)))
               : 0;
}

EXPORT(void, avatarSetInput, sinew_avatar *avatar, bool has_bones)
{
    sinew_output input = web_pose_read(web_poses, 0);
    sinew_avatar_set_input(avatar, &input.root, has_bones ? input.bones : NULL);
}

EXPORT(void, avatarSet, sinew_avatar *avatar, const char *variable, const uint8_t *bytes,
       size_t size)
{
    const sinew_value *value = web_unpack(&sinew_wire_value, bytes, size);
    if (value) {
        sinew_avatar_set(avatar, variable, value, &web_error);
    }
}

EXPORT(void, avatarSend, sinew_avatar *avatar, const uint8_t *bytes, size_t size)
{
    const sinew_event *event = web_unpack(&sinew_wire_event, bytes, size);
    if (event) {
        sinew_avatar_send(avatar, event, &web_error);
    }
}

/* Returns how many bones it has written, or -1 while there is no pose. */
EXPORT(int, avatarDraw, const sinew_session *session, sinew_avatar *avatar)
{
    const sinew_avatar_pose *pose = sinew_avatar_draw(avatar);
    if (!pose) {
        return -1;
    }
    double position = sinew_world_tick_position(sinew_session_world(session), pose->time);
    web_pose_write(web_poses, &(sinew_output){.tick = (int64_t)__builtin_floor(position),
                                              .time = pose->time,
                                              .root = pose->root});
    web_pose_pick(pose->bones, pose->changed, pose->changed_count);
    return (int)pose->changed_count;
}
