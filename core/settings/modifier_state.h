/* A modifier's state, seen through its named fields: never padding, never the order of lanes. */
#ifndef SINEW_CORE_SETTINGS_MODIFIER_STATE_H
#define SINEW_CORE_SETTINGS_MODIFIER_STATE_H

#include <sinew/modifier.h>

typedef struct sinew_state_shape {
    const sinew_state_field *fields;
    size_t field_count;
    size_t optional_count; /* So many at the end may be missing from a snapshot. */
    size_t size;
    uint64_t key; /* See sinew_build.state_key. */
} sinew_state_shape;

/* sinew_build_state() for a field that an earlier release's snapshots lack. They then keep the
 * fields before it, so the type must take zeros in this one for "not known". */
sinew_status sinew_build_optional_state(sinew_build *build, const sinew_state_field *field);

/* The offset of one of the field's values, and that just past them all. */
size_t sinew_state_offset(const sinew_state_field *field, size_t index);
size_t sinew_state_end(const sinew_state_field *field);

double sinew_state_read(const sinew_state_field *field, const void *state, size_t index);

/* For two shapes of one key. A field whose length has changed starts again from zero. */
void sinew_state_transfer(const sinew_state_shape *to_shape, void *to,
                          const sinew_state_shape *from_shape, const void *from);

#endif
