#include "character_file/clip_json.h"

#include "base/base64.h"
#include "character_file/known_keys.h"

static void read_markers(sinew_field list, sinew_clip_def *clip)
{
    clip->marker_count = sinew_as_count(list);
    sinew_marker_def *markers =
        sinew_reader_allocate(list.reader, clip->marker_count, sizeof *markers);
    for (sinew_field item = sinew_first_item(&list); item.json; item = sinew_next(item)) {
        sinew_check_row_keys(item, sinew_marker_rows);
        const char *name = sinew_as_text(sinew_required(&item, "name"));
        markers[item.index] = (sinew_marker_def){sizeof *markers, name,
                                                 sinew_as_number(sinew_required(&item, "time"), 0)};
    }
    clip->markers = markers;
}

sinew_command sinew_as_put_clip(sinew_field entry, const char *name)
{
    sinew_field data = sinew_member(&entry, "data");
    for (const sinew_row *row = sinew_clip_file_rows; sinew_given(data) && row->name; row++) {
        sinew_field setting = sinew_member(&entry, row->name);
        if (sinew_given(setting)) {
            sinew_field_fail(setting, SINEW_INVALID,
                             "was fixed when \"data\" was imported; to change it, give the "
                             "clip's \"file\" in place of \"data\"");
        }
    }
    sinew_check_file_keys(entry, sinew_written_clip_keys);
    if (!sinew_given(data)) {
        sinew_field_fail(entry, SINEW_INVALID, "needs a \"file\", or \"data\"");
    }
    char *text = (char *)sinew_as_text(data);
    sinew_clip_def *clip = sinew_reader_allocate(entry.reader, 1, sizeof *clip);
    if (clip && text) {
        sinew_file_bytes bytes = sinew_base64_decode(data, text);
        *clip = (sinew_clip_def){sizeof *clip, name, bytes.data, bytes.size};
        read_markers(sinew_member(&entry, "markers"), clip);
    }
    return (sinew_command){SINEW_COMMAND_PUT_CLIP, .put_clip = clip};
}
