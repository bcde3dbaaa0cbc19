#include "fbx_binary_form.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#define GAPS " \t\n,"

typedef struct writer {
    fbx_form form;
    const char *text;
    unsigned char *out;
    size_t size;
} writer;

static void put_bytes(writer *w, const void *bytes, size_t size)
{
    if (w->size + size > FBX_FORM_ROOM) {
        abort();
    }
    memcpy(w->out + w->size, bytes, size);
    w->size += size;
}

static void put_number(writer *w, uint64_t number, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        unsigned char byte =
            (unsigned char)(number >> 8 * (w->form.is_big_endian ? size - 1 - i : i));
        put_bytes(w, &byte, 1);
    }
}

static char peek(writer *w)
{
    w->text += strspn(w->text, GAPS);
    return *w->text;
}

static void put_word(writer *w, char type)
{
    double real = strtod(w->text, NULL);
    uint64_t bits = (uint64_t)strtoll(w->text, NULL, 10);
    if (type == 'D') {
        memcpy(&bits, &real, sizeof real);
    } else if (type == 'f') {
        uint32_t single;
        memcpy(&single, &(float){(float)real}, sizeof single);
        bits = single;
    }
    put_number(w, type == 'C' ? (uint64_t)*w->text : bits,
               type == 'C'           ? 1
               : strchr("DLl", type) ? 8
                                     : 4);
    w->text += strcspn(w->text, GAPS "{}");
}

static void put_string(writer *w)
{
    const char *start = w->text + 1, *end = strchr(start, '"'), *colons = strstr(start, "::");
    put_bytes(w, "S", 1);
    put_number(w, (uint64_t)(end - start), 4);
    if (colons && colons < end) {
        put_bytes(w, colons + 2, (size_t)(end - colons - 2));
        put_bytes(w, "\0\1", 2);
    }
    put_bytes(w, start, (size_t)((colons && colons < end ? colons : end) - start));
    w->text = end + 1;
}

static void put_array(writer *w, const char *name)
{
    bool has_floats = strncmp(name, "KeyValueFloat", 13) == 0;
    bool has_float_bits = strncmp(name, "KeyAttrDataFloat", 16) == 0;
    char type = (char)(has_floats ? 'f' : strncmp(name, "KeyTime", 7) == 0 ? 'l' : 'i');
    unsigned char plain[FBX_FORM_ROOM], packed[FBX_FORM_ROOM];
    writer elements = {w->form, strchr(w->text, ':') + 1, plain};
    size_t count = 0;
    for (; peek(&elements) != '}'; count++) {
        put_word(&elements, type);
    }
    w->text = elements.text + 1;
    uLongf size = sizeof packed;
    bool is_packed = w->form.is_compressed && compress(packed, &size, plain, elements.size) == Z_OK;
    put_bytes(w, has_float_bits ? "f" : &type, 1);
    put_number(w, count, 4);
    put_number(w, is_packed, 4);
    put_number(w, is_packed ? size : elements.size, 4);
    put_bytes(w, is_packed ? packed : plain, is_packed ? size : elements.size);
}

static size_t put_values(writer *w, const char *name)
{
    size_t count = 0;
    for (char c; (c = peek(w)) && c != '{' && c != '}'; count++) {
        size_t length = strcspn(w->text, GAPS "{}:");
        if (c == '"') {
            put_string(w);
        } else if (c == '*') {
            put_array(w, name);
        } else if (w->text[length] == ':') {
            break;
        } else {
            char type = (char)(length == 1 && c >= 'A'                    ? 'C'
                               : strspn(w->text, "-0123456789") == length ? 'L'
                                                                          : 'D');
            put_bytes(w, &type, 1);
            put_word(w, type);
        }
    }
    return count;
}

static void put_records(writer *w)
{
    static const char zeros[24];
    size_t word = w->form.version >= 7500 ? 8 : 4;
    while (peek(w) && *w->text != '}') {
        writer header = *w;
        const char *name = w->text;
        size_t length = strcspn(name, ":");
        w->text += length + 1;
        put_bytes(w, zeros, 3 * word);
        put_number(w, length, 1);
        put_bytes(w, name, length);
        size_t values_start = w->size, count = put_values(w, name), values_end = w->size;
        if (peek(w) == '{') {
            w->text++;
            put_records(w);
            w->text++;
        }
        put_number(&header, w->size, word);
        put_number(&header, count, word);
        put_number(&header, values_end - values_start, word);
    }
    put_bytes(w, zeros, 3 * word);
    put_number(w, 0, 1);
}

size_t fbx_binary_form(const char *text, fbx_form form, unsigned char *out)
{
    writer w = {form, text};
    w.out = out;
    put_bytes(&w, "Kaydara FBX Binary  \0\x1a", 22);
    put_number(&w, form.is_big_endian, 1);
    put_number(&w, form.version, 4);
    put_records(&w);
    return w.size;
}
