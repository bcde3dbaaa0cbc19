/* The checksum of stored formats: CRC-32 as zlib and PNG have it. */
#ifndef SINEW_SUPPORT_CRC32_H
#define SINEW_SUPPORT_CRC32_H

#include <stddef.h>
#include <stdint.h>

/* crc is 0, or the result for the bytes before these. */
uint32_t sinew_crc32(uint32_t crc, const void *bytes, size_t size);

#endif
