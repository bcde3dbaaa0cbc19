#include "room/member.h"

#include "room/room.h"

static size_t kept_cost(const sinew_member *member)
{
    return member->kept.costs[SINEW_PACKET_REPLY] + member->kept.costs[SINEW_PACKET_NEWS];
}

static bool keep(sinew_member *member, sinew_packet *packet)
{
    if (!sinew_packets_push(&member->kept, packet)) {
        return false;
    }
    /* The one that crosses the limit stays, so that a reply of any size can be sent again. */
    while (kept_cost(member) - sinew_packet_cost(sinew_packets_at(&member->kept, 0)) >
           packet->packets->limits->resend_bytes) {
        sinew_packet_release(sinew_packets_pop(&member->kept));
    }
    return true;
}

static void post(sinew_member *member, sinew_packet *packet,
                 void (*put)(sinew_outbox *outbox, sinew_packet *packet))
{
    member->counted++;
    if (!packet || (member->may_resume && !keep(member, packet))) {
        member->may_resume = false;
        if (member->outbox) {
            sinew_outbox_end(member->outbox, SINEW_NO_MEMORY, NULL,
                             "a message for this client could not be made");
        }
    } else if (member->outbox) {
        put(member->outbox, packet);
    }
}

void sinew_member_post(sinew_member *member, sinew_packet *packet)
{
    post(member, packet, sinew_outbox_put);
}

void sinew_member_tell(sinew_member *member, sinew_packet *packet)
{
    member->watcher.news_bytes += packet ? (double)sinew_bytes_size(&packet->bytes) : 0;
    post(member, packet, member->watcher.group ? sinew_outbox_hold : sinew_outbox_put);
}

void sinew_member_end(sinew_member *member, const sinew_error *reason)
{
    member->may_resume = false;
    if (member->outbox) {
        sinew_outbox_end(member->outbox, reason->status, reason->field, reason->message);
    } else {
        member->room->due = member->away_until = member->room->now;
    }
}

/* Of the replies that can be too long to send, all but a step's are to a request that changes
 * nothing, and so can still be refused. */
static bool is_only_a_read(const Sinew__V1__ServerMessage *reply)
{
    return reply->body_case != SINEW__V1__SERVER_MESSAGE__BODY_RESULTS &&
           reply->body_case != SINEW__V1__SERVER_MESSAGE__BODY_REFUSAL;
}

void sinew_member_reply(sinew_member *member, Sinew__V1__ServerMessage *reply,
                        const sinew_codec *codec)
{
    SINEW_PUT(reply, sequence, member->serving);
    member->sequence = member->serving > member->sequence ? member->serving : member->sequence;
    sinew_packet *packet =
        codec->status == SINEW_OK
            ? sinew_packet_encode(&member->room->context->packets, reply, codec->error)
            : NULL;
    if (!packet && codec->error->status == SINEW_LIMIT && is_only_a_read(reply)) {
        sinew_fail(codec->error, SINEW_LIMIT, NULL, "%s (message_bytes)", codec->error->message);
        sinew_member_refuse(member, codec->error);
        return;
    }
    if (!packet && member->outbox) {
        sinew_outbox_end(member->outbox, SINEW_NO_MEMORY, codec->error->field,
                         codec->error->message);
    }
    sinew_member_post(member, packet);
    sinew_packet_release(packet);
}

void sinew_member_refuse(sinew_member *member, const sinew_error *refusal)
{
    sinew_error error;
    Sinew__V1__Failure failure = sinew_failure_of(refusal);
    Sinew__V1__ServerMessage reply = SINEW__V1__SERVER_MESSAGE__INIT;
    reply.body_case = SINEW__V1__SERVER_MESSAGE__BODY_REFUSAL;
    reply.refusal = &failure;
    sinew_counter_add(&member->room->context->counters.refusals[refusal->status], 1);
    sinew_member_reply(member, &reply, &(sinew_codec){.error = &error});
}

void sinew_member_acknowledge(sinew_member *member, uint64_t heard)
{
    uint64_t unheard = heard < member->counted ? member->counted - heard : 0;
    member->heard = heard > member->heard ? member->counted - unheard : member->heard;
    while (sinew_packets_count(&member->kept) > unheard) {
        sinew_packet_release(sinew_packets_pop(&member->kept));
    }
}

bool sinew_member_can_resend(const sinew_member *member, uint64_t heard)
{
    return heard <= member->counted &&
           member->counted - heard <= sinew_packets_count(&member->kept);
}

void sinew_member_resend(sinew_member *member, uint64_t heard)
{
    sinew_member_acknowledge(member, heard);
    for (size_t i = 0; i < sinew_packets_count(&member->kept); i++) {
        sinew_outbox_put(member->outbox, sinew_packets_at(&member->kept, i));
    }
}
