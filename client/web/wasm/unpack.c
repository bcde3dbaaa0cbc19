/* A module of its own, which unpacks sinew.wasm: the SDK holds that as LZMA, a fifth smaller than
 * gzip makes it. The instance is dropped afterwards, so nothing is freed. */
#ifdef __wasi__

#include <LzmaDec.h>
#include <stdlib.h>

#define EXPORT(name) __attribute__((export_name(#name)))
EXPORT(reserve) void *reserve(size_t size);
EXPORT(unpack) void *unpack(const Byte *packed, size_t packed_size, size_t size);

static void *allocate(void *self, size_t size)
{
    (void)self;
    return reserve(size);
}

static void release(void *self, void *block)
{
    (void)self;
    (void)block;
}

void *reserve(size_t size)
{
    enum { PAGE = 1 << 16 };
    return (void *)(__builtin_wasm_memory_grow(0, size / PAGE + 1) * PAGE);
}

/* NULL if the bytes are damaged. */
void *unpack(const Byte *packed, size_t packed_size, size_t size)
{
    enum { HEADER = LZMA_PROPS_SIZE + 8 };
    Byte *bytes = reserve(size);
    ELzmaStatus status;
    packed_size -= HEADER;
    SRes result = LzmaDecode(bytes, &size, packed + HEADER, &packed_size, packed, LZMA_PROPS_SIZE,
                             LZMA_FINISH_END, &status, &(ISzAlloc){allocate, release});
    return result == SZ_OK ? bytes : NULL;
}

#endif
