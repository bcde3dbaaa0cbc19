#include "publish/level_news.h"

#include "publish/prediction_reports.h"
#include "publish/watch_group.h"

static sinew_packet *encode(const sinew_room *room, sinew_command command, sinew_bulk *bulk,
                            bool has_mesh)
{
    sinew_piece_def bare;
    if (bulk && !has_mesh) {
        bare = *command.put_piece;
        bare.mesh = NULL;
        bare.built_mesh = NULL;
        command.put_piece = &bare;
    }
    sinew_packet_pool *packets = &room->context->packets;
    sinew_codec codec = {&packets->draft};
    Sinew__V1__News news = SINEW__V1__NEWS__INIT;
    news.kind_case = SINEW__V1__NEWS__KIND_LEVEL;
    news.level = sinew_encode(&codec, &sinew_wire_command, NULL, &command);
    return sinew_packet_encode_bulky_news(packets, &codec, &news, has_mesh ? bulk : NULL);
}

static sinew_bulk *bulk_of(const sinew_room *room, const sinew_piece_def *piece)
{
    const sinew_room_mesh *mesh = sinew_room_mesh_find(room, piece->built_mesh);
    return mesh ? mesh->bulk : NULL;
}

void sinew_level_send(sinew_member *member, bool has_meshes)
{
    sinew_piece_def piece = {sizeof piece};
    sinew_command put = {SINEW_COMMAND_PUT_PIECE, .put_piece = &piece};
    for (size_t i = 0; sinew_world_piece(member->room->world, i, NULL, &piece); i++) {
        sinew_packet *packet = encode(member->room, put, bulk_of(member->room, &piece), has_meshes);
        sinew_member_post(member, packet);
        sinew_packet_release(packet);
    }
}

void sinew_level_report(sinew_member *member)
{
    sinew_piece_def piece = {sizeof piece};
    sinew_command put = {SINEW_COMMAND_PUT_PIECE, .put_piece = &piece};
    for (size_t i = 0; sinew_world_piece(member->room->world, i, NULL, &piece); i++) {
        sinew_report_to(member, &put, bulk_of(member->room, &piece));
    }
}

void sinew_level_broadcast(const sinew_member *author, const sinew_command *command,
                           sinew_bulk *bulk)
{
    const sinew_room *room = author->room;
    sinew_packet *packets[2] = {0}; /* Without the mesh, and with it. */
    for (const sinew_watch_group *group = room->groups; group; group = group->next) {
        bool has_mesh = bulk && !group->terms->no_meshes;
        if (!packets[has_mesh]) {
            packets[has_mesh] = encode(room, *command, bulk, has_mesh);
        }
        /* No budget for poses could pay for a map. */
        for (sinew_member *at = group->watchers; at; at = at->watcher.next) {
            (command->kind == SINEW_COMMAND_PLACE ? sinew_member_tell
                                                  : sinew_member_post)(at, packets[has_mesh]);
        }
    }
    sinew_packet_release(packets[0]);
    sinew_packet_release(packets[1]);
    sinew_report_to_all(author, command, bulk);
}

void sinew_level_broadcast_event(const sinew_member *author, const sinew_event *event,
                                 const double *time)
{
    time = event->has_time ? &event->time : time;
    sinew_place_list list = {sizeof list, &event->place, 1, time != NULL, time ? *time : 0};
    sinew_level_broadcast(author, &(sinew_command){SINEW_COMMAND_PLACE, .place = &list}, NULL);
}
