#include "inspect/clips.h"

#include "support/memory.h"

#include <sinew/math.h>

#include <stdio.h>
#include <string.h>

/* Metres. A sprinter's foot goes nearly this far in the one frame that some loops leave out. */
#define WIDEST_SEAM 0.25f

/* How a clip's end differs from its beginning. */
typedef struct clip_ends {
    double duration;
    sinew_transform root;
    float drift; /* Of the joints' mean, along the ground. */
    float seam;  /* Of the joint that is farthest off. */
    sinew_bone farthest;
} clip_ends;

static void compare_poses(const sinew_affine *first, const sinew_affine *last, size_t count,
                          clip_ends *ends)
{
    sinew_vec3 sum = {0, 0, 0};
    for (sinew_bone bone = 0; (size_t)bone < count; bone++) {
        sinew_vec3 way = sinew_vec3_sub(last[bone].origin, first[bone].origin);
        sum = sinew_vec3_add(sum, (sinew_vec3){way.x, 0, way.z});
        if (sinew_vec3_length(way) > ends->seam) {
            ends->seam = sinew_vec3_length(way);
            ends->farthest = bone;
        }
    }
    ends->drift = sinew_vec3_length(sum) / (float)count;
}

/* As a layer with that from_bone plays it. All zero for a clip that the world will refuse. */
static clip_ends measure(const sinew_clip_def *clip, const sinew_rig *rig, sinew_bone from_bone)
{
    clip_ends ends = {.root = SINEW_IDENTITY};
    size_t count = sinew_rig_bone_count(rig);
    sinew_arena arena = {0};
    sinew_transform *pose = sinew_arena_allocate(&arena, count, sizeof *pose);
    sinew_affine *skeletons = sinew_arena_allocate(&arena, 2 * count, sizeof *skeletons);
    sinew_clip_reader *reader;
    if (pose && skeletons && sinew_clip_reader_create(clip, rig, &reader, NULL) == SINEW_OK) {
        ends.duration = sinew_clip_reader_duration(reader);
        for (size_t end = 0; end < 2; end++) {
            sinew_clip_reader_sample(reader, (double)end * ends.duration, pose, &ends.root);
            for (sinew_bone bone = 0; from_bone != SINEW_NO_BONE && (size_t)bone < count; bone++) {
                if (!sinew_rig_descends(rig, bone, from_bone)) {
                    pose[bone] = sinew_rig_rest(rig)[bone];
                }
            }
            sinew_rig_to_skeleton(rig, pose, &skeletons[end * count]);
        }
        compare_poses(skeletons, &skeletons[count], count, &ends);
        sinew_clip_reader_destroy(reader);
    }
    sinew_arena_free(&arena);
    return ends;
}

static void print_clip(const sinew_clip_def *clip, const sinew_rig *rig)
{
    clip_ends ends = measure(clip, rig, SINEW_NO_BONE);
    printf("  %7.2f s  %s: %.1f KB", ends.duration, clip->name, (double)clip->data_size / 1000);
    float travel = sinew_vec3_length(ends.root.translation);
    float turn = sinew_quat_angle(ends.root.rotation);
    if (travel > 0 || turn > 0) {
        printf(", root motion of %.2f m and %.0f degrees", (double)travel,
               (double)(turn * 180 / SINEW_PI));
    }
    for (size_t i = 0; i < clip->marker_count; i++) {
        printf(", \"%s\" at %g s", clip->markers[i].name, clip->markers[i].time);
    }
    putchar('\n');
}

bool sinew_print_stored_clips(const sinew_asset *asset)
{
    size_t count = 0;
    for (size_t i = 0; i < asset->command_count; i++) {
        count += asset->commands[i].kind == SINEW_COMMAND_PUT_CLIP;
    }
    if (count > 0) {
        printf("\nClips: %zu\n", count);
    }
    for (size_t i = 0; i < asset->command_count; i++) {
        if (asset->commands[i].kind == SINEW_COMMAND_PUT_CLIP) {
            print_clip(asset->commands[i].put_clip, asset->rig);
        }
    }
    return count > 0;
}

static size_t count_motions(const sinew_section *modifier)
{
    bool is_layer = strcmp(modifier->type, "animate") == 0;
    return is_layer ? (size_t)sinew_section_number(modifier, "motions") : 0;
}

static bool loops(const sinew_section *motion)
{
    sinew_value loop = sinew_section_value(motion, "loop");
    return loop.kind == SINEW_VALUE_BOOL ? loop.boolean : !sinew_section_text(motion, "next");
}

/* NULL past the last. */
static const char *clip_name(const sinew_section *motion, size_t index)
{
    sinew_section placed = sinew_section_item(motion, "clips", index);
    return sinew_section_text(&placed, "clip");
}

void sinew_print_motions(const sinew_section *modifier)
{
    for (size_t i = 0; i < count_motions(modifier); i++) {
        sinew_section motion = sinew_section_item(modifier, "motions", i);
        const char *next = sinew_section_text(&motion, "next");
        printf("    %s (%s%s%s):", sinew_section_text(&motion, "name"),
               loops(&motion) ? "loops"
               : next         ? "then "
                              : "holds its end",
               next ? next : "", sinew_section_number(&motion, "open") != 0 ? ", open" : "");
        for (size_t k = 0; clip_name(&motion, k); k++) {
            printf("%s %s", k ? "," : "", clip_name(&motion, k));
        }
        putchar('\n');
    }
}

static bool print_loop_mistake(const sinew_section *motion, const sinew_clip_def *clip,
                               sinew_bone from_bone)
{
    const sinew_rig *rig = motion->inspected->asset->rig;
    const char *name = sinew_section_text(motion, "name");
    clip_ends ends = measure(clip, rig, from_bone);
    if (ends.drift > WIDEST_SEAM && ends.drift > ends.seam / 2) {
        printf("  The clip \"%s\" travels %.2f m from its root, and snaps back at each lap of "
               "\"%s\". Give it \"root_motion\": true.\n",
               clip->name, (double)ends.drift, name);
    } else if (ends.seam > WIDEST_SEAM) {
        printf("  The clip \"%s\" does not end as it begins, so %s jumps %.2f m at each lap of "
               "\"%s\". Cut it to whole cycles, or give the motion \"loop\": false.\n",
               clip->name, sinew_rig_bone_name(rig, ends.farthest), (double)ends.seam, name);
    }
    return ends.seam > WIDEST_SEAM;
}

static size_t print_motion_mistakes(const sinew_section *motion, sinew_bone from_bone)
{
    const sinew_asset *asset = motion->inspected->asset;
    size_t count = 0;
    for (size_t k = 0; loops(motion) && clip_name(motion, k); k++) {
        const char *name = clip_name(motion, k);
        for (size_t i = 0; i < asset->command_count; i++) {
            const sinew_command *put = &asset->commands[i];
            if (put->kind == SINEW_COMMAND_PUT_CLIP && strcmp(put->put_clip->name, name) == 0) {
                count += print_loop_mistake(motion, put->put_clip, from_bone);
            }
        }
    }
    return count;
}

size_t sinew_print_loop_mistakes(const sinew_inspected_character *inspected)
{
    size_t count = 0;
    sinew_section layer;
    for (size_t i = 0; sinew_inspected_modifier(inspected, i, &layer); i++) {
        for (size_t k = 0; k < count_motions(&layer); k++) {
            sinew_section motion = sinew_section_item(&layer, "motions", k);
            count += print_motion_mistakes(&motion, sinew_section_bone(&layer, "from_bone"));
        }
    }
    return count;
}
