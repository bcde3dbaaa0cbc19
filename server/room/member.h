/* A member is one client's place in a room. It can outlive a connection, and so keeps the latest of
 * what it was sent. */
#ifndef SINEW_SERVER_MEMBER_H
#define SINEW_SERVER_MEMBER_H

#include "room/account.h"
#include "room/hidden_set.h"
#include "room/outbox.h"
#include "support/id_map.h"
#include "token/grant.h"

typedef struct sinew_watch_budget {
    double bandwidth; /* Bytes a second. 0: it has no budget. */
    sinew_character_id follows;
    bool has_position;
    sinew_point position;
} sinew_watch_budget;

/* A member as a watcher. */
typedef struct sinew_watcher {
    struct sinew_watch_group *group; /* NULL without a subscription. */
    struct sinew_member *next;       /* Of the same watch group. */
    bool paused;
    size_t backlog;
    sinew_watch_budget budget;
    double news_bytes;                 /* News and verdicts that its budget has yet to pay for. */
    struct sinew_selection *selection; /* NULL while it shares its group's packets. */

    bool behind;          /* It gets no poses until it has read those that it has. */
    uint64_t missed_from; /* Then it lacks the steps from this one on. */

    /* A large room is caught up with in pieces, by rising id. */
    sinew_character_id catch_up_from; /* 0 between two passes. */
    uint64_t pass_began;              /* The room's count of steps, when this pass did. */
} sinew_watcher;

typedef struct sinew_member {
    struct sinew_room *room;
    struct sinew_member *next;
    uint32_t id;
    Sinew__V1__Role role;
    bool predicts, partial_steps;
    uint64_t sequence; /* That of its last request. */
    uint64_t serving;  /* That of the one that is being carried out. */
    sinew_watcher watcher;
    sinew_id_map reply_streams, frame_streams;
    sinew_id_map definitions_told;

    uint64_t hiding_key;
    const sinew_hidden_set *hidden; /* NULL until an authority has given it one, and never after. */
    sinew_bytes reveals;            /* When characters have lately come into its view. */
    double sees_from;               /* Any of them may have been hidden before this time. */

    sinew_grant grant;
    size_t made_count; /* Of the characters that it has made for itself. */
    sinew_account *account;
    sinew_bucket view_time; /* Seconds of the thread, for the poses that it watches. */

    sinew_outbox *outbox; /* NULL while it is away. */
    bool may_resume;
    uint8_t key[SINEW_RESUME_KEY_BYTES];
    double away_until;
    double excused_until; /* The server has cut it off, so it may resume with an expired token. */
    uint64_t counted;     /* How many counted messages it has been sent. */
    uint64_t heard;       /* How many of them it is known to have. */
    sinew_packets kept;   /* The last of them. */
    bool is_expected;     /* After a hand-over. */

    /* After its room has been restored from the lasting part. */
    bool is_restarted;         /* It may not have heard of the restart yet. */
    uint64_t restart_sequence; /* The sequence of its last request before the restart. */
    sinew_packets receipts;    /* Replies to requests up to that one, for when they come again. */
} sinew_member;

static inline bool sinew_is_authority(const sinew_member *member)
{
    return member->role == SINEW__V1__ROLE__ROLE_AUTHORITY;
}

/* Whom to charge for memory: no one, for an authority. member may be NULL, for the room itself. */
static inline sinew_account *sinew_payer_for(const sinew_member *member)
{
    return member && !sinew_is_authority(member) ? member->account : NULL;
}

/* Sends a counted message: a reply or news. NULL stands for one that could not be made, and ends
 * the member, since it would be missing something. */
void sinew_member_post(sinew_member *member, sinew_packet *packet);

/* The same for news, which for a watcher waits for the tick's one write. */
void sinew_member_tell(sinew_member *member, sinew_packet *packet);

/* Has it leave for good, as soon as its connection or its room's timers next run. */
void sinew_member_end(sinew_member *member, const sinew_error *reason);

/* Answers the request that is being carried out. */
void sinew_member_reply(sinew_member *member, Sinew__V1__ServerMessage *reply,
                        const sinew_codec *codec);
void sinew_member_refuse(sinew_member *member, const sinew_error *refusal);

/* Stops keeping the first heard of its counted messages. */
void sinew_member_acknowledge(sinew_member *member, uint64_t heard);

/* Whether all of its counted messages after the first heard are still kept. */
bool sinew_member_can_resend(const sinew_member *member, uint64_t heard);

/* Sends those again. */
void sinew_member_resend(sinew_member *member, uint64_t heard);

#endif
