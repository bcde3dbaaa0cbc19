/* Bytes as the text of RFC 4648. */
#ifndef SINEW_ASSETS_BASE64_H
#define SINEW_ASSETS_BASE64_H

#include "base/field.h"
#include "base/file.h"

/* Decodes in place. A fault is the field's. */
sinew_file_bytes sinew_base64_decode(sinew_field field, char *text);

/* In the reader's arena. */
char *sinew_base64_encode(sinew_reader *reader, const unsigned char *bytes, size_t size);

#endif
