/* Writes a text FBX file again as a binary one, so that one sample serves for every form. */
#ifndef SINEW_TESTS_FBX_BINARY_FORM_H
#define SINEW_TESTS_FBX_BINARY_FORM_H

#include <stdbool.h>
#include <stddef.h>

typedef struct fbx_form {
    unsigned version; /* Offsets have 64 bits from 7500 on. */
    bool is_big_endian, is_compressed;
} fbx_form;

enum { FBX_FORM_ROOM = 1 << 14 };

/* The text must be sound, and have no comments. out has FBX_FORM_ROOM bytes. Returns the size. */
size_t fbx_binary_form(const char *text, fbx_form form, unsigned char *out);

#endif
