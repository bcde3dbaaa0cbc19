#include "publish/watch_group.h"

#include "publish/results.h"

#include <stdlib.h>
#include <string.h>

static int compare_ids(const void *a, const void *b)
{
    sinew_character_id x = *(const sinew_character_id *)a, y = *(const sinew_character_id *)b;
    return (x > y) - (x < y);
}

bool sinew_watch_group_covers(const sinew_watch_group *group, sinew_character_id id)
{
    return group && (group->terms->n_characters == 0 ||
                     bsearch(&id, group->terms->characters, group->terms->n_characters, sizeof id,
                             compare_ids));
}

/* Leaves out what each watcher has to itself. */
static sinew_watch_group *make_group(const Sinew__V1__Subscription *subscription,
                                     sinew_allocator allocator)
{
    Sinew__V1__Subscription terms = *subscription;
    terms.has_paused = terms.has_backlog = false;
    size_t size = protobuf_c_message_get_packed_size(&terms.base);
    sinew_arena arena = {allocator};
    sinew_watch_group *group = sinew_arena_allocate(&arena, 1, sizeof *group + size);
    ProtobufCMessage *copy = NULL;
    if (group) {
        group->key = (ProtobufCBinaryData){size, (uint8_t *)(group + 1)};
        sinew_envelope_pack(&terms.base, group->key.data);
        sinew_envelope_unpack(terms.base.descriptor, group->key.data, size, &arena, &copy, NULL);
    }
    if (!copy) {
        sinew_arena_free(&arena);
        return NULL;
    }
    group->terms = (const Sinew__V1__Subscription *)copy;
    group->arena = arena;
    return group;
}

sinew_status sinew_watch_group_find(sinew_room *room, Sinew__V1__Subscription *subscription,
                                    sinew_watch_group **group, sinew_error *error)
{
    size_t count = subscription->n_characters, most = room->context->limits.room_characters;
    if (count > most) {
        return sinew_fail(error, SINEW_LIMIT, "characters",
                          "%zu is over the limit of %zu (room_characters)", count, most);
    }
    sinew_status status = sinew_view_check(subscription->view, error);
    if (status != SINEW_OK) {
        return status;
    }
    if (subscription->view && subscription->view->changed_only) {
        return sinew_fail(error, SINEW_INVALID, "view.changed_only",
                          "is for replies: a watcher has no frames to take the other bones from");
    }
    if (count > 0) {
        qsort(subscription->characters, count, sizeof *subscription->characters, compare_ids);
    }
    sinew_watch_group *made = make_group(subscription, room->context->world.allocator);
    if (!made) {
        return sinew_fail(error, SINEW_NO_MEMORY, NULL, "out of memory for a subscription");
    }
    for (*group = room->groups; *group; *group = (*group)->next) {
        if ((*group)->key.len == made->key.len &&
            memcmp((*group)->key.data, made->key.data, made->key.len) == 0) {
            sinew_arena_free(&made->arena);
            return SINEW_OK;
        }
    }
    made->streams = sinew_pose_streams_open(room);
    made->next = room->groups;
    *group = room->groups = made;
    return SINEW_OK;
}

void sinew_watch_group_move(sinew_member *member, sinew_watch_group *group)
{
    sinew_watch_group *old = member->watcher.group;
    sinew_member_note_change(member);
    if (old) {
        sinew_member **link = &old->watchers;
        while (*link != member) {
            link = &(*link)->watcher.next;
        }
        *link = member->watcher.next;
    }
    member->watcher = (sinew_watcher){group, group ? group->watchers : NULL};
    if (group) {
        group->watchers = member;
    }
    if (old && !old->watchers) {
        sinew_watch_group **link = &member->room->groups;
        while (*link != old) {
            link = &(*link)->next;
        }
        *link = old->next;
        sinew_id_map_free(&old->streams);
        sinew_arena_free(&old->arena);
    }
}

void sinew_watcher_configure(sinew_member *member, const Sinew__V1__Subscription *subscription)
{
    enum { USUAL_BACKLOG = 1 << 20 };
    uint64_t backlog = subscription->backlog ? subscription->backlog : USUAL_BACKLOG;
    const sinew_limits *limits = &member->room->context->limits;
    size_t most = sinew_is_authority(member) || limits->queued_bytes < limits->player_batch_bytes
                      ? limits->queued_bytes
                      : limits->player_batch_bytes;
    member->watcher.backlog = backlog < most ? (size_t)backlog : most;
    member->watcher.paused = subscription->paused;
}
