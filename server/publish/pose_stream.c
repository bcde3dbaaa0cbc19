#include "publish/pose_stream.h"

#include "rules/member_quota.h"

#include <inttypes.h>
#include <string.h>

typedef struct track {
    sinew_allocator allocator;
    sinew_compact_encoder *encoder;
    uint64_t step;   /* The actor's, when the newest pose went in. */
    bool is_in_step; /* All who follow it have that pose. */
    float precision;
    bool has_all;
    size_t bone_count;
    sinew_bone bones[]; /* As they were asked for. */
} track;

/* ---- Memory. Tracks have as much again as the world may, so that watching cannot fill a room.
 * ---- */

static void *allocate(void *context, size_t size)
{
    sinew_room *room = context;
    const sinew_house *house = room->house;
    bool fits = size <= house->limits.room_bytes - room->track_bytes &&
                house->host.has_memory(house->host.context, size);
    void *block = fits ? sinew_allocate(&house->world.allocator, 1, size) : NULL;
    room->track_bytes += block ? size : 0;
    return block;
}

static void release(void *context, void *block, size_t size)
{
    sinew_room *room = context;
    room->track_bytes -= size;
    sinew_release(&room->house->world.allocator, block, 1, size);
}

static size_t track_size(size_t bone_count)
{
    return sizeof(track) + bone_count * sizeof(sinew_bone);
}

static void destroy_track(void *item)
{
    track *self = item;
    sinew_allocator allocator = self->allocator;
    sinew_compact_encoder_destroy(self->encoder);
    sinew_release(&allocator, self, 1, track_size(self->bone_count));
}

static void destroy_decoder(void *decoder)
{
    sinew_compact_decoder_destroy(decoder);
}

sinew_id_map sinew_tracks_out(sinew_room *room)
{
    return (sinew_id_map){destroy_track, {allocate, release, room}};
}

sinew_id_map sinew_tracks_in(sinew_room *room)
{
    return (sinew_id_map){destroy_decoder, {allocate, release, room}};
}

/* NULL if out of memory. */
static const sinew_compact_table *table_for(sinew_room *room, sinew_definition *definition,
                                            const sinew_rig *rig)
{
    sinew_compact_table_def def = {
        sizeof def, rig, room->house->world.simd, {allocate, release, room}};
    if (!definition->table) {
        sinew_compact_table_create(&def, &definition->table, NULL);
    }
    return definition->table;
}

/* ---- Writing ---- */

static bool is_for(const track *self, float precision, sinew_channel bones)
{
    return self && self->precision == precision && self->has_all == !bones.bones &&
           (self->has_all ||
            (self->bone_count == bones.count &&
             memcmp(self->bones, bones.bones, bones.count * sizeof *bones.bones) == 0));
}

/* A view may name a bone twice. */
static size_t list_once(const track *self, sinew_bone distinct[SINEW_MAX_BONES])
{
    bool is_listed[SINEW_MAX_BONES] = {0};
    size_t count = 0;
    for (const sinew_bone *bone = self->bones; bone < self->bones + self->bone_count; bone++) {
        if (!is_listed[*bone]) {
            is_listed[*bone] = true;
            distinct[count++] = *bone;
        }
    }
    return count;
}

static track *lay(sinew_room *room, sinew_id_map *tracks, const sinew_actor *actor, float precision,
                  sinew_channel bones)
{
    sinew_id_map_remove(tracks, actor->id);
    size_t count = bones.bones ? bones.count : 0;
    const sinew_compact_table *table =
        table_for(room, actor->profile->rig, sinew_character_rig(room->world, actor->id));
    track *self = table ? sinew_allocate(&tracks->allocator, 1, track_size(count)) : NULL;
    if (!self) {
        return NULL;
    }
    *self = (track){tracks->allocator, .step = UINT64_MAX, .precision = precision,
                    .has_all = !bones.bones, .bone_count = count};
    if (bones.bones) {
        memcpy(self->bones, bones.bones, count * sizeof *self->bones);
    }
    sinew_bone distinct[SINEW_MAX_BONES];
    sinew_compact_encoder_def def = {sizeof def,
                                     table,
                                     precision,
                                     sinew_world_tick_rate(room->world),
                                     self->has_all ? NULL : distinct,
                                     list_once(self, distinct),
                                     .allocator = tracks->allocator};
    if (sinew_compact_encoder_create(&def, &self->encoder, NULL) != SINEW_OK) {
        destroy_track(self);
        return NULL;
    }
    return sinew_id_map_put(tracks, actor->id, self, NULL) == SINEW_OK ? self : NULL;
}

static ProtobufCBinaryData print(const track *self, sinew_compact_receipt receipt,
                                 sinew_codec *codec)
{
    uint8_t usual[2048];
    size_t size = 0;
    bool fits = sinew_compact_encoder_write(self->encoder, receipt, usual, sizeof usual, &size,
                                            NULL) == SINEW_OK;
    uint8_t *bytes = sinew_codec_allocate(codec, size, 1);
    if (bytes && fits) {
        memcpy(bytes, usual, size);
    } else if (bytes) {
        sinew_compact_encoder_write(self->encoder, receipt, bytes, size, &size, NULL);
    }
    return (ProtobufCBinaryData){size, bytes};
}

bool sinew_track_write(sinew_room *room, sinew_id_map *tracks, const sinew_actor *actor,
                       float precision, sinew_channel bones, sinew_reach reach, sinew_codec *codec,
                       Sinew__V1__Pose *pose)
{
    track *self = sinew_id_map_get(tracks, actor->id);
    if (!is_for(self, precision, bones) && !(self = lay(room, tracks, actor, precision, bones))) {
        return false;
    }
    bool is_whole = reach != SINEW_REACH_ALL || !self->is_in_step;
    /* One who only catches up with the others leaves the stream as it is. */
    if (reach != SINEW_REACH_ONE || self->step != actor->step) {
        const sinew_output *output = sinew_character_output(room->world, actor->id);
        if (sinew_compact_encoder_push_pose(self->encoder, output, NULL) != SINEW_OK) {
            sinew_id_map_remove(tracks, actor->id);
            return false;
        }
        self->step = actor->step;
        self->is_in_step = reach != SINEW_REACH_ONE;
    }
    SINEW_PUT(pose, compact,
              print(self, is_whole ? SINEW_COMPACT_WHOLE : SINEW_COMPACT_IN_STEP, codec));
    SINEW_PUT_NONZERO(pose, rig, is_whole ? actor->profile->rig->id : 0);
    return true;
}

/* ---- Reading ---- */

static sinew_compact_decoder *decoder_for(sinew_member *member, const sinew_actor *actor,
                                          const sinew_rig *rig)
{
    sinew_id_map *tracks = &member->frame_tracks;
    sinew_compact_decoder *decoder = sinew_id_map_get(tracks, actor->id);
    if (decoder) {
        return decoder;
    }
    sinew_definition *source = actor->profile->source_rig;
    sinew_compact_decoder_def def = {
        sizeof def, table_for(member->room, source ? source : actor->profile->rig, rig),
        .allocator = tracks->allocator};
    return def.table && sinew_compact_decoder_create(&def, &decoder, NULL) == SINEW_OK &&
                   sinew_id_map_put(tracks, actor->id, decoder, NULL) == SINEW_OK
               ? decoder
               : NULL;
}

static bool has_exact_parts(const Sinew__V1__Frame *message)
{
    return message->when_case != SINEW__V1__FRAME__WHEN__NOT_SET || message->root ||
           message->has_space || message->transforms || message->translations ||
           message->rotations || message->scales;
}

/* bytes counts what the frames come to, since a few can stand for a whole rig. */
static sinew_status read_frame(sinew_member *member, const Sinew__V1__Frame *message,
                               sinew_frame *frame, size_t *bytes, sinew_codec *codec)
{
    const sinew_actor *actor = sinew_cast_find(&member->room->cast, frame->character);
    const sinew_rig *rig = sinew_character_input_rig(member->room->world, frame->character);
    if (!actor) {
        return sinew_fail(codec->error, SINEW_NOT_FOUND, "character", "no character %" PRIu32,
                          frame->character);
    }
    if (has_exact_parts(message)) {
        return sinew_fail(codec->error, SINEW_INVALID, "compact",
                          "stands for the time, the root, the space and the channels; give none");
    }
    *bytes += sinew_rig_bone_count(rig) * sizeof(sinew_transform);
    if (*bytes > sinew_allowed_batch(member)) {
        return sinew_fail_batch(member, "the frames, once decoded, are", codec->error);
    }
    sinew_compact_decoder *decoder = decoder_for(member, actor, rig);
    if (!decoder) {
        return sinew_fail(codec->error, SINEW_LIMIT, "compact",
                          "there is no memory for another stream; send exact frames (room_bytes)");
    }
    sinew_transform *values =
        sinew_codec_allocate(codec, sinew_rig_bone_count(rig), sizeof *values);
    if (!values) {
        return codec->status;
    }
    sinew_status status = sinew_compact_decoder_read(decoder, message->compact.data,
                                                     message->compact.len, codec->error);
    if (status != SINEW_OK) {
        /* To a client, SINEW_PROTOCOL means that the connection is over. */
        return sinew_fail(codec->error, status == SINEW_PROTOCOL ? SINEW_INVALID : status,
                          "compact", "%s", codec->error->message);
    }
    sinew_compact_decoder_frame(decoder, values, frame);
    return SINEW_OK;
}

void sinew_tracks_read(sinew_member *member, const Sinew__V1__Step *message, sinew_frame *frames,
                       sinew_codec *codec)
{
    size_t bytes = 0;
    for (size_t i = 0; i < message->n_frames && codec->status == SINEW_OK; i++) {
        if (message->frames[i]->has_compact) {
            sinew_status status = read_frame(member, message->frames[i], &frames[i], &bytes, codec);
            codec->status = sinew_fail_within(codec->error, status, "frames.%zu", i);
        }
    }
}

sinew_status sinew_track_continue(sinew_member *member, const sinew_actor *actor,
                                  ProtobufCBinaryData last, sinew_error *error)
{
    sinew_compact_decoder *decoder =
        decoder_for(member, actor, sinew_character_input_rig(member->room->world, actor->id));
    return decoder ? sinew_compact_decoder_read(decoder, last.data, last.len, error)
                   : sinew_fail(error, SINEW_NO_MEMORY, NULL, "out of memory for a stream");
}
