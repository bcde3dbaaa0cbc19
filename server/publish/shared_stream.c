#include "publish/shared_stream.h"

#include "publish/results.h"

#include <string.h>

/* A lone watcher on the stream needs the least. It grows when a watcher's bases have left it. */
enum { LEAST_HISTORY = 4, MOST_HISTORY = 64 };

struct sinew_shared_stream {
    struct sinew_shared_stream *next; /* Of the same character. */
    sinew_room_character *character;
    const sinew_watch_group *group; /* Whose view picks the bones. NULL: it has them all. */
    float precision;
    size_t holders;
    sinew_account *payer;

    sinew_compact_encoder *encoder;
    uint32_t history;
    uint64_t first, newest; /* The first pose that this encoder had, and the last. */
    uint64_t step;          /* The character's, when that went in. */

    /* The last delta that was written of that pose, since most watchers need the same. */
    sinew_pose_bases cached_for;
    size_t cached_size;
    uint8_t cached[256];
};

static sinew_compact_encoder *create_encoder(sinew_room *room, const sinew_shared_stream *self,
                                             uint32_t history, sinew_codec *codec)
{
    sinew_results results = sinew_results_for_watchers(
        room, self->group ? self->group->terms->view : NULL, NULL, SINEW_STREAM_DELTA, NULL);
    sinew_channel bones = sinew_results_pick_bones(&results, self->character->id, codec);
    room->stream_payer = self->payer;
    return codec->status == SINEW_OK
               ? sinew_pose_encoder_create(room, self->character, self->precision, bones, history)
               : NULL;
}

static const sinew_allocator *allocator_of(const sinew_room_character *character)
{
    return &character->owner->room->context->world.allocator;
}

sinew_shared_stream *sinew_shared_stream_hold(sinew_room *room, sinew_room_character *character,
                                              const sinew_watch_group *group, float precision,
                                              sinew_account *payer, sinew_codec *codec)
{
    const Sinew__V1__View *view = group->terms->view;
    group = view && (view->no_bones || view->n_bones > 0) ? group : NULL;
    sinew_shared_stream *self = character->shared_streams;
    while (self && (self->group != group || self->precision != precision)) {
        self = self->next;
    }
    if (self) {
        self->holders++;
        return self;
    }
    self = sinew_allocate(allocator_of(character), 1, sizeof *self);
    if (!self) {
        return NULL;
    }
    *self = (sinew_shared_stream){character->shared_streams, character, group, precision, 1, payer,
                                  .history = LEAST_HISTORY,  .first = 1};
    character->shared_streams = self;
    self->encoder = create_encoder(room, self, self->history, codec);
    if (!self->encoder) {
        sinew_shared_stream_release(self);
        return NULL;
    }
    return self;
}

void sinew_shared_stream_release(sinew_shared_stream *stream)
{
    if (!stream || --stream->holders > 0) {
        return;
    }
    sinew_shared_stream **link = &stream->character->shared_streams;
    while (*link != stream) {
        link = &(*link)->next;
    }
    *link = stream->next;
    sinew_compact_encoder_destroy(stream->encoder);
    sinew_release(allocator_of(stream->character), stream, 1, sizeof *stream);
}

/* ---- Writing ---- */

static bool is_forgotten(const sinew_shared_stream *self, uint64_t number)
{
    return number >= self->first && self->newest - number > self->history;
}

static bool holds(const sinew_shared_stream *self, uint64_t number)
{
    return number >= self->first && !is_forgotten(self, number);
}

/* It costs each of its watchers one whole pose. */
static void grow(sinew_room *room, sinew_shared_stream *self, sinew_codec *codec)
{
    sinew_compact_encoder *longer = create_encoder(room, self, 4 * self->history, codec);
    if (longer) {
        sinew_compact_encoder_destroy(self->encoder);
        self->encoder = longer;
        self->history *= 4;
        self->first = self->newest + 1;
    }
}

static bool push(const sinew_room *room, sinew_shared_stream *self)
{
    if (self->newest >= self->first && self->step == self->character->step) {
        return true;
    }
    const sinew_output *output = sinew_character_output(room->world, self->character->id);
    if (sinew_compact_encoder_push_pose(self->encoder, output, NULL) != SINEW_OK) {
        return false;
    }
    self->newest++;
    self->step = self->character->step;
    self->cached_size = 0;
    return true;
}

static ProtobufCBinaryData encode(sinew_shared_stream *self, sinew_pose_bases bases,
                                  sinew_codec *codec)
{
    uint32_t lead = bases.base ? (uint32_t)(self->newest - bases.base) : 0;
    uint32_t gap = bases.older ? (uint32_t)(bases.base - bases.older) : 0;
    size_t size = self->cached_size;
    if (size == 0 || memcmp(&bases, &self->cached_for, sizeof bases) != 0) {
        bool fits = sinew_compact_encoder_write_from(self->encoder, lead, gap, self->cached,
                                                     sizeof self->cached, &size, NULL) == SINEW_OK;
        self->cached_for = bases;
        self->cached_size = fits ? size : 0;
    }
    uint8_t *bytes = sinew_codec_allocate(codec, size, 1);
    if (bytes && self->cached_size > 0) {
        memcpy(bytes, self->cached, size);
    } else if (bytes) {
        sinew_compact_encoder_write_from(self->encoder, lead, gap, bytes, size, &size, NULL);
    }
    return (ProtobufCBinaryData){size, bytes};
}

uint64_t sinew_shared_stream_write(sinew_room *room, sinew_shared_stream *stream,
                                   sinew_pose_bases bases, sinew_codec *codec,
                                   Sinew__V1__Pose *pose)
{
    if (stream->history < MOST_HISTORY &&
        (is_forgotten(stream, bases.base) || is_forgotten(stream, bases.older))) {
        grow(room, stream, codec);
    }
    if (!push(room, stream)) {
        return 0;
    }
    bases.base = holds(stream, bases.base) && bases.base < stream->newest ? bases.base : 0;
    bases.older = bases.base && holds(stream, bases.older) ? bases.older : 0;
    SINEW_PUT(pose, compact, encode(stream, bases, codec));
    SINEW_PUT_NONZERO(pose, rig, bases.base ? 0 : stream->character->profile->rig->id);
    return stream->newest;
}
