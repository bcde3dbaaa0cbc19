/* A clip is keyed motion that `animate` modifiers play. libsinew-assets makes clips from files, and
 * sinew_clip_encode() makes one from poses of your own. */
#ifndef SINEW_CLIP_H
#define SINEW_CLIP_H

#include "rig.h"

SINEW_BEGIN_DECLARATIONS

enum {
    SINEW_MAX_CLIP_BYTES = 32 << 20,
    SINEW_MAX_CLIP_SECONDS = 3600,
    SINEW_MAX_MARKERS = 256, /* Of one clip. */
};

/* A moment of a clip, which comes out as a notice of that name whenever it is played. */
typedef struct sinew_marker_def {
    size_t size;
    const char *name;
    double time; /* Seconds, from 0 to the clip's duration. */
} sinew_marker_def;

/* A clip names its bones, so it plays on any rig that has them at the same rest. A modifier takes
 * its clips when it is compiled, and keeps them through later puts and drops. */
typedef struct sinew_clip_def {
    size_t size;
    const char *name;
    const void *data; /* As sinew_clip_encode() gives it. Every later release reads it. */
    size_t data_size;
    const sinew_marker_def *markers;
    size_t marker_count;
} sinew_clip_def;

/* Evenly spaced poses of a rig. The encoder picks its keys from among them, so a rate that is a
 * multiple of the motion's own key rate gives the smallest clip. */
typedef struct sinew_clip_source {
    size_t size;
    const sinew_rig *rig;
    const sinew_transform *poses; /* One after another, each with every bone's local transform. */
    size_t pose_count;
    double rate;     /* Poses a second. */
    double duration; /* The last pose's time, if it comes sooner than the rate would have it. */
    float tolerance; /* Metres that any joint may stray from any pose. 0: 0.0015. */
    /* Takes the horizontal travel and the turn out of the poses, and keeps them apart. They are
     * those of a bone above the hips if one moves, else of the hips or the first bone that does,
     * whose sway within a stride then stays in the poses. */
    bool root_motion;
} sinew_clip_source;

/* An encoded clip. The library owns it, and may add members at the end. */
typedef struct sinew_clip_data {
    const void *bytes;
    size_t size;
} sinew_clip_data;

/* The same source gives the same bytes on every machine. */
SINEW_API sinew_status sinew_clip_encode(const sinew_clip_source *source, sinew_clip_data **data,
                                         sinew_error *error);
SINEW_API void sinew_clip_data_destroy(sinew_clip_data *data);

/* Samples a clip outside any world, with the code that `animate` uses. */
typedef struct sinew_clip_reader sinew_clip_reader;

/* Copies the clip, whose name may be NULL. It does not need the rig afterwards. */
SINEW_API sinew_status sinew_clip_reader_create(const sinew_clip_def *clip, const sinew_rig *rig,
                                                sinew_clip_reader **reader, sinew_error *error);
SINEW_API void sinew_clip_reader_destroy(sinew_clip_reader *reader);

SINEW_API double sinew_clip_reader_duration(const sinew_clip_reader *reader);

/* Fills locals, which has room for each bone of the rig. The ends hold outside the clip. If root is
 * not NULL, it gets the root motion since the clip's start. */
SINEW_API void sinew_clip_reader_sample(sinew_clip_reader *reader, double time,
                                        sinew_transform *locals, sinew_transform *root);

SINEW_END_DECLARATIONS

#endif
