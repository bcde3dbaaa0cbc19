/* One clip on one rig, outside any world. */

#include "clip/blend.h"
#include "math/algebra.h"
#include "math/float_mode.h"

struct sinew_clip_reader {
    sinew_arena arena;
    const sinew_compiled_clip *clip;
    sinew_blend blend;
    sinew_track_sum *scratch;
};

static sinew_status bind(sinew_clip_reader *reader, const sinew_rig *rig, sinew_error *error)
{
    sinew_blend_def def = {rig, SINEW_NO_BONE, &reader->clip, 1, SINEW_SIMD_BASELINE};
    if (sinew_blend_build(&reader->blend, &reader->arena, &def)) {
        reader->scratch = sinew_arena_allocate(
            &reader->arena, sinew_blend_scratch_count(&reader->blend), sizeof *reader->scratch);
    }
    return reader->scratch ? SINEW_OK : sinew_out_of_memory(error);
}

sinew_status sinew_clip_reader_create(const sinew_clip_def *clip, const sinew_rig *rig,
                                      sinew_clip_reader **created, sinew_error *error)
{
    *created = NULL;
    sinew_clip_reader *reader = sinew_allocate(NULL, 1, sizeof *reader);
    if (!reader) {
        return sinew_out_of_memory(error);
    }
    sinew_float_mode host_mode = sinew_float_mode_enter();
    sinew_status status = sinew_clip_compile(&reader->arena.allocator, clip, &reader->clip, error);
    status = status == SINEW_OK ? sinew_clip_check_rig(reader->clip, rig, error) : status;
    status = status == SINEW_OK ? bind(reader, rig, error) : status;
    sinew_float_mode_leave(host_mode);
    if (status == SINEW_OK) {
        *created = reader;
    } else {
        sinew_clip_reader_destroy(reader);
    }
    return status;
}

void sinew_clip_reader_destroy(sinew_clip_reader *reader)
{
    if (reader) {
        sinew_drop(reader->clip);
        sinew_arena_free(&reader->arena);
        sinew_release(NULL, reader, 1, sizeof *reader);
    }
}

double sinew_clip_reader_duration(const sinew_clip_reader *reader)
{
    return reader->clip->duration;
}

void sinew_clip_reader_sample(sinew_clip_reader *reader, double time, sinew_transform *locals,
                              sinew_transform *root)
{
    sinew_float_mode host_mode = sinew_float_mode_enter();
    double duration = reader->clip->duration;
    double phase = time >= duration ? 1 : time > 0 ? time / duration : 0;
    sinew_blend_sample(&reader->blend, (const float[]){1}, phase, reader->scratch, locals);
    if (root) {
        sinew_root_key key = sinew_clip_root(reader->clip, phase);
        *root = (sinew_transform){
            {key.x, 0, key.z}, sinew_quat_about(sinew_axis(1), key.turn), {1, 1, 1}};
    }
    sinew_float_mode_leave(host_mode);
}
