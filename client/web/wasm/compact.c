/* Rigs and compact poses. */
#include "compact/table.h"
#include "exchange.h"

/* The caller destroys it. NULL on failure. */
static sinew_rig *unpack_rig(const uint8_t *bytes, size_t size)
{
    const sinew_rig_def *def = web_unpack(&sinew_wire_rig, bytes, size);
    sinew_rig *rig = NULL;
    if (def) {
        sinew_fail_within(&web_error, sinew_rig_create(def, &rig, &web_error), "rig");
    }
    return rig;
}

/* Gives the rest pose, and then the order of the bones. */
static void give_rig(const sinew_rig *rig)
{
    web_give(sinew_rig_rest(rig), sinew_rig_bone_count(rig) * sizeof(sinew_transform));
    web_give(sinew_rig_order(rig), sinew_rig_bone_count(rig) * sizeof(sinew_bone));
}

EXPORT(void, rigRead, const uint8_t *bytes, size_t size)
{
    sinew_rig *rig = unpack_rig(bytes, size);
    if (rig) {
        give_rig(rig);
    }
    sinew_rig_destroy(rig);
}

/* Gives what rigRead() does. */
EXPORT(sinew_compact_table *, tableCreate, const uint8_t *bytes, size_t size)
{
    sinew_rig *rig = unpack_rig(bytes, size);
    sinew_compact_table *table = NULL;
    if (rig) {
        give_rig(rig);
        sinew_compact_table_create(&(sinew_compact_table_def){sizeof(sinew_compact_table_def), rig},
                                   &table, &web_error);
    }
    sinew_rig_destroy(rig);
    return table;
}

EXPORT(void, tableDestroy, sinew_compact_table *table)
{
    sinew_compact_table_destroy(table);
}

EXPORT(double, tableFingerprint, const sinew_compact_table *table)
{
    return table->fingerprint;
}

/* Of the joint at a place in the rig's order, or of the root, which follows the last. */
EXPORT(double, tableWeight, const sinew_compact_table *table, size_t place, size_t which)
{
    sinew_compact_joint joint = place < table->count
                                    ? table->joints[place]
                                    : (sinew_compact_joint){.turn_weight = table->root_turn_weight};
    return (double[]){joint.scale_unit, joint.turn_weight, joint.move_weight}[which];
}

/* ---- Sending ---- */

EXPORT(sinew_compact_encoder *, encoderCreate, const sinew_compact_table *table, float precision,
       uint32_t tick_rate, uint32_t history, const sinew_bone *bones, size_t bone_count)
{
    sinew_compact_encoder_def def = {sizeof def, table,      precision, tick_rate,
                                     bones,      bone_count, history,   .takes_frames = true};
    sinew_compact_encoder *encoder;
    sinew_compact_encoder_create(&def, &encoder, &web_error);
    return encoder;
}

EXPORT(void, encoderDestroy, sinew_compact_encoder *encoder)
{
    sinew_compact_encoder_destroy(encoder);
}

EXPORT(void, encoderPush, sinew_compact_encoder *encoder, size_t bone_count, bool by_tick)
{
    sinew_output pose = web_pose_read(web_poses, bone_count);
    sinew_frame frame = {sizeof frame, .time = pose.time, .root_parts = SINEW_PART_ALL,
                         .root = pose.root, .transforms = {pose.bones, bone_count}};
    if (by_tick) {
        sinew_compact_encoder_push_pose(encoder, &pose, &web_error);
    } else {
        sinew_compact_encoder_push_frame(encoder, &frame, &web_error);
    }
}

/* Writes over both poses, which leaves room for two frames of any rig. Returns the size. */
EXPORT(size_t, encoderWrite, const sinew_compact_encoder *encoder, sinew_compact_receipt receipt)
{
    size_t size = 0;
    sinew_compact_encoder_write(encoder, receipt, web_poses, sizeof web_poses, &size, &web_error);
    return size;
}

/* ---- Receiving ---- */

EXPORT(sinew_compact_decoder *, decoderCreate, const sinew_compact_table *table, uint32_t history)
{
    sinew_compact_decoder_def def = {sizeof def, table, history};
    sinew_compact_decoder *decoder;
    sinew_compact_decoder_create(&def, &decoder, &web_error);
    return decoder;
}

EXPORT(void, decoderDestroy, sinew_compact_decoder *decoder)
{
    sinew_compact_decoder_destroy(decoder);
}

EXPORT(double, decoderReceipt, const sinew_compact_decoder *decoder)
{
    return sinew_compact_decoder_receipt(decoder);
}

/* Returns how many of the rig's bones the pose has. */
EXPORT(size_t, decoderRead, sinew_compact_decoder *decoder, const uint8_t *bytes, size_t size,
       size_t rig_bones)
{
    if (sinew_compact_decoder_read(decoder, bytes, size, &web_error) != SINEW_OK) {
        return 0;
    }
    size_t count;
    const sinew_bone *carried = sinew_compact_decoder_bones(decoder, &count);
    bool is_partial = count < rig_bones;
    sinew_output pose;
    sinew_compact_decoder_pose(decoder, web_poses[is_partial].bones, &pose);
    web_pose_write(web_poses, &pose);
    if (is_partial) {
        web_pose_pick(pose.bones, carried, count);
    }
    return count;
}
