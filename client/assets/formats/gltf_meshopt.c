#include "formats/gltf_meshopt.h"

#ifdef SINEW_HAS_MESHOPT
#include <meshoptimizer.h>
#endif

sinew_field sinew_meshopt_of(const sinew_field *view)
{
    sinew_field extension = sinew_member(view, "extensions.EXT_meshopt_compression");
    return sinew_given(extension) ? extension
                                  : sinew_member(view, "extensions.KHR_meshopt_compression");
}

static size_t count_of(const sinew_field *extension)
{
    return (size_t)sinew_as_integer(sinew_required(extension, "count"), 1, INT32_MAX, 1);
}

static size_t stride_of(const sinew_field *extension)
{
    return (size_t)sinew_as_integer(sinew_required(extension, "byteStride"), 2, 256, 4);
}

uint64_t sinew_meshopt_size(const sinew_field *extension)
{
    return (uint64_t)count_of(extension) * stride_of(extension);
}

#ifdef SINEW_HAS_MESHOPT

enum { ATTRIBUTES, TRIANGLES, INDICES };
enum { NO_FILTER, OCTAHEDRAL, QUATERNION, EXPONENTIAL };

bool sinew_meshopt_can_decode(sinew_file_bytes packed)
{
    enum { ATTRIBUTES_VERSION_1 = 0xa1 };
    return MESHOPTIMIZER_VERSION >= 230 || packed.size == 0 ||
           packed.data[0] != ATTRIBUTES_VERSION_1;
}

/* The library asserts these. */
static bool stride_suits(size_t stride, int mode, int filter)
{
    return mode != ATTRIBUTES     ? filter == NO_FILTER && (stride == 2 || stride == 4)
           : filter == OCTAHEDRAL ? stride == 4 || stride == 8
           : filter == QUATERNION ? stride == 8
                                  : stride % 4 == 0;
}

sinew_file_bytes sinew_meshopt_decode(const sinew_field *extension, sinew_file_bytes packed)
{
    size_t count = count_of(extension), stride = stride_of(extension);
    int mode = sinew_as_choice(sinew_required(extension, "mode"), "ATTRIBUTES TRIANGLES INDICES");
    int filter = sinew_as_choice(sinew_member(extension, "filter"),
                                 "NONE OCTAHEDRAL QUATERNION EXPONENTIAL");
    if (!stride_suits(stride, mode, filter)) {
        sinew_field_fail(*extension, SINEW_INVALID,
                         "a byteStride of %zu does not suit its mode and filter", stride);
    } else if (mode == TRIANGLES && count % 3 != 0) {
        sinew_field_fail(*extension, SINEW_INVALID, "%zu indices are no whole triangles", count);
    }
    unsigned char *plain = sinew_reader_allocate(extension->reader, count, stride);
    if (!plain) {
        return (sinew_file_bytes){0};
    }
    int result = (mode == INDICES ? meshopt_decodeIndexSequence
                  : mode == TRIANGLES
                      ? meshopt_decodeIndexBuffer
                      : meshopt_decodeVertexBuffer)(plain, count, stride, packed.data, packed.size);
    if (result != 0 && !sinew_meshopt_can_decode(packed)) {
        sinew_field_fail(*extension, SINEW_UNSUPPORTED,
                         "this version of the format needs a build with meshoptimizer 0.23; export "
                         "the file with EXT_meshopt_compression");
    } else if (result != 0) {
        sinew_field_fail(*extension, SINEW_INVALID, "the compressed data is damaged");
    } else if (filter != NO_FILTER) {
        (filter == OCTAHEDRAL   ? meshopt_decodeFilterOct
         : filter == QUATERNION ? meshopt_decodeFilterQuat
                                : meshopt_decodeFilterExp)(plain, count, stride);
    }
    return result == 0 ? (sinew_file_bytes){plain, count * stride} : (sinew_file_bytes){0};
}

#else

bool sinew_meshopt_can_decode(sinew_file_bytes packed)
{
    (void)packed;
    return false;
}

sinew_file_bytes sinew_meshopt_decode(const sinew_field *extension, sinew_file_bytes packed)
{
    (void)packed;
    sinew_field_fail(*extension, SINEW_UNSUPPORTED,
                     "this build has no meshoptimizer; export the file without compression, "
                     "or build with -Dmeshopt=enabled");
    return (sinew_file_bytes){0};
}

#endif
