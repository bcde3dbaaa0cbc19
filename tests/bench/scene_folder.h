/* Reads a folder such as reference/, for the benchmarks that stream it. */
#ifndef SINEW_TESTS_BENCH_SCENE_FOLDER_H
#define SINEW_TESTS_BENCH_SCENE_FOLDER_H

#include "bench.h"

#include <sinew/assets.h>

static inline void load_scene(const char *folder, sinew_asset **asset, sinew_frame *lines,
                              size_t count)
{
    char path[1024];
    sinew_frames *file;
    snprintf(path, sizeof path, "%s/character.json", folder);
    check(sinew_asset_load(path, NULL, asset, &error));
    snprintf(path, sizeof path, "%s/frames.jsonl", folder);
    check(sinew_frames_open(path, (*asset)->input_rig,
                            &(sinew_frames_options){sizeof(sinew_frames_options), true}, &file,
                            &error));
    for (size_t i = 0; i < count; i++) {
        const sinew_frames_line *line;
        check(sinew_frames_read(file, &line, &error));
        lines[i] = line ? *line->frame : lines[0];
    }
}

#endif
