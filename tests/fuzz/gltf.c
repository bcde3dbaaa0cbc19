/* glTF, GLB, VRM and VRM Animation.
 *
 * A mutation that changes the length of a GLB's JSON would break the container. So an input of
 * JSON, a zero byte and binary data is packed as a GLB first. Any other is taken as it is. */

#include "fixtures/asset_checks.h"
#include "fixtures/scratch_folder.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The seeds' buffer: two times, then numbers enough for a cubic spline of rotations. */
static const float keys[] = {0, 0.1f, 0, 0, 0, 1, 0, 0.6f, 0, 0.8f, 1, 1, 1,
                             1, 0,    1, 0, 0, 0, 0, 1,    0, 1,    2, 3, 4};

static void add_chunk(fuzz_bytes *glb, const char *type, const uint8_t *data, size_t size)
{
    uint8_t length[4];
    fuzz_put_word(length, size);
    fuzz_append(glb, length, sizeof length);
    fuzz_append(glb, type, 4);
    fuzz_append(glb, data, size);
}

static fuzz_bytes pack(const uint8_t *data, size_t size)
{
    fuzz_bytes file = {0};
    const uint8_t *zero = size > 0 && data[0] == '{' ? memchr(data, 0, size) : NULL;
    if (!zero) {
        fuzz_append(&file, data, size);
        return file;
    }
    size_t json_size = (size_t)(zero - data);
    fuzz_append(&file, "glTF\2\0\0\0size", 12);
    add_chunk(&file, "JSON", data, json_size);
    add_chunk(&file, "BIN", zero + 1, size - json_size - 1);
    fuzz_put_word(file.data + 8, file.size);
    return file;
}

/* Most seeds have no triangles. Only a GLB is sure to be no character file. */
static void read_as_level(fuzz_bytes file)
{
    fuzz_path path = fuzz_folder_write("input", file.data, file.size);
    sinew_level_asset *level;
    sinew_error error;
    if (sinew_level_load(path.text, NULL, &level, &error) != SINEW_OK) {
        fuzz_require_message(error.message);
        return;
    }
    for (size_t i = 0; *(char *)file.data == 'g' && i < level->command_count; i++) {
        const sinew_mesh_def *mesh = level->commands[i].put_piece->mesh;
        fuzz_require(mesh->triangle_count > 0 && mesh->triangle_count <= SINEW_MAX_TRIANGLES);
        for (size_t k = 0; k < 3 * mesh->triangle_count; k++) {
            fuzz_require(mesh->triangles[k] < mesh->vertex_count);
            sinew_vec3 vertex = mesh->vertices[mesh->triangles[k]];
            fuzz_require(isfinite(vertex.x) && isfinite(vertex.y) && isfinite(vertex.z));
        }
    }
    sinew_level_asset_destroy(level);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static fuzz_path buffer;
    if (!buffer.text[0]) {
        buffer = fuzz_folder_write("key frames.bin", keys, sizeof keys);
    }
    fuzz_bytes file = pack(data, size);
    fuzz_asset_import(file.data, file.size);
    read_as_level(file);
    free(file.data);
    return 0;
}

static void seed_with_keys(const char *path)
{
    fuzz_bytes input = {0};
    fuzz_append_file(&input, path);
    fuzz_append(&input, "", 1);
    fuzz_append(&input, keys, sizeof keys);
    fuzz_bytes glb = pack(input.data, input.size);
    fuzz_seed(path, FUZZ_UNSWEPT, input.data, input.size);
    fuzz_seed(path, FUZZ_SWEPT, glb.data, glb.size);
    free(glb.data);
    free(input.data);
}

void fuzz_make_seeds(void)
{
    fuzz_seed_files("tests/fuzz/seeds/gltf/*.gltf", FUZZ_SWEPT);
    seed_with_keys("tests/fuzz/seeds/gltf/level.json");
    seed_with_keys("tests/fuzz/seeds/gltf/vrm0.json");
    seed_with_keys("tests/fuzz/seeds/gltf/vrm1.json");
    seed_with_keys("tests/fuzz/seeds/gltf/vrma.json");
}
