#include "arguments/commands.h"
#include "inspect/clips.h"
#include "inspect/mistakes.h"
#include "model/measure.h"
#include "model/needed_roles.h"
#include "output/console.h"
#include "output/progress.h"
#include "play/backend.h"

#include <stdio.h>
#include <string.h>

/* A bone is indented under its parent, but only so far: a rope may be thousands deep. */
static void print_bones(const sinew_rig *rig)
{
    enum { DEEPEST = 32 };
    int depths[SINEW_MAX_BONES];
    for (size_t rank = 0; rank < sinew_rig_bone_count(rig); rank++) {
        sinew_bone bone = sinew_rig_order(rig)[rank], parent = sinew_rig_parent(rig, bone);
        int depth = depths[bone] = parent == SINEW_NO_BONE ? 1 : depths[parent] + 1;
        printf("%*s%s", 2 * (depth < DEEPEST ? depth : DEEPEST), "",
               sinew_rig_bone_name(rig, bone));
        if (depth > DEEPEST) {
            printf(" (under %s)", sinew_rig_bone_name(rig, parent));
        }
        putchar('\n');
    }
}

static void print_humanoid(const sinew_rig *rig)
{
    size_t count = sinew_rig_definition(rig)->humanoid_count;
    if (count == 0) {
        puts("\nHumanoid map: none");
        return;
    }
    printf("\nHumanoid map: %zu of %d roles\n", count, SINEW_HUMANOID_ROLES);
    for (int role = 0; role < SINEW_HUMANOID_ROLES; role++) {
        const sinew_humanoid_role *about = &sinew_humanoid_roles()[role];
        sinew_bone bone = sinew_rig_role_bone(rig, role);
        if (bone != SINEW_NO_BONE || sinew_role_is_needed(role)) {
            printf("  %-25s%s\n", about->name,
                   bone == SINEW_NO_BONE ? "(missing)" : sinew_rig_bone_name(rig, bone));
        }
    }
}

static void print_rig(const char *heading, const sinew_rig *rig)
{
    sinew_vec3 box = sinew_rest_box(rig);
    printf("%s: %zu, within %.3g x %.3g x %.3g m\n", heading, sinew_rig_bone_count(rig),
           (double)box.x, (double)box.y, (double)box.z);
    print_bones(rig);
    print_humanoid(rig);
}

static void print_heading(const char *heading, size_t count)
{
    if (count == 0) {
        printf("\n%s: none\n", heading);
    } else {
        printf("\n%s: %zu\n", heading, count);
    }
}

static void print_clips(const sinew_asset *asset)
{
    print_heading("Clips", asset->animation_count);
    for (size_t i = 0; i < asset->animation_count; i++) {
        printf("  %7.2f s  %s\n", asset->animations[i].duration, asset->animations[i].name);
    }
}

static void print_piece(const sinew_piece_def *piece)
{
    sinew_vec3 size = piece->box;
    printf("  %s: ", piece->name);
    if (piece->mesh) {
        printf("%zu triangles, within", piece->mesh->triangle_count);
        size = sinew_box_round(piece->mesh->vertices, piece->mesh->vertex_count, sizeof size);
    } else {
        printf("a box of");
    }
    printf(" %.4g x %.4g x %.4g m, layers %lu\n", (double)size.x, (double)size.y, (double)size.z,
           (unsigned long)piece->layers);
}

/* An asset's pieces come last. */
static void print_level(const sinew_asset *asset)
{
    const sinew_command *end = asset->commands + asset->command_count, *put = end;
    while (put[-1].kind == SINEW_COMMAND_PUT_PIECE) {
        put--;
    }
    if (put < end) {
        print_heading("Pieces of the level", (size_t)(end - put));
    }
    for (; put < end; put++) {
        print_piece(put->put_piece);
    }
}

static void print_chains(const sinew_section *modifier)
{
    size_t count = (size_t)sinew_section_number(modifier, "chains");
    printf(", chains: %zu, colliders: %.0f\n", count, sinew_section_number(modifier, "colliders"));
    for (size_t i = 0; i < count; i++) {
        sinew_section chain = sinew_section_item(modifier, "chains", i);
        printf("    %s to %s: ", sinew_section_text(&chain, "root_bone"),
               sinew_section_text(&chain, "end_bone"));
        if (sinew_section_number(&chain, "individual_config") != 0) {
            puts("each joint has its own settings");
        } else {
            printf("stiffness %.3g, drag %.3g, gravity %.3g\n",
                   sinew_section_number(&chain, "stiffness"), sinew_section_number(&chain, "drag"),
                   sinew_section_number(&chain, "gravity"));
        }
    }
}

static void print_stack(const sinew_inspected_character *inspected)
{
    sinew_section modifier;
    size_t count = 0;
    while (sinew_inspected_modifier(inspected, count, &modifier)) {
        count++;
    }
    print_heading("Springs and other modifiers", count);
    for (size_t i = 0; sinew_inspected_modifier(inspected, i, &modifier); i++) {
        printf("  %s: %s", modifier.name, modifier.type);
        if (strcmp(modifier.type, "spring_chain") == 0) {
            print_chains(&modifier);
            continue;
        }
        const char *bone = sinew_section_text(&modifier, "bone");
        bone = bone ? bone : sinew_section_text(&modifier, "root");
        printf("%s%s\n", bone ? " on " : "", bone ? bone : "");
        sinew_print_motions(&modifier);
    }
    print_heading("Hitboxes", inspected->asset->profile->hitbox_count);
}

static void print_mistakes(const sinew_inspected_character *inspected)
{
    puts("\nLikely mistakes:");
    size_t count = sinew_print_rig_mistakes(inspected->asset);
    count += sinew_print_stack_mistakes(inspected);
    count += sinew_print_loop_mistakes(inspected);
    count += sinew_print_order_mistakes(inspected);
    count += sinew_print_collider_mistakes(inspected);
    if (count == 0) {
        puts("  None found.");
    }
}

/* The rigs are shown even if the world refuses the rest, since a bone's name is the usual fault. */
static sinew_status print_asset(const sinew_asset *asset, const sinew_backend_options *options,
                                sinew_error *error)
{
    sinew_progress_end();
    print_rig("Bones", asset->rig);
    if (asset->input_rig != asset->rig) {
        print_rig("\nBones of the source rig", asset->input_rig);
    }
    if (!sinew_print_stored_clips(asset)) {
        print_clips(asset);
    }

    sinew_backend backend;
    sinew_status status = sinew_backend_open(&backend, options, asset->tick_rate, error);
    sinew_inspected_character inspected = {asset, backend.world};
    if (status == SINEW_OK) {
        status = sinew_backend_apply(&backend, asset->commands, asset->command_count, error);
    }
    if (status == SINEW_OK) {
        status = sinew_backend_spawn(&backend, asset->name, &inspected.character, error);
    }
    if (status == SINEW_OK) {
        print_stack(&inspected);
        print_level(asset);
        print_mistakes(&inspected);
    }
    sinew_backend_close(&backend);
    return status;
}

static int inspect(char *const *arguments)
{
    const char *path = NULL;
    sinew_asset_options load = {.size = sizeof load, .warn = sinew_console_warn};
    sinew_backend_options place = {0};
    const sinew_option options[] = {
        sinew_file_operand("FILE", &path),
        sinew_unit_option("--unit", &load.unit, SINEW_UNIT_MEANING),
        sinew_plugin_option(&place.plugins),
        {0},
    };
    int exit_status;
    if (!sinew_parse_options(&sinew_inspect_subcommand, options, arguments, &exit_status)) {
        return exit_status;
    }

    sinew_error error;
    sinew_asset *asset;
    sinew_progress_begin("reading", path, 0);
    sinew_status status = sinew_asset_load(path, &load, &asset, &error);
    if (status == SINEW_OK) {
        status = sinew_fail_at(&error, print_asset(asset, &place, &error), "%s", path);
    }
    sinew_asset_destroy(asset);
    return sinew_console_finish(status, &error);
}

const sinew_subcommand sinew_inspect_subcommand = {
    .name = "inspect",
    .summary = "Show a file's bones, humanoid map, clips, springs and likely mistakes.",
    .usage = "FILE [OPTIONS]",
    .example = "avatar.vrm",
    .run = inspect,
};
