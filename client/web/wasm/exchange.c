#include "exchange.h"

#include "wire/envelope.h"

sinew_error web_error;
web_pose web_poses[2];
sinew_arena web_arena;

EXPORT(sinew_error *, errorAddress, void)
{
    return &web_error;
}

EXPORT(web_pose *, poseAddress, size_t index)
{
    return &web_poses[index];
}

EXPORT(void *, reserve, size_t size)
{
    void *block = sinew_arena_allocate_unzeroed(&web_arena, size, 1);
    if (!block) {
        sinew_out_of_memory(&web_error);
    }
    return block;
}

EXPORT(void, clear, void)
{
    sinew_arena_clear(&web_arena);
}

sinew_output web_pose_read(const web_pose *pose, size_t bone_count)
{
    const double *n = pose->root;
    return (sinew_output){
        .tick = (int64_t)pose->tick,
        .time = pose->time,
        .jump_tick = (int64_t)pose->jump_tick,
        .root = {{n[0], n[1], n[2]},
                 {(float)n[3], (float)n[4], (float)n[5], (float)n[6]},
                 {(float)n[7], (float)n[8], (float)n[9]}},
        .bones = pose->bones,
        .bone_count = bone_count,
    };
}

void web_pose_write(web_pose *pose, const sinew_output *output)
{
    const sinew_placement *root = &output->root;
    const float floats[] = {root->rotation.x, root->rotation.y, root->rotation.z, root->rotation.w,
                            root->scale.x,    root->scale.y,    root->scale.z};
    pose->tick = (double)output->tick;
    pose->time = output->time;
    pose->jump_tick = (double)output->jump_tick;
    memcpy(pose->root, &root->translation, sizeof root->translation);
    for (size_t i = 0; i < SINEW_COUNT(floats); i++) {
        pose->root[3 + i] = (double)floats[i];
    }
}

void web_pose_pick(const sinew_transform *bones, const sinew_bone *indices, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        web_poses->bones[i] = bones[indices[i]];
        web_poses->indices[i] = indices[i];
    }
}

void web_give_message(const sinew_mapping *mapping, const void *value)
{
    sinew_codec codec = {&web_arena, &web_error, web_error.status};
    const ProtobufCMessage *message = sinew_encode(&codec, mapping, NULL, value);
    size_t size = web_ok() ? protobuf_c_message_get_packed_size(message) : 0;
    uint8_t *bytes = sinew_codec_allocate_unzeroed(&codec, size + 1, 1);
    if (bytes) {
        sinew_envelope_pack(message, bytes);
        web_give(bytes, size);
    }
}

void *web_unpack(const sinew_mapping *mapping, const uint8_t *bytes, size_t size)
{
    ProtobufCMessage *message = NULL;
    sinew_codec codec = {&web_arena, &web_error};
    codec.status =
        sinew_envelope_unpack(mapping->descriptor, bytes, size, &web_arena, &message, &web_error);
    void *value = sinew_decode(&codec, mapping, NULL, message);
    return web_ok() ? value : NULL;
}
