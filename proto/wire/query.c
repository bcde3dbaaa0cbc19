#include "wire/mappings.h"

static void encode_query(sinew_codec *codec, const void *source, void *target)
{
    const sinew_query *query = source;
    Sinew__V1__Query *message = target;
    SINEW_PUT_NONZERO(message, kind, (Sinew__V1__QueryKind)query->kind);
    SINEW_PUT_NUMBERS(message, origin, &query->origin);
    SINEW_PUT_NUMBERS(message, direction, &query->direction);
    SINEW_PUT(message, radius, query->radius);
    SINEW_PUT(message, max_distance, query->max_distance);
    message->has_time = query->has_time;
    message->time = query->time;
    SINEW_PUT_NONZERO(message, mask, query->mask);
    SINEW_PUT_ARRAY(codec, message, ignore, query->ignore, query->ignore_count);
    SINEW_PUT_NONZERO(message, max_contacts, query->max_contacts);
    SINEW_PUT(message, strength, query->strength);
    message->has_range = query->has_range;
    message->range = query->range;
    if (!query->has_range && query->range != 0) {
        sinew_codec_fail(codec, SINEW_INVALID, "range", "needs has_range");
    }
    SINEW_PUT_NONZERO(message, every_hitbox, query->every_hitbox);
    SINEW_PUT_NONZERO(message, meets_untrusted, query->meets_untrusted);
    SINEW_PUT_ARRAY(codec, message, timed, query->timed, query->timed_count);
    SINEW_PUT_ARRAY(codec, message, times, query->times, query->timed_count);
}

static void decode_query(sinew_codec *codec, const void *source, void *target)
{
    const Sinew__V1__Query *message = source;
    sinew_query *query = target;
    query->kind = (sinew_query_kind)message->kind;
    SINEW_TAKE_NUMBERS(codec, message, origin, &query->origin);
    SINEW_TAKE_NUMBERS(codec, message, direction, &query->direction);
    query->radius = message->radius;
    query->max_distance = message->max_distance;
    query->has_time = message->has_time;
    query->time = message->time;
    query->mask = message->mask;
    query->ignore = message->ignore;
    query->ignore_count = message->n_ignore;
    query->max_contacts = message->max_contacts;
    query->strength = message->strength;
    query->has_range = message->has_range;
    query->range = message->range;
    query->every_hitbox = message->every_hitbox;
    query->meets_untrusted = message->meets_untrusted;
    query->timed = message->timed;
    query->times = message->times;
    query->timed_count = message->n_timed;
    if (message->n_times != message->n_timed) {
        sinew_codec_fail(codec, SINEW_INVALID, "times", "must have one for each of timed");
    }
}

const sinew_mapping sinew_wire_query = {&sinew__v1__query__descriptor, sizeof(sinew_query), true,
                                        encode_query, decode_query};

static void encode_contact(sinew_codec *codec, const void *source, void *target)
{
    (void)codec;
    const sinew_contact *contact = source;
    Sinew__V1__Contact *message = target;
    if (contact->character == 0) {
        message->piece = (char *)contact->hitbox;
        SINEW_PUT_NONZERO(message, triangle, contact->hitbox_index);
    } else {
        SINEW_PUT(message, character, contact->character);
        SINEW_PUT(message, hitbox_index, contact->hitbox_index);
        SINEW_PUT_NONZERO(message, tag, contact->tag);
        message->hitbox = (char *)contact->hitbox;
        message->bone = (char *)contact->bone;
    }
    SINEW_PUT_NUMBERS(message, point, &contact->point);
    SINEW_PUT_NUMBERS(message, normal, &contact->normal);
    SINEW_PUT(message, distance, contact->distance);
}

static void decode_contact(sinew_codec *codec, const void *source, void *target)
{
    const Sinew__V1__Contact *message = source;
    sinew_contact *contact = target;
    contact->character = message->character;
    contact->hitbox_index = message->piece ? message->triangle : message->hitbox_index;
    contact->tag = message->tag;
    contact->hitbox = message->piece ? message->piece : sinew_or_empty(message->hitbox);
    contact->bone = sinew_or_empty(message->bone);
    SINEW_TAKE_NUMBERS(codec, message, point, &contact->point);
    SINEW_TAKE_NUMBERS(codec, message, normal, &contact->normal);
    contact->distance = message->distance;
}

static const sinew_mapping wire_contact = {&sinew__v1__contact__descriptor, sizeof(sinew_contact),
                                           false, encode_contact, decode_contact};

static void encode_verdict(sinew_codec *codec, const void *source, void *target)
{
    const sinew_verdict *verdict = source;
    Sinew__V1__Verdict *message = target;
    SINEW_PUT_NONZERO(message, status, (Sinew__V1__Status)verdict->status);
    message->message = (char *)verdict->message;
    SINEW_PUT_LIST(codec, message, contacts, &wire_contact, verdict->contacts,
                   verdict->contact_count);
}

static void decode_verdict(sinew_codec *codec, const void *source, void *target)
{
    const Sinew__V1__Verdict *message = source;
    sinew_verdict *verdict = target;
    verdict->status = (sinew_status)message->status;
    verdict->message = verdict->status == SINEW_OK ? NULL : sinew_or_empty(message->message);
    verdict->contacts =
        SINEW_TAKE_LIST(codec, message, contacts, &wire_contact, &verdict->contact_count);
}

const sinew_mapping sinew_wire_verdict = {&sinew__v1__verdict__descriptor, sizeof(sinew_verdict),
                                          false, encode_verdict, decode_verdict};
