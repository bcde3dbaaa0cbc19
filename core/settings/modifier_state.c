#include "settings/modifier_state.h"

#include <string.h>

static size_t value_size(const sinew_state_field *field)
{
    return field->kind == SINEW_STATE_DOUBLES ? sizeof(double) : sizeof(float);
}

size_t sinew_state_offset(const sinew_state_field *field, size_t index)
{
    return field->offset + (field->places ? field->places[index] : index) * value_size(field);
}

size_t sinew_state_end(const sinew_state_field *field)
{
    size_t end = field->offset;
    for (size_t i = 0; i < field->count; i++) {
        size_t past = sinew_state_offset(field, i) + value_size(field);
        end = past > end ? past : end;
    }
    return end;
}

double sinew_state_read(const sinew_state_field *field, const void *state, size_t index)
{
    union {
        float single;
        int32_t integer;
        double wide;
    } value = {.wide = 0};
    memcpy(&value, (const char *)state + sinew_state_offset(field, index), value_size(field));
    return field->kind == SINEW_STATE_FLOATS     ? (double)value.single
           : field->kind == SINEW_STATE_INTEGERS ? value.integer
                                                 : value.wide;
}

static bool same_field(const sinew_state_field *a, const sinew_state_field *b)
{
    return a->kind == b->kind && a->count == b->count && strcmp(a->name, b->name) == 0;
}

void sinew_state_transfer(const sinew_state_shape *to_shape, void *to,
                          const sinew_state_shape *from_shape, const void *from)
{
    memset(to, 0, to_shape->size);
    for (size_t f = 0; f < to_shape->field_count && f < from_shape->field_count; f++) {
        const sinew_state_field *field = &to_shape->fields[f], *old = &from_shape->fields[f];
        for (size_t i = 0, count = same_field(field, old) ? field->count : 0; i < count; i++) {
            memcpy((char *)to + sinew_state_offset(field, i),
                   (const char *)from + sinew_state_offset(old, i), value_size(field));
        }
    }
}
