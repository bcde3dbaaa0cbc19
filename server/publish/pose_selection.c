/* Which characters a watcher has been told of, and which of their poses it has. */
#include "publish/selection_state.h"

#include <string.h>

static const sinew_allocator *allocator_of(const sinew_member *member)
{
    return &member->room->context->world.allocator;
}

/* ---- Its characters ---- */

/* Where that id is, or would go. */
static sinew_selected *place_of(const sinew_selection *self, sinew_character_id id)
{
    size_t low = 0, high = self->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (self->entries[middle].priority.character->id < id) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return self->entries + low;
}

sinew_selected *sinew_selection_find(const sinew_selection *self, sinew_character_id id)
{
    sinew_selected *found = self && self->count > 0 ? place_of(self, id) : NULL;
    return found && found < self->entries + self->count && found->priority.character->id == id
               ? found
               : NULL;
}

void sinew_selection_add(sinew_member *member, sinew_room_character *character)
{
    sinew_selection *self = member->watcher.selection;
    if (!self) {
        return;
    }
    if (!sinew_reserve(allocator_of(member), &self->entries, &self->capacity, self->count + 1,
                       sizeof(sinew_selected))) {
        sinew_member_post(member, NULL);
        return;
    }
    sinew_selected *place = place_of(self, character->id);
    memmove(place + 1, place, (size_t)(self->entries + self->count++ - place) * sizeof *place);
    /* As if it had long waited, so that it appears at once. */
    *place = (sinew_selected){{character},
                              .sent_at = sinew_room_budget_clock(member->room) - 1,
                              .introduced = member->counted};
    self->planned_at = -HUGE_VAL;
}

void sinew_selection_remove(sinew_member *member, const sinew_room_character *character)
{
    sinew_selection *self = member->watcher.selection;
    sinew_selected *gone = sinew_selection_find(self, character->id);
    if (gone) {
        sinew_shared_stream_release(gone->stream);
        memmove(gone, gone + 1, (size_t)(self->entries + --self->count - gone) * sizeof *gone);
    }
}

void sinew_selection_update(sinew_member *member)
{
    sinew_watcher *watcher = &member->watcher;
    const sinew_outbox *outbox = member->outbox;
    /* A group's packets have no order, so one that has had datagrams cannot go back to those. */
    bool has_datagrams = outbox && (outbox->datagram_bytes > 0 || outbox->pose_order > 0);
    if (!watcher->group || watcher->selection ||
        !(watcher->budget.bandwidth > 0 || member->hidden || has_datagrams)) {
        return;
    }
    watcher->selection = sinew_allocate(allocator_of(member), 1, sizeof(sinew_selection));
    if (!watcher->selection) {
        watcher->paused = true;
        sinew_member_post(member, NULL);
        return;
    }
    watcher->selection->flights.allocator = *allocator_of(member);
    watcher->behind = false;
    watcher->news_bytes = 0;
    for (size_t i = 0; i < member->room->characters.count; i++) {
        sinew_room_character *character = sinew_room_character_at(member->room, i);
        if (sinew_watches(member, character)) {
            sinew_selection_add(member, character);
        }
    }
    sinew_room_want_write(member->room);
}

void sinew_selection_close(sinew_member *member)
{
    sinew_selection *self = member->watcher.selection;
    if (self) {
        for (size_t i = 0; i < self->count; i++) {
            sinew_shared_stream_release(self->entries[i].stream);
        }
        sinew_bytes_free(&self->flights);
        sinew_release(allocator_of(member), self->entries, self->capacity, sizeof(sinew_selected));
        sinew_release(allocator_of(member), self, 1, sizeof *self);
        member->watcher.selection = NULL;
    }
}

/* ---- What it has ---- */

void sinew_selected_note_arrival(sinew_selected *e, sinew_sent_pose pose)
{
    if (pose.number > e->base.number) {
        e->older = e->base;
        e->base = pose;
    }
}

void sinew_selected_forget_bases(sinew_selected *e)
{
    e->base = e->older = (sinew_sent_pose){0};
    e->first_tag = UINT64_MAX;
}

void sinew_watcher_note_fate(sinew_member *member, uint64_t tag, bool has_arrived)
{
    sinew_selection *self = member->watcher.selection;
    while (self && sinew_bytes_size(&self->flights) > 0) {
        sinew_pose_in_flight oldest;
        memcpy(&oldest, sinew_bytes_front(&self->flights), sizeof oldest);
        if (oldest.tag > tag) {
            return;
        }
        sinew_bytes_consume(&self->flights, sizeof oldest);
        sinew_selected *e = sinew_selection_find(self, oldest.character);
        bool is_lost = !has_arrived || oldest.tag < tag;
        if (e) {
            e->losses = is_lost ? e->losses + 1 : 0;
        }
        if (e && !is_lost && e->is_in_datagrams && oldest.tag >= e->first_tag) {
            sinew_selected_note_arrival(e, oldest.pose);
        }
        if (e && e->open_tag == oldest.tag) {
            e->open_tag = 0;
            e->sent_step = is_lost ? 0 : e->sent_step;
            e->sent_at -= is_lost && e->priority.rate > 0 ? 1 / (double)e->priority.rate : 0;
        }
    }
}
