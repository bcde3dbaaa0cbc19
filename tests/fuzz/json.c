/* A character file; then, after a form feed, a frames file to play on it. */

#include "fixtures/asset_checks.h"
#include "fixtures/scratch_folder.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_LINES = 8 };

static void play_line(sinew_world *world, const sinew_frames_line *line)
{
    for (size_t i = 0; i < line->command_count; i++) {
        fuzz_world_apply(world, &line->commands[i]);
    }
    sinew_frame frame = *line->frame;
    frame.character = FUZZ_CHARACTER;
    sinew_batch batch = {sizeof batch, &frame, 1, line->shots, line->shot_count};
    fuzz_world_apply(world, &(sinew_command){SINEW_COMMAND_STEP, .step = &batch});
}

static void play(sinew_world *world, const sinew_rig *rig, const uint8_t *data, size_t size)
{
    fuzz_path path = fuzz_folder_write("frames", data, size);
    sinew_frames_options options = {sizeof options, .keep_lines = size % 2};
    sinew_frames *frames;
    sinew_error error;
    if (!fuzz_succeeded(sinew_frames_open(path.text, rig, &options, &frames, &error), &error)) {
        return;
    }
    for (size_t count = 0, number = 0; count < MOST_LINES; count++) {
        const sinew_frames_line *line;
        sinew_status status = sinew_frames_read(frames, &line, &error);
        if (fuzz_accepted(status, &error) && line) {
            fuzz_require(line->number > number);
            number = line->number;
            play_line(world, line);
        } else if (status != SINEW_INVALID && status != SINEW_NOT_FOUND) {
            break;
        }
    }
    sinew_frames_close(frames);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static fuzz_bytes rig;
    if (!rig.data) {
        fuzz_append_file(&rig, "tests/fuzz/seeds/json/rig.bvh");
        fuzz_folder_write("rig.bvh", rig.data, rig.size);
    }

    const uint8_t *feed = memchr(data, '\f', size);
    size_t split = feed ? (size_t)(feed - data) : size;
    fuzz_path path = fuzz_folder_write("character", data, split);
    sinew_asset *asset = fuzz_asset_load(path.text);
    sinew_world *world = asset ? fuzz_asset_spawn(asset) : NULL;
    if (world && feed) {
        play(world, asset->input_rig, feed + 1, size - split - 1);
    }
    if (world) {
        fuzz_world_exercise(world);
    }
    sinew_world_destroy(world);
    sinew_asset_destroy(asset);
    return 0;
}

/* As UTF-16, for text that is ASCII. */
static void append_widely(fuzz_bytes *input, const char *text, bool big_endian)
{
    for (; *text; text++) {
        fuzz_append(input, big_endian ? (char[]){0, *text} : (char[]){*text, 0}, 2);
    }
}

void fuzz_make_seeds(void)
{
    fuzz_bytes input = {0};
    fuzz_append_file(&input, "tests/fuzz/seeds/json/character.json");
    fuzz_append(&input, "\f", 1);
    fuzz_append_file(&input, "tests/fuzz/seeds/json/frames.jsonl");
    fuzz_seed("every key", FUZZ_SWEPT, input.data, input.size);

    input.size = 0;
    append_widely(&input, "{\"rig\": {\"file\": \"rig.bvh\"}, /* a comment */ }", false);
    fuzz_append(&input, "\f\xfe\xff", 3);
    append_widely(&input, "{\"tick\": 1}\r\n// a comment\r{\"tick\": 2,}", true);
    fuzz_seed("UTF-16", FUZZ_SWEPT, input.data, input.size);
    free(input.data);

    fuzz_seed_files("tests/cases/godot/*/character.json", FUZZ_UNSWEPT);
}
