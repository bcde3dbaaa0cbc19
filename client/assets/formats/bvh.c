#include "formats/bvh.h"

#include "base/scanner.h"
#include "support/text.h"

#include <sinew/math.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { PARTS = 3, MOST_CHANNELS = 9 };

/* A channel is 3 * part + axis. */
static const char *const channel_names[MOST_CHANNELS] = {
    "Xposition", "Yposition", "Zposition", "Xrotation", "Yrotation",
    "Zrotation", "Xscale",    "Yscale",    "Zscale",
};
static const sinew_part parts[PARTS] = {SINEW_PART_TRANSLATION, SINEW_PART_ROTATION,
                                        SINEW_PART_SCALE};
static const size_t widths[PARTS] = {3, 4, 3};

/* One CHANNELS line. A row of the motion holds their numbers in the file's order. */
typedef struct channel_group {
    sinew_bone bone;
    size_t count;
    uint8_t channels[MOST_CHANNELS];
    float *values[PARTS]; /* Of its track for each part, if it has one. */
} channel_group;

typedef struct bvh {
    sinew_scanner in;
    sinew_model *model;
    channel_group *groups;
    size_t group_count;
    bool *has_channels; /* For each bone. */
    size_t row_length;
} bvh;

/* ---- HIERARCHY ---- */

static void check_encoding(sinew_reader *reader, const char *name)
{
    for (const char *at = name; *at;) {
        size_t length = sinew_text_character(at);
        if (length == 0 && (unsigned char)*at >= 0x80) {
            sinew_reader_fail(reader, SINEW_INVALID, NULL,
                              "the name \"%.64s\" is in another encoding; save the file as UTF-8",
                              name);
        }
        at += length ? length : 1;
    }
}

static sinew_bone open_joint(bvh *file, sinew_bone parent, bool is_end)
{
    sinew_model *model = file->model;
    const char *name = sinew_scan_name(&file->in);
    if (!name) {
        return parent;
    }
    char made[SINEW_MAX_NAME + sizeof "_end"];
    if (is_end) {
        snprintf(made, sizeof made, "%s_end", model->bones[parent].name);
    } else {
        snprintf(made, sizeof made, "node_%zu", model->bone_count);
        check_encoding(file->in.reader, name);
    }
    name = is_end || !*name ? made : name;
    bool added = sinew_model_add_bone(file->in.reader, model, name, model->bone_count, parent);
    sinew_scan_require(&file->in, "{");
    return added ? (sinew_bone)model->bone_count - 1 : parent;
}

static uint8_t read_channel(sinew_scanner *in)
{
    for (size_t channel = 0; channel < MOST_CHANNELS; channel++) {
        if (sinew_scan_accept(in, channel_names[channel])) {
            return (uint8_t)channel;
        }
    }
    sinew_scan_fail(in, "a channel such as Xposition, Yrotation or Zscale");
    return 0;
}

static void read_channels(bvh *file, sinew_bone bone)
{
    double count = sinew_scan_number(&file->in);
    if (count < 0 || count > MOST_CHANNELS || count != floor(count) || file->has_channels[bone]) {
        sinew_reader_fail(file->in.reader, SINEW_INVALID, NULL,
                          "a joint has one CHANNELS line, of 0 to %d channels", MOST_CHANNELS);
        return;
    }
    file->has_channels[bone] = true;
    channel_group group = {bone, (size_t)count};
    for (size_t i = 0; i < group.count; i++) {
        group.channels[i] = read_channel(&file->in);
    }
    if (group.count > 0) {
        file->groups[file->group_count++] = group;
        file->row_length += group.count;
    }
}

/* Reads one statement within a joint, and returns the joint that is open after it. */
static sinew_bone read_statement(bvh *file, sinew_bone joint)
{
    sinew_scanner *in = &file->in;
    if (sinew_scan_accept(in, "OFFSET")) {
        sinew_vec3 *offset = &file->model->bones[joint].rest.translation;
        offset->x = (float)sinew_scan_number(in);
        offset->y = (float)sinew_scan_number(in);
        offset->z = (float)sinew_scan_number(in);
    } else if (sinew_scan_accept(in, "CHANNELS")) {
        read_channels(file, joint);
    } else if (sinew_scan_accept(in, "JOINT")) {
        return open_joint(file, joint, false);
    } else if (sinew_scan_accept(in, "End") || sinew_scan_accept(in, "EndSite")) {
        return open_joint(file, joint, true);
    } else if (sinew_scan_accept(in, "}")) {
        return file->model->bones[joint].parent;
    } else {
        sinew_scan_fail(in, "OFFSET, CHANNELS, JOINT, End Site or \"}\"");
    }
    return joint;
}

static void read_hierarchy(bvh *file)
{
    sinew_scanner *in = &file->in;
    sinew_scan_accept(in, "HIERARCHY");
    sinew_scan_require(in, "ROOT");
    do {
        sinew_bone joint = open_joint(file, SINEW_NO_BONE, false);
        while (joint != SINEW_NO_BONE && sinew_reader_ok(in->reader)) {
            joint = read_statement(file, joint);
        }
        sinew_scan_accept(in, "HIERARCHY");
    } while (sinew_scan_accept(in, "ROOT"));
}

/* ---- MOTION ---- */

/* Whether the numbers fill just the declared rows, with every row ending on a line's end. */
static bool rows_are_wrapped(const bvh *file, double declared)
{
    sinew_reader aside = *file->in.reader;
    size_t rows = 0, filled = 0;
    for (sinew_scanner in = {&aside, file->in.at}; sinew_scan_more(&in);
         in.at += strcspn(in.at, "\n")) {
        filled += sinew_scan_words_in_line(&in);
        if (filled == file->row_length) {
            rows++;
            filled = 0;
        }
    }
    return filled == 0 && (double)rows == declared;
}

static size_t count_rows(const bvh *file, double declared)
{
    sinew_reader *reader = file->in.reader;
    size_t rows = 0, first_line = reader->line;
    for (sinew_scanner in = file->in; sinew_scan_more(&in); rows++) {
        size_t numbers = sinew_scan_words_in_line(&in);
        in.at += strcspn(in.at, "\n");
        if (numbers == file->row_length) {
            continue;
        }
        if (rows == 0 && rows_are_wrapped(file, declared)) {
            rows = (size_t)declared;
        } else if (numbers < file->row_length && rows > 0 && !in.at[strspn(in.at, " \t\n")]) {
            sinew_reader_warn(reader, "the last row is cut short, and is left out");
        } else {
            sinew_reader_fail(reader, SINEW_INVALID, NULL,
                              "the row has %zu numbers, but the hierarchy has %zu channels",
                              numbers, file->row_length);
        }
        break;
    }
    reader->line = 0;
    if ((double)rows != declared) {
        sinew_reader_warn(reader, "it declares %.15g frames but has %zu rows; the rows count",
                          declared, rows);
    }
    reader->line = first_line;
    return rows;
}

static void add_tracks(bvh *file, size_t rows)
{
    sinew_reader *reader = file->in.reader;
    sinew_animation *animation = &file->model->animation;
    animation->tracks = sinew_animation_allocate(reader, animation, PARTS * file->group_count,
                                                 sizeof *animation->tracks);
    for (size_t g = 0; g < file->group_count; g++) {
        channel_group *group = &file->groups[g];
        for (size_t i = 0; i < group->count && sinew_reader_ok(reader); i++) {
            size_t part = group->channels[i] / 3;
            if (!group->values[part]) {
                group->values[part] =
                    sinew_animation_allocate(reader, animation, rows * widths[part], sizeof(float));
                animation->tracks[animation->track_count++] = (sinew_animation_track){
                    group->bone, parts[part], .key_count = rows, .values = group->values[part]};
            }
        }
    }
}

static void read_group(bvh *file, const channel_group *group, size_t row)
{
    sinew_vec3 offset = file->model->bones[group->bone].rest.translation;
    float values[PARTS][4] = {{offset.x, offset.y, offset.z}, {0}, {1, 1, 1}};
    sinew_quat rotation = sinew_quat_identity();
    for (size_t i = 0; i < group->count; i++) {
        int part = group->channels[i] / 3, axis = group->channels[i] % 3;
        double number = sinew_scan_number(&file->in);
        if (parts[part] == SINEW_PART_ROTATION) {
            float angle = (float)fmod(number, 360) * SINEW_RADIANS_PER_DEGREE;
            rotation = sinew_quat_mul(rotation, sinew_quat_about(sinew_axis(axis), angle));
        } else {
            values[part][axis] = (float)number;
        }
    }
    memcpy(values[1], &rotation, sizeof rotation);
    for (size_t part = 0; part < PARTS; part++) {
        if (group->values[part]) {
            memcpy(group->values[part] + row * widths[part], values[part],
                   widths[part] * sizeof(float));
        }
    }
}

/* Most tools write a joint's whole translation in its position channels. MakeHuman writes how far
 * it is from its OFFSET, which shows as limbs whose channels would give them no length. */
static bool positions_are_relative(const bvh *file)
{
    size_t joints = 0, collapsed = 0;
    for (size_t g = 0; g < file->group_count; g++) {
        const sinew_bone_def *bone = &file->model->bones[file->groups[g].bone];
        const float *first = file->groups[g].values[0];
        float length = sinew_vec3_length(bone->rest.translation);
        if (first && bone->parent != SINEW_NO_BONE && length > 0) {
            joints++;
            collapsed +=
                sinew_vec3_length((sinew_vec3){first[0], first[1], first[2]}) < 0.1f * length;
        }
    }
    return collapsed >= 3 && 2 * collapsed > joints;
}

static void add_offsets(const bvh *file, const channel_group *group, size_t rows)
{
    sinew_vec3 offset = file->model->bones[group->bone].rest.translation;
    float lengths[] = {offset.x, offset.y, offset.z};
    for (size_t i = 0; i < group->count; i++) {
        size_t axis = group->channels[i];
        for (size_t row = 0; axis < 3 && row < rows; row++) {
            group->values[0][3 * row + axis] += lengths[axis];
        }
    }
}

/* Returns the number of rows. */
static size_t read_motion(bvh *file)
{
    sinew_scanner *in = &file->in;
    if (sinew_scan_more(in) && !sinew_scan_accept(in, "MOTION")) {
        sinew_scan_fail(in, "ROOT or MOTION");
    }
    if (!sinew_scan_more(in)) {
        return 0;
    }
    sinew_scan_require(in, "Frames");
    double declared = sinew_scan_number(in);
    if (!sinew_scan_accept(in, "FrameTime")) {
        sinew_scan_require(in, "Frame");
        sinew_scan_require(in, "Time");
    }
    sinew_animation *animation = &file->model->animation;
    animation->interval = sinew_scan_number(in);
    size_t rows = count_rows(file, declared);
    if (rows > 1 && animation->interval <= 0) {
        sinew_reader_fail(in->reader, SINEW_INVALID, NULL, "the frame time must be above 0");
    }
    if (rows > 0) {
        animation->duration = (double)(rows - 1) * animation->interval;
        add_tracks(file, rows);
    }
    for (size_t row = 0; row < rows && sinew_reader_ok(in->reader); row++) {
        for (size_t g = 0; g < file->group_count; g++) {
            read_group(file, &file->groups[g], row);
        }
    }
    return rows;
}

bool sinew_is_bvh(const char *text)
{
    sinew_reader aside = {0};
    sinew_scanner in = {&aside, text};
    return sinew_scan_accept(&in, "HIERARCHY") || sinew_scan_accept(&in, "ROOT");
}

void sinew_bvh_import(sinew_reader *reader, char *text, sinew_model *model)
{
    sinew_scan_plain_spaces(text);
    bvh file = {{reader, text}, model};
    file.groups = sinew_reader_allocate(reader, SINEW_MAX_BONES, sizeof *file.groups);
    file.has_channels = sinew_reader_allocate(reader, SINEW_MAX_BONES, sizeof *file.has_channels);
    reader->line = 1;
    read_hierarchy(&file);
    size_t rows = read_motion(&file);
    reader->line = 0;

    if (rows > 0 && sinew_reader_ok(reader) && positions_are_relative(&file)) {
        sinew_reader_warn(reader, "its position channels would give the bones no length, so they "
                                  "are added to the offsets");
        for (size_t g = 0; g < file.group_count; g++) {
            add_offsets(&file, &file.groups[g], rows);
        }
    }
    if (rows > 0) {
        sinew_model_expect_animations(reader, model, 1);
        sinew_model_list_animation(reader, model, NULL, model->animation.duration);
    }
    model->is_captured = true;
    sinew_model_make_rig(reader, model, NULL);
    if (model->wants_animation && rows == 0) {
        sinew_reader_fail(reader, SINEW_NOT_FOUND, NULL, "the file has no motion");
    } else if (model->wants_animation) {
        sinew_model_choose_animation(reader, model);
    }
}
