#include "archive/archive.h"

#include <math.h>
#include <string.h>

bool sinew_archive_check(sinew_archive *a, sinew_status status)
{
    a->status = sinew_archive_ok(a) ? status : a->status;
    return sinew_archive_ok(a);
}

bool sinew_archive_expect(sinew_archive *a, bool sound, const char *what)
{
    if (!sound && sinew_archive_reads(a)) {
        a->status = sinew_fail(a->error, SINEW_INVALID, NULL, "is damaged near byte %zu, in %s",
                               a->at, what);
    }
    return sinew_archive_ok(a);
}

bool sinew_archive_has(sinew_archive *a, bool memory)
{
    return sinew_archive_check(a, memory ? SINEW_OK : sinew_out_of_memory(sinew_archive_error(a)));
}

static size_t bytes_left(const sinew_archive *a)
{
    return a->size - a->at;
}

static bool is_little_endian(void)
{
    const uint32_t one = 1;
    return *(const uint8_t *)&one == 1;
}

/* Most of a snapshot is runs of numbers that memory holds just as the format does. False if they
 * have to go one at a time after all. */
static bool copy_run(sinew_archive *a, void *run, size_t size)
{
    if (!is_little_endian() || a->mode == SINEW_HASHING || !run) {
        return false;
    }
    if (a->mode == SINEW_WRITING && a->at + size <= a->size) {
        memcpy(a->out + a->at, run, size);
    } else if (sinew_archive_reads(a) && size <= bytes_left(a)) {
        memcpy(run, a->in + a->at, size);
    } else if (a->mode == SINEW_READING) {
        return false;
    }
    a->at += size;
    return true;
}

static uint64_t bits(sinew_archive *a, uint64_t value, size_t width)
{
    if (a->mode == SINEW_HASHING) {
        sinew_hash_integer(&a->hash, value);
        return value;
    }
    if (a->mode == SINEW_WRITING) {
        for (size_t i = 0; i < width && a->at + width <= a->size; i++) {
            a->out[a->at + i] = (uint8_t)(value >> 8 * i);
        }
        a->at += width;
        return value;
    }
    if (!sinew_archive_expect(a, width <= bytes_left(a), "its length")) {
        return 0;
    }
    value = 0;
    for (size_t i = 0; i < width; i++) {
        value |= (uint64_t)a->in[a->at++] << 8 * i;
    }
    return value;
}

int32_t sinew_archive_number(sinew_archive *a, int32_t number, int32_t min, int32_t max)
{
    number = (int32_t)bits(a, (uint32_t)number, 4);
    return sinew_archive_expect(a, number >= min && number <= max, "a number") ? number : 0;
}

size_t sinew_archive_count(sinew_archive *a, size_t count, size_t max)
{
    count = (size_t)bits(a, count, 4);
    return sinew_archive_expect(a, count <= max && count <= bytes_left(a), "a count") ? count : 0;
}

void sinew_archive_bool(sinew_archive *a, bool *flag)
{
    bool value = bits(a, a->mode != SINEW_READING && *flag, 1) != 0;
    if (a->mode == SINEW_READING) {
        *flag = value;
    }
}

void sinew_archive_words(sinew_archive *a, void *words, size_t count)
{
    if (copy_run(a, words, count * sizeof(uint32_t))) {
        return;
    }
    for (char *place = words; count > 0; count--, place += sizeof(uint32_t)) {
        uint32_t word;
        memcpy(&word, place, sizeof word);
        word = (uint32_t)bits(a, word, sizeof word);
        if (a->mode == SINEW_READING) {
            memcpy(place, &word, sizeof word);
        }
    }
}

void sinew_archive_floats(sinew_archive *a, void *floats, size_t count)
{
    if (a->mode == SINEW_HASHING) {
        sinew_hash_floats(&a->hash, floats, count);
    } else {
        sinew_archive_words(a, floats, count);
    }
}

void sinew_archive_long(sinew_archive *a, void *integer)
{
    uint64_t value;
    memcpy(&value, integer, sizeof value);
    value = bits(a, value, sizeof value);
    if (a->mode == SINEW_READING) {
        memcpy(integer, &value, sizeof value);
    }
}

void sinew_archive_doubles(sinew_archive *a, void *doubles, size_t count)
{
    if (copy_run(a, doubles, count * sizeof(double))) {
        return;
    }
    for (char *place = doubles; count > 0; count--, place += sizeof(double)) {
        if (a->mode == SINEW_HASHING) {
            double number;
            memcpy(&number, place, sizeof number);
            sinew_hash_double(&a->hash, number);
        } else {
            sinew_archive_long(a, place);
        }
    }
}

/* Its size with the NUL, which is stored too; 0 for NULL. */
void sinew_archive_text(sinew_archive *a, const char **text)
{
    if (a->mode != SINEW_READING) {
        size_t size = sinew_archive_count(a, *text ? strlen(*text) + 1 : 0, SIZE_MAX);
        if (copy_run(a, (char *)*text, size)) {
            return;
        }
        for (size_t i = 0; *text && i < size; i++) {
            bits(a, (unsigned char)(*text)[i], 1);
        }
        return;
    }
    size_t size = sinew_archive_count(a, 0, SIZE_MAX);
    const char *start = (const char *)a->in + a->at;
    bool whole =
        size > 0 && sinew_archive_expect(a, memchr(start, 0, size) == start + size - 1, "a text");
    *text = whole ? start : NULL;
    a->at += size;
}

void sinew_archive_bytes(sinew_archive *a, const void **bytes, size_t *size)
{
    size_t count = sinew_archive_count(a, *size, SIZE_MAX);
    if (a->mode == SINEW_READING) {
        *bytes = a->in + a->at;
        *size = count;
        a->at += count;
    } else if (!copy_run(a, (void *)*bytes, count)) {
        for (size_t i = 0; i < count; i++) {
            bits(a, ((const uint8_t *)*bytes)[i], 1);
        }
    }
}

void *sinew_archive_list(sinew_archive *a, void *items, size_t *count, size_t size)
{
    void *first;
    size_t length = sinew_archive_count(a, *count, SIZE_MAX);
    if (a->mode != SINEW_READING) {
        memcpy(&first, items, sizeof first);
        return first;
    }
    first = sinew_arena_allocate(&a->arena, length, size);
    *count = sinew_archive_has(a, first != NULL) ? length : 0;
    memcpy(items, &first, sizeof first);
    return first;
}

void sinew_archive_value(sinew_archive *a, sinew_value *value)
{
    sinew_value_kind kind =
        (sinew_value_kind)sinew_archive_number(a, (int32_t)value->kind, 0, SINEW_VALUE_GROUP);
    if (a->mode == SINEW_READING) {
        *value = (sinew_value){.kind = kind};
    }
    switch (kind) {
    case SINEW_VALUE_BOOL:
        sinew_archive_bool(a, &value->boolean);
        break;
    case SINEW_VALUE_NUMBER:
    case SINEW_VALUE_VECTOR:
    case SINEW_VALUE_ROTATION:
        sinew_archive_doubles(a, value->numbers,
                              kind == SINEW_VALUE_NUMBER   ? 1
                              : kind == SINEW_VALUE_VECTOR ? 3
                                                           : 4);
        break;
    case SINEW_VALUE_TEXT:
        sinew_archive_text(a, &value->text);
        break;
    case SINEW_VALUE_CURVE: {
        void *points = sinew_archive_list(a, &value->curve.points, &value->curve.count,
                                          sizeof(sinew_curve_point));
        sinew_archive_floats(a, points, 2 * value->curve.count);
        break;
    }
    default:
        break;
    }
}

void sinew_archive_settings(sinew_archive *a, const sinew_setting **settings, size_t *count)
{
    sinew_setting *each = sinew_archive_list(a, settings, count, sizeof *each);
    for (size_t i = 0; i < *count; i++) {
        sinew_archive_text(a, &each[i].path);
        sinew_archive_value(a, &each[i].value);
    }
}

void *sinew_archive_sized_list(sinew_archive *a, void *items, size_t *count, size_t size)
{
    char *first = sinew_archive_list(a, items, count, size);
    for (size_t i = 0; a->mode == SINEW_READING && i < *count; i++) {
        memcpy(first + i * size, &size, sizeof size);
    }
    return first;
}
