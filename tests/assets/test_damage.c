/* Every reader, on files that are cut short or changed and with allocations that fail. Each must
 * load or refuse with a cause; the sanitizers see the rest. */

#include "scratch.h"

#include <jansson.h>
#include <stdlib.h>

static const char character[] =
    "{'rig': {'bones': [{'name': 'a'}, {'name': 'b', 'parent': 'a', 'scale': [1, 2, 3]}],"
    "'humanoid': {'Hips': 'a'}}, 'source_rig': {'file': 'motion', 'humanoid': {'Head': 'b'}},"
    "'variables': {'v': 1}, 'wind': {'seed': 1}, 'presets': ['p'], 'profiles': {'x': {}},"
    "'stack': [{'name': 'm', 't': {'c': [[0, 1]], 'l': [{'x': 1}]}, 'bindings': {'a': 'v'}}],"
    "'states': {'s': {'enter': [{'set': {'modifier': 'm', 'field': 'a', 'value': 1}}]}},"
    "'property_sets': {'p': {'t': {}}}, 'hitboxes': [{'bone': 'a', 'radius': 1}]}";

static const char motion[] = "HIERARCHY\nROOT a{OFFSET 0 1 0 CHANNELS 2 Xposition Zrotation\n"
                             "JOINT b{OFFSET 0 1 0 CHANNELS 1 Yscale End Site{OFFSET 0 1 0}}}\n"
                             "MOTION\nFrames: 2\nFrame Time: .1\n1 2 3\n4 5e1 6\n";

#define NODES                                                                                      \
    "'nodes':[{'children':[1]},{'children':[2],'translation':[0,1,0]},{'extensions':{"             \
    "'VRMC_node_constraint':{'constraint':{'aim':{'source':0,'aimAxis':'PositiveX'}}}}}],"

static const char avatar[] =
    "{" NODES "'extensions':{'VRMC_vrm':{'humanoid':{'humanBones':{'hips':{'node':0}}}},"
    "'VRMC_springBone':{'colliders':[{'node':0,'shape':{'capsule':{'tail':[0,1,0]}}}],"
    "'colliderGroups':[{'colliders':[0]}],'springs':[{'center':0,'colliderGroups':[0],"
    "'joints':[{'node':0},{'node':1,'dragForce':1},{'node':2}]}]}},'buffers':[{}],"
    "'bufferViews':[{'buffer':0,'byteLength':32}],'accessors':[{'bufferView':0,'count':2,"
    "'componentType':5126,'type':'SCALAR'},{'bufferView':0,'byteOffset':8,'count':2,'type':'VEC3',"
    "'componentType':5126,'sparse':{'count':1,'values':{'bufferView':0},'indices':{'bufferView':0,"
    "'componentType':5121}}}],'animations':[{'samplers':[{'input':0,'output':1}],"
    "'channels':[{'sampler':0,'target':{'node':1,'path':'scale'}}]}]}";

static const char old_avatar[] =
    "{" NODES "'extensions':{'VRM':{'humanoid':{'humanBones':[{'bone':'hips','node':0}]},"
    "'secondaryAnimation':{'boneGroups':[{'bones':[1],'colliderGroups':[0]}],"
    "'colliderGroups':[{'node':0,'colliders':[{'offset':{'x':1},'radius':1}]}]}}}}";

static const char frames_file[] =
    "{'time':0,'root':{'scale':[1,1,1]},'bones':{'a':{'rotation':[0,0,0,1]}},'variables':{'v':1},"
    "'events':[{'insert':{'modifier':{'t':{}}}},{'property_set':{'name':'p','t':{}}},{'wind':{}},"
    "{'tag':{'value':1}},{'shot':{'origin':[0,0,0],'direction':[1,0,0]}}]}\r\n{'tick':1}";

static const char *const samples[] = {"character", "motion", "avatar", "old_avatar", "frames"};

static void write_samples(void)
{
    static const float keys[] = {0, 1, 1, 1, 1, 2, 2, 2};
    write_text("character", "%s", character);
    write_text("motion", "%s", motion);
    write_glb("avatar", avatar, keys, sizeof keys);
    write_text("old_avatar", "%s", old_avatar);
    write_text("frames", "%s", frames_file);
}

static sinew_status read_frames(scratch *s, const char *path)
{
    sinew_frames *frames = NULL;
    const sinew_frames_line *line = NULL;
    sinew_status status = try_load(s, "motion");
    if (status == SINEW_OK) {
        status = sinew_frames_open(path, s->asset->rig, NULL, &frames, &s->error);
    }
    while (status == SINEW_OK &&
           (status = sinew_frames_read(frames, &line, &s->error)) == SINEW_OK && line) {
        assert_int_equal(line->frame->size, sizeof *line->frame);
    }
    sinew_frames_close(frames);
    return status;
}

/* Does with the file at path all that can be done with that sample. */
static sinew_status use(scratch *s, const char *sample, const char *path)
{
    if (strcmp(sample, "frames") == 0) {
        return read_frames(s, path);
    }
    sinew_status status = try_load(s, path);
    if (status == SINEW_OK) {
        bool has_clip = strcmp(sample, "motion") == 0 || strcmp(sample, "avatar") == 0;
        status = try_clip(s, has_clip ? path : "avatar", NULL);
    }
    if (status == SINEW_OK) {
        assert_int_equal(sinew_clip_frame(s->clip, 3)->tick, 3);
        assert_non_null(printed(s));
    }
    return status;
}

static void use_damaged(scratch *s, const char *sample, const char *bytes, size_t size)
{
    write_bytes("damaged", bytes, size);
    s->error = (sinew_error){0};
    if (use(s, sample, "damaged") != SINEW_OK) {
        assert_true(s->error.field[0] && s->error.message[0]);
    }
}

static void survives_every_cut_and_changed_byte(void **state)
{
    static const char replacements[] = "029-\"{[,x\xff";
    write_samples();
    for (size_t i = 0; i < COUNT(samples); i++) {
        assert_int_equal(use(*state, samples[i], samples[i]), SINEW_OK);
        char bytes[4096];
        FILE *file = fopen(samples[i], "rb");
        assert_non_null(file);
        size_t size = fread(bytes, 1, sizeof bytes, file);
        fclose(file);
        for (size_t at = 0; at < size; at++) {
            use_damaged(*state, samples[i], bytes, at);
            char kept = bytes[at];
            bool is_digit = kept >= '0' && kept <= '9';
            for (size_t k = 0; k < (is_digit ? 3 : 1); k++) {
                bytes[at] = replacements[is_digit ? k : at % sizeof replacements];
                use_damaged(*state, samples[i], bytes, size);
            }
            bytes[at] = kept;
        }
    }
}

static long allocations_left;

static void *allocate_for_a_while(size_t size)
{
    return allocations_left-- > 0 ? malloc(size) : NULL;
}

static void survives_running_out_of_memory_for_json(void **state)
{
    write_samples();
    json_set_alloc_funcs(allocate_for_a_while, free);
    for (size_t i = 0; i < COUNT(samples); i++) {
        for (long allowed = 0;; allowed++) {
            allocations_left = allowed;
            sinew_status status = use(*state, samples[i], samples[i]);
            assert_int_equal(status == SINEW_OK, allocations_left >= 0);
            if (status == SINEW_OK) {
                break;
            }
        }
    }
    json_set_alloc_funcs(malloc, free);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(survives_every_cut_and_changed_byte),
        SCRATCH_TEST(survives_running_out_of_memory_for_json),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
