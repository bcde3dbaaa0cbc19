#include "play/compact_stream.h"

#include "support/memory.h"

sinew_status sinew_compact_stream_open(sinew_compact_stream *self, const sinew_rig *rig,
                                       float precision, uint32_t tick_rate, sinew_error *error)
{
    sinew_compact_table_def table = {sizeof table, rig};
    sinew_status status = sinew_compact_table_create(&table, &self->table, error);
    sinew_compact_encoder_def encoder = {sizeof encoder, self->table, precision, tick_rate,
                                         .takes_frames = true};
    return status == SINEW_OK ? sinew_compact_encoder_create(&encoder, &self->encoder, error)
                              : status;
}

void sinew_compact_stream_close(sinew_compact_stream *self)
{
    sinew_compact_decoder_destroy(self->decoder);
    sinew_compact_encoder_destroy(self->encoder);
    sinew_compact_table_destroy(self->table);
    sinew_bytes_free(&self->bytes);
    sinew_bytes_free(&self->bones);
}

static sinew_status write_newest(sinew_compact_stream *self, sinew_compact_receipt receipt,
                                 sinew_compact_bytes *packed, sinew_error *error)
{
    sinew_status status = SINEW_LIMIT;
    for (packed->size = 1; status == SINEW_LIMIT;) {
        uint8_t *room = sinew_bytes_reserve(&self->bytes, packed->size);
        packed->data = room;
        status = room ? sinew_compact_encoder_write(self->encoder, receipt, room,
                                                    self->bytes.capacity, &packed->size, error)
                      : sinew_out_of_memory(error);
    }
    return status;
}

sinew_status sinew_compact_stream_pack(sinew_compact_stream *self, const sinew_frame *frame,
                                       bool is_whole, sinew_compact_bytes *packed,
                                       sinew_error *error)
{
    sinew_status status = sinew_compact_encoder_push_frame(self->encoder, frame, error);
    return status == SINEW_OK
               ? write_newest(self, is_whole ? SINEW_COMPACT_WHOLE : SINEW_COMPACT_IN_STEP, packed,
                              error)
               : status;
}

sinew_status sinew_compact_stream_round_off(sinew_compact_stream *self, const sinew_output **pose,
                                            sinew_error *error)
{
    /* What the format cannot hold, a server sends exact. */
    if (sinew_compact_encoder_push_pose(self->encoder, *pose, NULL) != SINEW_OK) {
        return SINEW_OK;
    }
    sinew_compact_decoder_def def = {sizeof def, self->table};
    sinew_compact_bytes packed;
    void *bones = sinew_bytes_reserve(&self->bones, (*pose)->bone_count * sizeof(sinew_transform));
    sinew_status status = !bones ? sinew_out_of_memory(error)
                          : self->decoder
                              ? SINEW_OK
                              : sinew_compact_decoder_create(&def, &self->decoder, error);
    status =
        status == SINEW_OK ? write_newest(self, SINEW_COMPACT_IN_STEP, &packed, error) : status;
    if (status == SINEW_OK) {
        status = sinew_compact_decoder_read(self->decoder, packed.data, packed.size, error);
    }
    if (status == SINEW_OK) {
        self->output = **pose;
        sinew_compact_decoder_pose(self->decoder, bones, &self->output);
        *pose = &self->output;
    }
    return status;
}
