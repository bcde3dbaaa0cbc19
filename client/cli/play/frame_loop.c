#include "play/frame_loop.h"

#include "output/console.h"
#include "output/progress.h"
#include "support/memory.h"

sinew_option sinew_frame_loop_option(sinew_frame_loop *self)
{
    return (sinew_option){"--frames", "FILE",
                          "Each character loops these, one a tick, from its own phase.",
                          .text = &self->frames_file, .required = true};
}

static sinew_status read_lines(sinew_frame_loop *self, sinew_error *error)
{
    sinew_progress_begin("reading", self->frames_file, 0);
    bool warned = false;
    const sinew_frames_line *line;
    sinew_status status;
    while ((status = sinew_frames_read(self->file, &line, error)) == SINEW_OK && line) {
        if (!sinew_reserve(NULL, &self->lines, &self->line_capacity, self->line_count + 1,
                           sizeof *line)) {
            return sinew_out_of_memory(error);
        }
        self->lines[self->line_count++] = *line;
        sinew_progress_reach((double)line->number);
        if (!warned && line->shot_count + line->command_count > 0) {
            sinew_console_warn(NULL, "a crowd leaves out shots and changes to the whole world");
            warned = true;
        }
    }
    if (status == SINEW_OK && self->line_count == 0) {
        return sinew_fail(error, SINEW_INVALID, self->frames_file, "holds no frames");
    }
    return status;
}

sinew_status sinew_frame_loop_load(sinew_frame_loop *self, sinew_error *error)
{
    sinew_asset_options asset = {sizeof asset, .unit = self->unit, .warn = sinew_console_warn};
    sinew_progress_begin("reading", self->character_file, 0);
    sinew_status status = sinew_asset_load(self->character_file, &asset, &self->asset, error);
    if (status == SINEW_OK) {
        sinew_frames_options keep = {sizeof keep, .keep_lines = true};
        status =
            sinew_frames_open(self->frames_file, self->asset->input_rig, &keep, &self->file, error);
    }
    return status == SINEW_OK ? read_lines(self, error) : status;
}

void sinew_frame_loop_free(sinew_frame_loop *self)
{
    sinew_release(NULL, self->lines, self->line_capacity, sizeof *self->lines);
    sinew_frames_close(self->file);
    sinew_asset_destroy(self->asset);
}

const sinew_frames_line *sinew_frame_loop_line(const sinew_frame_loop *self, size_t member,
                                               size_t count, int64_t tick)
{
    size_t phase = member * self->line_count / count;
    return &self->lines[(phase + (size_t)tick) % self->line_count];
}

void sinew_frame_loop_pose(const sinew_frame_loop *self, size_t member, size_t count, int64_t tick,
                           sinew_frame *frame)
{
    sinew_character_id character = frame->character;
    *frame = *sinew_frame_loop_line(self, member, count, tick)->frame;
    frame->character = character;
    frame->by_tick = true;
    frame->tick = tick;
}
