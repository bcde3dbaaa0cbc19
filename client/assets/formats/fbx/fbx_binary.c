/* A binary record is the offset of its end, the number of its values and their size (32 bits each,
 * or 64 from version 7500 on), a name after a byte of length, the values, and the children. A
 * record of zeros ends a list. Each value starts with a letter for its type. */

#include "formats/fbx/fbx_syntax.h"

#include <string.h>
#include <zlib.h>

enum { BYTE_ORDER_AT = 22, VERSION_AT = 23, HEADER_SIZE = 27, ARRAY_HEADER_SIZE = 13 };

static uint64_t unsigned_at(const sinew_fbx_file *file, const char *at, size_t size)
{
    uint64_t number = 0;
    for (size_t i = 0; i < size; i++) {
        number = number << 8 | (unsigned char)at[file->is_big_endian ? i : size - 1 - i];
    }
    return number;
}

static void fail_past_end(sinew_fbx_file *file, const char *place)
{
    sinew_fbx_fail(file, place, SINEW_INVALID, "the file is cut short or damaged");
}

sinew_fbx_span sinew_fbx_binary_open(sinew_fbx_file *file)
{
    const char *at = file->bytes.at;
    if (sinew_fbx_size(file->bytes) < HEADER_SIZE) {
        fail_past_end(file, at);
        return (sinew_fbx_span){0};
    }
    file->is_big_endian = at[BYTE_ORDER_AT] != 0;
    file->version = (uint32_t)unsigned_at(file, at + VERSION_AT, 4);
    return (sinew_fbx_span){at + HEADER_SIZE, file->bytes.end};
}

sinew_fbx_record sinew_fbx_binary_record(sinew_fbx_file *file, sinew_fbx_span siblings)
{
    const char *at = siblings.at;
    size_t word = file->version >= 7500 ? 8 : 4, header = 3 * word + 1;
    size_t room = sinew_fbx_size(siblings);
    if (room < header) {
        fail_past_end(file, at);
        return (sinew_fbx_record){file};
    }
    uint64_t end = unsigned_at(file, at, word), size = end - (uint64_t)(at - file->bytes.at);
    uint64_t values_size = unsigned_at(file, at + 2 * word, word);
    size_t name_end = header + (unsigned char)at[header - 1];
    if (end == 0) {
        return (sinew_fbx_record){file};
    }
    if (size > room || size < name_end || values_size > size - name_end) {
        fail_past_end(file, at);
        return (sinew_fbx_record){file};
    }
    const char *values = at + name_end, *children = values + values_size;
    return (sinew_fbx_record){file,
                              at,
                              .name = {at + header, values},
                              .values = {values, children},
                              .children = {children, at + size},
                              .later_siblings = {at + size, siblings.end}};
}

/* 0 if the type is not a number's. */
static size_t number_size(char type)
{
    switch (type) {
    case 'B':
    case 'C':
    case 'Z':
        return 1;
    case 'Y':
        return 2;
    case 'I':
    case 'F':
        return 4;
    case 'L':
    case 'D':
        return 8;
    default:
        return 0;
    }
}

/* Empty on failure. */
static sinew_fbx_span inflate_array(const sinew_fbx_record *record, sinew_fbx_span packed,
                                    uint64_t size)
{
    sinew_fbx_file *file = record->file;
    if (!sinew_fbx_expand(file, record->start, size)) {
        return (sinew_fbx_span){0};
    }
    char *plain = sinew_arena_allocate(&file->inflated, (size_t)size, 1);
    uLongf made = (uLongf)size;
    int result = plain ? uncompress((Bytef *)plain, &made, (const Bytef *)packed.at,
                                    (uLong)sinew_fbx_size(packed))
                       : Z_MEM_ERROR;
    if (result == Z_OK && made == size) {
        return (sinew_fbx_span){plain, plain + size};
    }
    if (result == Z_MEM_ERROR) {
        sinew_reader_check_allocation(file->reader, NULL);
    }
    sinew_fbx_fail(file, record->start, SINEW_INVALID, "a compressed array is damaged");
    return (sinew_fbx_span){0};
}

/* An array has its elements' letter in lower case, then its length, whether it is compressed, and
 * its size in the file. */
void sinew_fbx_binary_enter_array(sinew_fbx_values *values)
{
    sinew_fbx_file *file = values->record.file;
    const char *at = values->left.at;
    size_t room = sinew_fbx_size(values->left);
    if (*at < 'a' || *at > 'z' || !number_size((char)(*at - 'a' + 'A'))) {
        return;
    }
    if (room < ARRAY_HEADER_SIZE || unsigned_at(file, at + 9, 4) > room - ARRAY_HEADER_SIZE) {
        fail_past_end(file, at);
        return;
    }
    values->element_type = (char)(*at - 'a' + 'A');
    uint64_t length = unsigned_at(file, at + 1, 4), encoding = unsigned_at(file, at + 5, 4);
    uint64_t size = length * number_size(values->element_type);
    values->left.at += ARRAY_HEADER_SIZE;
    values->left.end = values->left.at + unsigned_at(file, at + 9, 4);
    if (length == 0) {
        values->left.end = values->left.at;
    } else if (encoding == 1) {
        values->is_compressed = true;
    } else if (encoding != 0 || size != sinew_fbx_size(values->left)) {
        sinew_fbx_fail(file, at, SINEW_INVALID, "an array's header is damaged");
    }
    values->array_length = sinew_reader_ok(file->reader) ? (size_t)length : 0;
}

static sinew_fbx_value number_from(uint64_t bits, char type)
{
    sinew_fbx_value value = {SINEW_FBX_NUMBER, .bits = bits};
    if (type == 'D') {
        memcpy(&value.number, &bits, sizeof value.number);
    } else if (type == 'F') {
        float number;
        memcpy(&number, &(uint32_t){(uint32_t)bits}, sizeof number);
        value.number = (double)number;
    } else {
        uint64_t sign = UINT64_C(1) << (8 * number_size(type) - 1);
        value.bits = (bits ^ sign) - sign;
        value.number = (double)(int64_t)value.bits;
    }
    return value;
}

sinew_fbx_value sinew_fbx_binary_value(sinew_fbx_values *values)
{
    sinew_fbx_file *file = values->record.file;
    sinew_fbx_span *left = &values->left;
    char type = (char)(values->element_type ? values->element_type : *left->at++);
    if (values->is_compressed) {
        values->is_compressed = false;
        *left = inflate_array(&values->record, *left,
                              (uint64_t)values->array_length * number_size(values->element_type));
    }

    bool is_text = type == 'S' || type == 'R';
    size_t size = is_text ? 4 : number_size(type);
    if (size == 0) {
        sinew_fbx_fail(file, values->record.start, SINEW_INVALID,
                       "a value has the type 0x%02x, which does not belong here",
                       (unsigned char)type);
        return (sinew_fbx_value){0};
    }
    size_t room = sinew_fbx_size(*left);
    uint64_t bits = size <= room ? unsigned_at(file, left->at, size) : 0;
    if (size > room || (is_text && bits > room - size)) {
        fail_past_end(file, values->record.start);
        return (sinew_fbx_value){0};
    }
    left->at += size;
    if (!is_text) {
        return number_from(bits, type);
    }
    left->at += bits;
    return (sinew_fbx_value){SINEW_FBX_TEXT, .text = {left->at - bits, left->at}};
}
