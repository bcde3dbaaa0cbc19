/* The one description of a character file's keys. The readers refuse any key that is not here, and
 * `sinew describe --schema` prints the same tables. Nothing is stored through their rows. */
#ifndef SINEW_ASSETS_FILE_ROWS_H
#define SINEW_ASSETS_FILE_ROWS_H

#include <sinew/settings.h>

typedef enum sinew_key_shape {
    SINEW_KEY_ONE,
    SINEW_KEY_LIST,
    SINEW_KEY_MAP, /* An object whose keys are the user's names. */
} sinew_key_shape;

/* An object is described by an array of these, ended by one of zeros. Each gives exactly one of
 * rows, get_rows, keys and name. */
typedef struct sinew_file_keys {
    const sinew_row *rows; /* Keys that a settings table can describe. */
    const sinew_row *(*get_rows)(void);
    const struct sinew_file_keys *keys; /* All the keys of another object. */

    const char *name; /* One key that no settings table can describe. */
    sinew_key_shape shape;
    const char *holds; /* A definition of the schema. NULL: schema.c says what the key holds. */
    const char *meaning;
} sinew_file_keys;

static inline bool sinew_file_keys_end(const sinew_file_keys *keys)
{
    return !keys->rows && !keys->get_rows && !keys->keys && !keys->name;
}

static inline const sinew_row *sinew_file_keys_rows(const sinew_file_keys *keys)
{
    return keys->get_rows ? keys->get_rows() : keys->rows;
}

/* The objects that a key may hold, by their names in the schema. Ended by one of zeros. */
typedef struct sinew_file_object {
    const char *name;
    const sinew_file_keys *keys;
} sinew_file_object;

extern const sinew_file_object sinew_file_objects[];

extern const sinew_file_keys sinew_top_keys[];
extern const sinew_file_keys sinew_written_rig_keys[], sinew_imported_rig_keys[];
extern const sinew_file_keys sinew_written_clip_keys[], sinew_imported_clip_keys[];
extern const sinew_file_keys sinew_stack_entry_keys[], sinew_set_event_keys[];

extern const sinew_row sinew_wind_rows[], sinew_bone_rows[], sinew_hitbox_rows[];
extern const sinew_row sinew_bounds_rows[], sinew_bind_event_rows[], sinew_tween_event_rows[];
extern const sinew_row sinew_clip_file_rows[], sinew_marker_rows[];
extern const sinew_row sinew_box_rows[], sinew_piece_file_rows[];
extern const sinew_row sinew_reset_event_rows[], sinew_play_event_rows[];

#endif
