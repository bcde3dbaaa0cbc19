#include "publish/definition_news.h"

void sinew_definition_announce(const sinew_room *room, sinew_definition *definition)
{
    if (definition->news) {
        return;
    }
    sinew_packet_pool *packets = &room->context->packets;
    sinew_codec codec = {&packets->draft};
    const Sinew__V1__Command *put = sinew_definition_put(definition, &codec);
    Sinew__V1__Definition message = SINEW__V1__DEFINITION__INIT;
    SINEW_PUT(&message, id, definition->id);
    if (put && definition->kind == SINEW_COMMAND_PUT_RIG) {
        message.kind_case = SINEW__V1__DEFINITION__KIND_RIG;
        message.rig = put->put_rig;
    } else if (put) {
        message.kind_case = SINEW__V1__DEFINITION__KIND_PROFILE;
        message.profile = put->put_profile;
    }
    Sinew__V1__News news = SINEW__V1__NEWS__INIT;
    news.kind_case = SINEW__V1__NEWS__KIND_DEFINITION;
    news.definition = &message;
    definition->news = sinew_packet_encode_news(packets, &codec, &news);
    for (sinew_member *at = room->members; at; at = at->next) {
        if (at->watcher.group) {
            sinew_member_post(at, definition->news);
        }
    }
}

void sinew_definitions_send_announced(sinew_member *member)
{
    for (const sinew_definition *at = member->room->definitions.first; at; at = at->next) {
        if (at->news) {
            sinew_member_post(member, at->news);
        }
    }
}

void sinew_definition_send_rig(sinew_member *member, sinew_definition *rig)
{
    if (!sinew_id_map_get(&member->rigs_told, rig->id)) {
        sinew_definition_announce(member->room, rig);
        bool is_noted = sinew_id_map_put(&member->rigs_told, rig->id, rig, NULL) == SINEW_OK;
        if (!member->watcher.group || !is_noted) {
            sinew_member_post(member, is_noted ? rig->news : NULL);
        }
    }
}

void sinew_definition_forget(sinew_room *room, uint32_t definition)
{
    sinew_packet_pool *packets = &room->context->packets;
    Sinew__V1__News news = SINEW__V1__NEWS__INIT;
    news.kind_case = SINEW__V1__NEWS__KIND_FORGET;
    news.forget = definition;
    sinew_packet *packet =
        sinew_packet_encode_news(packets, &(sinew_codec){&packets->draft}, &news);
    for (sinew_member *at = room->members; at; at = at->next) {
        if (sinew_id_map_remove(&at->rigs_told, definition) || at->watcher.group) {
            sinew_member_post(at, packet);
        }
    }
    sinew_packet_release(packet);
}
