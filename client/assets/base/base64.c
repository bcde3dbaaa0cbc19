#include "base/base64.h"

#include <string.h>

static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

sinew_file_bytes sinew_base64_decode(sinew_field field, char *text)
{
    sinew_file_bytes bytes = {(unsigned char *)text, 0};
    uint8_t values[256] = {0}; /* Each plus one. */
    for (uint8_t i = 0; digits[i]; i++) {
        values[(uint8_t)digits[i]] = i + 1;
    }
    uint32_t bits = 0;
    int held = 0;
    for (const char *in = text; *in && *in != '='; in++) {
        uint32_t value = values[(uint8_t)*in];
        if (value) {
            bits = bits << 6 | (value - 1);
            held += 6;
        } else if (!strchr(" \r\n", *in)) {
            sinew_field_fail(field, SINEW_INVALID, "its character %zu is not base64",
                             (size_t)(in - text) + 1);
            return (sinew_file_bytes){0};
        }
        if (held >= 8) {
            held -= 8;
            bytes.data[bytes.size++] = (unsigned char)(bits >> held);
        }
    }
    return bytes;
}

char *sinew_base64_encode(sinew_reader *reader, const unsigned char *bytes, size_t size)
{
    char *text = sinew_reader_allocate(reader, (size + 2) / 3 * 4 + 1, 1), *out = text;
    for (size_t at = 0; text && at < size; at += 3) {
        uint32_t bits = 0;
        for (size_t i = 0; i < 3; i++) {
            bits = bits << 8 | (at + i < size ? bytes[at + i] : 0);
        }
        for (size_t i = 0; i < 4; i++) {
            *out++ = (char)(at + i <= size ? digits[bits >> (18 - 6 * i) & 63] : '=');
        }
    }
    return text;
}
