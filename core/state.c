#include "state.h"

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

bool sinew_state_fits(const sinew_state_shape *a, const sinew_state_shape *b)
{
    bool fits = a->key == b->key && a->field_count == b->field_count;
    for (size_t i = 0; fits && i < a->field_count; i++) {
        const sinew_state_field *x = &a->fields[i], *y = &b->fields[i];
        fits = x->kind == y->kind && x->count == y->count && strcmp(x->name, y->name) == 0;
    }
    return fits;
}

void sinew_state_transfer(const sinew_state_shape *to_shape, void *to,
                          const sinew_state_shape *from_shape, const void *from)
{
    memset(to, 0, to_shape->size);
    for (size_t f = 0; f < to_shape->field_count; f++) {
        const sinew_state_field *field = &to_shape->fields[f];
        for (size_t i = 0; i < field->count; i++) {
            memcpy((char *)to + sinew_state_offset(field, i),
                   (const char *)from + sinew_state_offset(&from_shape->fields[f], i),
                   value_size(field));
        }
    }
}
