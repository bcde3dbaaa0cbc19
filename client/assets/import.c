#include "import.h"

#include "base/encoding.h"
#include "base/json_parse.h"
#include "formats/bvh.h"
#include "formats/fbx/fbx.h"
#include "formats/gltf.h"

#include <string.h>

enum { GLB_HEADER = 12, CHUNK_HEADER = 8 };

static bool starts_with(sinew_file_bytes bytes, const char *text)
{
    return bytes.size >= strlen(text) && memcmp(bytes.data, text, strlen(text)) == 0;
}

static void split_glb(sinew_reader *reader, sinew_file_bytes file, sinew_file_bytes *json,
                      sinew_file_bytes *binary)
{
    uint32_t version = file.size >= GLB_HEADER ? sinew_little_endian(file.data + 4, 4) : 2;
    size_t size = file.size >= GLB_HEADER ? sinew_little_endian(file.data + 8, 4) : GLB_HEADER;
    if (version != 2) {
        sinew_reader_fail(reader, SINEW_UNSUPPORTED, NULL, "only GLB version 2 is read, not %u",
                          (unsigned)version);
    } else if (size > file.size) {
        sinew_reader_fail(reader, SINEW_INVALID, NULL, "the file is cut short: %zu bytes of %zu",
                          file.size, size);
    }
    for (size_t at = GLB_HEADER; sinew_reader_ok(reader) && at + CHUNK_HEADER <= size;) {
        sinew_file_bytes chunk = {file.data + at + CHUNK_HEADER,
                                  sinew_little_endian(file.data + at, 4)};
        if (chunk.size > size - at - CHUNK_HEADER) {
            sinew_reader_fail(reader, SINEW_INVALID, NULL,
                              "the chunk at byte %zu runs past the end of the file", at);
        } else if (!json->data && memcmp(file.data + at + 4, "JSON", 4) == 0) {
            *json = chunk;
        } else if (!binary->data && memcmp(file.data + at + 4, "BIN", 4) == 0) {
            *binary = chunk;
        }
        at += CHUNK_HEADER + chunk.size;
    }
    if (!json->data) {
        sinew_reader_fail(reader, SINEW_INVALID, NULL, "the file has no JSON chunk");
    }
}

static sinew_document parse_glb(sinew_reader *reader, sinew_file_bytes file)
{
    sinew_file_bytes chunk = {0}, binary = {0};
    split_glb(reader, file, &chunk, &binary);
    char *text = sinew_decode_text(reader, chunk, SINEW_UTF8);
    json_t *json = text ? sinew_json_parse_leniently(reader, text) : NULL;
    return (sinew_document){json ? json : sinew_json_parse(reader, text), true, binary};
}

static sinew_document parse_json(sinew_reader *reader, const char *text)
{
    json_t *json = sinew_json_parse_leniently(reader, text);
    if (!json_object_get(json, "rig") &&
        (json_object_get(json, "asset") || json_object_get(json, "nodes"))) {
        return (sinew_document){json, true};
    }
    json_decref(json);
    return (sinew_document){sinew_json_parse(reader, text)};
}

/* Returns the JSON of a character file. */
static json_t *import_document(sinew_reader *reader, sinew_document parsed, sinew_model *model)
{
    if (!parsed.json || !parsed.is_gltf) {
        return parsed.json;
    }
    sinew_gltf_import(reader, parsed.json, parsed.binary, model);
    json_decref(parsed.json);
    return NULL;
}

static void refuse_lookalikes(sinew_reader *reader, sinew_file_bytes file)
{
    static const char *const known[][2] = {
        {"version https://git-lfs",
         "this is a Git LFS pointer, not the file; run \"git lfs pull\""},
        {"PK\3\4", "this is a zip archive; unpack it first"},
    };
    for (size_t i = 0; i < SINEW_COUNT(known); i++) {
        if (starts_with(file, known[i][0])) {
            sinew_reader_fail(reader, SINEW_UNSUPPORTED, NULL, "%s", known[i][1]);
        }
    }
}

json_t *sinew_import_or_parse(sinew_reader *reader, sinew_model *model)
{
    sinew_check_unit(reader, model->unit);
    sinew_file_bytes file = sinew_file_read(reader, reader->path);
    if (starts_with(file, "glTF")) {
        return import_document(reader, parse_glb(reader, file), model);
    }
    if (starts_with(file, "Kaydara FBX Binary")) {
        sinew_fbx_import_binary(reader, file, model);
        return NULL;
    }
    refuse_lookalikes(reader, file);
    char *text = sinew_decode_text(reader, file, sinew_encoding_of(file));
    if (!text) {
        return NULL;
    }
    if (sinew_is_bvh(text)) {
        sinew_bvh_import(reader, text, model);
        return NULL;
    }
    if (sinew_is_fbx_text(text)) {
        sinew_fbx_import_text(reader, text, model);
        return NULL;
    }
    char first = sinew_json_strip_extras(text);
    if (first == '{') {
        return import_document(reader, parse_json(reader, text), model);
    }
    sinew_reader_fail(reader, SINEW_INVALID, NULL, "%s",
                      first ? "this is not a character file, nor glTF, VRM, BVH or FBX: it "
                              "begins as none of them does"
                            : "the file is empty");
    return NULL;
}

void sinew_import(sinew_reader *reader, sinew_model *model)
{
    json_t *character = sinew_import_or_parse(reader, model);
    if (character) {
        sinew_reader_fail(reader, SINEW_INVALID, NULL, "%s",
                          json_object_get(character, "rig")
                              ? "this is a character file, but only glTF, VRM, BVH or FBX will do "
                                "here; copy what you need out of it"
                              : "this JSON file is not glTF");
    }
    json_decref(character);
}

sinew_document sinew_parse_level_file(sinew_reader *reader)
{
    sinew_file_bytes file = sinew_file_read(reader, reader->path);
    if (starts_with(file, "glTF")) {
        return parse_glb(reader, file);
    }
    refuse_lookalikes(reader, file);
    char *text = starts_with(file, "Kaydara FBX Binary")
                     ? NULL
                     : sinew_decode_text(reader, file, sinew_encoding_of(file));
    if (text && sinew_json_strip_extras(text) == '{') {
        return parse_json(reader, text);
    }
    sinew_reader_fail(reader, SINEW_UNSUPPORTED, NULL, "%s",
                      file.size > 0 ? "triangles are read from glTF and GLB only; export it as one"
                                    : "the file is empty");
    return (sinew_document){0};
}
