#include "arguments/commands.h"
#include "output/console.h"
#include "output/progress.h"

#include <sinew/assets.h>

#include <string.h>

static int import(char *const *arguments)
{
    const char *path = NULL;
    sinew_asset_options load = {.size = sizeof load, .warn = sinew_console_warn};
    const sinew_option options[] = {
        sinew_file_operand("FILE", &path),
        sinew_unit_option("--unit", &load.unit, SINEW_UNIT_MEANING),
        {"--auto", NULL,
         "Add springs for bones named like hair, tails, ears, skirts and\ncapes, with colliders on "
         "the body.",
         .flag = &load.guess_springs},
        {"--clips", "PATH", "Add the usual motions, from this file or folder of animations.",
         .text = &load.clips},
        {"--hitboxes", NULL, "Fit hitboxes to the humanoid's bones.", .flag = &load.fit_hitboxes},
        {0},
    };
    int exit_status;
    if (!sinew_parse_options(&sinew_import_subcommand, options, arguments, &exit_status)) {
        return exit_status;
    }

    sinew_error error;
    sinew_asset *asset = NULL;
    const char *text = NULL;
    sinew_progress_begin("reading", path, 0);
    sinew_status status = sinew_asset_load(path, &load, &asset, &error);
    if (status == SINEW_OK) {
        status = sinew_asset_to_json(asset, &text, &error);
    }
    if (status == SINEW_OK) {
        status = sinew_console_write(text, strlen(text), &error);
    }
    sinew_asset_destroy(asset);
    return sinew_console_finish(status, &error);
}

const sinew_subcommand sinew_import_subcommand = {
    .name = "import",
    .summary = "Print the character file for a glTF, VRM, BVH or FBX file.",
    .usage = "FILE [OPTIONS]",
    .example = "avatar.glb --auto --hitboxes > avatar.json",
    .run = import,
};
