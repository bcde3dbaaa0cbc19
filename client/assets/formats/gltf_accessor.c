#include "formats/gltf_accessor.h"

#include "formats/gltf_extension.h"
#include "formats/gltf_meshopt.h"
#include "formats/gltf_uri.h"

#include <math.h>
#include <string.h>

enum { BYTE = 5120, UNSIGNED_BYTE, SHORT, UNSIGNED_SHORT, INT, UNSIGNED_INT, FLOAT };

/* A small file can name buffers without end. */
enum { MOST_BUFFER_BYTES = 2 * SINEW_MAX_FILE };

typedef struct layout {
    int component;
    bool normalised;
    size_t width;
    bool is_index; /* It decodes to a uint32_t, and not to floats. */
} layout;

typedef struct sinew_decoded_accessor {
    const void *numbers;
    size_t count;
    bool is_index;
} decoded;

/* Elements in a buffer. data is NULL on failure. */
typedef struct elements {
    const unsigned char *data;
    size_t stride;
} elements;

static size_t as_size(sinew_field field)
{
    return (size_t)sinew_as_integer(field, 0, INT32_MAX, 0);
}

/* Accessors may overlap, be compressed, or be zeros that no buffer holds. */
static void take_decoded_bytes(sinew_gltf_store *store, sinew_field field, uint64_t bytes)
{
    store->decoded_bytes += bytes;
    if (store->decoded_bytes > sinew_key_allowance(store->buffer_bytes)) {
        sinew_field_fail(field, SINEW_LIMIT, "the %s are over the limit of %s their buffers' size",
                         store->contents, SINEW_KEY_ALLOWANCE);
    }
}

static bool is_own_buffer(const sinew_gltf *gltf, const sinew_field *buffer)
{
    return buffer->index == 0 && gltf->binary.data && !sinew_given(sinew_member(buffer, "uri"));
}

static sinew_file_bytes load_buffer(sinew_gltf_store *store, sinew_field index)
{
    sinew_field list, buffer = sinew_gltf_follow(store->gltf, index, "buffers", &list);
    if (!store->buffers) {
        store->buffers =
            sinew_reader_allocate(index.reader, sinew_as_count(list), sizeof *store->buffers);
    }
    if (!store->buffers || !buffer.json) {
        return (sinew_file_bytes){0};
    }
    sinew_file_bytes *bytes = &store->buffers[buffer.index];
    if (!bytes->data) {
        sinew_gltf_check_extensions(store->gltf, &buffer);
        *bytes = is_own_buffer(store->gltf, &buffer)
                     ? store->gltf->binary
                     : sinew_gltf_read_uri(sinew_required(&buffer, "uri"));
        store->buffer_bytes += bytes->size;
        if (store->buffer_bytes > MOST_BUFFER_BYTES) {
            sinew_field_fail(buffer, SINEW_LIMIT, "the buffers are over the limit of %d MiB",
                             MOST_BUFFER_BYTES / SINEW_MEBIBYTE);
        }
    }
    return *bytes;
}

static size_t component_size(int component)
{
    return component <= UNSIGNED_BYTE ? 1 : component <= UNSIGNED_SHORT ? 2 : 4;
}

/* owner has a buffer, a byteOffset and a byteLength. */
static sinew_file_bytes slice(sinew_gltf_store *store, const sinew_field *owner)
{
    sinew_file_bytes buffer = load_buffer(store, sinew_member(owner, "buffer"));
    size_t start = as_size(sinew_member(owner, "byteOffset"));
    size_t length = as_size(sinew_required(owner, "byteLength"));
    if (start + length > buffer.size) {
        sinew_field_fail(*owner, SINEW_INVALID, "ends at byte %zu, but its buffer has %zu",
                         start + length, buffer.size);
    }
    return sinew_reader_ok(owner->reader) ? (sinew_file_bytes){buffer.data + start, length}
                                          : (sinew_file_bytes){0};
}

/* It is the last resort, since it may be in a file that was not sent along. */
static bool has_plain_copy(const sinew_gltf *gltf, const sinew_field *view)
{
    sinew_field list,
        buffer = sinew_gltf_follow(gltf, sinew_member(view, "buffer"), "buffers", &list);
    return is_own_buffer(gltf, &buffer) || sinew_given(sinew_member(&buffer, "uri"));
}

static sinew_file_bytes load_view(sinew_gltf_store *store, const sinew_field *view)
{
    sinew_gltf_check_extensions(store->gltf, view);
    sinew_field meshopt = sinew_meshopt_of(view);
    if (!sinew_given(meshopt)) {
        return slice(store, view);
    }
    sinew_file_bytes packed = slice(store, &meshopt);
    if (!sinew_meshopt_can_decode(packed) && has_plain_copy(store->gltf, view)) {
        return slice(store, view);
    }
    take_decoded_bytes(store, meshopt, sinew_meshopt_size(&meshopt));
    return sinew_meshopt_decode(&meshopt, packed);
}

/* owner has a bufferView and a byteOffset. */
static elements locate(sinew_gltf_store *store, const sinew_field *owner, size_t count, layout form)
{
    sinew_field list;
    sinew_field view =
        sinew_gltf_follow(store->gltf, sinew_member(owner, "bufferView"), "bufferViews", &list);
    if (!store->views) {
        store->views =
            sinew_reader_allocate(owner->reader, sinew_as_count(list), sizeof *store->views);
    }
    if (!store->views || !view.json) {
        return (elements){0};
    }
    sinew_file_bytes *bytes = &store->views[view.index];
    if (!bytes->data) {
        *bytes = load_view(store, &view);
    }
    size_t offset = as_size(sinew_member(owner, "byteOffset"));
    size_t size = form.width * component_size(form.component);
    size_t stride = as_size(sinew_member(&view, "byteStride"));
    stride = stride ? stride : size;
    if (stride < size) {
        sinew_field_fail(view, SINEW_INVALID, "its byteStride is less than an element's size");
    } else if (offset + (uint64_t)(count - 1) * stride + size > bytes->size) {
        sinew_field_fail(*owner, SINEW_INVALID, "runs past the end of its buffer view");
    }
    return (elements){sinew_reader_ok(owner->reader) ? bytes->data + offset : NULL, stride};
}

static float decode(const unsigned char *data, layout form)
{
    size_t size = component_size(form.component);
    uint32_t bits = sinew_little_endian(data, size);
    if (form.component == FLOAT) {
        float number;
        memcpy(&number, &bits, sizeof number);
        return number;
    }
    bool is_signed = form.component == BYTE || form.component == SHORT || form.component == INT;
    double range = (double)(UINT64_C(1) << 8 * size);
    double largest = (is_signed ? range / 2 : range) - 1;
    double number = bits > largest ? bits - range : bits;
    return (float)(!form.normalised ? number : number < -largest ? -1 : number / largest);
}

static void decode_element(elements from, size_t index, layout form, void *values, size_t place)
{
    const unsigned char *data = from.data + index * from.stride;
    size_t size = component_size(form.component);
    if (form.is_index) {
        ((uint32_t *)values)[place] = sinew_little_endian(data, size);
        return;
    }
    for (size_t i = 0; i < form.width; i++) {
        ((float *)values)[place * form.width + i] = decode(data + i * size, form);
    }
}

static int as_component(const sinew_field *owner)
{
    return (int)sinew_as_integer(sinew_required(owner, "componentType"), BYTE, FLOAT, FLOAT);
}

static void apply_sparse(sinew_gltf_store *store, sinew_field sparse, layout form, void *values,
                         size_t count)
{
    size_t changes =
        (size_t)sinew_as_integer(sinew_required(&sparse, "count"), 1, (int64_t)count, 1);
    sinew_field places = sinew_required(&sparse, "indices");
    sinew_field replacements = sinew_required(&sparse, "values");
    layout index_form = {as_component(&places), false, 1};
    elements indices = locate(store, &places, changes, index_form);
    elements from = locate(store, &replacements, changes, form);
    for (size_t i = 0; indices.data && from.data && i < changes; i++) {
        size_t index = sinew_little_endian(indices.data + i * indices.stride,
                                           component_size(index_form.component));
        if (index >= count) {
            sinew_field_fail(places, SINEW_INVALID, "holds %zu, but the accessor has %zu elements",
                             index, count);
            return;
        }
        decode_element(from, i, form, values, index);
    }
}

static decoded decode_accessor(sinew_gltf_store *store, const sinew_field *accessor, size_t width,
                               bool is_index)
{
    sinew_reader *reader = accessor->reader;
    sinew_gltf_check_extensions(store->gltf, accessor);
    layout form = {as_component(accessor), false, width, is_index};
    form.normalised = sinew_as_bool(sinew_member(accessor, "normalized"), false);
    if (is_index && form.component == FLOAT) {
        sinew_field_fail(*accessor, SINEW_INVALID, "holds indices, which must not be floats");
    }
    size_t count = (size_t)sinew_as_integer(sinew_required(accessor, "count"), 1, INT32_MAX, 1);
    elements from = {0};
    if (sinew_given(sinew_member(accessor, "bufferView"))) {
        from = locate(store, accessor, count, form);
    }
    take_decoded_bytes(store, *accessor, (uint64_t)count * width * sizeof(float));
    void *values = NULL;
    if (sinew_reader_ok(reader)) {
        values = sinew_reader_check_allocation(
            reader, sinew_arena_allocate(store->arena, count, width * sizeof(float)));
    }
    if (!values) {
        return (decoded){0};
    }
    for (size_t i = 0; from.data && i < count; i++) {
        decode_element(from, i, form, values, i);
    }
    if (sinew_given(sinew_member(accessor, "sparse"))) {
        apply_sparse(store, sinew_member(accessor, "sparse"), form, values, count);
    }
    for (size_t i = 0; !is_index && i < count * width; i++) {
        if (!isfinite(((float *)values)[i])) {
            sinew_field_fail(*accessor, SINEW_INVALID, "element %zu is not finite", i / width);
            break;
        }
    }
    return sinew_reader_ok(reader) ? (decoded){values, count, is_index} : (decoded){0};
}

static decoded read_accessor(sinew_gltf_store *store, sinew_field index, size_t width,
                             bool is_index)
{
    sinew_field list, accessor = sinew_gltf_follow(store->gltf, index, "accessors", &list);
    sinew_as_choice(sinew_required(&accessor, "type"),
                    width == 1 ? "SCALAR" : (width == 3 ? "VEC3" : "VEC4"));
    if (!store->accessors) {
        store->accessors =
            sinew_reader_allocate(index.reader, sinew_as_count(list), sizeof *store->accessors);
    }
    if (!store->accessors || !sinew_reader_ok(index.reader)) {
        return (decoded){0};
    }
    decoded *kept = &store->accessors[accessor.index];
    if (!kept->numbers || kept->is_index != is_index) {
        *kept = decode_accessor(store, &accessor, width, is_index);
    }
    return *kept;
}

sinew_floats sinew_gltf_read_accessor(sinew_gltf_store *store, sinew_field index, size_t width)
{
    decoded floats = read_accessor(store, index, width, false);
    return (sinew_floats){floats.numbers, floats.count};
}

const uint32_t *sinew_gltf_read_indices(sinew_gltf_store *store, sinew_field index, size_t *count)
{
    decoded indices = read_accessor(store, index, 1, true);
    *count = indices.count;
    return indices.numbers;
}
