#include "fbx_sample.h"

#include "fbx_binary_form.h"

enum { MOST_BONES = 8 };

static const char *either(const char *given, const char *usual)
{
    return given ? given : usual;
}

void write_sample(sample file)
{
    write_text("file",
               "FBXHeaderExtension: { FBXVersion: 7400 %s }\n"
               "GlobalSettings: { Properties70: { %s } }\n"
               "Definitions: { %s }\n"
               "Objects: {\n"
               "Model: 1, 'Model::rig:hips', 'LimbNode' { Properties70: {\n"
               "P: 'Lcl Translation', 'type', '', '', 0, 100, 0 %s } }\n"
               "Model: 2, 'Model::rig:arm', 'LimbNode' { Properties70: { %s } }\n"
               "Model: 3, 'Model::rig:hand', 'LimbNode' { Properties70: {\n"
               "P: 'Lcl Translation', 'type', '', '', 10, 0, 0 %s } }\n"
               "AnimationStack: 4, 'AnimStack::wave', '' { Properties70: { %s } }\n"
               "AnimationLayer: 5, 'AnimLayer::base', '' { }\n"
               "AnimationCurveNode: 6, 'AnimCurveNode::R', '' { }\n"
               "AnimationCurve: 7, 'AnimCurve::', '' { %s }\n"
               "%s}\n"
               "Connections: {\n"
               "C: 'OO', 1, 0 C: 'OO', 2, 1 C: 'OO', 3, 2 C: 'OO', 5, 4 C: 'OO', 6, 5\n"
               "C: 'OP', 6, 2, '%s' C: 'OP', 7, 6, 'd|%s'\n"
               "%s}\n",
               either(file.header, ""), either(file.settings, ""), either(file.templates, ""),
               either(file.hips, ""), either(file.arm, ""), either(file.hand, ""),
               either(file.take, ""),
               either(file.curve, "KeyTime: *2 { a: 0," SECOND " } KeyValueFloat: *2 { a: 0,90 }"),
               either(file.objects, ""), either(file.property, "Lcl Rotation"),
               either(file.axis, "Z"), either(file.connections, ""));
}

typedef struct outcome {
    char character[4096];
    int64_t last_tick;
    sinew_transform pose[MOST_BONES];
} outcome;

static void play_file(scratch *s, const char *path, outcome *out)
{
    load(s, path);
    load_clip(s, path, NULL);
    memset(out, 0, sizeof *out);
    append(out->character, sizeof out->character, "%s", printed(s));
    out->last_tick = sinew_clip_last_tick(s->clip);
    const sinew_frame *frame = sinew_clip_frame(s->clip, 25);
    assert_in_range(frame->transforms.count, 1, MOST_BONES);
    memcpy(out->pose, frame->transforms.values, frame->transforms.count * sizeof *out->pose);
}

void play_every_form(scratch *s, unsigned version)
{
    char text[FBX_FORM_ROOM] = "";
    FILE *file = fopen("file", "r");
    assert_non_null(file);
    assert_in_range(fread(text, 1, sizeof text - 1, file), 1, sizeof text - 2);
    fclose(file);

    const fbx_form forms[] = {{version},
                              {version, .is_big_endian = true, .is_compressed = true},
                              {version < 7000 ? version : 7500, .is_compressed = true}};
    outcome of_binary[COUNT(forms)], of_text;
    for (size_t i = 0; i < COUNT(forms); i++) {
        unsigned char bytes[FBX_FORM_ROOM];
        write_bytes("binary", bytes, fbx_binary_form(text, forms[i], bytes));
        play_file(s, "binary", &of_binary[i]);
    }
    play_file(s, "file", &of_text);
    for (size_t i = 0; i < COUNT(forms); i++) {
        assert_memory_equal(&of_binary[i], &of_text, sizeof of_text);
    }
}

void play(scratch *s, sample file)
{
    write_sample(file);
    play_every_form(s, 7400);
}

sinew_affine posed(scratch *s, int64_t tick, const char *name)
{
    sinew_affine skeleton[MOST_BONES];
    sinew_rig_to_skeleton(s->asset->rig, sinew_clip_frame(s->clip, tick)->transforms.values,
                          skeleton);
    return skeleton[bone_named(s, name)];
}

sinew_vec3 hand_at(scratch *s, int64_t tick)
{
    return posed(s, tick, "rig:hand").origin;
}
