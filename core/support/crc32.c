#include "support/crc32.h"

/* The remainder of a byte is the sum of those of its bits, so the compiler can make the table. */
#define BIT(n, bit, remainder) ((n) >> (bit)&1 ? (remainder) : 0U)
#define BYTE(n)                                                                                    \
    (BIT(n, 0, 0x77073096U) ^ BIT(n, 1, 0xee0e612cU) ^ BIT(n, 2, 0x076dc419U) ^                    \
     BIT(n, 3, 0x0edb8832U) ^ BIT(n, 4, 0x1db71064U) ^ BIT(n, 5, 0x3b6e20c8U) ^                    \
     BIT(n, 6, 0x76dc4190U) ^ BIT(n, 7, 0xedb88320U))
#define FOUR(n) BYTE(n), BYTE((n) + 1), BYTE((n) + 2), BYTE((n) + 3)
#define SIXTEEN(n) FOUR(n), FOUR((n) + 4), FOUR((n) + 8), FOUR((n) + 12)
#define SIXTY_FOUR(n) SIXTEEN(n), SIXTEEN((n) + 16), SIXTEEN((n) + 32), SIXTEEN((n) + 48)

uint32_t sinew_crc32(uint32_t crc, const void *bytes, size_t size)
{
    static const uint32_t table[256] = {SIXTY_FOUR(0), SIXTY_FOUR(64), SIXTY_FOUR(128),
                                        SIXTY_FOUR(192)};
    crc = ~crc;
    for (size_t i = 0; i < size; i++) {
        crc = table[(crc ^ ((const uint8_t *)bytes)[i]) & 0xff] ^ crc >> 8;
    }
    return ~crc;
}
