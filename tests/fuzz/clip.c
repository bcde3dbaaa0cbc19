/* A clip, which is given its checksum here, since no mutation would get past one. */
#include "fixtures/fuzz.h"
#include "mannequin.h"
#include "sample_clips.h"
#include "support/crc32.h"

#include <math.h>
#include <stdlib.h>

enum { CHECKSUM = 4 };

static void require_sound_poses(sinew_clip_reader *reader)
{
    for (int i = -1; i <= 9; i++) {
        sinew_transform pose[MANNEQUIN_BONES + 1];
        double time = sinew_clip_reader_duration(reader) * i / 8;
        sinew_clip_reader_sample(reader, time, pose, &pose[MANNEQUIN_BONES]);
        for (size_t k = 0; k <= MANNEQUIN_BONES; k++) {
            fuzz_require(isfinite(sinew_vec3_dot(pose[k].translation, pose[k].scale)));
            fuzz_require(fabsf(sinew_quat_dot(pose[k].rotation, pose[k].rotation) - 1) < 2e-5f);
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_bytes bytes = {0};
    uint8_t checksum[CHECKSUM];
    fuzz_put_word(checksum, sinew_crc32(0, data, size));
    fuzz_append(&bytes, data, size);
    fuzz_append(&bytes, checksum, sizeof checksum);
    sinew_clip_def def = {sizeof def, "it", bytes.data, bytes.size};
    sinew_error error;
    sinew_rig *rig = NULL;
    sinew_clip_reader *reader = NULL;
    if (fuzz_succeeded(sinew_rig_create(&mannequin, &rig, &error), &error) &&
        fuzz_accepted(sinew_clip_reader_create(&def, rig, &reader, &error), &error)) {
        require_sound_poses(reader);
    }
    sinew_clip_reader_destroy(reader);
    sinew_rig_destroy(rig);
    free(bytes.data);
    return 0;
}

void fuzz_make_seeds(void)
{
    sinew_clip_data *data =
        make_clip(&mannequin, (clip_recipe){pose_stride, 0.5f, 0.05f, true}, NULL);
    fuzz_require(data != NULL);
    fuzz_seed("stride", FUZZ_SWEPT, data->bytes, data->size - CHECKSUM);
    sinew_clip_data_destroy(data);
}
